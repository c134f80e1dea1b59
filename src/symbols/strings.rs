//! An interner that holds each string once, end to end in one buffer.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StringId(u32);

impl StringId {
    pub const EMPTY: StringId = StringId(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone)]
pub struct Strings {
    buffer: String,
    /// String `i` lies between `bounds[i]` and `bounds[i + 1]`.
    bounds: Vec<usize>,
    /// Each id with 32 bits of its hash, so that growing never reads the strings again.
    table: HashTable<(StringId, u32)>,
}

impl Default for Strings {
    fn default() -> Self {
        Strings {
            buffer: String::new(),
            bounds: vec![0, 0],
            table: HashTable::new(),
        }
    }
}

fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Strings {
    pub fn intern(&mut self, text: &str) -> StringId {
        if text.is_empty() {
            return StringId::EMPTY;
        }
        let hash = FxBuildHasher.hash_one(text) as u32;
        if let Some(id) = self.find_hashed(text, hash) {
            return id;
        }
        let id = StringId(self.len() as u32);
        self.buffer.push_str(text);
        self.bounds.push(self.buffer.len());
        self.table
            .insert_unique(spread(hash), (id, hash), |&(_, hash)| spread(hash));
        id
    }

    pub fn find(&self, text: &str) -> Option<StringId> {
        self.find_hashed(text, FxBuildHasher.hash_one(text) as u32)
    }

    fn find_hashed(&self, text: &str, hash: u32) -> Option<StringId> {
        self.table
            .find(spread(hash), |&(id, other)| {
                other == hash && self.get(id) == text
            })
            .map(|entry| entry.0)
    }

    /// Frees what only interning and finding need.
    pub fn freeze(&mut self) {
        self.table = HashTable::new();
    }

    #[inline]
    pub fn get(&self, id: StringId) -> &str {
        &self.buffer[self.bounds[id.index()]..self.bounds[id.index() + 1]]
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }
}
