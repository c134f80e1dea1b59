//! The options that name earlier builds.

use std::path::{Path, PathBuf};

use crate::input::Origin;
use crate::workspace::{BuildInputs, Request};

#[derive(clap::Args)]
#[group(id = "earlier")]
pub struct Earlier {
    /// Show what changed since this build; repeats form one build
    #[arg(long, value_name = "PATH", help_heading = "Comparing")]
    baseline: Vec<PathBuf>,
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

impl Earlier {
    /// The oldest first, and the baseline last.
    pub fn builds(self) -> Result<Vec<BuildInputs>, String> {
        let listed = self
            .runs
            .as_deref()
            .map(entries)
            .transpose()?
            .unwrap_or_default();
        let runs = listed.into_iter().chain(self.run).map(|path| vec![path]);
        let named = runs.chain(Some(self.baseline).filter(|paths| !paths.is_empty()));
        let mut builds: Vec<_> = named
            .map(|paths| BuildInputs::new(paths.into_iter().map(Origin::from_argument).collect()))
            .collect();
        builds.extend(self.demo_baseline.then(Request::demo_baseline));
        Ok(builds)
    }
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>, String> {
    let listing = folder
        .read_dir()
        .and_then(|entries| entries.collect::<Result<Vec<_>, _>>());
    let mut names: Vec<_> = listing
        .map_err(|error| format!("--runs {}: {error}", folder.display()))?
        .iter()
        .map(|entry| entry.file_name())
        .collect();
    names.retain(|name| !name.as_encoded_bytes().starts_with(b"."));
    names.sort_by_cached_key(|name| {
        let pieces = name
            .as_encoded_bytes()
            .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        pieces
            .map(|piece| {
                (
                    String::from_utf8_lossy(piece).parse::<u128>().ok(),
                    piece.to_vec(),
                )
            })
            .collect::<Vec<_>>()
    });
    if names.is_empty() {
        return Err(format!(
            "--runs {}: the directory is empty",
            folder.display()
        ));
    }
    Ok(names.into_iter().map(|name| folder.join(name)).collect())
}
