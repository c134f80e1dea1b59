//! Fuzzy search over the rows of every indexed view.

use std::cmp::Reverse;
use std::sync::Arc;

use fuzzy_matcher::skim::SkimMatcherV2;
use rayon::prelude::*;

use crate::symbols::signature::brief;
use crate::task::Cancel;
use crate::view::NamedPane;
use crate::view::compare::{BASELINE, RowStatus};
use crate::view::{
    Column, Link, PaneId, Query, Role, RowId, Table, Value, View, ViewInfo, searched_text, walk,
};

/// Scoring costs microseconds a name, so only this many candidates get it: substring hits first, then the shortest.
const SCORED: usize = 2000;

struct Shelf {
    pane: PaneId,
    info: ViewInfo,
    view: Arc<View>,
}

pub struct Hit {
    shelf: Arc<Shelf>,
    row: RowId,
    /// The label, and then whatever else the row is found by.
    values: Box<[Value]>,
    /// One of many rows with ids that a function has; the name is left to the function's own row.
    is_only_found_by_id: bool,
}

#[derive(Default)]
pub struct Index {
    rows: Vec<Arc<Hit>>,
    /// What all rows are found by, in one piece: chasing each row's pointers would take longer than matching it.
    text: String,
    /// Where each row's text starts, where its label ends if it is found by that, and where it ends.
    spans: Vec<[usize; 3]>,
}

#[derive(Default)]
pub struct Hits {
    pub query: Query,
    pub best: Vec<Arc<Hit>>,
    pub count: usize,
}

impl Hit {
    pub fn name(&self) -> &Value {
        &self.values[0]
    }

    pub fn pane(&self) -> PaneId {
        self.shelf.pane
    }

    pub fn view(&self) -> ViewInfo {
        self.shelf.info
    }

    pub fn measure(&self) -> String {
        self.shelf
            .view
            .figure_column()
            .map_or(String::new(), |column| {
                self.shelf.view.text(self.row, column, false)
            })
    }

    fn searched(&self) -> &[Value] {
        &self.values[usize::from(self.is_only_found_by_id)..]
    }

    fn status(&self) -> Option<RowStatus> {
        self.shelf.view.rows.status(self.row)
    }

    /// The measure for programs: the present one, or that within `group`.
    fn figure(&self, group: Option<&str>) -> Option<Value> {
        let view = &self.shelf.view;
        let key = view.columns[view.figure_column()?].key;
        Some(view.rows.cell(self.row, view.column_within(group, key)?))
    }

    pub fn link(&self) -> Link {
        Link::to_row(
            self.shelf.pane,
            self.shelf.info.name,
            self.shelf.view.key(self.row),
        )
    }
}

impl Index {
    pub fn new(panes: &[NamedPane]) -> Self {
        let mut all = Vec::new();
        // The overview goes last: among equal hits a function is likelier to be meant than a file.
        for NamedPane { id, pane } in panes
            .iter()
            .cycle()
            .skip(1)
            .take(panes.len())
            .filter(|named| !named.pane.is_empty())
        {
            for index in [Role::Indexed, Role::IdsIndexed]
                .into_iter()
                .flat_map(|role| pane.views_with(role))
                .filter(|&index| pane.views()[index].offered)
            {
                let shelf = Arc::new(Shelf {
                    pane: *id,
                    info: pane.views()[index],
                    view: pane.view(index),
                });
                let (view, label) = (&shelf.view, shelf.view.label_column());
                let others = (0..view.columns.len())
                    .filter(|&column| column != label && view.columns[column].searched);
                let columns: Vec<usize> = std::iter::once(label).chain(others).collect();
                let is_only_found_by_id = shelf.info.roles.contains(&Role::IdsIndexed);
                let hit = |row: RowId| {
                    let values: Box<[Value]> = columns
                        .iter()
                        .map(|&column| view.rows.cell(row, column))
                        .collect();
                    let is_found = !values[0].words().is_empty() && view.rows.is_indexed(row);
                    is_found.then(|| {
                        Arc::new(Hit {
                            shelf: shelf.clone(),
                            row,
                            values,
                            is_only_found_by_id,
                        })
                    })
                };
                all.par_extend(
                    walk(view, &Cancel::default())
                        .rows
                        .into_par_iter()
                        .filter_map(hit),
                );
            }
        }
        let mut index = Index::default();
        for hit in &all {
            let start = index.text.len();
            hit.searched()
                .iter()
                .for_each(|value| searched_text(value, &mut index.text));
            let label = if hit.is_only_found_by_id {
                0
            } else {
                hit.name().words().len()
            };
            index.spans.push([start, start + label, index.text.len()]);
        }
        Index { rows: all, ..index }
    }

    pub fn search(&self, text: &str, most: Option<usize>, cancel: &Cancel) -> Hits {
        let query = Query::parse(text);
        let rank = |(index, &[start, label_end, end]): (usize, &[usize; 3])| {
            let (label, all) = (&self.text[start..label_end], &self.text[start..end]);
            let matches = |fuzzy: bool| {
                query
                    .decides(label, all, fuzzy)
                    .unwrap_or_else(|| query.matches(self.rows[index].searched(), fuzzy))
            };
            let is_hit =
                !cancel.is_set() && matches(true) && !(label.is_empty() && query.is_empty());
            is_hit.then(|| {
                (
                    !matches(false),
                    if query.is_empty() { 0 } else { label.len() },
                    index,
                )
            })
        };
        let mut found: Vec<_> = self.spans.par_iter().enumerate().filter_map(rank).collect();
        let count = found.len();
        if let Some(kept) = most
            .map(|most| most.max(SCORED))
            .filter(|&kept| kept < count)
        {
            found.select_nth_unstable(kept);
            found.truncate(kept);
        }
        found.sort_unstable();
        let matcher = SkimMatcherV2::default().element_limit(1 << 16);
        let scored = found.len().min(SCORED);
        found[..scored].par_sort_by_cached_key(|&(is_fuzzy, _, index)| {
            // A hit in a function's own name beats one in its parameters or template arguments.
            let own_name = brief(self.rows[index].name().words());
            let is_whole = [
                own_name.as_str(),
                own_name.rsplit([':', '/']).next().unwrap_or_default(),
            ]
            .iter()
            .any(|part| part.eq_ignore_ascii_case(text.trim()));
            (
                is_fuzzy,
                !is_whole,
                Reverse(query.score(&matcher, &own_name)),
            )
        });
        let best = found
            .iter()
            .take(most.unwrap_or(usize::MAX))
            .map(|&(.., index)| self.rows[index].clone())
            .collect();
        Hits { query, best, count }
    }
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
                .column(Column::text("status", "Status"), |_, hit| {
                    hit.status().map(Value::from)
                })
                .column(Column::data("value").within(BASELINE), |_, hit| {
                    hit.figure(Some(BASELINE))
                });
        }
        table.finish()
    }
}
