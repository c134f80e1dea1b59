//! A budget as the user writes it: a size, or symbols of the ELF file.

use std::fmt;
use std::str::FromStr;

use crate::error::Error;
use crate::input::parse_size;

/// The bytes of stack that a root has.
#[derive(Clone, Debug, PartialEq)]
pub enum StatedBudget {
    Bytes(u64),
    /// The value of a symbol that a linker script defines, or the size of an array.
    Symbol(String),
    /// From the address of one symbol down to that of another, written `top - bottom`.
    Span {
        top: String,
        bottom: String,
    },
}

fn is_symbol(text: &str) -> bool {
    let starts_well = text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
    starts_well
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_.$".contains(c))
}

impl FromStr for StatedBudget {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if is_symbol(text) {
            return Ok(StatedBudget::Symbol(text.into()));
        }
        if let Some((top, bottom)) = text.split_once('-')
            && is_symbol(top.trim())
            && is_symbol(bottom.trim())
        {
            return Ok(StatedBudget::Span {
                top: top.trim().into(),
                bottom: bottom.trim().into(),
            });
        }
        parse_size(text).map(StatedBudget::Bytes)
    }
}

impl fmt::Display for StatedBudget {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            StatedBudget::Bytes(bytes) => write!(formatter, "{bytes}"),
            StatedBudget::Symbol(symbol) => formatter.write_str(symbol),
            StatedBudget::Span { top, bottom } => write!(formatter, "{top} - {bottom}"),
        }
    }
}
