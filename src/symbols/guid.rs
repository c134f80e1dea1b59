//! LLVM's function GUIDs.

use md5::{Digest, Md5};

/// The GUID of a name exactly as given, which is how LLVM treats names in IR.
pub fn md5_id(name: &str) -> u64 {
    let digest = Md5::digest(name);
    u64::from_le_bytes(std::array::from_fn(|index| digest[index]))
}

/// The GUID under which a MemProf profile files a name.
pub fn profile_guid(name: &str) -> u64 {
    md5_id(canonical(name))
}

/// A 64-bit id in decimal, signed or hex.
pub fn parse_id(word: &str) -> Option<u64> {
    match word.strip_prefix("0x").or_else(|| word.strip_prefix("0X")) {
        Some(hex) => u64::from_str_radix(hex, 16).ok(),
        None => word
            .parse()
            .ok()
            .or_else(|| word.parse::<i64>().ok().map(i64::cast_unsigned)),
    }
}

/// Drops a final `.llvm.N` and then a final `.part.N`. Other suffixes are part of the name.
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
