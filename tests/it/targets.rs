//! Programs for AVR and Xtensa, whose bounds are held against what runs in simavr and QEMU touched.

use serde_json::Value;

use crate::support::{Folder, data, row};

/// The roots of `meter.c`, in the order of its measurements. The last calls through a pointer in RAM.
const ROOTS: [&str; 7] = [
    "nested",
    "large_frame",
    "by_switch",
    "by_table",
    "by_argument",
    "many_arguments",
    "open_pointer",
];

fn report(subcommand: &str, file: &str, options: &str) -> Value {
    Folder::new().json(&format!("{subcommand} @frames/targets/{file} {options}"))
}

fn depth(file: &str, options: &str) -> Value {
    report("depth", file, options)
}

fn bounds(file: &str) -> Vec<Option<u64>> {
    let report = depth(file, &ROOTS.map(|root| format!("--root {root}")).join(" "));
    let bound = |name| {
        let root = row(&report["roots"], "symbol", name);
        root["bytes"].as_u64().filter(|_| root["bounded"] == true)
    };
    ROOTS.map(bound).to_vec()
}

fn touched(name: &str) -> Vec<u64> {
    let text = std::fs::read_to_string(data(&format!("frames/targets/{name}.txt"))).unwrap();
    let numbers = text.lines().map(|line| u64::from_str_radix(line, 16));
    numbers.map(Result::unwrap).collect()
}

#[test]
fn a_bound_is_what_a_run_touched() {
    for name in [
        "atmega328p",
        "atmega2560",
        "atmega2560-prologues",
        "xtensa-call0",
    ] {
        let mut expected: Vec<_> = touched(name).into_iter().map(Some).collect();
        expected[ROOTS.len() - 1] = None;
        assert_eq!(bounds(&format!("{name}.elf")), expected, "{name}");
    }
}

#[test]
fn a_bound_with_windows_has_room_to_spill_the_last_of_them() {
    // No run spills the innermost function, whose frame has 32 bytes, or the 16 bytes below it.
    const NEVER_SPILLED: u64 = 48;
    let bounds = bounds("xtensa-windowed.elf");
    for (bound, touched) in bounds.iter().zip(touched("xtensa-windowed")).take(5) {
        assert_eq!(*bound, Some(touched + NEVER_SPILLED));
    }
    assert_eq!(bounds[5..], [Some(184), None]);
}

#[test]
fn an_object_gives_the_bounds_of_its_program() {
    for name in ["atmega328p", "xtensa-call0", "xtensa-windowed"] {
        let (object, program) = (bounds(&format!("{name}.o")), bounds(&format!("{name}.elf")));
        for root in [0, 1, 5] {
            assert_eq!(object[root], program[root], "{} of {name}", ROOTS[root]);
        }
    }
}

#[test]
fn the_code_gives_the_frames_that_gcc_reports() {
    for name in ["atmega328p", "xtensa-call0", "i386"] {
        let frames = |extension| report("frames", &format!("{name}.{extension}"), "");
        let (in_code, reported) = (frames("o"), frames("su"));
        for function in reported["frames"].as_array().unwrap() {
            let symbol = function["name"].as_str().unwrap();
            let same = row(&in_code["frames"], "name", symbol);
            assert_eq!(same["bytes"], function["bytes"], "{symbol} of {name}");
        }
    }
}

#[test]
fn an_avr_main_stack_has_its_constructors_and_its_deepest_handler() {
    for (file, free_ram) in [("clock.elf", 2046), ("clock-attiny.elf", 126)] {
        let report = depth(file, "--check-stacks");
        let entry = row(&report["roots"], "kind", "entry");
        // The constructor reaches 48 bytes, and the deepest handler takes 33.
        assert_eq!(entry["bytes"], 81);
        assert_eq!(entry["stack_bytes"], free_ram);
        assert_eq!(
            row(&report["roots"], "symbol", "__vector_2")["kind"],
            "interrupt"
        );
    }
}

#[test]
fn avr_handlers_nest_once_one_allows_interrupts() {
    for file in ["clock-sei.elf", "clock-sreg.elf"] {
        let report = depth(file, "");
        let entry = row(&report["roots"], "kind", "entry");
        assert_eq!(entry["bytes"], 48 + 33 + 5 + 2, "{file}");
    }
}

#[test]
fn an_avr_stack_ends_at_the_highest_section() {
    let report = depth("clock-section.elf", "");
    let entry = row(&report["roots"], "kind", "entry");
    assert_eq!(entry["stack_bytes"], 0x8ff - 0x200 - 1000);
}

#[test]
fn a_frame_that_a_helper_in_another_file_makes_is_not_exact() {
    let report = report("frames", "atmega328p-prologues.o", "");
    assert_eq!(
        row(&report["frames"], "name", "read_totals")["exact"],
        false
    );
}

#[test]
fn tasks_are_found_through_windows_and_a_routine_in_rom_has_its_name() {
    let report = depth("idf.elf", "");
    let blink = row(&report["roots"], "symbol", "blink");
    assert_eq!(blink["stack_bytes"], 2048);
    let spawned = row(&report["roots"], "symbol", "report");
    assert_eq!(spawned["stack_bytes"], 4096);
    assert_eq!(spawned["reasons"][0]["symbol"], "ets_printf");
}
