//! Joins a module's globals and bodies into the model, and follows the metadata that calls refer to.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::allowance::Allowance;
use super::body::{Body, StoredCall};
use super::constants::Value;
use super::globals::Globals;
use super::metadata::{Node, NodeRef, StoredLocation, StoredSubprogram, VisibleNodes};
use crate::llvm::ir::module::{
    ContextSize, DebugLocation, DebugLocationId, IrCall, IrCallee, IrFunction, IrFunctionId,
    Linkage, Mib, Module, Subprogram, SubprogramId, source_path,
};
use crate::symbols::Name;

/// How many aliases and casts are followed. In a damaged file they may loop.
const MAX_ALIAS_DEPTH: usize = 30;
/// What a step along a chain of nodes takes of the allowance, which thereby ends a chain that loops.
const COST_OF_A_STEP: usize = size_of::<Step>();

/// The address of a node. Unlike its number, it tells the nodes of two functions apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct NodeAddress(usize);

impl NodeAddress {
    fn of(node: &Node) -> Self {
        NodeAddress(std::ptr::from_ref(node).addr())
    }
}

/// A location of an inline chain that is not in the model yet.
struct Step {
    /// The innermost location is no node.
    address: Option<NodeAddress>,
    location: DebugLocation,
}

/// A module while it is being put together.
struct Assembler<'a> {
    globals: &'a Globals<'a>,
    allowance: &'a mut Allowance,
    module: Module,
    /// Those that the function at hand can refer to.
    nodes: VisibleNodes<'a>,
    location_ids: FxHashMap<NodeAddress, DebugLocationId>,
    subprogram_of_scope: FxHashMap<NodeAddress, SubprogramId>,
    file_paths: FxHashMap<NodeAddress, Arc<str>>,
    /// The functions that stand in for called globals of other kinds, by their indices in `Globals::others`.
    stand_ins: FxHashMap<usize, IrFunctionId>,
}

/// Makes the model. If `allowance` runs out, parts of it are missing.
pub fn assemble<'a>(
    globals: &'a Globals<'a>,
    bodies: &'a [Body<'a>],
    allowance: &'a mut Allowance,
) -> Module {
    let mut assembler = Assembler {
        globals,
        allowance,
        module: without_calls(globals, bodies),
        nodes: VisibleNodes {
            of_module: &globals.nodes,
            own: &[],
        },
        location_ids: FxHashMap::default(),
        subprogram_of_scope: FxHashMap::default(),
        file_paths: FxHashMap::default(),
        stand_ins: FxHashMap::default(),
    };
    let has_debug_info = assembler.nodes.has_debug_info_version();
    for body in bodies {
        assembler.add_calls(body, has_debug_info);
    }
    // They come after the calls, so that the subprograms are in the order that the text gives.
    if has_debug_info {
        for body in bodies {
            assembler.nodes.own = &body.nodes;
            let subprogram = assembler.subprogram(body.subprogram);
            assembler.module.functions[body.function].subprogram = subprogram;
        }
    }
    assembler.module
}

fn without_calls(globals: &Globals, bodies: &[Body]) -> Module {
    let functions = globals.functions.iter().map(|stored| IrFunction {
        name: stored.name.clone(),
        is_defined: stored.is_defined,
        linkage: stored.linkage,
        signature: stored.signature.clone(),
        calls: 0..0,
        subprogram: None,
    });
    let is_from_front_end = !globals.is_past_optimizer && bodies.iter().any(|body| body.has_tbaa);
    let calls = bodies.iter().map(|body| body.calls.len()).sum();
    Module {
        source_name: globals.source_name.clone(),
        triple: globals.triple.clone(),
        is_unoptimized: is_from_front_end || globals.has_summary,
        functions: functions.collect(),
        calls: Vec::with_capacity(calls).into(),
        ..Module::default()
    }
}

impl<'a> Assembler<'a> {
    fn add_calls(&mut self, body: &'a Body<'a>, has_debug_info: bool) {
        self.nodes.own = &body.nodes;
        let first = self.module.calls.len();
        for stored in &body.calls {
            let (callee, alias) = self.callee(stored);
            let location = stored.location.filter(|_| has_debug_info);
            let call = IrCall {
                callee,
                alias,
                is_tail: stored.is_tail,
                location: location.and_then(|location| self.location(location)),
                stack_ids: self.integers(stored.callsite).into(),
                mibs: self.mibs(stored.memprof),
            };
            self.module.calls.push(call);
        }
        self.module.functions[body.function].calls = first..self.module.calls.len();
    }

    /// What a call reaches, and the name of the alias or value by which it does.
    fn callee(&mut self, call: &StoredCall) -> (IrCallee, Option<Name>) {
        let globals = self.globals;
        let mut value = call.callee;
        let mut alias = None;
        for _ in 0..MAX_ALIAS_DEPTH {
            let next = match value {
                Value::Function(id) if alias.is_none() && self.has_type(id, call.type_number) => {
                    return (IrCallee::Direct(id), None);
                }
                Value::Function(id) => return (IrCallee::Cast(id), alias),
                Value::Assembly => return (IrCallee::Assembly, None),
                Value::Bitcast(operand) => operand,
                Value::OtherGlobal(index) => {
                    let global = &globals.others[index];
                    let Some(aliasee) = global.aliasee else {
                        return (IrCallee::Cast(self.stand_in(index)), alias);
                    };
                    alias.get_or_insert_with(|| global.name.clone());
                    aliasee
                }
                Value::Wide(_) | Value::Narrow(_) | Value::Other => break,
            };
            let next = globals.values.get(next as usize);
            value = next.copied().unwrap_or(Value::Other);
        }
        (IrCallee::Indirect, alias.or(call.value_name.clone()))
    }

    fn has_type(&self, function: IrFunctionId, type_number: u64) -> bool {
        let signature = &self.module.functions[function].signature;
        let of_call = self.globals.types.get(type_number);
        of_call.is_some_and(|of_call| Arc::ptr_eq(&of_call.spelling, signature))
    }

    /// A declaration for an ifunc or a variable that is called.
    fn stand_in(&mut self, index: usize) -> IrFunctionId {
        *self.stand_ins.entry(index).or_insert_with(|| {
            self.module.functions.push(IrFunction {
                name: self.globals.others[index].name.clone(),
                is_defined: false,
                linkage: Linkage::Strong,
                signature: "".into(),
                calls: 0..0,
                subprogram: None,
            })
        })
    }

    /// The operands of a tuple, each of which becomes a `T` in the model.
    fn tuple_of<T>(&mut self, reference: NodeRef) -> &'a [NodeRef] {
        let operands = self.nodes.tuple(reference);
        match self.allowance.spend(operands.len() * size_of::<T>()) {
            Some(()) => operands,
            None => &[],
        }
    }

    /// The `i64` items of a tuple.
    fn integers(&mut self, reference: NodeRef) -> Vec<u64> {
        let operands = self.tuple_of::<u64>(reference);
        let mut integers = Vec::with_capacity(operands.len());
        for &operand in operands {
            if let Some(&Node::Value(Value::Wide(integer))) = self.nodes.get(operand) {
                integers.push(integer);
            }
        }
        integers
    }

    /// The entries of a `!memprof` attachment.
    fn mibs(&mut self, reference: NodeRef) -> Box<[Mib]> {
        let entries = self.tuple_of::<Mib>(reference).iter();
        entries.filter_map(|&entry| self.mib(entry)).collect()
    }

    /// Reads `!{stack, !"cold", size...}`, where each size is a pair of a full stack id and bytes.
    fn mib(&mut self, reference: NodeRef) -> Option<Mib> {
        let &[stack, temperature, ref pairs @ ..] = self.tuple_of::<ContextSize>(reference) else {
            return None;
        };
        let mut sizes = Vec::new();
        for &pair in pairs {
            if let [full_stack_id, bytes] = self.integers(pair)[..] {
                sizes.push(ContextSize {
                    full_stack_id,
                    bytes,
                });
            }
        }
        Some(Mib {
            stack_ids: self.integers(stack),
            is_cold: self.nodes.text(temperature) == b"cold",
            sizes,
        })
    }

    /// Adds a call's location and those that it was inlined at. Returns `None` if any of them is damaged.
    fn location(&mut self, innermost: StoredLocation) -> Option<DebugLocationId> {
        // Walk outwards, to the end of the chain or to a location that is known already.
        let mut steps = Vec::new();
        let mut stored = innermost;
        let mut address = None;
        let mut latest = loop {
            self.allowance.spend(COST_OF_A_STEP)?;
            let location = DebugLocation {
                subprogram: self.subprogram(stored.scope)?,
                line: stored.line,
                column: stored.column,
                inlined_at: None,
            };
            steps.push(Step { address, location });
            if stored.inlined_at.number().is_none() {
                break None;
            }
            let node @ &Node::Location(outer) = self.nodes.get(stored.inlined_at)? else {
                return None;
            };
            if let Some(&known) = self.location_ids.get(&NodeAddress::of(node)) {
                break Some(known);
            }
            if steps.len() > self.nodes.of_module.len() + self.nodes.own.len() {
                return None;
            }
            address = Some(NodeAddress::of(node));
            stored = outer;
        };

        // Add them from the outermost inwards, since each needs the id of the one that it was inlined at.
        for step in steps.into_iter().rev() {
            let id = self.module.locations.push(DebugLocation {
                inlined_at: latest,
                ..step.location
            });
            if let Some(address) = step.address {
                self.location_ids.insert(address, id);
            }
            latest = Some(id);
        }
        latest
    }

    /// The subprogram that a scope is, or that it lies in as a lexical block.
    fn subprogram(&mut self, scope: NodeRef) -> Option<SubprogramId> {
        let innermost = self.nodes.get(scope)?;
        let mut node = innermost;
        let id = loop {
            if let Some(&id) = self.subprogram_of_scope.get(&NodeAddress::of(node)) {
                break id;
            }
            self.allowance.spend(COST_OF_A_STEP)?;
            match *node {
                Node::LexicalBlock { scope } => node = self.nodes.get(scope)?,
                Node::Subprogram(stored) => {
                    let id = self.add_subprogram(stored)?;
                    self.subprogram_of_scope.insert(NodeAddress::of(node), id);
                    break id;
                }
                _ => return None,
            }
        };
        self.subprogram_of_scope
            .insert(NodeAddress::of(innermost), id);
        Some(id)
    }

    fn add_subprogram(&mut self, stored: StoredSubprogram) -> Option<SubprogramId> {
        let short_name = self.text(stored.name)?;
        let linkage_name = self.text(stored.linkage_name)?;
        let file = self.file_path(stored.file)?;
        let subprogram = Subprogram::new(&short_name, &linkage_name, file, stored.line);
        Some(self.module.subprograms.push(subprogram))
    }

    /// The path that a `DIFile` gives. All subprograms of one file share it.
    fn file_path(&mut self, file: NodeRef) -> Option<Arc<str>> {
        let Some(node @ &Node::File { name, directory }) = self.nodes.get(file) else {
            return Some(source_path("", ""));
        };
        if let Some(known) = self.file_paths.get(&NodeAddress::of(node)) {
            return Some(known.clone());
        }
        let path = source_path(&self.text(directory)?, &self.text(name)?);
        self.file_paths.insert(NodeAddress::of(node), path.clone());
        Some(path)
    }

    fn text(&mut self, reference: NodeRef) -> Option<Cow<'a, str>> {
        let text = self.nodes.text(reference);
        self.allowance.spend(text.len())?;
        Some(String::from_utf8_lossy(text))
    }
}
