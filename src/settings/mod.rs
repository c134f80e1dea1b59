//! The settings file `passlens.yaml`, in which the user states what the compiler does not know of a program's stack.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use serde::Deserialize;

use crate::error::Error;
use crate::input::{Fault, Input, parse_size, yaml};

pub const FILE_NAME: &str = "passlens.yaml";
/// The version of the file's format that this passlens reads.
const VERSION: u32 = 1;

/// A number of bytes, which the file may write in any way that [`parse_size`] reads.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct Size(pub u64);

impl TryFrom<String> for Size {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        parse_size(&text).map(Size)
    }
}

/// The contents of a settings file. The keys of its maps and the items of its lists are names of functions.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// [`read`] checks this beforehand. It is here so that the key does not count as unknown.
    version: u32,
    /// The functions at which stacks start, each with its budget if it has one.
    pub roots: BTreeMap<String, Option<Size>>,
    /// All that a function's indirect calls can reach.
    pub indirect_calls: BTreeMap<String, Vec<String>>,
    /// How often a function can be on the stack at once.
    pub recursion: BTreeMap<String, NonZeroU32>,
    /// The size of a function's frame. For a function that is not loaded, this includes whatever it calls.
    pub sizes: BTreeMap<String, Size>,
    /// The callees that a function cannot really reach, although the call graph has them.
    pub never_calls: BTreeMap<String, Vec<String>>,
    /// The bytes that are added to the depth of every root.
    pub interrupt_overhead: Option<Size>,
}

/// The one key that every version of the file has.
#[derive(Deserialize)]
struct Versioned {
    version: Option<u32>,
}

/// Reads a settings file, which must be of the version that this passlens knows.
pub fn read(input: &Input) -> Result<Settings, Fault> {
    // The version is read first, so that a newer file is not blamed for its new keys.
    let Versioned { version } = yaml::parse(input.text)?;
    let Some(version) = version else {
        let message = format!("the file must say `version: {VERSION}`");
        return Err(Fault::line(1, message));
    };
    if version != VERSION {
        return Err(Fault::file(format!(
            "settings version {version} is unknown; this passlens reads version {VERSION}"
        )));
    }
    yaml::parse(input.text)
}
