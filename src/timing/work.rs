//! The kind of work that a timer measures, which gives it its colour in charts.

use std::collections::BTreeMap;

use super::report::TimeReport;
use super::report_kind::TimeUnit;
use super::timer_names::{self, FRONT_END, GENERATE_FUNCTION};
use super::tree::{TimerId, TimerNodeId};
use crate::id::IdVec;
use crate::view::figure::Work;

/// Pieces of the names that the compilers give their timers, in lower case. The first that a name holds decides.
const NAME_PIECES: [(&str, Work); 32] = [
    ("preprocessing", Work::Headers),
    ("instantiat", Work::Templates),
    ("monomorphiz", Work::Templates),
    ("lang. deferred", Work::Templates),
    ("pars", Work::Parsing),
    ("front end", Work::Parsing),
    ("evaluate", Work::Parsing),
    ("expand_crate", Work::Parsing),
    ("resol", Work::Parsing),
    ("check", Work::Parsing),
    ("name lookup", Work::Parsing),
    ("codegen function", Work::Lowering),
    ("debugtype", Work::Lowering),
    ("ir generation", Work::Lowering),
    ("codegen_crate", Work::Lowering),
    ("codegen_to_llvm", Work::Lowering),
    ("gimplify", Work::Lowering),
    ("codegen", Work::Emitting),
    ("code generation", Work::Emitting),
    ("instruction sel", Work::Emitting),
    ("regalloc", Work::Emitting),
    ("register alloc", Work::Emitting),
    ("gencode", Work::Emitting),
    ("emit", Work::Emitting),
    ("optimiz", Work::Optimizing),
    ("opt and generate", Work::Optimizing),
    ("llvm_passes", Work::Optimizing),
    ("pipeline", Work::Optimizing),
    ("translate", Work::Optimizing),
    ("linker", Work::Linking),
    ("link_", Work::Linking),
    ("backend", Work::Optimizing),
];

/// What a timer's own name says. One that says nothing does the work of the timer that it runs within.
fn named_work(report: &TimeReport, timer: TimerId) -> Option<Work> {
    // Samples are of any program's functions, whose names mean nothing to us.
    // Nor do the pieces fit the phases of the .NET JIT, which alone counts cycles.
    if report.kind.unit != TimeUnit::Seconds {
        return None;
    }
    let name = report.tree.name(timer);
    if timer_names::is_header(name) {
        return Some(Work::Headers);
    }
    if name == FRONT_END {
        return Some(Work::Parsing);
    }
    if name == GENERATE_FUNCTION || timer_names::is_code_generator_pass(name) {
        return Some(Work::Emitting);
    }
    if timer_names::is_optimizer_pass(name) {
        return Some(Work::Optimizing);
    }
    let name = name.to_ascii_lowercase();
    if name == "link" {
        return Some(Work::Linking);
    }
    let mut pieces = NAME_PIECES.iter();
    pieces
        .find(|(piece, _)| name.contains(piece))
        .map(|&(_, work)| work)
}

pub fn work_of(report: &TimeReport, node: TimerNodeId) -> Work {
    let tree = &report.tree;
    let mut outwards = std::iter::once(node).chain(tree.ancestors(node));
    let named = outwards.find_map(|node| named_work(report, tree[node].timer));
    named.unwrap_or(Work::Other)
}

/// The flat time of each kind of work.
pub fn time_by_work(report: &TimeReport) -> BTreeMap<Work, u64> {
    let tree = &report.tree;
    // A trace has millions of timers, and few names.
    let mut by_name = rustc_hash::FxHashMap::default();
    let mut works: IdVec<TimerNodeId, Work> = vec![Work::Other].into();
    let mut times: BTreeMap<Work, u64> = BTreeMap::new();
    for id in tree.ids() {
        let node = &tree[id];
        let name = by_name.entry(tree.timers[node.timer].name);
        let named = name.or_insert_with(|| named_work(report, node.timer));
        let work = named.unwrap_or(works[node.parent]);
        works.push(work);
        let time = times.entry(work).or_default();
        *time = time.saturating_add(node.flat);
    }
    times
}
