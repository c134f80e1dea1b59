//! Reads every file of one build on all cores, and has each subject make its pane from what was read.

use std::sync::Arc;

use rayon::prelude::*;

use super::archives;
use super::copies::{CopySearch, Originals};
use super::read_file::{FileReader, ReadSource};
use super::request::Request;
use super::settings;
use super::source::{LoadState, PassedOver, Source};
use super::subjects::SUBJECTS;
use super::versions;
use crate::binary::container::dsym;
use crate::id::IdVec;
use crate::input::{self, Fault, FileLocation, InputFile, Log};
use crate::llvm::ir::Module;
use crate::loading::{BuildRole, Loader, Parts, ReadBuild, SourceId, Sourced};
use crate::task::Task;
use crate::view::NamedPane;

/// The inputs of one build, and the panes that were made of them.
pub struct Loaded {
    pub sources: Vec<Source>,
    /// One for each of `SUBJECTS`.
    pub panes: Vec<NamedPane>,
}

pub fn load(request: &Request, files: &[InputFile], role: BuildRole, task: &Task) -> Loaded {
    let loaders: Vec<Box<dyn Loader>> = SUBJECTS
        .iter()
        .map(|subject| (subject.make_loader)(&request.options, role))
        .collect();
    let settings_file = settings::load(request);
    let reader = FileReader {
        limits: request.limits,
        only: request.only,
        loaders: &loaders,
        settings: &settings_file.settings,
        copy_search: CopySearch::among(files),
        skips_machine_code: false,
        debug_files: &dsym::candidates(files),
    };
    let read = read_files(&reader, files, task);
    let mut read = archives::expand(&reader, read, task);
    versions::drop_older(&mut read, request.limits);
    drop_copies(&mut read);
    for one in &mut read {
        reader.release(one);
    }

    task.progress.set_activity("Joining what was read");
    let Sorted {
        mut sources,
        parts,
        modules,
    } = sort_by_subject(read);
    let mut build = ReadBuild {
        modules: Arc::from(modules),
        settings: settings_file.settings,
        panes: Vec::new(),
        settings_warnings: Vec::new(),
        faults: Vec::new(),
        warnings: Vec::new(),
    };
    for ((subject, loader), mut parts) in SUBJECTS.iter().zip(loaders).zip(parts) {
        let id = subject.pane;
        let pane = loader.finish(&mut parts, &mut build);
        debug_assert!(parts.is_empty(), "{} left a part untaken", id.title);
        build.panes.push(NamedPane { id, pane });
    }
    for found in build.warnings {
        warn_once(&mut sources[found.source].log, found.fault);
    }
    for found in build.faults {
        sources[found.source].state = LoadState::Failed(found.fault);
    }

    let mut sources = Vec::from_iter(sources);
    // Every build gets the present one's settings, but only the present one answers for what they name.
    if let Some(source) = settings_file.source
        && role != BuildRole::Older
    {
        add_settings_source(&mut sources, source, build.settings_warnings);
    }
    Loaded {
        sources,
        panes: build.panes,
    }
}

/// Adds a subject's warning to an input's log, unless another subject has come upon the same.
fn warn_once(log: &mut Log, fault: Fault) {
    let note = fault.note;
    let mut known = log.warnings.iter();
    if !known.any(|known| note.message.starts_with(&known.message)) {
        log.warn(note.location, note.message);
    }
}

fn read_files(reader: &FileReader, files: &[InputFile], task: &Task) -> Vec<ReadSource> {
    let read_one = |file: &InputFile| {
        if task.cancel.is_set() {
            return Vec::new();
        }
        task.progress.set_activity(file.origin.label());
        let read = reader.read_file(file);
        task.progress.finish_step();
        read
    };
    // Files differ too much in size to be shared out in runs.
    let one_by_one = files.par_iter().with_max_len(1);
    // Collecting through `flat_map_iter` would take room for four sources for each file.
    let by_file: Vec<Vec<ReadSource>> = one_by_one.map(read_one).collect();
    let mut read = Vec::with_capacity(by_file.iter().map(Vec::len).sum());
    read.extend(by_file.into_iter().flatten());
    read
}

/// Of equal logs the first counts, and a saved log counts in place of cargo's cache of the same messages.
fn drop_copies(read: &mut [ReadSource]) {
    let is_cached = |one: &ReadSource| {
        let file = one.source.file.as_deref();
        file.is_some_and(input::is_cached_by_cargo)
    };
    let mut logs: Vec<usize> = (0..read.len()).collect();
    logs.retain(|&index| read[index].held_back.is_some());
    logs.sort_by_key(|&index| is_cached(&read[index]));
    let mut originals = Originals::default();
    for index in logs {
        let Some(held_back) = &read[index].held_back else {
            continue;
        };
        let original = if is_cached(&read[index]) {
            originals.holder_of(&held_back.digest)
        } else {
            originals.add(index, &held_back.digest)
        };
        if let Some(original) = original {
            let path = read[original].source.path.clone();
            read[index].pass_over(PassedOver::Duplicate(path));
        }
    }
}

/// What was read of a build, by who gets it.
struct Sorted {
    sources: IdVec<SourceId, Source>,
    /// One list for each of `SUBJECTS`.
    parts: Vec<Parts>,
    modules: Vec<Module>,
}

fn sort_by_subject(read: Vec<ReadSource>) -> Sorted {
    let mut sorted = Sorted {
        sources: IdVec::default(),
        parts: SUBJECTS.iter().map(|_| Parts::default()).collect(),
        modules: Vec::new(),
    };
    for ReadSource {
        source, contents, ..
    } in read
    {
        let is_named = source.named;
        let source = sorted.sources.push(source);
        sorted.modules.extend(contents.modules);
        for kept in contents.parts {
            sorted.parts[kept.subject].push(Sourced {
                source,
                is_named,
                value: kept.part,
            });
        }
    }
    sorted
}

/// The settings file may lie among the inputs too, where it was passed over. It is listed once, as loaded.
fn add_settings_source(sources: &mut Vec<Source>, mut settings: Source, warnings: Vec<String>) {
    for warning in warnings {
        settings.log.warn(FileLocation::File, warning);
    }
    let real_path = |source: &Source| source.file.as_ref()?.canonicalize().ok();
    let settings_path = real_path(&settings);
    sources.retain(|other| other.is_loaded() || real_path(other) != settings_path);
    sources.push(settings);
}
