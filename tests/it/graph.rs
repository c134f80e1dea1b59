use std::collections::BTreeMap;

use crate::cloning_against_llvm::{missed_by_passlens, missed_in_report};
use crate::matches_against_llvm::random_pair;
use crate::support::{Folder, Random, cells, data, row};

/// Nodes and edges without their addresses. Duplicate ids have no fixed numbers, so id sets count only by size.
pub fn items(dot: &str) -> Vec<String> {
    let lines = || {
        dot.lines()
            .filter_map(|line| line.trim().split_once('['))
            .map(|(head, list)| (head.trim(), list))
    };
    let numbers: BTreeMap<_, _> = lines()
        .filter_map(|(name, list)| Some((name, list.split_once("NodeId: ")?.1.split('\\').next()?)))
        .collect();
    let item = |(head, list): (&str, &str)| {
        let (ids, rest) = list
            .split_once("ContextIds:")
            .unwrap()
            .1
            .split_once('"')
            .unwrap();
        let ends: Vec<_> = head.split(" -> ").map(|name| numbers[name]).collect();
        format!("{ends:?} {} {rest}", ids.split_whitespace().count())
    };
    let mut items: Vec<String> = lines().map(item).collect();
    items.sort();
    items
}

#[test]
fn the_graph_from_ir_is_llvms() {
    let (folder, expected) = (
        Folder::new(),
        items(&std::fs::read_to_string(data("graph/ccg.postbuild.dot")).unwrap()),
    );
    for input in ["module.ll", "ccg.postbuild.dot"] {
        assert_eq!(
            items(
                &folder
                    .run(&format!("graph @graph/{input} --format dot"))
                    .exits(0)
                    .stdout
            ),
            expected
        );
    }
}

#[test]
fn blockers_are_named_from_the_ir() {
    let folder = Folder::new();
    for inputs in [
        "@graph/module.ll",
        "@graph/module.ll --stage cloned",
        "@graph/module.ll @graph/ccg.cloned.dot --stage cloned",
    ] {
        let missed = cells(
            &folder.json(&format!("graph {inputs} --view missed"))["missed"],
            "cold_bytes cause name",
        );
        assert_eq!(
            missed,
            [
                "100000 indirect-call through_virtual → (indirect call)",
                "20000 outside-module library → callback"
            ],
            "{inputs}"
        );
    }
}

#[test]
fn without_ir_a_frame_that_never_had_a_call_has_an_unknown_cause() {
    let report = Folder::new().json(
        "graph @graph/ccg.postbuild.dot @graph/ccg.poststackupdate.dot @graph/hinted-sizes.txt",
    );
    assert_eq!(
        cells(&report["missed"], "cold_bytes cause basis"),
        ["100000 indirect-call reported", "20000 unknown reported"]
    );
}

#[test]
fn a_prediction_says_that_it_is_one() {
    let folder = Folder::new();
    folder
        .run("graph @graph/ccg.postbuild.dot --view missed")
        .prints("only predicted");
    for (input, basis) in [
        ("ccg.postbuild.dot", "predicted"),
        ("module.ll", "computed"),
    ] {
        let report = folder.json(&format!("graph @graph/{input}"));
        assert_eq!(cells(&report["missed"], "basis"), [basis, basis]);
    }
}

#[test]
fn the_cloned_stage_of_ir_is_llvms_in_every_scope() {
    let folder = Folder::new();
    for scope in ["", "--scope alloc --alloc-id 2", "--context-id 6"] {
        let [built, read] = ["module.ll", "ccg.cloned.dot"].map(|input| {
            let command = format!("graph @graph/{input} --stage cloned --format dot {scope}");
            items(&folder.run(&command).exits(0).prints("dashed").stdout)
        });
        assert_eq!(built, read, "{scope}");
    }
}

#[test]
fn two_chains_of_tail_calls_are_ambiguous() {
    let (folder, module) = (
        Folder::new(),
        std::fs::read_to_string(data("graph/module.ll")).unwrap(),
    );
    folder.write(
        "m.ll",
        module.replace(
            "  %3 = musttail call",
            "  tail call ptr @_Z6targeti(i32 1)\n  %3 = musttail call",
        ),
    );
    assert_eq!(
        row(
            &folder.json("graph m.ll")["missed"],
            "cause",
            "ambiguous-tail-call"
        )["cold_bytes"],
        3001
    );
}

#[test]
fn scopes_and_their_errors_are_llvms() {
    let folder = Folder::new();
    let dot = |options: &str| {
        folder.run(&format!(
            "graph @graph/ccg.cloned.dot --format dot {options}"
        ))
    };
    assert_eq!(
        dot("--scope alloc --alloc-id 2")
            .stdout
            .matches("OrigId: Alloc")
            .count(),
        2,
        "the clone labelled Alloc0 belongs to it"
    );
    dot("--memprof-dot-context-id=6")
        .prints("fontsize=\"30\",fillcolor=\"magenta\"")
        .prints("lightpink")
        .prints("penwidth=\"2.0\"");
    dot("--scope alloc")
        .exits(2)
        .says("requires -memprof-dot-alloc-id");
    dot("--scope context")
        .exits(2)
        .says("requires -memprof-dot-context-id");
    dot("--alloc-id 0 --context-id 1")
        .exits(2)
        .says("can't have both");
    dot("--alloc-id 3")
        .exits(2)
        .says("no alloc id 3; the nearest are 0, 2, 4");
    dot("--stage postbuild").exits(2).says("only: cloned");
}

#[test]
fn a_hash_with_duplicate_ids_counts_once() {
    let folder = Folder::new();
    let report = &folder.json("graph @graph/inlined-sizes.txt --view report")["report"];
    let allocation = &folder.json("graph @graph/inlined.ll")["allocations"][0];
    assert_eq!(
        row(report, "hash", "217452714293188712")["context_ids"]
            .as_array()
            .unwrap()
            .len(),
        3
    );
    assert_eq!(
        allocation["bytes"],
        report
            .as_array()
            .unwrap()
            .iter()
            .map(|line| line["bytes"].as_u64().unwrap())
            .sum::<u64>()
    );
}

#[test]
fn a_profile_alone_gives_a_graph_and_sizes_for_ir_that_lacks_them() {
    let folder = Folder::new();
    folder
        .run("graph @graph/profile.memprofdata --memprof-ave-lifetime-cold-threshold 1")
        .prints("not LLVM's")
        .prints("97.7 KiB");
    let module = std::fs::read_to_string(data("graph/module.ll")).unwrap();
    let without_sizes = |line: &str| {
        line.find("cold\", !").map_or(format!("{line}\n"), |at| {
            format!("{}cold\"}}\n", &line[..at])
        })
    };
    folder.write(
        "m.ll",
        module.lines().map(without_sizes).collect::<String>(),
    );
    assert!(folder.json("graph m.ll")["missed"][0]["cold_bytes"].is_null());
    assert_eq!(
        folder.json("graph m.ll @graph/profile.memprofdata")["missed"][0]["cold_bytes"],
        100000
    );
}

#[test]
fn the_diagram_shows_merges_and_cycles() {
    insta::assert_snapshot!(
        Folder::new()
            .run("graph @graph/recursion-llvm19.dot --view diagram")
            .exits(0)
            .stdout
    );
}

#[test]
fn odd_dot_files_say_what_they_are() {
    let (folder, dot) = (
        Folder::new(),
        std::fs::read_to_string(data("graph/ccg.postbuild.dot")).unwrap(),
    );
    folder
        .write("cfg.dot", "digraph \"CFG for main\" {\n a -> b;\n}\n")
        .run("graph cfg.dot")
        .exits(2)
        .says("cfg.dot: a DOT graph, but not a MemProf");
    folder
        .write("empty.dot", "digraph \"postbuild\" {\n}\n")
        .run("graph empty.dot")
        .exits(0)
        .prints("no allocation has both");
    folder.write(
        "big.dot",
        dot.replace("ContextIds: 1 2", "ContextIds: (143 ids)"),
    );
    folder
        .run("graph big.dot --scope context --context-id 2")
        .exits(0)
        .prints("Exact scoping needs the IR")
        .prints("3 of 12 nodes");
}

#[test]
#[ignore = "needs Graphviz"]
fn graphviz_accepts_exports_with_hostile_names() {
    let (folder, module) = (
        Folder::new(),
        std::fs::read_to_string(data("graph/module.ll")).unwrap(),
    );
    folder.write(
        "m.ll",
        module.replace("@_Z8callbacki", r#"@"a\22];}|<b>{\5C\0A\1B[2J&lt;\5CN\5C""#),
    );
    for options in ["", "--readable --context-id 2"] {
        let drawn = folder.shell(&format!(
            "passlens graph m.ll --format dot {options} -o out.dot; dot -Tsvg out.dot"
        ));
        assert_eq!(
            (
                drawn.stderr.as_str(),
                drawn.stdout.matches("class=\"node\"").count()
            ),
            ("", 12)
        );
        drawn.prints("a&quot;];}|&lt;b&gt;{");
        folder
            .run("graph out.dot --strict")
            .exits(0)
            .prints("12 nodes");
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn random_modules_give_opts_graph() {
    let (folder, mut compared) = (Folder::new(), 0);
    for seed in 0..150 {
        let mut random = Random(seed);
        let (profile, module) = random_pair(&mut random, true);
        let module: String = module
            .split_inclusive('\n')
            .map(|line| line.replace("  call", random.pick(&["  call", "  tail call"])))
            .collect();
        let recursion = format!("-memprof-allow-recursive-callsites={}", seed % 5 > 0);
        // opt writes this stage before it clones, which it does not survive on some of these modules.
        let opt = folder.write("p.yaml", profile).write("in.ll", module).shell(&format!(
            "llvm-profdata-22 merge p.yaml -o p.bin; rm -f ccg.*
             opt-22 '-passes=memprof-use<profile-filename=p.bin>' -memprof-report-hinted-sizes -S in.ll -o m.ll
             LLVM_DISABLE_SYMBOLIZATION=1 timeout 20 opt-22 -passes=memprof-context-disambiguation -supports-hot-cold-new \
               -memprof-export-to-dot -memprof-report-hinted-sizes {recursion} -disable-output m.ll || echo failed"
        ));
        let expected = items(&folder.read("ccg.postbuild.dot"));
        let ours = items(
            &folder
                .run(&format!("graph m.ll --format dot -{recursion}"))
                .exits(0)
                .stdout,
        );
        assert_eq!(ours, expected, "seed {seed}");
        let of_bitcode = folder.shell(&format!(
            "llvm-as-22 m.ll; passlens graph m.bc --format dot -{recursion}"
        ));
        assert_eq!(items(&of_bitcode.stdout), expected, "seed {seed}");
        compared += expected.len();
        let missed = missed_by_passlens(&folder, &format!("m.ll -{recursion}"));
        if !opt.stdout.contains("failed") {
            assert_eq!(missed, missed_in_report(&opt.stderr), "seed {seed}");
        }
    }
    assert!(
        compared > 2000,
        "only {compared} nodes and edges were compared"
    );
}
