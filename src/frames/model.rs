//! What one input says of one function.

use std::sync::Arc;

use crate::binary::unwind::Unwound;
use crate::symbols::{Name, Position};

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Ord, Eq)]
pub enum Qualifier {
    Static,
    /// The stack pointer moves in the body, but the size is a true maximum.
    Bounded,
    /// A variable-length array or `alloca`: the size is only the fixed part.
    Dynamic,
}

impl Qualifier {
    pub fn parse(word: &str) -> Option<Self> {
        [Qualifier::Static, Qualifier::Bounded, Qualifier::Dynamic]
            .into_iter()
            .find(|qualifier| qualifier.word() == word)
    }

    pub fn word(self) -> &'static str {
        ["static", "dynamic,bounded", "dynamic"][self as usize]
    }
}

/// The kind of input, the most exact first.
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

    /// On x86 GCC counts the return address in a frame, and LLVM does not.
    pub fn is_gccs(self) -> bool {
        matches!(
            self,
            Evidence::CallGraphInfo
                | Evidence::GccStackUsage
                | Evidence::StackUsageWarning
                | Evidence::LocalsWarning
        )
    }

    /// Such an input lists only the offenders.
    pub fn is_warning(self) -> bool {
        self >= Evidence::LlvmWarning
    }
}

/// Who gets a call by name, the strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binding {
    Strong,
    Weak,
    /// A `.ci` file marks static and weak functions alike.
    LocalOrWeak,
    Unknown,
    Local,
}

#[derive(Clone, Debug)]
pub enum Target {
    /// A record of the same input, by its distance from the caller's.
    Sibling(isize),
    Symbol(Name),
    Indirect,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub target: Target,
    /// In the source, or as an offset in the caller's code.
    pub at: Option<Result<Position, u64>>,
}

#[derive(Clone, Debug)]
pub struct Slot {
    /// From the stack pointer at entry.
    pub offset: i64,
    pub size: u64,
    pub kind: Box<str>,
    /// Offset or size grows with the vector length.
    pub is_scalable: bool,
    pub users: Vec<(Box<str>, Position)>,
}

#[derive(Clone, Debug)]
pub struct Record {
    pub name: Name,
    pub aliases: Vec<Name>,
    pub bytes: Option<u64>,
    pub evidence: Evidence,
    /// The input that it was read from.
    pub source: Arc<str>,
    pub binding: Binding,
    pub qualifier: Option<Qualifier>,
    pub position: Option<Position>,
    pub unwound: Option<Unwound>,
    /// `None` if the input does not say.
    pub calls: Option<Vec<Call>>,
    pub slots: Vec<Slot>,
    /// The bytes that a call pushes, where the input names its target.
    pub return_address: Option<u64>,
    /// The WAMR thread that compiled the function.
    pub thread: Option<Box<str>>,
    /// WAMR's estimates for the stub's call to this body, and for the costliest call out of it.
    pub estimates: Option<(u64, u64)>,
}

impl Record {
    pub fn new(
        name: Name,
        bytes: impl Into<Option<u64>>,
        evidence: Evidence,
        source: &Arc<str>,
    ) -> Self {
        Record {
            name,
            aliases: Vec::new(),
            bytes: bytes.into(),
            evidence,
            source: source.clone(),
            binding: Binding::Unknown,
            qualifier: None,
            position: None,
            unwound: None,
            calls: None,
            slots: Vec::new(),
            return_address: None,
            thread: None,
            estimates: None,
        }
    }
}
