//! The project's own folder, which the paths that people read are relative to.

use std::path::{Path, PathBuf};

use super::request::Request;
use crate::input::Origin;
use crate::recording::Recording;

/// The entry of `CMakeCache.txt` that names the top of the source tree.
const CMAKE_SOURCE_ENTRY: &str = "CMAKE_HOME_DIRECTORY:INTERNAL=";

/// The ways in which compilers spell the folder, each with a slash at its end. The first is the absolute one.
pub fn spellings(request: &Request, recording: Option<&Recording>) -> Vec<String> {
    // A recording stands for its build, wherever it is kept.
    let build = recording.map(|recording| recording.manifest.build_directory());
    let build = build.filter(|build| build.is_dir());
    let first_input = build.or(request.origins.iter().find_map(Origin::file));
    let first_input = first_input.and_then(|path| path.canonicalize().ok());
    let Some(folder) = folder(request, first_input.as_deref()) else {
        return Vec::new();
    };
    let from_build = first_input.and_then(|input| seen_from_build(&folder, &input));
    let spelled = |path: PathBuf| Some(format!("{}/", path.to_str()?));
    let all = std::iter::once(folder).chain(from_build);
    all.filter_map(spelled).collect()
}

/// The first source root, or CMake's source folder, or the repository that the first input lies in, or else the
/// current directory.
fn folder(request: &Request, first_input: Option<&Path>) -> Option<PathBuf> {
    let folder = match request.source_roots.first() {
        Some(root) => root.canonicalize().ok(),
        None => first_input.and_then(|path| path.ancestors().find_map(project_of)),
    };
    let folder = folder.or_else(|| std::env::current_dir().ok())?;
    // Relative to the root, a system header would look like the project's.
    folder.parent()?;
    Some(folder)
}

/// What clang calls the folder in a build beside it: it leaves out the folders that the two have in common.
///
/// `None` if a path that starts like that could also be relative to the project.
fn seen_from_build(folder: &Path, build: &Path) -> Option<PathBuf> {
    let common = folder.ancestors().find(|above| build.starts_with(above))?;
    common.parent()?;
    let rest = folder.strip_prefix(common).ok()?;
    let is_ambiguous = folder.join(rest.components().next()?).exists();
    (!is_ambiguous).then(|| rest.to_owned())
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
