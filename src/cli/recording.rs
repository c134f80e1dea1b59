//! `passlens record`: from a build to a recording, and on to the explorer.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use super::console::{ExitStatus, conclude, print_message};
use super::interrupts::until_interrupted;
use super::progress;
use crate::error::{Error, Result};
use crate::input::Origin;
use crate::record::{self, Folder, Recorded, StandIns};
use crate::recording::{BuildCommand, PREVIOUS, USUAL_FOLDER};
use crate::task::Task;
use crate::view::format::counted;
use crate::workspace::{Request, ThemeChoice};

/// So many units that failed get a line each, and the rest are counted.
const MOST_FAILURES: usize = 10;

pub const EXAMPLES: &str = "\
Examples:
  passlens record build/                      a build that has compile_commands.json
  passlens record -- make -j8                 any other; clean it first
  passlens record -- cargo build --release
  passlens .passlens --previous               after an edit and a second recording: what changed?

Exit status: 0 done, 1 a unit did not compile, 2 wrong usage. With a COMMAND it is that command's.";

/// The usage lines. They are all that a bare `passlens record` prints, so they name the usual commands.
pub const USAGE: &str = "passlens record [OPTIONS] BUILD_DIR
       passlens record [OPTIONS] -- COMMAND...    such as `make -B` or `cargo build --release`";

/// The options of `passlens record`. The doc comments within it are the help texts.
#[derive(clap::Args)]
pub struct RecordCommand {
    /// A folder with compile_commands.json, or that file
    #[arg(
        value_name = "BUILD_DIR",
        required_unless_present = "command",
        conflicts_with = "command"
    )]
    build: Option<PathBuf>,
    /// The build's command, for make, cargo and others without that file
    #[arg(value_name = "COMMAND", last = true)]
    command: Vec<OsString>,
    /// Where to keep the recording
    #[arg(long, value_name = "DIR", default_value = USUAL_FOLDER)]
    into: PathBuf,
    #[command(flatten)]
    options: record::Options,
    /// Do not open the explorer afterwards
    #[arg(long)]
    no_open: bool,
    /// Exit 1 if there was a warning, as when a COMMAND was seen to compile nothing
    #[arg(long)]
    strict: bool,
    /// The explorer's colours
    #[arg(long, value_enum, default_value_t)]
    theme: ThemeChoice,
}

/// How recording ended.
pub struct AfterRecording {
    pub status: ExitStatus,
    /// Set if the explorer is to open.
    pub request: Option<Request>,
}

/// What a build gave.
struct Outcome {
    /// The exit status of its command, if passlens ran one.
    build_status: Option<u8>,
    /// The error says why there is none.
    recorded: Result<Recorded>,
}

impl RecordCommand {
    pub fn run(self) -> AfterRecording {
        match until_interrupted(|task| self.record(task)) {
            Ok(outcome) => self.report(&outcome),
            Err(error) => AfterRecording {
                status: conclude(&[error], &[]),
                request: None,
            },
        }
    }

    /// What the explorer is to open, if somebody is there to use it.
    fn request(&self) -> Option<Request> {
        let opens = !self.no_open && io::stdout().is_terminal() && io::stdin().is_terminal();
        opens.then(|| Request {
            origins: vec![Origin::File(self.into.clone())],
            theme: self.theme,
            ..Request::default()
        })
    }

    fn record(&self, task: &Task) -> Result<Outcome> {
        if let Some(build) = &self.build {
            let record = || record::record_database(build, &self.into, &self.options, task);
            return Ok(Outcome {
                build_status: None,
                recorded: Ok(progress::shown(task, "units", record)?),
            });
        }
        let command = self.build_command()?;
        let folder = Folder::create(&self.into)?;
        if Path::new(&command.arguments[0]).ends_with("cargo") {
            let cargo = record::record_cargo(&folder, command, &self.options, task)?;
            let nothing = || Error::new("cargo came to no crate, so nothing was recorded");
            return Ok(Outcome {
                build_status: Some(cargo.status),
                recorded: cargo.recorded.ok_or_else(nothing),
            });
        }
        let seen = StandIns::new(&folder)?.run(command, &task.cancel)?;
        let record = || record::record_command(&folder, &seen, &self.options, task);
        let recorded = progress::shown(task, "units", record);
        let nothing = || StandIns::why_nothing_was_seen(&seen);
        Ok(Outcome {
            build_status: Some(seen.status),
            recorded: recorded.and_then(|recorded| recorded.ok_or_else(nothing)),
        })
    }

    fn build_command(&self) -> Result<BuildCommand> {
        let mut arguments = Vec::new();
        for word in &self.command {
            let not_text = || Error::new(format!("the argument `{}` is not UTF-8", word.display()));
            arguments.push(word.to_str().ok_or_else(not_text)?.to_owned());
        }
        let directory = std::env::current_dir().map_err(|error| {
            Error::new(format!("the current directory cannot be used: {error}"))
        })?;
        Ok(BuildCommand {
            directory,
            arguments,
            environment: BTreeMap::new(),
        })
    }

    /// Says what was recorded.
    fn report(&self, outcome: &Outcome) -> AfterRecording {
        let mut warnings = Vec::new();
        let mut has_failures = false;
        let mut has_units = false;
        match &outcome.recorded {
            Ok(recorded) => {
                let manifest = &recorded.recording.manifest;
                let failures = manifest.failed_units().count();
                has_failures = failures > 0;
                has_units = failures < manifest.units.len();
                warnings = warnings_of(recorded);
            }
            Err(error) => warnings.push(error.to_string()),
        }
        for warning in &warnings {
            print_message("warning", warning);
        }
        if let Ok(recorded) = &outcome.recorded {
            self.print_summary(recorded, has_units);
        }
        let status = match outcome.build_status {
            Some(status) if status != 0 => ExitStatus::OfBuild(status),
            _ if self.strict && !warnings.is_empty() => ExitStatus::CheckFailed,
            None if has_failures => ExitStatus::CheckFailed,
            _ => ExitStatus::Done,
        };
        let is_worth_opening = has_units && !matches!(status, ExitStatus::OfBuild(_));
        AfterRecording {
            status,
            request: self.request().filter(|_| is_worth_opening),
        }
    }

    fn print_summary(&self, recorded: &Recorded, has_units: bool) {
        let manifest = &recorded.recording.manifest;
        let failed = manifest.failed_units().count();
        if recorded.left_alone > 0 {
            let units = counted(recorded.left_alone, "unit");
            print_message(
                "note",
                format!(
                    "the build did not compile {units} of the earlier recording, whose commands are kept; --fresh forgets them"
                ),
            );
        }
        let folder = self.into.to_string_lossy();
        let mut summary = format!(
            "{} in {folder}",
            counted(manifest.units.len() - failed, "unit")
        );
        if failed > 0 {
            summary += &format!(", and {failed} not compiled");
        } else if recorded.compiled == 0 {
            summary += ", all up to date";
        } else if recorded.compiled < manifest.units.len() {
            summary += &format!(", of which {} had changed", recorded.compiled);
        }
        let quoted = shlex::try_quote(&folder).unwrap_or_default();
        if has_units && self.into.join(PREVIOUS).is_dir() {
            summary += &format!("; `passlens {quoted} --previous` shows what changed");
        } else if has_units {
            summary += &format!("; `passlens {quoted}` opens it");
        }
        print_message("recorded", summary);
    }
}

fn warnings_of(recorded: &Recorded) -> Vec<String> {
    let manifest = &recorded.recording.manifest;
    let mut warnings = recorded.warnings.clone();
    for (caveat, units) in manifest.caveats() {
        warnings.push(format!(
            "{} {}",
            counted(units, "unit"),
            caveat.explanation()
        ));
    }
    for unit in manifest.failed_units().take(MOST_FAILURES) {
        let error = unit.error.as_deref().unwrap_or_default();
        warnings.push(format!("{} was not compiled: {error}", unit.name));
    }
    let rest = manifest.failed_units().skip(MOST_FAILURES).count();
    if rest > 0 {
        warnings.push(format!(
            "and {}; `passlens sources` lists them",
            counted(rest, "more unit")
        ));
    }
    warnings
}
