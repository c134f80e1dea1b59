//! Runs cargo in a target folder of the recording's own, and makes units of the crates that it built.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{ChildStdout, Command, Stdio};

use serde::Deserialize;

use super::command_line::is_one_of;
use super::crates::{Crate, NoteTimes, note_times, program_of, read_crates};
use super::folder::{Folder, Recorded, Stage, cannot_write, link_files, write_json};
use super::inputs::variables_read;
use super::native::Options;
use super::process::{self, Group, Running};
use super::rustc::{CRATES_VARIABLE, EXTRA_FLAGS_FILE, ExtraFlags, WRAPPER};
use super::stand_in::{cannot_run, command_of, group_of_build, link_to_us};
use super::units::number_namesakes;
use crate::error::{Error, Result};
use crate::recording::{BuildCommand, Manifest, RecordedBuild, Unit};
use crate::task::Task;

/// The subcommands that compile to code, with their aliases.
const SUBCOMMANDS: [&str; 8] = ["build", "b", "rustc", "run", "r", "test", "t", "bench"];

/// The variables by which users steer cargo. A trial gets them as the recording had them.
const BUILD_VARIABLES: &str = "\
    RUSTFLAGS RUSTC RUSTUP_TOOLCHAIN CARGO_ENCODED_RUSTFLAGS CARGO_PROFILE_* CARGO_BUILD_* CARGO_TARGET_* \
    CC CXX CFLAGS CXXFLAGS";

/// rustc's options that depend on the terminal that cargo has.
const TERMINAL_OPTIONS: &str = "--diagnostic-width=* --json=*";

/// The name of cargo's report of how long each crate took.
pub const TIMINGS: &str = "cargo-timing.html";

/// One run of cargo.
pub struct Cargo<'a> {
    pub folder: &'a Folder,
    pub build: &'a BuildCommand,
    /// What a trial adds to the commands of some crates, by their ids.
    pub extra_flags: BTreeMap<String, ExtraFlags>,
    /// Whether cargo may write to the terminal.
    pub is_watched: bool,
    pub task: &'a Task,
}

/// What came of one run of cargo.
pub struct Built {
    pub status: u8,
    /// The crates of the program, and those that failed. Their files are in the stage.
    pub units: Vec<Unit>,
    pub compiled: usize,
}

/// The fields that matter here of cargo's JSON messages.
#[derive(Deserialize)]
struct CargoMessage {
    reason: String,
    #[serde(default)]
    filenames: Vec<PathBuf>,
}

/// What came of recording a cargo command.
pub struct RecordedCargo {
    /// cargo's exit status, as a shell would report it.
    pub status: u8,
    /// `None` if cargo came to no crate.
    pub recorded: Option<Recorded>,
}

/// Runs a cargo command, and records the crates that it built.
pub fn record(
    folder: &Folder,
    mut build: BuildCommand,
    options: &Options,
    task: &Task,
) -> Result<RecordedCargo> {
    if !options.unit.is_empty() || options.jobs.is_some() {
        return Err(Error::new(
            "--unit and --jobs do not apply to cargo; give it -p or -j itself",
        ));
    }
    if options.fresh {
        folder.empty_work("target")?;
        folder.empty_work("crates")?;
    } else {
        // A recording that cannot be read is reported before cargo runs.
        folder.current()?;
    }
    build.environment = build_variables();
    let stage = folder.stage()?;
    let cargo = Cargo {
        folder,
        build: &build,
        extra_flags: BTreeMap::new(),
        is_watched: true,
        task,
    };
    let built = cargo.build(&stage)?;
    if built.units.is_empty() {
        return Ok(RecordedCargo {
            status: built.status,
            recorded: None,
        });
    }
    // A run that compiled nothing has no times to tell.
    let timings = match folder.current() {
        Ok(Some(earlier)) if built.compiled == 0 => earlier.path.join(TIMINGS),
        _ => folder.work("target")?.join("cargo-timings").join(TIMINGS),
    };
    stage.copy_if_there(&timings)?;
    let mut manifest = Manifest::new(RecordedBuild::Cargo(build));
    manifest.build_failed = built.status != 0;
    manifest.units = built.units;
    let recorded = Recorded {
        recording: folder.put_current(stage, manifest)?,
        compiled: built.compiled,
        left_alone: 0,
        warnings: Vec::new(),
    };
    Ok(RecordedCargo {
        status: built.status,
        recorded: Some(recorded),
    })
}

/// Those of `BUILD_VARIABLES` that are set.
fn build_variables() -> BTreeMap<String, String> {
    let mut variables = BTreeMap::new();
    for (name, value) in std::env::vars_os() {
        if let (Ok(name), Ok(value)) = (name.into_string(), value.into_string())
            && is_one_of(BUILD_VARIABLES, &name)
        {
            variables.insert(name, value);
        }
    }
    variables
}

/// Whether the command also runs what it builds.
pub fn runs_program(build: &BuildCommand) -> bool {
    let mut words = build.arguments.iter().map(String::as_str);
    let subcommand = words.find(|word| SUBCOMMANDS.contains(word));
    !matches!(subcommand, Some("build" | "b" | "rustc")) && !words.any(|word| word == "--no-run")
}

/// Why a crate of a trial is not the recorded one with other flags, if it is not.
pub fn difference(
    recorded: &Unit,
    recorded_folder: &Path,
    tried: &Unit,
    tried_folder: &Path,
) -> Option<String> {
    let before = variables_read(recorded, recorded_folder);
    let now = variables_read(tried, tried_folder);
    if let Some(variable) = before.symmetric_difference(&now).next() {
        let name = variable.split('=').next().unwrap_or_default();
        return Some(format!("the variable {name} differs"));
    }
    let arguments = |unit: &Unit| -> BTreeSet<String> {
        let words = unit.command.arguments.iter().cloned();
        words
            .filter(|word| !is_one_of(TERMINAL_OPTIONS, word))
            .collect()
    };
    let (before, now) = (arguments(recorded), arguments(tried));
    let argument = before.symmetric_difference(&now).next()?;
    Some(format!("rustc's argument `{argument}` differs"))
}

/// The user's command, with the options by which cargo tells what it built and how long that took.
fn with_own_options(build: &BuildCommand) -> Result<BuildCommand> {
    let mut own = build.clone();
    let words = &mut own.arguments;
    let Some(subcommand) = words
        .iter()
        .position(|word| SUBCOMMANDS.contains(&word.as_str()))
    else {
        return Err(Error::new(
            "that cargo command makes no code to record; give it build, rustc, run, test or bench",
        ));
    };
    let position_of = |words: &[String], option: &str| {
        let mut of_cargo = words.iter().take_while(|word| *word != "--");
        of_cargo.position(|word| word.split('=').next() == Some(option))
    };
    for option in ["--target-dir", "--message-format"] {
        while let Some(index) = position_of(words, option) {
            let length = if words[index] == option { 2 } else { 1 };
            words.drain(index..words.len().min(index + length));
        }
    }
    let after = words.len().min(subcommand + 1);
    if position_of(words, "--timings").is_none() {
        words.insert(after, "--timings".into());
    }
    words.insert(after, "--message-format=json-render-diagnostics".into());
    Ok(own)
}

impl Cargo<'_> {
    /// Runs cargo, and gives the stage the files of the crates that it built.
    pub fn build(&self, stage: &Stage) -> Result<Built> {
        let mut command = command_of(&with_own_options(self.build)?)?;
        let crates_folder = self.folder.work("crates")?;
        self.forget_crates_with_other_flags(&crates_folder)?;
        write_json(&crates_folder.join(EXTRA_FLAGS_FILE), &self.extra_flags)?;
        let target = self.folder.work("target")?;
        for name in build_variables().keys() {
            command.env_remove(name);
        }
        command
            .envs(&self.build.environment)
            .env("CARGO_TARGET_DIR", &target)
            .env("CARGO_BUILD_BUILD_DIR", &target)
            // Code that is taken from the cache gives no remarks.
            .env("CARGO_INCREMENTAL", "0")
            .env(
                "RUSTC_WRAPPER",
                link_to_us(&self.folder.empty_work("wrapper")?, WRAPPER)?,
            )
            .env(CRATES_VARIABLE, &crates_folder);
        let before = note_times(&crates_folder);
        let (status, artifacts) = self.run(&mut command)?;

        let mut crates = program_of(read_crates(&crates_folder, &before), &artifacts);
        crates.sort_by_cached_key(|one| (one.note.unit.name.clone(), one.note.unit.source_path()));
        Ok(Built {
            status,
            units: stage_units(&crates, stage)?,
            compiled: crates.iter().filter(|one| one.is_new).count(),
        })
    }

    /// Returns the exit status, and the files that cargo said it has built or found up to date.
    fn run(&self, command: &mut Command) -> Result<(u8, Vec<PathBuf>)> {
        let mut group = group_of_build();
        if !self.is_watched {
            let log = self.log()?;
            command
                .stdin(Stdio::null())
                .stderr(File::create(&log).map_err(cannot_write(&log))?);
            group = Group::Own;
        }
        let cancel = &self.task.cancel;
        let mut run = || -> io::Result<(u8, Vec<PathBuf>)> {
            let mut cargo = Running::start(command.stdout(Stdio::piped()), group, cancel)?;
            let messages = cargo.child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
            std::thread::scope(|scope| {
                let reader = scope.spawn(|| self.read_artifacts(messages));
                let status = process::shell_status(cargo.wait(cancel)?);
                let artifacts = reader.join().map_err(|_| io::ErrorKind::BrokenPipe)?;
                Ok((status, artifacts))
            })
        };
        let ran = run();
        process::stop_if_asked(cancel)?;
        ran.map_err(cannot_run(self.build))
    }

    /// Where cargo's messages go when nobody watches.
    pub fn log(&self) -> Result<PathBuf> {
        Ok(self.folder.work("wrapper")?.join("cargo.log"))
    }

    fn read_artifacts(&self, messages: ChildStdout) -> Vec<PathBuf> {
        let mut artifacts = Vec::new();
        for line in BufReader::new(messages)
            .split(b'\n')
            .map_while(io::Result::ok)
        {
            match serde_json::from_slice::<CargoMessage>(&line) {
                Ok(message) if message.reason == "compiler-artifact" => {
                    artifacts.extend(message.filenames)
                }
                Ok(_) => {}
                // It is the output of a program or a test that cargo runs. With the pipe closed, nobody wants it.
                Err(_) if self.is_watched => {
                    let _ = io::stdout().write_all(&[&line[..], b"\n"].concat());
                }
                Err(_) => {}
            }
        }
        artifacts
    }

    /// cargo does not know of a trial's flags, but compiles a crate again if its outputs are gone.
    fn forget_crates_with_other_flags(&self, folder: &Path) -> Result<()> {
        for one in read_crates(folder, &NoteTimes::new()) {
            let id = one.note.unit.output.clone().unwrap_or_default();
            if self.extra_flags.get(&id).cloned().unwrap_or_default() == one.note.extra {
                continue;
            }
            let target = self.folder.work("target")?;
            // The folder may have been copied from elsewhere, with notes that name the files there.
            let outputs = one.note.outputs.iter();
            for output in outputs.filter(|output| output.starts_with(&target) && output.exists()) {
                fs::remove_file(output).map_err(cannot_write(output))?;
            }
        }
        Ok(())
    }
}

/// Makes a unit of each crate, and gives the stage its files.
fn stage_units(crates: &[Crate], stage: &Stage) -> Result<Vec<Unit>> {
    let mut units: Vec<Unit> = crates.iter().map(Crate::unit).collect();
    number_namesakes(&mut units);
    let has_program = crates.iter().any(|one| one.note.is_linked);
    for (unit, one) in units.iter_mut().zip(crates) {
        // The names of a unit's files start with the last part of its own.
        if unit.file_name() != one.note.unit.name {
            unit.name = format!("{}/{}", unit.name, one.note.unit.name);
        }
        let folder = stage.path.join(&unit.name);
        link_files(&one.folder, &folder).map_err(cannot_write(&folder))?;
        if !has_program {
            one.copy_library(&folder)?;
        }
    }
    Ok(units)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cargo_gets_no_target_folder_of_the_users() {
        let words = "cargo +stable run --target-dir t --message-format=short -q -- --target-dir x";
        let build = BuildCommand {
            directory: ".".into(),
            arguments: shlex::split(words).unwrap(),
            environment: BTreeMap::new(),
        };
        assert_eq!(
            with_own_options(&build).unwrap().arguments.join(" "),
            "cargo +stable run --message-format=json-render-diagnostics --timings -q -- --target-dir x"
        );
    }
}
