//! The decoder of calls and jumps in RISC-V code.

use super::branch::{Branch, Goal, sign_extend};

/// Gathers an immediate that is scattered over an instruction: for each piece its place there, its width, and its place here.
fn gather(word: u32, pieces: &[(u32, u32, u32)]) -> u32 {
    pieces
        .iter()
        .map(|&(from, width, to)| (word >> from & ((1 << width) - 1)) << to)
        .sum()
}

/// A jump through a register counts as indirect, since a switch looks just like a tail call through a table.
pub fn decode(code: &[u8], start: u64, is_32_bit: bool, branches: &mut Vec<Branch>) -> Option<()> {
    let (mut offset, mut previous) = (0, 0u32);
    while let Some(&low) = code.get(offset..).and_then(<[u8]>::first_chunk) {
        let (at, low) = (start + offset as u64, u32::from(u16::from_le_bytes(low)));
        let word = if low & 3 == 3 {
            u32::from_le_bytes(*code[offset..].first_chunk()?)
        } else {
            low
        };
        let (link, base) = (word >> 7 & 31, word >> 15 & 31);
        let mut push = |at: u64, is_call: bool, goal: Goal| {
            branches.push(Branch {
                at,
                length: 2,
                is_call,
                goal,
            })
        };
        match (word & 0x7f, word & 0xe003) {
            (0x6f, _) => push(
                at,
                link != 0,
                Goal::Address(at.wrapping_add(sign_extend(
                    gather(word, &[(31, 1, 20), (21, 10, 1), (20, 1, 11), (12, 8, 12)]),
                    21,
                ))),
            ),
            (0x67, _) if previous & 0x7f == 0x17 && previous >> 7 & 31 == base => {
                let distance =
                    sign_extend(previous & !0xfff, 32).wrapping_add(sign_extend(word >> 20, 12));
                push(
                    at - 4,
                    link != 0,
                    Goal::Address((at - 4).wrapping_add(distance)),
                );
            }
            // Jumps through `ra`, and through `t0` in the compiler's own save routines, are returns.
            (0x67, _) if link != 0 || !matches!(base, 1 | 5) => push(at, link != 0, Goal::Register),
            (_, kind @ (0xa001 | 0x2001)) if kind == 0xa001 || is_32_bit => {
                let distance = gather(
                    word,
                    &[
                        (12, 1, 11),
                        (11, 1, 4),
                        (9, 2, 8),
                        (8, 1, 10),
                        (7, 1, 6),
                        (6, 1, 7),
                        (3, 3, 1),
                        (2, 1, 5),
                    ],
                );
                push(
                    at,
                    kind == 0x2001,
                    Goal::Address(at.wrapping_add(sign_extend(distance, 12))),
                );
            }
            (_, 0x8002)
                if word & 0x7c == 0
                    && link != 0
                    && (word & 0x1000 != 0 || !matches!(link, 1 | 5)) =>
            {
                push(at, word & 0x1000 != 0, Goal::Register)
            }
            _ => {}
        }
        (offset, previous) = (offset + if low & 3 == 3 { 4 } else { 2 }, word);
    }
    Some(())
}
