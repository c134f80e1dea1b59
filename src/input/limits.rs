//! Bounds on what one input may cost, far above real use.

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Bytes of one file after decompression.
    pub size: u64,
    /// Bytes of one line. A time trace is a single line, so this is generous.
    pub line: u64,
    /// Levels of a tree that a file describes.
    pub nesting: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Limits {
            size: 4 << 30,
            line: 2 << 30,
            nesting: 100_000,
        }
    }
}

impl Limits {
    pub fn check_nesting(&self, depth: usize) -> Result<(), String> {
        if depth > self.nesting {
            return Err(format!(
                "nested more than {} levels deep; raise the limit with --max-nesting",
                self.nesting
            ));
        }
        Ok(())
    }
}

/// Reads `4096`, `0x1000`, `4K`, `4KiB` or `1.5M`. Every suffix is a power of 1024, as in linker scripts.
pub fn parse_size(text: &str) -> Result<u64, String> {
    let lower = text.trim().to_ascii_lowercase().replace('_', "");
    let size = if let Some(hex) = lower.strip_prefix("0x") {
        u64::from_str_radix(hex, 16).ok()
    } else {
        let (number, unit) = lower.split_at(
            lower
                .find(|c: char| c.is_ascii_alphabetic())
                .unwrap_or(lower.len()),
        );
        let shift = match unit {
            "" | "b" => Some(0),
            "k" | "kb" | "kib" => Some(10),
            "m" | "mb" | "mib" => Some(20),
            "g" | "gb" | "gib" => Some(30),
            _ => None,
        };
        let bytes = number
            .trim()
            .parse::<f64>()
            .ok()
            .zip(shift)
            .map(|(number, shift)| number * (1u64 << shift) as f64);
        bytes
            .filter(|bytes| (0.0..1e18).contains(bytes) && bytes.fract() == 0.0)
            .map(|bytes| bytes as u64)
    };
    size.ok_or_else(|| format!("`{text}` is not a size; write it as 4096, 4K, 4KiB or 0x1000"))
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
