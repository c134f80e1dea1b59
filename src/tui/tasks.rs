//! Slow work, on threads of its own, so that the explorer always draws and can always be left.

use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::message::{Done, Message, TaskId};
use crate::task::Task;

/// A task that ends sooner than this is not worth a word on the screen.
pub const NOTICED_AFTER: Duration = Duration::from_millis(100);

/// The kinds of slow work. One task of each kind runs at a time, beside those of the other kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TaskKind {
    /// What a key asked for, such as another view or a search. Later keys must act on its result, so they wait.
    Key,
    /// Loading the inputs. Meanwhile keys act on the build that is on the screen.
    Load,
    /// Putting a finished load on the screen. Keys wait for it, and cannot replace it.
    Switch,
    Export,
    /// Compiling a trial, and loading it.
    Trial,
    /// Reading the source lines of the selected row.
    Quote,
    /// Making the preview of the finder's selected hit.
    Preview,
}

/// A task that has not ended.
pub struct RunningTask {
    pub id: TaskId,
    started: Instant,
    pub task: Task,
}

impl RunningTask {
    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }
}

/// The running tasks.
pub struct Tasks {
    running: FxHashMap<TaskKind, RunningTask>,
    last_id: TaskId,
    sender: Sender<Message>,
}

impl Tasks {
    /// Each task sends its result to `sender`.
    pub fn new(sender: Sender<Message>) -> Self {
        Tasks {
            running: FxHashMap::default(),
            last_id: TaskId::default(),
            sender,
        }
    }

    /// Starts `work`, and cancels the running task of its kind: the newest request wins.
    pub fn start(&mut self, kind: TaskKind, work: impl FnOnce(&Task) -> Done + Send + 'static) {
        self.cancel(kind);
        self.last_id = self.last_id.next();
        let id = self.last_id;
        let task = Task::default();
        let running = RunningTask {
            id,
            started: Instant::now(),
            task: task.clone(),
        };
        self.running.insert(kind, running);
        let sender = self.sender.clone();
        std::thread::spawn(move || {
            let done = Box::new(work(&task));
            // The explorer may have ended meanwhile.
            let _ = sender.send(Message::Done(id, done));
        });
    }

    /// Asks the task of this kind to stop, and forgets it. Returns whether there was one.
    pub fn cancel(&mut self, kind: TaskKind) -> bool {
        let Some(running) = self.running.remove(&kind) else {
            return false;
        };
        running.task.cancel.set();
        true
    }

    /// Notes that a task has ended, and returns its kind. `None` means that it was cancelled, so its result is void.
    pub fn finish(&mut self, id: TaskId) -> Option<TaskKind> {
        let (&kind, _) = self.running.iter().find(|(_, running)| running.id == id)?;
        self.running.remove(&kind);
        Some(kind)
    }

    pub fn get(&self, kind: TaskKind) -> Option<&RunningTask> {
        self.running.get(&kind)
    }

    pub fn is_running(&self, kind: TaskKind) -> bool {
        self.running.contains_key(&kind)
    }

    /// Whether a task runs that is about to replace the view on the screen.
    pub fn is_changing_view(&self) -> bool {
        self.is_running(TaskKind::Key) || self.is_running(TaskKind::Switch)
    }

    /// How long the task has run that keys wait for. It is zero if there is none.
    pub fn keys_have_waited(&self) -> Duration {
        let running = self.get(TaskKind::Key).or(self.get(TaskKind::Switch));
        running.map_or(Duration::ZERO, RunningTask::elapsed)
    }

    pub fn is_idle(&self) -> bool {
        self.running.is_empty()
    }

    /// A way for another thread, such as the watcher's, to send the explorer messages.
    pub fn sender(&self) -> Sender<Message> {
        self.sender.clone()
    }
}
