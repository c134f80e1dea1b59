//! The candidates for calls through pointers, the warning of a stale list, and `depth --suggest`.

use std::collections::BTreeMap;

use crate::support::{Folder, cells, data, row};

/// What each function of `callbacks.c` really calls.
const TARGETS: [(&str, &str); 7] = [
    ("call_event", "on_event"),
    ("call_hook", "fast_hook slow_hook"),
    ("call_job", "on_job"),
    ("call_logger", "on_log"),
    ("call_read", "spi_read uart_read"),
    ("call_timers", "on_idle on_tick"),
    ("call_write", "spi_write uart_write"),
];

/// A folder with `fw.elf`, which is `callbacks.c` as this command compiles it.
fn built(compile: &str) -> Folder {
    let folder = Folder::new();
    let source = std::fs::read(data("frames/callbacks/callbacks.c")).unwrap();
    folder.write("callbacks.c", source);
    folder
        .shell(&format!("{compile} callbacks.c -o fw.elf"))
        .exits(0);
    folder
}

/// The names of the candidates with this fit, for each function.
fn candidates(folder: &Folder, fit: &str) -> BTreeMap<String, String> {
    let report = folder.json("depth fw.elf --view targets");
    let mut found = BTreeMap::new();
    for caller in report["targets"].as_array().unwrap() {
        let children = caller["children"].as_array().into_iter().flatten();
        let fitting = children.filter(|child| child["fit"] == fit);
        let names: Vec<_> = fitting
            .map(|child| child["symbol"].as_str().unwrap())
            .collect();
        found.insert(caller["symbol"].as_str().unwrap().into(), names.join(" "));
    }
    found
}

fn assert_each_call_has_its_own(compile: &str) {
    for level in ["-O0", "-Os", "-O2"] {
        let stored = candidates(&built(&format!("{compile} -g {level}")), "stored");
        for (caller, targets) in TARGETS.into_iter().chain([("call_result", "chosen")]) {
            assert_eq!(stored[caller], targets, "{compile} {level}: {caller}");
        }
    }
}

#[test]
fn callbacks_of_one_type_are_told_apart_by_where_they_are_stored() {
    assert_each_call_has_its_own("cc");
}

#[test]
#[ignore = "needs clang 22 and lld"]
fn callbacks_are_told_apart_on_every_architecture() {
    for target in [
        "thumbv6m-none-eabi",
        "thumbv7em-none-eabi",
        "riscv32-none-elf",
        "aarch64-none-elf",
    ] {
        assert_each_call_has_its_own(&format!(
            "clang-22 --target={target} -fuse-ld=lld -nostdlib -Wl,-e,main"
        ));
    }
}

#[test]
#[ignore = "needs clang 22"]
fn the_relocations_of_an_object_show_whose_address_is_taken() {
    for target in [
        "thumbv7em-none-eabi",
        "riscv32-none-elf",
        "aarch64-none-elf",
    ] {
        let folder = built(&format!("clang-22 --target={target} -c -g -O2"));
        let report = folder.json("depth fw.elf --view taken");
        assert_eq!(report["taken"].as_array().unwrap().len(), 12, "{target}");
    }
}

#[test]
fn without_debug_information_no_target_is_ruled_out() {
    let folder = built("cc -O2");
    let suggestion = folder.run("depth fw.elf --suggest").exits(0).stdout;
    for (caller, targets) in TARGETS {
        let entry = format!("# {caller}: [");
        let line = suggestion
            .lines()
            .find(|line| line.contains(&entry))
            .unwrap();
        assert!(
            targets.split(' ').all(|target| line.contains(target)),
            "{line}"
        );
    }
}

#[test]
fn the_functions_whose_addresses_are_taken_are_listed() {
    let report = built("cc -g -O2").json("depth fw.elf --view taken");
    let on_tick = row(&report["taken"], "symbol", "on_tick");
    assert_eq!(on_tick["reach"], "unreached");
    assert_eq!(on_tick["stored_in"][0], "timer.expired");
    assert_eq!(on_tick["taken_by"][0], "main");
    assert!(!cells(&report["taken"], "symbol").contains(&"call_read".into()));
}

#[test]
fn a_suggestion_claims_nothing_until_its_entries_are_uncommented() {
    let folder = built("cc -g -O2");
    folder
        .run("depth fw.elf --suggest -o passlens.yaml")
        .exits(0);
    let suggestion = folder.read("passlens.yaml");
    assert!(suggestion.contains("## callbacks.c:47 calls timer.expired\n"));
    let is_bounded =
        || folder.json("depth fw.elf --root main --strict")["roots"][0]["bounded"].clone();
    assert_eq!(is_bounded(), false);
    folder.write("passlens.yaml", suggestion.replace("  # call_", "  call_"));
    folder.run("depth fw.elf --budget main=4K").exits(0);
}

#[test]
fn a_suggestion_keeps_the_settings_and_overwrites_no_file() {
    let folder = built("cc -g -O2");
    let own = "version: 1\nindirect_calls:\n  call_job: [on_job] # checked\n";
    folder
        .write("passlens.yaml", own)
        .write("other.yaml", "mine");
    for file in ["passlens.yaml", "other.yaml"] {
        folder
            .run(&format!("depth fw.elf --suggest -o {file}"))
            .exits(2)
            .says("exists");
    }
    assert_eq!(folder.read("passlens.yaml"), own);
    assert_eq!(folder.read("other.yaml"), "mine");

    folder.run("depth fw.elf --suggest -o new.yaml").exits(0);
    let new = folder.read("new.yaml");
    assert!(
        new.starts_with(own) && !new.contains("# call_job:"),
        "{new}"
    );
    assert_eq!(
        folder
            .run("depth fw.elf --suggest --config new.yaml")
            .stdout,
        new
    );

    folder.write("passlens.yaml", "version: 1\nsizes: [");
    assert_eq!(folder.run("depth fw.elf --suggest").exits(2).stdout, "");
}

#[test]
fn a_suggestion_can_be_redirected_to_the_settings_file() {
    let folder = built("cc -g -O2");
    folder
        .shell("passlens depth fw.elf --suggest > passlens.yaml")
        .exits(0);
    assert!(folder.read("passlens.yaml").starts_with("version: 2\n"));
}

#[test]
fn a_callback_that_a_list_lacks_is_warned_of() {
    let listed = "version: 2\nindirect_calls: {call_timers: [on_tick, on_idle]}\n";
    let old = built("cc -g -Os");
    old.write("passlens.yaml", listed);
    old.run("depth fw.elf --strict").exits(0);

    let new = built("cc -g -Os -DNEW_TIMER");
    new.write("passlens.yaml", listed);
    new.run("depth fw.elf --strict")
        .exits(1)
        .says("`on_alarm`")
        .says("`call_timers` may call it");
    for named in ["never_called: [on_alarm]", "roots: {on_alarm: null}"] {
        new.write("passlens.yaml", format!("{listed}{named}\n"));
        new.run("depth fw.elf --strict").exits(0);
    }
}

#[test]
fn a_list_that_lacks_a_stored_function_is_reported_where_a_verdict_depends_on_it() {
    let folder = built("cc -g -Os");
    let depth_with = |targets: &str| {
        let settings = format!("version: 2\nindirect_calls: {{call_timers: [{targets}]}}\n");
        folder.write("passlens.yaml", settings);
        let report = folder.json("depth fw.elf --root call_timers");
        report["roots"][0]["bytes"].as_u64().unwrap()
    };
    let (shallow, deep) = (depth_with("on_tick"), depth_with("on_tick, on_idle"));
    assert!(shallow < deep);
    // As a root, `on_idle` is accounted for, and gets no warning of its own.
    let check = |budget: u64, more: &str| {
        let roots = format!("roots: {{call_timers: {budget}, on_idle: null}}");
        let lists = "indirect_calls: {call_timers: [on_tick]}";
        folder.write(
            "passlens.yaml",
            format!("version: 2\n{roots}\n{lists}\n{more}"),
        );
        folder.run("depth fw.elf --strict")
    };
    let stale = "call_timers may not fit if call_timers calls on_idle";
    check(shallow, "").exits(1).says(stale);
    check(deep, "").exits(0);
    check(shallow, "never_calls: {call_timers: [on_idle]}").exits(0);
    let settings = format!(
        "version: 2\nroots: {{call_timers: {shallow}}}\nindirect_calls: {{call_timers: [on_tick]}}"
    );
    folder.write("passlens.yaml", settings);
    let run = folder.run("depth fw.elf --check-stacks");
    run.exits(1).says(&format!("failed: {stale}"));
}

/// A `task` of 16 bytes that calls through a pointer and calls `panic`, with these settings.
fn with_settings(settings: &str) -> Folder {
    let mut text = String::from("graph: { title: \"a.c\"\n");
    for (name, bytes) in [
        ("task", 16),
        ("cmd_a", 8),
        ("cmd_b", 64),
        ("panic", 32),
        ("x: {y} #z", 4),
    ] {
        let label = format!("{name}\\na.c:1:1\\n{bytes} bytes (static)");
        text += &format!("node: {{ title: \"{name}\" label: \"{label}\" }}\n");
    }
    for (caller, callee) in [
        ("task", "__indirect_call"),
        ("task", "panic"),
        ("x: {y} #z", "__indirect_call"),
    ] {
        text += &format!("edge: {{ sourcename: \"{caller}\" targetname: \"{callee}\" }}\n");
    }
    let folder = Folder::new();
    folder
        .write("a.ci", text + "}\n")
        .write("passlens.yaml", settings);
    folder
}

fn task(folder: &Folder) -> Vec<String> {
    cells(
        &folder.json("depth a.ci --root task")["roots"],
        "bytes bounded",
    )
}

#[test]
fn a_name_is_a_glob_in_version_2_only() {
    let body = "indirect_calls: {task: [cmd_*]}\n";
    assert_eq!(
        task(&with_settings(&format!("version: 2\n{body}"))),
        ["80 true"]
    );
    let old = with_settings(&format!("version: 1\n{body}"));
    assert_eq!(task(&old), ["48 false"]);
    old.run("depth a.ci").says("no function is named `cmd_*`");
}

#[test]
fn version_1_refuses_and_warns_as_it_did() {
    with_settings("version: 1\nnever_called: [panic]\n")
        .run("depth a.ci")
        .exits(2)
        .says("version: 2");
    with_settings("version: 1\nsizes:\n")
        .run("depth a.ci")
        .says("`sizes` has no value");
    with_settings("version: 1\nroots: {\"cmd_?\": 1K}\n")
        .run("depth a.ci")
        .exits(1);
}

#[test]
fn a_glob_gives_targets_only_to_functions_that_call_pointers() {
    let folder = with_settings("version: 2\nindirect_calls: {\"*\": [cmd_b]}\n");
    assert_eq!(task(&folder), ["80 true"]);
}

#[test]
fn a_glob_that_matches_nothing_closes_no_gap() {
    let folder = with_settings("version: 2\nindirect_calls: {task: [cmd_a, job_*]}\n");
    assert_eq!(task(&folder), ["48 false"]);
}

#[test]
fn a_function_that_is_never_called_is_on_no_path_and_no_root() {
    let folder =
        with_settings("version: 2\nindirect_calls: {task: [cmd_a]}\nnever_called: [panic]\n");
    assert_eq!(task(&folder), ["24 true"]);
    assert!(!cells(&folder.json("depth a.ci")["roots"], "symbol").contains(&"panic".into()));
}

#[test]
fn a_name_stays_text_in_a_suggestion() {
    let folder = with_settings("version: 2\n");
    let suggestion = folder.run("depth a.ci --suggest").exits(0).stdout;
    let filled = suggestion.replace("  # ", "  ").replace("TARGETS", "cmd_a");
    folder.write("passlens.yaml", filled);
    let report = folder.json("depth a.ci --strict");
    assert_eq!(row(&report["roots"], "symbol", "x: {y} #z")["bytes"], 12);
}
