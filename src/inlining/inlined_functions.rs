//! Each function that was inlined, with all its copies in the code.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::joined::Trees;
use super::outputs::{CodePlace, OutputFunctionId};
use super::site::is_mangled;
use crate::binary::inlined::SourceFunction;
use crate::symbols::{Name, Position};

/// A function, and the copies of it that inlining made.
pub struct InlinedFunction {
    pub name: Name,
    /// Its name is a plain one, which other functions may have too.
    pub is_ambiguous: bool,
    /// Where it is defined. Static functions of one symbol are one function here, and may have several.
    pub definitions: Vec<Position>,
    /// In order. A copy that left no instruction is not among them.
    pub copies: Vec<CodePlace>,
    /// The bytes with it anywhere in their chain of inlined functions, each counted once.
    pub bytes: u64,
    /// The bytes with it innermost.
    pub self_bytes: u64,
}

/// What makes copies those of one function: a symbol, or a plain name and the line that defines it.
#[derive(PartialEq, Eq, Hash)]
struct FunctionKey {
    name: Name,
    definition: Option<Position>,
}

/// The functions found so far.
#[derive(Default)]
struct Collector {
    functions: Vec<InlinedFunction>,
    by_key: FxHashMap<FunctionKey, usize>,
}

/// The functions that are inlined into `holders`, the one with the most bytes first.
pub fn collect(trees: &Trees, holders: Vec<OutputFunctionId>) -> Vec<InlinedFunction> {
    let outputs = &trees.outputs;
    let mut collector = Collector::default();
    // By the address of each unit's own record of a function, which spares hashing its name for every copy.
    let mut known = FxHashMap::<*const SourceFunction, usize>::default();
    for function in holders {
        let Some(tree) = outputs.tree(function) else {
            continue;
        };
        for node in tree.calls().filter(|&node| tree.nodes[node].bytes > 0) {
            let place = CodePlace { function, node };
            let source = tree.function(node);
            let index = match named_by_remark(trees, source, place) {
                Some(named) => collector.index_of(&named),
                None => *known
                    .entry(source)
                    .or_insert_with(|| collector.index_of(source)),
            };
            let inlined = &mut collector.functions[index];
            inlined.copies.push(place);
            inlined.self_bytes += u64::from(tree.nodes[node].self_bytes);
        }
    }
    let mut functions = collector.functions;
    for function in &mut functions {
        function.bytes = outputs.bytes_once(function.copies.iter().copied());
    }
    functions.sort_by_key(|function| Reverse(function.bytes));
    functions
}

/// A copy's function by the symbol in its remark, where the debug information has only a plain name.
fn named_by_remark(
    trees: &Trees,
    source: &SourceFunction,
    place: CodePlace,
) -> Option<SourceFunction> {
    if !source.is_ambiguous {
        return None;
    }
    let callee = trees.forest.function(&trees.at(place).call?);
    let start = callee.position.clone();
    is_mangled(callee.name.symbol()).then(|| SourceFunction {
        name: callee.name.clone(),
        is_ambiguous: false,
        position: source.position.clone().or(start),
    })
}

impl Collector {
    fn index_of(&mut self, source: &SourceFunction) -> usize {
        let key = FunctionKey {
            name: source.name.clone(),
            definition: source.position.clone().filter(|_| source.is_ambiguous),
        };
        let index = *self.by_key.entry(key).or_insert(self.functions.len());
        if index == self.functions.len() {
            self.functions.push(InlinedFunction {
                name: source.name.clone(),
                is_ambiguous: source.is_ambiguous,
                definitions: Vec::new(),
                copies: Vec::new(),
                bytes: 0,
                self_bytes: 0,
            });
        }
        let definitions = &mut self.functions[index].definitions;
        if let Some(own) = &source.position
            && !definitions
                .iter()
                .any(|other| other.file_name() == own.file_name())
        {
            definitions.push(own.clone());
        }
        index
    }
}
