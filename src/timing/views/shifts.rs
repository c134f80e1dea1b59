//! The words on which time of the headers moved since the baseline, and which went.

use crate::timing::header_shifts::{HeaderShifts, Shift};
use crate::timing::report_kind::seconds;
use crate::timing::subject::{OtherBuild, Timing};
use crate::timing::timer_names::is_header;
use crate::timing::tree::TimerTree;
use crate::view::format;

/// A part of a shift that is less than this fraction of the whole is left out of its brief form.
const LEAST_MENTIONED: f64 = 0.1;

/// The shifts of a comparison in which both builds have traces of headers.
pub fn shifts(timing: &Timing) -> Option<HeaderShifts> {
    let other_build = timing.other_build.as_ref()?;
    let has_headers = |tree: &TimerTree| tree.timers.ids().any(|timer| is_header(tree.name(timer)));
    let mut roots = timing.roots.iter();
    let own = roots.find(|root| root.is_trace() && has_headers(&root.tree))?;
    match other_build {
        OtherBuild::Baseline(baseline) => {
            let scope = baseline.whole_build.narrowed_like(&timing.scope);
            Some(HeaderShifts::between(
                &scope.report_of_kind(&own.kind)?.tree,
                &own.tree,
            ))
        }
        OtherBuild::Present(scope) => Some(HeaderShifts::between(
            &own.tree,
            &scope.report_of_kind(&own.kind)?.tree,
        )),
    }
}

pub fn ticks_text(ticks: u64) -> String {
    format::seconds(seconds(ticks))
}

/// A sentence on the whole build.
pub fn total_text(total: Shift) -> String {
    format!(
        "Of the baseline's time in headers, about {} went and {} only moved to other includers; {} is new.",
        ticks_text(total.went),
        ticks_text(total.moved_away),
        ticks_text(total.came)
    )
}

/// The parts of a shift that are not nothing, each with its word, the largest first.
pub fn parts(shift: Shift) -> Vec<(u64, &'static str)> {
    let mut parts = vec![
        (shift.went, "went"),
        (shift.moved_away, "moved away"),
        (shift.moved_here, "moved here"),
        (shift.came, "new"),
    ];
    parts.retain(|&(time, _)| time > 0);
    parts.sort_by(|left, right| right.cmp(left));
    parts
}

/// Words such as `1.20 s moved away, 310.0 ms went`.
pub fn brief(shift: Shift) -> String {
    let parts = parts(shift);
    let whole: f64 = parts.iter().map(|&(time, _)| time as f64).sum();
    let large = parts
        .iter()
        .filter(|(time, _)| *time as f64 >= LEAST_MENTIONED * whole);
    let words = large.map(|&(time, word)| format!("{} {word}", ticks_text(time)));
    Vec::from_iter(words).join(", ")
}
