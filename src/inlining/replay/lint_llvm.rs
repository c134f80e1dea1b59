//! The check of an LLVM replay file. LLVM stops at a malformed line, and says nothing of one that matches no call.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::candidates::other_sites;
use super::llvm::{LINE_COLUMN_MARK, danger};
use super::llvm_lines::{LineKey, ReplayLine};
use super::problem::LintProblem;
use crate::inlining::call_path::CallPath;
use crate::inlining::forest::Forest;
use crate::inlining::model::{Decision, Producer};
use crate::inlining::site::{split_frame, split_site, without_discriminator};

/// An inferred offset is out by at most the lines between a function's name and its brace.
const MOST_SIGNATURE_LINES: u32 = 20;
/// Among how many calls of its callee a line that matches none is looked for more closely.
const MOST_CALLS_EXAMINED: usize = 50;
/// How many of a callee's real sites a message suggests.
const MOST_SITES_SUGGESTED: usize = 3;

/// A line that LLVM can parse.
struct NumberedLine<'a> {
    number: usize,
    text: &'a str,
    line: ReplayLine,
}

/// What the lines of one file are checked against.
struct LlvmLinter<'a> {
    forest: &'a Forest,
    ignores_discriminators: bool,
    /// The last line for each key, which is the one that wins.
    last_lines: FxHashMap<LineKey, &'a NumberedLine<'a>>,
    /// The roots by their symbols.
    roots: FxHashMap<&'a str, Vec<CallPath>>,
    /// The calls that were decided, by the symbols of caller and callee.
    decisions: FxHashMap<(&'a str, &'a str), Vec<&'a CallPath>>,
    /// The children of each path that a line has led to. A file may have a line for each of very many calls.
    children: RefCell<FxHashMap<CallPath, IndexedCalls<'a>>>,
}

/// The calls directly below one path.
#[derive(Default)]
struct IndexedCalls<'a> {
    /// By their frames, without discriminators.
    by_frame: FxHashMap<&'a str, Vec<CallPath>>,
    /// Those whose frames are inferred, and may be a few lines out, by their line offsets.
    inferred: FxHashMap<u32, Vec<CallPath>>,
}

impl<'a> IndexedCalls<'a> {
    fn below(forest: &'a Forest, parent: &CallPath) -> Self {
        let mut calls = IndexedCalls::default();
        for path in forest.children(parent) {
            let Some(call) = forest.decision(&path) else {
                continue;
            };
            let Some(site) = call.site.as_deref() else {
                continue;
            };
            let list = match split_frame(site) {
                Some(line) if call.is_site_inferred => {
                    calls.inferred.entry(line.offset).or_default()
                }
                _ => calls
                    .by_frame
                    .entry(without_discriminator(site))
                    .or_default(),
            };
            list.push(path);
        }
        calls
    }

    /// The calls that may be at `frame`.
    fn near(&self, frame: &str) -> Vec<CallPath> {
        let mut paths = self
            .by_frame
            .get(without_discriminator(frame))
            .cloned()
            .unwrap_or_default();
        if let Some(line) = split_frame(frame) {
            let least = line.offset.saturating_sub(MOST_SIGNATURE_LINES);
            let most = line.offset.saturating_add(MOST_SIGNATURE_LINES);
            for offset in least..=most {
                if let Some(inferred) = self.inferred.get(&offset) {
                    paths.extend_from_slice(inferred);
                }
            }
        }
        paths
    }
}

pub fn lint(text: &str, forest: &Forest) -> Vec<LintProblem> {
    let ignores_discriminators = text.contains(LINE_COLUMN_MARK);
    let mut problems = Vec::new();
    let mut lines = Vec::new();
    for (number, text) in (1..).zip(text.lines()) {
        if let Some(line) = ReplayLine::parse(text) {
            lines.push(NumberedLine { number, text, line });
        } else if !text.is_empty() {
            let message = format!(
                "LLVM stops with `Invalid remark format`. {}",
                why_refused(text.trim_start())
            );
            problems.push(LintProblem::new(number, "refused", message));
        }
    }
    let last_lines = lines
        .iter()
        .map(|numbered| (numbered.line.key(ignores_discriminators), numbered))
        .collect();
    let mut linter = LlvmLinter {
        roots: FxHashMap::default(),
        decisions: FxHashMap::default(),
        children: RefCell::default(),
        forest,
        ignores_discriminators,
        last_lines,
    };
    for root in forest.root_paths() {
        let symbol = forest.caller(&root).name.symbol();
        linter.roots.entry(symbol).or_default().push(root);
    }
    for path in forest.decisions() {
        let symbols = (
            forest.caller(path).name.symbol(),
            forest.function(path).name.symbol(),
        );
        linter.decisions.entry(symbols).or_default().push(path);
    }
    problems.extend(lines.iter().filter_map(|line| linter.check(line)));
    problems
}

fn why_refused(text: &str) -> &'static str {
    if text.starts_with(['#', '/', ';']) {
        "Comments are not allowed."
    } else if text.starts_with('\'') {
        "The callee needs `: '` before it; start the line with `replay: `."
    } else if text.contains("' not inlined into '") {
        "A missed remark is no replay line; write `will not be inlined into`, and add the call site."
    } else {
        "Expected: replay: 'CALLEE' [will not be] inlined into 'CALLER' at callsite SITE;"
    }
}

impl NumberedLine<'_> {
    fn problem(&self, code: &'static str, message: impl Into<String>) -> Option<LintProblem> {
        Some(LintProblem::new(self.number, code, message))
    }
}

impl LlvmLinter<'_> {
    /// Whether the file has this call inlined, if it speaks of it.
    fn verdict(&self, path: &CallPath) -> Option<bool> {
        let key = ReplayLine::of(self.forest, path, true)?.key(self.ignores_discriminators);
        Some(self.last_lines.get(&key)?.line.should_inline)
    }

    fn check(&self, numbered: &NumberedLine) -> Option<LintProblem> {
        let line = &numbered.line;
        let last = self.last_lines[&line.key(self.ignores_discriminators)];
        if last.line.should_inline != line.should_inline {
            let message = format!(
                "Line {} says the opposite of the same call, and the last line wins.",
                last.number
            );
            return numbered.problem("overridden", message);
        }
        if !line.site.ends_with(|c: char| c.is_ascii_digit())
            && numbered.text.matches(';').count() > 1
        {
            return numbered.problem(
                "semicolon",
                "A `;` in a frame's name ends the site early, so this call cannot be replayed.",
            );
        }
        let mut units = self.forest.units.iter();
        if !units.any(|unit| unit.producer == Producer::Llvm) {
            return None;
        }
        self.check_against_remarks(numbered)
    }

    fn check_against_remarks(&self, numbered: &NumberedLine) -> Option<LintProblem> {
        let forest = self.forest;
        let line = &numbered.line;
        let Some(roots) = self.roots.get(line.caller.as_str()) else {
            let message = format!(
                "The remarks have no function {}, so the line is ignored. Callers are linkage names.",
                line.caller
            );
            return numbered.problem("no-caller", message);
        };
        let mut paths = roots.clone();
        for frame in split_site(&line.site) {
            // The remarks cannot know what lies within a call that only this file gets inlined.
            if paths.iter().any(|path| self.is_forced(path)) {
                return None;
            }
            paths = paths
                .iter()
                .flat_map(|path| self.children_near(path, frame))
                .collect();
            paths.retain(|path| {
                forest
                    .decision(path)
                    .is_some_and(|call| self.is_at(call, frame))
            });
        }
        paths.retain(|path| forest.function(path).name.symbol() == line.callee);
        let Some((first, others)) = paths.split_first() else {
            return self.no_match(numbered);
        };
        // A line is of use if it works for any of the calls that it names.
        if others
            .iter()
            .any(|path| self.check_call(numbered, path).is_none())
        {
            return None;
        }
        self.check_call(numbered, first)
    }

    fn children_near(&self, parent: &CallPath, frame: &str) -> Vec<CallPath> {
        let mut children = self.children.borrow_mut();
        let calls = children
            .entry(parent.clone())
            .or_insert_with(|| IndexedCalls::below(self.forest, parent));
        calls.near(frame)
    }

    fn is_forced(&self, path: &CallPath) -> bool {
        self.forest
            .decision(path)
            .is_some_and(|call| !call.is_inlined)
            && self.verdict(path) == Some(true)
    }

    fn is_at(&self, call: &Decision, frame: &str) -> bool {
        let Some(site) = call.site.as_deref() else {
            return false;
        };
        // An inferred offset may be a few lines out, so the user's own is given the benefit of the doubt.
        if site == frame || (call.is_site_inferred && are_near(site, frame)) {
            return true;
        }
        (self.ignores_discriminators || !call.is_inlined)
            && without_discriminator(site) == without_discriminator(frame)
    }

    /// The problem of a line that names no call, unless the callee has a call whose site is not known.
    fn no_match(&self, numbered: &NumberedLine) -> Option<LintProblem> {
        let forest = self.forest;
        let mut sites = Vec::new();
        let line = &numbered.line;
        let key = line.key(self.ignores_discriminators);
        let calls = self
            .decisions
            .get(&(line.caller.as_str(), line.callee.as_str()));
        for &path in calls.into_iter().flatten().take(MOST_CALLS_EXAMINED) {
            sites.push(forest.site(path)?);
            let is_this_line = |site| {
                let at_site = ReplayLine {
                    site,
                    ..line.clone()
                };
                at_site.key(self.ignores_discriminators) == key
            };
            if self.verdict(path) == Some(true)
                && other_sites(forest, path).into_iter().any(is_this_line)
            {
                return None;
            }
        }
        sites.truncate(MOST_SITES_SUGGESTED);
        let hint = if sites.is_empty() {
            "The remarks have no such call in that function.".into()
        } else {
            format!("The remarks have it at: {}", sites.join("; "))
        };
        numbered.problem(
            "no-match",
            format!("No call has this callee and site, so the line is silently ignored. {hint}"),
        )
    }

    /// Why the line would not do what it says to a call that it names.
    fn check_call(&self, numbered: &NumberedLine, path: &CallPath) -> Option<LintProblem> {
        let forest = self.forest;
        let call = forest.decision(path)?;
        let should_inline = numbered.line.should_inline;
        if call.is_always() && !should_inline {
            return numbered.problem(
                "always-inline",
                "The callee is always_inline, which replay cannot block.",
            );
        }
        if call.is_inlined && forest.is_inherited(path) {
            let origin = forest.origin(path)?;
            if self.verdict(origin) == Some(false) {
                return None;
            }
            let message = format!(
                "This call was already inlined in {}, so it never comes up here. Block it there too: {}",
                forest.caller(origin).name.symbol(),
                forest.site(origin)?
            );
            return numbered.problem("inherited", message);
        }
        if !should_inline {
            return None;
        }
        if call.is_unavailable() {
            return numbered.problem("unavailable", "The callee has no definition in this unit.");
        }
        numbered.problem("unsafe", danger(forest, path)?)
    }
}

/// Whether two frames differ only by a few lines.
fn are_near(frame: &str, other: &str) -> bool {
    let (Some(line), Some(other_line)) = (split_frame(frame), split_frame(other)) else {
        return false;
    };
    let column = |frame| without_discriminator(frame).rsplit(':').next();
    line.function == other_line.function
        && line.offset.abs_diff(other_line.offset) <= MOST_SIGNATURE_LINES
        && column(frame) == column(other)
}
