//! The keys of a function's rows, and links to them.

use crate::frames::program::FunctionId;
use crate::frames::subject::{Frames, PANE};
use crate::symbols::PairingKey;
use crate::view::Link;

/// The key of a function's row. It holds the file, since statics may share a symbol.
pub fn row_key(frames: &Frames, function: FunctionId) -> String {
    let symbol = frames.program.name(function).symbol();
    let position = frames.program.position_with_folder(function);
    let file = position.as_ref().map_or("", |position| &position.file);
    format!("{symbol} {file}")
}

pub fn pairing_key(frames: &Frames, function: FunctionId) -> PairingKey {
    let position = frames.program.position_with_folder(function);
    PairingKey::of_name(frames.program.name(function)).at(position)
}

pub fn link_to(frames: &Frames, view: &'static str, function: FunctionId) -> Link {
    Link::to_row(PANE, view, row_key(frames, function))
}
