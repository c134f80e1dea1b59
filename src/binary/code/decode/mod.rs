//! The decoders, which turn each architecture's instructions into [`super::ops`].
//!
//! A decoder must name every general register and all memory that an instruction may write, and every change of the
//! flags. It refuses an encoding that it does not know.

mod aarch64;
mod arm;
mod avr;
mod bits;
mod conventions;
#[cfg(test)]
mod encoding_tests;
#[cfg(test)]
mod objdump_tests;
mod riscv;
mod x86;
mod xtensa;

use object::{Architecture, File, FileFlags, Object, ObjectSection, ObjectSymbol, SymbolKind};

use super::machine::Machine;

/// The description of a file's architecture, if there is a decoder for it.
pub fn machine(file: &File) -> Option<&'static Machine> {
    if !file.is_little_endian() {
        return None;
    }
    if let Some(machine) = conventions::machine(file) {
        return Some(machine);
    }
    match file.architecture() {
        Architecture::X86_64 => Some(&x86::X86_64),
        Architecture::Arm => Some(&arm::ARM),
        Architecture::Aarch64 => Some(&aarch64::AARCH64),
        Architecture::Riscv32 if has_zcmp(file) => Some(&riscv::RISCV32_ZCMP),
        Architecture::Riscv64 if has_zcmp(file) => Some(&riscv::RISCV64_ZCMP),
        Architecture::Riscv32 => Some(&riscv::RISCV32),
        Architecture::Riscv64 => Some(&riscv::RISCV64),
        Architecture::I386 => Some(&x86::I386),
        Architecture::Avr => match file.flags() {
            FileFlags::Elf { e_flags, .. } => avr::of_flags(e_flags.0),
            _ => None,
        },
        Architecture::Xtensa if has_windows(file) => Some(&xtensa::WINDOWED),
        Architecture::Xtensa => Some(&xtensa::CALL0),
        _ => None,
    }
}

/// The bytes that a call pushes in a file's architecture.
pub fn return_address_bytes(file: &File) -> u64 {
    match file.architecture() {
        Architecture::X86_64 => 8,
        Architecture::I386 => 4,
        Architecture::Avr => machine(file).map_or(2, |avr| avr.pushed_by_call() as u64),
        _ => 0,
    }
}

/// Whether an Xtensa file has the windowed convention. Not every linker script keeps the note that says so.
fn has_windows(file: &File) -> bool {
    let code_of = |symbol: object::Symbol<'_, '_>| {
        let section = file.section_by_index(symbol.section_index()?).ok()?;
        section.data_range(symbol.address(), 3).ok()?
    };
    let functions = file
        .symbols()
        .filter(|symbol| symbol.kind() == SymbolKind::Text);
    functions.filter_map(code_of).any(xtensa::starts_with_entry)
}

/// Whether the name of the instruction set in a RISC-V file's attributes has the extension Zcmp.
fn has_zcmp(file: &File) -> bool {
    let attributes = file
        .section_by_name(".riscv.attributes")
        .and_then(|section| section.data().ok());
    memchr::memmem::find(attributes.unwrap_or_default(), b"_zcmp").is_some()
}
