pub mod indexed;
pub mod raw;
pub mod raw_listing;
pub mod yaml;

use super::profile::{Counters, FIELDS};
use crate::input::{Cursor, Fault};

/// Counters packed at their own widths. `schema` holds indices into [`FIELDS`].
fn counters(
    cursor: &mut Cursor,
    schema: impl IntoIterator<Item = usize>,
) -> Result<Counters, Fault> {
    let mut counters = Counters::default();
    for (name, width) in schema.into_iter().map(|field| FIELDS[field]) {
        counters.set(name, cursor.integer(width)?);
    }
    Ok(counters)
}
