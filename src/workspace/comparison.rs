//! Sets each pane beside the same pane of the older builds, and makes the Overview.

use std::sync::Arc;

use super::builds::Build;
use super::doubts;
use super::overview::{self, OVERVIEW, Uncompared};
use super::request::Request;
use super::source::{LoadState, PassedOver, SourceFormat};
use crate::error::{Error, Result};
use crate::loading::Purpose;
use crate::view::compare::{ComparedPane, Coverage, Run};
use crate::view::{NamedPane, Pane, PaneId};

/// The panes that the user sees: the Overview, and then each subject, beside its baseline where there is one.
#[derive(Default)]
pub struct ShownPanes {
    pub panes: Vec<NamedPane>,
    /// Why nothing that was asked for could be compared.
    pub refusal: Option<Error>,
    /// Why no check of these panes can pass.
    pub doubts: Vec<String>,
}

/// The present build is the last of `builds`.
pub fn compare(request: &Request, builds: &mut [Build]) -> ShownPanes {
    let offenders_pane = builds.iter().find_map(pane_of_offenders);
    if offenders_pane.is_some() {
        accept_logs_without_warnings(builds);
    }
    let Some((present, older)) = builds.split_last() else {
        return ShownPanes::default();
    };
    let series = Series {
        older,
        present,
        offenders_pane,
    };
    let mut panes = present.panes.clone();
    let mut uncompared = Vec::new();
    let mut has_compared = false;
    for NamedPane { id, pane } in &mut panes {
        let is_asked_for = request.only.is_none_or(|only| only == *id);
        if older.is_empty() || !is_asked_for || series.is_empty_in_every_build(*id) {
            continue;
        }
        match series.compare_subject(*id, pane.clone()) {
            Ok(compared) => {
                *pane = compared;
                has_compared = true;
            }
            Err(reason) => uncompared.push(Uncompared { pane: *id, reason }),
        }
    }
    let mut refusal = None;
    if !has_compared && !uncompared.is_empty() {
        let reasons: Vec<_> = uncompared
            .iter()
            .map(|one| one.reason.to_string())
            .collect();
        refusal = Some(Error::new(format!(
            "cannot compare: {}",
            reasons.join("; ")
        )));
    }
    let overview = NamedPane {
        id: OVERVIEW,
        pane: series.overview(&panes, uncompared),
    };
    panes.insert(0, overview);
    ShownPanes {
        panes,
        refusal,
        doubts: doubts::of(request, builds, offenders_pane),
    }
}

/// The pane that this build fills from warnings, which list only the offenders.
fn pane_of_offenders(build: &Build) -> Option<PaneId> {
    let mut sources = build.sources.iter();
    let id = sources
        .find(|source| source.serves(Purpose::Warnings))?
        .pane?;
    let pane = NamedPane::find(&build.panes, id)?;
    let coverage = pane.view(pane.first_view()).comparing.coverage;
    (coverage == Coverage::Offenders).then_some(id)
}

/// Beside a log with warnings, one without any is a result and no mistake.
fn accept_logs_without_warnings(builds: &mut [Build]) {
    for build in builds {
        for source in Arc::make_mut(&mut build.sources) {
            let is_quiet = matches!(
                source.state,
                LoadState::PassedOver(PassedOver::NothingFound)
            );
            if source.named && is_quiet {
                source.state = LoadState::Loaded;
            }
        }
    }
}

/// The builds to compare.
struct Series<'a> {
    /// The oldest first, and the baseline last.
    older: &'a [Build],
    present: &'a Build,
    /// The pane that some build fills from warnings.
    offenders_pane: Option<PaneId>,
}

impl Series<'_> {
    fn builds(&self) -> impl Iterator<Item = &Build> {
        self.older.iter().chain([self.present])
    }

    fn is_empty_in_every_build(&self, id: PaneId) -> bool {
        self.builds()
            .filter_map(|build| NamedPane::find(&build.panes, id))
            .all(|pane| pane.is_empty())
    }

    fn compare_subject(&self, id: PaneId, present: Arc<dyn Pane>) -> Result<Arc<dyn Pane>> {
        let older = self.older.iter().filter_map(|build| {
            let pane = NamedPane::find(&build.panes, id)?;
            Some(run(build, pane.clone()))
        });
        let compared = ComparedPane::new(id, run(self.present, present), older.collect())?;
        for (build, run) in self.builds().zip(compared.runs()) {
            if run.pane.is_empty() {
                self.check_emptiness(id, build)?;
            }
        }
        Ok(Arc::new(compared))
    }

    /// Fails if `build` has nothing for this pane because it holds other things, since that is a mistake of the user's.
    fn check_emptiness(&self, id: PaneId, build: &Build) -> Result<()> {
        let formats = output_formats(build);
        let is_among_warnings =
            |format: &SourceFormat| format.purpose == Purpose::ReportAmongWarnings;
        let is_quiet_log = self.offenders_pane == Some(id) && formats.iter().all(is_among_warnings);
        if formats.is_empty() || is_quiet_log {
            return Ok(());
        }
        let names: Vec<&str> = formats.iter().map(|format| format.name).collect();
        Err(Error::new(format!(
            "{} holds nothing for {}, only {}",
            build.label,
            id.title,
            names.join(", ")
        )))
    }

    /// The Overview's list of functions and its list of sources are compared like any other view.
    fn overview(&self, shown: &[NamedPane], uncompared: Vec<Uncompared>) -> Arc<dyn Pane> {
        let present = overview::pane(
            &self.present.sources,
            &self.present.panes,
            shown,
            uncompared,
        );
        if self.older.is_empty() {
            return present;
        }
        let older = self.older.iter().map(|build| {
            let pane = overview::pane(&build.sources, &build.panes, &[], Vec::new());
            run(build, pane)
        });
        match ComparedPane::new(
            OVERVIEW,
            run(self.present, present.clone()),
            older.collect(),
        ) {
            Ok(compared) => Arc::new(compared),
            Err(_) => present,
        }
    }
}

fn run(build: &Build, pane: Arc<dyn Pane>) -> Run {
    Run {
        label: build.label.clone(),
        pane,
    }
}

/// The formats of compiler output that a build holds, each once, by name.
fn output_formats(build: &Build) -> Vec<SourceFormat> {
    let all = build.sources.iter().flat_map(|source| &source.formats);
    let mut formats: Vec<SourceFormat> = all.copied().collect();
    formats.retain(|format| format.purpose.tells_of_build());
    formats.sort_unstable_by_key(|format| format.name);
    formats.dedup();
    formats
}
