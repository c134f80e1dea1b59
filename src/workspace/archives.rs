//! Reads the members of a build's archives, once its other files are read.

use rayon::prelude::*;

use super::read_file::{FileReader, ReadSource, is_compiled};
use super::source::{LoadState, PassedOver, Source};
use crate::input::{Archive, InputFile, Origin};
use crate::task::Task;

const BESIDE_OTHER_CODE: &str =
    "an archive of machine code beside objects or programs; name it to have it read";

/// Replaces each archive in `read` by its members.
///
/// The code in an archive that merely lies in a directory is nearly always in the objects or programs beside it too.
/// So it is read only where there are none of those. Bitcode is read in any case.
pub fn expand(reader: &FileReader, read: Vec<ReadSource>, task: &Task) -> Vec<ReadSource> {
    if read.iter().all(|one| one.archive.is_none()) {
        return read;
    }
    let has_other_code = read.iter().any(ReadSource::is_machine_code);
    let expand_one = |mut one: ReadSource| {
        let Some(archive) = one.archive.take() else {
            return vec![one];
        };
        let reader = FileReader {
            skips_machine_code: has_other_code && !one.source.named,
            ..*reader
        };
        read_archive(&reader, one.source, &archive, task)
    };
    let one_by_one = read.into_par_iter().with_max_len(1);
    one_by_one.flat_map_iter(expand_one).collect()
}

fn read_archive(
    reader: &FileReader,
    source: Source,
    archive: &Archive,
    task: &Task,
) -> Vec<ReadSource> {
    let passed_over = |reason| {
        let state = LoadState::PassedOver(reason);
        vec![ReadSource::not_loaded(source.clone(), state)]
    };
    if !source.named && !reader.needs_any(is_compiled) {
        return passed_over(PassedOver::because(
            "an archive, which has nothing for this pane",
        ));
    }
    task.progress.set_activity(source.path.clone());
    let listing = archive.list();
    let members = listing.members.into_par_iter().with_max_len(1);
    let read_member = |member| {
        if task.cancel.is_set() {
            return Vec::new();
        }
        reader.read_file(&InputFile {
            origin: Origin::Member(member),
            named: source.named,
            obstacle: None,
        })
    };
    let mut read: Vec<ReadSource> = members.flat_map_iter(read_member).collect();
    // An archive holds more than objects, so one member that is not for us is no error.
    for member in read.iter_mut().filter(|one| one.source.is_passed_over()) {
        member.source.named = false;
    }
    if reader.skips_machine_code && read.iter().any(ReadSource::is_machine_code) {
        read.retain(|member| !member.is_machine_code());
        read.extend(passed_over(PassedOver::Scaffolding(BESIDE_OTHER_CODE)));
    } else if listing.fault.is_none() && read.iter().all(|one| one.source.is_passed_over()) {
        let mut reason = "an archive with nothing in it that passlens reads".to_owned();
        if let Some(problem) = read.first().and_then(|first| first.source.problem()) {
            reason += &format!("; {problem}");
        }
        return passed_over(PassedOver::Because(reason));
    }
    // What was said of the archive as a whole is said once.
    if let Some(first) = read.iter_mut().find(|one| one.source.is_loaded()) {
        for note in &source.log.warnings {
            first.source.log.warn(note.location, &note.message);
        }
    }
    if let Some(fault) = listing.fault {
        read.push(ReadSource::not_loaded(source, LoadState::Failed(fault)));
    }
    read
}
