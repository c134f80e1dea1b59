//! Functions with a figure from each subject: all of them, or those that an ambiguous name may mean.

use std::cmp::{self, Reverse};
use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::join;
use super::joined::JoinedFunction;
use super::mentions::{Mention, Mentions, SectionId, SectionViews};
use crate::id::{IdVec, define_id};
use crate::symbols::Position;
use crate::view::compare::Coverage;
use crate::view::format::counted;
use crate::view::{
    Column, Compared, IndexColumn, Kind, Link, NamedPane, Need, Shown, Subject, Table, Value, View,
    ViewDef,
};

define_id! {
    /// The number of a function in a [`FunctionList`].
    pub ListedFunctionId
}

/// Some functions, with the views that their figures come from.
pub struct FunctionList {
    pub sections: SectionViews,
    pub functions: IdVec<ListedFunctionId, JoinedFunction>,
    pub summary: String,
}

impl Subject for FunctionList {
    const VIEWS: &'static [ViewDef<Self>] = &[ViewDef::new("candidates", "Which one?", list_view)];
}

/// The builder of a list's view.
type FunctionTable = Table<FunctionList, ListedFunctionId>;

/// The view of every function that the panes know.
pub fn view(panes: &[NamedPane]) -> View {
    let mentions = Mentions::collect(panes, |section| !section.index_columns.is_empty());
    let functions = join::functions(&mentions, |_| true);
    let count = counted(functions.len(), "function");
    list_view(&Arc::new(FunctionList {
        sections: mentions.sections,
        functions: functions.into(),
        summary: format!("{count}, with what each pane knows"),
    }))
}

fn list_view(list: &Arc<FunctionList>) -> View {
    let sources = figure_sources(&list.sections);
    let mut order: Vec<ListedFunctionId> = list.functions.ids().collect();
    if let Some(first) = sources.first() {
        // Floats that are not negative sort as their bits do.
        order.par_sort_by_cached_key(|&id| {
            Reverse(first.figure(list, id).number().map(f64::to_bits))
        });
    }
    let mut table = Table::new(list, order)
        .summary(&list.summary)
        .when_empty("The inputs say nothing of single functions.");
    for source in sources {
        table = add_figure(table, &list.sections[source.section].view, source);
    }
    table
        .column(Column::symbol("Function"), |list, &id| {
            list.functions[id].name().clone()
        })
        .column(file_column(list), |list, &id| {
            let file = list.functions[id].file.as_ref()?;
            Some(Position::new(file, 0, 0))
        })
        .column(Column::data("reference"), |list, &id| {
            list.functions[id].reference()
        })
        .key(|list, &id| list.functions[id].reference())
        .link(|list, &id| Some(Link::Function(list.functions[id].reference())))
        .position(position)
        .finish()
}

/// The column of files, which must stay on the screen where nothing else tells the functions apart.
fn file_column(list: &FunctionList) -> Column {
    let column = Column::text("file", "File").filtered();
    if list.functions.iter().all(|function| function.has_namesakes) {
        column
    } else {
        column.optional()
    }
}

/// The position of the first row that has one, and is surely about this function.
fn position(list: &FunctionList, &id: &ListedFunctionId) -> Option<Position> {
    let mentions = list.functions[id].mentions.iter();
    mentions
        .filter(|mention| !mention.is_shared)
        .find_map(|mention| mention.position(&list.sections))
}

/// Adds the column of one figure, and beside it a mark for the figures that are only a minimum.
fn add_figure(mut table: FunctionTable, view: &View, source: FigureSource) -> FunctionTable {
    let mut column = source.list_column(view);
    column.exact_if = source.column.and_then(|from| view.columns[from].exact_if);
    let exact_if = column.exact_if;
    let mark = Column {
        need: column.need,
        ..Column::minimum_mark()
    }
    .hidden_if(!column.is_visible());
    table = table.column(column, move |list, &id| source.figure(list, id));
    if let Some(flag) = exact_if {
        let flag = Column::data(flag).appended();
        table = table
            .column(mark, move |list, &id| {
                source.is_minimum(list, id).then_some("or more")
            })
            .column(flag, move |list, &id| {
                let has_figure = source.figure(list, id) != Value::Blank;
                has_figure.then(|| !source.is_minimum(list, id))
            });
    }
    if view.comparing.coverage == Coverage::Offenders {
        table = table.coverage(Coverage::Offenders);
    }
    table
}

/// Where the figures of one of the list's columns come from.
#[derive(Clone, Copy)]
struct FigureSource {
    section: SectionId,
    /// A second section that declares the same column. A figure is taken from the rows of both.
    twin: Option<TwinSource>,
    declared: IndexColumn,
    /// The column of the section's view that holds them. `None` counts the rows.
    column: Option<usize>,
}

/// The second section of a [`FigureSource`], and the column of its view.
#[derive(Clone, Copy)]
struct TwinSource {
    section: SectionId,
    column: Option<usize>,
}

fn figure_sources(sections: &SectionViews) -> Vec<FigureSource> {
    let mut sources = Vec::<FigureSource>::new();
    for (id, section) in sections.entries() {
        for &declared in section.page_section.index_columns {
            let column = declared.from.and_then(|key| section.view.column(key));
            let source = FigureSource {
                section: id,
                twin: None,
                declared,
                column,
            };
            let mut known = sources.iter_mut();
            let Some(first) = known.find(|first| first.declared.key == declared.key) else {
                sources.push(source);
                continue;
            };
            // The first section's view says how the column looks, which an empty one cannot.
            if has_no_rows(&sections[first.section].view) && !has_no_rows(&section.view) {
                *first = source;
            } else {
                first.twin = Some(TwinSource {
                    section: id,
                    column,
                });
            }
        }
    }
    sources
}

fn has_no_rows(view: &View) -> bool {
    view.rows.children(None).is_empty()
}

impl FigureSource {
    /// The list's column for these figures. `view` is the section's.
    fn list_column(&self, view: &View) -> Column {
        let IndexColumn {
            key,
            title,
            is_optional,
            ..
        } = self.declared;
        let from = self.column.map(|index| &view.columns[index]);
        let numeric_from = from.filter(|column| column.is_numeric());
        let kind = numeric_from.map_or(Kind::Count, |column| column.kind);
        let is_hidden_in_view = numeric_from.is_some_and(|column| !column.is_visible());
        let has_no_rows = has_no_rows(view);
        let is_blank = |column| {
            let rows = view.rows.children(None);
            rows.iter()
                .all(|&row| view.rows.cell(row, column) == Value::Blank)
        };
        let is_unused = from.is_some_and(|from| from.shown == Shown::Nowhere)
            && self.column.is_some_and(is_blank);

        let mut column = Column::new(kind, key, title);
        column.need = if is_optional {
            Need::Optional
        } else {
            Need::IfRoom
        };
        column.is_appended = self.declared.is_appended;
        column.compared = match kind {
            // With nothing to compare, a limit on its growth is refused and does not pass.
            _ if view.comparing.is_incomplete && has_no_rows => Compared::Not,
            // Every function's time differs a little, which would bury those that did change.
            Kind::Seconds | Kind::Real => Compared::Alongside,
            _ => Compared::Exactly,
        };
        column.hidden_if(has_no_rows || is_unused || (is_optional && is_hidden_in_view))
    }

    /// A function's figure. It is blank where the section has no row of the function.
    fn figure(&self, list: &FunctionList, id: ListedFunctionId) -> Value {
        if let Some(key) = self.declared.added_within {
            return self.largest_sum(list, id, key);
        }
        let mentions = list.functions[id].mentions.iter();
        mentions
            .filter(|mention| self.has_section(mention.section))
            .map(|mention| self.figure_of_row(&list.sections, mention))
            .reduce(|a, b| self.combine(a, b))
            .unwrap_or(Value::Blank)
    }

    /// Adds up a function's rows that agree in the column `key`, and takes the largest of the sums.
    fn largest_sum(&self, list: &FunctionList, id: ListedFunctionId, key: &str) -> Value {
        let mut sums = BTreeMap::<String, Value>::new();
        let mentions = list.functions[id].mentions.iter();
        for mention in mentions.filter(|mention| self.has_section(mention.section)) {
            let view = &list.sections[mention.section].view;
            // A row that may be a namesake's would make the sum too large.
            if mention.is_shared {
                return Value::Unknown;
            }
            let group = view
                .column(key)
                .map(|column| view.text(mention.row, column, true));
            let sum = sums
                .entry(group.unwrap_or_default())
                .or_insert(Value::Blank);
            let figure = self.figure_of_row(&list.sections, mention);
            *sum = self.combine(std::mem::replace(sum, Value::Blank), figure);
        }
        sums.into_values()
            .max_by(Value::compare)
            .unwrap_or(Value::Blank)
    }

    /// Whether a function's figure is only a minimum.
    fn is_minimum(&self, list: &FunctionList, id: ListedFunctionId) -> bool {
        let view = &list.sections[self.section].view;
        let mut mentions = list.functions[id].mentions_in(self.section);
        self.column
            .is_some_and(|column| mentions.any(|mention| view.is_minimum(mention.row, column)))
    }

    fn has_section(&self, section: SectionId) -> bool {
        section == self.section || self.twin.is_some_and(|twin| twin.section == section)
    }

    fn figure_of_row(&self, sections: &SectionViews, mention: &Mention) -> Value {
        let twin = self.twin.filter(|twin| twin.section == mention.section);
        let Some(column) = twin.map_or(self.column, |twin| twin.column) else {
            return Value::Int(1);
        };
        match sections[mention.section]
            .view
            .rows
            .cell(mention.row, column)
        {
            Value::Flag(flag) => Value::Int(flag.into()),
            cell => cell,
        }
    }

    fn combine(&self, a: Value, b: Value) -> Value {
        match (&a, &b) {
            (Value::Int(a), Value::Int(b)) if self.declared.is_added => Value::Int(a + b),
            (Value::Real(a), Value::Real(b)) if self.declared.is_added => Value::Real(a + b),
            _ => cmp::max_by(a, b, Value::compare),
        }
    }
}
