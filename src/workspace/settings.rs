//! Finds and reads the settings file.

use std::path::PathBuf;

use super::request::Request;
use super::source::{LoadState, Source, SourceFormat};
use super::subjects::SUBJECTS;
use crate::input::{self, Fault, Limits, Log, Origin};
use crate::loading::Purpose;
use crate::recording::holds_recordings;
use crate::settings::{self, FILE_NAME, Settings};
use crate::view::write;

/// The settings of a build, which are empty if there is no file or it cannot be read.
#[derive(Default)]
pub struct SettingsFile {
    pub settings: Settings,
    /// What became of the file, if there is one.
    pub source: Option<Source>,
}

pub fn load(request: &Request) -> SettingsFile {
    let Some(path) = find(request) else {
        let mut file = SettingsFile::default();
        // This is where the settings would be saved.
        file.settings.file.path = candidates(request).pop();
        return file;
    };
    let mut file = load_from(path.clone(), request);
    file.settings.file.path = Some(path);
    file
}

fn load_from(path: PathBuf, request: &Request) -> SettingsFile {
    let origin = Origin::File(path);
    let mut source = Source::new(&origin, true);
    source.formats.push(SourceFormat {
        name: "settings",
        purpose: Purpose::Settings,
    });
    let settings = read(&origin, request.limits, &mut source.log).unwrap_or_else(|fault| {
        source.state = LoadState::Failed(fault);
        Settings::default()
    });
    SettingsFile {
        settings,
        source: Some(source),
    }
}

fn read(origin: &Origin, limits: Limits, log: &mut Log) -> Result<Settings, Fault> {
    let opened = input::open(origin, limits, |_| false)?;
    settings::read(&opened.whole(), log)
}

/// The file of `--config`, or else the first candidate that exists.
fn find(request: &Request) -> Option<PathBuf> {
    if let Some(path) = request.options.settings_file() {
        return Some(path.to_owned());
    }
    // The shell makes an empty file for `--suggest > passlens.yaml`.
    let is_being_written = |path: &PathBuf| {
        write::is_standard_output(path) && path.metadata().is_ok_and(|file| file.len() == 0)
    };
    candidates(request)
        .into_iter()
        .find(|path| path.is_file() && !is_being_written(path))
}

/// Where the settings may be: in the file of `--config`, or else among the named paths, in a named directory, or here.
pub fn candidates(request: &Request) -> Vec<PathBuf> {
    if let Some(path) = request.options.settings_file() {
        return vec![path.to_owned()];
    }
    let is_wanted = SUBJECTS
        .iter()
        .any(|subject| subject.reads_settings && subject.is_needed_for(request.only));
    let is_sample = |origin: &Origin| matches!(origin, Origin::BuiltIn(..));
    if !is_wanted || request.origins.iter().all(is_sample) {
        return Vec::new();
    }
    let mut candidates = Vec::new();
    for path in request.origins.iter().filter_map(Origin::file) {
        if path.ends_with(FILE_NAME) {
            candidates.push(path.to_owned());
        } else {
            candidates.push(path.join(FILE_NAME));
        }
        // A trial has the settings of its recording.
        if let Some(folder) = path.parent().filter(|folder| holds_recordings(folder)) {
            candidates.push(folder.join(FILE_NAME));
        }
    }
    candidates.push(FILE_NAME.into());
    candidates
}
