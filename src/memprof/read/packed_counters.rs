//! Counters as the raw and indexed formats hold them: one after the other, each at its own width.

use crate::input::{Cursor, Fault};
use crate::memprof::counters::{CounterField, Counters};

/// Reads one counter for each field of `schema`.
pub fn read(cursor: &mut Cursor, schema: &[CounterField]) -> Result<Counters, Fault> {
    let mut counters = Counters::default();
    for field in schema {
        counters.set(field.name, cursor.integer(field.width)?);
    }
    Ok(counters)
}
