//! All that the user wants replayed, for either compiler.

use std::io::{self, Write};
use std::path::Path;

use super::coreclr::{CoreClrPlan, check_replayable};
use super::file::ReplayFile;
use super::flip::{AppliedFlip, Flip};
use super::llvm::{LlvmPlan, lines_for, must_ignore_discriminators};
use super::llvm_lines::ReplayLine;
use crate::error::{Error, Result};
use crate::inlining::call_key::{CallKey, KeyMatch};
use crate::inlining::call_path::CallPath;
use crate::inlining::forest::Forest;
use crate::inlining::model::{DECIMAL, Producer};
use crate::view::format::counted;

/// The replay file that would be exported. Each method that changes it returns warnings for the user.
#[derive(Clone, Default)]
pub struct ReplayPlan {
    pub llvm: LlvmPlan,
    pub coreclr: CoreClrPlan,
    /// The flips made in the explorer that `llvm` holds lines for.
    flips: Vec<AppliedFlip>,
}

/// What makes a compiler follow a replay file.
pub struct ReplayInvocation {
    pub flags: Vec<String>,
    pub environment: Vec<String>,
}

impl ReplayPlan {
    pub fn is_empty(&self) -> bool {
        self.llvm.lines.is_empty() && self.coreclr.methods.is_empty()
    }

    /// The flips made in the explorer that are in force.
    pub fn flips(&self) -> impl Iterator<Item = &Flip> {
        self.flips.iter().map(|applied| &applied.flip)
    }

    /// Takes over the contents of an existing file.
    pub fn adopt(&mut self, forest: &Forest, file: ReplayFile) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
        match file {
            ReplayFile::Llvm(plan) | ReplayFile::Followed(plan) => {
                self.llvm.ignores_discriminators |= plan.ignores_discriminators;
                self.llvm.lines.extend(plan.lines.iter().cloned());
            }
            ReplayFile::CoreClr(units) => {
                for unit in &units {
                    let unknown = self.coreclr.adopt(forest, unit)?;
                    if unknown > 0 {
                        let items = counted(unknown, "item");
                        warnings.push(format!(
                            "{}: {items} in no loaded dump will not be exported.",
                            unit.path
                        ));
                    }
                }
            }
        }
        Ok(warnings)
    }

    /// The plan's verdict on this call, or `None` if it says nothing of it.
    pub fn verdict(&self, forest: &Forest, path: &CallPath) -> Option<bool> {
        path.node()?;
        match self.coreclr.methods.get(&path.root) {
            Some(method) => Some(method.kept.contains(path)),
            None => self.llvm.verdict(forest, path),
        }
    }

    pub fn set(
        &mut self,
        forest: &Forest,
        path: &CallPath,
        should_inline: bool,
    ) -> Result<Vec<String>> {
        check_replayable(forest.unit(path))?;
        if forest.unit(path).is_coreclr() {
            self.coreclr.set(forest, path, should_inline)
        } else {
            self.llvm.set(forest, path, should_inline)
        }
    }

    pub fn target(&mut self, forest: &Forest, path: &CallPath) -> Result<Vec<String>> {
        check_replayable(forest.unit(path))?;
        if !forest.unit(path).is_coreclr() {
            return Err(Error::new("only CoreCLR has a data-collection target"));
        }
        self.coreclr.target(forest, path)
    }

    /// The flip that reverses what is planned for a call, or else what the compiler decided.
    pub fn flip_of(&self, forest: &Forest, path: &CallPath) -> Flip {
        let call = CallKey::of(forest, path);
        let own_line = ReplayLine::of(forest, path, true);
        let in_force = self
            .flip_at(path)
            .or_else(|| self.flip_holding(own_line.as_ref()?));
        if let Some(flip) = in_force {
            return Flip {
                call,
                ..flip.reversed()
            };
        }
        let originally_inlined = forest.is_inlined(path);
        let inline = !self.verdict(forest, path).unwrap_or(originally_inlined);
        let unit = forest.unit(path);
        let mut lines = Vec::new();
        if unit.producer == Producer::Llvm && path.node().is_some() {
            lines = lines_for(forest, path, inline).unwrap_or_default();
        }
        Flip {
            call,
            inline,
            originally_inlined,
            lines,
            ignores_discriminators: must_ignore_discriminators(forest, path, inline),
        }
    }

    fn flip_at(&self, path: &CallPath) -> Option<&Flip> {
        let applied = self
            .flips
            .iter()
            .find(|applied| applied.path.as_ref() == Some(path))?;
        Some(&applied.flip)
    }

    /// The flip that wrote a line about the same call as `line`.
    pub fn flip_holding(&self, line: &ReplayLine) -> Option<&Flip> {
        let ignores_discriminators = self.llvm.ignores_discriminators;
        let key = line.key(ignores_discriminators);
        let is_same = |other: &ReplayLine| {
            other.callee == key.callee && other.key(ignores_discriminators) == key
        };
        self.flips
            .iter()
            .map(|applied| &applied.flip)
            .find(|flip| flip.lines.iter().any(is_same))
    }

    /// Applies a flip, which may have been made in an older build.
    pub fn apply(&mut self, forest: &Forest, flip: &Flip) -> Result<Vec<String>> {
        if flip.lines.is_empty() {
            return self.apply_without_lines(forest, flip);
        }
        let path = match flip.call.find(forest) {
            KeyMatch::Found(path) => Some(path),
            KeyMatch::Absent => None,
            KeyMatch::Ambiguous if flip.is_undo() => None,
            KeyMatch::Ambiguous => Some(flip.call.require(forest)?),
        };
        if flip.is_undo() {
            self.undo(forest, flip, path.as_ref());
            return Ok(Vec::new());
        }
        let mut flip = flip.clone();
        let mut warnings = Vec::new();
        if let Some(path) = &path {
            let is_followed = forest.is_inlined(path) == flip.inline;
            if !is_followed && let Some(lines) = lines_for(forest, path, flip.inline) {
                warnings = self.llvm.set(forest, path, flip.inline)?;
                flip.lines = lines;
            } else if flip.call.has_moved(forest, path) {
                flip.lines = lines_after_move(forest, path, &flip);
            }
        }
        self.llvm.ignores_discriminators |= flip.ignores_discriminators;
        self.llvm.remove(&flip.lines);
        self.llvm.lines.extend(flip.lines.iter().cloned());
        self.flips.push(AppliedFlip { flip, path });
        Ok(warnings)
    }

    /// Applies a flip for CoreCLR, or fails with the reason why the call has no line.
    fn apply_without_lines(&mut self, forest: &Forest, flip: &Flip) -> Result<Vec<String>> {
        // The JIT inlines only what the file lists, so listing the method is enough to block a call that has vanished.
        if !flip.inline
            && let KeyMatch::Absent = flip.call.find(forest)
            && let KeyMatch::Found(root) = flip.call.find_caller(forest)
            && forest.unit(&root).is_coreclr()
        {
            self.coreclr.list_method(forest, &root)?;
            return Ok(Vec::new());
        }
        self.set(forest, &flip.call.require(forest)?, flip.inline)
    }

    /// Takes out the lines of a call, whether a flip or an opened file put them there.
    fn undo(&mut self, forest: &Forest, undo: &Flip, path: Option<&CallPath>) {
        let own_line = path.and_then(|path| ReplayLine::of(forest, path, true));
        let is_undone = |applied: &mut AppliedFlip| {
            let holds_own_line = own_line.as_ref().is_some_and(|own| {
                applied
                    .flip
                    .lines
                    .iter()
                    .any(|line| line.callee == own.callee && line.site == own.site)
            });
            applied.flip.call == undo.call
                || holds_own_line
                || (path.is_some() && applied.path.as_ref() == path)
                || (applied.path.is_none() && applied.flip.lines == undo.lines)
        };
        let undone: Vec<AppliedFlip> = self.flips.extract_if(.., is_undone).collect();
        for applied in &undone {
            self.llvm.remove(&applied.flip.lines);
        }
        // After an edit the undo's own lines may be about a neighbour, whose flip has to stay.
        if undone.is_empty()
            && undo
                .lines
                .iter()
                .all(|line| self.flip_holding(line).is_none())
        {
            self.llvm.remove(&undo.lines);
        }
    }

    pub fn write(&self, forest: &Forest, out: &mut dyn Write) -> io::Result<()> {
        if self.coreclr.methods.is_empty() {
            self.llvm.write(out)
        } else if self.llvm.lines.is_empty() {
            super::coreclr_writer::write(&self.coreclr, forest, out)
        } else {
            Err(io::Error::other(
                "one file cannot hold flips for both LLVM and CoreCLR",
            ))
        }
    }

    /// How to make the compiler follow the plan, once that is written to `file`.
    pub fn invocation(&self, forest: &Forest, file: Option<&Path>) -> ReplayInvocation {
        // A build runs the compiler in folders of its own.
        let file = match file {
            Some(file) => std::path::absolute(file).unwrap_or_else(|_| file.into()),
            None => "FILE".into(),
        };
        let file = file.display().to_string();
        let Some(&root) = self.coreclr.methods.keys().next() else {
            return ReplayInvocation {
                flags: self.llvm.flags(forest, &file),
                environment: Vec::new(),
            };
        };
        // Today's runtime takes either prefix; that of 2016 only the older.
        let is_of_2016 =
            forest.unit(&CallPath::of_root(root)).producer == Producer::CoreClrXml(DECIMAL);
        let prefix = if is_of_2016 { "COMPlus" } else { "DOTNET" };
        ReplayInvocation {
            flags: Vec::new(),
            environment: vec![
                format!("{prefix}_JitInlinePolicyReplay=1"),
                format!("{prefix}_JitInlineReplayFile={file}"),
                format!("{prefix}_JitInlineDumpData=1"),
                format!("{prefix}_JitInlineDumpXml=1"),
            ],
        }
    }
}

impl ReplayInvocation {
    /// A sentence for the user, with the values quoted for a shell.
    pub fn instruction(&self) -> String {
        let quote = |word: &String| match word.rsplit_once('=') {
            Some((name, value)) => {
                format!("{name}={}", shlex::try_quote(value).unwrap_or_default())
            }
            None => word.clone(),
        };
        let words: Vec<String> = self
            .flags
            .iter()
            .chain(&self.environment)
            .map(quote)
            .collect();
        let verb = if self.flags.is_empty() {
            "Run"
        } else {
            "Compile"
        };
        format!("{verb} with: {}", words.join(" "))
    }
}

/// The lines for a call that an edit has shifted, in a build that already does as the flip asks.
fn lines_after_move(forest: &Forest, path: &CallPath, flip: &Flip) -> Vec<ReplayLine> {
    let position = |path: &CallPath| forest.decision(path)?.position.as_ref();
    // A blocked call is a miss of its own in each function that it came up in.
    let is_same_call = |other: &&CallPath| {
        let is_retry = !flip.inline
            && position(other) == position(path)
            && forest.function(other).name == forest.function(path).name;
        *other == path || is_retry
    };
    let calls = forest.decisions().iter().filter(is_same_call);
    let lines: Vec<ReplayLine> = calls
        .filter_map(|call| ReplayLine::of(forest, call, flip.inline))
        .collect();
    if lines.is_empty() {
        flip.lines.clone()
    } else {
        lines
    }
}
