//! The size view of passlens's own release build, beside `llvm-dwarfdump --statistics` on the same file.
//!
//! `CARGO_PROFILE_RELEASE_DEBUG=true cargo bench --features bench code-size`. It needs LLVM 22 and GNU `time`.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use object::Object;

const PASSLENS: &str = env!("CARGO_BIN_EXE_passlens");
const OURS: [&str; 6] = [PASSLENS, "inlines", "--view", "size", "--top", "20"];
const PEER: [&str; 2] = ["llvm-dwarfdump-22", "--statistics"];

/// The two commands run in turn so many times.
const RUNS: usize = 5;

/// What a command took.
struct Cost {
    time: Duration,
    peak_kilobytes: u32,
}

pub fn race() {
    let program = std::fs::read(PASSLENS).unwrap();
    if !object::File::parse(&*program).unwrap().has_debug_symbols() {
        println!("{:20} needs CARGO_PROFILE_RELEASE_DEBUG=true", "code-size");
        return;
    }
    let mut our_runs = Vec::new();
    let mut peer_runs = Vec::new();
    for _ in 0..RUNS {
        our_runs.push(run(&OURS));
        peer_runs.push(run(&PEER));
    }
    let ours = median(&our_runs);
    let peer = median(&peer_runs);
    for (name, cost) in [("code-size", &ours), (PEER[0], &peer)] {
        let seconds = cost.time.as_secs_f64();
        println!("{name:25} {seconds:8.3} s  peak {} kB", cost.peak_kilobytes);
    }
    assert!(ours.time < peer.time, "the size view is not faster");
    assert!(
        ours.peak_kilobytes <= peer.peak_kilobytes,
        "the size view takes more memory"
    );
}

fn run(command: &[&str]) -> Cost {
    let start = Instant::now();
    let output = Command::new("time")
        .args(["-f", "%M"])
        .args(command)
        .arg(PASSLENS)
        .stdout(Stdio::null())
        .output()
        .unwrap();
    let time = start.elapsed();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{stderr}");
    Cost {
        time,
        peak_kilobytes: stderr.lines().last().unwrap().parse().unwrap(),
    }
}

fn median(runs: &[Cost]) -> Cost {
    let mut times: Vec<_> = runs.iter().map(|run| run.time).collect();
    let mut peaks: Vec<_> = runs.iter().map(|run| run.peak_kilobytes).collect();
    times.sort();
    peaks.sort();
    Cost {
        time: times[runs.len() / 2],
        peak_kilobytes: peaks[runs.len() / 2],
    }
}
