//! The Headers view: the time of each header, and of each chain of includes that leads to it.

use std::sync::Arc;

use super::amounts::amount_text;
use super::blame_rows::{BlameRow, grouped_rows, split_row};
use super::blame_table::{BlameTitles, blame_details, blame_table, pairing_key};
use super::labels::position_of;
use super::shifts::{brief, parts, shifts, ticks_text, total_text};
use crate::symbols::{Name, PairingKey, file_name};
use crate::timing::header_shifts::{HeaderShifts, Shift};
use crate::timing::report_kind::seconds;
use crate::timing::subject::Timing;
use crate::timing::timer_names::is_header;
use crate::timing::tree::{TimerId, TimerNodeId, TimerTree};
use crate::view::{Column, Details, Line, Table, Tone, Value, View};

const ONLY_FIRST: &str =
    "A trace shows only a header's first include; Cuts says what an edit saves.";
const CHAIN_IS_NO_SAVING: &str = "These units reach the header this way first. Without this chain, they may still read it through another.";

pub fn view(timing: &Arc<Timing>) -> View {
    let titles = BlameTitles {
        name: "Header, and its first includers",
        count: "Included",
    };
    let mut table = blame_table(timing, grouped_rows(timing, header_path), titles).notes(
        Tone::Faint,
        timing.has_traced_name(is_header).then_some(ONLY_FIRST),
    );
    let shifts = shifts(timing).map(Arc::new);
    if let Some(shifts) = &shifts {
        table = with_shifts(table, shifts);
    }
    table
        .children(chain_rows)
        .has_children(|_, row| row.has_members())
        .is_walked(|_, _| false)
        .position(|timing, row| position_of(timing.tree(row.root), row.single_timer()?))
        .pairing_key(folded_pairing_key)
        .details(move |timing, row| details(timing, row, shifts.as_deref()))
        .finish()
}

/// Adds what a comparison says of time that moved. The columns are of text, which a row that is gone keeps.
fn with_shifts(
    mut table: Table<Timing, BlameRow>,
    shifts: &Arc<HeaderShifts>,
) -> Table<Timing, BlameRow> {
    let add = |table: Table<Timing, BlameRow>, column: Column, cell: fn(Shift) -> Value| {
        let shifts = shifts.clone();
        table.column(column.appended(), move |_, row| {
            shift_of(&shifts, row).map_or(Value::Blank, cell)
        })
    };
    table = add(
        table,
        Column::text("shift", "Moved or gone").for_people(),
        |shift| brief(shift).into(),
    );
    table = add(table, Column::data("went"), |shift| {
        seconds(shift.went).into()
    });
    table = add(table, Column::data("moved_away"), |shift| {
        seconds(shift.moved_away).into()
    });
    table = add(table, Column::data("moved_here"), |shift| {
        seconds(shift.moved_here).into()
    });
    table = add(table, Column::data("came"), |shift| {
        seconds(shift.came).into()
    });
    table.note(Tone::Plain, total_text(shifts.total))
}

fn shift_of(shifts: &HeaderShifts, row: &BlameRow) -> Option<Shift> {
    shifts.of(row.item.name()).filter(|_| row.has_members())
}

/// The headers of an include chain may differ in case between two Windows builds, as a header's own row may.
fn folded_pairing_key(timing: &Timing, row: &BlameRow) -> PairingKey {
    let mut key = pairing_key(timing, row);
    key.name.make_ascii_lowercase();
    key
}

fn header_path(tree: &TimerTree, timer: TimerId) -> Option<String> {
    is_header(tree.name(timer)).then(|| tree.detail(timer).into())
}

fn chain_rows(timing: &Timing, header: &BlameRow) -> Vec<BlameRow> {
    let tree = timing.tree(header.root);
    split_row(timing, header, |node| include_chain(tree, node))
}

/// The headers that a node lies within, the innermost first, as in `‹ vector ‹ a.h`.
fn include_chain(tree: &TimerTree, node: TimerNodeId) -> Name {
    let mut chain = String::new();
    for ancestor in tree.ancestors(node) {
        let timer = tree[ancestor].timer;
        if is_header(tree.name(timer)) {
            chain.push_str("‹ ");
            chain.push_str(file_name(tree.detail(timer)));
            chain.push(' ');
        }
    }
    if chain.is_empty() {
        return Name::new("‹ included directly");
    }
    Name::new(chain.trim_end())
}

fn details(timing: &Timing, row: &BlameRow, shifts: Option<&HeaderShifts>) -> Details {
    let mut details = blame_details(timing, row);
    if !row.has_members() {
        details.say(Tone::Faint, CHAIN_IS_NO_SAVING);
    }
    if let Some(shift) = shifts.and_then(|shifts| shift_of(shifts, row)) {
        let lines = parts(shift)
            .into_iter()
            .map(|(time, word)| Line::field(word, ticks_text(time)));
        details.insert_below_title(lines);
    }
    let lines = chain_rows(timing, row).into_iter().map(|chain| {
        let time = amount_text(timing, row.root, chain.sum.cumulative);
        Line::new(chain.item.name(), Tone::Plain).lead(format!("{time:>9} "), Tone::Plain)
    });
    details.list("First reached through", lines);
    details
}
