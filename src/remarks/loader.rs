//! The formats that Remarks reads, and how its pane is made of them.

use std::sync::Arc;

use super::options::Options;
use super::subject::{Gate, Remarks};
use super::{join, read, samples};
use crate::loading::{BuildRole, Format, Loader, Part, Parts, Purpose, ReadBuild};
use crate::timing::sampled_functions;
use crate::view::{Pane, pane};

pub const FORMATS: &[Format] = &[
    Format::all_yaml_remarks(read::records::start),
    Format::bitstream_remarks(read::records::start),
    Format::text_remarks(
        "llvm-remarks",
        read::llvm_text::probe,
        read::llvm_text::start,
    )
    .purpose(Purpose::ReportAmongWarnings),
    Format::log("gcc-remarks", read::gcc::probe, |input, log| {
        read::gcc::read(input, log).map(Part::new)
    })
    .purpose(Purpose::ReportAmongWarnings),
];

/// The formats of other subjects that it draws on: a CPU profile ranks remarks, and `.su` files name GCC's functions.
pub const BORROWED_FORMATS: &[&str] = &["folded", "stack-usage"];

/// Starts the loader of one build.
pub fn loader(options: Options, raw_names: bool, role: BuildRole) -> Box<dyn Loader> {
    let gate = match role {
        BuildRole::Present if options.keep_vectorized => Gate::On,
        BuildRole::Alone if options.keep_vectorized => Gate::LacksBaseline,
        _ => Gate::Off,
    };
    Box::new(RemarksLoader {
        gate,
        raw_names,
        is_left_out: options.is_left_out && !options.keep_vectorized,
    })
}

/// The loader that joins the remarks of all files.
struct RemarksLoader {
    gate: Gate,
    raw_names: bool,
    is_left_out: bool,
}

impl Loader for RemarksLoader {
    fn wants_parts(&self) -> bool {
        !self.is_left_out
    }

    fn finish(self: Box<Self>, parts: &mut Parts, build: &mut ReadBuild) -> Arc<dyn Pane> {
        let joined = join::join(parts.take(), parts.take(), &build.panes);
        let mut samples = None;
        if !joined.set.functions.is_empty() {
            samples = samples::by_function(&joined.set, &sampled_functions(&build.panes));
        }
        pane::<Remarks>(Remarks::new(joined, samples, self.gate, self.raw_names))
    }
}
