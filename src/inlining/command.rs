//! What the keys of the Inlines pane do.

use std::path::PathBuf;

use super::call_key::CallKey;
use super::inlines::Inlines;
use super::replay::coreclr::MethodPlan;
use super::replay::flip::Flip;
use crate::error::{Error, Result};
use crate::view::{Outcome, SubjectCommand};

/// A command of the Inlines pane.
pub enum InlinesCommand {
    /// Force or block a call.
    Set(Flip),
    /// Have CoreCLR collect data for an inline.
    Target(CallKey),
    /// Keep a CoreCLR method's inlines in breadth-first order, up to this one.
    Step(CallKey),
    /// Show or hide the calls whose callee has no definition.
    ShowUnavailable(bool),
    /// Show or hide the trees of functions that are in no output.
    ShowEliminated(bool),
    /// Note that the plan has been written to this file.
    Exported(PathBuf),
}

impl SubjectCommand for InlinesCommand {
    type Subject = Inlines;

    fn apply(&self, inlines: &Inlines) -> Result<Outcome<Inlines>> {
        let forest = &inlines.forest;
        let mut next = inlines.clone();
        let message = match self {
            InlinesCommand::Set(flip) => {
                let warnings = next.plan.apply(forest, flip)?;
                let not = if flip.inline { "" } else { "not " };
                let done = format!("{} will {not}be inlined here.", flip.call.name().brief());
                finish_edit(&mut next, done, warnings)
            }
            InlinesCommand::Target(call) => {
                let warnings = next.plan.target(forest, &call.require(forest)?)?;
                let done = format!("Data will be collected for {}.", call.name().brief());
                finish_edit(&mut next, done, warnings)
            }
            InlinesCommand::Step(call) => step_to(&mut next, call)?,
            InlinesCommand::ShowUnavailable(is_shown) => {
                next.options.unavailable = *is_shown;
                let state = if *is_shown { "shown" } else { "hidden" };
                format!("Calls without a definition are {state}.")
            }
            InlinesCommand::ShowEliminated(is_shown) => {
                next.options.eliminated = *is_shown;
                let state = if *is_shown { "shown" } else { "hidden" };
                format!("The trees of functions that are in no output are {state}.")
            }
            InlinesCommand::Exported(path) => {
                next.has_unexported_flips = false;
                let file = path.display().to_string();
                format!(
                    "Wrote {file}. {}",
                    next.plan.invocation(forest, Some(path)).instruction()
                )
            }
        };
        Ok(Outcome::setting(next).saying(message))
    }

    fn supersedes(&self, older: &Self) -> bool {
        use InlinesCommand::{Exported, Set, ShowEliminated, ShowUnavailable, Step, Target};
        match (self, older) {
            (Set(flip), Set(older)) => flip.call == older.call,
            (Target(call), Target(older)) | (Step(call), Step(older) | Target(older)) => {
                call.has_caller_of(older)
            }
            (Step(call), Set(older)) => call.has_caller_of(&older.call),
            (ShowUnavailable(_), ShowUnavailable(_))
            | (ShowEliminated(_), ShowEliminated(_))
            | (Exported(_), Exported(_)) => true,
            _ => false,
        }
    }
}

/// Plans the step that ends at `call`, and returns the message for the user.
fn step_to(inlines: &mut Inlines, call: &CallKey) -> Result<String> {
    let forest = &*inlines.forest;
    let path = call.require(forest)?;
    let whole = MethodPlan::of_dump(forest, path.root);
    let order = whole.breadth_first();
    let step = match order.iter().position(|other| **other == path) {
        Some(index) if forest.unit(&path).is_coreclr() => index + 1,
        _ => {
            return Err(Error::new(format!(
                "a step ends at a successful CoreCLR inline, which {} is not",
                call.describe()
            )));
        }
    };
    let warnings = inlines.plan.coreclr.step(forest, path.root, step)?;
    let done = format!(
        "Step {step}: data will be collected for {}.",
        call.name().brief()
    );
    Ok(finish_edit(inlines, done, warnings))
}

/// Notes that the plan has changed, and returns the whole message for the user.
fn finish_edit(inlines: &mut Inlines, done: String, warnings: Vec<String>) -> String {
    inlines.has_unexported_flips = !inlines.plan.is_empty();
    let mut sentences = vec![done];
    if warnings.is_empty() && inlines.has_unexported_flips {
        sentences.push("T tries it, and x exports the replay file.".into());
    }
    sentences.extend(warnings);
    sentences.join(" ")
}
