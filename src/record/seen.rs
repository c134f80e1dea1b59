//! Makes the units of a recording from the compiles that the stand-ins saw, and from those of earlier builds.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::SystemTime;

use rustc_hash::FxHashSet;

use super::command_line::CommandLine;
use super::inputs::digest_of_contents;
use super::precompiled::PrecompiledHeaders;
use super::units::{self, UnitIdentity};
use crate::input::is_scaffolding;
use crate::recording::{BuildCommand, Unit};
use crate::view::format::counted;

/// One run of a build under the stand-ins.
pub struct SeenBuild {
    pub command: BuildCommand,
    pub started: SystemTime,
    /// As a shell would report it.
    pub status: u8,
    /// What the stand-ins were given, in order.
    pub compiles: Vec<BuildCommand>,
}

/// The units of a build.
pub struct SeenUnits {
    pub units: Vec<Unit>,
    /// How many of them are only known from the earlier recording.
    pub left_alone: usize,
    pub warnings: Vec<String>,
}

impl SeenBuild {
    /// `earlier` are the units that the same build had before.
    pub fn units(&self, earlier: &[Unit]) -> SeenUnits {
        let mut compiled: Vec<Unit> = self
            .compiles
            .iter()
            .cloned()
            .flat_map(units::compiled_by)
            .collect();
        let mut warnings = Vec::new();
        if compiled
            .iter()
            .any(|unit| unit.source.contains("CompilerId"))
        {
            warnings.push("CMake was configured meanwhile, and may remember the stand-ins as its compilers; configure it again without `passlens record`".to_owned());
        }
        // A build also tries its compiler, on files of known names or on /dev/null.
        compiled.retain(|unit| {
            let source = unit.source_path();
            !is_scaffolding(&source) && (source.is_file() || !source.exists())
        });
        let is_gone = |unit: &mut Unit| {
            !unit.source_path().exists() && !output_of(unit).is_some_and(|output| output.is_file())
        };
        let gone: Vec<Unit> = compiled.extract_if(.., is_gone).collect();
        if let Some(first) = gone.first() {
            let files = counted(gone.len(), "file");
            warnings.push(format!(
                "left out {files} that the build compiled and deleted again, such as {}",
                first.source
            ));
        }
        self.complete(&mut compiled, earlier);

        let mut units = left_alone(earlier, &compiled);
        let left_alone = units.len();
        units.extend(compiled);
        let unseen = self.unseen_objects(&units);
        if let Some(first) = unseen.first() {
            let objects = counted(unseen.len(), "object");
            warnings.push(format!(
                "the recording lacks {objects} that the build linked and did not compile, such as {}; clean the build and record again",
                first.display()
            ));
        }
        SeenUnits {
            units,
            left_alone,
            warnings,
        }
    }

    /// Adds what a unit's own command does not tell.
    fn complete(&self, units: &mut [Unit], earlier: &[Unit]) {
        let mut headers = PrecompiledHeaders::default();
        for command in &self.compiles {
            headers.add(command);
        }
        for unit in units {
            unit.output_digest = output_of(unit).and_then(|output| digest_of_contents(&output));
            unit.precompiled_header = headers.header_of(unit);
            // The header may have been precompiled by an earlier run.
            if unit.precompiled_header.is_none()
                && let Some(before) = earlier.iter().find(|before| before.command == unit.command)
            {
                unit.precompiled_header
                    .clone_from(&before.precompiled_header);
            }
        }
    }

    /// The objects that were linked, and are of an earlier build that was not recorded.
    fn unseen_objects(&self, units: &[Unit]) -> BTreeSet<PathBuf> {
        let known: FxHashSet<PathBuf> = units.iter().filter_map(output_of).collect();
        let recorded_stems: FxHashSet<_> = known
            .iter()
            .filter_map(|output| output.file_stem())
            .collect();
        let mut objects = BTreeSet::new();
        for command in &self.compiles {
            let Some(line) = CommandLine::parse(&command.arguments) else {
                continue;
            };
            for object in &line.objects {
                objects.insert(command.resolve(object));
            }
        }
        objects.retain(|object| {
            let modified = object.metadata().and_then(|file| file.modified());
            // Some rules compile to `a.o.tmp`, and then rename that.
            let is_renamed = object
                .file_name()
                .is_some_and(|name| recorded_stems.contains(name));
            modified.is_ok_and(|time| time < self.started) && !known.contains(object) && !is_renamed
        });
        objects
    }
}

fn output_of(unit: &Unit) -> Option<PathBuf> {
    Some(unit.resolve(unit.output.as_ref()?))
}

/// The earlier units that this run did not compile, and that are still a part of the build.
///
/// make compiles only what has changed, so a unit stays as long as its object has not been deleted.
fn left_alone(earlier: &[Unit], compiled: &[Unit]) -> Vec<Unit> {
    let identities: FxHashSet<UnitIdentity> = compiled.iter().map(UnitIdentity::of).collect();
    let outputs: FxHashSet<PathBuf> = compiled.iter().filter_map(output_of).collect();
    let mut units = Vec::new();
    for unit in earlier {
        // An output that the build moved away at once tells nothing.
        let output = output_of(unit).filter(|_| unit.output_digest.is_some());
        let is_output_kept =
            output.is_none_or(|output| output.exists() && !outputs.contains(&output));
        // A source that the build deletes each time stays listed as not compiled.
        let is_there =
            unit.source_path().is_file() || (unit.error.is_some() && unit.output_digest.is_some());
        if is_output_kept && is_there && !identities.contains(&UnitIdentity::of(unit)) {
            units.push(Unit {
                output_digest: unit.output_digest.clone(),
                precompiled_header: unit.precompiled_header.clone(),
                ..Unit::new(
                    unit.command.clone(),
                    unit.source.clone(),
                    unit.output.clone(),
                )
            });
        }
    }
    units
}
