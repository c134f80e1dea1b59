//! Tests of `passlens frames`: the sizes that each format gives, and how they are listed.

use crate::support::{Folder, cells, row};

#[test]
fn wrappers_are_folded_for_people_and_listed_for_programs() {
    let folder = Folder::new();
    let frames = &folder.json("frames @frames/wamr-jit.log")["frames"];
    assert_eq!(frames.as_array().unwrap().len(), 15);
    assert_eq!(row(frames, "symbol", "aot_func#0_wrapper")["bytes"], 0);
    assert!(frames[0]["thread"].as_str().unwrap().starts_with("7F"));
    folder
        .run("frames @frames/wamr-jit.log")
        .prints("11 functions and 4 wrappers")
        .prints("    aot_func#0_wrapper");
}

#[test]
fn the_histogram_counts_every_frame_once() {
    let bins = cells(
        &Folder::new().json("frames @frames/clang.su --view histogram")["histogram"],
        "from to count",
    );
    assert_eq!(
        bins,
        [
            "1 15 2",
            "16 31 0",
            "32 63 2",
            "64 127 3",
            "128 255 4",
            "256 511 5",
            "512 1023 1",
            "1024 2047 1"
        ]
    );
}

const ARCHITECTURES: [&str; 5] = ["x86_64", "thumbv7em", "aarch64", "riscv32", "powerpc"];

#[test]
fn objects_and_programs_give_the_sizes_that_the_compiler_printed() {
    let sizes = |file: &str| {
        let listed = Folder::new().json(&format!(
            "frames @frames/logger/{file} --sizes reported --filter !flash_write"
        ));
        let mut sizes = cells(&listed["frames"], "symbol bytes");
        sizes.sort();
        sizes
    };
    for name in ARCHITECTURES {
        let printed = sizes(&format!("{name}.su"));
        assert_eq!(printed.len(), 6);
        assert_eq!(sizes(&format!("{name}.o")), printed, "{name}");
        assert_eq!(sizes(&format!("{name}.elf")), printed, "{name}");
    }
    assert_eq!(sizes("remarks.txt"), sizes("x86_64.su"));
    assert_eq!(sizes("logger.ci"), sizes("logger.su"));
    assert_eq!(sizes("gcc-warnings.txt"), ["emit 40", "to_flash 264"]);
}

#[test]
fn records_of_one_function_are_one_row() {
    let listed = Folder::new().json(
        "frames @frames/logger/logger.su @frames/logger/logger.ci @frames/logger/gcc-warnings.txt",
    );
    assert_eq!(listed["frames"].as_array().unwrap().len(), 6);
}

#[test]
fn slots_add_up_to_the_frame() {
    let listed = Folder::new().json("frames @frames/logger/remarks.txt --view slots");
    let slots = &row(&listed["slots"], "symbol", "tick_handler")["children"];
    assert_eq!(
        cells(slots, "bytes name"),
        [
            "8 saved or spilled register",
            "8 used by mark",
            "8 padding and outgoing arguments"
        ]
    );
}

#[test]
fn a_stripped_program_says_what_is_missing() {
    Folder::new()
        .run("frames @frames/logger/stripped.elf")
        .exits(2)
        .says("stripped")
        .says("link without -s");
}

#[test]
fn webassembly_names_replace_indices() {
    // A module with one empty function, which its name section calls `start`.
    let module =
        b"\0asm\x01\0\0\0\x01\x04\x01\x60\0\0\x03\x02\x01\0\x0a\x04\x01\x02\0\x0b\0\x0f\x04name\x01\x08\x01\0\x05start";
    let folder = Folder::new();
    folder
        .write("app.wasm", module)
        .write("jit.log", "func aot_func#0 stack 104\n");
    assert_eq!(
        cells(
            &folder.json("frames jit.log app.wasm")["frames"],
            "symbol name bytes"
        ),
        ["aot_func#0 start 104"]
    );
}

#[test]
#[ignore = "needs g++"]
fn what_gcc_names_its_own_way_is_joined_by_its_line() {
    let folder = Folder::new();
    let source = "int trace(const char *, ...) { return 0; }
int main() {
    auto twice = [](int n) { return n + n; };
    return twice(1);
}
";
    folder.write("a.cpp", source);
    folder.shell("g++ $(passlens flags gcc) -c a.cpp 2> /dev/null");
    assert_eq!(
        folder.json("frames a.su a.ci a.o")["frames"]
            .as_array()
            .unwrap()
            .len(),
        3
    );
}

#[test]
fn a_cell_that_does_not_apply_to_its_row_is_blank_and_not_unknown() {
    for view in ["slots", "histogram"] {
        let run = Folder::new().run(&format!("frames --demo --view {view}"));
        assert!(!run.exits(0).stdout.contains('?'), "{view}");
    }
}
