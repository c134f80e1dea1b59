//! Files for `-cgscc-inline-replay`. A line's key is its callee and its site, compared as text.
//!
//! ```text
//! replay: '_Z6costlyi' will not be inlined into '_Z3topii' at callsite wrapper:1:10 @ top:5:8;
//! ```
//!
//! This follows the constructor and `getAdviceImpl` in `ReplayInlineAdvisor.cpp`, and `formatCallSiteLocation` in
//! `InlineAdvisor.cpp`.

use std::io::{self, Write};

use rustc_hash::FxHashSet;

use super::candidates::other_sites;
use super::instances::{MOST_INSTANCES, instances};
use super::llvm_lines::{LineKey, ReplayLine, ReplayLines};
use crate::error::{Error, Result};
use crate::inlining::call_path::CallPath;
use crate::inlining::forest::Forest;
use crate::inlining::model::{Decision, InlineUnit, Producer};
use crate::view::format::{counted, inert};

/// LLVM ignores what follows the `;`. This is put there so that the file says which format it needs.
pub const LINE_COLUMN_MARK: &str = "; format=LineColumn";

/// The contents of a replay file for LLVM.
#[derive(Clone, Default)]
pub struct LlvmPlan {
    pub lines: ReplayLines,
    pub ignores_discriminators: bool,
}

impl LlvmPlan {
    /// The file's verdict on this call, or `None` if no line matches. The last line for a call wins.
    pub fn verdict(&self, forest: &Forest, path: &CallPath) -> Option<bool> {
        // Making the key is costly, and most callees have no line.
        if !self.lines.may_name(forest.function(path).name.symbol()) {
            return None;
        }
        let own = ReplayLine::of(forest, path, true)?;
        let line = self.lines.last_like(&own, self.ignores_discriminators)?;
        Some(line.should_inline)
    }

    /// Makes the call inlined or not, and returns what the user should know. Asking for what the compiler does anyway
    /// takes the call's lines out.
    pub fn set(
        &mut self,
        forest: &Forest,
        path: &CallPath,
        should_inline: bool,
    ) -> Result<Vec<String>> {
        let Some(decision) = forest.decision(path) else {
            return Err(Error::new("that is a function; choose one of its calls"));
        };
        if forest.unit(path).producer != Producer::Llvm {
            return Err(Error::new(
                "GCC has no inline replay, so its calls cannot be flipped; a recording can still try flags, such as -finline-limit=600",
            ));
        }
        let Some(lines) = lines_for(forest, path, should_inline) else {
            return Err(Error::new(
                "the call's site is not known; compile with -gline-tables-only, and load the YAML remarks",
            ));
        };
        let had_lines = self.remove(&lines);
        if should_inline == decision.is_inlined {
            if had_lines {
                return Ok(Vec::new());
            }
            let name = forest.function(path).name.brief();
            let not = if should_inline { "" } else { "not " };
            return Ok(vec![format!("{name} is {not}inlined there already.")]);
        }
        let warnings = warnings(forest, path, decision, &lines);
        self.ignores_discriminators |= must_ignore_discriminators(forest, path, should_inline);
        self.lines.extend(lines);
        Ok(warnings)
    }

    /// Takes out every line about the same calls as `lines`, and returns whether there was one.
    pub fn remove(&mut self, lines: &[ReplayLine]) -> bool {
        let before = self.lines.len();
        for line in lines {
            self.lines.remove_like(line, self.ignores_discriminators);
        }
        self.lines.len() < before
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let end = if self.ignores_discriminators {
            LINE_COLUMN_MARK
        } else {
            ";"
        };
        for line in self.lines.iter() {
            let verb = if line.should_inline {
                "inlined"
            } else {
                "will not be inlined"
            };
            let LineKey { callee, site } = line.key(self.ignores_discriminators);
            let text = format!(
                "replay: '{callee}' {verb} into '{}' at callsite {site}{end}",
                line.caller
            );
            writeln!(out, "{}", inert(&text))?;
        }
        Ok(())
    }

    /// The arguments that make clang or rustc follow the file.
    pub fn flags(&self, forest: &Forest, path: &str) -> Vec<String> {
        let is_for_rustc = self.is_for_rustc(forest);
        let mut flags = Vec::new();
        for option in llvm_options(path, self.ignores_discriminators) {
            if is_for_rustc {
                flags.push(format!("-Cllvm-args={option}"));
            } else {
                flags.extend(["-mllvm".into(), option]);
            }
        }
        flags
    }

    /// In a build of several languages, the first line's caller decides.
    pub fn is_for_rustc(&self, forest: &Forest) -> bool {
        let caller = self.lines.iter().next().map(|line| line.caller.as_str());
        let root = forest
            .root_paths()
            .find(|root| Some(forest.caller(root).name.symbol()) == caller);
        match root {
            Some(root) => forest.unit(&root).is_rust(),
            None => forest.units.first().is_some_and(InlineUnit::is_rust),
        }
    }
}

/// LLVM's own options for following the file at `path`.
pub fn llvm_options(path: &str, ignores_discriminators: bool) -> Vec<String> {
    let mut options = vec![format!("-cgscc-inline-replay={path}")];
    if ignores_discriminators {
        options.push("-cgscc-inline-replay-format=LineColumn".into());
    }
    options
}

/// The lines that decide a call wherever it comes up, or `None` if a site is not known.
pub fn lines_for(forest: &Forest, path: &CallPath, should_inline: bool) -> Option<Vec<ReplayLine>> {
    // A blocked call comes up again wherever its caller is inlined. A forced one is inlined once, and is inherited there.
    let paths = if forest.is_inlined(path) {
        instances(forest, path)
    } else {
        vec![path.clone()]
    };
    let mut lines = Vec::new();
    let mut sites = FxHashSet::default();
    for path in &paths {
        let line = ReplayLine::of(forest, path, should_inline)?;
        // Each copy of a function has the same site, and one line serves them all.
        if sites.insert((line.caller.clone(), line.site.clone())) {
            lines.push(line);
        }
    }
    for site in other_sites(forest, path) {
        lines.push(ReplayLine {
            site,
            ..ReplayLine::of(forest, path, should_inline)?
        });
    }
    Some(lines)
}

/// Whether the file needs `-cgscc-inline-replay-format=LineColumn`, with which LLVM compares no discriminators.
///
/// A missed call's remark omits its discriminator, the `.2` in `f:3:5.2`. So in a unit that has some, only that format
/// can force the call.
pub fn must_ignore_discriminators(forest: &Forest, path: &CallPath, should_inline: bool) -> bool {
    should_inline
        && forest
            .index(forest.roots[path.root].unit)
            .may_have_discriminators
}

/// Why it would be unsafe to force this call.
pub fn danger(forest: &Forest, path: &CallPath) -> Option<String> {
    let name = &forest.function(path).name;
    if !forest.decision(path)?.reason.is_varargs() && !name.readable().contains("...)") {
        return None;
    }
    Some(format!(
        "{} is variadic. Replay skips the check for that, and the result is broken code.",
        name.brief()
    ))
}

/// What to know before reversing `decision` with these lines.
fn warnings(
    forest: &Forest,
    path: &CallPath,
    decision: &Decision,
    lines: &[ReplayLine],
) -> Vec<String> {
    let name = forest.function(path).name.brief();
    let mut warnings = Vec::new();
    if decision.is_always() {
        warnings.push(format!(
            "{name} is always_inline, which replay cannot block."
        ));
    }
    if decision.is_unavailable() {
        warnings.push(format!(
            "{name} has no definition in this unit, so forcing it has no effect."
        ));
    }
    if lines.iter().any(|line| line.site.contains(';')) {
        warnings.push(
            "A frame's name holds `;`, which ends the site early, so LLVM will not find this call."
                .into(),
        );
    }
    if !decision.is_inlined {
        if let Some(danger) = danger(forest, path) {
            warnings.push(danger);
        } else if decision.cost.is_none() && !decision.is_unavailable() {
            warnings.push(format!(
                "LLVM refused this for a reason other than cost ({}); replay overrides that unchecked.",
                decision.reason.text()
            ));
        }
    }
    if decision.is_site_inferred {
        warnings.push("The site is inferred. If the line has no effect, correct its offset: it counts from the line of the function's name.".into());
        if lines.first().is_some_and(|line| line.site.contains('<')) {
            warnings.push("The frame's name is inferred from a template's symbol, and clang may spell it otherwise.".into());
        }
    }
    let sharing = forest.siblings(&path.parent()).sharing_site(decision);
    if sharing > 1 {
        warnings.push(format!(
            "{sharing} calls share this site, and flip together."
        ));
    }
    if lines.len() > 1 && !decision.is_inlined {
        warnings.push(format!(
            "The remark fits {} sites, so each gets a line. LLVM ignores those that name no call.",
            lines.len()
        ));
    } else if lines.len() > 1 {
        let lines = counted(lines.len(), "line");
        warnings.push(format!(
            "It takes {lines}: the call comes up again wherever its caller is inlined."
        ));
    }
    // `instances` stops one past the limit, to show that there are more.
    if decision.is_inlined && lines.len() > MOST_INSTANCES {
        warnings.push("There are yet more such places, which are not written.".into());
    }
    warnings
}
