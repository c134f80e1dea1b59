//! Paths of timers, each held once with the time spent on it.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;

use super::header_paths::{WindowsHeaders, is_from_windows};
use super::timer_names;
use crate::id::{Id, IdVec, define_id};
use crate::lazy::Lazy;
use crate::symbols::{StringId, Strings, normalise_path};

define_id! {
    /// A [`Timer`] of one tree.
    pub TimerId
}

impl TimerId {
    /// The nameless timer of the root.
    const ROOT: TimerId = TimerId(0);
}

define_id! {
    /// A [`TimerNode`] of one tree.
    pub TimerNodeId
}

impl TimerNodeId {
    /// Stands above the outermost timers.
    pub const ROOT: TimerNodeId = TimerNodeId(0);
}

/// One thing that a compiler timed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Timer {
    pub name: StringId,
    /// The header, template or function that it worked on.
    pub detail: StringId,
}

/// What tells one timer from another in a view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TimerKey {
    Name,
    NameAndDetail,
}

/// What becomes of the paths of headers when trees are added up.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum HeaderPaths {
    /// One header reached as `./a.h` and as `src/../a.h` is one timer.
    #[default]
    Normalised,
    Raw,
}

/// A timer as it ran within one path of other timers.
///
/// Times are integers, so that sums do not depend on the order in which threads finish.
#[derive(Clone, Copy, Debug)]
pub struct TimerNode {
    pub parent: TimerNodeId,
    pub timer: TimerId,
    /// Its cumulative time.
    pub time: u64,
    pub flat: u64,
    pub count: u64,
}

impl TimerNode {
    fn new(parent: TimerNodeId, timer: TimerId) -> Self {
        TimerNode {
            parent,
            timer,
            time: 0,
            flat: 0,
            count: 0,
        }
    }

    pub fn add_time(&mut self, time: u64) {
        self.time = self.time.saturating_add(time);
    }

    pub fn add_flat(&mut self, flat: u64) {
        self.flat = self.flat.saturating_add(flat);
    }

    pub fn add_count(&mut self, count: u64) {
        self.count = self.count.saturating_add(count);
    }
}

/// A tree of timers. A parent always comes before its children in `nodes`.
#[derive(Clone)]
pub struct TimerTree {
    pub strings: Strings,
    pub timers: IdVec<TimerId, Timer>,
    pub nodes: IdVec<TimerNodeId, TimerNode>,
    /// The name of the timer that was last asked for.
    last_name: StringId,
    lookup: TimerLookup,
    /// Made once the tree is complete.
    children: Lazy<TimerChildren>,
}

/// How many children of a node are found without a lookup by hash.
const DIRECT_CHILDREN: usize = 2;

/// The tables that find a timer or a node again while a tree grows.
///
/// Most details have one timer, most timers one node, and most nodes few children. The lists hold those first ones,
/// and spare a lookup by hash. A slot holds its key too, since fetching that from the node would miss the cache.
#[derive(Clone, Default)]
struct TimerLookup {
    /// Indexed by the `StringId` of the detail, with the name as the key.
    first_timers: Vec<Slot<StringId, TimerId>>,
    other_timers: FxHashMap<Timer, TimerId>,
    first_children: IdVec<TimerNodeId, [Slot<TimerId, TimerNodeId>; DIRECT_CHILDREN]>,
    /// The key is the parent.
    first_nodes: IdVec<TimerId, Slot<TimerNodeId, TimerNodeId>>,
    other_nodes: FxHashMap<(TimerNodeId, TimerId), TimerNodeId>,
    windows_headers: WindowsHeaders,
}

/// Room for one id and the key that finds it. It is empty while it holds the id of the root, which is never looked up.
#[derive(Clone, Copy)]
struct Slot<Key, Found> {
    key: Key,
    id: Found,
}

impl<Key: PartialEq, Found: Id> Slot<Key, Found> {
    fn empty(any_key: Key) -> Self {
        Slot {
            key: any_key,
            id: Found::from_index(0),
        }
    }

    /// The id under `key`, which becomes `new` if the slot is empty. `None` if the slot is another key's.
    fn find_or_fill(&mut self, key: Key, new: Found) -> Option<Found> {
        if self.id.index() == 0 {
            *self = Slot { key, id: new };
            return Some(new);
        }
        (self.key == key).then_some(self.id)
    }
}

/// The children of every node, in one list.
#[derive(Clone)]
struct TimerChildren {
    /// For each node, where its children start in `children`. One more entry marks the end.
    starts: Vec<u32>,
    children: Vec<TimerNodeId>,
}

impl Default for TimerTree {
    fn default() -> Self {
        let mut tree = TimerTree {
            strings: Strings::default(),
            timers: IdVec::default(),
            nodes: IdVec::default(),
            last_name: StringId::EMPTY,
            lookup: TimerLookup::default(),
            children: Lazy::new(),
        };
        tree.push_timer(Timer {
            name: StringId::EMPTY,
            detail: StringId::EMPTY,
        });
        tree.push_node(TimerNodeId::ROOT, TimerId::ROOT);
        tree
    }
}

impl Index<TimerNodeId> for TimerTree {
    type Output = TimerNode;

    fn index(&self, id: TimerNodeId) -> &TimerNode {
        &self.nodes[id]
    }
}

impl IndexMut<TimerNodeId> for TimerTree {
    fn index_mut(&mut self, id: TimerNodeId) -> &mut TimerNode {
        &mut self.nodes[id]
    }
}

impl TimerTree {
    pub fn name(&self, timer: TimerId) -> &str {
        self.strings.get(self.timers[timer].name)
    }

    pub fn detail(&self, timer: TimerId) -> &str {
        self.strings.get(self.timers[timer].detail)
    }

    /// The name of the pass that a timer measures.
    pub fn pass_name(&self, timer: TimerId) -> &str {
        timer_names::pass_name(self.name(timer), self.detail(timer))
    }

    /// The symbol of the one function that a timer of the optimizer or the code generator worked on.
    pub fn compiled_symbol(&self, timer: TimerId) -> Option<&str> {
        timer_names::compiled_symbol(self.name(timer), self.detail(timer))
    }

    /// Whether it has no node but the root.
    pub fn is_empty(&self) -> bool {
        self.nodes.len() == 1
    }

    /// Every node but the root, parents first.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = TimerNodeId> + use<> {
        (1..self.nodes.len()).map(TimerNodeId::from_index)
    }

    /// The nodes that `node` ran within, the innermost first, without the root.
    pub fn ancestors(&self, node: TimerNodeId) -> impl Iterator<Item = TimerNodeId> {
        std::iter::successors(Some(self[node].parent), |&above| Some(self[above].parent))
            .take_while(|&above| above != TimerNodeId::ROOT)
    }

    /// The children of a node. No node may be added after this has been called.
    pub fn children(&self, id: TimerNodeId) -> &[TimerNodeId] {
        let all = self.children.get_or_init_serially(|| self.list_children());
        let start = all.starts[id.index()] as usize;
        let end = all.starts[id.index() + 1] as usize;
        &all.children[start..end]
    }

    /// Sorts the nodes by their parents, with a counting sort.
    fn list_children(&self) -> TimerChildren {
        let mut starts = vec![0u32; self.nodes.len() + 1];
        for id in self.ids() {
            starts[self[id].parent.index()] += 1;
        }
        for index in 1..starts.len() {
            starts[index] += starts[index - 1];
        }
        // Each entry is at the end of its node's range, and reaches the start as the range is filled backwards.
        let mut children = vec![TimerNodeId::ROOT; self.nodes.len() - 1];
        for id in self.ids().rev() {
            let start = &mut starts[self[id].parent.index()];
            *start -= 1;
            children[*start as usize] = id;
        }
        TimerChildren { starts, children }
    }

    /// The time of the outermost timers.
    pub fn total(&self) -> u64 {
        self.nodes
            .iter()
            .skip(1)
            .filter(|node| node.parent == TimerNodeId::ROOT)
            .fold(0, |sum, node| sum.saturating_add(node.time))
    }

    /// Finds or makes the timer with this name and detail.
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
        let lookup = &mut self.lookup;
        let new = TimerId::from_index(self.timers.len());
        lookup
            .first_timers
            .resize(self.strings.len(), Slot::empty(StringId::EMPTY));
        let first = &mut lookup.first_timers[timer.detail.index()];
        let id = match first.find_or_fill(timer.name, new) {
            Some(id) => id,
            None => *lookup.other_timers.entry(timer).or_insert(new),
        };
        if id == new {
            self.push_timer(timer);
        }
        id
    }

    fn push_timer(&mut self, timer: Timer) {
        self.timers.push(timer);
        self.lookup.first_nodes.push(Slot::empty(TimerNodeId::ROOT));
    }

    /// Finds or makes the child of `parent` whose timer has this name and no detail.
    pub fn named_child(&mut self, parent: TimerNodeId, name: &str) -> TimerNodeId {
        let timer = self.timer(name, "");
        self.child(parent, timer)
    }

    /// Finds or makes the child of `parent` for this timer. It never searches the children, which may be very many.
    pub fn child(&mut self, parent: TimerNodeId, timer: TimerId) -> TimerNodeId {
        let new = TimerNodeId::from_index(self.nodes.len());
        let id = self.find_or_register(parent, timer, new);
        if id == new {
            self.push_node(parent, timer);
        }
        id
    }

    /// Finds the child of `parent` for this timer, or else enters `new` for it in the first free slot.
    ///
    /// A slot is written once, so a node is always found in the one that it was put in.
    fn find_or_register(
        &mut self,
        parent: TimerNodeId,
        timer: TimerId,
        new: TimerNodeId,
    ) -> TimerNodeId {
        let lookup = &mut self.lookup;
        for slot in &mut lookup.first_children[parent] {
            if let Some(id) = slot.find_or_fill(timer, new) {
                return id;
            }
        }
        if let Some(id) = lookup.first_nodes[timer].find_or_fill(parent, new) {
            return id;
        }
        *lookup.other_nodes.entry((parent, timer)).or_insert(new)
    }

    fn push_node(&mut self, parent: TimerNodeId, timer: TimerId) {
        let no_children = [Slot::empty(TimerId::ROOT); DIRECT_CHILDREN];
        self.lookup.first_children.push(no_children);
        self.nodes.push(TimerNode::new(parent, timer));
    }

    /// Sets each flat time to the node's time less its children's, or to 0 where those are more.
    pub fn derive_flat_times(&mut self) {
        for id in self.ids() {
            let TimerNode { parent, time, .. } = self[id];
            self[id].flat = time;
            self[parent].flat = self[parent].flat.saturating_sub(time);
        }
    }

    /// Makes room for so many more nodes and as many timers, whose details have so many bytes in all.
    pub fn reserve(&mut self, count: usize, bytes: usize) {
        self.strings.reserve(count, bytes);
        self.timers.reserve(count);
        self.nodes.reserve(count);
        self.lookup.first_timers.reserve(count);
        self.lookup.first_children.reserve(count);
        self.lookup.first_nodes.reserve(count);
        // Most are found in a slot.
        self.lookup.other_timers.reserve(count / 4);
        self.lookup.other_nodes.reserve(count / 4);
    }

    /// Adds `other`, and returns the ids that its timers have here.
    pub fn merge(&mut self, other: &TimerTree, paths: HeaderPaths) -> IdVec<TimerId, TimerId> {
        let own_timers = self.merge_timers(other, paths);
        let mut own_nodes: IdVec<TimerNodeId, _> = Vec::with_capacity(other.nodes.len()).into();
        own_nodes.push(TimerNodeId::ROOT);
        for node in other.nodes.iter().skip(1) {
            let id = self.child(own_nodes[node.parent], own_timers[node.timer]);
            let own = &mut self[id];
            own.add_time(node.time);
            own.add_flat(node.flat);
            own.add_count(node.count);
            own_nodes.push(id);
        }
        own_timers
    }

    fn merge_timers(&mut self, other: &TimerTree, paths: HeaderPaths) -> IdVec<TimerId, TimerId> {
        let mut own_strings = vec![None; other.strings.len()];
        let mut copy = |strings: &mut Strings, id: StringId| {
            *own_strings[id.index()].get_or_insert_with(|| strings.intern_from(&other.strings, id))
        };
        let header = other.strings.find(timer_names::HEADER);
        let is_windows_trace = other.timers.iter().any(|timer| {
            Some(timer.name) == header && is_from_windows(other.strings.get(timer.detail))
        });
        let mut own_timers = IdVec::from(vec![TimerId::ROOT]);
        for timer in other.timers.iter().skip(1) {
            let name = copy(&mut self.strings, timer.name);
            let detail = if Some(timer.name) == header && paths == HeaderPaths::Normalised {
                self.intern_header(other.strings.get(timer.detail), is_windows_trace)
            } else {
                copy(&mut self.strings, timer.detail)
            };
            own_timers.push(self.intern(Timer { name, detail }));
        }
        own_timers
    }

    fn intern_header(&mut self, path: &str, is_windows_trace: bool) -> StringId {
        let is_unix_path = path.starts_with('/') && !path.starts_with("//");
        if is_windows_trace && !is_unix_path {
            self.lookup.windows_headers.intern(path, &mut self.strings)
        } else {
            self.strings.intern(&normalise_path(path))
        }
    }

    /// Settles how headers are spelled, and frees what only adding needs.
    pub fn freeze(&mut self) {
        let shown = self.lookup.windows_headers.shown_spellings();
        if !shown.is_empty() {
            let header = self.strings.find(timer_names::HEADER);
            for id in self.timers.ids() {
                let timer = &mut self.timers[id];
                if Some(timer.name) == header
                    && let Some(&spelling) = shown.get(&timer.detail)
                {
                    timer.detail = spelling;
                }
            }
        }
        self.lookup = TimerLookup::default();
        self.strings.freeze();
    }
}
