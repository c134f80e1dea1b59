//! What stands at a line of a source file, for a query such as `index.cpp:26`.
//!
//! The inputs say where a function starts, but not where it ends. The one that starts last before the line is taken,
//! and a hit shows that start.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::candidates::Preferred;
use super::things::{ThingId, Things};
use crate::id::Id;
use crate::symbols::{Position, is_same_file};

/// The names of functions that are written within others have one of these.
const NESTED_MARKS: [&str; 5] = ["{lambda", "<lambda", "'lambda", "$_", "{closure"];

/// The precedence of a thing that only has a row at the line, such as a function that is called there.
const MENTIONED: u32 = u32::MAX;

/// The things of each source file.
pub struct LineIndex {
    by_file: FxHashMap<Arc<str>, Vec<Occurrence>>,
}

/// A row of a thing at some line.
#[derive(Clone, Copy)]
struct Occurrence {
    line: u32,
    thing: ThingId,
    role: OccurrenceRole,
}

/// What a row says of its line.
#[derive(Clone, Copy, PartialEq)]
enum OccurrenceRole {
    Definition,
    /// The definition of a lambda or a closure. The function around it may go on after it.
    NestedDefinition,
    Mention,
}

impl LineIndex {
    pub fn new(things: &Things) -> Self {
        let mut by_file = FxHashMap::<Arc<str>, Vec<Occurrence>>::default();
        let sections = &things.catalog.sections;
        for thing in things.all.ids() {
            let mut add = |position: Option<Position>, role| {
                if let Some(Position { file, line, .. }) = position
                    && line > 0
                {
                    let occurrence = Occurrence { line, thing, role };
                    by_file.entry(file).or_default().push(occurrence);
                }
            };
            let Some(function) = things.function(thing) else {
                add(things.position(thing), OccurrenceRole::Mention);
                continue;
            };
            let path = &function.identity.base;
            let is_nested = NESTED_MARKS.iter().any(|mark| path.contains(mark));
            for mention in &function.mentions {
                let role = if !mention.is_at_start(sections) {
                    OccurrenceRole::Mention
                } else if is_nested {
                    OccurrenceRole::NestedDefinition
                } else {
                    OccurrenceRole::Definition
                };
                add(mention.position(sections), role);
            }
        }
        LineIndex { by_file }
    }

    /// The things at the place that `word` names. It is `None` unless that is a line of a file that some row is in.
    pub fn things_at(&self, word: &str) -> Option<Vec<Preferred>> {
        // Compilers put a colon after a position, which is easily copied with it.
        let wanted = Position::parse(word.trim_end_matches(':'));
        if wanted.line == 0 || wanted.file_name().is_empty() {
            return None;
        }
        let mut files: Vec<&Arc<str>> = self.by_file.keys().collect();
        files.retain(|file| is_same_file(file, &wanted.file));
        if files.is_empty() {
            return None;
        }
        // One file may be spelt in several ways, and several files may have one name.
        files.sort_by_key(|file| (std::cmp::Reverse(file.len()), *file));
        let mut found = Vec::new();
        while let Some(&longest) = files.first() {
            let spellings = files.extract_if(.., |file| is_same_file(file, longest));
            let occurrences = spellings.flat_map(|file| &self.by_file[file]);
            found.extend(at_line(
                &occurrences.copied().collect::<Vec<_>>(),
                wanted.line,
            ));
        }
        found.sort_by_key(|one| (one.index, one.precedence));
        found.dedup_by_key(|one| one.index);
        Some(found)
    }
}

/// The functions of one file that `line` may be within, the nearest first, and then what else is on that line.
fn at_line(occurrences: &[Occurrence], line: u32) -> Vec<Preferred> {
    let last_start = |role| {
        let of_role = occurrences.iter().filter(|one| one.role == role);
        of_role
            .map(|one| one.line)
            .filter(|&start| start <= line)
            .max()
    };
    let outer_start = last_start(OccurrenceRole::Definition);
    let nested_start = last_start(OccurrenceRole::NestedDefinition).max(outer_start);
    let mut found = Vec::new();
    for one in occurrences {
        let precedence = match one.role {
            OccurrenceRole::Definition if Some(one.line) == outer_start => line - one.line,
            OccurrenceRole::NestedDefinition if Some(one.line) == nested_start => line - one.line,
            _ if one.line == line => MENTIONED,
            _ => continue,
        };
        let index = one.thing.index();
        found.push(Preferred { precedence, index });
    }
    found
}
