//! The options that name older builds.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::input::Origin;
use crate::recording::{PREVIOUS, holds_recordings};
use crate::workspace::{BuildInputs, Request};

/// The builds to compare with, as the user named them. The doc comments within it are the help texts.
#[derive(clap::Args)]
#[group(id = "earlier")]
pub struct OlderBuildOptions {
    /// Show what changed since this build; may be repeated
    #[arg(long, value_name = "PATH", help_heading = "Comparing")]
    baseline: Vec<PathBuf>,
    /// Show what changed since the recording before this one
    #[arg(long, conflicts_with = "baseline", help_heading = "Comparing")]
    previous: bool,
    /// An earlier run, the oldest first; several give a trend and a noise floor. Without PATH the last is the present one
    #[arg(long, value_name = "PATH", help_heading = "Comparing")]
    run: Vec<PathBuf>,
    /// As --run for each entry of DIR, by name, with numbers in their own order
    #[arg(long, value_name = "DIR", help_heading = "Comparing")]
    runs: Option<PathBuf>,
    /// Load the built-in sample, with an older build of it as the baseline
    #[arg(long, conflicts_with = "baseline", help_heading = "Comparing")]
    pub demo_baseline: bool,
}

impl OlderBuildOptions {
    /// The builds, the oldest first and the baseline last. `present` are the paths of the present build.
    pub fn builds(self, present: &[Origin]) -> Result<Vec<BuildInputs>> {
        let mut runs = match &self.runs {
            Some(folder) => runs_in(folder)?,
            None => Vec::new(),
        };
        // The present build may lie among the runs, and is no baseline for itself.
        let real_paths: Vec<PathBuf> = present.iter().filter_map(Origin::real_path).collect();
        runs.retain(|run| {
            !run.canonicalize()
                .is_ok_and(|run| real_paths.contains(&run))
        });
        runs.extend(self.run);
        let mut builds: Vec<BuildInputs> =
            runs.into_iter().map(|path| build_of(vec![path])).collect();
        if self.previous {
            builds.push(previous_recording(present)?);
        }
        if !self.baseline.is_empty() {
            builds.push(build_of(self.baseline));
        }
        if self.demo_baseline {
            builds.push(Request::demo_baseline());
        }
        Ok(builds)
    }
}

fn previous_recording(present: &[Origin]) -> Result<BuildInputs> {
    let mut folders = present.iter().filter_map(Origin::file);
    let Some(folder) = folders.find(|folder| holds_recordings(folder)) else {
        return Err(Error::new(
            "--previous needs the folder of a recording; name any other earlier build with --baseline",
        ));
    };
    let previous = folder.join(PREVIOUS);
    if !previous.is_dir() {
        return Err(Error::new(format!(
            "{} has no earlier recording; record again after an edit",
            folder.display()
        )));
    }
    Ok(build_of(vec![previous]))
}

fn build_of(paths: Vec<PathBuf>) -> BuildInputs {
    BuildInputs::new(paths.into_iter().map(Origin::from_argument).collect())
}

/// The entries of the folder of `--runs`, in order.
fn runs_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let unusable = |reason: String| Error::new(format!("--runs {}: {reason}", folder.display()));
    let mut names = visible_names(folder).map_err(|error| unusable(error.to_string()))?;
    if names.is_empty() {
        return Err(unusable("the directory is empty".into()));
    }
    names.sort_by_cached_key(|name| name_pieces(name));
    Ok(without_aliases(
        names.iter().map(|name| folder.join(name)).collect(),
    ))
}

/// Drops each symbolic link, such as `latest`, that leads to a run which is there under another name.
fn without_aliases(mut runs: Vec<PathBuf>) -> Vec<PathBuf> {
    let own_names = runs.iter().filter(|run| !run.is_symlink());
    let mut seen: Vec<PathBuf> = own_names
        .filter_map(|run| run.canonicalize().ok())
        .collect();
    runs.retain(|run| {
        if !run.is_symlink() {
            return true;
        }
        let Ok(target) = run.canonicalize() else {
            return true;
        };
        let is_alias = seen.iter().any(|other| target.starts_with(other));
        seen.push(target);
        !is_alias
    });
    runs
}

fn visible_names(folder: &Path) -> io::Result<Vec<OsString>> {
    let mut names = Vec::new();
    for entry in folder.read_dir()? {
        let name = entry?.file_name();
        if !name.as_encoded_bytes().starts_with(b".") {
            names.push(name);
        }
    }
    Ok(names)
}

/// A stretch of a name that is all digits or has none. Sorting by these puts `run9` before `run10`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RunNamePiece {
    number: Option<u128>,
    bytes: Vec<u8>,
}

fn name_pieces(name: &OsStr) -> Vec<RunNamePiece> {
    name.as_encoded_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
        .map(|piece| RunNamePiece {
            number: String::from_utf8_lossy(piece).parse().ok(),
            bytes: piece.to_vec(),
        })
        .collect()
}
