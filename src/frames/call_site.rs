//! The place of a call or a gap, as exactly as an input gives it.

use std::sync::Arc;

use crate::binary::source::SourceFrame;
use crate::symbols::Position;

/// Where a call is made, or where a gap is.
#[derive(Clone, Debug, PartialEq)]
pub enum CallSite {
    Source(Position),
    /// The functions that are inlined there, innermost first, and last the one that holds them.
    Inlined(Arc<[SourceFrame]>),
    /// Bytes from the start of the caller's code.
    Offset(u32),
    /// Bytes from the start of the caller's cold part.
    ColdOffset(u32),
}

impl CallSite {
    pub fn position(&self) -> Option<&Position> {
        match self {
            CallSite::Source(position) => Some(position),
            CallSite::Inlined(chain) => chain.first().map(|frame| &frame.position),
            CallSite::Offset(_) | CallSite::ColdOffset(_) => None,
        }
    }
}
