//! Keys while a filter, the finder, a prompt or the help is open.

use std::path::PathBuf;

use crossterm::event::{Event, KeyCode, KeyModifiers};
use tui_input::backend::crossterm::to_input_request;
use tui_input::{Input, InputRequest};

use super::app::{App, Done, Mode, Prompt, Purpose};
use super::keys::{self, Action, Motion};
use super::layout::Areas;
use super::trip::Trip;
use crate::view::{EXPORTED, write};

enum Typed {
    Accept,
    Dismiss,
    Move(Motion),
    Edit(Vec<InputRequest>),
}

fn classify(event: &Event) -> Typed {
    if let Event::Paste(text) = event {
        return Typed::Edit(
            text.trim()
                .chars()
                .filter(|character| !character.is_control())
                .map(InputRequest::InsertChar)
                .collect(),
        );
    }
    match event
        .as_key_event()
        .map(|key| (key.code, key.modifiers.contains(KeyModifiers::CONTROL)))
    {
        Some((KeyCode::Enter, _)) => Typed::Accept,
        Some((KeyCode::Esc, _)) => Typed::Dismiss,
        Some((KeyCode::Up | KeyCode::BackTab, _) | (KeyCode::Char('p'), true)) => {
            Typed::Move(Motion::Rows(-1))
        }
        Some((KeyCode::Down | KeyCode::Tab, _) | (KeyCode::Char('n'), true)) => {
            Typed::Move(Motion::Rows(1))
        }
        Some((KeyCode::PageUp, _)) => Typed::Move(Motion::HalfPages(-2)),
        Some((KeyCode::PageDown, _)) => Typed::Move(Motion::HalfPages(2)),
        _ => Typed::Edit(to_input_request(event).into_iter().collect()),
    }
}

/// The new text, if it changed.
fn edit(input: &mut Input, requests: Vec<InputRequest>) -> Option<String> {
    let changes = requests
        .into_iter()
        .filter_map(|request| input.handle(request))
        .filter(|change| change.value)
        .count();
    (changes > 0).then(|| input.value().to_owned())
}

impl App {
    /// Typing a query never waits for the search that it replaces.
    pub fn edits_query(&self, event: &Event) -> bool {
        let is_typing =
            matches!(self.mode, Mode::Filter(_) | Mode::Find(_)) && self.progress.is_none();
        is_typing && !event.is_mouse() && matches!(classify(event), Typed::Edit(_))
    }

    pub fn type_in(&mut self, event: &Event) {
        let areas = Areas::of(self);
        let help_rows = keys::help(self.commands()).len();
        match (&mut self.mode, classify(event)) {
            (Mode::Help(scroll), _) => {
                match event.as_key_event().and_then(|key| keys::action(key, &[])) {
                    Some(Action::Move(motion)) => {
                        let height = usize::from(areas.overlay.height.saturating_sub(2));
                        *scroll =
                            motion.from(*scroll, help_rows.saturating_sub(height) + 1, height);
                    }
                    _ => self.mode = Mode::Browse,
                }
            }
            (Mode::Filter(input), Typed::Edit(requests)) => edit(input, requests)
                .into_iter()
                .for_each(|text| self.filter(&text)),
            (Mode::Filter(_), Typed::Move(motion)) => self.move_by(motion),
            (Mode::Filter(_), Typed::Dismiss) => {
                self.mode = Mode::Browse;
                self.filter("");
            }
            (Mode::Find(finder), Typed::Edit(requests)) => edit(&mut finder.input, requests)
                .into_iter()
                .for_each(|text| self.find(&text)),
            (Mode::Find(finder), Typed::Move(motion)) => {
                finder.cursor = motion.from(
                    finder.cursor,
                    finder.hits.best.len(),
                    areas.finder_rows().height.into(),
                );
            }
            (Mode::Prompt(prompt), Typed::Edit(requests)) => {
                let is_edited = edit(&mut prompt.input, requests).is_some();
                if is_edited && matches!(prompt.purpose, Purpose::Overwrite(_) | Purpose::Quit) {
                    self.accept();
                }
            }
            (_, Typed::Accept) => self.accept(),
            (_, Typed::Dismiss) => self.mode = Mode::Browse,
            _ => {}
        }
    }

    pub fn accept(&mut self) {
        match std::mem::replace(&mut self.mode, Mode::Browse) {
            Mode::Find(finder) => finder
                .hits
                .best
                .get(finder.cursor)
                .into_iter()
                .for_each(|hit| self.follow(hit.link())),
            Mode::Prompt(Prompt { input, purpose, .. }) => {
                self.answer(purpose, input.value().trim())
            }
            _ => {}
        }
    }

    pub fn find(&mut self, query: &str) {
        if let Some(workspace) = self.workspace.clone() {
            let query = query.to_owned();
            self.start(move |cancel| Done::Found(workspace.search(&query, Some(500), cancel)));
        }
    }

    fn answer(&mut self, purpose: Purpose, answer: &str) {
        let Some(place) = self.place.as_ref().filter(|_| !answer.is_empty()) else {
            return;
        };
        let path = std::env::home_dir()
            .zip(answer.strip_prefix("~/"))
            .map_or(answer.into(), |(home, rest)| home.join(rest));
        match purpose {
            Purpose::Command(command) => self.travel(Trip {
                command: Some((command.id, answer.into())),
                ..Trip::from(place)
            }),
            Purpose::Export => match self
                .workspace
                .as_ref()
                .map(|workspace| workspace.may_write(&path))
            {
                Some(Err(refusal)) => self.complain(refusal),
                _ if path.exists() => {
                    let question = format!("{answer} exists. Replace it? (y/n)");
                    self.mode = Mode::Prompt(Prompt {
                        question,
                        input: Input::default(),
                        purpose: Purpose::Overwrite(path),
                    });
                }
                _ => self.export(path),
            },
            Purpose::Overwrite(path) if answer.starts_with(['y', 'Y']) => self.export(path),
            Purpose::Quit if answer.starts_with(['y', 'Y']) => self.act(Action::Abort),
            Purpose::Overwrite(_) | Purpose::Quit => {}
        }
    }

    fn export(&mut self, path: PathBuf) {
        let Some(place) = self.place.clone() else {
            return;
        };
        let options = write::Options {
            raw_names: self.request.raw_names,
            ..Default::default()
        };
        self.start(move |cancel| {
            let afterwards = Trip {
                command: Some((EXPORTED, path.display().to_string())),
                ..Trip::from(&place)
            };
            let (pane, arrangement) = (place.tab.pane, place.outline.arrangement);
            let extension = path
                .extension()
                .and_then(|extension| extension.to_str())
                .unwrap_or_default();
            let written = write::atomically(&path, |out| match extension {
                _ if pane.exports().contains(&extension) => pane.export(extension, out),
                "json" => write::json(
                    out,
                    &pane.facts(),
                    &[(pane.views()[place.view].name, arrangement)],
                    options,
                ),
                "csv" => write::csv(out, &arrangement, options),
                "md" => write::markdown(out, &arrangement, &[], options),
                _ => write::table(
                    out,
                    &arrangement,
                    write::Options {
                        top: Some(usize::MAX),
                        ..options
                    },
                ),
            });
            match written {
                Ok(()) => {
                    let arrival = pane
                        .exports()
                        .contains(&extension)
                        .then(|| afterwards.run(cancel).ok())
                        .flatten();
                    arrival.map_or_else(
                        || Done::Said(format!("Wrote {}", path.display())),
                        Done::Arrived,
                    )
                }
                Err(error) => Done::Failed(format!("Cannot write {}: {error}", path.display())),
            }
        });
    }
}
