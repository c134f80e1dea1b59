//! Time and peak memory on generated inputs, at the usual size and at ten times that.
//!
//! `cargo bench --features bench [NAME...]`. With `PASSLENS_BENCH_TRACES=DIR`, that build's traces are used too.

#![allow(clippy::unwrap_used)]

mod inputs;

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use passlens::bench::Explorer;

/// A name, what to generate at a scale, and the command to run on the folder.
type Job = (&'static str, fn(&Path, usize), &'static str);

const JOBS: &[Job] = &[
    (
        "frames",
        |folder, scale| inputs::stack_usage(folder, 20_000 * scale),
        "frames --top 20",
    ),
    (
        "baseline",
        |folder, scale| inputs::stack_usage(folder, 20_000 * scale),
        "frames --top 20 a.su --baseline",
    ),
    (
        "functions",
        |folder, scale| inputs::stack_usage(folder, 20_000 * scale),
        "functions --top 20",
    ),
    (
        "call-chain",
        |folder, scale| inputs::call_chain(folder, 100_000 * scale),
        "depth --top 20",
    ),
    (
        "matches",
        |folder, scale| inputs::profile(folder, 5_000 * scale),
        "matches --top 20",
    ),
    (
        "graph",
        |folder, scale| inputs::module(folder, 500 * scale),
        "graph --format dot",
    ),
    (
        "inlines",
        |folder, scale| inputs::remarks(folder, 10_000 * scale),
        "inlines --top 20",
    ),
    ("traces", inputs::traces, "timing --by detail --top 20"),
    (
        "wide-node",
        |folder, scale| inputs::wide_node(folder, 50_000 * scale),
        "timing --top 20",
    ),
];

/// A name, what to generate, the keys that lead to the start, and the keys to time, one by one.
type Session = (
    &'static str,
    fn(&Path),
    &'static str,
    &'static [&'static str],
);

const SESSIONS: &[Session] = &[
    (
        "keys-million-rows",
        |folder| inputs::stack_usage(folder, 1_000_000),
        "2",
        &["j", "\x04", "G", "k", "g", "1", "2"],
    ),
    (
        "finder-200000-names",
        |folder| inputs::stack_usage(folder, 200_000),
        "\x10e\x15",
        &["w", "d", "g", "t", "4", "2"],
    ),
    (
        "graph-scope",
        |folder| inputs::module(folder, 500),
        "4",
        &["a", "w", "c", "m", "A", "w", "a"],
    ),
];

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if arguments.first().is_some_and(|first| first == "--child") {
        // In a process of its own, so that the peak is this job's.
        passlens::run(arguments.into_iter().map(Into::into));
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        return eprintln!(
            "{}",
            status
                .lines()
                .find_map(|line| line.strip_prefix("VmHWM:"))
                .unwrap_or("?")
                .trim()
        );
    }
    let is_chosen = |name: &str| {
        arguments.iter().all(|word| word.starts_with("--"))
            || arguments.iter().any(|word| word == name)
    };
    for (name, generate, command) in JOBS.iter().filter(|job| is_chosen(job.0)) {
        for scale in [1, 10] {
            let folder = tempfile::tempdir().unwrap();
            generate(folder.path(), scale);
            let mut runs: Vec<(Duration, String)> =
                (0..3).map(|_| run(command, folder.path())).collect();
            runs.sort();
            println!(
                "{name:20} x{scale:<3} {:8.3} s  peak {}",
                runs[1].0.as_secs_f64(),
                runs[1].1
            );
        }
    }
    for (name, generate, start, keys) in SESSIONS.iter().filter(|session| is_chosen(session.0)) {
        let folder = tempfile::tempdir().unwrap();
        generate(folder.path());
        let mut explorer = Explorer::open(&[folder.path().to_str().unwrap()], 140, 40);
        explorer.keys(start);
        let press = |key: &&str| {
            let start = Instant::now();
            explorer.keys(key).screen();
            start.elapsed()
        };
        println!(
            "{name:20} slowest key, with drawing: {:.1?}",
            keys.iter().map(press).max().unwrap()
        );
    }
}

fn run(command: &str, folder: &Path) -> (Duration, String) {
    let start = Instant::now();
    let output = Command::new(std::env::current_exe().unwrap())
        .arg("--child")
        .args(command.split(' '))
        .arg(folder)
        .current_dir(folder)
        .output()
        .unwrap();
    assert!(
        output.stdout.len() > 500,
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    (
        start.elapsed(),
        String::from_utf8_lossy(&output.stderr).trim().into(),
    )
}
