//! Time and peak memory on generated inputs, at the usual size and at ten times that.
//!
//! `cargo bench --features bench [NAME...]`. With `PASSLENS_BENCH_TRACES=DIR`, that build's traces are used too. With
//! `PASSLENS_BENCH_PROGRAM=FILE`, `large-program` times the depth of that ELF file.

#![allow(clippy::unwrap_used)]

mod code_size;
mod cost;
mod inputs;
mod peers;
mod recording;

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use passlens::bench::Explorer;

const SCALES: [usize; 2] = [1, 10];
/// The median of this many runs is reported.
const RUNS: usize = 3;
/// Less output than this means that the command failed, and that its time says nothing.
const LEAST_OUTPUT: usize = 500;
/// With this first argument, the benchmark acts as passlens.
const CHILD_FLAG: &str = "--child";

/// Writes inputs of a size into a folder.
type Generator = fn(&Path, usize);

/// A subcommand to time.
struct CommandBenchmark {
    name: &'static str,
    generate: Generator,
    usual_size: usize,
    /// The folder is added as the last argument.
    arguments: &'static str,
}

const COMMANDS: &[CommandBenchmark] = &[
    CommandBenchmark {
        name: "frames",
        generate: inputs::stack_usage,
        usual_size: 20_000,
        arguments: "frames --top 20",
    },
    CommandBenchmark {
        name: "baseline",
        generate: inputs::two_builds,
        usual_size: 20_000,
        arguments: "frames --top 20 a.su --baseline",
    },
    CommandBenchmark {
        name: "functions",
        generate: inputs::stack_usage,
        usual_size: 20_000,
        arguments: "functions --top 20",
    },
    CommandBenchmark {
        name: "unrelated-files",
        generate: inputs::unrelated_files,
        usual_size: 10_000,
        arguments: "frames --top 20",
    },
    CommandBenchmark {
        name: "call-chain",
        generate: inputs::call_chain,
        usual_size: 100_000,
        arguments: "depth --top 20",
    },
    CommandBenchmark {
        name: "firmware",
        generate: inputs::firmware,
        usual_size: 10_000,
        arguments: "depth --top 20",
    },
    CommandBenchmark {
        name: "matches",
        generate: inputs::profile,
        usual_size: 5_000,
        arguments: "matches --top 20",
    },
    CommandBenchmark {
        name: "graph",
        generate: inputs::module,
        usual_size: 500,
        arguments: "graph --format dot",
    },
    CommandBenchmark {
        name: "inlines",
        generate: inputs::remarks,
        usual_size: 10_000,
        arguments: "inlines --top 20",
    },
    CommandBenchmark {
        name: "remarks",
        generate: inputs::loop_remarks,
        usual_size: 20_000,
        arguments: "remarks --view functions --top 20",
    },
    CommandBenchmark {
        name: "traces",
        generate: inputs::traces,
        usual_size: 1,
        arguments: "timing --by detail --top 20",
    },
    CommandBenchmark {
        name: "wide-node",
        generate: inputs::wide_node,
        usual_size: 50_000,
        arguments: "timing --top 20",
    },
];

/// Keys of the explorer to time, one by one.
struct KeyBenchmark {
    name: &'static str,
    generate: Generator,
    size: usize,
    /// The keys that lead to the start.
    setup: &'static str,
    timed: &'static [&'static str],
}

const KEYS: &[KeyBenchmark] = &[
    KeyBenchmark {
        name: "keys-million-rows",
        generate: inputs::stack_usage,
        size: 1_000_000,
        setup: "2",
        timed: &["j", "\x04", "G", "k", "g", "1", "2"],
    },
    KeyBenchmark {
        name: "finder-200000-names",
        generate: inputs::stack_usage,
        size: 200_000,
        setup: "\x10e\x15",
        timed: &["w", "d", "g", "t", "4", "2"],
    },
    KeyBenchmark {
        name: "finder-typo-200000-names",
        generate: inputs::stack_usage,
        size: 200_000,
        setup: "\x10e\x15wigd",
        timed: &["e", "t", " ", "m", "a", "e", "s", "u", "r", "e"],
    },
    KeyBenchmark {
        name: "graph-scope",
        generate: inputs::module,
        size: 500,
        setup: "4",
        timed: &["a", "w", "c", "m", "A", "w", "a"],
    },
];

/// What one run of a subcommand took.
struct Measurement {
    time: Duration,
    peak_memory: String,
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if arguments.first().is_some_and(|first| first == CHILD_FLAG) {
        run_as_child(arguments);
        return;
    }
    let runs_all = arguments.iter().all(|word| word.starts_with("--"));
    let is_chosen = |name: &str| runs_all || arguments.iter().any(|word| word == name);
    for benchmark in COMMANDS {
        if is_chosen(benchmark.name) {
            time_command(benchmark);
        }
    }
    if is_chosen("large-program")
        && let Some(program) = std::env::var_os("PASSLENS_BENCH_PROGRAM")
    {
        time_program(&std::fs::canonicalize(program).unwrap());
    }
    if is_chosen("code-size") {
        code_size::race();
    }
    if is_chosen("peers") {
        peers::race();
    }
    if is_chosen("recording") {
        recording::race();
    }
    for benchmark in KEYS {
        if is_chosen(benchmark.name) {
            time_keys(benchmark);
        }
    }
}

/// Runs passlens, and then prints the peak memory of this process.
fn run_as_child(arguments: Vec<String>) {
    passlens::run(arguments.into_iter().map(Into::into));
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    eprintln!("{}", peak.unwrap_or("?").trim());
}

fn time_command(benchmark: &CommandBenchmark) {
    for scale in SCALES {
        let folder = tempfile::tempdir().unwrap();
        (benchmark.generate)(folder.path(), benchmark.usual_size * scale);
        let label = format!("{:20} x{scale:<3}", benchmark.name);
        print_median(&label, || {
            measure(benchmark.arguments, folder.path(), folder.path())
        });
    }
}

fn time_program(program: &Path) {
    let folder = tempfile::tempdir().unwrap();
    for (format, arguments) in [("text", "depth --top 20"), ("json", "depth --format json")] {
        let label = format!("{:20} {format}", "large-program");
        print_median(&label, || measure(arguments, program, folder.path()));
    }
}

fn print_median(label: &str, run: impl Fn() -> Measurement) {
    let mut runs: Vec<Measurement> = (0..RUNS).map(|_| run()).collect();
    runs.sort_by_key(|run| run.time);
    let median = &runs[RUNS / 2];
    let seconds = median.time.as_secs_f64();
    println!("{label} {seconds:8.3} s  peak {}", median.peak_memory);
}

/// Runs a subcommand in a process of its own, so that the peak memory is that run's alone.
fn measure(arguments: &str, input: &Path, folder: &Path) -> Measurement {
    let start = Instant::now();
    let output = Command::new(std::env::current_exe().unwrap())
        .arg(CHILD_FLAG)
        .args(arguments.split(' '))
        .arg(input)
        .current_dir(folder)
        .output()
        .unwrap();
    let time = start.elapsed();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.stdout.len() > LEAST_OUTPUT, "{stderr}");
    Measurement {
        time,
        peak_memory: stderr.trim().to_owned(),
    }
}

fn time_keys(benchmark: &KeyBenchmark) {
    let folder = tempfile::tempdir().unwrap();
    (benchmark.generate)(folder.path(), benchmark.size);
    let mut explorer = Explorer::open(&[folder.path().to_str().unwrap()], 140, 40);
    explorer.keys(benchmark.setup);
    let mut slowest = Duration::ZERO;
    for key in benchmark.timed {
        let start = Instant::now();
        explorer.keys(key).screen();
        slowest = slowest.max(start.elapsed());
    }
    let name = benchmark.name;
    println!("{name:20} slowest key, with drawing: {slowest:.1?}");
}
