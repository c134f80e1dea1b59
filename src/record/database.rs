//! `compile_commands.json`, as CMake, Meson, Ninja, Zephyr and the kernel's scripts write it.
//!
//! ```text
//! [{"directory": "/p/build", "command": "cc -O2 -o a.o -c ../a.c", "file": "../a.c", "output": "a.o"}]
//! ```

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::command_line::{CommandLine, is_compiler_name, is_one_of};
use super::precompiled::PrecompiledHeaders;
use super::units::compiled_by;
use crate::error::{Error, Result};
use crate::input::{self, Limits, Origin};
use crate::recording::{BuildCommand, DATABASE, Unit};
use crate::symbols::file_name;

/// Sources that become code of the program, and that passlens cannot compile.
const OTHER_EXTENSIONS: &str =
    "c cc cpp cxx asm nasm cu hip f for f77 f90 f95 f03 f08 swift ispc d adb rs vala";

/// One compile.
#[derive(Serialize, Deserialize)]
pub struct Entry {
    directory: PathBuf,
    file: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    arguments: Option<Vec<String>>,
    /// The arguments as a shell would be given them.
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<String>,
}

/// What a database holds.
#[derive(Default)]
pub struct Database {
    pub units: Vec<Unit>,
    /// One for each entry that could not be read.
    pub warnings: Vec<String>,
}

/// The absolute path of the database that `path` is or holds.
pub fn find(path: &Path) -> Result<PathBuf> {
    let candidates = [
        path.to_owned(),
        path.join(DATABASE),
        path.join("build").join(DATABASE),
    ];
    let found = candidates.iter().find(|candidate| candidate.is_file());
    if let Some(file) = found.and_then(|file| file.canonicalize().ok()) {
        return Ok(file);
    }
    let folder = path.display();
    if !path.exists() {
        return Err(Error::new(format!(
            "{folder} does not exist; a build's command goes after --, as in `passlens record -- make`"
        )));
    }
    let has = |name: &str| path.join(name).exists();
    let remedy = if has("CMakeCache.txt") {
        format!("`cmake -DCMAKE_EXPORT_COMPILE_COMMANDS=ON {folder}` writes one")
    } else if has("build.ninja") {
        format!(
            "`ninja -C {folder} -t compdb > {}` writes one",
            path.join(DATABASE).display()
        )
    } else if has("Cargo.toml") {
        "run `passlens record -- cargo build --release` there".to_owned()
    } else if has("CMakeLists.txt") {
        "configure with `cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON`, and name that folder"
            .to_owned()
    } else {
        "run the build through passlens, as in `passlens record -- make -j8`".to_owned()
    };
    Err(Error::new(format!("{folder} has no {DATABASE}; {remedy}")))
}

pub fn read(file: &Path) -> Result<Database> {
    let label = file.display().to_string();
    let text = input::open_source_code(&Origin::File(file.into()), Limits::default())
        .map_err(|fault| Error::new(fault.note.at(&label)))?;
    let entries: Vec<serde_json::Value> = serde_json::from_str(&text).map_err(|error| {
        let line = error.line();
        Error::new(format!(
            "{label}:{line}: it is no whole list of compile commands: {error}"
        ))
    })?;
    let mut database = Database::default();
    let mut headers = PrecompiledHeaders::default();
    for (number, entry) in (1..).zip(entries) {
        match serde_json::from_value::<Entry>(entry) {
            Ok(entry) => {
                let command = entry.command(file.parent().unwrap_or(file));
                headers.add(&command);
                database.units.extend(entry.units(command));
            }
            Err(error) => database
                .warnings
                .push(format!("{label}: entry {number} is left out: {error}")),
        }
    }
    for unit in &mut database.units {
        unit.precompiled_header = headers.header_of(unit);
    }
    Ok(database)
}

/// The build's own commands for these units.
pub fn entries_of(units: &[Unit]) -> Vec<Entry> {
    let entry = |unit: &Unit| Entry {
        directory: unit.command.directory.clone(),
        file: unit.source.clone(),
        arguments: Some(unit.command.arguments.clone()),
        command: None,
        output: unit.output.clone(),
    };
    units.iter().map(entry).collect()
}

impl Entry {
    /// `folder` holds the database.
    fn command(&self, folder: &Path) -> BuildCommand {
        let words = self
            .arguments
            .clone()
            .or_else(|| shlex::split(self.command.as_ref()?));
        let mut words = words.unwrap_or_default();
        let mut directory = folder.join(&self.directory);
        if let [cd, into, and, rest @ ..] = &words[..]
            && cd == "cd"
            && and == "&&"
        {
            directory.push(into);
            words = rest.to_vec();
        }
        BuildCommand {
            directory,
            arguments: without_shell_steps(words),
            environment: BTreeMap::new(),
        }
    }

    fn units(self, command: BuildCommand) -> Vec<Unit> {
        let line = CommandLine::parse(&command.arguments);
        // Ninja lists every step, and those that generate or link must not be run.
        let compiles =
            |line: &CommandLine| is_compiler_name(file_name(&line.program)) || line.has("-c");
        let is_compiler = line.as_ref().is_some_and(compiles);
        let units = if is_compiler {
            compiled_by(command.clone())
        } else {
            Vec::new()
        };
        let is_understood = line
            .as_ref()
            .is_some_and(|line| is_compiler && !line.sources.is_empty());
        if !units.is_empty() || is_understood || !is_lost_code(&self.file, self.output.as_deref()) {
            return units;
        }
        let error = match line {
            Some(line) if is_compiler_name(file_name(&line.program)) => {
                "its command names no C, C++ or assembly file".to_owned()
            }
            Some(line) => format!("{} is neither gcc nor clang", line.program),
            None => "its command is missing, or has a quote that is not closed".to_owned(),
        };
        vec![Unit {
            error: Some(error),
            ..Unit::new(command, self.file, self.output)
        }]
    }
}

/// Whether a step that cannot be recorded would have given the program code.
fn is_lost_code(file: &str, output: Option<&str>) -> bool {
    let extension = file.rsplit('.').next().unwrap_or_default().to_lowercase();
    let makes_object =
        output.is_none_or(|output| output.ends_with(".o") || output.ends_with(".obj"));
    makes_object && is_one_of(OTHER_EXTENSIONS, &extension)
}

/// Cuts a command off where a shell would go on to another, as the kernel's do to run objtool.
fn without_shell_steps(mut words: Vec<String>) -> Vec<String> {
    let is_operator =
        |word: &String| ["&&", "||", ";", "|", ">", "2>", "2>&1"].contains(&word.as_str());
    if let Some(end) = words.iter().position(is_operator) {
        words.truncate(end);
    }
    words
}
