//! The project's own folder, which the paths that people read are relative to.

use std::path::{Path, PathBuf};

use super::request::Request;
use crate::input::Origin;

/// The entry of `CMakeCache.txt` that names the top of the source tree.
const CMAKE_SOURCE_ENTRY: &str = "CMAKE_HOME_DIRECTORY:INTERNAL=";

/// The folder with a slash at its end. It is the first source root, or CMake's source folder, or the repository that
/// the first input lies in, or else the current directory.
pub fn folder(request: &Request) -> Option<String> {
    let first_input = request.origins.iter().find_map(Origin::file);
    let first_input = first_input.and_then(|path| path.canonicalize().ok());
    let folder = match request.source_roots.first() {
        Some(root) => root.canonicalize().ok(),
        None => first_input.and_then(|path| path.ancestors().find_map(project_of)),
    };
    let folder = folder.or_else(|| std::env::current_dir().ok())?;
    // Relative to the root, a system header would look like the project's.
    folder.parent()?;
    Some(format!("{}/", folder.to_str()?))
}

fn project_of(folder: &Path) -> Option<PathBuf> {
    let cache = folder.join("CMakeCache.txt");
    if cache.is_file()
        && let Ok(entries) = std::fs::read_to_string(cache)
        && let Some(source) = entries
            .lines()
            .find_map(|line| line.strip_prefix(CMAKE_SOURCE_ENTRY))
    {
        return Some(source.into());
    }
    folder.join(".git").exists().then(|| folder.to_owned())
}
