//! What the walk of one function hands on: its results, and what the walks of other functions need.

use std::cmp::Reverse;

use super::machine::Machine;
use super::ops::{Register, Registers};
use super::results::{Call, FunctionCode, GapKind};
use crate::binary::functions::ObjectFunctionId;
use crate::id::IdVec;

/// Whether a function comes back to its caller.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Returns {
    Never,
    #[default]
    Maybe,
    /// A path was seen that does.
    Yes,
}

/// What the callers of a function need to know of it. The default is what the calling convention promises.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Summary {
    pub returns: Returns,
    /// The registers that it keeps although it need not.
    pub keeps: Registers,
    /// It makes sense only within its caller, as a helper that saves registers does. Callers follow its code.
    pub is_helper: bool,
    /// The bytes of its caller's that it takes off the stack as it returns.
    pub pops: u16,
}

impl Summary {
    pub const NEVER_RETURNS: Summary = Summary {
        returns: Returns::Never,
        keeps: Registers(0),
        is_helper: false,
        pops: 0,
    };
}

/// What is known of each function so far.
pub type Summaries = IdVec<ObjectFunctionId, Summary>;

/// What a walk took for granted about a function that it calls.
#[derive(Clone, Copy)]
pub struct Assumption {
    pub callee: ObjectFunctionId,
    pub summary: Summary,
}

/// Where the pointer of an open call comes from. The whole program may tell more of it than the function does.
#[derive(Clone, Copy, PartialEq)]
pub enum PointerSource {
    /// The function was passed it in this register.
    Argument(Register),
    /// It is at an offset from what the function was passed.
    MemberOfArgument(Register, i32),
    /// It is at this offset in the table that the first word of the passed object points to.
    Vtable(i64),
    Unknown,
}

/// One visit of a call whose targets are unknown.
#[derive(Clone, Copy, PartialEq)]
pub struct OpenCall<'a> {
    pub call: Call<'a>,
    pub source: PointerSource,
}

/// An argument that is worth tracing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Passed {
    /// Null, or an address in the file.
    Constant(u64),
    /// What the caller was itself passed in this register.
    Forwarded(Register),
}

/// What some call passes to a function in one register.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Argument {
    pub callee: ObjectFunctionId,
    pub register: Register,
    pub passed: Passed,
}

/// The registers in which some call passes a function an argument that cannot be traced.
#[derive(Clone, Copy)]
pub struct Untraced {
    pub callee: ObjectFunctionId,
    pub registers: Registers,
}

/// All that the walk of one function found.
#[derive(Default)]
pub struct Findings<'a> {
    pub code: FunctionCode<'a>,
    pub summary: Summary,
    pub assumptions: Vec<Assumption>,
    /// It ends in a call or a tail call, so it matters whether that surely returns.
    pub hangs_on_return: bool,
    pub open_calls: Vec<OpenCall<'a>>,
    pub arguments: Vec<Argument>,
    /// One for each function that it calls.
    pub untraced: Vec<Untraced>,
    /// The pointers to functions that it does more with than call them.
    pub taken: Vec<u64>,
}

impl Findings<'_> {
    /// Puts the lists in order, and drops what repeated visits added again.
    pub fn tidy(&mut self) {
        keep_deepest_calls(&mut self.code.calls);
        sort_and_dedup(&mut self.code.gaps);
        sort_and_dedup(&mut self.code.followed);
        sort_and_dedup(&mut self.arguments);
        sort_and_dedup(&mut self.taken);
        self.assumptions
            .sort_unstable_by_key(|assumed| assumed.callee);
        self.assumptions.dedup_by_key(|assumed| assumed.callee);
        self.assumptions.shrink_to_fit();
        self.untraced
            .sort_unstable_by_key(|untraced| untraced.callee);
        self.untraced.dedup_by(|later, first| {
            let is_same = later.callee == first.callee;
            if is_same {
                first.registers = first.registers.with(later.registers);
            }
            is_same
        });
        self.untraced.shrink_to_fit();
    }

    /// Whether the walk would go otherwise with the summaries as they are now.
    pub fn is_stale(&self, summaries: &Summaries, machine: &Machine) -> bool {
        // A caller counts on these whatever the summary says.
        let promised = machine.callee_saved.with(machine.stack_pointer.into());
        let mut gaps = self.code.gaps.iter();
        let needs_registers =
            self.summary.is_helper || gaps.any(|gap| gap.kind != GapKind::IndirectCall);
        self.assumptions.iter().any(|assumed| {
            let before = assumed.summary;
            let now = summaries[assumed.callee];
            let kept_before = before.keeps.without(promised);
            let kept_now = now.keeps.without(promised);
            let was_wrong = before.is_helper != now.is_helper
                || before.pops != now.pops
                || (before.returns == Returns::Never) != (now.returns == Returns::Never)
                || !kept_now.includes(kept_before);
            let could_gain = (needs_registers && kept_before != kept_now)
                || (self.hangs_on_return && before.returns != now.returns);
            was_wrong || could_gain
        })
    }
}

/// Sorts calls by their sites. Of the visits of one call to one target, only the deepest is kept.
pub fn keep_deepest_calls(calls: &mut Vec<Call>) {
    calls.sort_by_key(|call| (call.site, call.target, call.kind, Reverse(call.depth)));
    calls.dedup_by_key(|call| (call.site, call.target, call.kind));
    calls.shrink_to_fit();
}

pub fn sort_and_dedup<T: Ord>(items: &mut Vec<T>) {
    items.sort_unstable();
    items.dedup();
    items.shrink_to_fit();
}
