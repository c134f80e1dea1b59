//! Generators. What they write has the shape of real output, and invented content.

use std::path::Path;

fn write(folder: &Path, name: &str, parts: impl IntoIterator<Item = String>) {
    std::fs::write(folder.join(name), parts.into_iter().collect::<String>()).unwrap();
}

/// Spreads numbers evenly, the same way on every run.
fn mix(number: usize) -> usize {
    (number as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) as usize >> 20
}

fn long_name(number: usize) -> String {
    let (class, verb) = (
        ["Widget", "Parser", "Codec", "Layout"][number % 4],
        ["update", "measure", "encode"][number % 3],
    );
    format!(
        "app::detail::{class}<std::vector<std::pair<int, app::Key{number}>, std::allocator<std::pair<int, app::Key>>>>::{verb}"
    )
}

pub fn stack_usage(folder: &Path, count: usize) {
    write(
        folder,
        "a.su",
        (0..count).map(|n| {
            format!(
                "src/f{}.cpp:{n}:1:void {}(int)\t{}\tstatic\n",
                n % 300,
                long_name(n),
                mix(n) % 4096
            )
        }),
    );
}

pub fn profile(folder: &Path, contexts: usize) {
    let frame = |function: usize, offset: usize| {
        format!(
            "          - {{ Function: {:#x}, LineOffset: {offset}, Column: 3, IsInlineFrame: false }}\n",
            function + 1
        )
    };
    let record = |function: usize| {
        let context = |n: usize| {
            let callers: String = (0..40)
                .map(|depth| frame(mix(n * 40 + depth) % 500, depth % 4))
                .collect();
            format!(
                "      - Callstack:\n{}{callers}        MemInfoBlock:\n          AllocCount: 1\n          TotalSize: {}\n",
                frame(function, 1),
                mix(n) % 9999
            )
        };
        format!(
            "  - GUID: {:#x}\n    AllocSites:\n{}",
            function + 1,
            (function * 20..function * 20 + 20)
                .map(context)
                .collect::<String>()
        )
    };
    write(
        folder,
        "p.yaml",
        ["HeapProfileRecords:\n".to_owned()]
            .into_iter()
            .chain((0..contexts / 20).map(record)),
    );
}

/// With 500 allocations: 20,000 contexts and about 6,000 nodes.
pub fn module(folder: &Path, allocations: usize) {
    let function = |n: usize| {
        let mib = |context: usize| {
            let callers: String = (0..4)
                .map(|level| {
                    format!(
                        ", i64 {}",
                        1 + level
                            + 4 * (mix(n * 999 + (context >> (3 - level)))
                                % (allocations * 11 / 4))
                    )
                })
                .collect();
            format!(
                "!{{!{{i64 -{}{callers}}}, !\"{}cold\", !{{i64 {}, i64 64}}}}",
                n + 1,
                ["", "not"][context % 2],
                n * 40 + context
            )
        };
        let mibs = (0..40).map(mib).collect::<Vec<_>>().join(", ");
        format!(
            "define void @alloc{n}() {{\n  call ptr @_Znwm(i64 8), !memprof !{{{mibs}}}, !callsite !{{i64 -{}}}\n}}\n",
            n + 1
        )
    };
    write(folder, "m.ll", (0..allocations).map(function));
}

pub fn remarks(folder: &Path, count: usize) {
    let remark = |n: usize| {
        let (caller, callee) = (n / 4 + 1, mix(n) % (n / 4 + 1));
        format!(
            "a.c:{n}:1: remark: 'f{callee}' inlined into 'f{caller}' with (cost=5, threshold=99) at callsite f{caller}:{}:1;\n",
            n % 4
        )
    };
    write(folder, "log", (0..count).map(remark));
}

/// Copies of one build.
pub fn traces(folder: &Path, copies: usize) {
    let event = |n: usize, unit: usize| {
        let (start, length, detail) = (
            n / 4 * 100 + n % 4,
            90 - 10 * (n % 4),
            long_name(n + unit * 2000),
        );
        format!(
            r#"{{"pid":1,"tid":1,"ts":{start},"ph":"X","dur":{length},"name":"InstantiateFunction","args":{{"detail":"{detail}"}}}}"#
        )
    };
    for copy in 0..copies {
        match std::env::var_os("PASSLENS_BENCH_TRACES") {
            Some(build) => assert!(
                std::process::Command::new("cp")
                    .arg("-r")
                    .arg(build)
                    .arg(folder.join(copy.to_string()))
                    .status()
                    .unwrap()
                    .success()
            ),
            None => (0..30).for_each(|unit| {
                let events = (0..20_000)
                    .map(|n| event(n, unit))
                    .collect::<Vec<_>>()
                    .join(",");
                write(
                    folder,
                    &format!("{copy}-{unit}.json"),
                    [format!(r#"{{"traceEvents":[{events}]}}"#)],
                );
            }),
        }
    }
}

pub fn wide_node(folder: &Path, children: usize) {
    write(
        folder,
        "a.folded",
        (0..children).map(|n| format!("main;child{n} {}\n", 1 + mix(n) % 100)),
    );
}

pub fn call_chain(folder: &Path, length: usize) {
    let link = |n: usize| {
        format!(
            "node: {{ title: \"f{n}\" label: \"f{n}\\na.c:{n}:1\\n16 bytes (static)\" }}\nedge: {{ sourcename: \"f{n}\" targetname: \"f{}\" }}\n",
            n + 1
        )
    };
    write(
        folder,
        "a.ci",
        ["graph: { title: \"a.c\"\n".into()]
            .into_iter()
            .chain((0..length).map(link))
            .chain(["}\n".into()]),
    );
}
