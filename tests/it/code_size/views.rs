//! The views of code size, and the bytes in the index and on a function's page.

use super::{CLANG_SIZES, folder_with, sizes};
use crate::support::{cells, row};

#[test]
fn inlined_functions_are_ranked_by_the_bytes_that_the_linker_kept() {
    let report = folder_with("clang.elf").json("inlines . --view size");
    assert_eq!(sizes(&report), CLANG_SIZES);
    assert_eq!(report["total_bytes"], 181);
    assert_eq!(report["total_inlined_bytes"], 137);

    let report = folder_with("gcc.elf").json("inlines . --view size");
    assert_eq!(
        cells(&report["size"], "symbol bytes self_bytes"),
        [
            "clamp 58 58",
            "settle 52 52",
            "scaled 44 17",
            "show 39 0",
            "blink 22 8"
        ]
    );
}

#[test]
fn an_inlined_function_opens_to_its_copies() {
    let report = folder_with("clang.elf").json("inlines . --view size --expand");
    let copies = &row(&report["size"], "symbol", "blink")["children"];
    assert_eq!(
        cells(copies, "symbol bytes location"),
        ["_start 20 show.c:9:3"]
    );
}

#[test]
fn objects_beside_their_program_are_not_counted_again() {
    let folder = folder_with("clang.elf zlib.elf sample.o show.o");
    assert_eq!(sizes(&folder.json("inlines . --view size")), CLANG_SIZES);
}

#[test]
fn an_object_has_the_functions_that_a_linker_would_drop() {
    // On RISC-V even the lengths of ranges are relocations.
    let report = folder_with("riscv.o").json("inlines . --view size");
    assert_eq!(
        sizes(&report),
        [
            "scaled 3 74 22",
            "clamp 3 52 52",
            "settle 2 24 24",
            "zero 1 4 4"
        ]
    );
}

#[test]
fn dropped_code_is_not_taken_for_a_function_at_address_zero() {
    // llvm-symbolizer mixes the two up, so these are its figures for the same program linked at 0x8000.
    let report = folder_with("at-zero.elf").json("inlines . --view size");
    assert_eq!(report["total_inlined_bytes"], 80);
    assert_eq!(row(&report["size"], "symbol", "settle")["bytes"], 34);
    assert!(!cells(&report["size"], "symbol").contains(&"zero".into()));
}

#[test]
fn parts_that_llvm_splits_off_count_for_their_function() {
    let report = folder_with("parts.o").json("functions .");
    assert_eq!(
        row(&report["functions"], "symbol", "sample")["code_bytes"],
        136
    );
}

#[test]
fn a_function_has_its_bytes_in_the_index_on_its_page_and_in_inlines() {
    let folder = folder_with("clang.elf");
    let wanted = ["sample 114", "_start 67"];
    let index = folder.json("functions . --sort code_bytes");
    assert_eq!(cells(&index["functions"], "symbol code_bytes"), wanted);
    let code = folder.json("inlines . --view code");
    assert_eq!(cells(&code["code"], "symbol code_bytes"), wanted);
    let page = folder.json("function sample .");
    assert_eq!(
        cells(&page["code"], "code_bytes inlined_bytes"),
        ["114 107"]
    );
}

#[test]
fn a_function_that_is_only_inlined_has_a_page() {
    let page = folder_with("clang.elf").json("function settle .");
    assert_eq!(cells(&page["size"], "copies bytes"), ["2 58"]);
}

#[test]
fn growth_of_code_fails_a_check() {
    let folder = folder_with("clang.elf before.elf");
    for command in ["functions", "inlines --view code"] {
        let check = |limit: u32| {
            folder.run(&format!(
                "{command} clang.elf --baseline before.elf --max-growth code_bytes={limit}"
            ))
        };
        check(12).exits(0);
        check(11).exits(1).says("sample");
    }
    let report = folder.json("inlines clang.elf --baseline before.elf --view size");
    assert_eq!(
        cells(&report["size"], "symbol status change")[..2],
        ["settle added 58", "scaled changed -11"]
    );
}

#[test]
fn a_limit_on_flips_does_not_pass_without_remarks() {
    let folder = folder_with("clang.elf before.elf");
    for view in ["functions", "calls"] {
        let run = folder.run(&format!(
            "inlines clang.elf --baseline before.elf --view {view} --max-growth flips=0"
        ));
        assert_ne!(run.status, 0, "{view}");
    }
}

#[test]
fn the_filter_knows_a_functions_file() {
    let report = folder_with("clang.elf").json("inlines . --view code --filter show.c");
    assert_eq!(cells(&report["code"], "symbol"), ["_start"]);
}

#[test]
fn instances_of_a_template_or_a_generic_are_one_row() {
    let templates = |name: &str| {
        let report = folder_with(name).json("inlines . --view templates");
        cells(&report["templates"], "name instances out_of_line_bytes")
    };
    assert_eq!(templates("largest.o"), ["largest<> 3 39", "larger<> 3 0"]);
    assert_eq!(templates("generic.o"), ["generic::twice 2 14"]);
}

#[test]
fn a_file_has_the_bytes_that_are_inlined_at_its_calls() {
    let report = folder_with("clang.elf").json("inlines . --view files");
    assert_eq!(
        cells(&report["files"], "name bytes"),
        ["sample.c 107", "meter.h 32", "show.c 30"]
    );
}

#[test]
#[ignore = "needs g++"]
fn functions_that_share_a_name_are_told_apart_or_marked() {
    let folder = crate::support::Folder::new();
    folder
        .write("a.c", "static int mix(int x) { return x * x / 7; }\nint one(int x) { return mix(x) + 1; }")
        .write("b.c", "static int mix(int x) { return x * x / 9; }\nint two(int x) { return mix(x) + 1; }")
        .write(
            "c.cpp",
            "namespace { struct Hash { template <class T> T operator()(T x) { return x * x / 7; } };
             struct Parse { template <class T> T operator()(T x) { return x * x / 9; } }; }
             long three(int x) { return Hash()(x) + Parse()(long(x)); }",
        )
        .shell("gcc -O2 -g -c a.c b.c c.cpp");
    folder
        .run("inlines a.o b.o --view size")
        .prints("2 statics");
    let report = folder.json("inlines c.o --view templates");
    let mut names = cells(&report["templates"], "name");
    names.sort();
    assert_eq!(
        names,
        ["operator()<> at c.cpp:1", "operator()<> at c.cpp:2"]
    );
}
