//! The time of each compilation in a `.nettrace` file, by tier and by method. It runs from the event of the start to
//! that of the end, so it includes the loading of types and the writing of the events in between.

use crate::dotnet::{JitTrace, Tier};
use crate::timing::report::TimeReport;
use crate::timing::report_kind::{Clock, ReportProducer};
use crate::timing::sum::TimeSum;
use crate::timing::tree::TimerNodeId;

use super::jit_csv::TOOL;

pub fn read(trace: &JitTrace) -> Vec<TimeReport> {
    let mut report = TimeReport::new(ReportProducer::with_output(TOOL, "events"), Clock::Wall);
    report.has_counts = true;
    for compilation in &trace.compilations {
        let flat = compilation.nanoseconds - compilation.nested_nanoseconds;
        let tier = compilation.tier.map_or("Unknown tier", Tier::name);
        let node = report.add_below(TimerNodeId::ROOT, tier, flat);
        report.tree[node].add_flat(flat);
        report.tree[node].add_count(1);
        let sum = TimeSum {
            flat: Some(flat),
            cumulative: Some(compilation.nanoseconds),
            count: Some(1),
        };
        let parts = vec![(report.tree[node].timer, flat)];
        report.add_function(compilation.name.symbol(), sum, parts);
    }
    report.total = Some(report.tree.total());
    vec![report]
}
