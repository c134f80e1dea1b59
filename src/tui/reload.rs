//! Loading, and loading again without losing the user's place.

use std::sync::Arc;

use super::app::{App, Done, Message};
use super::effects::Effect;
use super::trip::{Tab, Trip};
use crate::view::PaneId;
use crate::workspace::{Progress, Watcher, Workspace};

/// The new panes, with the commands applied again that made the old ones.
fn succeed(old: &[Tab], workspace: Arc<Workspace>) -> Done {
    let trail = |id: PaneId| {
        old.iter()
            .find(|tab| tab.id == id)
            .map_or(&[][..], |tab| &tab.trail)
    };
    let mut tabs: Vec<_> = workspace
        .panes()
        .iter()
        .map(|(id, pane)| Tab::new(*id, pane.clone()).replay(trail(*id)))
        .collect();
    let page = trail(PaneId::Function)
        .first()
        .and_then(|(_, name)| Tab::of_function(&workspace, &tabs, name, None).ok());
    tabs.extend(page);
    Done::Loaded(workspace, tabs)
}

impl App {
    /// The function page is made again only if it is on the screen.
    fn tabs_to_keep(&self) -> Vec<Tab> {
        let is_shown = |id: PaneId| self.place.as_ref().is_some_and(|place| place.tab.id == id);
        self.tabs
            .values()
            .filter(|tab| tab.id != PaneId::Function || is_shown(tab.id))
            .cloned()
            .collect()
    }

    pub fn load(&mut self) {
        let (request, progress, tabs) = (
            self.request.clone(),
            Arc::new(Progress::default()),
            self.tabs_to_keep(),
        );
        let (shared, sender) = (progress.clone(), self.sender.clone());
        let starts_watching = request.watches && self.workspace.is_none();
        self.start(move |_| {
            let watcher = starts_watching.then(|| Watcher::new(request.clone(), None));
            let workspace = Workspace::load(&request, &shared);
            if let Some(watcher) = watcher {
                // Rebuilds are loaded on that thread, so the explorer goes on answering keys.
                let send = move |rebuilt| sender.send(Message::Rebuilt(rebuilt)).is_ok();
                std::thread::spawn(move || {
                    watcher.map_or_else(
                        |error| send(Err(error)),
                        |mut watcher| watcher.all(|rebuilt| send(Ok(rebuilt))),
                    )
                });
            }
            succeed(&tabs, workspace)
        });
        self.progress = Some(progress);
    }

    pub fn take_rebuilt(&mut self) {
        let is_idle = !self.is_busy();
        let Some((rebuilt, shown)) = self
            .rebuilt
            .take_if(|_| is_idle)
            .zip(self.workspace.clone())
        else {
            return;
        };
        if !rebuilt.is_news(&shown) {
            return;
        }
        if let Some(reason) = rebuilt.unfinished(&shown) {
            return self.complain(format!(
                "Waiting for the build: {reason}. r reloads anyway."
            ));
        }
        let tabs = self.tabs_to_keep();
        self.start(move |_| succeed(&tabs, rebuilt.workspace));
    }

    pub fn adopt(&mut self, workspace: Arc<Workspace>, tabs: Vec<Tab>) {
        if workspace.is_useless() && self.workspace.is_none() {
            self.effects.push(Effect::Quit);
        }
        self.tabs = tabs.into_iter().map(|tab| (tab.id, tab)).collect();
        if self.workspace.replace(workspace).is_some() {
            self.say("Reloaded.");
        }
        for step in &mut self.history {
            step.is_outdated = true;
        }
        let here = self.place.as_ref().and_then(|place| {
            Some(Trip {
                tab: self.tabs.get(&place.tab.id)?.clone(),
                ..Trip::from(place)
            })
        });
        if let Some(trip) =
            here.or_else(|| Some(Trip::to(self.tabs.get(&PaneId::Overview)?.clone(), 0)))
        {
            self.travel(trip);
        }
    }

    /// Goes back to a place that was left before the inputs were loaded again.
    pub fn revisit(&mut self, trip: Trip) {
        let (Some(workspace), tabs) = (
            self.workspace.clone(),
            Vec::from_iter(self.tabs.values().cloned()),
        ) else {
            return;
        };
        self.start(move |cancel| {
            let Tab { id, trail, .. } = &trip.tab;
            let tab = match workspace.pane(*id) {
                Some(pane) => Ok(Tab::new(*id, pane.clone()).replay(trail)),
                None => Tab::of_function(
                    &workspace,
                    &tabs,
                    trail.first().map_or("", |call| &call.1),
                    None,
                ),
            };
            tab.and_then(|tab| Trip { tab, ..trip }.run(cancel))
                .map_or_else(Done::Failed, Done::Arrived)
        });
    }
}
