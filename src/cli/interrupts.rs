//! Ctrl-c while compilers run. They have process groups of their own, so passlens must stop them before it ends.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;

use super::console::print_message;
use crate::error::{Error, Result};
use crate::task::Task;

const ENDING_SIGNALS: [i32; 4] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM];

/// Does `work`. A signal cancels its task, and ends the process once the work has stopped.
///
/// Afterwards those signals are ignored, until the explorer or `end_on_signals` takes them over.
pub fn until_interrupted<T>(work: impl FnOnce(&Task) -> Result<T>) -> Result<T> {
    let mut signals = Signals::new(ENDING_SIGNALS)
        .map_err(|error| Error::new(format!("cannot catch Ctrl-c: {error}")))?;
    let handle = signals.handle();
    let task = Task::default();
    let (result, signal) = std::thread::scope(|scope| {
        let listener = scope.spawn(|| signals.forever().next().inspect(|_| task.cancel.set()));
        let result = work(&task);
        handle.close();
        (result, listener.join().ok().flatten())
    });
    if let Some(signal) = signal {
        if let Err(error) = &result {
            print_message("error", error);
        }
        // This returns only if it fails, and then the result is reported as usual.
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }
    result
}

/// Lets the signals end the process at once again.
pub fn end_on_signals() {
    let always = Arc::new(AtomicBool::new(true));
    for signal in ENDING_SIGNALS {
        // Without it, the report that follows merely runs to its end.
        let _ = signal_hook::flag::register_conditional_default(signal, always.clone());
    }
}
