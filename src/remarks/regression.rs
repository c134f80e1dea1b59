//! Finds the loops that the baseline vectorized and the present build does not.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::advice::is_rust;
use super::loops::{Loop, Verdict};
use super::set::Copies;
use super::subject::{Baseline, Gate, Remarks};
use crate::symbols::{Name, Position};
use crate::view::View;
use crate::view::compare::paired_top_rows;
use crate::view::format::counted;

/// So many lost loops are named, and the rest are counted.
const MOST_NAMED: usize = 10;

/// The present remarks with their lost loops marked. `loops_view` has a row for each loop of a subject, in order.
pub fn beside(
    present: &Arc<Remarks>,
    baseline: &Arc<Remarks>,
    loops_view: fn(&Arc<Remarks>) -> View,
) -> Remarks {
    let (now, before) = (&*present.loops, &*baseline.loops);
    if are_named_unlike(now, before) {
        let mut next = Remarks::clone(present);
        next.baseline = Baseline::NamedUnlike;
        return next;
    }
    let pairs = paired_top_rows(
        &Arc::new(loops_view(present)),
        &Arc::new(loops_view(baseline)),
    );
    let mut loops = now.to_vec();
    let mut is_new = vec![true; now.len()];
    let mut is_gone = vec![true; before.len()];
    let scalar_now = ScalarCopies::of(now);
    let scalar_before = ScalarCopies::of(before);
    for pair in pairs {
        let index = pair.present.index();
        let old = &before[pair.baseline.index()];
        is_new[index] = false;
        is_gone[pair.baseline.index()] = false;
        let one = &mut loops[index];
        let has_lost_copies = one.copies.vectorized < old.copies.vectorized;
        // Fewer copies alone only mean that less was inlined.
        let has_more_scalar_copies = scalar_now.at(&now[index]) > scalar_before.at(old);
        one.is_lost = has_lost_copies && (one.copies.vectorized == 0 || has_more_scalar_copies);
    }

    let vectorized = Vectorized::among(before);
    for (one, &is_new) in loops.iter_mut().zip(&is_new) {
        one.may_be_lost = is_new && one.is_missed() && vectorized.may_have_been(one);
    }

    let witness = Witness::new(now, &is_new);
    for (old, is_gone) in before.iter().zip(is_gone) {
        // It may have become one more copy of another loop's row.
        let may_be_copy = old.has_shared_position() && scalar_now.at(old) > scalar_before.at(old);
        if is_gone && old.copies.vectorized > 0 && (may_be_copy || !witness.shows_removal_of(old)) {
            loops.push(unreported(old));
        }
    }
    let mut next = Remarks::clone(present).with_loops(loops);
    next.baseline = if before.is_empty() {
        Baseline::WithoutLoops
    } else {
        Baseline::WithLoops
    };
    next
}

fn are_named_unlike(now: &[Loop], before: &[Loop]) -> bool {
    let has_names = |loops: &[Loop]| loops.iter().any(|one| one.name.is_some());
    !now.is_empty() && !before.is_empty() && has_names(now) != has_names(before)
}

/// The scalar copies at each position of each function. A loop in Rust's library or in a log has a row for each reason.
struct ScalarCopies<'a>(FxHashMap<(&'a Option<Name>, &'a Option<Position>), u64>);

impl<'a> ScalarCopies<'a> {
    fn of(loops: &'a [Loop]) -> Self {
        let mut by_position = FxHashMap::default();
        for one in loops {
            *by_position.entry((&one.name, &one.position)).or_default() += one.copies.scalar;
        }
        ScalarCopies(by_position)
    }

    fn at(&self, one: &'a Loop) -> u64 {
        let copies = self.0.get(&(&one.name, &one.position));
        copies.copied().unwrap_or(0)
    }
}

/// Where the baseline has vectorized loops that a new row may be mistaken for.
struct Vectorized<'a> {
    /// Loops are paired by their order within these, which one more loop upsets.
    groups: FxHashSet<(Option<&'a Name>, &'a str)>,
    /// rustc prints equal notes once, so one row in its library stands for any number of loops over iterators.
    has_rust_iterators: bool,
}

impl<'a> Vectorized<'a> {
    fn among(loops: &'a [Loop]) -> Self {
        let mut found = Vectorized {
            groups: FxHashSet::default(),
            has_rust_iterators: false,
        };
        for one in loops.iter().filter(|one| one.copies.vectorized > 0) {
            let Some(at) = &one.position else { continue };
            found.groups.insert((one.name.as_ref(), at.file_name()));
            found.has_rust_iterators |= one.has_shared_position();
        }
        found
    }

    fn may_have_been(&self, one: &Loop) -> bool {
        let Some(at) = &one.position else {
            return false;
        };
        let lacks_verdict = one.copy_count().is_none();
        self.groups.contains(&(one.name.as_ref(), at.file_name()))
            || (self.has_rust_iterators && is_rust(at) && lacks_verdict)
    }
}

/// What the present build shows of the loops that it has no row for.
struct Witness<'a> {
    /// A log of successes alone does not tell a loop that is gone from one that stays scalar.
    reports_misses: bool,
    files_with_loops: FxHashSet<&'a str>,
    /// The file and the column of each new scalar loop. It may be an old one that is now inlined elsewhere.
    new_misses: FxHashSet<(&'a str, u32)>,
}

impl<'a> Witness<'a> {
    fn new(loops: &'a [Loop], is_new: &[bool]) -> Self {
        let mut witness = Witness {
            reports_misses: loops.iter().any(Loop::is_missed),
            files_with_loops: FxHashSet::default(),
            new_misses: FxHashSet::default(),
        };
        for (one, &is_new) in loops.iter().zip(is_new) {
            let Some(at) = &one.position else { continue };
            witness.files_with_loops.insert(at.file_name());
            if is_new && one.is_missed() {
                witness.new_misses.insert((at.file_name(), at.column));
            }
        }
        witness
    }

    /// Whether the build would have spoken of this loop of the baseline, were it still there and scalar.
    fn shows_removal_of(&self, old: &Loop) -> bool {
        let Some(at) = &old.position else {
            return false;
        };
        self.reports_misses
            && self.files_with_loops.contains(at.file_name())
            && !self.new_misses.contains(&(at.file_name(), at.column))
    }
}

/// A row for a loop of the baseline. It keeps none of that build's ids.
fn unreported(old: &Loop) -> Loop {
    Loop {
        function: None,
        name: old.name.clone(),
        position: old.position.clone(),
        nearest_position: old.nearest_position.clone(),
        verdict: Verdict::Unreported,
        copies: Copies::NONE,
        remarks: Vec::new(),
        main_remark: None,
        advice: None,
        hotness: None,
        is_lost: true,
        may_be_lost: false,
    }
}

/// Why `--keep-vectorized` fails, if it does.
pub fn failed_checks(remarks: &Remarks) -> Vec<String> {
    if remarks.gate != Gate::On {
        return Vec::new();
    }
    let obstacle = match remarks.baseline {
        Baseline::WithLoops => None,
        Baseline::None | Baseline::WithoutLoops => Some("the baseline says nothing of any loop"),
        Baseline::NamedUnlike => {
            Some("only one build names its loops' functions, as records and .su files do")
        }
    };
    if let Some(obstacle) = obstacle {
        return vec![format!("{obstacle}, so --keep-vectorized cannot pass")];
    }
    let mut lost: Vec<&Loop> = remarks.loops.iter().filter(|one| one.is_lost).collect();
    lost.extend(remarks.loops.iter().filter(|one| one.may_be_lost));
    let named = lost.iter().take(MOST_NAMED);
    let mut failures: Vec<String> = named.map(|one| describe_loss(remarks, one)).collect();
    if lost.len() > MOST_NAMED {
        failures.push(format!(
            "and {}",
            counted(lost.len() - MOST_NAMED, "more loop")
        ));
    }
    failures
}

fn describe_loss(remarks: &Remarks, lost: &Loop) -> String {
    let mut text = "the loop".to_owned();
    if let Some(position) = &lost.position {
        text += &format!(" at {position}");
    }
    if let Some(name) = lost.name.as_ref().map(Name::brief) {
        text += &format!(" in {name}");
    }
    match lost.verdict {
        Verdict::Unreported => {
            format!("{text} was vectorized, and this build does not say that it still is")
        }
        _ if lost.may_be_lost => format!(
            "{text} is scalar, and may be one that the baseline vectorized: {}",
            lost.outcome(&remarks.set)
        ),
        _ => format!(
            "{text} is no longer vectorized: {}",
            lost.outcome(&remarks.set)
        ),
    }
}
