//! Sees the compiles of a build that has no database, by standing in for the compilers on its PATH.
//!
//! A stand-in is a link to passlens with a compiler's name. It notes its command and then becomes the real compiler,
//! with the arguments as they were, so the build makes what it would have made.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::SystemTime;

use super::command_line::{LAUNCHERS, expand_response_files, is_compiler_name};
use super::compilers::{is_program, join_search_path, search_path};
use super::folder::{Folder, cannot_write, write_json};
use super::process::{self, Group};
use super::seen::SeenBuild;
use crate::error::{Error, Result};
use crate::recording::BuildCommand;
use crate::task::Cancel;

/// The variable that tells a stand-in where to note its command.
const NOTES_VARIABLE: &str = "PASSLENS_COMPILES";

/// The variables that change what gcc or clang does.
const COMPILER_VARIABLES: &str = "\
    PATH CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH OBJC_INCLUDE_PATH COMPILER_PATH GCC_EXEC_PREFIX SOURCE_DATE_EPOCH \
    SDKROOT MACOSX_DEPLOYMENT_TARGET CCC_OVERRIDE_OPTIONS";

/// The status that a shell gives a program that it cannot find or run.
pub const NOT_FOUND: u8 = 127;

/// The stand-ins of one run of a build.
pub struct StandIns {
    links: PathBuf,
    notes: PathBuf,
}

pub fn is_stood_in_for(name: &str) -> bool {
    is_compiler_name(name) || LAUNCHERS.contains(&name)
}

/// Makes a link to passlens with this name.
pub fn link_to_us(folder: &Path, name: &str) -> Result<PathBuf> {
    let link = folder.join(name);
    let make = || std::os::unix::fs::symlink(std::env::current_exe()?, &link);
    make().map_err(cannot_write(&link))?;
    Ok(link)
}

/// The user's command, with the terminal that passlens has.
pub fn command_of(build: &BuildCommand) -> Result<Command> {
    let Some((program, arguments)) = build.arguments.split_first() else {
        return Err(Error::new("name the build's command after --"));
    };
    let mut command = Command::new(program);
    command.args(arguments).current_dir(&build.directory);
    Ok(command)
}

/// The process group for a build that the user watches. On a terminal, Ctrl-c reaches all of ours.
pub fn group_of_build() -> Group {
    if io::stdin().is_terminal() || io::stderr().is_terminal() {
        Group::Shared
    } else {
        Group::Own
    }
}

pub fn cannot_run(build: &BuildCommand) -> impl Fn(io::Error) -> Error {
    let program = build.arguments.first().cloned().unwrap_or_default();
    move |error| Error::new(format!("cannot run `{program}`: {error}"))
}

impl StandIns {
    /// Makes one for each compiler on PATH. They stay, since a build that was configured meanwhile may call them later.
    pub fn new(folder: &Folder) -> Result<Self> {
        let links = folder.empty_work("bin")?;
        let mut names = BTreeSet::new();
        for searched in search_path() {
            let Ok(entries) = searched.read_dir() else {
                continue;
            };
            for entry in entries.flatten() {
                if let Ok(name) = entry.file_name().into_string()
                    && is_stood_in_for(&name)
                {
                    names.insert(name);
                }
            }
        }
        for name in &names {
            link_to_us(&links, name)?;
        }
        let notes = folder.empty_work("compiles")?;
        Ok(StandIns { links, notes })
    }

    pub fn run(&self, build: BuildCommand, cancel: &Cancel) -> Result<SeenBuild> {
        let started = SystemTime::now();
        let mut folders = search_path();
        folders.insert(0, self.links.clone());
        let mut command = command_of(&build)?;
        command
            .env("PATH", join_search_path(&folders)?)
            .env(NOTES_VARIABLE, &self.notes);
        let status = process::run(&mut command, group_of_build(), cancel);
        process::stop_if_asked(cancel)?;
        let status = process::shell_status(status.map_err(cannot_run(&build))?);
        Ok(SeenBuild {
            command: build,
            started,
            status,
            compiles: self.seen()?,
        })
    }

    /// The commands that the stand-ins were given, in order.
    fn seen(&self) -> Result<Vec<BuildCommand>> {
        let read = || -> io::Result<Vec<BuildCommand>> {
            let mut files = BTreeSet::new();
            for entry in self.notes.read_dir()? {
                files.insert(entry?.path());
            }
            let mut commands = Vec::new();
            for file in files {
                // A stand-in that was killed has left half a note, and has compiled nothing.
                if let Ok(command) = serde_json::from_slice(&std::fs::read(file)?) {
                    commands.push(command);
                }
            }
            Ok(commands)
        };
        read().map_err(|error| Error::new(format!("cannot read {}: {error}", self.notes.display())))
    }

    /// Why a build may have shown no compile, and what to do then.
    pub fn why_nothing_was_seen(seen: &SeenBuild) -> Error {
        let build = &seen.command;
        let names_cargo = |word: &String| word.contains("cargo ") || word.ends_with("cargo");
        let reason = if seen.status != 0 {
            "the build failed before it came to one".to_owned()
        } else if build.arguments.iter().any(names_cargo) {
            "cargo must come first after --, with any variables set in front of passlens".to_owned()
        } else if let Some(folder) = configured_folder(build) {
            format!(
                "CMake and Meson call the compilers by their whole paths. Run `passlens record {}`",
                folder.display()
            )
        } else {
            "if the build was up to date, clean it first, or give make -B. If it calls its compiler by a path, \
             put that folder on PATH and name the compiler alone, as in CC=gcc"
                .to_owned()
        };
        Error::new(format!(
            "no compile was seen, so nothing was recorded; {reason}"
        ))
    }
}

/// The folder that CMake or Meson has configured, if the command names one or runs in one.
fn configured_folder(build: &BuildCommand) -> Option<PathBuf> {
    let named = build.arguments.iter().skip(1);
    let mut folders = named
        .map(|word| build.directory.join(word))
        .chain([build.directory.clone()]);
    folders.find(|folder| {
        folder.join("CMakeCache.txt").is_file() || folder.join("build.ninja").is_file()
    })
}

/// Notes the command, and becomes the program that PATH would have given without the stand-ins.
pub fn stand_in(name: &str, arguments: &[OsString]) -> ExitCode {
    let error = become_real_program(name, arguments);
    // `eprintln!` would panic on a closed pipe.
    let _ = writeln!(io::stderr(), "passlens: error: {error}");
    NOT_FOUND.into()
}

/// Returns only if that cannot be done.
fn become_real_program(name: &str, arguments: &[OsString]) -> Error {
    let own_file = std::env::current_exe()
        .and_then(|path| path.canonicalize())
        .ok();
    // ccache looks for the compiler on PATH itself, and must not come upon a stand-in again.
    let mut folders = search_path();
    folders.retain(|folder| folder.join(name).canonicalize().ok() != own_file);
    let mut candidates = folders.iter().map(|folder| folder.join(name));
    let Some(real) = candidates.find(|path| is_program(path)) else {
        return Error::new(format!("{name} is not on PATH"));
    };
    let path = match join_search_path(&folders) {
        Ok(path) => path,
        Err(error) => return error,
    };
    if let Some(notes) = std::env::var_os(NOTES_VARIABLE)
        && let Err(error) = note(Path::new(&notes), name, arguments, &path)
    {
        // The build goes on as it would have, and the user learns what the recording lacks.
        let _ = writeln!(
            io::stderr(),
            "passlens: warning: a compile is not recorded: {error}"
        );
    }
    let mut command = Command::new(&real);
    let error = command.arg0(name).args(arguments).env("PATH", path).exec();
    Error::new(format!("cannot run {}: {error}", real.display()))
}

fn note(notes: &Path, name: &str, arguments: &[OsString], search_path: &OsString) -> Result<()> {
    let mut environment = BTreeMap::new();
    for variable in COMPILER_VARIABLES.split(' ') {
        if let Ok(value) = std::env::var(variable) {
            environment.insert(variable.to_owned(), value);
        }
    }
    environment.insert(
        "PATH".to_owned(),
        search_path.to_string_lossy().into_owned(),
    );
    let words = arguments
        .iter()
        .map(|word| word.to_string_lossy().into_owned());
    let mut command = BuildCommand {
        directory: std::env::current_dir().map_err(|error| Error::new(error.to_string()))?,
        arguments: std::iter::once(name.to_owned()).chain(words).collect(),
        environment,
    };
    expand_response_files(&mut command)?;
    let now = SystemTime::UNIX_EPOCH
        .elapsed()
        .unwrap_or_default()
        .as_nanos();
    // The time is padded, so that the notes sort by their names in the order of the compiles.
    write_json(
        &notes.join(format!("{now:024}-{}.json", std::process::id())),
        &command,
    )
}
