//! Subzero's `-timing` dumps, in the four layouts that it has had.
//!
//! ```text
//! Total across all functions - Cumulative times:       a row for each path, in order of time
//!     0.064068 (20.1%): szmain.translate                  2014
//!     0.064068 ( 5.6%): [  300] szmain.translate          with counts
//!     0.064068  5.6%       300 szmain.translate           2016
//! Total across all functions - Flat times:             a row for each name
//!     0.064068  5.6%  5.6%     300 translate              2016
//! Number of timer updates: 13807
//! ```
//!
//! Printed percentages are of a time that is not printed, so they are passed over.

use std::collections::BTreeMap;

use crate::id::IdVec;
use crate::input::{Fault, FileLocation, Input, Log, scan};
use crate::timing::report::TimeReport;
use crate::timing::report_kind::{Clock, ReportProducer, ticks};
use crate::timing::sum::{TimeSum, add_named};
use crate::timing::timer_sums::timer_sums;
use crate::timing::tree::{TimerKey, TimerNodeId, TimerTree};

const TOOL: &str = "Subzero";

/// A list of rows in a dump.
#[derive(Clone, Copy, PartialEq)]
enum SubzeroSection {
    /// Cumulative time for each path of timers.
    Paths,
    /// Flat time for each timer.
    Flat,
    /// Flat time for each function that was compiled.
    Functions,
}

/// A row of any section.
struct SubzeroRow<'a> {
    name: &'a str,
    time: u64,
    count: Option<u64>,
}

/// One dump, as it was printed.
#[derive(Default)]
struct SubzeroDump<'a> {
    title: &'a str,
    paths: Vec<SubzeroRow<'a>>,
    flat: Vec<SubzeroRow<'a>>,
    functions: Vec<SubzeroRow<'a>>,
    /// Whether rows were cut out, damaged or lost.
    has_gaps: bool,
    has_footer: bool,
}

pub fn probe(input: &Input) -> bool {
    input.has_line(" times:", |line| parse_heading(line).is_some())
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<TimeReport>, Fault> {
    let dumps = read_dumps(input, log)?;
    if dumps.iter().any(|dump| !dump.has_footer) {
        log.warn(
            FileLocation::File,
            "a dump is incomplete (no `Number of timer updates` line); what it leaves out is shown as unknown",
        );
    }
    let has_whole_translation = dumps
        .iter()
        .any(|dump| dump.is_of_whole_translation() || !dump.functions.is_empty());
    let mut reports = Vec::new();
    for dump in &dumps {
        // `-timing-focus` dumps repeat time that the dump for the whole translation already holds.
        let producer = if has_whole_translation && dump.is_of_one_function() {
            ReportProducer::with_output(TOOL, "focus")
        } else {
            ReportProducer::new(TOOL)
        };
        reports.push(dump.report(producer));
    }
    Ok(reports)
}

fn read_dumps<'a>(input: &'a Input, log: &mut Log) -> Result<Vec<SubzeroDump<'a>>, Fault> {
    let mut dumps: Vec<SubzeroDump> = Vec::new();
    let mut open_section = None;
    for (number, line) in input.lines() {
        if let Some(next) = parse_heading(line) {
            let continues_dump =
                open_section == Some(SubzeroSection::Paths) && next == SubzeroSection::Flat;
            if !continues_dump {
                dumps.push(SubzeroDump::starting_with(line));
            }
            open_section = Some(next);
            continue;
        }
        let (Some(section), Some(dump)) = (open_section, dumps.last_mut()) else {
            continue;
        };
        // A path that is cut short would pass for another path.
        let is_cut_path = section == SubzeroSection::Paths && input.ends_within(line);
        if !is_cut_path && let Some(row) = parse_row(line) {
            input
                .limits
                .check_nesting(row.name.matches('.').count(), FileLocation::Line(number))?;
            log.records += 1;
            dump.add_row(section, row);
        } else if line.contains("Number of timer updates") {
            dump.has_footer = true;
            open_section = None;
        } else if line.trim() == "..." {
            dump.has_gaps = true;
        } else if resembles_row(line) {
            log.skip(number, "expected seconds, a percentage and a timer");
            dump.has_gaps = true;
        }
    }
    Ok(dumps)
}

fn parse_heading(line: &str) -> Option<SubzeroSection> {
    let heading = line.trim_end().strip_suffix(" times:")?;
    let (title, kind) = heading
        .rsplit_once(" - ")
        .unwrap_or(("", heading.trim_start()));
    match kind {
        "Flat" if title.ends_with("Per-function summary") => Some(SubzeroSection::Functions),
        "Flat" | "Flat function" => Some(SubzeroSection::Flat),
        "Cumulative" | "Cumulative function" => Some(SubzeroSection::Paths),
        _ => None,
    }
}

fn resembles_row(line: &str) -> bool {
    let (first_word, _) = scan::word(line);
    let is_indented_share = line.starts_with(' ') && line.contains('%');
    is_indented_share || (first_word.parse::<f64>().is_ok() && line.contains('.'))
}

fn parse_row(line: &str) -> Option<SubzeroRow<'_>> {
    let (seconds, rest) = scan::word(line);
    let seconds: f64 = seconds.parse().ok()?;
    if !seconds.is_finite() || seconds < 0.0 {
        return None;
    }
    let (count, name) = if rest.starts_with('(') {
        count_and_name_of_2014(rest)?
    } else {
        count_and_name_of_2016(rest)?
    };
    let name = name.trim();
    if name.is_empty() {
        return None;
    }
    let time = ticks(seconds);
    Some(SubzeroRow { name, time, count })
}

/// Reads `( 5.6%): [  300] name`, in which the count may be missing.
fn count_and_name_of_2014(text: &str) -> Option<(Option<u64>, &str)> {
    let (_share, rest) = text.split_once("%):")?;
    let rest = rest.trim_start();
    if let Some(bracketed) = rest.strip_prefix('[')
        && let Some((count, name)) = bracketed.split_once(']')
    {
        return Some((Some(count.trim().parse().ok()?), name));
    }
    Some((None, rest))
}

/// Reads `5.6%  300 name`.
fn count_and_name_of_2016(text: &str) -> Option<(Option<u64>, &str)> {
    let rest = after_percentage(text)?;
    // Only the flat section has a running percentage.
    let rest = after_percentage(rest).unwrap_or(rest);
    let (count, name) = scan::word(rest);
    Some((Some(count.parse().ok()?), name))
}

fn after_percentage(text: &str) -> Option<&str> {
    let (word, rest) = scan::word(text);
    word.ends_with('%').then_some(rest)
}

impl<'a> SubzeroDump<'a> {
    fn starting_with(heading: &'a str) -> Self {
        let mut dump = SubzeroDump::default();
        if let Some((title, _)) = heading.rsplit_once(" - ") {
            dump.title = title.trim();
        }
        dump
    }

    fn add_row(&mut self, section: SubzeroSection, row: SubzeroRow<'a>) {
        match section {
            SubzeroSection::Paths => self.paths.push(row),
            SubzeroSection::Flat => self.flat.push(row),
            SubzeroSection::Functions => self.functions.push(row),
        }
    }

    fn is_of_whole_translation(&self) -> bool {
        self.title.ends_with("Total across all functions")
    }

    fn is_of_one_function(&self) -> bool {
        !self.is_of_whole_translation() && !self.title.is_empty() && self.functions.is_empty()
    }

    fn report(&self, producer: ReportProducer) -> TimeReport {
        let mut report = TimeReport::new(producer, Clock::Wall);
        report.tree = self.tree();
        if !self.paths.is_empty() {
            let has_all_paths = !self.has_gaps && (self.has_footer || !self.flat.is_empty());
            report.has_flat = has_all_paths;
            report.total = Some(report.tree.total());
        }
        report.has_counts = self.paths.iter().all(|row| row.count.is_some());

        // A timer that is still open is missing from the flat section, so the tree supplies it.
        let mut stated = BTreeMap::from_iter(timer_sums(&report, TimerKey::NameAndDetail));
        for row in &self.flat {
            let sum = stated.entry(report.tree.timer(row.name, "")).or_default();
            sum.flat = Some(row.time);
            sum.count = row.count;
        }
        report.stated = stated;
        for row in &self.functions {
            let sum = TimeSum {
                flat: Some(row.time),
                cumulative: None,
                count: row.count,
            };
            add_named(&mut report.functions, row.name, sum);
        }
        if self.is_of_one_function()
            && let Some(total) = report.total
        {
            report.source = Some(self.title.into());
            add_named(&mut report.functions, self.title, TimeSum::only_flat(total));
        }
        report
    }

    fn tree(&self) -> TimerTree {
        let mut tree = TimerTree::default();
        for row in &self.paths {
            let mut node = TimerNodeId::ROOT;
            for name in row.name.split('.') {
                node = tree.named_child(node, name);
            }
            tree[node].add_time(row.time);
            tree[node].add_count(row.count.unwrap_or(0));
        }
        // An excerpt can have a path without its parent, which took at least as long as its children.
        let mut time_below: IdVec<TimerNodeId, u64> = vec![0; tree.nodes.len()].into();
        for id in tree.ids().rev() {
            let node = &mut tree[id];
            if node.time == 0 {
                node.time = time_below[id];
            }
            time_below[node.parent] = time_below[node.parent].saturating_add(node.time);
        }
        tree.derive_flat_times();
        tree
    }
}
