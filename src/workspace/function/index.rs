//! Functions with a figure from each subject: all of them, or those that an ambiguous name may mean.

use std::sync::Arc;

use rayon::prelude::*;

use super::join::{self, Function};
use super::mentions::{Mentions, Shelf};
use crate::symbols::Position;
use crate::view::NamedPane;
use crate::view::compare::Coverage;
use crate::view::format::counted;
use crate::view::{
    Column, Compared, IndexColumn, Kind, Link, Need, Subject, Table, Value, View, ViewDef,
};

pub struct Index {
    pub shelves: Vec<Shelf>,
    pub functions: Vec<Function>,
    pub summary: String,
}

impl Subject for Index {
    const VIEWS: &'static [ViewDef<Self>] = &[ViewDef::new("candidates", "Which one?", table)];
}

pub fn view(panes: &[NamedPane]) -> View {
    let mentions = Mentions::collect(panes, |page_section| !page_section.index_columns.is_empty());
    let functions = join::functions(&mentions, |_| true);
    let summary = format!(
        "{}, with what each pane knows",
        counted(functions.len(), "function")
    );
    table(&Arc::new(Index {
        shelves: mentions.shelves,
        functions,
        summary,
    }))
}

/// Blank where the pane has no row of the function.
fn figure(index: &Index, function: usize, shelf: usize, index_column: IndexColumn) -> Value {
    let view = &index.shelves[shelf].view;
    let cell = |row| match index_column
        .from
        .and_then(|key| view.column(key))
        .map(|column| view.rows.cell(row, column))
    {
        Some(Value::Flag(flag)) => Value::Int(flag.into()),
        cell => cell.unwrap_or(Value::Int(1)),
    };
    let combine = |a: Value, b: Value| match (&a, &b) {
        (Value::Int(a), Value::Int(b)) if index_column.is_added => Value::Int(a + b),
        (Value::Real(a), Value::Real(b)) if index_column.is_added => Value::Real(a + b),
        _ => std::cmp::max_by(a, b, Value::compare),
    };
    let own = index.functions[function]
        .mentions
        .iter()
        .filter(|mention| mention.shelf == shelf);
    own.map(|mention| cell(mention.row))
        .reduce(combine)
        .unwrap_or(Value::Blank)
}

fn table(index: &Arc<Index>) -> View {
    let index_columns = |(shelf, it): (usize, &Shelf)| {
        it.page_section
            .index_columns
            .iter()
            .map(move |&index_column| (shelf, index_column))
    };
    let index_columns: Vec<_> = index
        .shelves
        .iter()
        .enumerate()
        .flat_map(index_columns)
        .collect();
    let mut order: Vec<usize> = (0..index.functions.len()).collect();
    order.par_sort_by_cached_key(|&function| {
        let first = index_columns.first().and_then(|&(shelf, index_column)| {
            figure(index, function, shelf, index_column).number()
        });
        std::cmp::Reverse(first.map(f64::to_bits))
    });
    let mut table = Table::new(index, order)
        .summary(&index.summary)
        .when_empty("The inputs say nothing of single functions.");
    for (shelf, index_column) in index_columns {
        let view = &index.shelves[shelf].view;
        let from = index_column.from.and_then(|key| view.column(key));
        let source = from.map(|column| &view.columns[column]);
        let kind = source
            .filter(|column| column.is_numeric())
            .map_or(Kind::Count, |column| column.kind);
        let is_empty = view.rows.children(None).is_empty()
            || source
                .is_some_and(|it| index_column.is_optional && !it.is_visible() && it.is_numeric());
        let need = if index_column.is_optional {
            Need::Optional
        } else {
            Need::IfRoom
        };
        // Every function's time differs a little, which would bury those that did change.
        let compared = if kind == Kind::Seconds {
            Compared::Alongside
        } else {
            Compared::Exactly
        };
        let column = Column {
            need,
            compared,
            ..Column::new(kind, index_column.key, index_column.title)
        }
        .hidden_if(is_empty);
        table = table.column(column.clone(), move |index, &function| {
            figure(index, function, shelf, index_column)
        });
        if let Some(from) = from.filter(|&it| view.columns[it].exact_if.is_some()) {
            let mark = Column {
                need,
                ..Column::text("bound", "")
            }
            .for_people()
            .hidden_if(!column.is_visible());
            table = table.column(mark, move |index, &function| {
                let mut own = index.functions[function]
                    .mentions
                    .iter()
                    .filter(|mention| mention.shelf == shelf);
                own.any(|mention| index.shelves[shelf].view.is_minimum(mention.row, from))
                    .then_some("or more")
            });
        }
        if view.comparing.coverage == Coverage::Offenders {
            table = table.coverage(Coverage::Offenders);
        }
    }
    let position = |index: &Index, function: usize| {
        index.functions[function]
            .file
            .as_ref()
            .map(|file| Position::new(file, 0, 0))
    };
    let is_needed = index
        .functions
        .iter()
        .all(|function| function.has_namesakes);
    let file = Column {
        need: if is_needed {
            Need::Always
        } else {
            Need::Optional
        },
        ..Column::text("file", "File")
    };
    table
        .column(Column::symbol("Function"), |index, &function| {
            index.functions[function].name().clone()
        })
        .column(file.filtered(), move |index, &function| {
            position(index, function)
        })
        .column(Column::data("reference"), |index, &function| {
            index.functions[function].reference()
        })
        .key(|index, &function| index.functions[function].reference())
        .link(|index, &function| Some(Link::Function(index.functions[function].reference())))
        .position(move |index, &function| {
            let mut mentions = index.functions[function]
                .mentions
                .iter()
                .filter(|mention| !mention.is_shared);
            mentions
                .find_map(|mention| index.shelves[mention.shelf].view.rows.position(mention.row))
        })
        .finish()
}
