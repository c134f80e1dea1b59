//! The inline trees of all units, and what is known of each call in them.

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::call_path::{CallPath, CallPathStep, RootId};
use super::model::{
    Decision, DecisionId, InlineFunction, InlineFunctionId, InlineNodeId, InlineUnit, MethodId,
    Stage, Standing, UnitId,
};
use super::text_trees::join_text_trees;
use super::unit_index::{Ancestry, Siblings, UnitIndex};
use super::unit_name::source_file;
use crate::error::{Error, Result};
use crate::id::{Id, IdVec};
use crate::lazy::Lazy;
use crate::symbols::{Name, md5_id};

/// The bits of a hash that a root's id shows, as six hex digits.
const ID_MASK: u64 = 0xff_ffff;

/// A shorter list of calls is indexed anew for each flip, which saves memory.
const FEWEST_SIBLINGS_KEPT: usize = 32;

/// A function that has a tree.
pub struct InlineRoot {
    pub unit: UnitId,
    pub function: InlineFunctionId,
    /// From the symbol, so that it survives edits elsewhere.
    id: String,
}

/// A decision among those of all units.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct DecisionInUnit {
    pub unit: UnitId,
    pub decision: DecisionId,
}

/// The inline trees of a whole build.
pub struct Forest {
    pub units: IdVec<UnitId, InlineUnit>,
    pub roots: IdVec<RootId, InlineRoot>,
    /// The path at which each decision was made.
    own: Lazy<Vec<CallPath>>,
    /// The index in `own` of each decision.
    origins: Lazy<FxHashMap<DecisionInUnit, usize>>,
    indexes: IdVec<UnitId, Lazy<UnitIndex>>,
    source_files: IdVec<UnitId, Lazy<Option<Arc<str>>>>,
    /// The successful inlines of all units, by `inline_hash`.
    alike: Lazy<FxHashMap<u64, Vec<DecisionInUnit>>>,
    /// The long lists of calls that flips have looked into, by their parents.
    siblings: Mutex<FxHashMap<CallPath, Arc<Siblings>>>,
    /// The roots of each CoreCLR method.
    methods: FxHashMap<MethodId, Vec<RootId>>,
    has_link: bool,
    ids: RootIds,
}

/// The ids that have been given out: how often each hash has come up.
#[derive(Clone, Default)]
struct RootIds(FxHashMap<u64, usize>);

impl RootIds {
    fn next(&mut self, hash: u64) -> String {
        let hash = hash & ID_MASK;
        let count = self.0.entry(hash).or_default();
        *count += 1;
        if *count == 1 {
            format!("{hash:06x}")
        } else {
            format!("{hash:06x}-{count}")
        }
    }
}

impl Forest {
    pub fn new(mut units: Vec<InlineUnit>) -> Self {
        join_text_trees(&mut units);
        let units = IdVec::from(units);
        let mut methods = FxHashMap::<MethodId, Vec<RootId>>::default();
        let mut roots = IdVec::default();
        let mut ids = RootIds::default();
        for (unit_index, unit) in units.entries() {
            for (function_index, function) in unit.functions.entries() {
                if !function.is_root && function.children.is_empty() {
                    continue;
                }
                let hash = match function.method.hash {
                    Some(hash) => u64::from(hash),
                    None => md5_id(function.name.symbol()),
                };
                let root = roots.push(InlineRoot {
                    unit: unit_index,
                    function: function_index,
                    id: ids.next(hash),
                });
                if unit.is_coreclr() && !unit.is_trace() {
                    methods.entry(function.method).or_default().push(root);
                }
            }
        }
        Forest {
            has_link: units.iter().any(|unit| unit.stage == Stage::Link),
            indexes: units.iter().map(|_| Lazy::new()).collect(),
            source_files: units.iter().map(|_| Lazy::new()).collect(),
            alike: Lazy::new(),
            siblings: Mutex::default(),
            units,
            roots,
            own: Lazy::new(),
            origins: Lazy::new(),
            methods,
            ids,
        }
    }

    /// Ids like those of the roots, for further functions. None of them is that of a root.
    pub fn further_ids<'a>(&self, names: impl Iterator<Item = &'a Name>) -> Vec<String> {
        let mut ids = self.ids.clone();
        names.map(|name| ids.next(md5_id(name.symbol()))).collect()
    }

    pub fn root_paths(&self) -> impl Iterator<Item = CallPath> + use<> {
        self.roots.ids().map(CallPath::of_root)
    }

    /// The root of a function, if it has a tree.
    pub fn root_of(&self, unit: UnitId, function: InlineFunctionId) -> Option<RootId> {
        let found = self
            .roots
            .binary_search_by_key(&(unit, function), |root| (root.unit, root.function));
        found.ok().map(RootId::from_index)
    }

    pub fn index(&self, unit: UnitId) -> &UnitIndex {
        self.indexes[unit].get_or_init_serially(|| UnitIndex::of(&self.units[unit]))
    }

    /// The inlines that may have the callee, the caller and the site of `decision`, in the order of their units.
    pub fn inlines_like(&self, unit: &InlineUnit, decision: &Decision) -> &[DecisionInUnit] {
        let alike = self.alike.get_or_init_serially(|| {
            let mut alike = FxHashMap::<u64, Vec<_>>::default();
            for (unit_id, unit) in self.units.entries() {
                for (id, decision) in unit.decisions.entries() {
                    if decision.is_inlined {
                        let inlines = alike.entry(inline_hash(unit, decision)).or_default();
                        inlines.push(DecisionInUnit {
                            unit: unit_id,
                            decision: id,
                        });
                    }
                }
            }
            alike
        });
        alike
            .get(&inline_hash(unit, decision))
            .map_or(&[], Vec::as_slice)
    }

    /// Every listing of a CoreCLR method. It has one in each dump, and with tiered compilation one for each tier.
    pub fn listings(&self, method: MethodId) -> impl Iterator<Item = CallPath> + use<'_> {
        let roots = self.methods.get(&method).into_iter().flatten();
        roots.copied().map(CallPath::of_root)
    }

    /// The listing of a CoreCLR method that shows most of its calls. That of an unoptimized tier shows none.
    pub fn fullest_listing(&self, method: MethodId) -> Option<CallPath> {
        self.listings(method)
            .min_by_key(|root| Reverse((self.size(root), self.child_nodes(root).len())))
    }

    /// Whether the build has decisions of an LTO link.
    pub fn has_link(&self) -> bool {
        self.has_link
    }

    /// The successful inlines below a call or a root, inherited ones too.
    pub fn size(&self, path: &CallPath) -> u64 {
        self.unit(path).size_of(self.child_nodes(path))
    }

    pub fn unit(&self, path: &CallPath) -> &InlineUnit {
        &self.units[self.roots[path.root].unit]
    }

    /// The source file of a path's unit, if its calls show which that is.
    pub fn source_file(&self, path: &CallPath) -> Option<&Arc<str>> {
        let known = &self.source_files[self.roots[path.root].unit];
        known
            .get_or_init_serially(|| source_file(self.unit(path)))
            .as_ref()
    }

    pub fn caller(&self, path: &CallPath) -> &InlineFunction {
        &self.unit(path).functions[self.roots[path.root].function]
    }

    /// The callee, or for a root the function itself.
    pub fn function(&self, path: &CallPath) -> &InlineFunction {
        match path.node() {
            Some(node) => self.unit(path).callee(node),
            None => self.caller(path),
        }
    }

    pub fn decision(&self, path: &CallPath) -> Option<&Decision> {
        path.node().map(|node| self.unit(path).decision(node))
    }

    /// The decision at the end of a path. All paths that inherit it have the same.
    pub fn decision_id(&self, path: &CallPath) -> Option<DecisionInUnit> {
        Some(DecisionInUnit {
            unit: self.roots[path.root].unit,
            decision: self.unit(path).node(path.node()?).decision,
        })
    }

    /// Whether the path ends at a successful inline. A root is no call, so it does not.
    pub fn is_inlined(&self, path: &CallPath) -> bool {
        self.decision(path)
            .is_some_and(|decision| decision.is_inlined)
    }

    pub fn child_nodes(&self, path: &CallPath) -> &[InlineNodeId] {
        match path.node() {
            Some(node) => &self.unit(path).node(node).children,
            None => &self.caller(path).children,
        }
    }

    /// The latest decision on the path. Any older one below it came along with a callee, and so is inherited.
    fn latest_on_path(&self, path: &CallPath) -> Option<DecisionId> {
        path.steps
            .iter()
            .map(|step| self.unit(path).node(step.node).decision)
            .max()
    }

    pub fn is_inherited(&self, path: &CallPath) -> bool {
        path.node().is_some_and(|node| {
            Some(self.unit(path).node(node).decision) < self.latest_on_path(path)
        })
    }

    /// Whether a decision made for this very function lies at or below it.
    pub fn leads_to_own(&self, path: &CallPath) -> bool {
        path.node()
            .is_none_or(|node| Some(self.unit(path).node(node).newest) >= self.latest_on_path(path))
    }

    /// The calls directly below a path, without the inherited failures that the compiler tries again.
    ///
    /// Calls without a definition come last, so that the others have the same ids from text remarks, which lack them.
    pub fn children(&self, path: &CallPath) -> Vec<CallPath> {
        let unit = self.unit(path);
        let latest_on_path = self.latest_on_path(path);
        let mut nodes = self.child_nodes(path).to_vec();
        nodes.retain(|&node| {
            let decision = unit.decision(node);
            let is_own = Some(unit.node(node).decision) >= latest_on_path;
            decision.standing == Standing::Final
                && (decision.is_inlined || is_own || unit.is_never_retried(decision))
        });
        nodes.sort_by_key(|&node| unit.decision(node).is_unavailable());
        (1..)
            .zip(nodes)
            .map(|(number, node)| path.child(CallPathStep { number, node }))
            .collect()
    }

    /// The paths below `start` in depth-first order, going only where `enters` says.
    pub fn descend<F: FnMut(&CallPath) -> bool>(
        &self,
        start: &CallPath,
        mut enters: F,
    ) -> impl Iterator<Item = CallPath> + use<'_, F> {
        let mut pending: Vec<CallPath> = self.children(start).into_iter().rev().collect();
        std::iter::from_fn(move || {
            while let Some(path) = pending.pop() {
                if enters(&path) {
                    pending.extend(self.children(&path).into_iter().rev());
                    return Some(path);
                }
            }
            None
        })
    }

    /// The index of the calls directly below a path.
    pub fn siblings(&self, parent: &CallPath) -> Arc<Siblings> {
        let index = || {
            let children = self.children(parent);
            let nodes = children.iter().filter_map(CallPath::node);
            Arc::new(Siblings::of(self.unit(parent), nodes))
        };
        if self.child_nodes(parent).len() < FEWEST_SIBLINGS_KEPT {
            return index();
        }
        let mut kept = self.siblings.lock().unwrap_or_else(PoisonError::into_inner);
        kept.entry(parent.clone()).or_insert_with(index).clone()
    }

    /// The paths below `start` that stay within `ancestry`, in depth-first order.
    pub fn descend_within<'a>(
        &'a self,
        start: &CallPath,
        ancestry: &'a Ancestry,
    ) -> impl Iterator<Item = CallPath> + use<'a> {
        let last_first = |path: &CallPath| {
            let nodes = match path.node() {
                Some(node) => ancestry.under_nodes.get(&node),
                None => ancestry
                    .under_functions
                    .get(&self.roots[path.root].function),
            };
            let mut paths = Vec::new();
            if let Some(nodes) = nodes {
                let siblings = self.siblings(path);
                for &node in nodes {
                    if let Some(number) = siblings.number(node) {
                        paths.push(path.child(CallPathStep { number, node }));
                    }
                }
            }
            paths.sort_by(|left, right| right.cmp(left));
            paths
        };
        let mut pending = last_first(start);
        std::iter::from_fn(move || {
            let path = pending.pop()?;
            pending.extend(last_first(&path));
            Some(path)
        })
    }

    /// Every decision, where it was made.
    pub fn decisions(&self) -> &[CallPath] {
        self.own.get_or_init_serially(|| {
            let mut decisions = Vec::new();
            for root in self.root_paths() {
                let below = self.descend(&root, |path| self.leads_to_own(path));
                decisions.extend(below.filter(|path| !self.is_inherited(path)));
            }
            decisions
        })
    }

    /// Where an inherited call was decided.
    pub fn origin(&self, path: &CallPath) -> Option<&CallPath> {
        let decisions = self.decisions();
        let origins = self.origins.get_or_init_serially(|| {
            let numbered = decisions.iter().enumerate().rev();
            numbered
                .filter_map(|(index, path)| Some((self.decision_id(path)?, index)))
                .collect()
        });
        decisions.get(*origins.get(&self.decision_id(path)?)?)
    }

    /// The id that reports print and options take: the root's, then each step's number.
    pub fn id(&self, path: &CallPath) -> String {
        let mut id = self.roots[path.root].id.clone();
        for step in &path.steps {
            id += &format!(".{}", step.number);
        }
        id
    }

    pub fn find(&self, id: &str) -> Result<CallPath> {
        if id.contains('/') {
            return Err(Error::new(format!(
                "{id} is known only from debug information, and a replay file needs the call's remark"
            )));
        }
        self.path_of_id(id).ok_or_else(|| {
            Error::new(format!(
                "no call has the id {id}; `passlens inlines --expand` lists them"
            ))
        })
    }

    fn root_with_id(&self, id: &str) -> Option<RootId> {
        self.roots.ids().find(|&root| self.roots[root].id == id)
    }

    fn path_of_id(&self, id: &str) -> Option<CallPath> {
        let mut parts = id.split('.');
        let root_id = parts.next()?;
        let mut path = CallPath::of_root(self.root_with_id(root_id)?);
        for number in parts {
            let index = number.parse::<usize>().ok()?.checked_sub(1)?;
            path = self.children(&path).into_iter().nth(index)?;
        }
        Some(path)
    }

    /// The whole site, innermost frame first.
    pub fn site(&self, path: &CallPath) -> Option<String> {
        let frames: Option<Vec<&str>> = path
            .steps
            .iter()
            .rev()
            .map(|step| self.unit(path).decision(step.node).site.as_deref())
            .collect();
        Some(frames?.join(" @ "))
    }
}

fn inline_hash(unit: &InlineUnit, decision: &Decision) -> u64 {
    let callee = unit.functions[decision.callee].name.symbol();
    let caller = unit.functions[decision.caller].name.symbol();
    FxBuildHasher.hash_one((callee, caller, &decision.site))
}
