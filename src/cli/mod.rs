//! The command line: decides between the explorer and a report, and turns the outcome into an exit status.
//!
//! `arguments` parses it into an `Invocation`, and `dispatch` carries that out. A subject's subcommand is in
//! `subcommands`.

mod arguments;
mod common;
mod console;
mod dispatch;
mod help;
mod interrupts;
mod invocation;
mod older_builds;
mod output;
mod progress;
mod recording;
mod reference;
mod report;
mod subcommands;
mod trying;

#[cfg(any(test, feature = "bench", feature = "fuzz"))]
pub use dispatch::request;
pub use dispatch::{AfterCli, finish_exploring, run};
