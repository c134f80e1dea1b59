//! The few calls of a function that a profiled call can have become, found without visiting all the others.

use std::ops::RangeInclusive;

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{SourceCall, SourceFunction};
use crate::memprof::profile::Site;
use crate::memprof::salvage::ALLOCATOR;

/// Calls in order of position.
type Calls<'a> = Vec<&'a SourceCall>;

/// A callee, and the column in which it is called.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct CalleeInColumn {
    pub callee: u64,
    pub column: u32,
}

/// The calls of one function by what they lead to.
#[derive(Default)]
pub struct CallsByCallee<'a> {
    all: FxHashMap<CalleeInColumn, Calls<'a>>,
    /// Those at sites that the profile does not confirm, and that a call can therefore have moved to.
    free: FxHashMap<u64, Calls<'a>>,
    free_by_column: FxHashMap<CalleeInColumn, Calls<'a>>,
}

impl<'a> CallsByCallee<'a> {
    pub fn new(function: &'a SourceFunction, confirmed: &FxHashSet<Site>) -> Self {
        let mut index = CallsByCallee::default();
        for call in &function.calls {
            let is_free = !confirmed.contains(&call.site);
            for callee in callees(call) {
                let column = call.site.column;
                let key = CalleeInColumn { callee, column };
                index.all.entry(key).or_default().push(call);
                if is_free {
                    index.free.entry(callee).or_default().push(call);
                    index.free_by_column.entry(key).or_default().push(call);
                }
            }
        }
        index
    }

    pub fn in_column(&self, key: CalleeInColumn) -> &[&'a SourceCall] {
        self.all.get(&key).map_or(&[], Vec::as_slice)
    }

    /// The free calls of `callee` on the lines nearest to `site`, both in its column and in any.
    pub fn nearest(&self, callee: u64, site: Site) -> impl Iterator<Item = &'a SourceCall> {
        let column = site.column;
        let in_column = self.free_by_column.get(&CalleeInColumn { callee, column });
        [in_column, self.free.get(&callee)]
            .into_iter()
            .flatten()
            .flat_map(move |calls| on_nearest_lines(calls, site.offset))
            .copied()
    }
}

/// Every GUID that `call` leads to.
pub fn callees(call: &SourceCall) -> impl Iterator<Item = u64> {
    let allocator = call.leads_to(ALLOCATOR).then_some(ALLOCATOR);
    call.callee_guid().into_iter().chain(allocator)
}

/// The calls on the last line before `offset` that has any, and on the first from it on.
fn on_nearest_lines<'b, 'a>(calls: &'b [&'a SourceCall], offset: u32) -> &'b [&'a SourceCall] {
    let (before, after) = calls.split_at(calls.partition_point(|call| call.site.offset < offset));
    let first = before.last().map_or(offset, |call| call.site.offset);
    let last = after.first().map_or(offset, |call| call.site.offset);
    let start = calls.partition_point(|call| call.site.offset < first);
    let end = calls.partition_point(|call| call.site.offset <= last);
    &calls[start..end]
}

/// The calls of a function on these lines.
pub fn on_lines(function: &SourceFunction, offsets: RangeInclusive<u32>) -> &[SourceCall] {
    let calls = &function.calls;
    let start = calls.partition_point(|call| call.site.offset < *offsets.start());
    let end = calls.partition_point(|call| call.site.offset <= *offsets.end());
    &calls[start..end]
}
