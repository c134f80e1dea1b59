//! The drawing of a range of bytes to scale.

use crate::view::format::bar;

/// The columns that the whole fills.
const WIDTH: usize = 16;

/// A bar for `bytes` from `offset`, among dots for the rest of `whole`.
pub fn to_scale(offset: u64, bytes: u64, whole: u64) -> String {
    let columns = |part: u64| part as f64 / whole.max(1) as f64 * WIDTH as f64;
    let before = (columns(offset) as usize).min(WIDTH - 1);
    let room = WIDTH - before;
    "·".repeat(before) + &bar(columns(bytes) / room as f64, room).replace(' ', "·")
}
