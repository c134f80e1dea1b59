//! Debug information that is compressed, split, kept apart, missing or damaged.

use std::ops::Range;

use object::{Object, ObjectSection};

use super::{CLANG_SIZES, built, folder_with, sizes};
use crate::support::{Folder, Random, cells};

/// Where the unit of `show.c` starts in the `.debug_info` of `clang.elf`. That of `sample.c` comes before it.
const SECOND_UNIT: usize = 0x1ac;

/// What is left of [`CLANG_SIZES`] without the unit of `sample.c`.
const SIZES_OF_SHOW: [&str; 3] = ["show 1 30 0", "clamp 2 22 22", "blink 1 20 8"];

fn section(program: &[u8], name: &str) -> Range<usize> {
    let file = object::File::parse(program).unwrap();
    let (start, length) = file.section_by_name(name).unwrap().file_range().unwrap();
    start as usize..(start + length) as usize
}

/// `clang.elf` with these bytes of its `.debug_info` overwritten.
fn damaged(bytes: Range<usize>) -> Vec<u8> {
    let mut program = built("clang.elf");
    let info = section(&program, ".debug_info");
    program[info][bytes].fill(0xee);
    program
}

#[test]
fn compressed_split_and_separate_debug_information_give_the_same_sizes() {
    for names in [
        "zlib.elf",
        "zstd.elf",
        "split.elf split.elf-sample.dwo split.elf-show.dwo",
        "split.elf split.elf.dwp",
        "linked.elf linked.debug",
    ] {
        let folder = folder_with(names);
        for input in [names.split(' ').next().unwrap(), "."] {
            let run = folder.run(&format!("inlines {input} --view size --format json"));
            assert_eq!(run.stderr, "", "{input} of {names}");
            assert_eq!(sizes(&run.json()), CLANG_SIZES, "{input} of {names}");
        }
    }
}

#[test]
fn a_debug_file_is_found_by_the_build_id() {
    let folder = folder_with("with-id.elf");
    folder.write(".build-id/01/23456789abcdef.debug", built("with-id.debug"));
    let report = folder.json("inlines with-id.elf --view size");
    assert_eq!(sizes(&report), CLANG_SIZES);
}

#[test]
fn what_dwz_moved_to_a_supplement_is_read_from_there() {
    let folder = folder_with("gcc.elf shrunk.elf common.dwz");
    let of = |program: &str| sizes(&folder.json(&format!("inlines {program} --view size")));
    assert_eq!(of("shrunk.elf").len(), 5);
    assert_eq!(of("shrunk.elf"), of("gcc.elf"));

    let run = folder_with("shrunk.elf").run("inlines . --view size");
    run.says("common.dwz, which is missing")
        .prints("what is inlined is unknown");
}

#[test]
fn a_debug_file_that_is_missing_or_of_another_build_is_named() {
    let folder = folder_with("linked.elf");
    let command = "inlines linked.elf --view size";
    folder.run(command).says("linked.debug");
    folder.write("linked.debug", built("before.elf"));
    let run = folder.run(command).says("of another build");
    assert!(!run.stdout.contains("clamp"));
}

#[test]
fn a_missing_split_file_loses_its_unit_alone() {
    let folder = folder_with("split.elf split.elf-show.dwo");
    let run = folder.run("inlines split.elf --view size --format json");
    let run = run.exits(0).says("split.elf-sample.dwo is missing");
    assert_eq!(sizes(&run.json()), SIZES_OF_SHOW);
}

#[test]
fn damage_loses_its_unit_with_a_warning_and_nothing_else() {
    let length = 0..4;
    let version = 4..6;
    let root = 12..16;
    let entries = 200..SECOND_UNIT;
    for bytes in [length, version, root, entries] {
        let folder = Folder::new();
        folder.write("app", damaged(bytes.clone()));
        let run = folder.run("inlines app --view size --format json");
        let report = run.exits(0).says("is damaged").json();
        assert_eq!(sizes(&report), SIZES_OF_SHOW, "{bytes:?}");
        assert!(report["total_inlined_bytes"].is_null());

        let code = folder.json("inlines app --view code");
        assert_eq!(
            cells(&code["code"], "symbol code_bytes inlined_bytes"),
            ["sample 114 null", "_start 67 30"]
        );
        let frames = folder.json("frames app");
        assert_eq!(frames["frames"].as_array().unwrap().len(), 2);
    }
}

#[test]
fn a_check_does_not_pass_on_damaged_debug_information() {
    let folder = folder_with("clang.elf");
    folder.write("app", damaged(200..SECOND_UNIT));
    folder
        .run("inlines app --baseline clang.elf --view size --max-growth 1K")
        .exits(1)
        .says("cannot pass");
}

/// Only the building of trees comes upon this damage, so its warning shows who builds them.
#[test]
fn a_subcommand_that_shows_no_inline_tree_builds_none() {
    let folder = folder_with("sample.opt.yaml");
    folder.write("app", damaged(200..SECOND_UNIT));
    let warning = "inlined code is left out";
    folder.run("inlines .").says(warning);
    for command in [
        "frames",
        "depth",
        "sources",
        "timing",
        "matches",
        "graph",
        "replay",
        "remarks",
        "search main",
    ] {
        let run = folder.run(&format!("{command} ."));
        assert!(!(run.stdout + &run.stderr).contains(warning), "{command}");
    }
}

#[test]
fn no_damage_to_debug_sections_changes_the_bytes_of_a_function() {
    let folder = Folder::new();
    let mut random = Random(17);
    for _ in 0..60 {
        let mut program = built("clang.elf");
        let name = random.pick(&["info", "abbrev", "rnglists", "addr", "str_offsets", "line"]);
        let bytes = section(&program, &format!(".debug_{name}"));
        for _ in 0..3 {
            program[bytes.start + random.below(bytes.len())] = random.below(256) as u8;
        }
        let report = folder.write("app", program).json("inlines app --view code");
        assert_eq!(
            cells(&report["code"], "symbol code_bytes"),
            ["sample 114", "_start 67"]
        );
    }
}
