//! What leads from a linked Mach-O or PE file to others, and what its loader changes.

use object::File;

use super::{fixups, imports};

/// What the loader puts into a word.
#[derive(Clone, Copy)]
pub enum Word<'a> {
    /// An address in the file itself.
    Address(u64),
    /// The address of a symbol that any loaded file may define.
    Symbol(&'a str),
    Unknown,
}

/// A few instructions that only jump to a symbol of another file.
pub struct Stub<'a> {
    pub address: u64,
    pub name: &'a str,
}

/// The stubs of a file, and the words that differ in memory from those in the file.
#[derive(Default)]
pub struct Links<'a> {
    /// Each with its address.
    pub words: Vec<(u64, Word<'a>)>,
    pub stubs: Vec<Stub<'a>>,
    /// Not all of `words` could be read, so no data can be trusted.
    pub is_incomplete: bool,
}

impl<'a> Links<'a> {
    pub fn of(file: &File<'a>) -> Self {
        match file {
            File::MachO64(native) => fixups::links(file, native),
            File::Pe32(_) | File::Pe64(_) => imports::links(file),
            _ => Links::default(),
        }
    }
}
