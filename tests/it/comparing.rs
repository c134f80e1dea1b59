use serde_json::{Value, json};

use crate::support::{Folder, cells, row};

/// A `.su` file of `PLACE:NAME BYTES` items.
fn stack_usage(items: &str) -> String {
    items
        .split(", ")
        .map(|item| item.rsplit_once(' ').unwrap())
        .map(|(name, bytes)| format!("{name}\t{bytes}\tstatic\n"))
        .collect()
}

/// A model-written trace: a header with its time in milliseconds, within 100 ms of other work.
fn trace(header: &str, milliseconds: u32, instantiations: u32) -> String {
    let event = |thread: u32, name: &str, time: u32, args: Value| json!({"ph": "X", "pid": 1, "tid": thread, "ts": 0, "dur": time * 1000, "name": name, "args": args});
    let events = [
        event(1, "Source", milliseconds, json!({"detail": header})),
        event(1, "ExecuteCompiler", 100 + milliseconds, json!({})),
        event(
            2,
            "Total Source",
            milliseconds,
            json!({"count": instantiations, "avg ms": 1}),
        ),
    ];
    json!({"traceEvents": events}).to_string()
}

#[test]
fn frames_are_ranked_by_their_change_and_keep_their_earlier_values() {
    let folder = Folder::new();
    folder.write(
        "old.su",
        stack_usage("a.c:1:1:kept 900, a.c:5:1:shrinks 104, a.c:9:1:goes 16"),
    );
    folder.write(
        "new.su",
        stack_usage("a.c:3:1:kept 900, a.c:7:1:shrinks 0, a.c:11:1:comes 40"),
    );
    let rows = &folder.json("frames new.su --baseline old.su")["frames"];
    assert_eq!(
        cells(rows, "name status bytes change"),
        [
            "shrinks changed 0 -104",
            "comes added 40 40",
            "goes removed null -16",
            "kept same 900 0"
        ]
    );
    assert_eq!(
        (
            &rows[0]["baseline"]["bytes"],
            &rows[0]["baseline"]["location"]
        ),
        (&json!(104), &json!("a.c:5:1"))
    );
    assert_eq!(rows[1]["baseline"]["bytes"], Value::Null);
    let table = folder
        .run("frames new.su --baseline old.su")
        .exits(0)
        .prints("104 → 0")
        .prints("1 changed, 1 added, 1 removed");
    assert!(!table.stdout.contains("kept"));
    folder
        .run("frames new.su --baseline old.su --format csv --sort baseline.bytes --top 1")
        .prints(",baseline.bytes,")
        .prints("\nsame,0,900,kept");
    assert_eq!(
        cells(
            &folder.json("search shrinks new.su --baseline old.su")["hits"],
            "status value"
        ),
        ["changed 0"]
    );
}

#[test]
fn rows_match_without_lines_clone_numbers_hashes_or_the_builds_folder() {
    let folder = Folder::new();
    let build = |root: &str, line: u32, hash: char| {
        let hash = String::from(hash).repeat(16);
        stack_usage(&format!(
            "{root}/net/util.c:{line}:1:init 8, {root}/disk/util.c:{line}:1:init 16, {root}/a.c:{line}:1:pack 24, \
             {root}/a.c:{line}:1:pack.constprop.{line} 32, {root}/a.c:{line}:1:send.lto_priv.{line} 40, \
             {root}/main.rs:{line}:1:_ZN3app4main17h{hash}E 48"
        ))
    };
    folder
        .write("old/a.su", build("/ci/build-1", 3, 'a'))
        .write("new/a.su", build("/home/second try", 20, 'b'));
    assert_eq!(
        cells(
            &folder.json("frames new --baseline old")["frames"],
            "status"
        ),
        ["same"; 6]
    );
}

#[test]
fn statics_of_one_name_are_compared_each_with_its_own() {
    let folder = Folder::new();
    folder.write(
        "old.su",
        stack_usage("a.c:1:1:init 8, b.c:1:1:init 64, gone.c:1:1:init 32, x.c:1:1:moves 4"),
    );
    folder.write(
        "new.su",
        stack_usage("a.c:1:1:init 72, b.c:1:1:init 64, y.c:1:1:moves 4"),
    );
    let rows = &folder.json("frames new.su --baseline old.su")["frames"];
    assert_eq!(
        cells(rows, "location status change"),
        [
            "a.c:1:1 changed 64",
            "gone.c:1:1 removed -32",
            "b.c:1:1 same 0",
            "y.c:1:1 same 0"
        ]
    );
}

#[test]
fn a_baseline_within_the_named_folder_is_no_part_of_the_present_build() {
    let folder = Folder::new();
    folder
        .write("old/a.su", stack_usage("a.c:1:1:f 8"))
        .write("a.su", stack_usage("a.c:1:1:f 24"));
    assert_eq!(
        cells(&folder.json("frames . --baseline old")["frames"], "change"),
        ["16"]
    );
    assert_eq!(
        cells(
            &folder.json("frames old --baseline old")["frames"],
            "status"
        ),
        ["same"]
    );
    folder
        .run("frames . --baseline old -o old/a.su")
        .exits(2)
        .says("never overwritten");
}

#[test]
fn a_depth_comes_with_its_old_and_its_new_path() {
    let folder = Folder::new();
    let main = &folder.json("depth --demo-baseline --root main")["roots"][0];
    assert_eq!(
        cells(&main["path"], "name")[1],
        "answer_queries(Index const&, int)"
    );
    assert_eq!(
        cells(&main["baseline"]["path"], "name")[1],
        "import_notes(Index&, int)"
    );
    folder
        .run("depth --demo-baseline")
        .prints("1,936 → 4,528")
        .prints("  rank_notes");
    assert_eq!(
        cells(
            &folder.json("depth --demo-baseline --root capped")["roots"],
            "status"
        ),
        ["added"]
    );
}

#[test]
fn a_warning_that_is_gone_is_not_reported_rather_than_removed() {
    let folder = Folder::new();
    let warning = |name: &str| {
        format!(
            "a.c:1:5: warning: stack frame size (2056) exceeds limit (1024) in '{name}' [-Wframe-larger-than]\n"
        )
    };
    folder
        .write("both.log", warning("one") + &warning("two"))
        .write("one.log", warning("one"))
        .write("clean.log", "cc -c a.c\n");
    let rows = |line: &str| cells(&folder.json(line)["frames"], "name status change");
    assert_eq!(
        rows("frames one.log --baseline both.log"),
        ["two not-reported null", "one same 0"]
    );
    assert_eq!(
        rows("frames clean.log --baseline one.log"),
        ["one not-reported null"]
    );
    assert_eq!(
        rows("frames one.log --baseline clean.log"),
        ["one added null"]
    );
    folder
        .run("frames one.log --baseline both.log")
        .prints("1 not reported");
    folder
        .run("frames one.log --baseline clean.log --max-growth 64")
        .exits(1)
        .says("one: bytes new → 2,056");
}

#[test]
fn a_baseline_of_another_kind_or_unit_is_refused() {
    let folder = Folder::new();
    folder
        .run("frames @frames/gcc.su --baseline @timing/trace.json")
        .exits(2)
        .says("holds nothing for Frames, only time-trace");
    folder
        .run("@frames/gcc.su --baseline @timing/trace.json")
        .exits(2)
        .says("cannot compare");
    folder
        .run("timing @timing/trace.json --baseline @timing/stacks.folded")
        .exits(2)
        .says("samples from folded stacks, and this build wall time");
    folder
        .run("timing @timing/trace.json --baseline @timing/gcc.log")
        .exits(2)
        .says("wall time from GCC");
    folder
        .run("inlines @inlining/rpass.txt --baseline @inlining/gcc-inline-all.txt")
        .exits(2)
        .says("GCC's decisions");
    folder
        .run("depth @frames/logger/logger.ci --baseline @frames/logger/logger.su")
        .exits(2)
        .says("knows no calls");
    folder
        .run("frames @frames/gcc.su --baseline missing")
        .exits(2)
        .says("missing: no such file");
    folder
        .run("frames @frames/gcc.su --baseline @frames/clang.su")
        .exits(0)
        .prints("return address");
    folder
        .write("empty.su", "")
        .run("frames empty.su --baseline @frames/gcc.su")
        .exits(0)
        .prints("removed");
}

#[test]
fn contexts_that_stopped_matching_or_changed_temperature_come_first() {
    let folder = Folder::new();
    let contexts = &folder.json("matches --demo-baseline")["contexts"];
    assert_eq!(
        cells(contexts, "status")[..3],
        ["changed", "changed", "same"]
    );
    let journal = row(contexts, "name", "reserve_journal()");
    assert_eq!(
        (&journal["baseline"]["matched"], &journal["matched"]),
        (&json!(true), &json!(false))
    );
    // The baseline is a profile alone, and borrows the IR.
    let lives_briefly = |line: &str| {
        line.split_once("TotalLifetime:")
            .map_or(line.into(), |(indent, _)| {
                format!("{indent}TotalLifetime: 1")
            })
    };
    let profile = std::fs::read_to_string(crate::support::data("memprof/profile.yaml")).unwrap();
    folder.write(
        "short.yaml",
        profile
            .lines()
            .map(|line| lives_briefly(line) + "\n")
            .collect::<String>(),
    );
    folder
        .run("matches @memprof/profile.yaml @memprof/module.ll --baseline short.yaml")
        .exits(0)
        .prints("notcold → cold")
        .prints("has no IR");
}

#[test]
fn a_flipped_inline_is_found_and_can_be_replayed_back() {
    let folder = Folder::new();
    let functions = &folder.json("inlines --demo-baseline")["functions"];
    let call = row(
        &row(functions, "name", "rank_notes(Postings const&)")["children"],
        "name",
        "capped(int, int)",
    );
    assert_eq!(
        (
            &call["baseline"]["inlined"],
            &call["inlined"],
            &call["status"]
        ),
        (&json!(true), &json!(false), &json!("changed"))
    );
    assert_eq!(cells(functions, "flips")[..3], ["1", "1", "0"]);
    assert_eq!(
        cells(
            &folder.json("inlines --demo-baseline --view calls --top 2")["calls"],
            "name"
        ),
        ["capped(int, int)"; 2]
    );
    folder
        .run("replay --demo-baseline --write back.txt")
        .exits(0);
    assert_eq!(
        folder
            .read("back.txt")
            .matches("'_ZL6cappedii' inlined into")
            .count(),
        2
    );
}

#[test]
fn every_view_of_a_build_is_the_same_as_itself() {
    let folder = Folder::new();
    let demo = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/demo/build");
    folder.shell(&format!("cp -r {demo} one; cp -r {demo} other"));
    for pane in ["sources", "frames", "matches", "graph", "inlines", "timing"] {
        let refusal = folder.run(&format!("{pane} one --view none")).stderr;
        let views = refusal
            .trim()
            .split_once("choose from ")
            .unwrap()
            .1
            .split(", ");
        let uncompared = ["dashboard", "findings", "replay", "cuts", "idle", "targets"];
        for view in views.filter(|view| !uncompared.contains(view)) {
            let printed = folder
                .run(&format!(
                    "{pane} one --baseline other --view {view} --format csv"
                ))
                .exits(0)
                .stdout;
            assert!(printed.starts_with("status,"), "{pane} {view}");
            assert_eq!(
                printed
                    .lines()
                    .skip(1)
                    .find(|line| !line.starts_with("same,")),
                None,
                "{pane} {view}"
            );
        }
    }
}

#[test]
fn cpu_time_is_preferred_where_both_sides_have_it() {
    let folder = Folder::new();
    let clock =
        |options: &str| folder.json(&format!("timing @timing/gcc.log {options}"))["clock"].clone();
    assert_eq!(
        [
            clock(""),
            clock("--baseline @timing/gcc.log"),
            clock("--baseline @timing/gcc.log --clock wall")
        ],
        ["wall", "cpu", "wall"]
    );
}

#[test]
fn earlier_runs_give_a_noise_floor() {
    let folder = Folder::new();
    for (run, milliseconds) in [("one", 500), ("two", 750), ("usual", 600), ("slow", 1400)] {
        folder.write(
            &format!("{run}/a.json"),
            trace(&format!("/ci/{run}/gen/a.h"), milliseconds, 7),
        );
    }
    folder
        .run("timing usual --baseline two --view totals")
        .prints("changed")
        .prints("No count has changed");
    let header = |present: &str| {
        folder.json(&format!(
            "timing {present} --run one --run two --view headers"
        ))["headers"]
            .clone()
    };
    assert_eq!(cells(&header("usual"), "status"), ["same"]);
    assert_eq!(
        (
            cells(&header("slow"), "status step"),
            &header("slow")[0]["noise"]["cumulative"]
        ),
        (vec!["changed slow".to_owned()], &json!(0.25))
    );
    folder
        .run("timing usual --run two --run one --max-growth 1%")
        .exits(0);
    folder
        .run("timing usual --run two --run one --max-growth total=1%")
        .exits(0);
    folder
        .run("timing usual --baseline one --max-growth total=1%")
        .exits(1)
        .says("total 600.0 ms → 700.0 ms");
    folder
        .run("timing slow --run one --run two --max-growth 200ms")
        .exits(1)
        .says("ExecuteCompiler");
    folder
        .write("more/a.json", trace("a.h", 500, 9))
        .run("timing more --run one --run two --view flat")
        .prints("7 → 9");
}

#[test]
fn a_series_shows_where_each_row_stepped() {
    let folder = Folder::new();
    for (run, bytes) in [("8", 16), ("9", 16), ("10", 112), ("11", 112)] {
        folder.write(
            &format!("nightly/build-{run}.su"),
            stack_usage(&format!("a.c:1:1:grows {bytes}, a.c:2:1:steady 200")),
        );
    }
    let rows = &folder.json("frames --runs nightly")["frames"];
    assert_eq!(
        cells(rows, "name series step"),
        [
            "grows [16,16,112,112] nightly/build-10.su",
            "steady [200,200,200,200] null"
        ]
    );
    folder
        .run("frames --runs nightly")
        .prints("▂▂██   build-10.su");
}

#[test]
fn growth_beyond_a_threshold_exits_1() {
    let folder = Folder::new();
    folder
        .write(
            "old.su",
            stack_usage("a.c:1:1:large 1000, a.c:2:1:falls 500"),
        )
        .write(
            "new.su",
            stack_usage("a.c:1:1:large 1100, a.c:3:1:small 16"),
        );
    let run = |options: &str| {
        folder.run(&format!(
            "frames new.su --baseline old.su --max-growth {options}"
        ))
    };
    run("100").exits(0);
    run("99").exits(1).says("large: bytes 1,000 → 1,100");
    run("10%").exits(1).says("small: bytes new → 16");
    run("bytes=9%+16").exits(0);
    run("20 --filter small").exits(0);
    run("99 --top 0 --format json").exits(1);
    run("99 --format markdown")
        .exits(1)
        .prints("- **Failed:** `large")
        .prints("| changed | +100 | 1,000 → 1,100 | `large` |");
    run("size=8").exits(2).says("choose from bytes");
    run("2ms").exits(2).says("is a time");
    run("lots").exits(2).says("10%+64");
    folder
        .run("frames new.su --max-growth 8")
        .exits(2)
        .says("--baseline");
    folder
        .run("frames --demo-baseline --max-growth depth=1K --filter ^main")
        .exits(1)
        .says("main: depth 1,936 → 4,528");
}

/// A model-written `.ci` file of one function.
fn call_graph(bytes: u32, qualifier: &str) -> String {
    format!(
        "graph: {{ title: \"a.c\"\nnode: {{ title: \"f\" label: \"f\\na.c:1:1\\n{bytes} bytes ({qualifier})\" }}\n}}\n"
    )
}

#[test]
fn a_depth_that_lost_its_bound_has_not_fallen() {
    let folder = Folder::new();
    folder
        .write("old.ci", call_graph(552, "static"))
        .write("new.ci", call_graph(96, "dynamic"));
    assert_eq!(
        cells(
            &folder.json("depth new.ci --baseline old.ci")["roots"],
            "status change"
        ),
        ["changed null"]
    );
    folder
        .run("depth new.ci --baseline old.ci --max-growth 1K")
        .exits(1)
        .says("552 → at least 96 is no longer bounded");
    folder
        .run("frames new.ci --baseline old.ci --view calls --max-growth 1K")
        .exits(1)
        .says("no longer bounded");
    folder
        .run("depth new.ci --baseline new.ci --max-growth 0")
        .exits(0);
    folder.run("functions new.ci").prints("or more");
}

#[test]
fn files_of_one_name_are_told_apart_by_the_folders_they_were_compiled_in() {
    let folder = Folder::new();
    for (unit, bytes) in [
        ("old/net", 128),
        ("old/fs", 2016),
        ("new/net", 2016),
        ("new/fs", 128),
    ] {
        folder.write(
            &format!("{unit}/util.su"),
            stack_usage(&format!("util.c:1:1:init {bytes}")),
        );
    }
    let rows = &folder.json("frames new --baseline old --sort bytes")["frames"];
    assert_eq!(
        cells(rows, "source change"),
        ["new/net/util.su 1888", "new/fs/util.su -1888"]
    );
    folder
        .run("frames new --baseline old --view calls --max-growth bytes=0")
        .exits(1);
    assert_eq!(
        cells(
            &folder.json("function fs/util.c:init new")["frames"],
            "bytes shared"
        ),
        ["128 false"]
    );
}

#[test]
fn flips_can_be_limited() {
    Folder::new()
        .run("inlines --demo-baseline --max-growth flips=0")
        .exits(1)
        .says("flips 0 →");
}

#[test]
fn contexts_are_paired_with_those_of_their_own_dot() {
    let report = Folder::new()
        .json("graph @graph/module.ll --baseline @graph/ccg.postbuild.dot --view allocations");
    for allocation in report["allocations"].as_array().unwrap() {
        for context in allocation["children"].as_array().unwrap() {
            assert_eq!(context["context_id"], context["baseline"]["context_id"]);
        }
    }
}

#[test]
#[ignore = "drives rustc"]
fn rusts_codegen_units_are_no_source_files() {
    let folder = Folder::new();
    let program = "#[inline(never)] fn fill<const N: usize>() { std::hint::black_box([0u8; N]); }\n\
                   fn main() { fill::<100>(); fill::<900>(); }\n";
    for build in ["old", "new"] {
        folder.write(&format!("{build}/app.rs"), program);
        folder.shell(&format!(
            "cd {build}; rustc -O $(passlens flags rustc) -Cmetadata={build} app.rs 2> log"
        ));
    }
    folder
        .run("frames new --baseline old --max-growth 0")
        .exits(0)
        .prints("No change");
    assert_eq!(
        folder.json("function app::main new")["frames"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
}

#[test]
fn of_equal_calls_in_several_units_the_one_that_went_is_removed() {
    let call = "--- !Passed\nPass: inline\nName: Inlined\nDebugLoc: { File: f.h, Line: 3, Column: 5 }\n\
                Function: f\nArgs:\n  - Callee: g\n  - String: ' inlined into '\n  - Caller: f\n...\n";
    for gone in ["a", "b", "c"] {
        let folder = Folder::new();
        for unit in ["a", "b", "c"] {
            folder.write(&format!("old/{unit}.opt.yaml"), call);
            if unit != gone {
                folder.write(&format!("new/{unit}.opt.yaml"), call);
            }
        }
        let report = folder.json("inlines new --baseline old");
        let removed = row(&report["functions"], "status", "removed");
        assert_eq!(removed["baseline"]["unit"], format!("old/{gone}.opt.yaml"));
    }
}
