//! The contents of the dashboard. They say what to show; a presenter decides how much of it fits.

use std::sync::Arc;

use super::{Headline, Link, PaneId, RowId, Tone, Value, View, format};

/// A histogram of more powers of two than this is cut at its low end.
const MOST_BUCKETS: usize = 16;

/// Cards, in the order of the top rows of their view. A card's lines are the children of its row.
pub struct Dashboard {
    pub cards: Vec<Card>,
}

/// One box of the dashboard.
pub struct Card {
    pub title: String,
    pub link: Link,
    pub topic: CardTopic,
    /// Top rows come before findings.
    pub lines: Vec<CardLine>,
}

/// What a card is about.
pub enum CardTopic {
    Problems,
    Pane(Box<PaneSummary>),
    /// What was loaded. The title says it all.
    Inputs,
}

/// The figures on a pane's card.
pub struct PaneSummary {
    pub pane: PaneId,
    pub headline: Headline,
    /// The baseline's headline.
    pub before: Option<Headline>,
    /// The chart, if the headline has no shares.
    pub histogram: Option<Histogram>,
    /// What the top rows are, as in `By size, without library code`.
    pub rows_caption: String,
}

/// A line of a card, which is a link.
pub struct CardLine {
    pub text: String,
    pub tone: Tone,
    pub link: Link,
    pub source: LineSource,
}

/// Where a line is from.
pub enum LineSource {
    /// It is a sentence by this pane.
    Finding(PaneId),
    TopRow(TopRow),
}

/// One of the first rows of a pane.
pub struct TopRow {
    pub view: Arc<View>,
    pub row: RowId,
    /// The column of the one figure that is shown.
    pub column: Option<usize>,
}

impl CardLine {
    pub fn top_row(&self) -> Option<&TopRow> {
        match &self.source {
            LineSource::TopRow(top) => Some(top),
            LineSource::Finding(_) => None,
        }
    }
}

impl TopRow {
    pub fn figure(&self) -> Value {
        match self.column {
            Some(column) => self.view.rows.cell(self.row, column),
            None => Value::Blank,
        }
    }

    /// The length of its bar. In a comparison only differences have one, since other figures are not to their scale.
    pub fn amount(&self) -> f64 {
        let is_compared = self.view.rows.status(self.row).is_some();
        if is_compared && self.column != self.view.difference_column() {
            return 0.0;
        }
        self.figure().number().map_or(0.0, f64::abs)
    }

    pub fn figure_text(&self) -> String {
        match self.column {
            Some(column) => self.view.text_with_minimum_sign(self.row, column),
            None => String::new(),
        }
    }
}

/// How many rows have a measure within each power of two.
pub struct Histogram {
    /// From the least measure up. The first also counts all that is below it.
    pub counts: Vec<usize>,
    /// The range, as in `Bytes of 40 rows: 0 to 4,152`.
    pub caption: String,
}

impl Histogram {
    /// Of the top rows of a view whose measure is known. `None` if none is above zero.
    pub fn of(view: &View) -> Option<Self> {
        let column = view.measure_column()?;
        let cells = view
            .rows
            .children(None)
            .iter()
            .map(|&row| view.rows.cell(row, column));
        let cells: Vec<Value> = cells.filter(|cell| cell.number().is_some()).collect();
        let power = |cell: &Value| {
            let number = cell.number().filter(|&number| number > 0.0)?;
            Some(number.log2().floor() as i64)
        };
        let highest = cells.iter().filter_map(power).max()?;
        let lowest = cells
            .iter()
            .filter_map(power)
            .min()?
            .max(highest + 1 - MOST_BUCKETS as i64);
        let mut counts = vec![0; (highest - lowest) as usize + 1];
        for cell in &cells {
            let bucket = power(cell).map_or(0, |power| (power - lowest).max(0));
            counts[bucket as usize] += 1;
        }
        let text = |cell| format::cell(cell, view.columns[column].kind, false);
        let least = text(cells.iter().min_by(|a, b| a.compare(b))?);
        let most = text(cells.iter().max_by(|a, b| a.compare(b))?);
        let title = view.columns[column].title;
        let rows = format::counted(cells.len(), "row");
        let caption = format!("{title} of {rows}: {least} to {most}");
        Some(Histogram { counts, caption })
    }
}
