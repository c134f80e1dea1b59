//! What decides whether the frames of two builds can be compared.

use super::stack_words;
use crate::error::{Error, Result};
use crate::frames::model::Evidence;
use crate::frames::program::Program;
use crate::frames::subject::Frames;
use crate::frames::two_stacks::is_surely_native;
use crate::view::Subject;
use crate::view::compare::Coverage;

/// What a reported size counts.
#[derive(Clone, Copy, PartialEq)]
enum SizeConvention {
    LocalsOnly,
    Gcc,
    Llvm,
}

impl SizeConvention {
    fn of(evidence: Evidence) -> Self {
        if evidence == Evidence::LocalsWarning {
            Self::LocalsOnly
        } else if evidence.is_from_gcc() {
            Self::Gcc
        } else {
            Self::Llvm
        }
    }

    /// The convention of all the sizes in `program`, if they share one.
    fn shared_by(program: &Program) -> Option<Self> {
        let mut conventions = program
            .functions
            .ids()
            .filter_map(|id| program.records_of(id).find(|record| record.bytes.is_some()))
            .map(|record| Self::of(record.evidence));
        let first = conventions.next()?;
        conventions.all(|other| other == first).then_some(first)
    }

    fn description(self) -> &'static str {
        match self {
            Self::LocalsOnly => "locals alone",
            Self::Gcc => "GCC's frames, which on x86 hold the return address",
            Self::Llvm => "LLVM's frames, which never hold the return address",
        }
    }
}

/// What to know before comparing `older` with `present`, or an error if the comparison would mislead.
pub fn caveat(older: &Frames, present: &Frames, label: &str) -> Result<Option<String>> {
    let is_shadow = present.program.is_of_shadow_stack();
    let was_shadow = older.program.is_of_shadow_stack();
    // Without a module, clang's dumps may be of either stack.
    let are_known = |frames: &Frames| {
        let mut records = frames.program.records.iter();
        frames.program.stack_kind().is_some() || frames.has_calls() || records.any(is_surely_native)
    };
    if is_shadow != was_shadow && are_known(older) && are_known(present) {
        return Err(Error::new(format!(
            "{label} measures the {}, and this build the {}; a shadow stack compares only with another",
            stack_words::noun(older),
            stack_words::noun(present)
        )));
    }
    let mut caveat = None;
    if older.has_calls() != present.has_calls() && !older.is_empty() && !present.is_empty() {
        let message = format!(
            "{label} {} and this build {}, so their depths cannot be compared",
            describe_calls(older),
            describe_calls(present)
        );
        if present.checks_budgets {
            return Err(Error::new(message));
        }
        caveat = Some(message);
    }
    if let Some(old) = SizeConvention::shared_by(&older.program)
        && let Some(new) = SizeConvention::shared_by(&present.program)
        && old != new
    {
        let message = format!(
            "{label} measures {}, and this build {}",
            old.description(),
            new.description()
        );
        if old == SizeConvention::LocalsOnly || new == SizeConvention::LocalsOnly {
            return Err(Error::new(message));
        }
        caveat.get_or_insert(message);
    }
    Ok(caveat.map(|message| message + "."))
}

fn describe_calls(frames: &Frames) -> &'static str {
    if frames.has_calls() {
        "knows the calls"
    } else {
        "knows no calls"
    }
}

/// Whether every function is listed. One that is known from warnings alone shows that only offenders may be.
pub fn coverage(frames: &Frames) -> Coverage {
    let program = &frames.program;
    let has_only_warnings = |id| {
        program
            .records_of(id)
            .all(|record| record.evidence.is_warning())
    };
    if program.definitions().any(has_only_warnings) {
        Coverage::Offenders
    } else {
        Coverage::Whole
    }
}
