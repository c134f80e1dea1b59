//! Keys while a filter, the finder, the palette, a prompt or the help is open.

use crossterm::event::{Event, KeyCode, KeyModifiers};
use tui_input::backend::crossterm::to_input_request;
use tui_input::{Input, InputRequest};

use super::app::App;
use super::keys::{self, Action, Motion};
use super::layout::areas::{Areas, BORDER};
use super::layout::consent::{consent_rows, consent_text};
use super::layout::picker::PickerAreas;
use super::mode::{Mode, Question};
use super::navigation::Navigation;
use super::palette::PaletteChoice;
use crate::view::CommandParser;

/// What a key means in a text field.
enum FieldKey {
    Accept,
    Dismiss,
    /// It moves the cursor of the list beside the field.
    Move(Motion),
    Edit(Vec<InputRequest>),
}

impl FieldKey {
    fn of(event: &Event) -> Self {
        if let Event::Paste(text) = event {
            let printable = text
                .trim()
                .chars()
                .filter(|character| !character.is_control());
            return FieldKey::Edit(printable.map(InputRequest::InsertChar).collect());
        }
        let Some(key) = event.as_key_event() else {
            return FieldKey::Edit(Vec::new());
        };
        let has_control = key.modifiers.contains(KeyModifiers::CONTROL);
        match key.code {
            KeyCode::Enter => FieldKey::Accept,
            KeyCode::Esc => FieldKey::Dismiss,
            KeyCode::Up | KeyCode::BackTab => FieldKey::Move(Motion::Rows(-1)),
            KeyCode::Down | KeyCode::Tab => FieldKey::Move(Motion::Rows(1)),
            KeyCode::Char('p') if has_control => FieldKey::Move(Motion::Rows(-1)),
            KeyCode::Char('n') if has_control => FieldKey::Move(Motion::Rows(1)),
            KeyCode::PageUp => FieldKey::Move(Motion::HalfPages(-2)),
            KeyCode::PageDown => FieldKey::Move(Motion::HalfPages(2)),
            _ => FieldKey::Edit(to_input_request(event).into_iter().collect()),
        }
    }
}

/// Edits a field, and returns its new text if that changed.
fn edit(input: &mut Input, requests: Vec<InputRequest>) -> Option<String> {
    let mut has_changed = false;
    for request in requests {
        has_changed |= input.handle(request).is_some_and(|change| change.value);
    }
    has_changed.then(|| input.value().to_owned())
}

impl App {
    /// Whether the event edits a filter or a search. It then replaces the running one, and need not wait for it.
    pub fn edits_query(&self, event: &Event) -> bool {
        matches!(self.mode, Mode::Filter(_) | Mode::Find(_))
            && !event.is_mouse()
            && matches!(FieldKey::of(event), FieldKey::Edit(_))
    }

    pub fn type_in(&mut self, event: &Event) {
        let finder_height = PickerAreas::of_finder(self.area).rows.height.into();
        match (&mut self.mode, FieldKey::of(event)) {
            (Mode::Help { .. }, _) => self.scroll_or_close_help(event),
            (Mode::Consent(consent), FieldKey::Move(motion)) => {
                let area = self.area;
                let rows = consent_rows(consent, area).count();
                let height = consent_text(area).height.into();
                consent.scroll =
                    motion.target(consent.scroll, rows.saturating_sub(height) + 1, height);
            }
            (Mode::Consent(consent), _) => {
                let plan = consent.plan.clone();
                self.mode = Mode::Browse;
                let key = event.as_key_event().and_then(|key| key.code.as_char());
                if matches!(key, Some('y' | 'Y')) {
                    self.run_trial(plan);
                } else {
                    self.say("Nothing was run.");
                }
            }
            (Mode::Filter(input), FieldKey::Edit(requests)) => {
                if let Some(text) = edit(input, requests) {
                    self.filter(&text);
                }
            }
            (Mode::Filter(_), FieldKey::Move(motion)) => self.move_by(motion),
            (Mode::Filter(_), FieldKey::Dismiss) => {
                self.mode = Mode::Browse;
                self.filter("");
            }
            (Mode::Find(finder), FieldKey::Edit(requests)) => {
                if let Some(text) = edit(&mut finder.input, requests) {
                    self.find(&text);
                }
            }
            (Mode::Find(finder), FieldKey::Move(motion)) => {
                finder.cursor = motion.target(finder.cursor, finder.listed().len(), finder_height);
            }
            (Mode::Palette(palette), FieldKey::Edit(requests)) => {
                let has_changed = edit(&mut palette.input, requests).is_some();
                if has_changed {
                    palette.search();
                }
            }
            (Mode::Palette(palette), FieldKey::Move(motion)) => {
                let rows = PickerAreas::of_palette(self.area, palette.count()).rows;
                palette.cursor = motion.target(palette.cursor, palette.count(), rows.height.into());
            }
            (Mode::Prompt(prompt), FieldKey::Edit(requests)) => {
                let has_changed = edit(&mut prompt.input, requests).is_some();
                if has_changed && prompt.question.is_yes_or_no() {
                    self.accept();
                }
            }
            (_, FieldKey::Accept) => self.accept(),
            (_, FieldKey::Dismiss) => self.mode = Mode::Browse,
            _ => {}
        }
    }

    fn scroll_or_close_help(&mut self, event: &Event) {
        let action = event.as_key_event().and_then(|key| keys::action(key, &[]));
        let (Mode::Help { scroll }, Some(Action::Move(motion))) = (&self.mode, action) else {
            self.mode = Mode::Browse;
            return;
        };
        let height = usize::from(
            Areas::of(self)
                .overlay
                .height
                .saturating_sub(2 * BORDER.vertical),
        );
        let hidden_rows = keys::help(self.bindings()).len().saturating_sub(height);
        let scroll = motion.target(*scroll, hidden_rows + 1, height);
        self.mode = Mode::Help { scroll };
    }

    /// Enter: closes the field, and acts on its text.
    pub fn accept(&mut self) {
        match std::mem::replace(&mut self.mode, Mode::Browse) {
            Mode::Find(finder) => {
                if let Some(hit) = finder.listed().get(finder.cursor) {
                    self.follow(hit.link());
                }
            }
            Mode::Palette(palette) => match palette.entry(palette.cursor).map(|entry| entry.choice)
            {
                Some(PaletteChoice::Show(to)) => self.show(to.pane, Some(to.view)),
                Some(PaletteChoice::Act(action)) => self.act(action),
                None => {}
            },
            Mode::Prompt(prompt) => self.take_answer(prompt.question, prompt.input.value().trim()),
            Mode::Browse | Mode::Filter(_) | Mode::Consent(_) | Mode::Help { .. } => {}
        }
    }

    fn take_answer(&mut self, question: Question, answer: &str) {
        // No flags at all take back those of an earlier trial.
        if answer.is_empty() && !matches!(question, Question::TrialFlags(_)) {
            return;
        }
        let is_yes = answer.starts_with(['y', 'Y']);
        match question {
            Question::Argument(parse) => self.run_typed_command(&parse, answer),
            Question::TrialFlags(names) => self.try_flags(names, answer),
            Question::ExportPath => self.check_export_path(answer),
            Question::MayOverwrite(path) if is_yes => self.export(path),
            Question::MayQuit if is_yes => self.act(Action::Abort),
            Question::MayOverwrite(_) | Question::MayQuit => {}
        }
    }

    fn run_typed_command(&mut self, parse: &CommandParser, argument: &str) {
        let Some(open) = &self.open else { return };
        match parse(argument) {
            Ok(command) => self.navigate(Navigation::within(open).after(command)),
            Err(error) => self.complain(error),
        }
    }
}
