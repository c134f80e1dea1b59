//! Adds reports to one build from many threads. A thread that finds the build busy leaves its reports to the one that
//! has it, and reads on.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::build::Build;
use super::report::Report;
use crate::input::{Input, Limits, Origin};

struct Waiting(Vec<Report>, String, Option<(Origin, Limits)>);

pub struct Collector {
    build: Mutex<Build>,
    waiting: Mutex<Vec<Waiting>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn drain(waiting: &Mutex<Vec<Waiting>>, build: &mut Build) {
    for Waiting(reports, path, origin) in std::iter::from_fn(|| lock(waiting).pop()) {
        build.add(&reports, &path, origin);
    }
}

impl Collector {
    pub fn new(raw_names: bool) -> Self {
        Collector {
            build: Mutex::new(Build::new(raw_names)),
            waiting: Mutex::default(),
        }
    }

    /// `origin` is given where the input is a whole file.
    pub fn add(&self, reports: Vec<Report>, input: &Input, origin: Option<&Origin>) {
        let mut waiting = lock(&self.waiting);
        waiting.push(Waiting(
            reports,
            input.path.into(),
            origin.map(|origin| (origin.clone(), input.limits)),
        ));
        // Without a bound, readers that outrun the adding would fill the memory.
        let is_full = waiting.len() > rayon::current_num_threads();
        drop(waiting);
        if let Some(mut build) = if is_full {
            Some(lock(&self.build))
        } else {
            self.build.try_lock().ok()
        } {
            drain(&self.waiting, &mut build);
        }
    }

    pub fn finish(self) -> Build {
        let mut build = self
            .build
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        drain(&self.waiting, &mut build);
        build
    }
}
