//! Runs a program so that it can be stopped, with all that it has started.

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process, kill_process_group, test_kill_process_group};

use crate::error::{Error, Result};
use crate::task::Cancel;

/// How often a waiting thread looks whether it is to stop.
const POLL: Duration = Duration::from_millis(20);
/// A program gets this long to delete its temporary files before it is killed.
const GRACE: Duration = Duration::from_secs(1);
/// How long to wait for a group that was killed to be gone, and how often to look.
const GROUP_END_WAIT: Duration = Duration::from_millis(100);
const GROUP_END_POLL: Duration = Duration::from_millis(2);

/// A shell gives a program that a signal has ended this status plus the signal's number.
const SIGNAL_STATUS: i32 = 128;

/// Whose process group a program runs in.
#[derive(Clone, Copy, PartialEq)]
pub enum Group {
    /// One of its own, so that a signal also reaches what it starts, such as `cc1plus`.
    Own,
    /// Ours, without which it could not read from the terminal.
    Shared,
}

/// A program that has been started.
pub struct Running {
    pub child: Child,
    group: Group,
}

pub fn stop_if_asked(cancel: &Cancel) -> Result<()> {
    if cancel.is_set() {
        return Err(Error::new("stopped; what was recorded before is as it was"));
    }
    Ok(())
}

/// Runs a program to its end, or until `cancel` is set.
pub fn run(command: &mut Command, group: Group, cancel: &Cancel) -> io::Result<ExitStatus> {
    Running::start(command, group, cancel)?.wait(cancel)
}

/// The status as a shell reports it.
pub fn shell_status(status: ExitStatus) -> u8 {
    let of_signal = SIGNAL_STATUS + status.signal().unwrap_or_default();
    status.code().unwrap_or(of_signal) as u8
}

impl Running {
    pub fn start(command: &mut Command, group: Group, cancel: &Cancel) -> io::Result<Self> {
        if cancel.is_set() {
            return Err(io::ErrorKind::Interrupted.into());
        }
        if group == Group::Own {
            command.process_group(0);
        }
        let child = command.spawn()?;
        Ok(Running { child, group })
    }

    pub fn wait(self, cancel: &Cancel) -> io::Result<ExitStatus> {
        let Running { mut child, group } = self;
        let pid = Pid::from_child(&child);
        // Nothing is sent. Dropping the sender wakes the other thread at once.
        let (running, ended) = mpsc::channel::<()>();
        let status = std::thread::scope(|scope| {
            scope.spawn(move || {
                let is_running_after =
                    |wait| ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
                while !cancel.is_set() {
                    if !is_running_after(POLL) {
                        return;
                    }
                }
                send(pid, group, Signal::TERM);
                if is_running_after(GRACE) {
                    send(pid, group, Signal::KILL);
                }
            });
            let status = child.wait();
            drop(running);
            status
        });
        if cancel.is_set() && group == Group::Own {
            end_group(pid);
        }
        status
    }
}

fn send(pid: Pid, group: Group, signal: Signal) {
    // This fails only if it has ended already.
    let _ = match group {
        Group::Own => kill_process_group(pid, signal),
        Group::Shared => kill_process(pid, signal),
    };
}

/// Kills what a program that was stopped has left behind, and waits until that is gone.
fn end_group(pid: Pid) {
    send(pid, Group::Own, Signal::KILL);
    let started = Instant::now();
    // Where nobody collects orphans, as in some containers, the group never empties.
    while test_kill_process_group(pid).is_ok() && started.elapsed() < GROUP_END_WAIT {
        std::thread::sleep(GROUP_END_POLL);
    }
}
