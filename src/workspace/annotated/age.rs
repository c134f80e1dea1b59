//! Whether a source file has changed since the build that its marks are from.

use std::path::Path;
use std::time::SystemTime;

use rustc_hash::FxHashSet;

use crate::loading::Purpose;
use crate::view::Mark;
use crate::workspace::Workspace;
use crate::workspace::source::Source;

/// An input, and when it was written.
struct DatedInput<'a> {
    written: SystemTime,
    source: &'a Source,
}

/// A warning if the file at `path` is newer than the inputs that speak of it, or else than all inputs.
pub fn warning(workspace: &Workspace, path: &Path, marks: &[Mark]) -> Option<String> {
    let changed = modified(path)?;
    let inputs = dated_inputs(workspace);
    let named: FxHashSet<&str> = marks
        .iter()
        .filter_map(|mark| mark.input.as_deref())
        .collect();
    let own = inputs
        .iter()
        .filter(|input| named.contains(input.source.path.as_str()));
    let oldest_own = own.min_by_key(|input| input.written);
    let newest = inputs.iter().max_by_key(|input| input.written)?;

    let consequence = "so its lines may have moved";
    if changed > newest.written {
        return Some(format!("This file is newer than the build, {consequence}."));
    }
    // What is on the screen is the build as it was loaded, whatever has been written since.
    let own_or_newest = oldest_own.unwrap_or(newest);
    if own_or_newest.written > workspace.loaded_at {
        return Some(
            "The build has changed since it was loaded, so lines may have moved. r reloads.".into(),
        );
    }
    let outdated = oldest_own.filter(|input| changed > input.written)?;
    Some(format!(
        "This file is newer than {}, {consequence}.",
        outdated.source.path
    ))
}

fn dated_inputs(workspace: &Workspace) -> Vec<DatedInput<'_>> {
    let mut inputs = Vec::new();
    for source in workspace.present_sources() {
        if source.is_loaded()
            && !source.serves(Purpose::Settings)
            && let Some(written) = source.file.as_deref().and_then(modified)
        {
            inputs.push(DatedInput { written, source });
        }
    }
    inputs
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}
