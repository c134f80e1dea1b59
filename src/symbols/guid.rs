//! LLVM's function GUIDs, the 64-bit hashes of names by which profiles refer to functions.

use md5::{Digest, Md5};

/// The GUID of a name exactly as given, which is how LLVM treats names in IR.
///
/// It is the first eight bytes of the name's MD5 hash, read as a little-endian number.
pub fn md5_id(name: &str) -> u64 {
    let hash = Md5::digest(name);
    let mut first_bytes = [0; 8];
    first_bytes.copy_from_slice(&hash[..8]);
    u64::from_le_bytes(first_bytes)
}

/// The GUID under which a MemProf profile files a name.
///
/// This follows `memprof::getGUID` in LLVM's `lib/ProfileData/MemProf.cpp`.
pub fn profile_guid(name: &str) -> u64 {
    md5_id(canonical(name))
}

/// Reads a 64-bit id in any way that LLVM prints one: unsigned in messages, signed in IR, and hex in YAML.
pub fn parse_id(word: &str) -> Option<u64> {
    if let Some(hex) = word.strip_prefix("0x").or_else(|| word.strip_prefix("0X")) {
        return u64::from_str_radix(hex, 16).ok();
    }
    if let Ok(unsigned) = word.parse() {
        return Some(unsigned);
    }
    let signed: i64 = word.parse().ok()?;
    Some(signed.cast_unsigned())
}

/// Drops a final `.llvm.N` and then a final `.part.N`. Other suffixes are part of the name.
///
/// This follows LLVM's `FunctionSamples::getCanonicalFnName`, as `memprof::getGUID` calls it.
pub fn canonical(mut name: &str) -> &str {
    for marker in [".llvm.", ".part."] {
        if let Some((stem, tail)) = name.rsplit_once(marker)
            && !tail.contains('.')
        {
            name = stem;
        }
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn guids_are_llvms() {
        assert_eq!(md5_id("main"), 0xdb956436e78dd5fa);
        assert_eq!(profile_guid("_Z3foov.part.0.llvm.7"), 0x7f8d88fcc70a347b);
        assert_eq!(canonical("f.llvm.7.part.0"), "f.llvm.7");
        assert_eq!(canonical("f.__uniq.99"), "f.__uniq.99");
    }
}
