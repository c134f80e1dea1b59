//! The card and the lines of Remarks on the Overview, and the totals of its JSON.

use super::cells;
use crate::llvm::remarks::RemarkKind;
use crate::remarks::loops::Verdict;
use crate::remarks::pane::{ALL_VIEW, LOOPS_VIEW, PANE, PASSES_VIEW};
use crate::remarks::set::CountedRemark;
use crate::remarks::subject::{Baseline, Item, LoopId, Ranking, Remarks};
use crate::view::format::{count, counted};
use crate::view::{Fact, Finding, Headline, Kind, Link, Tone, Value};

fn count_of_kind(remarks: &Remarks, kind: RemarkKind) -> u64 {
    let is_of_kind = |remark: &&CountedRemark| remark.key.kind == Some(kind);
    let of_kind = remarks.set.remarks.iter().filter(is_of_kind);
    of_kind.map(|remark| remark.count).sum()
}

pub fn facts(remarks: &Remarks) -> Vec<Fact> {
    let loops = remarks
        .loops
        .iter()
        .filter(|one| one.verdict != Verdict::Unreported);
    let scalar = loops.clone().filter(|one| one.is_missed()).count();
    let lost = remarks.loops.iter().filter(|one| one.is_lost).count();
    let ranked_by = match remarks.ranking() {
        Ranking::Hotness => "hotness".into(),
        Ranking::Samples => "samples".into(),
        Ranking::Plain => Value::Unknown,
    };
    vec![
        ("total", remarks.set.total().into()),
        ("passed", count_of_kind(remarks, RemarkKind::Passed).into()),
        ("missed", count_of_kind(remarks, RemarkKind::Missed).into()),
        (
            "failures",
            count_of_kind(remarks, RemarkKind::Failure).into(),
        ),
        ("vectorized_loops", (loops.count() - scalar).into()),
        ("scalar_loops", scalar.into()),
        (
            "lost_loops",
            (remarks.baseline == Baseline::WithLoops)
                .then_some(lost)
                .into(),
        ),
        ("ranked_by", ranked_by),
    ]
}

/// How many loops were vectorized or, where none is reported, how many remarks there are.
pub fn headline(remarks: &Remarks) -> Headline {
    if remarks.loops.is_empty() {
        let of_kind = |kind| count_of_kind(remarks, kind);
        return Headline::new("remarks", Kind::Count, remarks.set.total(), "remarks")
            .share("passed", of_kind(RemarkKind::Passed), Tone::Good)
            .share("missed", of_kind(RemarkKind::Missed), Tone::Warning)
            .share("analysis", of_kind(RemarkKind::Analysis), Tone::Faint);
    }
    let mut vectorized = 0;
    let mut lost = 0;
    let mut scalar = 0;
    for one in &remarks.loops {
        if one.is_lost {
            lost += 1;
        } else if one.is_missed() {
            scalar += 1;
        } else {
            vectorized += 1;
        }
    }
    let caption = format!("of {} vectorized", count(remarks.loops.len() as u64));
    let headline = Headline::new("vectorized", Kind::Count, vectorized, caption)
        .share("vectorized", vectorized, Tone::Good)
        .share("lost", lost, Tone::Bad)
        .share("scalar", scalar, Tone::Warning);
    // Without a profile or a baseline, the first loops are merely those of the first file.
    if remarks.ranking() == Ranking::Plain && remarks.baseline != Baseline::WithLoops {
        return headline.with_rows_of(PASSES_VIEW);
    }
    headline
}

pub fn findings(remarks: &Remarks) -> Vec<Finding> {
    let mut findings = Vec::new();
    findings.extend(on_pragmas(remarks));
    findings.extend(on_loops(remarks));
    if findings.is_empty() {
        let total = counted(remarks.set.total(), "remark");
        let missed = count(count_of_kind(remarks, RemarkKind::Missed));
        let text = format!("{total}, of which {missed} missed; none is on vectorizing a loop");
        findings.push(Finding::new(
            Tone::Plain,
            text,
            Link::to_view(PANE, PASSES_VIEW),
        ));
    }
    findings
}

fn on_pragmas(remarks: &Remarks) -> Option<Finding> {
    let all = remarks.set.remarks.entries();
    let mut failures = all.filter(|(_, remark)| remark.key.kind == Some(RemarkKind::Failure));
    let (first, _) = failures.next()?;
    let mut text = format!("{} not obeyed", counted(1 + failures.count(), "pragma"));
    if let Some(position) = remarks.set.position_of(first) {
        text += &format!(", first at {}", position.brief());
    }
    let link = Link::to_row(PANE, ALL_VIEW, cells::key(remarks, Item::Remark(first)));
    Some(Finding::new(Tone::Warning, text, link))
}

fn on_loops(remarks: &Remarks) -> Option<Finding> {
    if remarks.loops.is_empty() {
        return None;
    }
    let total = counted(remarks.loops.len(), "loop");
    let missed: Vec<LoopId> = remarks
        .loops
        .ids()
        .filter(|&id| remarks.loops[id].is_missed())
        .collect();
    let Some(&first) = missed.first() else {
        let text = format!("{total} vectorized, none missed");
        let link = Link::to_view(PANE, LOOPS_VIEW);
        return Some(Finding::new(Tone::Good, text, link));
    };
    let one = &remarks.loops[first];
    let place = match (&one.name, &one.position) {
        (Some(name), _) => name.brief(),
        (None, Some(position)) => position.brief(),
        (None, None) => "one".to_owned(),
    };
    // Most loops of any program are scalar, so only a hot one is worth a warning.
    let (tone, which) = match remarks.ranking() {
        Ranking::Plain => (Tone::Plain, "such as in"),
        Ranking::Hotness | Ranking::Samples => (Tone::Warning, "the hottest in"),
    };
    let outcome = one.outcome(&remarks.set);
    let text = format!(
        "{} of {total} not vectorized, {which} {place}: {outcome}",
        count(missed.len() as u64)
    );
    let link = Link::to_row(PANE, LOOPS_VIEW, cells::key(remarks, Item::Loop(first)));
    Some(Finding::new(tone, text, link))
}
