//! The crates that the wrapper of rustc has left notes of, and which of them make up what cargo built.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustc_hash::FxHashMap;

use super::folder::cannot_write;
use super::rustc::CrateNote;
use crate::error::Result;
use crate::input::FileIdentity;
use crate::recording::Unit;

/// A crate that this or an earlier run has compiled.
pub struct Crate {
    pub note: CrateNote,
    /// The folder that holds its dumps.
    pub folder: PathBuf,
    /// Whether this run has compiled it.
    pub is_new: bool,
}

impl Crate {
    /// Copies its `.rlib` into `folder`. Where nothing is linked, a library's own objects are all the code that there is.
    pub fn copy_library(&self, folder: &Path) -> Result<()> {
        let is_rlib = |file: &&PathBuf| file.extension().is_some_and(|ending| ending == "rlib");
        if let Some(library) = self.note.outputs.iter().find(is_rlib) {
            let copy = folder.join(format!("lib{}.rlib", self.note.unit.name));
            fs::copy(library, &copy).map_err(cannot_write(&copy))?;
        }
        Ok(())
    }

    /// Its unit in a recording. A program goes below `bin/`, since it often has the name of its package's library.
    pub fn unit(&self) -> Unit {
        let mut unit = self.note.unit.clone();
        if !self.note.is_library {
            unit.name = format!("bin/{}", unit.name);
        }
        unit
    }

    fn has_failed(&self) -> bool {
        self.note.unit.error.is_some()
    }
}

/// When each note was written.
pub type NoteTimes = BTreeMap<PathBuf, SystemTime>;

pub fn note_times(folder: &Path) -> NoteTimes {
    let mut times = NoteTimes::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let file = entry.path();
        if file
            .extension()
            .is_some_and(|extension| extension == "json")
            && let Ok(time) = entry.metadata().and_then(|file| file.modified())
        {
            times.insert(file, time);
        }
    }
    times
}

/// The crates that have a note in `folder`. Those whose note is not as it was `before` are new.
pub fn read_crates(folder: &Path, before: &NoteTimes) -> Vec<Crate> {
    let mut crates = Vec::new();
    for (file, time) in note_times(folder) {
        // The note of a compile that was interrupted is empty, and cargo does that again.
        if let Ok(note) = serde_json::from_slice(&fs::read(&file).unwrap_or_default()) {
            crates.push(Crate {
                note,
                is_new: before.get(&file) != Some(&time),
                folder: file.with_extension(""),
            });
        }
    }
    crates
}

/// The crates that `artifacts` are of, and those that failed in this run.
///
/// Crates that only build scripts and procedural macros use are left out.
pub fn program_of(mut crates: Vec<Crate>, artifacts: &[PathBuf]) -> Vec<Crate> {
    let artifacts = Artifacts::of(artifacts);
    crates.retain(|one| {
        if one.has_failed() {
            return one.is_new;
        }
        let mut outputs = one.note.outputs.iter();
        outputs.any(|output| artifacts.holds(output))
    });
    let in_program = indices_in_program(&crates);
    let mut kept = Vec::new();
    for (index, one) in crates.into_iter().enumerate() {
        if in_program.contains(&index) || one.has_failed() {
            kept.push(one);
        }
    }
    kept
}

/// Walks down from the crates that no other uses, without entering build scripts and procedural macros.
fn indices_in_program(crates: &[Crate]) -> BTreeSet<usize> {
    let mut by_output = FxHashMap::<&Path, usize>::default();
    for (index, one) in crates.iter().enumerate() {
        for output in &one.note.outputs {
            by_output.insert(output, index);
        }
    }
    let used_by = |one: &Crate| -> Vec<usize> {
        let externs = one.note.externs.iter();
        externs
            .filter_map(|file| by_output.get(file.as_path()).copied())
            .collect()
    };
    let used: BTreeSet<usize> = crates.iter().flat_map(used_by).collect();
    let mut pending: Vec<usize> = (0..crates.len())
        .filter(|index| !used.contains(index))
        .collect();
    let mut reached = BTreeSet::new();
    while let Some(index) = pending.pop() {
        let one = &crates[index];
        if !one.note.runs_in_build && reached.insert(index) {
            pending.extend(used_by(one));
        }
    }
    reached
}

/// The files that cargo has listed, by their sizes.
///
/// cargo lists a program under a name of its own making. That is a hard link to rustc's output, or on macOS a copy.
struct Artifacts<'a>(FxHashMap<u64, Vec<&'a Path>>);

impl<'a> Artifacts<'a> {
    fn of(files: &'a [PathBuf]) -> Self {
        let mut by_size = FxHashMap::<u64, Vec<&Path>>::default();
        for path in files {
            if let Ok(file) = path.metadata() {
                by_size.entry(file.len()).or_default().push(path);
            }
        }
        Artifacts(by_size)
    }

    /// Whether one of them is this output of rustc, or a copy of it.
    fn holds(&self, output: &Path) -> bool {
        let Ok(file) = output.metadata() else {
            return false;
        };
        let Some(of_its_size) = self.0.get(&file.len()) else {
            return false;
        };
        let is_link = |other: &Path| FileIdentity::of(other) == FileIdentity::of(output);
        let is_copy = |other: &Path| {
            other.parent() != output.parent() && fs::read(other).ok() == fs::read(output).ok()
        };
        of_its_size
            .iter()
            .any(|other| is_link(other) || is_copy(other))
    }
}
