//! Ninja's `.ninja_log`, versions 4 to 7.
//!
//! ```text
//! # ninja log v5
//! 204   1108   1798883211365576718   parse.o   1af83fa62cdc30ea
//! ```
//!
//! Tabs part the fields: the start and the end in milliseconds since Ninja started, a file time, one output, and the
//! command's hash, or in version 4 the command. Every run appends to the log, so an output's last line counts.

use rustc_hash::{FxHashMap, FxHashSet};

use super::ninja_runs::{Entry, last_run};
use crate::input::{Fault, Input, Log};
use crate::symbols::file_name;
use crate::timing::steps::{BuildSystem, Step, StepKind, StepLog};

const SIGNATURE: &str = "# ninja log v";
const OLDEST_VERSION: u32 = 4;
const NEWEST_VERSION: u32 = 7;

/// The signature is the first line, unless the log was pasted below a command or two.
const SEARCHED_HEAD: usize = 1024;

pub fn probe(input: &Input) -> bool {
    let head = input.head(SEARCHED_HEAD);
    head.has_line(SIGNATURE, |line| version(line).is_some())
}

fn version(line: &str) -> Option<u32> {
    line.trim().strip_prefix(SIGNATURE)?.parse().ok()
}

pub fn read(input: &Input, log: &mut Log) -> Result<StepLog, Fault> {
    let mut log_version = None;
    let mut entries = Vec::new();
    for (number, line) in input.lines() {
        if let Some(version) = version(line) {
            if !(OLDEST_VERSION..=NEWEST_VERSION).contains(&version) {
                let message = format!(
                    "version {version} of Ninja's log is not read, only {OLDEST_VERSION} to {NEWEST_VERSION}"
                );
                return Err(Fault::line(number, message));
            }
            log_version = Some(version);
        } else if log_version.is_some() && line.starts_with(|first: char| first.is_ascii_digit()) {
            match entry(line) {
                Some(entry) => entries.push(entry),
                None => log.skip(
                    number,
                    "expected a start, an end, a file time, an output and a hash, parted by tabs",
                ),
            }
        }
    }
    log.records += entries.len();
    let is_in_last_run = last_run(&entries, log_version.unwrap_or(NEWEST_VERSION));
    Ok(StepLog {
        system: BuildSystem::Ninja,
        path: input.path.to_owned(),
        steps: latest_steps(&entries, &is_in_last_run).into(),
        fresh: Vec::new(),
        jobs: None,
        started: None,
    })
}

fn entry(line: &str) -> Option<Entry<'_>> {
    let mut fields = line.trim_end().splitn(5, '\t');
    let entry = Entry {
        start: fields.next()?.parse::<u32>().ok()?.into(),
        end: fields.next()?.parse::<u32>().ok()?.into(),
        file_time: fields.next()?.parse().ok()?,
        output: fields.next()?,
        command: fields.next()?,
    };
    (entry.start <= entry.end && !entry.output.is_empty()).then_some(entry)
}

/// One step for each command that is the last to have made some output.
fn latest_steps(entries: &[Entry], is_in_last_run: &[bool]) -> Vec<Step> {
    let mut seen = FxHashSet::default();
    let mut by_command = FxHashMap::<_, Vec<usize>>::default();
    for (index, entry) in entries.iter().enumerate().rev() {
        if seen.insert(entry.output) {
            let command = (entry.start, entry.end, entry.command);
            by_command.entry(command).or_default().push(index);
        }
    }
    let mut steps = Vec::new();
    for ((start, end, _), lines) in by_command {
        let mut outputs: Vec<&str> = lines.iter().map(|&line| entries[line].output).collect();
        // Recompacting shuffles the lines, and the step must keep its name. CMake repeats outputs with full paths.
        outputs.sort_by_key(|&output| (output.starts_with('/'), kind_of(output), output));
        steps.push(Step {
            name: outputs[0].to_owned(),
            lasting_name: outputs[0].to_owned(),
            other_outputs: outputs[1..].iter().map(|&other| other.into()).collect(),
            kind: kind_of(outputs[0]),
            start,
            end,
            is_in_last_run: lines.iter().any(|&line| is_in_last_run[line]),
            sections: Vec::new(),
        });
    }
    steps.sort_by(|left, right| (left.start, &left.name).cmp(&(right.start, &right.name)));
    steps
}

fn kind_of(output: &str) -> StepKind {
    let name = file_name(output);
    match name.rsplit_once('.').map(|(_, extension)| extension) {
        Some("o" | "obj" | "pch" | "gch" | "pcm") => StepKind::Compile,
        Some("a" | "lib") => StepKind::Archive,
        Some("so" | "dylib" | "dll" | "exe" | "elf" | "axf" | "wasm") => StepKind::Link,
        Some(last) if name.contains(".so.") && last.parse::<u32>().is_ok() => StepKind::Link,
        Some(_) => StepKind::Other,
        // CMake's custom targets and the stamps of its external projects have no extension either.
        None if output.contains("CMakeFiles") || output.contains("stamp") => StepKind::Other,
        None => StepKind::Link,
    }
}
