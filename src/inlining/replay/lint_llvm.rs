//! The check of an LLVM replay file. LLVM stops at a malformed line, and says nothing of one that matches no call.

use rustc_hash::FxHashMap;

use super::llvm::{LINE_COLUMN_MARK, LineKey, ReplayLine, danger};
use super::problem::LintProblem;
use crate::inlining::forest::{CallPath, Forest};
use crate::inlining::model::{Decision, Producer};
use crate::inlining::site::{split_frame, split_site, without_discriminator};

/// An inferred offset is out by at most the lines between a function's name and its brace.
const MOST_SIGNATURE_LINES: u32 = 20;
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
    let linter = LlvmLinter {
        forest,
        ignores_discriminators,
        last_lines,
    };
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
        Some(self.last_lines.get(&key)?.line.inlines)
    }

    fn check(&self, numbered: &NumberedLine) -> Option<LintProblem> {
        let line = &numbered.line;
        let last = self.last_lines[&line.key(self.ignores_discriminators)];
        if last.line.inlines != line.inlines {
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
        if !self
            .forest
            .units
            .iter()
            .any(|unit| unit.producer == Producer::Llvm)
        {
            return None;
        }
        self.check_against_remarks(numbered)
    }

    fn check_against_remarks(&self, numbered: &NumberedLine) -> Option<LintProblem> {
        let forest = self.forest;
        let line = &numbered.line;
        let roots: Vec<CallPath> = forest
            .root_paths()
            .filter(|root| forest.caller(root).name.symbol() == line.caller)
            .collect();
        if roots.is_empty() {
            let message = format!(
                "The remarks have no function {}, so the line is ignored. Callers are linkage names.",
                line.caller
            );
            return numbered.problem("no-caller", message);
        }
        let mut paths = roots.clone();
        for frame in split_site(&line.site) {
            // The remarks cannot know what lies within a call that only this file gets inlined.
            if paths.iter().any(|path| self.is_forced(path)) {
                return None;
            }
            paths = paths
                .iter()
                .flat_map(|path| forest.children(path))
                .collect();
            paths.retain(|path| {
                forest
                    .decision(path)
                    .is_some_and(|call| self.is_at(call, frame))
            });
        }
        paths.retain(|path| forest.function(path).name.symbol() == line.callee);
        let Some((first, others)) = paths.split_first() else {
            return self.no_match(numbered, &roots);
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
    fn no_match(&self, numbered: &NumberedLine, roots: &[CallPath]) -> Option<LintProblem> {
        let forest = self.forest;
        let mut sites = Vec::new();
        for root in roots {
            for path in forest.descend(root, |path| forest.leads_to_own(path)) {
                if forest.function(&path).name.symbol() == numbered.line.callee {
                    sites.push(forest.site(&path)?);
                }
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
        let inlines = numbered.line.inlines;
        if call.is_always() && !inlines {
            return numbered.problem(
                "always-inline",
                "The callee is always_inline, which replay cannot block.",
            );
        }
        if forest.is_inherited(path) {
            let origin = forest.origin(call)?;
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
        if !inlines {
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
    let Some(((name, offset), (other_name, other_offset))) =
        split_frame(frame).zip(split_frame(other))
    else {
        return false;
    };
    let column = |frame| without_discriminator(frame).rsplit(':').next();
    name == other_name
        && offset.abs_diff(other_offset) <= MOST_SIGNATURE_LINES
        && column(frame) == column(other)
}
