//! LLVM's time traces, from `clang -ftime-trace`, `opt -time-trace` and `ld.lld --time-trace`.
//!
//! ```text
//! {"traceEvents":[{"pid":1,"tid":1,"ts":3699,"ph":"X","dur":1369,"name":"ParseClass","args":{"detail":"Node"}}, ...
//! ```
//!
//! From clang 19 an include is a `b` event directly followed by its `e`; their `id` is always 0, so file order pairs them.
//!
//! Other tools, such as ninjatracing, write the list of events alone. The format lets that list lack its `]`.

use rustc_hash::FxHashMap;

use super::spans::{Span, nest};
use super::trace_events::{EventError, EventScanner, TraceEvent};
use crate::input::{Fault, Input, Log, RunShape, scan};
use crate::loading::{InRuns, Part, RunReader};
use crate::timing::report::TimeReport;
use crate::timing::report_kind::{Clock, ReportProducer, TICKS_PER_MICROSECOND};
use crate::timing::sum::{TimeSum, add_named};

/// How many unfinished spans an end event looks through for its thread's. It keeps damaged input from taking
/// quadratic time.
const SEARCHED_BEGINNINGS: usize = 1024;
/// An event of clang's takes about this many bytes, of which less than half are its detail.
const USUAL_EVENT_BYTES: usize = 150;
const MOST_BYTES_PREPARED_FOR: u64 = 64 << 20;

/// How LLVM starts a trace.
const TRACE_START: &str = "{\"traceEvents\":[";
const EVENTS_KEY: &str = "\"traceEvents\"";

pub const IN_RUNS: InRuns = InRuns {
    shape: RunShape {
        start: TRACE_START,
        // Within a string the quotes would be escaped, so this is always the start of an event.
        separator: ",{\"pid\":",
        least_size: 1 << 20,
    },
    start: TraceInRuns::start,
};

pub fn probe(input: &Input) -> bool {
    bare_event_list(input.text).is_some()
        || (input.may_have(EVENTS_KEY) && next_event_list(input.text).is_some())
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<TimeReport>, Fault> {
    if let Some(events) = bare_event_list(input.text) {
        return Ok(vec![read_bare_list(input, events, log)?]);
    }
    let mut reports = Vec::new();
    let mut rest = input.text;
    while let Some(list) = next_event_list(rest) {
        let mut events = EventScanner::new(list.strip_prefix('[').unwrap_or(list));
        let mut trace = TraceBuilder::new("clang");
        let outcome = trace.add_all(&mut events);
        rest = events.rest();
        if let Err(error) = outcome {
            let fault = fault_at(input, rest, error);
            if reports.is_empty() {
                return Err(fault);
            }
            log.skip(scan::line_number(input.text, rest), fault.note.message);
            // Later traces may be whole.
            continue;
        }
        reports.push(trace.finish(input, rest, log)?);
    }
    Ok(reports)
}

/// The text after the `[`, if the text is a list that starts with an event.
fn bare_event_list(text: &str) -> Option<&str> {
    let events = text.trim_start().strip_prefix('[')?.trim_start();
    if !events.starts_with('{') {
        return None;
    }
    let first = EventScanner::new(events).next_event().ok()??;
    (first.phase.len() == 1).then_some(events)
}

fn read_bare_list(input: &Input, events: &str, log: &mut Log) -> Result<TimeReport, Fault> {
    let is_clangs = scan::after(events, "\"ExecuteCompiler\"").is_some();
    let mut trace = TraceBuilder::new(if is_clangs { "clang" } else { "unnamed" });
    let mut events = EventScanner::new(events);
    match trace.add_all(&mut events) {
        Ok(()) => {}
        Err(EventError::CutOff) if events.rest().trim().is_empty() => log.warn(
            input.end(),
            "the list of events is not closed; if its writer was interrupted, later events are missing",
        ),
        Err(error) => return Err(fault_at(input, events.rest(), error)),
    }
    trace.finish(input, events.rest(), log)
}

/// The text from the `[` of the next trace's events.
fn next_event_list(mut text: &str) -> Option<&str> {
    loop {
        text = scan::after(text, EVENTS_KEY)?;
        let Some(value) = text.trim_start().strip_prefix(':') else {
            continue;
        };
        let value = value.trim_start();
        if value.is_empty() || value.starts_with('[') {
            return Some(value);
        }
    }
}

/// The fault for an event that could not be read from the start of `rest`.
fn fault_at(input: &Input, rest: &str, error: EventError) -> Fault {
    let line = scan::line_number(input.text, rest);
    match error {
        // A cut-off file may have gained a line end within a string, which looks like damage. It has no `]`, though.
        EventError::Damaged(reason) if rest.contains(']') => {
            let offset = scan::offset_in(input.text, rest);
            let message =
                format!("the trace is damaged at byte {offset} and was left out: {reason}");
            Fault::line(line, message)
        }
        _ => Fault::line(line, "the trace is cut off and was left out").cut_off(),
    }
}

/// One trace of LLVM's that comes in runs of whole events.
struct TraceInRuns {
    trace: TraceBuilder,
    has_ended: bool,
}

impl TraceInRuns {
    fn start(file_size: u64) -> Box<dyn RunReader> {
        // Growing the lists step by step would take a tenth of the time of reading.
        let size = file_size.min(MOST_BYTES_PREPARED_FOR) as usize;
        let events = size / USUAL_EVENT_BYTES;
        let mut trace = TraceBuilder::new("clang");
        trace.spans.reserve(events);
        trace.report.tree.reserve(events, size / 2);
        Box::new(TraceInRuns {
            trace,
            has_ended: false,
        })
    }
}

impl RunReader for TraceInRuns {
    fn add(&mut self, run: &str) -> Option<()> {
        if self.has_ended {
            return None;
        }
        let mut events = EventScanner::new(run.strip_prefix(TRACE_START).unwrap_or(run));
        match self.trace.add_all(&mut events) {
            Ok(()) if next_event_list(events.rest()).is_none() => self.has_ended = true,
            Err(EventError::CutOff) if events.rest().is_empty() => {}
            _ => return None,
        }
        Some(())
    }

    fn finish(self: Box<Self>, file: &Input, log: &mut Log) -> Option<Part> {
        let report = self.trace.finish(file, file.text, log).ok()?;
        (self.has_ended && log.skipped == 0).then(|| Part::new(vec![report]))
    }
}

/// A trace that is being read. It takes events as they are parsed, so that they are never all in memory.
struct TraceBuilder {
    report: TimeReport,
    spans: Vec<Span>,
    /// The spans that wait for their end events.
    begun: Vec<Span>,
    /// A number for each pair of process id and thread id.
    threads: FxHashMap<(i64, i64), u32>,
    /// How many events lacked something that they need.
    damaged: usize,
}

impl TraceBuilder {
    /// `tool` is taken for the writer unless an event names another.
    fn new(tool: &str) -> Self {
        let mut report = TimeReport::new(ReportProducer::trace(tool), Clock::Wall);
        report.has_counts = true;
        TraceBuilder {
            report,
            spans: Vec::new(),
            begun: Vec::new(),
            threads: FxHashMap::default(),
            damaged: 0,
        }
    }

    fn add_all(&mut self, events: &mut EventScanner) -> Result<(), EventError> {
        while let Some(event) = events.next_event()? {
            self.add(&event);
        }
        Ok(())
    }

    fn add(&mut self, event: &TraceEvent) {
        match event.phase.as_bytes() {
            b"X" => self.add_complete(event),
            b"b" | b"B" => self.add_beginning(event),
            b"e" | b"E" => self.add_end(event),
            b"M" if event.name == "process_name" => {
                self.report.kind.producer = ReportProducer::trace(tool_name(&event.args.name));
            }
            b"" => self.damaged += 1,
            _ => {}
        }
    }

    /// Adds an event that has a length: a whole span, or one of LLVM's sums.
    fn add_complete(&mut self, event: &TraceEvent) {
        let Some(length) = to_ticks(event.duration) else {
            self.damaged += 1;
            return;
        };
        if event.args.count.is_some()
            && let Some(name) = event.name.strip_prefix("Total ")
        {
            let sum = TimeSum {
                flat: None,
                cumulative: Some(length),
                count: event.args.count,
            };
            add_named(&mut self.report.totals, name, sum);
            return;
        }
        let Some(start) = to_ticks(event.timestamp) else {
            self.damaged += 1;
            return;
        };
        let span = self.span(event, start, start.saturating_add(length));
        self.spans.push(span);
    }

    fn add_beginning(&mut self, event: &TraceEvent) {
        let Some(start) = to_ticks(event.timestamp) else {
            self.damaged += 1;
            return;
        };
        let span = self.span(event, start, start);
        self.begun.push(span);
    }

    /// Ends the span that was last begun on the event's thread.
    fn add_end(&mut self, event: &TraceEvent) {
        let Some(end) = to_ticks(event.timestamp) else {
            self.damaged += 1;
            return;
        };
        let thread = self.thread(event);
        let mut latest = (0..self.begun.len()).rev().take(SEARCHED_BEGINNINGS);
        let Some(index) = latest.find(|&index| self.begun[index].thread == thread) else {
            self.damaged += 1;
            return;
        };
        let mut span = self.begun.remove(index);
        span.end = end.max(span.start);
        self.spans.push(span);
    }

    #[inline]
    fn span(&mut self, event: &TraceEvent, start: u64, end: u64) -> Span {
        Span {
            thread: self.thread(event),
            start,
            end,
            timer: self.report.tree.timer(&event.name, &event.args.detail),
        }
    }

    #[inline]
    fn thread(&mut self, event: &TraceEvent) -> u32 {
        let next = self.threads.len() as u32;
        *self.threads.entry((event.pid, event.tid)).or_insert(next)
    }

    /// Makes the report. `rest` is the text after the trace.
    fn finish(mut self, input: &Input, rest: &str, log: &mut Log) -> Result<TimeReport, Fault> {
        let lost = self.damaged + self.begun.len();
        if lost > 0 {
            let message = format!("spans that lack their start, length or end: {lost}");
            log.skip(scan::line_number(input.text, rest), message);
            // The one message stands for them all.
            log.skipped += lost - 1;
        }
        log.records += self.spans.len();
        nest(self.spans, &mut self.report.tree, input.limits)?;
        self.report.total = Some(self.report.tree.total());
        Ok(self.report)
    }
}

/// Rounds microseconds to the nearest tick. A negative time counts as missing.
fn to_ticks(microseconds: Option<f64>) -> Option<u64> {
    let microseconds = microseconds.filter(|time| *time >= 0.0)?;
    Some((microseconds * TICKS_PER_MICROSECOND as f64 + 0.5) as u64)
}

/// One name for `clang`, `clang++-22` and `x86_64-linux-gnu-clang.exe`, so that a build's traces add up.
fn tool_name(process: &str) -> &str {
    ["clang", "flang", "lld", "opt", "llc"]
        .into_iter()
        .find(|tool| process.contains(tool))
        .unwrap_or(process)
}
