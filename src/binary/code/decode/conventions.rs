//! The calling conventions of Windows and Darwin, where they differ from those of ELF.

use object::{Architecture, File, Object};

use super::{aarch64, x86};
use crate::binary::code::machine::Machine;
use crate::binary::code::ops::{Register, Registers};
use crate::binary::container::Container;

/// It also keeps `rsi` and `rdi`, and passes arguments in `rcx`, `rdx`, `r8` and `r9`.
///
/// The 32 bytes in which a callee may save those are part of its caller's frame, and are counted there.
static WINDOWS_X64: Machine = Machine {
    callee_saved: x86::X86_64.callee_saved.with(Registers::span(6, 7)),
    arguments: &[Register(1), Register(2), Register(8), Register(9)],
    red_zone: 0,
    ..x86::X86_64
};

static DARWIN_ARM64: Machine = Machine {
    red_zone: 128,
    ..aarch64::AARCH64
};

/// The description of a file's architecture, if its system has a convention of its own.
pub fn machine(file: &File) -> Option<&'static Machine> {
    match (Container::of(file), file.architecture()) {
        (Container::Coff, Architecture::X86_64) => Some(&WINDOWS_X64),
        (Container::MachO, Architecture::Aarch64) => Some(&DARWIN_ARM64),
        _ => None,
    }
}
