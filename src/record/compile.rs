//! One run of a C or C++ compiler, for one unit.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::time::SystemTime;

use super::command_line::CommandLine;
use super::compilers;
use super::inputs::{Digest, Inputs};
use super::process::{self, Group};
use super::rewrite::Rewriter;
use crate::error::{Error, Result};
use crate::inlining::replay_options;
use crate::recording::{Caveat, Compiler, FLIPS, Family, Unit};
use crate::task::Cancel;

/// An error's line is cut after so many bytes, since one about a template can fill the screen.
const LONGEST_ERROR: usize = 300;

/// The command that records a unit.
pub struct Compile {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub environment: BTreeMap<String, String>,
    pub caveats: BTreeSet<Caveat>,
    /// Where the unit's files go.
    folder: PathBuf,
}

/// The recording that units are compiled for.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub path: &'a Path,
    /// The text of its replay file.
    pub flips: &'a str,
}

impl Compile {
    pub fn new(unit: &Unit, compiler: &Compiler, target: Target) -> Result<Self> {
        let unknown = || Error::new(format!("its command does not compile {}", unit.source));
        let mut line = CommandLine::parse(&unit.command.arguments).ok_or_else(unknown)?;
        let source = line
            .sources
            .iter()
            .find(|source| source.path == unit.source);
        let source = source.cloned().ok_or_else(unknown)?;
        let options_of_build = line.options.len();
        line.add(&unit.changes.flags);
        let uses_modules = line.has("-fmodules-ts") || line.has("-fmodules");
        if compiler.family == Family::Gcc && uses_modules && provides_module(&unit.source_path()) {
            return Err(Error::new(
                "GCC would write the interface of its C++ module into the build",
            ));
        }

        let folder = target.path.join(&unit.name);
        let rewriter = Rewriter {
            unit,
            compiler,
            folder: &folder,
            options_of_build,
        };
        let mut rewritten = rewriter.rewrite(&line, &source);
        if unit.changes.follows_flips {
            for option in replay_options(target.flips, &target.path.join(FLIPS)) {
                rewritten.arguments.extend(["-mllvm".into(), option]);
            }
        }
        let mut environment = unit.command.environment.clone();
        environment.extend(line.environment);
        Ok(Compile {
            program: compiler.program.clone(),
            arguments: rewritten.arguments,
            environment,
            caveats: rewritten.caveats,
            folder,
        })
    }

    /// A digest of all that the unit's compiler is told. It does not depend on the unit's place in the recording.
    pub fn digest(unit: &Unit, compiler: &Compiler, flips: &str) -> String {
        let mut digest = Digest::default();
        digest.add(&compiler.program.to_string_lossy());
        digest.add(&compiler.stamp);
        digest.add(&unit.command.directory.to_string_lossy());
        digest.add(unit.file_name());
        // The build may know of inputs that the compiler does not list, such as a file that the assembler includes.
        digest.add(unit.output_digest.as_deref().unwrap_or_default());
        for (name, value) in &unit.command.environment {
            digest.add(name);
            digest.add(value);
        }
        for words in [
            &unit.command.arguments,
            &unit.changes.flags,
            &compiler.flags,
        ] {
            for word in words {
                digest.add(word);
            }
        }
        if unit.changes.follows_flips {
            digest.add(flips);
        }
        digest.finish()
    }

    /// Runs the compiler, and notes in `unit` what came of it. An error is one of the recording's, not of the compiler's.
    pub fn run(&self, unit: &mut Unit, cancel: &Cancel) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let log = self.folder.join(unit.log_name());
        let mut command = compilers::command(&self.program);
        command
            .args(&self.arguments)
            .envs(&self.environment)
            .current_dir(&unit.command.directory)
            .stderr(File::create(&log)?);
        let started = SystemTime::now();
        let ended = process::run(&mut command, Group::Own, cancel);
        unit.milliseconds = started.elapsed().unwrap_or_default().as_millis() as u64;
        unit.caveats = self.caveats.clone();
        unit.inputs_digest = Inputs::of(unit, &self.folder).digest_since(started);
        unit.error = match ended {
            Ok(status) if status.success() => None,
            Ok(status) => Some(first_error(
                &String::from_utf8_lossy(&fs::read(log)?),
                status,
            )),
            Err(_) if !unit.command.directory.is_dir() => Some(format!(
                "its directory {} is not there",
                unit.command.directory.display()
            )),
            Err(error) => Some(format!("{} cannot be run: {error}", self.program.display())),
        };
        Ok(())
    }
}

/// The line of a compiler's messages that says why it failed.
pub fn first_error(messages: &str, status: ExitStatus) -> String {
    let is_error =
        |line: &&str| line.contains("error:") || line.contains("Error:") || line.contains("ERROR:");
    match messages.lines().find(is_error) {
        Some(line) => line[..line.floor_char_boundary(LONGEST_ERROR)]
            .trim()
            .to_owned(),
        None => format!("the compiler ended with {status}"),
    }
}

/// Whether a C++ file is an interface or a partition of a module.
fn provides_module(source: &Path) -> bool {
    let code = fs::read(source).unwrap_or_default();
    String::from_utf8_lossy(&code).lines().any(|line| {
        let line = line.trim_start();
        line.starts_with("export module") || (line.starts_with("module ") && line.contains(':'))
    })
}
