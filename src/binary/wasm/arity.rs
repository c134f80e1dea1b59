//! How many operands an instruction takes and leaves, which for some depends on the module's types.

use wasmparser::{BlockType, ContType, FrameKind, FuncType, ModuleArity, RefType, SubType};

use super::module::WasmModule;

/// The walk handles branches itself, and does not follow stack switching. So what only those need is left unanswered.
impl ModuleArity for WasmModule<'_> {
    fn sub_type_at(&self, type_index: u32) -> Option<&SubType> {
        self.types.get(type_index as usize)
    }

    fn tag_type_arity(&self, tag: u32) -> Option<(u32, u32)> {
        let &type_index = self.tags.get(tag as usize)?;
        self.sub_type_arity(self.sub_type_at(type_index)?)
    }

    fn type_index_of_function(&self, index: u32) -> Option<u32> {
        Some(self.functions.get(index as usize)?.type_index)
    }

    fn func_type_of_cont_type(&self, _: &ContType) -> Option<&FuncType> {
        None
    }

    fn sub_type_of_ref_type(&self, _: &RefType) -> Option<&SubType> {
        None
    }

    fn control_stack_height(&self) -> u32 {
        0
    }

    fn label_block(&self, _: u32) -> Option<(BlockType, FrameKind)> {
        None
    }
}
