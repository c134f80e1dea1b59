//! Draws a graph one node to a line, as `git log --graph` does: callers above, and a lane leading down to each callee.

use super::model::Graph;

/// Lanes beyond this many are not drawn.
pub const MOST_LANES: usize = 24;

pub struct Rung {
    pub node: usize,
    pub drawing: String,
    /// Callees at or above this line. These close cycles, and have no lane.
    pub loops_to: Vec<usize>,
}

/// Callers before callees, each as late as it can be, which keeps lanes short.
fn order(graph: &Graph, is_shown: &[bool]) -> Vec<usize> {
    let (mut order, mut is_seen) = (Vec::new(), vec![false; graph.nodes.len()]);
    let allocations = (0..graph.nodes.len()).filter(|&node| graph.nodes[node].is_allocation);
    for start in allocations.chain(0..graph.nodes.len()) {
        let mut path = Vec::new();
        let mut next = Some(start);
        loop {
            if let Some(node) =
                next.filter(|&node| is_shown[node] && !std::mem::replace(&mut is_seen[node], true))
            {
                path.push((node, graph.nodes[node].callers.iter()));
            }
            let Some((node, callers)) = path.last_mut() else {
                break;
            };
            next = callers.next().map(|&edge| graph.edges[edge].caller);
            if next.is_none() {
                order.push(*node);
                path.pop();
            }
        }
    }
    order
}

/// Also says whether some lanes had to be left out.
pub fn draw(graph: &Graph, is_shown: &[bool]) -> (Vec<Rung>, bool) {
    let (mut lane_of, mut is_drawn) = (
        vec![None; graph.nodes.len()],
        vec![false; graph.nodes.len()],
    );
    // Whether each lane is in use.
    let (mut lanes, mut rungs, mut is_cut) = (Vec::<bool>::new(), Vec::new(), false);
    let claim = |lanes: &mut Vec<bool>, preferred: Option<usize>| {
        let lane = preferred
            .filter(|&lane| !lanes[lane])
            .or_else(|| lanes.iter().position(|used| !used))
            .unwrap_or(lanes.len());
        lanes.resize(lanes.len().max(lane + 1), false);
        lanes[lane] = true;
        lane
    };
    for node in order(graph, is_shown) {
        let own = lane_of[node].unwrap_or_else(|| claim(&mut lanes, None));
        let above: Vec<bool> = lanes.iter().take(MOST_LANES).copied().collect();
        (lanes[own], is_drawn[node]) = (false, true);
        let callees = graph.nodes[node]
            .callees
            .iter()
            .map(|&edge| graph.edges[edge].callee)
            .filter(|&callee| is_shown[callee]);
        let (loops_to, below): (Vec<usize>, Vec<usize>) =
            callees.partition(|&callee| is_drawn[callee]);
        let targets: Vec<usize> = below
            .into_iter()
            .map(|callee| *lane_of[callee].get_or_insert_with(|| claim(&mut lanes, Some(own))))
            .collect();
        let (left, right) = targets.iter().fold((own, own), |(left, right), &lane| {
            (left.min(lane), right.max(lane))
        });
        let mut drawing = String::new();
        for lane in 0..lanes.len().min(MOST_LANES) {
            let (is_old, is_joined) = (above.get(lane) == Some(&true), targets.contains(&lane));
            drawing.push(match (is_joined, is_old, lane == left, lane == right) {
                _ if lane == own && graph.nodes[node].is_allocation => '◆',
                _ if lane == own && graph.nodes[node].calls.is_empty() => '✗',
                _ if lane == own => '●',
                (true, true, true, _) => '├',
                (true, true, _, true) => '┤',
                (true, true, ..) => '┼',
                (true, false, true, _) => '╭',
                (true, false, _, true) => '╮',
                (true, false, ..) => '┬',
                (false, true, ..) => '│',
                (false, false, ..) => {
                    if (left..right).contains(&lane) {
                        '─'
                    } else {
                        ' '
                    }
                }
            });
            drawing.push(if (left..right).contains(&lane) {
                '─'
            } else {
                ' '
            });
        }
        drawing.extend((right >= MOST_LANES).then_some('…'));
        is_cut |= right >= MOST_LANES;
        rungs.push(Rung {
            node,
            drawing: drawing.trim_end().into(),
            loops_to,
        });
    }
    (rungs, is_cut)
}
