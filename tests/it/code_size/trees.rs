//! The one tree that debug information and remarks make.

use serde_json::Value;

use super::folder_with;
use crate::support::{Folder, cells, row};

/// These keys of each call below a node, with a `>` for each level.
fn outline(node: &Value, keys: &str) -> Vec<String> {
    let mut lines = Vec::new();
    let children = node["children"].as_array().unwrap();
    for (child, line) in children.iter().zip(cells(&node["children"], keys)) {
        lines.push(line);
        lines.extend(outline(child, keys).iter().map(|line| format!("> {line}")));
    }
    lines
}

fn tree(folder: &Folder, function: &str, keys: &str) -> Vec<String> {
    let report = folder.json("inlines . --expand");
    outline(row(&report["functions"], "symbol", function), keys)
}

#[test]
fn a_program_alone_gives_trees() {
    assert_eq!(
        tree(&folder_with("clang.elf"), "_start", "symbol bytes reason"),
        [
            "show 30 null",
            "> blink 20 null",
            "> > clamp 12 null",
            "> clamp 10 null"
        ]
    );
}

#[test]
fn remarks_give_the_copies_their_reasons() {
    let folder = folder_with("clang.elf sample.opt.yaml show.opt.yaml");
    assert_eq!(
        tree(&folder, "_start", "symbol bytes cost"),
        [
            "show 30 0",
            "> blink 20 -15010",
            "> > clamp 12 -25",
            "> clamp 10 -15025"
        ]
    );
}

#[test]
fn debug_information_settles_the_nesting_of_gcc() {
    let folder = folder_with("gcc.elf gcc.log");
    assert_eq!(
        tree(&folder, "_start", "symbol inlined"),
        [
            "show true",
            "> clamp true",
            "> blink true",
            "> > clamp true"
        ]
    );
    let caveat = "nesting is approximate";
    folder.run("inlines gcc.log").prints(caveat);
    assert!(!folder.run("inlines .").stdout.contains(caveat));
}

#[test]
fn trees_of_functions_in_no_output_are_listed_only_on_request() {
    let folder = folder_with("clang.elf sample.opt.yaml show.opt.yaml");
    let report = folder.json("inlines .");
    assert_eq!(cells(&report["functions"], "symbol"), ["sample", "_start"]);
    assert_eq!(report["eliminated"], 4);

    let all = folder.json("inlines . --eliminated");
    let mut roots = cells(&all["functions"], "symbol in_output");
    roots.sort();
    assert_eq!(
        roots,
        [
            "_start true",
            "blink false",
            "calibrate false",
            "sample true",
            "scaled false",
            "show false"
        ]
    );
}

#[test]
fn a_unit_whose_output_is_not_loaded_keeps_its_trees() {
    let folder = folder_with("show.o sample.opt.yaml show.opt.yaml");
    let report = folder.json("inlines .");
    let sample = row(&report["functions"], "symbol", "sample");
    assert_eq!(sample["in_output"], Value::Null);
    assert_eq!(sample["bytes"], Value::Null);
}

#[test]
#[ignore = "needs rustc"]
fn a_miss_that_rustc_inlined_later_is_an_inline() {
    let folder = Folder::new();
    let program = "
        mod far {
            pub fn mix(seed: usize) -> usize {
                (0..seed).fold(seed, |sum, step| std::hint::black_box(sum ^ step).rotate_left(3))
            }
        }
        fn main() {
            println!(\"{}\", far::mix(std::env::args().count()));
        }";
    folder
        .write("late.rs", program)
        .shell("rustc -O -g -Ccodegen-units=16 -Cremark=inline late.rs 2> remarks.log");
    let verdicts = |inputs: &str| {
        let report = folder.json(&format!(
            "inlines {inputs} --view calls --unavailable --filter far::mix"
        ));
        cells(&report["calls"], "name inlined")
    };
    assert!(verdicts("remarks.log").contains(&"late::far::mix false".into()));
    let settled = verdicts("remarks.log late");
    assert!(settled.contains(&"late::far::mix true".into()));
    assert!(!settled.contains(&"late::far::mix false".into()));
}
