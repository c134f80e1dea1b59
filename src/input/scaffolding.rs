//! What build systems compile for their own use. It gets the program's flags, but is no part of the program.

use std::path::Path;

use crate::recording::MARKER;

const CMAKE_PROBE: &str = "one of CMake's compiler probes; name it to have it read";
const MESON_PROBE: &str = "one of Meson's compiler checks; name it to have it read";
const AUTOCONF_PROBE: &str = "one of configure's compiler checks; name it to have it read";
const BUILD_SCRIPT: &str = "of a cargo build script; name it to have it read";
const RECORDING: &str = "of a recording, which repeats a build; name its folder to have it read";

/// How the names of probes start in a `CMakeFiles` folder. The targets' own folders there end in `.dir`.
const CMAKE_PROBE_NAMES: [&str; 13] = [
    "CompilerId",
    "CMakeTmp",
    "CMakeScratch",
    "TryCompile",
    "CMakeOutput.log",
    "CMakeError.log",
    "CMakeConfigureLog",
    "_CMakeLTOTest",
    "Check",
    "Find",
    "FortranCInterface",
    "ShowIncludes",
    "feature_tests",
];

/// Why the file or folder at `path` is no part of the program, if it is not.
pub fn reason_to_pass_over(path: &Path) -> Option<&'static str> {
    let name = name_of(path)?;
    let folder = path.parent()?;
    if name_of(folder) == Some("CMakeFiles") && is_cmake_probe(name) {
        return Some(CMAKE_PROBE);
    }
    if name == MARKER {
        return Some(RECORDING);
    }
    if name == "meson-private" || name == "meson-log.txt" {
        return Some(MESON_PROBE);
    }
    let is_conftest = name.starts_with("conftest.") || name.starts_with("a-conftest.");
    if is_conftest || (name == "config.log" && folder.join("config.status").exists()) {
        return Some(AUTOCONF_PROBE);
    }
    // What a script itself compiles, in `out/` beside it, is linked into the program.
    let is_script = name.starts_with("build-script-") || name.starts_with("build_script_");
    let is_in_build = || {
        let mut above = folder.ancestors();
        above.any(|above| matches!(name_of(above), Some("build" | "incremental")))
    };
    if (is_script && is_in_build()) || name.starts_with("output-build-script-") {
        return Some(BUILD_SCRIPT);
    }
    None
}

/// Whether the file, or a folder that it lies in, is no part of the program.
pub fn is_scaffolding(path: &Path) -> bool {
    path.ancestors()
        .any(|above| reason_to_pass_over(above).is_some())
}

fn is_cmake_probe(name: &str) -> bool {
    // The compilers are identified in a folder that is named for CMake's version.
    let is_version = name.starts_with(|first: char| first.is_ascii_digit()) && name.contains('.');
    let is_probe = CMAKE_PROBE_NAMES
        .iter()
        .any(|start| name.starts_with(start));
    (is_version || is_probe) && !name.ends_with(".dir")
}

/// Whether this is the copy that cargo keeps of what rustc printed for one crate.
pub fn is_cached_by_cargo(path: &Path) -> bool {
    let is_cache = |folder: &Path| matches!(name_of(folder), Some(".fingerprint" | "fingerprint"));
    name_of(path).is_some_and(|name| name.starts_with("output-")) && path.ancestors().any(is_cache)
}

fn name_of(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()
}
