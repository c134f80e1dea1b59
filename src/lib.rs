//! A terminal explorer for what a compiler did to a program. The command line is the interface; see the README.

use std::ffi::OsString;
use std::process::ExitCode;

mod binary;
mod cli;
mod dotnet;
mod error;
mod frames;
#[cfg(feature = "fuzz")]
#[doc(hidden)]
pub mod fuzz;
mod graph;
mod id;
mod inlining;
mod input;
mod lazy;
mod llvm;
mod loading;
mod memprof;
mod record;
mod recording;
mod relay;
mod remarks;
mod settings;
mod symbols;
mod task;
mod timing;
mod tui;
mod view;
mod workspace;

/// What the benchmarks need to drive the explorer without a terminal.
#[cfg(feature = "bench")]
#[doc(hidden)]
pub mod bench {
    pub use crate::tui::driver::Explorer;
}

#[cfg(any(test, feature = "bench"))]
impl tui::driver::Explorer {
    /// Opens an explorer on a command line without the program's name.
    pub fn open(arguments: &[&str], width: u16, height: u16) -> Self {
        let request = cli::request(arguments).expect("a valid command line");
        Self::new(request, width, height)
    }
}

/// Runs passlens with these command-line arguments, the program's name first.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let arguments = Vec::from_iter(arguments);
    if let Some(status) = record::stand_in_if_called_so(&arguments) {
        return status;
    }
    let status = match cli::run(arguments) {
        cli::AfterCli::Explore(request, so_far) => {
            cli::finish_exploring(tui::explore(*request)).max(so_far)
        }
        cli::AfterCli::Exit(status) => status,
    };
    status.into()
}
