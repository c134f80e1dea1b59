//! The Headers view: the time of each header, and of each chain of includes that leads to it.

use std::sync::Arc;

use super::amounts::amount_text;
use super::blame_rows::{BlameRow, grouped_rows, split_row};
use super::blame_table::{BlameTitles, blame_details, blame_table, pairing_key};
use super::labels::position_of;
use crate::symbols::{Name, PairingKey};
use crate::timing::scope::last_component;
use crate::timing::subject::Timing;
use crate::timing::timer_names::is_header;
use crate::timing::tree::{TimerId, TimerNodeId, TimerTree};
use crate::view::{Details, Line, Tone, View};

pub fn view(timing: &Arc<Timing>) -> View {
    let titles = BlameTitles {
        name: "Header, and its include chains",
        count: "Included",
    };
    blame_table(timing, grouped_rows(timing, header_path), titles)
        .children(chain_rows)
        .has_children(|_, row| row.has_members())
        .is_walked(|_, _| false)
        .position(|timing, row| position_of(timing.tree(row.root), row.single_timer()?))
        .pairing_key(folded_pairing_key)
        .details(details)
        .finish()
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
            chain.push_str(last_component(tree.detail(timer)));
            chain.push(' ');
        }
    }
    if chain.is_empty() {
        return Name::new("‹ included directly");
    }
    Name::new(chain.trim_end())
}

fn details(timing: &Timing, row: &BlameRow) -> Details {
    let mut details = blame_details(timing, row);
    let lines = chain_rows(timing, row).into_iter().map(|chain| {
        let time = amount_text(timing, row.root, chain.sum.cumulative);
        Line::new(chain.item.name(), Tone::Plain).lead(format!("{time:>9} "), Tone::Plain)
    });
    details.list("Included through", lines);
    details
}
