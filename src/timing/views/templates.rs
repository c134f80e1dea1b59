//! The Templates view: the time of each template, and of each of its instantiations.

use std::sync::Arc;

use super::blame_rows::{BlameRow, BlamedItem, BlamedTimer, grouped_rows, sorted_by_time};
use super::blame_table::{BlameTitles, blame_table};
use super::labels::function_of;
use crate::symbols::signature::without_arguments;
use crate::timing::subject::Timing;
use crate::timing::timer_names::is_instantiation;
use crate::timing::tree::{TimerId, TimerTree};
use crate::view::View;

pub fn view(timing: &Arc<Timing>) -> View {
    let titles = BlameTitles {
        name: "Template, and its instantiations",
        count: "Count",
    };
    blame_table(timing, grouped_rows(timing, template_name), titles)
        .children(instantiation_rows)
        .function(|timing, row| function_of(timing.tree(row.root), instantiation(timing, row)?))
        .finish()
}

fn template_name(tree: &TimerTree, timer: TimerId) -> Option<String> {
    is_instantiation(tree.name(timer)).then(|| without_arguments(tree.detail(timer)))
}

/// The timer of a row that is one instantiation. A template whose only instantiation has no arguments is one too.
fn instantiation(timing: &Timing, row: &BlameRow) -> Option<TimerId> {
    let timer = row.single_timer()?;
    match &row.item {
        BlamedItem::Instantiation(_) => Some(timer),
        BlamedItem::Group(template) => {
            let lacks_arguments = timing.tree(row.root).detail(timer) == template;
            lacks_arguments.then_some(timer)
        }
        BlamedItem::Part(_) => None,
    }
}

fn instantiation_rows(timing: &Timing, row: &BlameRow) -> Vec<BlameRow> {
    if instantiation(timing, row).is_some() {
        return Vec::new();
    }
    let tree = timing.tree(row.root);
    let row_of = |&member: &BlamedTimer| BlameRow {
        root: row.root,
        item: BlamedItem::Instantiation(tree.detail(member.timer).into()),
        sum: member.sum,
        members: Box::new([member]),
    };
    sorted_by_time(row.members.iter().map(row_of).collect())
}
