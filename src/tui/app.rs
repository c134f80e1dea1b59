//! The explorer's state. Other files add the methods that change it, one file for each kind of change.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use crossterm::event::Event;
use ratatui::layout::Rect;
use tui_input::Input;

use super::bookmark::{HistoryEntry, Visit};
use super::effects::Effect;
use super::message::{Done, Message};
use super::mode::{Mode, Prompt, Question};
use super::navigation::{Destination, OpenView};
use super::tab::Tabs;
use super::tasks::{TaskKind, Tasks};
use super::theme::{ColourDepth, Theme};
use super::trial::Trials;
use crate::symbols::Position;
use crate::view::{Binding, Details, RowId, Spelling, Tone};
use crate::workspace::{Rebuilt, Request, Workspace};

/// All that the explorer knows. One thread owns it; that thread reads no file and builds no view.
pub struct App {
    pub request: Arc<Request>,
    /// `None` until the first load is on the screen.
    pub workspace: Option<Arc<Workspace>>,
    pub tabs: Tabs,
    /// The view on the screen. `None` until the first load is.
    pub open: Option<OpenView>,
    /// Where each other view was left, the latest last.
    pub visited: Vec<Visit>,
    /// Where `Esc` leads, the next last.
    pub history: Vec<HistoryEntry>,
    /// The entry that a running task is going back to. It returns to `history` if that task is stopped.
    pub returning_to: Option<HistoryEntry>,
    pub details: Details,
    /// The row that `details` is of.
    pub described_row: Option<RowId>,
    /// That row's position, while `details` still lacks its source lines.
    pub unquoted: Option<Position>,
    /// The selected line, while the details have the focus.
    pub details_cursor: Option<usize>,
    pub mode: Mode,
    /// What the footer says in place of the keys, until the next key.
    pub notice: Option<Notice>,
    pub area: Rect,
    pub theme: Theme,
    /// Whether the rows about system and library code are hidden, in every pane.
    pub hides_library: bool,
    /// The view that a running task is building, if the user merely stepped to it. Another step need not wait for it.
    pub heading_to: Option<Destination>,
    /// What is yet to be done to the terminal.
    pub effects: Vec<Effect>,
    pub tasks: Tasks,
    /// Keys that wait for a task, since they must act on its result.
    pub typed_ahead: VecDeque<Event>,
    /// Results of background tasks that wait for a key's task, since they change what it started from.
    pub waiting_results: VecDeque<Done>,
    /// The latest rebuild from `--watch`, while it waits for a running load to end.
    pub rebuilt: Option<Rebuilt>,
    pub trials: Trials,
}

/// A message in the footer.
#[derive(Debug, PartialEq)]
pub struct Notice {
    pub tone: Tone,
    pub text: String,
    /// Keys that were typed before it appeared do not clear it, since the user cannot have read it.
    pub outlasts_typed_ahead: bool,
}

impl App {
    /// Starts loading. The results of tasks come back through `sender`, and must be given to `receive`.
    pub fn new(request: Request, sender: Sender<Message>, area: Rect, depth: ColourDepth) -> Self {
        let mut app = App {
            theme: Theme {
                background: request.theme.into(),
                depth,
            },
            request: Arc::new(request),
            workspace: None,
            tabs: Tabs::default(),
            open: None,
            visited: Vec::new(),
            history: Vec::new(),
            returning_to: None,
            details: Details::default(),
            described_row: None,
            unquoted: None,
            details_cursor: None,
            mode: Mode::Browse,
            notice: None,
            area,
            hides_library: false,
            heading_to: None,
            effects: Vec::new(),
            tasks: Tasks::new(sender),
            typed_ahead: VecDeque::new(),
            waiting_results: VecDeque::new(),
            rebuilt: None,
            trials: Trials::default(),
        };
        app.load();
        app
    }

    /// Whether any task is running.
    pub fn is_busy(&self) -> bool {
        !self.tasks.is_idle()
    }

    pub fn spelling(&self) -> Spelling<'_> {
        self.workspace
            .as_deref()
            .map(Workspace::spelling)
            .unwrap_or_default()
    }

    /// The view that the bars show as open: the one being built, or else the one on the screen.
    pub fn destination(&self) -> Option<Destination> {
        let on_screen = self.open.as_ref().map(|open| Destination {
            pane: open.tab.id(),
            view: open.view,
        });
        let is_under_way = self.tasks.is_running(TaskKind::Key);
        self.heading_to.filter(|_| is_under_way).or(on_screen)
    }

    /// The keys that the open view adds.
    pub fn bindings(&self) -> &[Binding] {
        match &self.open {
            Some(open) => &open.outline.view().bindings,
            None => &[],
        }
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice {
            tone: Tone::Plain,
            text: text.into(),
            outlasts_typed_ahead: false,
        });
    }

    pub fn complain(&mut self, text: impl ToString) {
        self.notice = Some(Notice {
            tone: Tone::Warning,
            text: text.to_string(),
            outlasts_typed_ahead: false,
        });
    }

    /// Warns that something of the user's was lost. It stays until a key that is typed after it.
    pub fn report_loss(&mut self, text: impl ToString) {
        self.notice = Some(Notice {
            tone: Tone::Warning,
            text: text.to_string(),
            outlasts_typed_ahead: true,
        });
    }

    /// Opens a prompt in the footer, with `answer` typed already.
    pub fn ask(&mut self, question: Question, text: impl Into<String>, answer: &str) {
        self.mode = Mode::Prompt(Prompt {
            question,
            text: text.into(),
            input: Input::new(answer.to_owned()),
        });
    }
}
