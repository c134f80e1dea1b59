//! The code that a build came to: that of its programs and libraries, or without any that of its objects.
//!
//! A build folder holds each function several times over: in objects, in a program, and in that program's debug file.
//! Each counts once here, and what a linker dropped not at all.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::binary::inlined::{CodeFile, CodeFunction, CodeNodeId, CodeTree, DebugInfo};
use crate::id::{IdVec, define_id};
use crate::loading::Sourced;
use crate::symbols::Name;

define_id! {
    /// A function among those of all outputs.
    pub OutputFunctionId
}

/// A function, and the output that holds it.
pub struct OutputFunction {
    pub output: Arc<str>,
    /// Its object lies beside a program that has nothing of it. The linker may have dropped it, or it may be a part of
    /// a library. So it is listed, and counts in no sum.
    pub is_spare: bool,
    pub code: CodeFunction,
}

/// A node of one function's tree. In the order of these, a node comes just before all that lies below it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct CodePlace {
    pub function: OutputFunctionId,
    pub node: CodeNodeId,
}

/// The functions of all outputs of a build.
#[derive(Default)]
pub struct Outputs {
    pub functions: IdVec<OutputFunctionId, OutputFunction>,
    pub programs: usize,
    pub spare_objects: usize,
    /// An output is stripped of its static functions, so one that is not listed may still be there.
    pub lacks_symbols: bool,
    pub has_debug_info: bool,
    pub has_wasm: bool,
    /// Debug information that there should be is damaged or missing.
    pub has_losses: bool,
    /// The separate debug files that debug links name, and that were not found.
    pub missing_files: Vec<String>,
    /// What to do about debug information that is in a place or a form that is not read.
    pub advice: Option<&'static str>,
}

impl Outputs {
    pub fn new(files: Vec<Sourced<CodeFile>>) -> Self {
        let (programs, objects): (Vec<_>, Vec<_>) = files
            .into_iter()
            .filter(|file| !file.value.functions.is_empty())
            .partition(|file| file.value.is_linked);
        let mut programs = without_copies(programs.into_iter().map(|file| file.value));

        let mut defined: FxHashSet<Name> = programs
            .iter()
            .flat_map(|program| program.functions.iter().flat_map(CodeFunction::names))
            .cloned()
            .collect();
        let (linked, mut unlinked): (Vec<_>, Vec<_>) = objects
            .into_iter()
            .partition(|object| is_linked(&object.value, &defined));

        let mut outputs = Outputs {
            programs: programs.len(),
            ..Outputs::default()
        };
        outputs.lend_trees(linked.into_iter().map(|file| file.value), &mut programs);
        for program in programs {
            outputs.add(program, false);
        }
        let has_programs = outputs.programs > 0;
        let is_spare = |object: &Sourced<CodeFile>| has_programs && !object.is_named;
        unlinked.sort_by_key(is_spare);
        // Of a weak function a linker keeps a strong definition, or else the first.
        for object in &unlinked {
            let strong = object
                .value
                .functions
                .iter()
                .filter(|function| is_strong(function));
            defined.extend(strong.map(|function| function.name.clone()));
        }
        for mut object in unlinked {
            object.value.functions.retain(|function| {
                !function.is_weak || function.is_local || defined.insert(function.name.clone())
            });
            let is_spare = is_spare(&object);
            outputs.add(object.value, is_spare);
        }
        outputs
    }

    fn add(&mut self, file: CodeFile, is_spare: bool) {
        self.spare_objects += usize::from(is_spare);
        self.lacks_symbols |= !file.has_all_symbols;
        self.has_losses |= !file.problems.is_empty() && !is_spare;
        match file.debug_info {
            DebugInfo::Absent => {}
            DebugInfo::Unsupported => self.has_wasm = true,
            DebugInfo::Elsewhere(name) => self.missing_files.push(name),
            DebugInfo::OutOfReach(_) if is_spare => {}
            DebugInfo::OutOfReach(advice) => self.advice = Some(advice),
            DebugInfo::Read => self.has_debug_info |= !is_spare,
        }
        for code in file.functions {
            let output = file.path.clone();
            self.functions.push(OutputFunction {
                output,
                is_spare,
                code,
            });
        }
    }

    /// Gives a program that was linked without debug information the trees of its objects, wherever a function has
    /// the same name and size in both.
    fn lend_trees(&mut self, objects: impl Iterator<Item = CodeFile>, programs: &mut [CodeFile]) {
        if programs
            .iter()
            .all(|program| program.debug_info == DebugInfo::Read)
        {
            return;
        }
        let mut offered = FxHashMap::<Name, Vec<CodeFunction>>::default();
        for object in objects {
            self.has_losses |= !object.problems.is_empty();
            for function in object.functions {
                offered
                    .entry(function.name.clone())
                    .or_default()
                    .push(function);
            }
        }
        for program in programs {
            if program.debug_info == DebugInfo::Read {
                continue;
            }
            for function in &mut program.functions {
                let namesakes = offered.get(&function.name).map_or(&[][..], Vec::as_slice);
                let same = same_function(function, namesakes);
                function.tree = same.and_then(|other| other.tree.clone());
                if function.tree.is_some() {
                    program.debug_info = DebugInfo::Read;
                }
            }
        }
    }

    /// The same functions, as if there were no debug information.
    pub fn without_trees(&self) -> Self {
        let bare = |function: &OutputFunction| OutputFunction {
            output: function.output.clone(),
            is_spare: function.is_spare,
            code: CodeFunction {
                tree: None,
                ..function.code.clone()
            },
        };
        Outputs {
            functions: self.functions.iter().map(bare).collect(),
            has_debug_info: false,
            missing_files: self.missing_files.clone(),
            ..*self
        }
    }

    pub fn is_empty(&self) -> bool {
        self.functions.is_empty()
    }

    /// Whether all bytes of inlined code that the debug information has are known.
    pub fn has_whole_trees(&self) -> bool {
        self.has_debug_info && !self.has_losses
    }

    pub fn tree(&self, function: OutputFunctionId) -> Option<&CodeTree> {
        self.functions[function].code.tree.as_ref()
    }

    /// The bytes of a node with all below it. Those of a root are known from its symbol even without a tree.
    pub fn bytes(&self, place: CodePlace) -> Option<u64> {
        let code = &self.functions[place.function].code;
        match &code.tree {
            Some(tree) if place.node != CodeNodeId::ROOT || code.bytes.is_none() => {
                Some(tree.nodes[place.node].bytes.into())
            }
            _ => code.bytes,
        }
    }

    /// The bytes of nodes that are given in order. One that lies within another is not counted again.
    pub fn bytes_once(&self, places: impl IntoIterator<Item = CodePlace>) -> u64 {
        let mut bytes: u64 = 0;
        let mut outer: Option<CodePlace> = None;
        for place in places {
            if !outer.is_some_and(|outer| self.is_within(place, outer)) {
                bytes = bytes.saturating_add(self.bytes(place).unwrap_or(0));
                outer = Some(place);
            }
        }
        bytes
    }

    fn is_within(&self, place: CodePlace, outer: CodePlace) -> bool {
        place.function == outer.function
            && self
                .tree(place.function)
                .is_some_and(|tree| tree.is_within(place.node, outer.node))
    }
}

impl CodePlace {
    pub fn root(function: OutputFunctionId) -> Self {
        CodePlace {
            function,
            node: CodeNodeId::ROOT,
        }
    }
}

/// The one among the `namesakes` in objects that became a program's function.
fn same_function<'a>(
    linked: &CodeFunction,
    namesakes: &'a [CodeFunction],
) -> Option<&'a CodeFunction> {
    let alike = || namesakes.iter().filter(|other| other.bytes == linked.bytes);
    let is_of_its_file = |other: &&CodeFunction| other.file.is_some() && other.file == linked.file;
    if let Some(same) = alike().find(|other| !other.is_local || is_of_its_file(other)) {
        return Some(same);
    }
    // A Mach-O object and some PE files do not name the source of a static function.
    let mut possible = alike().filter(|other| other.file.is_none() || linked.file.is_none());
    let first = possible.next()?;
    possible.next().is_none().then_some(first)
}

fn is_strong(function: &CodeFunction) -> bool {
    !function.is_weak && !function.is_local
}

/// Whether a program was linked from an object. A weak or a static function shows that only where there is no other.
fn is_linked(object: &CodeFile, in_programs: &FxHashSet<Name>) -> bool {
    let has_strong = object.functions.iter().any(is_strong);
    let mut telling = object
        .functions
        .iter()
        .filter(|function| is_strong(function) || !has_strong);
    telling.any(|function| in_programs.contains(&function.name))
}

/// Keeps one of each set of copies: the first that has debug information, or else the first.
fn without_copies(programs: impl Iterator<Item = CodeFile>) -> Vec<CodeFile> {
    let mut kept = Vec::<CodeFile>::new();
    let mut indices = FxHashMap::default();
    for program in programs {
        let index = *indices.entry(program.fingerprint).or_insert(kept.len());
        let worth = |file: &CodeFile| (file.debug_info == DebugInfo::Read, file.has_all_symbols);
        match kept.get_mut(index) {
            None => kept.push(program),
            Some(copy) if worth(&program) > worth(copy) => *copy = program,
            Some(_) => {}
        }
    }
    kept
}
