//! How the times of two builds are made comparable.

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::timing::report::TimeReport;
use crate::timing::report_kind::Clock;
use crate::timing::subject::{OtherBuild, Timing};
use crate::view::{Aligned, Subject};

/// The present build with its baseline, which is the last of `older`.
pub fn beside(present: &Timing, older: &[Arc<Timing>]) -> Option<Timing> {
    let mut timing = prefer_cpu_time(present, older).unwrap_or_else(|| present.clone());
    timing.other_build = Some(OtherBuild::Baseline(older.last()?.clone()));
    Some(timing)
}

/// The present build in CPU time, if every build has that and the user chose no clock. CPU time varies less with what
/// else the machine was doing.
fn prefer_cpu_time(present: &Timing, older: &[Arc<Timing>]) -> Option<Timing> {
    let all_have_cpu_time = present.whole_build.has_cpu_time()
        && older.iter().all(|build| build.whole_build.has_cpu_time());
    if present.is_clock_chosen || !all_have_cpu_time {
        return None;
    }
    Some(present.with_clock(Clock::Cpu))
}

/// Makes the older build comparable with the present one. `label` names the older build.
pub fn align(older: &Timing, present: &Timing, label: &str) -> Result<Aligned<Timing>> {
    let mut aligned = align_timers(older, present, label)?;
    if let Some(steps) = older.steps.without_fresh_of(&present.steps) {
        let subject = aligned.subject.get_or_insert_with(|| older.clone());
        subject.steps = Arc::new(steps);
    }
    Ok(aligned)
}

/// Gives the older build the present one's settings, and a root for each present one, so that their rows stand in the
/// same places.
fn align_timers(older: &Timing, present: &Timing, label: &str) -> Result<Aligned<Timing>> {
    let older_build = &older.whole_build;
    let are_both_filled = !older.is_empty() && !present.is_empty();
    if are_both_filled && older.has_only_steps() != present.has_only_steps() {
        return align_steps_alone(older, present, label);
    }
    if older_build.reports.is_empty() || present.roots.is_empty() {
        return Ok(Aligned::unchanged());
    }
    let lacking: Vec<_> = present
        .roots
        .iter()
        .filter(|root| older_build.report_of_kind(&root.kind).is_none())
        .collect();
    if lacking.len() == present.roots.len() {
        return Err(Error::new(format!(
            "{label} holds {}, and this build {}",
            describe(older_build.roots(present.clock)),
            describe(lacking)
        )));
    }
    let mut caveat = None;
    if !lacking.is_empty() {
        let kinds = describe(lacking);
        caveat = Some(format!(
            "{label} has no {kinds}, so those rows count as added."
        ));
    }

    let scope = older_build.narrowed_like(&present.scope);
    let counterpart = |root: &Arc<TimeReport>| match scope.report_of_kind(&root.kind) {
        Some(report) => report.clone(),
        None => Arc::new(root.blank()),
    };
    let aligned = Timing {
        whole_build: older_build.clone(),
        roots: present.roots.iter().map(counterpart).collect(),
        scope,
        steps: older.steps.clone(),
        other_build: Some(OtherBuild::Present(present.scope.clone())),
        ..present.clone()
    };
    Ok(Aligned {
        subject: Some(aligned),
        caveat,
    })
}

/// Whether the baseline has a compiler's timers, and the present build only steps.
pub fn has_lost_timers(present: &Timing) -> bool {
    let Some(OtherBuild::Baseline(baseline)) = &present.other_build else {
        return false;
    };
    present.has_only_steps() && !baseline.whole_build.reports.is_empty()
}

/// For two builds of which one has no compiler's timers.
fn align_steps_alone(older: &Timing, present: &Timing, label: &str) -> Result<Aligned<Timing>> {
    let contents = |timing: &Timing| {
        if timing.has_only_steps() {
            "only the steps of a build system".to_owned()
        } else {
            describe(timing.whole_build.roots(present.clock))
        }
    };
    let difference = format!(
        "{label} holds {}, and this build {}",
        contents(older),
        contents(present)
    );
    if !older.has_steps() || !present.has_steps() {
        return Err(Error::new(difference));
    }
    Ok(Aligned {
        subject: None,
        caveat: Some(format!("{difference}, so only Steps can be compared.")),
    })
}

/// A phrase such as `CPU time from GCC and wall time from rustc`.
fn describe<'a>(reports: impl IntoIterator<Item = &'a Arc<TimeReport>>) -> String {
    let kinds = reports.into_iter().map(|report| report.kind.describe());
    kinds.collect::<Vec<_>>().join(" and ")
}
