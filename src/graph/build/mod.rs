//! Builds the graph as LLVM's `memprof-context-disambiguation` does, up to its `postbuild` stage.
//!
//! The order in which nodes and edges are made is kept throughout, since ids follow from it. So is LLVM's habit of
//! updating types step by step: they can differ from what the ids would give, and its DOT shows them.

mod attach;
mod callees;
mod draft;
mod from_profile;

use rustc_hash::FxHashMap;

use self::draft::{CallRef, Draft};
pub use self::from_profile::from_profile;
use super::model::{Blocker, Context, Graph, Types};
use crate::llvm::ir::{ContextSize, LinkedModules, Mib, Module};

pub fn has_contexts(module: &Module) -> bool {
    module
        .calls
        .iter()
        .any(|call| !call.mibs.is_empty() || !call.stack_ids.is_empty())
}

/// `sizes_of` supplies the sizes of a MIB that was compiled without them.
pub fn from_ir(
    modules: &[Module],
    allows_recursion: bool,
    sizes_of: impl Fn(&Mib) -> Vec<ContextSize>,
) -> Graph {
    let program = LinkedModules::link(modules, has_contexts);
    let mut draft = Draft::default();
    let (mut call_sites, mut important) = (Vec::new(), attach::Important::default());
    for function in program.definitions() {
        for call in program
            .calls(function)
            .iter()
            .filter(|call| !call.mibs.is_empty() || !call.stack_ids.is_empty())
        {
            if call.mibs.is_empty() {
                call_sites.push(CallRef { function, call });
                continue;
            }
            let allocation = draft.add_allocation();
            draft.nodes[allocation]
                .calls
                .push(CallRef { function, call });
            for mib in &call.mibs {
                let shared = mib
                    .stack_ids
                    .iter()
                    .zip(&call.stack_ids)
                    .take_while(|(a, b)| a == b)
                    .count();
                let sizes = if mib.sizes.is_empty() {
                    sizes_of(mib)
                } else {
                    mib.sizes.clone()
                };
                let context = Context {
                    types: Types::of(mib.is_cold),
                    sizes,
                    ..Context::default()
                };
                let id = draft.add_context(
                    allocation,
                    context,
                    &mib.stack_ids[shared..],
                    allows_recursion,
                );
                important.consider(id, mib, &mib.stack_ids[shared..]);
            }
        }
    }
    attach::attach_calls(&mut draft, &call_sites, important);
    callees::check(&mut draft, &program);

    let in_chains: FxHashMap<u64, CallRef> = call_sites
        .iter()
        .flat_map(|site| site.call.stack_ids.iter().map(move |&id| (id, *site)))
        .collect();
    let mut graph = draft.finish(|draft, node| {
        let spelled = |site: &CallRef| {
            site.call
                .alias
                .as_ref()
                .or(modules[site.function.module].callee_name(site.call))
                .cloned()
        };
        node.calls = draft
            .calls
            .iter()
            .map(|site| (program.function(site.function).name.clone(), spelled(site)))
            .collect();
        let site = draft.calls.first().copied().or(draft.lost_call);
        node.position =
            site.and_then(|site| modules[site.function.module].position_in_caller(site.call));
        let otherwise = if in_chains.contains_key(&node.orig_id) {
            Blocker::OtherChain
        } else {
            Blocker::Outside
        };
        node.blocker = node
            .calls
            .is_empty()
            .then(|| draft.blocker.clone().unwrap_or(otherwise));
    });
    let linked: Vec<_> = modules
        .iter()
        .filter(|module| has_contexts(module))
        .map(|module| &*module.path)
        .collect();
    if linked.len() > 1 {
        graph.notes.push(format!(
            "{} modules were linked in the order given; LLVM's ids are the same only if it links them so.",
            linked.len()
        ));
    }
    Graph {
        stage: "postbuild".into(),
        path: linked.join(", "),
        ..graph
    }
}
