//! The first pane: what was found, what was loaded, and what was not.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::function;
use super::source::{LoadState, Source};
use crate::error::Error;
use crate::input::FileLocation;
use crate::symbols::{PairingKey, Position};
use crate::view::format::counted;
use crate::view::{
    self, Column, Compared, Details, Finding, Kind, Line, Link, NamedPane, Pane, PaneId, Role,
    Subject, Table, Tone, Value, View, ViewDef,
};

pub const OVERVIEW: PaneId = PaneId::new("overview", "Overview");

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
    })
}

impl Subject for Overview {
    const VIEWS: &'static [ViewDef<Self>] = &[
        ViewDef::new("findings", "Findings", findings_view).roles(&[Role::Uncompared]),
        ViewDef::new(FUNCTIONS_VIEW, "Functions", |overview| {
            function::index(&overview.panes)
        }),
        ViewDef::new(SOURCES_VIEW, "Sources", sources_view).roles(&[Role::Indexed]),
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
        let mark = match self.finding.tone {
            Tone::Bad => "✗",
            Tone::Warning => "!",
            Tone::Good => "✓",
            _ => "",
        };
        Value::toned(mark, self.finding.tone)
    }

    fn details(&self) -> Details {
        let mut details = Details::titled(self.pane.title);
        details.say(Tone::Plain, &self.finding.text);
        let hint = Line::new("Enter goes there; Esc comes back.", Tone::Faint);
        details.push(hint.link(self.finding.link.clone()));
        details
    }
}

fn findings_view(overview: &Arc<Overview>) -> View {
    let mut rows = problem_rows(&overview.sources);
    rows.extend(comparison_rows(overview));
    for NamedPane { id, pane } in &overview.panes {
        for finding in pane.findings() {
            rows.push(FindingRow {
                about: id.title,
                pane: *id,
                finding,
            });
        }
    }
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

/// What changed most in each pane, and why some panes were not compared.
fn comparison_rows(overview: &Overview) -> Vec<FindingRow> {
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

/// Whether the input merely lay in a directory, and is not for us.
fn is_skipped(source: &Source) -> bool {
    source.is_passed_over() && !source.named
}

fn sources_view(overview: &Arc<Overview>) -> View {
    let all = &overview.sources;
    let mut order: Vec<usize> = (0..all.len()).collect();
    order.sort_by_key(|&index| is_skipped(&all[index]));
    let loaded = all.iter().filter(|source| source.is_loaded()).count();
    let state = Column::text("state", "State").compared(Compared::AsVerdict);
    let skipped = Column::count("skipped", "Skipped").optional();
    let formats = Column::text("formats", "Formats").searched();
    let message = Column::text("message", "Why not").optional();
    Table::new(all, order)
        .summary(format!("{loaded} of {} loaded", counted(all.len(), "file")))
        .column(state, |all, &index| state_cell(&all[index]))
        .column(Column::count("records", "Records"), |all, &index| {
            all[index].log.records
        })
        .column(skipped, |all, &index| all[index].log.skipped)
        .column(Column::label("path", "Path"), |all, &index| {
            all[index].path.clone()
        })
        .column(formats, |all, &index| {
            Value::from_iter(all[index].format_names())
        })
        .column(message, |all, &index| why_not_loaded(&all[index]))
        .column(Column::data("warnings"), |all, &index| {
            Value::from_iter(all[index].warnings())
        })
        .pairing_key(|all, &index| PairingKey::of_path(&all[index].path))
        .link(|all, &index| link_to_its_pane(&all[index]))
        .position(|all, &index| source_position(&all[index]))
        .details(|all, &index| source_details(&all[index]))
        .finish()
}

fn state_cell(source: &Source) -> Value {
    match source.state {
        LoadState::Loaded if source.log.warnings.is_empty() => Value::toned("loaded", Tone::Good),
        LoadState::Loaded => Value::toned("loaded", Tone::Warning),
        LoadState::PassedOver(_) => Value::toned("passed-over", Tone::Faint),
        LoadState::Failed(_) => Value::toned("failed", Tone::Bad),
    }
}

fn why_not_loaded(source: &Source) -> Option<String> {
    match &source.state {
        LoadState::Loaded => None,
        LoadState::PassedOver(reason) => Some(reason.to_string()),
        LoadState::Failed(fault) => Some(fault.note.message.clone()),
    }
}

fn link_to_its_pane(source: &Source) -> Option<Link> {
    if !source.is_loaded() {
        return None;
    }
    source.pane.map(Link::to_pane)
}

/// The input's own file, at the first line with a warning.
fn source_position(source: &Source) -> Option<Position> {
    let file = source.file.as_ref()?.to_str()?;
    for note in &source.log.warnings {
        if let FileLocation::Line(line) = note.location {
            return Some(Position::new(file, line as u32, 0));
        }
    }
    Some(Position::new(file, 0, 0))
}

fn source_details(source: &Source) -> Details {
    let mut details = Details::titled(&source.path);
    if !source.formats.is_empty() {
        details.field("Formats", source.format_names().join(", "));
    }
    let log = &source.log;
    details.field(
        "Records",
        format!("{} read, {} skipped", log.records, log.skipped),
    );
    details.field_if("Not loaded", why_not_loaded(source));
    let warnings = source.warnings().into_iter();
    details.list(
        "Warnings",
        warnings.map(|warning| Line::new(warning, Tone::Warning)),
    );
    details
}
