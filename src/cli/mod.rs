//! The command line: decides between the explorer and a report, and turns the outcome into an exit status.

mod arguments;
mod flags;
mod replay;
mod report;

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::sync::Arc;

use clap::Parser;

use self::arguments::{Arguments, Job};
use crate::view::format::inert;
use crate::workspace::{Request, Workspace};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Done = 0,
    CheckFailed = 1,
    Unusable = 2,
}

impl From<Status> for std::process::ExitCode {
    fn from(status: Status) -> Self {
        (status as u8).into()
    }
}

pub enum Plan {
    Explore(Box<Request>),
    Done(Status),
}

pub fn parse(arguments: impl IntoIterator<Item = OsString>) -> Plan {
    let (request, job, output) = match Arguments::try_parse_from(arguments).and_then(Arguments::resolve) {
        Ok(resolved) => resolved,
        Err(error) => {
            // With the pipe closed there is nobody to tell.
            let _ = error.print();
            return Plan::Done(if error.use_stderr() { Status::Unusable } else { Status::Done });
        }
    };
    if let Job::Print(text) = job {
        let _ = writeln!(io::stdout(), "{text}");
        return Plan::Done(Status::Done);
    }
    // A mistyped path is answered in the shell, where it can be corrected.
    let exists = |origin: &crate::input::Origin| origin.file().is_none_or(|path| path.exists());
    if job == Job::Overview
        && !output.is_asked_for()
        && io::stdout().is_terminal()
        && request.origins.iter().any(exists)
    {
        return Plan::Explore(Box::new(request));
    }
    // Each thread has its own heap. On one of the loaders, the views take the memory that the files' text has left.
    Plan::Done(rayon::scope(|_| report::run(Arc::new(request), &job, &output)))
}

#[cfg(any(test, feature = "bench"))]
pub fn request(arguments: &[&str]) -> Result<Request, clap::Error> {
    Ok(Arguments::try_parse_from(["passlens"].iter().chain(arguments))?.resolve()?.0)
}

/// After the explorer: repeats what could not be used, now that the screen is gone.
pub fn finish(explored: io::Result<Option<Arc<Workspace>>>) -> Status {
    let errors = match explored {
        Ok(workspace) => {
            let errors = workspace.as_ref().map(|workspace| workspace.errors()).unwrap_or_default();
            // Freeing a large workspace would only delay the prompt.
            std::mem::forget(workspace);
            errors
        }
        Err(error) => vec![format!("the terminal cannot be used: {error}")],
    };
    errors.iter().for_each(|error| tell("error", error));
    if errors.is_empty() { Status::Done } else { Status::Unusable }
}

fn tell(level: &str, message: &str) {
    // `eprintln!` would panic on a closed pipe.
    let _ = writeln!(io::stderr(), "passlens: {level}: {}", inert(message));
}
