//! Optimization remarks, as YAML or a bitstream from `-fsave-optimization-record` and as text from clang, opt, llc and rustc.

pub mod bitstream;
pub mod text;
pub mod yaml;

use std::borrow::Cow;

use crate::symbols::Position;

/// What a remark reports. These are the types of `llvm/Remarks/Remark.h`, with the kinds of analysis taken as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RemarkKind {
    /// The pass did something.
    Passed,
    /// It could have, and did not.
    Missed,
    /// It says why, or gives a figure.
    Analysis,
    /// It could not do what a pragma demanded.
    Failure,
}

/// One remark. It borrows from its file and lives only while that is read; a subject copies what it needs.
#[derive(Default)]
pub struct Remark<'a> {
    /// `None` where the text form does not say.
    pub kind: Option<RemarkKind>,
    /// Such as `inline`. Empty where the text form does not say.
    pub pass: &'a str,
    /// The pass's own name for this sort of remark, such as `TooCostly`. The text form lacks it.
    pub name: &'a str,
    /// The symbol of the function that it is about. The text form lacks it.
    pub function: Cow<'a, str>,
    pub position: Option<Position>,
    /// How often its block ran, where the compile used a profile.
    pub hotness: Option<u64>,
    /// The words for people. In a record they are the values of the arguments, joined.
    pub message: &'a str,
    /// The text form lacks them.
    pub arguments: &'a [Argument<'a>],
    /// Whether it is in the text form of a linker, which optimizes with LTO.
    pub is_from_linker: bool,
    /// The line or the YAML document that it was read from. It is empty for a bitstream.
    pub source: &'a str,
}

/// One item of a remark's `Args`, such as `Callee: square`.
pub struct Argument<'a> {
    pub key: &'a str,
    pub value: Cow<'a, str>,
    /// For a function, where it is defined.
    pub position: Option<Position>,
}

impl<'a> Remark<'a> {
    /// The first argument with this key.
    pub fn argument(&self, key: &str) -> Option<&'a Argument<'a>> {
        self.arguments.iter().find(|argument| argument.key == key)
    }
}
