//! The explorer's state, and how messages from other threads change it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyEventKind};
use ratatui::layout::Rect;
use rustc_hash::FxHashMap;
use tui_input::Input;

use super::effects::Effect;
use super::keys::{self, Action};
use super::layout::Areas;
use super::trip::{Arrival, Call, Place, Tab, Trip};
use crate::view::{Cancel, Command, Details, PaneId, RowId, Tone};
use crate::workspace::{Hits, Progress, Rebuilt, Request, Workspace};

pub enum Message {
    Events(Vec<Event>),
    Signal(i32),
    /// From `--watch`.
    Rebuilt(Result<Rebuilt, String>),
    /// Stamped with the job's generation, so that the answer to a replaced request is dropped.
    Done(u64, Box<Done>),
}

pub enum Done {
    Loaded(Arc<Workspace>, Vec<Tab>),
    Arrived(Arrival),
    Found(Hits),
    Said(String),
    Failed(String),
}

pub enum Mode {
    Browse,
    Filter(Input),
    Find(Finder),
    Prompt(Prompt),
    /// With the scroll position.
    Help(usize),
}

#[derive(Default)]
pub struct Finder {
    pub input: Input,
    pub hits: Hits,
    pub cursor: usize,
}

pub struct Prompt {
    pub question: String,
    pub input: Input,
    pub purpose: Purpose,
}

pub enum Purpose {
    Command(Command),
    Export,
    /// These two are answered with one key.
    Overwrite(std::path::PathBuf),
    Quit,
}

pub struct Job {
    pub started: Instant,
    cancel: Cancel,
}

/// A place to go back to, with the settings that have changed since it was left.
pub struct Step {
    pub place: Place,
    pub settings: Vec<Call>,
    /// The inputs have been loaded again since.
    pub is_outdated: bool,
}

impl From<Place> for Step {
    fn from(place: Place) -> Self {
        Step {
            place,
            settings: Vec::new(),
            is_outdated: false,
        }
    }
}

pub struct App {
    pub request: Arc<Request>,
    pub workspace: Option<Arc<Workspace>>,
    /// Set while loading.
    pub progress: Option<Arc<Progress>>,
    pub place: Option<Place>,
    pub details: Details,
    /// The selected line, while the details have the focus.
    pub details_cursor: Option<usize>,
    pub mode: Mode,
    pub status: Option<(Tone, String)>,
    pub area: Rect,
    pub effects: Vec<Effect>,
    pub tabs: FxHashMap<PaneId, Tab>,
    /// Where each view was left, the latest last.
    pub visited: Vec<Place>,
    pub history: Vec<Step>,
    pub job: Option<Job>,
    generation: u64,
    /// Keys pressed while a job runs. They must act on its result, so they wait for it.
    typed_ahead: VecDeque<Event>,
    described: Option<RowId>,
    /// A rebuild that waits for the running job to end.
    pub rebuilt: Option<Rebuilt>,
    pub sender: Sender<Message>,
}

impl App {
    pub fn new(request: Request, sender: Sender<Message>, area: Rect) -> Self {
        let mut app = App {
            request: Arc::new(request),
            workspace: None,
            progress: None,
            place: None,
            details: Details::default(),
            details_cursor: None,
            mode: Mode::Browse,
            status: None,
            area,
            effects: Vec::new(),
            tabs: FxHashMap::default(),
            visited: Vec::new(),
            history: Vec::new(),
            job: None,
            generation: 0,
            typed_ahead: VecDeque::new(),
            described: None,
            rebuilt: None,
            sender,
        };
        app.load();
        app
    }

    pub fn is_busy(&self) -> bool {
        self.job.is_some()
    }

    pub fn commands(&self) -> &[Command] {
        self.place
            .as_ref()
            .map_or(&[], |place| &place.outline.view().commands)
    }

    pub fn say(&mut self, message: impl Into<String>) {
        self.status =
            Some((Tone::Plain, message.into())).filter(|(_, message)| !message.is_empty());
    }

    pub fn complain(&mut self, message: impl Into<String>) {
        self.status = Some((Tone::Warning, message.into()));
    }

    /// Replaces the running job, if there is one.
    pub fn start(&mut self, work: impl FnOnce(&Cancel) -> Done + Send + 'static) {
        self.cancel();
        let (cancel, sender, generation) =
            (Cancel::default(), self.sender.clone(), self.generation);
        self.job = Some(Job {
            started: Instant::now(),
            cancel: cancel.clone(),
        });
        std::thread::spawn(move || {
            sender
                .send(Message::Done(generation, Box::new(work(&cancel))))
                .is_ok()
        });
    }

    fn cancel(&mut self) {
        self.generation += 1;
        self.progress = None;
        if let Some(job) = self.job.take() {
            job.cancel.set();
        }
    }

    pub fn travel(&mut self, trip: Trip) {
        self.start(move |cancel| trip.run(cancel).map_or_else(Done::Failed, Done::Arrived));
    }

    pub fn receive(&mut self, message: Message) {
        match message {
            Message::Events(events) => events.into_iter().for_each(|event| self.admit(event)),
            Message::Done(generation, done) if generation == self.generation => {
                (self.job, self.progress) = (None, None);
                self.finish(*done);
            }
            Message::Rebuilt(Ok(rebuilt)) => self.rebuilt = Some(rebuilt),
            Message::Rebuilt(Err(error)) => self.complain(error),
            Message::Done(..) | Message::Signal(_) => {}
        }
        self.settle();
        self.work_off_keys();
        self.take_rebuilt();
    }

    fn admit(&mut self, event: Event) {
        let action_of = |event: &Event| {
            event
                .as_key_event()
                .and_then(|key| keys::action(key, self.commands()))
        };
        let opens_text = |event| {
            matches!(
                action_of(event),
                Some(Action::Filter | Action::Find | Action::Export | Action::Command(_))
            )
        };
        let is_command =
            matches!(self.mode, Mode::Browse) && !self.typed_ahead.iter().any(opens_text);
        let is_stuck = self.place.is_some()
            && self
                .job
                .as_ref()
                .is_some_and(|job| job.started.elapsed() > Duration::from_millis(400));
        match (&event, action_of(&event)) {
            (Event::Key(key), _) if key.kind == KeyEventKind::Release => {}
            (&Event::Resize(width, height), _) => self.area = Rect::new(0, 0, width, height),
            (_, Some(action @ (Action::Abort | Action::Suspend))) => self.act(action),
            (_, Some(Action::Quit)) if is_command && (self.progress.is_some() || is_stuck) => {
                self.act(Action::Quit)
            }
            (_, Some(Action::Back)) if is_command && is_stuck => {
                self.cancel();
                self.typed_ahead.clear();
                self.say("Stopped.");
            }
            _ => self.typed_ahead.push_back(event),
        }
    }

    fn work_off_keys(&mut self) {
        while let Some(event) = self.typed_ahead.pop_front() {
            if self.is_busy() && !self.edits_query(&event) {
                return self.typed_ahead.push_front(event);
            }
            self.status = None;
            match (&self.mode, event) {
                (_, Event::Mouse(mouse)) => self.click(mouse),
                (Mode::Browse, Event::Key(key)) => keys::action(key, self.commands())
                    .into_iter()
                    .for_each(|action| self.act(action)),
                (_, event) => self.type_in(&event),
            }
            self.settle();
        }
    }

    fn finish(&mut self, done: Done) {
        match done {
            Done::Loaded(workspace, tabs) => self.adopt(workspace, tabs),
            Done::Arrived(Arrival {
                place,
                message,
                is_move,
                setting,
            }) => {
                for step in self
                    .history
                    .iter_mut()
                    .filter(|step| step.place.tab.id == place.tab.id)
                {
                    step.settings.extend(setting.clone());
                }
                if let Some(left) = self.place.clone().filter(|_| is_move) {
                    self.history.push(left.into());
                }
                if !message.is_empty() {
                    self.say(message);
                }
                self.arrive(place);
            }
            Done::Found(hits) => {
                if let Mode::Find(finder) = &mut self.mode {
                    (finder.hits, finder.cursor) = (hits, 0);
                }
            }
            Done::Said(message) => self.say(message),
            Done::Failed(message) => self.complain(message),
        }
    }

    pub fn arrive(&mut self, place: Place) {
        self.tabs.insert(place.tab.id, place.tab.clone());
        if let Some(left) = self.place.replace(place) {
            self.visited
                .retain(|other| (other.tab.id, other.view) != (left.tab.id, left.view));
            self.visited.push(left);
        }
        (self.described, self.details, self.details_cursor) = Default::default();
    }

    /// Brings what depends on the cursor and the screen's size up to date.
    fn settle(&mut self) {
        let height = Areas::of(self).rows.height.into();
        let Some(Place { outline, .. }) = &mut self.place else {
            return;
        };
        outline.follow_cursor(height);
        if self.described != outline.selected() {
            self.described = outline.selected();
            let described = self.workspace.as_ref().zip(self.described);
            self.details = described
                .map(|(workspace, row)| workspace.details(outline.view(), row))
                .unwrap_or_default();
        }
    }
}
