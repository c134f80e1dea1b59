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

use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::build_log::{AnnouncedSources, KEEP_JOBS_APART};
use super::cells::parse_seconds;
use crate::input::{Fault, FileLocation, Input, Log, scan};
use crate::timing::report::{Aside, TimeReport};
use crate::timing::report_kind::{Clock, ReportProducer, ticks};
use crate::timing::sum::TimeSum;
use crate::timing::tree::TimerNodeId;

const SARIF_KEY: &str = "\"gcc/timeReport\"";

/// The name of a report's last row.
const TOTAL: &str = "TOTAL";

/// A time has two decimals, so it may be off by this much.
const ROUNDING_SECONDS: f64 = 0.005;

/// The times that the rows of a report have.
#[derive(Clone, Copy, PartialEq)]
enum GccColumns {
    Wall,
    UserSystemAndWall,
}

/// A row of a printed report, with its times in ticks.
struct GccRow<'a> {
    name: &'a str,
    wall: u64,
    cpu: Option<u64>,
}

/// A printed report whose `TOTAL` row has not come yet, or several that parallel jobs have printed into each other.
struct GccTable<'a> {
    first_line: usize,
    columns: GccColumns,
    rows: Vec<GccRow<'a>>,
    headings: usize,
    totals: usize,
    /// The report before it has no `TOTAL` row, and so may have gone on within this one.
    follows_broken_report: bool,
}

pub fn probe(input: &Input) -> bool {
    let has_heading = |words| input.has_line(words, |line| parse_heading(line).is_some());
    has_heading("Time variable") || has_heading("Execution times") || input.has(SARIF_KEY)
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<TimeReport>, Fault> {
    let mut reports = read_sarif(input, log);
    let mut sources = AnnouncedSources::default();
    let unfinished = unfinished_headings(input);
    let mut open: Option<GccTable> = None;
    let mut is_in_unfinished = false;
    for (number, line) in input.lines() {
        if let Some(columns) = parse_heading(line) {
            if unfinished.contains(&number) {
                log.skip(
                    number,
                    "this report is cut off before its TOTAL row, and is left out",
                );
            } else {
                let table = open.get_or_insert_with(|| GccTable::new(number, columns));
                table.headings += 1;
                table.follows_broken_report |= is_in_unfinished;
            }
            is_in_unfinished = unfinished.contains(&number);
            continue;
        }
        sources.read_line(line);
        if is_in_unfinished || (!line.contains("%)") && !is_total_row(line)) {
            continue;
        }
        let Some(table) = &mut open else {
            if is_row(line) {
                log.skip(
                    number,
                    format!("the row is in no report; {KEEP_JOBS_APART}"),
                );
            }
            continue;
        };
        match parse_row(line, table.columns) {
            Some(row) => table.rows.push(row),
            None => log.skip(number, "expected a name, a colon and times"),
        }
        table.totals += usize::from(is_total_row(line));
        if table.totals == table.headings {
            reports.extend(table.finish(&mut sources, log));
            open = None;
        }
    }
    if reports.is_empty()
        && let Some(&first_line) = unfinished.iter().min()
    {
        let message = "the report is cut off before its TOTAL row";
        return Err(Fault::line(first_line, message).cut_off());
    }
    Ok(reports)
}

/// The lines of the headings that no `TOTAL` row is left for.
fn unfinished_headings(input: &Input) -> FxHashSet<usize> {
    let mut open = Vec::new();
    for (number, line) in input.lines() {
        if parse_heading(line).is_some() {
            open.push(number);
        } else if is_total_row(line) {
            open.pop();
        }
    }
    open.into_iter().collect()
}

/// Whether a line is a row of either layout. Its name is padded.
fn is_row(line: &str) -> bool {
    let fits = |columns| parse_row(line, columns).is_some();
    line.contains("  :") && (fits(GccColumns::Wall) || fits(GccColumns::UserSystemAndWall))
}

fn is_total_row(line: &str) -> bool {
    let rest = line.trim_start().strip_prefix(TOTAL);
    rest.is_some_and(|rest| rest.trim_start().starts_with(':'))
}

/// The columns of the report that this line starts, if it starts one.
fn parse_heading(line: &str) -> Option<GccColumns> {
    let line = line.trim();
    if line == "Execution times (seconds)" {
        return Some(GccColumns::UserSystemAndWall);
    }
    if !line.starts_with("Time variable") || !line.contains("wall") {
        return None;
    }
    if line.contains("usr") {
        Some(GccColumns::UserSystemAndWall)
    } else {
        Some(GccColumns::Wall)
    }
}

fn parse_row(line: &str, columns: GccColumns) -> Option<GccRow<'_>> {
    let (name, mut cells) = line.rsplit_once(':')?;
    // GCC writes each cell by itself, so another job's may come between two.
    let most_cells = match columns {
        GccColumns::Wall => 2,
        GccColumns::UserSystemAndWall => 4,
    };
    if name.contains("%)") || name.contains("  :") || cells.matches("%)").count() > most_cells {
        return None;
    }
    let mut cpu = None;
    if columns == GccColumns::UserSystemAndWall {
        let user = take_time(&mut cells)?;
        let system = take_time(&mut cells)?;
        cpu = Some(user.saturating_add(system));
    }
    Some(GccRow {
        name: name.trim(),
        wall: take_time(&mut cells)?,
        cpu,
    })
}

/// Takes the next time off `cells`. Cells touch from 1,000 s up, so each is known by its two decimals.
fn take_time(cells: &mut &str) -> Option<u64> {
    let point = cells.find('.')?;
    let before_digits = cells[..point].trim_end_matches(|digit: char| digit.is_ascii_digit());
    let end = point + ".00".len();
    let time = cells.get(before_digits.len()..end)?;
    *cells = cells.get(end..)?;
    parse_seconds(time)
}

impl GccTable<'_> {
    fn new(first_line: usize, columns: GccColumns) -> Self {
        GccTable {
            first_line,
            columns,
            rows: Vec::new(),
            headings: 0,
            totals: 0,
            follows_broken_report: false,
        }
    }

    /// The reports of a table whose last row has come.
    fn finish(&self, sources: &mut AnnouncedSources, log: &mut Log) -> Vec<TimeReport> {
        if self.headings > 1 {
            sources.distrust();
        }
        let source = sources.finish_report();
        let readable_totals = self.rows.iter().filter(|row| row.name == TOTAL).count();
        if readable_totals < self.totals || (self.follows_broken_report && self.exceeds_total()) {
            let message =
                format!("this report has lines of another, and is left out; {KEEP_JOBS_APART}");
            log.skip(self.first_line, message);
            return Vec::new();
        }
        if self.headings > 1 {
            let message = format!(
                "{} reports are mixed here, and are added up as one unit; {KEEP_JOBS_APART}",
                self.headings
            );
            log.warn(FileLocation::Line(self.first_line), message);
        }
        log.records += self.rows.len();
        self.reports(source)
    }

    /// Whether the phases or the plain rows come to more than the total, beyond what rounding explains.
    fn exceeds_total(&self) -> bool {
        let report = make_report(
            Clock::Wall,
            self.rows.iter().map(|row| (row.name, row.wall)),
        );
        let flat_times = report.asides.values().filter_map(|sum| sum.flat);
        let most = flat_times
            .fold(0, u64::saturating_add)
            .max(report.tree.total());
        let rounding = ticks(ROUNDING_SECONDS) * self.rows.len() as u64;
        most.saturating_sub(rounding) > report.total.unwrap_or(0)
    }

    /// A report for each clock that the table has.
    fn reports(&self, source: Option<String>) -> Vec<TimeReport> {
        let wall_times = self.rows.iter().map(|row| (row.name, row.wall));
        let mut reports = vec![make_report(Clock::Wall, wall_times)];
        if self.columns == GccColumns::UserSystemAndWall {
            let rows = self.rows.iter();
            let cpu_times = rows.filter_map(|row| Some((row.name, row.cpu?)));
            reports.push(make_report(Clock::Cpu, cpu_times));
        }
        for report in &mut reports {
            report.source = source.clone();
        }
        reports
    }
}

/// Makes a report of the name and the time of each row.
fn make_report<'a>(clock: Clock, rows: impl Iterator<Item = (&'a str, u64)>) -> TimeReport {
    let mut report = TimeReport::new(ReportProducer::new("GCC"), clock);
    report.has_flat = false;
    let mut parent = "";
    for (name, time) in rows {
        if let Some(child) = name.strip_prefix("`- ") {
            let aside = Aside::StartedFrom(parent.into());
            report.put_aside(aside, child, TimeSum::only_cumulative(time));
            continue;
        }
        parent = name;
        if name == TOTAL {
            report.total = Some(time.saturating_add(report.total.unwrap_or(0)));
        } else if overlaps_other_rows(name) {
            report.add_overlapping(name, time);
        } else if name.starts_with("phase ") {
            report.add_below(TimerNodeId::ROOT, name, time);
        } else {
            report.put_aside(Aside::Unplaced, name, TimeSum::only_flat(time));
        }
    }
    report
}

fn overlaps_other_rows(name: &str) -> bool {
    name.starts_with('|')
        || matches!(
            name,
            "callgraph functions expansion" | "callgraph ipa passes"
        )
}

/// The value of [`SARIF_KEY`].
#[derive(Deserialize)]
struct SarifTimeReport {
    timevars: Vec<SarifTimer>,
}

/// A row of a report in SARIF.
#[derive(Deserialize)]
struct SarifTimer {
    name: String,
    elapsed: SarifElapsed,
}

/// The time of a row in SARIF, in seconds.
#[derive(Deserialize)]
struct SarifElapsed {
    wall: f64,
}

fn read_sarif(input: &Input, log: &mut Log) -> Vec<TimeReport> {
    let mut reports = Vec::new();
    for text in input.text.split(SARIF_KEY).skip(1) {
        let value = text.trim_start().trim_start_matches(':');
        match SarifTimeReport::deserialize(&mut serde_json::Deserializer::from_str(value)) {
            Ok(SarifTimeReport { timevars }) => {
                log.records += timevars.len();
                let rows = timevars
                    .iter()
                    .map(|timer| (timer.name.as_str(), ticks(timer.elapsed.wall)));
                reports.push(make_report(Clock::Wall, rows));
            }
            Err(error) => {
                let line = scan::line_number(input.text, text) + error.line() - 1;
                let message = "the time report is cut off or damaged, and is left out";
                log.warn(FileLocation::Line(line), message);
            }
        }
    }
    reports
}
