//! Tests of WebAssembly: the shadow stack of modules and objects, and the native stack beside WAMR's figures.

use crate::support::{Folder, cells, data, row};

const KILN: &str = "@frames/wasm/kiln.wasm";

/// The frames that WAMR might give `fire`, `heat`, `cool`, `mix`, `smooth` and `jitter`. Model-written.
const KILN_LOG: &str = "\
func aot_func#4 stack 40
func aot_func#4_wrapper stack 0
func aot_func#1 stack 24
func aot_func#2 stack 56
func aot_func#11 stack 72
func aot_func#0 stack 8
func aot_func#10 stack 24
";

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(data(&format!("frames/wasm/{name}"))).unwrap()
}

/// The depth of `root`, and then the codes of the reasons why that is no bound.
fn depth(folder: &Folder, inputs: &str, root: &str) -> String {
    let report = folder.json(&format!("depth {inputs} --root {root}"));
    let root = &report["roots"][0];
    let mut words = vec![root["bytes"].to_string()];
    words.extend(cells(&root["reasons"], "code"));
    assert_eq!(root["bounded"], words.len() == 1);
    words.join(" ")
}

#[track_caller]
fn assert_depths(inputs: &str, expected: &[(&str, &str)]) {
    let folder = Folder::new();
    for (root, expected) in expected {
        assert_eq!(
            depth(&folder, inputs, root),
            *expected,
            "{root} in {inputs}"
        );
    }
}

#[test]
fn a_module_alone_gives_its_depths_with_or_without_names() {
    for module in ["kiln.wasm", "kiln-64.wasm", "stripped.wasm"] {
        assert_depths(
            &format!("@frames/wasm/{module}"),
            &[
                // Of the table's functions, `heat` is the deepest with that type: 16 + 208 + 16 + 48.
                ("fire", "288"),
                ("alarm", "4064"),
                // Aligning 64 bytes to 64 takes up to 60 more.
                ("calibrate", "188"),
                ("jitter", "16"),
                ("report", "96 import"),
                ("schedule", "64 dynamic-frame"),
                ("scratch", "0 dynamic-frame"),
            ],
        );
    }
}

#[test]
fn unoptimized_code_is_followed_before_and_after_wasm_opt() {
    for module in ["kiln-O0.wasm", "kiln-opt.wasm"] {
        assert_depths(
            &format!("@frames/wasm/{module}"),
            &[
                ("fire", "352"),
                ("alarm", "4096"),
                ("scratch", "16 dynamic-frame"),
            ],
        );
    }
}

#[test]
fn the_stack_pointer_is_followed_through_structured_control_flow() {
    assert_depths(
        "@frames/wasm/shapes.wasm",
        &[
            ("one_branch", "48"),
            ("either_size", "192"),
            ("several_values", "48"),
            ("frees_each_round", "48"),
            ("counts_down", "64"),
            ("frees_by_result", "112"),
            ("jumps", "32"),
            ("jumps_round", "0"),
            ("grows_each_round", "16 dynamic-frame"),
            ("leaf_grows_each_round", "16 dynamic-frame"),
            ("adds_negated_size", "0 dynamic-frame"),
            ("adds_negated_size_to_frame", "32 dynamic-frame"),
            ("leaks", "16 stack-pointer"),
            ("switches", "0 stack-pointer"),
            ("catches_carelessly", "32 stack-pointer"),
        ],
    );
    assert_depths(
        "@frames/wasm/shapes-stripped.wasm",
        &[("frees_by_result", "112")],
    );
}

#[test]
fn a_table_bounds_a_call_only_if_nothing_can_write_to_it() {
    assert_depths(
        "@frames/wasm/shapes.wasm",
        &[
            ("by_equal_type", "64"),
            ("by_exported_table", "64 indirect-call"),
            ("by_written_table", "64 indirect-call"),
        ],
    );
    let folder = Folder::new();
    folder.write("passlens.yaml", "version: 2\nindirect_calls: { '*': [] }");
    assert_eq!(
        depth(&folder, "@frames/wasm/shapes.wasm", "by_exported_table"),
        "64"
    );
}

#[test]
fn a_handler_is_followed_in_both_forms_and_a_stated_size_closes_an_import() {
    let folder = Folder::new();
    folder.write("passlens.yaml", "version: 2\nsizes: { poll: 0 }");
    for module in ["guard-try.wasm", "guard-try-table.wasm"] {
        assert_eq!(
            depth(&folder, &format!("@frames/wasm/{module}"), "guard"),
            "432"
        );
    }
}

#[test]
fn objects_call_each_other_by_name_and_have_no_table_yet() {
    let objects = "@frames/wasm/kiln.o @frames/wasm/glaze.o";
    assert_depths(objects, &[("heat", "272"), ("fire", "16 indirect-call")]);
    assert_depths("@frames/wasm/kiln.o", &[("heat", "208 unknown-callee")]);

    let mut archive = b"!<arch>\n".to_vec();
    for name in ["kiln.o", "glaze.o"] {
        let bytes = sample(name);
        archive.extend(format!("{:<48}{:<10}`\n", format!("{name}/"), bytes.len()).bytes());
        archive.extend(&bytes);
        archive.resize(archive.len().next_multiple_of(2), b'\n');
    }
    let folder = Folder::new();
    folder.write("libkiln.a", archive);
    assert_eq!(depth(&folder, "libkiln.a", "heat"), "272");
}

#[test]
fn functions_have_their_code_bytes_and_their_places() {
    let folder = Folder::new();
    for inputs in [KILN, "@frames/wasm/kiln.o"] {
        let functions = folder.json(&format!("functions {inputs}"));
        let heat = row(&functions["functions"], "symbol", "heat");
        assert_eq!(heat["frame"], 208);
        // As llvm-nm -S gives it.
        assert_eq!(heat["code_bytes"], 49);
        folder
            .run(&format!("frames {inputs}"))
            .prints("kiln.c:17")
            .prints("kiln.c:42");
        folder
            .run(&format!("depth {inputs} --root schedule"))
            .prints("schedule grows its frame at run time (kiln.c:50)");
    }
}

#[test]
fn clangs_own_figures_join_the_module_that_they_are_of() {
    let inputs = format!("{KILN} @frames/wasm/kiln.su @frames/wasm/glaze.su");
    let report = Folder::new().json(&format!("frames {inputs}"));
    assert_eq!(report["stack"], "shadow");
    let rows = cells(&report["frames"], "symbol bytes_reported bytes_in_code");
    assert_eq!(rows.len(), 12);
    assert_eq!(
        rows[..3],
        ["vent 4000 4000", "heat 208 208", "calibrate 64 124"]
    );
}

#[test]
fn the_figures_of_a_native_build_are_kept_apart_from_the_module() {
    let folder = Folder::new();
    folder.write(
        "arm.su",
        "kiln.c:17:heat\t240\tstatic\nkiln.c:22:cool\t112\tstatic\n",
    );
    let native = folder.json(&format!("frames arm.su {KILN}"));
    // Nothing says what the file's target is.
    assert!(native["stack"].is_null());
    assert_eq!(cells(&native["frames"], "bytes"), ["240", "112"]);
    let shadow = format!("arm.su {KILN} --stack shadow");
    assert_eq!(depth(&folder, &shadow, "heat"), "272");
}

#[test]
fn beside_a_wamr_log_the_calls_give_the_native_depth_and_nothing_of_the_other_stack() {
    let folder = Folder::new();
    folder.write("jit.log", KILN_LOG);
    let inputs = format!("jit.log {KILN} @frames/wasm/kiln.su");
    assert_eq!(depth(&folder, &inputs, "fire"), "176");
    assert_eq!(depth(&folder, &inputs, "jitter"), "24 import");
    let report = folder.json(&format!("depth {inputs}"));
    assert_eq!(report["stack"], "native");
    assert_eq!(cells(&report["roots"], "name"), ["fire", "jitter"]);
    folder
        .run(&format!("depth {inputs}"))
        .prints("The native stack. For WebAssembly's shadow stack, use --stack shadow.");

    let shadow = format!("{inputs} --stack shadow");
    assert_eq!(depth(&folder, &shadow, "fire"), "288");
    folder
        .run(&format!("frames {shadow}"))
        .prints("For the native one, use --stack native.");
}

#[test]
fn a_log_that_lacks_a_function_or_is_of_another_module_gives_no_bound() {
    let folder = Folder::new();
    let inputs = format!("jit.log {KILN}");
    folder.write("jit.log", KILN_LOG.replace("func aot_func#0 stack 8\n", ""));
    assert_eq!(depth(&folder, &inputs, "fire"), "168 unknown-callee");
    folder.write("jit.log", format!("{KILN_LOG}func aot_func#12 stack 8\n"));
    assert_eq!(depth(&folder, &inputs, "fire"), "40 unknown-calls");
    folder
        .run(&format!("depth {inputs}"))
        .prints("WAMR's numbers do not fit the module");
}

#[test]
fn a_stack_that_no_input_describes_is_refused_and_the_two_are_never_compared() {
    let folder = Folder::new();
    folder
        .run(&format!("depth {KILN} --stack native"))
        .exits(2)
        .says("no input describes the native stack");
    folder
        .run("depth @frames/logger/x86_64.elf --stack shadow")
        .exits(2)
        .says("needs a WebAssembly module");
    folder
        .write("old/jit.log", KILN_LOG)
        .write("old/kiln.wasm", sample("kiln.wasm"));
    folder
        .run(&format!("depth {KILN} --baseline old"))
        .exits(2)
        .says("measures the native stack, and this build the shadow stack");
    folder
        .run(&format!(
            "frames {KILN} --baseline @frames/logger/x86_64.su"
        ))
        .exits(2)
        .says("a shadow stack compares only with another");
}

#[test]
fn roots_are_checked_against_the_stack_that_the_layout_shows() {
    let folder = Folder::new();
    let report = folder.json(&format!("depth {KILN} --root alarm"));
    assert_eq!(
        cells(&report["roots"], "kind stack_bytes verdict"),
        ["entry 8192 fits"]
    );
    folder
        .run(&format!("depth {KILN} --check-stacks"))
        .exits(1)
        .says("report is not known to fit its stack of 8,192");
    folder
        .run(&format!("depth {KILN} --check-stacks --root fire"))
        .exits(0);
    folder
        .run("depth @frames/wasm/shapes.wasm --check-stacks --root jumps")
        .exits(1)
        .says("The size of the shadow stack is not known");
}

#[test]
fn a_stack_pointer_without_a_name_is_inferred_or_else_unknown() {
    let folder = Folder::new();
    folder
        .run("depth @frames/wasm/stripped.wasm")
        .says("global 0 is taken for it");
    // A memory, a mutable global, and one function `f` that counts that down by 16.
    let counter = b"\0asm\x01\0\0\0\x01\x04\x01\x60\0\0\x03\x02\x01\0\x05\x03\x01\0\x01\
        \x06\x06\x01\x7f\x01\x41\0\x0b\x07\x05\x01\x01f\0\0\x0a\x0b\x01\x09\0\x23\0\x41\x10\x6b\x24\0\x0b";
    folder.write("counter.wasm", counter);
    folder
        .run("depth counter.wasm")
        .says("its shadow stack is unknown");
    assert_eq!(depth(&folder, "counter.wasm", "f"), "0 unknown-size");
}

#[test]
fn a_module_with_two_stack_pointers_has_no_bound() {
    assert_depths("@frames/wasm/twins.wasm", &[("second", "0 unknown-size")]);
}

#[test]
fn a_leafs_array_of_a_size_that_is_subtracted_from_a_constant_is_dynamic() {
    assert_depths(
        "@frames/wasm/traps.o",
        &[("remainder_of", "32 dynamic-frame")],
    );
}

#[test]
fn an_object_may_define_what_another_imports_from_wasi() {
    assert_depths("@frames/wasm/traps.o", &[("wait", "0")]);
    assert_depths(
        "@frames/wasm/traps.o @frames/wasm/traps-stub.o",
        &[("wait", "2000")],
    );
}

#[test]
fn each_module_is_held_to_its_own_stack() {
    let folder = Folder::new();
    let inputs = format!("{KILN} @frames/wasm/kiln-small.wasm");
    let report = folder.json(&format!("depth {inputs} --filter fire$"));
    let mut verdicts = cells(&report["roots"], "symbol stack_bytes verdict");
    verdicts.retain(|row| row.starts_with("fire "));
    verdicts.sort();
    assert_eq!(verdicts, ["fire 256 over", "fire 8192 fits"]);
    folder.run(&inputs).prints("is over its stack of 256: 288");
}

#[test]
fn a_component_opens_as_its_largest_core_module() {
    let mut component = b"\0asm\x0d\0\x01\0".to_vec();
    let folder = Folder::new();
    folder.write("empty.wasm", &component);
    folder
        .run("depth empty.wasm")
        .exits(2)
        .says("holds no core module");
    for module in [sample("guard-try.wasm"), sample("kiln.wasm")] {
        let length = module.len();
        component.extend([1, length as u8 | 0x80, (length >> 7) as u8]);
        component.extend(module);
    }
    folder.write("kiln.wasm", component);
    assert_eq!(depth(&folder, "kiln.wasm", "fire"), "288");
    folder
        .run("depth kiln.wasm")
        .says("a component of 2 core modules");
}

#[test]
fn a_module_that_is_cut_off_says_so() {
    let folder = Folder::new();
    folder.write("cut.wasm", &sample("kiln.wasm")[..500]);
    folder.run("depth cut.wasm").exits(2).says("cut off");
}

#[test]
#[ignore = "needs clang 22"]
fn every_frame_is_the_one_that_clang_reports() {
    let folder = Folder::new();
    for target in [
        "wasm32",
        "wasm64",
        "wasm32 -mtail-call -msimd128",
        "wasm32 -mcpu=mvp",
    ] {
        for level in ["O0", "O1", "O2", "Oz"] {
            folder.shell(&format!(
                "clang-22 --target={target} -{level} -w -fstack-usage -c $DATA/frames/wasm/*.c \
                 $DATA/frames/painted/tables.c $DATA/frames/callbacks/callbacks.c $DATA/../../docs/example/logger.c"
            ));
            let report = folder.json("frames .");
            let frames = report["frames"].as_array().unwrap();
            assert!(frames.len() > 30, "{target} -{level}");
            for frame in frames {
                let context = format!("{} with {target} -{level}", frame["symbol"]);
                let realignment = if frame["symbol"] == "calibrate" {
                    60
                } else {
                    0
                };
                let reported = frame["bytes_reported"].as_u64().expect(&context);
                assert_eq!(frame["bytes_in_code"], reported + realignment, "{context}");
                assert_eq!(frame["exact"], frame["qualifier"] == "static", "{context}");
            }
        }
    }
}
