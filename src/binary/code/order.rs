//! An order of the functions in which most are walked after those that they call, and so only once.
//!
//! It rests on a quick guess at the calls. A wrong guess costs time, and nothing else.

use rayon::prelude::*;

use super::image::Image;
use super::ops::{Flow, Instruction, Operand};
use super::relocate;
use crate::binary::functions::ObjectFunctionId;
use crate::id::IdVec;

/// All functions but the `.cold` parts, in waves. Except around a cycle, a function calls only those of earlier waves.
pub fn waves(image: &Image) -> Vec<Vec<ObjectFunctionId>> {
    let ids: Vec<ObjectFunctionId> = image.extents.ids().collect();
    let callees: Vec<_> = ids
        .par_iter()
        .map(|&id| likely_callees(image, id))
        .collect();
    let heights = heights(&callees.into_iter().collect());
    let mut waves = Vec::new();
    for (id, &height) in heights.entries() {
        if waves.len() <= height {
            waves.resize(height + 1, Vec::new());
        }
        if !image.extents[id].is_cold {
            waves[height].push(id);
        }
    }
    waves
}

/// The length of the longest chain of calls from each function, without the calls that close a cycle.
fn heights(
    callees: &IdVec<ObjectFunctionId, Vec<ObjectFunctionId>>,
) -> IdVec<ObjectFunctionId, usize> {
    let mut heights: IdVec<ObjectFunctionId, Option<usize>> =
        callees.iter().map(|_| None).collect();
    let mut is_seen: IdVec<ObjectFunctionId, bool> = callees.iter().map(|_| false).collect();
    let mut path = Vec::new();
    for root in callees.ids() {
        if !is_seen[root] {
            is_seen[root] = true;
            path.push((root, callees[root].iter()));
        }
        while let Some((function, rest)) = path.last_mut() {
            if let Some(&callee) = rest.find(|&&callee| !is_seen[callee]) {
                is_seen[callee] = true;
                path.push((callee, callees[callee].iter()));
                continue;
            }
            let below = callees[*function]
                .iter()
                .filter_map(|&callee| heights[callee]);
            heights[*function] = Some(below.max().map_or(0, |height| height + 1));
            path.pop();
        }
    }
    heights.iter().map(|height| height.unwrap_or(0)).collect()
}

fn likely_callees(image: &Image, function: ObjectFunctionId) -> Vec<ObjectFunctionId> {
    let machine = image.machine;
    let entry = image.extents[function].entry;
    let Some(region) = image.region(entry.address) else {
        return Vec::new();
    };
    let code = &region.bytes[(entry.address - region.start) as usize..];
    let size = image.size_in_file(function) as usize;
    let mut callees = Vec::new();
    let mut instruction = Instruction::default();
    let mut from = 0;
    while let Some(skipped) = code.get(from..size).and_then(machine.find_call) {
        let offset = from + skipped;
        from = offset + usize::from(machine.alignment);
        let location = entry.moved(offset as u64);
        if relocate::decode(image, &code[offset..], location, &mut instruction)
            && let Flow::Call(Operand::Constant(pointer), _)
            | Flow::Jump(Operand::Constant(pointer)) = instruction.flow
        {
            callees.extend(image.function_starting_at(machine.location(pointer).address));
        }
    }
    callees
}
