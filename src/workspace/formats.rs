//! Tells which of the subjects' formats an input holds, and what to do about one that holds none.

use rayon::prelude::*;

use super::source::PassedOver;
use super::subjects::{Registration, SUBJECTS};
use super::telltales::{self, Telltale};
use crate::input::{Fragments, Input, scan};
use crate::loading::{Format, Shape};
use crate::view::PaneId;

/// A document is known from this much of its start.
const HEAD: usize = 1 << 16;
/// A DOT file names its graph within this much of its start.
const DOT_HEAD: usize = 4096;
/// How many bytes of a document one thread searches at a time.
const SEARCHED_PIECE: usize = 4 << 20;

/// The name of the one format whose shape is so loose that the lines of a document may have it by chance.
pub const FOLDED: &str = "folded";

/// A format that was found in an input, and the subject that wants it.
#[derive(Clone, Copy)]
pub struct Recognised {
    /// The index in `SUBJECTS`.
    pub subject: usize,
    pub format: &'static Format,
}

impl Recognised {
    /// Whether it must be read when only the pane `only` is asked for. `None` asks for all.
    pub fn is_needed_for(&self, only: Option<PaneId>) -> bool {
        let borrows_it = |asked: &Registration| {
            Some(asked.pane) == only && asked.borrowed_formats.contains(&self.format.name)
        };
        SUBJECTS[self.subject].is_needed_for(only) || SUBJECTS.iter().any(borrows_it)
    }

    /// Whether the format is one that reads such lines.
    pub fn reads(&self, telltale: &Telltale) -> bool {
        telltale.formats.contains(&self.format.name)
    }
}

/// What an input holds.
pub struct Recognition {
    pub formats: Vec<Recognised>,
    /// It is a document, and no line of it looks like anything else.
    pub is_pure_document: bool,
}

/// Every format of every subject.
pub fn all() -> impl Iterator<Item = Recognised> {
    SUBJECTS
        .iter()
        .enumerate()
        .flat_map(|(subject, registration)| {
            let formats = registration.formats.iter();
            formats.map(move |format| Recognised { subject, format })
        })
}

/// The formats in `input`.
///
/// A large document is known from its start. One search for telltale phrases then takes the place of a pass over it
/// for every other probe.
pub fn recognise(input: &Input) -> Recognition {
    let head = input.head(HEAD);
    let mut formats = probe_all(&head);
    let is_pure_document = has_document(&formats) && !has_other_output(input.text, &formats);
    if !is_pure_document && head.text.len() < input.text.len() {
        formats = probe_all(input);
    }
    if has_document(&formats) {
        formats.retain(|found| found.format.name != FOLDED);
    }
    Recognition {
        formats,
        is_pure_document,
    }
}

fn probe_all(input: &Input) -> Vec<Recognised> {
    // A binary file has no text to search.
    let fragments = (!input.text.is_empty()).then(|| Fragments::of(input.text));
    let input = Input {
        fragments: fragments.as_ref(),
        ..*input
    };
    all().filter(|one| (one.format.probe)(&input)).collect()
}

fn has_document(formats: &[Recognised]) -> bool {
    let mut shapes = formats.iter().map(|found| found.format.shape);
    shapes.any(|shape| shape == Shape::Document)
}

/// Whether a line of `text` looks like the output of something other than the documents among `formats`.
fn has_other_output(mut text: &str, formats: &[Recognised]) -> bool {
    // A time trace is one long line, within which no other output can start.
    if let Some(first) = scan::lines(text).next()
        && first.len() > HEAD
    {
        text = &text[first.len()..];
    }
    let is_own = |telltale: &Telltale| {
        let mut documents = formats
            .iter()
            .filter(|found| found.format.shape == Shape::Document);
        documents.any(|document| document.reads(telltale))
    };
    pieces(text).into_par_iter().any(|piece| {
        telltales::lines(piece).any(|found| found.is_output && !is_own(found.telltale))
    })
}

/// Cuts a text into runs of whole lines.
fn pieces(mut text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while !text.is_empty() {
        let mut rest = &text[text.floor_char_boundary(SEARCHED_PIECE)..];
        scan::next_line(&mut rest);
        pieces.push(&text[..text.len() - rest.len()]);
        text = rest;
    }
    pieces
}

/// A kind of file that is known by its first bytes, and cannot be read as it is.
struct Convertible {
    magic: &'static [u8],
    advice: &'static str,
}

const CONVERTIBLE: &[Convertible] = &[
    Convertible {
        magic: b"!<arch>\n",
        advice: "an archive within an archive; take it out with `ar x`",
    },
    Convertible {
        magic: b"\xcf\xfa\xed\xfe",
        advice: "a Mach-O file, but no object, program or library; -fstack-usage gives frame sizes for any code",
    },
    Convertible {
        magic: b"\xce\xfa\xed\xfe",
        advice: "a 32-bit Mach-O file, and only those for x86-64 and AArch64 are read",
    },
    Convertible {
        magic: b"\xca\xfe\xba\xbe",
        advice: "a Java class, or a universal file with no code for arm64, x86_64 or what --arch names",
    },
    Convertible {
        magic: b"\0\0\xff\xff\0\0",
        advice: "part of an import library, whose code is in a DLL",
    },
    Convertible {
        magic: b"\0\0\xff\xff",
        advice: "an object that MSVC compiled with /GL, which has no machine code yet; build without /GL",
    },
    Convertible {
        magic: b"Microsoft C/C++ MSF",
        advice: "a PDB, which passlens does not read; load the program's objects, or link it with lld-link -debug:dwarf",
    },
    Convertible {
        magic: b"MZ",
        advice: "a program for Windows or .NET, but with no code for x86, x86-64 or AArch64",
    },
    Convertible {
        magic: b"\xfflprofi\x81",
        advice: "an indexed profile with PGO counters only; a memory profile comes from -fmemory-profile",
    },
    Convertible {
        magic: b"\x81rforpl\xff",
        advice: "a raw PGO profile; a memory profile comes from -fmemory-profile",
    },
];

/// Why an input that is not empty holds no format of ours, and if possible what to do about it.
pub fn why_unrecognised(input: &Input) -> PassedOver {
    let starts_a_graph = |line: &str| line.trim_start().starts_with("digraph");
    if input.head(DOT_HEAD).has_line("digraph", starts_a_graph) {
        return PassedOver::because(
            "a DOT graph, but not a MemProf context graph (those come from -memprof-export-to-dot)",
        );
    }
    for known in CONVERTIBLE {
        if input.bytes.starts_with(known.magic) {
            return PassedOver::because(known.advice);
        }
    }
    if !input.bytes.is_empty() {
        return PassedOver::because(
            "a binary file of no format that passlens reads; if it is text, save it as UTF-8",
        );
    }
    if input.text.trim_start().starts_with('{') {
        return PassedOver::because("JSON, but no time trace or timer report");
    }
    PassedOver::NothingFound
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_format_has_a_sample_to_mutate_and_to_fuzz() {
        let samples = include_str!("../../tests/data/formats.txt");
        for found in super::all() {
            let name = found.format.name;
            let mut formats = samples.lines().map(|line| line.split(' ').next());
            assert!(formats.any(|format| format == Some(name)), "{name}");
        }
    }
}
