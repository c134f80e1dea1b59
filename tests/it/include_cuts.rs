//! What removing an include would save. The traces are model-written, so that every time is known.

use serde_json::json;

use crate::support::{Folder, cells, row};

/// A trace of headers, each with its start and its length in seconds.
fn trace(headers: &[(&str, u64, u64)]) -> String {
    let span = |name, detail, start: u64, length: u64| {
        let (start, length) = (start * 1_000_000, length * 1_000_000);
        json!({"pid": 1, "tid": 1, "ph": "X", "ts": start, "dur": length, "name": name, "args": {"detail": detail}})
    };
    let mut events = Vec::new();
    for &(path, start, length) in headers.iter().rev() {
        events.push(span("Source", path, start, length));
    }
    events.push(span("Frontend", "", 0, 100));
    json!({"traceEvents": events}).to_string()
}

/// `one.cpp` reaches `heavy.h` only through `a.h`. `two.cpp` also includes `b.h`, which is too quick for its trace.
fn project(b_header: &str) -> Folder {
    let folder = Folder::new();
    folder.write("a.h", "#pragma once\n#include \"heavy.h\"\n");
    folder.write("b.h", b_header);
    folder.write("heavy.h", "#pragma once\n");
    folder.write("one.cpp", "#include \"a.h\"\n");
    folder.write("two.cpp", "#include \"a.h\"\n#include \"b.h\"\n");
    for name in ["one.json", "two.json"] {
        folder.write(name, trace(&[("./a.h", 0, 5), ("./heavy.h", 0, 4)]));
    }
    folder
}

/// The figures of the include of `heavy.h` in `a.h`.
fn heavy_cut(folder: &Folder, arguments: &str) -> String {
    let report = folder.json(&format!("timing {arguments} --view cuts"));
    let keys = "includer saves saves_at_most units units_at_most sources";
    let cuts = cells(&report["cuts"], keys);
    let figures = cuts.iter().find_map(|cut| cut.split_once("a.h "));
    figures.unwrap().1.to_owned()
}

#[test]
fn a_unit_with_another_way_to_the_header_saves_nothing() {
    let folder = project("#ifndef B_H\n#define B_H\n#include \"heavy.h\"\n#endif\n");
    assert_eq!(heavy_cut(&folder, "."), "4.0 4.0 1 1 read");
    folder
        .run("timing . --view cuts")
        .exits(0)
        .prints("estimates")
        .prints("a.h:2 → heavy.h");
    folder
        .run("timing . --view headers")
        .prints("only a header's first include");
}

#[test]
fn an_include_that_is_not_compiled_is_no_way() {
    for header in [
        "/*\n#include \"heavy.h\"\n*/\n",
        "#if 0\n#if X\n#include \"heavy.h\"\n#endif\n#endif\n",
        "#if 1\n#elif X\n#else\n#include \"heavy.h\"\n#endif\n",
    ] {
        assert_eq!(
            heavy_cut(&project(header), "."),
            "8.0 8.0 2 2 read",
            "{header}"
        );
    }
}

#[test]
fn an_undecided_condition_gives_a_range_unless_a_trace_decides_it() {
    let folder = project("#ifdef X\n#include \"heavy.h\"\n#endif\n");
    assert_eq!(heavy_cut(&folder, "."), "4.0 8.0 1 2 read");
    folder.write("three.cpp", "#include \"b.h\"\n");
    folder.write("three.json", trace(&[("./b.h", 0, 5), ("./heavy.h", 0, 4)]));
    assert_eq!(heavy_cut(&folder, "."), "4.0 4.0 1 1 read");
}

#[test]
fn a_librarys_branch_with_a_header_that_was_not_read_is_no_way() {
    let folder = project("#include \"vendor/lock.h\"\n");
    let fallback = "#if OLD\n#include \"../heavy.h\"\n#include \"threads.h\"\n#endif\n";
    folder.write("vendor/lock.h", fallback);
    folder.write("vendor/threads.h", "");
    assert_eq!(heavy_cut(&folder, "."), "8.0 8.0 2 2 read");
}

#[test]
fn headers_that_include_each_other_go_together() {
    let folder = project("");
    folder.write("heavy.h", "#pragma once\n#include \"a.h\"\n");
    assert!(heavy_cut(&folder, ".").starts_with("8.0 8.0 2 2"));
}

#[test]
fn a_header_without_a_guard_costs_at_each_include() {
    let folder = project("#include \"heavy.h\"\n");
    let twice = [
        ("./a.h", 0, 5),
        ("./heavy.h", 0, 4),
        ("./b.h", 10, 4),
        ("./heavy.h", 10, 3),
    ];
    folder.write("two.json", trace(&twice));
    assert_eq!(heavy_cut(&folder, "."), "8.0 8.0 1 1 read");
}

#[test]
fn missing_and_newer_sources_are_named() {
    let folder = project("");
    let later = std::time::SystemTime::now() + std::time::Duration::from_secs(60);
    std::fs::File::open(folder.path("b.h"))
        .unwrap()
        .set_modified(later)
        .unwrap();
    assert_eq!(heavy_cut(&folder, "."), "8.0 8.0 2 2 newer");
    std::fs::remove_file(folder.path("b.h")).unwrap();
    assert_eq!(heavy_cut(&folder, "."), "8.0 8.0 2 2 missing");
    folder
        .run("timing . --view cuts")
        .prints("Not found: b.h. Savings may be too high");
}

#[test]
fn a_source_root_stands_in_for_another_machines_folder() {
    let folder = project("#include \"heavy.h\"\n");
    for name in ["far/one.cpp.json", "far/two.cpp.json"] {
        folder.write(
            name,
            trace(&[("/ci/job/a.h", 0, 5), ("/ci/job/heavy.h", 0, 4)]),
        );
    }
    assert_eq!(heavy_cut(&folder, "far"), "8.0 8.0 2 2 missing");
    assert_eq!(
        heavy_cut(&folder, "far --source-root ."),
        "4.0 4.0 1 1 read"
    );
}

#[test]
fn a_database_gives_the_folder_the_search_path_and_the_macros() {
    let folder = Folder::new();
    folder.write("app/build/.keep", "");
    folder.write("app/src/a.h", "#include \"heavy.h\"\n");
    folder.write("app/src/heavy.h", "");
    folder.write(
        "app/extra/b.h",
        "#ifdef X\n#include \"../src/heavy.h\"\n#endif\n",
    );
    let mut commands = Vec::new();
    for (name, flags) in [
        ("one", ""),
        ("two", "-I ../extra -DX"),
        ("three", "-include ../src/heavy.h"),
    ] {
        let file = format!("../src/{name}.cpp");
        folder.write(
            &format!("app/src/{name}.cpp"),
            "#include \"a.h\"\n#include <b.h>\n",
        );
        let headers = [("../src/a.h", 0, 5), ("../src/heavy.h", 0, 4)];
        folder.write(&format!("kept/units/{name}.json"), trace(&headers));
        let command = format!("clang++ {flags} -c {file}");
        commands
            .push(json!({"directory": folder.path("app/build"), "file": file, "command": command}));
    }
    folder.write("kept/compile_commands.json", json!(commands).to_string());
    assert_eq!(heavy_cut(&folder, "kept"), "4.0 4.0 1 1 read");
    folder.write("kept/compile_commands.json", "[{");
    folder
        .run("timing kept --view cuts")
        .prints("Left out:")
        .prints("compile_commands.json: EOF");
}

#[test]
fn a_comparison_tells_time_that_moved_from_time_that_went() {
    let folder = Folder::new();
    for name in ["old/one.json", "old/two.json"] {
        folder.write(name, trace(&[("/old/a.h", 0, 5), ("/old/heavy.h", 0, 4)]));
    }
    folder.write("new/one.json", trace(&[("/new/a.h", 0, 1)]));
    let through_b = [
        ("/new/a.h", 0, 1),
        ("/new/b.h", 10, 5),
        ("/new/heavy.h", 10, 4),
    ];
    folder.write("new/two.json", trace(&through_b));
    let shift = |builds: &str, header| {
        let report = folder.json(&format!("timing {builds} --view headers"));
        let found = json!([row(&report["headers"], "name", header)]);
        cells(&found, "change went moved_away moved_here came").remove(0)
    };
    assert_eq!(
        shift("new --baseline old", "/new/a.h"),
        "-8.0 4.0 4.0 0.0 0.0"
    );
    assert_eq!(
        shift("new --baseline old", "/new/b.h"),
        "5.0 0.0 0.0 4.0 1.0"
    );
    assert_eq!(
        shift("old --baseline new", "/new/b.h"),
        "-5.0 1.0 4.0 0.0 0.0"
    );
    let run = folder.run("timing new --baseline old --view cuts");
    run.prints("4.00 s went and 4.00 s only moved");
}

#[test]
#[ignore = "needs clang 22"]
fn the_units_of_a_cut_are_those_that_clang_stops_reading_it_in() {
    let folder = project("#pragma once\n#ifdef __linux__\n#include \"heavy.h\"\n#endif\n");
    folder.write("heavy.h", "#pragma once\n#include <map>\n");
    folder
        .shell("clang++-22 -ftime-trace -c one.cpp two.cpp")
        .exits(0);
    assert!(heavy_cut(&folder, ".").ends_with(" 1 1 read"));
    folder.write("a.h", "");
    let rules = folder.shell("clang++-22 -MM one.cpp two.cpp").stdout;
    assert_eq!(rules.matches("heavy.h").count(), 1);
}
