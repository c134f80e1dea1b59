//! The source file that a unit was compiled from, which remarks do not state.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::model::{InlineUnit, Stage};
use crate::symbols::{file_stem, is_main_file};

/// The one main file that the unit's calls lie in. Of several, it is the one that the dump is named for.
///
/// A link has none, and neither has a log whose units could not be parted.
pub fn source_file(unit: &InlineUnit) -> Option<Arc<str>> {
    if unit.stage == Stage::Link {
        return None;
    }
    let calls = unit.decisions.iter();
    let mut positions: Vec<_> = calls.filter_map(|call| call.position.as_ref()).collect();
    positions.dedup_by_key(|position| &position.file);
    let files: BTreeSet<&Arc<str>> = positions.into_iter().map(|at| &at.file).collect();
    let mut candidates: Vec<&Arc<str>> = files
        .into_iter()
        .filter(|file| is_main_file(file) || is_own_rust_file(file))
        .collect();
    if candidates.len() > 1 {
        candidates.retain(|file| file_stem(file) == file_stem(&unit.path));
    }
    match candidates[..] {
        [only] => Some(only.clone()),
        _ => None,
    }
}

/// rustc writes the files of the crate that it compiles with relative paths, and those of others with absolute ones.
fn is_own_rust_file(path: &str) -> bool {
    path.ends_with(".rs") && !path.starts_with('/')
}
