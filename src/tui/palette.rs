//! The palette: every view and every command, to be found by a few letters of its name.

use std::cmp::Reverse;

use tui_input::Input;

use super::app::App;
use super::keys::{self, Action};
use super::navigation::Destination;
use crate::task::Cancel;
use crate::workspace::{Candidate, Candidates, Pattern, Standing, numbered_panes};

/// The state of the palette.
pub struct Palette {
    pub input: Input,
    pub query: Pattern,
    entries: Vec<PaletteEntry>,
    /// One for each entry.
    candidates: Candidates,
    /// The indices of the entries that match, the best first.
    matching: Vec<usize>,
    pub cursor: usize,
}

/// A view or a command.
pub struct PaletteEntry {
    /// A view's pane. It is empty for a command.
    pub place: &'static str,
    pub title: &'static str,
    /// The key that does the same without the palette, or that leads to the pane.
    pub key: String,
    pub choice: PaletteChoice,
}

/// What choosing an entry does.
#[derive(Clone, Copy)]
pub enum PaletteChoice {
    Show(Destination),
    Act(Action),
}

impl Palette {
    /// Lists what can be done from the open view. That of its own pane comes first.
    pub fn new(app: &App) -> Self {
        let mut entries = view_entries(app);
        let open_pane = app.open.as_ref().map(|open| open.tab.id());
        let is_of_open_pane = |entry: &PaletteEntry| match entry.choice {
            PaletteChoice::Show(to) => Some(to.pane) == open_pane,
            PaletteChoice::Act(_) => false,
        };
        entries.sort_by_key(|entry| !is_of_open_pane(entry));
        for command in keys::commands(app.bindings()) {
            entries.push(PaletteEntry {
                place: "",
                title: command.hint.meaning,
                key: command.hint.keys,
                choice: PaletteChoice::Act(command.action),
            });
        }
        let candidate = |(index, entry): (usize, &PaletteEntry)| Candidate {
            label: entry.title.to_owned(),
            also: entry.place.to_owned(),
            standing: Standing {
                is_secondary: false,
                weight: Reverse((entries.len() - index) as u32),
            },
            ..Candidate::default()
        };
        Palette {
            input: Input::default(),
            query: Pattern::default(),
            candidates: entries.iter().enumerate().map(candidate).collect(),
            matching: (0..entries.len()).collect(),
            entries,
            cursor: 0,
        }
    }

    /// Ranks the entries by what has been typed. They are few, so that needs no task.
    pub fn search(&mut self) {
        self.query = Pattern::parse(self.input.value());
        self.matching = self
            .candidates
            .rank(&self.query, usize::MAX, &Cancel::default())
            .best;
        self.cursor = 0;
    }

    pub fn count(&self) -> usize {
        self.matching.len()
    }

    /// The entry at this place among those that match.
    pub fn entry(&self, place: usize) -> Option<&PaletteEntry> {
        self.entries.get(*self.matching.get(place)?)
    }
}

fn view_entries(app: &App) -> Vec<PaletteEntry> {
    let mut entries = Vec::new();
    for (number, pane) in (1..).zip(numbered_panes()) {
        let Some(tab) = app.tabs.get(pane).filter(|tab| !tab.pane.is_empty()) else {
            continue;
        };
        for (view, info) in tab.pane.views().iter().enumerate() {
            if info.offered {
                entries.push(PaletteEntry {
                    place: pane.title,
                    title: info.title,
                    key: number.to_string(),
                    choice: PaletteChoice::Show(Destination { pane, view }),
                });
            }
        }
    }
    entries
}
