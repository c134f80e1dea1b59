//! Opening the source view, and the keys that mean something else in it.

use std::sync::Arc;

use super::app::App;
use super::effects::Effect;
use super::keys::Action;
use super::layout::areas::Areas;
use super::navigation::{Navigated, Navigation, OpenView};
use super::outline::Outline;
use super::tab::{Tab, Tabs};
use crate::error::{Error, Result};
use crate::symbols::{Name, Position};
use crate::task::Cancel;
use crate::view::listing::Listing;
use crate::view::{Link, View};
use crate::workspace::{self, FunctionMatch, SOURCE};

/// What a row says of where it is in the source.
#[derive(Default)]
struct Clues {
    position: Option<Position>,
    function: Option<Name>,
    link: Option<Link>,
}

impl Clues {
    /// A row that says nothing, such as a pass below a function, is where the nearest row above it in the tree is.
    fn of_selected_row(outline: &Outline) -> Self {
        let view: &View = outline.view();
        let mut clues = Clues::default();
        for row in outline.selected_path().into_iter().rev() {
            clues.position = view.rows.position(row);
            clues.function = view.subject_function(row);
            clues.link = clues.link.or_else(|| view.rows.link(row));
            if clues.position.is_some() || clues.function.is_some() {
                break;
            }
        }
        clues
    }

    /// A finding is where the row that it leads to is.
    fn followed(self, tabs: &Tabs, cancel: &Cancel) -> Result<Self> {
        if self.position.is_none()
            && self.function.is_none()
            && let Some(Link::View(link)) = &self.link
            && link.row.is_some()
            && let Some(tab) = tabs.get(link.pane)
        {
            let there = Navigation::following(tab.clone(), link.clone()).run(false, cancel)?;
            if !there.has_missed_row {
                return Ok(Clues::of_selected_row(&there.open.outline));
            }
        }
        Ok(self)
    }

    /// The row's own line, or else where its function is defined, or else the top of its file.
    fn place(&self, tabs: &Tabs) -> Option<Position> {
        let own = self.position.clone();
        if own.as_ref().is_some_and(|at| at.line > 0) {
            return own;
        }
        let near = own.as_ref().map(|at| &*at.file);
        if let Some(name) = &self.function
            && let Ok(FunctionMatch::One(page)) =
                workspace::find_function(&tabs.unnarrowed_panes(), name.symbol(), near)
        {
            return page.definition().or(own);
        }
        own
    }
}

impl App {
    /// Opens the source view at the selected row, or at the selected line of the details.
    pub fn open_source(&mut self, outline: &Outline) {
        let clues = match self.selected_line() {
            Some(line) if line.position.is_some() || line.function.is_some() => Clues {
                position: line.position.clone(),
                function: line.function.clone(),
                link: None,
            },
            _ if outline.view().listing().is_some() => {
                // The row's position is on the screen, so what is left to see is the function that it calls.
                let mark = selected_mark_function(outline);
                if mark.is_none() {
                    self.complain("This is the source, and no function is called here.");
                    return;
                }
                Clues {
                    function: mark,
                    ..Clues::default()
                }
            }
            _ => Clues::of_selected_row(outline),
        };
        let Some(workspace) = self.workspace.clone() else {
            return;
        };
        let tabs = self.tabs.clone();
        let height = usize::from(self.area.height);
        self.start_navigating(move |cancel| {
            let clues = clues.followed(&tabs, cancel)?;
            let Some(at) = clues.place(&tabs) else {
                return Err(Error::new("No input says where this row is in the source."));
            };
            let tab = Tab::of_source(&workspace, &tabs, &at, clues.function.as_ref());
            let mut navigated = Navigation::to(tab, 0).as_move().run(false, cancel)?;
            select_line(&mut navigated, at.line, height);
            Ok(navigated)
        });
    }

    /// Reads the file of the source view again, if that is open, since an editor may have changed it.
    pub fn reread_source(&mut self) {
        let (Some(open), Some(workspace)) = (self.open.clone(), self.workspace.clone()) else {
            return;
        };
        if open.tab.id() != SOURCE || self.tasks.is_changing_view() {
            return;
        }
        let tabs = self.tabs.clone();
        self.start_navigating(move |cancel| {
            let remade = Tab::remake(&open.tab.recipe, &workspace, &tabs)?;
            let navigation = Navigation::within(&open).in_tab(remade.tab);
            navigation.run(false, cancel)
        });
    }

    /// Takes the actions that differ in the source view. Returns whether the action was one of those.
    pub fn act_in_source(&mut self, action: Action) -> bool {
        let Some(OpenView { outline, .. }) = &self.open else {
            return false;
        };
        let Some(listing) = outline.view().listing().cloned() else {
            return false;
        };
        let is_elsewhere = self
            .selected_line()
            .is_some_and(|line| line.position.is_some());
        match (action, &listing.path, outline.selected()) {
            (Action::NextHit(step), ..) => self.step_in_source(&listing, step),
            (Action::Sort | Action::Reverse, ..) => self.complain("Lines keep their order."),
            // The file on the screen may not be the one that its name alone would find.
            (Action::Edit, Some(path), Some(row)) if !is_elsewhere => {
                self.effects.push(Effect::Edit {
                    path: path.clone(),
                    line: listing.row(outline.view(), row).line.number,
                });
            }
            _ => return false,
        }
        true
    }

    /// Selects the next or the previous hit of the filter, or without a filter the next or the previous mark.
    fn step_in_source(&mut self, listing: &Arc<Listing>, step: isize) {
        self.details_cursor = None;
        let height = usize::from(Areas::of(self).rows.height);
        let Some(OpenView { outline, .. }) = &mut self.open else {
            return;
        };
        let is_filtered = outline.arrangement.filtered.is_some();
        let has_moved = if is_filtered {
            outline.select_hit(step)
        } else {
            select_mark(outline, listing, step)
        };
        if !(outline.scroll..outline.scroll + height).contains(&outline.cursor) {
            outline.scroll = outline.cursor.saturating_sub(height / 3);
        }
        match (has_moved, is_filtered) {
            (true, _) => {}
            (false, true) => self.complain("No line matches; Esc clears the filter."),
            (false, false) => self.complain("No pane has a mark in this file."),
        }
    }
}

/// The function that the selected row's mark calls.
fn selected_mark_function(outline: &Outline) -> Option<Name> {
    let view = outline.view();
    let mark = view.listing()?.row(view, outline.selected()?).main_mark()?;
    mark.function.clone().filter(|_| mark.is_call)
}

/// Puts the cursor on a line, with some of the lines before it in sight. `height` is that of the screen.
fn select_line(navigated: &mut Navigated, number: u32, height: usize) {
    let outline = &mut navigated.open.outline;
    let Some(listing) = outline.view().listing().cloned() else {
        return;
    };
    outline.cursor = listing.index_of(number);
    outline.scroll = outline.cursor.saturating_sub(height / 6);
    let selected = listing.lines.get(outline.cursor);
    if number > 0 && selected.is_some_and(|line| line.number != number) {
        navigated.message = Some(format!("There is no line {number} to show."));
    }
}

/// Selects the nearest row with a mark in the direction of `step`, going round at the end. Returns whether there is one.
fn select_mark(outline: &mut Outline, listing: &Listing, step: isize) -> bool {
    let length = outline.entries.len() as isize;
    let mut first_routine = None;
    for distance in 1..=length {
        let index = (outline.cursor as isize + distance * step).rem_euclid(length) as usize;
        let row = listing.row(outline.view(), outline.entries[index].row);
        // The marks of an open line have rows of their own.
        if row.main_mark().is_none() || outline.is_open(index) {
            continue;
        }
        if !row.is_routine() {
            outline.cursor = index;
            return true;
        }
        first_routine.get_or_insert(index);
    }
    outline.cursor = first_routine.unwrap_or(outline.cursor);
    first_routine.is_some()
}
