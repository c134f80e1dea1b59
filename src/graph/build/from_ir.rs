//! The graph of IR that has `!memprof` and `!callsite` metadata. It follows the constructor of
//! `ModuleCallsiteContextGraph`.

use rustc_hash::FxHashSet;

use super::draft::{CallRef, Draft, DraftNode};
use super::important::ImportantContexts;
use super::{attach, callees, cloning};
use crate::graph::alloc_types::AllocTypes;
use crate::graph::context_ids::ContextIds;
use crate::graph::model::{Blocker, ContextNode, Graph, GraphContext, NodeCall};
use crate::graph::stage_name::StageName;
use crate::llvm::ir::{ContextSize, LinkedModules, Mib, Module};

/// Whether a module has any call that would be a node.
pub fn has_contexts(module: &Module) -> bool {
    module
        .calls
        .iter()
        .any(|call| !call.mibs.is_empty() || !call.stack_ids.is_empty())
}

/// A stage of LLVM's that can be built from IR.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum BuiltStage {
    PostBuild,
    Cloned,
    AfterMerge,
}

impl BuiltStage {
    pub const ALL: [BuiltStage; 3] = [
        BuiltStage::PostBuild,
        BuiltStage::Cloned,
        BuiltStage::AfterMerge,
    ];

    pub fn name(self) -> StageName {
        match self {
            BuiltStage::PostBuild => StageName::PostBuild,
            BuiltStage::Cloned => StageName::Cloned,
            BuiltStage::AfterMerge => StageName::AfterMerge,
        }
    }
}

/// Links the modules and builds their graph. `sizes_of` supplies the sizes of a MIB that was compiled without them.
pub fn build(
    modules: &[Module],
    stage: BuiltStage,
    allows_recursion: bool,
    sizes_of: impl Fn(&Mib) -> Vec<ContextSize>,
) -> Graph {
    let program = LinkedModules::link(modules, has_contexts);
    let calls = calls_with_metadata(&program);
    let draft = draft_at(stage, &program, &calls, allows_recursion, sizes_of);
    let source = NodeSource {
        modules,
        program: &program,
        stack_ids_of_calls: calls
            .iter()
            .filter(|site| site.call.mibs.is_empty())
            .flat_map(|site| site.call.stack_ids.iter().copied())
            .collect(),
    };
    let mut graph = draft.finish(|draft_node, node| source.describe(draft_node, node));
    graph.stage = stage.name();
    name_modules(&mut graph, modules);
    graph
}

/// The contexts whose allocation is hinted cold when LLVM's pass is done, by the ids that [`build`] gives them.
pub fn hinted_contexts(modules: &[Module], allows_recursion: bool) -> ContextIds {
    let program = LinkedModules::link(modules, has_contexts);
    let calls = calls_with_metadata(&program);
    let stage = BuiltStage::AfterMerge;
    let mut draft = draft_at(stage, &program, &calls, allows_recursion, |_| Vec::new());
    cloning::assign_functions(&mut draft, &calls);
    let mut hinted = Vec::new();
    for (id, node) in draft.nodes.entries() {
        if node.is_allocation && node.types == AllocTypes::Cold {
            hinted.extend_from_slice(&draft.ids_of(id));
        }
    }
    hinted.into_iter().collect()
}

/// The calls that have `!memprof` or `!callsite`, in file order.
fn calls_with_metadata<'a>(program: &LinkedModules<'a>) -> Vec<CallRef<'a>> {
    let mut calls = Vec::new();
    for function in program.definitions() {
        for call in program.calls(function) {
            if !call.mibs.is_empty() || !call.stack_ids.is_empty() {
                calls.push(CallRef { function, call });
            }
        }
    }
    calls
}

fn draft_at<'a>(
    stage: BuiltStage,
    program: &LinkedModules<'a>,
    calls: &[CallRef<'a>],
    allows_recursion: bool,
    sizes_of: impl Fn(&Mib) -> Vec<ContextSize>,
) -> Draft<'a> {
    let mut draft = Draft::new(allows_recursion);
    let mut important = ImportantContexts::default();
    let mut call_sites = Vec::new();
    for &site in calls {
        if site.call.mibs.is_empty() {
            call_sites.push(site);
        } else {
            add_allocation(&mut draft, &mut important, site, &sizes_of);
        }
    }
    attach::attach_calls(&mut draft, &call_sites, &mut important);
    important.repair_edges(&mut draft);
    callees::check(&mut draft, program);
    draft.mark_back_edges();
    if stage >= BuiltStage::Cloned {
        cloning::identify_clones(&mut draft);
    }
    if stage >= BuiltStage::AfterMerge {
        cloning::merge_clones(&mut draft);
    }
    draft
}

/// Adds the node of an allocation, and a context for each of its MIBs.
fn add_allocation<'a>(
    draft: &mut Draft<'a>,
    important: &mut ImportantContexts<'a>,
    site: CallRef<'a>,
    sizes_of: impl Fn(&Mib) -> Vec<ContextSize>,
) {
    let allocation = draft.add_allocation();
    draft.nodes[allocation].calls.push(site);
    for mib in &site.call.mibs {
        // A MIB's stack starts with the inline chain of the allocation itself.
        let pairs = mib.stack_ids.iter().zip(&site.call.stack_ids);
        let shared = pairs
            .take_while(|(of_mib, of_call)| of_mib == of_call)
            .count();
        let callers = &mib.stack_ids[shared..];
        let context = GraphContext {
            types: AllocTypes::of(mib.is_cold),
            sizes: if mib.sizes.is_empty() {
                sizes_of(mib)
            } else {
                mib.sizes.clone()
            },
            ..GraphContext::default()
        };
        let id = draft.add_context(allocation, context, callers);
        important.consider(id, mib, callers);
    }
}

fn name_modules(graph: &mut Graph, modules: &[Module]) {
    let paths: Vec<&str> = modules
        .iter()
        .filter(|module| has_contexts(module))
        .map(|module| &*module.path)
        .collect();
    graph.path = paths.join(", ");
    if paths.len() > 1 {
        graph.notes.push(format!(
            "{} modules were linked in the order given; LLVM's ids are the same only if it links them so.",
            paths.len()
        ));
    }
}

/// The IR from which finished nodes get their names, positions and causes.
struct NodeSource<'a> {
    modules: &'a [Module],
    program: &'a LinkedModules<'a>,
    /// Every stack id in the inline chain of some call.
    stack_ids_of_calls: FxHashSet<u64>,
}

impl NodeSource<'_> {
    fn describe(&self, draft_node: &DraftNode, node: &mut ContextNode) {
        node.calls = draft_node
            .calls
            .iter()
            .map(|&site| self.name_call(site))
            .collect();
        if let Some(site) = draft_node.calls.first().copied().or(draft_node.lost_call) {
            node.position = self.modules[site.function.module].position_in_caller(site.call);
        }
        if node.calls.is_empty() {
            node.blocker = Some(self.blocker(draft_node));
        }
    }

    /// Names the callee as the call does, which may be by an alias.
    fn name_call(&self, site: CallRef) -> NodeCall {
        let callee = self.modules[site.function.module].callee_name(site.call);
        NodeCall {
            caller: self.program.function(site.function).name.clone(),
            callee: site.call.alias.as_ref().or(callee).cloned(),
        }
    }

    fn blocker(&self, node: &DraftNode) -> Blocker {
        if let Some(blocker) = &node.blocker {
            blocker.clone()
        } else if self.stack_ids_of_calls.contains(&node.orig_id) {
            Blocker::OtherChain
        } else {
            Blocker::Outside
        }
    }
}
