//! Each function's inline tree, with failed attempts in place.

use std::cmp::Reverse;
use std::sync::Arc;

use super::cells::{self, mark, mark_column, site, size, summary, why, with_reasons};
use super::details;
use super::lookalikes::{self, Lookalikes};
use super::shortcuts::with_shortcuts;
use crate::inlining::forest::CallPath;
use crate::inlining::inlines::Inlines;
use crate::inlining::model::{InlineUnit, Producer};
use crate::symbols::PairingKey;
use crate::view::format::count;
use crate::view::{Column, Compared, Emphasis, Table, Tone, Value, View};

/// A call is compared with its siblings each time that it is drawn, so more than this many go without distinctions.
const MOST_SIBLINGS_COMPARED: usize = 300;

/// The rows below a row. A report leaves out inherited subtrees, unless it is asked for them.
fn children(inlines: &Inlines, path: &CallPath) -> Vec<CallPath> {
    let lists_inherited = inlines.options.expand || !inlines.options.is_report;
    let mut children = inlines.forest.children(path);
    children.retain(|child| {
        inlines.is_listed(child) && (lists_inherited || inlines.forest.leads_to_own(child))
    });
    children
}

pub fn view(inlines: &Arc<Inlines>) -> View {
    let forest = &inlines.forest;
    let mut roots: Vec<CallPath> = inlines
        .roots
        .iter()
        .map(|&root| CallPath::of_root(root))
        .collect();
    roots.retain(|root| forest.caller(root).is_root || !children(inlines, root).is_empty());
    roots.sort_by_cached_key(|root| Reverse(size(inlines, root)));
    let is_single = roots.len() == 1;
    let lacks_coreclr = !inlines.has_unit(InlineUnit::is_coreclr);
    let top = Lookalikes::of(roots.iter().map(|root| cells::appearance(inlines, root)));
    let table = Table::new(inlines, roots)
        .summary(summary(inlines))
        .notes(
            Tone::Faint,
            inlines
                .has_unit(|unit| unit.producer == Producer::Gcc)
                .then_some("GCC gives no chain of call sites, so its nesting is approximate."),
        )
        .open_levels(usize::from(is_single))
        .column(
            Column::count("size", "Inlines").bar().for_people(),
            size_cell,
        )
        .column(mark_column(), mark)
        .column(Column::symbol("Function"), |inlines, path| {
            inlines.forest.function(path).name.clone()
        })
        .column(lookalikes::column(), move |inlines, path| {
            distinction(inlines, &top, path)
        })
        .column(
            Column::text("why", "Cost or reason")
                .for_people()
                .filtered(),
            why,
        )
        .column(
            Column::count("depth_first", "DFS")
                .compared(Compared::Not)
                .hidden_if(lacks_coreclr),
            |inlines, path| {
                cells::order(inlines, path).map_or(Value::Blank, |order| order.depth_first.into())
            },
        )
        .column(
            Column::count("breadth_first", "BFS")
                .compared(Compared::Not)
                .hidden_if(lacks_coreclr),
            |inlines, path| {
                cells::order(inlines, path).map_or(Value::Blank, |order| order.breadth_first.into())
            },
        )
        .column(
            Column::renumbered_id()
                .optional()
                .filtered()
                .hidden_if(!inlines.options.is_report),
            |inlines, path| inlines.forest.id(path),
        )
        .column(
            Column::text("where", "Where").for_people().optional(),
            |inlines, path| {
                cells::position(inlines, path)
                    .map(Value::from)
                    .or_else(|| site(inlines, path).map(Value::from))
            },
        );
    let table = with_data_columns(table)
        .children(children)
        .is_walked(|inlines, path| inlines.options.expand || inlines.forest.leads_to_own(path))
        .is_indexed(|_, path| path.steps.is_empty())
        .key(|inlines, path| inlines.forest.id(path))
        .counts_flips()
        .pairing_key(pairing_key)
        .emphasis(|inlines, path| {
            if inlines.forest.is_inherited(path) {
                Emphasis::Dim
            } else {
                Emphasis::Normal
            }
        })
        .position(cells::position)
        .details(details::of);
    let table = with_reasons(inlines, table, |path| Some(path)).column(
        Column::data("unit_inferred").appended(),
        |inlines, path| {
            path.steps
                .is_empty()
                .then(|| inlines.forest.unit(path).is_inferred)
        },
    );
    let table = table.column(Column::data("source").appended(), |inlines, path| {
        let source = inlines.forest.source_file(path)?;
        path.steps.is_empty().then(|| Value::text(source))
    });
    with_shortcuts(inlines, table, |path| Some(path)).finish()
}

/// What tells a row from its siblings. `top` are the rows of the top level.
fn distinction(inlines: &Inlines, top: &Lookalikes, path: &CallPath) -> Option<Value> {
    let own = cells::appearance(inlines, path);
    if path.steps.is_empty() {
        return top.distinction(&own);
    }
    let parent = path.parent();
    if inlines.forest.child_nodes(&parent).len() > MOST_SIBLINGS_COMPARED {
        return None;
    }
    let siblings = children(inlines, &parent);
    Lookalikes::of(siblings.iter().map(|it| cells::appearance(inlines, it))).distinction(&own)
}

/// Adds the columns that only JSON and CSV have.
fn with_data_columns(table: Table<Inlines, CallPath>) -> Table<Inlines, CallPath> {
    let hex = |number: Option<u32>| number.map(|number| format!("{number:08x}"));
    table
        .column(Column::data("location"), cells::position)
        .column(Column::data("site"), |inlines, path| {
            inlines
                .forest
                .decision(path)?
                .site
                .as_deref()
                .map(Value::text)
        })
        .column(Column::data("site_inferred"), |inlines, path| {
            inlines
                .forest
                .decision(path)
                .map(|decision| decision.is_site_inferred)
        })
        .column(Column::data("offset"), |inlines, path| {
            inlines.forest.decision(path)?.offset
        })
        .column(Column::data("token"), move |inlines, path| {
            hex(inlines.forest.function(path).method.token)
        })
        .column(Column::data("hash"), move |inlines, path| {
            hex(inlines.forest.function(path).method.hash)
        })
        .column(cells::verdict_column("inlined"), cells::verdict)
        .column(Column::data("inherited"), |inlines, path| {
            path.node().map(|_| inlines.forest.is_inherited(path))
        })
        .column(Column::count("inlines", "Inlines").hidden_if(true), size)
        .column(Column::data("data"), data_cell)
        .column(Column::data("unit"), |inlines, path| {
            path.steps
                .is_empty()
                .then(|| Value::text(&inlines.forest.unit(path).path))
        })
}

/// A function's inlines, or faintly how many more a call brings along.
fn size_cell(inlines: &Inlines, path: &CallPath) -> Value {
    let size = size(inlines, path);
    if path.steps.is_empty() {
        Value::from(size)
    } else if size > 0 {
        Value::toned(format!("+{}", count(size)), Tone::Faint)
    } else {
        Value::toned("", Tone::Faint)
    }
}

fn data_cell(inlines: &Inlines, path: &CallPath) -> Option<Value> {
    let record = |datum: details::Datum| {
        Value::Record(vec![
            ("name", datum.name.into()),
            ("value", datum.value.into()),
            ("change", datum.change.into()),
        ])
    };
    Some(
        details::data(inlines, path)?
            .into_iter()
            .map(record)
            .collect(),
    )
}

fn pairing_key(inlines: &Inlines, path: &CallPath) -> PairingKey {
    let mut key = cells::function_key(inlines, path).at(cells::position(inlines, path));
    if let Some(decision) = inlines.forest.decision(path)
        && let Some(offset) = decision.offset
    {
        key.order.push(offset);
    }
    key
}
