//! The first screen: the problems, a card for each pane that holds anything, and a line on what was loaded.
//!
//! A card is made from what its pane declares: its headline, the top rows of one view, and its findings.

use std::sync::Arc;

use crate::view::dashboard::{
    Card, CardLine, CardTopic, Dashboard, Histogram, LineSource, PaneSummary, TopRow,
};
use crate::view::figure::Figure;
use crate::view::{
    CodeOwner, Column, Details, Finding, Kind, Line, Link, Pane, PaneId, RowId, Table, Tone, View,
    compare::{RowStatus, most_telling_column},
};

/// No screen has room for more top rows in a card.
const MOST_TOP_ROWS: usize = 40;
/// The project's own rows are looked for among this many.
const MOST_ROWS_SEARCHED: usize = 5000;

/// A line for a finding of `pane`.
pub fn finding_line(pane: PaneId, finding: Finding) -> CardLine {
    CardLine {
        text: finding.text,
        tone: finding.tone,
        link: finding.link,
        source: LineSource::Finding(pane),
    }
}

/// The card of a pane. `alone` is the pane of the present build, and `shown` the same beside its baseline, if any.
pub fn pane_card(id: PaneId, alone: &dyn Pane, shown: &dyn Pane, findings: Vec<Finding>) -> Card {
    let headline = shown.headline();
    let before = shown
        .baseline_headline()
        .filter(|before| before.key == headline.key);
    let named = headline.view.and_then(|name| shown.view_index(name));
    let index = named.unwrap_or(shown.first_view());
    let info = shown.views()[index];
    let view = shown.view(index);

    let top = top_rows(&view);
    let mut rows_caption = info.title.to_owned();
    if top.leaves_out_library {
        rows_caption += ", without library code";
    }
    let mut lines = Vec::new();
    for row in top.rows {
        let column = figure_column(&view, row);
        lines.push(CardLine {
            text: view.label(row),
            tone: Tone::Plain,
            link: Link::to_row(id, info.name, view.key(row)),
            source: LineSource::TopRow(TopRow {
                view: view.clone(),
                row,
                column,
            }),
        });
    }
    let sentences = shown.changes().into_iter().chain(findings);
    lines.extend(sentences.map(|finding| finding_line(id, finding)));

    let histogram = if headline.shares.is_empty() && !alone.is_empty() {
        Histogram::of(&alone.view(index))
    } else {
        None
    };
    Card {
        title: id.title.to_owned(),
        link: Link::to_view(id, shown.views()[shown.first_view()].name),
        topic: CardTopic::Pane(Box::new(PaneSummary {
            pane: id,
            headline,
            before,
            histogram,
            rows_caption,
        })),
        lines,
    }
}

/// The column of the one figure that a card shows of a row: its change, or else its measure.
fn figure_column(view: &View, row: RowId) -> Option<usize> {
    if view.rows.status(row).is_some()
        && let Some(change) = most_telling_column(view, row)
    {
        return Some(change);
    }
    view.measure_column().or(view.figure_column())
}

/// The rows of a view that its card lists.
struct TopRows {
    rows: Vec<RowId>,
    leaves_out_library: bool,
}

/// The first rows about the project's own code, if there are any. In a comparison, only those that have changed.
fn top_rows(view: &View) -> TopRows {
    let first = view
        .rows
        .children(None)
        .iter()
        .copied()
        .take(MOST_ROWS_SEARCHED);
    let changed = first.filter(|&row| view.rows.status(row) != Some(RowStatus::Same));
    let is_own = |&row: &RowId| CodeOwner::of(view, row) != CodeOwner::Library;
    let own: Vec<RowId> = changed.clone().filter(is_own).take(MOST_TOP_ROWS).collect();
    let all: Vec<RowId> = changed.take(MOST_TOP_ROWS).collect();
    TopRows {
        leaves_out_library: !own.is_empty() && own != all,
        rows: if own.is_empty() { all } else { own },
    }
}

/// A row of the view: a card, or one of its lines. Both are given by their indices.
#[derive(Clone, Copy)]
struct DashboardRow {
    card: usize,
    line: Option<usize>,
}

impl DashboardRow {
    fn line(self, dashboard: &Dashboard) -> Option<&CardLine> {
        dashboard.cards[self.card].lines.get(self.line?)
    }

    fn top_row(self, dashboard: &Dashboard) -> Option<&TopRow> {
        self.line(dashboard)?.top_row()
    }
}

/// The cards as a tree, so that they can be walked, filtered and printed like any other rows.
pub fn view(cards: Vec<Card>) -> View {
    let dashboard = Arc::new(Dashboard { cards });
    let rows = (0..dashboard.cards.len()).map(|card| DashboardRow { card, line: None });
    Table::new(&dashboard, rows)
        .summary("What stands out")
        .column(Column::count("figure", ""), figure)
        .column(
            Column::new(Kind::Sentence, "text", "Card, and its lines"),
            text,
        )
        .children(children)
        .link(|dashboard, row| Some(link(dashboard, row)))
        .function(|dashboard, row| {
            let top = row.top_row(dashboard)?;
            top.view.subject_function(top.row)
        })
        .position(|dashboard, row| {
            let top = row.top_row(dashboard)?;
            top.view.rows.position(top.row)
        })
        .details(details)
        .open_levels(1)
        .figure(Figure::Dashboard(dashboard.clone()))
        .finish()
}

/// A card's lines. A line has no children.
fn children(dashboard: &Dashboard, row: &DashboardRow) -> Vec<DashboardRow> {
    if row.line.is_some() {
        return Vec::new();
    }
    let child = |line| DashboardRow {
        line: Some(line),
        ..*row
    };
    (0..dashboard.cards[row.card].lines.len())
        .map(child)
        .collect()
}

fn figure(dashboard: &Dashboard, row: &DashboardRow) -> String {
    match (&dashboard.cards[row.card].topic, row.line) {
        (CardTopic::Pane(summary), None) => summary.headline.text(),
        _ => row
            .top_row(dashboard)
            .map(TopRow::figure_text)
            .unwrap_or_default(),
    }
}

fn text(dashboard: &Dashboard, row: &DashboardRow) -> String {
    let card = &dashboard.cards[row.card];
    match (row.line(dashboard), &card.topic) {
        (Some(line), _) => line.text.clone(),
        (None, CardTopic::Pane(summary)) => format!("{}: {}", card.title, summary.headline.caption),
        (None, _) => card.title.clone(),
    }
}

fn link(dashboard: &Dashboard, row: &DashboardRow) -> Link {
    match row.line(dashboard) {
        Some(line) => line.link.clone(),
        None => dashboard.cards[row.card].link.clone(),
    }
}

fn details(dashboard: &Dashboard, row: &DashboardRow) -> Details {
    if let Some(top) = row.top_row(dashboard) {
        return top.view.details(top.row);
    }
    let card = &dashboard.cards[row.card];
    let mut details = Details::titled(&card.title);
    if let Some(line) = row.line(dashboard) {
        details.say(line.tone, &line.text);
    } else if let CardTopic::Pane(summary) = &card.topic {
        details.say(
            Tone::Plain,
            format!("{} {}", summary.headline.text(), summary.headline.caption),
        );
        details.field_if(
            "Before",
            summary.before.as_ref().map(|before| before.text()),
        );
    }
    let hint = Line::new("Enter goes there; Esc comes back.", Tone::Faint);
    details.push(hint.link(link(dashboard, row)));
    details
}
