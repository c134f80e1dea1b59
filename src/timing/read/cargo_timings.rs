//! The page that `cargo build --timings` saves in `target/cargo-timings/`. Stable cargo writes no other form.
//!
//! ```text
//! <td>Max concurrency:</td><td>2 (jobs=2 ncpu=2)</td>
//! const UNIT_DATA = [{"name": "shop", "version": "0.1.0", "target": " shop \"bin\"", "start": 0.75, "duration": 0.1}];
//! ```
//!
//! Older versions give the end of the front end as `rmeta_time`, and newer ones a list of `sections`.

use serde::Deserialize;
use serde_json::Value;

use crate::input::{Fault, Input, Log, scan};
use crate::timing::steps::{BuildSystem, Step, StepKind, StepLog};

const TITLE: &str = "<title>Cargo Build Timings";
const UNITS: &str = "const UNIT_DATA =";
const SEARCHED_HEAD: usize = 1024;

/// One run of rustc or of a build script. Its times are in seconds.
#[derive(Deserialize)]
struct CargoUnit {
    name: String,
    version: String,
    /// Empty for a library.
    #[serde(default)]
    target: String,
    start: f64,
    duration: f64,
    rmeta_time: Option<f64>,
    #[serde(default)]
    sections: Value,
}

pub fn probe(input: &Input) -> bool {
    let head = input.head(SEARCHED_HEAD);
    head.has_line(TITLE, |line| line.trim_start().starts_with(TITLE))
}

pub fn read(input: &Input, log: &mut Log) -> Result<StepLog, Fault> {
    let cut_off = || {
        Fault::new(
            input.end(),
            "cargo's report ends before its list of units does",
        )
        .cut_off()
    };
    let list = scan::after(input.text, UNITS).ok_or_else(cut_off)?;
    let mut stream = serde_json::Deserializer::from_str(list).into_iter::<Vec<CargoUnit>>();
    let units = match stream.next() {
        Some(Ok(units)) => units,
        Some(Err(error)) if !error.is_eof() => {
            let line = scan::line_number(input.text, list) + error.line().saturating_sub(1);
            return Err(Fault::line(line, "cargo's list of units is damaged"));
        }
        _ => return Err(cut_off()),
    };
    log.records += units.len();
    // Newer versions also list the units that were fresh, without any time.
    let (ran, fresh): (Vec<_>, Vec<_>) = units
        .iter()
        .partition(|unit| unit.start > 0.0 || unit.duration > 0.0);
    Ok(StepLog {
        system: BuildSystem::Cargo,
        path: input.path.to_owned(),
        steps: ran.into_iter().map(step).collect(),
        fresh: fresh
            .into_iter()
            .map(|unit| step(unit).lasting_name)
            .collect(),
        jobs: jobs(input.text),
        started: summary_cell(input.text, "Build start:").map(str::to_owned),
    })
}

/// The value beside a label in the table at the top.
fn summary_cell<'a>(page: &'a str, label: &str) -> Option<&'a str> {
    let cell = scan::after(scan::after(page, label)?, "<td>")?;
    Some(cell.split_once("</td>")?.0)
}

/// The number of jobs, or that of the cores if there are fewer.
fn jobs(page: &str) -> Option<usize> {
    let cell = summary_cell(page, "Max concurrency:")?;
    let number = |key| Some(scan::number::<u16>(scan::after(cell, key)?)?.0);
    let jobs = number("jobs=")?;
    Some(jobs.min(number("ncpu=").unwrap_or(jobs)).into())
}

fn milliseconds(seconds: f64) -> u64 {
    u64::from((seconds * 1000.0).round() as u32)
}

fn step(unit: &CargoUnit) -> Step {
    let CargoUnit {
        name,
        version,
        target,
        ..
    } = unit;
    let start = milliseconds(unit.start);
    Step {
        name: format!("{name} v{version}{target}"),
        lasting_name: format!("{name}{}", target.replace("build script", "build-script")),
        other_outputs: Vec::new(),
        kind: kind_of(target),
        start,
        end: start + milliseconds(unit.duration),
        is_in_last_run: true,
        sections: sections(unit),
    }
}

fn kind_of(target: &str) -> StepKind {
    if target.ends_with("(run)") || target.contains("(doc") {
        StepKind::Other
    } else if matches!(target.trim(), "" | "lib") || target.contains("(check") {
        StepKind::Compile
    } else {
        StepKind::CompileAndLink
    }
}

fn sections(unit: &CargoUnit) -> Vec<(String, u64)> {
    if let Some(sections) = unit.sections.as_array() {
        return sections.iter().filter_map(section).collect();
    }
    match unit.rmeta_time {
        Some(front_end) => vec![
            ("frontend".into(), milliseconds(front_end)),
            ("codegen".into(), milliseconds(unit.duration - front_end)),
        ],
        None => Vec::new(),
    }
}

/// Reads `["codegen", {"start": 0.23, "end": 0.5}]`.
fn section(section: &Value) -> Option<(String, u64)> {
    let length = section[1]["end"].as_f64()? - section[1]["start"].as_f64()?;
    Some((section[0].as_str()?.to_owned(), milliseconds(length)))
}
