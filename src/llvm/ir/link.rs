//! Several modules as one program, with symbols resolved as a linker would.

use rustc_hash::FxHashMap;

use super::module::{IrCall, IrFunction, IrFunctionId, Linkage, Module, ModuleId, module_entries};

/// A function among all the modules of a build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionRef {
    pub module: ModuleId,
    pub function: IrFunctionId,
}

/// The modules of a build, with the definition that a linker would keep for each global symbol.
pub struct LinkedModules<'a> {
    modules: &'a [Module],
    globals: FxHashMap<&'a str, FunctionRef>,
}

impl<'a> LinkedModules<'a> {
    /// Links the modules that `is_linked` accepts, in the order given.
    pub fn link(modules: &'a [Module], is_linked: impl Fn(&Module) -> bool) -> Self {
        let mut linked = LinkedModules {
            modules,
            globals: FxHashMap::default(),
        };
        for (module_id, module) in module_entries(modules) {
            if !is_linked(module) {
                continue;
            }
            for definition in definitions_in(module_id, module) {
                linked.add_definition(definition);
            }
        }
        linked
    }

    /// The first definition of a global symbol is kept, unless it is weak and a strong one follows.
    fn add_definition(&mut self, definition: FunctionRef) {
        let function = self.function(definition);
        if function.linkage == Linkage::Local {
            return;
        }
        let symbol = function.name.symbol();
        if let Some(&kept) = self.globals.get(symbol) {
            let overrides =
                function.linkage == Linkage::Strong && self.function(kept).linkage == Linkage::Weak;
            if !overrides {
                return;
            }
        }
        self.globals.insert(symbol, definition);
    }

    pub fn function(&self, reference: FunctionRef) -> &'a IrFunction {
        &self.modules[reference.module].functions[reference.function]
    }

    /// The calls that a function makes, in file order.
    pub fn calls(&self, caller: FunctionRef) -> &'a [IrCall] {
        self.modules[caller.module].calls_of(self.function(caller))
    }

    /// The definition that the linker keeps for a function, or the function itself where there is none.
    fn resolve(&self, reference: FunctionRef) -> FunctionRef {
        let function = self.function(reference);
        if function.linkage == Linkage::Local {
            return reference;
        }
        let kept = self.globals.get(function.name.symbol());
        kept.copied().unwrap_or(reference)
    }

    /// The function that a call in `caller` reaches after linking, unless the call is indirect or to assembly.
    pub fn callee(&self, caller: FunctionRef, call: &IrCall) -> Option<FunctionRef> {
        let callee = FunctionRef {
            module: caller.module,
            function: call.callee.function()?,
        };
        Some(self.resolve(callee))
    }

    /// The definitions that no other replaces, in file order.
    pub fn definitions(&self) -> impl Iterator<Item = FunctionRef> {
        module_entries(self.modules)
            .flat_map(|(module_id, module)| definitions_in(module_id, module))
            .filter(|&definition| self.resolve(definition) == definition)
    }
}

fn definitions_in(module_id: ModuleId, module: &Module) -> impl Iterator<Item = FunctionRef> {
    module.definitions().map(move |(function, _)| FunctionRef {
        module: module_id,
        function,
    })
}
