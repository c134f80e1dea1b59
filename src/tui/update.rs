//! How messages change the explorer's state, and in what order keys and the results of tasks take effect.

use std::time::Duration;

use crossterm::event::{Event, KeyEventKind};
use ratatui::layout::Rect;

use super::app::App;
use super::effects::Effect;
use super::keys::{self, Action};
use super::layout::areas::Areas;
use super::message::{Done, Message};
use super::mode::Mode;
use super::tasks::TaskKind;
use crate::workspace::source_files;

/// After this long, `Esc` and `q` no longer wait their turn behind a key's task.
const STUCK_AFTER: Duration = Duration::from_millis(400);

impl App {
    pub fn receive(&mut self, message: Message) {
        match message {
            Message::Events(events) => {
                for event in events {
                    self.admit(event);
                }
            }
            Message::Done(id, done) => match self.tasks.finish(id) {
                Some(TaskKind::Key | TaskKind::Switch | TaskKind::Quote) => self.take_result(*done),
                Some(TaskKind::Load | TaskKind::Export) => self.waiting_results.push_back(*done),
                None => {}
            },
            Message::Rebuilt(Ok(rebuilt)) => self.rebuilt = Some(rebuilt),
            Message::Rebuilt(Err(error)) => self.complain(error),
            Message::Signal(_) => {}
        }
        self.take_waiting_results();
        self.follow_selection();
        self.work_off_keys();
        self.take_rebuilt();
        self.start_quoting();
    }

    fn action_of(&self, event: &Event) -> Option<Action> {
        keys::action(event.as_key_event()?, self.bindings())
    }

    /// Queues an event, unless it is one that must not wait.
    fn admit(&mut self, event: Event) {
        let is_stuck = self.open.is_some() && self.tasks.keys_have_waited() > STUCK_AFTER;
        let is_action = self.will_be_browsing();
        match (&event, self.action_of(&event)) {
            (Event::Key(key), _) if key.kind == KeyEventKind::Release => {}
            (&Event::Resize(width, height), _) => self.area = Rect::new(0, 0, width, height),
            (_, Some(action @ (Action::Abort | Action::Suspend))) => self.act(action),
            (_, Some(Action::Stop)) if self.open.is_some() => self.stop_all_tasks(),
            (_, Some(Action::Quit)) if is_action && (self.open.is_none() || is_stuck) => {
                self.act(Action::Quit);
            }
            (_, Some(Action::Back)) if is_action && is_stuck => {
                self.tasks.cancel(TaskKind::Key);
                self.tasks.cancel(TaskKind::Switch);
                self.typed_ahead.clear();
                self.say("Stopped.");
            }
            _ => self.typed_ahead.push_back(event),
        }
    }

    /// Whether the next key is an action, and not text for a field that a waiting key may open.
    fn will_be_browsing(&self) -> bool {
        let may_open_a_field = |event: &Event| {
            matches!(
                self.action_of(event),
                Some(Action::Filter | Action::Find | Action::Export | Action::Command(_))
            )
        };
        matches!(self.mode, Mode::Browse) && !self.typed_ahead.iter().any(may_open_a_field)
    }

    /// Stops whatever the user is waiting for. The screen stays as it is.
    pub fn stop_all_tasks(&mut self) {
        let mut has_stopped = false;
        for kind in [
            TaskKind::Key,
            TaskKind::Load,
            TaskKind::Switch,
            TaskKind::Export,
        ] {
            has_stopped |= self.tasks.cancel(kind);
        }
        self.typed_ahead.clear();
        self.say(if has_stopped {
            "Stopped."
        } else {
            "Nothing is running."
        });
    }

    fn work_off_keys(&mut self) {
        while let Some(event) = self.typed_ahead.pop_front() {
            if self.must_wait(&event) {
                self.typed_ahead.push_front(event);
                return;
            }
            self.notice = None;
            match (&self.mode, &event) {
                (_, Event::Mouse(mouse)) => self.use_mouse(*mouse),
                (Mode::Browse, Event::Key(_)) => {
                    if let Some(action) = self.action_of(&event) {
                        self.act(action);
                    }
                }
                _ => self.type_in(&event),
            }
            self.follow_selection();
        }
    }

    fn must_wait(&self, event: &Event) -> bool {
        if self.open.is_none() || self.tasks.is_running(TaskKind::Switch) {
            return self.is_busy();
        }
        if self.tasks.is_running(TaskKind::Key) {
            return !self.edits_query(event);
        }
        // Leaving, or exporting again, would cut the running export short.
        self.tasks.is_running(TaskKind::Export)
            && matches!(self.mode, Mode::Browse)
            && matches!(self.action_of(event), Some(Action::Quit | Action::Export))
    }

    fn take_waiting_results(&mut self) {
        while !self.tasks.is_changing_view()
            && let Some(done) = self.waiting_results.pop_front()
        {
            self.take_result(done);
        }
    }

    fn take_result(&mut self, done: Done) {
        match done {
            Done::Navigated(navigated) => self.arrive(navigated),
            Done::Found(hits) => {
                if let Mode::Find(finder) = &mut self.mode {
                    finder.hits = hits;
                    finder.cursor = 0;
                }
            }
            Done::SourceFound { path, line } => self.effects.push(Effect::Edit { path, line }),
            Done::Quoted { position, quote } => {
                if self
                    .unquoted
                    .take_if(|wanted| *wanted == position)
                    .is_some()
                {
                    self.details.append(quote);
                }
            }
            Done::MayExport { path, exists } => self.export_or_ask(path, exists),
            Done::Exported(exported) => self.finish_export(exported),
            Done::Loaded(loaded) => self.start_switching(loaded),
            Done::Switched(switched) => self.switch(switched),
            Done::Failed(error) => self.complain(error),
        }
    }

    /// Brings what depends on the cursor and the screen's size up to date.
    fn follow_selection(&mut self) {
        let height = Areas::of(self).rows.height.into();
        let Some(open) = &mut self.open else { return };
        open.outline.follow_cursor(height);
        let selected = open.outline.selected();
        if self.described_row == selected {
            return;
        }
        let view = open.outline.view();
        self.described_row = selected;
        self.details = selected.map(|row| view.details(row)).unwrap_or_default();
        self.unquoted = selected.and_then(|row| view.rows.position(row));
    }

    /// Reads one source file at a time, so that a key that is held down does not pile up threads.
    fn start_quoting(&mut self) {
        if self.tasks.is_running(TaskKind::Quote) {
            return;
        }
        let Some(position) = self.unquoted.clone() else {
            return;
        };
        let request = self.request.clone();
        self.tasks.start(TaskKind::Quote, move |_| {
            let quote = source_files::quote(&request, &position);
            Done::Quoted { position, quote }
        });
    }
}
