//! The column that names the linked files that a row's function is in.

use crate::frames::subject::Frames;
use crate::view::{Column, Compared};

/// It is on the screen only if there are several such files.
pub fn column(frames: &Frames) -> Column {
    Column::text("program", "Program")
        .appended()
        .compared(Compared::Not)
        .optional()
        .hidden_if(!frames.copies.has_several_programs)
}
