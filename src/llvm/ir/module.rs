//! The model of one IR module: its functions, their calls, and the metadata of those calls.

use std::ops::{Index, Range};
use std::path::Path;
use std::sync::Arc;

use crate::id::{Id, IdVec, define_id};
use crate::symbols::{Name, Position, normalise_path};

define_id! {
    /// A module among those of one build. It indexes a `[Module]`.
    pub ModuleId
}

define_id! {
    /// A function of one module.
    pub IrFunctionId
}

define_id! {
    /// A call of one module.
    pub IrCallId
}

define_id! {
    /// A debug location of one module.
    pub DebugLocationId
}

define_id! {
    /// A subprogram of one module.
    pub SubprogramId
}

/// The parts of an IR module that call graphs and MemProf need.
#[derive(Default)]
pub struct Module {
    pub path: Arc<str>,
    /// The `source_filename`, as the compiler was given it.
    pub source_name: String,
    /// The target triple, or empty if the module states none.
    pub triple: String,
    /// Whether the module seems to be straight from the front end, or is meant for LTO, with inlining still to come.
    pub is_unoptimized: bool,
    /// Declarations and definitions, in file order.
    pub functions: IdVec<IrFunctionId, IrFunction>,
    /// Every call but those of intrinsics, in file order.
    pub calls: IdVec<IrCallId, IrCall>,
    /// The locations of the calls. Without the `Debug Info Version` flag there are none, since LLVM then drops
    /// debug information on loading (`UpgradeDebugInfo`).
    pub(super) locations: IdVec<DebugLocationId, DebugLocation>,
    /// The subprograms that definitions and locations refer to. They too need that flag.
    pub subprograms: IdVec<SubprogramId, Subprogram>,
}

/// A function that a module declares or defines.
pub struct IrFunction {
    pub name: Name,
    pub is_defined: bool,
    pub linkage: Linkage,
    /// The function's type, written as in `ptr(i64,ptr)`.
    pub signature: Arc<str>,
    /// The part of the module's calls that this function makes; see [`Module::calls_of`].
    pub(super) calls: Range<usize>,
    /// The definition's `!dbg` attachment.
    pub subprogram: Option<SubprogramId>,
}

/// How a linker treats a symbol. LLVM's many linkage types come down to these three.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Linkage {
    /// Only its own module sees it.
    Local,
    /// It gives way to a strong definition.
    Weak,
    Strong,
}

/// A `call`, `invoke` or `callbr` instruction.
pub struct IrCall {
    pub callee: IrCallee,
    /// The alias or named value that is called, if any.
    pub alias: Option<Name>,
    /// Whether it is marked `tail` or `musttail`.
    pub is_tail: bool,
    /// The `!dbg` attachment; see [`Module::inline_chain`].
    pub location: Option<DebugLocationId>,
    /// The stack ids of the `!callsite` attachment, innermost first.
    pub stack_ids: Box<[u64]>,
    /// The entries of the `!memprof` attachment.
    pub mibs: Box<[Mib]>,
}

/// What a call calls.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum IrCallee {
    /// A function whose type is that of the call.
    Direct(IrFunctionId),
    /// A function that is reached through an alias, or with another type. LLVM's passes do not count this as direct.
    Cast(IrFunctionId),
    Indirect,
    /// Inline assembly.
    Assembly,
}

/// A memory info block: an entry of `!memprof`, which gives the temperature of the contexts that start with a stack.
pub struct Mib {
    /// The stack, innermost frame first.
    pub stack_ids: Vec<u64>,
    pub is_cold: bool,
    /// The contexts that it stands for, if the module was compiled with `-memprof-report-hinted-sizes`.
    pub sizes: Vec<ContextSize>,
}

/// The bytes that one profiled context allocated. It is LLVM's `ContextTotalSize`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ContextSize {
    /// The hash of the context's whole stack, before any trimming.
    pub full_stack_id: u64,
    pub bytes: u64,
}

/// A `DILocation`: a line and column in a function of the source.
#[derive(Clone, Copy)]
pub struct DebugLocation {
    pub subprogram: SubprogramId,
    pub line: u32,
    pub column: u32,
    /// The call that this code was inlined at. It always has a smaller id, so a chain cannot loop.
    pub inlined_at: Option<DebugLocationId>,
}

/// A `DISubprogram`: a function of the source, which may survive only inlined into others.
pub struct Subprogram {
    /// The linkage name, or the short name where there is none.
    pub name: Name,
    pub short_name: Box<str>,
    pub has_linkage_name: bool,
    pub file: Arc<str>,
    pub line: u32,
}

impl Module {
    /// The functions that have a body here, in file order.
    pub fn definitions(&self) -> impl Iterator<Item = (IrFunctionId, &IrFunction)> {
        self.functions
            .entries()
            .filter(|(_, function)| function.is_defined)
    }

    /// The calls that a function of this module makes, in file order.
    pub fn calls_of(&self, function: &IrFunction) -> &[IrCall] {
        let all_calls: &[IrCall] = &self.calls;
        &all_calls[function.calls.clone()]
    }

    /// The call's location and those that it was inlined at, innermost first.
    pub fn inline_chain(&self, call: &IrCall) -> impl Iterator<Item = DebugLocation> + use<'_> {
        let innermost = call.location.map(|id| self.locations[id]);
        std::iter::successors(innermost, |location| {
            location.inlined_at.map(|id| self.locations[id])
        })
    }

    /// The function of the source that a location lies in.
    pub fn subprogram(&self, location: DebugLocation) -> &Subprogram {
        &self.subprograms[location.subprogram]
    }

    /// The line as profiles count it: from the function's first, in 16 bits.
    pub fn line_offset(&self, location: DebugLocation) -> u32 {
        let offset = location.line.wrapping_sub(self.subprogram(location).line);
        offset & u32::from(u16::MAX)
    }

    pub fn position(&self, location: DebugLocation) -> Position {
        Position {
            file: self.subprogram(location).file.clone(),
            line: location.line,
            column: location.column,
        }
    }

    /// Where a call is in the function that makes it, rather than in a function inlined into that one.
    pub fn position_in_caller(&self, call: &IrCall) -> Option<Position> {
        let outermost = self.inline_chain(call).last()?;
        Some(self.position(outermost))
    }

    /// The name of the function that a call reaches, unless the call is indirect or to assembly.
    pub fn callee_name(&self, call: &IrCall) -> Option<&Name> {
        let callee = call.callee.function()?;
        Some(&self.functions[callee].name)
    }
}

impl IrCallee {
    /// The function that is reached, whether directly or not.
    pub fn function(self) -> Option<IrFunctionId> {
        match self {
            IrCallee::Direct(function) | IrCallee::Cast(function) => Some(function),
            IrCallee::Indirect | IrCallee::Assembly => None,
        }
    }
}

/// The path that a `DIFile` gives.
pub(super) fn source_path(directory: &str, name: &str) -> Arc<str> {
    let path = Path::new(directory).join(name);
    normalise_path(&path.to_string_lossy()).into()
}

impl Subprogram {
    /// `linkage_name` is empty where there is none.
    pub(super) fn new(short_name: &str, linkage_name: &str, file: Arc<str>, line: u32) -> Self {
        let has_linkage_name = !linkage_name.is_empty();
        Subprogram {
            name: Name::new(if has_linkage_name {
                linkage_name
            } else {
                short_name
            }),
            short_name: short_name.into(),
            has_linkage_name,
            file,
            line,
        }
    }

    /// The function's first line. A subprogram has no column.
    pub fn position(&self) -> Position {
        Position {
            file: self.file.clone(),
            line: self.line,
            column: 0,
        }
    }
}

// The modules of a build are a plain slice rather than an `IdVec`, so that subjects can share an `Arc<[Module]>`.
impl Index<ModuleId> for [Module] {
    type Output = Module;

    fn index(&self, id: ModuleId) -> &Module {
        &self[id.index()]
    }
}

/// Every module of a build with its id, in order.
pub fn module_entries(modules: &[Module]) -> impl Iterator<Item = (ModuleId, &Module)> {
    (0..modules.len()).map(ModuleId::from_index).zip(modules)
}
