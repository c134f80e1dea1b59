//! The formats that Frames reads, and how its pane is made of them.

use std::sync::Arc;

use super::build::{FrameInputs, build_program};
use super::options::Options;
use super::read;
use super::subject::Frames;
use crate::binary::wasm;
use crate::llvm::ir::bitcode;
use crate::loading::{Format, Loader, Part, Parts, Purpose, ReadBuild};
use crate::view::{Pane, pane};

pub const FORMATS: &[Format] = &[
    Format::log("stack-usage", read::stack_usage::probe, |input, log| {
        read::stack_usage::read(input, log).map(Part::new)
    }),
    Format::log("wamr-log", read::wamr::probe, |input, log| {
        read::wamr::read(input, log).map(Part::new)
    }),
    Format::document(
        "gcc-call-graph-info",
        read::call_graph_info::probe,
        |input, log| read::call_graph_info::read(input, log).map(Part::new),
    ),
    Format::log("frame-warnings", read::warnings::probe, |input, log| {
        read::warnings::read(input, log).map(Part::new)
    })
    .purpose(Purpose::Warnings),
    Format::text_remarks(
        "llvm-frame-remarks",
        read::remarks::probe,
        read::remarks::start,
    ),
    Format::object(|object, log| read::elf::read(object, log).map(Part::new)),
    Format::document("wasm", wasm::probe, |input, log| {
        wasm::read(input, log).map(Part::new)
    }),
    Format::modules().supplementary(),
    Format::bitcode(bitcode::probe_final).supplementary(),
    Format::yaml_remarks(read::remarks_yaml::PASSES, read::remarks_yaml::start).supplementary(),
    Format::bitstream_remarks(read::remarks_yaml::start).supplementary(),
];

pub fn loader(options: &Options) -> Box<dyn Loader> {
    Box::new(FramesLoader {
        options: options.clone(),
    })
}

/// The loader that joins the records of all files into one program.
struct FramesLoader {
    options: Options,
}

impl Loader for FramesLoader {
    fn finish(self: Box<Self>, parts: &mut Parts, build: &mut ReadBuild) -> Arc<dyn Pane> {
        let inputs = FrameInputs {
            records: parts.take_flattened(),
            wasm_names: parts.take(),
        };
        let program = build_program(inputs, &build.modules, self.options.sizes);
        let frames = Frames::new(
            program,
            &build.settings,
            &self.options,
            &mut build.settings_warnings,
        );
        pane::<Frames>(frames)
    }
}
