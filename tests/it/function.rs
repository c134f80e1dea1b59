use serde_json::{Value, json};

use crate::support::{Folder, cells, row};

const SUBJECTS: [&str; 5] = ["frames", "matches", "graph", "inlines", "timing"];

#[test]
fn a_function_of_the_demo_is_in_all_five_subjects_by_any_of_its_names() {
    let folder = Folder::new();
    let page = folder.json("function run_query --demo");
    assert!(
        SUBJECTS.iter().all(|subject| page[subject][0].is_object()),
        "{page}"
    );
    assert_eq!(
        cells(&page["depth"][0]["path"], "name")[1],
        "rank_notes(Postings const&)"
    );
    let guid = row(&page["matches"], "view", "functions")["guid"]
        .as_str()
        .unwrap()
        .parse::<u64>()
        .unwrap();
    for name in [
        "_Z9run_queryRK5IndexPKc".into(),
        "'int run_query(const Index&, const char*)'".into(),
        format!("{guid:#x}"),
        guid.cast_signed().to_string(),
    ] {
        assert_eq!(
            folder.json(&format!("function {name} --demo")),
            page,
            "{name}"
        );
    }
    assert_eq!(
        folder.json("function archive_note --demo")["name"],
        "Index::archive_note(char const*)"
    );
    folder
        .run("function run_qeury --demo")
        .exits(2)
        .says("near names: run_query");
}

#[test]
fn the_index_marks_a_minimum_frame_and_a_minimum_depth_apart_also_in_a_comparison() {
    let folder = Folder::new();
    let index = folder.json("functions --demo");
    let largest = Value::from([index["functions"][0].clone()]);
    assert_eq!(
        cells(&largest, "frame exact depth bounded"),
        ["4152 true 4224 false"]
    );
    let compared = folder.run("functions --demo-baseline --filter rank_notes");
    let line = compared.stdout.lines().last().unwrap();
    assert_eq!(line.matches("or more").count(), 1, "{line}");
    assert!(line.contains("4,224  or more"), "{line}");
}

#[test]
fn the_index_counts_the_inlines_that_only_debug_information_shows() {
    let folder = Folder::new();
    let source = "static inline __attribute__((always_inline)) int twice(int n) { return n * n; }\n\
                  int f(volatile int *n) { return twice(*n) ^ twice(*n); }\n";
    folder.write("a.c", source).shell("cc -g -c a.c");
    let index = folder.json("functions a.o");
    assert_eq!(row(&index["functions"], "symbol", "f")["inlines"], 2);
}

#[test]
fn subjects_that_know_nothing_are_empty() {
    let page = Folder::new().json("function 'parse(int)' @frames/clang.su");
    assert_eq!(
        (&page["symbol"], cells(&page["frames"], "bytes")),
        (&json!("_Z5parsei"), vec!["216".to_owned()])
    );
    assert!(
        SUBJECTS[1..]
            .iter()
            .all(|subject| page[subject] == json!([]))
    );
}

#[test]
fn overloads_are_listed_and_gccs_signatures_join_their_symbols() {
    let folder = Folder::new();
    let listed = folder
        .run("function parse @frames/clang.su --format json")
        .exits(2)
        .says("_Z5parsed, _Z5parsei");
    assert_eq!(
        cells(&listed.json()["candidates"], "name frame"),
        ["parse(double) 248", "parse(int) 216"]
    );
    assert_eq!(
        cells(
            &folder.json("function _Z5parsed @frames/gcc.su")["frames"],
            "name"
        ),
        ["int parse(double)"]
    );
}

#[test]
fn clones_join_their_function_and_statics_stay_apart() {
    let folder = Folder::new();
    folder.write(
        "a.su",
        "net/util.c:1:1:init\t8\tstatic\nnet/util.c:1:1:init.part.0\t40\tstatic\ndisk/util.c:1:1:init\t16\tstatic\n",
    );
    let remark = |file: &str, caller: &str| {
        format!(
            "{file}:9:3: remark: 'init' inlined into '{caller}' with (cost=5, threshold=225) at callsite {caller}:1:3; [-Rpass=inline]\n"
        )
    };
    folder.write(
        "build.log",
        remark("net/util.c", "connect") + &remark("disk/util.c", "mount"),
    );
    folder
        .run("function init .")
        .exits(2)
        .says("net/util.c:init")
        .says("disk/util.c:init");
    let page = folder.json("function net/util.c:init .");
    assert_eq!(
        (
            cells(&page["frames"], "bytes"),
            cells(&page["inlines"], "caller shared")
        ),
        (vec!["40".into(), "8".into()], vec!["connect false".into()])
    );
    assert_eq!(
        cells(
            &folder.json("functions . --filter init")["functions"],
            "file frame inlined_into"
        ),
        ["net/util.c 40 1", "disk/util.c 16 1"]
    );
    folder
        .run("function other.c:init .")
        .exits(2)
        .says("no function is named");
}

#[test]
fn a_bare_guid_joins_the_symbol_that_another_subject_has() {
    let folder = Folder::new();
    folder.write("a.su", "tiny.cpp:1:1:main\t8\tstatic\n");
    let page = folder.json("function main a.su @memprof/profile.yaml");
    assert_eq!(
        row(&page["matches"], "view", "functions")["symbol"],
        "0xdb956436e78dd5fa"
    );
}

#[test]
fn a_wasm_function_is_found_by_its_name_and_followed_when_its_number_shifts() {
    let folder = Folder::new();
    let module = |number: u8| {
        [
            b"\0asm\x01\0\0\0\0\x0e\x04name\x01\x07\x01".as_slice(),
            &[number],
            b"\x04pack",
        ]
        .concat()
    };
    for (build, number, bytes) in [("old", 0, 24), ("new", 3, 56)] {
        folder
            .write(&format!("{build}/a.wasm"), module(number))
            .write(
                &format!("{build}/a.su"),
                format!("a.wasm:aot_func#{number}\t{bytes}\tstatic\n"),
            );
    }
    let page = folder.json("function pack new --baseline old");
    assert_eq!(
        cells(&page["frames"], "symbol status change"),
        ["aot_func#3 changed 32"]
    );
}

#[test]
#[ignore = "needs clang 22"]
fn the_page_agrees_with_what_clang_wrote_under_the_printed_flags() {
    let folder = Folder::new();
    let helper = |bytes: u32| {
        format!(
            "[[gnu::noinline]] static int helper(int n) {{ volatile char b[{bytes}]; b[n] = 1; return b[0]; }}\n"
        )
    };
    folder.write(
        "other.cpp",
        helper(3000) + "int other(int n) { return helper(n) + 1; }",
    );
    folder.write(
        "main.cpp",
        helper(500)
            + "int other(int);\nstatic int half(int n) { return n / 2; }\n\
            [[gnu::noinline]] int work(int n) { volatile char b[200]; b[n] = 1; return helper(half(n)) + b[1]; }\n\
            [[gnu::noinline]] int work(double n) { return other(int(n)) + 1; }\n\
            int main(int n, char **) { return work(n) + work(1.5 * n); }",
    );
    folder.shell("clang++-22 -O2 $(passlens flags clang) -ftime-trace-granularity=0 -c main.cpp other.cpp; clang++-22 main.o other.o -o app; rm *.o");
    let reported = |file: &str, symbol: &str| {
        folder
            .read(file)
            .lines()
            .find_map(|line| {
                line.split_once(&format!(":{symbol}\t"))?
                    .1
                    .split('\t')
                    .next()?
                    .parse::<u64>()
                    .ok()
            })
            .unwrap()
    };
    let page = folder.json("function 'work(int)' . --sizes reported");
    assert_eq!(
        cells(&page["frames"], "symbol bytes"),
        [format!("_Z4worki {}", reported("main.su", "_Z4worki"))]
    );
    assert_eq!(
        cells(&page["depth"][0]["path"], "bytes")[1],
        reported("main.su", "_ZL6helperi").to_string()
    );
    let inlined = &row(&page["inlines"], "view", "functions")["children"];
    assert_eq!(
        cells(inlined, "name inlined"),
        ["half(int) true", "helper(int) false"]
    );
    assert_eq!(
        cells(
            &Value::from([row(&page["inlines"], "view", "calls").clone()]),
            "caller inlined"
        ),
        ["main false"]
    );
    assert!(cells(&page["timing"][0]["children"], "name").contains(&"InstCombinePass".to_owned()));
    assert_eq!((&page["matches"], &page["graph"]), (&json!([]), &json!([])));
    folder.run("function work .").exits(2).says("_Z4workd");
    folder
        .run("function helper .")
        .exits(2)
        .says("other.cpp:_ZL6helperi");
    let page = folder.json("function other.cpp:helper . --sizes reported");
    assert_eq!(
        cells(&page["frames"], "bytes"),
        [reported("other.su", "_ZL6helperi").to_string()]
    );
    assert_eq!(
        (
            cells(&page["inlines"], "caller"),
            cells(&page["timing"], "shared")
        ),
        (vec!["_Z5otheri".into()], vec!["true".into()])
    );
}
