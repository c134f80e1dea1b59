//! Tells the code of the system and of libraries from the project's own, by names and paths alone.

use super::name::Name;
use super::position::Position;

/// How the names of the languages' own libraries start.
const LIBRARY_SCOPES: [&str; 14] = [
    "std::",
    "__gnu_cxx::",
    "__gnu_debug::",
    "__cxxabiv1::",
    "__pstl::",
    "__cxa_",
    "__libc_",
    "__clang_",
    "__rust_",
    "System.",
    // The stubs that the .NET runtime makes, as its events and as its JIT name them.
    "dynamicClass:",
    "(dynamicClass):",
    "operator new",
    "operator delete",
];
/// Rust's libraries. In C++ these are names like any other, and many a project has a `core`.
const RUST_SCOPES: [&str; 3] = ["core::", "alloc::", "hashbrown::"];

/// The folders that packages and toolchains are installed in.
const SYSTEM_ROOTS: [&str; 10] = [
    "/usr/include/",
    "/usr/lib/",
    "/usr/lib64/",
    "/usr/local/include/",
    "/usr/local/lib/",
    "/opt/homebrew/",
    "/nix/store/",
    "/rustc/",
    "/rust/deps/",
    "/Library/Developer/",
];
/// What is in the path of a toolchain or a dependency, wherever it lies.
const LIBRARY_FOLDERS: [&str; 22] = [
    "/include/c++/",
    "/lib/gcc/",
    "/lib/clang/",
    "/sysroot/",
    "-eabi/include/",
    "/Xcode.app/",
    "/Microsoft Visual Studio/",
    "/Windows Kits/",
    "/rustlib/",
    // rustc's remarks give these without the folder that they lie in.
    "/library/core/src/",
    "/library/alloc/src/",
    "/library/std/src/",
    "/newlib/libc/",
    "/newlib/libm/",
    "/libgcc/",
    "/.cargo/",
    "/.conan2/",
    "/vcpkg_installed/",
    "/_deps/",
    "/third_party/",
    "/third-party/",
    "/vendor/",
];

/// Whether a source file is the system's or a dependency's.
pub fn is_library_path(path: &str) -> bool {
    if !path.contains(['/', '\\']) {
        return false;
    }
    let path = path.replace('\\', "/");
    let is_within = |folder: &&str| path.contains(folder) || path.starts_with(&folder[1..]);
    SYSTEM_ROOTS.iter().any(|root| path.starts_with(root)) || LIBRARY_FOLDERS.iter().any(is_within)
}

/// Whether a readable name without a return type is in the standard library.
pub fn is_library_name(name: &str) -> bool {
    LIBRARY_SCOPES.iter().any(|scope| name.starts_with(scope))
}

/// Whether a function is the standard library's.
pub fn is_library_function(name: &Name) -> bool {
    let symbol = name.symbol();
    // Most are known by their symbols, which saves demangling them.
    if ["_ZSt", "_ZNSt", "_ZNKSt"]
        .iter()
        .any(|start| symbol.starts_with(start))
    {
        return true;
    }
    let brief = name.brief_text().trim_start_matches('<');
    let is_in_rust_scope = RUST_SCOPES.iter().any(|scope| brief.starts_with(scope));
    // Only C++ puts the parameters into a function's name.
    let is_rust = || {
        symbol.starts_with('_')
            && !name.readable().ends_with(')')
            && !name.readable().contains(") const")
    };
    is_library_name(brief) || (is_in_rust_scope && is_rust())
}

/// Whether a function, with its definition if that is known, is not the project's own.
pub fn is_library_code(name: &Name, definition: Option<&Position>) -> bool {
    definition.is_some_and(|at| is_library_path(&at.file)) || is_library_function(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn functions_are_known_by_their_own_scope_and_not_by_their_types() {
        let is_library = |symbol| is_library_function(&Name::new(symbol));
        assert!(is_library("_ZNSt6vectorIiSaIiEE9push_backEOi"));
        assert!(is_library("void std::sort<Edge*>(Edge*, Edge*)"));
        assert!(is_library(
            "_ZN4core3ptr13drop_in_place17h0123456789abcdefE"
        ));
        assert!(!is_library("std::string describe(std::vector<int>)"));
        assert!(!is_library("_ZN4core5parseEi"));
    }

    #[test]
    fn paths_are_known_by_their_folders() {
        assert!(is_library_path(
            "/usr/bin/../lib/gcc/x86_64-linux-gnu/12/../../../../include/c++/12/map"
        ));
        assert!(is_library_path(
            r"C:\Program Files (x86)\Windows Kits\10\stdio.h"
        ));
        assert!(is_library_path("third_party/zlib/inflate.c"));
        assert!(!is_library_path("/home/me/usr/include/app.h"));
        assert!(!is_library_path("/usr/src/app/vendors.c"));
    }
}
