//! The first pane: what was found, what was loaded, and what was not.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::source::Source;
use super::sources_view::{self, is_skipped};
use super::{dashboard, function};
use crate::error::Error;
use crate::lazy::Lazy;
use crate::view::dashboard::{Card, CardTopic};
use crate::view::format::{count, counted};
use crate::view::{
    self, Column, Details, Finding, Kind, Line, Link, NamedPane, Pane, PaneId, Role, Subject,
    Table, Tone, Value, View, ViewDef,
};

pub const OVERVIEW: PaneId = PaneId::new("overview", "Overview");

/// The name of the Overview's list of findings.
pub const FINDINGS_VIEW: &str = "findings";

/// The name of the Overview's list of functions.
pub const FUNCTIONS_VIEW: &str = "functions";

/// The name of the Overview's list of inputs.
pub const SOURCES_VIEW: &str = "sources";

/// So many files with problems get a line each, and the rest are counted.
const MOST_PROBLEMS: usize = 5;

/// A pane that could not be set beside its baseline.
pub struct Uncompared {
    pub pane: PaneId,
    pub reason: Error,
}

/// The subject of the first pane: one build as a whole.
struct Overview {
    sources: Arc<Vec<Source>>,
    /// The subjects' panes of this build alone.
    panes: Vec<NamedPane>,
    /// The same panes beside their baselines.
    compared: Vec<NamedPane>,
    uncompared: Vec<Uncompared>,
    /// The findings of each of `panes`.
    findings: Lazy<Vec<Vec<Finding>>>,
}

pub fn pane(
    sources: &Arc<Vec<Source>>,
    panes: &[NamedPane],
    compared: &[NamedPane],
    uncompared: Vec<Uncompared>,
) -> Arc<dyn Pane> {
    view::pane::<Overview>(Overview {
        sources: sources.clone(),
        panes: panes.to_vec(),
        compared: compared.to_vec(),
        uncompared,
        findings: Lazy::new(),
    })
}

impl Overview {
    fn findings_of_panes(&self) -> &[Vec<Finding>] {
        let of_all = || {
            self.panes
                .par_iter()
                .map(|named| named.pane.findings())
                .collect()
        };
        self.findings.get_or_init(of_all)
    }
}

impl Subject for Overview {
    const VIEWS: &'static [ViewDef<Self>] = &[
        ViewDef::new("dashboard", "Dashboard", dashboard_view).roles(&[Role::Uncompared]),
        ViewDef::new(FINDINGS_VIEW, "Findings", findings_view).roles(&[Role::Uncompared]),
        ViewDef::new(FUNCTIONS_VIEW, "Functions", |overview| {
            function::index(&overview.panes)
        }),
        ViewDef::new(SOURCES_VIEW, "Sources", |overview: &Arc<Self>| {
            sources_view::view(&overview.sources)
        })
        .roles(&[Role::Indexed]),
    ];
}

/// A row of the Findings view.
struct FindingRow {
    /// The word in front of the finding, such as `Warning` or a pane's title.
    about: &'static str,
    /// The pane that gave the finding.
    pane: PaneId,
    finding: Finding,
}

impl FindingRow {
    /// A finding of the Overview's own, which leads to one of the inputs.
    fn of_source(about: &'static str, tone: Tone, text: String, source: &Source) -> Self {
        let link = Link::to_row(OVERVIEW, SOURCES_VIEW, &source.path);
        FindingRow {
            about,
            pane: OVERVIEW,
            finding: Finding::new(tone, text, link),
        }
    }

    fn mark(&self) -> Value {
        Value::toned(self.finding.tone.mark(), self.finding.tone)
    }

    fn details(&self) -> Details {
        let mut details = Details::titled(self.pane.title);
        details.say(Tone::Plain, &self.finding.text);
        let hint = Line::new("Enter goes there; Esc comes back.", Tone::Faint);
        details.push(hint.link(self.finding.link.clone()));
        details
    }
}

fn dashboard_view(overview: &Arc<Overview>) -> View {
    let mut cards = Vec::from_iter(problems_card(overview));
    let panes = overview.panes.par_iter().zip(overview.findings_of_panes());
    cards.par_extend(panes.filter_map(|(NamedPane { id, pane }, findings)| {
        let shown = NamedPane::find(&overview.compared, *id).unwrap_or(pane);
        if shown.is_empty() {
            return None;
        }
        let mut findings = findings.clone();
        findings.retain(|finding| !is_problem(finding));
        Some(dashboard::pane_card(*id, &**pane, &**shown, findings))
    }));
    cards.push(inputs_card(&overview.sources));
    dashboard::view(cards)
}

fn is_problem(finding: &Finding) -> bool {
    matches!(finding.tone, Tone::Bad | Tone::Warning)
}

/// All errors and warnings of the Findings view, errors first. `None` if there are none.
fn problems_card(overview: &Overview) -> Option<Card> {
    let mut rows: Vec<FindingRow> = overview.sources.iter().filter_map(problem_row).collect();
    rows.extend(uncompared_rows(overview));
    for row in pane_rows(overview) {
        if is_problem(&row.finding) {
            rows.push(row);
        }
    }
    if rows.is_empty() {
        return None;
    }
    rows.sort_by_key(|row| row.finding.tone != Tone::Bad);
    let lines = rows
        .into_iter()
        .map(|row| dashboard::finding_line(row.pane, row.finding));
    Some(Card {
        title: counted(lines.len(), "problem"),
        link: Link::to_view(OVERVIEW, FINDINGS_VIEW),
        topic: CardTopic::Problems,
        lines: lines.collect(),
    })
}

/// One line on all inputs: `Skipped 2, loaded 10 files: elf, time-trace`.
fn inputs_card(sources: &[Source]) -> Card {
    let loaded: Vec<&Source> = sources.iter().filter(|source| source.is_loaded()).collect();
    let files = counted(loaded.len(), "file");
    let mut title = format!("Loaded {files}");
    let skipped = sources.iter().filter(|source| is_skipped(source)).count();
    if skipped > 0 {
        title = format!("Skipped {}, loaded {files}", count(skipped as u64));
    }
    let formats: BTreeSet<&str> = loaded
        .iter()
        .flat_map(|source| source.format_names())
        .collect();
    if !formats.is_empty() {
        title += &format!(": {}", Vec::from_iter(formats).join(", "));
    }
    Card {
        title,
        link: Link::to_view(OVERVIEW, SOURCES_VIEW),
        topic: CardTopic::Inputs,
        lines: Vec::new(),
    }
}

fn pane_rows(overview: &Overview) -> Vec<FindingRow> {
    let mut rows = Vec::new();
    for (named, findings) in overview.panes.iter().zip(overview.findings_of_panes()) {
        rows.extend(findings.iter().map(|finding| FindingRow {
            about: named.id.title,
            pane: named.id,
            finding: finding.clone(),
        }));
    }
    rows
}

fn findings_view(overview: &Arc<Overview>) -> View {
    let mut rows = problem_rows(&overview.sources);
    rows.extend(change_rows(overview));
    rows.extend(uncompared_rows(overview));
    rows.extend(pane_rows(overview));
    rows.extend(loaded_rows(&overview.sources));
    rows.extend(skipped_row(&overview.sources));
    let sentence = Column::new(Kind::Sentence, "finding", "Finding");
    Table::new(overview, rows)
        .summary("What stands out")
        .column(Column::text("level", "").for_people(), |_, row| row.mark())
        .column(Column::text("subject", "About").searched(), |_, row| {
            row.about
        })
        .column(sentence, |_, row| row.finding.text.clone())
        .link(|_, row| Some(row.finding.link.clone()))
        .details(|_, row| row.details())
        .finish()
}

/// A row for each input with a problem, errors first.
fn problem_rows(sources: &[Source]) -> Vec<FindingRow> {
    let mut rows: Vec<FindingRow> = sources.iter().filter_map(problem_row).collect();
    rows.sort_by_key(|row| row.finding.tone != Tone::Bad);
    if rows.len() > MOST_PROBLEMS {
        // The first of the rest stands for them all.
        let rest = counted(rows.len() - MOST_PROBLEMS, "more file");
        rows[MOST_PROBLEMS].finding.text = format!("and {rest} with problems");
        rows.truncate(MOST_PROBLEMS + 1);
    }
    rows
}

fn problem_row(source: &Source) -> Option<FindingRow> {
    let warning = source.warnings().pop()?;
    // A warning starts with the whole path, which is a step away and would push the message out of sight.
    let folder_length = source.path.len() - last_part(&source.path).len();
    let text = warning[folder_length..].to_owned();
    let tone = if source.is_error() {
        Tone::Bad
    } else {
        Tone::Warning
    };
    Some(FindingRow::of_source("Warning", tone, text, source))
}

fn last_part(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

/// What changed most in each pane.
fn change_rows(overview: &Overview) -> Vec<FindingRow> {
    let mut rows = Vec::new();
    for NamedPane { id, pane } in &overview.compared {
        for finding in pane.changes() {
            rows.push(FindingRow {
                about: "Change",
                pane: *id,
                finding,
            });
        }
    }
    rows
}

/// Why some panes were not compared.
fn uncompared_rows(overview: &Overview) -> Vec<FindingRow> {
    let mut rows = Vec::new();
    for Uncompared { pane, reason } in &overview.uncompared {
        let text = format!("Not compared: {reason}");
        let finding = Finding::new(Tone::Warning, text, Link::to_pane(*pane));
        rows.push(FindingRow {
            about: pane.title,
            pane: *pane,
            finding,
        });
    }
    rows
}

/// A row for each format that was loaded, or each mix of formats in one file.
fn loaded_rows(sources: &[Source]) -> Vec<FindingRow> {
    let mut by_format: BTreeMap<String, Vec<&Source>> = BTreeMap::new();
    for source in sources.iter().filter(|source| source.is_loaded()) {
        let format = if source.formats.is_empty() {
            "empty".into()
        } else {
            source.format_names().join(" + ")
        };
        by_format.entry(format).or_default().push(source);
    }
    let mut rows = Vec::new();
    for (format, group) in by_format {
        let files = match group[..] {
            [only] => last_part(&only.path).to_owned(),
            _ => counted(group.len(), "file"),
        };
        let records: usize = group.iter().map(|source| source.log.records).sum();
        let text = format!("{format}: {} from {files}", counted(records, "record"));
        rows.push(FindingRow::of_source("Loaded", Tone::Plain, text, group[0]));
    }
    rows
}

fn skipped_row(sources: &[Source]) -> Option<FindingRow> {
    let mut skipped = sources.iter().filter(|source| is_skipped(source));
    let first = skipped.next()?;
    let files = counted(1 + skipped.count(), "file");
    let is_output = |source: &Source| is_skipped(source) && source.is_other_output();
    let text = if sources.iter().any(is_output) {
        format!(
            "{files} with no compiler output, or with none that counts, such as {}",
            first.path
        )
    } else {
        format!("{files} with no compiler output, such as {}", first.path)
    };
    Some(FindingRow::of_source("Skipped", Tone::Faint, text, first))
}
