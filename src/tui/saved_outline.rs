//! Carries the open rows and the selection from one view to its successor, by the rows' keys.

use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::Outline;
use crate::view::{RowId, Sort, View};

/// The open rows and the selection of an outline, by their keys. It holds nothing of the view or its build.
#[derive(Clone)]
pub struct SavedOutline {
    /// Parents first.
    open_rows: Vec<KeyedRow>,
    /// The selected row and its ancestors, outermost first.
    selected_path: Vec<String>,
    viewpoint: Viewpoint,
}

/// A row of a tree that is listed parents first.
#[derive(Clone)]
struct KeyedRow {
    depth: usize,
    key: String,
}

/// How the user was looking at the rows.
#[derive(Clone, Copy)]
pub struct Viewpoint {
    pub sort: Option<Sort>,
    pub was_on_first_row: bool,
    /// How far below the top of the screen the cursor stood.
    pub screen_row: usize,
}

/// The open rows and the selection to restore, as rows of the view that is about to be shown.
pub struct RestoredRows {
    pub open: FxHashSet<RowId>,
    /// As much of the path to the selected row as is still there.
    pub selected_path: Vec<RowId>,
    pub viewpoint: Viewpoint,
}

impl Viewpoint {
    fn of(outline: &Outline) -> Self {
        Viewpoint {
            sort: outline.arrangement.sort,
            was_on_first_row: outline.cursor == 0,
            screen_row: outline.cursor.saturating_sub(outline.scroll),
        }
    }
}

impl RestoredRows {
    /// For showing the outline's own view again, where rows need no keys.
    pub fn of(outline: &Outline) -> Self {
        RestoredRows {
            open: outline.open_entries().map(|entry| entry.row).collect(),
            selected_path: outline.selected_path(),
            viewpoint: Viewpoint::of(outline),
        }
    }
}

impl SavedOutline {
    pub fn of(outline: &Outline) -> Self {
        let view = outline.view();
        let open_rows = outline.open_entries().map(|entry| KeyedRow {
            depth: entry.depth as usize,
            key: view.key(entry.row),
        });
        let selected_path = outline.selected_path().into_iter().map(|row| view.key(row));
        SavedOutline {
            open_rows: open_rows.collect(),
            selected_path: selected_path.collect(),
            viewpoint: Viewpoint::of(outline),
        }
    }

    pub fn sort(&self) -> Option<Sort> {
        self.viewpoint.sort
    }

    /// Finds the saved rows in `view`.
    pub fn restore(&self, view: &View) -> RestoredRows {
        let mut finder = RowFinder {
            view,
            levels: FxHashMap::default(),
        };
        let mut open = FxHashSet::default();
        // The rows of `view` on the way to the saved row at hand. It ends early below a row that is gone.
        let mut ancestors: Vec<RowId> = Vec::new();
        for saved in &self.open_rows {
            if saved.depth > ancestors.len() {
                continue;
            }
            ancestors.truncate(saved.depth);
            if let Some(row) = finder.child(ancestors.last().copied(), &saved.key) {
                open.insert(row);
                ancestors.push(row);
            }
        }
        let mut selected_path: Vec<RowId> = Vec::new();
        for key in &self.selected_path {
            match finder.child(selected_path.last().copied(), key) {
                Some(row) => selected_path.push(row),
                None => break,
            }
        }
        RestoredRows {
            open,
            selected_path,
            viewpoint: self.viewpoint,
        }
    }
}

/// Finds rows by their keys. Each list of siblings is indexed when it is first needed.
struct RowFinder<'a> {
    view: &'a View,
    levels: FxHashMap<Option<RowId>, FxHashMap<String, RowId>>,
}

impl RowFinder<'_> {
    /// The first child of `parent` with this key.
    fn child(&mut self, parent: Option<RowId>, key: &str) -> Option<RowId> {
        let view = self.view;
        let level = self.levels.entry(parent).or_insert_with(|| {
            let last_first = view.rows.children(parent).iter().rev();
            last_first.map(|&row| (view.key(row), row)).collect()
        });
        level.get(key).copied()
    }
}
