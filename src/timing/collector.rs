//! The adding up of reports that arrive from many threads.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::build_times::{BuildTimes, InputReports};
use super::tree::HeaderPaths;

/// A build that many threads add reports to.
///
/// A thread that finds the build busy leaves its reports to the one that has it, and reads on.
pub struct ReportCollector {
    build: Mutex<BuildTimes>,
    waiting: Mutex<Vec<InputReports>>,
}

impl ReportCollector {
    pub fn new(header_paths: HeaderPaths) -> Self {
        ReportCollector {
            build: Mutex::new(BuildTimes::new(header_paths)),
            waiting: Mutex::default(),
        }
    }

    pub fn add(&self, input: InputReports) {
        let waiting_count = {
            let mut waiting = lock(&self.waiting);
            waiting.push(input);
            waiting.len()
        };
        // Without a bound, readers that outrun the adding would fill the memory.
        if waiting_count > rayon::current_num_threads() {
            add_waiting(&self.waiting, &mut lock(&self.build));
        } else if let Ok(mut build) = self.build.try_lock() {
            add_waiting(&self.waiting, &mut build);
        }
    }

    pub fn finish(self) -> BuildTimes {
        let mut build = self
            .build
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        add_waiting(&self.waiting, &mut build);
        build
    }
}

fn add_waiting(waiting: &Mutex<Vec<InputReports>>, build: &mut BuildTimes) {
    loop {
        // The queue is unlocked again at the end of this statement, so that others can add to it meanwhile.
        let Some(input) = lock(waiting).pop() else {
            return;
        };
        build.add_input(&input);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
