//! `passlens.yaml`: what the user knows of a program's stack that its compiler does not.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::input::{Fault, Input, parse_size, yaml};

pub const FILE_NAME: &str = "passlens.yaml";
const VERSION: u32 = 1;

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct Size(pub u64);

impl TryFrom<String> for Size {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        parse_size(&text).map(Size)
    }
}

/// Keys and list items name functions.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    version: u32,
    /// With their budgets.
    pub roots: BTreeMap<String, Option<Size>>,
    /// All that a function's indirect calls can reach.
    pub indirect_calls: BTreeMap<String, Vec<String>>,
    /// How often a function can be on the stack at once.
    pub recursion: BTreeMap<String, std::num::NonZeroU32>,
    /// For a function that is not loaded, this includes whatever it calls.
    pub sizes: BTreeMap<String, Size>,
    pub never_calls: BTreeMap<String, Vec<String>>,
    pub interrupt_overhead: Option<Size>,
}

pub fn read(input: &Input) -> Result<Settings, Fault> {
    #[derive(Deserialize)]
    struct Versioned {
        version: Option<u32>,
    }
    // The version comes first, so that a newer file is not blamed for its new keys.
    match yaml::parse::<Versioned>(input.text)?.version {
        Some(VERSION) => yaml::parse(input.text),
        Some(version) => Err(Fault::file(format!(
            "settings version {version} is unknown; this passlens reads version {VERSION}"
        ))),
        None => Err(Fault::line(
            1,
            format!("the file must say `version: {VERSION}`"),
        )),
    }
}
