//! The check of a CoreCLR replay file against the JIT's line-based reader, which never reports a mismatch.

use rustc_hash::FxHashSet;

use super::problem::LintProblem;
use crate::inlining::call_path::CallPath;
use crate::inlining::forest::Forest;
use crate::inlining::model::{DECIMAL, HEX, MethodId, NO_OFFSET, Producer, radix};

// The JIT expects these elements so many lines after `Method` or `Inline`.
const TOKEN_LINE: usize = 1;
const HASH_LINE: usize = 2;
const OFFSET_LINE: usize = 3;
const FLAG_LINE: usize = 4;

/// The JIT finds at most one of these on a line.
const STRUCTURAL_TAGS: [&str; 8] = [
    "<Method>",
    "<Inline>",
    "<Inlines>",
    "</Inlines>",
    "<Token>",
    "<Hash>",
    "<Offset>",
    "<CollectData>",
];

/// What the JIT looks an inline up by.
#[derive(Clone, Copy, PartialEq)]
struct InlineKey {
    method: MethodId,
    offset: u32,
}

/// An open `Method` or `Inline`.
#[derive(Default)]
struct OpenElement {
    /// Where it is in the loaded dumps.
    path: Option<CallPath>,
    is_flagged: bool,
    children: Vec<ListedInline>,
}

/// An `Inline` that has been read, with the number of its line.
#[derive(Clone, Copy)]
struct ListedInline {
    line: usize,
    key: InlineKey,
}

/// The state of checking one file. Its methods take the index of a line, from 0.
struct CoreClrLinter<'a> {
    lines: Vec<&'a str>,
    forest: &'a Forest,
    radix: u32,
    open: Vec<OpenElement>,
    methods: FxHashSet<MethodId>,
    /// The number of the line that flags a target in the open method.
    target_line: Option<usize>,
    problems: Vec<LintProblem>,
}

pub fn lint(text: &str, forest: &Forest) -> Vec<LintProblem> {
    if let Some(problem) = check_radix(text, forest) {
        return vec![problem];
    }
    let mut linter = CoreClrLinter {
        lines: text.lines().collect(),
        forest,
        radix: radix(text),
        open: Vec::new(),
        methods: FxHashSet::default(),
        target_line: None,
        problems: Vec::new(),
    };
    for index in 0..linter.lines.len() {
        linter.check_line(index);
    }
    linter.problems
}

/// Finds out whether the file writes tokens otherwise than the loaded dump does.
fn check_radix(text: &str, forest: &Forest) -> Option<LintProblem> {
    let wanted = forest.units.iter().find_map(|unit| match unit.producer {
        Producer::CoreClrXml(radix) => Some(radix),
        _ => None,
    })?;
    if wanted == radix(text) {
        return None;
    }
    let index = text.lines().position(|line| line.contains("<Token>"))?;
    let form = if wanted == HEX {
        "8 hex digits"
    } else {
        "decimal"
    };
    let message = format!(
        "This JIT reads tokens and hashes as {form}, so no method is found and nothing is inlined."
    );
    Some(LintProblem::new(index + 1, "radix", message))
}

impl CoreClrLinter<'_> {
    fn report(&mut self, index: usize, code: &'static str, message: impl Into<String>) {
        self.problems
            .push(LintProblem::new(index + 1, code, message));
    }

    /// The number in the element `name`, if the line starts with that.
    fn number(&self, index: usize, name: &str, radix: u32) -> Option<u32> {
        let line = self.lines.get(index)?.trim_start();
        let value = line.strip_prefix(&format!("<{name}>"))?.split('<').next()?;
        u32::from_str_radix(value.trim(), radix).ok()
    }

    fn method_id(&self, index: usize) -> Option<MethodId> {
        Some(MethodId {
            token: Some(self.number(index + TOKEN_LINE, "Token", self.radix)?),
            hash: Some(self.number(index + HASH_LINE, "Hash", self.radix)?),
        })
    }

    fn inline_key(&self, index: usize) -> Option<InlineKey> {
        Some(InlineKey {
            method: self.method_id(index)?,
            offset: self.number(index + OFFSET_LINE, "Offset", DECIMAL)?,
        })
    }

    fn check_line(&mut self, index: usize) {
        let line = self.lines[index].trim();
        let tags: usize = STRUCTURAL_TAGS
            .iter()
            .map(|tag| line.matches(tag).count())
            .sum();
        if tags > 1 {
            self.report(
                index,
                "layout",
                "The JIT reads one element a line, so these are not found.",
            );
        } else if line.contains("<Method>") {
            self.check_method(index);
        } else if line.contains("<Inline>") {
            self.check_inline(index);
        } else if matches!(line, "</Inline>" | "</FailedInline>") {
            self.open.pop();
        } else if line == "<Inlines/>" && self.open.len() > 1 {
            self.report(index, "empty-tag", "The JIT knows only `<Inlines />`, with the space; it goes on to look for children among the siblings.");
        } else if line.starts_with("<Inline ") {
            self.report(index, "attribute", "With an attribute this is not recognised, and not inlined. CollectData is an element, after Offset.");
            self.open.push(OpenElement::default());
        } else if line.starts_with("<FailedInline") {
            self.open.push(OpenElement::default());
        } else if line.starts_with("<CollectData>")
            && self
                .number(index.wrapping_sub(1), "Offset", DECIMAL)
                .is_none()
        {
            self.report(
                index,
                "flag-position",
                "CollectData counts only on the line right after Offset; this one is ignored.",
            );
        }
    }

    fn check_method(&mut self, index: usize) {
        let forest = self.forest;
        let mut path = None;
        if let Some(method) = self.method_id(index) {
            path = forest.fullest_listing(method);
            if self.methods.contains(&method) {
                self.report(
                    index,
                    "repeated",
                    "Only the first entry for a method is read.",
                );
            } else if path.is_none() && !forest.roots.is_empty() {
                self.report(
                    index,
                    "no-match",
                    "No method of the dump has this token and hash.",
                );
            }
            self.methods.insert(method);
        } else {
            self.report(index, "order", "Token and then Hash must be the next two lines, or the method is not found and nothing is inlined into it.");
        }
        self.open = vec![OpenElement {
            path,
            ..OpenElement::default()
        }];
        self.target_line = None;
    }

    fn check_inline(&mut self, index: usize) {
        let Some(key) = self.inline_key(index) else {
            self.report(
                index,
                "order",
                "Token, Hash and Offset must be the next three lines, or the call is not inlined.",
            );
            self.open.push(OpenElement::default());
            return;
        };
        let flag = self.number(index + FLAG_LINE, "CollectData", DECIMAL);
        let is_flagged = self.check_flag(index + FLAG_LINE, flag);
        let forest = self.forest;
        let Some(parent) = self.open.last_mut() else {
            self.report(index, "layout", "This inline is in no method.");
            return;
        };
        let equal_sibling = parent
            .children
            .iter()
            .find(|other| other.key == key)
            .copied();
        parent.children.push(ListedInline {
            line: index + 1,
            key,
        });
        // Below a call that the dump did not inline, the dump knows nothing.
        let known_parent = parent
            .path
            .clone()
            .filter(|path| path.steps.is_empty() || forest.is_inlined(path));
        let path = known_parent
            .as_ref()
            .and_then(|parent| self.find_call(parent, key));
        if let Some(ListedInline { line, .. }) = equal_sibling
            && flag == Some(1)
        {
            self.report(index, "repeated", format!("Line {line} has the same token, hash and offset and is found first, so this flag is never read."));
        } else if known_parent.is_some() && path.is_none() {
            self.report(index, "no-match", "The dump has no call with this token, hash and offset here, so the entry is ignored.");
        }
        self.open.push(OpenElement {
            path,
            is_flagged,
            children: Vec::new(),
        });
    }

    /// Checks the line after `Offset`, and returns whether the JIT would take the inline as flagged.
    fn check_flag(&mut self, index: usize, flag: Option<u32>) -> bool {
        if let Some(line) = self.lines.get(index)
            && line.contains("<Inlines")
        {
            self.report(index, "swallowed", "The line after Offset is always skipped, so this one is lost. Put <CollectData>0</CollectData> before it.");
        }
        let is_flagged = match flag {
            Some(flag) => flag == 1,
            None => self.open.last().is_some_and(|parent| parent.is_flagged),
        };
        if !is_flagged {
            return false;
        }
        match (self.target_line, flag) {
            (None, _) => self.target_line = Some(index + 1),
            (Some(first), Some(_)) => {
                let message =
                    format!("Line {first} already flags a target in this method; the JIT asserts.");
                self.report(index, "two-targets", message);
            }
            (Some(_), None) => {
                let message = "Without a CollectData line here, this inline inherits its parent's flag, and the JIT asserts.";
                self.report(index, "flag-inherited", message);
            }
        }
        true
    }

    /// The call of the dump that a key stands for. One whose statement has that very offset is preferred.
    fn find_call(&self, parent: &CallPath, key: InlineKey) -> Option<CallPath> {
        let forest = self.forest;
        let mut found = None;
        for path in forest.children(parent) {
            let call = forest.decision(&path)?;
            if forest.function(&path).method != key.method {
                continue;
            }
            if call.offset == Some(key.offset) {
                return Some(path);
            }
            // Today's JIT wants the call's own offset, which may be any if no text tree gave it.
            let fits_call = match call.call_offset {
                Some(offset) => offset == key.offset,
                None => self.radix == HEX,
            };
            if fits_call || call.offset.unwrap_or(NO_OFFSET) == key.offset {
                found.get_or_insert(path);
            }
        }
        found
    }
}
