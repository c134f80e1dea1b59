//! Generators of inputs. What they write has the shape of real output, and invented content.

use std::path::Path;
use std::process::Command;

const SOURCE_FILES: usize = 300;
const FILES_PER_FOLDER: usize = 200;

const CONTEXTS_PER_RECORD: usize = 20;
const CALLERS_IN_PROFILE: usize = 40;
/// The functions that a profile's callers are drawn from.
const CALLING_FUNCTIONS: usize = 500;

const CONTEXTS_PER_ALLOCATION: usize = 40;
const CALLERS_IN_MODULE: usize = 4;

const CALLS_PER_CALLER: usize = 4;

const UNITS_PER_BUILD: usize = 30;
const EVENTS_PER_UNIT: usize = 20_000;
const EVENT_NESTING: usize = 4;
/// Each unit's names start this far after the previous unit's, so that most are shared, as templates are.
const NEW_NAMES_PER_UNIT: usize = 2000;

fn write(folder: &Path, name: &str, text: &str) {
    std::fs::write(folder.join(name), text).unwrap();
}

/// Spreads numbers evenly, the same way on every run. This is Fibonacci hashing.
pub fn mix(number: usize) -> usize {
    (number as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) as usize >> 20
}

fn long_name(number: usize) -> String {
    let class = ["Widget", "Parser", "Codec", "Layout"][number % 4];
    let verb = ["update", "measure", "encode"][number % 3];
    let vector = format!(
        "std::vector<std::pair<int, app::Key{number}>, std::allocator<std::pair<int, app::Key>>>"
    );
    format!("app::detail::{class}<{vector}>::{verb}")
}

/// GCC's stack usage of `count` functions.
pub fn stack_usage(folder: &Path, count: usize) {
    let mut text = String::new();
    for number in 0..count {
        let file = number % SOURCE_FILES;
        let name = long_name(number);
        let bytes = mix(number) % 4096;
        text += &format!("src/f{file}.cpp:{number}:1:void {name}(int)\t{bytes}\tstatic\n");
    }
    write(folder, "a.su", &text);
}

/// `a.su`, and a copy that is its baseline when the folder is named as that.
pub fn two_builds(folder: &Path, count: usize) {
    stack_usage(folder, count);
    std::fs::copy(folder.join("a.su"), folder.join("before.su")).unwrap();
}

/// One small dump among `count` sources, documents and data files of a few kilobytes.
pub fn unrelated_files(folder: &Path, count: usize) {
    stack_usage(folder, 100);
    for number in 0..count {
        let subfolder = folder.join(format!("part{}", number / FILES_PER_FOLDER));
        std::fs::create_dir_all(&subfolder).unwrap();
        let extension = ["c", "h", "json", "md", "txt"][number % 5];
        let line = format!("extern int setting_{number}; /* Nothing that a compiler wrote. */\n");
        let text = line.repeat(10 + mix(number) % 60);
        write(&subfolder, &format!("f{number}.{extension}"), &text);
    }
}

/// A MemProf profile in YAML.
pub fn profile(folder: &Path, contexts: usize) {
    let mut text = "HeapProfileRecords:\n".to_owned();
    for function in 0..contexts / CONTEXTS_PER_RECORD {
        text += &format!("  - GUID: {:#x}\n    AllocSites:\n", function + 1);
        for index in 0..CONTEXTS_PER_RECORD {
            text += &profile_context(function, function * CONTEXTS_PER_RECORD + index);
        }
    }
    write(folder, "p.yaml", &text);
}

fn profile_context(function: usize, context: usize) -> String {
    let mut text = "      - Callstack:\n".to_owned();
    text += &profile_frame(function, 1);
    for depth in 0..CALLERS_IN_PROFILE {
        let caller = mix(context * CALLERS_IN_PROFILE + depth) % CALLING_FUNCTIONS;
        text += &profile_frame(caller, depth % 4);
    }
    text += "        MemInfoBlock:\n          AllocCount: 1\n";
    text += &format!("          TotalSize: {}\n", mix(context) % 9999);
    text
}

fn profile_frame(function: usize, line_offset: usize) -> String {
    let guid = function + 1;
    format!(
        "          - {{ Function: {guid:#x}, LineOffset: {line_offset}, Column: 3, IsInlineFrame: false }}\n"
    )
}

/// IR with MemProf metadata. With 500 allocations it has 20,000 contexts and about 6,000 nodes.
pub fn module(folder: &Path, allocations: usize) {
    let call_sites_per_level = allocations * 11 / CALLERS_IN_MODULE;
    let mut text = String::new();
    for allocation in 0..allocations {
        let mibs: Vec<String> = (0..CONTEXTS_PER_ALLOCATION)
            .map(|context| mib(allocation, context, call_sites_per_level))
            .collect();
        let mibs = mibs.join(", ");
        let id = allocation + 1;
        text += &format!("define void @alloc{allocation}() {{\n");
        text += &format!(
            "  call ptr @_Znwm(i64 8), !memprof !{{{mibs}}}, !callsite !{{i64 -{id}}}\n}}\n"
        );
    }
    write(folder, "m.ll", &text);
}

/// The metadata of one context. Neighbouring contexts share their inner callers.
fn mib(allocation: usize, context: usize, call_sites_per_level: usize) -> String {
    let mut stack = format!("i64 -{}", allocation + 1);
    for level in 0..CALLERS_IN_MODULE {
        let branch = context >> (CALLERS_IN_MODULE - 1 - level);
        let call_site = mix(allocation * 999 + branch) % call_sites_per_level;
        stack += &format!(", i64 {}", 1 + level + CALLERS_IN_MODULE * call_site);
    }
    let hint = ["cold", "notcold"][context % 2];
    let hash = allocation * CONTEXTS_PER_ALLOCATION + context;
    format!("!{{!{{{stack}}}, !\"{hint}\", !{{i64 {hash}, i64 64}}}}")
}

/// Clang's inlining remarks. Each function inlines only those before it.
pub fn remarks(folder: &Path, count: usize) {
    let mut text = String::new();
    for number in 0..count {
        let caller = number / CALLS_PER_CALLER + 1;
        let callee = mix(number) % caller;
        let line = number % CALLS_PER_CALLER;
        text += &format!("a.c:{number}:1: remark: 'f{callee}' inlined into 'f{caller}' ");
        text += &format!("with (cost=5, threshold=99) at callsite f{caller}:{line}:1;\n");
    }
    write(folder, "log", &text);
}

/// A record of `count` remarks: for each function, a clobbered load and a loop with the analysis of it.
pub fn loop_remarks(folder: &Path, count: usize) {
    let remarks = [
        ("Missed", "gvn", "load of type i32 not eliminated"),
        (
            "Analysis",
            "loop-vectorize",
            "loop not vectorized: cannot identify array bounds",
        ),
        ("Missed", "loop-vectorize", "loop not vectorized"),
    ];
    let mut text = String::new();
    for (number, (kind, pass, message)) in remarks.iter().cycle().take(count).enumerate() {
        let function = number / remarks.len();
        let file = function % SOURCE_FILES;
        text += &format!("--- !{kind}\nPass: {pass}\nName: Reason\n");
        text += &format!(
            "DebugLoc: {{ File: f{file}.c, Line: {}, Column: 3 }}\n",
            number + 1
        );
        text += &format!("Function: f{function}\nArgs:\n  - String: '{message}'\n...\n");
    }
    write(folder, "a.opt.yaml", &text);
}

/// Copies of one build's time traces.
pub fn traces(folder: &Path, copies: usize) {
    for copy in 0..copies {
        if let Some(build) = std::env::var_os("PASSLENS_BENCH_TRACES") {
            let target = folder.join(copy.to_string());
            let status = Command::new("cp").arg("-r").arg(build).arg(target).status();
            assert!(status.unwrap().success());
            continue;
        }
        generated_traces(folder, copy);
    }
}

/// The time traces of one invented build, in files whose names start with the number of the copy.
pub fn generated_traces(folder: &Path, copy: usize) {
    for unit in 0..UNITS_PER_BUILD {
        let events: Vec<String> = (0..EVENTS_PER_UNIT)
            .map(|number| trace_event(number, unit))
            .collect();
        let trace = format!(r#"{{"traceEvents":[{}]}}"#, events.join(","));
        write(folder, &format!("{copy}-{unit}.json"), &trace);
    }
}

fn trace_event(number: usize, unit: usize) -> String {
    let depth = number % EVENT_NESTING;
    let start = number / EVENT_NESTING * 100 + depth;
    let length = 90 - 10 * depth;
    let detail = long_name(number + unit * NEW_NAMES_PER_UNIT);
    format!(
        r#"{{"pid":1,"tid":1,"ts":{start},"ph":"X","dur":{length},"name":"InstantiateFunction","args":{{"detail":"{detail}"}}}}"#
    )
}

/// Folded stacks in which one node has all the children.
pub fn wide_node(folder: &Path, children: usize) {
    let mut text = String::new();
    for number in 0..children {
        text += &format!("main;child{number} {}\n", 1 + mix(number) % 100);
    }
    write(folder, "a.folded", &text);
}

/// GCC's call graph of functions that each call the next.
pub fn call_chain(folder: &Path, length: usize) {
    let mut text = "graph: { title: \"a.c\"\n".to_owned();
    for number in 0..length {
        let label = format!("f{number}\\na.c:{number}:1\\n16 bytes (static)");
        let next = number + 1;
        text += &format!("node: {{ title: \"f{number}\" label: \"{label}\" }}\n");
        text += &format!("edge: {{ sourcename: \"f{number}\" targetname: \"f{next}\" }}\n");
    }
    text += "}\n";
    write(folder, "a.ci", &text);
}

/// A Cortex-M firmware with `functions` functions of about 100 bytes each. It needs clang-22 and lld-22.
pub fn firmware(folder: &Path, functions: usize) {
    let mut text = String::from(".syntax unified\n.thumb\n");
    for number in 0..functions {
        let frame = 8 * (1 + mix(number) % 40);
        text += &format!(
            ".globl f{number}\n.thumb_func\nf{number}:\npush {{r4-r7, lr}}\nsub sp, #{frame}\n"
        );
        for call in 0..CALLS_PER_CALLER {
            text += "ldr r4, [r0, #4]\nadds r5, r4, r1\nstr r5, [sp, #4]\neor r6, r5, r4, lsl #3\n";
            text += "cmp r6, #9\nbeq 1f\nmov r0, r6\nldr r1, [sp, #4]\n";
            // Callees have far lower numbers, so that paths are as short as real ones.
            if number >= CALLS_PER_CALLER {
                text += &format!(
                    "bl f{}\n",
                    mix(number * CALLS_PER_CALLER + call) % (number / 2)
                );
            }
            text += "1:\n";
        }
        text += &format!("add sp, #{frame}\npop {{r4-r7, pc}}\n.size f{number}, . - f{number}\n");
    }
    write(folder, "firmware.s", &text);
    let build = "clang-22 --target=thumbv7m-none-eabi -c firmware.s
                 ld.lld-22 -e f0 firmware.o -o firmware.elf
                 rm firmware.s firmware.o";
    let status = Command::new("sh")
        .args(["-ec", build])
        .current_dir(folder)
        .status();
    assert!(status.unwrap().success());
}
