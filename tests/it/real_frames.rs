//! Frame sizes, budgets and settings as real builds have them.

use crate::support::{Folder, cells, row};

/// A `.ci` file with these frames and calls.
fn call_graph(frames: &[(&str, u64)], calls: &[(&str, &str)]) -> String {
    let mut text = String::from("graph: { title: \"a.c\"\n");
    for (name, bytes) in frames {
        let label = format!("{name}\\na.c:1:1\\n{bytes} bytes (static)");
        text += &format!("node: {{ title: \"{name}\" label: \"{label}\" }}\n");
    }
    for (caller, callee) in calls {
        text += &format!("edge: {{ sourcename: \"{caller}\" targetname: \"{callee}\" }}\n");
    }
    text + "}\n"
}

fn with_file(name: &str, text: &str) -> Folder {
    let folder = Folder::new();
    folder.write(name, text);
    folder
}

/// A `task` of 16 bytes that calls through a pointer, and settings of version 1.
fn with_settings(settings: &str) -> Folder {
    let frames = [("task", 16), ("small", 8), ("big", 4000)];
    let folder = with_file("a.ci", &call_graph(&frames, &[("task", "__indirect_call")]));
    folder.write("passlens.yaml", format!("version: 1\n{settings}"));
    folder
}

fn listed(name: &str, text: &str, keys: &str) -> Vec<String> {
    let report = with_file(name, text).json(&format!("frames {name}"));
    cells(&report["frames"], keys)
}

#[test]
fn yaml_remarks_are_read_from_their_fields() {
    let text = "--- !Analysis\nPass: prolog-epilog\nName: StackSize\nFunction: f\nArgs:\n  \
                - String: 'frame of '\n  - NumStackBytes: '184'\n...\n\
                --- !Analysis\nPass: stack-frame-layout\nName: StackLayout\nFunction: f\nArgs:\n  \
                - Offset: '-8'\n  - Type: VariableSized\n  - Size: '0'\n...\n";
    assert_eq!(
        listed("a.yaml", text, "symbol bytes qualifier"),
        ["f 184 dynamic"]
    );
}

#[test]
fn a_damaged_slot_is_counted() {
    let text = "a.c:1:1: remark: 8 stack bytes in function 'f'\nFunction: f\nOffset: [SP-8], Ty\n";
    let report = with_file("a.log", text).json("sources a.log");
    assert_eq!(report["sources"][0]["skipped"], 1);
}

#[test]
fn unrelated_ir_adds_no_return_address() {
    let folder = with_file(
        "wamr.log",
        "[10:00:00:001 - 7F00]: func aot_func#1 stack 184\n",
    );
    folder.write("a.su", "a.c:1:f\t100\tstatic\n");
    folder.write(
        "b.ll",
        "target triple = \"x86_64-unknown-linux-gnu\"\ndefine void @g() {\n  ret void\n}\n",
    );
    assert_eq!(
        cells(&folder.json("depth .")["roots"], "bytes"),
        ["184", "100", "0"]
    );
}

#[test]
fn stack_usage_dialects_are_read() {
    let text = "a.c:1:6:lock\t32\tstatic,ignoring_inline_asm\n\
                a.cpp:2:5:int edge(int)\t_Z4edgei\t24\tdynamic,bounded,ignoring_inline_asm\n\
                C:\\src\\a.c:3:5:area  area  16  static\n";
    assert_eq!(
        listed("a.su", text, "symbol bytes qualifier"),
        [
            "lock 32 static",
            "_Z4edgei 24 dynamic,bounded",
            "area 16 static"
        ]
    );
    let folder = with_file("a.su", text);
    folder.run("frames a.su").prints("without asm");
    folder
        .run("depth a.su --budget 'C:\\src\\a.c:area=1K'")
        .exits(1)
        .prints("inline assembly");
}

#[test]
fn warnings_keep_their_place_in_every_style() {
    for heading in [
        "big.c(2,5): warning: ",
        "big.c(2,5) : error : ",
        "big.c(2,5): warning G1A2B: ",
        "big.c +2:5: warning: ",
        "ld.lld: warning: big.c:2:5: ",
        "warning: app@0.1.0: big.c:2:5: warning: ",
    ] {
        let text = format!("{heading}stack frame size (2008) exceeds limit (500) in 'big'\n");
        assert_eq!(
            listed("a.log", &text, "symbol bytes location"),
            ["big 2008 big.c:2:5"],
            "{heading}"
        );
    }
}

#[test]
fn a_gfortran_warning_is_named_by_its_excerpt() {
    let text = "a.c: In function 'other':\nw.f90:3:15:\n\n    3 | subroutine work(n)\n      |               ^\n\
                Warning: stack usage is 2032 bytes [-Wstack-usage=]\n";
    assert_eq!(
        listed("a.log", text, "symbol bytes location"),
        ["work 2032 w.f90:3:15"]
    );
}

#[test]
fn a_translated_warning_is_counted() {
    let text = "a.c:1:1: warning: stack usage is 8 bytes [-Wstack-usage=]\n\
                a.c:2:1: Warnung: Stapelnutzung ist 16 Bytes [-Wstack-usage=]\n";
    let report = with_file("a.log", text).json("sources a.log");
    assert_eq!(report["sources"][0]["skipped"], 1);
}

#[test]
fn frames_checks_a_budget() {
    let folder = with_settings("");
    folder
        .run("frames a.ci --budget big=1K")
        .exits(1)
        .says("is over");
    folder.run("frames a.ci --budget big=4K").exits(0);
}

#[test]
fn a_frame_that_became_dynamic_fails_a_growth_limit() {
    let folder = with_file("old.su", "a.c:1:1:f\t64\tstatic\n");
    folder.write("new.su", "a.c:1:1:f\t32\tdynamic\n");
    let run = |files: &str| folder.run(&format!("frames {files} --max-growth 10%"));
    run("new.su --baseline old.su")
        .exits(1)
        .says("no longer bounded");
    run("new.su --baseline new.su").exits(0);
}

#[test]
fn a_repeated_key_adds_to_the_first() {
    for (rest, warning) in [
        ("  'task': [small]\n", "passlens.yaml:5: `task` is repeated"),
        (
            "indirect_calls: {task: [small]}\n",
            "passlens.yaml:5: `indirect_calls` is repeated",
        ),
        ("roots: {task: 8K}\n", "the smaller budget counts"),
    ] {
        with_settings(&format!(
            "roots: {{task: 1K}}\nindirect_calls:\n  task: [big]\n{rest}"
        ))
        .run("depth a.ci")
        .exits(1)
        .says(warning)
        .says("over its budget of 1,024: 4,016 bytes");
    }
}

#[test]
fn an_unfilled_key_states_nothing() {
    let run = |targets: &str| {
        with_settings(&format!(
            "roots: {{task: 1K}}\nindirect_calls:\n  task:{targets}\nsizes:\n"
        ))
        .run("depth a.ci")
    };
    run("")
        .exits(1)
        .says("passlens.yaml:4: `task` has no value");
    run(" []")
        .exits(0)
        .says("passlens.yaml:5: `sizes` has no value");
    with_settings("roots: {task: null}\n")
        .run("depth a.ci --strict")
        .exits(0);
}

#[test]
fn a_warning_may_lead_back_through_an_alias() {
    with_settings("sizes: &blank\n  task:\n  big:\nrecursion: *blank\n")
        .run("depth a.ci")
        .exits(0)
        .says("passlens.yaml:3");
}

#[test]
fn only_a_named_root_lists_all_its_reasons() {
    let missing: Vec<String> = (0..600).map(|index| format!("missing{index}")).collect();
    let mut calls = vec![
        ("one", "hub"),
        ("two", "hub"),
        ("two", "near"),
        ("three", "near"),
    ];
    calls.extend(missing.iter().map(|name| ("hub", name.as_str())));
    let frames = [("one", 32), ("two", 16), ("three", 8), ("hub", 8)];
    let folder = with_file("a.ci", &call_graph(&frames, &calls));

    let roots = &folder.json("depth a.ci")["roots"];
    assert_eq!(
        cells(roots, "symbol more_reasons"),
        ["one 550", "two 551", "three 0"]
    );
    folder.run("depth a.ci").prints("551 more reasons besides");
    let all = cells(
        &folder.json("depth a.ci --root two")["roots"][0]["reasons"],
        "symbol",
    );
    assert_eq!((all.len(), all[0].as_str()), (601, "near"));
    assert_eq!(cells(&roots[1]["reasons"], "symbol"), all[..50]);
    let gaps = cells(
        &folder.json("depth a.ci --view gaps")["gaps"],
        "symbol roots only_gap_of",
    );
    assert_eq!(gaps[..2], ["near 2 1", "missing0 2 0"]);
}

#[test]
fn the_deepest_of_rival_definitions_counts() {
    let folder = with_file("main.ci", &call_graph(&[("main", 8)], &[("main", "sink")]));
    folder.write("a.ci", call_graph(&[("sink", 16)], &[]));
    folder.write("b.ci", call_graph(&[("sink", 500)], &[]));
    folder
        .run("depth . --budget main=100")
        .exits(1)
        .prints("sink has several definitions");
}

#[test]
#[cfg(target_os = "linux")]
fn an_object_in_two_programs_is_one_row_and_calls_stay_in_their_program() {
    let folder = with_file(
        "lib.c",
        "void sink(char *); void work(void) { char b[100]; sink(b); }",
    );
    for (name, bytes) in [("a", 200), ("b", 3000)] {
        let sink =
            format!("void touch(char *p) {{}} void sink(char *p) {{ char b[{bytes}]; touch(b); }}");
        folder.write(
            &format!("{name}.c"),
            format!("void work(void); {sink} int main(void) {{ work(); }}"),
        );
    }
    folder.shell("cc -fno-stack-protector -fstack-usage -c lib.c a.c b.c && cc a.o lib.o -o one && cc b.o lib.o -o two");
    let files = "one two a.o b.o lib.o a.su b.su lib.su";
    let frames = &folder.json(&format!("frames {files}"))["frames"];
    let mut rows = cells(frames, "symbol program");
    rows.retain(|row| row.starts_with("work") || row.starts_with("sink"));
    assert_eq!(rows, ["sink two", "sink one", "work one, two"]);
    assert_eq!(row(frames, "symbol", "work")["qualifier"], "static");
    let roots = &folder.json(&format!("depth {files} --root work"))["roots"];
    let depth = |program| row(roots, "program", program)["bytes"].as_u64().unwrap();
    assert!((300..1000).contains(&depth("one")) && depth("two") > 3100);
}
