//! Logs and build folders as people have them, and checks that must not pass by accident.

use crate::support::{Folder, cells, data, row};

const SMALL: &str = "a.c:1:1:f\t8\tstatic\n";
const LARGE: &str = "a.c:1:1:f\t640\tstatic\n";
const RUSTC_TIMES: &str = "time:   0.100; rss:   47MB ->   48MB (   +2MB)\tparse_crate\n\
                           time:   0.500; rss:   28MB ->   71MB (  +43MB)\ttotal\n";

fn sample(name: &str) -> String {
    std::fs::read_to_string(data(name)).unwrap()
}

#[test]
fn a_log_is_searched_beyond_the_ir_that_it_starts_with() {
    let globals = "@g = global [2 x i8] c\"a;\", align 1\n".repeat(5000);
    let folder = Folder::new();
    folder.write("log", format!("; ModuleID = 'm'\n{globals}{RUSTC_TIMES}"));
    assert_eq!(
        cells(&folder.json("sources log")["sources"], "formats"),
        [r#"["llvm-ir","rustc-time-passes"]"#]
    );
}

#[test]
fn records_above_the_first_section_count() {
    let folder = Folder::new();
    folder.write("log", format!("{LARGE}#--- lib\nb.c:1:1:g\t8\tstatic\n"));
    let frames = &folder.json("frames log")["frames"];
    assert_eq!(cells(frames, "bytes"), ["640", "8"]);
}

#[test]
fn a_wording_that_is_not_read_is_counted_and_located() {
    let unknown = "a.c:3:1: Warnung: Rahmen hat 900 Bytes [-Wframe-larger-than=]\n";
    let known = "a.c:1:1: warning: stack usage is 832 bytes [-Wstack-usage=]\n";
    let folder = Folder::new();
    folder
        .write(
            "b/alone.log",
            format!("cc -Wframe-larger-than=9\n{unknown}"),
        )
        .write("b/pasted.log", "cc\n phase opt and generate : 0.1 ( 50%)\n")
        .write("b/mixed.log", format!("{known}\n{unknown}"))
        .write(
            "b/test.c",
            "// stack usage is 8\nputs(\"stack usage is 8\");\n",
        );
    let run = folder.run("sources b --strict").exits(1);
    assert!(!run.stderr.contains("test.c"));
    run.says("alone.log:2: record skipped: expected a warning about a frame")
        .says("pasted.log:2: record skipped: it looks like GCC's time report")
        .says("mixed.log:3: record skipped");
}

#[test]
fn prefixed_logs_give_the_clean_files_rows() {
    let prefixes: [fn(usize) -> String; 6] = [
        |line| format!("#8 {}.{:03} ", line / 3, line % 1000),
        |_| "| ".to_owned(),
        |_| "web-1  | ".to_owned(),
        |line| format!("{}>", 8 + line % 4),
        |line| format!("2026-03-04T05:06:07.123456Z {} ", ["00O", "01E"][line % 2]),
        |_| "linux\tRun make\t2026-03-04T05:06:07.1234567Z ".to_owned(),
    ];
    let folder = Folder::new();
    for crate::samples::Sample {
        file: name,
        command,
        ..
    } in crate::samples::text()
    {
        // Nothing in these shows where a line starts.
        if name.ends_with(".folded") {
            continue;
        }
        let text = sample(name);
        let command = format!("{command} --format json");
        let clean = folder.write("input", &text).run(&command).stdout;
        for prefix in prefixes {
            let lines = text.lines().enumerate();
            let log: String = lines
                .map(|(index, line)| format!("{}{line}\n", prefix(index)))
                .collect();
            let run = folder.write("input", log).run(&command);
            assert!(run.stdout == clean, "{name} behind `{}`", prefix(0));
        }
    }
}

#[test]
fn json_diagnostics_are_read_as_rendered_and_keep_their_lines() {
    let remark = r"note: a.rs:6:4 inline (success): 'g' inlined into 'f' with (cost=5, threshold=9) at callsite f:1:4;\n\n";
    let log = format!(
        "{{\"$message_type\":\"diagnostic\",\"rendered\":\"warning: one\\n  two\\n  three\\n\"}}\n\
         {{\"reason\":\"compiler-message\",\"message\":{{\"rendered\":\"\\u001b[1m{remark}\"}}}}\n\
         time: soon 1; rss: much\n"
    );
    let folder = Folder::new();
    folder.write("log", log);
    let functions = &folder.json("inlines log")["functions"];
    assert_eq!(cells(functions, "symbol"), ["f"]);
    folder.run("sources log").says("log:3: record skipped");
}

#[test]
fn probes_and_build_scripts_are_passed_over_unless_named() {
    let folder = Folder::new();
    folder.write("b/CMakeFiles/Checker.dir/a.su", SMALL);
    for (path, reason) in [
        ("b/CMakeFiles/3.25.1/CompilerIdC/a.su", "CMake"),
        ("b/CMakeFiles/CMakeScratch/TryCompile-x/a.su", "CMake"),
        ("b/meson-private/sanitycheckc.su", "Meson"),
        ("b/incremental/build_script_build-1/a.su", "build script"),
        ("b/build/t-1/build_script_build-1.su", "build script"),
    ] {
        let sources = &folder.write(path, LARGE).json("sources b")["sources"];
        let message = row(sources, "path", path)["message"].to_string();
        assert!(message.contains(reason), "{message}");
        assert_eq!(cells(&folder.json("frames b")["frames"], "bytes"), ["8"]);
        folder.run(&format!("frames b {path}")).prints("640");
    }
}

#[test]
fn a_link_a_copy_and_cargos_cache_count_once() {
    let folder = Folder::new();
    folder
        .write("a.log", format!("   Compiling t v0.1.0\n{RUSTC_TIMES}"))
        .write(".fingerprint/t-1/output-bin-t", RUSTC_TIMES)
        .shell("ln a.log b.log; cp a.log c.log");
    assert_eq!(folder.json("timing .")["total"], 0.5);
    let messages = cells(&folder.json("sources .")["sources"], "message");
    assert_eq!(messages[1..], ["a duplicate of ./a.log"; 3]);
}

#[test]
fn two_traces_with_equal_bytes_are_two_compiles() {
    let trace = sample("timing/trace.json");
    let folder = Folder::new();
    folder.write("a.json", &trace).write("b.json", &trace);
    let states = cells(&folder.json("sources .")["sources"], "state");
    assert_eq!(states, ["loaded"; 2]);
}

#[test]
fn a_check_does_not_pass_on_what_it_could_not_see() {
    let folder = Folder::new();
    folder
        .write("empty.log", "")
        .write("old/a.su", SMALL)
        .write("new/a.su", SMALL)
        .write("new/b.su.gz", b"\x1f\x8b\x08\0");
    for (arguments, reason) in [
        ("empty.log", "empty.log is empty"),
        ("new", "b.su.gz could not be read"),
        ("new/a.su --filter typo", "--filter leaves no row"),
    ] {
        let command = format!("frames {arguments} --baseline old --max-growth 0");
        folder.run(&command).exits(1).says(reason);
    }
}

#[test]
fn a_build_is_never_its_own_baseline() {
    let folder = Folder::new();
    folder
        .write("runs/1/a.su", SMALL)
        .write("runs/2/a.su", LARGE)
        .shell("ln -s 2 runs/latest");
    for arguments in [
        "--runs runs",
        "runs/latest --runs runs",
        "runs/2/a.su --baseline runs",
    ] {
        let command = format!("frames {arguments} --max-growth 0");
        folder.run(&command).exits(1).says("8 → 640");
    }
    folder
        .run("frames runs/2 --baseline runs/latest --max-growth 0")
        .exits(1)
        .says("is runs/2 itself");
}

#[test]
fn settings_apply_to_standard_input() {
    let folder = Folder::new();
    folder.write("passlens.yaml", "version: 1\nroots:\n  f: 16\n");
    folder.write("a.su", LARGE);
    folder.shell("passlens depth - < a.su || echo $? > status");
    assert_eq!(folder.read("status"), "1\n");
}

#[test]
fn a_check_counts_whichever_pane_is_printed() {
    Folder::new()
        .write("a.su", SMALL)
        .run("functions a.su --min-matched 90")
        .exits(1);
}

/// A call graph in which `f` calls these functions, of which only `g` and `h` are defined.
fn call_graph(callees: &[&str]) -> String {
    let mut graph = String::from("graph: { title: \"a.c\"\n");
    for (name, bytes) in [("f", 16), ("g", 32), ("h", 64)] {
        graph += &format!(
            "node: {{ title: \"{name}\" label: \"{name}\\na.c:{bytes}:1\\n{bytes} bytes (static)\" }}\n"
        );
    }
    for callee in callees {
        graph +=
            &format!("edge: {{ sourcename: \"f\" targetname: \"{callee}\" label: \"a.c:2:1\" }}\n");
    }
    graph + "}\n"
}

#[test]
fn a_depth_that_lost_its_bound_fails_among_functions() {
    Folder::new()
        .write("old.ci", call_graph(&["g"]))
        .write("new.ci", call_graph(&["g", "__indirect_call"]))
        .run("functions new.ci --baseline old.ci --max-growth depth=1K")
        .exits(1)
        .says("no longer bounded");
}

#[test]
fn a_path_has_no_step_of_the_baselines() {
    let run = Folder::new()
        .write("old.ci", call_graph(&["g"]))
        .write("new.ci", call_graph(&["h"]))
        .run("function f new.ci --baseline old.ci");
    assert!(!run.exits(0).stdout.contains("h › g"));
}

#[test]
fn output_goes_where_a_redirection_would_send_it() {
    let folder = Folder::new();
    folder.write("a.su", SMALL).shell(
        "echo x > out; chmod 600 out; passlens frames a.su -o out; ls -l out | grep -q '^-rw-------'
         (echo before; passlens frames a.su -o /dev/stdout; passlens frames a.su -o -; echo after) > job",
    );
    let table = folder.read("out");
    assert_eq!(folder.read("job"), format!("before\n{table}{table}after\n"));
}

#[test]
fn watching_follows_links_and_settings_and_ends_with_its_reader() {
    let folder = Folder::new();
    folder.write("b1/a.su", SMALL).write("b2/a.su", LARGE);
    let run = folder.shell(
        r"ln -s b1 latest
          timeout 120 passlens depth latest --root f --watch --format csv | {
            grep -q '\b8,'; ln -sfn b2 latest
            grep -q '\b640,'; printf 'version: 1\nroots: {f: 777}\n' > passlens.yaml
            grep -q '\b777,'
          }",
    );
    assert_eq!(run.stderr.matches("reloaded").count(), 2);
}
