//! The compilations that a trace holds.

use std::sync::Arc;

use crate::symbols::Name;

/// All that one process's JIT did while it was traced.
#[derive(Default)]
pub struct JitTrace {
    /// Those that are whole, in the order of their starts.
    pub compilations: Vec<Compilation>,
    /// How many compilations are left out, because the trace lacks their start, their end or events in between.
    pub partial_compilations: usize,
    /// How many refusals are left out, because they were met in a callee that was then not inlined.
    pub orphaned_refusals: usize,
    /// How many events the runtime dropped, of any kind.
    pub lost_events: u64,
    pub is_cut_off: bool,
}

/// One run of the JIT on one method. With tiered compilation a method has several.
pub struct Compilation {
    pub name: Name,
    pub token: u32,
    /// It is `None` if the runtime gives a number that we do not know.
    pub tier: Option<Tier>,
    pub il_bytes: u32,
    pub code_bytes: u32,
    /// The wall time from start to end.
    pub nanoseconds: u64,
    /// The part of that which went to other compilations, such as those of static constructors.
    pub nested_nanoseconds: u64,
    /// Whether its code is what calls of the method reach at the end of the trace.
    pub is_final: bool,
    /// A parent comes before its children.
    pub calls: Vec<Call>,
    /// The runtime gave no usable tree, so the inlines are all listed under the method itself.
    pub is_flat: bool,
}

/// A call that the JIT decided on.
pub struct Call {
    pub callee: Name,
    pub verdict: Verdict,
    /// The index of the inline that holds it, or `None` for the compiled method.
    pub parent: Option<usize>,
    /// It is somewhere within `parent`, but may belong to an inline further down.
    pub is_parent_uncertain: bool,
}

/// What the JIT decided. It gives no reason for a success.
#[derive(Clone)]
pub enum Verdict {
    Inlined,
    Refused {
        reason: Arc<str>,
        /// The reason lies in the callee, and holds wherever that is called.
        holds_everywhere: bool,
    },
}

/// How hard the JIT tried, as the runtime's `JitOptimizationTier` has it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tier {
    MinOpts,
    FullOpts,
    Tier0,
    Tier1,
    /// The replacement of a running loop. Calls of the method do not reach it.
    Osr,
    InstrumentedTier0,
    InstrumentedTier1,
}

impl Tier {
    pub(super) fn from_number(number: u32) -> Option<Tier> {
        match number {
            1 => Some(Tier::MinOpts),
            2 => Some(Tier::FullOpts),
            3 => Some(Tier::Tier0),
            4 => Some(Tier::Tier1),
            5 => Some(Tier::Osr),
            6 => Some(Tier::InstrumentedTier0),
            7 => Some(Tier::InstrumentedTier1),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Tier::MinOpts => "MinOpts",
            Tier::FullOpts => "FullOpts",
            Tier::Tier0 => "Tier0",
            Tier::Tier1 => "Tier1",
            Tier::Osr => "Tier1-OSR",
            Tier::InstrumentedTier0 => "Instrumented Tier0",
            Tier::InstrumentedTier1 => "Instrumented Tier1",
        }
    }

    /// Whether the JIT tries to inline at this tier.
    pub fn is_optimized(self) -> bool {
        !matches!(self, Tier::MinOpts | Tier::Tier0 | Tier::InstrumentedTier0)
    }
}
