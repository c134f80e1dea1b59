//! What one object or program holds of code: its functions, and the tree of inlined calls in each.

use std::sync::Arc;

use crate::id::{Id, IdVec, define_id};
use crate::symbols::{Name, Position};

define_id! {
    /// A node of one [`CodeTree`]. Nodes are numbered depth first, so a subtree is a run of them.
    pub CodeNodeId
}

define_id! {
    /// A function of the source, within one [`DebugUnit`].
    pub SourceFunctionId
}

define_id! {
    /// A source file within one [`DebugUnit`].
    pub SourceFileId
}

/// The code of a program, a library or an object file.
pub struct CodeFile {
    pub path: Arc<str>,
    pub is_linked: bool,
    /// It is a dSYM, which only describes a program.
    pub is_dsym: bool,
    /// It is not stripped, so a function that it does not list is not in it.
    pub has_all_symbols: bool,
    /// It is equal in copies of one file, and in a program and its separate debug file.
    pub fingerprint: u64,
    pub functions: Vec<CodeFunction>,
    pub debug_info: DebugInfo,
    /// Why some or all of its debug information is lost.
    pub problems: Vec<String>,
}

/// Whether a file's functions have trees.
#[derive(Clone, PartialEq)]
pub enum DebugInfo {
    /// It has none, or that was not asked for.
    Absent,
    /// Its debug link names this file, which was not found.
    Elsewhere(String),
    /// It is in a place or a form that is not read. This says what to do.
    OutOfReach(&'static str),
    /// It is a WebAssembly module, of which no trees are read.
    Unsupported,
    Read,
}

/// The code under one symbol, with the parts such as `.cold` that the compiler split off it.
#[derive(Clone)]
pub struct CodeFunction {
    pub name: Name,
    /// The other symbols at its address.
    pub aliases: Vec<Name>,
    /// All parts together. Assembly may give a symbol no size.
    pub bytes: Option<u64>,
    pub cold_bytes: u64,
    /// Only its own file can refer to it, so another may have a namesake.
    pub is_local: bool,
    /// Several objects may define it, and a linker keeps one.
    pub is_weak: bool,
    /// The source file that the symbol table gives for a local symbol.
    pub file: Option<Arc<str>>,
    /// `None` where no debug information covers it.
    pub tree: Option<CodeTree>,
}

/// A function as the source defines it.
pub struct SourceFunction {
    /// The linkage name, or the plain one where there is none.
    pub name: Name,
    /// Its name is no symbol, as `operator()` is not, so other functions may well have it too.
    pub is_ambiguous: bool,
    pub position: Option<Position>,
}

/// What the trees of one compile unit refer to.
#[derive(Default)]
pub struct DebugUnit {
    /// Its main source file.
    pub name: Option<Arc<str>>,
    /// It says where its functions are declared. If not, a position is from the line table, and may be of the brace.
    pub has_declarations: bool,
    pub functions: IdVec<SourceFunctionId, SourceFunction>,
    pub files: IdVec<SourceFileId, Arc<str>>,
}

/// A function, or one copy of another that was inlined into it.
#[derive(Clone)]
pub struct CodeNode {
    pub function: SourceFunctionId,
    /// The root is its own parent.
    pub parent: CodeNodeId,
    /// The number of nodes below it.
    pub descendants: u32,
    /// The file, the line and the column of the call.
    pub file: Option<SourceFileId>,
    pub line: u32,
    pub column: u32,
    /// Its own bytes, and those of all nodes below it.
    pub bytes: u32,
    pub self_bytes: u32,
}

/// All that was inlined into one function.
#[derive(Clone)]
pub struct CodeTree {
    pub unit: Arc<DebugUnit>,
    pub nodes: IdVec<CodeNodeId, CodeNode>,
}

impl CodeNodeId {
    pub const ROOT: CodeNodeId = CodeNodeId(0);
}

impl CodeFunction {
    /// Its symbol and those of its aliases.
    pub fn names(&self) -> impl Iterator<Item = &Name> {
        std::iter::once(&self.name).chain(&self.aliases)
    }

    /// Where it is defined. Without debug information, only the file of a static function is known.
    pub fn position(&self) -> Option<Position> {
        let declared = self
            .tree
            .as_ref()
            .and_then(|tree| tree.position(CodeNodeId::ROOT));
        declared.or_else(|| Some(Position::new(self.file.as_ref()?, 0, 0)))
    }
}

impl CodeTree {
    pub fn function(&self, node: CodeNodeId) -> &SourceFunction {
        &self.unit.functions[self.nodes[node].function]
    }

    /// Where the call is, or for the root where the function is.
    pub fn position(&self, node: CodeNodeId) -> Option<Position> {
        if node == CodeNodeId::ROOT {
            return self.function(node).position.clone();
        }
        let call = &self.nodes[node];
        Some(Position {
            file: self.unit.files[call.file?].clone(),
            line: call.line,
            column: call.column,
        })
    }

    /// The bytes that came from other functions.
    pub fn inlined_bytes(&self) -> u64 {
        let root = &self.nodes[CodeNodeId::ROOT];
        u64::from(root.bytes - root.self_bytes)
    }

    /// Every node but the root.
    pub fn calls(&self) -> impl Iterator<Item = CodeNodeId> + use<> {
        self.nodes.ids().skip(1)
    }

    pub fn children(&self, parent: CodeNodeId) -> impl Iterator<Item = CodeNodeId> {
        let mut next = CodeNodeId::from_index(parent.index() + 1);
        std::iter::from_fn(move || {
            let child = self.is_within(next, parent).then_some(next)?;
            next = CodeNodeId::from_index(self.end(child));
            Some(child)
        })
    }

    /// The nodes above one, the nearest first and the root last.
    pub fn ancestors(&self, node: CodeNodeId) -> impl Iterator<Item = CodeNodeId> {
        let parent =
            |&node: &CodeNodeId| (node != CodeNodeId::ROOT).then(|| self.nodes[node].parent);
        std::iter::successors(parent(&node), parent)
    }

    /// Whether `node` is `outer`, or lies below it.
    pub fn is_within(&self, node: CodeNodeId, outer: CodeNodeId) -> bool {
        (outer.index()..self.end(outer)).contains(&node.index())
    }

    /// The index that follows a node's subtree.
    fn end(&self, node: CodeNodeId) -> usize {
        node.index() + 1 + self.nodes[node].descendants as usize
    }
}

impl CodeNode {
    /// A node whose place and bytes are not known yet.
    pub fn new(function: SourceFunctionId, parent: CodeNodeId) -> Self {
        CodeNode {
            function,
            parent,
            descendants: 0,
            file: None,
            line: 0,
            column: 0,
            bytes: 0,
            self_bytes: 0,
        }
    }
}
