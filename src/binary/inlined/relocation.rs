//! The relocations of an object file's debug sections, applied as a linker would apply them.
//!
//! Where the linker may still shorten instructions, as on RISC-V, even a length is a pair of relocations.

use object::{
    Architecture, File, Object, ObjectSymbol, Relocation, RelocationFlags, RelocationKind,
    RelocationTarget, SectionIndex, elf,
};

use crate::binary::functions::Address;

/// The bits of a ULEB128 byte that hold the number.
const DIGIT_MASK: u8 = 0x7f;
const DIGIT_BITS: u32 = 7;

/// What a relocation does to its field.
#[derive(Clone, Copy)]
enum Operation {
    Set,
    Add,
    Subtract,
}

/// How a relocation's field is written.
#[derive(Clone, Copy)]
enum Field {
    Bytes(usize),
    Uleb128,
}

/// What a type of relocation means.
enum Effect {
    Change(Operation, Field),
    /// The field is right as it is, until the linker shortens the code.
    Nothing,
    Unknown,
}

/// Where a relocation's symbol has been put.
#[derive(Clone, Copy)]
pub enum SectionPlace {
    Code(u64),
    /// A debug section, at this offset among all that have its name.
    Debug(u64),
    /// Data, whose addresses say nothing of inlining.
    Other,
}

/// Applies one relocation to the contents of its section. The error says why it cannot be.
pub fn apply(
    file: &File,
    bytes: &mut [u8],
    offset: u64,
    relocation: &Relocation,
    place_of: impl Fn(SectionIndex) -> SectionPlace,
) -> Result<(), String> {
    let Some((section, value)) = target(file, relocation)? else {
        return Ok(());
    };
    let address = match place_of(section) {
        SectionPlace::Code(start) => {
            start.wrapping_add(Address::in_section(file, section, value).offset)
        }
        SectionPlace::Debug(start) => start.wrapping_add(value),
        SectionPlace::Other => return Ok(()),
    };
    let (operation, field) = match effect(file.architecture(), relocation) {
        Effect::Change(operation, field) => (operation, field),
        Effect::Nothing => return Ok(()),
        Effect::Unknown => {
            return Err(format!(
                "a relocation is of an unknown type, {:?}",
                relocation.flags()
            ));
        }
    };
    let mut value = address.wrapping_add_signed(relocation.addend());
    if let Some(index) = relocation.subtractor() {
        let other = file
            .symbol_by_index(index)
            .map_err(|error| error.to_string())?;
        if let Some(SectionPlace::Code(start)) = other.section_index().map(&place_of) {
            value = value.wrapping_sub(start);
        }
        value = value.wrapping_sub(other.address());
    }
    let change = |stored: u64| match operation {
        Operation::Set if !relocation.has_implicit_addend() => value,
        Operation::Set | Operation::Add => stored.wrapping_add(value),
        Operation::Subtract => stored.wrapping_sub(value),
    };
    let rest = bytes.get_mut(offset as usize..).unwrap_or_default();
    let changed = match field {
        Field::Bytes(length) => change_integer(rest, length, file.is_little_endian(), change),
        Field::Uleb128 => change_uleb128(rest, change),
    };
    changed.ok_or_else(|| "a relocation lies outside its section".into())
}

/// The section and the value of a relocation's symbol, if that is defined. One of Mach-O may name only a section.
fn target(file: &File, relocation: &Relocation) -> Result<Option<(SectionIndex, u64)>, String> {
    match relocation.target() {
        RelocationTarget::Symbol(index) => {
            let symbol = file
                .symbol_by_index(index)
                .map_err(|error| error.to_string())?;
            Ok(symbol
                .section_index()
                .map(|section| (section, symbol.address())))
        }
        RelocationTarget::Section(section) => Ok(Some((section, 0))),
        _ => Ok(None),
    }
}

/// What a relocation of Mach-O or COFF does.
fn effect_outside_elf(relocation: &Relocation) -> Effect {
    match relocation.kind() {
        RelocationKind::Absolute | RelocationKind::SectionOffset if relocation.size() >= 8 => {
            let bytes = usize::from(relocation.size() / 8);
            Effect::Change(Operation::Add, Field::Bytes(bytes))
        }
        _ => Effect::Unknown,
    }
}

fn effect(architecture: Architecture, relocation: &Relocation) -> Effect {
    let RelocationFlags::Elf { r_type } = relocation.flags() else {
        return effect_outside_elf(relocation);
    };
    let special = match architecture {
        Architecture::Riscv32 | Architecture::Riscv64 => risc_v_effect(r_type),
        Architecture::LoongArch32 | Architecture::LoongArch64 => loong_arch_effect(r_type),
        Architecture::Avr if (elf::R_AVR_DIFF8..=elf::R_AVR_DIFF32).contains(&r_type) => {
            Effect::Nothing
        }
        Architecture::Xtensa => xtensa_effect(r_type),
        _ => Effect::Unknown,
    };
    match (special, relocation.kind()) {
        (Effect::Unknown, RelocationKind::None) => Effect::Nothing,
        (Effect::Unknown, RelocationKind::Absolute) if relocation.size() >= 8 => Effect::Change(
            Operation::Set,
            Field::Bytes(usize::from(relocation.size() / 8)),
        ),
        (special, _) => special,
    }
}

fn risc_v_effect(r_type: elf::RelocationType) -> Effect {
    use {Field::*, Operation::*};
    match r_type {
        elf::R_RISCV_ADD8 => Effect::Change(Add, Bytes(1)),
        elf::R_RISCV_ADD16 => Effect::Change(Add, Bytes(2)),
        elf::R_RISCV_ADD32 => Effect::Change(Add, Bytes(4)),
        elf::R_RISCV_ADD64 => Effect::Change(Add, Bytes(8)),
        elf::R_RISCV_SUB8 => Effect::Change(Subtract, Bytes(1)),
        elf::R_RISCV_SUB16 => Effect::Change(Subtract, Bytes(2)),
        elf::R_RISCV_SUB32 => Effect::Change(Subtract, Bytes(4)),
        elf::R_RISCV_SUB64 => Effect::Change(Subtract, Bytes(8)),
        elf::R_RISCV_SET8 => Effect::Change(Set, Bytes(1)),
        elf::R_RISCV_SET16 => Effect::Change(Set, Bytes(2)),
        elf::R_RISCV_SET32 => Effect::Change(Set, Bytes(4)),
        elf::R_RISCV_SET_ULEB128 => Effect::Change(Set, Uleb128),
        elf::R_RISCV_SUB_ULEB128 => Effect::Change(Subtract, Uleb128),
        _ => Effect::Unknown,
    }
}

fn loong_arch_effect(r_type: elf::RelocationType) -> Effect {
    use {Field::*, Operation::*};
    match r_type {
        elf::R_LARCH_ADD8 => Effect::Change(Add, Bytes(1)),
        elf::R_LARCH_ADD16 => Effect::Change(Add, Bytes(2)),
        elf::R_LARCH_ADD32 => Effect::Change(Add, Bytes(4)),
        elf::R_LARCH_ADD64 => Effect::Change(Add, Bytes(8)),
        elf::R_LARCH_SUB8 => Effect::Change(Subtract, Bytes(1)),
        elf::R_LARCH_SUB16 => Effect::Change(Subtract, Bytes(2)),
        elf::R_LARCH_SUB32 => Effect::Change(Subtract, Bytes(4)),
        elf::R_LARCH_SUB64 => Effect::Change(Subtract, Bytes(8)),
        elf::R_LARCH_ADD_ULEB128 => Effect::Change(Add, Uleb128),
        elf::R_LARCH_SUB_ULEB128 => Effect::Change(Subtract, Uleb128),
        _ => Effect::Unknown,
    }
}

fn xtensa_effect(r_type: elf::RelocationType) -> Effect {
    let is_difference = (elf::R_XTENSA_DIFF8..=elf::R_XTENSA_DIFF32).contains(&r_type)
        || (elf::R_XTENSA_PDIFF8..=elf::R_XTENSA_NDIFF32).contains(&r_type);
    if is_difference {
        Effect::Nothing
    } else if r_type == elf::R_XTENSA_32 {
        // Its addend is in the field as well as in the relocation.
        Effect::Change(Operation::Add, Field::Bytes(4))
    } else {
        Effect::Unknown
    }
}

fn change_integer(
    bytes: &mut [u8],
    length: usize,
    is_little_endian: bool,
    change: impl Fn(u64) -> u64,
) -> Option<()> {
    let field = bytes.get_mut(..length)?;
    let mut little_endian = [0; 8];
    if !is_little_endian {
        field.reverse();
    }
    little_endian.get_mut(..length)?.copy_from_slice(field);
    little_endian = change(u64::from_le_bytes(little_endian)).to_le_bytes();
    field.copy_from_slice(&little_endian[..length]);
    if !is_little_endian {
        field.reverse();
    }
    Some(())
}

/// The number keeps its length. The first of a pair of relocations may overflow it, which the second takes back.
fn change_uleb128(bytes: &mut [u8], change: impl Fn(u64) -> u64) -> Option<()> {
    let length = bytes.iter().position(|&byte| byte <= DIGIT_MASK)? + 1;
    let field = &mut bytes[..length];
    let mut number: u64 = 0;
    for &byte in field.iter().rev() {
        number = number << DIGIT_BITS | u64::from(byte & DIGIT_MASK);
    }
    number = change(number);
    for byte in field {
        *byte = (*byte & !DIGIT_MASK) | (number as u8 & DIGIT_MASK);
        number >>= DIGIT_BITS;
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pair_of_relocations_leaves_its_difference_in_a_short_number() {
        let mut bytes = [0x80, 0x00, 0xff];
        change_uleb128(&mut bytes, |_| 0x10_0123).unwrap();
        change_uleb128(&mut bytes, |stored| stored.wrapping_sub(0x10_0000)).unwrap();
        assert_eq!(bytes, [0xa3, 0x02, 0xff]);
    }

    #[test]
    fn a_big_endian_field_is_changed_in_its_own_order() {
        let mut bytes = [0x00, 0xff, 0x77];
        change_integer(&mut bytes, 2, false, |stored| stored + 2).unwrap();
        assert_eq!(bytes, [0x01, 0x01, 0x77]);
    }
}
