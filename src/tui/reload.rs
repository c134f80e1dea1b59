//! Loading, and loading again without losing the user's place.
//!
//! It takes two tasks. The first runs beside navigation: it loads the inputs, applies the user's commands to the new
//! panes, and builds the view that is open. The second, which keys wait for, finds the user's row in that view. Only
//! when it ends does anything on the screen change, so a reload that is stopped leaves the old build whole.

use std::sync::Arc;
use std::sync::mpsc::Sender;

use super::app::{App, Notice};
use super::effects::Effect;
use super::history::not_carried_over;
use super::message::{Done, LoadedTabs, Message, Switched};
use super::mode::Mode;
use super::navigation::{Navigation, OpenView};
use super::tab::{Tab, Tabs};
use super::tasks::TaskKind;
use super::trial::Announcement;
use crate::error::{Error, Result};
use crate::task::Task;
use crate::workspace::{OVERVIEW, Watcher, Workspace, numbered_panes};

impl App {
    /// Reads the inputs as they are now, in place of any load that is under way.
    pub fn load(&mut self) {
        self.stop_reloading();
        let request = self.request.clone();
        let starts_watching = request.watches && self.workspace.is_none();
        let sender = self.tasks.sender();
        self.start_loading(move |task| {
            // The watcher is made first, so that no change falls between it and the load.
            let watcher = starts_watching.then(|| Watcher::new(request.clone(), None));
            let workspace = Workspace::load(&request, task);
            if let Some(watcher) = watcher {
                std::thread::spawn(move || forward_rebuilds(watcher, &sender));
            }
            workspace
        });
    }

    /// Drops every load that is not on the screen yet, whether it runs or waits. Returns whether there was one.
    pub fn stop_reloading(&mut self) -> bool {
        let results = self.waiting_results.len();
        self.waiting_results
            .retain(|done| !matches!(done, Done::Loaded(_)));
        let mut has_stopped = self.waiting_results.len() < results;
        has_stopped |= self.rebuilt.take().is_some();
        has_stopped |= self.tasks.cancel(TaskKind::Load);
        has_stopped |= self.tasks.cancel(TaskKind::Switch);
        has_stopped
    }

    /// Takes up the latest rebuild from `--watch`, once no other load is under way.
    pub fn take_rebuilt(&mut self) {
        if self.tasks.is_running(TaskKind::Load) || self.tasks.is_changing_view() {
            return;
        }
        let Some(shown) = self.workspace.clone() else {
            return;
        };
        let Some(rebuilt) = self.rebuilt.take() else {
            return;
        };
        // The watcher goes on loading what was first opened, which is not the trial.
        if !rebuilt.is_news(&shown) || self.shows_trial() {
            return;
        }
        match rebuilt.unfinished(&shown) {
            Some(reason) => {
                self.complain(format!(
                    "Waiting for the build: {reason}. r reloads anyway."
                ));
            }
            None => self.start_loading(move |_| rebuilt.workspace),
        }
    }

    pub fn start_loading(&mut self, load: impl FnOnce(&Task) -> Arc<Workspace> + Send + 'static) {
        let old_tabs = self.tabs_to_carry_over();
        let open = self.open.clone();
        self.tasks.start(TaskKind::Load, move |task| {
            let workspace = load(task);
            if task.cancel.is_set() {
                return Done::Failed(Error::new("the load was stopped"));
            }
            let loaded = carry_over(old_tabs, workspace);
            build_open_view(&loaded.tabs, open.as_ref());
            Done::Loaded(loaded)
        });
    }

    /// The function page and the source view are made again only if they are on the screen.
    fn tabs_to_carry_over(&self) -> Tabs {
        let shown = self.open.as_ref().map(|open| open.tab.id());
        let mut tabs = Tabs::default();
        for tab in self.tabs.iter() {
            if numbered_panes().contains(&tab.id()) || shown == Some(tab.id()) {
                tabs.set(tab.clone());
            }
        }
        tabs
    }

    pub fn start_switching(&mut self, loaded: LoadedTabs) {
        let tabs = self.tabs_to_carry_over();
        if !tabs.iter().all(|tab| loaded.old_tabs.holds(tab)) {
            // The user gave more commands during the load.
            self.start_loading(move |_| loaded.workspace);
            return;
        }
        let Some(navigation) = self.navigation_into(&loaded.tabs) else {
            return;
        };
        let mut visited = self.visited.clone();
        let mut history = self.history.clone();
        let hides_library = self.hides_library;
        self.tasks.start(TaskKind::Switch, move |task| {
            for visit in &mut visited {
                visit.save();
            }
            for entry in &mut history {
                entry.visit.save();
            }
            match navigation.run(hides_library, &task.cancel) {
                Ok(navigated) => Done::Switched(Switched {
                    loaded,
                    navigated,
                    visited,
                    history,
                }),
                Err(error) => Done::Failed(error),
            }
        });
    }

    /// The way to the open view in the new tabs, or else to the Overview.
    fn navigation_into(&self, tabs: &Tabs) -> Option<Navigation> {
        if let Some(open) = &self.open
            && let Some(tab) = tabs.get(open.tab.id())
        {
            return Some(Navigation::within(open).in_tab(tab.clone()));
        }
        Some(Navigation::to(tabs.get(OVERVIEW)?.clone(), 0))
    }

    pub fn switch(&mut self, switched: Switched) {
        let LoadedTabs {
            workspace,
            tabs,
            dropped,
            ..
        } = switched.loaded;
        if self.workspace.is_none() && workspace.is_useless() {
            // The errors are printed once the screen is gone.
            self.effects.push(Effect::Quit);
        }
        if let Some(Announcement { tone, mut text, .. }) = self.trials.announcement_of(&workspace) {
            if !dropped.is_empty() {
                text = format!("{text} {}", not_carried_over(&dropped));
            }
            self.notice = Some(Notice {
                tone,
                text,
                outlasts_typed_ahead: true,
            });
        } else if !dropped.is_empty() {
            self.report_loss(format!("Reloaded. {}", not_carried_over(&dropped)));
        } else if self.workspace.is_some() {
            self.say("Reloaded.");
        }
        // Source lines that were read before the reload may have changed since.
        self.tasks.cancel(TaskKind::Quote);
        self.workspace = Some(workspace);
        self.tabs = tabs;
        self.visited = switched.visited;
        self.history = switched.history;
        self.open = None;
        self.put_on_screen(switched.navigated.open);
        // The finder's hits are rows of the old build.
        if let Mode::Find(finder) = &mut self.mode {
            finder.replace_hits(None);
            let query = finder.input.value().to_owned();
            self.find(&query);
        }
    }
}

/// Loads each rebuild on this thread, and sends it to the explorer, until that has ended.
fn forward_rebuilds(watcher: Result<Watcher>, sender: &Sender<Message>) {
    match watcher {
        Ok(watcher) => {
            for rebuilt in watcher {
                if sender.send(Message::Rebuilt(Ok(rebuilt))).is_err() {
                    return;
                }
            }
        }
        Err(error) => {
            // The explorer may have ended meanwhile.
            let _ = sender.send(Message::Rebuilt(Err(error)));
        }
    }
}

/// Makes a tab of each pane of `workspace`, and applies to it the commands that made the old one.
fn carry_over(old_tabs: Tabs, workspace: Arc<Workspace>) -> LoadedTabs {
    let mut tabs = Tabs::default();
    for named in workspace.panes() {
        tabs.set(Tab::new(named.id, named.pane.clone()));
    }
    let mut dropped = Vec::new();
    // The function page and the source view are the last, and so are made from panes that have their settings.
    for old in old_tabs.iter() {
        match Tab::remake(&old.recipe, &workspace, &tabs) {
            Ok(remade) => {
                tabs.set(remade.tab);
                dropped.extend(remade.dropped);
            }
            Err(error) => dropped.push(error),
        }
    }
    LoadedTabs {
        workspace,
        tabs,
        old_tabs,
        dropped,
    }
}

/// Has the new pane build the view that is open, so that keys need not wait for that.
fn build_open_view(tabs: &Tabs, open: Option<&OpenView>) {
    if let Some(open) = open
        && let Some(tab) = tabs.get(open.tab.id())
        && open.view < tab.pane.views().len()
    {
        tab.pane.view(open.view);
    }
}
