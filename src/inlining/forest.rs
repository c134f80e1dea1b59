//! The trees of all units, and places in them. A node may stand in many places, so a place is a path.

use rustc_hash::FxHashMap;

use super::model::{Decision, Function, Producer, Unit};
use crate::lazy::Lazy;
use crate::symbols::{Naming, md5_id, most_exactly_named};

pub struct Root {
    pub unit: usize,
    pub function: usize,
    /// From the symbol, so that it survives edits elsewhere.
    id: String,
}

pub struct Forest {
    pub units: Vec<Unit>,
    pub roots: Vec<Root>,
    own: Lazy<Vec<CallPath>>,
}

/// A function, or a call somewhere in its tree.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CallPath {
    pub root: usize,
    /// Each node on the way, with its number among its siblings.
    pub steps: Vec<(u32, u32)>,
}

impl CallPath {
    pub fn of_root(root: usize) -> Self {
        CallPath {
            root,
            steps: Vec::new(),
        }
    }

    pub fn node(&self) -> Option<u32> {
        self.steps.last().map(|step| step.1)
    }

    pub fn ancestor(&self, depth: usize) -> CallPath {
        CallPath {
            root: self.root,
            steps: self.steps[..depth].to_vec(),
        }
    }

    pub fn is_within(&self, other: &CallPath) -> bool {
        self.root == other.root && self.steps.starts_with(&other.steps)
    }
}

impl Forest {
    pub fn new(mut units: Vec<Unit>) -> Self {
        join_text_trees(&mut units);
        let (mut roots, mut uses) = (Vec::new(), FxHashMap::<u64, usize>::default());
        for (unit, known) in units.iter().enumerate() {
            for (function, known) in known
                .functions
                .iter()
                .enumerate()
                .filter(|(_, known)| known.is_root || !known.children.is_empty())
            {
                let hash = known
                    .method
                    .hash
                    .map_or_else(|| md5_id(known.name.symbol()), u64::from)
                    & 0xff_ffff;
                let count = *uses
                    .entry(hash)
                    .and_modify(|count| *count += 1)
                    .or_insert(1);
                roots.push(Root {
                    unit,
                    function,
                    id: if count == 1 {
                        format!("{hash:06x}")
                    } else {
                        format!("{hash:06x}-{count}")
                    },
                });
            }
        }
        Forest {
            units,
            roots,
            own: Lazy::new(),
        }
    }

    pub fn unit(&self, place: &CallPath) -> &Unit {
        &self.units[self.roots[place.root].unit]
    }

    pub fn caller(&self, place: &CallPath) -> &Function {
        &self.unit(place).functions[self.roots[place.root].function]
    }

    /// The callee, or for a root the function itself.
    pub fn function(&self, place: &CallPath) -> &Function {
        place
            .node()
            .map_or_else(|| self.caller(place), |node| self.unit(place).callee(node))
    }

    pub fn decision(&self, place: &CallPath) -> Option<&Decision> {
        place.node().map(|node| self.unit(place).decision(node))
    }

    /// False for a root, which is no call.
    pub fn is_inlined(&self, place: &CallPath) -> bool {
        self.decision(place)
            .is_some_and(|decision| decision.is_inlined)
    }

    pub fn child_nodes(&self, place: &CallPath) -> &[u32] {
        place.node().map_or(&self.caller(place).children, |node| {
            &self.unit(place).node(node).children
        })
    }

    fn barrier(&self, place: &CallPath) -> u32 {
        place
            .steps
            .iter()
            .map(|&(_, node)| self.unit(place).node(node).decision)
            .max()
            .unwrap_or(0)
    }

    pub fn is_inherited(&self, place: &CallPath) -> bool {
        place
            .node()
            .is_some_and(|node| self.unit(place).node(node).decision < self.barrier(place))
    }

    /// Whether a decision made for this very function lies at or below it.
    pub fn leads_to_own(&self, place: &CallPath) -> bool {
        place
            .node()
            .is_none_or(|node| self.unit(place).node(node).newest >= self.barrier(place))
    }

    /// Calls without a definition come last, so that the others have the same ids from text remarks, which lack them.
    pub fn children(&self, place: &CallPath) -> Vec<CallPath> {
        let (unit, barrier) = (self.unit(place), self.barrier(place));
        let mut nodes = self.child_nodes(place).to_vec();
        nodes.retain(|&node| unit.decision(node).is_inlined || unit.node(node).decision >= barrier);
        nodes.sort_by_key(|&node| unit.decision(node).is_unavailable());
        (1..)
            .zip(nodes)
            .map(|step| CallPath {
                root: place.root,
                steps: [&place.steps[..], &[step]].concat(),
            })
            .collect()
    }

    /// The places below `start` in depth-first order, going only where `enters` says.
    pub fn descend<F: FnMut(&CallPath) -> bool>(
        &self,
        start: &CallPath,
        mut enters: F,
    ) -> impl Iterator<Item = CallPath> + use<'_, F> {
        let mut pending: Vec<CallPath> = self.children(start).into_iter().rev().collect();
        std::iter::from_fn(move || {
            let place = std::iter::from_fn(|| pending.pop()).find(&mut enters)?;
            pending.extend(self.children(&place).into_iter().rev());
            Some(place)
        })
    }

    /// Every decision, where it was made.
    pub fn decisions(&self) -> &[CallPath] {
        let of_root = |root: usize| {
            self.descend(&CallPath::of_root(root), |place| self.leads_to_own(place))
                .collect::<Vec<_>>()
        };
        self.own.get_or_init_serially(|| {
            (0..self.roots.len())
                .flat_map(of_root)
                .filter(|place| !self.is_inherited(place))
                .collect()
        })
    }

    /// Where an inherited call was decided.
    pub fn origin(&self, decision: &Decision) -> Option<&CallPath> {
        self.decisions().iter().find(|place| {
            self.decision(place)
                .is_some_and(|other| std::ptr::eq(other, decision))
        })
    }

    pub fn id(&self, place: &CallPath) -> String {
        place
            .steps
            .iter()
            .fold(self.roots[place.root].id.clone(), |id, (number, _)| {
                format!("{id}.{number}")
            })
    }

    pub fn find(&self, id: &str) -> Result<CallPath, String> {
        let mut parts = id.split('.');
        let root = parts
            .next()
            .and_then(|first| self.roots.iter().position(|root| root.id == first))
            .map(CallPath::of_root);
        let step = |place: CallPath, number: &str| {
            self.children(&place)
                .into_iter()
                .nth(number.parse::<usize>().ok()?.checked_sub(1)?)
        };
        root.and_then(|root| parts.try_fold(root, step))
            .ok_or_else(|| {
                format!("no call has the id {id}; `passlens inlines --expand` lists them")
            })
    }

    /// The whole site, innermost frame first.
    pub fn site(&self, place: &CallPath) -> Option<String> {
        let frames: Option<Vec<&str>> = place
            .steps
            .iter()
            .rev()
            .map(|&(_, node)| self.unit(place).decision(node).site.as_deref())
            .collect();
        Some(frames?.join(" @ "))
    }

    /// The roots that a name given by the user stands for: those that it names most exactly.
    pub fn roots_named(&self, wanted: &str) -> Vec<usize> {
        if let Some(root) = self.roots.iter().position(|root| root.id == wanted) {
            return vec![root];
        }
        let names =
            (0..self.roots.len()).map(|root| (root, [&self.caller(&CallPath::of_root(root)).name]));
        most_exactly_named(names, wanted, Naming::Bare)
    }
}

/// A text tree of a method that is also in an XML dump adds what that lacks: full names, and the offsets of calls.
fn join_text_trees(units: &mut [Unit]) {
    let outline = |unit: &Unit, function: &Function| {
        let (mut nodes, mut next) = (function.children.clone(), 0);
        while let Some(&node) = nodes.get(next) {
            nodes.extend(&unit.node(node).children);
            next += 1;
        }
        let shape: Vec<_> = nodes
            .iter()
            .map(|&node| {
                (
                    unit.callee(node).method.token.unwrap_or(0),
                    unit.node(node).children.len(),
                )
            })
            .collect();
        ((function.method.token, shape), nodes)
    };
    let mut in_xml = FxHashMap::default();
    for (index, unit) in units
        .iter()
        .enumerate()
        .filter(|(_, unit)| matches!(unit.producer, Producer::CoreClrXml(_)))
    {
        for (function, known) in unit
            .functions
            .iter()
            .enumerate()
            .filter(|(_, known)| known.is_root)
        {
            let (shape, nodes) = outline(unit, known);
            in_xml.insert(shape, (index, function, nodes));
        }
    }
    for text in (0..units.len())
        .filter(|&index| units[index].producer == Producer::CoreClrText)
        .collect::<Vec<_>>()
    {
        for function in 0..units[text].functions.len() {
            let (shape, nodes) = outline(&units[text], &units[text].functions[function]);
            let Some((xml, twin, twin_nodes)) = in_xml
                .get(&shape)
                .filter(|_| units[text].functions[function].is_root)
            else {
                continue;
            };
            let Ok([text, xml]) = units.get_disjoint_mut([text, *xml]) else {
                continue;
            };
            for (&node, &twin) in nodes.iter().zip(twin_nodes) {
                let decision = xml.node(twin).decision as usize;
                xml.decisions[decision].call_offset = text.decision(node).offset;
                xml.functions[xml.decisions[decision].callee].name = text.callee(node).name.clone();
            }
            let method = &mut text.functions[function];
            (xml.functions[*twin].name, method.is_root, method.children) =
                (method.name.clone(), false, Vec::new());
        }
    }
}
