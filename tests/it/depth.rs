//! Tests of `passlens depth`: worst paths, budgets and the settings file.

use crate::support::{Folder, cells, row};

const SETTINGS: &str = include_str!("../../docs/example/passlens.yaml");
const LOGGER: &str = "depth @frames/logger/logger.ci";

fn with_settings(text: &str) -> Folder {
    let folder = Folder::new();
    folder.write("passlens.yaml", text);
    folder
}

#[test]
fn every_source_of_calls_finds_the_recursion_and_the_indirect_call() {
    let binaries = ["x86_64", "thumbv7em", "aarch64", "riscv32"]
        .map(|name| [format!("{name}.o"), format!("{name}.elf")]);
    for file in binaries
        .concat()
        .iter()
        .map(String::as_str)
        .chain(["logger.ci"])
    {
        let listed = Folder::new().json(&format!("depth @frames/logger/{file}"));
        let task = row(&listed["roots"], "symbol", "log_task");
        assert_eq!(
            cells(&task["path"], "symbol"),
            ["log_task", "walk", "emit"],
            "{file}"
        );
        assert_eq!(
            cells(&task["reasons"], "code symbol"),
            ["recursion walk", "indirect-call emit"],
            "{file}"
        );
        assert_eq!(task["bounded"], false, "{file}");
        assert_eq!(
            row(&listed["roots"], "symbol", "tick_handler")["bounded"],
            true,
            "{file}"
        );
    }
}

#[test]
fn code_that_cannot_be_decoded_is_never_bounded() {
    let run = Folder::new().run("depth @frames/logger/powerpc.elf --budget to_uart=4K");
    run.exits(1).says("cannot be decoded").prints("unknown");
}

#[test]
fn a_budget_fits_only_under_a_bound() {
    let run = |budget: &str| Folder::new().run(&format!("{LOGGER} --budget {budget}"));
    run("tick_handler=24")
        .exits(0)
        .prints("fits")
        .prints("Not counted: interrupts");
    run("tick_handler=0x17").exits(1).prints("over");
    run("log_task=4KiB")
        .exits(1)
        .prints("unknown")
        .prints("at least")
        .prints("emit calls through a pointer (logger.c:26)");
    run("log_task=55").exits(1).prints("over");
    run("log_tsk=4K").exits(2).says("log_task");
}

#[test]
fn the_manuals_settings_bound_the_example() {
    let listed = with_settings(SETTINGS).json(LOGGER);
    // log_task 8, walk 12 × 8, emit 40, to_flash 264, flash_write 96, an interrupt 32.
    assert_eq!(
        cells(&listed["roots"], "symbol bytes verdict rests_on_settings"),
        ["log_task 536 fits true", "tick_handler 56 fits true"]
    );
    with_settings(SETTINGS).run(LOGGER).prints("12 deep");
}

#[test]
fn a_callback_outside_the_inputs_counts_once_it_has_a_size() {
    let settings = SETTINGS.replace("to_uart, to_flash", "to_radio");
    with_settings(&settings)
        .run(LOGGER)
        .exits(1)
        .says("no function is named `to_radio`")
        .prints("unknown");
    let listed = with_settings(&settings.replace("flash_write: 96", "to_radio: 500")).json(LOGGER);
    assert_eq!(
        row(&listed["roots"], "symbol", "log_task")["bytes"],
        8 + 96 + 40 + 500 + 32
    );
}

#[test]
fn an_impossible_edge_is_left_out() {
    let listed = with_settings("version: 1\nnever_calls: {log_task: [walk]}\n")
        .json(&format!("{LOGGER} --root log_task"));
    assert_eq!(
        cells(&listed["roots"], "bytes bounded rests_on_settings"),
        ["8 true true"]
    );
}

#[test]
fn mistakes_in_the_settings_never_pass_a_check() {
    with_settings(&SETTINGS.replace("log_task", "log_tsk"))
        .run(LOGGER)
        .exits(1)
        .says("near names: log_task");
    with_settings(&SETTINGS.replace("recursion", "recursoin"))
        .run(LOGGER)
        .exits(2)
        .says("passlens.yaml:7")
        .says("recursoin");
    with_settings("version: 2\n")
        .run(LOGGER)
        .exits(2)
        .says("version");
}

#[test]
fn gaps_count_the_roots_that_reach_them() {
    let listed = Folder::new().json(&format!("{LOGGER} --view gaps"));
    let mut gaps = cells(&listed["gaps"], "code symbol roots");
    gaps.sort();
    assert_eq!(
        gaps,
        [
            "indirect-call emit 1",
            "recursion walk 1",
            "unknown-callee flash_write 1"
        ]
    );
}
