//! The calls in a function's machine code. Relocations alone would miss indirect calls, and those within a section.

mod aarch64;
mod branch;
mod riscv;
mod thumb;
mod x86;

use object::{Architecture, Object, ObjectSection, elf};

use self::branch::{Branch, Goal};
use super::functions::{Address, ElfFunctionId};
use super::layout::{Layout, Referent};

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
