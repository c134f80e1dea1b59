//! The cold bytes on their way from the profile to a hint.

use crate::support::{Folder, cells, data, row};

const PROFILE: &str = "@graph/profile.memprofdata --memprof-ave-lifetime-cold-threshold 1";

fn funnel(folder: &Folder, inputs: &str) -> Vec<String> {
    let report = folder.json(&format!("matches {inputs} --view cold"));
    cells(&report["cold"], "step cause bytes exact")
}

#[test]
fn each_loss_has_the_cause_that_graph_gives() {
    let folder = Folder::new();
    let inputs = format!("@graph/module.ll {PROFILE}");
    assert_eq!(
        funnel(&folder, &inputs),
        [
            "profiled null 123001 true",
            "matched null 123001 true",
            "hinted indirect-call 100000 true",
            "hinted outside-module 20000 true",
            "hinted null 3001 true"
        ]
    );
    let missed = &folder.json(&format!("graph {inputs}"))["missed"];
    assert_eq!(
        cells(missed, "cause cold_bytes"),
        ["indirect-call 100000", "outside-module 20000"]
    );
    let report = folder.json(&format!("matches {inputs}"));
    assert_eq!(report["hinted_cold_bytes"], 3001);
    let blocked = row(&report["contexts"], "hint_cause", "indirect-call");
    assert_eq!(blocked["bytes"], 100000);
    assert_eq!(blocked["hinted"], false);
}

#[test]
fn without_ir_nothing_is_known_beyond_what_llvm_reports() {
    let folder = Folder::new();
    assert_eq!(
        funnel(&folder, PROFILE),
        [
            "profiled null 123001 true",
            "matched unknown 123001 false",
            "matched null null false",
            "hinted null null false"
        ]
    );
    assert!(folder.json(&format!("matches {PROFILE}"))["hinted_cold_bytes"].is_null());
    assert_eq!(
        funnel(&folder, &format!("@graph/hinted-sizes.txt {PROFILE}")),
        [
            "profiled null 123001 true",
            "matched null 123001 true",
            "hinted unknown 120000 true",
            "hinted null 3001 true"
        ]
    );
}

#[test]
fn a_caller_that_changed_is_the_cause_in_both_panes() {
    let folder = Folder::new();
    let module = std::fs::read_to_string(data("graph/module.ll")).unwrap();
    let moved = module
        .replace(", !callsite !133", "")
        .replace("(line: 24, column: 8,", "(line: 25, column: 8,");
    folder.write("m.ll", moved);
    let missed = &folder.json(&format!("graph m.ll {PROFILE}"))["missed"];
    assert_eq!(row(missed, "cause", "call-gone")["cold_bytes"], 3001);
    let contexts = &folder.json(&format!("matches m.ll {PROFILE}"))["contexts"];
    assert_eq!(
        row(contexts, "stale", "call-gone")["hint_cause"],
        "call-gone"
    );
}

/// The manual's recipe, on a program whose cold bytes are partly behind a virtual call.
#[test]
#[ignore = "needs clang 22 and lld"]
fn the_thinlto_recipe_gives_hints_and_accounts_for_the_rest() {
    let (_, section) = include_str!("../../docs/context-graph.md")
        .split_once("## A ThinLTO build")
        .unwrap();
    let (_, block) = section.split_once("```sh\n").unwrap();
    let (recipe, _) = block.split_once("```").unwrap();
    let folder = Folder::new();
    let run = folder.shell(&format!(
        "PATH=$(llvm-config-22 --bindir):$PATH
         cp $DATA/thinlto/*.cpp $DATA/thinlto/*.h .
         clang++ -c $DATA/thinlto/allocator.cc -o allocator.o; ALLOCATOR=allocator.o
         {recipe}
         lto/app"
    ));
    // The allocator counts the bytes that it is asked for with the cold hint.
    run.prints("cold bytes: 5700\n");
    let profile = "app.memprofdata --memprof-ave-lifetime-cold-threshold 1";
    for inputs in ["lto", "lto/main.cpp.o lto/store.cpp.o"] {
        assert_eq!(
            funnel(&folder, &format!("{inputs} {profile}")),
            [
                "profiled null 25700 true",
                "matched null 25700 true",
                "hinted indirect-call 20000 true",
                "hinted null 5700 true"
            ],
            "{inputs}"
        );
    }
    let without_ir =
        folder.json("graph lto/ccg.postbuild.dot lto/ccg.poststackupdate.dot lto/hints.txt");
    assert_eq!(
        cells(&without_ir["missed"], "cold_bytes cause basis"),
        ["20000 unknown reported", "700 unknown reported"]
    );
    let with_ir = folder.json(&format!("graph lto {profile}"));
    assert_eq!(
        cells(&with_ir["missed"], "cold_bytes cause"),
        ["20000 indirect-call", "700 left-over"]
    );
}
