//! A drawing of a graph with one node to a line, as in `git log --graph`: callers above, and a lane leading down to
//! each callee.

use std::ops::Range;

use super::model::{ContextNode, Graph, GraphNodeId};
use crate::id::IdVec;

/// Lanes beyond this many are not drawn.
pub const MOST_LANES: usize = 24;

/// The lines of a drawn graph.
pub struct Diagram {
    pub lines: Vec<DiagramLine>,
    /// Some lanes had to be left out.
    pub is_cut: bool,
}

/// One node, with the lanes that pass it or start at it.
pub struct DiagramLine {
    pub node: GraphNodeId,
    pub drawing: String,
    /// Callees at or above this line. These close cycles, and have no lane.
    pub loops_to: Vec<GraphNodeId>,
}

pub fn draw(graph: &Graph, is_shown: &IdVec<GraphNodeId, bool>) -> Diagram {
    let mut lane_of: IdVec<GraphNodeId, Option<usize>> = vec![None; graph.nodes.len()].into();
    let mut is_drawn: IdVec<GraphNodeId, bool> = vec![false; graph.nodes.len()].into();
    let mut lanes = Lanes::default();
    let mut diagram = Diagram {
        lines: Vec::new(),
        is_cut: false,
    };
    for node in callers_first(graph, is_shown) {
        let own = lane_of[node].unwrap_or_else(|| lanes.take_free());
        let used_above = lanes.is_used.iter().take(MOST_LANES).copied().collect();
        lanes.is_used[own] = false;
        is_drawn[node] = true;

        let mut loops_to = Vec::new();
        let mut to_callees = Vec::new();
        for &edge in &graph.nodes[node].callees {
            let callee = graph.edges[edge].callee;
            if is_drawn[callee] {
                loops_to.push(callee);
            } else if is_shown[callee] {
                to_callees.push(*lane_of[callee].get_or_insert_with(|| lanes.take_preferably(own)));
            }
        }

        let junction = Junction::new(own, used_above, to_callees);
        diagram.is_cut |= junction.is_cut();
        let drawing = junction.draw(node_sign(&graph.nodes[node]), lanes.is_used.len());
        diagram.lines.push(DiagramLine {
            node,
            drawing,
            loops_to,
        });
    }
    diagram
}

/// Orders the shown nodes with callers before callees, each as late as it can be, which keeps lanes short.
fn callers_first(graph: &Graph, is_shown: &IdVec<GraphNodeId, bool>) -> Vec<GraphNodeId> {
    let mut order = Vec::new();
    let mut is_waiting = is_shown.clone();
    let allocations = graph
        .nodes
        .ids()
        .filter(|&node| graph.nodes[node].is_allocation);
    for start in allocations.chain(graph.nodes.ids()) {
        if !is_waiting[start] {
            continue;
        }
        is_waiting[start] = false;
        let mut path = vec![(start, graph.nodes[start].callers.iter())];
        while let Some((node, edges)) = path.last_mut() {
            let Some(&edge) = edges.next() else {
                order.push(*node);
                path.pop();
                continue;
            };
            let caller = graph.edges[edge].caller;
            if is_waiting[caller] {
                is_waiting[caller] = false;
                path.push((caller, graph.nodes[caller].callers.iter()));
            }
        }
    }
    order
}

fn node_sign(node: &ContextNode) -> char {
    if node.is_allocation {
        '◆'
    } else if node.calls.is_empty() {
        '✗'
    } else {
        '●'
    }
}

/// The columns of the drawing, from the left.
#[derive(Default)]
struct Lanes {
    is_used: Vec<bool>,
}

impl Lanes {
    /// Takes the leftmost free lane, or adds one.
    fn take_free(&mut self) -> usize {
        match self.is_used.iter().position(|is_used| !is_used) {
            Some(lane) => {
                self.is_used[lane] = true;
                lane
            }
            None => {
                self.is_used.push(true);
                self.is_used.len() - 1
            }
        }
    }

    fn take_preferably(&mut self, lane: usize) -> usize {
        if self.is_used[lane] {
            return self.take_free();
        }
        self.is_used[lane] = true;
        lane
    }
}

/// The lanes on one line, where a horizontal stroke joins the node to the lanes of its callees.
struct Junction {
    own: usize,
    used_above: Vec<bool>,
    to_callees: Vec<usize>,
    /// The stroke runs from the lane `start` to the lane `end`.
    stroke: Range<usize>,
}

impl Junction {
    fn new(own: usize, used_above: Vec<bool>, to_callees: Vec<usize>) -> Self {
        let left = to_callees.iter().copied().fold(own, usize::min);
        let right = to_callees.iter().copied().fold(own, usize::max);
        Junction {
            own,
            used_above,
            to_callees,
            stroke: left..right,
        }
    }

    fn is_cut(&self) -> bool {
        self.stroke.end >= MOST_LANES
    }

    fn draw(&self, node_sign: char, lane_count: usize) -> String {
        let mut drawing = String::new();
        for lane in 0..lane_count.min(MOST_LANES) {
            drawing.push(if lane == self.own {
                node_sign
            } else {
                self.lane_sign(lane)
            });
            drawing.push(self.filler(lane));
        }
        if self.is_cut() {
            drawing.push('…');
        }
        drawing.trim_end().into()
    }

    fn lane_sign(&self, lane: usize) -> char {
        let comes_from_above = self.used_above.get(lane) == Some(&true);
        if !self.to_callees.contains(&lane) {
            return if comes_from_above {
                '│'
            } else {
                self.filler(lane)
            };
        }
        if lane == self.stroke.start {
            if comes_from_above { '├' } else { '╭' }
        } else if lane == self.stroke.end {
            if comes_from_above { '┤' } else { '╮' }
        } else if comes_from_above {
            '┼'
        } else {
            '┬'
        }
    }

    /// What stands between a lane and the next.
    fn filler(&self, lane: usize) -> char {
        if self.stroke.contains(&lane) {
            '─'
        } else {
            ' '
        }
    }
}
