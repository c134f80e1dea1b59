//! The choice of a function's size among those that its records give.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::model::{Evidence, Qualifier};
use super::options::Sizes;
use super::program::{CallDepths, FunctionId, Gap, Program, ProgramFunction, SizeSource};
use crate::binary::unwind::UnwindFrame;

/// A frame size that a compiler gave.
#[derive(Clone, Copy)]
struct ReportedSize {
    bytes: u64,
    evidence: Evidence,
}

/// The bytes that a call pushes, for each input whose target is known.
type ReturnAddresses = FxHashMap<Arc<str>, u64>;

/// Sets the size of every function, and the return address of the program.
pub fn measure(program: &mut Program, sizes: Sizes) {
    let by_input = return_addresses(program);
    let mut known = by_input.values().copied();
    program.return_address = known
        .next()
        .filter(|&first| known.all(|other| other == first));
    for function in program.functions.ids() {
        measure_function(program, function, sizes, &by_input);
    }
}

/// An input that names no target has that of another which describes one of its functions. IR that shares no function
/// with any size says nothing of the sizes.
fn return_addresses(program: &Program) -> ReturnAddresses {
    let mut by_input = ReturnAddresses::default();
    for function in program.functions.ids() {
        let Some(bytes) = program
            .records_of(function)
            .find_map(|record| record.return_address)
        else {
            continue;
        };
        for record in program.records_of(function) {
            if record.evidence != Evidence::Ir && !by_input.contains_key(&record.source) {
                by_input.insert(record.source.clone(), bytes);
            }
        }
    }
    by_input
}

/// Sets the size of a function, and adds a gap if that size is no bound.
fn measure_function(
    program: &mut Program,
    id: FunctionId,
    sizes: Sizes,
    by_input: &ReturnAddresses,
) {
    let reported = match sizes {
        Sizes::Unwind => None,
        Sizes::Best | Sizes::Reported => reported_size(program, id),
    };
    let unwound = match sizes {
        Sizes::Reported => None,
        Sizes::Best | Sizes::Unwind => program.records_of(id).find_map(|record| record.unwound),
    };
    let adjustment = match reported {
        Some(size) if !size.evidence.is_from_gcc() => return_address(program, id, by_input),
        _ => 0,
    };
    let in_code = match sizes {
        Sizes::Best => program.code(id).map(|code| code.bytes),
        Sizes::Reported | Sizes::Unwind => None,
    };
    let mut gaps = code_gaps(program, id);
    match size_gap(program.qualifier(id), reported, unwound) {
        // The code shows what a table lacks.
        Some(Gap::FramePointer | Gap::UnknownSize) if in_code.is_some() => {}
        Some(gap) => {
            gaps.retain(|&other| other != Gap::DynamicFrame);
            gaps.insert(0, gap);
        }
        None => {}
    }

    let function = &mut program.functions[id];
    function.adjustment = adjustment;
    function.gaps = gaps;
    if let Some(size) = reported {
        function.bytes = Some(size.bytes);
        function.size_source = Some(SizeSource::Compiler(size.evidence));
    }
    if let Some(unwound) = unwound {
        let bytes = unwound.bytes.saturating_sub(adjustment);
        if reported.is_none_or(|size| bytes > size.bytes) {
            function.bytes = Some(bytes);
            function.size_source = Some(SizeSource::UnwindTable);
        }
    }
    if let Some(bytes) = in_code {
        count_code(function, bytes);
    }
}

/// Raises the size of `function` to the `bytes` that its code shows, and says how far the depths of its calls hold.
fn count_code(function: &mut ProgramFunction, bytes: u64) {
    function.is_code_counted = true;
    if function.bytes.is_none() || bytes > function.cost() {
        function.bytes = Some(bytes.saturating_sub(function.adjustment));
        function.size_source = Some(SizeSource::Code);
    }
    function.call_depths = if !function.gaps.is_empty() {
        CallDepths::WholeFrame
    } else if function.cost() > bytes {
        CallDepths::WholeFrameUnlessLeft
    } else {
        CallDepths::AsInCode
    };
}

/// The gaps in the code of `function`. They count whichever sizes are used, since they may hide calls.
fn code_gaps(program: &Program, function: FunctionId) -> Vec<Gap> {
    let gaps = program
        .code(function)
        .into_iter()
        .flat_map(|code| &code.gaps);
    let mut gaps: Vec<Gap> = gaps.map(|gap| Gap::of_code(gap.kind)).collect();
    gaps.sort_unstable();
    gaps.dedup();
    gaps
}

fn reported_size(program: &Program, function: FunctionId) -> Option<ReportedSize> {
    let mut size = program.records_of(function).find_map(|record| {
        Some(ReportedSize {
            bytes: record.bytes?,
            evidence: record.evidence,
        })
    })?;
    if let Some(rival) = program.functions[function].rival
        && program.records[rival].evidence == size.evidence
    {
        size.bytes = size.bytes.max(program.records[rival].bytes.unwrap_or(0));
    }
    Some(size)
}

fn return_address(program: &Program, function: FunctionId, by_input: &ReturnAddresses) -> u64 {
    let records = || program.records_of(function);
    let known = records()
        .find_map(|record| record.return_address)
        .or_else(|| records().find_map(|record| by_input.get(&record.source).copied()));
    // WAMR compiles for a target of its own, whatever the rest of the build is for.
    if records().any(|record| record.evidence == Evidence::WamrLog) {
        return known.unwrap_or(0);
    }
    known.or(program.return_address).unwrap_or(0)
}

fn size_gap(
    qualifier: Option<Qualifier>,
    reported: Option<ReportedSize>,
    unwound: Option<UnwindFrame>,
) -> Option<Gap> {
    if qualifier == Some(Qualifier::Dynamic) {
        return Some(Gap::DynamicFrame);
    }
    match (reported, unwound) {
        (Some(size), _) if size.evidence == Evidence::LocalsWarning => Some(Gap::UnknownSize),
        (None, Some(unwound)) if unwound.is_minimum => Some(Gap::FramePointer),
        (None, None) => Some(Gap::UnknownSize),
        _ => None,
    }
}
