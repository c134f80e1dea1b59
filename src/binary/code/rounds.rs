//! Walks all functions, and walks again those whose callees turned out to be other than was assumed.

use rayon::prelude::*;

use super::arguments;
use super::image::Image;
use super::results::{FunctionCode, Gap, GapKind, Site, Target};
use super::walk::{Findings, Returns, Summary, walk};
use crate::binary::functions::ElfFunctionId;
use crate::id::IdVec;

/// Functions up to this size go first. Helpers and functions that never return are mostly small.
const SMALL: u64 = 256;
/// After this many walks, a function that is a helper stays one.
const MOST_DOUBTS: u8 = 3;
const MOST_ROUNDS: usize = 40;

pub fn analyse<'a>(image: &Image<'_, 'a>) -> IdVec<ElfFunctionId, FunctionCode<'a>> {
    let extents = &image.extents;
    let mut summaries: IdVec<ElfFunctionId, Summary> =
        extents.ids().map(|_| Summary::default()).collect();
    let mut all: IdVec<ElfFunctionId, Findings> =
        extents.ids().map(|_| Findings::default()).collect();
    let mut visits: IdVec<ElfFunctionId, u8> = extents.ids().map(|_| 0).collect();
    let is_small = |id: &ElfFunctionId| {
        extents[*id]
            .range
            .end
            .saturating_sub(extents[*id].range.start)
            <= SMALL
    };
    let (mut due, mut large): (Vec<_>, Vec<_>) = extents
        .ids()
        .filter(|&id| !extents[id].is_cold)
        .partition(is_small);
    for round in 0..MOST_ROUNDS {
        if due.is_empty() || round == MOST_ROUNDS / 2 {
            due.append(&mut large);
        }
        if due.is_empty() {
            break;
        }
        let walked: Vec<Findings> = due
            .par_iter()
            .map(|&id| walk(image, &summaries, id))
            .collect();
        let before = summaries.clone();
        for (&id, findings) in due.iter().zip(walked) {
            // Following a function's code is always right, so late in the day that choice is final.
            let stays_helper = summaries[id].is_helper && visits[id] >= MOST_DOUBTS;
            visits[id] += 1;
            summaries[id] = findings.summary;
            summaries[id].is_helper |= stays_helper;
            all[id] = findings;
        }
        due = all
            .ids()
            .filter(|&id| is_stale(&all[id], &before, &summaries))
            .collect();
    }
    for part in due {
        all[part].code.gaps.insert(
            0,
            Gap {
                site: Site { part, offset: 0 },
                kind: GapKind::TooComplex,
            },
        );
    }
    arguments::resolve(image, &mut all);
    let mut functions: IdVec<ElfFunctionId, FunctionCode> =
        all.into_iter().map(|findings| findings.code).collect();
    let mut is_fragment: IdVec<ElfFunctionId, bool> =
        extents.iter().map(|extent| extent.is_cold).collect();
    for &followed in functions.iter().flat_map(|function| &function.followed) {
        is_fragment[followed] |= summaries[followed].is_helper;
    }
    for call in functions.iter().flat_map(|function| &function.calls) {
        if let Target::Function(callee) = call.target {
            is_fragment[callee] = false;
        }
    }
    for id in functions.ids() {
        functions[id].is_fragment = is_fragment[id];
        // A cold part that is called after all is a function of its own.
        if extents[id].is_cold && !is_fragment[id] {
            functions[id] = walk(image, &summaries, id).code;
        }
    }
    functions
}

/// Whether a function's walk would go otherwise with the summaries as they are now.
fn is_stale(
    findings: &Findings,
    before: &IdVec<ElfFunctionId, Summary>,
    now: &IdVec<ElfFunctionId, Summary>,
) -> bool {
    let has_gaps = findings
        .code
        .gaps
        .iter()
        .any(|gap| gap.kind != GapKind::IndirectCall)
        || findings.summary.is_helper;
    findings.used.iter().any(|&callee| {
        let (before, now) = (before[callee], now[callee]);
        let is_other = before.is_helper != now.is_helper
            || (before.returns == Returns::Never) != (now.returns == Returns::Never);
        let could_gain = has_gaps && before.keeps != now.keeps
            || findings.hangs_on_return && before.returns != now.returns;
        is_other || could_gain || !now.keeps.includes(before.keeps)
    })
}
