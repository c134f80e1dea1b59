//! The decoder of calls and jumps in AArch64 code.

use super::branch::{Branch, Goal, sign_extend};

fn words(code: &[u8]) -> impl Iterator<Item = u32> {
    code.as_chunks()
        .0
        .iter()
        .map(|&bytes| u32::from_le_bytes(bytes))
}

pub fn decode(code: &[u8], start: u64, branches: &mut Vec<Branch>) -> Option<()> {
    let mut previous = 0;
    for (word, at) in words(code).zip((start..).step_by(4)) {
        let relative = |field: u32, bits: u32| {
            Goal::Address(at.wrapping_add(sign_extend(field & ((1 << bits) - 1), bits) << 2))
        };
        // A switch ends in `add xN, xM, wK, ... #2` and `br xN`.
        let is_switch = previous >> 24 == 0x8b
            && previous & 31 == word >> 5 & 31
            && (previous >> 10 & 7 == 2 || previous >> 10 & 63 == 0);
        let found = match word {
            _ if word >> 26 & 31 == 0b00101 => Some((word >> 31 == 1, relative(word, 26))),
            // b.cond, cbz and cbnz; then tbz and tbnz. Any of them can be a conditional tail call.
            _ if word >> 24 == 0x54 || word >> 25 & 63 == 0b011010 => {
                Some((false, relative(word >> 5, 19)))
            }
            _ if word >> 25 & 63 == 0b011011 => Some((false, relative(word >> 5, 14))),
            // br and blr, with or without pointer authentication.
            _ if word & 0xfedf_f000 == 0xd61f_0000 => {
                Some((word >> 21 & 1 == 1, Goal::Register)).filter(|found| found.0 || !is_switch)
            }
            _ => None,
        };
        branches.extend(found.map(|(is_call, goal)| Branch {
            at,
            length: 4,
            is_call,
            goal,
        }));
        previous = word;
    }
    Some(())
}

/// The slot that a PLT entry loads, by `adrp x16` and `ldr x17`.
pub fn stub_slot(code: &[u8], at: u64) -> Option<u64> {
    let mut words = words(code)
        .take(3)
        .skip_while(|word| word & 0x9f00_001f != 0x9000_0010);
    let (page, load) = (words.next()?, words.next()?);
    Some(
        (at & !0xfff)
            .wrapping_add(sign_extend((page >> 5 & 0x7ffff) << 2 | page >> 29 & 3, 21) << 12)
            .wrapping_add(u64::from(load >> 10 & 0xfff) * 8),
    )
}
