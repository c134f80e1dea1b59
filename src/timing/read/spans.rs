//! The nesting of intervals into a tree.
//!
//! At any instant the path is the open spans in order of their start. Includes straddle other spans, because the
//! parser looks ahead across the edge of a file; such a span is cut where its parent ends and goes on one level up.

use crate::input::{Fault, FileLocation, Limits};
use crate::timing::tree::{TimerId, TimerNodeId, TimerTree};

/// Spans that all overlap each other would be cut a quadratic number of times. A trace may have this many cuts, and
/// some more for each span.
const CUTS_PER_TRACE: usize = 100_000;
const CUTS_PER_SPAN: usize = 20;

/// An interval during which a timer was open, in ticks.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub thread: u32,
    pub start: u64,
    pub end: u64,
    pub timer: TimerId,
}

/// Adds spans, which are in file order, to a tree.
pub fn nest(mut spans: Vec<Span>, tree: &mut TimerTree, limits: Limits) -> Result<(), Fault> {
    // Spans are written as they end, so of two equal ones the later is the parent.
    spans.reverse();
    // By start, and then the longest first; one integer compares without branches.
    spans.sort_by_key(|span| u128::from(span.start) << 64 | u128::from(!span.end));
    spans.sort_by_key(|span| span.thread);
    let mut sweep = SpanSweep {
        tree,
        open: Vec::new(),
        cuts_left: CUTS_PER_TRACE + CUTS_PER_SPAN * spans.len(),
    };
    for thread in spans.chunk_by(|left, right| left.thread == right.thread) {
        for &span in thread {
            sweep.close_until(span.start)?;
            let node = sweep.open_from(span.start, span);
            sweep.tree[node].add_count(1);
            limits.check_nesting(sweep.open.len(), FileLocation::File)?;
        }
        sweep.close_until(u64::MAX)?;
    }
    tree.derive_flat_times();
    Ok(())
}

/// The part of a span that lies within its present parent.
struct OpenSpan {
    span: Span,
    node: TimerNodeId,
    /// The span's end, or its parent's if that comes first.
    end: u64,
}

/// A pass over one thread's spans, in order of time.
struct SpanSweep<'a> {
    tree: &'a mut TimerTree,
    /// The outermost first.
    open: Vec<OpenSpan>,
    cuts_left: usize,
}

impl SpanSweep<'_> {
    /// Opens a span within the innermost open one, and gives its node the time from `start` on.
    fn open_from(&mut self, start: u64, span: Span) -> TimerNodeId {
        let (parent, end) = match self.open.last() {
            Some(parent) => (parent.node, parent.end.min(span.end)),
            None => (TimerNodeId::ROOT, span.end),
        };
        let node = self.tree.child(parent, span.timer);
        self.tree[node].add_time(end - start);
        self.open.push(OpenSpan { span, node, end });
        node
    }

    /// Closes the spans that end by `time`. One that outlasts its parent is opened again a level up.
    fn close_until(&mut self, time: u64) -> Result<(), Fault> {
        while let Some(innermost) = self.open.last()
            && innermost.end <= time
        {
            let now = innermost.end;
            let mut cut = Vec::new();
            while let Some(closed) = self.open.pop_if(|open| open.end == now) {
                if closed.span.end > now {
                    cut.push(closed.span);
                }
            }
            if cut.len() > self.cuts_left {
                return Err(Fault::file(
                    "its spans overlap without nesting, so it is no compiler's trace",
                ));
            }
            self.cuts_left -= cut.len();
            for span in cut.into_iter().rev() {
                self.open_from(now, span);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::cmp::Reverse;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::timing::report::TimeReport;
    use crate::timing::report_kind::{Clock, ReportProducer};
    use crate::timing::timer_sums::timer_sums;
    use crate::timing::tree::TimerKey;

    /// A span whose timer is named by a number.
    #[derive(Debug)]
    struct NumberedSpan {
        start: u64,
        end: u64,
        name: u8,
    }

    impl NumberedSpan {
        fn is_open_at(&self, time: u64) -> bool {
            (self.start..self.end).contains(&time)
        }
    }

    fn any_spans() -> impl Strategy<Value = Vec<NumberedSpan>> {
        let span = (0..60u64, 0..40u64, 0..4u8).prop_map(|(start, length, name)| NumberedSpan {
            start,
            end: start + length,
            name,
        });
        prop::collection::vec(span, 0..25)
    }

    fn report_of(spans: &[NumberedSpan]) -> TimeReport {
        let mut report = TimeReport::new(ReportProducer::new("test"), Clock::Wall);
        let spans = spans.iter().map(|span| Span {
            thread: 0,
            start: span.start,
            end: span.end,
            timer: report.tree.timer(&span.name.to_string(), ""),
        });
        nest(spans.collect(), &mut report.tree, Limits::default()).unwrap();
        report
    }

    fn innermost_at(spans: &[NumberedSpan], time: u64) -> Option<u8> {
        let (_, innermost) = spans
            .iter()
            .enumerate()
            .filter(|(_, span)| span.is_open_at(time))
            .max_by_key(|&(index, span)| (span.start, Reverse(span.end), Reverse(index)))?;
        Some(innermost.name)
    }

    fn count_instants(holds: impl Fn(u64) -> bool) -> u64 {
        (0..100).filter(|&time| holds(time)).count() as u64
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Default::default()
        })]

        #[test]
        fn times_follow_their_definitions_for_any_nesting_and_recursion(spans in any_spans()) {
            let report = report_of(&spans);
            let timers = timer_sums(&report, TimerKey::NameAndDetail);
            let flat_sum: u64 = timers.iter().map(|(_, sum)| sum.flat.unwrap()).sum();
            prop_assert_eq!(flat_sum, report.tree.total());
            for (timer, sum) in timers {
                let name: u8 = report.tree.name(timer).parse().unwrap();
                let flat = count_instants(|time| innermost_at(&spans, time) == Some(name));
                let cumulative = count_instants(|time| {
                    spans.iter().any(|span| span.name == name && span.is_open_at(time))
                });
                prop_assert_eq!(sum.flat, Some(flat));
                prop_assert_eq!(sum.cumulative, Some(cumulative));
                prop_assert!(sum.cumulative.unwrap() <= report.tree.total());
            }
        }
    }
}
