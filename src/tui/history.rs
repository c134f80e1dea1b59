//! Going to a view, following a link, and going back.

use std::sync::Arc;

use super::app::App;
use super::bookmark::{HistoryEntry, Visit};
use super::message::Done;
use super::navigation::{Navigated, Navigation, OpenView};
use super::tab::{RemadeTab, Tab};
use super::tasks::TaskKind;
use crate::error::{Error, Result};
use crate::task::Cancel;
use crate::view::{Command, Details, Link, PaneId, ViewLink};

pub const NO_FUNCTION: &str = "This row is not about one function.";

impl App {
    pub fn navigate(&mut self, navigation: Navigation) {
        let hides_library = self.hides_library;
        self.start_navigating(move |cancel| navigation.run(hides_library, cancel));
    }

    /// Navigates to a view that the user may only be passing through.
    fn step(&mut self, navigation: Navigation) {
        let destination = navigation.destination();
        self.navigate(navigation);
        self.heading_to = Some(destination);
    }

    pub fn start_navigating(
        &mut self,
        work: impl FnOnce(&Cancel) -> Result<Navigated> + Send + 'static,
    ) {
        self.heading_to = None;
        self.tasks
            .start(TaskKind::Key, |task| match work(&task.cancel) {
                Ok(navigated) => Done::Navigated(navigated),
                Err(error) => Done::Failed(error),
            });
    }

    /// Takes the result of a navigation.
    pub fn arrive(&mut self, navigated: Navigated) {
        if let Some(setting) = &navigated.setting {
            self.note_setting(navigated.open.tab.id(), setting);
        }
        if navigated.is_move
            && let Some(left) = self.open.clone()
        {
            self.history.push(HistoryEntry::new(left));
        }
        if !navigated.dropped.is_empty() {
            self.report_loss(not_carried_over(&navigated.dropped));
        } else if let Some(message) = navigated.message {
            self.say(message);
        }
        self.put_on_screen(navigated.open);
    }

    /// Makes sure that going back does not undo a setting of this pane.
    pub fn note_setting(&mut self, pane: PaneId, setting: &Command) {
        for entry in &mut self.history {
            if entry.visit.pane() == pane {
                entry.later_settings.push(setting.clone());
            }
        }
    }

    pub fn put_on_screen(&mut self, open: OpenView) {
        self.tabs.set(open.tab.clone());
        if let Some(left) = self.open.replace(open) {
            let is_same_view =
                |visit: &Visit| visit.pane() == left.tab.id() && visit.view() == left.view;
            self.visited.retain(|visit| !is_same_view(visit));
            self.visited.push(Visit::Live(left));
        }
        self.described_row = None;
        self.details = Details::default();
        self.unquoted = None;
        self.details_cursor = None;
    }

    /// Goes to a view as it was left. Without a view, it goes to the pane's latest.
    pub fn show(&mut self, pane: PaneId, view: Option<usize>) {
        let Some(tab) = self.tabs.get(pane).cloned() else {
            return;
        };
        let on_screen = self.open.clone().map(Visit::Live);
        let is_wanted =
            |visit: &&Visit| visit.pane() == pane && view.is_none_or(|view| view == visit.view());
        let latest = self.visited.iter().chain(&on_screen).rfind(is_wanted);
        match latest.cloned() {
            Some(Visit::Live(open))
                if open.tab.is_same(&tab) && open.agrees_with(self.hides_library) =>
            {
                self.tasks.cancel(TaskKind::Key);
                self.heading_to = None;
                self.put_on_screen(open);
            }
            Some(visit) => self.step(visit.navigation(tab)),
            None => {
                let view = view.unwrap_or(tab.pane.first_view());
                self.step(Navigation::to(tab, view));
            }
        }
    }

    pub fn follow(&mut self, link: Link) {
        match link {
            Link::View(link) => self.follow_to_view(link),
            Link::Function(name) => self.open_function(name, None),
            Link::Context(hash) => {
                if let Some(workspace) = &self.workspace
                    && let Some(link) = workspace.link_to_context(hash)
                {
                    self.follow_to_view(link);
                }
            }
        }
    }

    fn follow_to_view(&mut self, link: ViewLink) {
        if let Some(tab) = self.tabs.get(link.pane) {
            self.navigate(Navigation::following(tab.clone(), link));
        }
    }

    /// Opens a function's page. Of several statics, the one in the file `near` is taken.
    pub fn open_function(&mut self, name: String, near: Option<Arc<str>>) {
        let tabs = self.tabs.clone();
        let hides_library = self.hides_library;
        self.start_navigating(move |cancel| {
            let tab = Tab::of_function(&tabs, &name, near.as_deref())?;
            Navigation::to(tab, 0).as_move().run(hides_library, cancel)
        });
    }

    /// Opens the page of the function that the row at the end of `link` is about.
    pub fn open_linked_function(&mut self, link: ViewLink) {
        let tabs = self.tabs.clone();
        let Some(tab) = tabs.get(link.pane).cloned() else {
            return;
        };
        let hides_library = self.hides_library;
        self.start_navigating(move |cancel| {
            let there = Navigation::following(tab, link).run(false, cancel)?;
            if there.has_missed_row {
                return Err(Error::new(NO_FUNCTION));
            }
            let function = there.open.outline.selected_function();
            let function = function.ok_or_else(|| Error::new(NO_FUNCTION))?;
            let tab = Tab::of_function(&tabs, function.name.symbol(), function.near.as_deref())?;
            Navigation::to(tab, 0).as_move().run(hides_library, cancel)
        });
    }

    /// `Esc`: leaves the details, or else clears the filter, or else takes back the last move.
    pub fn go_back(&mut self) {
        if self.details_cursor.take().is_some() {
            return;
        }
        if let Some(open) = &self.open
            && !open.filter.is_empty()
            && open.outline.zoom.is_none()
        {
            self.filter("");
            return;
        }
        match self.history.pop() {
            Some(HistoryEntry {
                visit: Visit::Live(open),
                later_settings,
            }) if later_settings.is_empty() && open.agrees_with(self.hides_library) => {
                self.put_on_screen(open)
            }
            Some(entry) => self.return_to(entry),
            None if self.tasks.is_running(TaskKind::Load) => {
                self.stop_reloading();
                self.say("Stopped.");
            }
            None => self.say("Nothing to go back to; q quits."),
        }
    }

    /// Goes back to a view whose pane must be made again, since the settings or the inputs have changed.
    fn return_to(&mut self, entry: HistoryEntry) {
        let Some(workspace) = self.workspace.clone() else {
            return;
        };
        let tabs = self.tabs.clone();
        let hides_library = self.hides_library;
        self.returning_to = Some(entry.clone());
        self.start_navigating(move |cancel| {
            let RemadeTab {
                mut tab,
                mut dropped,
            } = match &entry.visit {
                Visit::Live(open) => RemadeTab {
                    tab: open.tab.clone(),
                    dropped: Vec::new(),
                },
                Visit::Saved(bookmark) => Tab::remake(&bookmark.recipe, &workspace, &tabs)?,
            };
            dropped.extend(tab.apply_all(&entry.later_settings));
            let navigated = entry.visit.navigation(tab).run(hides_library, cancel)?;
            Ok(Navigated {
                dropped,
                ..navigated
            })
        });
    }
}

/// A sentence on the commands that no longer apply.
pub fn not_carried_over(dropped: &[Error]) -> String {
    let reasons: Vec<String> = dropped.iter().map(Error::to_string).collect();
    match reasons.len() {
        1 => format!("Not carried over: {}.", reasons[0]),
        count => format!("Not carried over ({count}): {}.", reasons.join("; ")),
    }
}
