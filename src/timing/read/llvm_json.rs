//! LLVM's timers as JSON, from `-ftime-report-json` and in the `.stats` file of `-save-stats`.
//!
//! ```text
//! {
//!     "time.pass.greedy.wall": 1.2987375259399414e-02,
//! ```
//!
//! Keys repeat and must be added, which a JSON map would not do.

use super::llvm_groups::{Group, Run};
use super::{Commands, seconds};
use crate::input::{Fault, Input, Log};
use crate::timing::report::{Clock, Report};

/// Takes the text after `"time.`.
fn entry(text: &str) -> Option<(Group, &str, Option<Clock>, u64)> {
    let (key, value) = text.split_once("\":")?;
    let (group, (name, metric)) = key
        .split_once('.')
        .and_then(|(group, rest)| Some((group, rest.rsplit_once('.')?)))?;
    let group = match group {
        "clang" => Group::Clang,
        "irparse" => Group::IrParsing,
        "pass" => Group::Passes,
        "sdag" => Group::InstructionSelection,
        "regalloc" => Group::RegisterAllocation,
        "dwarf" => Group::Dwarf,
        _ => Group::Other,
    };
    let clock = [
        ("wall", Clock::Wall),
        ("user", Clock::Cpu),
        ("sys", Clock::Cpu),
    ]
    .iter()
    .find(|known| known.0 == metric)
    .map(|known| known.1);
    Some((
        group,
        name,
        clock,
        seconds(value.split([',', '}']).next()?.trim())?,
    ))
}

pub fn probe(input: &Input) -> bool {
    input.has_line("\"time.", |line| {
        line.split("\"time.")
            .skip(1)
            .filter_map(entry)
            .any(|entry| entry.2 == Some(Clock::Wall))
    })
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<Report>, Fault> {
    let (mut reports, mut run, mut commands) = (Vec::new(), Run::default(), Commands::default());
    for (number, line) in input.lines() {
        for text in line.split("\"time.").skip(1) {
            match entry(text) {
                Some((group, name, Some(clock), time)) => {
                    run.add(group, name, clock, time);
                    log.records += usize::from(clock == Clock::Wall);
                }
                Some(_) => {}
                None => log.skip(number, "expected \"time.GROUP.TIMER.wall\" and seconds"),
            }
        }
        commands.see(line);
        if line.trim_end().ends_with('}') && !run.is_empty() {
            reports.extend(std::mem::take(&mut run).reports(commands.answer()));
        }
    }
    if !run.is_empty() {
        log.warn(input.end(), "the last report is cut off, and is left out");
    }
    Ok(reports)
}
