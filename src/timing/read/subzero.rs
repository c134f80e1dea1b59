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

use crate::input::{Fault, FileLocation, Input, Log, scan};
use crate::timing::report::{Clock, Report, add_named, ticks};
use crate::timing::sums::{self, Sum};
use crate::timing::tree::NodeId;

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Paths,
    Flat,
    Functions,
}

fn heading(line: &str) -> Option<Section> {
    let title = line.trim_end().strip_suffix(" times:")?;
    match title.rsplit_once(" - ").unwrap_or(("", title.trim_start())) {
        (title, "Flat") if title.ends_with("Per-function summary") => Some(Section::Functions),
        (_, "Flat" | "Flat function") => Some(Section::Flat),
        (_, "Cumulative" | "Cumulative function") => Some(Section::Paths),
        _ => None,
    }
}

pub fn probe(input: &Input) -> bool {
    input.has_line(" times:", |line| heading(line).is_some())
}

struct Row<'a> {
    name: &'a str,
    time: u64,
    count: Option<u64>,
}

fn row(line: &str) -> Option<Row<'_>> {
    let (seconds, mut rest) = scan::word(line);
    let time = ticks(
        seconds
            .parse()
            .ok()
            .filter(|seconds: &f64| seconds.is_finite() && *seconds >= 0.0)?,
    );
    let (count, name) = if rest.starts_with('(') {
        let name = rest.split_once("%):")?.1.trim_start();
        match name
            .strip_prefix('[')
            .and_then(|counted| counted.split_once(']'))
        {
            Some((count, name)) => (Some(count.trim().parse().ok()?), name),
            None => (None, name),
        }
    } else {
        rest = scan::word(rest)
            .0
            .ends_with('%')
            .then(|| scan::word(rest).1)?;
        // Only the flat section has a running percentage.
        if scan::word(rest).0.ends_with('%') {
            rest = scan::word(rest).1;
        }
        let (count, name) = scan::word(rest);
        (Some(count.parse().ok()?), name)
    };
    Some(Row {
        name: name.trim(),
        time,
        count,
    })
    .filter(|row| !row.name.is_empty())
}

#[derive(Default)]
struct Dump<'a> {
    title: &'a str,
    paths: Vec<Row<'a>>,
    flat: Vec<Row<'a>>,
    functions: Vec<Row<'a>>,
    /// Rows were cut out, damaged or lost.
    has_gaps: bool,
    has_footer: bool,
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<Report>, Fault> {
    let (mut dumps, mut section) = (Vec::<Dump>::new(), None);
    for (number, line) in input.lines() {
        if let Some(next) = heading(line) {
            if !(section == Some(Section::Paths) && next == Section::Flat) {
                dumps.push(Dump {
                    title: line
                        .rsplit_once(" - ")
                        .map_or("", |(title, _)| title.trim()),
                    ..Dump::default()
                });
            }
            section = Some(next);
            continue;
        }
        let (Some(current), Some(dump)) = (section, dumps.last_mut()) else {
            continue;
        };
        match row(line).filter(|_| !input.ends_within(line) || current != Section::Paths) {
            Some(row) => {
                input
                    .limits
                    .check_nesting(row.name.matches('.').count())
                    .map_err(|message| Fault::line(number, message))?;
                log.records += 1;
                [&mut dump.paths, &mut dump.flat, &mut dump.functions][current as usize].push(row);
            }
            None if line.contains("Number of timer updates") => {
                (dump.has_footer, section) = (true, None)
            }
            None if line.trim() == "..." => dump.has_gaps = true,
            None if line.starts_with(' ') && line.contains('%')
                || scan::word(line).0.parse::<f64>().is_ok() && line.contains('.') =>
            {
                log.skip(number, "expected seconds, a percentage and a timer");
                dump.has_gaps = true;
            }
            None => {}
        }
    }
    if dumps.iter().any(|dump| !dump.has_footer) {
        log.warn(
            FileLocation::File,
            "a dump is incomplete (no `Number of timer updates` line); what it leaves out is shown as unknown",
        );
    }
    // `-timing-focus` dumps repeat time that the dump for the whole translation already holds.
    let is_whole = |dump: &Dump| dump.title.ends_with("Total across all functions");
    let has_whole = dumps.iter().any(is_whole);
    let report = |dump: &Dump| {
        let is_focus = !is_whole(dump) && !dump.title.is_empty() && dump.functions.is_empty();
        dump.report(if is_focus && has_whole {
            "Subzero focus"
        } else {
            "Subzero"
        })
    };
    Ok(dumps.iter().map(report).collect())
}

impl Dump<'_> {
    fn report(&self, producer: &str) -> Report {
        let mut report = Report::new(producer, Clock::Wall);
        let tree = &mut report.tree;
        for row in &self.paths {
            let node = row.name.split('.').fold(NodeId::ROOT, |parent, name| {
                let timer = tree.timer(name, "");
                tree.child(parent, timer)
            });
            tree.add(node, row.time, 0, row.count.unwrap_or(0));
        }
        // An excerpt can have a path without its parent, which took at least as long as its children.
        let mut below = vec![0u64; tree.nodes.len()];
        for id in tree.ids().rev() {
            if tree[id].time == 0 {
                tree[id].time = below[id.0 as usize];
            }
            let parent = &mut below[tree[id].parent.0 as usize];
            *parent = parent.saturating_add(tree[id].time);
        }
        tree.derive_flat_times();
        let is_tree_whole = !self.has_gaps && (self.has_footer || !self.flat.is_empty());
        report.total = (!self.paths.is_empty()).then(|| tree.total());
        report.has_flat = is_tree_whole || self.paths.is_empty();
        report.has_counts = self.paths.iter().all(|row| row.count.is_some());

        // A timer that is still open is missing from the flat section, so the tree supplies it.
        let mut stated: BTreeMap<_, _> = sums::timers(&report, true).into_iter().collect();
        for row in &self.flat {
            let sum = stated.entry(report.tree.timer(row.name, "")).or_default();
            (sum.flat, sum.count) = (Some(row.time), row.count);
        }
        report.stated = stated;
        for row in &self.functions {
            add_named(
                &mut report.functions,
                row.name,
                Sum {
                    flat: Some(row.time),
                    cumulative: None,
                    count: row.count,
                },
            );
        }
        report
    }
}
