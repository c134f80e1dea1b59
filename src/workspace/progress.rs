//! How far a load has come, for another thread to show.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

#[derive(Default)]
pub struct Progress {
    done: AtomicUsize,
    total: AtomicUsize,
    doing: Mutex<String>,
}

impl Progress {
    /// Files done, files in all, and what is under way.
    pub fn now(&self) -> (usize, usize, String) {
        (
            self.done.load(Relaxed),
            self.total.load(Relaxed),
            self.doing
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .clone(),
        )
    }

    pub(super) fn expect(&self, files: usize) {
        self.total.store(files, Relaxed);
    }

    pub(super) fn finish_file(&self) {
        self.done.fetch_add(1, Relaxed);
    }

    pub(super) fn report(&self, doing: String) {
        *self.doing.lock().unwrap_or_else(PoisonError::into_inner) = doing;
    }
}
