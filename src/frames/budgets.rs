//! The check of each root's depth against its budget, or against the stack that the program gives it.

use super::additions::AdditionKind;
use super::found::RootKind;
use super::program::FunctionId;
use super::roots::StackRoot;
use super::subject::Frames;
use crate::view::Tone;
use crate::view::format::{count, counted};

/// The bytes that a root's depth is judged by.
#[derive(Clone, Copy)]
pub struct Limit {
    pub bytes: u64,
    /// Of those, the most that the kernel keeps from the task.
    pub unused: u64,
    /// It is the stack that the program gives the root, and no budget of the user's.
    pub is_found: bool,
}

impl Limit {
    /// A task cannot have more than it is created with. For a main stack the user knows better, since a linker
    /// script often only reserves a minimum. A handler shares its stack, and so has no limit of its own.
    pub fn of(frames: &Frames, root: StackRoot) -> Option<Self> {
        let stated = root.budget.map(Limit::stated);
        let Some(found) = frames.found.get(root.function) else {
            return stated.or_else(|| Limit::of_shadow_stack(frames, root.function));
        };
        if found.kind == RootKind::Interrupt {
            return stated;
        }
        // A task with a constant size and an unknown one can be over the first, but fits only by a budget.
        let partial = found.least_constant_size().filter(|&bytes| {
            stated.is_some() || frames.depth_with_interrupts(root.function) > bytes
        });
        let Some(bytes) = found.stack_bytes.or(partial) else {
            return stated;
        };
        let unused = match found.kind {
            RootKind::Task if root.budget.is_some_and(|budget| budget < bytes) => return stated,
            RootKind::Task => frames.found.system(found).scheduler().unused,
            _ if stated.is_some() => return stated,
            _ => 0,
        };
        Some(Limit {
            bytes,
            unused,
            is_found: true,
        })
    }

    /// Whichever function the host calls, it has all of its module's shadow stack.
    fn of_shadow_stack(frames: &Frames, root: FunctionId) -> Option<Self> {
        Some(Limit {
            bytes: frames.stack_bytes(root)?,
            unused: 0,
            is_found: true,
        })
    }

    fn stated(bytes: u64) -> Self {
        Limit {
            bytes,
            unused: 0,
            is_found: false,
        }
    }
}

/// How a depth compares with a budget.
#[derive(Clone, Copy, PartialEq)]
pub enum BudgetVerdict {
    Fits,
    Over,
    /// The depth is within the budget, but is no bound.
    Unknown,
}

impl BudgetVerdict {
    /// The verdict on `root`, if it has a limit.
    pub fn of(frames: &Frames, root: StackRoot) -> Option<Self> {
        Some(Self::against(
            frames,
            root.function,
            Limit::of(frames, root)?,
        ))
    }

    fn against(frames: &Frames, root: FunctionId, limit: Limit) -> Self {
        let depth = frames
            .depth_with_interrupts(root)
            .saturating_add(limit.unused);
        let must_count_context = limit.is_found || frames.checks_stacks;
        let is_whole = !(must_count_context && frames.lacks_context(root));
        Self::new(depth, frames.is_root_bounded(root) && is_whole, limit.bytes)
    }

    fn new(depth: u64, is_bounded: bool, budget: u64) -> Self {
        if depth > budget {
            Self::Over
        } else if is_bounded {
            Self::Fits
        } else {
            Self::Unknown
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

/// A root that is not known to fit.
pub struct BudgetFailure {
    pub root: FunctionId,
    pub message: String,
}

/// The roots that fail the check which was asked for.
pub fn failures(frames: &Frames) -> Vec<BudgetFailure> {
    let mut failures = Vec::new();
    for root in frames.judged_roots() {
        if frames.checks_stacks {
            failures.extend(stack_failure(frames, root));
        } else {
            failures.extend(budget_failure(frames, root));
        }
    }
    failures
}

/// The roots that are over their limits, but fail only under `--check-stacks`.
pub fn unchecked_overflows(frames: &Frames) -> Vec<BudgetFailure> {
    // Every root of a module has its stack, though none of them is found.
    let roots = if frames.program.is_of_shadow_stack() {
        frames.roots_by_depth()
    } else {
        frames.judged_roots()
    };
    unchecked(frames, BudgetVerdict::Over, roots)
}

/// The roots that pass their budgets, although with what was found they are not known to fit.
pub fn unchecked_unknowns(frames: &Frames) -> Vec<BudgetFailure> {
    let mut roots = frames.judged_roots();
    roots.retain(|root| root.budget.is_some());
    unchecked(frames, BudgetVerdict::Unknown, roots)
}

fn unchecked(
    frames: &Frames,
    verdict: BudgetVerdict,
    mut roots: Vec<StackRoot>,
) -> Vec<BudgetFailure> {
    if frames.checks_stacks {
        return Vec::new();
    }
    roots.retain(|&root| {
        BudgetVerdict::of(frames, root) == Some(verdict) && budget_failure(frames, root).is_none()
    });
    roots
        .into_iter()
        .filter_map(|root| stack_failure(frames, root))
        .collect()
}

fn stack_failure(frames: &Frames, root: StackRoot) -> Option<BudgetFailure> {
    if let Some(limit) = Limit::of(frames, root) {
        return failure(frames, root.function, limit);
    }
    let found = frames.found.get(root.function)?;
    (found.kind != RootKind::Interrupt).then(|| BudgetFailure {
        root: root.function,
        message: format!(
            "the size of the stack of {} is not known; give it a budget",
            root_name(frames, root.function)
        ),
    })
}

/// Checks a root against its stated budget.
///
/// A budget in a form that the first release had fails only if it does so without the context and handlers that were found.
fn budget_failure(frames: &Frames, root: StackRoot) -> Option<BudgetFailure> {
    let function = root.function;
    let budget = root.budget?;
    if !frames.roots.counts_found(function) {
        let depth = frames
            .depth(function)
            .saturating_add(frames.stated_overhead(function));
        if BudgetVerdict::new(depth, frames.is_bounded(function), budget) == BudgetVerdict::Fits {
            return None;
        }
    }
    failure(frames, function, Limit::stated(budget))
}

fn failure(frames: &Frames, root: FunctionId, limit: Limit) -> Option<BudgetFailure> {
    let verdict = BudgetVerdict::against(frames, root, limit);
    let relation = match verdict {
        BudgetVerdict::Fits => return None,
        BudgetVerdict::Over => "is over",
        BudgetVerdict::Unknown => "is not known to fit",
    };
    let name = root_name(frames, root);
    let noun = if limit.is_found { "stack" } else { "budget" };
    let depth = describe_depth(frames, root);
    let mut message = format!(
        "{name} {relation} its {noun} of {}: {depth}",
        count(limit.bytes)
    );
    if verdict == BudgetVerdict::Over && frames.depth_with_interrupts(root) <= limit.bytes {
        message += &format!(", and the kernel keeps up to {}", limit.unused);
    } else if verdict == BudgetVerdict::Unknown && frames.is_root_bounded(root) {
        message += ", without what interrupts put on it; state that under `overhead`";
    }
    if verdict == BudgetVerdict::Over && handlers_without_level(frames, root).is_some() {
        message += ", if all handlers nest; state their `priorities`";
    }
    Some(BudgetFailure { root, message })
}

/// How many handlers of a main stack are assumed to nest because they have no level, if that makes a difference.
pub fn handlers_without_level(frames: &Frames, entry: FunctionId) -> Option<u64> {
    let mut without_level = 0;
    let mut nested = 0;
    for addition in frames.additions(entry) {
        if let AdditionKind::Handler { level, times, .. } = addition.kind {
            nested += times;
            if level.is_none() {
                without_level += times;
            }
        }
    }
    (nested > 1 && without_level > 0).then_some(without_level)
}

/// How many of `roots` fit, such as `7 of 8 stacks fit`. `None` unless stacks were found in the program.
pub fn describe_fits(frames: &Frames, roots: &[StackRoot]) -> Option<String> {
    let mut stacks = 0;
    let mut fitting = 0;
    for &root in roots {
        let verdict = BudgetVerdict::of(frames, root);
        let kind = frames.found.kind(root.function);
        // A task of unknown size has no verdict, and must not be forgotten here.
        if verdict.is_some() || matches!(kind, Some(RootKind::Task | RootKind::Entry)) {
            stacks += 1;
        }
        if verdict == Some(BudgetVerdict::Fits) {
            fitting += 1;
        }
    }
    (stacks > 1 && !frames.found.is_empty()).then(|| format!("{fitting} of {stacks} stacks fit"))
}

fn root_name(frames: &Frames, root: FunctionId) -> String {
    let name = frames.program.name(root).brief();
    match frames.distinguishing_program(root) {
        Some(program) => format!("{name} in {program}"),
        None => name,
    }
}

/// The depth from `root` in words, such as `at least 520 bytes`.
pub fn describe_depth(frames: &Frames, root: FunctionId) -> String {
    let mut text = counted(frames.depth_with_interrupts(root), "byte");
    if !frames.is_root_bounded(root) {
        text.insert_str(0, "at least ");
    }
    if frames.rests_on_settings(root) {
        text.push_str(", given the settings file");
    }
    text
}
