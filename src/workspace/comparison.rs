//! Sets each pane beside the same pane of the earlier builds.

use std::sync::Arc;

use super::builds::Build;
use super::load::NOTHING_FOUND;
use super::{LoadState, NamedPane, Request, overview};
use crate::view::compare::{Coverage, Run, compared};
use crate::view::{Finding, Link, Pane, PaneId, Tone};

pub struct Compared {
    pub panes: Vec<NamedPane>,
    /// Why nothing that was asked for could be compared.
    pub refusal: Option<String>,
}

impl Build {
    fn pane(&self, id: PaneId) -> Option<Arc<dyn Pane>> {
        self.panes
            .iter()
            .find(|(other, _)| *other == id)
            .map(|(_, pane)| pane.clone())
    }

    fn lists_offenders(&self) -> bool {
        let is_warnings = |source: &super::Source| source.formats.contains(&"frame-warnings");
        self.sources.iter().any(is_warnings)
            && self
                .pane(PaneId::Frames)
                .is_some_and(|pane| pane.view(0).comparing.coverage == Coverage::Offenders)
    }

    /// What it is instead, for a build that lacks what another has.
    fn formats(&self) -> Vec<&'static str> {
        let mut formats: Vec<_> = self
            .sources
            .iter()
            .flat_map(|source| source.formats.clone())
            .collect();
        formats.retain(|format| *format != "settings");
        formats.sort_unstable();
        formats.dedup();
        formats
    }
}

/// The present build is the last.
pub fn compare(request: &Request, builds: &mut [Build]) -> Compared {
    // Beside a log with warnings, one without any is a result and no mistake.
    let is_of_warnings = builds.iter().any(Build::lists_offenders);
    for source in builds
        .iter_mut()
        .flat_map(|build| Arc::make_mut(&mut build.sources))
        .filter(|_| is_of_warnings)
    {
        if source.named
            && matches!(&source.status, LoadState::PassedOver(reason) if reason == NOTHING_FOUND)
        {
            source.status = LoadState::Loaded;
        }
    }
    let Some((present, earlier)) = builds.split_last() else {
        return Compared {
            panes: Vec::new(),
            refusal: None,
        };
    };
    let compare =
        |id: PaneId, pane_of: &dyn Fn(&Build) -> Option<Arc<dyn Pane>>, own: Arc<dyn Pane>| {
            let runs: Vec<Run> = earlier
                .iter()
                .filter_map(|build| {
                    Some(Run {
                        label: build.label.clone(),
                        pane: pane_of(build)?,
                    })
                })
                .collect();
            let emptiness = |index: usize| {
                let formats = builds[index].formats();
                let is_quiet_log = id == PaneId::Frames
                    && is_of_warnings
                    && formats.iter().all(|it| it.ends_with("-report"));
                (!formats.is_empty() && !is_quiet_log).then(|| {
                    format!(
                        "holds nothing for {}, only {}",
                        id.title(),
                        formats.join(", ")
                    )
                })
            };
            compared(
                id,
                Run {
                    label: present.label.clone(),
                    pane: own,
                },
                &runs,
                emptiness,
            )
        };
    let (mut panes, mut findings, mut reasons) = (present.panes.clone(), Vec::new(), Vec::new());
    let mut has_compared = false;
    for (id, pane) in panes
        .iter_mut()
        .filter(|(id, _)| !earlier.is_empty() && request.only.is_none_or(|only| only == *id))
    {
        if builds
            .iter()
            .filter_map(|build| build.pane(*id))
            .all(|pane| pane.how_to_fill().is_some())
        {
            continue;
        }
        match compare(*id, &|build| build.pane(*id), pane.clone()) {
            Ok(compared) => (*pane, has_compared) = (compared, true),
            Err(reason) => {
                findings.push(Finding::new(
                    Tone::Warning,
                    format!("Not compared: {reason}"),
                    Link::to(*id, ""),
                ));
                reasons.push(reason);
            }
        }
    }
    let mut overview = overview::pane(&present.sources, &present.panes, &panes, findings);
    if !earlier.is_empty() {
        let of_build = |build: &Build| {
            Some(overview::pane(
                &build.sources,
                &build.panes,
                &[],
                Vec::new(),
            ))
        };
        overview = compare(PaneId::Overview, &of_build, overview.clone()).unwrap_or(overview);
    }
    panes.insert(0, (PaneId::Overview, overview));
    let refusal = (!has_compared && !reasons.is_empty())
        .then(|| format!("cannot compare: {}", reasons.join("; ")));
    Compared { panes, refusal }
}
