//! A loop as it is shown: one row with its verdict and the reason for it.

use rustc_hash::FxHashSet;

use super::advice::{self, Advice};
use super::loop_advice::{LOOP_ADVICE, NO_REASON};
use super::set::{Copies, FunctionId, LoopRemarks, RemarkId, RemarkSet, is_in_rusts_library};
use crate::llvm::remarks::RemarkKind;
use crate::symbols::{Name, Position, is_library_path};

/// The second run of the vectorizer, as at a link, says this of the loops that the first made.
pub const MAYBE_VECTORIZED: &str = "or the loop has already been vectorized";
/// The words in front of a reason, which only repeat the verdict.
const VERDICT_WORDS: [&str; 3] = [
    "loop not vectorized: ",
    "not vectorized: ",
    "not vectorized, ",
];
/// The verdicts that give no reason start so.
const BARE_VERDICTS: [&str; 4] = [
    "loop not vectorized",
    "couldn't vectorize loop",
    "interleaved loop",
    "the cost-model indicates that interleaving",
];

/// What became of a loop, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// The baseline vectorized it, and the present build does not speak of it.
    Unreported,
    NotVectorized,
    /// It stays scalar, and several iterations run side by side.
    Interleaved,
    /// Some of its copies are vectorized.
    Partly,
    Vectorized,
}

impl Verdict {
    /// Its name in JSON and CSV, which is part of the command-line contract.
    pub fn code(self) -> &'static str {
        match self {
            Verdict::Unreported => "not-reported",
            Verdict::NotVectorized => "not-vectorized",
            Verdict::Interleaved => "interleaved",
            Verdict::Partly => "partly-vectorized",
            Verdict::Vectorized => "vectorized",
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Verdict::Unreported => "not reported",
            Verdict::NotVectorized => "not vectorized",
            Verdict::Interleaved => "only interleaved",
            Verdict::Partly => "partly vectorized",
            Verdict::Vectorized => "vectorized",
        }
    }

    fn of(copies: Copies) -> Self {
        if copies.vectorized > 0 && copies.scalar > 0 {
            Verdict::Partly
        } else if copies.vectorized > 0 {
            Verdict::Vectorized
        } else if copies.interleaved > 0 {
            Verdict::Interleaved
        } else {
            Verdict::NotVectorized
        }
    }
}

/// A loop of one function.
#[derive(Clone)]
pub struct Loop {
    pub function: Option<FunctionId>,
    pub name: Option<Name>,
    pub position: Option<Position>,
    /// Its position or, if that is in a library and one of its reasons is in the project's code, that reason's.
    pub nearest_position: Option<Position>,
    pub verdict: Verdict,
    pub copies: Copies,
    /// Each once, in the order in which they were made.
    pub remarks: Vec<RemarkId>,
    /// The remark that says best why it stays scalar, or else how it was vectorized.
    pub main_remark: Option<RemarkId>,
    pub advice: Option<&'static Advice>,
    pub hotness: Option<u64>,
    /// The baseline vectorized it, and the present build does not.
    pub is_lost: bool,
    /// It is scalar and seems new, but nothing tells it from a loop that the baseline vectorized.
    pub may_be_lost: bool,
}

impl Loop {
    /// The loops of the source. What vectorizing left of one, such as its scalar remainder, is none.
    pub fn all_of(set: &RemarkSet) -> Vec<Loop> {
        let line_of = |read: &LoopRemarks| {
            let place = read.key.place?;
            Some((read.key.function, place.file, place.line))
        };
        let mut transformed = FxHashSet::default();
        for read in &set.loops {
            if read.copies.vectorized + read.copies.interleaved > 0 {
                transformed.extend(line_of(read));
            }
        }
        let mut loops = Vec::new();
        for read in &set.loops {
            let is_leftover = line_of(read).is_some_and(|line| transformed.contains(&line))
                && read
                    .remarks
                    .iter()
                    .all(|&id| set.message(id).contains(MAYBE_VECTORIZED));
            if !is_leftover {
                loops.push(Loop::new(set, read));
            }
        }
        loops
    }

    fn new(set: &RemarkSet, read: &LoopRemarks) -> Self {
        let mut seen = FxHashSet::default();
        let mut remarks = read.remarks.clone();
        remarks.retain(|&id| seen.insert(id));
        let mut one = Loop {
            function: read.key.function,
            name: set.name(read.key.function).cloned(),
            position: read.key.place.map(|place| set.position(place)),
            nearest_position: None,
            verdict: Verdict::of(read.copies),
            copies: read.copies,
            hotness: remarks
                .iter()
                .filter_map(|&id| set.remarks[id].hotness)
                .max(),
            remarks,
            main_remark: None,
            advice: None,
            is_lost: false,
            may_be_lost: false,
        };
        one.choose_main_remark(set);
        let remarks = one.main_remark.iter().chain(&one.remarks);
        let of_reasons = remarks.filter_map(|&id| set.position_of(id));
        let mut positions = one.position.clone().into_iter().chain(of_reasons);
        let in_project = positions.find(|at| !is_library_path(&at.file));
        one.nearest_position = in_project.or_else(|| one.position.clone());
        one
    }

    fn choose_main_remark(&mut self, set: &RemarkSet) {
        let kind = |id: RemarkId| set.remarks[id].key.kind;
        let mut remarks = self.remarks.iter().copied();
        if self.verdict == Verdict::Vectorized {
            self.main_remark = remarks.find(|&id| kind(id) == Some(RemarkKind::Passed));
            return;
        }
        let reasons = remarks.filter(|&id| {
            !matches!(kind(id), Some(RemarkKind::Passed | RemarkKind::Failure))
                && gives_reason(set.message(id))
        });
        let advice_index = |id| advice::index_in(LOOP_ADVICE, set.message(id));
        self.main_remark = reasons.min_by_key(|&id| advice_index(id).unwrap_or(usize::MAX));
        self.advice = match self.main_remark {
            Some(id) => advice_index(id).map(|index| &LOOP_ADVICE[index]),
            None => Some(&NO_REASON),
        };
    }

    /// How many copies of it the vectorizer looked at. It is unknown for a loop that has only an analysis.
    pub fn copy_count(&self) -> Option<u64> {
        Some(self.copies.vectorized + self.copies.scalar).filter(|&count| count > 0)
    }

    /// What to try, in the language that it is written in.
    pub fn remedy(&self) -> Option<&'static str> {
        Some(self.advice?.remedy_at(self.position.as_ref()))
    }

    /// Whether its position is one that all of Rust's loops over some kind of iterator share.
    pub fn has_shared_position(&self) -> bool {
        let position = self.position.as_ref();
        position.is_some_and(|at| is_in_rusts_library(&at.file))
    }

    /// Whether some of it stays scalar.
    pub fn is_missed(&self) -> bool {
        self.verdict != Verdict::Vectorized
    }

    /// In a few words, why it stays scalar or how it was vectorized.
    pub fn outcome(&self, set: &RemarkSet) -> String {
        if let Some(advice) = self.advice {
            return advice.title.to_owned();
        }
        let Some(id) = self.main_remark else {
            return self.verdict.words().to_owned();
        };
        let message = set.message(id);
        if self.is_missed() {
            return first_line(without_verdict(message)).to_owned();
        }
        // These are `vectorized loop (vectorization width: 4, interleaved count: 2)` and `loop vectorized using ...`.
        let how = message.split_once('(').or(message.split_once(" using "));
        let how = how.map_or(message, |(_, how)| how.trim_end_matches(')'));
        how.replace("vectorization width:", "width")
            .replace(" count:", "")
    }
}

fn first_line(message: &str) -> &str {
    message.lines().next().unwrap_or_default()
}

/// Whether a message says more than that the loop is not vectorized.
pub fn gives_reason(message: &str) -> bool {
    let is_bare = BARE_VERDICTS.iter().any(|start| message.starts_with(start));
    !is_bare || without_verdict(message) != message
}

/// The reason in a message, without the words in front that repeat the verdict.
pub fn without_verdict(message: &str) -> &str {
    let mut reasons = VERDICT_WORDS
        .iter()
        .filter_map(|words| message.strip_prefix(words));
    reasons.next().unwrap_or(message)
}
