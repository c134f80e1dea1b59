use crate::support::{Folder, cells, data, row};

#[test]
fn recursion_counts_once_and_flat_times_add_up() {
    let report = Folder::new().json("timing @timing/trace.json");
    assert_eq!(
        cells(&report["roots"], "unit clock total"),
        ["s wall 0.001"]
    );
    assert_eq!(
        cells(&report["timers"], "name flat cumulative count")[0],
        "InstantiateClass 0.00025 0.00025 2"
    );
    assert_eq!(
        report["timers"]
            .as_array()
            .unwrap()
            .iter()
            .map(|timer| timer["flat_percent"].as_f64().unwrap())
            .sum::<f64>(),
        100.0
    );
    assert_eq!(
        cells(&report["totals"], "name cumulative count"),
        ["InstantiateClass 0.00026 3"]
    );
}

#[test]
fn details_are_normalised_unless_raw() {
    let folder = Folder::new();
    let header = |options: &str| {
        row(
            &folder.json(&format!("timing @timing/trace.json --by detail {options}"))["timers"],
            "name",
            "Source",
        )["detail"]
            .clone()
    };
    assert_eq!(
        [header(""), header("--raw-names")],
        ["fib.h", "./src/../fib.h"]
    );
}

#[test]
fn a_function_has_its_optimizer_and_code_generator_time() {
    let report = Folder::new().json("timing @timing/trace.json --view functions");
    assert_eq!(
        cells(&report["functions"], "name time optimizer code_generator"),
        ["fib(int) 0.0003 0.0001 0.0002"]
    );
}

#[test]
fn a_build_adds_up_and_a_cut_off_trace_is_left_out_whole() {
    let (folder, trace) = (
        Folder::new(),
        std::fs::read(data("timing/trace.json")).unwrap(),
    );
    folder
        .write("a/x.json", &trace)
        .write("b/x.json", &trace)
        .write("b/cut.json", &trace[..900])
        .write("b/empty.json", "");
    let run = folder
        .run("timing . --format json")
        .exits(0)
        .says("cut.json:1: the trace is cut off")
        .says("empty.json: empty");
    assert_eq!(run.json()["total"], 0.002);
    folder.run("timing b/cut.json").exits(2);
}

#[test]
fn subzero_dumps_keep_their_printed_numbers() {
    let folder = Folder::new();
    let old = folder.json("timing @timing/subzero-2014.txt");
    assert_eq!(
        cells(&old["timers"], "name flat cumulative count")[0],
        "linearScan 0.054229 0.059751 null"
    );
    let threads = folder.json("timing @timing/subzero-2016.txt");
    assert_eq!(
        threads["total"], 0.288027,
        "the per-function dump is not added"
    );
    let functions = folder.json("timing @timing/subzero-2016.txt --by function");
    assert_eq!(
        cells(&functions["timers"], "name flat cumulative")[0],
        "Function8 0.014084 null"
    );
}

#[test]
fn a_subzero_excerpt_leaves_unknown_what_it_does_not_say() {
    let folder = Folder::new();
    folder.write(
        "paste",
        "All - Cumulative times:\n    2.000000 (99.0%): [  1] main\n    1.500000 (70.0%): [  2] main.parse.lex\n...\n",
    );
    let run = folder
        .run("timing paste --format json")
        .exits(0)
        .says("incomplete");
    let mut timers = cells(&run.json()["timers"], "name flat cumulative");
    timers.sort();
    assert_eq!(timers, ["lex null 1.5", "main null 2.0", "parse null 1.5"]);
}

#[test]
fn gcc_rows_are_flat_or_cumulative_and_never_both() {
    let folder = Folder::new();
    let report = "Time variable   usr   sys   wall   GGC
 phase parsing     :   1.00 ( 50%)   0.25 ( 50%)1200.00 ( 60%)  2712k ( 16%)
 phase setup       :   1.00 ( 50%)   0.25 ( 50%) 800.00 ( 40%)     0  (  0%)
 |name lookup      :   0.10 (  5%)   0.00 (  0%)   9.00 (  1%)     0  (  0%)
 tree eh           :   2.00 (100%)   0.50 (100%)2000.00 (100%)     0  (  0%)
 `- tree eh        :   0.10 (  5%)   0.00 (  0%)   5.00 (  1%)     0  (  0%)
 TOTAL             :   2.00          0.50       2000.00           16M\n";
    let timers = cells(
        &folder.write("log", report).json("timing log")["timers"],
        "name flat cumulative",
    );
    assert_eq!(
        timers,
        [
            "tree eh 2000.0 null",
            "phase parsing null 1200.0",
            "phase setup null 800.0",
            "|name lookup null 9.0"
        ]
    );
    assert_eq!(
        cells(
            &folder.json("timing log --clock cpu")["roots"],
            "clock total"
        ),
        ["cpu 2.5"]
    );
    let units = cells(
        &folder.json("timing @timing/gcc.log --view units")["units"],
        "name",
    );
    assert!(
        units.len() == 2
            && units
                .iter()
                .any(|name| name.starts_with("src/query.cpp in ")),
        "{units:?}"
    );
}

#[test]
fn llvm_groups_nest_and_analyses_stand_aside() {
    let folder = Folder::new();
    for (input, stage, selection) in [
        (
            "clang.txt",
            "Machine code generation",
            "X86 DAG->DAG Instruction Selection",
        ),
        ("clang.json", "codegen", "x86-isel"),
    ] {
        let report = folder.json(&format!("timing @timing/{input} --view tree"));
        assert!(
            row(
                &row(&report["tree"], "name", stage)["children"],
                "name",
                selection
            )["children"]
                .as_array()
                .unwrap()
                .len()
                > 5
        );
        row(
            &row(&report["tree"], "name", "Timers that overlap others")["children"],
            "name",
            "DominatorTreeAnalysis",
        );
        let shares: f64 = folder.json(&format!("timing @timing/{input}"))["timers"]
            .as_array()
            .unwrap()
            .iter()
            .filter_map(|timer| timer["flat_percent"].as_f64())
            .sum();
        assert!((shares - 100.0).abs() < 3.0, "{shares}");
    }
}

#[test]
fn rustc_and_mlir_say_only_what_they_know() {
    let folder = Folder::new();
    let rustc = folder.json("timing @timing/rustc.log");
    assert_eq!(
        (
            &rustc["total"],
            cells(&rustc["timers"], "name flat cumulative")[0].as_str()
        ),
        (&1.806.into(), "codegen_crate null 0.745")
    );
    row(
        &row(
            &folder.json("timing @timing/rustc.log --view tree")["tree"],
            "name",
            "link",
        )["children"],
        "name",
        "link_crate",
    );
    let mlir = folder.json("timing @timing/mlir.txt");
    assert_eq!(
        row(&mlir["timers"], "name", "'func.func' Pipeline")["flat"],
        0.0006
    );
    assert_eq!(
        folder.json("timing @timing/mlir.json")["timers"]
            .as_array()
            .unwrap()
            .len(),
        13
    );
}

#[test]
fn different_units_stay_separate_roots() {
    let report = Folder::new().json("timing @timing/stacks.folded @timing/trace.json");
    assert_eq!(
        cells(&report["roots"], "producer unit total"),
        ["clang trace s 0.001", "folded stacks samples 850"]
    );
    assert!(report["total"].is_null() && report["unit"].is_null());
}

#[test]
fn folded_stacks_survive_a_round_trip() {
    let folder = Folder::new();
    folder
        .run("timing @timing/trace.json --format folded -o out.folded")
        .exits(0);
    assert!(
        folder
            .read("out.folded")
            .contains("ExecuteCompiler;Frontend;Source fib.h;InstantiateClass Fib<2> 150\n")
    );
    assert_eq!(folder.json("timing out.folded")["total"], 1000);
}

#[test]
fn headers_templates_and_passes_take_the_blame() {
    let (folder, trace) = (
        Folder::new(),
        std::fs::read(data("timing/trace.json")).unwrap(),
    );
    folder.write("a.json", &trace).write("b.json", &trace);
    let rows = |view: &str, keys: &str| {
        cells(
            &folder.json(&format!("timing . --view {view}"))[view.split(' ').next().unwrap()],
            keys,
        )
    };
    assert_eq!(
        rows("headers", "name cumulative flat count unit_count"),
        ["fib.h 0.0008 0.0003 2 2"]
    );
    assert_eq!(
        rows("templates", "name cumulative count units"),
        [r#"Fib<> 0.0005 4 ["./a.json","./b.json"]"#],
        "nested instances count once"
    );
    assert_eq!(
        rows("passes --unit a.json", "name stage cumulative"),
        [
            "Greedy Register Allocator codegen 0.00015",
            "InstCombinePass optimizer 0.0001"
        ]
    );
    assert_eq!(
        rows("tree --within fib", "name cumulative flat"),
        ["ExecuteCompiler 0.0006 0.0"]
    );
    assert_eq!(
        rows("callers --timer InstantiateClass", "name cumulative")[0],
        "Callers of InstantiateClass 0.0005"
    );
    assert_eq!(
        rows("bottom-up --by timer", "name time")[0],
        "InstantiateClass 0.0005"
    );
    folder
        .run("timing . --unit json")
        .exits(2)
        .says("could be any of");
}

#[test]
fn mlirs_json_reads_the_same_after_a_formatter() {
    let written = std::fs::read_to_string(crate::support::data("timing/mlir.json")).unwrap();
    let (folder, value) = (
        Folder::new(),
        serde_json::from_str::<serde_json::Value>(&written).unwrap(),
    );
    let clean = folder.write("input", written).json("timing input");
    assert_eq!(
        folder
            .write("input", format!("{value:#}"))
            .json("timing input"),
        clean
    );
    assert_eq!(
        folder
            .write("input", format!("{value}"))
            .json("timing input"),
        clean
    );
}

#[test]
fn a_large_trace_reads_the_same_in_runs_as_whole() {
    let event = |n: u32| {
        let (start, detail) = (n * 10, n % 700);
        format!(
            r#"{{"pid":1,"tid":1,"ts":{start},"ph":"X","dur":7,"name":"P","args":{{"detail":"a,{{\"pid\":{detail}"}}}}"#
        )
    };
    let events: Vec<String> = (0..15_000).map(event).collect();
    let trace = format!(r#"{{"traceEvents":[{}]}}"#, events.join(","));
    assert!(trace.len() > 1 << 20);
    let folder = Folder::new();
    let run = |text: &str, command: &str| folder.write("a.json", text).run(command);
    let timers = "timing a.json --by detail --format csv";

    let in_runs = run(&trace, timers).exits(0).stdout;
    assert_eq!(in_runs.lines().count(), 701);
    assert_eq!(in_runs, run(&format!(" {trace}"), timers).stdout);
    assert_eq!(
        run(&trace, "timing a.json --format json").json()["total"],
        0.105
    );
    assert_eq!(
        run(&trace.repeat(2), "timing a.json --format json").json()["total"],
        0.21
    );
    run(&trace[..trace.len() - 50], timers).says("cut off");
    run(&trace[..=trace.rfind(",{\"pid\":1,").unwrap()], timers).says("cut off");
    run(&trace.replacen("\"dur\":7,", "", 1), timers).says("lack their start, length or end: 1");
    run(
        &format!("{trace}\na.c:1:1:f\t48\tstatic\n"),
        "frames a.json",
    )
    .prints("48");
}
