//! Printed reports, alone and in the logs of quiet and parallel builds.

use crate::support::{Folder, cells, row};

const PASSES: &str = "Pass execution timing report";
const SELECTION: &str = "Instruction Selection and Scheduling";

/// A table in LLVM's layout.
fn table(title: &str, rows: &[(&str, f64)]) -> String {
    let rule = format!("==={}===", "-".repeat(73));
    let total: f64 = rows.iter().map(|(_, time)| time).sum();
    let mut text = format!(
        "{rule}\n   {title}\n{rule}\n  Total Execution Time: {total:.4} seconds ({total:.4} wall clock)\n\n   ---Wall Time---  --- Name ---\n"
    );
    for (name, time) in rows.iter().chain([&("Total", total)]) {
        text += &format!("   {time:.4} ({:5.1}%)  {name}\n", 100.0 * time / total);
    }
    text + "\n"
}

fn passes_of_compile() -> String {
    table(PASSES, &[("SROAPass", 0.25)])
}

fn end_of_compile() -> String {
    table(
        "Clang time report",
        &[("Front end", 0.5), ("Optimizer", 0.5)],
    )
}

fn link() -> String {
    table(
        PASSES,
        &[("GVNPass", 0.5), ("X86 Instruction Selection", 0.25)],
    ) + &table(SELECTION, &[("DAG Combining 1", 0.25)])
}

#[test]
fn a_links_report_is_its_own_wherever_it_stands() {
    let folder = Folder::new();
    let compile = passes_of_compile() + &end_of_compile();
    let link = link();
    for between in ["", "make: entering a folder\n"] {
        for order in [
            [&compile, &link, &link],
            [&link, &compile, &link],
            [&link, &link, &compile],
        ] {
            folder.write("log", order.map(String::as_str).join(between));
            let run = folder.run("timing log --view units --format json").exits(0);
            assert_eq!(run.stderr, "");
            assert_eq!(
                cells(&run.json()["units"], "producer time"),
                ["LLVM report 0.75", "LLVM report 0.75", "clang report 1.0"]
            );
        }
    }
}

#[test]
fn another_tools_tables_have_their_totals_and_are_not_added_to_each_other() {
    let folder = Folder::new();
    let jobs = table("Driver job times", &[("compile", 3.0), ("link", 2.0)]);
    let report = folder.write("log", &jobs).json("timing log");
    assert_eq!(report["total"], 5.0);
    assert_eq!(row(&report["timers"], "name", "link")["flat_percent"], 40.0);

    let report = folder
        .write("log", jobs + &table("Parser", &[("lex", 1.0)]))
        .json("timing log");
    assert_eq!(cells(&report["roots"], "total"), ["5.0", "1.0"]);
    assert!(report["total"].is_null());
}

#[test]
fn tables_of_parallel_compiles_add_up_and_are_said_to_be_mixed() {
    let folder = Folder::new();
    folder.write(
        "log",
        passes_of_compile().repeat(2) + &end_of_compile().repeat(2),
    );
    let run = folder
        .run("timing log --format json")
        .exits(0)
        .says("are mixed here");
    assert_eq!(
        cells(&run.json()["roots"], "producer total"),
        ["clang report 2.0"]
    );
    assert_eq!(row(&run.json()["timers"], "name", "Optimizer")["flat"], 0.5);
}

#[test]
fn rows_that_another_table_cuts_off_from_theirs_are_counted() {
    let passes = table(PASSES, &[("SROAPass", 0.25), ("GVNPass", 0.125)]);
    let (head, tail) = passes.split_at(passes.find("   0.1250").unwrap());
    let folder = Folder::new();
    folder.write("log", format!("{head}{}{tail}", end_of_compile()));
    folder
        .run("timing log")
        .says("breaks off before its Total")
        .says("the row is in no table");
}

#[test]
fn one_command_with_two_sources_names_no_unit_wrongly() {
    let folder = Folder::new();
    folder.write(
        "log",
        format!("clang -c a.c b.c\n{}", end_of_compile().repeat(2)),
    );
    assert_eq!(
        cells(&folder.json("timing log --view units")["units"], "name"),
        ["log#1", "log#2"]
    );
}

#[test]
fn gcc_reports_that_are_printed_into_each_other_add_up() {
    let heading = "Time variable   wall   GGC\n";
    let phase = " phase parsing     :   1.00 (100%)  2712k ( 16%)\n";
    let total = " TOTAL             :   1.00           16M\n";
    let folder = Folder::new();
    folder.write(
        "log",
        [heading, phase, heading, total, phase, total].concat(),
    );
    let run = folder
        .run("timing log --format json")
        .exits(0)
        .says("2 reports are mixed");
    assert_eq!(run.json()["total"], 2.0);
    assert_eq!(cells(&run.json()["timers"], "cumulative"), ["2.0"]);

    folder.write("log", [heading, phase, heading, phase, total].concat());
    let run = folder
        .run("timing log --format json")
        .exits(0)
        .says("log:1: record skipped");
    assert_eq!(run.json()["total"], 1.0);
}

#[test]
fn rustc_rows_are_read_in_every_layout() {
    let folder = Folder::new();
    for middle in [
        "; rss:  120MB ->  300MB ( +180MB)\t",
        "; rss:  120MB ->  300MB ( +180MB)  ",
        "; rss:  120MB ->  300MB  ",
        "; rss: 120MB ",
        "\t",
        "     ",
    ] {
        folder.write(
            "log",
            format!(
                "  time: 6.500{middle}LLVM_module_optimize(a-cgu.0)\ntime: 8.000{middle}total\n"
            ),
        );
        let report = folder.json("timing log");
        assert_eq!(
            cells(&report["timers"], "name cumulative"),
            ["LLVM_module_optimize(a-cgu.0) 6.5"]
        );
        assert_eq!(report["total"], 8.0);
    }
}

#[test]
fn rustc_rows_of_parallel_crates_are_said_to_be_mixed() {
    let folder = Folder::new();
    folder.write(
        "log",
        "time: 1.000\tparse_crate\n".repeat(2) + &"time: 2.000\ttotal\n".repeat(2),
    );
    let run = folder
        .run("timing log --format json")
        .says("several crates are mixed");
    assert_eq!(run.json()["total"], 4.0);
}

#[test]
fn comments_and_ir_are_no_folded_stacks() {
    let folder = Folder::new();
    folder.write(
        "p",
        "# interval: 100\n# mode: wall\n# a;b 7\nmain;lex 30\nmain;emit 12\n",
    );
    assert_eq!(folder.json("timing p")["total"], 42);
    let global = "@a = constant [3 x i8] c\"a;b\", align 1\n";
    folder.write(
        "m.ll",
        format!("target triple = \"x86_64\"\n{}", global.repeat(9)),
    );
    assert_eq!(folder.json("timing p m.ll")["total"], 42);
}

#[test]
fn subzeros_focus_dumps_are_of_the_functions_in_their_titles() {
    let report = Folder::new().json("timing @timing/subzero-focus.txt --view functions");
    assert_eq!(
        row(&report["functions"], "symbol", "checksum")["time"],
        0.005693
    );
}

#[test]
fn subzeros_functions_have_the_shares_that_it_prints() {
    let report = Folder::new().json("timing @timing/subzero-functions.txt --view functions");
    let share = report["functions"][0]["percent"].as_f64().unwrap();
    assert_eq!(format!("{share:.1}"), "47.1");
}
