//! The calls in a function's machine code. Relocations alone would miss indirect calls, and those within a section.

mod aarch64;
mod riscv;
mod thumb;
mod x86;

use object::{Architecture, Object, ObjectSection};

use super::functions::{Layout, Referent};

/// Where a call or a jump goes, as far as its own bytes say.
#[derive(Clone, Copy)]
enum Goal {
    Address(u64),
    /// Through the pointer at this address.
    Slot(u64),
    /// Through a table of pointers here: a `switch`, or a table of functions.
    Table(u64),
    Register,
}

struct Branch {
    at: u64,
    length: u64,
    is_call: bool,
    goal: Goal,
}

#[derive(Clone, Copy)]
pub enum Callee<'a> {
    Function(usize),
    Symbol(&'a str),
    /// Code that no symbol covers.
    Unnamed(u64),
    Indirect,
}

fn sign_extend(value: u32, bits: u32) -> u64 {
    (i64::from(value) << (64 - bits) >> (64 - bits)) as u64
}

/// Each call, tail calls too, with its offset in the function. `None` if the code cannot be decoded.
pub fn calls<'a>(layout: &Layout<'a>, index: usize) -> Option<Vec<(u64, Callee<'a>)>> {
    let (file, function) = (layout.file, &layout.functions[index]);
    let decode: fn(&[u8], u64, &mut Vec<Branch>) -> Option<()> = match file.architecture() {
        Architecture::X86_64 => x86::decode,
        Architecture::Aarch64 => aarch64::decode,
        Architecture::Riscv32 => |code, at, branches| riscv::decode(code, at, true, branches),
        Architecture::Riscv64 => |code, at, branches| riscv::decode(code, at, false, branches),
        Architecture::Arm if function.is_thumb && file.is_little_endian() => thumb::decode,
        _ => return None,
    };
    let (space, start) = function.start;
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
        .range((space, start)..(space, end))
        .map(|(at, &is_data)| (at.1, is_data))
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
fn callee<'a>(layout: &Layout<'a>, caller: usize, branch: &Branch) -> Option<Callee<'a>> {
    let (space, start) = layout.functions[caller].start;
    let is_x86 = layout.file.architecture() == Architecture::X86_64;
    let referent = match (
        branch.goal,
        layout.relocation((space, branch.at), branch.length),
    ) {
        (Goal::Address(to), Some(relocation)) => layout.referent(
            relocation,
            to.wrapping_sub(branch.at),
            if is_x86 { 4 } else { 0 },
            true,
        ),
        (Goal::Address(to), None) => Some(Referent::At((space, to))),
        (Goal::Slot(_), Some(relocation)) => {
            // R_X86_64_GOTPCREL and its two relaxable forms.
            let is_got = matches!(relocation.flags(), object::RelocationFlags::Elf { r_type } if [9, 41, 42].contains(&r_type.0));
            layout.referent(relocation, 0, 4, true).filter(|_| is_got)
        }
        (Goal::Slot(slot), None) => layout.got_slot(slot),
        (Goal::Table(table), None) => {
            let first = layout
                .bytes_at(table)
                .and_then(|(bytes, _)| bytes.first_chunk().copied())
                .map(u64::from_le_bytes);
            first
                .filter(|&to| to != start && layout.function_at((0, to)) == Some(caller))
                .map(|to| Referent::At((0, to)))
        }
        _ => None,
    };
    let through_stub = |to: u64| {
        let (stub, _) = layout
            .bytes_at(to)
            .filter(|(_, section)| !layout.is_relocatable() && section.contains("plt"))?;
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
            Some(function) if function == caller && !(branch.is_call && to.1 == start) => {
                return None;
            }
            Some(function) => Callee::Function(function),
            // A switch's impossible cases may point just past the end.
            None if !branch.is_call && to == (space, start + layout.functions[caller].size) => {
                return None;
            }
            None => match through_stub(to.1) {
                Some(Referent::Symbol(name)) => Callee::Symbol(name),
                _ => Callee::Unnamed(to.1),
            },
        },
    })
}
