//! Several modules as one program, with symbols resolved as a linker would.

use rustc_hash::FxHashMap;

use super::{Call, Function, Linkage, Module};

/// A module and one of its functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionRef(pub usize, pub usize);

pub struct Program<'a> {
    pub modules: &'a [Module],
    globals: FxHashMap<&'a str, FunctionRef>,
}

impl<'a> Program<'a> {
    /// Only the modules that `takes` accepts are linked.
    pub fn link(modules: &'a [Module], takes: impl Fn(&Module) -> bool) -> Self {
        let mut program = Program {
            modules,
            globals: FxHashMap::default(),
        };
        for (number, module) in modules
            .iter()
            .enumerate()
            .filter(|(_, module)| takes(module))
        {
            for (index, function) in module
                .definitions()
                .filter(|(_, function)| function.linkage != Linkage::Local)
            {
                let overrides = |&known: &FunctionRef| {
                    function.linkage == Linkage::Strong
                        && program.function(known).linkage == Linkage::Weak
                };
                if program
                    .globals
                    .get(function.name.symbol())
                    .is_none_or(overrides)
                {
                    program
                        .globals
                        .insert(function.name.symbol(), FunctionRef(number, index));
                }
            }
        }
        program
    }

    pub fn function(&self, function: FunctionRef) -> &'a Function {
        &self.modules[function.0].functions[function.1]
    }

    pub fn calls(&self, function: FunctionRef) -> &'a [Call] {
        &self.modules[function.0].calls[self.function(function).calls.clone()]
    }

    /// The definition that the linker keeps, or the declaration where there is none.
    pub fn resolve(&self, function: FunctionRef) -> FunctionRef {
        let known = self.function(function);
        self.globals
            .get(known.name.symbol())
            .copied()
            .filter(|_| known.linkage != Linkage::Local)
            .unwrap_or(function)
    }

    pub fn callee(&self, caller: FunctionRef, call: &Call) -> Option<FunctionRef> {
        call.callee
            .function()
            .map(|callee| self.resolve(FunctionRef(caller.0, callee)))
    }

    /// The definitions that are kept, in file order.
    pub fn definitions(&self) -> impl Iterator<Item = FunctionRef> {
        let all = self
            .modules
            .iter()
            .enumerate()
            .flat_map(|(number, module)| {
                module
                    .definitions()
                    .map(move |(index, _)| FunctionRef(number, index))
            });
        all.filter(|&function| self.resolve(function) == function)
    }
}
