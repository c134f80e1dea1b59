//! LLVM's time traces, from `clang -ftime-trace`, `opt -time-trace` and `ld.lld --time-trace`.
//!
//! ```text
//! {"traceEvents":[{"pid":1,"tid":1,"ts":3699,"ph":"X","dur":1369,"name":"ParseClass","args":{"detail":"Node"}}, ...
//! ```
//!
//! From clang 19 an include is a `b` event directly followed by its `e`; their `id` is always 0, so file order pairs them.

use rustc_hash::FxHashMap;

use super::spans::{Span, nest};
use super::trace_events::{Break, Event, Events};
use crate::input::{Fault, Input, Log, scan};
use crate::timing::report::{Clock, Report, add_named};
use crate::timing::sums::Sum;

/// The text from the `[` of the next trace's events.
fn events_in(mut text: &str) -> Option<&str> {
    loop {
        text = scan::after(text, "\"traceEvents\"")?;
        if let Some(events) = text
            .trim_start()
            .strip_prefix(':')
            .map(str::trim_start)
            .filter(|rest| rest.is_empty() || rest.starts_with('['))
        {
            return Some(events);
        }
    }
}

pub fn probe(input: &Input) -> bool {
    events_in(input.text).is_some()
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<Report>, Fault> {
    let (mut reports, mut rest) = (Vec::new(), input.text);
    while let Some(text) = events_in(rest) {
        let report = Report {
            has_counts: true,
            ..Report::new("clang trace", Clock::Wall)
        };
        let mut trace = Trace {
            report,
            spans: Vec::new(),
            begun: Vec::new(),
            threads: FxHashMap::default(),
            damaged: 0,
        };
        let mut events = Events(text.strip_prefix('[').unwrap_or(text));
        let broken = loop {
            match events.next_event() {
                Ok(Some(event)) => trace.take(event),
                other => break other.err(),
            }
        };
        let line = || scan::line_number(input.text, events.0);
        let fault = match broken {
            None => {
                if let lost @ 1.. = trace.damaged + trace.begun.len() {
                    log.skip(
                        line(),
                        format!("spans that lack their start, length or end: {lost}"),
                    );
                    log.skipped += lost - 1;
                }
                log.records += trace.spans.len();
                reports.push(trace.finish(input)?);
                rest = events.0;
                continue;
            }
            // A cut-off file may have gained a line end, within a string.
            Some(Break::Damaged(message)) if events.0.contains(']') => Fault::line(
                line(),
                format!(
                    "the trace is damaged at byte {} and was left out: {message}",
                    scan::offset_in(input.text, events.0)
                ),
            ),
            Some(_) => Fault::line(line(), "the trace is cut off and was left out").cut_off(),
        };
        if reports.is_empty() {
            return Err(fault);
        }
        log.warn(fault.note.location, fault.note.message);
        break;
    }
    Ok(reports)
}

/// Takes events as they are parsed, so that they are never all in memory.
struct Trace {
    report: Report,
    spans: Vec<Span>,
    begun: Vec<Span>,
    threads: FxHashMap<(i64, i64), u32>,
    damaged: usize,
}

impl Trace {
    fn take(&mut self, event: Event) {
        let ticks = |microseconds: Option<f64>| {
            microseconds
                .filter(|time| *time >= 0.0)
                .map(|time| (time * 1e3 + 0.5) as u64)
        };
        let (start, length) = (ticks(event.ts), ticks(event.dur));
        let known = self.threads.len() as u32;
        let mut thread = || *self.threads.entry((event.pid, event.tid)).or_insert(known);
        let mut span = |start: u64, end: u64| Span {
            thread: thread(),
            start,
            end,
            timer: self.report.tree.timer(&event.name, &event.args.detail),
        };
        match (event.ph.as_bytes(), start, length) {
            (b"X", _, Some(_))
                if event.args.count.is_some() && event.name.starts_with("Total ") =>
            {
                add_named(
                    &mut self.report.totals,
                    &event.name[6..],
                    Sum {
                        flat: None,
                        cumulative: length,
                        count: event.args.count,
                    },
                );
            }
            (b"X", Some(start), Some(length)) => {
                self.spans.push(span(start, start.saturating_add(length)))
            }
            (b"b" | b"B", Some(start), _) => self.begun.push(span(start, start)),
            (b"e" | b"E", Some(end), _) => {
                let thread = thread();
                match self
                    .begun
                    .iter()
                    .rev()
                    .take(1024)
                    .position(|begun| begun.thread == thread)
                {
                    Some(back) => {
                        let begun = self.begun.remove(self.begun.len() - 1 - back);
                        self.spans.push(Span {
                            end: end.max(begun.start),
                            ..begun
                        });
                    }
                    None => self.damaged += 1,
                }
            }
            (b"M", ..) if event.name == "process_name" => {
                self.report.kind.producer = tool(&event.args.name)
            }
            (b"X" | b"b" | b"B" | b"e" | b"E" | b"", ..) => self.damaged += 1,
            _ => {}
        }
    }

    fn finish(mut self, input: &Input) -> Result<Report, Fault> {
        nest(self.spans, &mut self.report.tree, input.limits).map_err(Fault::file)?;
        self.report.total = Some(self.report.tree.total());
        Ok(self.report)
    }
}

/// One name for `clang`, `clang++-22` and `x86_64-linux-gnu-clang.exe`, so that a build's traces add up.
fn tool(process: &str) -> String {
    let known = ["clang", "flang", "lld", "opt", "llc"]
        .into_iter()
        .find(|tool| process.contains(tool));
    format!("{} trace", known.unwrap_or(process))
}
