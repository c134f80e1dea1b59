//! The settings file that `depth --suggest` writes.
//!
//! It is the file that was loaded, if there is one, and comments. So it claims nothing that the user has not stated.

use std::io::{self, Write};
use std::mem;

use rustc_hash::FxHashSet;

use super::reasons::{self, describe_site};
use super::{added, gaps, taken};
use crate::frames::candidates::{self, Candidate, Candidates, Fit};
use crate::frames::found::RootKind;
use crate::frames::program::{FunctionId, Gap, GapReason};
use crate::frames::startup::DoubtKind;
use crate::frames::subject::Frames;
use crate::frames::unreached::{self, Reach};
use crate::settings::{Document, text};
use crate::view::format::counted;

/// A longer list would be a guess that nobody checks.
const MOST_CANDIDATES: usize = 100;

const INTRODUCTION: [&str; 3] = [
    "Each gap is a commented entry below, and states nothing until you take away its `#`.",
    "The candidates in a list are offers. Check them against the source: a target that is",
    "missing makes the bound too low. Words in capitals are for you to fill in.",
];

/// What is said of the functions that are not seen to be stored where a call reads.
const DOUBTS: [(Fit, &str); 3] = [
    (Fit::SameType, "offered only for their type"),
    (Fit::Untyped, "offered only since nothing rules them out"),
    (
        Fit::StoredElsewhere,
        "of that type too, but stored elsewhere",
    ),
];

/// A settings file, while the comments for each key are collected.
struct Suggestion<'f> {
    frames: &'f Frames,
    finder: Candidates,
    document: Document,
    indirect_calls: Vec<String>,
    recursion: Vec<String>,
    sizes: Vec<String>,
    /// The functions that have an entry under `sizes`.
    sized: FxHashSet<FunctionId>,
    /// The functions that have an entry for all their callees under `indirect_calls`.
    listed: FxHashSet<FunctionId>,
    /// The comments on the gaps that no setting closes.
    remarks: Vec<String>,
    /// Whether each function whose address is taken is offered for some call.
    is_offered: Vec<bool>,
}

pub fn write(frames: &Frames, out: &mut dyn Write) -> io::Result<()> {
    let mut suggestion = Suggestion {
        frames,
        finder: Candidates::new(frames),
        document: Document::new(&frames.settings.file.text),
        indirect_calls: Vec::new(),
        recursion: Vec::new(),
        sizes: Vec::new(),
        sized: FxHashSet::default(),
        listed: FxHashSet::default(),
        remarks: taken::caveats(frames)
            .iter()
            .map(|caveat| comment(caveat))
            .collect(),
        is_offered: vec![false; frames.pointers().taken.len()],
    };
    for reason in gaps::all(frames) {
        suggestion.add_gap(reason);
    }
    out.write_all(suggestion.finish().as_bytes())
}

fn comment(words: &str) -> String {
    format!("# {}", text::printable(words))
}

impl Suggestion<'_> {
    /// A commented entry, below `words` that explain it. It is empty if an earlier `--suggest` has put it into the file.
    fn entry(&self, words: &[String], function: FunctionId, value: &str) -> Vec<String> {
        let entry = text::entry(&self.finder.key(self.frames, function), value);
        let entry: Vec<String> = entry.iter().map(|line| format!("# {line}")).collect();
        if entry.iter().all(|line| self.document.has_line(line)) {
            return Vec::new();
        }
        // Two marks keep the words a comment when a whole block loses one.
        let words = words.iter().map(|line| format!("#{}", comment(line)));
        words.chain(entry).collect()
    }

    fn add_gap(&mut self, reason: GapReason) {
        let words = [reasons::message(self.frames, reason)];
        let function = reason.function;
        match reason.gap {
            // Its entry must list all callees, and not only the candidates.
            Gap::IndirectCall if self.hides_code(function) => {}
            Gap::IndirectCall => self.add_calls(function),
            Gap::Recursion => self.recursion.extend(self.entry(&words, function, "TIMES")),
            Gap::UnknownCalls => self.remarks.push(comment(&words[0])),
            gap => {
                if self.sized.insert(function) {
                    self.sizes.extend(self.entry(&words, function, "BYTES"));
                }
                if gap.hides_code() && self.listed.insert(function) {
                    self.indirect_calls
                        .extend(self.entry(&words, function, "[ALL CALLEES]"));
                }
            }
        }
    }

    fn hides_code(&self, function: FunctionId) -> bool {
        let mut gaps = self.frames.function(function).gaps.iter();
        gaps.any(|gap| gap.hides_code())
    }

    fn add_calls(&mut self, function: FunctionId) {
        let frames = self.frames;
        let calls = self.finder.calls_of(frames, function);
        let mut words = Vec::new();
        let name = frames.program.name(function);
        if name.readable() != name.symbol() {
            words.push(format!("in {}", name.brief()));
        }
        for &call in &calls {
            let site = candidates::site(frames, call);
            let place = site.map_or_else(|| frames.program.name(function).brief(), describe_site);
            let line = match taken::list(candidates::holders(frames, &[call])) {
                holders if holders.is_empty() => format!("{place} calls through a pointer"),
                holders => format!("{place} calls {holders}"),
            };
            if !words.contains(&line) {
                words.push(line);
            }
        }
        let all = candidates::of_calls(frames, &calls);
        let offered: Vec<Candidate> = all
            .iter()
            .copied()
            .filter(|one| one.fit.is_offered())
            .collect();
        for candidate in &offered {
            self.is_offered[candidate.taken] = true;
        }
        let value = if offered.len() > MOST_CANDIDATES {
            words.push(format!(
                "{}; --view targets lists them",
                counted(offered.len(), "candidate")
            ));
            "[TARGETS]".into()
        } else if offered.is_empty() {
            if frames.pointers().are_known {
                words.push("no candidate was found; write [] if the pointer is never set".into());
            }
            "[TARGETS]".into()
        } else {
            text::list(&self.names(offered.iter()))
        };
        for (fit, doubt) in DOUBTS {
            let fitting: Vec<_> = all
                .iter()
                .filter(|candidate| candidate.fit == fit)
                .collect();
            if !(1..=MOST_CANDIDATES).contains(&fitting.len()) {
                continue;
            }
            if fit.is_offered() && fitting.len() == offered.len() {
                words.push(format!("{doubt}: all below"));
            } else {
                words.push(format!(
                    "{doubt}: {}",
                    self.names(fitting.into_iter()).join(", ")
                ));
            }
        }
        self.indirect_calls
            .extend(self.entry(&words, function, &value));
    }

    fn names<'c>(&self, candidates: impl Iterator<Item = &'c Candidate>) -> Vec<String> {
        let taken = &self.frames.pointers().taken;
        candidates
            .map(|one| self.finder.target_name(self.frames, &taken[one.taken]))
            .collect()
    }

    /// The tasks and the main stacks. They count without an entry, which would only repeat the program's sizes.
    fn roots(&self) -> Vec<String> {
        let mut lines = Vec::new();
        let mut found: Vec<_> = self.frames.found.iter().collect();
        found.sort_by_key(|root| root.kind);
        for root in found {
            let key = self.finder.key(self.frames, root.function);
            let mut words = root.kind.code().to_owned();
            if root.kind != RootKind::Interrupt
                && let Some(bytes) = root.stack_bytes
            {
                words += &format!(", with {} of stack", counted(bytes, "byte"));
            }
            if !self.frames.settings.roots.contains_key(&key) {
                let entry = text::entry(&key, &format!("null  {}", comment(&words)));
                lines.extend(entry.iter().map(|line| format!("# {line}")));
            }
        }
        self.under(
            "These were found, and need no entry. --check-stacks holds each to its stack.",
            lines,
        )
    }

    /// The functions that create tasks which could not be found.
    fn creates(&mut self) -> Vec<String> {
        let mut lines = Vec::new();
        let mut creators = FxHashSet::default();
        for doubt in &self.frames.found.doubts {
            let words = added::doubt_message(self.frames, doubt);
            if matches!(doubt.kind, DoubtKind::UnnamedHandler(_)) {
                self.remarks.push(comment(&words));
            } else if creators.insert(doubt.place.function) {
                lines.extend(self.entry(&[words], doubt.place.function, "[TASKS]"));
            }
        }
        lines
    }

    fn priorities(&self) -> Vec<String> {
        let frames = self.frames;
        let handlers = frames
            .found
            .iter()
            .filter(|root| root.kind == RootKind::Interrupt);
        let names: Vec<_> = handlers
            .map(|root| self.finder.key(frames, root.function))
            .collect();
        let mut main_stacks = frames
            .found
            .iter()
            .filter_map(|root| frames.main_stack(root.function));
        if names.len() < 2
            || main_stacks.any(|main| main.never_nest)
            || !frames.settings.priorities.is_empty()
        {
            return Vec::new();
        }
        let lines = vec![format!("# LEVEL: {}", text::list(&names))];
        self.under("All handlers are taken to nest. Those of one level cannot, so list them by their levels.", lines)
    }

    /// The `lines` that the file does not have yet, below `words` that explain them.
    fn under(&self, words: &str, mut lines: Vec<String>) -> Vec<String> {
        lines.retain(|line| !self.document.has_line(line));
        if !lines.is_empty() {
            lines.insert(0, format!("#{}", comment(words)));
        }
        lines
    }

    /// The functions that no call reaches, and that are offered for none.
    fn never_called(&self) -> Vec<String> {
        let frames = self.frames;
        let reaches = unreached::reaches(frames, &self.finder);
        let mut lines = Vec::new();
        for (index, taken) in frames.pointers().taken.iter().enumerate() {
            if reaches[index] == Reach::Unreached && !self.is_offered[index] {
                let name = text::quoted(&self.finder.target_name(frames, taken));
                let takers: Vec<_> = taken.takers.iter().map(|name| name.brief()).collect();
                lines.push(format!(
                    "# - {name}  {}",
                    comment(&format!("taken by {}", takers.join(", ")))
                ));
            }
        }
        self.under("Their addresses are taken, but no call reaches them. Each is a target, a root or dead code.", lines)
    }

    fn finish(mut self) -> String {
        let creates = self.creates();
        let sections = [
            ("roots", self.roots()),
            ("creates", creates),
            ("priorities", self.priorities()),
            ("indirect_calls", mem::take(&mut self.indirect_calls)),
            ("recursion", mem::take(&mut self.recursion)),
            ("sizes", mem::take(&mut self.sizes)),
            ("never_called", self.never_called()),
        ];
        let mut opening: Vec<String> = INTRODUCTION.into_iter().map(comment).collect();
        opening.append(&mut self.remarks);
        opening.retain(|line| !self.document.has_line(line));
        let mut document = self.document;
        if !opening.is_empty() {
            document.add_paragraph(&opening);
        }
        for (key, lines) in sections {
            document.add_comments(key, &lines);
        }
        document.into_text()
    }
}
