//! A pane whose every view is compared with earlier builds.

use std::any::Any;
use std::io::{self, Write};
use std::sync::Arc;

use super::change::{Comparison, RowStatus};
use super::{BASELINE, NOISE, columns, series};
use crate::lazy::Lazy;
use crate::view::{
    Aligned, Column, Finding, Kind, Link, Outcome, Pane, PaneId, Role, Tone, Value, View, ViewInfo,
};

#[derive(Clone)]
pub struct Run {
    pub label: String,
    pub pane: Arc<dyn Pane>,
}

struct Compared {
    id: PaneId,
    present: Run,
    /// As loaded, and as set like the present pane.
    loaded: Vec<Run>,
    earlier: Vec<Run>,
    caveats: Vec<String>,
    built: Vec<Lazy<Arc<View>>>,
}

/// The last of `earlier` is the baseline. For a run whose pane is empty, given its place among all runs, `emptiness`
/// says why that is a mistake, unless it is a result.
pub fn compared(
    id: PaneId,
    mut present: Run,
    earlier: &[Run],
    emptiness: impl Fn(usize) -> Option<String>,
) -> Result<Arc<dyn Pane>, String> {
    let panes: Vec<&dyn Pane> = earlier.iter().map(|run| &*run.pane).collect();
    present.pane = present.pane.against(&panes).unwrap_or(present.pane);
    let compared = Compared::new(id, present, earlier.to_vec())?;
    let runs = compared.earlier.iter().chain([&compared.present]);
    let mistake = |(index, run): (usize, &Run)| {
        Some(format!(
            "{} {}",
            run.label,
            run.pane.how_to_fill().and_then(|_| emptiness(index))?
        ))
    };
    let mistake = runs.enumerate().find_map(mistake);
    mistake.map_or(Ok(Arc::new(compared)), Err)
}

impl Compared {
    fn new(id: PaneId, present: Run, loaded: Vec<Run>) -> Result<Self, String> {
        let (mut earlier, mut caveats) = (Vec::new(), Vec::new());
        for Run { label, pane } in loaded.iter().cloned() {
            let aligned = pane
                .align(&*present.pane)
                .map_err(|reason| format!("{label} {reason}"))?;
            caveats.extend(aligned.caveat.map(|caveat| format!("{label} {caveat}.")));
            earlier.push(Run {
                label,
                pane: aligned.subject.unwrap_or(pane),
            });
        }
        let built = present.pane.views().iter().map(|_| Lazy::new()).collect();
        Ok(Compared {
            id,
            present,
            loaded,
            earlier,
            caveats,
            built,
        })
    }

    /// The present pane, unless it is empty; then all that there is to show is what the baseline had.
    fn fuller(&self) -> &dyn Pane {
        let baseline = self
            .earlier
            .last()
            .filter(|_| self.present.pane.how_to_fill().is_some());
        &*baseline.unwrap_or(&self.present).pane
    }

    fn finding(&self, index: usize) -> Finding {
        let (info, view) = (self.views()[index], self.view(index));
        let (rows, link) = (view.rows.children(None), Link::to(self.id, info.name));
        let tally = columns::tally(rows.iter().filter_map(|&row| view.rows.status(row)));
        let Some(&row) = rows
            .first()
            .filter(|&&row| view.rows.status(row) != Some(RowStatus::Same))
        else {
            return Finding::new(Tone::Good, format!("{}: no change", info.subject), link);
        };
        // A flipped mark says more than a difference, and that more than two figures.
        let telling = |(index, column): (usize, &Column)| match view.rows.cell(row, index) {
            Value::Change(_) => Some((if column.is_numeric() { 2 } else { 0 }, index)),
            Value::Delta(_) => Some((1, index)),
            _ => None,
        };
        let told = view
            .visible_columns()
            .filter_map(telling)
            .min()
            .map(|(_, index)| view.text(row, index, false));
        let name = view
            .function(row)
            .map_or_else(|| view.label(row), |name| name.brief());
        let name = name
            .rsplit('/')
            .next()
            .filter(|_| view.function(row).is_none())
            .unwrap_or(&name);
        let is_timed = view
            .column("change")
            .is_some_and(|column| view.columns[column].kind == Kind::Seconds);
        let (tone, doubt) = if is_timed && self.earlier.len() == 1 {
            (Tone::Plain, ", noise included")
        } else {
            (Tone::Warning, "")
        };
        let told = told.map_or(String::new(), |told| format!(" ({told})"));
        Finding::new(
            tone,
            format!("{}: {name}{told} first; {tally}{doubt}", info.subject),
            link.row(view.key(row)),
        )
    }
}

impl Pane for Compared {
    fn views(&self) -> &[ViewInfo] {
        self.fuller().views()
    }

    fn view(&self, index: usize) -> Arc<View> {
        if self.views()[index].roles.contains(&Role::Uncompared) {
            return self.present.pane.view(index);
        }
        let compare = || {
            let builds = self
                .earlier
                .iter()
                .chain([&self.present])
                .map(|run| (run.label.clone(), run.pane.view(index)));
            Arc::new(columns::view(
                &Arc::new(Comparison::new(builds.collect())),
                &self.caveats,
            ))
        };
        self.built[index].get_or_init(compare).clone()
    }

    fn first_view(&self) -> usize {
        self.fuller().first_view()
    }

    fn how_to_fill(&self) -> Option<&'static str> {
        self.fuller().how_to_fill()
    }

    fn facts(&self) -> Vec<(&'static str, Value)> {
        let (mut facts, mut earlier) = (
            self.present.pane.facts(),
            Vec::from_iter(self.earlier.iter().map(|run| run.pane.facts())),
        );
        let noise = |(key, fact): &(&'static str, Value)| {
            let of_run =
                |facts: &Vec<(&str, Value)>| facts.iter().find(|other| other.0 == *key)?.1.number();
            let is_time = matches!(fact, Value::Real(_)) && !key.ends_with("percent");
            is_time.then(|| {
                (
                    *key,
                    series::spread(&Vec::from_iter(earlier.iter().filter_map(of_run))).into(),
                )
            })
        };
        if earlier.len() > 1 {
            facts.push((
                NOISE,
                Value::Record(facts.iter().filter_map(noise).collect()),
            ));
        }
        facts.push((BASELINE, Value::Record(earlier.pop().unwrap_or_default())));
        facts.push((
            "runs",
            self.earlier
                .iter()
                .chain([&self.present])
                .map(|run| run.label.clone())
                .collect(),
        ));
        facts
    }

    fn findings(&self) -> Vec<Finding> {
        self.present.pane.findings()
    }

    fn changes(&self) -> Vec<Finding> {
        let tracked = (0..self.views().len()).filter(|&index| {
            self.views()[index].offered && !self.views()[index].subject.is_empty()
        });
        tracked.map(|index| self.finding(index)).collect()
    }

    fn has_unsaved_work(&self) -> bool {
        self.present.pane.has_unsaved_work()
    }

    fn refusal(&self) -> Option<String> {
        self.present.pane.refusal()
    }

    fn failed_checks(&self) -> Vec<String> {
        self.present.pane.failed_checks()
    }

    fn exports(&self) -> Vec<&'static str> {
        self.present.pane.exports()
    }

    fn export(&self, name: &str, out: &mut dyn Write) -> io::Result<()> {
        self.present.pane.export(name, out)
    }

    fn apply(&self, command: &str, argument: &str) -> Result<Outcome<Arc<dyn Pane>>, String> {
        let outcome = self.present.pane.apply(command, argument)?;
        let present = Run {
            pane: outcome.pane.clone(),
            ..self.present.clone()
        };
        Ok(Outcome {
            pane: Arc::new(Compared::new(self.id, present, self.loaded.clone())?),
            ..outcome
        })
    }

    fn subject(&self) -> &dyn Any {
        self.present.pane.subject()
    }

    fn against(&self, _: &[&dyn Pane]) -> Option<Arc<dyn Pane>> {
        None
    }

    fn align(&self, present: &dyn Pane) -> Result<Aligned<Arc<dyn Pane>>, String> {
        self.present.pane.align(present)
    }
}
