//! YAML remark files that were concatenated, with no remarks of code generation to part them.
//!
//! The trees are built as if for one unit. Only a sign that one unit does not give has them built again, as a log's are.
//! Several source files are no such sign, since a unity build and an LTO link have them too.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::logged::{DecisionLog, FunctionStarts};
use super::units::into_units;
use crate::inlining::model::{Decision, InlineFunctionId, InlineUnit, Stage};
use crate::symbols::Position;

/// The signs of a second unit, and what the trees do not keep of the remarks.
#[derive(Default)]
pub struct Concatenation {
    /// A function was compiled twice, or one symbol was defined in two files.
    pub has_several_units: bool,
    visit: Option<Visit>,
    /// For each function, the hash of the first visit that inlined something.
    first_visits: FxHashMap<InlineFunctionId, u64>,
    /// The whole sites, end to end.
    sites: String,
    /// For each decision, its part of `sites`.
    site_ranges: Vec<Range<usize>>,
    definitions: Vec<Definition>,
}

/// A run of decisions in one caller. LLVM may come back to a function, but not to make the very same inlines again.
struct Visit {
    caller: InlineFunctionId,
    /// The hash of its inlines, if it has any.
    inlines: Option<u64>,
}

/// Where a function starts, as of some decision.
struct Definition {
    decision: usize,
    function: InlineFunctionId,
    start: Position,
}

impl Concatenation {
    /// Notes that the next decision gives a function another start than the `known` one.
    pub fn define(
        &mut self,
        function: InlineFunctionId,
        known: Option<&Position>,
        start: &Position,
    ) {
        if known.is_some_and(|known| known.file != start.file) {
            self.has_several_units = true;
        }
        self.definitions.push(Definition {
            decision: self.site_ranges.len(),
            function,
            start: start.clone(),
        });
    }

    pub fn add(&mut self, decision: &Decision, site: Option<&str>) {
        let start = self.sites.len();
        self.sites.push_str(site.unwrap_or_default());
        self.site_ranges.push(start..self.sites.len());

        let caller = decision.caller;
        if let Some(visit) = &self.visit
            && visit.caller != caller
        {
            self.end_visit();
        }
        let visit = self.visit.get_or_insert(Visit {
            caller,
            inlines: None,
        });
        // The always-inliner goes callee by callee, so only a site tells its visits apart.
        if decision.is_inlined && (site.is_some() || !decision.is_always()) {
            let cost = decision.cost.map(|cost| cost.cost);
            let place = decision.position.as_ref().map(|at| (at.line, at.column));
            let inline = (decision.callee, place, site, cost);
            visit.inlines = Some(FxBuildHasher.hash_one((visit.inlines, inline)));
        }
    }

    pub fn end_visit(&mut self) {
        let Some(Visit {
            caller,
            inlines: Some(inlines),
        }) = self.visit.take()
        else {
            return;
        };
        match self.first_visits.get(&caller) {
            Some(&first) => self.has_several_units |= first == inlines,
            None => {
                self.first_visits.insert(caller, inlines);
            }
        }
    }

    /// Deals the decisions of `merged` out to the units that they are inferred to be from.
    pub fn into_units(self, merged: &InlineUnit) -> Vec<InlineUnit> {
        let mut log = DecisionLog::new(&merged.path, merged.producer, Stage::Compile);
        let mut definitions = self.definitions.into_iter().peekable();
        let mut starts = FxHashMap::default();
        let symbol = |function: InlineFunctionId| merged.functions[function].name.symbol();
        for (index, (decision, site)) in merged.decisions.iter().zip(self.site_ranges).enumerate() {
            while let Some(definition) = definitions.next_if(|next| next.decision == index) {
                starts.insert(definition.function, definition.start);
            }
            let logged = log.add(
                symbol(decision.callee),
                symbol(decision.caller),
                decision.is_inlined,
                decision.reason.text(),
                decision.position.clone(),
            );
            logged.decision.reason = decision.reason.clone();
            logged.decision.cost = decision.cost;
            if !site.is_empty() {
                logged.site = Some(self.sites[site].into());
            }
            logged.starts = Some(Box::new(FunctionStarts {
                callee: starts.get(&decision.callee).cloned(),
                caller: starts.get(&decision.caller).cloned(),
            }));
        }
        let mut units = into_units(log);
        for unit in &mut units {
            unit.is_inferred = true;
        }
        units
    }
}
