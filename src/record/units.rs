//! The units that a build's commands compile, and the names that they get in a recording.

use std::path::{Component, Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::command_line::{CommandLine, SourceKind, expand_response_files};
use crate::error::{Error, Result};
use crate::recording::{BuildCommand, Unit};

/// What makes a unit the same one in the next recording.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UnitIdentity {
    source: PathBuf,
    output: Option<PathBuf>,
}

impl UnitIdentity {
    pub fn of(unit: &Unit) -> Self {
        UnitIdentity {
            source: unit.source_path(),
            output: unit.output.as_ref().map(|output| unit.resolve(output)),
        }
    }
}

/// A unit for each file that the command compiles to code.
pub fn compiled_by(mut command: BuildCommand) -> Vec<Unit> {
    let error = expand_response_files(&mut command).err();
    let Some(line) = CommandLine::parse(&command.arguments) else {
        return Vec::new();
    };
    let mut units = Vec::new();
    for source in &line.sources {
        if line.makes_code() && source.kind != SourceKind::Header {
            let output = Some(line.output_of(source));
            units.push(Unit {
                error: error.as_ref().map(Error::to_string),
                ..Unit::new(command.clone(), source.path.clone(), output)
            });
        }
    }
    units
}

/// Sorts the units by their sources. Of several that are the same, the last stays.
pub fn sort_without_repeats(units: &mut Vec<Unit>) {
    units.reverse();
    units.sort_by_cached_key(UnitIdentity::of);
    units.dedup_by_key(|unit| UnitIdentity::of(unit));
}

/// Names each unit by the path of its source below the folder that holds them all.
pub fn name_by_sources(units: &mut [Unit]) {
    let sources: Vec<PathBuf> = units.iter().map(Unit::source_path).collect();
    let mut common = sources.first().and_then(|first| first.parent());
    for source in &sources {
        common =
            common.and_then(|common| common.ancestors().find(|above| source.starts_with(above)));
    }
    for (unit, source) in units.iter_mut().zip(&sources) {
        let below = source
            .strip_prefix(common.unwrap_or(Path::new("")))
            .unwrap_or(source);
        let parts = below
            .components()
            .filter(|part| matches!(part, Component::Normal(_)));
        unit.name = PathBuf::from_iter(parts).to_string_lossy().into_owned();
    }
    number_namesakes(units);
}

/// Gives the second unit of a name, as a source has in a static and in a shared library, the ending `~2`.
pub fn number_namesakes(units: &mut [Unit]) {
    let mut counts = FxHashMap::<String, usize>::default();
    for unit in units {
        // Some file systems do not tell names apart by case.
        let count = counts.entry(unit.name.to_lowercase()).or_default();
        *count += 1;
        if *count > 1 {
            unit.name = format!("{}~{count}", unit.name);
        }
    }
}

/// The names of the units that `--unit` asks for. A pattern is the end of a source's path, a folder, or else any part
/// of a name. Without patterns all are asked for.
pub fn chosen(units: &[Unit], patterns: &[String]) -> Result<FxHashSet<String>> {
    let names = |test: &dyn Fn(&Unit) -> bool| -> Vec<String> {
        let units = units.iter().filter(|unit| test(unit));
        units.map(|unit| unit.name.clone()).collect()
    };
    if patterns.is_empty() {
        return Ok(FxHashSet::from_iter(names(&|_| true)));
    }
    let mut chosen = FxHashSet::default();
    for pattern in patterns {
        let real = Path::new(pattern).canonicalize().ok();
        let is_below_it = |unit: &Unit| {
            let source = unit.source_path().canonicalize().ok();
            source
                .zip(real.as_ref())
                .is_some_and(|(source, real)| source.starts_with(real))
        };
        let mut found =
            names(&|unit| unit.name == *pattern || unit.source_path().ends_with(pattern));
        if found.is_empty() && real.is_some() {
            found = names(&is_below_it);
        }
        if found.is_empty() {
            found = names(&|unit| unit.name.contains(pattern));
        }
        if found.is_empty() {
            let example = units.first().map_or("", |unit| &unit.name);
            return Err(Error::new(format!(
                "no unit's name contains `{pattern}`; they are named like `{example}`"
            )));
        }
        chosen.extend(found);
    }
    Ok(chosen)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn units(commands: &[&str]) -> Vec<Unit> {
        let command = |text: &&str| BuildCommand {
            directory: "/p/build".into(),
            arguments: shlex::split(text).unwrap(),
            environment: Default::default(),
        };
        let mut units = commands.iter().map(command).flat_map(compiled_by).collect();
        sort_without_repeats(&mut units);
        name_by_sources(&mut units);
        units
    }

    #[test]
    fn each_compile_of_a_source_to_code_is_a_unit() {
        let units = units(&[
            "cc -c ../src/a.c -o static/a.o",
            "cc -O1 -c ../src/a.c -o shared/a.o",
            "cc -O2 -c ../src/a.c -o shared/a.o",
            "cc ../src/data.c ../lib/b.c -o tool",
            "cc -E ../src/e.c",
            "cc -x c-header -c ../src/all.h.c",
            "cc a.o -o app",
        ]);
        let names: Vec<_> = units.iter().map(|unit| &unit.name).collect();
        assert_eq!(names, ["lib/b.c", "src/a.c", "src/a.c~2", "src/data.c"]);
        assert_eq!(units[1].command.arguments[1], "-O2");

        let chosen = |pattern: &str| chosen(&units, &[pattern.into()]).map(|names| names.len());
        assert_eq!(chosen("a.c"), Ok(2));
        assert_eq!(chosen("dat"), Ok(1));
        assert!(chosen("none.c").is_err());
    }
}
