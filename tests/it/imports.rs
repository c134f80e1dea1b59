//! The source keeps the shape that docs/code.md describes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// The top-level modules, lowest first. A module may import only from those before it.
const LAYERS: &[&[&str]] = &[
    &["error", "id", "lazy", "relay", "task"],
    &["recording"],
    &["input", "symbols"],
    &["settings", "llvm", "binary", "dotnet"],
    &["view"],
    &["loading"],
    &["frames", "memprof", "inlining", "timing"],
    &["graph", "remarks"],
    &["workspace"],
    &["record"],
    &["cli", "tui"],
];

const SUBJECTS: &[&str] = &[
    "frames", "memprof", "graph", "inlining", "timing", "remarks",
];

/// A module's path, such as `["frames", "views", "roots"]`.
type Module = Vec<String>;

/// The code of each file, without its comments and its tests.
fn sources() -> BTreeMap<Module, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut sources = BTreeMap::new();
    for entry in walkdir::WalkDir::new(&root).min_depth(1) {
        let path = entry.unwrap().into_path();
        if path.extension().is_none_or(|extension| extension != "rs") {
            continue;
        }
        let name = path.strip_prefix(&root).unwrap().with_extension("");
        let mut module: Module = name.iter().map(|part| part.display().to_string()).collect();
        module.pop_if(|last| last == "mod");
        if module
            .iter()
            .any(|part| ["lib", "main", "fuzz", "tests"].contains(&&**part))
        {
            continue;
        }
        let text = std::fs::read_to_string(path).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let lines = code.lines().filter(|line| !line.trim().starts_with("//"));
        sources.insert(module, lines.collect::<Vec<_>>().join("\n"));
    }
    sources
}

/// Takes a path such as `a::{b, c::d}` off the start of `rest`, and returns each whole path in it.
fn take_paths(rest: &mut &str) -> Vec<Module> {
    *rest = rest.trim_start();
    if let Some(inside) = rest.strip_prefix('{') {
        *rest = inside;
        let mut paths = Vec::new();
        loop {
            paths.extend(take_paths(rest));
            let (skipped, after) = rest.split_at(rest.find([',', '}']).unwrap() + 1);
            *rest = after;
            if skipped.ends_with('}') {
                return paths;
            }
        }
    }
    let end = rest.find(|c: char| !c.is_alphanumeric() && c != '_');
    let (name, after) = rest.split_at(end.unwrap_or(rest.len()));
    *rest = after;
    if name.is_empty() {
        return Vec::new();
    }
    let Some(below) = after.strip_prefix("::") else {
        return vec![vec![name.to_owned()]];
    };
    *rest = below;
    let mut paths = take_paths(rest);
    for path in &mut paths {
        path.insert(0, name.to_owned());
    }
    paths
}

/// For each file, the other files that it declares or names through `crate::` or `super::`.
fn imports() -> BTreeMap<Module, BTreeSet<Module>> {
    let sources = sources();
    let mut imports = BTreeMap::new();
    for (module, code) in &sources {
        let is_child =
            |other: &&Module| other.starts_with(module) && other.len() == module.len() + 1;
        let mut named: BTreeSet<Module> = sources.keys().filter(is_child).cloned().collect();
        let starts = code
            .match_indices("crate::")
            .chain(code.match_indices("super::"));
        for (start, _) in starts.filter(|(start, _)| !code[..*start].ends_with("::")) {
            for path in take_paths(&mut &code[start..]) {
                let mut target = resolve(module, path);
                while !target.is_empty() && !sources.contains_key(&target) {
                    target.pop();
                }
                named.insert(target);
            }
        }
        named.retain(|target| !target.is_empty() && target != module);
        imports.insert(module.clone(), named);
    }
    imports
}

fn resolve(from: &Module, path: Module) -> Module {
    let mut whole = from.clone();
    for part in path {
        match part.as_str() {
            "crate" => whole.clear(),
            "super" => whole.truncate(whole.len() - 1),
            _ => whole.push(part),
        }
    }
    whole
}

fn layer(module: &Module) -> usize {
    let found = LAYERS.iter().position(|layer| layer.contains(&&*module[0]));
    found.unwrap_or_else(|| panic!("{} is in no layer", module[0]))
}

#[test]
fn imports_run_downward() {
    let imports = imports();
    assert!(imports.values().map(BTreeSet::len).sum::<usize>() > 500);
    for (module, targets) in &imports {
        for target in targets.iter().filter(|target| target[0] != module[0]) {
            assert!(
                layer(target) < layer(module),
                "{module:?} imports {target:?}"
            );
        }
    }
}

#[test]
fn only_the_list_of_subjects_and_the_subcommands_name_a_subject() {
    for (module, targets) in imports() {
        let is_general =
            module[0] == "tui" || (module[0] == "workspace" && module != ["workspace", "subjects"]);
        let subject = targets
            .iter()
            .find(|target| SUBJECTS.contains(&&*target[0]));
        assert!(
            !is_general || subject.is_none(),
            "{module:?} imports {subject:?}"
        );
    }
}

#[test]
fn the_files_of_a_subject_import_each_other_in_no_circle() {
    let mut imports = imports();
    // A subject's top file only names its parts and its pane.
    imports.retain(|module, _| SUBJECTS.contains(&&*module[0]) && module.len() > 1);
    // Files that import nothing that is left are taken away, until only circles and what leads to them remain.
    loop {
        let left: BTreeSet<Module> = imports.keys().cloned().collect();
        imports.retain(|_, targets| !targets.is_disjoint(&left));
        if imports.len() == left.len() {
            break;
        }
    }
    let in_circles: Vec<String> = imports.keys().map(|module| module.join("::")).collect();
    assert_eq!(in_circles, [""; 0]);
}
