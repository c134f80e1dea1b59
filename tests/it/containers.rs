//! Mach-O, COFF and PE files. `tests/data/containers/remake.sh` builds the samples.

use serde_json::Value;

use crate::support::{Folder, cells, row};

/// One build of `pump.c`.
struct Sample {
    folder: &'static str,
    program: &'static str,
    /// Of `through_argument`, `through_switch`, `through_table`, `through_weak` and `large`. Each is the sum of the
    /// `.su` figures, with the return addresses that clang leaves out and on x86-64 Darwin the red zone.
    depths: [u64; 5],
    /// Of `through_switch`, of `direct`, and of what is inlined into that, by llvm-dwarfdump.
    code_bytes: [u64; 3],
    /// The routine that probes the stack, unless `large` needs none or the program has it.
    missing_probe: Option<&'static str>,
}

const ROOTS: [&str; 5] = [
    "through_argument",
    "through_switch",
    "through_table",
    "through_weak",
    "large",
];

const SAMPLES: [Sample; 6] = [
    Sample {
        folder: "mac-arm64",
        program: "pump",
        depths: [768, 752, 736, 544, 20352],
        code_bytes: [236, 112, 48],
        missing_probe: None,
    },
    Sample {
        folder: "mac-x86_64",
        program: "pump",
        depths: [768, 736, 736, 544, 20336],
        code_bytes: [178, 97, 45],
        missing_probe: None,
    },
    Sample {
        folder: "win-x86_64",
        program: "pump.exe",
        depths: [816, 768, 768, 560, 20368],
        code_bytes: [193, 92, 47],
        missing_probe: Some("__chkstk"),
    },
    Sample {
        folder: "win-aarch64",
        program: "pump.exe",
        depths: [752, 736, 736, 544, 20352],
        code_bytes: [232, 108, 48],
        missing_probe: Some("__chkstk"),
    },
    Sample {
        folder: "win-i686",
        program: "pump.exe",
        depths: [716, 708, 708, 508, 20308],
        code_bytes: [189, 79, 40],
        missing_probe: Some("_chkstk"),
    },
    Sample {
        folder: "mingw",
        program: "pump.exe",
        depths: [816, 768, 768, 576, 20368],
        code_bytes: [323, 102, 43],
        missing_probe: None,
    },
];

impl Sample {
    fn files(&self) -> [String; 2] {
        ["pump.o", self.program].map(|file| format!("{}/{file}", self.folder))
    }
}

fn samples() -> Folder {
    let folder = Folder::new();
    folder.shell("cp -R \"$DATA\"/containers/* .");
    folder
}

fn depth(folder: &Folder, inputs: &str, root: &str) -> (Value, Value) {
    let report = folder.json(&format!("depth {inputs}"));
    let root = row(&report["roots"], "name", root);
    (root["bytes"].clone(), root["bounded"].clone())
}

/// The bytes of all code, and those of them that are inlined.
fn totals(folder: &Folder, inputs: &str) -> String {
    let report = folder.json(&format!("inlines {inputs} --view code"));
    format!(
        "{} {}",
        report["total_bytes"], report["total_inlined_bytes"]
    )
}

#[test]
fn objects_and_programs_have_the_depths_that_their_su_files_add_up_to() {
    let folder = samples();
    for sample in SAMPLES {
        for file in sample.files() {
            let report = folder.json(&format!("depth {file} --strict"));
            for (name, bytes) in ROOTS.into_iter().zip(sample.depths) {
                let root = row(&report["roots"], "name", name);
                assert_eq!(root["bytes"], bytes, "{name} in {file}");
                assert!(
                    name == "large" || root["bounded"] == true,
                    "{name} in {file}"
                );
            }
        }
    }
}

#[test]
fn only_what_is_imported_is_a_gap_and_its_stub_is_no_function() {
    let folder = samples();
    for sample in SAMPLES {
        let [_, program] = sample.files();
        let report = folder.json(&format!("depth {program} --view gaps"));
        let mut gaps = cells(&report["gaps"], "symbol code");
        gaps.sort();
        let missing = sample.missing_probe.into_iter().chain(["report"]);
        let expected = Vec::from_iter(missing.map(|name| format!("{name} unknown-callee")));
        assert_eq!(gaps, expected, "{program}");
    }
}

#[test]
fn a_probe_takes_its_own_frame_and_not_the_pages_that_it_touches() {
    let report = samples().json("frames mingw/pump.exe");
    assert_eq!(
        row(&report["frames"], "symbol", "___chkstk_ms")["bytes"],
        24
    );
}

#[test]
fn every_line_of_a_su_file_joins_its_symbol() {
    let folder = samples();
    for sample in SAMPLES {
        for file in sample.files() {
            let su = format!("{}/pump.su", sample.folder);
            let report = folder.json(&format!("frames {file} {su}"));
            let joined = cells(&report["frames"], "bytes_in_code bytes_reported");
            let joined = joined.iter().filter(|sizes| !sizes.contains("null"));
            assert_eq!(joined.count(), folder.read(&su).lines().count(), "{file}");
        }
    }
}

#[test]
fn a_stdcall_function_takes_its_arguments_off_the_stack() {
    let found = depth(&samples(), "win-i686/pump.exe", "through_stdcall");
    assert_eq!(found, (420.into(), true.into()));
}

#[test]
fn a_virtual_call_is_resolved_through_chained_fixups_and_through_rebases() {
    let folder = samples();
    for program in ["mac-arm64/valves", "mac-x86_64/valves"] {
        let found = depth(&folder, program, "through_vtable");
        assert_eq!(found, (944.into(), true.into()), "{program}");
    }
}

#[test]
fn a_catch_funclet_runs_on_top_of_its_function_and_is_part_of_its_code() {
    let folder = samples();
    let found = depth(&folder, "win-x86_64/catch.obj", "with_handler");
    assert_eq!(found, ((64 + 48 + 1520).into(), false.into()));
    let report = folder.json("inlines win-x86_64/catch.obj --view code");
    let function = row(&report["code"], "name", "with_handler");
    assert_eq!(function["cold_bytes"], 32);
    assert_eq!(report["total_inlined_bytes"], Value::Null);
    folder
        .run("inlines win-x86_64/catch.obj")
        .prints("Inline trees need DWARF");
}

#[test]
fn functions_have_the_bytes_of_their_dwarf_without_padding_or_tables() {
    let folder = samples();
    for sample in SAMPLES {
        for file in sample.files() {
            let report = folder.json(&format!("inlines {file} --view code --strict"));
            let bytes = |name, key| row(&report["code"], "name", name)[key].as_u64().unwrap();
            let found = [
                bytes("through_switch", "code_bytes"),
                bytes("direct", "code_bytes"),
                bytes("direct", "inlined_bytes"),
            ];
            assert_eq!(found, sample.code_bytes, "{file}");
        }
    }
}

#[test]
fn unwind_sizes_are_those_of_pdata_or_unknown() {
    let folder = samples();
    let size = |file: &str| {
        let report = folder.json(&format!("frames {file} --sizes unwind"));
        row(&report["frames"], "name", "large")["bytes"].clone()
    };
    for file in ["win-x86_64/pump.o", "win-x86_64/pump.exe", "mingw/pump.o"] {
        assert_eq!(size(file), 20048, "{file}");
    }
    assert_eq!(size("mac-x86_64/pump.o"), Value::Null);
}

#[test]
fn a_dsym_is_found_by_its_uuid_and_is_no_second_program() {
    let folder = samples();
    folder.shell(
        "mkdir -p b/symbols A.app/Contents/MacOS; cp mac-x86_64/stripped b/renamed; cp -R mac-x86_64/pump.dSYM b/symbols
         cp mac-x86_64/stripped A.app/Contents/MacOS/pump; cp -R mac-x86_64/pump.dSYM A.app.dSYM",
    );
    for inputs in ["b", "b/renamed b/symbols/pump.dSYM", "A.app"] {
        assert_eq!(totals(&folder, &format!("{inputs} --strict")), "550 45");
        let found = depth(&folder, inputs, "through_table");
        assert_eq!(found, (736.into(), true.into()), "{inputs}");
        let taken = folder.json(&format!("depth {inputs} --view taken --strict"));
        assert_eq!(cells(&taken["taken"], "name"), ["flush", "prime", "direct"]);
    }
    assert_eq!(totals(&folder, "b/symbols"), "550 45");
}

#[test]
fn a_stale_dsym_is_neither_used_nor_counted() {
    let folder = samples();
    folder.shell("mkdir b; cp mac-x86_64/pump b; cp -R mac-x86_64/valves.dSYM b/pump.dSYM");
    assert_eq!(totals(&folder, "b"), "550 null");
    folder
        .run("inlines b --strict")
        .exits(1)
        .says("it is of another build");
}

#[test]
fn without_a_dsym_the_objects_lend_their_trees_or_a_note_asks_for_one() {
    let folder = samples();
    folder.shell("rm -r mac-x86_64/pump.dSYM");
    folder.run("inlines mac-x86_64/pump").prints("Run dsymutil");
    assert_eq!(
        totals(&folder, "mac-x86_64/pump mac-x86_64/pump.o"),
        "550 45"
    );
}

#[test]
fn a_function_that_strip_has_left_nameless_keeps_its_depth() {
    let run = samples().run("depth mac-arm64/stripped --format json");
    let report = run.says("it is stripped").json();
    let large = row(&report["roots"], "name", "code at 0x100000784");
    assert_eq!(large["bytes"], 20352);
}

#[test]
fn one_slice_of_a_universal_file_is_read() {
    let folder = samples();
    for file in ["universal/pump", "universal/libpump.a"] {
        folder
            .run(&format!("depth {file}"))
            .says("only its arm64 code is read");
        for (option, bytes) in [("", 752), ("--arch x86_64 --strict", 736)] {
            let (found, _) = depth(&folder, &format!("{file} {option}"), "through_switch");
            assert_eq!(found, bytes, "{file} {option}");
        }
        folder
            .run(&format!("depth {file} --arch arm64e"))
            .exits(2)
            .says("what --arch names");
    }
    folder.shell("mkdir b; cp mac-arm64/pump.o b/arm.o; cp mac-x86_64/pump.o b/intel.o");
    assert_eq!(totals(&folder, "b --arch x86_64"), "550 45");
}

#[test]
fn a_program_whose_symbols_are_in_a_pdb_says_so_and_is_no_error_beside_its_objects() {
    let folder = samples();
    folder.shell("mkdir b; cp win-x86_64/pdb-only.exe b");
    for input in ["b", "b/pdb-only.exe"] {
        folder
            .run(&format!("frames {input}"))
            .exits(2)
            .says("its symbols are only in the PDB pump.pdb");
    }
    let run = folder.run("frames win-x86_64 --strict").exits(0);
    assert_eq!(run.stderr, "");
}

#[test]
fn the_entries_of_an_import_library_define_nothing() {
    let folder = samples();
    for library in ["win-x86_64/system.lib", "mingw/libsystem.a"] {
        folder
            .run(&format!("frames {library}"))
            .exits(2)
            .says("import library");
    }
    let frames = |input: &str| {
        let report = folder.json(&format!("frames {input} --strict"));
        cells(&report["frames"], "symbol bytes")
    };
    assert_eq!(frames("win-x86_64/mixed.lib"), frames("win-x86_64/pump.o"));
}

#[test]
fn a_member_of_a_darwin_or_a_windows_archive_is_a_duplicate_of_its_object() {
    let folder = samples();
    for inputs in [
        "universal/libpump.a mac-arm64/pump.o --arch arm64",
        "win-x86_64/mixed.lib win-x86_64/pump.o",
    ] {
        folder
            .run(&format!("sources {inputs}"))
            .exits(0)
            .says("a duplicate of");
    }
}
