//! LLVM's timer reports, from `-time-passes` and `clang -ftime-report`.
//!
//! ```text
//! ===-------------------------------------------------------------------------===
//!                           Pass execution timing report
//! ===-------------------------------------------------------------------------===
//!    ---User Time---   --User+System--   ---Wall Time---  --- Name ---
//!    0.0305 ( 17.6%)   0.0385 ( 19.2%)   0.0665 ( 21.0%)  X86 DAG->DAG Instruction Selection
//! ```
//!
//! A column whose total is zero is left out, so the titles are read anew for each group.

use super::llvm_groups::{Group, Run};
use super::{Commands, timed_cell};
use crate::input::{Fault, Input, Log, scan};
use crate::timing::report::{Clock, Report};

const NAME: &str = "--- Name ---";

pub fn probe(input: &Input) -> bool {
    input.has_line(NAME, |line| line.contains("-Wall Time-"))
}

fn group(title: &str) -> Group {
    match title.trim_matches(['.', ' ']) {
        "Clang time report" | "Clang front-end time report" => Group::Clang,
        "Miscellaneous Ungrouped Timers" => Group::Ungrouped,
        "LLVM IR Parsing" => Group::IrParsing,
        "Pass execution timing report" => Group::Passes,
        "Instruction Selection and Scheduling" => Group::InstructionSelection,
        "Register Allocation" => Group::RegisterAllocation,
        "DWARF Emission" => Group::Dwarf,
        _ => Group::Other,
    }
}

/// The name, the wall time and the CPU time.
fn row<'a>(mut line: &'a str, titles: &str) -> Option<(&'a str, u64, u64)> {
    let mut times = [0; 4];
    for (time, title) in
        times
            .iter_mut()
            .zip(["User Time", "System Time", "User+System", "Wall Time"])
    {
        if titles.contains(title) {
            (*time, line) = timed_cell(line)?;
        }
    }
    for _ in ["-Mem-", "-Instr-"]
        .iter()
        .filter(|title| titles.contains(*title))
    {
        line = scan::word(line).1;
    }
    Some((line.trim(), times[3], times[2])).filter(|row| !row.0.is_empty())
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<Report>, Fault> {
    let (mut reports, mut run, mut commands) = (Vec::new(), Run::default(), Commands::default());
    // The last line of text, the title between the last two rules, and the column titles while rows are being read.
    let (mut previous, mut title, mut titles) = ("", "", None);
    for (number, line) in input.lines().filter(|(_, line)| !line.trim().is_empty()) {
        if line.trim_start().starts_with("===--") {
            title = previous;
        } else if line.contains(NAME) && line.contains("-Wall Time-") {
            titles = Some(line);
        } else if let Some(columns) =
            titles.filter(|_| line.contains("%)") || line.contains("-----"))
        {
            match row(line, columns) {
                Some(("Total", wall, cpu)) => {
                    run.add_total(group(title), [wall, cpu]);
                    titles = None;
                    // These groups come last.
                    if matches!(group(title), Group::Clang | Group::IrParsing) {
                        reports.extend(std::mem::take(&mut run).reports(commands.answer()));
                    }
                }
                Some((name, wall, cpu)) => {
                    run.add(group(title), name, Clock::Wall, wall);
                    run.add(group(title), name, Clock::Cpu, cpu);
                    log.records += 1;
                }
                None => log.skip(number, "the row does not fit the column titles"),
            }
        } else {
            commands.see(line);
        }
        previous = line;
    }
    // What is left after complete runs is the start of another; a tool without a last group of its own has none.
    let is_unfinished = !run.is_empty() && !reports.is_empty();
    if titles.is_some() || is_unfinished {
        log.warn(input.end(), "the last report is cut off, and is left out");
    } else if !run.is_empty() {
        reports.extend(run.reports(commands.answer()));
    }
    Ok(reports)
}
