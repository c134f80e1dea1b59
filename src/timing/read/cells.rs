//! The times in the cells of printed reports.

use crate::timing::report_kind::ticks;

/// The longest text that is taken for a percentage. Anything longer is part of a name.
const LONGEST_SHARE: usize = 11;

/// Reads seconds as ticks. A negative time, as MLIR's `Rest` can be, counts as zero.
pub fn parse_seconds(text: &str) -> Option<u64> {
    let seconds: f64 = text.parse().ok()?;
    seconds.is_finite().then(|| ticks(seconds))
}

/// Takes a cell such as `0.0305 ( 17.6%)` off the front of a row, and returns its ticks. Dashes stand for zero.
pub fn take_timed_cell(row: &mut &str) -> Option<u64> {
    if let Some(rest) = row.trim_start().strip_prefix("-----") {
        *row = rest;
        return Some(0);
    }
    let (time, rest) = row.split_once('(')?;
    let (share, rest) = rest.split_once("%)")?;
    if share.len() > LONGEST_SHARE {
        return None;
    }
    *row = rest;
    parse_seconds(time.trim())
}
