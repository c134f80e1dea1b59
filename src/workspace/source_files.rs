//! Finds the program's own source files, and quotes the lines around a position.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::recordings;
use super::request::Request;
use crate::input::{self, Fault, Limits, Origin, find_below_roots};
use crate::symbols::{Position, normalise_path};
use crate::view::format::inert;
use crate::view::syntax::Highlighter;
use crate::view::{Details, Line, Tone};

/// A task reads the whole file again for each quote, so a larger one is not quoted.
const LARGEST_FILE: u64 = 16 << 20;

/// So many lines are quoted before the position.
const LINES_BEFORE: u32 = 3;
/// More are quoted after it, since it is often the start of a function.
const LINES_AFTER: u32 = 12;

/// A line is cut after so many bytes, since generated code can have a whole table on one.
const LONGEST_LINE: usize = 300;

/// Sources are looked for in a named path and in this many folders above it, as a build folder lies near them.
const FOLDERS_ABOVE: usize = 2;

/// Looks for a source file below the source roots, here, and in and above the folders that were named.
pub fn find(request: &Request, file: &str) -> Option<PathBuf> {
    if let Some(path) = find_below_roots(&request.source_roots, file) {
        return Some(path);
    }
    if Path::new(file).is_file() {
        return Some(file.into());
    }
    let named = request.origins.iter().filter_map(Origin::file);
    named
        .flat_map(|path| path.ancestors().take(1 + FOLDERS_ABOVE))
        .map(|folder| folder.join(file))
        .find(|path| path.is_file())
        .or_else(|| find_near_recorded_build(request, file))
}

/// A recording may lie anywhere, but knows where its compilers ran. clang also spells paths from a folder above that.
fn find_near_recorded_build(request: &Request, file: &str) -> Option<PathBuf> {
    let recording = recordings::named(request)?;
    let units = recording.manifest.units.iter();
    let folders: BTreeSet<&Path> = units
        .flat_map(|unit| unit.command.directory.ancestors())
        .collect();
    let found = folders
        .iter()
        .filter_map(|folder| folder.join(file).canonicalize().ok());
    let mut found: BTreeSet<PathBuf> = found.filter(|path| path.is_file()).collect();
    // Of several namesakes, any could be meant.
    if found.len() > 1 {
        return None;
    }
    found.pop_first()
}

pub(super) fn is_demo(request: &Request) -> bool {
    let mut origins = request.origins.iter();
    origins.all(|origin| matches!(origin, Origin::BuiltIn(..)))
}

/// Where to read a source file from. The sample's are built in.
pub(super) fn origin(request: &Request, file: &str) -> Option<Origin> {
    if !is_demo(request) {
        return find(request, file).map(Origin::File);
    }
    let mut sources = Request::demo_sources().into_iter();
    sources.find(|source| Path::new(&source.label()).ends_with(&*normalise_path(file)))
}

/// The text of a source file. It is empty if the file is not text.
pub(super) fn read(request: &Request, file: &str) -> Result<String, Fault> {
    let limits = Limits {
        size: LARGEST_FILE,
        ..request.limits
    };
    let origin = origin(request, file).ok_or_else(|| Fault::file("it is not there"))?;
    input::open_source_code(&origin, limits)
}

/// The lines around a position, under their file's name. It is empty where the file or the line is not there.
pub fn quote(request: &Request, at: &Position) -> Details {
    let mut details = Details::default();
    if let Some(lines) = lines_around(request, at) {
        details.heading(at.file_name());
        details.lines.extend(lines);
    }
    details
}

fn lines_around(request: &Request, at: &Position) -> Option<Vec<Line>> {
    let code = read(request, &at.file).ok()?;
    let first = at.line.saturating_sub(LINES_BEFORE);
    let last = at.line.saturating_add(LINES_AFTER);
    let mut highlighter = Highlighter::for_file(at.file_name());
    let mut quoted = Vec::new();
    for (number, text) in (1..=last).zip(code.lines()) {
        if number < first {
            highlighter.skip(text);
        } else {
            let shortened = &text[..text.floor_char_boundary(LONGEST_LINE)];
            quoted.push((number, inert(&shortened.replace('\t', "    ")).into_owned()));
        }
    }
    if quoted.iter().all(|(number, _)| *number != at.line) {
        return None;
    }
    // The details are narrow, so the indentation that all the lines share is left out.
    let filled = quoted.iter().filter(|(_, text)| !text.trim().is_empty());
    let indents = filled.map(|(_, text)| text.len() - text.trim_start_matches(' ').len());
    let shared_indent = indents.min().unwrap_or(0);
    let mut lines = Vec::new();
    for (number, text) in &quoted {
        let text = text.get(shared_indent..).unwrap_or_default();
        lines.push(Line {
            tokens: Some(highlighter.line(text)),
            ..quoted_line(text, *number, at)
        });
    }
    Some(lines)
}

fn quoted_line(text: &str, number: u32, at: &Position) -> Line {
    let position = Position {
        line: number,
        ..at.clone()
    };
    let line = if number == at.line {
        Line::new(text, Tone::Strong).lead(format!(">{number:>5} "), Tone::Strong)
    } else {
        Line::new(text, Tone::Plain).lead(format!(" {number:>5} "), Tone::Faint)
    };
    line.at(Some(position))
}
