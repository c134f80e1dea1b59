//! The rebuilding of trees from a bottom-up inliner's decisions, which say only what is new.
//!
//! Each success gets the callee's tree as it is at that moment. Nodes are shared, and copied only when one of their
//! owners changes them.

use std::mem;

use rustc_hash::{FxHashMap, FxHashSet};

use super::model::{
    Decision, DecisionId, InlineFunctionId, InlineNode, InlineNodeId, InlineUnit, Producer,
    SiteFrame,
};
use super::placement::{self, Placement};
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
    /// The callee and position of each failure.
    failed_at: FxHashSet<(InlineFunctionId, Position)>,
    failures: Vec<FailedCall>,
    last_epoch: u32,
}

impl InlineTreeBuilder {
    pub fn new(path: &str, producer: Producer) -> Self {
        InlineTreeBuilder {
            unit: InlineUnit::new(path, producer),
            reasons: ReasonTable::default(),
            by_symbol: FxHashMap::default(),
            failed_at: FxHashSet::default(),
            failures: Vec::new(),
            last_epoch: 0,
        }
    }

    /// The function with this symbol, which is added if it is new.
    pub fn function(&mut self, symbol: &str) -> InlineFunctionId {
        if let Some(&function) = self.by_symbol.get(symbol) {
            return function;
        }
        let function = self.unit.add_function(Name::new(symbol));
        self.by_symbol.insert(symbol.into(), function);
        self.start_epoch(function);
        function
    }

    /// Marks all of a function's present nodes as shared.
    fn start_epoch(&mut self, function: InlineFunctionId) {
        self.last_epoch += 1;
        self.unit.functions[function].epoch = self.last_epoch;
    }

    /// Adds the next decision. `site` is the whole chain, where the producer gives one.
    pub fn add(&mut self, mut decision: Decision, site: Option<&str>) {
        let has_failed = self.note_attempt(&decision);
        let placement = match site {
            Some(site) => self.place_at_site(&mut decision, site),
            None => placement::by_position(&self.unit, &decision, has_failed),
        };
        if !decision.is_inlined {
            self.failures.push(FailedCall {
                decision: self.next_decision(),
                container: placement.container,
            });
        }
        self.insert(&placement.route, decision, has_failed);
    }

    /// Remembers a failure, and returns whether the same call has failed before.
    fn note_attempt(&mut self, decision: &Decision) -> bool {
        let Some(position) = &decision.position else {
            return false;
        };
        let call = (decision.callee, position.clone());
        if decision.is_inlined {
            self.failed_at.contains(&call)
        } else {
            !self.failed_at.insert(call)
        }
    }

    fn next_decision(&self) -> DecisionId {
        DecisionId::from_index(self.unit.decisions.len())
    }

    /// Places a decision by its site, and gives it the frames that the tree does not account for.
    fn place_at_site(&mut self, decision: &mut Decision, site: &str) -> Placement {
        let frames = split_site(site);
        let placement = placement::by_site(&self.unit, decision.caller, &frames);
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
        let Some((name, offset)) = split_frame(frame) else {
            return;
        };
        let start = call.map(|call| Position {
            line: call.line.wrapping_sub(offset),
            column: 0,
            ..call.clone()
        });
        if function.frame.is_none() {
            function.frame = Some(SiteFrame {
                name: name.into(),
                first_line: start.as_ref().map(|start| start.line),
            });
        }
        if function.position.is_none() {
            function.position = start;
        }
    }

    /// Adds the decision's node at the end of `route`, in place of an earlier failure of the same call.
    fn insert(&mut self, route: &[usize], decision: Decision, has_failed: bool) {
        let id = self.next_decision();
        let caller = decision.caller;
        let mut inherited = Vec::new();
        if decision.is_inlined {
            inherited = self.unit.functions[decision.callee].children.clone();
            self.start_epoch(decision.callee);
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
            !other.is_inlined && other.is_same_call(&decision)
        };
        if has_failed && let Some(index) = siblings.iter().rposition(is_superseded) {
            siblings.remove(index);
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
