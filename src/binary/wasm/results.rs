//! What the walk of one function finds.

use super::module::WasmFunctionId;
use crate::binary::code::{CallKind, GapKind};

/// The shadow-stack use and the calls of one function.
#[derive(Debug, Default)]
pub struct WasmCode<'a> {
    /// The most that it takes itself. With a gap, it is only the part that is fixed.
    pub bytes: u64,
    /// In order of their offsets.
    pub calls: Vec<WasmCall<'a>>,
    pub gaps: Vec<WasmGap>,
    /// The tables that it writes to.
    pub(super) written_tables: Vec<u32>,
    /// It may return something other than its first argument.
    pub(super) returns_other: bool,
}

impl WasmCode<'_> {
    /// Whether all its instructions were followed, so that all its calls are known.
    pub fn is_whole(&self) -> bool {
        let stops =
            |gap: &WasmGap| matches!(gap.kind, GapKind::UnknownInstruction | GapKind::TooComplex);
        !self.gaps.iter().any(stops)
    }
}

/// One call instruction.
#[derive(Clone, Copy, Debug)]
pub struct WasmCall<'a> {
    /// From the start of the function's entry in the code section.
    pub offset: u32,
    /// How far the stack pointer is below where it was at the function's start.
    pub depth: u64,
    pub kind: CallKind,
    pub callee: WasmCallee<'a>,
}

/// What a call instruction names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum WasmCallee<'a> {
    Function(WasmFunctionId),
    /// A weak symbol of an object, which the linker may give another function.
    Weak(&'a str),
    Table {
        table: u32,
        type_index: u32,
    },
    /// A reference to a function, as `call_ref` takes.
    Reference,
}

/// A place where the walk cannot account for the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct WasmGap {
    pub offset: u32,
    pub kind: GapKind,
}
