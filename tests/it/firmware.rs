//! Tasks, handlers and the main stack, as they are found in a linked file.

use serde_json::Value;

use crate::support::{Folder, cells, data, row};

const FREERTOS: &str = "depth @frames/firmware/freertos.elf";
const DOUBTS: &str = "depth @frames/firmware/doubts.elf";
const THREADX: &str = "depth @frames/firmware/threadx.elf";

fn with_settings(text: &str) -> Folder {
    let folder = Folder::new();
    folder.write("passlens.yaml", format!("version: 2\n{text}"));
    folder
}

fn root<'a>(report: &'a Value, symbol: &str) -> &'a Value {
    row(&report["roots"], "symbol", symbol)
}

fn bytes(report: &Value, symbol: &str) -> u64 {
    root(report, symbol)["bytes"].as_u64().unwrap()
}

/// The tasks with their stacks, and the functions that are reported, in the order of their names.
fn found(report: &Value) -> Vec<String> {
    let tasks = cells(&report["roots"], "kind symbol stack_bytes");
    let mut found: Vec<String> = tasks
        .iter()
        .filter_map(|task| Some(task.strip_prefix("task ")?.to_owned()))
        .chain(cells(&report["unknown_roots"], "symbol"))
        .collect();
    found.sort();
    found.dedup();
    found
}

/// The same, by the names in the source of a program.
fn expected(program: &str) -> Vec<String> {
    let source = std::fs::read_to_string(data(&format!("frames/firmware/{program}.c"))).unwrap();
    let mut expected = Vec::new();
    for word in source.split(|c: char| !c.is_alphanumeric() && c != '_') {
        match word.rsplit_once('_') {
            Some(("doubtful", _)) => expected.push(word.to_owned()),
            Some(("unsized", _)) => expected.push(format!("{word} null")),
            Some((_, size)) if size.parse::<u32>().is_ok() => {
                expected.push(format!("{word} {size}"))
            }
            _ => {}
        }
    }
    if source.contains("vTaskStartScheduler") {
        expected.push("prvIdleTask 400".into());
    }
    expected.sort();
    expected.dedup();
    expected
}

#[test]
fn each_kernels_tasks_are_found_with_their_stacks() {
    let files = [
        "freertos",
        "freertos-fpu",
        "freertos-lto",
        "cmsis",
        "rtx",
        "zephyr",
        "threadx",
        "doubts",
    ];
    for file in files {
        let report = Folder::new().json(&format!("depth @frames/firmware/{file}.elf"));
        let program = file.split('-').next().unwrap();
        assert_eq!(found(&report), expected(program), "{file}");
    }
}

#[test]
fn the_settings_add_a_kernel() {
    let file = "depth @frames/firmware/own.elf";
    assert_eq!(found(&Folder::new().json(file)), [""; 0]);
    let report = Folder::new().json(&format!("{file} --config @frames/firmware/own.yaml"));
    assert_eq!(found(&report), expected("own"));
    assert_eq!(root(&report, "listed_1024")["overhead"], 72);
    assert_eq!(root(&report, "listed_1024")["rests_on_settings"], true);
    let folder = with_settings("kernels:\n  - name: Jobs\n    creates: {job_start: {entry: 0}}\n");
    folder.run(file).exits(2).says("passlens.yaml:4");
}

#[test]
#[cfg(target_os = "linux")]
fn threads_are_found_with_the_sizes_of_their_attributes() {
    for level in ["-O0", "-O2"] {
        let folder = Folder::new();
        folder.shell(&format!(
            "cc {level} -pthread $DATA/frames/firmware/pthreads.c"
        ));
        assert_eq!(
            found(&folder.json("depth a.out")),
            expected("pthreads"),
            "{level}"
        );
    }
}

#[test]
fn roots_are_listed_by_their_kinds() {
    let report = Folder::new().json(DOUBTS);
    let mut kinds = cells(&report["roots"], "kind");
    kinds.dedup();
    assert_eq!(kinds[..4], ["task", "entry", "interrupt", "callback"]);
    assert_eq!(root(&report, "chosen")["kind"], "callback");
    assert_eq!(root(&report, "uart_handler")["stack_bytes"], 1024);
}

#[test]
fn a_task_has_its_saved_context_and_a_handler_does_not() {
    for (file, context) in [
        ("freertos", 68),
        ("freertos-fpu", 208),
        ("threadx", 72),
        ("rtx", 68),
        ("zephyr", 36),
        ("zephyr-switch", 72),
    ] {
        let report = Folder::new().json(&format!("depth @frames/firmware/{file}.elf"));
        let task = &report["roots"][0];
        assert_eq!(task["overhead"], context, "{file}");
        let path = task["path"].as_array().unwrap();
        assert_eq!(path.last().unwrap()["symbol"], "(saved context)");
        let costs = path.iter().map(|step| step["cost"].as_u64().unwrap());
        assert_eq!(task["bytes"], costs.sum::<u64>());
        assert_eq!(root(&report, "uart_handler")["overhead"], 0);
    }
    let zephyr = Folder::new().json("depth @frames/firmware/zephyr.elf");
    assert_eq!(
        root(&zephyr, "created_768")["path"][1]["symbol"],
        "z_thread_entry"
    );
    let rtx = Folder::new().json("depth @frames/firmware/rtx.elf");
    assert_eq!(
        root(&rtx, "worker_512")["path"][1]["symbol"],
        "osThreadEntry"
    );
}

#[test]
fn one_tables_sizes_stay_as_they_are_and_prove_nothing() {
    let report = Folder::new().json(&format!("{FREERTOS} --sizes unwind"));
    let task = root(&report, "direct_512");
    assert_eq!(cells(&task["path"], "symbol"), ["direct_512"]);
    assert_eq!(task["overhead"], Value::Null);
    assert_eq!(task["verdict"], "unknown");
}

#[test]
fn stated_overhead_replaces_the_context_and_never_adds_to_it() {
    let own = bytes(&Folder::new().json(FREERTOS), "direct_512") - 68;
    let depth = |settings: &str| bytes(&with_settings(settings).json(FREERTOS), "direct_512");
    assert_eq!(depth("overhead: {'direct_*': 40}"), own + 40);
    assert_eq!(depth("interrupt_overhead: 32"), own + 68);
    assert_eq!(depth("interrupt_overhead: 100"), own + 100);
}

#[test]
fn the_main_stack_holds_the_worst_handler_of_each_level() {
    let report = Folder::new().json(FREERTOS);
    let [uart, timer, switch] =
        ["uart_handler", "timer_handler", "PendSV_Handler"].map(|name| bytes(&report, name));
    let alone = Folder::new().json(&format!("{FREERTOS} --root main"));
    let entry = bytes(&alone, "main");
    // The four vectors that halt count once.
    assert_eq!(
        bytes(&report, "reset"),
        entry + uart + timer + switch + 4 * 36
    );
    assert_eq!(root(&report, "reset")["bounded"], true);
    assert_eq!(root(&report, "reset")["stack_bytes"], 1024);
    let run = Folder::new().run(FREERTOS);
    run.prints("Assumed to nest: 4 handlers");

    let folder =
        with_settings("priorities:\n  15: [PendSV_Handler]\n  5: ['*_handler']\n  -1: [halt]\n");
    let report = folder.json(FREERTOS);
    assert_eq!(bytes(&report, "reset"), entry + uart + switch + 3 * 36);
    assert_eq!(root(&report, "reset")["rests_on_settings"], true);
    assert!(!folder.run(FREERTOS).stdout.contains("Assumed"));
}

#[test]
fn a_main_stack_that_is_over_says_that_all_handlers_were_assumed_to_nest() {
    with_settings("roots: {reset: 200}")
        .run(&format!("{THREADX} --check-stacks"))
        .exits(1)
        .prints("2 of 3 stacks fit")
        .says("276 bytes, if all handlers nest");
}

#[test]
fn a_handler_that_is_never_called_is_not_on_the_main_stack() {
    let all = Folder::new().json(FREERTOS);
    let report = with_settings("never_called: [uart_handler]").json(FREERTOS);
    assert_eq!(
        bytes(&report, "reset"),
        bytes(&all, "reset") - bytes(&all, "uart_handler") - 36
    );
    assert_eq!(root(&report, "reset")["rests_on_settings"], true);
}

#[test]
fn a_gap_in_any_handler_leaves_the_main_stack_without_a_bound() {
    let folder = with_settings("priorities: {1: [z_thread_entry, uart_handler]}");
    let report = folder.json("depth @frames/firmware/zephyr.elf");
    assert_eq!(root(&report, "reset")["verdict"], "unknown");
    assert_eq!(
        cells(&root(&report, "reset")["reasons"], "symbol"),
        ["z_thread_entry"]
    );
}

#[test]
fn a_budget_may_be_a_symbol() {
    let budget = |text: &str| {
        Folder::new().run(&format!("{FREERTOS} --budget 'reset={text}' --format json"))
    };
    assert_eq!(
        budget("_Min_Stack_Size").exits(0).json()["roots"][0]["budget"],
        1024
    );
    assert_eq!(
        budget("_estack - _sram").exits(0).json()["roots"][0]["budget"],
        0xa30
    );
    budget("_estack").exits(2).says("`_estack` is no size");
    budget("_Min_Stack").exits(2).says("nor a symbol");

    let report = with_settings("roots: {reset: _estack - _sram}").json(FREERTOS);
    assert_eq!(root(&report, "reset")["budget"], 0xa30);
    assert_eq!(found(&report), expected("freertos"));
    let run = with_settings("roots: {reset: _Min_Stack}").run(FREERTOS);
    run.exits(1).says("names no symbol");
}

#[test]
fn found_stacks_change_the_exit_status_only_when_asked() {
    let run = Folder::new().run(FREERTOS).exits(0);
    run.prints("Only --check-stacks fails for 1 stack");
    let run = Folder::new().run(&format!("{FREERTOS} --check-stacks"));
    run.exits(1).says("tight_128 is over its stack of 128");
    Folder::new()
        .run(&format!("{THREADX} --check-stacks"))
        .exits(0);

    // The task's own frame fits this budget, and its saved context does not.
    let budget = format!("{FREERTOS} --budget direct_512=100");
    Folder::new().run(&budget).exits(0).prints("over");
    let run = Folder::new().run(&format!("{budget} --check-stacks"));
    run.exits(1).says("direct_512 is over its budget");
    let folder = Folder::new();
    folder.write("passlens.yaml", "version: 1\nroots: {direct_512: 100}\n");
    assert_eq!(
        cells(&folder.json(FREERTOS)["roots"], "symbol"),
        ["direct_512"]
    );
    with_settings("roots: {direct_512: 100}")
        .run(FREERTOS)
        .exits(1);
}

#[test]
fn a_stack_that_passes_only_as_it_used_to_is_a_warning() {
    let warning = "warning: direct_512 is over its budget of 100: 132 bytes";
    let run = Folder::new().run(&format!(
        "{FREERTOS} --budget direct_512=100 --strict --format json"
    ));
    run.exits(0).says(warning).says("only --check-stacks fails");

    // The stated overhead is part of the saved context, so the figure is the same.
    let folder = Folder::new();
    folder.write(
        "passlens.yaml",
        "version: 1\ninterrupt_overhead: 32\nroots: {direct_512: 100}\n",
    );
    folder.run(FREERTOS).exits(0).says(warning);

    let folder = with_settings("priorities: {1: [z_thread_entry]}");
    let run = folder.run("depth @frames/firmware/zephyr.elf --budget reset=1000");
    run.exits(0).says("warning: reset is not known to fit");
}

#[test]
fn a_handler_that_may_be_installed_at_run_time_fails_the_check() {
    let depth = "depth @frames/firmware/installed.elf";
    let check = format!("{depth} --check-stacks");
    let doubt = "no call reaches dma_handler;";
    Folder::new().run(depth).exits(0).prints(doubt);
    Folder::new().run(&check).exits(1).says(doubt);
    let run = with_settings("priorities: {3: [dma_handler]}").run(&check);
    run.exits(1).says("reset is over its stack");
    with_settings("never_called: [dma_handler]")
        .run(&check)
        .exits(0);
}

#[test]
fn tasks_without_a_main_stack_do_not_pass_the_check() {
    let check = "depth @frames/firmware/tableless.elf --check-stacks";
    Folder::new()
        .run(check)
        .exits(1)
        .says("No main stack was found");
    let folder = with_settings("priorities: {1: [uart_handler]}\nroots: {reset: 1K}");
    let report = folder.run(&format!("{check} --format json")).json();
    let frames = row(
        &root(&report, "reset")["path"],
        "symbol",
        "(exception frames)",
    );
    assert_eq!(frames["bytes"], 36);
}

#[test]
fn an_unknown_size_does_not_hide_a_constant_one() {
    let check = "depth @frames/firmware/mixed.elf --check-stacks";
    for settings in ["", "roots: {mixed: 4K}"] {
        let run = with_settings(settings).run(check);
        run.exits(1).says("mixed is over its stack of 64");
    }
}

#[test]
fn only_its_own_name_makes_a_task_never_called() {
    let tasks = |name: &str| {
        let folder = with_settings(&format!("never_called: ['{name}']"));
        found(&folder.json("depth @frames/firmware/installed.elf"))
    };
    assert_eq!(
        tasks("*_self_test"),
        ["prvIdleTask 400", "roomy_self_test 1024"]
    );
    assert_eq!(tasks("roomy_self_test"), ["prvIdleTask 400"]);
}

#[test]
fn a_task_gets_less_than_the_whole_of_its_stack() {
    let own = bytes(&Folder::new().json(THREADX), "second_768") - 72;
    let check = |free: u64| {
        let settings = format!("overhead: {{second_768: {}}}", 768 - own - free);
        with_settings(&settings).run(&format!("{THREADX} --check-stacks"))
    };
    check(8).exits(0);
    check(4).exits(1).says("the kernel keeps up to 8");
}

#[test]
fn a_budget_cannot_give_a_task_more_than_it_is_created_with() {
    let run = with_settings("roots: {tight_128: 4K}").run(&format!("{FREERTOS} --check-stacks"));
    run.exits(1).says("tight_128 is over its stack of 128");
}

#[test]
fn what_is_not_constant_fails_the_check_until_it_is_stated() {
    let check = format!("{DOUBTS} --check-stacks");
    let run = Folder::new().run(&check).exits(1);
    run.says("doubtful_pointer (doubts.c:15) creates a task whose function is not constant")
        .says("the size of the stack of unsized_variable is not known");
    let creates =
        "creates:\n  doubtful_pointer: [chosen]\n  doubtful_count: []\n  doubtful_writable: []\n";
    let folder = with_settings(&format!(
        "{creates}roots: {{'unsized_*': 400, chosen: 512}}"
    ));
    assert_eq!(root(&folder.json(&check), "chosen")["overhead"], 68);
    with_settings(&format!("{creates}roots: {{'unsized_*': 400}}"))
        .run(&check)
        .exits(1);
}

#[test]
fn a_check_of_no_stacks_does_not_pass() {
    let run = Folder::new().run("depth @frames/logger/logger.ci --check-stacks");
    run.exits(1).says("no stack is checked");
}

#[test]
#[ignore = "needs clang 22 and GCC for Arm, AArch64 and RISC-V"]
fn tasks_are_found_whatever_the_compiler_does() {
    let clang = "clang-22 -fuse-ld=lld -Wl,-z,norelro --target=";
    let mut compilers = vec![
        "riscv64-unknown-elf-gcc -march=rv32imac -mabi=ilp32 -mcmodel=medany".to_owned(),
        format!("{clang}riscv32-none-elf -march=rv32imac"),
    ];
    for core in ["m0", "m3", "m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16"] {
        compilers.push(format!("arm-none-eabi-gcc -mcpu=cortex-{core}"));
        compilers.push(format!("{clang}arm-none-eabi -mcpu=cortex-{core}"));
    }
    let mut builds = Vec::new();
    for level in ["-O0", "-Os", "-O2", "-O2 -flto"] {
        for compiler in &compilers {
            let libraries = if compiler.starts_with("arm") {
                "-lgcc"
            } else {
                ""
            };
            for program in ["freertos", "doubts", "cmsis", "zephyr", "threadx"] {
                let script = "$DATA/frames/firmware/build.sh";
                builds.push((
                    program,
                    format!("LIBRARIES={libraries} sh {script} {program} a.out {compiler} {level}"),
                ));
            }
        }
        for compiler in [
            "gcc",
            "clang-22 -fuse-ld=lld",
            "aarch64-linux-gnu-gcc",
            "clang-22 -fuse-ld=lld --target=aarch64-linux-gnu",
        ] {
            builds.push((
                "pthreads",
                format!("{compiler} {level} -pthread $DATA/frames/firmware/pthreads.c"),
            ));
        }
    }
    let mut failures = Vec::new();
    for (program, command) in builds {
        let folder = Folder::new();
        folder.shell(&command);
        let (found, expected) = (found(&folder.json("depth a.out")), expected(program));
        if found != expected {
            let wrong: Vec<_> = found.iter().filter(|one| !expected.contains(one)).collect();
            let missing: Vec<_> = expected.iter().filter(|one| !found.contains(one)).collect();
            failures.push(format!("{command}: wrong {wrong:?}, missing {missing:?}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
