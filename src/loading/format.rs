//! How a subject declares the formats that it reads.

use super::Part;
use crate::binary::container::{coff, macho};
use crate::binary::object_file::{self, Object};
use crate::dotnet::{self, JitTrace};
use crate::input::{Fault, Input, Log, RunShape};
use crate::llvm::ir;
use crate::llvm::remarks::{self, Remark};
use crate::settings::Settings;

/// A cheap test of whether an input holds a format. It goes by the content, never by the file's name.
type Probe = fn(&Input) -> bool;

/// A file format that a subject reads.
#[derive(Clone, Copy)]
pub struct Format {
    /// As `passlens sources` lists it.
    pub name: &'static str,
    pub shape: Shape,
    pub purpose: Purpose,
    /// It only adds to what the subject's other formats give, so such a file's link leads to another pane.
    pub is_supplementary: bool,
    pub probe: Probe,
    pub reader: Reader,
    /// A second way to read it, for a document that is one long line.
    pub in_runs: Option<InRuns>,
}

/// How a large file is read without being in memory as a whole.
#[derive(Clone, Copy)]
pub struct InRuns {
    pub shape: RunShape,
    /// It is given the size of the file.
    pub start: fn(u64) -> Box<dyn RunReader>,
}

/// The reader of one file's runs. Its methods return `None` where the usual reader would have anything to report, and
/// that one then reads the file.
pub trait RunReader {
    fn add(&mut self, run: &str) -> Option<()>;

    /// `file` gives the path and the limits, and has no text.
    fn finish(self: Box<Self>, file: &Input, log: &mut Log) -> Option<Part>;
}

/// How a format lies in its file.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// It fills its file, so nothing else is looked for beyond the start.
    Document,
    /// It is lines among others.
    Log,
}

/// What a file of some format is to the user, where the workspace must treat it differently.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    /// A compiler's account of what it did.
    Dump,
    /// Warnings, which list only the offenders. Beside such a log, one without any is a result and no mistake.
    Warnings,
    /// A report that a compiler prints among its warnings. A log that holds only this had none.
    ReportAmongWarnings,
    /// A file that passlens writes itself, and so may write again.
    Export,
    /// `passlens.yaml`, which alone is no build.
    Settings,
    /// The list of a recording's commands, which alone is no build either.
    Recording,
}

impl Purpose {
    /// Whether a file with this purpose tells of a build, and not of how to read one.
    pub fn tells_of_build(self) -> bool {
        !matches!(self, Purpose::Settings | Purpose::Recording)
    }
}

/// How the contents of a file reach a subject. All but `Own` are artifacts that subjects share: the workspace parses
/// one once, and hands it to every subject that wants it.
#[derive(Clone, Copy)]
pub enum Reader {
    /// The subject parses the file itself.
    Own(fn(&Input, &mut Log) -> Result<Part, Fault>),
    /// It gets the parsed object file, while that is in memory, and the settings.
    Object(ReadObject),
    /// It gets the compilations of a .NET trace, and the file's path. The file is never in memory as a whole.
    JitTrace(fn(&JitTrace, &str) -> Part),
    /// It gets the IR modules of the whole build at the end, in `ReadBuild::modules`.
    Modules,
    /// The same, of bitcode.
    Bitcode,
    /// It gets each remark of a YAML file. Those of `passes` are whole; of the others it may learn only the pass.
    YamlRemarks {
        passes: &'static [&'static str],
        start: StartReading,
    },
    /// It gets each remark of a YAML file whole, which takes several times as long to parse.
    AllYamlRemarks { start: StartReading },
    /// It gets each remark of a bitstream whole.
    BitstreamRemarks { start: StartReading },
    /// It gets each remark of a log, and the lines between them.
    TextRemarks { start: StartReading },
}

/// Reads an object file.
type ReadObject = fn(&Object, &Settings, &mut Log) -> Result<Part, Fault>;

/// Makes the reader for the file with this path.
type StartReading = fn(&str) -> Box<dyn RemarkReader>;

/// A subject's reader of one file's remarks. They are streamed to it, since all at once would not fit in memory.
pub trait RemarkReader: Send {
    /// Takes the next remark, whatever its pass.
    fn read_remark(&mut self, remark: &Remark) -> Result<(), UnknownForm>;

    /// Takes a line of a log that is no remark.
    fn read_other_line(&mut self, _line: &str) {}

    /// Adds the number of its records to the log, and returns them.
    fn finish(self: Box<Self>, log: &mut Log) -> Part;
}

/// Why a remark that is meant for a reader is skipped.
pub struct UnknownForm(pub &'static str);

impl Format {
    const fn new(name: &'static str, shape: Shape, probe: Probe, reader: Reader) -> Self {
        Format {
            name,
            shape,
            purpose: Purpose::Dump,
            is_supplementary: false,
            probe,
            reader,
            in_runs: None,
        }
    }

    pub const fn in_runs(mut self, in_runs: InRuns) -> Self {
        self.in_runs = Some(in_runs);
        self
    }

    /// A format of the subject's own that fills its file.
    pub const fn document(
        name: &'static str,
        probe: Probe,
        read: fn(&Input, &mut Log) -> Result<Part, Fault>,
    ) -> Self {
        Format::new(name, Shape::Document, probe, Reader::Own(read))
    }

    /// A format of the subject's own that may stand among other lines.
    pub const fn log(
        name: &'static str,
        probe: Probe,
        read: fn(&Input, &mut Log) -> Result<Part, Fault>,
    ) -> Self {
        Format::new(name, Shape::Log, probe, Reader::Own(read))
    }

    pub const fn object(read: ReadObject) -> Self {
        Format::new(
            "elf",
            Shape::Document,
            object_file::probe,
            Reader::Object(read),
        )
    }

    pub const fn mach_o(read: ReadObject) -> Self {
        let probe = |input: &Input| macho::starts_file(input.bytes);
        Format::new("mach-o", Shape::Document, probe, Reader::Object(read))
    }

    /// An object for Windows, or a PE file.
    pub const fn coff(read: ReadObject) -> Self {
        let probe = |input: &Input| coff::starts_file(input.bytes);
        Format::new("coff", Shape::Document, probe, Reader::Object(read))
    }

    pub const fn modules() -> Self {
        Format::new("llvm-ir", Shape::Document, ir::probe, Reader::Modules)
    }

    pub const fn jit_trace(read: fn(&JitTrace, &str) -> Part) -> Self {
        Format::new(
            "nettrace",
            Shape::Document,
            dotnet::probe,
            Reader::JitTrace(read),
        )
    }

    /// `probe` says whether an input is bitcode that the subject wants.
    pub const fn bitcode(probe: Probe) -> Self {
        Format::new("llvm-bitcode", Shape::Document, probe, Reader::Bitcode)
    }

    pub const fn yaml_remarks(passes: &'static [&'static str], start: StartReading) -> Self {
        Format::yaml_with(Reader::YamlRemarks { passes, start })
    }

    pub const fn all_yaml_remarks(start: StartReading) -> Self {
        Format::yaml_with(Reader::AllYamlRemarks { start })
    }

    const fn yaml_with(reader: Reader) -> Self {
        Format::new(
            "llvm-remarks-yaml",
            Shape::Document,
            remarks::yaml::probe,
            reader,
        )
    }

    pub const fn bitstream_remarks(start: StartReading) -> Self {
        let reader = Reader::BitstreamRemarks { start };
        Format::new(
            "llvm-remarks-bitstream",
            Shape::Document,
            remarks::bitstream::probe,
            reader,
        )
    }

    /// Remarks in a log. `probe` says whether it holds any of those that the subject wants.
    pub const fn text_remarks(name: &'static str, probe: Probe, start: StartReading) -> Self {
        Format::new(name, Shape::Log, probe, Reader::TextRemarks { start })
    }

    pub const fn purpose(mut self, purpose: Purpose) -> Self {
        self.purpose = purpose;
        self
    }

    pub const fn supplementary(mut self) -> Self {
        self.is_supplementary = true;
        self
    }
}
