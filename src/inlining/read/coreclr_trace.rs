//! The inlining events of a `.nettrace` file from the shipping .NET runtime. Each compilation becomes a tree of its own.

use rustc_hash::FxHashMap;

use crate::dotnet::{Compilation, JitTrace, Verdict};
use crate::inlining::jitted::{JittedCode, TraceGaps};
use crate::inlining::model::{Decision, InlineFunctionId, InlineUnit, Producer};
use crate::inlining::reasons::ReasonTable;
use crate::symbols::Name;

/// The state of turning one trace into a unit.
struct UnitBuilder {
    unit: InlineUnit,
    reasons: ReasonTable,
    callees: FxHashMap<Name, InlineFunctionId>,
}

pub fn read(trace: &JitTrace, path: &str) -> Vec<InlineUnit> {
    let mut builder = UnitBuilder {
        unit: InlineUnit::new(path, Producer::CoreClrTrace),
        reasons: ReasonTable::default(),
        callees: FxHashMap::default(),
    };
    for compilation in &trace.compilations {
        builder.add(compilation);
    }
    let mut unit = builder.unit;
    unit.gaps = TraceGaps::of(trace);
    unit.count_sizes();
    vec![unit]
}

impl UnitBuilder {
    fn add(&mut self, compilation: &Compilation) {
        let unit = &mut self.unit;
        let caller = unit.add_function(compilation.name.clone());
        let method = &mut unit.functions[caller];
        method.is_root = true;
        // A stub has no token.
        method.method.token = Some(compilation.token).filter(|&token| token != 0);
        method.jitted = Some(Box::new(JittedCode::of(compilation)));

        let mut nodes = Vec::with_capacity(compilation.calls.len());
        for call in &compilation.calls {
            let known = self.callees.entry(call.callee.clone());
            let callee = *known.or_insert_with(|| unit.add_function(call.callee.clone()));
            let mut decision = match &call.verdict {
                Verdict::Inlined => Decision::new(callee, caller, true, self.reasons.intern("")),
                Verdict::Refused {
                    reason,
                    holds_everywhere,
                } => Decision {
                    holds_everywhere: *holds_everywhere,
                    ..Decision::new(callee, caller, false, self.reasons.intern(reason))
                },
            };
            decision.is_parent_uncertain = call.is_parent_uncertain;
            let parent = call.parent.map(|parent| nodes[parent]);
            nodes.push(unit.add_leaf(parent, decision));
        }
    }
}
