//! The joining of CoreCLR's text trees to its XML dumps.
//!
//! A text tree of a method that is also in an XML dump adds what that lacks: full names, and the offsets of calls.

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

/// Moves what the text trees know into the XML trees of the same shape, and unlists those text trees.
pub fn join_text_trees(units: &mut [InlineUnit]) {
    let mut in_xml = FxHashMap::default();
    let mut in_text = Vec::new();
    for (unit_index, unit) in units.iter().enumerate() {
        for (function_index, function) in unit.functions.entries() {
            if !function.is_root {
                continue;
            }
            let method = DumpedMethod {
                unit: unit_index,
                function: function_index,
            };
            match unit.producer {
                Producer::CoreClrXml(_) => {
                    in_xml.insert(shape(unit, function), method);
                }
                Producer::CoreClrText => in_text.push((shape(unit, function), method)),
                Producer::Llvm | Producer::Gcc => {}
            }
        }
    }
    for (shape, text) in in_text {
        if let Some(&xml) = in_xml.get(&shape) {
            join(units, text, xml);
        }
    }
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
    let method = &mut text.functions[from.function];
    xml.functions[to.function].name = method.name.clone();
    method.is_root = false;
    method.children.clear();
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
