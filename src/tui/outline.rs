//! The open rows of a view as one list, with the cursor. Drawing and moving touch only what is in sight.

use std::sync::Arc;

use crate::task::Cancel;
use crate::view::{Arrangement, RowId, View};

/// "Open all" stops here.
const MOST_ROWS: usize = 2_000_000;

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub row: RowId,
    pub depth: u32,
}

#[derive(Clone)]
pub struct Outline {
    pub arrangement: Arrangement,
    /// Shared, so that history costs nothing until a row is folded.
    pub entries: Arc<Vec<Entry>>,
    pub cursor: usize,
    pub scroll: usize,
    /// The row that fills a flame chart's width.
    pub zoom: Option<RowId>,
    /// For each column, the value that fills its bar.
    pub full_bars: Vec<f64>,
}

impl Outline {
    pub fn new(arrangement: Arrangement, is_open: impl Fn(Entry) -> bool, cancel: &Cancel) -> Self {
        let entries = Arc::new(list(&arrangement, None, is_open, cancel));
        let full_bar = |(index, column): (usize, &crate::view::Column)| {
            if column.bar {
                arrangement.full_bar(index)
            } else {
                0.0
            }
        };
        let full_bars = arrangement
            .view
            .columns
            .iter()
            .enumerate()
            .map(full_bar)
            .collect();
        Outline {
            arrangement,
            entries,
            cursor: 0,
            scroll: 0,
            zoom: None,
            full_bars,
        }
    }

    pub fn view(&self) -> &Arc<View> {
        &self.arrangement.view
    }

    pub fn selected(&self) -> Option<RowId> {
        self.entries.get(self.cursor).map(|entry| entry.row)
    }

    pub fn is_open(&self, index: usize) -> bool {
        self.entries
            .get(index + 1)
            .is_some_and(|next| next.depth > self.entries[index].depth)
    }

    /// The entries whose children are listed, parents first.
    pub fn open_entries(&self) -> impl Iterator<Item = Entry> {
        (0..self.entries.len())
            .filter(|&index| self.is_open(index))
            .map(|index| self.entries[index])
    }

    /// Shows the children of the selected row. False if it has none.
    pub fn open(&mut self) -> bool {
        self.list_below(|_| false, &Cancel::default()) > 0
    }

    pub fn open_subtree(&mut self, cancel: &Cancel) {
        let view = self.view().clone();
        self.list_below(|entry| view.rows.is_walked(entry.row), cancel);
    }

    fn list_below(&mut self, is_open: impl Fn(Entry) -> bool, cancel: &Cancel) -> usize {
        let Some(&entry) = self.entries.get(self.cursor) else {
            return 0;
        };
        let below = list(&self.arrangement, Some(entry), is_open, cancel);
        let count = below.len();
        self.replace_below(below);
        count
    }

    pub fn close(&mut self) {
        self.replace_below(Vec::new());
    }

    fn replace_below(&mut self, below: Vec<Entry>) {
        let Some(entry) = self.entries.get(self.cursor) else {
            return;
        };
        let start = self.cursor + 1;
        let length = self.entries[start..]
            .iter()
            .take_while(|other| other.depth > entry.depth)
            .count();
        if length + below.len() > 0 {
            Arc::make_mut(&mut self.entries).splice(start..start + length, below);
        }
    }

    pub fn select_parent(&mut self) {
        let Some(entry) = self.entries.get(self.cursor) else {
            return;
        };
        self.cursor = self.entries[..self.cursor]
            .iter()
            .rposition(|other| other.depth < entry.depth)
            .unwrap_or(self.cursor);
    }

    /// Opens the way to `row` and selects it, or its nearest ancestor that the filter kept.
    pub fn reveal(&mut self, row: RowId) -> bool {
        let mut from = 0;
        for step in self.view().path(row) {
            let Some(distance) = self.entries[from..]
                .iter()
                .position(|entry| entry.row == step)
            else {
                return false;
            };
            self.cursor = from + distance;
            from = self.cursor;
            if step != row && !self.is_open(self.cursor) {
                self.open();
            }
        }
        true
    }

    /// Selects the nearest hit `step` rows on, going round at the end. With 0 the selected row counts.
    pub fn select_hit(&mut self, step: isize) -> bool {
        let length = self.entries.len() as isize;
        let at = |distance: isize| {
            (self.cursor as isize + step + distance * if step < 0 { -1 } else { 1 })
                .rem_euclid(length)
        };
        let hit = (0..length)
            .map(|distance| at(distance) as usize)
            .find(|&index| self.arrangement.is_hit(self.entries[index].row));
        self.cursor = hit.unwrap_or(self.cursor);
        hit.is_some()
    }

    /// Scrolls as little as keeps the cursor, and a little around it, within `height` rows.
    pub fn follow_cursor(&mut self, height: usize) {
        self.zoom = self.zoom.filter(|zoom| {
            self.selected()
                .is_some_and(|row| self.view().path(row).contains(zoom))
        });
        let margin = (height / 4).min(2);
        let lowest = (self.cursor + margin + 1).saturating_sub(height.max(1));
        let scroll = self
            .scroll
            .max(lowest)
            .min(self.cursor.saturating_sub(margin));
        self.scroll = scroll.min(self.entries.len().saturating_sub(height));
    }
}

fn list(
    arrangement: &Arrangement,
    parent: Option<Entry>,
    is_open: impl Fn(Entry) -> bool,
    cancel: &Cancel,
) -> Vec<Entry> {
    let level = |parent: Option<Entry>| {
        let depth = parent.map_or(0, |parent| parent.depth + 1);
        arrangement
            .children(parent.map(|parent| parent.row))
            .into_iter()
            .rev()
            .map(move |row| Entry { row, depth })
    };
    let mut pending: Vec<Entry> = level(parent).collect();
    let mut entries = Vec::with_capacity(pending.len());
    while let Some(entry) = pending.pop() {
        entries.push(entry);
        if entries.len() < MOST_ROWS && !cancel.is_set() && is_open(entry) {
            pending.extend(level(Some(entry)));
        }
    }
    entries
}
