//! Sorting and filtering, the same for every view and both presenters.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Query, RowId, Value, View};
use crate::task::Cancel;

/// A walk of a view stops after this many rows, since a lazy tree may hold billions.
pub const MOST_WALKED: usize = 3_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sort {
    pub column: usize,
    pub descending: bool,
}

impl Sort {
    /// Numbers start with the largest, text with A.
    pub fn by(view: &View, column: usize) -> Self {
        Sort {
            column,
            descending: view.columns[column].is_numeric(),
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

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Dropped,
    Ancestor,
    Hit,
}

pub struct Filtered {
    pub query: Query,
    pub hits: usize,
    /// No row had the query as a substring.
    pub fuzzy: bool,
    pub complete: bool,
    marks: Vec<Mark>,
}

#[derive(Clone)]
pub struct Arrangement {
    pub view: Arc<View>,
    /// `None` keeps the view's own order.
    pub sort: Option<Sort>,
    pub filtered: Option<Arc<Filtered>>,
}

impl Arrangement {
    pub fn new(view: Arc<View>, sort: Option<Sort>, query: &str, cancel: &Cancel) -> Self {
        let query = Query::parse(query);
        let filtered = (!query.is_empty()).then(|| Arc::new(filter(&view, query, cancel)));
        Arrangement {
            view,
            sort,
            filtered,
        }
    }

    fn mark(&self, row: RowId) -> Mark {
        self.filtered
            .as_ref()
            .and_then(|filtered| filtered.marks.get(row.index()).copied())
            .unwrap_or(Mark::Dropped)
    }

    pub fn is_hit(&self, row: RowId) -> bool {
        self.mark(row) == Mark::Hit
    }

    /// Whether the filter found something below `row`.
    pub fn leads_to_hit(&self, row: RowId) -> bool {
        let is_kept = |&row: &RowId| self.mark(row) != Mark::Dropped;
        is_kept(&row)
            && self.view.rows.is_walked(row)
            && self.view.rows.children(Some(row)).iter().any(is_kept)
    }

    /// Under a filter: the children that lead to hits, or all of them where none does, so that a hit can be explored.
    pub fn children(&self, parent: Option<RowId>) -> Vec<RowId> {
        let mut rows = self.view.rows.children(parent).to_vec();
        // A flame chart keeps its shape, and only marks the hits.
        if self.filtered.is_some()
            && !self.view.is_flame()
            && parent.is_none_or(|row| self.leads_to_hit(row))
        {
            rows.retain(|&row| self.mark(row) != Mark::Dropped);
        }
        let Some(Sort { column, descending }) = self.sort else {
            return rows;
        };
        let mut keyed: Vec<_> = rows
            .par_iter()
            .map(|&row| (self.view.rows.cell(row, column), row))
            .collect();
        keyed.par_sort_by(|(a, _), (b, _)| {
            let unknown_last = matches!(a, Value::Unknown | Value::Blank)
                .cmp(&matches!(b, Value::Unknown | Value::Blank));
            unknown_last.then_with(|| {
                if descending {
                    b.compare(a)
                } else {
                    a.compare(b)
                }
            })
        });
        keyed.into_iter().map(|(_, row)| row).collect()
    }

    /// The value that fills a bar in this column.
    pub fn full_bar(&self, column: usize) -> f64 {
        let rows = &self.view.rows;
        let largest = |level: &[RowId]| {
            level
                .iter()
                .filter_map(|&row| rows.cell(row, column).number())
                .map(f64::abs)
                .reduce(f64::max)
        };
        let top = rows.children(None);
        // The top level may be headings without numbers.
        let below = || {
            top.iter()
                .filter_map(|&row| largest(rows.children(Some(row))))
                .reduce(f64::max)
        };
        largest(top).or_else(below).unwrap_or(0.0)
    }
}

fn filter(view: &View, query: Query, cancel: &Cancel) -> Filtered {
    let Walked {
        rows,
        is_complete: complete,
    } = walk(view, cancel);
    let searched: Vec<usize> = (0..view.columns.len())
        .filter(|&column| view.columns[column].filtered)
        .collect();
    let find = |fuzzy: bool| -> Vec<RowId> {
        let test = |values: &mut Vec<Value>, &row: &RowId| {
            if cancel.is_set() {
                return None;
            }
            values.clear();
            values.extend(searched.iter().map(|&column| view.rows.cell(row, column)));
            query.matches(values, fuzzy).then_some(row)
        };
        rows.par_iter().map_init(Vec::new, test).flatten().collect()
    };
    let mut hits = find(false);
    let fuzzy = hits.is_empty() && query.can_be_fuzzy();
    if fuzzy {
        hits = find(true);
    }
    let mut marks = vec![Mark::Dropped; rows.iter().max().map_or(0, |last| last.index() + 1)];
    for &hit in &hits {
        marks[hit.index()] = Mark::Hit;
        let mut above = view.rows.parent(hit);
        while let Some(row) = above.filter(|row| marks[row.index()] == Mark::Dropped) {
            marks[row.index()] = Mark::Ancestor;
            above = view.rows.parent(row);
        }
    }
    Filtered {
        query,
        hits: hits.len(),
        fuzzy,
        complete,
        marks,
    }
}
