//! Finds the header that a unit's precompiled header was made from.
//!
//! A precompiled header fits only the flags that it was made with, and a build that is only configured has none. So a
//! recording reads the header itself.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::command_line::{CommandLine, SourceKind};
use crate::recording::{BuildCommand, Unit};

const EXTENSIONS: [&str; 2] = ["gch", "pch"];

/// The headers that a build precompiles, by the absolute paths of what they become.
#[derive(Default)]
pub struct PrecompiledHeaders(FxHashMap<PathBuf, PathBuf>);

impl PrecompiledHeaders {
    /// Notes the headers that the command precompiles, if any.
    pub fn add(&mut self, command: &BuildCommand) {
        let Some(line) = CommandLine::parse(&command.arguments) else {
            return;
        };
        for source in &line.sources {
            if source.kind != SourceKind::Header {
                continue;
            }
            let usual = format!("{}.gch", source.path);
            let output = command.resolve(line.output().unwrap_or(&usual));
            self.0.insert(output, command.resolve(&source.path));
        }
    }

    /// The header that the unit's compiler takes precompiled.
    pub fn header_of(&self, unit: &Unit) -> Option<PathBuf> {
        let line = CommandLine::parse(&unit.command.arguments)?;
        let command = &unit.command;
        let named = line
            .values_of("-include-pch")
            .map(|file| command.resolve(file));
        let mut beside_included = Vec::new();
        for header in line.values_of("-include") {
            for folder in std::iter::once(".").chain(line.include_folders()) {
                let folder = command.resolve(folder);
                for ending in EXTENSIONS {
                    beside_included.push(folder.join(format!("{header}.{ending}")));
                }
            }
        }
        beside_included.retain(|file| self.0.contains_key(file) || file.exists());
        let mut candidates = named
            .chain(beside_included)
            .chain(self.on_search_path(unit, &line));
        candidates.find_map(|precompiled| self.source_of(&precompiled))
    }

    /// GCC also takes one for the first `#include` of the source, if it comes upon it.
    fn on_search_path(&self, unit: &Unit, line: &CommandLine) -> Option<PathBuf> {
        let mut folders: Vec<PathBuf> = line
            .include_folders()
            .map(|folder| unit.resolve(folder))
            .collect();
        folders.extend(unit.source_path().parent().map(Path::to_owned));
        let is_reached = |file: &&PathBuf| {
            file.extension().is_some_and(|ending| ending == "gch")
                && folders.iter().any(|folder| file.parent() == Some(folder))
        };
        self.0.keys().filter(is_reached).min().cloned()
    }

    /// CMake compiles an empty source, and has the header beside the result. Meson keeps it elsewhere.
    fn source_of(&self, precompiled: &Path) -> Option<PathBuf> {
        let beside = precompiled.with_extension("");
        if beside.is_file() {
            return Some(beside);
        }
        self.0.get(precompiled).cloned()
    }
}
