//! A trial: the latest recording, with some units compiled with other flags or with a replay file.
//!
//! Planning one runs nothing, so the explorer can show its commands and ask first.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::batch::{Batch, Compilers, EarlierUnit, EarlierUnits, Jobs};
use super::cargo::{self, Cargo};
use super::compile::{Compile, Target};
use super::folder::{Folder, Stage, cannot_write};
use super::inputs;
use super::native::NINJA_LOG;
use super::rustc::ExtraFlags;
use crate::error::{Error, Result};
use crate::inlining::{Flips, replay_options};
use crate::recording::{
    BuildCommand, CURRENT, Changes, FLIPS, Manifest, RecordedBuild, Recording, TRIAL, Unit,
};
use crate::task::Task;

/// What the user wants to try.
#[derive(Default)]
pub struct Wish {
    /// All flips, those of an earlier trial too.
    pub flips: Flips,
    /// The flags for some units, by their names. They replace those of an earlier trial.
    pub flags: BTreeMap<String, Vec<String>>,
}

/// A trial that has not run.
pub struct TrialPlan {
    /// The folder of the recordings.
    pub folder: PathBuf,
    current: Recording,
    /// As `current` has it, with the changes.
    manifest: Manifest,
    pub flips: Flips,
    /// The names of the units to compile.
    pub changed: BTreeSet<String>,
    compilers: Compilers,
    /// What would be run.
    pub commands: Vec<BuildCommand>,
}

/// A trial that has run.
pub struct Trial {
    pub recording: Recording,
    /// The names of the units that differ from the recording's.
    pub changed: BTreeSet<String>,
}

impl Trial {
    /// The units that compiled for the recording, and do not with the changes.
    pub fn failed_units(&self) -> impl Iterator<Item = &Unit> {
        let failed = self.recording.manifest.failed_units();
        failed.filter(|unit| self.changed.contains(&unit.name))
    }
}

impl TrialPlan {
    /// `shown` is the latest recording or its trial, and is what `wish` speaks of.
    pub fn new(shown: &Recording, wish: Wish) -> Result<Self> {
        let folder = Folder::around(&shown.path)?.to_owned();
        let current = Recording::read(&folder.join(CURRENT))?;
        let is_as_shown =
            Recording::read(&shown.path).is_ok_and(|now| now.manifest == shown.manifest);
        if !is_as_shown {
            return Err(Error::new(
                "the recording has been replaced since it was opened; reload it",
            ));
        }
        let mut changes = changes_of(shown, &wish);
        let has_other_flips =
            fs::read_to_string(current.path.join(FLIPS)).unwrap_or_default() != wish.flips.text;
        let mut manifest = current.manifest.clone();
        let mut changed = BTreeSet::new();
        for unit in &mut manifest.units {
            if unit.error.is_some() {
                continue;
            }
            let wanted = changes.remove(unit.name.as_str()).unwrap_or_default();
            if wanted != unit.changes || (wanted.follows_flips && has_other_flips) {
                changed.insert(unit.name.clone());
                unit.changes = wanted;
            }
        }
        if changed.is_empty() {
            return Err(Error::new(
                "nothing to try; the recording was compiled just so",
            ));
        }
        let mut plan = TrialPlan {
            folder,
            current,
            manifest,
            flips: wish.flips,
            changed,
            compilers: Compilers::default(),
            commands: Vec::new(),
        };
        plan.check_sources()?;
        plan.find_commands()?;
        Ok(plan)
    }

    fn changed_units(&self) -> impl Iterator<Item = &Unit> {
        let units = self.manifest.units.iter();
        units.filter(|unit| self.changed.contains(&unit.name))
    }

    fn cargo_command(&self) -> Option<&BuildCommand> {
        match &self.manifest.build {
            RecordedBuild::Cargo(command) => Some(command),
            RecordedBuild::Database { .. } | RecordedBuild::Command(_) => None,
        }
    }

    /// Fails if a source has been edited since the recording. Its effect would be taken for that of the trial.
    fn check_sources(&self) -> Result<()> {
        for unit in &self.manifest.units {
            // cargo compiles whatever has changed.
            let is_compiled = self.changed.contains(&unit.name) || self.cargo_command().is_some();
            if is_compiled && !inputs::are_unchanged(unit, &self.current.folder_of(unit)) {
                return Err(Error::new(format!(
                    "{} or a file that it includes has changed since it was recorded; record again first",
                    unit.name
                )));
            }
        }
        Ok(())
    }

    fn find_commands(&mut self) -> Result<()> {
        if let Some(command) = self.cargo_command() {
            if cargo::runs_program(command) {
                return Err(Error::new(
                    "a trial would run the program again; record `cargo build`, or add --no-run",
                ));
            }
            self.commands = vec![command.clone()];
            return Ok(());
        }
        let compilers =
            Compilers::find(self.changed_units(), &self.manifest.compilers, |program| {
                Err(Error::new(format!(
                    "{} has been replaced since the recording was made; record again first",
                    program.display()
                )))
            });
        let folder = self
            .folder
            .canonicalize()
            .map_err(cannot_write(&self.folder))?;
        let target = Target {
            path: &Folder::stage_path(&folder),
            flips: &self.flips.text,
        };
        let mut commands = Vec::new();
        for unit in self.changed_units() {
            let compile = Compile::new(unit, compilers.of(unit)?, target)?;
            let program = compile.program.to_string_lossy().into_owned();
            commands.push(BuildCommand {
                directory: unit.command.directory.clone(),
                arguments: std::iter::once(program).chain(compile.arguments).collect(),
                environment: compile.environment,
            });
        }
        self.commands = commands;
        self.compilers = compilers;
        Ok(())
    }

    /// Compiles the changed units, and puts the result in place of any earlier trial.
    pub fn run(&self, jobs: Option<Jobs>, task: &Task) -> Result<Trial> {
        let folder = Folder::open(&self.folder)?;
        if folder
            .current()?
            .is_none_or(|now| now.manifest != self.current.manifest)
        {
            return Err(Error::new(
                "the recording has been replaced meanwhile; reload it",
            ));
        }
        let stage = folder.stage()?;
        if !self.flips.text.is_empty() {
            let file = stage.path.join(FLIPS);
            fs::write(&file, &self.flips.text).map_err(cannot_write(&file))?;
        }
        let mut manifest = self.manifest.clone();
        match self.cargo_command() {
            Some(command) => manifest.units = self.run_cargo(command, &folder, &stage, task)?,
            None => self.compile(&mut manifest.units, &stage, jobs, task)?,
        }
        self.check_result(&manifest)?;
        // The build's own times are the same on both sides, since no trial runs the build.
        for name in [NINJA_LOG, cargo::TIMINGS] {
            stage.copy_if_there(&self.current.path.join(name))?;
        }
        Ok(Trial {
            recording: folder.put_trial(stage, manifest)?,
            changed: self.changed.clone(),
        })
    }

    fn compile(
        &self,
        units: &mut [Unit],
        stage: &Stage,
        jobs: Option<Jobs>,
        task: &Task,
    ) -> Result<()> {
        let mut to_fill = Vec::new();
        for unit in units {
            let folder = self.current.folder_of(unit);
            if self.changed.contains(&unit.name) {
                to_fill.push(unit);
            } else if folder.is_dir() {
                EarlierUnit { unit, folder }.take_over(&unit.name, &stage.path)?;
            }
        }
        let earlier_trial = Recording::read(&self.folder.join(TRIAL)).ok();
        let batch = Batch {
            target: Target {
                path: &stage.path,
                flips: &self.flips.text,
            },
            compilers: &self.compilers,
            earlier: &EarlierUnits::of([&self.current].into_iter().chain(&earlier_trial)),
            jobs,
            task,
        };
        batch.run(to_fill)?;
        Ok(())
    }

    fn run_cargo(
        &self,
        build: &BuildCommand,
        folder: &Folder,
        stage: &Stage,
        task: &Task,
    ) -> Result<Vec<Unit>> {
        let mut extra_flags = BTreeMap::new();
        for unit in &self.manifest.units {
            let id = unit.output.clone().unwrap_or_default();
            extra_flags.insert(id, self.extra_flags(&unit.changes, &stage.path));
        }
        let cargo = Cargo {
            folder,
            build,
            extra_flags,
            is_watched: false,
            task,
        };
        task.progress.set_activity("cargo");
        let mut built = cargo.build(stage)?;
        if let Some(failed) = built.units.iter().find(|unit| unit.error.is_some()) {
            return Err(failure_of(failed));
        }
        if built.status != 0 {
            let log = cargo.log()?;
            return Err(Error::new(format!(
                "cargo failed; its messages are in {}",
                log.display()
            )));
        }
        for unit in &mut built.units {
            unit.changes = self.planned_unit(unit, stage)?.changes.clone();
        }
        Ok(built.units)
    }

    /// The plan's unit for a crate that cargo has built. It is an error if the two differ in more than the trial's changes.
    fn planned_unit(&self, built: &Unit, stage: &Stage) -> Result<&Unit> {
        let differs = |difference: &str| {
            let name = &built.name;
            Error::new(format!(
                "{name} is not built as it was recorded, since {difference}; record again first"
            ))
        };
        let mut units = self.manifest.units.iter();
        let Some(planned) = units.find(|planned| planned.output == built.output) else {
            return Err(differs("its settings, features or dependencies differ"));
        };
        let recorded_folder = self.current.folder_of(planned);
        let built_folder = stage.path.join(&built.name);
        match cargo::difference(planned, &recorded_folder, built, &built_folder) {
            Some(difference) => Err(differs(&difference)),
            None => Ok(planned),
        }
    }

    fn extra_flags(&self, changes: &Changes, stage: &Path) -> ExtraFlags {
        let mut extra = ExtraFlags {
            flags: changes.flags.clone(),
            flips: String::new(),
        };
        if changes.follows_flips {
            let options = replay_options(&self.flips.text, &stage.join(FLIPS));
            extra
                .flags
                .extend(options.iter().map(|option| format!("-Cllvm-args={option}")));
            extra.flips = self.flips.text.clone();
        }
        extra
    }

    /// Fails if no changed unit compiled, or one with flips did not. Without its unit, a blocked call would seem obeyed.
    fn check_result(&self, manifest: &Manifest) -> Result<()> {
        let mut failed: Vec<&Unit> = manifest.failed_units().collect();
        failed.retain(|unit| self.changed.contains(&unit.name));
        let has_all_failed = failed.len() == self.changed.len();
        match failed
            .iter()
            .find(|unit| has_all_failed || unit.changes.follows_flips)
        {
            Some(unit) => Err(failure_of(unit)),
            None => Ok(()),
        }
    }
}

/// The changes of each unit: those that `shown` has, with those of `wish`.
fn changes_of<'a>(shown: &'a Recording, wish: &Wish) -> BTreeMap<&'a str, Changes> {
    let dumps = wish.flips.dumps.iter();
    let flipped: BTreeSet<&str> = dumps
        .filter_map(|dump| shown.unit_holding(Path::new(&**dump)))
        .map(|unit| unit.name.as_str())
        .collect();
    let mut changes = BTreeMap::new();
    for unit in &shown.manifest.units {
        let name = unit.name.as_str();
        let has_flips = unit.changes.follows_flips || flipped.contains(name);
        let wanted = Changes {
            flags: wish.flags.get(name).unwrap_or(&unit.changes.flags).clone(),
            follows_flips: has_flips && !wish.flips.text.is_empty(),
        };
        changes.insert(name, wanted);
    }
    changes
}

fn failure_of(unit: &Unit) -> Error {
    let error = unit.error.as_deref().unwrap_or_default();
    Error::new(format!("{} does not compile so: {error}", unit.name))
}
