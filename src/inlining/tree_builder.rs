//! The rebuilding of trees from a bottom-up inliner's decisions, which say only what is new.
//!
//! Each success gets the callee's tree as it is at that moment. Nodes are shared, and copied only when one of their
//! owners changes them.

use std::mem;

use rustc_hash::{FxHashMap, FxHashSet};

use super::model::{
    Decision, DecisionId, InlineFunctionId, InlineNode, InlineNodeId, InlineUnit, Producer,
    SiteFrame, Standing,
};
use super::placement::{self, Placement, SiteIndex};
use super::reasons::ReasonTable;
use super::site::{join_site, split_frame, split_site};
use super::site_inference::{FailedCall, infer_sites};
use crate::id::Id;
use crate::symbols::{Name, Position};

/// A unit that is being read, decision by decision.
pub struct InlineTreeBuilder {
    pub unit: InlineUnit,
    pub reasons: ReasonTable,
    by_symbol: FxHashMap<Box<str>, InlineFunctionId>,
    /// The latest failure for each callee and position.
    failed_at: FxHashMap<(InlineFunctionId, Position), EarlierFailure>,
    /// The functions that an `always_inline` callee was inlined into.
    holds_always_inline: FxHashSet<InlineFunctionId>,
    /// The functions that anything was inlined into. In the others a call has only one place to be.
    holds_inline: FxHashSet<InlineFunctionId>,
    sites: SiteIndex,
    failures: Vec<FailedCall>,
    last_epoch: u32,
}

/// Where a call has failed before.
#[derive(Clone, Copy)]
enum EarlierFailure {
    /// Only at this node, directly under its caller.
    Direct(InlineNodeId),
    Elsewhere,
}

impl InlineTreeBuilder {
    pub fn new(path: &str, producer: Producer) -> Self {
        InlineTreeBuilder {
            unit: InlineUnit::new(path, producer),
            reasons: ReasonTable::default(),
            by_symbol: FxHashMap::default(),
            failed_at: FxHashMap::default(),
            holds_always_inline: FxHashSet::default(),
            holds_inline: FxHashSet::default(),
            sites: SiteIndex::default(),
            failures: Vec::new(),
            last_epoch: 0,
        }
    }

    /// The function with this symbol, which is added if it is new.
    pub fn function(&mut self, symbol: &str) -> InlineFunctionId {
        if let Some(&function) = self.by_symbol.get(symbol) {
            return function;
        }
        let function = self.add_function(Name::new(symbol));
        self.by_symbol.insert(symbol.into(), function);
        function
    }

    /// Adds a function, even if another has its name.
    pub fn add_function(&mut self, name: Name) -> InlineFunctionId {
        let function = self.unit.add_function(name);
        self.start_epoch(function);
        function
    }

    /// Marks all of a function's present nodes as shared.
    fn start_epoch(&mut self, function: InlineFunctionId) {
        self.last_epoch += 1;
        self.unit.functions[function].epoch = self.last_epoch;
    }

    /// Adds the next decision. `site` is the whole chain, where the producer gives one.
    pub fn add(&mut self, decision: Decision, site: Option<&str>) {
        let body = decision.callee;
        self.add_with_body(decision, site, body);
    }

    /// Adds the next decision. If it is an inline, it inherits the tree of `body`, which is a copy of its callee.
    pub fn add_with_body(
        &mut self,
        mut decision: Decision,
        site: Option<&str>,
        body: InlineFunctionId,
    ) {
        let call = decision
            .position
            .clone()
            .map(|position| (decision.callee, position));
        let earlier = call
            .as_ref()
            .and_then(|call| self.failed_at.get(call).copied());
        let direct = earlier.and_then(|earlier| self.own_failure(earlier, &decision));
        let placement = match site {
            Some(site) => self.place_at_site(&mut decision, site),
            None if direct.is_some()
                || !self.holds_inline.contains(&decision.caller)
                || (earlier.is_none() && self.holds_call_itself(&decision)) =>
            {
                Placement::directly_under(decision.caller)
            }
            None => placement::by_position(&self.unit, &decision, earlier.is_some()),
        };
        let mut has_failed = earlier.is_some();
        // Taking the failure out of a long list of children would cost a search of it.
        if let Some(failure) = direct
            && placement.route.is_empty()
        {
            self.unit.decisions[failure].standing = Standing::Replaced;
            has_failed = false;
        }
        if decision.is_inlined {
            self.holds_inline.insert(decision.caller);
        }
        if decision.is_always() {
            self.holds_always_inline.insert(decision.caller);
        }
        if !decision.is_inlined {
            self.failures.push(FailedCall {
                decision: self.next_decision(),
                container: placement.container,
            });
            let failure = if placement.route.is_empty() && !has_failed {
                EarlierFailure::Direct(InlineNodeId::from_index(self.unit.nodes.len()))
            } else {
                EarlierFailure::Elsewhere
            };
            if let Some(call) = call {
                self.failed_at.insert(call, failure);
            }
        }
        self.insert(&placement.route, decision, body, has_failed);
    }

    /// The earlier failure, if it stands directly under the same caller and in no other tree.
    fn own_failure(&self, earlier: EarlierFailure, decision: &Decision) -> Option<DecisionId> {
        let EarlierFailure::Direct(node) = earlier else {
            return None;
        };
        let is_own = self.unit.node(node).epoch == self.unit.functions[decision.caller].epoch;
        let is_replaced = self.unit.decision(node).standing == Standing::Replaced;
        (is_own && !is_replaced).then_some(self.unit.node(node).decision)
    }

    /// Whether a call that comes up for the first time can be in no inlined body, which saves the search for one.
    fn holds_call_itself(&self, decision: &Decision) -> bool {
        // GCC does not say where functions start.
        self.unit.producer == Producer::Gcc
            || (placement::is_within_caller(&self.unit, decision)
                && !self.holds_always_inline.contains(&decision.caller))
    }

    fn next_decision(&self) -> DecisionId {
        DecisionId::from_index(self.unit.decisions.len())
    }

    /// Places a decision by its site, and gives it the frames that the tree does not account for.
    fn place_at_site(&mut self, decision: &mut Decision, site: &str) -> Placement {
        let frames = split_site(site);
        let placement = placement::by_site(&self.unit, &mut self.sites, decision.caller, &frames);
        let own_frames = &frames[placement.route.len()..];
        decision.site = Some(join_site(own_frames));
        if let [frame] = own_frames {
            self.learn_frame(placement.container, frame, decision.position.as_ref());
        }
        placement
    }

    /// Takes a function's frame name and first line from a call in it, unless they are known.
    fn learn_frame(&mut self, function: InlineFunctionId, frame: &str, call: Option<&Position>) {
        let function = &mut self.unit.functions[function];
        if function.frame.is_some() && function.position.is_some() {
            return;
        }
        let Some(line) = split_frame(frame) else {
            return;
        };
        let start = call.map(|call| Position {
            line: call.line.wrapping_sub(line.offset),
            column: 0,
            ..call.clone()
        });
        if function.frame.is_none() {
            function.frame = Some(SiteFrame {
                name: line.function.into(),
                first_line: start.as_ref().map(|start| start.line),
            });
        }
        if function.position.is_none() {
            function.position = start;
        }
    }

    /// Adds the decision's node at the end of `route`, in place of an earlier failure of the same call.
    fn insert(
        &mut self,
        route: &[usize],
        decision: Decision,
        body: InlineFunctionId,
        has_failed: bool,
    ) {
        let id = self.next_decision();
        let caller = decision.caller;
        let mut inherited = Vec::new();
        if decision.is_inlined {
            inherited = self.unit.functions[body].children.clone();
            self.start_epoch(body);
        }
        let size = self.unit.size_of(&inherited);
        let added = size.saturating_add(decision.is_inlined.into());
        let mut parent = None;
        for &index in route {
            let ancestor = self.unshare(caller, parent, index);
            let node = &mut self.unit.nodes[ancestor];
            node.newest = id;
            node.size = node.size.saturating_add(added);
            parent = Some(ancestor);
        }
        let unit = &mut self.unit;
        let mut siblings = mem::take(unit.children_mut(caller, parent));
        let is_superseded = |&node: &InlineNodeId| {
            let other = unit.decision(node);
            !other.is_inlined
                && other.standing != Standing::Replaced
                && other.is_same_call(&decision)
        };
        if has_failed && let Some(index) = siblings.iter().rposition(is_superseded) {
            siblings.remove(index);
            if parent.is_none() {
                self.sites.forget(caller);
            }
        }
        let epoch = unit.functions[caller].epoch;
        siblings.push(unit.nodes.push(InlineNode {
            decision: id,
            children: inherited,
            size,
            newest: id,
            epoch,
        }));
        unit.decisions.push(decision);
        *unit.children_mut(caller, parent) = siblings;
    }

    /// A child of `parent` that `caller` may change. A shared one is copied first, so that no other tree changes.
    fn unshare(
        &mut self,
        caller: InlineFunctionId,
        parent: Option<InlineNodeId>,
        index: usize,
    ) -> InlineNodeId {
        let unit = &mut self.unit;
        let epoch = unit.functions[caller].epoch;
        let child = unit.children_mut(caller, parent)[index];
        if unit.node(child).epoch == epoch {
            return child;
        }
        let copy = unit.nodes.push(InlineNode {
            epoch,
            ..unit.node(child).clone()
        });
        unit.children_mut(caller, parent)[index] = copy;
        copy
    }

    pub fn finish(mut self) -> InlineUnit {
        if self.unit.producer == Producer::Llvm {
            infer_sites(&mut self.unit, &self.failures);
        }
        self.unit
    }
}
