//! The order in which LLVM's hash set holds the context ids of an edge.
//!
//! Cloning sorts edges of one type by their "first" id, which is the one in the lowest bucket of a `DenseSet`. That
//! decides the numbers of the clones, and in a cycle sometimes more.

use crate::graph::context_ids::{ContextId, ContextIds};

/// What `DenseMapInfo<unsigned>` multiplies by.
const HASH_FACTOR: u32 = 37;

/// The number of buckets of a set, which is a power of two and never shrinks.
#[derive(Clone, Copy)]
pub struct Buckets(u32);

impl Buckets {
    /// Those of a set that is made with one id in it.
    pub const OF_ONE_ID: Buckets = Buckets(4);
    /// The fewest of a set that has grown, as one that is made empty has.
    pub const GROWN: Buckets = Buckets(64);

    /// Grows until the set is less than three quarters full.
    pub fn fit(&mut self, id_count: usize) {
        while id_count * 4 >= self.0 as usize * 3 {
            self.0 = (self.0 * 2).max(Buckets::GROWN.0);
        }
    }

    /// The id in the lowest bucket, if they were inserted in ascending order.
    pub fn first(self, ids: &ContextIds) -> Option<ContextId> {
        let last_bucket = self.0 - 1;
        let mut is_last_taken = false;
        ids.iter().copied().min_by_key(|id| {
            let bucket = id.0.wrapping_mul(HASH_FACTOR) & last_bucket;
            // A collision moves an id up, which brings it to the front only from the last bucket.
            let wraps = bucket == last_bucket && is_last_taken;
            is_last_taken |= bucket == last_bucket;
            if wraps { 0 } else { bucket }
        })
    }
}
