//! The command line: decides between the explorer and a report, and turns the outcome into an exit status.
//!
//! `arguments` parses it into an `Invocation`, and `dispatch` carries that out. A subject's subcommand is in
//! `subcommands`.

mod arguments;
mod common;
mod console;
mod dispatch;
mod invocation;
mod older_builds;
mod output;
mod progress;
mod reference;
mod report;
mod subcommands;

#[cfg(any(test, feature = "bench"))]
pub use dispatch::request;
pub use dispatch::{AfterCli, finish_exploring, run};
