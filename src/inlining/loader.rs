//! The formats that Inlines reads, and how its pane is made of them.

use std::sync::Arc;

use super::inlines::Inlines;
use super::options::Options;
use super::read;
use super::replay::file::ReplayFile;
use crate::loading::{BuildRole, Format, Loader, Part, Parts, Purpose, ReadBuild};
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
    Format::log(
        "coreclr-replay",
        read::coreclr_replay::probe,
        |input, log| read::coreclr_replay::read(input, log).map(Part::new),
    )
    .purpose(Purpose::Export),
];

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
    fn finish(self: Box<Self>, parts: &mut Parts, _build: &mut ReadBuild) -> Arc<dyn Pane> {
        let mut replay_files = parts.take_sourced::<ReplayFile>();
        // One that merely lies in a directory is an old export, not a wish.
        replay_files.retain(|file| file.is_named);
        let opened = replay_files.into_iter().map(|file| file.value).collect();
        pane::<Inlines>(Inlines::new(parts.take_flattened(), opened, &self.options))
    }
}
