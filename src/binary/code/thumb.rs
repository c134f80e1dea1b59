//! The decoder of calls and jumps in Thumb code.

use super::branch::{Branch, Goal, sign_extend};

const LINK_REGISTER: u32 = 14;

pub fn decode(code: &[u8], start: u64, branches: &mut Vec<Branch>) -> Option<()> {
    let mut halves = code
        .as_chunks()
        .0
        .iter()
        .map(|&bytes| u32::from(u16::from_le_bytes(bytes)))
        .zip((start..).step_by(2));
    while let Some((first, at)) = halves.next() {
        let relative = |field: u32, bits: u32| {
            Goal::Address((at + 4).wrapping_add(sign_extend(field, bits) << 1))
        };
        let found = if first >> 11 < 0b11101 {
            match first >> 7 {
                // blx, bx and `mov pc`, each with a register.
                0x8f => Some((true, Goal::Register)),
                0x8e => (first >> 3 & 15 != LINK_REGISTER).then_some((false, Goal::Register)),
                0x8d if first & 7 == 7 => {
                    (first >> 3 & 15 != LINK_REGISTER).then_some((false, Goal::Register))
                }
                _ => (first >> 11 == 0b11100).then(|| (false, relative(first & 0x7ff, 11))),
            }
        } else {
            let second = halves.next()?.0;
            let (sign, j1, j2, low) = (
                first >> 10 & 1,
                second >> 13 & 1,
                second >> 11 & 1,
                second & 0x7ff,
            );
            let is_branch = first >> 11 == 0b11110 && second >> 15 == 1;
            if is_branch && second & 0x5000 != 0 {
                let high = sign << 23 | (j1 ^ sign ^ 1) << 22 | (j2 ^ sign ^ 1) << 21;
                Some((
                    second & 0x4000 != 0,
                    relative(high | (first & 0x3ff) << 11 | low, 24),
                ))
            } else if is_branch && first >> 7 & 7 != 7 {
                Some((
                    false,
                    relative(
                        sign << 19 | j2 << 18 | j1 << 17 | (first & 0x3f) << 11 | low,
                        20,
                    ),
                ))
            } else {
                // A load into pc is a return if it is from the stack, and a switch if it is indexed by words.
                let is_switch = first & 0x80 == 0 && first & 15 != 15 && second & 0xff0 == 0x020;
                (first & 0xff70 == 0xf850 && second >> 12 == 15 && first & 15 != 13 && !is_switch)
                    .then_some((false, Goal::Register))
            }
        };
        branches.extend(found.map(|(is_call, goal)| Branch {
            at,
            length: 2,
            is_call,
            goal,
        }));
    }
    Some(())
}
