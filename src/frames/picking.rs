//! The commands by which the user picks the targets of calls in the explorer, and the saving of those picks.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::{Arc, Weak};

use super::budgets::describe_fits;
use super::subject::{Frames, Picks};
use super::unstated::Unstated;
use crate::error::{Error, Result};
use crate::settings::{Document, Settings};
use crate::view::format::counted;
use crate::view::{Command, Outcome, SubjectCommand, write};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A command that changes which targets count. `function` is a key of `indirect_calls`.
pub enum PickCommand {
    Add {
        function: String,
        targets: Vec<String>,
    },
    Remove {
        function: String,
        targets: Vec<String>,
    },
    /// States that the function's pointers are never called.
    NoTargets { function: String },
    /// Returns to what the file says.
    Undo { function: String },
    /// The picks are in the file, which now holds `settings`.
    Saved {
        settings: Box<Settings>,
        of_load: Weak<Unstated>,
    },
    /// It only says why a key does nothing here.
    Refuse(String),
}

impl SubjectCommand for PickCommand {
    type Subject = Frames;

    fn apply(&self, frames: &Frames) -> Result<Outcome<Frames>> {
        let mut picks = frames.picks.clone();
        match self {
            PickCommand::Add { function, targets } => {
                let change = picks.changes.entry(function.clone()).or_default();
                change.removed.retain(|name| !targets.contains(name));
                change.added.extend(targets.iter().cloned());
                change.may_be_empty = false;
            }
            PickCommand::Remove { function, targets } => {
                let change = picks.changes.entry(function.clone()).or_default();
                change.added.retain(|name| !targets.contains(name));
                change.removed.extend(targets.iter().cloned());
            }
            PickCommand::NoTargets { function } => {
                let change = picks.changes.entry(function.clone()).or_default();
                let stated = picks.saved.indirect_calls.get(function);
                change.removed.extend(stated.into_iter().flatten().cloned());
                change.added.clear();
                change.may_be_empty = true;
            }
            PickCommand::Undo { function } => {
                picks.changes.remove(function);
            }
            PickCommand::Saved { settings, of_load } => {
                picks.changes.clear();
                // After a reload the file has been read again, and may say more than was saved.
                if Weak::ptr_eq(of_load, &Arc::downgrade(&frames.unstated)) {
                    picks.saved = Arc::new(Settings::clone(settings));
                }
                let path = settings.file.path.as_deref().unwrap_or(Path::new(""));
                let message = format!("Saved to {}.", path.display());
                return Ok(Outcome::setting(frames.with_picks(picks)).saying(message));
            }
            PickCommand::Refuse(reason) => return Err(Error::new(reason)),
        }
        let saved = picks.saved.clone();
        picks.changes.retain(|function, change| {
            let stated = saved.indirect_calls.get(function);
            change.applied_to(stated).as_ref() != stated
        });
        let next = frames.with_picks(picks);
        let message = describe_bounds(&next);
        Ok(Outcome::setting(next).saying(message + "."))
    }
}

/// How many roots are bounded, in words.
pub fn describe_bounds(frames: &Frames) -> String {
    let roots = frames.roots_by_depth();
    let bounded = roots
        .iter()
        .filter(|root| frames.is_root_bounded(root.function));
    let bounds = format!(
        "{} of {} bounded",
        bounded.count(),
        counted(roots.len(), "root")
    );
    match describe_fits(frames, &roots) {
        Some(fits) => format!("{fits} · {bounds}"),
        None => bounds,
    }
}

/// Writes the picks into the settings file as it is now, and returns the command that tells Frames so.
pub fn save(frames: &Frames) -> Result<Command> {
    let Picks { saved, changes } = &frames.picks;
    if changes.is_empty() {
        return Err(Error::new(
            "Nothing has been picked, so there is nothing to save.",
        ));
    }
    let Some(path) = &saved.file.path else {
        return Err(Error::new("The demo has no settings file to save to."));
    };
    let failed = |reason: &dyn std::fmt::Display| {
        Error::new(format!("{} was left as it is: {reason}", path.display()))
    };
    if path.exists() && !path.is_file() {
        return Err(failed(&"it is no ordinary file"));
    }
    let old = match std::fs::read_to_string(path) {
        Ok(text) => text,
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        Err(error) if error.kind() == ErrorKind::InvalidData => {
            return Err(failed(&"it is not in UTF-8"));
        }
        Err(error) => return Err(failed(&error)),
    };
    let text = old.trim_start_matches(BYTE_ORDER_MARK);
    let mark = &old[..old.len() - text.len()];
    let mut document = Document::new(text);
    for (function, change) in changes {
        document
            .change_targets(function, change)
            .map_err(|error| failed(&error))?;
    }
    let mut settings = document.settings().map_err(|error| failed(&error))?;
    settings.file.path = Some(path.clone());
    let text = document.into_text();
    write::atomically(path, |out| write!(out, "{mark}{text}"))
        .map_err(|error| Error::new(format!("cannot write {}: {error}", path.display())))?;
    Ok(Command::new(PickCommand::Saved {
        settings: Box::new(settings),
        of_load: Arc::downgrade(&frames.unstated),
    }))
}
