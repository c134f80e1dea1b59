//! Fuzzy search over the rows of every indexed view.

use std::cmp::Reverse;
use std::sync::Arc;

use fuzzy_matcher::skim::SkimMatcherV2;
use rayon::prelude::*;

use crate::symbols::signature::brief;
use crate::task::Cancel;
use crate::view::compare::{BASELINE, RowStatus};
use crate::view::{
    Column, Link, NamedPane, PaneId, Query, Role, RowId, Table, Value, View, ViewInfo,
    searched_text, walk,
};

/// Scoring costs microseconds a name, so only this many candidates get it: substring hits first, then the shortest.
const MOST_SCORED: usize = 2000;

/// The matcher fills a table of the query's length by the name's. Beyond this many cells it scores more roughly.
const MOST_MATCHER_CELLS: usize = 1 << 16;

/// A view whose rows can be found.
struct IndexedView {
    pane: PaneId,
    info: ViewInfo,
    view: Arc<View>,
}

/// A row that can be found.
pub struct Hit {
    source: Arc<IndexedView>,
    row: RowId,
    /// The label, and then whatever else the row is found by.
    values: Box<[Value]>,
    /// It is one of many rows with ids that a function has, so the name is left to the function's own row.
    is_only_found_by_id: bool,
}

impl Hit {
    pub fn name(&self) -> &Value {
        &self.values[0]
    }

    pub fn pane(&self) -> PaneId {
        self.source.pane
    }

    pub fn view(&self) -> ViewInfo {
        self.source.info
    }

    /// The row's main figure as people read it, or nothing.
    pub fn measure(&self) -> String {
        let view = &self.source.view;
        match view.figure_column() {
            Some(column) => view.text(self.row, column, false),
            None => String::new(),
        }
    }

    pub fn link(&self) -> Link {
        let IndexedView { pane, info, view } = &*self.source;
        Link::to_row(*pane, info.name, view.key(self.row))
    }

    /// The values that the row is found by.
    fn searched(&self) -> &[Value] {
        if self.is_only_found_by_id {
            &self.values[1..]
        } else {
            &self.values
        }
    }

    fn status(&self) -> Option<RowStatus> {
        self.source.view.rows.status(self.row)
    }

    /// The row's main figure for programs: the present one, or that within `group`.
    fn figure(&self, group: Option<&str>) -> Option<Value> {
        let view = &self.source.view;
        let key = view.columns[view.figure_column()?].key;
        Some(view.rows.cell(self.row, view.column_within(group, key)?))
    }
}

/// The result of a search.
#[derive(Default)]
pub struct Hits {
    pub query: Query,
    /// As many as were asked for, the best first.
    pub best: Vec<Arc<Hit>>,
    /// The number of all rows that match.
    pub count: usize,
}

impl Hits {
    pub fn into_view(self) -> View {
        let is_compared = self.best.iter().any(|hit| hit.status().is_some());
        let mut table = Table::new(&Arc::new(()), self.best)
            .when_empty("Nothing matches.")
            .column(Column::text("pane", "Pane"), |_, hit| hit.pane().key)
            .column(Column::text("view", "View"), |_, hit| hit.view().name)
            .column(Column::count("value", "Value").for_people(), |_, hit| {
                hit.measure()
            })
            .column(Column::symbol("Name"), |_, hit| hit.name().clone())
            .column(Column::data("value"), |_, hit| hit.figure(None));
        if is_compared {
            table = table
                .column(Column::text("status", "Status"), |_, hit| hit.status())
                .column(Column::data("value").within(BASELINE), |_, hit| {
                    hit.figure(Some(BASELINE))
                });
        }
        table.finish()
    }
}

/// Every row that can be found.
pub struct SearchIndex {
    rows: Vec<Arc<Hit>>,
    /// What all rows are found by, in one piece: chasing each row's pointers would take longer than matching it.
    text: String,
    /// One for each row.
    spans: Vec<RowTextSpan>,
}

/// Where one row's text is within the index's.
struct RowTextSpan {
    start: usize,
    /// It equals `start` if the row is not found by its label.
    label_end: usize,
    end: usize,
}

/// A row that matches, as it is ranked before scoring. The least is the best.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RoughRank {
    /// The row has the query's letters in order, but not as a substring.
    is_fuzzy: bool,
    label_length: usize,
    row_index: usize,
}

/// A row that matches, as it is ranked by scoring. The least is the best.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ScoredRank<Score> {
    is_fuzzy: bool,
    /// The query is not the whole of the name, with or without its scope.
    is_partial: bool,
    score: Reverse<Score>,
}

impl SearchIndex {
    /// Builds and walks every indexed view. The first of `panes` is the Overview.
    pub fn new(panes: &[NamedPane]) -> Self {
        let mut rows = Vec::new();
        // The Overview goes last: among equal hits a function is likelier to be meant than a file.
        for pane in panes.iter().skip(1).chain(panes.first()) {
            for source in indexed_views(pane) {
                add_rows(&mut rows, &Arc::new(source));
            }
        }
        let mut text = String::new();
        let mut spans = Vec::with_capacity(rows.len());
        for hit in &rows {
            spans.push(append_text(&mut text, hit));
        }
        SearchIndex { rows, text, spans }
    }

    /// Finds the rows that match `text`, and keeps the best `most` of them, or all.
    pub fn search(&self, text: &str, most: Option<usize>, cancel: &Cancel) -> Hits {
        let query = Query::parse(text);
        let mut found: Vec<RoughRank> = (0..self.rows.len())
            .into_par_iter()
            .filter(|_| !cancel.is_set())
            .filter_map(|row_index| self.rough_rank(row_index, &query))
            .collect();
        let count = found.len();
        let most = most.unwrap_or(usize::MAX);
        let kept = most.max(MOST_SCORED);
        if kept < count {
            found.select_nth_unstable(kept);
            found.truncate(kept);
        }
        found.sort_unstable();
        self.sort_by_score(&mut found[..count.min(MOST_SCORED)], &query, text.trim());
        let best = found
            .iter()
            .take(most)
            .map(|rank| self.rows[rank.row_index].clone())
            .collect();
        Hits { query, best, count }
    }

    /// Ranks a row, or returns `None` if it does not match.
    fn rough_rank(&self, row_index: usize, query: &Query) -> Option<RoughRank> {
        let span = &self.spans[row_index];
        let label = &self.text[span.start..span.label_end];
        let whole = &self.text[span.start..span.end];
        let matches = |fuzzy: bool| match query.decides(label, whole, fuzzy) {
            Some(answer) => answer,
            None => query.matches(self.rows[row_index].searched(), fuzzy),
        };
        // An empty query lists the rows that are found by their labels, in their own order.
        if !matches(true) || (query.is_empty() && label.is_empty()) {
            return None;
        }
        Some(RoughRank {
            is_fuzzy: !matches(false),
            label_length: if query.is_empty() { 0 } else { label.len() },
            row_index,
        })
    }

    fn sort_by_score(&self, found: &mut [RoughRank], query: &Query, typed: &str) {
        let matcher = SkimMatcherV2::default().element_limit(MOST_MATCHER_CELLS);
        found.par_sort_by_cached_key(|rank| {
            // A hit in a function's own name beats one in its parameters or template arguments.
            let own_name = brief(self.rows[rank.row_index].name().words());
            ScoredRank {
                is_fuzzy: rank.is_fuzzy,
                is_partial: !is_whole_name(typed, &own_name),
                score: Reverse(query.score(&matcher, &own_name)),
            }
        });
    }
}

fn is_whole_name(typed: &str, name: &str) -> bool {
    let last_part = name.rsplit([':', '/']).next().unwrap_or_default();
    name.eq_ignore_ascii_case(typed) || last_part.eq_ignore_ascii_case(typed)
}

fn indexed_views(NamedPane { id, pane }: &NamedPane) -> Vec<IndexedView> {
    let mut views = Vec::new();
    if pane.is_empty() {
        return views;
    }
    for role in [Role::Indexed, Role::IdsIndexed] {
        for index in pane.views_with(role) {
            let info = pane.views()[index];
            if info.offered {
                views.push(IndexedView {
                    pane: *id,
                    info,
                    view: pane.view(index),
                });
            }
        }
    }
    views
}

fn add_rows(rows: &mut Vec<Arc<Hit>>, source: &Arc<IndexedView>) {
    let columns = searched_columns(&source.view);
    let walked = walk(&source.view, &Cancel::default()).rows;
    rows.par_extend(
        walked
            .into_par_iter()
            .filter_map(|row| hit_of_row(source, row, &columns)),
    );
}

/// The label's column, and then the others that the finder looks in.
fn searched_columns(view: &View) -> Vec<usize> {
    let label = view.label_column();
    let mut columns = vec![label];
    for (index, column) in view.columns.iter().enumerate() {
        if column.searched && index != label {
            columns.push(index);
        }
    }
    columns
}

fn hit_of_row(source: &Arc<IndexedView>, row: RowId, columns: &[usize]) -> Option<Arc<Hit>> {
    let rows = &source.view.rows;
    let values: Box<[Value]> = columns
        .iter()
        .map(|&column| rows.cell(row, column))
        .collect();
    if values[0].words().is_empty() || !rows.is_indexed(row) {
        return None;
    }
    Some(Arc::new(Hit {
        source: source.clone(),
        row,
        values,
        is_only_found_by_id: source.info.roles.contains(&Role::IdsIndexed),
    }))
}

/// Appends what a row is found by to `text`, and says where it went.
fn append_text(text: &mut String, hit: &Hit) -> RowTextSpan {
    let start = text.len();
    for value in hit.searched() {
        searched_text(value, text);
    }
    let label_length = if hit.is_only_found_by_id {
        0
    } else {
        hit.name().words().len()
    };
    RowTextSpan {
        start,
        label_end: start + label_length,
        end: text.len(),
    }
}
