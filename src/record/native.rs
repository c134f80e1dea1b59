//! Records a build of C, C++ and assembly, given its commands.

use std::path::Path;

use super::batch::{Batch, Compilers, EarlierUnits, Jobs};
use super::compile::Target;
use super::folder::{Folder, Recorded, Stage};
use super::seen::SeenBuild;
use super::units::{self, UnitIdentity};
use super::{database, inputs};
use crate::error::{Error, Result};
use crate::recording::{Caveat, Manifest, RecordedBuild, Recording, Unit};
use crate::task::Task;

/// Ninja's account of how long each step took.
pub const NINJA_LOG: &str = ".ninja_log";

/// How to record. The doc comments within it are the help texts.
#[derive(clap::Args, Default)]
#[group(id = "recording")]
pub struct Options {
    /// Compile only these: a source file, a folder, or a part of a path; may be repeated
    #[arg(long, value_name = "FILE")]
    pub unit: Vec<String>,
    /// Run so many compilers at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<Jobs>,
    /// Take no unit from the earlier recording
    #[arg(long)]
    pub fresh: bool,
}

/// Records the build whose `compile_commands.json` is at or in `path`, into the folder `into`.
pub fn record_database(
    path: &Path,
    into: &Path,
    options: &Options,
    task: &Task,
) -> Result<Recorded> {
    let file = database::find(path)?;
    let database = database::read(&file)?;
    if database.units.is_empty() {
        let mut message = format!("{} lists no compile", file.display());
        if let Some(first) = database.warnings.first() {
            message += &format!(" that can be read; {first}");
        }
        return Err(Error::new(message));
    }
    let folder = Folder::create(into)?;
    let earlier = earlier_recording(&folder, options)?;
    let mut manifest = Manifest::new(RecordedBuild::Database { file });
    manifest.units = database.units;
    let mut recorded = record(&folder, earlier.as_ref(), manifest, options, task)?;
    recorded.warnings.extend(database.warnings);
    Ok(recorded)
}

/// Records the compiles of a build that has run. `None` if there were none, and none is known from before.
pub fn record_command(
    folder: &Folder,
    build: &SeenBuild,
    options: &Options,
    task: &Task,
) -> Result<Option<Recorded>> {
    let earlier = earlier_recording(folder, options)?;
    let is_same_build = |earlier: &&Recording| match &earlier.manifest.build {
        RecordedBuild::Command(command) => command.directory == build.command.directory,
        RecordedBuild::Database { .. } | RecordedBuild::Cargo(_) => false,
    };
    let same = earlier.as_ref().filter(is_same_build);
    let seen = build.units(same.map_or(&[], |same| &same.manifest.units));
    if seen.units.is_empty() {
        return Ok(None);
    }
    let mut manifest = Manifest::new(RecordedBuild::Command(build.command.clone()));
    manifest.build_failed = build.status != 0;
    manifest.units = seen.units;
    let mut recorded = record(folder, earlier.as_ref(), manifest, options, task)?;
    recorded.warnings.extend(seen.warnings);
    recorded.left_alone = seen.left_alone;
    Ok(Some(recorded))
}

fn earlier_recording(folder: &Folder, options: &Options) -> Result<Option<Recording>> {
    if options.fresh {
        return Ok(None);
    }
    folder
        .current()
        .map_err(|error| Error::new(format!("{error}, or record with --fresh")))
}

/// Compiles the units of `manifest` into a new recording, and puts that in place.
fn record(
    folder: &Folder,
    earlier: Option<&Recording>,
    mut manifest: Manifest,
    options: &Options,
    task: &Task,
) -> Result<Recorded> {
    units::sort_without_repeats(&mut manifest.units);
    units::name_by_sources(&mut manifest.units);
    let chosen = units::chosen(&manifest.units, &options.unit)?;
    let (mut units, others): (Vec<Unit>, Vec<Unit>) = std::mem::take(&mut manifest.units)
        .into_iter()
        .partition(|unit| chosen.contains(&unit.name));
    for unit in &mut units {
        if unit.error.is_none() && !unit.source_path().exists() {
            let source = &unit.source;
            unit.error = Some(format!(
                "{source} is not there; if the build generates it, build first and keep it"
            ));
        }
    }

    let stage = folder.stage()?;
    let known = earlier.map_or(&[][..], |earlier| &earlier.manifest.compilers);
    let earlier_units = EarlierUnits::of(earlier);
    let to_fill: Vec<&mut Unit> = units.iter_mut().collect();
    let compilers = Compilers::probe(&to_fill, known, &folder.empty_work("probe")?, task);
    let batch = Batch {
        target: Target {
            path: &stage.path,
            flips: "",
        },
        compilers: &compilers,
        earlier: &earlier_units,
        jobs: options.jobs,
        task,
    };
    let compiled = batch.run(to_fill)?;
    units.extend(take_over_others(&others, &earlier_units, &stage)?);
    units.sort_by_cached_key(UnitIdentity::of);

    manifest.units = units;
    manifest.compilers = compilers.with_known(known);
    stage.copy_if_there(&manifest.build_directory().join(NINJA_LOG))?;
    let mut warnings = Vec::new();
    let had_changes = |earlier: &Recording| {
        earlier
            .manifest
            .units
            .iter()
            .any(|unit| !unit.changes.is_none())
    };
    if earlier.is_some_and(had_changes) {
        warnings.push("the flags and flips of the trial that was kept are not the build's, and are now only in the previous recording".into());
    }
    Ok(Recorded {
        recording: folder.put_current(stage, manifest)?,
        compiled,
        left_alone: 0,
        warnings,
    })
}

/// The units that `--unit` leaves out stay as they were recorded, if they were.
fn take_over_others(others: &[Unit], earlier: &EarlierUnits, stage: &Stage) -> Result<Vec<Unit>> {
    let mut units = Vec::new();
    for other in others {
        let mut same = earlier.like(other).iter();
        let is_usable =
            |unit: &Unit| unit.file_name() == other.file_name() && !unit.changes.follows_flips;
        let Some(earlier) = same.find(|earlier| is_usable(earlier.unit)) else {
            continue;
        };
        let mut unit = earlier.take_over(&other.name, &stage.path)?;
        if unit.command != other.command || !inputs::are_unchanged(&unit, &earlier.folder) {
            unit.caveats.insert(Caveat::OutOfDate);
        }
        units.push(unit);
    }
    Ok(units)
}
