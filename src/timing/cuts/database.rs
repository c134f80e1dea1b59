//! What a `compile_commands.json` says of where each unit was compiled, and where its headers were looked for.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::traced::UnitTrace;
use crate::error::{Error, Result};
use crate::symbols::{file_stem, is_same_file, path_from_end};

/// The commands of one file, by the stems of their sources' and their outputs' names.
pub struct Database {
    pub commands: Vec<CompileCommand>,
    by_stem: FxHashMap<String, Vec<usize>>,
}

/// One entry. It has either `arguments` or `command`.
#[derive(Deserialize)]
pub struct CompileCommand {
    pub directory: PathBuf,
    pub file: String,
    #[serde(default)]
    arguments: Vec<String>,
    command: Option<String>,
    output: Option<String>,
}

/// The folders that a command searches for headers, in order.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct SearchFlags {
    /// Only for names in quotes.
    pub quoted: Vec<PathBuf>,
    pub user: Vec<PathBuf>,
    pub system: Vec<PathBuf>,
    /// The headers of `-include`, which are read before the source file.
    pub forced: Vec<String>,
}

impl Database {
    pub fn read(path: &Path) -> Result<Self> {
        let failed =
            |error: &dyn std::fmt::Display| Error::new(format!("{}: {error}", path.display()));
        let text = std::fs::read_to_string(path).map_err(|error| failed(&error))?;
        let mut commands: Vec<CompileCommand> =
            serde_json::from_str(text.trim_start_matches('\u{feff}'))
                .map_err(|error| failed(&error))?;
        let mut by_stem = FxHashMap::<String, Vec<usize>>::default();
        for (index, command) in commands.iter_mut().enumerate() {
            command.complete(path.parent().unwrap_or(path));
            for name in std::iter::once(&command.file).chain(&command.output) {
                by_stem
                    .entry(file_stem(name).to_owned())
                    .or_default()
                    .push(index);
            }
        }
        Ok(Database { commands, by_stem })
    }

    /// The command that wrote a trace. There is none if commands for different files fit it equally well.
    pub fn command_of(&self, trace: &UnitTrace) -> Option<&CompileCommand> {
        let path = trace.path.as_ref()?.to_str()?;
        let named = trace.source.as_deref().unwrap_or(path);
        let mut fitting: Vec<&CompileCommand> = Vec::new();
        for &index in self.by_stem.get(file_stem(named))? {
            let command = &self.commands[index];
            if trace
                .source
                .as_ref()
                .is_none_or(|source| is_same_file(source, &command.file))
            {
                fitting.push(command);
            }
        }
        let likeness =
            |command: &CompileCommand| Likeness::of(command, path, trace.source.as_deref());
        let best = *fitting.iter().max_by_key(|command| likeness(command))?;
        let is_rival = |other: &&CompileCommand| {
            likeness(other) == likeness(best)
                && other.directory.join(&other.file) != best.directory.join(&best.file)
        };
        if fitting.iter().any(is_rival) {
            return None;
        }
        Some(best)
    }
}

/// How many folders a command's paths share with a trace's, the weightiest field first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Likeness {
    /// `None` if the trace does not mention its source file.
    source_to_traced_source: Option<usize>,
    output_to_trace: usize,
    source_to_trace: usize,
}

impl Likeness {
    fn of(command: &CompileCommand, trace_path: &str, traced_source: Option<&str>) -> Self {
        let source = command.directory.join(&command.file);
        let output = command
            .directory
            .join(command.output.as_deref().unwrap_or_default());
        Likeness {
            source_to_traced_source: traced_source.map(|traced| shared_folders(traced, &source)),
            output_to_trace: shared_folders(trace_path, &output),
            source_to_trace: shared_folders(trace_path, &source),
        }
    }
}

/// How many folders two paths have in common, from their files upwards.
fn shared_folders(path: &str, other: &Path) -> usize {
    let other = other.to_string_lossy();
    let folders = path_from_end(path).zip(path_from_end(&other)).skip(1);
    folders.take_while(|(one, other)| one == other).count()
}

impl CompileCommand {
    /// Fills in what the format lets an entry leave out. `folder` is that of the database.
    fn complete(&mut self, folder: &Path) {
        self.directory = folder.join(&self.directory);
        if let Some(command) = self.command.take().filter(|_| self.arguments.is_empty()) {
            self.arguments = shlex::split(&command).unwrap_or_default();
        }
        if self.output.is_none() {
            let mut from_flag = self.arguments.iter().skip_while(|word| *word != "-o");
            self.output = from_flag.nth(1).cloned();
        }
    }

    /// The names of `-D`, less those of `-U`.
    pub fn defined_macros(&self) -> Vec<String> {
        let mut defined = Vec::new();
        let mut words = self.arguments.iter().map(String::as_str);
        while let Some(word) = words.next() {
            let Some((flag @ ("-D" | "-U"), mut value)) = word.split_at_checked(2) else {
                continue;
            };
            if value.is_empty() {
                value = words.next().unwrap_or_default();
            }
            let name = value.split('=').next().unwrap_or(value);
            defined.retain(|known| known != name);
            if flag == "-D" {
                defined.push(name.to_owned());
            }
        }
        defined
    }

    pub fn search_flags(&self) -> SearchFlags {
        let mut flags = SearchFlags::default();
        let words = self.arguments.iter().map(String::as_str);
        let mut words = words.filter(|&word| word != "-Xclang");
        while let Some(word) = words.next() {
            if word == "-include" {
                flags.forced.extend(words.next().map(str::to_owned));
                continue;
            }
            let mut value_of = |flag| match word.strip_prefix(flag)? {
                "" => words.next(),
                joined => Some(joined),
            };
            if let Some(folder) = value_of("-iquote") {
                flags.quoted.push(self.directory.join(folder));
            } else if let Some(folder) = value_of("-I") {
                flags.user.push(self.directory.join(folder));
            } else if let Some(folder) = value_of("-isystem") {
                flags.system.push(self.directory.join(folder));
            }
        }
        flags
    }
}
