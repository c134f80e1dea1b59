//! Tells which of the subjects' formats an input holds, and what to do about one that holds none.

use super::source::PassedOver;
use super::subjects::SUBJECTS;
use crate::input::Input;
use crate::loading::{Format, Shape};

/// A document is known from this much of its start.
const HEAD: usize = 1 << 16;
/// A DOT file names its graph within this much of its start.
const DOT_HEAD: usize = 4096;

/// A format that was found in an input, and the subject that wants it.
#[derive(Clone, Copy)]
pub struct Recognised {
    /// The index in `SUBJECTS`.
    pub subject: usize,
    pub format: &'static Format,
}

/// The formats in `input`. A large document is known from its start, which saves a pass over it for every other probe.
pub fn recognise(input: &Input) -> Vec<Recognised> {
    let head = input.head(HEAD);
    let found = probe_all(&head);
    let has_seen_all = head.text.len() == input.text.len();
    let is_document = found
        .iter()
        .any(|found| found.format.shape == Shape::Document);
    if has_seen_all || is_document {
        return found;
    }
    probe_all(input)
}

fn probe_all(input: &Input) -> Vec<Recognised> {
    let mut found = Vec::new();
    for (subject, registration) in SUBJECTS.iter().enumerate() {
        for format in registration.formats {
            if (format.probe)(input) {
                found.push(Recognised { subject, format });
            }
        }
    }
    found
}

/// A kind of file that is known by its first bytes, and cannot be read as it is.
struct Convertible {
    magic: &'static [u8],
    /// `FILE` stands for its path.
    advice: &'static str,
}

const BITCODE_ADVICE: &str = "LLVM bitcode; turn it into text with: llvm-dis FILE -o FILE.ll";

const CONVERTIBLE: &[Convertible] = &[
    Convertible {
        magic: b"BC\xc0\xde",
        advice: BITCODE_ADVICE,
    },
    Convertible {
        magic: b"\xde\xc0\x17\x0b",
        advice: BITCODE_ADVICE,
    },
    Convertible {
        magic: b"!<arch>\n",
        advice: "an archive; unpack it with `ar x FILE`, or give the linked program",
    },
    Convertible {
        magic: b"\xcf\xfa\xed\xfe",
        advice: "a Mach-O file, and only ELF is read; -fstack-usage gives frame sizes on any platform",
    },
    Convertible {
        magic: b"MZ",
        advice: "a Windows program, and only ELF is read; -fstack-usage gives frame sizes on any platform",
    },
    Convertible {
        magic: b"RMRK",
        advice: "bitstream remarks; turn them into text with: llvm-remarkutil bitstream2yaml FILE -o FILE.yaml",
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
            let path = shlex::try_quote(input.path).unwrap_or("FILE".into());
            return PassedOver::because(known.advice.replace("FILE", &path));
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
