//! The flame chart's geometry and keys. It is the same tree as any other, laid out with its root on top.

use ratatui::layout::Rect;

use super::keys::{Action, Motion};
use super::outline::Outline;
use crate::view::RowId;

pub struct Tile {
    pub row: RowId,
    pub area: Rect,
    /// Its place among its siblings, by which neighbours are told apart.
    pub is_odd: bool,
}

fn weight(outline: &Outline, row: RowId) -> f64 {
    let view = outline.view();
    view.measure_column()
        .and_then(|column| view.rows.cell(row, column).number())
        .unwrap_or(0.0)
}

/// Only rows of a column or more get a tile, and those on the way to the selected one.
pub fn tiles(outline: &Outline, area: Rect) -> Vec<Tile> {
    let (view, mut tiles) = (outline.view(), Vec::new());
    let selected = outline
        .selected()
        .map_or_else(Vec::new, |row| view.path(row));
    let top = outline
        .zoom
        .as_ref()
        .map_or(view.rows.children(None), std::slice::from_ref);
    let first_depth = outline.zoom.map_or(0, |row| view.path(row).len() - 1);
    // Deep selections push the top out of sight.
    let hidden =
        (selected.len().saturating_sub(first_depth) + 2).saturating_sub(area.height.into());
    let mut pending = vec![(top, 0.0, f64::from(area.width), 0.0, 0)];
    while let Some((rows, mut x, width, whole, level)) = pending.pop() {
        // Children can outweigh their parent where threads are summed.
        let whole = rows
            .iter()
            .take(1000)
            .map(|&row| weight(outline, row))
            .sum::<f64>()
            .max(whole);
        let (end, on_path) = (
            x + width,
            selected.get(first_depth + level).copied().filter(|row| {
                view.rows.parent(*row) == rows.first().and_then(|&first| view.rows.parent(first))
            }),
        );
        let mut place = |row: RowId, x: f64, width: f64, is_odd: bool| {
            let (left, right) = (x.round() as u16, (x + width).round() as u16);
            if level >= hidden {
                let tile = Rect::new(
                    area.x + left,
                    area.y + (level - hidden) as u16,
                    right.saturating_sub(left).max(1),
                    1,
                );
                tiles.push(Tile {
                    row,
                    area: tile.intersection(area),
                    is_odd,
                });
            }
            if level + 1 < hidden + usize::from(area.height) {
                pending.push((
                    view.rows.children(Some(row)),
                    x,
                    width,
                    weight(outline, row),
                    level + 1,
                ));
            }
        };
        let mut is_placed = false;
        for (index, &row) in rows.iter().enumerate() {
            let share = width * weight(outline, row) / whole;
            if share < 1.0 || share.is_nan() {
                break;
            }
            place(row, x, share, index % 2 == 1);
            (x, is_placed) = (x + share, is_placed || on_path == Some(row));
        }
        if let Some(row) = on_path.filter(|_| !is_placed) {
            place(row, x.min(end - 1.0).max(0.0), 1.0, false);
        }
    }
    tiles
}

/// Up and down change the level, left and right the sibling. False if the action is not one of these.
pub fn walk(outline: &mut Outline, action: Action) -> bool {
    let (view, Some(row)) = (outline.view().clone(), outline.selected()) else {
        return false;
    };
    let siblings = view.rows.children(view.rows.parent(row));
    let sibling = |step: isize| {
        siblings
            .get(
                siblings
                    .iter()
                    .position(|&other| other == row)?
                    .checked_add_signed(step)?,
            )
            .copied()
    };
    let next = match action {
        Action::Move(Motion::Rows(..=0) | Motion::HalfPages(..=0)) => view.rows.parent(row),
        Action::Move(Motion::Rows(1..) | Motion::HalfPages(1..)) => {
            view.rows.children(Some(row)).first().copied()
        }
        Action::Close => sibling(-1),
        Action::Open => sibling(1),
        _ => return false,
    };
    if let Some(next) = next {
        outline.reveal(next);
        outline.zoom = if outline.zoom == Some(row) && view.rows.parent(next) != Some(row) {
            Some(next)
        } else {
            outline.zoom
        };
    }
    true
}
