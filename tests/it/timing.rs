use crate::support::{Folder, cells, data, row};

#[test]
fn recursion_counts_once_and_flat_times_add_up() {
    let report = Folder::new().json("timing @timing/trace.json");
    assert_eq!(cells(&report["roots"], "unit clock total"), ["s wall 0.001"]);
    assert_eq!(cells(&report["timers"], "name flat cumulative count")[0], "InstantiateClass 0.00025 0.00025 2");
    assert_eq!(
        report["timers"].as_array().unwrap().iter().map(|timer| timer["flat_percent"].as_f64().unwrap()).sum::<f64>(),
        100.0
    );
    assert_eq!(cells(&report["totals"], "name cumulative count"), ["InstantiateClass 0.00026 3"]);
}

#[test]
fn details_are_normalised_unless_raw() {
    let folder = Folder::new();
    let header = |options: &str| {
        row(&folder.json(&format!("timing @timing/trace.json --by detail {options}"))["timers"], "name", "Source")["detail"].clone()
    };
    assert_eq!([header(""), header("--raw-names")], ["fib.h", "./src/../fib.h"]);
}

#[test]
fn a_function_has_its_optimizer_and_code_generator_time() {
    let report = Folder::new().json("timing @timing/trace.json --view functions");
    assert_eq!(cells(&report["functions"], "name time optimizer code_generator"), ["fib(int) 0.0003 0.0001 0.0002"]);
}

#[test]
fn a_build_adds_up_and_a_cut_off_trace_is_left_out_whole() {
    let (folder, trace) = (Folder::new(), std::fs::read(data("timing/trace.json")).unwrap());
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
    assert_eq!(cells(&old["timers"], "name flat cumulative count")[0], "linearScan 0.054229 0.059751 null");
    let threads = folder.json("timing @timing/subzero-2016.txt");
    assert_eq!(threads["total"], 0.288027, "the per-function dump is not added");
    let functions = folder.json("timing @timing/subzero-2016.txt --by function");
    assert_eq!(cells(&functions["timers"], "name flat cumulative")[0], "Function8 0.014084 null");
}

#[test]
fn a_subzero_excerpt_leaves_unknown_what_it_does_not_say() {
    let folder = Folder::new();
    folder.write(
        "paste",
        "All - Cumulative times:\n    2.000000 (99.0%): [  1] main\n    1.500000 (70.0%): [  2] main.parse.lex\n...\n",
    );
    let run = folder.run("timing paste --format json").exits(0).says("incomplete");
    assert_eq!(
        cells(&run.json()["timers"], "name flat cumulative"),
        ["main null 2.0", "lex null 1.5", "parse null 1.5"]
    );
}
