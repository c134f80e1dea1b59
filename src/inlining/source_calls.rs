//! The calls that stand in each source file, each with all that became of it.
//!
//! One call of the source may have been decided in several units, and copied into many functions. The index by file is
//! made once. The calls of a file are put together only when it is asked for.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::call_path::RootId;
use super::joined::{TreeNode, Trees, stem};
use super::outputs::{CodePlace, OutputFunctionId};
use crate::symbols::{Name, Position, is_same_file, normalise_path};

/// The copies and the decisions of a build, by the file that holds their calls.
pub struct SourceCalls {
    pub files: Vec<SourceFile>,
}

/// All that has its call in one source file.
pub struct SourceFile {
    pub path: Arc<str>,
    /// In order.
    pub copies: Vec<CodePlace>,
    /// Indices into the forest's decisions.
    decisions: Vec<usize>,
}

/// One call as the source has it.
pub struct SourceCall {
    pub position: Position,
    /// In a template, that of the first instance.
    pub callee: Name,
    /// The places in the code where it is inlined.
    pub copies: usize,
    /// The bytes of those copies. It is `None` without debug information.
    pub bytes: Option<u64>,
    /// How often the compiler inlined it, and how often it did not.
    pub inlined: usize,
    pub missed: usize,
    /// Its largest copy, or else its first decision.
    pub node: TreeNode,
}

/// What is known of one call while it is put together.
#[derive(Default)]
struct Findings {
    copies: Vec<CodePlace>,
    decisions: Vec<TreeNode>,
}

/// The index while it is made.
#[derive(Default)]
struct FileIndex {
    files: Vec<SourceFile>,
    by_path: FxHashMap<Arc<str>, usize>,
    by_file_name: FxHashMap<String, Vec<usize>>,
}

impl SourceCalls {
    /// The copies in `holders`, and the decisions made for `roots`. Both are in ascending order.
    pub fn of(trees: &Trees, holders: Vec<OutputFunctionId>, roots: &[RootId]) -> Self {
        let mut index = FileIndex::default();
        for function in holders {
            let Some(tree) = trees.outputs.tree(function) else {
                continue;
            };
            for node in tree.calls().filter(|&node| tree.nodes[node].bytes > 0) {
                if let Some(position) = tree.position(node) {
                    index
                        .file(&position, false)
                        .copies
                        .push(CodePlace { function, node });
                }
            }
        }
        for (number, path) in trees.forest.decisions().iter().enumerate() {
            if let Some(decision) = trees.forest.decision(path)
                && let Some(position) = &decision.position
                && roots.binary_search(&path.root).is_ok()
            {
                index.file(position, true).decisions.push(number);
            }
        }
        SourceCalls { files: index.files }
    }
}

impl FileIndex {
    /// Debug information has whole paths, and a remark `may_be_partial`: it gives a path as the compiler was given it.
    fn file(&mut self, position: &Position, may_be_partial: bool) -> &mut SourceFile {
        if let Some(&known) = self.by_path.get(&position.file) {
            return &mut self.files[known];
        }
        let namesakes = self
            .by_file_name
            .entry(position.file_name().into())
            .or_default();
        let path = normalise_path(&position.file);
        let is_same =
            |&index: &usize| may_be_partial && is_same_file(&self.files[index].path, &path);
        let index = namesakes
            .iter()
            .copied()
            .find(is_same)
            .unwrap_or(self.files.len());
        if index == self.files.len() {
            namesakes.push(index);
            self.files.push(SourceFile {
                path: path.into(),
                copies: Vec::new(),
                decisions: Vec::new(),
            });
        }
        self.by_path.insert(position.file.clone(), index);
        &mut self.files[index]
    }
}

impl SourceFile {
    /// Its calls in the order of their lines.
    pub fn calls(&self, trees: &Trees, is_listed: impl Fn(&TreeNode) -> bool) -> Vec<SourceCall> {
        // The instances of a template have callees of their own, which share a stem.
        let mut stems = FxHashMap::<Name, Arc<str>>::default();
        let mut by_call = BTreeMap::<(Position, Arc<str>), Findings>::new();
        let mut key = |node: &TreeNode| {
            let position = Position {
                file: self.path.clone(),
                ..trees.position(node)?
            };
            let name = trees.name(node);
            let stem = stems
                .entry(name.clone())
                .or_insert_with(|| stem(name).into());
            Some((position, stem.clone()))
        };
        for &place in &self.copies {
            if let Some(key) = key(&trees.at(place)) {
                by_call.entry(key).or_default().copies.push(place);
            }
        }
        let decided = self
            .decisions
            .iter()
            .map(|&number| trees.of_call(&trees.forest.decisions()[number]));
        for node in decided.filter(is_listed) {
            if let Some(key) = key(&node) {
                by_call.entry(key).or_default().decisions.push(node);
            }
        }
        let calls = by_call.into_iter();
        calls
            .filter_map(|((position, _), found)| found.into_call(position, trees))
            .collect()
    }
}

impl Findings {
    fn into_call(self, position: Position, trees: &Trees) -> Option<SourceCall> {
        let outputs = &trees.outputs;
        let largest = self
            .copies
            .iter()
            .rev()
            .max_by_key(|&&place| outputs.bytes(place));
        let node = match largest {
            Some(&place) => trees.at(place),
            None => self.decisions.first()?.clone(),
        };
        let inlined = self
            .decisions
            .iter()
            .filter(|node| trees.is_inlined(node))
            .count();
        let is_measured = |node: &TreeNode| trees.bytes_of_decision(node).is_some();
        let has_bytes = !self.copies.is_empty() || self.decisions.iter().any(is_measured);
        Some(SourceCall {
            position,
            callee: trees.name(&node).clone(),
            copies: self.copies.len(),
            bytes: has_bytes.then(|| outputs.bytes_once(self.copies.iter().copied())),
            inlined,
            missed: self.decisions.len() - inlined,
            node,
        })
    }
}
