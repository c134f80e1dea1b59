//! What slow work shares with the thread that waits for it: a way to stop it, and a way to see how far it has come.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A flag that asks slow work to stop. Work that was stopped returns an incomplete result, which must be dropped.
#[derive(Clone, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn set(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// How far slow work has come. The work writes it, and another thread shows it.
#[derive(Clone, Default)]
pub struct Progress(Arc<Mutex<ProgressState>>);

/// The progress at one moment.
#[derive(Clone, Default)]
pub struct ProgressState {
    pub done: usize,
    /// The number of steps, such as files, in all. It is 0 while that is not known.
    pub total: usize,
    /// What is under way, in a few words.
    pub activity: String,
}

impl Progress {
    pub fn now(&self) -> ProgressState {
        self.lock().clone()
    }

    pub fn set_total(&self, steps: usize) {
        self.lock().total = steps;
    }

    pub fn finish_step(&self) {
        self.lock().done += 1;
    }

    pub fn set_activity(&self, activity: impl Into<String>) {
        self.lock().activity = activity.into();
    }

    fn lock(&self) -> MutexGuard<'_, ProgressState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The handle that one piece of slow work is given.
#[derive(Clone, Default)]
pub struct Task {
    pub cancel: Cancel,
    pub progress: Progress,
}
