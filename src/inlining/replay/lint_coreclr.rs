//! Checks a CoreCLR replay file against the JIT's line-based reader, which never reports a mismatch.

use super::problem::LintProblem;
use crate::inlining::forest::{CallPath, Forest};
use crate::inlining::model::{MethodId, Producer, radix};

/// An open `Method` or `Inline`.
struct Entry {
    /// Where it is in the loaded dumps.
    place: Option<CallPath>,
    is_flagged: bool,
    /// The line and key of each child so far.
    children: Vec<(usize, (MethodId, u32))>,
}

struct Linter<'a> {
    lines: Vec<&'a str>,
    forest: &'a Forest,
    radix: u32,
    path: Vec<Entry>,
    methods: Vec<MethodId>,
    target: Option<usize>,
    problems: Vec<LintProblem>,
}

pub fn lint(text: &str, forest: &Forest) -> Vec<LintProblem> {
    let of_dump = forest.units.iter().find_map(|unit| {
        if let Producer::CoreClrXml(radix) = unit.producer {
            Some(radix)
        } else {
            None
        }
    });
    if of_dump.is_some_and(|wanted| wanted != radix(text)) && text.contains("<Token>") {
        let line = text
            .lines()
            .position(|line| line.contains("<Token>"))
            .unwrap_or(0)
            + 1;
        let wanted = if of_dump == Some(16) {
            "8 hex digits"
        } else {
            "decimal"
        };
        return vec![LintProblem::new(
            line,
            "radix",
            format!(
                "This JIT reads tokens and hashes as {wanted}, so no method is found and nothing is inlined."
            ),
        )];
    }
    let (path, methods, problems) = Default::default();
    let mut linter = Linter {
        lines: text.lines().collect(),
        forest,
        radix: radix(text),
        path,
        methods,
        target: None,
        problems,
    };
    (0..linter.lines.len()).for_each(|index| linter.line(index));
    linter.problems
}

impl Linter<'_> {
    fn report(&mut self, index: usize, code: &'static str, message: impl Into<String>) {
        self.problems
            .push(LintProblem::new(index + 1, code, message));
    }

    fn number(&self, index: usize, name: &str, radix: u32) -> Option<u32> {
        let value = self
            .lines
            .get(index)?
            .trim_start()
            .strip_prefix(&format!("<{name}>"))?
            .split('<')
            .next()?;
        u32::from_str_radix(value.trim(), radix).ok()
    }

    fn identity(&self, index: usize) -> Option<MethodId> {
        Some(MethodId {
            token: Some(self.number(index + 1, "Token", self.radix)?),
            hash: Some(self.number(index + 2, "Hash", self.radix)?),
        })
    }

    fn line(&mut self, index: usize) {
        let line = self.lines[index];
        let structural = [
            "<Method>",
            "<Inline>",
            "<Inlines>",
            "</Inlines>",
            "<Token>",
            "<Hash>",
            "<Offset>",
            "<CollectData>",
        ];
        if structural
            .iter()
            .map(|tag| line.matches(tag).count())
            .sum::<usize>()
            > 1
        {
            return self.report(
                index,
                "layout",
                "The JIT reads one element a line, so these are not found.",
            );
        }
        match line.trim() {
            _ if line.contains("<Method>") => self.method(index),
            _ if line.contains("<Inline>") => self.inline(index),
            "</Inline>" | "</FailedInline>" => drop(self.path.pop()),
            "<Inlines/>" if self.path.len() > 1 => {
                self.report(index, "empty-tag", "The JIT knows only `<Inlines />`, with the space; it goes on to look for children among the siblings.");
            }
            text if text.starts_with("<Inline ") || text.starts_with("<FailedInline") => {
                if text.starts_with("<Inline ") {
                    self.report(index, "attribute", "With an attribute this is not recognised, and not inlined. CollectData is an element, after Offset.");
                }
                self.path.push(Entry {
                    place: None,
                    is_flagged: false,
                    children: Vec::new(),
                });
            }
            text if text.starts_with("<CollectData>")
                && self.number(index.wrapping_sub(1), "Offset", 10).is_none() =>
            {
                self.report(
                    index,
                    "flag-position",
                    "CollectData counts only on the line right after Offset; this one is ignored.",
                );
            }
            _ => {}
        }
    }

    fn method(&mut self, index: usize) {
        let (identity, forest) = (self.identity(index), self.forest);
        let place = (0..forest.roots.len())
            .map(CallPath::of_root)
            .find(|root| Some(forest.caller(root).method) == identity);
        match identity {
            None => self.report(index, "order", "Token and then Hash must be the next two lines, or the method is not found and nothing is inlined into it."),
            Some(identity) if self.methods.contains(&identity) => self.report(index, "repeated", "Only the first entry for a method is read."),
            Some(_) if place.is_none() && !forest.roots.is_empty() => self.report(index, "no-match", "No method of the dump has this token and hash."),
            Some(_) => {}
        }
        self.methods.extend(identity);
        (self.path, self.target) = (
            vec![Entry {
                place,
                is_flagged: false,
                children: Vec::new(),
            }],
            None,
        );
    }

    fn inline(&mut self, index: usize) {
        let (forest, flag) = (self.forest, self.number(index + 4, "CollectData", 10));
        let Some(key) = self
            .identity(index)
            .zip(self.number(index + 3, "Offset", 10))
        else {
            self.report(
                index,
                "order",
                "Token, Hash and Offset must be the next three lines, or the call is not inlined.",
            );
            return self.path.push(Entry {
                place: None,
                is_flagged: false,
                children: Vec::new(),
            });
        };
        let is_flagged = flag.map_or(
            self.path.last().is_some_and(|parent| parent.is_flagged),
            |flag| flag == 1,
        );
        if self
            .lines
            .get(index + 4)
            .is_some_and(|line| line.contains("<Inlines"))
        {
            self.report(index + 4, "swallowed", "The line after Offset is always skipped, so this one is lost. Put <CollectData>0</CollectData> before it.");
        }
        match (self.target.filter(|_| is_flagged), flag) {
            (Some(first), Some(_)) => self.report(
                index + 4,
                "two-targets",
                format!("Line {first} already flags a target in this method; the JIT asserts."),
            ),
            (Some(_), None) => self.report(
                index + 4,
                "flag-inherited",
                "Without a CollectData line here, this inline inherits its parent's flag, and the JIT asserts.",
            ),
            (None, _) => self.target = self.target.or(is_flagged.then_some(index + 5)),
        }
        let Some(parent) = self.path.last_mut() else {
            return self.report(index, "layout", "This inline is in no method.");
        };
        let twin = parent
            .children
            .iter()
            .find(|(_, other)| *other == key)
            .map(|(line, _)| *line);
        parent.children.push((index + 1, key));
        // Below a call that the dump did not inline, the dump knows nothing.
        let known = parent
            .place
            .as_ref()
            .filter(|place| forest.decision(place).is_none_or(|call| call.is_inlined))
            .map(|place| forest.children(place));
        let fits = |place: &&CallPath| {
            let is_offset_open = |call_offset: Option<u32>| {
                call_offset.map_or(self.radix == 16, |offset| offset == key.1)
            };
            forest.function(place).method == key.0
                && forest.decision(place).is_some_and(|call| {
                    call.offset.unwrap_or(u32::MAX) == key.1 || is_offset_open(call.call_offset)
                })
        };
        let place = known
            .iter()
            .flatten()
            .filter(fits)
            .min_by_key(|place| {
                forest
                    .decision(place)
                    .map(|call| call.offset != Some(key.1))
            })
            .cloned();
        if let Some(twin) = twin.filter(|_| flag == Some(1)) {
            self.report(
                index,
                "repeated",
                format!(
                    "Line {twin} has the same token, hash and offset and is found first, so this flag is never read."
                ),
            );
        } else if known.is_some() && place.is_none() {
            self.report(
                index,
                "no-match",
                "The dump has no call with this token, hash and offset here, so the entry is ignored.",
            );
        }
        self.path.push(Entry {
            place,
            is_flagged,
            children: Vec::new(),
        });
    }
}
