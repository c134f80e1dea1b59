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

use super::build_log::AnnouncedSources;
use super::cells::take_timed_cell;
use super::llvm_groups::{ClockTimes, LlvmGroup, LlvmRun};
use crate::input::{Fault, Input, Log, scan};
use crate::timing::report::TimeReport;

const NAME_TITLE: &str = "--- Name ---";

pub fn probe(input: &Input) -> bool {
    input.has_line(NAME_TITLE, is_column_titles)
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<TimeReport>, Fault> {
    let mut reader = LlvmTextReader::default();
    for (number, line) in input.lines() {
        if !line.trim().is_empty() {
            reader.read_line(number, line, log);
        }
    }
    // What is left after complete runs is the start of another; a tool without a last group of its own has none.
    let is_unfinished = !reader.run.is_empty() && !reader.reports.is_empty();
    if reader.column_titles.is_some() || is_unfinished {
        log.warn(input.end(), "the last report is cut off, and is left out");
    } else if !reader.run.is_empty() {
        reader.finish_run();
    }
    Ok(reader.reports)
}

/// The state of reading a log, between two lines.
#[derive(Default)]
struct LlvmTextReader<'a> {
    reports: Vec<TimeReport>,
    run: LlvmRun,
    sources: AnnouncedSources,
    /// The last line that was not blank.
    previous_line: &'a str,
    /// The line between the last two rules.
    group_title: &'a str,
    /// Set while the rows of a group are being read.
    column_titles: Option<&'a str>,
}

impl<'a> LlvmTextReader<'a> {
    fn read_line(&mut self, number: usize, line: &'a str, log: &mut Log) {
        if line.trim_start().starts_with("===--") {
            self.group_title = self.previous_line;
        } else if is_column_titles(line) {
            self.column_titles = Some(line);
        } else if let Some(titles) = self.column_titles
            && (line.contains("%)") || line.contains("-----"))
        {
            match parse_row(line, titles) {
                Some(("Total", times)) => self.finish_group(times),
                Some((name, times)) => {
                    self.run.add(group_titled(self.group_title), name, times);
                    log.records += 1;
                }
                None => log.skip(number, "the row does not fit the column titles"),
            }
        } else {
            self.sources.read_line(line);
        }
        self.previous_line = line;
    }

    fn finish_group(&mut self, total: ClockTimes) {
        let group = group_titled(self.group_title);
        self.run.add_total(group, total);
        self.column_titles = None;
        // These groups come last.
        if matches!(group, LlvmGroup::Clang | LlvmGroup::IrParsing) {
            self.finish_run();
        }
    }

    fn finish_run(&mut self) {
        let run = std::mem::take(&mut self.run);
        let source = self.sources.finish_report();
        self.reports.extend(run.into_reports(source));
    }
}

fn is_column_titles(line: &str) -> bool {
    line.contains(NAME_TITLE) && line.contains("-Wall Time-")
}

fn group_titled(title: &str) -> LlvmGroup {
    match title.trim_matches(['.', ' ']) {
        "Clang time report" | "Clang front-end time report" => LlvmGroup::Clang,
        "Miscellaneous Ungrouped Timers" => LlvmGroup::Ungrouped,
        "LLVM IR Parsing" => LlvmGroup::IrParsing,
        "Pass execution timing report" => LlvmGroup::Passes,
        "Instruction Selection and Scheduling" => LlvmGroup::InstructionSelection,
        "Register Allocation" => LlvmGroup::RegisterAllocation,
        "DWARF Emission" => LlvmGroup::Dwarf,
        _ => LlvmGroup::Other,
    }
}

/// Reads the name and the times of a row that stands below these column titles.
fn parse_row<'a>(mut row: &'a str, titles: &str) -> Option<(&'a str, ClockTimes)> {
    let mut take_column = |title: &str| {
        if titles.contains(title) {
            take_timed_cell(&mut row)
        } else {
            Some(0)
        }
    };
    take_column("User Time")?;
    take_column("System Time")?;
    let cpu = take_column("User+System")?;
    let wall = take_column("Wall Time")?;
    for title in ["-Mem-", "-Instr-"] {
        if titles.contains(title) {
            (_, row) = scan::word(row);
        }
    }
    let name = row.trim();
    if name.is_empty() {
        return None;
    }
    Some((name, ClockTimes { wall, cpu }))
}
