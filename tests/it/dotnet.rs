//! Traces and phase timers of the shipping .NET runtime. The fixtures are .NET 10's, for `Orchard.cs`.

use serde_json::Value;

use crate::support::{Folder, cells, data, row};

const NESTED: &str = "Orchard.Harvest:Nested(int):int";

fn trace(name: &str) -> Vec<u8> {
    let compressed = std::fs::read(data(&format!("dotnet/{name}.nettrace.zst"))).unwrap();
    zstd::decode_all(&*compressed).unwrap()
}

fn find(bytes: &[u8], wanted: &[u8]) -> usize {
    memchr::memmem::find(bytes, wanted).unwrap()
}

/// A tree as `Pack(Weigh) !Share?`, where `!` is a refusal and `?` an uncertain parent.
fn shape(node: &Value) -> String {
    let describe = |call: &Value| {
        let name = call["name"]
            .as_str()
            .unwrap()
            .split([':', '('])
            .nth(1)
            .unwrap();
        let refusal = if call["inlined"] == true { "" } else { "!" };
        let doubt = if call["parent_uncertain"] == true {
            "?"
        } else {
            ""
        };
        format!("{refusal}{name}{doubt}({})", shape(call)).replace("()", "")
    };
    let calls: Vec<String> = node["children"]
        .as_array()
        .unwrap()
        .iter()
        .map(describe)
        .collect();
    calls.join(" ")
}

fn shapes(report: &Value) -> [String; 4] {
    ["Nested", "Siblings", "RefusedInside", "RefusedLate"].map(|method| {
        let name = format!("Orchard.Harvest:{method}(int):int");
        shape(row(&report["functions"], "name", &name))
    })
}

#[test]
fn the_runtimes_tree_tells_nested_calls_from_siblings() {
    let report = Folder::new().json("inlines @dotnet/exact.nettrace.zst --expand --strict");
    assert_eq!(
        shapes(&report),
        [
            "Pack(Weigh)",
            "Stack Weigh",
            "Ship(!Inspect)",
            "Stack !Share?"
        ]
    );
    assert_eq!(report["caveats"], serde_json::json!([]));
}

#[test]
fn the_mark_of_an_uncertain_parent_is_explained_only_where_a_row_has_it() {
    let explains = |method: &str| {
        let command = format!("inlines @dotnet/exact.nettrace.zst --function Harvest.{method}");
        let run = Folder::new().run(&command).exits(0);
        run.stdout.contains("A call marked ?")
    };
    assert!(explains("RefusedLate"));
    assert!(!explains("RefusedInside"));
}

#[test]
fn without_the_tree_the_list_is_flat_and_says_so() {
    let folder = Folder::new();
    let report = folder.json("inlines @dotnet/flat.nettrace.zst --expand");
    assert_eq!(
        shapes(&report),
        [
            "Pack Weigh?",
            "Stack Weigh?",
            "Ship(!Inspect)",
            "Stack !Share?"
        ]
    );
    let calls = &row(&report["functions"], "name", NESTED)["children"];
    assert_eq!(cells(calls, "inlines"), ["null", "null"]);
    folder
        .run("inlines @dotnet/flat.nettrace.zst")
        .prints("Depth is unknown in ")
        .prints("flat: depth unknown");
    let compared =
        folder.run("inlines @dotnet/flat.nettrace.zst --baseline @dotnet/exact.nettrace.zst");
    assert!((compared.stdout + &compared.stderr).contains("flat lists in place of trees"));
}

#[test]
fn each_tier_is_a_compilation_and_the_last_gives_the_methods_bytes() {
    let folder = Folder::new();
    let report =
        folder.json("inlines @dotnet/tiered.nettrace.zst --view compilations --filter Nested");
    assert_eq!(
        cells(&report["compilations"], "tier code_bytes il_bytes is_final"),
        [
            "Tier1 10 7 true",
            "Tier0 29 7 false",
            "Instrumented Tier0 29 7 false"
        ]
    );
    let times = report["compilations"].as_array().unwrap().iter();
    let time: f64 = times.map(|one| one["time"].as_f64().unwrap()).sum();
    let functions = folder.json("functions @dotnet/tiered.nettrace.zst");
    let method = row(&functions["functions"], "name", NESTED);
    assert_eq!(method["code_bytes"], 10);
    assert!(time > 0.0 && (method["time"].as_f64().unwrap() - time).abs() < 1e-9);
    folder
        .run("function Nested @dotnet/tiered.nettrace.zst")
        .prints("Compilations")
        .prints("Compile time");
}

#[test]
fn overloads_stay_apart_and_seconds_are_not_added_to_cycles() {
    let report = Folder::new().json("functions @dotnet/exact.nettrace.zst @dotnet/jit-time.csv");
    let functions = &report["functions"];
    for overload in [
        "Orchard.Crates:Sort(int):int",
        "Orchard.Crates:Sort(long):long",
    ] {
        assert_eq!(row(functions, "name", overload)["inlined_into"], 1);
    }
    let method = row(functions, "name", NESTED);
    assert!(method["time"].as_f64().unwrap() < 1.0);
    assert_eq!(method["cycles"], column_sum("Total Cycles", NESTED));
}

#[test]
fn a_method_is_found_as_the_jit_and_as_c_sharp_spell_it() {
    let folder = Folder::new();
    for name in [
        NESTED,
        "Orchard.Harvest:Nested",
        "Harvest:Nested",
        "Harvest.Nested",
        "Nested",
    ] {
        let page = folder.json(&format!("function '{name}' @dotnet/exact.nettrace.zst"));
        assert_eq!(page["name"], NESTED);
        let trees = folder.json(&format!(
            "inlines --function '{name}' @dotnet/exact.nettrace.zst"
        ));
        assert_eq!(cells(&trees["functions"], "name"), [NESTED]);
        let timers = folder.json(&format!("timing --within '{name}' @dotnet/jit-time.csv"));
        assert_eq!(timers["total"], column_sum("Total Cycles", NESTED));
    }
}

#[test]
fn two_runs_compare_and_no_call_can_be_flipped() {
    let folder = Folder::new();
    let both = "@dotnet/replanted.nettrace.zst --baseline @dotnet/exact.nettrace.zst";
    let report = folder.json(&format!("inlines {both} --view calls"));
    let flipped = row(&report["calls"], "status", "changed");
    assert_eq!(flipped["name"], "Orchard.Crates:Pack(int):int");
    assert_eq!(flipped["reason"], "noinline per IL/cached result");
    folder
        .run(&format!(
            "inlines {both} --view compilations --max-growth code_bytes=0"
        ))
        .exits(1);
    for request in [both, "@dotnet/exact.nettrace.zst --block 8141d0.1"] {
        folder
            .run(&format!("replay {request}"))
            .exits(2)
            .says("the shipping .NET runtime has no replay");
    }
}

#[test]
fn a_killed_process_keeps_its_whole_blocks_and_passes_no_check() {
    let (folder, whole) = (Folder::new(), trace("exact"));
    folder.write("whole", &whole);
    // The last block tells the threads' sequence numbers.
    folder.write("killed", &whole[..whole.len() - 10]);
    let run = folder.run("inlines killed --expand --format json").exits(0);
    let run = run.says("killed: at offset").says("ends early");
    assert_eq!(shapes(&run.json())[0], "Pack(Weigh)");
    let check = folder.run("inlines killed --baseline whole --max-growth inlines=0");
    assert_ne!(check.says("killed is incomplete").status, 0);
}

#[test]
fn lost_events_are_reported() {
    let mut bytes = trace("exact");
    // The file ends with a thread's sequence number, the end of that block, and the end of the trace.
    let at = bytes.len() - 6;
    let written = u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap());
    bytes[at..at + 4].copy_from_slice(&(written + 7).to_le_bytes());
    Folder::new()
        .write("a", bytes)
        .run("inlines a --strict")
        .exits(1)
        .says("the runtime lost 7 events")
        .prints("methods may be missing");
}

#[test]
fn an_unknown_version_is_named() {
    let folder = Folder::new();
    folder.write("new", b"Nettrace\0\0\0\0\x06\0\0\0\0\0\0\0");
    folder
        .run("inlines new")
        .exits(2)
        .says("new: a .NET trace in format 6");
}

#[test]
fn a_huge_block_size_is_refused_before_anything_is_allocated() {
    let mut bytes = trace("exact");
    let at = find(&bytes, b"MetadataBlock\x06") + b"MetadataBlock\x06".len();
    bytes[at..at + 4].fill(0xff);
    let run = Folder::new().write("a", bytes).run("inlines a");
    run.exits(2)
        .says("a block is said to have 4294967295 bytes");
}

#[test]
fn a_trace_without_inlining_events_does_not_claim_that_nothing_was_inlined() {
    let mut bytes = trace("flat");
    let provider: Vec<u8> = "DotNETRuntime\0"
        .bytes()
        .flat_map(|byte| [byte, 0])
        .collect();
    for event in [185, 192] {
        let at = find(&bytes, &[&provider[..], &[event, 0, 0, 0]].concat());
        bytes[at + provider.len()] = 1;
    }
    let report = Folder::new().write("a", bytes).json("functions a");
    let method = row(&report["functions"], "name", NESTED);
    assert_eq!(method["inlines"], Value::Null);
    assert_eq!(method["code_bytes"], 10);
}

/// The sum of a column of the CSV fixture, over the methods whose names start with `methods`.
fn column_sum(title: &str, methods: &str) -> u64 {
    let mut reader = csv::Reader::from_path(data("dotnet/jit-time.csv")).unwrap();
    let column = reader
        .headers()
        .unwrap()
        .iter()
        .position(|one| one == title)
        .unwrap();
    let rows = reader.records().map(Result::unwrap);
    rows.filter(|row| row[0].starts_with(methods))
        .map(|row| row[column].parse::<u64>().unwrap())
        .sum()
}

#[test]
fn the_phases_of_the_csv_nest_and_add_up_to_its_cycles() {
    let folder = Folder::new();
    let report = folder.json("timing @dotnet/jit-time.csv --strict");
    assert_eq!(report["unit"], "cycles");
    assert_eq!(report["total"], column_sum("Total Cycles", ""));
    let timers = report["timers"].as_array().unwrap().iter();
    let flat: u64 = timers.map(|timer| timer["flat"].as_u64().unwrap()).sum();
    assert_eq!(report["total"], flat);
    let allocator = row(&report["timers"], "name", "Linear scan register alloc");
    assert_eq!(allocator["flat"], 0);
    assert_eq!(
        allocator["cumulative"],
        column_sum("Linear scan register alloc", "")
    );

    let within = folder.json("timing @dotnet/jit-time.csv --within Orchard.Harvest:Nested");
    let importation = row(&within["timers"], "name", "Importation");
    assert_eq!(importation["flat"], column_sum("Importation", NESTED));
}

#[test]
fn the_text_report_agrees_with_the_csv_and_is_not_counted_beside_it() {
    let folder = Folder::new();
    let report = folder.json("timing @dotnet/jit-time.txt --strict");
    for phase in ["Importation", "Remove empty try 2", "SSA: rename"] {
        let cycles = row(&report["timers"], "name", phase)["flat"]
            .as_u64()
            .unwrap();
        assert!(cycles.abs_diff(column_sum(phase, "")) < 1500, "{phase}");
    }
    let both = folder.json("timing @dotnet/jit-time.txt @dotnet/jit-time.csv");
    assert_eq!(both["total"], column_sum("Total Cycles", ""));
}

#[test]
fn a_row_that_another_runtime_appended_is_skipped() {
    let csv = std::fs::read_to_string(data("dotnet/jit-time.csv")).unwrap();
    let folder = Folder::new();
    folder.write("a.csv", csv + "\"Old:Main()\",-1,12,1,0,0,9898\n");
    let run = folder
        .run("timing a.csv --format json")
        .exits(0)
        .says("a.csv:13: record skipped");
    assert_eq!(run.json()["total"], column_sum("Total Cycles", ""));
}
