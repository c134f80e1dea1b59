//! LLVM's timers as JSON, from `-ftime-report-json` and in the `.stats` file of `-save-stats`.
//!
//! ```text
//! {
//!     "time.pass.greedy.wall": 1.2987375259399414e-02,
//! ```
//!
//! Keys repeat and must be added, which a JSON map would not do.

use super::build_log::{AnnouncedSources, KEEP_JOBS_APART};
use super::cells::parse_seconds;
use super::llvm_groups::{ClockTimes, LlvmGroup, LlvmRun};
use crate::input::{Fault, FileLocation, Input, Log};
use crate::timing::report::TimeReport;
use crate::timing::report_kind::Clock;

/// What the key of every timer starts with.
const KEY_START: &str = "\"time.";

/// One key with its value.
struct JsonTimerEntry<'a> {
    group: LlvmGroup,
    name: &'a str,
    /// `None` for a figure that is no time, such as memory.
    clock: Option<Clock>,
    time: u64,
}

pub fn probe(input: &Input) -> bool {
    input.has_line(KEY_START, |line| {
        line.split(KEY_START)
            .skip(1)
            .filter_map(parse_entry)
            .any(|entry| entry.clock == Some(Clock::Wall))
    })
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<TimeReport>, Fault> {
    let mut reports = Vec::new();
    let mut run = LlvmRun::default();
    let mut sources = AnnouncedSources::default();
    for (number, line) in input.lines() {
        if line.trim_end().ends_with('{') && !run.is_empty() {
            sources.distrust();
            let message = format!(
                "a report starts within another, so their units are mixed; {KEEP_JOBS_APART}"
            );
            log.warn(FileLocation::Line(number), message);
        }
        for text in line.split(KEY_START).skip(1) {
            let Some(entry) = parse_entry(text) else {
                log.skip(number, "expected \"time.GROUP.TIMER.wall\" and seconds");
                continue;
            };
            let mut times = ClockTimes::default();
            match entry.clock {
                Some(Clock::Wall) => {
                    times.wall = entry.time;
                    log.records += 1;
                }
                Some(Clock::Cpu) => times.cpu = entry.time,
                None => continue,
            }
            run.add(entry.group, entry.name, times);
        }
        sources.read_line(line);
        if line.trim_end().ends_with('}') && !run.is_empty() {
            let finished = std::mem::take(&mut run);
            reports.extend(finished.into_reports(sources.finish_report()));
        }
    }
    if !run.is_empty() {
        log.skip(
            input.lines().count(),
            "the last report is cut off, and is left out",
        );
    }
    Ok(reports)
}

/// Reads an entry from the text after [`KEY_START`].
fn parse_entry(text: &str) -> Option<JsonTimerEntry<'_>> {
    let (key, rest) = text.split_once("\":")?;
    let (group, name_and_metric) = key.split_once('.')?;
    let (name, metric) = name_and_metric.rsplit_once('.')?;
    let value = rest.split([',', '}']).next()?;
    let clock = match metric {
        "wall" => Some(Clock::Wall),
        "user" | "sys" => Some(Clock::Cpu),
        _ => None,
    };
    Some(JsonTimerEntry {
        group: group_named(group),
        name,
        clock,
        time: parse_seconds(value.trim())?,
    })
}

fn group_named(name: &str) -> LlvmGroup {
    match name {
        "clang" => LlvmGroup::Clang,
        "irparse" => LlvmGroup::IrParsing,
        "pass" => LlvmGroup::Passes,
        "analysis" => LlvmGroup::Analyses,
        "sdag" => LlvmGroup::InstructionSelection,
        "regalloc" => LlvmGroup::RegisterAllocation,
        "dwarf" => LlvmGroup::Dwarf,
        _ => LlvmGroup::Other,
    }
}
