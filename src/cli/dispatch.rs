//! Carries out a command line.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::sync::Arc;

use clap::CommandFactory;

use super::arguments::{self, Arguments};
use super::console::{ExitStatus, conclude, print_message, write_to_stdout};
use super::help;
use super::invocation::{Invocation, LoadCommand, ReportTopic};
use super::output::OutputOptions;
use super::progress;
use super::recording::AfterRecording;
use super::reference::ReferenceCommand;
use super::report::{PreparedReport, print_report};
use crate::error::Error;
use crate::input::Origin;
use crate::view::write;
use crate::workspace::{Request, Watcher, Workspace};

/// What is left for the caller to do, so that the command line need not know the explorer.
pub enum AfterCli {
    /// The status is that of what was done before, and counts unless the explorer's is worse.
    Explore(Box<Request>, ExitStatus),
    Exit(ExitStatus),
}

/// Does what the arguments ask for, unless that is to open the explorer. The program's name comes first.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> AfterCli {
    match arguments::parse(arguments) {
        Ok(Invocation::Load(command)) if opens_explorer(&command) => {
            AfterCli::Explore(Box::new(command.request), ExitStatus::Done)
        }
        Ok(Invocation::Load(command)) => AfterCli::Exit(report(*command)),
        Ok(Invocation::Reference(command)) => AfterCli::Exit(print_reference(&command)),
        Ok(Invocation::Record(command)) => {
            let AfterRecording { status, request } = command.run();
            match request {
                Some(request) => AfterCli::Explore(Box::new(request), status),
                None => AfterCli::Exit(status),
            }
        }
        Ok(Invocation::Try(command)) => AfterCli::Exit(command.run()),
        Err(error) => AfterCli::Exit(print_usage(&error)),
    }
}

/// What a command line without the program's name would load.
#[cfg(any(test, feature = "bench", feature = "fuzz"))]
pub fn request(arguments: &[&str]) -> Option<Request> {
    let with_name = ["passlens"].iter().chain(arguments).map(OsString::from);
    match arguments::parse(with_name) {
        Ok(Invocation::Load(command)) => Some(command.request),
        _ => None,
    }
}

/// Repeats what the explorer could not use, since its screen is gone.
pub fn finish_exploring(explored: io::Result<Option<Arc<Workspace>>>) -> ExitStatus {
    let errors = match explored {
        Ok(Some(workspace)) => {
            let errors = workspace.errors();
            // Freeing a large workspace would only delay the prompt.
            std::mem::forget(workspace);
            errors
        }
        Ok(None) => Vec::new(),
        Err(error) => vec![Error::new(format!("the terminal cannot be used: {error}"))],
    };
    conclude(&errors, &[])
}

fn opens_explorer(command: &LoadCommand) -> bool {
    // A mistyped path is answered in the shell, where it can be corrected.
    let exists = |origin: &Origin| origin.file().is_none_or(|path| path.exists());
    command.topic == ReportTopic::Overview
        && !command.output.is_asked_for()
        && io::stdout().is_terminal()
        && command.request.origins.iter().any(exists)
}

/// Prints clap's answer, which is the help, the version or a mistake.
fn print_usage(error: &clap::Error) -> ExitStatus {
    // With the pipe closed there is nobody to read it.
    let _ = error.print();
    if error.use_stderr() {
        ExitStatus::Unusable
    } else {
        ExitStatus::Done
    }
}

fn print_reference(command: &ReferenceCommand) -> ExitStatus {
    match write_to_stdout(|out| command.write(help::ordered(Arguments::command()), out)) {
        Ok(()) => ExitStatus::Done,
        Err(error) => conclude(&[error], &[]),
    }
}

fn report(command: LoadCommand) -> ExitStatus {
    let request = Arc::new(command.request);
    if request.watches {
        return report_each_rebuild(&request, &command.topic, &command.output);
    }
    // Each thread has its own heap. On one of the loaders, the views take the memory that the files' text has left.
    rayon::scope(|_| report_once(&request, &command.topic, &command.output))
}

fn report_once(request: &Arc<Request>, topic: &ReportTopic, output: &OutputOptions) -> ExitStatus {
    let (workspace, report) = progress::with_bar(|task| {
        let workspace = Workspace::load(request, task);
        let report = PreparedReport::new(&workspace, topic, output);
        (workspace, report)
    });
    let status = print_report(&workspace, report, output);
    // The process is about to end; freeing millions of rows first would only be slower.
    std::mem::forget(workspace);
    status
}

/// Prints the report, and again after each rebuild, until it is interrupted.
fn report_each_rebuild(
    request: &Arc<Request>,
    topic: &ReportTopic,
    output: &OutputOptions,
) -> ExitStatus {
    let watcher = match Watcher::new(request.clone(), output.file()) {
        Ok(watcher) => watcher,
        Err(error) => return conclude(&[error], &[]),
    };
    if output.file().is_none() || io::stdout().is_terminal() {
        // With nobody left to read the reports, there is nothing to wait for.
        write::when_output_closes(|| std::process::exit(ExitStatus::Done.code().into()));
    }
    let print = |workspace: &Workspace| {
        let report = PreparedReport::new(workspace, topic, output);
        print_report(workspace, report, output)
    };
    let mut shown = progress::with_bar(|task| Workspace::load(request, task));
    let mut status = print(&shown);
    for rebuilt in watcher {
        if !rebuilt.is_news(&shown) {
            continue;
        }
        if let Some(reason) = rebuilt.unfinished(&shown) {
            print_message("waiting", reason);
            continue;
        }
        print_message("reloaded", rebuilt.workspace.title());
        status = print(&rebuilt.workspace);
        shown = rebuilt.workspace;
    }
    status
}
