//! Tells the pass and the kind of a remark from its words, since opt, llc and linkers print neither.

use super::llvm_loops::PASS as VECTORIZER;
use crate::llvm::remarks::RemarkKind;

const PASSED: Option<RemarkKind> = Some(RemarkKind::Passed);
const MISSED: Option<RemarkKind> = Some(RemarkKind::Missed);
const ANALYSIS: Option<RemarkKind> = Some(RemarkKind::Analysis);

/// Words that only one pass uses.
pub struct Wording {
    phrase: &'static str,
    pub pass: &'static str,
    /// `None` if the pass uses them in remarks of several kinds.
    pub kind: Option<RemarkKind>,
}

const fn wording(phrase: &'static str, pass: &'static str, kind: Option<RemarkKind>) -> Wording {
    Wording { phrase, pass, kind }
}

/// The first that fits holds.
const WORDINGS: &[Wording] = &[
    wording(": vectorization is explicitly disabled", VECTORIZER, MISSED),
    wording(": only vectorizing loops that", VECTORIZER, MISSED),
    wording("loop not vectorized: ", VECTORIZER, ANALYSIS),
    wording("loop not vectorized", VECTORIZER, MISSED),
    wording("vectorized loop (", VECTORIZER, PASSED),
    wording("interleaved loop (", VECTORIZER, PASSED),
    wording("the cost-model indicates ", VECTORIZER, None),
    wording("not inlined into ", "inline", MISSED),
    wording("not be inlined into ", "inline", MISSED),
    wording("' inlined into '", "inline", PASSED),
    wording(" stack bytes in function", "prologepilog", ANALYSIS),
    wording(" not eliminated", "gvn", MISSED),
    wording(" eliminated in favor of ", "gvn", PASSED),
    wording("load eliminated by PRE", "gvn", PASSED),
    wording(" load with loop-invariant address", "licm", MISSED),
    wording("hoisting ", "licm", PASSED),
    wording("sinking ", "licm", PASSED),
    wording("unrolled loop ", "loop-unroll", PASSED),
    wording("advising against unrolling", "TTI", PASSED),
    wording("SLP vectorized with", "slp-vectorizer", PASSED),
    wording("Cannot SLP vectorize", "slp-vectorizer", MISSED),
    wording("possible but not beneficial", "slp-vectorizer", MISSED),
];

pub fn of(message: &str) -> Option<&'static Wording> {
    WORDINGS
        .iter()
        .find(|wording| message.contains(wording.phrase))
}
