//! The command line: decides between the explorer and a report, and turns the outcome into an exit status.

mod arguments;
mod earlier;
mod handouts;
mod progress;

mod report;

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::sync::Arc;

use clap::{CommandFactory, Parser};

use self::arguments::{Arguments, Asked, Job, Output};
use self::report::Report;
use crate::view::format::inert;
use crate::workspace::{Request, Watcher, Workspace};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ExitStatus {
    Done = 0,
    CheckFailed = 1,
    Unusable = 2,
}

impl From<ExitStatus> for std::process::ExitCode {
    fn from(status: ExitStatus) -> Self {
        (status as u8).into()
    }
}

pub enum Plan {
    Explore(Box<Request>),
    Done(ExitStatus),
}

pub fn parse(arguments: impl IntoIterator<Item = OsString>) -> Plan {
    let (request, job, output) =
        match Arguments::try_parse_from(arguments).and_then(Arguments::resolve) {
            Ok(Asked::BuildInputs(request, job, output)) => (request, job, output),
            Ok(Asked::Handout(handout)) => {
                let written = report::to_stdout(|out| handout.write(Arguments::command(), out));
                return Plan::Done(conclude(&Vec::from_iter(written.err()), &[]));
            }
            Err(error) => {
                // With the pipe closed there is nobody to tell.
                let _ = error.print();
                return Plan::Done(if error.use_stderr() {
                    ExitStatus::Unusable
                } else {
                    ExitStatus::Done
                });
            }
        };
    // A mistyped path is answered in the shell, where it can be corrected.
    let exists = |origin: &crate::input::Origin| origin.file().is_none_or(|path| path.exists());
    if job == Job::Overview
        && !output.is_asked_for()
        && io::stdout().is_terminal()
        && request.origins.iter().any(exists)
    {
        return Plan::Explore(request);
    }
    let request = Arc::new(*request);
    if request.watches {
        return Plan::Done(watch(&request, &job, &output));
    }
    // Each thread has its own heap. On one of the loaders, the views take the memory that the files' text has left.
    Plan::Done(rayon::scope(|_| {
        let (workspace, report) = progress::shown(|progress| {
            let workspace = Workspace::load(&request, progress);
            let report = Report::new(&workspace, &job, &output);
            (workspace, report)
        });
        let status = publish(&workspace, report, &output);
        // The process is about to end; freeing millions of rows first would only be slower.
        std::mem::forget(workspace);
        status
    }))
}

/// Prints the report again after each rebuild, until it is interrupted.
fn watch(request: &Arc<Request>, job: &Job, output: &Output) -> ExitStatus {
    let watcher = match Watcher::new(request.clone(), output.output.as_deref()) {
        Ok(watcher) => watcher,
        Err(error) => return conclude(&[error.to_string()], &[]),
    };
    let mut shown = progress::shown(|progress| Workspace::load(request, progress));
    let print =
        |workspace: &Workspace| publish(workspace, Report::new(workspace, job, output), output);
    let mut status = print(&shown);
    for rebuilt in watcher {
        if !rebuilt.is_news(&shown) {
            continue;
        }
        match rebuilt.unfinished(&shown) {
            Some(reason) => tell("waiting", &reason),
            None => {
                tell("reloaded", &rebuilt.workspace.title());
                (status, shown) = (print(&rebuilt.workspace), rebuilt.workspace);
            }
        }
    }
    status
}

fn publish(
    workspace: &Workspace,
    report: Result<Option<Report>, String>,
    output: &Output,
) -> ExitStatus {
    let (warnings, mut errors, mut failed) = (
        workspace.warnings(),
        workspace
            .errors()
            .iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>(),
        Vec::new(),
    );
    warnings.iter().for_each(|warning| tell("warning", warning));
    match report {
        Ok(Some(report)) => {
            errors.extend(report.print(workspace, output).err());
            errors.extend(report.errors);
            failed = report.failed;
        }
        Ok(None) => {}
        Err(error) => errors.push(error),
    }
    if output.strict && !warnings.is_empty() {
        failed.push("there were warnings, and --strict was given".into());
    }
    conclude(&errors, &failed)
}

fn conclude(errors: &[String], failed: &[String]) -> ExitStatus {
    failed.iter().for_each(|check| tell("failed", check));
    errors.iter().for_each(|error| tell("error", error));
    match (errors.is_empty(), failed.is_empty()) {
        (false, _) => ExitStatus::Unusable,
        (_, false) => ExitStatus::CheckFailed,
        _ => ExitStatus::Done,
    }
}

#[cfg(any(test, feature = "bench"))]
pub fn request(arguments: &[&str]) -> Option<Request> {
    match Arguments::try_parse_from(["passlens"].iter().chain(arguments))
        .and_then(Arguments::resolve)
    {
        Ok(Asked::BuildInputs(request, ..)) => Some(*request),
        _ => None,
    }
}

/// After the explorer: repeats what could not be used, now that the screen is gone.
pub fn finish(explored: io::Result<Option<Arc<Workspace>>>) -> ExitStatus {
    let errors = match explored {
        Ok(workspace) => {
            let errors = workspace
                .as_ref()
                .map(|workspace| workspace.errors().iter().map(ToString::to_string).collect())
                .unwrap_or_default();
            // Freeing a large workspace would only delay the prompt.
            std::mem::forget(workspace);
            errors
        }
        Err(error) => vec![format!("the terminal cannot be used: {error}")],
    };
    conclude(&errors, &[])
}

fn tell(level: &str, message: &str) {
    // `eprintln!` would panic on a closed pipe.
    let _ = writeln!(io::stderr(), "passlens: {level}: {}", inert(message));
}
