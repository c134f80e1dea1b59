//! The formats that Frames reads, and how its pane is made of them.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::build::{FrameInputs, build_program};
use super::options::Options;
use super::pointers::LoadedObject;
use super::read;
use super::stale_lists;
use super::subject::{Frames, Picks};
use super::unreached;
use super::unstated::Unstated;
use crate::binary::container::Container;
use crate::binary::wasm;
use crate::input::{Input, Origin};
use crate::lazy::Lazy;
use crate::llvm::ir::bitcode;
use crate::loading::{BuildRole, Format, Loader, Part, Parts, Purpose, ReadBuild};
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
    Format::object(read::object_file::read),
    Format::mach_o(read::object_file::read),
    Format::coff(read::object_file::read),
    Format::document("wasm", wasm::probe, |input, log| {
        read::wasm::read(input, log).map(Part::new)
    }),
    Format::modules().supplementary(),
    Format::bitcode(bitcode::probe_final).supplementary(),
    Format::yaml_remarks(read::remarks_yaml::PASSES, read::remarks_yaml::start).supplementary(),
    Format::bitstream_remarks(read::remarks_yaml::start).supplementary(),
];

pub fn loader(options: &Options, role: BuildRole) -> Box<dyn Loader> {
    Box::new(FramesLoader {
        options: options.clone(),
        role,
        files: boxcar::Vec::new(),
    })
}

/// The loader that joins the records of all files into one program.
struct FramesLoader {
    options: Options,
    role: BuildRole,
    files: boxcar::Vec<LoadedObject>,
}

impl Loader for FramesLoader {
    fn receive(&self, part: Part, input: &Input, origin: Option<&Origin>) -> Option<Part> {
        if let Some(origin) = origin
            && Container::of_head(input.bytes).is_some()
        {
            self.files.push(LoadedObject {
                path: input.path.into(),
                origin: origin.clone(),
                limits: input.limits,
                debug_files: input.debug_files.to_vec(),
                bytes: input.bytes.len(),
            });
        }
        Some(part)
    }

    fn finish(self: Box<Self>, parts: &mut Parts, build: &mut ReadBuild) -> Arc<dyn Pane> {
        let inputs = FrameInputs {
            records: parts.take_flattened(),
            wasm_files: parts.take(),
        };
        let program = build_program(inputs, &build.modules, &self.options);
        let mut files = Vec::from_iter(self.files);
        files.sort_by(|a, b| a.path.cmp(&b.path));
        let unstated = Unstated {
            functions: Lazy::new(),
            options: self.options,
            files,
            pointers: Lazy::new(),
        };
        if !build.settings.file.text.is_empty() {
            unstated.functions.get_or_init(|| program.functions.clone());
        }
        let picks = Picks {
            saved: Arc::new(build.settings.clone()),
            changes: BTreeMap::new(),
        };
        let warnings = &mut build.settings_warnings;
        let frames = Frames::new(program, Arc::new(unstated), picks, warnings);
        if self.role != BuildRole::Older && frames.has_calls() {
            warnings.extend(unreached::warnings(&frames));
            // With `--check-stacks` they are failures.
            if frames.checks_budgets && !frames.checks_stacks {
                warnings.extend(stale_lists::messages(&frames));
            }
        }
        pane::<Frames>(frames)
    }
}
