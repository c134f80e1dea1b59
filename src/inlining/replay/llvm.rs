//! Files for `-cgscc-inline-replay`. A line's key is its callee and its site, compared as text.
//!
//! This follows the constructor and `getAdviceImpl` in `ReplayInlineAdvisor.cpp`, and `formatCallSiteLocation` in
//! `InlineAdvisor.cpp`.

use std::io::{self, Write};

use rustc_hash::FxHashSet;

use super::candidates::other_sites;
use super::instances::{MOST_INSTANCES, instances};
use crate::error::{Error, Result};
use crate::inlining::forest::{CallPath, Forest};
use crate::inlining::model::{Decision, InlineUnit, Producer};
use crate::inlining::site::{is_mangled, split_site, without_discriminator};
use crate::view::format::{counted, inert};

/// LLVM ignores what follows the `;`. This is put there so that the file says which format it needs.
pub const LINE_COLUMN_MARK: &str = "; format=LineColumn";

/// A line of a replay file.
#[derive(Clone, Debug, PartialEq)]
pub struct ReplayLine {
    pub callee: String,
    pub caller: String,
    pub site: String,
    pub inlines: bool,
}

/// What LLVM looks a call up by.
#[derive(PartialEq, Eq, Hash)]
pub struct LineKey {
    pub callee: String,
    pub site: String,
}

impl ReplayLine {
    /// Splits a line as LLVM does. A line that gives `None` stops the compile.
    pub fn parse(text: &str) -> Option<ReplayLine> {
        let (head, site) = text.split_once(" at callsite ")?;
        let blocked = head.split_once("' will not be inlined into '");
        let (callee, caller) = blocked.or_else(|| head.split_once("' inlined into '"))?;
        let (_, callee) = callee.rsplit_once(": '")?;
        let caller = caller.rsplit_once('\'').map_or(caller, |(name, _)| name);
        let site = site.split(';').next()?;
        if callee.is_empty() || caller.is_empty() || site.is_empty() {
            return None;
        }
        Some(ReplayLine {
            callee: callee.into(),
            caller: caller.into(),
            site: site.into(),
            inlines: blocked.is_none(),
        })
    }

    /// The line for a call, if its site is known.
    pub fn of(forest: &Forest, path: &CallPath, inlines: bool) -> Option<ReplayLine> {
        Some(ReplayLine {
            callee: forest.function(path).name.symbol().into(),
            caller: forest.caller(path).name.symbol().into(),
            site: forest.site(path)?,
            inlines,
        })
    }

    pub fn key(&self, ignores_discriminators: bool) -> LineKey {
        let site = if ignores_discriminators {
            let frames = split_site(&self.site).into_iter().rev();
            frames
                .map(without_discriminator)
                .collect::<Vec<_>>()
                .join(" @ ")
        } else {
            self.site.clone()
        };
        LineKey {
            callee: self.callee.clone(),
            site,
        }
    }
}

/// The contents of a replay file for LLVM.
#[derive(Clone, Default, PartialEq)]
pub struct LlvmPlan {
    pub lines: Vec<ReplayLine>,
    pub ignores_discriminators: bool,
}

impl LlvmPlan {
    /// Whether the file has this call inlined, if it speaks of it. The last line for a call wins.
    pub fn verdict(&self, forest: &Forest, path: &CallPath) -> Option<bool> {
        let callee = forest.function(path).name.symbol();
        let mut about_callee = self
            .lines
            .iter()
            .rev()
            .filter(|line| line.callee == callee)
            .peekable();
        // Making the key is costly, and most callees have no line.
        about_callee.peek()?;
        let key = ReplayLine::of(forest, path, true)?.key(self.ignores_discriminators);
        let line = about_callee.find(|line| line.key(self.ignores_discriminators) == key)?;
        Some(line.inlines)
    }

    /// Makes the call inlined or not, and returns what the user should know. Asking for what the compiler does anyway
    /// takes the call's lines out.
    pub fn set(&mut self, forest: &Forest, path: &CallPath, inlines: bool) -> Result<Vec<String>> {
        let Some(decision) = forest.decision(path) else {
            return Err(Error::new("that is a function; choose one of its calls"));
        };
        if forest.unit(path).producer != Producer::Llvm {
            return Err(Error::new("GCC has no inline replay"));
        }
        let Some(lines) = lines_for(forest, path, inlines) else {
            return Err(Error::new(
                "the call's site is not known; compile with -gline-tables-only, and load the YAML remarks",
            ));
        };
        let had_lines = self.remove(&lines);
        if inlines == decision.is_inlined {
            if had_lines {
                return Ok(Vec::new());
            }
            let name = forest.function(path).name.brief();
            let not = if inlines { "" } else { "not " };
            return Ok(vec![format!("{name} is {not}inlined there already.")]);
        }
        let warnings = warnings(forest, path, decision, &lines);
        self.ignores_discriminators |= must_ignore_discriminators(forest.unit(path), inlines);
        self.lines.extend(lines);
        Ok(warnings)
    }

    /// Takes out every line about the same calls as `lines`, and returns whether there was one.
    pub fn remove(&mut self, lines: &[ReplayLine]) -> bool {
        let ignores_discriminators = self.ignores_discriminators;
        let keys: FxHashSet<LineKey> = lines
            .iter()
            .map(|line| line.key(ignores_discriminators))
            .collect();
        let before = self.lines.len();
        self.lines
            .retain(|line| !keys.contains(&line.key(ignores_discriminators)));
        self.lines.len() < before
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let end = if self.ignores_discriminators {
            LINE_COLUMN_MARK
        } else {
            ";"
        };
        for line in &self.lines {
            let verb = if line.inlines {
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
        let mut options = vec![format!("-cgscc-inline-replay={path}")];
        if self.ignores_discriminators {
            options.push("-cgscc-inline-replay-format=LineColumn".into());
        }
        let is_for_rustc = self.is_for_rustc(forest);
        let mut flags = Vec::new();
        for option in options {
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
        let caller = self.lines.first().map(|line| line.caller.as_str());
        let root = forest
            .root_paths()
            .find(|root| Some(forest.caller(root).name.symbol()) == caller);
        match root {
            Some(root) => forest.unit(&root).is_rust(),
            None => forest.units.first().is_some_and(InlineUnit::is_rust),
        }
    }
}

/// The lines that decide a call wherever it comes up, or `None` if a site is not known.
pub fn lines_for(forest: &Forest, path: &CallPath, inlines: bool) -> Option<Vec<ReplayLine>> {
    let paths = if forest.is_inlined(path) {
        instances(forest, path)
    } else {
        vec![path.clone()]
    };
    let mut lines = Vec::new();
    let mut sites = FxHashSet::default();
    for path in &paths {
        let line = ReplayLine::of(forest, path, inlines)?;
        // Each copy of a function has the same site, and one line serves them all.
        if !forest.unit(path).is_inferred || sites.insert((line.caller.clone(), line.site.clone()))
        {
            lines.push(line);
        }
    }
    for site in other_sites(forest, path) {
        lines.push(ReplayLine {
            site,
            ..ReplayLine::of(forest, path, inlines)?
        });
    }
    Some(lines)
}

/// A failure's remark has no discriminator, so only a format without them can force a call in a unit that has some.
/// Linkage names in sites come with the flag that also makes discriminators.
pub fn must_ignore_discriminators(unit: &InlineUnit, inlines: bool) -> bool {
    let mut sites = unit
        .decisions
        .iter()
        .filter_map(|decision| decision.site.as_deref());
    inlines && sites.any(|site| without_discriminator(site) != site || is_mangled(site))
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
    let sharing = calls_sharing_site(forest, path);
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
    if lines.len() > MOST_INSTANCES {
        warnings.push("There are yet more such places, which are not written.".into());
    }
    warnings
}

/// How many calls have this one's callee and site, itself included.
fn calls_sharing_site(forest: &Forest, path: &CallPath) -> usize {
    let site = forest.site(path);
    let callee = &forest.function(path).name;
    let siblings = forest.children(&path.parent());
    siblings
        .iter()
        .filter(|other| forest.site(other) == site && forest.function(other).name == *callee)
        .count()
}
