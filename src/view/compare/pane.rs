//! A pane whose every view is compared with older builds.

use std::any::Any;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use super::compare_views::compare_views;
use super::keys::{BASELINE, NOISE};
use super::side::BuildView;
use super::{finding, presentation, series};
use crate::error::{Error, Result};
use crate::lazy::Lazy;
use crate::view::{
    Aligned, Command, Fact, FileName, FileWriter, Finding, Headline, Link, Mark, Outcome, Pane,
    PaneId, Role, Value, View, ViewInfo, ViewLink,
};

/// One build's pane, with the name that the user knows the build by.
#[derive(Clone)]
pub struct Run {
    pub label: String,
    pub pane: Arc<dyn Pane>,
}

/// The present build's pane beside the same pane of older builds.
pub struct ComparedPane {
    id: PaneId,
    present: Run,
    /// The older builds as they were loaded, the baseline last.
    loaded: Vec<Run>,
    /// The same builds with the present one's settings.
    aligned: Vec<Run>,
    caveats: Vec<String>,
    built: Vec<Lazy<Arc<View>>>,
}

impl ComparedPane {
    /// The last of `older` is the baseline. The error says why one of them cannot be compared.
    pub fn new(id: PaneId, mut present: Run, older: Vec<Run>) -> Result<Self> {
        let panes: Vec<&dyn Pane> = older.iter().map(|run| &*run.pane).collect();
        if let Some(adjusted) = present.pane.beside(&panes) {
            present.pane = adjusted;
        }
        ComparedPane::aligning(id, present, older)
    }

    fn aligning(id: PaneId, present: Run, loaded: Vec<Run>) -> Result<Self> {
        let mut aligned = loaded.clone();
        let mut caveats = Vec::new();
        for run in &mut aligned {
            let Aligned { subject, caveat } = run.pane.align(&*present.pane, &run.label)?;
            caveats.extend(caveat);
            if let Some(pane) = subject {
                run.pane = pane;
            }
        }
        let built = present.pane.views().iter().map(|_| Lazy::new()).collect();
        Ok(ComparedPane {
            id,
            present,
            loaded,
            aligned,
            caveats,
            built,
        })
    }

    /// The older builds in order, and then the present one.
    pub fn runs(&self) -> impl Iterator<Item = &Run> {
        self.aligned.iter().chain([&self.present])
    }

    /// The present pane, unless it is empty; then all that there is to show is what the baseline had.
    fn fuller(&self) -> &dyn Pane {
        match self.aligned.last() {
            Some(baseline) if self.present.pane.is_empty() => &*baseline.pane,
            _ => &*self.present.pane,
        }
    }

    fn compare_view(&self, index: usize) -> View {
        let builds = self.runs().map(|run| BuildView {
            label: run.label.clone(),
            view: run.pane.view(index),
        });
        let comparison = Arc::new(compare_views(builds.collect()));
        presentation::view(&comparison, &self.caveats)
    }

    /// For each fact that varies by itself, how much it did among the older builds.
    fn noise_of_facts(&self, present: &[Fact], older: &[Vec<Fact>]) -> Vec<Fact> {
        let mut noise = Vec::new();
        for (key, value) in present {
            // A whole number is a count of samples, which is exact.
            if !self.noisy_facts().contains(key) || !matches!(value, Value::Real(_)) {
                continue;
            }
            let values: Vec<f64> = older
                .iter()
                .flatten()
                .filter(|(other_key, _)| other_key == key)
                .filter_map(|(_, value)| value.number())
                .collect();
            noise.push((*key, series::spread(&values).into()));
        }
        noise
    }
}

impl Pane for ComparedPane {
    fn views(&self) -> &[ViewInfo] {
        self.fuller().views()
    }

    fn view(&self, index: usize) -> Arc<View> {
        if self.views()[index].roles.contains(&Role::Uncompared) {
            return self.present.pane.view(index);
        }
        let compare = || Arc::new(self.compare_view(index));
        self.built[index].get_or_init(compare).clone()
    }

    fn first_view(&self) -> usize {
        self.fuller().first_view()
    }

    fn is_empty(&self) -> bool {
        self.fuller().is_empty()
    }

    fn how_to_fill(&self) -> &'static str {
        self.present.pane.how_to_fill()
    }

    fn facts(&self) -> Vec<Fact> {
        let mut facts = self.present.pane.facts();
        let mut older: Vec<_> = self.aligned.iter().map(|run| run.pane.facts()).collect();
        if older.len() > 1 {
            let noise = self.noise_of_facts(&facts, &older);
            facts.push((NOISE, Value::Record(noise)));
        }
        facts.push((BASELINE, Value::Record(older.pop().unwrap_or_default())));
        facts.push(("runs", self.runs().map(|run| run.label.clone()).collect()));
        facts
    }

    fn noisy_facts(&self) -> &'static [&'static str] {
        self.present.pane.noisy_facts()
    }

    fn findings(&self) -> Vec<Finding> {
        self.present.pane.findings()
    }

    fn headline(&self) -> Headline {
        self.present.pane.headline()
    }

    fn baseline_headline(&self) -> Option<Headline> {
        let baseline = &self.aligned.last()?.pane;
        (!baseline.is_empty()).then(|| baseline.headline())
    }

    fn changes(&self) -> Vec<Finding> {
        let mut changes = Vec::new();
        for (index, info) in self.views().iter().enumerate() {
            if let Some(rows_are) = info.tracked_as
                && info.offered
            {
                let link = ViewLink::new(self.id, info.name);
                let view = self.view(index);
                let change = finding::largest_change(&view, rows_are, self.aligned.len());
                let link = ViewLink {
                    row: change.row,
                    ..link
                };
                changes.push(Finding::new(change.tone, change.text, Link::View(link)));
            }
        }
        changes
    }

    /// The source on disk is that of the present build.
    fn marks(&self, file: &FileName) -> Vec<Mark> {
        self.present.pane.marks(file)
    }

    fn unsaved_work(&self) -> Option<&'static str> {
        self.present.pane.unsaved_work()
    }

    fn save(&self) -> Result<Command> {
        self.present.pane.save()
    }

    fn refusal(&self) -> Option<Error> {
        self.present.pane.refusal()
    }

    fn failed_checks(&self) -> Vec<String> {
        self.present.pane.failed_checks()
    }

    fn unchecked_failures(&self) -> Vec<String> {
        self.present.pane.unchecked_failures()
    }

    fn exports(&self) -> Vec<&'static str> {
        self.present.pane.exports()
    }

    fn export(&self, name: &str, out: &mut dyn Write) -> io::Result<()> {
        self.present.pane.export(name, out)
    }

    fn after_export(&self, path: &Path) -> Option<Command> {
        self.present.pane.after_export(path)
    }

    fn write_files(&self, writer: &dyn FileWriter) -> Result<()> {
        self.present.pane.write_files(writer)
    }

    fn link_to_context(&self, hash: u64) -> Option<ViewLink> {
        self.present.pane.link_to_context(hash)
    }

    fn apply(&self, command: &Command) -> Result<Outcome<Arc<dyn Pane>>> {
        let mut outcome = self.present.pane.apply(command)?;
        let present = Run {
            label: self.present.label.clone(),
            pane: outcome.next,
        };
        let compared = ComparedPane::aligning(self.id, present, self.loaded.clone())?;
        outcome.next = Arc::new(compared);
        Ok(outcome)
    }

    fn subject(&self) -> Arc<dyn Any + Send + Sync> {
        self.present.pane.subject()
    }

    fn beside(&self, _older: &[&dyn Pane]) -> Option<Arc<dyn Pane>> {
        None
    }

    fn align(&self, present: &dyn Pane, label: &str) -> Result<Aligned<Arc<dyn Pane>>> {
        self.present.pane.align(present, label)
    }
}
