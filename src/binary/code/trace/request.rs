//! What a trace is asked, and what it answers.

use crate::binary::code::results::{Site, Target};
use crate::binary::functions::ObjectFunctionId;
use crate::binary::parameters::Whereabouts;

/// All that is asked of one program.
#[derive(Default)]
pub struct Request<'a> {
    pub probes: Vec<Probe<'a>>,
    /// The functions whose code is not followed, since it is known what they write.
    pub effects: Vec<(Target<'a>, Effect)>,
}

/// A place at which a function is handed over with a size, as it is when a task is created.
pub struct Probe<'a> {
    pub trigger: Trigger<'a>,
    pub function: Wanted,
    pub size: Wanted,
    /// The functions in which it does not count.
    pub except_in: Vec<ObjectFunctionId>,
}

/// When a probe reads its values.
#[derive(Clone, Copy, PartialEq)]
pub enum Trigger<'a> {
    /// At each call of a function.
    Call(Target<'a>),
    /// Before the instruction at an address, where that function is inlined.
    Address(u64),
}

/// A value that a probe reads.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub whereabouts: Whereabouts,
    /// If given, what is at `whereabouts` points to a struct that holds the value. A null pointer gives 0.
    pub member: Option<Member>,
}

/// Some bytes of a struct.
#[derive(Clone, Copy)]
pub struct Member {
    pub offset: u64,
    pub bytes: u8,
}

/// All that a function writes of its caller's memory. Arguments count from 0.
#[derive(Clone, Copy)]
pub enum Effect {
    Nothing,
    /// It may write a handle wherever an argument points, except for this one.
    WritesHandles(Option<u8>),
    /// It writes a word where its first argument points: that of another argument, or else 0.
    Sets(Option<u8>),
    /// It copies as many bytes as its third argument says, from its second to its first.
    Copies,
    /// It fills the bytes at its first argument with another argument, or else with 0.
    Fills {
        byte: Option<u8>,
        count: u8,
    },
}

/// What a probe read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Seen {
    Constant(u64),
    /// It is read from a variable, which has this value when the program starts.
    Initial(u64),
    Unknown,
}

/// One pair of values that a probe may get.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sighting {
    /// An index of [`Request::probes`].
    pub probe: usize,
    /// The outermost function that the values were traced to, and the call in it.
    pub caller: ObjectFunctionId,
    pub site: Site,
    /// If it is known, it is a pointer to a function.
    pub function: Seen,
    pub size: Seen,
}
