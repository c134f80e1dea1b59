//! The keys of a function's rows, and links to them.

use crate::frames::program::FunctionId;
use crate::frames::subject::{Frames, PANE};
use crate::symbols::{PairingKey, path_from_end};
use crate::view::Link;

/// The key of a function's row. It holds the file, since statics may share a symbol, and likewise the program.
pub fn row_key(frames: &Frames, function: FunctionId) -> String {
    let symbol = frames.program.name(function).symbol();
    let position = frames.program.position_with_folder(function);
    let file = position.as_ref().map_or("", |position| &position.file);
    match frames.distinguishing_program(function) {
        Some(program) => format!("{symbol} {file} {program}"),
        None => format!("{symbol} {file}"),
    }
}

/// The key that finds a function in another build. The position only chooses among namesakes.
pub fn pairing_key(frames: &Frames, function: FunctionId) -> PairingKey {
    let position = frames.program.position_with_folder(function);
    let mut key = PairingKey::of_name(frames.program.name(function)).at(position);
    if let Some(program) = frames.distinguishing_program(function) {
        key.exact.extend(path_from_end(program).next());
        if key.path.is_empty() {
            key.path = program.into();
        }
    }
    key
}

pub fn link_to(frames: &Frames, view: &'static str, function: FunctionId) -> Link {
    Link::to_row(PANE, view, row_key(frames, function))
}
