//! What the shell gets: standard output, messages on standard error, and the exit status.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use crate::error::{Error, Result};
use crate::view::format::inert;

/// Standard output is written in pieces of this size, which is what a pipe holds on Linux.
const BUFFER_SIZE: usize = 1 << 16;

/// How a run ended, the best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ExitStatus {
    Done,
    /// A check that was asked for did not pass.
    CheckFailed,
    /// The usage was wrong, or a named input cannot be used.
    Unusable,
    /// The build that `record` ran has failed with this status.
    OfBuild(u8),
}

impl ExitStatus {
    /// The numbers are part of the command-line contract.
    pub fn code(self) -> u8 {
        match self {
            ExitStatus::Done => 0,
            ExitStatus::CheckFailed => 1,
            ExitStatus::Unusable => 2,
            ExitStatus::OfBuild(code) => code,
        }
    }
}

impl From<ExitStatus> for ExitCode {
    fn from(status: ExitStatus) -> Self {
        status.code().into()
    }
}

/// Lets `write` write to standard output. A closed pipe is a quiet success.
pub fn write_to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_SIZE, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Prints a line such as `passlens: warning: ...` on standard error.
pub fn print_message(level: &str, message: impl Display) {
    let message = message.to_string();
    // `eprintln!` would panic on a closed pipe.
    let _ = writeln!(io::stderr(), "passlens: {level}: {}", inert(&message));
}

/// Prints what went wrong, and returns the status for the worst of it.
pub fn conclude(errors: &[Error], failed_checks: &[String]) -> ExitStatus {
    for check in failed_checks {
        print_message("failed", check);
    }
    for error in errors {
        print_message("error", error);
    }
    if !errors.is_empty() {
        ExitStatus::Unusable
    } else if !failed_checks.is_empty() {
        ExitStatus::CheckFailed
    } else {
        ExitStatus::Done
    }
}
