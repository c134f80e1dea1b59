//! The choice of a function's size among those that its records give.

use super::model::{Evidence, Qualifier};
use super::options::Sizes;
use super::program::{FunctionId, Gap, Program, SizeSource};
use crate::binary::unwind::UnwindFrame;

/// A frame size that a compiler gave.
#[derive(Clone, Copy)]
struct ReportedSize {
    bytes: u64,
    evidence: Evidence,
}

/// Sets the size of a function, and adds a gap if that size is no bound.
pub fn measure(program: &mut Program, id: FunctionId, sizes: Sizes) {
    let reported = match sizes {
        Sizes::Unwind => None,
        Sizes::Best | Sizes::Reported => reported_size(program, id),
    };
    let unwound = match sizes {
        Sizes::Reported => None,
        Sizes::Best | Sizes::Unwind => program.records_of(id).find_map(|record| record.unwound),
    };
    let adjustment = match reported {
        Some(size) if !size.evidence.is_from_gcc() => return_address(program, id),
        _ => 0,
    };
    let gap = size_gap(program.qualifier(id), reported, unwound);

    let function = &mut program.functions[id];
    function.adjustment = adjustment;
    function.gaps.extend(gap);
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
}

fn reported_size(program: &Program, function: FunctionId) -> Option<ReportedSize> {
    program.records_of(function).find_map(|record| {
        Some(ReportedSize {
            bytes: record.bytes?,
            evidence: record.evidence,
        })
    })
}

fn return_address(program: &Program, function: FunctionId) -> u64 {
    program
        .records_of(function)
        .find_map(|record| record.return_address)
        .or(program.return_address)
        .unwrap_or(0)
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
