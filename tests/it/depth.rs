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
fn a_root_without_a_budget_has_no_verdict_and_no_question_mark() {
    let folder = with_settings("version: 1\nroots: {log_task: null, tick_handler: 128}\n");
    let run = folder.run(LOGGER).prints("fits").prints("log_task");
    assert!(!run.stdout.contains('?'), "{}", run.stdout);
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
    with_settings("version: 3\n")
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

/// A `.ci` file with nodes of a title and a size, and edges between titles.
fn graph(unit: &str, nodes: &[(&str, u64)], edges: &[(&str, &str)]) -> String {
    let mut text = format!("graph: {{ title: \"{unit}\"\n");
    for (title, bytes) in nodes {
        text += &format!(
            "node: {{ title: \"{title}\" label: \"f\\n{unit}:1:1\\n{bytes} bytes (static)\" }}\n"
        );
    }
    for (caller, callee) in edges {
        text += &format!("edge: {{ sourcename: \"{caller}\" targetname: \"{callee}\" }}\n");
    }
    text + "}\n"
}

#[test]
fn the_costs_of_a_path_add_up_to_its_total_with_the_overhead() {
    let listed = with_settings(SETTINGS).json(LOGGER);
    for root in listed["roots"].as_array().unwrap() {
        let path = root["path"].as_array().unwrap();
        let sum: u64 = path.iter().map(|row| row["cost"].as_u64().unwrap()).sum();
        assert_eq!(root["bytes"], sum);
    }
}

#[test]
fn a_stated_size_never_lowers_a_known_one() {
    let folder = with_settings("version: 1\nsizes: {tick_handler: 8}\n");
    let run = folder.run(&format!("{LOGGER} --budget tick_handler=16"));
    run.exits(1).prints("over").says("takes 24 bytes");
}

#[test]
fn a_stated_size_does_not_stand_for_calls_that_cannot_be_read() {
    let folder = with_settings("version: 1\nsizes: {to_uart: 1K}\n");
    let run = folder.run("depth @frames/logger/powerpc.elf --budget to_uart=4K");
    run.exits(1).prints("unknown");
}

#[test]
fn a_weak_default_does_not_stand_in_for_the_strong_definition() {
    let folder = Folder::new();
    folder.write(
        "a.ci",
        graph(
            "a.c",
            &[("a.c:hook", 0), ("task", 8)],
            &[("task", "a.c:hook")],
        ),
    );
    folder.write("b.ci", graph("b.c", &[("hook", 704)], &[]));
    let listed = folder.json("depth a.ci b.ci --root task");
    assert_eq!(cells(&listed["roots"], "bytes bounded"), ["712 true"]);
}

#[test]
fn a_call_finds_the_base_constructor_and_an_assembler_name() {
    let folder = Folder::new();
    let edges = [("main", "_ZN1WC1Ei"), ("main", "*parse_v2")];
    folder.write("a.ci", graph("a.cpp", &[("main", 8)], &edges));
    folder.write(
        "b.ci",
        graph("b.cpp", &[("_ZN1WC2Ei", 96), ("parse_v2", 16)], &[]),
    );
    let listed = folder.json("depth a.ci b.ci");
    assert_eq!(cells(&listed["roots"], "bytes bounded"), ["104 true"]);
}

#[test]
fn recursion_is_blamed_on_the_cycle_that_the_limits_leave() {
    let folder = with_settings("version: 1\nrecursion: {a: 2}\n");
    let edges = [("a", "b"), ("b", "a"), ("b", "c"), ("c", "b")];
    folder.write(
        "a.ci",
        graph("a.c", &[("a", 8), ("b", 8), ("c", 8)], &edges),
    );
    let listed = folder.json("depth a.ci --root a");
    assert_eq!(
        cells(&listed["roots"][0]["reasons"], "code symbol"),
        ["recursion b"]
    );
}

#[test]
fn code_that_the_linker_dropped_is_no_root() {
    let folder = Folder::new();
    folder.write(
        "unused.ci",
        graph(
            "unused.c",
            &[("unused", 3000)],
            &[("unused", "tick_handler")],
        ),
    );
    let listed = folder.json("depth @frames/logger/x86_64.elf @frames/logger/x86_64.o unused.ci");
    let roots = cells(&listed["roots"], "symbol");
    assert!(roots.contains(&"tick_handler".into()), "{roots:?}");
    assert!(!roots.contains(&"unused".into()), "{roots:?}");
}

#[test]
fn only_sizes_without_machine_code_leave_out_inline_assembly() {
    let allowances = |sizes: &str| {
        let command = format!("depth @frames/logger/thumbv7em.elf --sizes {sizes}");
        Folder::new().json(&command)["allowances"].to_string()
    };
    assert!(allowances("reported").contains("inline assembly"));
    assert!(!allowances("best").contains("inline assembly"));
}

/// A folder with `source` built into `program` for a Cortex-M.
fn with_firmware(source: &str) -> Folder {
    let folder = Folder::new();
    folder.write("a.c", source);
    folder
        .shell("arm-none-eabi-gcc -mthumb -mcpu=cortex-m3 -O2 -g -nostdlib -e task a.c -o program");
    folder
}

#[test]
#[ignore = "needs arm-none-eabi-gcc"]
fn stated_targets_follow_a_function_that_is_inlined_everywhere() {
    let folder = with_firmware(
        "void small(void) {}
         void large(void) { volatile char b[1000]; b[0] = 1; }
         void (*volatile first)(void), (*volatile second)(void);
         static inline void dispatch(void) { second(); }
         void task(void) { for (;;) { first(); dispatch(); } }",
    );
    folder.shell(
        "build='arm-none-eabi-gcc -mthumb -mcpu=cortex-m3 -O2 -g a.c'
         $build -c -ffunction-sections -o object.o
         $build -gsplit-dwarf -nostdlib -e task -o split
         arm-none-eabi-objcopy --only-keep-debug program program.debug
         arm-none-eabi-objcopy --strip-debug --add-gnu-debuglink=program.debug program stripped",
    );
    folder.write(
        "stated.yaml",
        "version: 1\nindirect_calls: {task: [small], dispatch: [large]}\n",
    );
    for file in ["program", "object.o", "split", "stripped"] {
        let command = format!("depth {file} --root task");
        let places = &folder.json(&command)["roots"][0]["reasons"][0]["places"];
        assert_eq!(places.as_array().unwrap().len(), 2, "{file}");
        folder.run(&command).prints("a.c:4 in dispatch");

        let task = &folder.json(&format!("{command} --config stated.yaml"))["roots"][0];
        assert_eq!(task["bounded"], true, "{file}");
        assert_eq!(
            cells(&task["path"], "symbol found"),
            ["task null", "large settings"]
        );
    }
}

#[test]
#[ignore = "needs arm-none-eabi-gcc"]
fn a_path_says_how_each_function_is_reached() {
    let folder = with_firmware(
        "void small(void) {}
         void large(void) { volatile char b[1000]; b[0] = 1; }
         static void (*const table[])(void) = { small, large };
         void task(int n) { volatile char b[100]; b[0] = 1; table[n & 1](); }",
    );
    let task = &folder.json("depth program --root task")["roots"][0];
    assert_eq!(
        cells(&task["path"], "symbol cost reached_by found"),
        ["task 0 null null", "large 1000 tail-call table"]
    );
}

/// The root `task` of a static C++ program with one virtual call, after `more` and with `start` run first.
fn virtual_caller(more: &str, start: &str, flags: &str) -> serde_json::Value {
    let program = format!(
        r#"struct Shape {{ virtual int draw(int); }};
        struct Large : Shape {{ int draw(int) override; }};
        int Shape::draw(int at) {{ return at; }}
        int Large::draw(int at) {{ volatile char bytes[900]; bytes[at] = 1; return bytes[0]; }}
        Large large;
        Shape *volatile shape = &large;
        int task() {{ return shape->draw(1) + 1; }}
        {more}
        extern "C" void _start() {{ {start}; task(); }}"#
    );
    let folder = Folder::new();
    folder.write("a.cpp", program).shell(&format!(
        "g++ -O2 {flags} -fno-inline -fno-rtti -fno-exceptions -nostdlib -static a.cpp"
    ));
    folder.json("depth a.out --root task")["roots"][0].clone()
}

const CALLBACK: &str = "int (*volatile callback)(int); int twice(int at) { return 2 * at; }";
const DEVICE: &str = "
    struct Device { const struct Ops *ops; };
    struct Ops { int (*write)(Device *); };
    int deep(Device *) { volatile char bytes[5000]; bytes[0] = 1; return bytes[0]; }
    Device *volatile device;";

#[test]
#[ignore = "needs g++"]
fn a_virtual_call_reaches_its_slot_of_every_vtable() {
    for task in [
        virtual_caller("", "", ""),
        virtual_caller(CALLBACK, "callback = twice", "-g"),
    ] {
        assert_eq!(task["bounded"], true);
        assert_eq!(cells(&task["path"], "name"), ["task()", "Large::draw(int)"]);
    }
}

#[test]
#[ignore = "needs g++"]
fn a_virtual_call_is_a_gap_where_a_table_may_be_filled_at_run_time() {
    let without_types = virtual_caller(CALLBACK, "callback = twice", "");
    assert_eq!(without_types["bounded"], false);
    let in_ram = format!("{DEVICE} Ops ops;");
    let with_table = virtual_caller(&in_ram, "ops.write = deep; device->ops = &ops", "-g");
    assert_eq!(with_table["bounded"], false);
    // Such a call looks virtual if the device is left in the first argument's register by chance.
    let without_object = in_ram.replace("(Device *)", "()");
    let with_table = virtual_caller(
        &without_object,
        "ops.write = deep; device->ops = &ops",
        "-g",
    );
    assert_eq!(with_table["bounded"], false);
}

#[test]
#[ignore = "needs g++"]
fn a_call_that_looks_virtual_also_reaches_the_constant_tables_of_its_shape() {
    let in_flash = format!("{DEVICE} const Ops ops = {{ deep }};");
    let task = virtual_caller(&in_flash, "device->ops = &ops", "-g");
    assert_eq!(task["bounded"], true);
    assert_eq!(cells(&task["path"], "name"), ["task()", "deep(Device*)"]);
}
