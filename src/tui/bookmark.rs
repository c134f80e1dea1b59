//! Where the user has been, for `Esc` and for coming back to a view as it was left.

use super::navigation::{Navigation, OpenView};
use super::saved_outline::SavedOutline;
use super::tab::{Recipe, Tab};
use crate::view::{Command, PaneId};

/// A view that the user has left.
#[derive(Clone)]
pub enum Visit {
    /// It is of the build on the screen, and can be shown again at once.
    Live(OpenView),
    /// It was of an older load, which it must not keep in memory.
    Saved(Bookmark),
}

/// What it takes to show a view again in another load of the inputs.
#[derive(Clone)]
pub struct Bookmark {
    pub recipe: Recipe,
    view: usize,
    filter: String,
    outline: SavedOutline,
}

/// A view to go back to.
#[derive(Clone)]
pub struct HistoryEntry {
    pub visit: Visit,
    /// The settings of its pane that have changed since it was left. Going back keeps them.
    pub later_settings: Vec<Command>,
}

impl HistoryEntry {
    pub fn new(left: OpenView) -> Self {
        HistoryEntry {
            visit: Visit::Live(left),
            later_settings: Vec::new(),
        }
    }
}

impl Visit {
    pub fn pane(&self) -> PaneId {
        match self {
            Visit::Live(open) => open.tab.id(),
            Visit::Saved(bookmark) => bookmark.recipe.id,
        }
    }

    /// The index of its view.
    pub fn view(&self) -> usize {
        match self {
            Visit::Live(open) => open.view,
            Visit::Saved(bookmark) => bookmark.view,
        }
    }

    /// Lets go of the build.
    pub fn save(&mut self) {
        if let Visit::Live(open) = self {
            *self = Visit::Saved(Bookmark {
                recipe: open.tab.recipe.clone(),
                view: open.view,
                filter: open.filter.clone(),
                outline: SavedOutline::of(&open.outline),
            });
        }
    }

    /// The way back to this view and its row, in `tab`.
    pub fn navigation(self, tab: Tab) -> Navigation {
        match self {
            Visit::Live(open) => Navigation::within(&open).in_tab(tab),
            Visit::Saved(bookmark) => {
                Navigation::restoring(tab, bookmark.view, bookmark.filter, bookmark.outline)
            }
        }
    }
}
