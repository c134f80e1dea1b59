//! GCC's `-ftime-report`, from version 7 to 16, as text or within SARIF.
//!
//! ```text
//! Time variable                    usr           sys          wall           GGC
//!  phase parsing         :   0.11 ( 12%)   0.08 ( 27%)   0.38 ( 15%)  2712k ( 16%)
//!  |name lookup          :   0.02 (  2%)   0.00 (  0%)   0.03 (  1%)   144k (  1%)
//!  tree eh               :   0.01 (  1%)   0.00 (  0%)   0.01 (  0%)  3216  (  0%)
//!  `- tree gimplify      :   0.00 (  0%)   0.00 (  0%)   0.01 (  1%)   578k (  3%)
//!  TOTAL                 :   0.89          0.30          2.61           16M
//! ```
//!
//! The phases add up to the total. So do the plain rows, which are flat; nothing says which phase they ran in.

use serde::Deserialize;

use super::{Commands, seconds};
use crate::input::{Fault, FileLocation, Input, Log, scan};
use crate::timing::report::{Aside, Clock, Report, ticks};
use crate::timing::sums::Sum;
use crate::timing::tree::NodeId;

const SARIF_KEY: &str = "\"gcc/timeReport\"";

/// Whether the rows have user and system time.
fn heading(line: &str) -> Option<bool> {
    let line = line.trim();
    let is_new = line.starts_with("Time variable") && line.contains("wall");
    (is_new || line == "Execution times (seconds)").then(|| !is_new || line.contains("usr"))
}

pub fn probe(input: &Input) -> bool {
    ["Time variable", "Execution times"]
        .iter()
        .any(|words| input.has_line(words, |line| heading(line).is_some()))
        || scan::after(input.text, SARIF_KEY).is_some()
}

/// The name, the wall time and the CPU time. Cells touch from 1,000 s up, so each is known by its two decimals.
fn row(line: &str, has_cpu: bool) -> Option<(&str, u64, Option<u64>)> {
    let (name, mut cells) = line.rsplit_once(':')?;
    let mut next = || {
        let point = cells.find('.')?;
        let start = cells[..point]
            .trim_end_matches(|c: char| c.is_ascii_digit())
            .len();
        let (time, rest) = (cells.get(start..point + 3)?, cells.get(point + 3..)?);
        cells = rest;
        seconds(time)
    };
    let cpu = if has_cpu {
        Some(next()?.saturating_add(next()?))
    } else {
        None
    };
    Some((name.trim(), next()?, cpu))
}

fn report<'a>(clock: Clock, rows: impl Iterator<Item = (&'a str, u64)>) -> Report {
    let (mut report, mut parent) = (
        Report {
            has_flat: false,
            ..Report::new("GCC", clock)
        },
        "",
    );
    for (name, time) in rows {
        let cumulative = Sum {
            cumulative: Some(time),
            ..Sum::default()
        };
        if let Some(child) = name.strip_prefix("`- ") {
            report.put_aside(Aside::StartedFrom(parent.into()), child, cumulative);
            continue;
        }
        parent = name;
        match name {
            "TOTAL" => report.total = Some(time),
            "callgraph functions expansion" | "callgraph ipa passes" => {
                report.put_aside(Aside::Overlapping, name, cumulative)
            }
            _ if name.starts_with('|') => report.put_aside(Aside::Overlapping, name, cumulative),
            _ if name.starts_with("phase ") => drop(report.add_below(NodeId::ROOT, name, time)),
            _ => report.put_aside(
                Aside::Unplaced,
                name,
                Sum {
                    flat: Some(time),
                    ..Sum::default()
                },
            ),
        }
    }
    report
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<Report>, Fault> {
    let (mut reports, mut commands) = (read_sarif(input, log), Commands::default());
    let (mut open, mut rows) = (None, Vec::new());
    for (number, line) in input.lines() {
        if let Some(has_cpu) = heading(line) {
            open.replace((number, has_cpu))
                .into_iter()
                .for_each(|(start, _)| {
                    log.skip(start, "this report has no TOTAL row, and is left out")
                });
            rows.clear();
        }
        commands.see(line);
        let Some((_, has_cpu)) =
            open.filter(|_| line.contains("%)") || line.trim_start().starts_with("TOTAL"))
        else {
            continue;
        };
        let Some(row) = row(line, has_cpu) else {
            log.skip(number, "expected a name, a colon and times");
            continue;
        };
        rows.push(row);
        if row.0 == "TOTAL" {
            let unit = commands.answer();
            reports.push(Report {
                unit: unit.clone(),
                ..report(Clock::Wall, rows.iter().map(|row| (row.0, row.1)))
            });
            reports.extend(has_cpu.then(|| Report {
                unit,
                ..report(
                    Clock::Cpu,
                    rows.iter().filter_map(|row| Some((row.0, row.2?))),
                )
            }));
            (log.records, open) = (log.records + rows.len(), None);
        }
    }
    match open {
        Some((start, _)) if reports.is_empty() => {
            return Err(Fault::line(start, "the report is cut off before its TOTAL row").cut_off());
        }
        Some((start, _)) => log.skip(
            start,
            "this report is cut off before its TOTAL row, and is left out",
        ),
        None => {}
    }
    Ok(reports)
}

fn read_sarif(input: &Input, log: &mut Log) -> Vec<Report> {
    #[derive(Deserialize)]
    struct TimeReport {
        timevars: Vec<Variable>,
    }
    #[derive(Deserialize)]
    struct Variable {
        name: String,
        elapsed: Elapsed,
    }
    #[derive(Deserialize)]
    struct Elapsed {
        wall: f64,
    }
    let mut reports = Vec::new();
    for text in input.text.split(SARIF_KEY).skip(1) {
        match TimeReport::deserialize(&mut serde_json::Deserializer::from_str(
            text.trim_start().trim_start_matches(':'),
        )) {
            Ok(TimeReport { timevars }) => {
                log.records += timevars.len();
                reports.push(report(
                    Clock::Wall,
                    timevars
                        .iter()
                        .map(|variable| (variable.name.as_str(), ticks(variable.elapsed.wall))),
                ));
            }
            Err(error) => log.warn(
                FileLocation::Line(scan::line_number(input.text, text) + error.line() - 1),
                "the time report is cut off or damaged, and is left out",
            ),
        }
    }
    reports
}
