//! Follows the moves of all functions, from each address that is taken to the calls that it may get to.

use std::collections::BTreeMap;

use object::{Object, ObjectSymbol, SymbolKind};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::results::{Holder, PointerCall, PointerFlow, TakenFunction, Taker};
use super::value::{Context, Facts, Node};
use crate::binary::code::results::{Site, Target};
use crate::binary::container;
use crate::binary::functions::ObjectFunctionId;
use crate::binary::variables::{Signature, TypeId};
use crate::symbols::Name;

/// The moves of a whole file.
struct Graph<'c, 'a> {
    context: &'c Context<'c, 'a>,
    successors: FxHashMap<Node, Vec<Node>>,
    /// What each call reads its pointer from.
    sources: BTreeMap<Site, Vec<Node>>,
    /// The nodes that some call reads.
    called: FxHashSet<Node>,
}

/// All that takes the address of one function. An imported one has a pointer for each relocation.
#[derive(Default)]
struct Taking {
    pointers: Vec<u64>,
    takers: Vec<Taker>,
}

pub fn follow<'a>(context: &Context<'_, 'a>, all: Vec<Facts<'a>>) -> PointerFlow<'a> {
    let mut graph = Graph {
        context,
        successors: FxHashMap::default(),
        sources: BTreeMap::new(),
        called: FxHashSet::default(),
    };
    let mut takings = BTreeMap::<Target, Taking>::new();
    let mut call_types = FxHashMap::default();
    for facts in all {
        for (from, to) in facts.moves {
            graph.add(from, to);
        }
        for (pointer, taker) in facts.taken {
            if let Some(target) = context.function(pointer) {
                let taking = takings.entry(target).or_default();
                taking.pointers.push(pointer);
                taking.takers.push(taker);
            }
        }
        for (target, taker) in facts.relocated {
            let taking = takings.entry(target).or_default();
            taking.takers.push(Taker::Code(taker));
        }
        call_types.extend(facts.call_types);
    }
    drop_imported_data(context, &mut takings);
    let calls = graph.calls(&takings, &call_types);
    let takings: Vec<_> = takings.into_iter().collect();
    let taken = takings
        .into_par_iter()
        .map(|(target, taking)| graph.taken_function(target, taking))
        .collect();
    PointerFlow { taken, calls }
}

/// A linked file says which of its imports are functions. An object file does not.
fn drop_imported_data(context: &Context, takings: &mut BTreeMap<Target, Taking>) {
    if context.image.is_relocatable {
        return;
    }
    let symbols = context.image.layout.file.dynamic_symbols();
    let functions: FxHashSet<&str> = symbols
        .filter(|symbol| symbol.kind() == SymbolKind::Text)
        .filter_map(|symbol| symbol.name().ok())
        .collect();
    takings
        .retain(|target, _| !matches!(target, Target::Symbol(name) if !functions.contains(name)));
}

impl<'a> Graph<'_, 'a> {
    fn add(&mut self, from: Node, to: Node) {
        self.successors.entry(from).or_default().push(to);
        if let Node::Call(site) = to {
            self.sources.entry(site).or_default().push(from);
            self.called.insert(from);
        }
    }

    /// All that `starts` move to. What is unknown leads nowhere, or everything would lead everywhere.
    fn reached(&self, mut pending: Vec<Node>) -> FxHashSet<Node> {
        let mut reached = FxHashSet::default();
        while let Some(node) = pending.pop() {
            for &next in self.successors.get(&node).into_iter().flatten() {
                if reached.insert(next) && next != Node::Unknown {
                    pending.push(next);
                }
            }
        }
        reached
    }

    fn calls(
        &self,
        takings: &BTreeMap<Target, Taking>,
        call_types: &FxHashMap<Site, TypeId>,
    ) -> Vec<PointerCall> {
        let image = self.context.image;
        let exports: FxHashSet<u64> = container::exports(image.layout.file)
            .into_iter()
            .map(|pointer| image.machine.location(pointer).address)
            .collect();
        let has_other_callers = |id: ObjectFunctionId| {
            let function = &image.layout.functions[id];
            let is_exported = if image.is_relocatable {
                !function.is_local
            } else {
                exports.contains(&function.start.offset)
            };
            is_exported || takings.contains_key(&Target::Function(id))
        };
        let mut unknown = vec![Node::Unknown];
        for &node in self.successors.keys() {
            if let Node::Parameter(id, _) | Node::StackParameter(id, _) = node
                && has_other_callers(id)
            {
                unknown.push(node);
            }
        }
        let open = self.reached(unknown);
        let types = &self.context.variables.types;
        let mut calls = Vec::new();
        for (&site, sources) in &self.sources {
            // Nearly all of these are direct calls.
            if matches!(sources[..], [Node::Function(_)]) {
                continue;
            }
            let holder = |&node: &Node| match node {
                Node::Function(_) => self.holder(Node::Call(site)),
                _ => self.holder(node),
            };
            calls.push(PointerCall {
                site,
                signature: call_types.get(&site).and_then(|&id| types.signature(id)),
                holders: in_order(sources.iter().filter_map(holder)),
                is_open: open.contains(&Node::Call(site)),
            });
        }
        calls
    }

    fn taken_function(&self, target: Target<'a>, mut taking: Taking) -> TakenFunction<'a> {
        let starts: Vec<_> = taking.pointers.into_iter().map(Node::Function).collect();
        let mut holders = Vec::new();
        for start in &starts {
            for &next in self.successors.get(start).into_iter().flatten() {
                if let Node::Call(site) = next
                    && self.sources[&site].len() > 1
                {
                    holders.extend(self.holder(next));
                }
            }
        }
        let reached = self.reached(starts);
        for &node in &reached {
            let is_storage = matches!(node, Node::Field(_) | Node::Variable(_) | Node::Vtable(..));
            if is_storage || self.called.contains(&node) {
                holders.extend(self.holder(node));
            }
        }
        let signature = self.signature(target);
        taking.takers.dedup();
        let is_only_for_system = taking.takers == [Taker::System];
        TakenFunction {
            target,
            signature,
            is_lost: reached.contains(&Node::Unknown)
                || (holders.is_empty() && !is_only_for_system),
            holders: in_order(holders.into_iter()),
            takers: taking.takers,
        }
    }

    fn signature(&self, target: Target) -> Option<Signature> {
        let Context {
            image, variables, ..
        } = self.context;
        let of_type = match target {
            Target::Function(id) => match self.context.described(id) {
                Some(described) => described.of_type,
                None => variables.declared_function(image.layout.functions[id].names[0])?,
            },
            Target::Symbol(symbol) => variables.declared_function(symbol)?,
            Target::Address(_) | Target::Unknown => return None,
        };
        variables.types.signature(of_type)
    }

    fn holder(&self, node: Node) -> Option<Holder> {
        let context = self.context;
        let names = &context.variables.types.names;
        let name = |id: ObjectFunctionId| Name::new(context.image.layout.functions[id].names[0]);
        Some(match node {
            Node::Unknown | Node::Function(_) => return None,
            Node::Field(field) => Holder::Field {
                owner: names.get(field.owner).into(),
                member: names.get(field.member).into(),
            },
            Node::Variable(index) => Holder::Variable(Name::new(context.symbols[index].name)),
            Node::Parameter(id, register) => Holder::Parameter {
                function: name(id),
                number: -1 - i64::from(register.0),
            },
            Node::StackParameter(id, offset) => Holder::Parameter {
                function: name(id),
                number: offset,
            },
            Node::Result(id) => Holder::Result(name(id)),
            Node::Either(site) | Node::Call(site) => Holder::Local {
                function: name(site.part),
                offset: site.offset,
            },
            Node::Vtable(offset, method) => Holder::Vtable {
                offset,
                name: method.map(|method| names.get(method).into()),
            },
        })
    }
}

fn in_order(holders: impl Iterator<Item = Holder>) -> Vec<Holder> {
    let distinct: FxHashSet<Holder> = holders.collect();
    let mut holders = Vec::from_iter(distinct);
    holders.sort_by_cached_key(Holder::to_string);
    holders
}
