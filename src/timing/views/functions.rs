//! Compile time by function, and within one by pass.

use std::sync::Arc;

use super::{ONLY_FUNCTION, Timing};
use crate::timing::functions::{Function, functions, pass_name};
use crate::view::{Column, Details, Line, Table, Value, View};

struct Row {
    root: usize,
    function: Arc<Function>,
    /// An index into the function's passes.
    pass: Option<usize>,
}

impl Row {
    fn time(&self) -> Option<u64> {
        self.pass.map_or(self.function.sum.flat, |pass| {
            Some(self.function.passes[pass].1)
        })
    }
}

pub fn view(timing: &Arc<Timing>) -> View {
    let of_root = |root: usize| {
        functions(&timing.roots[root])
            .into_iter()
            .map(move |function| Row {
                root,
                function: Arc::new(function),
                pass: None,
            })
    };
    let rows: Vec<Row> = (0..timing.roots.len()).flat_map(of_root).collect();
    let is_unsplit = rows.iter().all(|row| row.function.optimizer.is_none());
    let part = |of: fn(&Function) -> Option<u64>| {
        move |timing: &Timing, row: &Row| {
            if row.pass.is_some() {
                Value::Blank
            } else {
                timing.amount(row.root, of(&row.function))
            }
        }
    };
    let table = Table::new(timing, rows)
        .column(timing.time_column("time", "Time").bar(), |timing, row| {
            timing.amount(row.root, row.time())
        })
        .column(Column::percent("percent", "Share"), |timing, row| {
            timing.share(row.root, row.time())
        })
        .column(
            timing
                .time_column("optimizer", "Optimizer")
                .optional()
                .hidden_if(is_unsplit),
            part(|function| function.optimizer),
        )
        .column(
            timing
                .time_column("code_generator", "Codegen")
                .optional()
                .hidden_if(is_unsplit),
            part(|function| function.code_generator),
        )
        .column(Column::symbol("Function"), |timing, row| match row.pass {
            Some(pass) => Value::text(pass_name(
                &timing.roots[row.root].tree,
                row.function.passes[pass].0,
            )),
            None => row.function.name.clone().into(),
        });
    timing
        .dress(
            table.old_command(ONLY_FUNCTION, |_, row| {
                Some(row.function.name.symbol().into())
            }),
            |row| row.root,
        )
        .children(|_, row| {
            let passes = if row.pass.is_none() {
                row.function.passes.len()
            } else {
                0
            };
            (0..passes)
                .map(|pass| Row {
                    root: row.root,
                    function: row.function.clone(),
                    pass: Some(pass),
                })
                .collect()
        })
        .is_walked(|_, _| false)
        .function(|_, row| Some(row.function.name.clone()))
        .details(|timing, Row { root, function, .. }| {
            let mut details = Details::of(&function.name);
            details.field("Time", timing.spell_with_share(*root, function.sum.flat));
            details.field_if(
                "Optimizer",
                function
                    .optimizer
                    .map(|time| timing.spell(*root, Some(time))),
            );
            details.field_if(
                "Codegen",
                function
                    .code_generator
                    .map(|time| timing.spell(*root, Some(time))),
            );
            let tree = &timing.roots[*root].tree;
            details.list(
                "By pass",
                function.passes.iter().map(|&(pass, time)| {
                    Line::item(pass_name(tree, pass), timing.spell(*root, Some(time)))
                }),
            );
            details
        })
        .finish()
}
