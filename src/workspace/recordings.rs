//! Tells a recording's dumps from its bookkeeping, and says what the recording lacks.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::request::Request;
use super::source::{LoadState, Source, SourceFormat};
use crate::input::{Fault, FileLocation, InputFile, Origin};
use crate::loading::Purpose;
use crate::recording::{CURRENT, DATABASE, MANIFEST, Recording, Unit};
use crate::view::format::counted;

/// How the names of a unit's remarks, time trace and messages end.
const DETAIL_EXTENSIONS: [&str; 3] = ["yaml", "json", "log"];

/// The recordings among the inputs of one build.
#[derive(Default)]
pub struct Recordings {
    pub all: Vec<Recording>,
    /// One for each manifest, and one for each unit that did not compile.
    pub sources: Vec<Source>,
}

impl Recordings {
    /// Takes out of `files` those of a recording that are no dumps, or are of a compile that failed.
    pub fn take_from(files: &mut Vec<InputFile>, request: &Request) -> Self {
        let mut recordings = Recordings::default();
        let is_manifest = |file: &mut InputFile| {
            let path = file.origin.file();
            file.obstacle.is_none() && path.is_some_and(|path| path.ends_with(MANIFEST))
        };
        for manifest in files.extract_if(.., is_manifest) {
            recordings.add(&manifest.origin);
        }
        for recording in &recordings.all {
            let units = recording.manifest.units.iter();
            let by_folder: FxHashMap<PathBuf, &Unit> = units
                .map(|unit| (recording.folder_of(unit), unit))
                .collect();
            let database = recording.path.join(DATABASE);
            let may_be_dump =
                |path: &Path| match path.parent().and_then(|folder| by_folder.get(folder)) {
                    Some(unit) => is_wanted(unit, path, request) && is_dump_of(unit, path),
                    None => path != database,
                };
            files.retain(|file| file.named || file.origin.file().is_none_or(may_be_dump));
        }
        recordings
    }

    fn add(&mut self, manifest: &Origin) {
        let mut source = Source::new(manifest, false);
        let folder = manifest.file().and_then(Path::parent);
        let recording = match Recording::read(folder.unwrap_or(Path::new(""))) {
            Ok(recording) => recording,
            Err(error) => {
                let error = error.to_string();
                let reason = error.strip_prefix(&format!("{}: ", source.path));
                source.state = LoadState::Failed(Fault::file(reason.unwrap_or(&error)));
                // Without it, a unit that failed would pass for one that has no functions.
                source.named = true;
                self.sources.push(source);
                return;
            }
        };
        source.formats.push(SourceFormat {
            name: "recording",
            purpose: Purpose::Recording,
        });
        source.log.records = recording.manifest.units.len();
        for (caveat, units) in recording.manifest.caveats() {
            let warning = format!("{} {}", counted(units, "unit"), caveat.explanation());
            source.log.warn(FileLocation::File, warning);
        }
        if recording.manifest.build_failed {
            source.log.warn(
                FileLocation::File,
                "the build failed, so units may be missing",
            );
        }
        self.sources.push(source);
        for unit in recording.manifest.failed_units() {
            self.sources.push(failed_source(&recording, unit));
        }
        self.all.push(recording);
    }
}

/// The first recording that the request names, for those who have no workspace.
pub fn named(request: &Request) -> Option<Recording> {
    let paths = request.origins.iter().filter_map(Origin::file);
    let mut candidates = paths.flat_map(|path| [path.join(CURRENT), path.to_owned()]);
    candidates.find_map(|path| Recording::read(&path).ok())
}

/// Why no check of this recording can speak for the build. A unit that failed is a file that could not be read.
pub fn doubts(recording: &Recording) -> Vec<String> {
    let mut doubts = Vec::new();
    let path = recording.path.display();
    if recording.manifest.build_failed {
        doubts.push(format!("{path} is of a build that failed"));
    }
    let mut caveats = recording.manifest.caveats().into_keys();
    if caveats.any(|caveat| caveat.changes_code()) {
        doubts.push(format!(
            "{path} does not hold the code that the build makes"
        ));
    }
    doubts
}

/// Whether the request wants this file of a unit. Remarks and times are nearly all of a recording's bytes.
///
/// They can be told by their extensions, since the recorder has named the files.
fn is_wanted(unit: &Unit, file: &Path, request: &Request) -> bool {
    let is_detail = file
        .extension()
        .is_some_and(|ending| DETAIL_EXTENSIONS.iter().any(|detail| ending == *detail));
    let detailed = request.detailed_units.as_ref();
    !is_detail || detailed.is_none_or(|names| names.contains(&unit.name))
}

/// Whether a file in the folder of a unit is worth reading. Many are empty: most units print nothing, and rustc leaves
/// a file for each stage without remarks.
fn is_dump_of(unit: &Unit, file: &Path) -> bool {
    let is_empty = file.metadata().is_ok_and(|file| file.len() == 0);
    unit.error.is_none() && !is_empty && !file.ends_with(unit.depfile_name())
}

/// The unit is listed under the file of its messages, which the explorer can open.
fn failed_source(recording: &Recording, unit: &Unit) -> Source {
    let folder = recording.folder_of(unit);
    let log = folder.join(unit.log_name());
    let path = if log.is_file() { log } else { folder };
    let error = unit.error.as_deref().unwrap_or_default();
    Source {
        state: LoadState::Failed(Fault::file(format!("not compiled: {error}"))),
        ..Source::new(&Origin::File(path), false)
    }
}
