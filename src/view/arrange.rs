//! Sorting and filtering, the same for every view and both presenters.

use std::cmp::Ordering;
use std::sync::Arc;

use rayon::prelude::*;

use super::library::HiddenRows;
use super::{Query, RowId, Value, View};
use crate::task::Cancel;

/// A walk of a view stops after this many rows, since a lazy tree may hold billions.
pub const MOST_WALKED: usize = 3_000_000;

/// An order of rows that the user asked for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sort {
    pub column: usize,
    pub descending: bool,
}

impl Sort {
    /// The usual order of a column: numbers start with the largest, and text with A.
    pub fn by(view: &View, column: usize) -> Self {
        Sort {
            column,
            descending: view.columns[column].is_numeric(),
        }
    }

    /// Orders two cells. Those without a value come last in either direction.
    fn compare(self, a: &Value, b: &Value) -> Ordering {
        let is_missing = |value: &Value| matches!(value, Value::Unknown | Value::Blank);
        let missing_last = is_missing(a).cmp(&is_missing(b));
        if missing_last.is_ne() {
            missing_last
        } else if self.descending {
            b.compare(a)
        } else {
            a.compare(b)
        }
    }
}

/// The rows of a view that searches reach.
pub struct Walked {
    /// Level by level.
    pub rows: Vec<RowId>,
    /// False if the walk was cancelled, or stopped at its limit.
    pub is_complete: bool,
}

/// Lists the top rows, and the children of every listed row that is walked.
pub fn walk(view: &View, cancel: &Cancel) -> Walked {
    let mut rows = view.rows.children(None).to_vec();
    let mut next = 0;
    while let Some(&row) = rows.get(next) {
        if view.rows.is_walked(row) {
            let children = view.rows.children(Some(row));
            if !children.is_empty() && (rows.len() > MOST_WALKED || cancel.is_set()) {
                return Walked {
                    rows,
                    is_complete: false,
                };
            }
            rows.extend(children);
        }
        next += 1;
    }
    Walked {
        rows,
        is_complete: true,
    }
}

/// What a filter makes of one row.
#[derive(Clone, Copy, PartialEq)]
enum FilterMark {
    Dropped,
    /// It is kept because there is a hit below it.
    Ancestor,
    Hit,
}

/// The result of filtering a view.
pub struct Filtered {
    pub query: Query,
    /// The number of rows that match.
    pub hits: usize,
    /// No row had the query as a substring, so its letters were matched in order.
    pub fuzzy: bool,
    /// Whether all rows were searched.
    pub complete: bool,
    /// Indexed by `RowId`. Rows beyond its end are dropped.
    marks: Vec<FilterMark>,
}

/// A view, with the user's sort order and filter, and perhaps without library code.
#[derive(Clone)]
pub struct Arrangement {
    pub view: Arc<View>,
    /// `None` keeps the view's own order.
    pub sort: Option<Sort>,
    pub filtered: Option<Arc<Filtered>>,
    /// Set while library code is hidden.
    pub hidden: Option<Arc<HiddenRows>>,
}

impl Arrangement {
    /// Filters the view at once, which may be slow, unless `query` is empty. A level is sorted when it is asked for.
    pub fn new(view: Arc<View>, sort: Option<Sort>, query: &str, cancel: &Cancel) -> Self {
        Arrangement::whole(view, sort).filtered_by(query, cancel)
    }

    /// All rows of the view.
    pub fn whole(view: Arc<View>, sort: Option<Sort>) -> Self {
        Arrangement {
            view,
            sort,
            filtered: None,
            hidden: None,
        }
    }

    /// Hides the rows about library code, which may be slow. A filter comes after this.
    pub fn without_library_code(mut self) -> Self {
        self.hidden = Some(Arc::new(HiddenRows::new(&self.view)));
        self
    }

    pub fn filtered_by(mut self, query: &str, cancel: &Cancel) -> Self {
        let query = Query::parse(query);
        if !query.is_empty() {
            self.filtered = Some(Arc::new(filter(&self, query, cancel)));
        }
        self
    }

    /// Whether the row is hidden as library code.
    pub fn hides(&self, row: RowId) -> bool {
        self.hidden
            .as_ref()
            .is_some_and(|hidden| hidden.contains(&self.view, row))
    }

    /// Whether the row or one above it is hidden as library code.
    pub fn hides_way_to(&self, row: RowId) -> bool {
        self.hidden.is_some() && self.view.path(row).into_iter().any(|step| self.hides(step))
    }

    fn mark(&self, row: RowId) -> FilterMark {
        if let Some(filtered) = &self.filtered
            && let Some(&mark) = filtered.marks.get(row.index())
        {
            return mark;
        }
        FilterMark::Dropped
    }

    fn is_kept(&self, row: RowId) -> bool {
        self.mark(row) != FilterMark::Dropped
    }

    pub fn is_hit(&self, row: RowId) -> bool {
        self.mark(row) == FilterMark::Hit
    }

    /// Whether the filter found something below `row`.
    pub fn leads_to_hit(&self, row: RowId) -> bool {
        let rows = &self.view.rows;
        if !self.is_kept(row) || !rows.is_walked(row) {
            return false;
        }
        rows.children(Some(row))
            .iter()
            .any(|&child| self.is_kept(child))
    }

    /// The rows below `parent`, in the chosen order.
    ///
    /// A filter keeps those that lead to hits, or all of them where none does, so that a hit can be explored.
    pub fn children(&self, parent: Option<RowId>) -> Vec<RowId> {
        let mut rows = self.view.rows.children(parent).to_vec();
        if self.hidden.is_some() {
            rows.retain(|&row| !self.hides(row));
        }
        // A flame chart keeps its shape, and only marks the hits.
        let drops_rows = self.filtered.is_some() && !self.view.is_flame();
        if drops_rows && parent.is_none_or(|row| self.leads_to_hit(row)) {
            rows.retain(|&row| self.is_kept(row));
        }
        match self.sort {
            Some(sort) => sorted(&self.view, &rows, sort),
            None => rows,
        }
    }

    /// The value that fills a bar in this column.
    pub fn full_bar(&self, column: usize) -> f64 {
        let view = &self.view;
        if let Some(largest) = largest_child(view, None, column) {
            return largest;
        }
        // The top level may be headings without numbers.
        let top = view.rows.children(None).iter();
        top.filter_map(|&row| largest_child(view, Some(row), column))
            .fold(0.0, f64::max)
    }
}

/// The largest figure among the rows below `parent`, without its sign.
fn largest_child(view: &View, parent: Option<RowId>, column: usize) -> Option<f64> {
    let rows = view.rows.children(parent).iter();
    rows.filter_map(|&row| view.rows.cell(row, column).number())
        .map(f64::abs)
        .reduce(f64::max)
}

fn sorted(view: &View, rows: &[RowId], sort: Sort) -> Vec<RowId> {
    let mut with_cells: Vec<(Value, RowId)> = rows
        .par_iter()
        .map(|&row| (view.rows.cell(row, sort.column), row))
        .collect();
    with_cells.par_sort_by(|(a, _), (b, _)| sort.compare(a, b));
    with_cells.into_iter().map(|(_, row)| row).collect()
}

fn filter(arrangement: &Arrangement, query: Query, cancel: &Cancel) -> Filtered {
    let view = &arrangement.view;
    let walked = walk(view, cancel);
    let shown_hits = |fuzzy| {
        let mut hits = matching_rows(view, &walked.rows, cancel, |cells| {
            query.matches(cells, fuzzy)
        });
        hits.retain(|&hit| !arrangement.hides_way_to(hit));
        hits
    };
    let mut hits = shown_hits(false);
    let fuzzy = hits.is_empty() && query.can_be_fuzzy();
    if fuzzy {
        hits = shown_hits(true);
    }
    Filtered {
        query,
        hits: hits.len(),
        fuzzy,
        complete: walked.is_complete,
        marks: mark_rows(view, &walked.rows, &hits),
    }
}

/// The rows for whose filtered cells `matches` holds.
fn matching_rows(
    view: &View,
    rows: &[RowId],
    cancel: &Cancel,
    matches: impl Fn(&[Value]) -> bool + Sync,
) -> Vec<RowId> {
    let columns: Vec<usize> = (0..view.columns.len())
        .filter(|&column| view.columns[column].filtered)
        .collect();
    // `cells` is a buffer that serves many rows.
    let keep_if_hit = |cells: &mut Vec<Value>, &row: &RowId| {
        if cancel.is_set() {
            return None;
        }
        cells.clear();
        cells.extend(columns.iter().map(|&column| view.rows.cell(row, column)));
        matches(cells).then_some(row)
    };
    rows.par_iter()
        .map_init(Vec::new, keep_if_hit)
        .flatten()
        .collect()
}

/// Marks the hits among `rows`, and their ancestors.
fn mark_rows(view: &View, rows: &[RowId], hits: &[RowId]) -> Vec<FilterMark> {
    let length = rows.iter().max().map_or(0, |last| last.index() + 1);
    let mut marks = vec![FilterMark::Dropped; length];
    for &hit in hits {
        marks[hit.index()] = FilterMark::Hit;
        let mut row = hit;
        while let Some(parent) = view.rows.parent(row)
            && marks[parent.index()] == FilterMark::Dropped
        {
            marks[parent.index()] = FilterMark::Ancestor;
            row = parent;
        }
    }
    marks
}
