//! What a trace of the .NET runtime says beside its inlining decisions.

use crate::dotnet::{Compilation, JitTrace, Tier};

const STUB_CLASS: &str = "dynamicClass:";

/// The result of one compilation of a method.
pub struct JittedCode {
    pub tier: Option<Tier>,
    pub il_bytes: u32,
    pub code_bytes: u32,
    /// Its wall time, without that of the compilations that it set off.
    pub seconds: f64,
    /// No later tier has replaced it.
    pub is_final: bool,
    /// The depth of its inlines is unknown.
    pub is_flat: bool,
    /// The runtime made its IL, and never gives a tree for it.
    pub is_stub: bool,
}

impl JittedCode {
    pub fn of(compilation: &Compilation) -> Self {
        let own_nanoseconds = compilation.nanoseconds - compilation.nested_nanoseconds;
        JittedCode {
            tier: compilation.tier,
            il_bytes: compilation.il_bytes,
            code_bytes: compilation.code_bytes,
            seconds: own_nanoseconds as f64 / 1e9,
            is_final: compilation.is_final,
            is_flat: compilation.is_flat,
            is_stub: compilation.name.symbol().starts_with(STUB_CLASS),
        }
    }
}

/// What a trace does not tell. Other units have no such gaps.
#[derive(Clone, Copy, Default)]
pub struct TraceGaps {
    /// It breaks off, or the runtime lost events.
    pub lacks_events: bool,
    /// It has optimized methods and not one decision, so those were not asked for.
    pub lacks_decisions: bool,
    pub partial_compilations: usize,
    pub orphaned_refusals: usize,
}

impl TraceGaps {
    pub fn of(trace: &JitTrace) -> Self {
        let is_optimized = |one: &Compilation| one.tier.is_none_or(Tier::is_optimized);
        let all = &trace.compilations;
        TraceGaps {
            lacks_events: trace.is_cut_off || trace.lost_events > 0,
            lacks_decisions: all.iter().any(is_optimized)
                && all.iter().all(|one| one.calls.is_empty()),
            partial_compilations: trace.partial_compilations,
            orphaned_refusals: trace.orphaned_refusals,
        }
    }
}
