//! The limits on an input, and the way in which users write sizes.

use super::{Fault, FileLocation, Slice};
use crate::error::Error;

const KIB: u64 = 1 << 10;
const MIB: u64 = 1 << 20;
const GIB: u64 = 1 << 30;

/// The bound on a size in decimal. It is well within a `u64`, so that the conversion from a float never saturates.
const DECIMAL_SIZE_BOUND: f64 = 1e18;

/// Bounds on what one input may cost. The defaults are far above real use.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The most bytes that one file may have after decompression.
    pub size: u64,
    /// The most bytes that one line may have. A time trace is a single line, so this is generous.
    pub line: u64,
    /// The most levels that a tree in a file may have.
    pub nesting: usize,
    /// The one architecture whose Mach-O code is read, if the user chose one.
    pub slice: Option<Slice>,
}

impl Default for Limits {
    fn default() -> Self {
        Limits {
            size: 4 * GIB,
            line: 2 * GIB,
            nesting: 100_000,
            slice: None,
        }
    }
}

impl Limits {
    /// Fails if a tree, which has reached `depth` levels at `location`, is over the limit.
    pub fn check_nesting(&self, depth: usize, location: FileLocation) -> Result<(), Fault> {
        if depth > self.nesting {
            let message = format!(
                "nested more than {} levels deep; raise the limit with --max-nesting",
                self.nesting
            );
            return Err(Fault::new(location, message));
        }
        Ok(())
    }
}

/// Reads a number of bytes, such as `4096`, `0x1000`, `4K`, `4KiB` or `1.5M`.
///
/// Every unit is a power of 1024, as in linker scripts.
pub fn parse_size(text: &str) -> Result<u64, Error> {
    let normalised = text.trim().to_ascii_lowercase().replace('_', "");
    let size = match normalised.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok(),
        None => parse_decimal_size(&normalised),
    };
    size.ok_or_else(|| {
        Error::new(format!(
            "`{text}` is not a size; write it as 4096, 4K, 4KiB or 0x1000"
        ))
    })
}

/// Reads a decimal number with an optional unit in lower case, if that makes a whole number of bytes.
fn parse_decimal_size(text: &str) -> Option<u64> {
    let unit_start = text
        .find(|character: char| character.is_ascii_alphabetic())
        .unwrap_or(text.len());
    let (number, unit) = text.split_at(unit_start);
    let number: f64 = number.trim().parse().ok()?;
    let unit_size = match unit {
        "" | "b" => 1,
        "k" | "kb" | "kib" => KIB,
        "m" | "mb" | "mib" => MIB,
        "g" | "gb" | "gib" => GIB,
        _ => return None,
    };
    let bytes = number * unit_size as f64;
    if !(0.0..DECIMAL_SIZE_BOUND).contains(&bytes) || bytes.fract() != 0.0 {
        return None;
    }
    Some(bytes as u64)
}

#[cfg(test)]
mod tests {
    use super::parse_size;

    #[test]
    fn sizes_are_read_in_every_spelling() {
        for text in ["4096", "4K", "4k", "4KiB", "4 KB", "0x1000", "4_096"] {
            assert_eq!(parse_size(text), Ok(4096), "{text}");
        }
        assert_eq!(parse_size("1.5K"), Ok(1536));
        for text in ["", "-1", "4Q", "0.5", "0x", "K"] {
            assert!(parse_size(text).is_err(), "{text}");
        }
    }
}
