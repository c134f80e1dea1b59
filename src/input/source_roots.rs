//! The search for a source file below the folders of `--source-root`.

use std::path::PathBuf;

/// Tries ever shorter ends of `file` below each root.
///
/// A path from another machine starts with folders that are not here. Only a root that the user gave may replace
/// them: elsewhere, a file of the same name could be any other.
pub fn find_below_roots(roots: &[PathBuf], file: &str) -> Option<PathBuf> {
    let mut ending = file;
    loop {
        for root in roots {
            let path = root.join(ending);
            if path.is_file() {
                return Some(path);
            }
        }
        let (_folder, rest) = ending.split_once(['/', '\\'])?;
        ending = rest;
    }
}
