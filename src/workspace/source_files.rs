//! Finds the program's own source files, and quotes the lines around a position.

use std::path::{Path, PathBuf};

use super::Request;
use crate::input::{self, Limits, Origin};
use crate::symbols::Position;
use crate::view::{Details, Line, Tone};

/// A file is read between two key presses.
const LARGEST: u64 = 16 << 20;
const LINES_AROUND: u32 = 3;

/// Looks below the source roots, here, and in and above the folders that were named.
pub fn find(request: &Request, file: &str) -> Option<PathBuf> {
    // A path from another machine starts with folders that are not here. Only a root that the user gave may replace
    // them: elsewhere, a file of the same name could be any other.
    let tails = std::iter::successors(Some(file), |rest| Some(rest.split_once(['/', '\\'])?.1));
    let mapped =
        tails.flat_map(|tail| request.source_roots.iter().map(move |root| root.join(tail)));
    let named = request
        .origins
        .iter()
        .filter_map(Origin::file)
        .flat_map(|path| path.ancestors().take(3));
    mapped
        .chain([file.into()])
        .chain(named.map(|root| root.join(file)))
        .find(|path| path.is_file())
}

fn origin(request: &Request, file: &str) -> Option<Origin> {
    if request
        .origins
        .iter()
        .all(|origin| matches!(origin, Origin::BuiltIn(..)))
    {
        Request::demo_sources()
            .into_iter()
            .find(|source| Path::new(&source.label()).ends_with(file))
    } else {
        find(request, file).map(Origin::File)
    }
}

/// Adds nothing where the file or the line is not there.
pub fn quote(request: &Request, at: &Position) -> Details {
    let mut details = Details::default();
    add_quote(request, at, &mut details);
    details
}

fn add_quote(request: &Request, at: &Position, details: &mut Details) {
    let limits = Limits {
        size: LARGEST,
        ..request.limits
    };
    let opened =
        origin(request, &at.file).and_then(|origin| input::open(&origin, limits, |_| false).ok());
    let Some(opened) = opened else { return };
    let first = at.line.saturating_sub(LINES_AROUND + 1);
    let lines: Vec<(u32, &str)> = (1..)
        .zip(opened.whole().text.lines())
        .skip(first as usize)
        .take_while(|&(number, _)| number <= at.line.saturating_add(LINES_AROUND))
        .collect();
    if lines.iter().any(|&(number, _)| number == at.line) {
        details.heading(at.file_name());
        details
            .lines
            .extend(lines.into_iter().map(|(number, text)| {
                let (mark, tone) = if number == at.line {
                    ('>', Tone::Strong)
                } else {
                    (' ', Tone::Faint)
                };
                // Generated code can have a whole table on one line.
                Line::new(
                    text[..text.floor_char_boundary(300)].replace('\t', "    "),
                    tone,
                )
                .lead(format!("{mark}{number:>5} "), tone)
                .at(Some(Position {
                    line: number,
                    ..at.clone()
                }))
            }));
    }
}
