//! The Passes view: the time of each pass of a trace, and of each function that it ran on.

use std::sync::Arc;

use super::blame_rows::{BlameRow, grouped_rows, split_row};
use super::blame_table::{BlameTitles, blame_table};
use crate::symbols::Name;
use crate::timing::functions::NodeOwners;
use crate::timing::subject::Timing;
use crate::timing::timer_names::{is_code_generator_pass, is_working_pass};
use crate::view::{Column, View};

pub fn view(timing: &Arc<Timing>) -> View {
    let titles = BlameTitles {
        name: "Pass, and the functions that it ran on",
        count: "Runs",
    };
    blame_table(timing, pass_rows(timing), titles)
        .when_empty(
            "Passes come from a trace (-ftime-trace). A report's timers are in the view `flat`.",
        )
        .column(Column::text("stage", "Stage").optional().filtered(), stage)
        .children(function_rows)
        .has_children(|_, row| row.has_members())
        .is_walked(|_, _| false)
        .finish()
}

/// The passes of each trace, the costliest first.
pub fn pass_rows(timing: &Timing) -> Vec<BlameRow> {
    grouped_rows(timing, |tree, timer| {
        is_working_pass(tree.name(timer)).then(|| tree.pass_name(timer).into())
    })
}

fn stage(timing: &Timing, row: &BlameRow) -> Option<&'static str> {
    let timer = row.leading_timer(timing)?;
    if is_code_generator_pass(timing.tree(row.root).name(timer)) {
        Some("codegen")
    } else {
        Some("optimizer")
    }
}

fn function_rows(timing: &Timing, pass: &BlameRow) -> Vec<BlameRow> {
    let owners = NodeOwners::new(timing.tree(pass.root));
    split_row(timing, pass, |node| {
        let symbol = owners.symbol(node);
        Name::new(symbol.unwrap_or("(module or several functions)"))
    })
}
