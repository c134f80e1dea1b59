//! The time and peak memory of two commands, run in turn. It needs GNU `time`.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// The two commands run in turn so many times.
const RUNS: usize = 5;

/// What a command took.
pub struct Cost {
    pub time: Duration,
    pub peak_kilobytes: u32,
}

/// The median costs of our command and of the peer's.
pub fn in_turn(ours: &[&str], peer: &[&str], folder: &Path) -> (Cost, Cost) {
    let mut our_runs = Vec::new();
    let mut peer_runs = Vec::new();
    for _ in 0..RUNS {
        our_runs.push(run(ours, folder));
        peer_runs.push(run(peer, folder));
    }
    (median(&our_runs), median(&peer_runs))
}

fn run(command: &[&str], folder: &Path) -> Cost {
    let start = Instant::now();
    let output = Command::new("time")
        .args(["-f", "%M"])
        .args(command)
        .current_dir(folder)
        .stdout(Stdio::null())
        .output()
        .unwrap();
    let time = start.elapsed();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?}: {stderr}");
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
