//! Every format that passlens reads. A new one is a file with a `probe` and a `read`, and a line here.

use crate::input::{Fault, Input, Log};
use crate::view::PaneId::{self, Frames, Graph, Inlines, Matches, Timing};
use crate::{binary, frames, graph, inlining, llvm, memprof, timing};

/// What a reader makes of one input.
pub enum Part {
    Frames(Vec<frames::Record>),
    WasmNames(binary::wasm::Names),
    Modules(Vec<llvm::ir::Module>),
    Profile(Box<memprof::Profile>),
    RawProfile(memprof::read::raw::Raw),
    Image(binary::elf::Image),
    Dot(graph::Graph),
    HintedSizes(Vec<graph::HintLine>),
    Inlines(Vec<inlining::Unit>),
    Replay(inlining::Opened),
    Timing(Vec<timing::Report>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// Fills its file, so nothing else is looked for beyond the start.
    Document,
    /// Lines among others.
    Log,
}

pub struct Format {
    /// As `sources` lists it.
    pub name: &'static str,
    pub shape: Shape,
    pub panes: &'static [PaneId],
    pub probe: fn(&Input) -> bool,
    pub read: fn(&Input, &mut Log) -> Result<Part, Fault>,
}

macro_rules! formats {
    ($($name:literal: $shape:ident, $($module:ident)::+ => $part:ident for $($pane:ident),+;)*) => {
        &[$(Format {
            name: $name,
            shape: Shape::$shape,
            panes: &[$($pane),+],
            probe: $($module)::+::probe,
            read: |input, log| $($module)::+::read(input, log).map(|read| Part::$part(read.into())),
        }),*]
    };
}

pub const FORMATS: &[Format] = formats! {
    "stack-usage": Log, frames::read::stack_usage => Frames for Frames;
    "wamr-log": Log, frames::read::wamr => Frames for Frames;
    "gcc-call-graph-info": Document, frames::read::call_graph_info => Frames for Frames;
    "frame-warnings": Log, frames::read::warnings => Frames for Frames;
    "llvm-frame-remarks": Log, frames::read::remarks => Frames for Frames;
    "elf": Document, frames::read::elf => Frames for Frames;
    "wasm": Document, binary::wasm => WasmNames for Frames;
    "llvm-ir": Document, llvm::ir => Modules for Matches, Graph, Frames;
    "memprof-yaml": Document, memprof::read::yaml => Profile for Matches, Graph;
    "memprof-raw-listing": Document, memprof::read::raw_listing => Profile for Matches, Graph;
    "memprof-indexed": Document, memprof::read::indexed => Profile for Matches, Graph;
    "memprof-raw": Document, memprof::read::raw => RawProfile for Matches, Graph;
    "elf": Document, binary::elf => Image for Matches, Graph;
    "context-graph-dot": Document, graph::read::dot => Dot for Graph;
    "hinted-sizes": Log, graph::read::hinted_sizes => HintedSizes for Graph;
    "llvm-remarks-yaml": Document, inlining::read::llvm_yaml => Inlines for Inlines;
    "llvm-remarks-yaml": Document, frames::read::remarks_yaml => Frames for Frames;
    "llvm-inline-remarks": Log, inlining::read::llvm_text => Inlines for Inlines;
    "llvm-inline-replay": Log, inlining::read::llvm_replay => Replay for Inlines;
    "gcc-opt-info": Log, inlining::read::gcc => Inlines for Inlines;
    "coreclr-xml": Log, inlining::read::coreclr_xml => Inlines for Inlines;
    "coreclr-text": Log, inlining::read::coreclr_text => Inlines for Inlines;
    "coreclr-replay": Log, inlining::read::coreclr_replay => Replay for Inlines;
    "subzero": Log, timing::read::subzero => Timing for Timing;
    "gcc-time-report": Log, timing::read::gcc => Timing for Timing;
    "llvm-time-report": Log, timing::read::llvm_text => Timing for Timing;
    "llvm-time-json": Log, timing::read::llvm_json => Timing for Timing;
    "rustc-time-passes": Log, timing::read::rustc => Timing for Timing;
    "mlir-timing": Log, timing::read::mlir => Timing for Timing;
    "folded": Log, timing::read::folded => Timing for Timing;
    "time-trace": Document, timing::read::trace => Timing for Timing;
};

/// Files that are known by their first bytes and cannot be read as they are, with what to do about it.
const CONVERTIBLE: &[(&[u8], &str)] = &[
    (
        b"BC\xc0\xde",
        "LLVM bitcode; turn it into text with: llvm-dis FILE -o FILE.ll",
    ),
    (
        b"\xde\xc0\x17\x0b",
        "LLVM bitcode; turn it into text with: llvm-dis FILE -o FILE.ll",
    ),
    (
        b"!<arch>\n",
        "an archive; unpack it with `ar x FILE`, or give the linked program",
    ),
    (
        b"\xcf\xfa\xed\xfe",
        "a Mach-O file, and only ELF is read; -fstack-usage gives frame sizes on any platform",
    ),
    (
        b"MZ",
        "a Windows program, and only ELF is read; -fstack-usage gives frame sizes on any platform",
    ),
    (
        b"RMRK",
        "bitstream remarks; turn them into text with: llvm-remarkutil bitstream2yaml FILE -o FILE.yaml",
    ),
    (
        b"\xfflprofi\x81",
        "an indexed profile with PGO counters only; a memory profile comes from -fmemory-profile",
    ),
    (
        b"\x81rforpl\xff",
        "a raw PGO profile; a memory profile comes from -fmemory-profile",
    ),
];

pub fn advice(input: &Input) -> Option<String> {
    if input
        .head(4096)
        .has_line("digraph", |line| line.trim_start().starts_with("digraph"))
    {
        return Some(
            "a DOT graph, but not a MemProf context graph (those come from -memprof-export-to-dot)"
                .into(),
        );
    }
    let quoted = shlex::try_quote(input.path).unwrap_or("FILE".into());
    CONVERTIBLE
        .iter()
        .find(|(magic, _)| input.bytes.starts_with(magic))
        .map(|(_, advice)| advice.replace("FILE", &quoted))
}

/// The formats in `input`. A large document is known from its start, which saves a pass over it for every other probe.
pub fn recognise(input: &Input) -> Vec<&'static Format> {
    let probe = |input: &Input| {
        FORMATS
            .iter()
            .filter(|format| (format.probe)(input))
            .collect::<Vec<_>>()
    };
    let head = input.head(1 << 16);
    let found = probe(&head);
    let is_settled = head.text.len() == input.text.len()
        || found.iter().any(|format| format.shape == Shape::Document);
    if is_settled { found } else { probe(input) }
}

pub fn is_known_binary(head: &[u8], like: &Input) -> bool {
    let input = Input {
        text: "",
        bytes: head,
        ..*like
    };
    FORMATS.iter().any(|format| (format.probe)(&input))
}
