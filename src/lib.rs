//! A terminal explorer for what a compiler did to a program. The command line is the interface; see the README.

mod binary;
mod cli;
mod error;
mod frames;
mod graph;
mod id;
mod inlining;
mod input;
mod lazy;
mod llvm;
mod loading;
mod memprof;
mod settings;
mod symbols;
mod task;
mod timing;
mod tui;
mod view;
mod workspace;

#[cfg(feature = "bench")]
#[doc(hidden)]
pub mod bench {
    pub use crate::tui::driver::Explorer;
}

#[cfg(any(test, feature = "bench"))]
impl tui::driver::Explorer {
    /// Takes a command line without the program's name.
    pub fn open(arguments: &[&str], width: u16, height: u16) -> Self {
        Self::new(
            cli::request(arguments).expect("a valid command line"),
            width,
            height,
        )
    }
}

/// Runs passlens with these command-line arguments, the program's name first.
pub fn run(arguments: impl IntoIterator<Item = std::ffi::OsString>) -> std::process::ExitCode {
    match cli::parse(arguments) {
        cli::Plan::Explore(request) => cli::finish(tui::explore(*request)),
        cli::Plan::Done(status) => status,
    }
    .into()
}
