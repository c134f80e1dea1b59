//! Gathers the remarks that LLVM's vectorizer makes on one loop.
//!
//! An analysis is at the instruction that is in the way, so its position does not say which loop it is of. Only the
//! order does: `LoopVectorizePass::processLoop` gives all its reasons and then its verdict, before it turns to the next
//! loop. They are known by their words, which are all that a log of opt or a linker has.

use rustc_hash::FxHashMap;

use super::units::are_other_units;
use crate::llvm::remarks::RemarkKind;
use crate::remarks::loops::MAYBE_VECTORIZED;
use crate::remarks::set::{Copies, LoopKey, RemarkId, RemarkSet};

pub const PASS: &str = "loop-vectorize";
/// The pass that warns of a pragma that was not obeyed.
const WARNING_PASS: &str = "transform-warning";

const NOT_VECTORIZED: &str = "loop not vectorized";
const NOT_BENEFICIAL: &str = "the cost-model indicates that vectorization is not beneficial";

/// No more than this many remarks of other compiles wait for their verdicts. A log may have none.
const MOST_WAITING: usize = 256;

/// What one remark says of its loop.
#[derive(Clone, Copy)]
enum Step {
    /// It explains the verdict that follows.
    Analysis,
    Verdict(Copies),
    /// It is about a loop that may have had its verdict long before.
    Afterword(Copies),
}

/// The state of reading one file's remarks in order.
#[derive(Default)]
pub struct LoopCollector {
    /// The remarks are a linker's, where one loop may hold code of any source file.
    pub is_of_link: bool,
    /// The analyses that have had no verdict yet.
    waiting: Vec<RemarkId>,
    /// The latest loop at each place of each function, under its key without an analysis.
    latest: FxHashMap<LoopKey, LoopKey>,
}

impl LoopCollector {
    /// Takes the next remark, whatever its pass.
    pub fn add(&mut self, set: &mut RemarkSet, id: RemarkId) {
        // Where a pragma asks for vectorization, the analysis has no pass, so that it is always printed.
        if !matches!(set.pass(id), Some(PASS | WARNING_PASS | "")) {
            return;
        }
        match self.step_of(set, id) {
            None => {}
            Some(Step::Analysis) => self.waiting.push(id),
            Some(Step::Verdict(copies)) => self.end_loop(set, id, copies),
            Some(Step::Afterword(copies_if_new)) => {
                let key = set.loop_key(id, &[]);
                match self.latest.get(&key) {
                    Some(&known) => set.add_to_loop(known, Copies::NONE, &[id]),
                    None => set.add_to_loop(key, copies_if_new, &[id]),
                }
            }
        }
    }

    fn step_of(&self, set: &RemarkSet, id: RemarkId) -> Option<Step> {
        let message = set.message(id);
        if set.pass(id) != Some(PASS) && !message.starts_with(NOT_VECTORIZED) {
            return None;
        }
        if set.remarks[id].key.kind == Some(RemarkKind::Failure) {
            return Some(Step::Afterword(Copies::SCALAR));
        }
        if message.contains(MAYBE_VECTORIZED) {
            return Some(Step::Afterword(Copies::NONE));
        }
        if message.starts_with("vectorized ") {
            return Some(Step::Verdict(Copies::VECTORIZED));
        }
        if message.starts_with("interleaved loop") {
            return Some(Step::Verdict(Copies::INTERLEAVED));
        }
        // If neither pays, the word on interleaving is the last on the loop.
        let follows_cost = self.waiting.last().is_some_and(|&last| {
            set.message(last) == NOT_BENEFICIAL
                && set.remarks[last].key.place == set.remarks[id].key.place
        });
        let is_verdict = follows_cost || is_missed_verdict(message);
        if is_verdict {
            Some(Step::Verdict(Copies::SCALAR))
        } else {
            Some(Step::Analysis)
        }
    }

    fn end_loop(&mut self, set: &mut RemarkSet, verdict: RemarkId, copies: Copies) {
        let is_foreign = |&id: &RemarkId| is_of_other_compile(set, id, verdict);
        let has_foreign = self.waiting.iter().any(is_foreign);
        // A miss has some analysis, so in a unity build that one may be in another source file.
        let lacks_own = copies.scalar > 0 && self.waiting.iter().all(is_foreign);
        let takes_foreign = self.is_of_link || lacks_own;
        set.has_mixed_units |= has_foreign;

        let mut remarks = Vec::new();
        for id in std::mem::take(&mut self.waiting) {
            // What says "not vectorized" before "vectorized" is of a loop whose verdict was not asked for.
            let is_of_earlier_loop = copies.vectorized > 0
                && is_refusal(set.message(id))
                && set.remarks[id].key.place != set.remarks[verdict].key.place;
            if !takes_foreign && is_of_other_compile(set, id, verdict) {
                self.waiting.push(id);
            } else if is_of_earlier_loop {
                add_without_verdict(set, id);
            } else {
                remarks.push(id);
            }
        }
        if self.waiting.len() > MOST_WAITING {
            self.end_function(set);
        }
        let key = set.loop_key(verdict, &remarks);
        self.latest.insert(set.loop_key(verdict, &[]), key);
        remarks.push(verdict);
        set.add_to_loop(key, copies, &remarks);
    }

    /// Says that no verdict will come for the analyses so far.
    pub fn end_function(&mut self, set: &mut RemarkSet) {
        for id in self.waiting.drain(..) {
            if is_refusal(set.message(id)) {
                add_without_verdict(set, id);
            }
        }
    }
}

/// Whether the vectorizer gives up on a loop with this message, and says no more of it.
pub fn is_missed_verdict(message: &str) -> bool {
    let Some(rest) = message.strip_prefix(NOT_VECTORIZED) else {
        return false;
    };
    rest.is_empty()
        || rest.starts_with(" (")
        || rest.starts_with(": vectorization is explicitly disabled")
        || rest.starts_with(": only vectorizing loops that explicitly request it")
        || rest.starts_with(": Auto-vectorization of loops with")
}

fn is_refusal(message: &str) -> bool {
    message.starts_with(NOT_VECTORIZED) || message == NOT_BENEFICIAL
}

/// Makes a loop of an analysis alone. It has no copies, since a loop may have any number of analyses.
fn add_without_verdict(set: &mut RemarkSet, analysis: RemarkId) {
    set.add_to_loop(set.loop_key(analysis, &[]), Copies::NONE, &[analysis]);
}

/// Only a log mixes compiles, and its remarks on loops name no function.
fn is_of_other_compile(set: &RemarkSet, analysis: RemarkId, verdict: RemarkId) -> bool {
    let (analysis, verdict) = (set.remarks[analysis].key, set.remarks[verdict].key);
    match (analysis.place, verdict.place) {
        (Some(one), Some(other)) if verdict.function.is_none() => {
            are_other_units(&set.files[one.file], &set.files[other.file])
        }
        _ => false,
    }
}
