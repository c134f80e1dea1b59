//! The open rows of a view as one list, with the cursor. Drawing and moving touch only what is in sight.

use std::sync::Arc;

use crate::symbols::Name;
use crate::task::Cancel;
use crate::view::dashboard::Dashboard;
use crate::view::figure::Figure;
use crate::view::{Arrangement, RowId, View};

/// "Open all" stops here.
const MOST_ROWS: usize = 2_000_000;

/// The rows that stay in sight beyond the cursor, where there is room.
const SCROLL_MARGIN: usize = 2;

/// A row whose ancestors are all open, with the number of those.
#[derive(Clone, Copy, Debug)]
pub struct OutlineRow {
    pub row: RowId,
    pub depth: u32,
}

/// The rows of a view that are not folded away, in their order on the screen, and the cursor among them.
#[derive(Clone)]
pub struct Outline {
    pub arrangement: Arrangement,
    /// Shared, so that history costs nothing until a row is folded.
    pub entries: Arc<Vec<OutlineRow>>,
    pub cursor: usize,
    pub scroll: usize,
    /// Whether the selected row has just been opened, and its children are yet to be scrolled into view.
    has_just_opened: bool,
    /// The row that fills a flame chart's width.
    pub zoom: Option<RowId>,
    /// For each column, the value that fills its bar.
    pub full_bars: Vec<f64>,
}

/// The function that the selected row is about.
pub struct SelectedFunction {
    pub name: Name,
    /// The row's source file, which decides among namesakes.
    pub near: Option<Arc<str>>,
}

impl Outline {
    pub fn new(
        arrangement: Arrangement,
        is_open: impl Fn(OutlineRow) -> bool,
        cancel: &Cancel,
    ) -> Self {
        let entries = Arc::new(list(&arrangement, None, is_open, cancel));
        let mut full_bars = Vec::new();
        for (index, column) in arrangement.view.columns.iter().enumerate() {
            full_bars.push(if column.bar {
                arrangement.full_bar(index)
            } else {
                0.0
            });
        }
        Outline {
            arrangement,
            entries,
            cursor: 0,
            scroll: 0,
            has_just_opened: false,
            zoom: None,
            full_bars,
        }
    }

    pub fn view(&self) -> &Arc<View> {
        &self.arrangement.view
    }

    /// The cards, if they are shown in place of the rows. A filter needs the rows.
    pub fn dashboard(&self) -> Option<Arc<Dashboard>> {
        match &self.view().figure {
            Some(Figure::Dashboard(cards)) if self.arrangement.filtered.is_none() => {
                Some(cards.clone())
            }
            _ => None,
        }
    }

    pub fn selected(&self) -> Option<RowId> {
        self.entries.get(self.cursor).map(|entry| entry.row)
    }

    /// A row that names no function, such as a slot of a frame, is about that of the nearest row above it in the tree.
    pub fn selected_function(&self) -> Option<SelectedFunction> {
        let view = self.view();
        self.selected_path().into_iter().rev().find_map(|row| {
            Some(SelectedFunction {
                name: view.subject_function(row)?,
                near: view.rows.position(row).map(|at| at.file),
            })
        })
    }

    /// The selected row and its ancestors, outermost first.
    pub fn selected_path(&self) -> Vec<RowId> {
        match self.selected() {
            Some(row) => self.view().path(row),
            None => Vec::new(),
        }
    }

    pub fn is_sorted_by(&self, column: usize) -> bool {
        self.arrangement
            .sort
            .is_some_and(|sort| sort.column == column)
    }

    /// Whether the children of the entry at `index` are listed.
    pub fn is_open(&self, index: usize) -> bool {
        self.entries
            .get(index + 1)
            .is_some_and(|next| next.depth > self.entries[index].depth)
    }

    /// The entries whose children are listed, parents first.
    pub fn open_entries(&self) -> impl Iterator<Item = OutlineRow> {
        (0..self.entries.len())
            .filter(|&index| self.is_open(index))
            .map(|index| self.entries[index])
    }

    /// Shows the children of the selected row.
    pub fn open(&mut self) {
        self.list_below(|_| false, &Cancel::default());
    }

    pub fn open_subtree(&mut self, cancel: &Cancel) {
        let view = self.view().clone();
        self.list_below(|entry| view.rows.is_walked(entry.row), cancel);
    }

    fn list_below(&mut self, is_open: impl Fn(OutlineRow) -> bool, cancel: &Cancel) {
        if let Some(&entry) = self.entries.get(self.cursor) {
            self.replace_below(list(&self.arrangement, Some(entry), is_open, cancel));
            self.has_just_opened = true;
        }
    }

    pub fn close(&mut self) {
        self.replace_below(Vec::new());
    }

    /// How many rows are listed below the selected one.
    fn count_below(&self) -> usize {
        let Some((entry, after)) = self.entries.get(self.cursor..).and_then(<[_]>::split_first)
        else {
            return 0;
        };
        after
            .iter()
            .take_while(|other| other.depth > entry.depth)
            .count()
    }

    fn replace_below(&mut self, below: Vec<OutlineRow>) {
        let start = self.cursor + 1;
        let length = self.count_below();
        if length + below.len() > 0 {
            Arc::make_mut(&mut self.entries).splice(start..start + length, below);
        }
    }

    pub fn select_parent(&mut self) {
        let Some(entry) = self.entries.get(self.cursor) else {
            return;
        };
        let above = &self.entries[..self.cursor];
        if let Some(parent) = above.iter().rposition(|other| other.depth < entry.depth) {
            self.cursor = parent;
        }
    }

    /// Opens the way to `row` and selects it, or its nearest ancestor that the filter kept. Returns whether
    /// `row` itself was reached.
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
                self.has_just_opened = false;
            }
        }
        true
    }

    /// Selects the nearest hit `step` rows on, going round at the end. With 0 the selected row counts.
    /// Returns whether there is a hit.
    pub fn select_hit(&mut self, step: isize) -> bool {
        let length = self.entries.len() as isize;
        let start = self.cursor as isize + step;
        let direction = if step < 0 { -1 } else { 1 };
        for distance in 0..length {
            let index = (start + distance * direction).rem_euclid(length) as usize;
            if self.arrangement.is_hit(self.entries[index].row) {
                self.cursor = index;
                return true;
            }
        }
        false
    }

    /// Scrolls as little as keeps the cursor, and a little around it, within `height` rows. The children of a
    /// row that was just opened are kept there too. Ends a zoom that the cursor has left.
    pub fn follow_cursor(&mut self, height: usize) {
        if let Some(zoom) = self.zoom
            && !self.selected_path().contains(&zoom)
        {
            self.zoom = None;
        }
        let margin = (height / 4).min(SCROLL_MARGIN);
        let mut wanted_below = margin;
        if std::mem::take(&mut self.has_just_opened) {
            wanted_below = self.count_below().max(margin);
        }
        let lowest = (self.cursor + wanted_below + 1).saturating_sub(height.max(1));
        let scroll = self
            .scroll
            .max(lowest)
            .min(self.cursor.saturating_sub(margin));
        self.scroll = scroll.min(self.entries.len().saturating_sub(height));
    }
}

/// Lists the children of `parent`, each followed by its own if `is_open` says so.
fn list(
    arrangement: &Arrangement,
    parent: Option<OutlineRow>,
    is_open: impl Fn(OutlineRow) -> bool,
    cancel: &Cancel,
) -> Vec<OutlineRow> {
    // Last first, since they are taken from a stack.
    let level = |parent: Option<OutlineRow>| {
        let depth = parent.map_or(0, |parent| parent.depth + 1);
        arrangement
            .children(parent.map(|parent| parent.row))
            .into_iter()
            .rev()
            .map(move |row| OutlineRow { row, depth })
    };
    let mut pending: Vec<OutlineRow> = level(parent).collect();
    let mut entries = Vec::with_capacity(pending.len());
    while let Some(entry) = pending.pop() {
        entries.push(entry);
        if entries.len() < MOST_ROWS && !cancel.is_set() && is_open(entry) {
            pending.extend(level(Some(entry)));
        }
    }
    entries
}
