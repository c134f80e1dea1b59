//! A progress bar on standard error, for a load that takes long enough to wonder.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::task::{ProgressState, Task};
use crate::view::format::inert;

const PATIENCE: Duration = Duration::from_millis(300);
const TICK: Duration = Duration::from_millis(100);

/// indicatif draws nothing where standard error is no terminal.
pub fn shown<T>(work: impl FnOnce(&Task) -> T) -> T {
    let (progress, (running, ended)) = (&Task::default(), mpsc::channel::<()>());
    let draw = move || {
        let style =
            ProgressStyle::with_template("{spinner} {bar:24} {pos}/{len} files  {wide_msg}");
        let (mut bar, mut wait) = (None, PATIENCE);
        while ended.recv_timeout(std::mem::replace(&mut wait, TICK))
            == Err(RecvTimeoutError::Timeout)
        {
            let ProgressState {
                done,
                total,
                activity: doing,
            } = progress.progress.now();
            let bar = bar.get_or_insert_with(|| {
                style
                    .iter()
                    .cloned()
                    .fold(ProgressBar::no_length(), ProgressBar::with_style)
            });
            bar.update(|state| {
                state.set_len(total as u64);
                state.set_pos(done as u64);
            });
            bar.set_message(inert(&doing).into_owned());
        }
        bar.iter().for_each(ProgressBar::finish_and_clear);
    };
    std::thread::scope(|scope| {
        scope.spawn(draw);
        let result = work(progress);
        drop(running);
        result
    })
}
