//! The keys that walk a flame chart.

use super::keys::{Action, Motion};
use super::outline::Outline;
use crate::view::{Arrangement, RowId};

/// Up and down change the level, left and right the sibling. Returns whether the action was one of these.
pub fn walk(outline: &mut Outline, action: Action) -> bool {
    let Some(row) = outline.selected() else {
        return false;
    };
    let view = outline.view().clone();
    let next = match action {
        Action::Move(Motion::Rows(..=0) | Motion::HalfPages(..=0)) => view.rows.parent(row),
        Action::Move(Motion::Rows(1..) | Motion::HalfPages(1..)) => {
            let mut children = view.rows.children(Some(row)).iter().copied();
            children.find(|&child| !outline.arrangement.hides(child))
        }
        Action::Close => sibling(&outline.arrangement, row, -1),
        Action::Open => sibling(&outline.arrangement, row, 1),
        _ => return false,
    };
    if let Some(next) = next {
        outline.reveal(next);
        // A step out of the zoomed row takes the zoom along.
        if outline.zoom == Some(row) && view.rows.parent(next) != Some(row) {
            outline.zoom = Some(next);
        }
    }
    true
}

fn sibling(arrangement: &Arrangement, row: RowId, step: isize) -> Option<RowId> {
    let rows = &arrangement.view.rows;
    let mut siblings = rows.children(rows.parent(row)).to_vec();
    siblings.retain(|&sibling| !arrangement.hides(sibling));
    let index = siblings.iter().position(|&other| other == row)?;
    siblings.get(index.checked_add_signed(step)?).copied()
}
