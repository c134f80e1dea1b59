//! What a CPU profile in folded stacks says of each function, for the subjects that rank by it.

use rustc_hash::FxHashMap;

use super::report::TimeReport;
use super::subject::Timing;
use super::tree::TimerNodeId;
use crate::id::IdVec;
use crate::view::{NamedPane, Pane};

/// How the scripts that fold perf's stacks mark a frame that was inlined into its caller.
const INLINED_MARK: &str = "_[i]";

/// A function with the samples in its own code, which includes what was inlined into it.
pub struct SampledFunction {
    /// As the profile spells it, without its module and offset.
    pub name: String,
    pub samples: u64,
}

/// The functions of the folded stacks that the Timing pane among `panes` holds.
pub fn sampled_functions(panes: &[NamedPane]) -> Vec<SampledFunction> {
    let mut subjects = panes.iter().map(|named| Pane::subject(&*named.pane));
    let Some(timing) = subjects.find_map(|subject| subject.downcast::<Timing>().ok()) else {
        return Vec::new();
    };
    let roots = timing.whole_build.roots(timing.clock);
    let profiles = roots.filter(|report| report.kind.is_samples());
    profiles.flat_map(|report| of_report(report)).collect()
}

fn of_report(report: &TimeReport) -> Vec<SampledFunction> {
    let tree = &report.tree;
    let mut owners: IdVec<TimerNodeId, &str> = vec![""].into();
    let mut ticks = FxHashMap::<&str, u64>::default();
    for node in tree.nodes.iter().skip(1) {
        let frame = tree.name(node.timer);
        let owner = if frame.ends_with(INLINED_MARK) {
            owners[node.parent]
        } else {
            function_of_frame(frame)
        };
        owners.push(owner);
        let sum = ticks.entry(owner).or_default();
        *sum = sum.saturating_add(node.flat);
    }
    let function = |(name, ticks): (&str, u64)| SampledFunction {
        name: name.to_owned(),
        samples: report.kind.amount(ticks).round() as u64,
    };
    ticks.into_iter().map(function).collect()
}

/// `parse` for DTrace's ``app`parse+0x1c``.
fn function_of_frame(frame: &str) -> &str {
    let name = frame.rsplit('`').next().unwrap_or(frame);
    name.split_once("+0x").map_or(name, |(name, _offset)| name)
}
