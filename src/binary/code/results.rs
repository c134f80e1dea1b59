//! What the analysis finds out about a function.

use crate::binary::functions::ObjectFunctionId;
pub use crate::binary::functions::Site;

/// The stack use and the calls of one function.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FunctionCode<'a> {
    /// The most stack that the function itself uses, counted from the caller's stack pointer before the call.
    ///
    /// It includes the return address on x86, saved registers, pushed arguments, the red zone, the worst case of a
    /// realignment, and all that the code in [`Self::followed`] uses. With a gap it is only the part that is fixed.
    pub bytes: u64,
    /// One for each target of each call site, in order of site.
    pub calls: Vec<Call<'a>>,
    /// In order of site.
    pub gaps: Vec<Gap>,
    /// The functions whose code was followed as part of this one: its `.cold` part, veneers, save and restore helpers,
    /// outlined sequences, and routines that it enters in the middle. Their stack use, calls and gaps are counted here.
    pub followed: Vec<ObjectFunctionId>,
    /// It is a `.cold` part, or a helper that others follow and that nothing calls. It is no root, and its own figures
    /// mean little.
    pub is_fragment: bool,
    /// The file has its address in data, or does more with that than call it.
    pub is_taken: bool,
}

/// One target of a call site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call<'a> {
    pub site: Site,
    /// The stack in use under the target's own [`FunctionCode::bytes`]. It is 0 for an ordinary tail call.
    pub depth: u64,
    pub kind: CallKind,
    pub target: Target<'a>,
    pub found: Found,
}

/// How control passes to another function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CallKind {
    Call,
    /// A jump, after which the target returns in the function's place.
    Tail,
    /// The function's code ends, and the target's comes next.
    FallThrough,
}

/// What a call reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target<'a> {
    Function(ObjectFunctionId),
    /// A name that is left to the linker or the loader: it is undefined, or in a relocatable file weak.
    Symbol(&'a str),
    /// A constant address at which the file has no code that could be followed, such as a routine in ROM.
    Address(u64),
    /// The site also has a gap, [`GapKind::IndirectCall`] or [`GapKind::IndirectJump`].
    Unknown,
}

/// How the target of a call was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Found {
    /// It is in the instruction.
    Direct,
    /// Behind a linker's stub for a long branch.
    Veneer,
    /// In the procedure linkage table or the global offset table.
    Linkage,
    /// A register holds a constant, as in a long call.
    Constant,
    /// In a read-only table of functions or of structs.
    Table,
    /// The function calls its argument, or a member of it, and all its callers pass constants.
    Argument,
    /// In that slot of one of the program's vtables.
    Vtable,
    /// In `.init_array`, `.preinit_array` or `.fini_array`.
    InitArray,
    /// It was not: the target is [`Target::Unknown`].
    Unresolved,
}

/// Something in the code that the analysis cannot account for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Gap {
    pub site: Site,
    pub kind: GapKind,
}

/// The reason for a [`Gap`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum GapKind {
    /// The stack grows by a computed amount, or in a loop: `alloca`, or an array of variable length.
    DynamicAllocation,
    /// The stack pointer gets a value of unknown origin, or is not back at its start when the function returns.
    StackPointer,
    UnknownInstruction,
    /// A call through a pointer. It is also among the calls, with [`Target::Unknown`] and its depth.
    IndirectCall,
    /// A jump through a pointer, which is no switch. It is also among the calls, as a tail call.
    IndirectJump,
    /// A return to something other than the saved return address.
    UnknownReturn,
    /// Control reaches data, or the end of the section.
    RanOffEnd,
    /// The analysis reached its limit of work.
    TooComplex,
}
