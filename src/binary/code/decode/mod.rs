//! The decoders, which turn each architecture's instructions into [`super::ops`].
//!
//! A decoder must name every general register and all memory that an instruction may write, and every change of the
//! flags. It refuses an encoding that it does not know.

mod aarch64;
mod arm;
mod bits;
mod conventions;
#[cfg(test)]
mod objdump_tests;
mod riscv;
mod x86;

use object::{Architecture, File, Object, ObjectSection};

use super::ops::Machine;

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
        _ => None,
    }
}

/// Whether the name of the instruction set in a RISC-V file's attributes has the extension Zcmp.
fn has_zcmp(file: &File) -> bool {
    let attributes = file
        .section_by_name(".riscv.attributes")
        .and_then(|section| section.data().ok());
    memchr::memmem::find(attributes.unwrap_or_default(), b"_zcmp").is_some()
}
