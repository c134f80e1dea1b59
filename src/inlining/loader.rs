//! The formats that Inlines reads, and how its pane is made of them.

use std::path::Path;
use std::sync::Arc;

use super::inlines::Inlines;
use super::options::Options;
use super::outputs::Outputs;
use super::read;
use super::replay::file::ReplayFile;
use crate::binary::inlined::{self, CodeFile, DebugInfo, Detail};
use crate::binary::object_file::Object;
use crate::binary::wasm;
use crate::input::{Fault, Input, Origin};
use crate::loading::{
    BuildRole, Format, Loader, Part, Parts, Purpose, ReadBuild, SourceFault, Sourced,
};
use crate::recording::is_followed_replay;
use crate::view::{Pane, pane};

pub const FORMATS: &[Format] = &[
    Format::yaml_remarks(read::llvm_yaml::PASSES, read::llvm_yaml::start),
    Format::bitstream_remarks(read::llvm_yaml::start),
    Format::text_remarks(
        "llvm-inline-remarks",
        read::llvm_text::probe,
        read::llvm_text::start,
    ),
    Format::log(
        "llvm-inline-replay",
        read::llvm_replay::probe,
        |input, log| read::llvm_replay::read(input, log).map(Part::new),
    )
    .purpose(Purpose::Export),
    Format::log("gcc-opt-info", read::gcc::probe, |input, log| {
        read::gcc::read(input, log).map(Part::new)
    }),
    Format::log("coreclr-xml", read::coreclr_xml::probe, |input, log| {
        read::coreclr_xml::read(input, log).map(Part::new)
    }),
    Format::log("coreclr-text", read::coreclr_text::probe, |input, log| {
        read::coreclr_text::read(input, log).map(Part::new)
    }),
    Format::jit_trace(|trace, path| Part::new(read::coreclr_trace::read(trace, path))),
    Format::log(
        "coreclr-replay",
        read::coreclr_replay::probe,
        |input, log| read::coreclr_replay::read(input, log).map(Part::new),
    )
    .purpose(Purpose::Export),
    Format::object(|_, _, _| Ok(Part::new(UnreadObject))).supplementary(),
    Format::mach_o(|_, _, _| Ok(Part::new(UnreadObject))).supplementary(),
    Format::coff(|_, _, _| Ok(Part::new(UnreadObject))).supplementary(),
    Format::document("wasm", wasm::probe, |input, _| {
        wasm::code_file(input).map(Part::new)
    })
    .supplementary(),
];

/// An object file or a program. The loader reads it, since the options say how much of it is needed.
struct UnreadObject;

/// Starts the loader of one build.
pub fn loader(options: &Options, role: BuildRole) -> Box<dyn Loader> {
    let mut options = options.clone();
    if role == BuildRole::Older {
        // An older build is only compared with; nothing is replayed in it.
        options.replay = None;
    }
    if let Some(replay) = &mut options.replay {
        replay.restores_baseline = role == BuildRole::Present && replay.lint.is_none();
    }
    Box::new(InlinesLoader { options })
}

/// The loader that joins the units of all files into one forest.
struct InlinesLoader {
    options: Options,
}

impl Loader for InlinesLoader {
    fn receive(&self, part: Part, input: &Input, origin: Option<&Origin>) -> Option<Part> {
        if let Err(other) = part.downcast::<UnreadObject>() {
            return Some(marked_if_followed(other, origin));
        }
        // A replay file is made from the remarks alone.
        if self.options.replay.is_some() {
            return None;
        }
        let detail = if self.options.shows_no_tree {
            Detail::Symbols
        } else {
            Detail::Trees
        };
        let object = Object::parse(input).ok()?;
        Some(Part::new(inlined::read(&object, detail)))
    }

    fn finish(self: Box<Self>, parts: &mut Parts, build: &mut ReadBuild) -> Arc<dyn Pane> {
        let mut replay_files = parts.take_sourced::<ReplayFile>();
        // One that merely lies in a directory is an old export, not a wish.
        replay_files.retain(|file| file.is_named || matches!(file.value, ReplayFile::Followed(_)));
        let opened = replay_files.into_iter().map(|file| file.value).collect();
        let mut code_files = parts.take_sourced::<CodeFile>();
        drop_dsyms(&mut code_files, build);
        for file in &code_files {
            let lost = lost_debug_file(&file.value, &code_files);
            for problem in file.value.problems.iter().chain(&lost) {
                build.warnings.push(SourceFault {
                    source: file.source,
                    fault: Fault::file(problem),
                });
            }
        }
        let outputs = Outputs::new(code_files);
        pane::<Inlines>(Inlines::new(
            parts.take_flattened(),
            outputs,
            opened,
            &self.options,
        ))
    }
}

/// Tells the replay file of a recording from any other.
fn marked_if_followed(part: Part, origin: Option<&Origin>) -> Part {
    if !origin
        .and_then(Origin::file)
        .is_some_and(is_followed_replay)
    {
        return part;
    }
    match part.downcast::<ReplayFile>() {
        Ok(ReplayFile::Llvm(plan)) => Part::new(ReplayFile::Followed(plan)),
        Ok(other) => Part::new(other),
        Err(other) => other,
    }
}

/// A dSYM stands for its program only where none is loaded. Otherwise the program has found it, or it is stale.
fn drop_dsyms(files: &mut Vec<Sourced<CodeFile>>, build: &mut ReadBuild) {
    let programs: Vec<u64> = files
        .iter()
        .filter(|file| file.value.is_linked && !file.value.is_dsym)
        .map(|file| file.value.fingerprint)
        .collect();
    if programs.is_empty() {
        return;
    }
    for dsym in files.extract_if(.., |file| file.value.is_dsym) {
        if !programs.contains(&dsym.value.fingerprint) {
            build.warnings.push(SourceFault {
                source: dsym.source,
                fault: Fault::file("it is the dSYM of no loaded program, so it is not counted"),
            });
        }
    }
}

/// The warning for a program that is stripped of all functions, and so has no row that could name its debug file.
fn lost_debug_file(program: &CodeFile, all: &[Sourced<CodeFile>]) -> Option<String> {
    let DebugInfo::Elsewhere(name) = &program.debug_info else {
        return None;
    };
    let is_loaded = all
        .iter()
        .any(|file| Path::new(&*file.value.path).ends_with(name));
    if is_loaded || !program.functions.is_empty() || !program.problems.is_empty() {
        return None;
    }
    Some(format!(
        "it is stripped, and its debug file {name} was not found; name that too, or put it beside the program"
    ))
}
