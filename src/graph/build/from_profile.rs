//! A graph of the whole profile, with a node for each machine call. LLVM builds no such graph.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::draft::Draft;
use crate::graph::alloc_types::AllocTypes;
use crate::graph::model::{Graph, GraphContext, NodeCall};
use crate::graph::stage_name::StageName;
use crate::memprof::{
    self, FrameId, MatchInputs, Profile, ProfiledContext, Temperature, full_stack_id,
};

const NOTE: &str = "Built from the profile, without !memprof IR: it is larger than LLVM's graph, and its ids are not LLVM's.";

/// A profiled context as the ids of its machine calls, the allocation's first.
struct MachineStack<'a> {
    context: &'a ProfiledContext,
    calls: Vec<u64>,
}

/// The machine calls of a profile. The id of each is the hash of its inline chain.
#[derive(Default)]
struct MachineCalls<'a> {
    ids: FxHashMap<&'a [FrameId], u64>,
    /// For each id, the outermost frame of the chain, whose function holds the call.
    outermost_frames: FxHashMap<u64, FrameId>,
}

impl<'a> MachineCalls<'a> {
    fn ids_along(&mut self, profile: &Profile, frames: &'a [FrameId]) -> Vec<u64> {
        let chains = frames.split_inclusive(|&frame| !profile.frame(frame).is_inline);
        chains.map(|chain| self.id_of(profile, chain)).collect()
    }

    fn id_of(&mut self, profile: &Profile, chain: &'a [FrameId]) -> u64 {
        *self.ids.entry(chain).or_insert_with(|| {
            let id = full_stack_id(chain.iter().map(|&frame| profile.frame(frame).site));
            if let Some(&outermost) = chain.last() {
                self.outermost_frames.insert(id, outermost);
            }
            id
        })
    }
}

pub fn build(inputs: &MatchInputs, options: &memprof::Options) -> Graph {
    let profile = &inputs.profile;
    let mut machine_calls = MachineCalls::default();
    let mut by_allocation: BTreeMap<u64, Vec<MachineStack>> = BTreeMap::new();
    for context in &inputs.contexts {
        let calls = machine_calls.ids_along(profile, profile.stack(context.stack));
        by_allocation
            .entry(calls[0])
            .or_default()
            .push(MachineStack { context, calls });
    }

    let mut draft = Draft::default();
    let mut call_of_alloc_id = FxHashMap::default();
    for (call, stacks) in by_allocation {
        let allocation = draft.add_allocation();
        call_of_alloc_id.insert(draft.nodes[allocation].orig_id, call);
        for stack in stacks {
            draft.add_context(
                allocation,
                graph_context(stack.context, options),
                &stack.calls[1..],
            );
        }
    }

    let mut graph = draft.finish(|_, node| {
        let call = if node.is_allocation {
            call_of_alloc_id[&node.orig_id]
        } else {
            node.orig_id
        };
        let frame = profile.frame(machine_calls.outermost_frames[&call]);
        node.calls.push(NodeCall {
            caller: inputs.name_or_guid(frame.site.guid),
            callee: None,
        });
    });
    add_contexts_without_callers(&mut graph);
    name_callees(&mut graph);
    graph.stage = StageName::Profile;
    graph.path = profile.path.clone();
    graph.notes.push(NOTE.into());
    graph
}

fn graph_context(profiled: &ProfiledContext, options: &memprof::Options) -> GraphContext {
    GraphContext {
        types: AllocTypes::of(options.temperature(&profiled.counters) == Temperature::Cold),
        sizes: vec![profiled.size()],
        ..GraphContext::default()
    }
}

/// Puts every context on its allocation's node. A node has its ids from its edges, and a context without callers has
/// no edge.
fn add_contexts_without_callers(graph: &mut Graph) {
    let allocations = graph.allocations();
    for (&id, context) in &graph.contexts {
        if let Some(allocation) = context.allocation {
            let node = &mut graph.nodes[allocations[&allocation][0]];
            node.ids.insert(id);
            node.id_count = node.ids.len();
        }
    }
}

/// Names each call's callee after the function of the node that it leads to.
fn name_callees(graph: &mut Graph) {
    for edge in &graph.edges {
        let callee = graph.nodes[edge.callee].calls[0].caller.clone();
        graph.nodes[edge.caller].calls[0].callee = Some(callee);
    }
}
