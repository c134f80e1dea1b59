//! An interner that holds each string once, end to end in one buffer.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// The number of a string in a [`Strings`]. Equal strings have equal ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StringId(u32);

impl StringId {
    /// The id of the empty string, which every interner holds from the start.
    pub const EMPTY: StringId = StringId(0);

    /// The id as an index below [`Strings::len`], for tables that have an item for each string.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A set of strings, each known by a [`StringId`].
#[derive(Clone)]
pub struct Strings {
    buffer: String,
    /// The string with index `i` lies in `buffer` between `bounds[i]` and `bounds[i + 1]`.
    bounds: Vec<usize>,
    /// The hash of each string, so that no string is read again for it.
    hashes: Vec<ShortHash>,
    /// Finds the id of any string but the empty one.
    table: HashTable<HashedId>,
}

/// An entry of the hash table: a string's id with its hash, so that growing never reads the strings again.
#[derive(Clone, Copy)]
struct HashedId {
    id: StringId,
    hash: ShortHash,
}

/// The lower 32 bits of a string's hash, which keeps an entry of the table at eight bytes.
#[derive(Clone, Copy, PartialEq)]
struct ShortHash(u32);

impl ShortHash {
    fn of(text: &str) -> Self {
        ShortHash(FxBuildHasher.hash_one(text) as u32)
    }

    /// The hash in both halves of 64 bits, since the table uses the highest bits as well as the lowest.
    fn widened(self) -> u64 {
        let half = u64::from(self.0);
        half << 32 | half
    }
}

impl Default for Strings {
    fn default() -> Self {
        Strings {
            buffer: String::new(),
            bounds: vec![0, 0],
            hashes: vec![ShortHash::of("")],
            table: HashTable::new(),
        }
    }
}

impl Strings {
    /// The id of `text`, which is added if it is new.
    pub fn intern(&mut self, text: &str) -> StringId {
        if text.is_empty() {
            return StringId::EMPTY;
        }
        self.intern_hashed(text, ShortHash::of(text))
    }

    /// The id here of one of `other`'s strings, which is added if it is new.
    pub fn intern_from(&mut self, other: &Strings, id: StringId) -> StringId {
        if id == StringId::EMPTY {
            return id;
        }
        self.intern_hashed(other.get(id), other.hashes[id.index()])
    }

    fn intern_hashed(&mut self, text: &str, hash: ShortHash) -> StringId {
        if let Some(id) = self.find_hashed(text, hash) {
            return id;
        }
        let id = StringId(self.len() as u32);
        self.buffer.push_str(text);
        self.bounds.push(self.buffer.len());
        self.hashes.push(hash);
        let entry = HashedId { id, hash };
        self.table
            .insert_unique(hash.widened(), entry, |entry| entry.hash.widened());
        id
    }

    /// The id of `text`, if it has been interned and is not empty.
    pub fn find(&self, text: &str) -> Option<StringId> {
        self.find_hashed(text, ShortHash::of(text))
    }

    fn find_hashed(&self, text: &str, hash: ShortHash) -> Option<StringId> {
        let is_text = |entry: &HashedId| entry.hash == hash && self.get(entry.id) == text;
        let entry = self.table.find(hash.widened(), is_text)?;
        Some(entry.id)
    }

    /// Frees the hash table. Afterwards the strings can still be read by id, but `find` and `intern` do not see them.
    pub fn freeze(&mut self) {
        self.table = HashTable::new();
    }

    #[inline]
    pub fn get(&self, id: StringId) -> &str {
        let start = self.bounds[id.index()];
        let end = self.bounds[id.index() + 1];
        &self.buffer[start..end]
    }

    /// A hash of the text, which unlike the id does not depend on the order of interning.
    pub fn hash(&self, id: StringId) -> u32 {
        self.hashes[id.index()].0
    }

    /// Makes room for so many more strings, of so many bytes in all.
    pub fn reserve(&mut self, count: usize, bytes: usize) {
        self.buffer.reserve(bytes);
        self.bounds.reserve(count);
        self.hashes.reserve(count);
        self.table.reserve(count, |entry| entry.hash.widened());
    }

    /// The number of strings, the empty one included.
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }
}
