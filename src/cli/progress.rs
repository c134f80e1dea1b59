//! A progress bar on standard error, for work that takes long enough to wonder.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::task::Task;
use crate::view::format::inert;

/// Work that ends within this time shows no bar.
const DELAY: Duration = Duration::from_millis(300);

/// The time between two drawings of the bar.
const TICK: Duration = Duration::from_millis(100);

const TEMPLATE: &str = "{spinner} {bar:24} {pos}/{len} {prefix}  {wide_msg}";

/// Does `work`, which reads files, with a bar.
pub fn with_bar<T>(work: impl FnOnce(&Task) -> T) -> T {
    let task = &Task::default();
    shown(task, "files", || work(task))
}

/// Does `work` while another thread draws the progress of its `task`, whose steps are `things`.
///
/// indicatif draws nothing where standard error is no terminal.
pub fn shown<T>(task: &Task, things: &'static str, work: impl FnOnce() -> T) -> T {
    // Nothing is sent. Dropping the sender wakes the drawing thread at once.
    let (running, ended) = mpsc::channel();
    std::thread::scope(|scope| {
        scope.spawn(move || draw_until_ended(task, things, &ended));
        let result = work();
        drop(running);
        result
    })
}

fn draw_until_ended(task: &Task, things: &'static str, ended: &Receiver<()>) {
    let is_running_after = |wait| ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
    if !is_running_after(DELAY) {
        return;
    }
    let bar = ProgressBar::no_length().with_prefix(things);
    if let Ok(style) = ProgressStyle::with_template(TEMPLATE) {
        bar.set_style(style);
    }
    draw(&bar, task);
    while is_running_after(TICK) {
        draw(&bar, task);
    }
    bar.finish_and_clear();
}

fn draw(bar: &ProgressBar, task: &Task) {
    let progress = task.progress.now();
    bar.update(|state| {
        state.set_len(progress.total as u64);
        state.set_pos(progress.done as u64);
    });
    bar.set_message(inert(&progress.activity).into_owned());
}
