//! Getting from one view to the next: applying a command, building the view, sorting, filtering and finding the row.
//! Any of that can be slow, so a navigation runs as a task, and the explorer only receives the result.

use std::sync::Arc;

use super::outline::{Outline, OutlineRow};
use super::saved_outline::{RestoredRows, SavedOutline};
use super::tab::Tab;
use crate::error::{Error, Result};
use crate::task::Cancel;
use crate::view::{Arrangement, Command, PaneId, RowId, Sort, View, ViewLink, walk};
use crate::workspace::FUNCTION;

/// A view as it stands on the screen: all that `Esc` restores.
#[derive(Clone)]
pub struct OpenView {
    pub tab: Tab,
    /// The index among the pane's views.
    pub view: usize,
    pub filter: String,
    pub outline: Outline,
}

impl OpenView {
    /// Whether it can be shown as it is, given the user's choice about library code.
    pub fn agrees_with(&self, hides_library: bool) -> bool {
        let is_hidden = self.outline.arrangement.hidden.is_some();
        is_hidden == (hides_library && can_hide_library(&self.tab, self.outline.view()))
    }
}

/// The page of a library's function, and a library's source file, would be left empty.
fn can_hide_library(tab: &Tab, view: &View) -> bool {
    tab.id() != FUNCTION && !view.is_dashboard() && view.listing().is_none()
}

/// A view of a pane.
#[derive(Clone, Copy, PartialEq)]
pub struct Destination {
    pub pane: PaneId,
    /// The index among the pane's views.
    pub view: usize,
}

/// Which rows are open after a navigation.
#[derive(Clone, Copy, PartialEq)]
pub enum Folding {
    /// Those that were.
    Keep,
    /// Those that the view starts with, or under a filter those that lead to hits.
    Reset,
    OpenAll,
    CloseAll,
    /// Those that were, and all below the selected row.
    OpenSubtree,
}

/// The outline that the selection and the open rows are carried over from.
enum PreviousOutline {
    Live(Outline),
    Saved(SavedOutline),
}

/// A request to show a view.
pub struct Navigation {
    tab: Tab,
    /// Applied to the tab first.
    command: Option<Command>,
    view: usize,
    filter: String,
    sort: Option<Sort>,
    folding: Folding,
    previous: Option<PreviousOutline>,
    /// The key of the row to select.
    row: Option<String>,
    /// Whether `Esc` should lead back.
    is_move: bool,
}

/// The result of a navigation.
pub struct Navigated {
    pub open: OpenView,
    pub message: Option<String>,
    /// Whether a link named a row that the view does not have.
    pub has_missed_row: bool,
    /// Whether `Esc` should lead back.
    pub is_move: bool,
    /// A setting that was changed on the way.
    pub setting: Option<Command>,
    /// Why some of the user's commands could not be carried over to this build.
    pub dropped: Vec<Error>,
}

impl Navigation {
    /// To a view as it starts.
    pub fn to(tab: Tab, view: usize) -> Self {
        Navigation {
            tab,
            command: None,
            view,
            filter: String::new(),
            sort: None,
            folding: Folding::Reset,
            previous: None,
            row: None,
            is_move: false,
        }
    }

    /// To the view that is open, with its filter, order, open rows and selection.
    pub fn within(open: &OpenView) -> Self {
        Navigation {
            filter: open.filter.clone(),
            sort: open.outline.arrangement.sort,
            folding: Folding::Keep,
            previous: Some(PreviousOutline::Live(open.outline.clone())),
            ..Navigation::to(open.tab.clone(), open.view)
        }
    }

    /// To a view as it was in an older load.
    pub fn restoring(tab: Tab, view: usize, filter: String, outline: SavedOutline) -> Self {
        Navigation {
            filter,
            sort: outline.sort(),
            folding: Folding::Keep,
            previous: Some(PreviousOutline::Saved(outline)),
            ..Navigation::to(tab, view)
        }
    }

    /// To where `link` leads. `tab` is the link's pane.
    pub fn following(tab: Tab, link: ViewLink) -> Self {
        let view = link.view.and_then(|name| tab.pane.view_index(name));
        Navigation {
            command: link.command,
            row: link.row,
            ..Navigation::to(tab, view.unwrap_or(0)).as_move()
        }
    }

    pub fn in_tab(mut self, tab: Tab) -> Self {
        self.tab = tab;
        self
    }

    pub fn after(mut self, command: Command) -> Self {
        self.command = Some(command);
        self
    }

    pub fn filtered(mut self, filter: &str) -> Self {
        self.filter = filter.to_owned();
        self.folded(Folding::Reset)
    }

    pub fn sorted(mut self, sort: Option<Sort>) -> Self {
        self.sort = sort;
        self
    }

    pub fn folded(mut self, folding: Folding) -> Self {
        self.folding = folding;
        self
    }

    #[expect(clippy::wrong_self_convention, reason = "it reads as English")]
    pub fn as_move(mut self) -> Self {
        self.is_move = true;
        self
    }

    pub fn destination(&self) -> Destination {
        Destination {
            pane: self.tab.id(),
            view: self.view,
        }
    }

    pub fn run(mut self, hides_library: bool, cancel: &Cancel) -> Result<Navigated> {
        let mut message = None;
        let mut setting = None;
        if let Some(command) = self.command.take() {
            let outcome = self.tab.apply(&command)?;
            if let Some(name) = outcome.view
                && let Some(view) = self.tab.pane.view_index(name)
                && view != self.view
                && self.row.is_none()
            {
                self = Navigation::to(self.tab, view).as_move();
            }
            self.is_move |= outcome.is_move;
            message = outcome.message;
            if !outcome.is_move {
                setting = Some(command);
            }
        }
        self.widen_to_reach_row(cancel);
        if !self.is_view_offered() {
            let first_view = self.tab.pane.first_view();
            self = Navigation {
                is_move: self.is_move,
                ..Navigation::to(self.tab, first_view)
            };
        }
        let mut outline = self.outline(hides_library, cancel);
        let mut has_missed_row = false;
        if let Some(key) = &self.row {
            match self.find_row(key, cancel) {
                Some(row) => {
                    if outline.arrangement.hides_way_to(row) {
                        outline = self.outline(false, cancel);
                        message = Some("That is library code, so this view shows it.".into());
                    }
                    outline.reveal(row);
                }
                None => {
                    has_missed_row = true;
                    message = Some("This view has no row for that.".into());
                }
            }
        }
        Ok(Navigated {
            open: OpenView {
                tab: self.tab,
                view: self.view,
                filter: self.filter,
                outline,
            },
            message,
            has_missed_row,
            is_move: self.is_move,
            setting,
            dropped: Vec::new(),
        })
    }

    fn is_view_offered(&self) -> bool {
        let views = self.tab.pane.views();
        views.get(self.view).is_some_and(|info| info.offered)
    }

    /// A link may lead to a row that the pane's present scope hides.
    fn widen_to_reach_row(&mut self, cancel: &Cancel) {
        if let Some(key) = &self.row
            && let Some(unnarrowed) = self.tab.unnarrowed()
            && self.find_row(key, cancel).is_none()
        {
            self.tab = unnarrowed.clone();
        }
    }

    fn find_row(&self, key: &str, cancel: &Cancel) -> Option<RowId> {
        let view = self.tab.pane.view(self.view);
        let has_key = |row: &RowId| view.key(*row) == key;
        // A key such as `a/1/4` shows the way down, also through rows that no walk enters.
        let mut found = None;
        for (end, _) in key.match_indices('/').chain([(key.len(), "")]) {
            let mut rows = view.rows.children(found).iter().copied();
            found = rows.find(|&row| view.key(row) == key[..end]).or(found);
        }
        found
            .filter(has_key)
            .or_else(|| walk(&view, cancel).rows.into_iter().find(has_key))
    }

    fn outline(&self, hides_library: bool, cancel: &Cancel) -> Outline {
        if self.folding == Folding::OpenSubtree
            && let Some(PreviousOutline::Live(previous)) = &self.previous
        {
            let mut outline = previous.clone();
            outline.open_subtree(cancel);
            return outline;
        }
        let view = self.tab.pane.view(self.view);
        let sort = self.sort.filter(|sort| sort.column < view.columns.len());
        let mut arrangement = Arrangement::whole(view.clone(), sort);
        if hides_library && can_hide_library(&self.tab, &view) {
            arrangement = arrangement.without_library_code();
        }
        let arrangement = arrangement.filtered_by(&self.filter, cancel);
        let restored = self.restored_rows(&view);
        let is_open = |entry: OutlineRow| self.is_open(entry, &arrangement, restored.as_ref());
        let mut outline = Outline::new(arrangement.clone(), is_open, cancel);
        if self.folding == Folding::Reset && arrangement.filtered.is_some() {
            // A search in a source file goes on from the cursor, as in an editor.
            if let Some(restored) = restored.filter(|_| view.listing().is_some()) {
                self.restore_selection(&mut outline, &restored);
            }
            outline.select_hit(0);
        } else if let Some(restored) = restored {
            self.restore_selection(&mut outline, &restored);
        }
        outline
    }

    fn restored_rows(&self, view: &Arc<View>) -> Option<RestoredRows> {
        Some(match self.previous.as_ref()? {
            PreviousOutline::Live(outline) if Arc::ptr_eq(outline.view(), view) => {
                RestoredRows::of(outline)
            }
            PreviousOutline::Live(outline) => SavedOutline::of(outline).restore(view),
            PreviousOutline::Saved(saved) => saved.restore(view),
        })
    }

    fn is_open(
        &self,
        entry: OutlineRow,
        arrangement: &Arrangement,
        restored: Option<&RestoredRows>,
    ) -> bool {
        let view = &arrangement.view;
        match self.folding {
            Folding::OpenAll => view.rows.is_walked(entry.row),
            Folding::CloseAll => false,
            Folding::Keep | Folding::OpenSubtree => {
                restored.is_some_and(|restored| restored.open.contains(&entry.row))
            }
            Folding::Reset if arrangement.filtered.is_some() => arrangement.leads_to_hit(entry.row),
            Folding::Reset => {
                (entry.depth as usize) < view.open_levels && view.rows.is_walked(entry.row)
            }
        }
    }

    fn restore_selection(&self, outline: &mut Outline, restored: &RestoredRows) {
        let selected = match self.folding {
            Folding::CloseAll => restored.selected_path.first(),
            _ => restored.selected_path.last(),
        };
        // Someone at the top who changes the order wants to see the new top.
        let viewpoint = restored.viewpoint;
        let stays_on_top = viewpoint.was_on_first_row && viewpoint.sort != outline.arrangement.sort;
        if let Some(&row) = selected
            && !stays_on_top
        {
            outline.reveal(row);
        }
        outline.scroll = outline.cursor.saturating_sub(viewpoint.screen_row);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::view::{self, Column, Outcome, Subject, SubjectCommand, Table, ViewDef};

    const PANE: PaneId = PaneId::new("letters", "Letters");

    /// A subject with the rows `a` and `b`.
    struct Letters;

    impl Subject for Letters {
        const VIEWS: &'static [ViewDef<Self>] = &[ViewDef::new("all", "All", |letters| {
            Table::new(letters, ["a", "b"])
                .column(Column::label("letter", "Letter"), |_, &letter| letter)
                .finish()
        })];
    }

    /// A command that only has something to say.
    struct Announce;

    impl SubjectCommand for Announce {
        type Subject = Letters;

        fn apply(&self, _: &Letters) -> Result<Outcome<Letters>> {
            Ok(Outcome::setting(Letters).saying("Done."))
        }
    }

    #[test]
    fn a_link_whose_command_has_a_message_still_finds_its_row() {
        let follow = |key: &str| {
            let tab = Tab::new(PANE, view::pane::<Letters>(Letters));
            let link = ViewLink::new(PANE, "all").row(key).after(Announce);
            Navigation::following(tab, link)
                .run(false, &Cancel::default())
                .unwrap()
        };
        let found = follow("b");
        assert_eq!(found.message.as_deref(), Some("Done."));
        assert_eq!(found.open.outline.cursor, 1);
        assert!(!found.has_missed_row);
        assert!(follow("c").has_missed_row);
    }
}
