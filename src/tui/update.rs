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
use crate::error::Error;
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
            Message::Done(id, done) => {
                if let Some(kind) = self.tasks.finish(id) {
                    self.admit_result(kind, *done);
                }
            }
            Message::Rebuilt(Ok(rebuilt)) => self.rebuilt = Some(rebuilt),
            Message::Rebuilt(Err(error)) => self.complain(error),
            Message::Background(background) => self.theme.background = background,
            Message::Signal(_) => {}
        }
        self.take_waiting_results();
        self.follow_selection();
        self.work_off_keys();
        self.take_rebuilt();
        self.start_quoting();
        self.start_previewing();
    }

    /// Takes the result of a task, or queues it if it must not overtake a key's task.
    fn admit_result(&mut self, kind: TaskKind, done: Done) {
        match (kind, done) {
            (TaskKind::Export, Done::Failed(error)) => self.fail_export(error),
            (TaskKind::Trial, Done::Failed(error)) => self.report_loss(error),
            (TaskKind::Load | TaskKind::Export | TaskKind::Trial, done) => {
                self.waiting_results.push_back(done)
            }
            (TaskKind::Key, done) => {
                self.returning_to = None;
                self.heading_to = None;
                self.take_result(done);
            }
            (TaskKind::Switch | TaskKind::Quote | TaskKind::Preview, done) => {
                self.take_result(done)
            }
        }
    }

    /// A `q` that has waited for the export is dropped, or the user would leave believing that the file is written.
    fn fail_export(&mut self, error: Error) {
        if matches!(self.mode, Mode::Browse) {
            let quit = self
                .typed_ahead
                .iter()
                .take_while(|event| !self.may_open_a_field(event))
                .position(|event| self.action_of(event) == Some(Action::Quit));
            if let Some(index) = quit {
                self.typed_ahead.truncate(index);
            }
        }
        self.report_loss(error);
    }

    fn action_of(&self, event: &Event) -> Option<Action> {
        keys::action(event.as_key_event()?, self.bindings())
    }

    /// Queues an event, unless it is one that must not wait.
    fn admit(&mut self, event: Event) {
        let is_stuck = self.open.is_some() && self.tasks.keys_have_waited() > STUCK_AFTER;
        let is_action = self.will_be_browsing();
        let may_quit_now =
            (self.open.is_none() || is_stuck) && !self.tasks.is_running(TaskKind::Export);
        match (&event, self.action_of(&event)) {
            (Event::Key(key), _) if key.kind == KeyEventKind::Release => {}
            (&Event::Resize(width, height), _) => self.area = Rect::new(0, 0, width, height),
            (_, Some(action @ (Action::Abort | Action::Suspend))) => self.act(action),
            // Stopping the first load would leave nothing to show.
            (_, Some(Action::Stop)) if self.open.is_none() => {}
            (_, Some(Action::Stop)) => self.stop_all_tasks(),
            (_, Some(Action::Quit)) if is_action && may_quit_now => {
                self.act(Action::Quit);
            }
            (_, Some(Action::Back)) if is_action && is_stuck => {
                self.stop_key_task();
                self.tasks.cancel(TaskKind::Switch);
                self.typed_ahead.clear();
                self.say("Stopped.");
            }
            _ => {
                if let Some(notice) = &mut self.notice {
                    notice.outlasts_typed_ahead = false;
                }
                self.typed_ahead.push_back(event);
            }
        }
    }

    /// Whether the next key is an action, and not text for a field that a waiting key may open.
    fn will_be_browsing(&self) -> bool {
        let mut waiting = self.typed_ahead.iter();
        matches!(self.mode, Mode::Browse) && !waiting.any(|event| self.may_open_a_field(event))
    }

    fn may_open_a_field(&self, event: &Event) -> bool {
        matches!(
            self.action_of(event),
            Some(
                Action::Filter
                    | Action::Find
                    | Action::Palette
                    | Action::Export
                    | Action::TryFlips
                    | Action::TryFlags
                    | Action::Command(_)
            )
        )
    }

    /// Stops what a key has started, and returns whether there was anything.
    fn stop_key_task(&mut self) -> bool {
        if let Some(entry) = self.returning_to.take() {
            self.history.push(entry);
        }
        self.heading_to = None;
        self.tasks.cancel(TaskKind::Key)
    }

    /// Stops whatever the user is waiting for. The screen stays as it is.
    pub fn stop_all_tasks(&mut self) {
        let mut has_stopped = self.stop_key_task();
        has_stopped |= self.stop_reloading();
        has_stopped |= self.tasks.cancel(TaskKind::Export);
        has_stopped |= self.tasks.cancel(TaskKind::Trial);
        if has_stopped {
            // These keys were meant for a result that will not come.
            self.typed_ahead.clear();
            self.say("Stopped.");
        } else {
            self.say("Nothing is running.");
        }
    }

    fn work_off_keys(&mut self) {
        while let Some(event) = self.typed_ahead.pop_front() {
            if self.must_wait(&event) {
                self.typed_ahead.push_front(event);
                return;
            }
            self.notice.take_if(|notice| !notice.outlasts_typed_ahead);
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
            return !self.edits_query(event) && !self.steps_on(event);
        }
        // Leaving, or exporting again, would cut the running export short.
        self.tasks.is_running(TaskKind::Export)
            && matches!(self.mode, Mode::Browse)
            && matches!(self.action_of(event), Some(Action::Quit | Action::Export))
    }

    /// Whether the event leads on from the view that is being built, and so has no need of it.
    fn steps_on(&self, event: &Event) -> bool {
        let is_step = matches!(
            self.action_of(event),
            Some(Action::Pane(_) | Action::NextPane(_) | Action::NextView(_))
        );
        is_step && self.heading_to.is_some() && matches!(self.mode, Mode::Browse)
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
                    finder.replace_hits(Some(hits));
                }
            }
            Done::Previewed(preview) => {
                let preview = self.spelling().details(preview);
                if let Mode::Find(finder) = &mut self.mode {
                    finder.preview = preview;
                }
            }
            Done::SourceFound { path, line } => self.effects.push(Effect::Edit { path, line }),
            Done::Quoted { position, quote } => {
                if self.unquoted.as_ref() == Some(&position) {
                    self.unquoted = None;
                    self.details.append(quote);
                }
            }
            Done::MayExport { path, exists } => self.export_or_ask(path, exists),
            Done::Exported(exported) => self.finish_export(exported),
            Done::Loaded(loaded) => self.start_switching(loaded),
            Done::Switched(switched) => self.switch(switched),
            Done::Trial(step) => self.take_trial_step(step),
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
        let view = open.outline.view().clone();
        self.described_row = selected;
        let details = selected.map(|row| view.details(row)).unwrap_or_default();
        self.details = self.spelling().details(details);
        let quoted = selected.filter(|_| view.listing().is_none());
        self.unquoted = quoted.and_then(|row| view.rows.position(row));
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
