//! Which function of the outputs each tree of remarks became, if any.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::names::{is_opaque, may_hide, stem};
use crate::binary::inlined::{CodeFunction, CodeNodeId};
use crate::id::{Id, IdVec, define_id};
use crate::inlining::call_path::{CallPath, RootId};
use crate::inlining::forest::Forest;
use crate::inlining::model::{Producer, Stage, UnitId};
use crate::inlining::outputs::{OutputFunctionId, Outputs};
use crate::symbols::{
    Identity, Name, clone_kind, is_main_file, is_same_file, without_clone_suffix,
};

define_id! {
    /// A tree. Those of the forest come first, under the numbers of their roots.
    pub TreeId
}

/// Whether a function has code of its own in the outputs.
#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    InOutput(OutputFunctionId),
    /// It was inlined wherever it is called, or the linker dropped it or kept another unit's copy.
    Eliminated,
    /// The output of its unit is not loaded.
    Unknown,
}

/// The two sides of one function's tree.
pub struct Tree {
    /// The remarks on it. A clone, or a copy in a second program, shares them with the first.
    pub root: Option<RootId>,
    pub presence: Presence,
}

/// The roots of the forest, by what the outputs call their functions.
pub struct RootIndex<'a> {
    forest: &'a Forest,
    by_symbol: FxHashMap<&'a str, Vec<RootId>>,
    /// GCC's roots have signatures for names.
    by_stem: FxHashMap<String, Vec<(RootId, Identity)>>,
}

/// What speaks for a root as the one that a function was made from, the weightiest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    /// What a link decided is the last word.
    is_linked: bool,
    is_of_its_unit: bool,
    order: Reverse<RootId>,
}

/// The names of the functions that no root was found for.
#[derive(Default)]
struct UnexplainedNames {
    stems: FxHashSet<String>,
    opaque: Vec<Name>,
}

impl UnexplainedNames {
    fn add(&mut self, name: &Name) {
        if is_opaque(name) {
            self.opaque.push(name.clone());
        } else {
            self.stems.insert(stem(name));
        }
    }

    fn may_hold(&self, name: &Name) -> bool {
        let stem = stem(name);
        self.stems.contains(&stem) || self.opaque.iter().any(|other| may_hide(other, &stem))
    }
}

impl From<RootId> for TreeId {
    fn from(root: RootId) -> Self {
        TreeId::from_index(root.index())
    }
}

impl Tree {
    pub fn function(&self) -> Option<OutputFunctionId> {
        match self.presence {
            Presence::InOutput(function) => Some(function),
            Presence::Eliminated | Presence::Unknown => None,
        }
    }
}

/// A tree for each root of the forest, and then one for each function that is the first of no root.
pub fn join(forest: &Forest, outputs: &Outputs) -> IdVec<TreeId, Tree> {
    let of_remarks = |root| Tree {
        root: Some(root),
        presence: Presence::Unknown,
    };
    let mut trees: IdVec<TreeId, Tree> = forest.roots.ids().map(of_remarks).collect();
    if outputs.is_empty() {
        return trees;
    }
    let index = RootIndex::of(forest);
    let mut loaded_units = units_named_by(forest, outputs);
    let mut unexplained = UnexplainedNames::default();
    // A function's remarks go to itself rather than to one of its clones.
    let mut functions: Vec<OutputFunctionId> = outputs.functions.ids().collect();
    functions
        .sort_by_cached_key(|&id| !clone_kind(outputs.functions[id].code.name.symbol()).is_empty());
    for id in functions {
        let function = &outputs.functions[id].code;
        let candidates = index.candidates(function);
        loaded_units.extend(index.sure_units(&candidates));
        let root = candidates
            .into_iter()
            .max_by_key(|&root| index.fit(root, function));
        if root.is_none() && !index.by_stem.is_empty() {
            unexplained.add(&function.name);
        }
        let presence = Presence::InOutput(id);
        match root.map(TreeId::from) {
            Some(tree) if trees[tree].presence == Presence::Unknown => {
                trees[tree].presence = presence
            }
            _ => {
                trees.push(Tree { root, presence });
            }
        }
    }
    for root in forest.root_paths() {
        let tree = &mut trees[TreeId::from(root.root)];
        // GCC's spelling of a name may just not have been recognised.
        let may_be_misread = forest.unit(&root).producer == Producer::Gcc
            && unexplained.may_hold(&forest.caller(&root).name);
        if tree.presence == Presence::Unknown
            && loaded_units.contains(&forest.roots[root.root].unit)
            && !outputs.lacks_symbols
            && !may_be_misread
        {
            tree.presence = Presence::Eliminated;
        }
    }
    trees
}

/// The units of remarks whose source files the outputs' debug information was compiled from.
fn units_named_by(forest: &Forest, outputs: &Outputs) -> FxHashSet<UnitId> {
    let trees = outputs
        .functions
        .iter()
        .filter_map(|function| function.code.tree.as_ref());
    let names: FxHashSet<&str> = trees.filter_map(|tree| tree.unit.name.as_deref()).collect();
    let mut roots: Vec<CallPath> = forest.root_paths().collect();
    roots.dedup_by_key(|root| forest.roots[root.root].unit);
    roots.retain(|root| {
        let source = forest.source_file(root);
        source.is_some_and(|source| names.iter().any(|name| is_same_file(name, source)))
    });
    roots
        .iter()
        .map(|root| forest.roots[root.root].unit)
        .collect()
}

impl<'a> RootIndex<'a> {
    fn of(forest: &'a Forest) -> Self {
        let mut index = RootIndex {
            forest,
            by_symbol: FxHashMap::default(),
            by_stem: FxHashMap::default(),
        };
        for root in forest.root_paths() {
            let unit = forest.unit(&root);
            let name = &forest.caller(&root).name;
            if unit.is_coreclr() {
                continue;
            }
            index
                .by_symbol
                .entry(name.symbol())
                .or_default()
                .push(root.root);
            if unit.producer == Producer::Gcc && name.symbol().contains('(') {
                let namesakes = index.by_stem.entry(stem(name)).or_default();
                namesakes.push((root.root, Identity::of(name)));
            }
        }
        index
    }

    /// The roots that a function may have been made from.
    fn candidates(&self, function: &CodeFunction) -> Vec<RootId> {
        let mut roots = self.by_name(function);
        roots.retain(|&root| !self.is_defined_elsewhere(root, function));
        roots
    }

    fn by_name(&self, function: &CodeFunction) -> Vec<RootId> {
        let named = |symbol: &str| self.by_symbol.get(symbol).cloned();
        if self.by_symbol.is_empty() {
            return Vec::new();
        }
        if let Some(roots) = function.names().find_map(|name| named(name.symbol())) {
            return roots;
        }
        let kind = clone_kind(function.name.symbol());
        // A `.part` is no clone of the whole, since the rest of its function calls it. GCC names it without a scope.
        if kind.contains(&"part") {
            return named(&format!("{}.part", stem(&function.name))).unwrap_or_default();
        }
        // LTO renames a static function, and its debug information keeps the old name.
        let source = function
            .tree
            .as_ref()
            .map(|tree| tree.function(CodeNodeId::ROOT));
        let old_name = source
            .filter(|source| !source.is_ambiguous)
            .map(|source| &source.name);
        let mut names = function.names().chain(old_name);
        names
            .find_map(|name| named(without_clone_suffix(name.symbol())))
            .unwrap_or_else(|| self.by_signature(&function.name))
    }

    /// GCC's roots whose signatures agree best with a symbol.
    fn by_signature(&self, name: &Name) -> Vec<RootId> {
        if self.by_stem.is_empty() {
            return Vec::new();
        }
        let Some(namesakes) = self.by_stem.get(&stem(name)) else {
            return Vec::new();
        };
        let identity = Identity::of(name);
        let mut best_score = 0;
        let mut best = Vec::new();
        for (root, other) in namesakes {
            let Some(score) = identity.agreement(other) else {
                continue;
            };
            if score > best_score {
                best_score = score;
                best.clear();
            }
            if score == best_score {
                best.push(*root);
            }
        }
        best
    }

    /// Whether the root is of a namesake in another file.
    fn is_defined_elsewhere(&self, root: RootId, function: &CodeFunction) -> bool {
        let root = CallPath::of_root(root);
        let tree = function.tree.as_ref();
        let Some(own) = tree.and_then(|tree| tree.position(CodeNodeId::ROOT)) else {
            return false;
        };
        match &self.forest.caller(&root).position {
            Some(other) => other.file_name() != own.file_name(),
            None => {
                let source = self.forest.source_file(&root);
                is_main_file(&own.file)
                    && source.is_some_and(|source| !is_same_file(source, &own.file))
            }
        }
    }

    fn fit(&self, root: RootId, function: &CodeFunction) -> Fit {
        let path = CallPath::of_root(root);
        let unit_name = function
            .tree
            .as_ref()
            .and_then(|tree| tree.unit.name.as_ref());
        let own_file = unit_name.or(function.file.as_ref());
        let is_of_its_unit = match (own_file, self.forest.source_file(&path)) {
            (Some(own), Some(other)) => is_same_file(own, other),
            _ => false,
        };
        Fit {
            is_linked: self.is_linked(root),
            is_of_its_unit,
            order: Reverse(root),
        }
    }

    fn is_linked(&self, root: RootId) -> bool {
        self.forest.unit(&CallPath::of_root(root)).stage == Stage::Link
    }

    /// The units that surely went into the outputs, since no other has the function that these roots may be of.
    fn sure_units(&self, candidates: &[RootId]) -> Vec<UnitId> {
        let mut units = Vec::new();
        for is_linked in [false, true] {
            let mut roots = candidates
                .iter()
                .filter(|&&root| self.is_linked(root) == is_linked);
            if let (Some(&only), None) = (roots.next(), roots.next()) {
                units.push(self.forest.roots[only].unit);
            }
        }
        units
    }
}
