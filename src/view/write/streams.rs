//! The process's standard output and standard error, as files.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd};
use std::path::Path;

use filedescriptor::{poll, pollfd};

use crate::input::FileIdentity;

/// The identities of the files that standard output and standard error lead to.
pub fn standard_streams() -> Vec<FileIdentity> {
    let streams = [identity(io::stdout()), identity(io::stderr())];
    streams.into_iter().flatten().collect()
}

/// Whether `path` leads where standard output does, as `/dev/stdout` always does.
pub fn is_standard_output(path: &Path) -> bool {
    FileIdentity::of(path).is_some_and(|file| identity(io::stdout()) == Some(file))
}

pub fn is_standard_error(path: &Path) -> bool {
    FileIdentity::of(path).is_some_and(|file| identity(io::stderr()) == Some(file))
}

fn identity(stream: impl AsFd) -> Option<FileIdentity> {
    let file = File::from(stream.as_fd().try_clone_to_owned().ok()?);
    Some(FileIdentity::from(&file.metadata().ok()?))
}

/// Calls `react` on a thread of its own once the terminal or the pipe behind standard output has gone away.
///
/// No signal says so where a wrapper has trapped it.
pub fn when_output_closes(react: impl FnOnce() + Send + 'static) {
    std::thread::spawn(move || {
        // A hang-up is reported although no event is asked for.
        let mut watched = [pollfd {
            fd: io::stdout().as_raw_fd(),
            events: 0,
            revents: 0,
        }];
        loop {
            match poll(&mut watched, None) {
                Ok(ready) if ready > 0 => return react(),
                Err(filedescriptor::Error::Poll(error) | filedescriptor::Error::Io(error))
                    if error.kind() == io::ErrorKind::Interrupted => {}
                _ => return,
            }
        }
    });
}
