//! The check of each root's depth against its budget.

use super::program::FunctionId;
use super::roots::StackRoot;
use super::subject::Frames;
use crate::view::Tone;
use crate::view::format::{count, counted};

/// How a depth compares with a budget.
#[derive(Clone, Copy)]
pub enum BudgetVerdict {
    Fits,
    Over,
    /// The depth is within the budget, but is no bound.
    Unknown,
}

impl BudgetVerdict {
    /// The verdict on `root`, if it has a budget.
    pub fn of(frames: &Frames, root: StackRoot) -> Option<Self> {
        let budget = root.budget?;
        if frames.depth_with_interrupts(root.function) > budget {
            Some(Self::Over)
        } else if frames.is_bounded(root.function) {
            Some(Self::Fits)
        } else {
            Some(Self::Unknown)
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Fits => "fits",
            Self::Over => "over",
            Self::Unknown => "unknown",
        }
    }

    pub fn tone(self) -> Tone {
        match self {
            Self::Fits => Tone::Good,
            Self::Over => Tone::Bad,
            Self::Unknown => Tone::Warning,
        }
    }
}

/// A root that is not known to fit its budget.
pub struct BudgetFailure {
    pub root: FunctionId,
    pub message: String,
}

pub fn failures(frames: &Frames) -> Vec<BudgetFailure> {
    frames
        .roots
        .list
        .iter()
        .filter_map(|&root| failure(frames, root))
        .collect()
}

fn failure(frames: &Frames, root: StackRoot) -> Option<BudgetFailure> {
    let relation = match BudgetVerdict::of(frames, root)? {
        BudgetVerdict::Fits => return None,
        BudgetVerdict::Over => "is over",
        BudgetVerdict::Unknown => "is not known to fit",
    };
    let mut name = frames.program.name(root.function).brief();
    if let Some(program) = frames.distinguishing_program(root.function) {
        name += &format!(" in {program}");
    }
    let budget = count(root.budget?);
    let depth = describe_depth(frames, root.function);
    Some(BudgetFailure {
        root: root.function,
        message: format!("{name} {relation} its budget of {budget}: {depth}"),
    })
}

/// The depth from `root` in words, such as `at least 520 bytes`.
pub fn describe_depth(frames: &Frames, root: FunctionId) -> String {
    let mut text = counted(frames.depth_with_interrupts(root), "byte");
    if !frames.is_bounded(root) {
        text.insert_str(0, "at least ");
    }
    if frames.rests_on_settings(root) {
        text.push_str(", given the settings file");
    }
    text
}
