//! LLVM's context ids, and sets of them.

use std::fmt;
use std::ops::Deref;

use crate::view::Value;

/// LLVM's number for one allocation context. Each build counts them afresh, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ContextId(pub u32);

impl fmt::Display for ContextId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl From<ContextId> for Value {
    fn from(id: ContextId) -> Self {
        id.0.into()
    }
}

/// A set of context ids, kept as a sorted list.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ContextIds(Vec<ContextId>);

impl ContextIds {
    pub fn single(id: ContextId) -> Self {
        ContextIds(vec![id])
    }

    pub fn has(&self, id: ContextId) -> bool {
        self.binary_search(&id).is_ok()
    }

    pub fn insert(&mut self, id: ContextId) {
        if let Err(index) = self.binary_search(&id) {
            self.0.insert(index, id);
        }
    }

    pub fn insert_all(&mut self, other: &ContextIds) {
        match other[..] {
            [] => {}
            [only] => self.insert(only),
            _ => *self = self.iter().chain(other.iter()).copied().collect(),
        }
    }

    pub fn remove_all(&mut self, other: &ContextIds) {
        match other[..] {
            [] => {}
            [only] => {
                if let Ok(index) = self.binary_search(&only) {
                    self.0.remove(index);
                }
            }
            _ => self.0.retain(|&id| !other.has(id)),
        }
    }

    pub fn intersection(&self, other: &ContextIds) -> ContextIds {
        ContextIds(self.shared_with(other).collect())
    }

    pub fn intersects(&self, other: &ContextIds) -> bool {
        self.shared_with(other).next().is_some()
    }

    /// Walks the smaller set, since the two often differ greatly in size.
    fn shared_with<'a>(&'a self, other: &'a ContextIds) -> impl Iterator<Item = ContextId> {
        let (small, large) = if self.len() < other.len() {
            (self, other)
        } else {
            (other, self)
        };
        // An allocation's ids lie close together, so most of either set is usually out of the other's range.
        let small = within_range_of(small, large);
        let large = within_range_of(large, small);
        small
            .iter()
            .copied()
            .filter(|id| large.binary_search(id).is_ok())
    }
}

/// The part of a sorted list that lies between the ends of another.
fn within_range_of<'a>(ids: &'a [ContextId], other: &[ContextId]) -> &'a [ContextId] {
    let (Some(first), Some(last)) = (other.first(), other.last()) else {
        return &[];
    };
    let ids = &ids[ids.partition_point(|id| id < first)..];
    &ids[..ids.partition_point(|id| id <= last)]
}

impl Deref for ContextIds {
    type Target = [ContextId];

    fn deref(&self) -> &[ContextId] {
        &self.0
    }
}

impl FromIterator<ContextId> for ContextIds {
    fn from_iter<I: IntoIterator<Item = ContextId>>(ids: I) -> Self {
        let mut ids: Vec<ContextId> = ids.into_iter().collect();
        // The stable sort merges runs, and most input is a few sorted runs.
        ids.sort();
        ids.dedup();
        ContextIds(ids)
    }
}
