//! Numbers and GUIDs as LLVM's YAML reader takes them.

use crate::input::Fault;
use crate::memprof::profile::Profile;

/// The prefixes of integers, each with its radix. A bare leading 0 means octal.
const RADIX_PREFIXES: [(&str, u32); 5] = [("0x", 16), ("0X", 16), ("0b", 2), ("0o", 8), ("0", 8)];

/// An integer without a sign, in any radix that LLVM knows.
pub fn integer(text: &str) -> Option<u64> {
    for (prefix, radix) in RADIX_PREFIXES {
        if let Some(digits) = text.strip_prefix(prefix)
            && !digits.is_empty()
        {
            return parse_digits(digits, radix);
        }
    }
    parse_digits(text, 10)
}

fn parse_digits(digits: &str, radix: u32) -> Option<u64> {
    if digits.starts_with('+') {
        return None;
    }
    u64::from_str_radix(digits, radix).ok()
}

/// The GUID of a function that is given in hex or by its symbol. A symbol is added to the profile's names.
pub fn guid(text: &str, profile: &mut Profile) -> Result<u64, Fault> {
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(Fault::file(format!(
            "`{text}` is no GUID; write it in hex with 0x, or give the symbol"
        )));
    }
    if text.starts_with("0x") || text.starts_with("0X") {
        return integer(text)
            .ok_or_else(|| Fault::file(format!("`{text}` is not a 64-bit hex number")));
    }
    Ok(profile.add_name(text))
}
