//! What a root's stack holds besides the root's own worst path: saved context, and on the main stack the handlers.

use super::depth::Depths;
use super::found::{FoundRoot, FoundRoots, MainStack, RootKind};
use super::program::{FunctionId, Program};

/// Some bytes that are added to a root's depth.
#[derive(Clone, Copy)]
pub struct Addition {
    pub kind: AdditionKind,
    pub bytes: u64,
}

/// What an [`Addition`] is for.
#[derive(Clone, Copy, PartialEq)]
pub enum AdditionKind {
    /// What the settings add.
    Stated,
    /// What an interrupt and a switch save on a task's stack.
    SavedContext,
    /// The frame of the kernel's function that calls a task's.
    Caller(FunctionId),
    /// The worst handler of a level, or a handler of no stated level as often as it can nest.
    Handler {
        function: FunctionId,
        level: Option<i32>,
        times: u64,
    },
    /// What the processor pushes for this many handlers.
    ExceptionFrames(u64),
}

impl AdditionKind {
    /// The function whose bytes these are. The others are overhead.
    pub fn function(self) -> Option<FunctionId> {
        match self {
            AdditionKind::Caller(function) | AdditionKind::Handler { function, .. } => {
                Some(function)
            }
            _ => None,
        }
    }
}

pub fn sum(additions: &[Addition]) -> u64 {
    let bytes = additions.iter().map(|addition| addition.bytes);
    bytes.fold(0, u64::saturating_add)
}

/// What additions are worked out from.
pub struct Stacks<'s> {
    pub program: &'s Program,
    pub depths: &'s Depths,
    pub found: &'s FoundRoots,
    /// Without it, only what the settings state is added.
    pub counts_context: bool,
    pub interrupt_overhead: u64,
}

/// All that is added to the depth of `root`, in the order in which it is shown.
pub fn of(stacks: &Stacks, root: FunctionId) -> Vec<Addition> {
    let mut additions = Vec::new();
    let own_overhead = stacks.found.overheads.get(&root).copied();
    if stacks.counts_context
        && let Some(found) = stacks.found.get(root)
    {
        match (found.kind, &stacks.found.system(found).main_stack) {
            (RootKind::Task, _) => additions = of_task(stacks, found),
            (RootKind::Entry, Some(main)) => additions = nested(stacks, main),
            _ => {}
        }
    }
    if own_overhead.is_some() {
        additions.retain(|addition| addition.kind != AdditionKind::SavedContext);
    }
    // `interrupt_overhead` is the user's figure for the same thing, so only what it has more counts.
    let for_interrupts = additions
        .iter()
        .filter(|addition| !matches!(addition.kind, AdditionKind::Caller(_)));
    let covered = sum(&for_interrupts.copied().collect::<Vec<_>>());
    let bytes = own_overhead.unwrap_or(stacks.interrupt_overhead.saturating_sub(covered));
    additions.push(Addition {
        kind: AdditionKind::Stated,
        bytes,
    });
    additions.retain(|addition| {
        addition.bytes > 0 || matches!(addition.kind, AdditionKind::Handler { .. })
    });
    additions
}

fn of_task(stacks: &Stacks, task: &FoundRoot) -> Vec<Addition> {
    let system = stacks.found.system(task);
    let mut additions = Vec::new();
    if let Some(caller) = system.runs_under {
        additions.push(Addition {
            kind: AdditionKind::Caller(caller),
            bytes: stacks.program.functions[caller].cost(),
        });
    }
    if let Some(bytes) = system.scheduler().context {
        let kind = AdditionKind::SavedContext;
        additions.push(Addition { kind, bytes });
    }
    additions
}

/// The handlers that can be on the main stack at once, and the frames that the processor pushes for them.
fn nested(stacks: &Stacks, main: &MainStack) -> Vec<Addition> {
    let handler = |function: FunctionId, level: Option<i32>, times: u64| {
        let overhead = stacks.found.overheads.get(&function).copied().unwrap_or(0);
        Addition {
            kind: AdditionKind::Handler {
                function,
                level,
                times,
            },
            bytes: stacks
                .depths
                .bytes(function)
                .saturating_add(overhead)
                .saturating_mul(times),
        }
    };
    let mut additions = Vec::new();
    let mut count = 0;
    // On Cortex-M a higher number is a lower priority, which is interrupted by those that follow.
    for (&level, functions) in stacks.found.levels.iter().rev() {
        let own = functions
            .iter()
            .filter(|function| main.handlers.contains_key(function));
        let candidates = own.map(|&function| handler(function, Some(level), 1));
        if let Some(worst) = candidates.max_by_key(|addition| addition.bytes) {
            additions.push(worst);
            count += 1;
        }
    }
    let has_level = |function| {
        stacks
            .found
            .levels
            .values()
            .flatten()
            .any(|&id| id == function)
    };
    let others = main
        .handlers
        .iter()
        .filter(|&(&function, _)| !has_level(function));
    if main.never_nest {
        let candidates = others.map(|(&function, _)| handler(function, None, 1));
        if let Some(worst) = candidates.max_by_key(|addition| addition.bytes) {
            additions.push(worst);
            count += 1;
        }
    } else {
        for (&function, &times) in others {
            additions.push(handler(function, None, times));
            count += times;
        }
    }
    if count > 0 {
        additions.push(Addition {
            kind: AdditionKind::ExceptionFrames(count),
            bytes: count * main.frame_bytes,
        });
    }
    additions
}
