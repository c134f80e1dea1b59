//! The nesting of intervals into a tree.
//!
//! At any instant the path is the open spans in order of their start. Includes straddle other spans, because the
//! parser looks ahead across the edge of a file; such a span is cut where its parent ends and goes on one level up.
//! It is counted once, at its longest part, since the first part is often no more than the parser's one token.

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
            sweep.open_from(span.start, span, None);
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
    /// Of this part and the span's earlier ones.
    longest: SpanPart,
}

/// The time that a span spent at one node without a cut.
#[derive(Clone, Copy)]
struct SpanPart {
    node: TimerNodeId,
    time: u64,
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
    fn open_from(&mut self, start: u64, span: Span, longest_so_far: Option<SpanPart>) {
        let (parent, end) = match self.open.last() {
            Some(parent) => (parent.node, parent.end.min(span.end)),
            None => (TimerNodeId::ROOT, span.end),
        };
        let node = self.tree.child(parent, span.timer);
        let time = end - start;
        self.tree[node].add_time(time);
        let longest = match longest_so_far {
            Some(earlier) if earlier.time >= time => earlier,
            _ => SpanPart { node, time },
        };
        self.open.push(OpenSpan {
            span,
            node,
            end,
            longest,
        });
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
                    cut.push(closed);
                } else {
                    self.tree[closed.longest.node].add_count(1);
                }
            }
            if cut.len() > self.cuts_left {
                return Err(Fault::file(
                    "its spans overlap without nesting, so it is no compiler's trace",
                ));
            }
            self.cuts_left -= cut.len();
            for closed in cut.into_iter().rev() {
                self.open_from(now, closed.span, Some(closed.longest));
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
        report.has_counts = true;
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

    #[test]
    fn a_span_that_straddles_another_is_counted_where_it_spent_most_time() {
        let nodes_of_straddler = |start, end| {
            let outer = NumberedSpan {
                start: 0,
                end: 10,
                name: 0,
            };
            let tree = report_of(&[
                outer,
                NumberedSpan {
                    start,
                    end,
                    name: 1,
                },
            ])
            .tree;
            let nodes = tree.ids().map(|id| tree[id]);
            let own = nodes.filter(|node| tree.name(node.timer) == "1");
            own.map(|node| (node.time, node.count)).collect::<Vec<_>>()
        };
        assert_eq!(nodes_of_straddler(9, 50), [(1, 0), (40, 1)]);
        assert_eq!(nodes_of_straddler(2, 11), [(8, 1), (1, 0)]);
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
                let count = spans.iter().filter(|span| span.name == name).count() as u64;
                prop_assert_eq!(sum.count, Some(count));
                prop_assert_eq!(sum.flat, Some(flat));
                prop_assert_eq!(sum.cumulative, Some(cumulative));
                prop_assert!(sum.cumulative.unwrap() <= report.tree.total());
            }
        }
    }
}
