//! Turns intervals into a tree.
//!
//! At any instant the path is the open spans in order of their start. Includes straddle other spans, because the
//! parser looks ahead across the edge of a file; such a span is cut where its parent ends and goes on one level up.

use crate::input::Limits;
use crate::timing::tree::{NodeId, TimerId, Tree};

#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub thread: u32,
    pub start: u64,
    pub end: u64,
    pub timer: TimerId,
}

struct Piece {
    span: Span,
    node: NodeId,
    /// The span's end, or its parent's if that comes first.
    end: u64,
}

struct Sweep<'a> {
    tree: &'a mut Tree,
    open: Vec<Piece>,
    /// Spans that all overlap each other would be cut a quadratic number of times.
    cuts_left: usize,
}

/// `spans` are in file order.
pub fn nest(mut spans: Vec<Span>, tree: &mut Tree, limits: Limits) -> Result<(), String> {
    // Spans are written as they end, so of two equal ones the later is the parent.
    spans.reverse();
    // By start, and then the longest first; one integer compares without branches.
    spans.sort_by_key(|span| u128::from(span.start) << 64 | u128::from(!span.end));
    spans.sort_by_key(|span| span.thread);
    let mut sweep = Sweep {
        tree,
        open: Vec::new(),
        cuts_left: 100_000 + 20 * spans.len(),
    };
    for thread in spans.chunk_by(|a, b| a.thread == b.thread) {
        for &span in thread {
            sweep.close_until(span.start)?;
            sweep.push(span, span.start, 1);
            limits.check_nesting(sweep.open.len())?;
        }
        sweep.close_until(u64::MAX)?;
    }
    tree.derive_flat_times();
    Ok(())
}

impl Sweep<'_> {
    fn push(&mut self, span: Span, start: u64, count: u64) {
        let (parent, end) = self.open.last().map_or((NodeId::ROOT, span.end), |top| {
            (top.node, top.end.min(span.end))
        });
        let node = self.tree.child(parent, span.timer);
        self.tree.add(node, end - start, 0, count);
        self.open.push(Piece { span, node, end });
    }

    fn close_until(&mut self, time: u64) -> Result<(), String> {
        while let Some(now) = self
            .open
            .last()
            .map(|top| top.end)
            .filter(|&end| end <= time)
        {
            let mut cut = Vec::new();
            while let Some(piece) = self.open.pop_if(|top| top.end == now) {
                cut.extend(Some(piece.span).filter(|span| span.end > now));
            }
            self.cuts_left = self
                .cuts_left
                .checked_sub(cut.len())
                .ok_or("its spans overlap without nesting, so it is no compiler's trace")?;
            cut.into_iter()
                .rev()
                .for_each(|span| self.push(span, now, 0));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::cmp::Reverse;

    use proptest::prelude::*;

    use super::*;
    use crate::timing::report::{Clock, Report};
    use crate::timing::sums;

    fn report_of(spans: &[(u64, u64, u8)]) -> Report {
        let mut report = Report::new("test", Clock::Wall);
        let mut span = |&(start, length, name): &(u64, u64, u8)| Span {
            thread: 0,
            start,
            end: start + length,
            timer: report.tree.timer(&name.to_string(), ""),
        };
        let spans = spans.iter().map(&mut span).collect();
        nest(spans, &mut report.tree, Limits::default()).unwrap();
        report
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn times_follow_their_definitions_for_any_nesting_and_recursion(spans in prop::collection::vec((0..60u64, 0..40u64, 0..4u8), 0..25)) {
            let report = report_of(&spans);
            let open_at = |time: u64| spans.iter().enumerate().filter(move |(_, span)| (span.0..span.0 + span.1).contains(&time));
            let timers = sums::timers(&report, true);
            prop_assert_eq!(timers.iter().map(|(_, sum)| sum.flat.unwrap()).sum::<u64>(), report.tree.total());
            for (timer, sum) in timers {
                let name: u8 = report.tree.name(timer).parse().unwrap();
                let innermost = |time| open_at(time).max_by_key(|&(index, span)| (span.0, Reverse(span.1), Reverse(index))).map(|(_, span)| span.2);
                prop_assert_eq!(sum.flat, Some((0..100).filter(|&time| innermost(time) == Some(name)).count() as u64));
                prop_assert_eq!(sum.cumulative, Some((0..100).filter(|&time| open_at(time).any(|(_, span)| span.2 == name)).count() as u64));
                prop_assert!(sum.cumulative.unwrap() <= report.tree.total());
            }
        }
    }
}
