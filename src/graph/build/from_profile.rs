//! A graph of the whole profile, with a node for each machine call.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::draft::Draft;
use crate::graph::model::{Context, Graph, Types};
use crate::memprof::{self, MatchInputs, ProfiledContext, Temperature, full_stack_id};

pub fn from_profile(inputs: &MatchInputs, options: &memprof::Options) -> Graph {
    let profile = &inputs.profile;
    let (mut ids, mut functions) = (FxHashMap::default(), FxHashMap::default());
    let mut allocations: BTreeMap<u64, Vec<(&ProfiledContext, Vec<u64>)>> = BTreeMap::new();
    for context in &inputs.contexts {
        let mut stack = Vec::new();
        for chain in profile
            .stack(context.stack)
            .split_inclusive(|&frame| !profile.frame(frame).is_inline)
        {
            stack.push(*ids.entry(chain).or_insert_with(|| {
                let id = full_stack_id(chain.iter().map(|&frame| profile.frame(frame).site));
                functions.extend(
                    chain
                        .last()
                        .map(|&outermost| (id, profile.frame(outermost).site.guid)),
                );
                id
            }));
        }
        allocations
            .entry(stack[0])
            .or_default()
            .push((context, stack));
    }
    let (mut draft, mut allocators) = (Draft::default(), FxHashMap::default());
    for (call, contexts) in allocations {
        let allocation = draft.add_allocation();
        allocators.insert(draft.nodes[allocation].orig_id, call);
        for (context, stack) in contexts {
            let (types, sizes) = (
                Types::of(options.temperature(&context.counters) == Temperature::Cold),
                vec![context.size()],
            );
            draft.add_context(
                allocation,
                Context {
                    types,
                    sizes,
                    ..Context::default()
                },
                &stack[1..],
                true,
            );
        }
    }
    let mut graph = draft.finish(|_, node| {
        let call = if node.is_allocation {
            allocators[&node.orig_id]
        } else {
            node.orig_id
        };
        node.calls
            .push((inputs.name_or_guid(functions[&call]), None));
    });
    // A node has its ids from its edges, and a context without callers has none.
    let nodes = graph.allocations();
    for (&id, context) in &graph.contexts {
        let node = &mut graph.nodes[context
            .allocation
            .map_or(0, |allocation| nodes[&allocation][0])];
        node.ids.insert(id);
        node.id_count = node.ids.len();
    }
    for edge in &graph.edges {
        graph.nodes[edge.caller].calls[0].1 = Some(graph.nodes[edge.callee].calls[0].0.clone());
    }
    let note = "Built from the profile, without !memprof IR: it is larger than LLVM's graph, and its ids are not LLVM's.";
    Graph {
        stage: "profile".into(),
        path: profile.path.clone(),
        notes: vec![note.into()],
        ..graph
    }
}
