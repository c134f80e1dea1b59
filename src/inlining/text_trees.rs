//! The joining of CoreCLR's text trees to its XML dumps.
//!
//! A text tree of a method that is also in an XML dump adds what that lacks: full names, and the offsets of calls.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::model::{InlineFunction, InlineFunctionId, InlineNodeId, InlineUnit, Producer};

/// What both formats show of a method's tree.
#[derive(PartialEq, Eq, Hash)]
struct TreeShape {
    token: Option<u32>,
    /// Each callee's token and number of children, in breadth-first order.
    calls: Vec<(u32, usize)>,
}

/// A method in one of the units.
#[derive(Clone, Copy)]
struct DumpedMethod {
    unit: usize,
    function: InlineFunctionId,
}

/// The methods of one shape in each format, in the order of the dumps.
#[derive(Default)]
struct AlikeMethods {
    in_xml: Vec<DumpedMethod>,
    in_text: Vec<DumpedMethod>,
}

/// Moves what the text trees know into the XML trees of the same shape, and unlists those text trees.
pub fn join_text_trees(units: &mut [InlineUnit]) {
    let mut by_shape = FxHashMap::<TreeShape, AlikeMethods>::default();
    for (unit_index, unit) in units.iter().enumerate() {
        for (function_index, function) in unit.functions.entries() {
            if !function.is_root {
                continue;
            }
            let method = DumpedMethod {
                unit: unit_index,
                function: function_index,
            };
            let alike = by_shape.entry(shape(unit, function)).or_default();
            match unit.producer {
                Producer::CoreClrXml(_) => alike.in_xml.push(method),
                Producer::CoreClrText => alike.in_text.push(method),
                Producer::Llvm | Producer::Gcc | Producer::CoreClrTrace => {}
            }
        }
    }
    for alike in by_shape.into_values() {
        let function = |method: DumpedMethod| &units[method.unit].functions[method.function];
        let in_xml = group(&alike.in_xml, |method| function(method).method);
        let in_text = group(&alike.in_text, |method| function(method).name.symbol());
        // The instances of a generic method share its token and often its shape. Only their order pairs them, so both
        // formats have to list them all.
        if in_xml.len() != in_text.len() {
            continue;
        }
        for (xml_listings, text_listings) in in_xml.iter().zip(&in_text) {
            for &xml in xml_listings {
                join(units, text_listings[0], xml);
            }
            for text in text_listings {
                let method = &mut units[text.unit].functions[text.function];
                method.is_root = false;
                method.children.clear();
            }
        }
    }
}

/// The listings of each method, in the order in which the methods first come.
fn group<K: Eq + Hash>(
    methods: &[DumpedMethod],
    key: impl Fn(DumpedMethod) -> K,
) -> Vec<Vec<DumpedMethod>> {
    let mut indices = FxHashMap::default();
    let mut groups = Vec::new();
    for &method in methods {
        let index = *indices.entry(key(method)).or_insert(groups.len());
        if index == groups.len() {
            groups.push(Vec::new());
        }
        groups[index].push(method);
    }
    groups
}

fn join(units: &mut [InlineUnit], from: DumpedMethod, to: DumpedMethod) {
    let Ok([text, xml]) = units.get_disjoint_mut([from.unit, to.unit]) else {
        return;
    };
    let text_nodes = breadth_first(text, &text.functions[from.function]);
    let xml_nodes = breadth_first(xml, &xml.functions[to.function]);
    for (text_node, xml_node) in text_nodes.into_iter().zip(xml_nodes) {
        let index = xml.node(xml_node).decision;
        let decision = &mut xml.decisions[index];
        decision.call_offset = text.decision(text_node).offset;
        xml.functions[decision.callee].name = text.callee(text_node).name.clone();
    }
    xml.functions[to.function].name = text.functions[from.function].name.clone();
}

fn shape(unit: &InlineUnit, method: &InlineFunction) -> TreeShape {
    let call = |node| {
        (
            unit.callee(node).method.token.unwrap_or(0),
            unit.node(node).children.len(),
        )
    };
    TreeShape {
        token: method.method.token,
        calls: breadth_first(unit, method).into_iter().map(call).collect(),
    }
}

fn breadth_first(unit: &InlineUnit, method: &InlineFunction) -> Vec<InlineNodeId> {
    let mut nodes = method.children.clone();
    let mut next = 0;
    while let Some(&node) = nodes.get(next) {
        nodes.extend(&unit.node(node).children);
        next += 1;
    }
    nodes
}
