//! A value that is worked out on first use, without the deadlock that `OnceLock` risks beside rayon.
//!
//! A rayon thread that waits for its own parallel work takes other jobs meanwhile. If it is filling a `OnceLock` and
//! one of those jobs asks for the same value, it waits for itself for ever. Clippy therefore refuses `OnceLock`
//! outside this file.

#![expect(clippy::disallowed_types, reason = "this is the safe wrapper")]

use std::sync::{Mutex, OnceLock};

/// A cell that is filled on first use, from any thread.
#[derive(Debug)]
pub struct Lazy<T> {
    value: OnceLock<T>,
    /// Held while a thread from outside rayon's pool works the value out.
    outsider_at_work: Mutex<()>,
}

impl<T> Lazy<T> {
    pub const fn new() -> Self {
        Lazy {
            value: OnceLock::new(),
            outsider_at_work: Mutex::new(()),
        }
    }

    /// The value, if it has been worked out.
    pub fn get(&self) -> Option<&T> {
        self.value.get()
    }

    /// The value, which `make` may work out in parallel.
    ///
    /// A rayon thread never waits here: if the cell is still empty it calls `make` itself, and the first result
    /// stands. So ask for a costly value once before starting parallel work that reads it.
    pub fn get_or_init(&self, make: impl FnOnce() -> T) -> &T {
        if let Some(value) = self.get() {
            return value;
        }
        let is_outsider = rayon::current_thread_index().is_none();
        let _turn = is_outsider.then(|| self.outsider_at_work.lock());
        if let Some(value) = self.get() {
            return value;
        }
        let value = make();
        self.value.get_or_init(|| value)
    }

    /// The value, for a `make` that starts no parallel work, not even through another cell. It is called once, and
    /// every other thread waits for it.
    pub fn get_or_init_serially(&self, make: impl FnOnce() -> T) -> &T {
        self.value.get_or_init(make)
    }
}

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Lazy::new()
    }
}

impl<T> From<T> for Lazy<T> {
    fn from(value: T) -> Self {
        Lazy {
            value: OnceLock::from(value),
            outsider_at_work: Mutex::new(()),
        }
    }
}

impl<T: Clone> Clone for Lazy<T> {
    fn clone(&self) -> Self {
        self.get().cloned().map_or_else(Lazy::new, Lazy::from)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use rayon::prelude::*;

    use super::*;

    #[test]
    fn parallel_work_may_ask_for_a_value_that_is_made_in_parallel() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(16).build();
        pool.unwrap().install(|| {
            for _ in 0..300 {
                let cell = Lazy::new();
                let sum = |_| *cell.get_or_init(|| (0..2000u64).into_par_iter().sum::<u64>());
                assert!((0..64).into_par_iter().map(sum).all(|it| it == 1_999_000));
            }
        });
    }

    #[test]
    fn a_rayon_thread_that_is_filling_the_cell_does_not_wait_for_itself() {
        let cell = Lazy::new();
        let value = rayon::scope(|_| *cell.get_or_init(|| *cell.get_or_init(|| 1) + 1));
        assert_eq!(value, 1);
    }

    #[test]
    fn threads_outside_the_pool_share_one_result() {
        let cell = Lazy::new();
        let calls = AtomicUsize::new(0);
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| cell.get_or_init(|| calls.fetch_add(1, Ordering::Relaxed)));
            }
        });
        assert_eq!(calls.into_inner(), 1);
    }
}
