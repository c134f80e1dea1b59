//! Which tables of a log belong to one run of a tool.
//!
//! Nothing marks the start of a run, and only clang, opt and llc have a table that always comes last. A run prints
//! each table once, though, so one that comes again is of another run. Parallel jobs may have several runs under way.

use rustc_hash::FxHashSet;

use super::build_log::{AnnouncedSources, KEEP_JOBS_APART};
use super::llvm_groups::{ClockTimes, LlvmGroup, LlvmRun};
use crate::input::{FileLocation, Log};
use crate::timing::report::TimeReport;
use crate::timing::report_kind::{Clock, ReportProducer};
use crate::timing::tree::TimerNodeId;

/// How many runs may wait for their last table. Beyond that, the oldest is taken to have none.
const MOST_OPEN_RUNS: usize = 64;

const UNKNOWN_TOOL_CAVEAT: &str =
    "A table of an unknown tool has the sum of its rows as its total, even if its timers overlap.";

/// One printed group of timers.
pub struct LlvmTable<'a> {
    /// The line of its column titles.
    pub line: usize,
    pub title: &'a str,
    pub group: LlvmGroup,
    pub rows: Vec<LlvmRow<'a>>,
    /// Its `Total` row.
    pub total: Option<ClockTimes>,
}

/// A row of a table.
pub struct LlvmRow<'a> {
    pub name: &'a str,
    pub times: ClockTimes,
}

impl LlvmTable<'_> {
    pub fn wall_time_of_rows(&self) -> u64 {
        let times = self.rows.iter().map(|row| row.times.wall);
        times.fold(0, u64::saturating_add)
    }

    /// The table as a report by itself, for each clock that it has.
    fn own_reports(&self) -> Vec<TimeReport> {
        let mut reports = vec![self.own_report(Clock::Wall)];
        if self.rows.iter().any(|row| row.times.cpu > 0) {
            reports.push(self.own_report(Clock::Cpu));
        }
        reports
    }

    fn own_report(&self, clock: Clock) -> TimeReport {
        // As outputs of one tool, tables with different titles are never added up. They may overlap.
        let producer = match self.title {
            "" => ReportProducer::with_output("timers", "without a title"),
            title => ReportProducer::with_output("timers", &format!("of {title}")),
        };
        let mut report = TimeReport::new(producer, clock);
        report.caveat = Some(UNKNOWN_TOOL_CAVEAT);
        for row in &self.rows {
            report.add_below(TimerNodeId::ROOT, row.name, row.times.get(clock));
        }
        report.tree.derive_flat_times();
        report.total = self.total.map(|total| total.get(clock));
        report
    }
}

/// The tables of a run that has not ended.
#[derive(Default)]
struct OpenRun<'a> {
    tables: Vec<LlvmTable<'a>>,
    /// Other text has come since its last table.
    is_interrupted: bool,
}

impl OpenRun<'_> {
    fn has(&self, group: LlvmGroup) -> bool {
        self.tables.iter().any(|table| table.group == group)
    }

    fn is_of_unknown_tool(&self) -> bool {
        let mut tables = self.tables.iter();
        tables.all(|table| table.group == LlvmGroup::Other)
    }

    /// Whether its tables are in an order that clang never prints: the passes first, and then their parts.
    fn is_of_link(&self) -> bool {
        let has_parts =
            self.has(LlvmGroup::InstructionSelection) || self.has(LlvmGroup::RegisterAllocation);
        let starts_with_passes =
            self.tables.first().map(|table| table.group) == Some(LlvmGroup::Passes);
        starts_with_passes && has_parts && !self.has(LlvmGroup::Ungrouped)
    }

    /// Whether no table is known to come last in it, so that anything else ends it.
    fn lacks_closing_table(&self) -> bool {
        self.is_of_link() || self.is_of_unknown_tool()
    }

    fn accepts(&self, table: &LlvmTable) -> bool {
        let mut namesakes = self.tables.iter().filter(|own| own.title == table.title);
        let Some(namesake) = namesakes.next() else {
            return true;
        };
        // In LLVM 14 and 19, the optimizer and the code generator each have a table of passes.
        table.group == LlvmGroup::Passes
            && namesakes.next().is_none()
            && !self.is_interrupted
            && !self.is_of_link()
            && !have_common_timer(namesake, table)
    }

    /// Whether `closing` can be its last table. No pass of a compile takes longer than the compile.
    fn can_end_with(&self, closing: &LlvmTable) -> bool {
        let (LlvmGroup::Clang, Some(whole)) = (closing.group, closing.total) else {
            return true;
        };
        let passes = self
            .tables
            .iter()
            .filter(|table| table.group == LlvmGroup::Passes);
        passes
            .flat_map(|table| &table.rows)
            .all(|row| row.times.wall <= whole.wall)
    }
}

fn have_common_timer(one: &LlvmTable, other: &LlvmTable) -> bool {
    let names: FxHashSet<&str> = one.rows.iter().map(|row| row.name).collect();
    other.rows.iter().any(|row| names.contains(row.name))
}

/// The reports of a log so far, and the runs that may get more tables.
#[derive(Default)]
pub struct LlvmRuns<'a> {
    reports: Vec<TimeReport>,
    /// The oldest first.
    open: Vec<OpenRun<'a>>,
    sources: AnnouncedSources,
    has_warned_of_mixing: bool,
    /// Some table has lacked its `Total` row, or has had lines of another.
    has_broken_table: bool,
}

impl<'a> LlvmRuns<'a> {
    /// Takes a line that is no part of a table.
    pub fn add_other_line(&mut self, line: &str, log: &mut Log) {
        self.end_runs(|run| run.lacks_closing_table(), log);
        for run in &mut self.open {
            run.is_interrupted = true;
        }
        self.sources.read_line(line);
    }

    /// Takes a title, or a line that another job has printed between the rows of a table.
    pub fn add_line_within_table(&mut self, line: &str) {
        self.sources.read_line(line);
    }

    pub fn add_table(&mut self, table: LlvmTable<'a>, log: &mut Log) {
        self.has_broken_table |= table.total.is_none();
        if matches!(table.group, LlvmGroup::Clang | LlvmGroup::IrParsing) {
            self.add_closing_table(table, log);
            return;
        }
        self.end_runs(|run| run.lacks_closing_table() && !run.accepts(&table), log);
        let index = match self.likeliest_run(|run| run.accepts(&table)) {
            Some(index) => index,
            None => self.start_run(log),
        };
        self.open[index].tables.push(table);
        self.open[index].is_interrupted = false;
    }

    /// Opens a run, and returns its index.
    fn start_run(&mut self, log: &mut Log) -> usize {
        if self.open.len() == MOST_OPEN_RUNS {
            let oldest = self.open.remove(0);
            self.end_unclosed_run(oldest, log);
        }
        self.open.push(OpenRun::default());
        self.open.len() - 1
    }

    fn add_closing_table(&mut self, table: LlvmTable<'a>, log: &mut Log) {
        let mut run = match self.likeliest_run(|run| run.can_end_with(&table)) {
            Some(index) => self.open.remove(index),
            None => OpenRun::default(),
        };
        let has_rival = |other: &OpenRun| !other.is_interrupted && !other.lacks_closing_table();
        if self.open.iter().any(has_rival) && !self.has_warned_of_mixing {
            self.has_warned_of_mixing = true;
            self.sources.distrust();
            let message = format!(
                "the tables of several runs are mixed here, so a unit may have another's passes; {KEEP_JOBS_APART}"
            );
            log.warn(FileLocation::Line(table.line), message);
        }
        run.tables.push(table);
        run.is_interrupted = false;
        self.end_run(run, log);
    }

    /// The index of the oldest run that `fits`, among those that are still printing if there are any.
    fn likeliest_run(&self, fits: impl Fn(&OpenRun) -> bool) -> Option<usize> {
        (0..self.open.len())
            .filter(|&index| fits(&self.open[index]))
            .min_by_key(|&index| self.open[index].is_interrupted)
    }

    fn end_runs(&mut self, has_ended: impl Fn(&OpenRun) -> bool, log: &mut Log) {
        while let Some(index) = self.open.iter().position(&has_ended) {
            let run = self.open.remove(index);
            self.end_unclosed_run(run, log);
        }
    }

    /// Ends a run that has had no closing table. Among broken tables it may be a stray part of another run, whose time
    /// would then count twice.
    fn end_unclosed_run(&mut self, run: OpenRun, log: &mut Log) {
        let is_intact_link =
            run.is_of_link() && run.tables.iter().all(|table| table.total.is_some());
        if !self.has_broken_table || is_intact_link || self.reports.is_empty() {
            self.end_run(run, log);
        } else if let Some(first) = run.tables.first() {
            let message = format!("it is not known which run this table is of; {KEEP_JOBS_APART}");
            log.skip(first.line, message);
        }
    }

    fn end_run(&mut self, run: OpenRun, log: &mut Log) {
        log.records += run
            .tables
            .iter()
            .map(|table| table.rows.len())
            .sum::<usize>();
        if run.is_of_unknown_tool() {
            self.reports
                .extend(run.tables.iter().flat_map(LlvmTable::own_reports));
            return;
        }
        let mut timers = LlvmRun::default();
        for table in &run.tables {
            for row in &table.rows {
                timers.add(table.group, row.name, row.times);
            }
            if let Some(total) = table.total {
                timers.add_total(table.group, total);
            }
        }
        // What has been announced since a run's last table is another's.
        let source = if run.is_interrupted {
            None
        } else {
            self.sources.finish_report()
        };
        self.reports.extend(timers.into_reports(source));
    }

    /// Leaves out the run that a table at the end of the log, which is cut off, belongs to.
    pub fn drop_run_of(&mut self, table: &LlvmTable) {
        if let Some(index) = self.likeliest_run(|run| !run.is_interrupted && run.accepts(table)) {
            self.open.remove(index);
        }
    }

    pub fn finish(mut self, log: &mut Log) -> Vec<TimeReport> {
        for run in std::mem::take(&mut self.open) {
            let is_whole = run.is_of_unknown_tool()
                || (run.has(LlvmGroup::Passes) && !run.has(LlvmGroup::Ungrouped));
            // A fragment is shown if there is nothing else, but would make the sum of whole reports uneven.
            if is_whole || self.reports.is_empty() {
                self.end_unclosed_run(run, log);
            } else if let Some(first) = run.tables.first() {
                log.skip(first.line, "this report is cut off, and is left out");
            }
        }
        self.reports
    }
}
