//! Inlining decisions as real compilers and real builds word them.

use serde_json::Value;

use crate::support::{Folder, cells, data, row};

fn fixture(name: &str) -> String {
    std::fs::read_to_string(data(&format!("inlining/{name}"))).unwrap()
}

fn report_on(log: &str) -> Value {
    Folder::new().write("log", log).json("inlines log --expand")
}

/// These keys of every call in a report, sorted.
fn calls(report: &Value, keys: &str) -> Vec<String> {
    let mut lines = Vec::new();
    let mut pending: Vec<&Value> = report["functions"].as_array().unwrap().iter().collect();
    while let Some(node) = pending.pop() {
        lines.extend(cells(&node["children"], keys));
        pending.extend(node["children"].as_array().unwrap());
    }
    lines.sort();
    lines
}

#[test]
fn a_remark_is_read_by_its_fields_whatever_its_pass_and_wording() {
    let yaml = fixture("autofdo.opt.yaml");
    let reworded = yaml
        .replace("inlined into", "merged with")
        .replace("at callsite", "here");
    for text in [&yaml, &reworded.replace("sample-profile-inline", "mine")] {
        assert_eq!(
            calls(&report_on(text), "symbol inlined cost site"),
            ["heavy true 100 top:1:10"]
        );
    }
    let unknown = yaml
        .replace("sample-profile-inline", "mine")
        .replace(" Inlined", " Merged");
    Folder::new()
        .write("log", unknown)
        .run("inlines log")
        .says("no known inliner");
}

#[test]
fn the_wordings_of_old_versions_and_of_lld_are_read() {
    assert_eq!(
        calls(&report_on(&fixture("clang-13.txt")), "symbol inlined"),
        ["pin false", "sq true"]
    );
    for line in [
        "a.c:2:3: remark: g inlined into f with cost=5 (threshold=225) [-Rpass=inline]\n",
        "a.c:2:3: remark: g inlined into f with (cost=5, threshold=225) at callsite f:1 [-Rpass=inline]\n",
        "a.c:2:3: 'g' inlined into 'f' with (cost=5, threshold=225) at callsite f:1:3;\n",
    ] {
        assert_eq!(
            calls(&report_on(line), "symbol cost threshold"),
            ["g 5 225"]
        );
    }
    let unknown = fixture("clang-13.txt") + "a.c:2:3: remark: g went into f [-Rpass=inline]\n";
    Folder::new()
        .write("log", unknown)
        .run("inlines log")
        .says("no known form");
}

#[test]
fn units_are_told_apart_without_commands_even_when_they_interleave() {
    let log = fixture("three-units.txt");
    let lines: Vec<&str> = log.split_inclusive('\n').collect();
    let in_step: String = (0..12)
        .map(|index| lines[index % 3 * 4 + index / 3])
        .collect();
    let only_remarks = |log: &str| -> String {
        log.split_inclusive('\n')
            .filter(|line| line.contains("remark"))
            .collect()
    };
    for text in [&log, &in_step, &only_remarks(&log), &only_remarks(&in_step)] {
        let report = report_on(text);
        let mut sizes = cells(&report["functions"], "inlines");
        sizes.sort();
        assert_eq!(sizes.concat(), "111222333", "{text}");
        assert_eq!(report["units_inferred"], true);
    }
}

#[test]
fn two_calls_at_one_site_are_not_two_units() {
    let line = "h.h:2:3: remark: 'g' inlined into 'f' with (cost=5, threshold=9) at callsite f:1:3; [-Rpass=inline]\n";
    let report = report_on(&line.repeat(2));
    assert_eq!(
        cells(&report["functions"], "inlines unit_inferred"),
        ["2 false"]
    );
}

#[test]
fn trees_from_before_and_after_a_link_are_labelled() {
    let yaml = fixture("no-definition.opt.yaml");
    for link in ["app.opt.ld.yaml", "app.opt.ld.yaml.thin.1.yaml"] {
        let folder = Folder::new();
        folder.write("t.opt.yaml", &yaml).write(link, &yaml);
        let report = folder.json(&format!("inlines t.opt.yaml {link}"));
        assert_eq!(
            row(&report["functions"], "unit", "t.opt.yaml")["lto"],
            "before link"
        );
        assert_eq!(row(&report["functions"], "unit", link)["lto"], "after link");
    }
}

#[test]
fn gccs_clones_and_functions_called_once_are_no_misses() {
    let report = report_on(&fixture("gcc-clone.txt"));
    assert_eq!(
        calls(&report, "symbol inlined"),
        ["inner true", "outer true"]
    );
    let once = "a.c:7:25: missed:   not inlinable: top/1 -> once/0, function not inline candidate\n\
                Inlined 1 calls, eliminated 1 functions\n";
    Folder::new()
        .write("log", once)
        .run("inlines log")
        .prints("-internals");
    let copied = format!("{once}a.c:7:25: note: Inlining once/0 to top/1 with frequency 1.00\n");
    assert_eq!(calls(&report_on(&copied), "symbol inlined"), ["once true"]);
}

#[test]
fn an_early_miss_of_a_call_that_was_deleted_is_not_listed() {
    let log = "a.c:3:5: missed:   will not early inline: f/2->g/1, call is cold\n\
               a.c:4:5: missed:   not inlinable: f/2 -> h/0, function not inlinable\n";
    assert_eq!(calls(&report_on(log), "symbol"), ["h"]);
}

#[test]
fn a_winline_warning_is_a_miss_at_its_call() {
    let log = "w.c: In function ‘f’:\n\
               w.c:3:19: warning: inlining failed in call to ‘g’: function not inlinable [-Winline]\n\
               w.c:5:28: note: called from here\n";
    let report = report_on(log);
    assert_eq!(report["functions"][0]["symbol"], "f");
    assert_eq!(
        calls(&report, "symbol inlined reason"),
        ["g false function not inlinable"]
    );
}

#[test]
fn a_call_without_a_definition_stays_in_an_inlined_body() {
    let folder = Folder::new();
    let command = "inlines @inlining/no-definition.opt.yaml --function find";
    folder.run(command).prints("hidden: 1 with no definition");
    let report = folder.json(&format!("{command} --expand --unavailable"));
    assert_eq!(
        calls(&report, "symbol inlined"),
        ["compare false", "less true"]
    );
}

#[test]
fn rustc_gets_its_own_flags_and_a_line_for_each_site_that_fits() {
    let folder = Folder::new();
    let log = "@inlining/rustc-drop.txt";
    let report = folder.json(&format!("inlines {log} --function run --expand"));
    let ids = calls(&report, "inlined id");
    let id = ids[0].strip_prefix("false ").unwrap();
    let replay = folder.json(&format!("replay {log} --force {id} --write flips"));
    let flag = replay["flags"][0].as_str().unwrap();
    assert!(flag.starts_with("-Cllvm-args=-cgscc-inline-replay=/"));
    assert!(replay["warnings"].to_string().contains("codegen units"));
    assert!(
        folder
            .read("flips")
            .contains("callsite _ZN4core3ptr27drop_in_place$LT$t..Mid")
    );
    folder.run(&format!("replay {log} --lint flips")).exits(0);
}

#[test]
fn a_coreclr_call_keeps_its_row_when_a_flip_costs_its_name() {
    let report = Folder::new().json(
        "inlines @inlining/real-jit/step2.xml --baseline @inlining/real-jit/step1.xml --function Root",
    );
    let inner = &report["functions"][0]["children"][0]["children"][0];
    assert_eq!(inner["inlined"], true);
    assert_eq!(inner["baseline"]["inlined"], false);
}

#[test]
fn a_generic_instance_is_named_rightly_or_refused() {
    let folder = Folder::new();
    let step = |text: &str| {
        folder.run(&format!(
            "replay @inlining/real-jit/generic.xml @inlining/real-jit/{text} --function Pick:Keep(int):int --step 1 --write out.xml"
        ))
    };
    step("generic-one.txt").exits(2);
    step("generic-all.txt").exits(0);
    assert!(folder.read("out.xml").contains("3678250178"));
}

#[test]
fn a_series_names_its_files() {
    Folder::new()
        .run("replay @inlining/real-jit/default.xml --function Root --series --write k.xml")
        .prints("k0.xml to k2.xml");
}

#[test]
fn a_replay_file_is_checked_against_the_optimized_tier() {
    Folder::new()
        .run("replay @inlining/real-jit/tiered.xml --lint @inlining/real-jit/replay.xml")
        .exits(0);
}

/// A model-written YAML remark of an inline. A function is given as its symbol and its file.
fn yaml_inline(callee: [&str; 2], caller: [&str; 2], line: u32) -> String {
    let [callee, callee_file] = callee;
    let [caller, file] = caller;
    format!(
        "--- !Passed\nPass: inline\nName: Inlined\nDebugLoc: {{ File: {file}, Line: {line}, Column: 3 }}\n\
         Function: {caller}\nArgs:\n  - Callee: {callee}\n    DebugLoc: {{ File: {callee_file}, Line: 1, Column: 0 }}\n  \
         - String: ' inlined into '\n  - Caller: {caller}\n    DebugLoc: {{ File: {file}, Line: 1, Column: 0 }}\n  \
         - String: ' at callsite '\n  - String: '{caller}:{line}:3;'\n...\n"
    )
}

#[test]
fn concatenated_yaml_files_without_code_generation_are_several_units() {
    let mut yaml = String::new();
    for top in [["a", "a.c"], ["b", "b.c"], ["c", "c.c"]] {
        yaml += &yaml_inline(["square", "h.h"], ["norm", "h.h"], 2);
        yaml += &yaml_inline(["norm", "h.h"], top, 2);
    }
    let report = report_on(&yaml);
    let mut sizes = cells(&report["functions"], "inlines");
    sizes.sort();
    assert_eq!(sizes.concat(), "111222");
    assert_eq!(report["units_inferred"], true);
}

#[test]
fn a_yaml_file_with_several_sources_and_a_second_visit_is_one_unit() {
    let yaml = [
        yaml_inline(["square", "h.h"], ["a", "a.c"], 2),
        yaml_inline(["a", "a.c"], ["b", "b.c"], 2),
        yaml_inline(["square", "h.h"], ["a", "a.c"], 3),
    ];
    let report = report_on(&yaml.concat());
    assert_eq!(cells(&report["functions"], "inlines"), ["2", "2"]);
    assert_eq!(report["units_inferred"], false);
}

#[test]
fn gccs_trees_from_before_and_after_a_link_are_labelled() {
    let report = report_on(&fixture("gcc-lto.txt"));
    let mut roots = cells(&report["functions"], "symbol lto");
    roots.retain(|root| root.starts_with("main"));
    roots.sort();
    assert_eq!(roots, ["main after link", "main before link"]);
    assert!(!calls(&report, "symbol inlined").contains(&"fa false".into()));
}

#[test]
fn a_call_that_gcc_made_up_is_no_sign_of_a_link() {
    let log = "missed:   not inlinable: f/2 -> __cxa_atexit/7, function body not available\n\
               a.cc:4:5: missed:   not inlinable: f/2 -> h/0, function not inlinable\n";
    assert!(report_on(log)["functions"][0]["lto"].is_null());
}

#[test]
fn each_of_many_flips_in_one_function_gets_its_lines() {
    let mut now = String::new();
    let mut before = String::new();
    for line in 1..=100 {
        let start = format!("a.c:{}:3: remark: 'g{line}'", line + 1);
        now += &format!(
            "{start} inlined into 'f' with (cost=5, threshold=9) at callsite f:{line}:3; [-Rpass=inline]\n"
        );
        before += &format!(
            "{start} not inlined into 'f' because too costly to inline (cost=50, threshold=9) [-Rpass-missed=inline]\n"
        );
    }
    now += "a.c:201:3: remark: 'f' inlined into 'main' with (cost=5, threshold=9) at callsite main:1:3; [-Rpass=inline]\n";
    let folder = Folder::new();
    folder.write("now", now).write("before", before);
    folder.json("replay now --baseline before --write flips");
    let flips = folder.read("flips");
    assert_eq!(flips.lines().count(), 200);
    assert!(flips.contains("'g70' will not be inlined into 'main' at callsite f:70:3 @ main:1:3;"));
}
