//! The calls in a function's machine code. Relocations alone would miss indirect calls, and those within a section.

use object::{Architecture, Object, ObjectSection, elf};

use self::branch::{Branch, Goal};
use crate::binary::functions::{Address, ElfFunctionId};
use crate::binary::layout::{Layout, Referent};

/// The relocation of a slot in the global offset table on x86-64, and its two relaxable forms.
const GOT_RELOCATIONS: [elf::RelocationType; 3] = [
    elf::R_X86_64_GOTPCREL,
    elf::R_X86_64_GOTPCRELX,
    elf::R_X86_64_REX_GOTPCRELX,
];

/// What a call in machine code reaches.
#[derive(Clone, Copy)]
pub enum Callee<'a> {
    Function(ElfFunctionId),
    Symbol(&'a str),
    /// Code that no symbol covers.
    Unnamed(u64),
    Indirect,
}

/// Each call, tail calls too, with its offset in the function. `None` if the code cannot be decoded.
pub fn calls<'a>(layout: &Layout<'a>, index: ElfFunctionId) -> Option<Vec<(u64, Callee<'a>)>> {
    let (file, function) = (layout.file, &layout.functions[index]);
    let decode: fn(&[u8], u64, &mut Vec<Branch>) -> Option<()> = match file.architecture() {
        Architecture::X86_64 => x86::decode,
        Architecture::Aarch64 => aarch64::decode,
        Architecture::Riscv32 => |code, at, branches| riscv::decode(code, at, true, branches),
        Architecture::Riscv64 => |code, at, branches| riscv::decode(code, at, false, branches),
        Architecture::Arm if function.is_thumb && file.is_little_endian() => thumb::decode,
        _ => return None,
    };
    let start = function.start.offset;
    let code = file
        .section_by_index(function.section)
        .ok()?
        .data_range(start, function.size)
        .ok()?
        .filter(|code| !code.is_empty())?;
    let (end, mut branches, mut from) =
        (start.checked_add(function.size)?, Vec::new(), Some(start));
    for (at, is_data) in layout
        .data_marks
        .range(function.start..function.start.with_offset(end))
        .map(|(at, &is_data)| (at.offset, is_data))
        .chain([(end, true)])
    {
        match from {
            Some(first) if is_data => decode(
                &code[(first - start) as usize..(at - start) as usize],
                first,
                &mut branches,
            )?,
            Some(_) => continue,
            None => {}
        }
        from = (!is_data).then_some(at);
    }
    Some(
        branches
            .iter()
            .filter_map(|branch| Some((branch.at - start, callee(layout, index, branch)?)))
            .collect(),
    )
}

/// `None` for a branch that stays within the function.
fn callee<'a>(layout: &Layout<'a>, caller: ElfFunctionId, branch: &Branch) -> Option<Callee<'a>> {
    let entry = layout.functions[caller].start;
    let start = entry.offset;
    let is_x86 = layout.file.architecture() == Architecture::X86_64;
    let referent = match (
        branch.goal,
        layout.relocation(entry.with_offset(branch.at), branch.length),
    ) {
        (Goal::Address(to), Some(relocation)) => layout.call_referent(
            relocation,
            to.wrapping_sub(branch.at),
            if is_x86 { 4 } else { 0 },
        ),
        (Goal::Address(to), None) => Some(Referent::At(entry.with_offset(to))),
        (Goal::Slot(_), Some(relocation)) => {
            let is_got = match relocation.flags() {
                object::RelocationFlags::Elf { r_type } => GOT_RELOCATIONS.contains(&r_type),
                _ => false,
            };
            layout.call_referent(relocation, 0, 4).filter(|_| is_got)
        }
        (Goal::Slot(slot), None) => layout.got_slot(slot),
        (Goal::Table(table), None) => {
            let first = layout
                .bytes_at(table)
                .and_then(|tail| tail.bytes.first_chunk().copied())
                .map(u64::from_le_bytes);
            first
                .filter(|&to| {
                    to != start && layout.function_at(Address::linked(to)) == Some(caller)
                })
                .map(|to| Referent::At(Address::linked(to)))
        }
        _ => None,
    };
    let through_stub = |to: u64| {
        let stub = layout
            .bytes_at(to)
            .filter(|tail| !layout.is_relocatable() && tail.section_name.contains("plt"))?
            .bytes;
        layout.got_slot(if is_x86 {
            x86::stub_slot(stub, to)
        } else {
            aarch64::stub_slot(stub, to)
        }?)
    };
    Some(match referent {
        None => Callee::Indirect,
        Some(Referent::Symbol(name))
            if !branch.is_call && layout.functions[caller].names.contains(&name) =>
        {
            return None;
        }
        Some(Referent::Symbol(name)) => Callee::Symbol(name),
        Some(Referent::At(to)) => match layout.function_at(to) {
            Some(function) if function == caller && !(branch.is_call && to.offset == start) => {
                return None;
            }
            Some(function) => Callee::Function(function),
            // A switch's impossible cases may point just past the end.
            None if !branch.is_call
                && to == entry.with_offset(start + layout.functions[caller].size) =>
            {
                return None;
            }
            None => match through_stub(to.offset) {
                Some(Referent::Symbol(name)) => Callee::Symbol(name),
                _ => Callee::Unnamed(to.offset),
            },
        },
    })
}

mod aarch64 {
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
                    Some((word >> 21 & 1 == 1, Goal::Register))
                        .filter(|found| found.0 || !is_switch)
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
}

mod branch {
    //! A call or a jump, as the decoder of any instruction set reports it.

    /// Where a call or a jump goes, as far as its own bytes say.
    #[derive(Clone, Copy)]
    pub enum Goal {
        Address(u64),
        /// Through the pointer at this address.
        Slot(u64),
        /// Through a table of pointers here: a `switch`, or a table of functions.
        Table(u64),
        Register,
    }

    /// An instruction that calls or jumps.
    pub struct Branch {
        pub at: u64,
        pub length: u64,
        pub is_call: bool,
        pub goal: Goal,
    }

    pub fn sign_extend(value: u32, bits: u32) -> u64 {
        (i64::from(value) << (64 - bits) >> (64 - bits)) as u64
    }
}

mod riscv {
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
    pub fn decode(
        code: &[u8],
        start: u64,
        is_32_bit: bool,
        branches: &mut Vec<Branch>,
    ) -> Option<()> {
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
                    let distance = sign_extend(previous & !0xfff, 32)
                        .wrapping_add(sign_extend(word >> 20, 12));
                    push(
                        at - 4,
                        link != 0,
                        Goal::Address((at - 4).wrapping_add(distance)),
                    );
                }
                // Jumps through `ra`, and through `t0` in the compiler's own save routines, are returns.
                (0x67, _) if link != 0 || !matches!(base, 1 | 5) => {
                    push(at, link != 0, Goal::Register)
                }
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
}

mod thumb {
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
                    let is_switch =
                        first & 0x80 == 0 && first & 15 != 15 && second & 0xff0 == 0x020;
                    (first & 0xff70 == 0xf850
                        && second >> 12 == 15
                        && first & 15 != 13
                        && !is_switch)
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
}

mod x86 {
    //! The decoder of calls and jumps in x86-64 code.

    use iced_x86::{Decoder, DecoderOptions, FlowControl, Instruction, Mnemonic, OpKind, Register};

    use super::branch::{Branch, Goal};

    pub fn decode(code: &[u8], at: u64, branches: &mut Vec<Branch>) -> Option<()> {
        let mut previous = Instruction::default();
        for instruction in Decoder::with_ip(64, code, at, DecoderOptions::NONE) {
            let flow = (!instruction.is_invalid()).then(|| instruction.flow_control())?;
            let is_call = matches!(flow, FlowControl::Call | FlowControl::IndirectCall);
            let goal = match (flow, instruction.op0_kind()) {
                (
                    FlowControl::Call
                    | FlowControl::UnconditionalBranch
                    | FlowControl::ConditionalBranch,
                    OpKind::NearBranch64,
                ) => Some(Goal::Address(instruction.near_branch_target())),
                (FlowControl::IndirectCall | FlowControl::IndirectBranch, kind) => match kind {
                    OpKind::Memory if instruction.is_ip_rel_memory_operand() => {
                        Some(Goal::Slot(instruction.ip_rel_memory_address()))
                    }
                    OpKind::Memory if !is_call && instruction.memory_base() == Register::None => {
                        Some(Goal::Table(instruction.memory_displacement64()))
                    }
                    // A position-independent switch adds an offset from its table to the table's address.
                    OpKind::Register
                        if !is_call
                            && previous.mnemonic() == Mnemonic::Add
                            && previous.op1_kind() == OpKind::Register
                            && previous.op0_register() == instruction.op0_register() =>
                    {
                        None
                    }
                    _ => Some(Goal::Register),
                },
                _ => None,
            };
            branches.extend(goal.map(|goal| Branch {
                at: instruction.ip(),
                length: instruction.len() as u64,
                is_call,
                goal,
            }));
            previous = instruction;
        }
        Some(())
    }

    /// The slot that a PLT entry jumps through.
    pub fn stub_slot(code: &[u8], at: u64) -> Option<u64> {
        let jump = Decoder::with_ip(64, code, at, DecoderOptions::NONE)
            .into_iter()
            .take(2)
            .find(|instruction| instruction.is_ip_rel_memory_operand());
        jump.map(|instruction| instruction.ip_rel_memory_address())
    }
}
