//! Records a build of C, C++ and assembly, given its commands.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::batch::{Batch, Compilers, EarlierUnits, Jobs};
use super::compile::Target;
use super::folder::{Folder, Recorded, Stage};
use super::units::{self, UnitIdentity};
use super::{database, inputs};
use crate::error::{Error, Result};
use crate::input::is_scaffolding;
use crate::recording::{BuildCommand, Caveat, Manifest, RecordedBuild, Recording, Unit};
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

/// Records the compiles that were `seen` while `command` ran. `None` if there were none, and none is known from before.
pub fn record_command(
    folder: &Folder,
    command: BuildCommand,
    seen: Vec<BuildCommand>,
    build_failed: bool,
    options: &Options,
    task: &Task,
) -> Result<Option<Recorded>> {
    let mut seen: Vec<Unit> = seen.into_iter().flat_map(units::compiled_by).collect();
    let mut warnings = Vec::new();
    if seen.iter().any(|unit| unit.source.contains("CompilerId")) {
        warnings.push(format!(
            "CMake was configured meanwhile, and may now call the compilers through {}; configure it without `passlens record`",
            folder.path.display()
        ));
    }
    seen.retain(is_part_of_build);
    let earlier = earlier_recording(folder, options)?;
    let mut manifest = Manifest::new(RecordedBuild::Command(command));
    manifest.build_failed = build_failed;
    if let Some(earlier) = &earlier {
        manifest.units = units_left_alone(earlier, &manifest, &seen);
    }
    let left_alone = manifest.units.len();
    manifest.units.extend(seen);
    if manifest.units.is_empty() {
        return Ok(None);
    }
    let mut recorded = record(folder, earlier.as_ref(), manifest, options, task)?;
    recorded.warnings.extend(warnings);
    recorded.left_alone = left_alone;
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

/// A build also tries its compiler on files that it deletes again, or on none.
fn is_part_of_build(unit: &Unit) -> bool {
    let source = unit.source_path();
    let is_output_kept = unit
        .output
        .as_ref()
        .is_some_and(|output| unit.resolve(output).is_file());
    let is_deleted = !source.exists();
    !is_scaffolding(&source) && (source.is_file() || (is_deleted && is_output_kept))
}

/// make compiles only what has changed, so the units whose objects it has kept are still a part of the build.
fn units_left_alone(earlier: &Recording, manifest: &Manifest, seen: &[Unit]) -> Vec<Unit> {
    let is_same_build = matches!(earlier.manifest.build, RecordedBuild::Command(_))
        && earlier.manifest.build_directory() == manifest.build_directory();
    if !is_same_build {
        return Vec::new();
    }
    let identities: FxHashSet<UnitIdentity> = seen.iter().map(UnitIdentity::of).collect();
    let output_of = |unit: &Unit| unit.output.as_ref().map(|output| unit.resolve(output));
    let outputs: FxHashSet<_> = seen.iter().filter_map(output_of).collect();
    let mut units = Vec::new();
    for unit in &earlier.manifest.units {
        let is_output_kept =
            output_of(unit).is_none_or(|output| output.exists() && !outputs.contains(&output));
        if is_output_kept
            && unit.source_path().is_file()
            && !identities.contains(&UnitIdentity::of(unit))
        {
            units.push(Unit::new(
                unit.command.clone(),
                unit.source.clone(),
                unit.output.clone(),
            ));
        }
    }
    units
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
