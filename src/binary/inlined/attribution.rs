//! The bytes of each node of a tree, from the ranges of addresses that its entries claim.
//!
//! A byte belongs to one node only: of those that claim it, to the last in depth-first order. That is the innermost,
//! and it is what LLVM's `DWARFUnit::updateAddressDieMap` does. Ranges are never spanned, since the code of
//! neighbouring calls is interleaved.

use std::collections::BinaryHeap;
use std::ops::Range;

use super::model::{CodeNode, CodeNodeId};
use crate::id::IdVec;

/// Addresses that a node's entry says are its own.
pub struct Claim {
    pub range: Range<u64>,
    pub node: CodeNodeId,
}

/// A claim that has begun. The greatest is that of the last node.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct OpenClaim {
    node: CodeNodeId,
    end: u64,
}

/// Sets the bytes and the number of descendants of every node. Only addresses that the root claims count.
pub fn attribute(nodes: &mut IdVec<CodeNodeId, CodeNode>, claims: &mut [Claim]) {
    claims.sort_unstable_by_key(|claim| claim.range.start);
    let mut open = BinaryHeap::new();
    let mut unopened = claims.iter().peekable();
    let mut address = 0;
    let mut function_end = 0;
    loop {
        while let Some(claim) = unopened.next_if(|claim| claim.range.start <= address) {
            let (node, end) = (claim.node, claim.range.end);
            open.push(OpenClaim { node, end });
            if node == CodeNodeId::ROOT {
                function_end = function_end.max(end);
            }
        }
        while open.peek().is_some_and(|claim| claim.end <= address) {
            open.pop();
        }
        let next_start = unopened.peek().map(|claim| claim.range.start);
        if let Some(owner) = open.peek()
            && address < function_end
        {
            let end = owner
                .end
                .min(function_end)
                .min(next_start.unwrap_or(u64::MAX));
            let length = u32::try_from(end - address).unwrap_or(u32::MAX);
            let own = &mut nodes[owner.node].self_bytes;
            *own = own.saturating_add(length);
            address = end;
        } else if let Some(start) = next_start {
            address = start;
        } else {
            break;
        }
    }
    sum_subtrees(nodes);
}

fn sum_subtrees(nodes: &mut IdVec<CodeNodeId, CodeNode>) {
    for id in nodes.ids().rev() {
        let node = &mut nodes[id];
        node.bytes = node.bytes.saturating_add(node.self_bytes);
        if id == CodeNodeId::ROOT {
            break;
        }
        let CodeNode {
            parent,
            bytes,
            descendants,
            ..
        } = *node;
        let parent = &mut nodes[parent];
        parent.bytes = parent.bytes.saturating_add(bytes);
        parent.descendants += descendants + 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::binary::inlined::model::SourceFunctionId;
    use crate::id::Id;

    /// The bytes and the own bytes of nodes that are each given as their parent and the starts and ends of their ranges.
    fn bytes_of(entries: &[(usize, &[[u64; 2]])]) -> Vec<[u32; 2]> {
        let mut nodes = IdVec::default();
        let mut claims = Vec::new();
        for &(parent, ranges) in entries {
            let function = SourceFunctionId::from_index(0);
            let node = nodes.push(CodeNode::new(function, CodeNodeId::from_index(parent)));
            claims.extend(ranges.iter().map(|&[start, end]| Claim {
                range: start..end,
                node,
            }));
        }
        attribute(&mut nodes, &mut claims);
        nodes
            .iter()
            .map(|node| [node.bytes, node.self_bytes])
            .collect()
    }

    #[test]
    fn ranges_are_summed_and_not_spanned() {
        let bytes = bytes_of(&[
            (0, &[[0, 100]]),
            (0, &[[10, 20], [80, 90]]),
            (1, &[[12, 15]]),
        ]);
        assert_eq!(bytes, [[100, 80], [20, 17], [3, 3]]);
    }

    #[test]
    fn a_byte_that_two_calls_claim_counts_once() {
        let bytes = bytes_of(&[
            (0, &[[0, 50]]),
            (0, &[[10, 30], [10, 20]]),
            (0, &[[20, 40]]),
        ]);
        assert_eq!(bytes, [[50, 20], [10, 10], [20, 20]]);
    }

    #[test]
    fn a_call_has_the_bytes_of_those_within_it_but_none_outside_the_function() {
        let bytes = bytes_of(&[
            (0, &[[10, 50], [70, 80]]),
            (0, &[[0, 20]]),
            (1, &[[40, 75]]),
        ]);
        assert_eq!(bytes, [[50, 25], [25, 10], [15, 15]]);
    }
}
