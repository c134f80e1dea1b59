//! Walks all functions, and walks again those whose callees turned out to be other than was assumed.

use std::cell::RefCell;

use rayon::prelude::*;

use super::findings::{Findings, Summaries, Summary};
use super::image::Image;
use super::results::{FunctionCode, Gap, GapKind, Site, Target};
use super::taken::Taken;
use super::walk::{Buffers, walk};
use super::{open_calls, order};
use crate::binary::functions::ObjectFunctionId;
use crate::binary::source::SourceLines;
use crate::id::IdVec;

/// After this many walks, a function that is a helper stays one.
const MOST_DOUBTS: u8 = 3;
const MOST_ROUNDS: usize = 40;
/// Fewer functions are not worth a thread of their own.
const SMALLEST_BATCH: usize = 16;

thread_local! {
    /// Each thread keeps its own from wave to wave, since growing them takes longer than most walks.
    static BUFFERS: RefCell<Buffers> = RefCell::default();
}

/// What is known of all functions so far.
struct Rounds<'i, 'a> {
    image: &'i Image<'i, 'a>,
    summaries: Summaries,
    findings: IdVec<ObjectFunctionId, Findings<'a>>,
    walks: IdVec<ObjectFunctionId, u8>,
}

/// What the walks of all functions have come to.
pub struct Walked<'a> {
    pub functions: IdVec<ObjectFunctionId, FunctionCode<'a>>,
    pub summaries: Summaries,
    pub taken: Taken,
}

pub fn analyse<'a>(image: &Image<'_, 'a>, lines: Option<&SourceLines>) -> Walked<'a> {
    let mut rounds = Rounds::new(image);
    let waves = order::waves(image);
    for _ in 0..MOST_ROUNDS {
        let mut has_walked = false;
        for wave in &waves {
            let due: Vec<_> = wave
                .iter()
                .copied()
                .filter(|&id| rounds.is_due(id))
                .collect();
            has_walked |= !due.is_empty();
            rounds.walk(&due);
        }
        if !has_walked {
            return rounds.finish(lines);
        }
    }
    for &id in waves.iter().flatten() {
        if rounds.is_due(id) {
            let gap = Gap {
                site: Site::start_of(id),
                kind: GapKind::TooComplex,
            };
            rounds.findings[id].code.gaps.insert(0, gap);
        }
    }
    rounds.finish(lines)
}

impl<'i, 'a> Rounds<'i, 'a> {
    fn new(image: &'i Image<'i, 'a>) -> Self {
        let extents = &image.extents;
        let mut summaries = Summaries::default();
        for extent in extents.iter() {
            summaries.push(if extent.never_returns {
                Summary::NEVER_RETURNS
            } else {
                Summary::default()
            });
        }
        Rounds {
            image,
            summaries,
            findings: extents.iter().map(|_| Findings::default()).collect(),
            walks: extents.iter().map(|_| 0).collect(),
        }
    }

    fn is_due(&self, id: ObjectFunctionId) -> bool {
        self.walks[id] == 0 || self.findings[id].is_stale(&self.summaries, self.image.machine)
    }

    /// Walks some functions side by side. None sees what another finds, so the result is the same on any number of cores.
    fn walk(&mut self, due: &[ObjectFunctionId]) {
        let (image, summaries) = (self.image, &self.summaries);
        let walked: Vec<Findings> = due
            .par_iter()
            .with_min_len(SMALLEST_BATCH)
            .map(|&id| BUFFERS.with_borrow_mut(|buffers| walk(image, summaries, id, buffers)))
            .collect();
        for (&id, findings) in due.iter().zip(walked) {
            if !image.extents[id].never_returns && !image.extents[id].is_cold {
                // Following a function's code is always right, so after several walks that choice is final.
                let stays_helper = self.summaries[id].is_helper && self.walks[id] >= MOST_DOUBTS;
                self.summaries[id] = findings.summary;
                self.summaries[id].is_helper |= stays_helper;
            }
            self.walks[id] += 1;
            self.findings[id] = findings;
        }
    }

    fn finish(mut self, lines: Option<&SourceLines>) -> Walked<'a> {
        // A cold part that is called after all is a function of its own.
        loop {
            let is_called = self.called();
            let is_due = |&id: &ObjectFunctionId| is_called[id] && self.walks[id] == 0;
            let cold_parts: Vec<_> = is_called.ids().filter(is_due).collect();
            if cold_parts.is_empty() {
                break;
            }
            self.walk(&cold_parts);
        }
        let taken = Taken::new(self.image, &self.findings);
        open_calls::resolve(self.image, &mut self.findings, &taken, lines);
        let is_called = self.called();
        let mut functions: IdVec<ObjectFunctionId, FunctionCode> = self
            .findings
            .into_iter()
            .map(|findings| findings.code)
            .collect();
        let mut is_followed: IdVec<ObjectFunctionId, bool> =
            functions.iter().map(|_| false).collect();
        for &followed in functions.iter().flat_map(|function| &function.followed) {
            is_followed[followed] = true;
        }
        for id in functions.ids() {
            let is_cold = self.image.extents[id].is_cold;
            let is_part = is_cold || (is_followed[id] && self.summaries[id].is_helper);
            let pointer = self.image.machine.pointer(self.image.extents[id].entry);
            functions[id].is_taken = taken.has_within(pointer);
            functions[id].is_fragment = is_part && !is_called[id];
        }
        Walked {
            functions,
            summaries: self.summaries,
            taken,
        }
    }

    /// Whether each function is the target of some call.
    fn called(&self) -> IdVec<ObjectFunctionId, bool> {
        let mut is_called: IdVec<ObjectFunctionId, bool> =
            self.walks.iter().map(|_| false).collect();
        for call in self
            .findings
            .iter()
            .flat_map(|findings| &findings.code.calls)
        {
            if let Target::Function(callee) = call.target {
                is_called[callee] = true;
            }
        }
        is_called
    }
}
