//! Fills a new recording with its units on all cores, compiling only those that no earlier recording has.

use std::cmp::Reverse;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::command_line::CommandLine;
use super::compile::{Compile, Target};
use super::compilers::{self, Probe};
use super::folder::{cannot_write, link_files};
use super::inputs::{self, stamp_of};
use super::process::stop_if_asked;
use super::units::UnitIdentity;
use crate::error::{Error, Result};
use crate::recording::{Compiler, Recording, Unit};
use crate::task::Task;

/// How many compilers run at once.
pub type Jobs = NonZero<usize>;

/// What a new recording is made with.
pub struct Batch<'a> {
    pub target: Target<'a>,
    pub compilers: &'a Compilers,
    pub earlier: &'a EarlierUnits<'a>,
    /// `None` is one for each core.
    pub jobs: Option<Jobs>,
    pub task: &'a Task,
}

/// The compilers of some units, by what their commands call them.
#[derive(Default)]
pub struct Compilers(FxHashMap<CompilerName, Result<Compiler>>);

/// A compiler as a command names it. A relative path means another in each directory.
#[derive(Clone, PartialEq, Eq, Hash)]
struct CompilerName {
    program: String,
    directory: Option<PathBuf>,
    /// The PATH that the build gave it, where that is known.
    search_path: Option<String>,
}

/// The units that earlier recordings hold without an error.
#[derive(Default)]
pub struct EarlierUnits<'a>(FxHashMap<UnitIdentity, Vec<EarlierUnit<'a>>>);

/// A unit, and where its files are.
pub struct EarlierUnit<'a> {
    pub unit: &'a Unit,
    pub folder: PathBuf,
}

impl CompilerName {
    fn of(unit: &Unit) -> Option<Self> {
        let program = CommandLine::parse(&unit.command.arguments)?.program;
        let is_relative = program.contains('/') && !program.starts_with('/');
        Some(CompilerName {
            program,
            directory: is_relative.then(|| unit.command.directory.clone()),
            search_path: unit.command.environment.get("PATH").cloned(),
        })
    }

    fn find(&self) -> Result<PathBuf> {
        let search_path = match &self.search_path {
            Some(folders) => std::env::split_paths(folders).collect(),
            None => compilers::search_path(),
        };
        let directory = self.directory.as_deref().unwrap_or(Path::new("/"));
        compilers::find(&self.program, directory, &search_path)
            .ok_or_else(|| Error::new(format!("its compiler {} is not there", self.program)))
    }
}

impl Compilers {
    /// Finds the compilers of `units`. `probe` is asked about those that are not `known`, or have been replaced since.
    pub fn find<'a>(
        units: impl IntoIterator<Item = &'a Unit>,
        known: &[Compiler],
        mut probe: impl FnMut(&Path) -> Result<Compiler>,
    ) -> Self {
        let mut compilers = Compilers::default();
        let usable = units.into_iter().filter(|unit| unit.error.is_none());
        for name in usable.filter_map(CompilerName::of) {
            compilers.0.entry(name).or_insert_with_key(|name| {
                let program = name.find()?;
                let stamp = stamp_of(&program);
                let mut known = known.iter();
                match known.find(|known| known.program == program && known.stamp == stamp) {
                    Some(compiler) => Ok(compiler.clone()),
                    None => probe(&program),
                }
            });
        }
        compilers
    }

    /// The same, by running those that are not known in `scratch`.
    pub fn probe(units: &[&mut Unit], known: &[Compiler], scratch: &Path, task: &Task) -> Self {
        task.progress
            .set_activity("Asking the compilers which flags they take");
        let cancel = &task.cancel;
        Compilers::find(units.iter().map(|unit| &**unit), known, |program| {
            let probe = Probe {
                program,
                scratch,
                cancel,
            };
            probe.compiler()
        })
    }

    pub fn of(&self, unit: &Unit) -> Result<&Compiler> {
        let found = CompilerName::of(unit).and_then(|name| self.0.get(&name));
        let found = found.ok_or_else(|| Error::new("its command names no compiler"))?;
        found.as_ref().map_err(Error::clone)
    }

    /// These compilers, and those of `known` that they do not replace, in the order of their paths.
    pub fn with_known(&self, known: &[Compiler]) -> Vec<Compiler> {
        let mut all: Vec<Compiler> = self.0.values().flatten().chain(known).cloned().collect();
        all.sort_by(|a, b| a.program.cmp(&b.program));
        all.dedup_by(|a, b| a.program == b.program);
        all
    }
}

impl<'a> EarlierUnits<'a> {
    pub fn of(recordings: impl IntoIterator<Item = &'a Recording>) -> Self {
        let mut earlier = EarlierUnits::default();
        for recording in recordings {
            for unit in &recording.manifest.units {
                if unit.error.is_some() {
                    continue;
                }
                let folder = recording.folder_of(unit);
                let same = earlier.0.entry(UnitIdentity::of(unit)).or_default();
                same.push(EarlierUnit { unit, folder });
            }
        }
        earlier
    }

    /// The earlier compiles of this unit, in the order of the recordings.
    pub fn like(&self, unit: &Unit) -> &[EarlierUnit<'a>] {
        self.0
            .get(&UnitIdentity::of(unit))
            .map_or(&[], Vec::as_slice)
    }
}

impl EarlierUnit<'_> {
    /// Gives the new recording at `path` its files, and returns it under the name that it has there.
    pub fn take_over(&self, name: &str, path: &Path) -> Result<Unit> {
        let folder = path.join(name);
        link_files(&self.folder, &folder).map_err(cannot_write(&folder))?;
        Ok(Unit {
            name: name.to_owned(),
            ..self.unit.clone()
        })
    }
}

impl Batch<'_> {
    /// Fills the folders of `units`, and notes in each what came of it. Returns how many were compiled.
    pub fn run(&self, mut units: Vec<&mut Unit>) -> Result<usize> {
        // The longest go first, so that no core is left alone with one at the end.
        units.sort_by_cached_key(|unit| {
            let earlier = self.earlier.like(unit).first();
            let size = unit.source_path().metadata().map_or(0, |file| file.len());
            let milliseconds = earlier.map_or(u64::MAX, |earlier| earlier.unit.milliseconds);
            Reverse((milliseconds, size))
        });
        self.task.progress.set_total(units.len());
        let jobs = self.jobs.or(std::thread::available_parallelism().ok());
        let jobs = jobs.map_or(1, NonZero::get).min(units.len());
        let queue = Mutex::new(units.into_iter());
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        let work = || -> Result<usize> {
            let mut compiled = 0;
            while let Some(unit) = next() {
                stop_if_asked(&self.task.cancel)?;
                self.task.progress.set_activity(&unit.name);
                compiled += usize::from(self.fill(unit)?);
                self.task.progress.finish_step();
            }
            Ok(compiled)
        };
        let compiled = std::thread::scope(|scope| {
            let workers: Vec<_> = (0..jobs).map(|_| scope.spawn(work)).collect();
            let results = workers.into_iter().map(|worker| worker.join());
            results
                .map(|result| result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .sum()
        });
        stop_if_asked(&self.task.cancel)?;
        compiled
    }

    /// The command that compiles a unit, after the digest of all that it tells the compiler.
    fn plan(&self, unit: &Unit) -> Result<(String, Compile)> {
        let compiler = self.compilers.of(unit)?;
        let digest = Compile::digest(unit, compiler, self.target.flips);
        Ok((digest, Compile::new(unit, compiler, self.target)?))
    }

    /// Compiles a unit, or takes it over from an earlier recording. Returns whether the compiler had to run.
    fn fill(&self, unit: &mut Unit) -> Result<bool> {
        if unit.error.is_some() {
            return Ok(false);
        }
        let (digest, compile) = match self.plan(unit) {
            Ok(planned) => planned,
            Err(error) => {
                unit.error = Some(error.to_string());
                return Ok(false);
            }
        };
        unit.command_digest = Some(digest);
        let is_up_to_date = |earlier: &&EarlierUnit| {
            let object = earlier.folder.join(unit.object_name());
            earlier.unit.command_digest == unit.command_digest
                && object.is_file()
                && inputs::are_unchanged(earlier.unit, &earlier.folder)
        };
        if let Some(earlier) = self.earlier.like(unit).iter().find(is_up_to_date) {
            *unit = earlier.take_over(&unit.name, self.target.path)?;
            unit.caveats = compile.caveats;
            return Ok(false);
        }
        compile
            .run(unit, &self.task.cancel)
            .map_err(cannot_write(self.target.path))?;
        Ok(true)
    }
}
