//! Frame records: what one input says of one function.

use std::sync::Arc;

pub use super::call_site::CallSite;
use super::startup::Startup;
use crate::binary::code::{CallKind, Found, GapKind, Site};
use crate::binary::unwind::UnwindFrame;
use crate::id::define_id;
use crate::symbols::{Name, Position};

define_id! {
    /// A record among those of all inputs.
    pub RecordId
}

/// How far a reported size holds, in the terms of `-fstack-usage`.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Ord, Eq, Hash)]
pub enum Qualifier {
    Static,
    /// The stack pointer moves in the body, but the size is a true maximum.
    Bounded,
    /// A variable-length array or `alloca`: the size is only the fixed part.
    Dynamic,
}

/// A qualifier as it is written: words with commas between them, such as `static,ignoring_inline_asm`.
#[derive(Clone, Copy)]
pub struct QualifierList<'a> {
    pub qualifier: Qualifier,
    /// ST's GCC says so of every function with an `asm` statement.
    pub ignores_assembly: bool,
    pub unknown_word: Option<&'a str>,
}

impl<'a> QualifierList<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut words = text.split(',');
        let qualifier = match words.next()? {
            "static" => Qualifier::Static,
            "dynamic" => Qualifier::Dynamic,
            _ => return None,
        };
        let mut list = QualifierList {
            qualifier,
            ignores_assembly: false,
            unknown_word: None,
        };
        for word in words {
            match word {
                "bounded" => list.qualifier = Qualifier::Bounded,
                "ignoring_inline_asm" => list.ignores_assembly = true,
                // The line is cut off within a word.
                _ if "bounded".starts_with(word) => return None,
                _ => list.unknown_word = Some(word),
            }
        }
        Some(list)
    }
}

impl Qualifier {
    pub fn word(self) -> &'static str {
        match self {
            Qualifier::Static => "static",
            Qualifier::Bounded => "dynamic,bounded",
            Qualifier::Dynamic => "dynamic",
        }
    }
}

/// The kind of input that a record is from, the most exact first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    Linked,
    Object,
    CallGraphInfo,
    Ir,
    LlvmStackUsage,
    GccStackUsage,
    YamlRemark,
    TextRemark,
    WamrLog,
    LlvmWarning,
    StackUsageWarning,
    /// GCC's `-Wframe-larger-than`, which counts locals only.
    LocalsWarning,
}

impl Evidence {
    /// Its name in reports.
    pub fn code(self) -> &'static str {
        use Evidence::*;
        match self {
            Linked | Object => "stack-sizes",
            CallGraphInfo => "gcc-ci",
            Ir => "llvm-ir",
            LlvmStackUsage => "llvm-su",
            GccStackUsage => "gcc-su",
            YamlRemark | TextRemark => "remark",
            WamrLog => "wamr-log",
            LlvmWarning | StackUsageWarning => "warning",
            LocalsWarning => "warning-locals",
        }
    }

    /// Whether GCC wrote it. On x86 GCC counts the return address in a frame, and LLVM does not.
    pub fn is_from_gcc(self) -> bool {
        matches!(
            self,
            Evidence::CallGraphInfo
                | Evidence::GccStackUsage
                | Evidence::StackUsageWarning
                | Evidence::LocalsWarning
        )
    }

    /// Whether it is a warning. Such an input lists only the offenders.
    pub fn is_warning(self) -> bool {
        self >= Evidence::LlvmWarning
    }
}

/// A definition's claim on the calls to its name, the strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SymbolBinding {
    Strong,
    Weak,
    /// A `.ci` file marks static and weak functions alike.
    LocalOrWeak,
    Unknown,
    Local,
}

/// What a call calls, before linking.
#[derive(Clone, Debug)]
pub enum CallTarget {
    /// A record of the same input, by its distance from the caller's.
    Sibling(isize),
    Symbol(Name),
    /// A function that a WebAssembly module gets from its host.
    Import(Name),
    /// An import from WASI, which takes nothing of the shadow stack.
    SystemCall(Name),
    Indirect,
}

impl CallTarget {
    /// The target of a call between the records at these indices of one input.
    pub fn sibling(caller: usize, callee: usize) -> Self {
        CallTarget::Sibling(callee as isize - caller as isize)
    }
}

/// A call as an input gives it.
#[derive(Clone, Debug)]
pub struct RecordedCall {
    pub target: CallTarget,
    pub site: Option<CallSite>,
    pub in_code: Option<CallInCode>,
}

/// What machine code shows of a call.
#[derive(Clone, Copy, Debug)]
pub struct CallInCode {
    /// The caller's bytes that are on the stack while the callee runs.
    pub depth: u64,
    pub kind: CallKind,
    pub found: Found,
}

impl CallInCode {
    /// Whether the source calls through a pointer here, whether or not its targets were found.
    pub fn is_through_pointer(self) -> bool {
        !matches!(
            self.found,
            Found::Direct | Found::Veneer | Found::Linkage | Found::Constant
        )
    }
}

/// A function's frame, as its machine code shows it.
#[derive(Clone, Debug)]
pub struct CodeFrame {
    /// On x86 it holds the return address.
    pub bytes: u64,
    /// All but the calls through pointers, which are among the record's calls.
    pub gaps: Vec<CodeGap>,
    /// The instructions that call through pointers, each with the place that is reported for it.
    pub pointer_calls: Vec<(Site, CallSite)>,
    /// The records whose code is counted as part of this one, by their distances from it.
    pub followed: Vec<isize>,
    /// It only runs as part of other functions.
    pub is_fragment: bool,
    /// Its file takes its address.
    pub is_taken: bool,
}

/// A place where the analysis of machine code cannot account for the stack.
#[derive(Clone, Debug)]
pub struct CodeGap {
    pub kind: GapKind,
    pub site: CallSite,
}

/// What a slot holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SlotKind {
    Spill,
    Protector,
    VariableSized,
    /// Variables, or anything else.
    Other,
}

/// A variable that lives in a slot.
#[derive(Clone, Debug)]
pub struct SlotUser {
    pub name: Box<str>,
    pub position: Position,
}

/// WAMR's estimates of the bytes that calls take, besides a function's own frame.
#[derive(Clone, Copy, Debug)]
pub struct CallEstimates {
    /// For the stub's call to this body.
    pub incoming: u64,
    /// For the costliest call out of it.
    pub outgoing: u64,
}

/// What a WebAssembly module says of a function besides its frame and its calls.
#[derive(Clone, Copy, Debug)]
pub struct WasmOrigin {
    /// It is exported, or is the start function.
    pub is_entry: bool,
    /// All its code was followed, so all its calls are known.
    pub is_whole: bool,
    /// The size of the module's shadow stack.
    pub stack_bytes: Option<u64>,
}

/// A part of a frame, from LLVM's remark on its layout.
#[derive(Clone, Debug)]
pub struct StackSlot {
    /// From the stack pointer at entry.
    pub offset: i64,
    pub size: u64,
    pub kind: SlotKind,
    /// Offset or size grows with the vector length.
    pub is_scalable: bool,
    pub users: Vec<SlotUser>,
}

/// What one input says of one function.
#[derive(Clone, Debug)]
pub struct FrameRecord {
    pub name: Name,
    pub aliases: Vec<Name>,
    pub bytes: Option<u64>,
    pub evidence: Evidence,
    /// The input that it was read from.
    pub source: Arc<str>,
    pub binding: SymbolBinding,
    pub qualifier: Option<Qualifier>,
    /// The compiler says that `bytes` leaves out what inline assembly takes.
    pub ignores_assembly: bool,
    /// The length of its machine code, in an object file.
    pub code_bytes: Option<u64>,
    /// Its input is a linked program, and no library.
    pub is_in_executable: bool,
    /// In an object file, only the source file of a static's unit.
    pub position: Option<Position>,
    /// Where an object file's debug information says that it is defined.
    pub defined_at: Option<Position>,
    pub unwound: Option<UnwindFrame>,
    pub code: Option<CodeFrame>,
    /// `None` if the input does not say.
    pub calls: Option<Vec<RecordedCall>>,
    pub slots: Vec<StackSlot>,
    /// The bytes that a call pushes, where the input names its target.
    pub return_address: Option<u64>,
    /// The WAMR thread that compiled the function.
    pub thread: Option<Box<str>>,
    pub estimates: Option<CallEstimates>,
    pub wasm: Option<WasmOrigin>,
    /// The first record of a linked file has what was found of the file's stacks.
    pub startup: Option<Arc<Startup>>,
}

/// What stays the same of a function, whichever program it is linked into.
#[derive(PartialEq, Eq, Hash)]
pub struct LinkedShape<'a> {
    symbol: &'a str,
    file_name: Option<&'a str>,
    bytes: Option<u64>,
    unwound_bytes: Option<u64>,
    bytes_in_code: Option<u64>,
    code_bytes: Option<u64>,
}

impl FrameRecord {
    /// Its shape, if it is from a linked file.
    pub fn linked_shape(&self) -> Option<LinkedShape<'_>> {
        (self.evidence == Evidence::Linked).then(|| LinkedShape {
            symbol: self.name.symbol(),
            file_name: self.position.as_ref().map(Position::file_name),
            bytes: self.bytes,
            unwound_bytes: self.unwound.map(|unwound| unwound.bytes),
            bytes_in_code: self.code.as_ref().map(|code| code.bytes),
            code_bytes: self.code_bytes,
        })
    }

    /// The most exact position that it has.
    pub fn best_position(&self) -> Option<&Position> {
        self.defined_at.as_ref().or(self.position.as_ref())
    }

    /// Its name, and then its aliases.
    pub fn names(&self) -> impl Iterator<Item = &Name> {
        std::iter::once(&self.name).chain(&self.aliases)
    }

    pub fn new(
        name: Name,
        bytes: impl Into<Option<u64>>,
        evidence: Evidence,
        source: &Arc<str>,
    ) -> Self {
        FrameRecord {
            name,
            aliases: Vec::new(),
            bytes: bytes.into(),
            evidence,
            source: source.clone(),
            binding: SymbolBinding::Unknown,
            qualifier: None,
            ignores_assembly: false,
            code_bytes: None,
            is_in_executable: false,
            position: None,
            defined_at: None,
            unwound: None,
            code: None,
            calls: None,
            slots: Vec::new(),
            return_address: None,
            thread: None,
            estimates: None,
            wasm: None,
            startup: None,
        }
    }
}
