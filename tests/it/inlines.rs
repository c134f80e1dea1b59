use serde_json::Value;

use crate::support::{Folder, cells, data, row};

/// Each call as `depth name site inlined inherited`.
fn outline(function: &Value) -> Vec<String> {
    let (mut lines, mut pending) = (Vec::new(), vec![(0, function.clone())]);
    while let Some((depth, node)) = pending.pop() {
        lines.extend(
            cells(
                &Value::Array(vec![node.clone()]),
                "name site inlined inherited",
            )
            .iter()
            .filter(|_| depth > 0)
            .map(|line| format!("{depth} {line}")),
        );
        pending.extend(
            node["children"]
                .as_array()
                .unwrap()
                .iter()
                .rev()
                .map(|child| (depth + 1, child.clone())),
        );
    }
    lines
}

/// The id of the first call along these names, starting with the function's.
fn id(folder: &Folder, input: &str, path: &[&str]) -> String {
    let report = folder.json(&format!("inlines {input} --expand"));
    let function = row(&report["functions"], "name", path[0]);
    path[1..]
        .iter()
        .fold(function, |node, name| row(&node["children"], "name", name))["id"]
        .as_str()
        .unwrap()
        .into()
}

const REMARKS: &str = "@inlining/remarks.opt.yaml";
const DUMP: &str = "@inlining/coreclr-2016.xml";

#[test]
fn failures_stand_in_place_and_inherited_subtrees_are_counted_or_listed() {
    let folder = Folder::new();
    let top = |options: &str| {
        outline(
            &folder.json(&format!("inlines {REMARKS} --function top {options}"))["functions"][0],
        )
    };
    let expanded = top("--expand");
    assert!(
        expanded.contains(&"3 square(int) norm:0:40 true true".into()),
        "{expanded:#?}"
    );
    assert!(
        expanded.contains(&"2 costly(int) wrapper:1:10 false false".into()),
        "{expanded:#?}"
    );
    assert!(
        !top("")
            .iter()
            .any(|line| line.ends_with("true true") || line.contains("external"))
    );
    folder
        .run(&format!(
            "inlines {REMARKS} --function distance --unavailable"
        ))
        .prints("external(int)");
    folder
        .run(&format!("inlines {REMARKS}"))
        .prints("with no definition")
        .prints("495 ≥ 337");
    folder
        .run(&format!("inlines {REMARKS} --function nope"))
        .exits(2);
}

#[test]
fn text_and_yaml_give_the_same_ids() {
    let (folder, path) = (
        Folder::new(),
        ["top(int, int)", "distance(int, int)", "norm(int, int)"],
    );
    assert_eq!(
        id(&folder, REMARKS, &path),
        id(&folder, "@inlining/rpass.txt", &path)
    );
}

#[test]
fn concatenated_units_keep_their_own_trees() {
    let (folder, unit) = (
        Folder::new(),
        std::fs::read_to_string(data("inlining/remarks.opt.yaml")).unwrap(),
    );
    let report = folder
        .write(
            "all.yaml",
            (unit + "--- !Analysis\nPass: asm-printer\n...\n").repeat(2),
        )
        .json("inlines all.yaml --function top");
    assert_eq!(
        cells(&report["functions"], "inlines unit"),
        ["7 all.yaml", "7 all.yaml#2"]
    );
}

#[test]
fn shared_subtrees_are_never_copied() {
    let remark = |n: u32, column: u32| {
        format!(
            "a.c:{n}:{column}: remark: 'f{}' inlined into 'f{n}' with (cost=0, threshold=9) at callsite f{n}:0:{column};\n",
            n - 1
        )
    };
    let folder = Folder::new();
    folder.write(
        "log",
        (1..=100)
            .map(|n| remark(n, 1) + &remark(n, 2))
            .collect::<String>(),
    );
    assert_eq!(
        folder.json("inlines log --function f40")["functions"][0]["inlines"],
        (1u64 << 41) - 2
    );
    assert_eq!(
        folder.json("inlines log --function f100")["functions"][0]["inlines"],
        u64::MAX
    );
}

#[test]
fn gcc_is_read_and_marked_approximate() {
    let folder = Folder::new();
    folder
        .run("inlines @inlining/gcc-inline-all.txt")
        .prints("approximate")
        .prints("function not inlinable");
    let id = id(
        &folder,
        "@inlining/gcc-inline-all.txt",
        &["int top(int, int)", "int wrapper(int)", "int costly(int)"],
    );
    folder
        .run(&format!("replay @inlining/gcc-inline-all.txt --force {id}"))
        .exits(2)
        .says("GCC has no inline replay");
    folder
        .write("r.bitstream", b"RMRK\0\0")
        .run("inlines r.bitstream")
        .exits(2)
        .says("r.bitstream: at offset 4: the bitstream remarks are cut off or damaged");
}

#[test]
fn blocking_an_inherited_inline_writes_every_line_and_can_be_undone_later() {
    let folder = Folder::new();
    let norm = id(
        &folder,
        REMARKS,
        &["top(int, int)", "distance(int, int)", "norm(int, int)"],
    );
    assert_eq!(
        folder.json(&format!("replay {REMARKS} --block {norm} --write r"))["flags"],
        serde_json::json!([
            "-mllvm",
            format!(
                "-cgscc-inline-replay={}",
                folder.path("").canonicalize().unwrap().join("r").display()
            )
        ])
    );
    let lines = "replay: '_ZL4normii' will not be inlined into '_Z8distanceii' at callsite distance:1:10;\n\
                 replay: '_ZL4normii' will not be inlined into '_Z3topii' at callsite distance:1:10 @ top:1:11;\n";
    assert_eq!(folder.read("r"), lines);
    folder.run(&format!("replay {REMARKS} --lint r")).exits(0);
    folder
        .run(&format!("replay {REMARKS} r --force {norm} --write r"))
        .exits(2)
        .says("never overwritten");
    folder
        .run(&format!("replay {REMARKS} r --force {norm} --write undone"))
        .exits(0);
    assert_eq!(folder.read("undone"), "");
    let forced = id(&folder, REMARKS, &["top(int, int)", "forced(int)"]);
    folder
        .run(&format!("replay {REMARKS} --block {forced}"))
        .prints("always_inline");
}

#[test]
fn llvm_lint_names_each_line() {
    let folder = Folder::new();
    folder.write(
        "r",
        "# comment\n\
        x: '_Z6costlyi' inlined into '_Z3topii' at callsite _Z3topii:2:8;\n\
        x: '_Z6forcedi' will not be inlined into '_Z3topii' at callsite top:4:8;\n\
        x: '_ZL4normii' will not be inlined into '_Z3topii' at callsite distance:1:10 @ top:1:11;\n\
        x: 'f' inlined into 'g' at callsite pick<';'>:0:58;\n\
        x: 'f' inlined into 'top' at callsite top:1:1;\n\
        x: '_Z6pinnedi' will not be inlined into '_Z3topii' at callsite top:3:8;\n\
        x: '_Z6pinnedi' inlined into '_Z3topii' at callsite top:3:8;\n",
    );
    let findings = folder
        .run(&format!("replay {REMARKS} --lint r --format json"))
        .exits(1)
        .json();
    let expected = [
        "1 refused",
        "2 no-match",
        "3 always-inline",
        "4 inherited",
        "5 semicolon",
        "6 no-caller",
        "7 overridden",
    ];
    assert_eq!(cells(&findings["findings"], "line cause"), expected);
    folder
        .run("replay --lint r")
        .exits(1)
        .prints("Comments are not allowed");
}

#[test]
fn a_step_flags_the_breadth_first_last_inline() {
    let folder = Folder::new();
    let root = &folder.json(&format!("inlines {DUMP} --function Root"))["functions"][0];
    assert_eq!(
        cells(&root["children"], "depth_first breadth_first"),
        ["1 1", "5 2", "6 3"]
    );
    folder
        .run(&format!(
            "replay {DUMP} --function Root --series --write k.xml"
        ))
        .exits(0)
        .prints("COMPlus_JitInlinePolicyReplay=1");
    let flags = |name: &str| {
        folder
            .read(name)
            .split("<CollectData>")
            .skip(1)
            .map(|rest| rest[..1].to_owned())
            .collect::<String>()
    };
    assert_eq!(
        ["k0.xml", "k1.xml", "k4.xml", "k6.xml"].map(flags),
        ["", "1", "0100", "001000"]
    );
    (0..=6).for_each(|step| {
        drop(
            folder
                .run(&format!("replay {DUMP} --lint k{step}.xml"))
                .exits(0),
        )
    });
    folder
        .run(&format!("replay {DUMP} --function Root --step 7"))
        .exits(2)
        .says("has 6 inlines");

    let [first, second] = [0, 1].map(|index| root["children"][index]["id"].as_str().unwrap());
    folder
        .run(&format!(
            "replay {DUMP} k4.xml --target {second} --write moved.xml"
        ))
        .exits(0);
    assert_eq!(flags("moved.xml"), "0010");
    folder
        .run(&format!("replay {DUMP} --target {first} --target {second}"))
        .exits(2)
        .says("two targets");
    let dump = std::fs::read_to_string(data("inlining/coreclr-2016.xml")).unwrap();
    folder
        .write("twins.xml", dump.replace("<Offset>14<", "<Offset>6<"))
        .run(&format!("replay twins.xml --target {second}"))
        .exits(2)
        .says("sibling");
}

#[test]
fn coreclr_lint_follows_the_jits_reader() {
    let folder = Folder::new();
    folder
        .run(&format!(
            "replay {DUMP} --function Root --step 4 --write good.xml"
        ))
        .exits(0);
    for (from, to, cause) in [
        ("<CollectData>0", "<CollectData>1", "two-targets"),
        ("      <CollectData>0</CollectData>\n", "", "swallowed"),
        ("<Inline>", "<Inline CollectData=\"1\">", "attribute"),
        (
            "</Offset>\n",
            "</Offset>\n<Reason>x</Reason>\n",
            "flag-position",
        ),
        ("</Token>\n", "</Token>", "layout"),
        ("<Offset>6", "<Offset>7", "no-match"),
        ("100663302", "06000006", "radix"),
        ("<Inlines />", "<Inlines/>", "empty-tag"),
    ] {
        folder
            .write("bad.xml", folder.read("good.xml").replacen(from, to, 1))
            .run(&format!("replay {DUMP} --lint bad.xml"))
            .exits(1)
            .prints(cause);
    }
}

#[test]
fn with_the_text_tree_both_offsets_are_written() {
    let (folder, both) = (
        Folder::new(),
        "@inlining/coreclr-current.xml @inlining/coreclr-current.txt",
    );
    folder
        .run("replay @inlining/coreclr-current.xml --function Geometry --step 4")
        .exits(0)
        .prints("Load the JitDump text");
    folder
        .run("replay @inlining/coreclr-current.txt --function Geometry --step 4")
        .exits(2)
        .says("no hashes");
    folder
        .run(&format!(
            "replay {both} --function Geometry --step 4 --write k.xml"
        ))
        .exits(0);
    assert!(
        ["<Offset>11<", "<Offset>9<", "<Hash>015f4f09<"]
            .iter()
            .all(|text| folder.read("k.xml").contains(text))
    );
    folder.run(&format!("replay {both} --lint k.xml")).exits(0);
}

#[test]
fn data_has_names_and_its_change_from_the_step_before() {
    let (folder, dump) = (
        Folder::new(),
        std::fs::read_to_string(data("inlining/coreclr-2016.xml")).unwrap(),
    );
    let earlier = dump
        .replacen("<Inline>", "<Inline Success=\"false\">", 3)
        .replacen("<Inline Success=\"false\">", "<Inline>", 2);
    let report = folder
        .write("k5.xml", earlier.replace("<HotSize>210", "<HotSize>200"))
        .json(&format!("inlines {DUMP} k5.xml --function Root"));
    assert_eq!(
        row(
            &report["functions"][0]["children"][2]["data"],
            "name",
            "HotSize"
        ),
        &serde_json::json!({"name": "HotSize", "value": "210", "change": 10.0})
    );
}

#[test]
fn a_cut_off_dump_keeps_its_complete_methods() {
    let (folder, dump) = (
        Folder::new(),
        std::fs::read_to_string(data("inlining/coreclr-current.xml")).unwrap(),
    );
    let cut = dump[..dump.match_indices("<Inline>").nth(5).unwrap().0]
        .replace("  <JitTime>", "program says <hello>\n  <JitTime>");
    let run = folder
        .write("cut.xml", cut)
        .run("inlines cut.xml --format json")
        .exits(0)
        .says("is cut off");
    assert_eq!(run.json()["functions"][0]["inlines"], 5);
}

#[test]
#[ignore = "needs clang 22"]
fn clang_obeys_our_replay_files() {
    for debug in [
        "-gline-tables-only",
        "-gline-tables-only -fdebug-info-for-profiling",
    ] {
        let folder = Folder::new();
        let compile = format!("clang++-22 -O2 {debug} -S -emit-llvm $DATA/inlining/main.cpp");
        folder.shell(&format!(
            "{compile} -fsave-optimization-record -foptimization-record-file=r.yaml"
        ));
        for (option, path, callee, calls_left) in [
            (
                "--force",
                &["top(int, int)", "wrapper(int)", "costly(int)"][..],
                "@_Z6costlyi(",
                1,
            ),
            (
                "--force",
                &["top(int, int)", "pinned(int)"],
                "@_Z6pinnedi(",
                0,
            ),
            (
                "--block",
                &["top(int, int)", "distance(int, int)", "norm(int, int)"],
                "@_ZL4normii(",
                1,
            ),
        ] {
            let report = folder.json(&format!(
                "replay r.yaml {option} {} --write replay",
                id(&folder, "r.yaml", path)
            ));
            folder.run("replay r.yaml --lint replay").exits(0);
            let flags: Vec<_> = report["flags"]
                .as_array()
                .unwrap()
                .iter()
                .map(|flag| flag.as_str().unwrap())
                .collect();
            let top = folder
                .shell(&format!(
                    "{compile} {} -o - | sed -n '/^define.*@_Z3topii/,/^}}/p'",
                    flags.join(" ")
                ))
                .stdout;
            assert_eq!(
                top.matches(callee).count(),
                calls_left,
                "{option} {path:?} with {debug}"
            );
        }
    }
}

#[test]
#[ignore = "needs clang 22"]
fn sites_count_from_a_functions_name_wherever_its_brace_is() {
    let folder = Folder::new();
    let source = "void use(int);\nstatic void small(int n)\n{\n  use(n);\n}\n\
                  __attribute__((noinline)) void big(int n)\n{\n  use(n);\n}\n\
                  void both(int n)\n{\n  small(n);\n  big(n);\n}\nvoid only(int n)\n{\n  big(n);\n}\n";
    let compile = "clang-22 -O2 -g -S -emit-llvm a.c";
    folder.write("a.c", source).shell(&format!(
        "{compile} -fsave-optimization-record -foptimization-record-file=r.yaml"
    ));
    let [known, inferred] = ["both", "only"].map(|caller| id(&folder, "r.yaml", &[caller, "big"]));
    folder
        .run(&format!(
            "replay r.yaml --force {known} --force {inferred} --write replay"
        ))
        .exits(0);
    folder.run("replay r.yaml --lint replay").exits(0);
    let code = folder
        .shell(&format!(
            "{compile} -mllvm -cgscc-inline-replay=replay -o -"
        ))
        .stdout;
    assert!(
        !code.contains("call void @big"),
        "{}",
        folder.read("replay")
    );
}

#[test]
fn costs_that_end_at_the_threshold_are_not_ranked_as_near() {
    let folder = Folder::new();
    let misses = |cost: u32| -> String {
        let miss = |line| {
            format!(
                "a.c:{line}:3: remark: 'g' not inlined into 'f' because too costly to inline (cost={cost}, threshold=225) [-Rpass-missed=inline]\n"
            )
        };
        (1..=6).map(miss).collect()
    };
    folder
        .write("log", misses(230))
        .run("log")
        .prints("-inline-cost-full");
    folder
        .write("log", misses(900))
        .run("log")
        .prints("over its threshold by 675");
}

#[test]
fn the_bonus_of_a_last_call_is_put_in_words_and_stays_a_number_for_programs() {
    let folder = Folder::new();
    let remark = "a.c:9:3: remark: 'once' inlined into 'top' with (cost=-14955, threshold=337) \
                  at callsite top:1:3; [-Rpass=inline]\n";
    folder.write("a.log", remark);
    let run = folder.run("inlines a.log");
    assert!(!run.stdout.contains("14955"));
    run.prints("last call");
    let report = folder.json("inlines a.log");
    assert_eq!(report["functions"][0]["children"][0]["cost"], -14955);
}

#[test]
fn a_unit_is_named_for_its_source_file() {
    let report = Folder::new().json("inlines --demo --function run_query");
    assert_eq!(cells(&report["functions"], "source"), ["src/query.cpp"]);
}

#[test]
fn findings_prefer_the_projects_code_to_the_librarys() {
    let inline = |file: &str, callee: &str, caller: &str| {
        format!(
            "{file}:9:3: remark: '{callee}' inlined into '{caller}' with (cost=5, threshold=337) \
             at callsite {caller}:1:3; [-Rpass=inline]\n"
        )
    };
    let miss = |file: &str, caller: &str, cost: u32| {
        format!(
            "{file}:12:3: remark: 'big' not inlined into '{caller}' because too costly to inline \
             (cost={cost}, threshold=225) [-Rpass-missed=inline]\n"
        )
    };
    let header = "/usr/include/c++/12/vector";
    let log = [
        inline(header, "begin", "grow"),
        inline(header, "end", "grow"),
        miss(header, "grow", 230),
        inline("a.c", "small", "top"),
        miss("a.c", "top", 325),
    ];
    let folder = Folder::new();
    folder
        .write("a.log", log.concat())
        .run("a.log")
        .prints("Most inlined into: top, 1 call")
        .prints("Nearest miss: big in top, over its threshold by 100");
}

#[test]
fn a_part_of_a_method_that_gcc_split_off_is_demangled() {
    let folder = Folder::new();
    let line = "optimized:  Inlined int A::_ZN1A1fEi.part.0(int)/7 into int g()/3 which now has time 5.0 and size 9, net change of +4.\n";
    folder.write("a.log", line);
    folder
        .run("inlines a.log")
        .prints("A::f(int) [clone .part.0]");
}
