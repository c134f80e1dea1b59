//! What is found out about the pointers to functions in one file.

use std::fmt;

use crate::binary::code::results::{Site, Target};
use crate::binary::functions::ObjectFunctionId;
use crate::binary::variables::Signature;
use crate::symbols::Name;

/// The functions whose addresses are taken, and the calls that may reach them.
pub struct PointerFlow<'a> {
    pub taken: Vec<TakenFunction<'a>>,
    pub calls: Vec<PointerCall>,
}

/// A function whose address is taken.
pub struct TakenFunction<'a> {
    pub target: Target<'a>,
    pub signature: Option<Signature>,
    pub takers: Vec<Taker>,
    /// The members and variables that its address gets to, and the other holders that calls read it from.
    pub holders: Vec<Holder>,
    /// Its address also goes where it cannot be followed.
    pub is_lost: bool,
}

/// What names the address of a function.
#[derive(Clone, Debug, PartialEq)]
pub enum Taker {
    Code(ObjectFunctionId),
    /// A variable, or a section where the data has no symbol.
    Data(Name),
    /// The table of interrupt vectors, or an array of constructors or destructors.
    System,
}

/// A call through a pointer.
pub struct PointerCall {
    pub site: Site,
    pub signature: Option<Signature>,
    /// Where the pointer is read from.
    pub holders: Vec<Holder>,
    /// The pointer may also come from somewhere that cannot be followed.
    pub is_open: bool,
}

/// Something that holds a pointer to a function, by names that are the same in every file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Holder {
    Field {
        owner: Box<str>,
        member: Box<str>,
    },
    Variable(Name),
    /// `number` tells the registers and stack slots apart.
    Parameter {
        function: Name,
        number: i64,
    },
    Result(Name),
    /// The register that is called at a place in a function.
    Local {
        function: Name,
        offset: u32,
    },
    /// A slot of all vtables, or of those that have a function with this name there.
    Vtable {
        offset: i64,
        name: Option<Box<str>>,
    },
}

impl Holder {
    /// Whether it is in memory, and so lasts beyond a call.
    pub fn is_storage(&self) -> bool {
        matches!(
            self,
            Holder::Field { .. } | Holder::Variable(_) | Holder::Vtable { .. }
        )
    }
}

impl fmt::Display for Holder {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Holder::Field { owner, member } => write!(out, "{owner}.{member}"),
            Holder::Variable(name) => write!(out, "{}", name.brief()),
            Holder::Parameter { function, .. } => {
                write!(out, "an argument of {}", function.brief())
            }
            Holder::Result(function) => write!(out, "the result of {}", function.brief()),
            Holder::Local { function, .. } => write!(out, "a local of {}", function.brief()),
            Holder::Vtable {
                name: Some(name), ..
            } => write!(out, "virtual {name}"),
            Holder::Vtable { offset, .. } => write!(out, "a vtable at offset {offset}"),
        }
    }
}
