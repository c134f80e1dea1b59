//! Paths of timers, each held once with the time spent on it.

use rustc_hash::FxHashMap;

use crate::lazy::Lazy;
use crate::symbols::{StringId, Strings};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TimerId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(pub u32);

impl NodeId {
    /// Stands above the outermost timers.
    pub const ROOT: NodeId = NodeId(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Timer {
    pub name: StringId,
    /// The header, template or function that it worked on.
    pub detail: StringId,
}

/// Times are integers, so that sums do not depend on the order in which threads finish.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub parent: NodeId,
    pub timer: TimerId,
    pub time: u64,
    pub flat: u64,
    pub count: u64,
}

/// A parent always comes before its children in `nodes`.
#[derive(Clone)]
pub struct Tree {
    pub strings: Strings,
    pub timers: Vec<Timer>,
    last_name: StringId,
    /// Most details have one timer, most timers one node, and most nodes few children. These hold the first, and spare
    /// a lookup by hash.
    first_timers: Vec<TimerId>,
    first_nodes: Vec<NodeId>,
    first_children: Vec<[NodeId; 2]>,
    other_timers: FxHashMap<Timer, TimerId>,
    pub nodes: Vec<Node>,
    other_nodes: FxHashMap<(NodeId, TimerId), NodeId>,
    /// For each node where its children start, and then all the children. Made once the tree is complete.
    children: Lazy<(Vec<u32>, Vec<NodeId>)>,
}

impl Default for Tree {
    fn default() -> Self {
        Tree {
            strings: Strings::default(),
            timers: vec![Timer {
                name: StringId::EMPTY,
                detail: StringId::EMPTY,
            }],
            last_name: StringId::EMPTY,
            first_timers: Vec::new(),
            first_nodes: vec![NodeId::ROOT],
            first_children: vec![[NodeId::ROOT; 2]],
            other_timers: FxHashMap::default(),
            nodes: vec![Node {
                parent: NodeId::ROOT,
                timer: TimerId(0),
                time: 0,
                flat: 0,
                count: 0,
            }],
            other_nodes: FxHashMap::default(),
            children: Lazy::new(),
        }
    }
}

impl std::ops::Index<NodeId> for Tree {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

impl std::ops::IndexMut<NodeId> for Tree {
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.0 as usize]
    }
}

impl Tree {
    pub fn timer(&mut self, name: &str, detail: &str) -> TimerId {
        // Spans of one kind come in runs.
        if self.strings.get(self.last_name) != name {
            self.last_name = self.strings.intern(name);
        }
        let timer = Timer {
            name: self.last_name,
            detail: self.strings.intern(detail),
        };
        self.intern(timer)
    }

    fn intern(&mut self, timer: Timer) -> TimerId {
        self.first_timers.resize(self.strings.len(), TimerId(0));
        let (new, first) = (
            TimerId(self.timers.len() as u32),
            &mut self.first_timers[timer.detail.index()],
        );
        if *first == TimerId(0) {
            *first = new;
        }
        let is_first = *first == new || self.timers[first.0 as usize] == timer;
        let id = if is_first {
            *first
        } else {
            *self.other_timers.entry(timer).or_insert(new)
        };
        if id == new {
            self.timers.push(timer);
            self.first_nodes.push(NodeId::ROOT);
        }
        id
    }

    pub fn name(&self, timer: TimerId) -> &str {
        self.strings.get(self.timers[timer.0 as usize].name)
    }

    pub fn detail(&self, timer: TimerId) -> &str {
        self.strings.get(self.timers[timer.0 as usize].detail)
    }

    /// Finds or makes the child, by hash: a node may have very many.
    pub fn child(&mut self, parent: NodeId, timer: TimerId) -> NodeId {
        let new = NodeId(self.nodes.len() as u32);
        // A slot is written once, so a node is always found in the one that it was put in.
        let claim = |slot: &mut NodeId| {
            if *slot == NodeId::ROOT {
                *slot = new;
            }
            let is_it = |node: &Node| node.parent == parent && node.timer == timer;
            self.nodes
                .get(slot.0 as usize)
                .is_none_or(is_it)
                .then_some(*slot)
        };
        let id = (self.first_children[parent.0 as usize]
            .iter_mut()
            .find_map(claim))
        .or_else(|| claim(&mut self.first_nodes[timer.0 as usize]))
        .unwrap_or_else(|| *self.other_nodes.entry((parent, timer)).or_insert(new));
        if id == new {
            self.first_children.push([NodeId::ROOT; 2]);
            self.nodes.push(Node {
                parent,
                timer,
                time: 0,
                flat: 0,
                count: 0,
            });
        }
        id
    }

    pub fn add(&mut self, id: NodeId, time: u64, flat: u64, count: u64) {
        let node = &mut self[id];
        (node.time, node.flat) = (
            node.time.saturating_add(time),
            node.flat.saturating_add(flat),
        );
        node.count = node.count.saturating_add(count);
    }

    /// Sets each flat time to the node's time less its children's, or to 0 where those are more.
    pub fn derive_flat_times(&mut self) {
        for index in 1..self.nodes.len() {
            let Node { parent, time, .. } = self.nodes[index];
            self.nodes[index].flat = time;
            self[parent].flat = self[parent].flat.saturating_sub(time);
        }
    }

    /// The time of the outermost timers.
    pub fn total(&self) -> u64 {
        self.nodes[1..]
            .iter()
            .filter(|node| node.parent == NodeId::ROOT)
            .fold(0, |sum, node| sum.saturating_add(node.time))
    }

    /// Adds `other`, and returns the ids that its timers have here. `respell` may replace the path of a `Source` timer.
    pub fn merge(
        &mut self,
        other: &Tree,
        respell: impl Fn(&str) -> Option<String>,
    ) -> Vec<TimerId> {
        let mut strings = vec![None; other.strings.len()];
        let (mut timers, source) = (vec![TimerId(0)], other.strings.find("Source"));
        for timer in &other.timers[1..] {
            let mut intern = |id: StringId| {
                *strings[id.index()]
                    .get_or_insert_with(|| self.strings.intern(other.strings.get(id)))
            };
            let name = intern(timer.name);
            let detail = match (Some(timer.name) == source)
                .then(|| respell(other.strings.get(timer.detail)))
                .flatten()
            {
                Some(detail) => self.strings.intern(&detail),
                None => intern(timer.detail),
            };
            timers.push(self.intern(Timer { name, detail }));
        }
        let mut ids = Vec::with_capacity(other.nodes.len());
        ids.push(NodeId::ROOT);
        for node in &other.nodes[1..] {
            let id = self.child(ids[node.parent.0 as usize], timers[node.timer.0 as usize]);
            self.add(id, node.time, node.flat, node.count);
            ids.push(id);
        }
        timers
    }

    /// Frees what only adding needs.
    pub fn freeze(&mut self) {
        (
            self.first_timers,
            self.first_nodes,
            self.first_children,
            self.other_timers,
            self.other_nodes,
        ) = Default::default();
        self.strings.freeze();
    }

    pub fn children(&self, id: NodeId) -> &[NodeId] {
        let (starts, children) = self.children.get_or_init_serially(|| {
            let mut starts = vec![0u32; self.nodes.len() + 1];
            self.nodes[1..]
                .iter()
                .for_each(|node| starts[node.parent.0 as usize] += 1);
            (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
            let mut children = vec![NodeId::ROOT; self.nodes.len() - 1];
            for (index, node) in self.nodes.iter().enumerate().skip(1).rev() {
                starts[node.parent.0 as usize] -= 1;
                children[starts[node.parent.0 as usize] as usize] = NodeId(index as u32);
            }
            (starts, children)
        });
        &children[starts[id.0 as usize] as usize..starts[id.0 as usize + 1] as usize]
    }

    /// Every node but the root, parents first.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (1..self.nodes.len() as u32).map(NodeId)
    }
}
