//! What kind of processor a linked file is for, as far as that decides what an interrupt saves.

use object::read::elf::{AttributeReader, AttributesSection};
use object::{Architecture, Endianness, File, FileFlags, Object, ObjectSection, SectionKind, elf};

/// In the flags of an AVR file, the architectures from this number on are the XMEGA's and its successors'.
const FIRST_XMEGA: u32 = 101;
/// The flags of a RISC-V file that say which floating-point registers pass arguments.
const RISCV_FLOAT_ABI: u32 = 0b110;

/// The processor of a program, and whether it has the program to itself.
#[derive(Clone, Copy, PartialEq)]
pub enum Processor {
    CortexM {
        has_fpu: bool,
    },
    Riscv {
        is_64: bool,
        has_fpu: bool,
    },
    Avr {
        /// It has levels of interrupts, as the XMEGA and its successors do. An older core masks them all in a handler.
        has_levels: bool,
    },
    /// The program runs under an operating system.
    Hosted,
    Other,
}

pub fn of(file: &File) -> Processor {
    let has_section = |name| file.section_by_name(name).is_some();
    let FileFlags::Elf { e_flags, .. } = file.flags() else {
        return Processor::Hosted;
    };
    match file.architecture() {
        _ if has_section(".dynamic") || has_section(".note.ABI-tag") => Processor::Hosted,
        Architecture::X86_64 | Architecture::I386 => Processor::Hosted,
        Architecture::Avr => Processor::Avr {
            has_levels: e_flags.0 & elf::EF_AVR_ARCH >= FIRST_XMEGA,
        },
        Architecture::Arm => {
            let attributes = arm_attributes(file).unwrap_or_default();
            let is_cortex_m = match attributes.profile {
                Some(profile) => profile == u64::from(b'M'),
                None => file.entry() & 1 == 1,
            };
            if !is_cortex_m {
                return Processor::Other;
            }
            // lld keeps the attributes of only the first object, and start-up code often denies the FPU.
            let is_hard_float = e_flags.0 & elf::EF_ARM_ABI_FLOAT_HARD != 0;
            let has_fpu = attributes.has_fpu || is_hard_float || saves_fpu_registers(file);
            Processor::CortexM { has_fpu }
        }
        Architecture::Riscv32 | Architecture::Riscv64 => Processor::Riscv {
            is_64: file.is_64(),
            has_fpu: e_flags.0 & RISCV_FLOAT_ABI != 0,
        },
        _ => Processor::Other,
    }
}

/// What is needed of `.ARM.attributes`.
#[derive(Default)]
struct ArmAttributes {
    profile: Option<u64>,
    has_fpu: bool,
}

fn arm_attributes(file: &File) -> Option<ArmAttributes> {
    let data = file.section_by_name(".ARM.attributes")?.data().ok()?;
    let section = AttributesSection::<elf::FileHeader32<Endianness>>::new(file.endianness(), data);
    let mut vendors = section.ok()?.subsections().ok()?;
    while let Some(vendor) = vendors.next().ok()? {
        if vendor.vendor() == b"aeabi" {
            return read_attributes(vendor.subsubsections().next().ok()??.attributes());
        }
    }
    None
}

fn read_attributes(mut reader: AttributeReader) -> Option<ArmAttributes> {
    const CPU_RAW_NAME: u64 = 4;
    const CPU_NAME: u64 = 5;
    const CPU_ARCH_PROFILE: u64 = 7;
    const FP_ARCH: u64 = 10;
    const COMPATIBILITY: u64 = 32;
    const MVE_ARCH: u64 = 48;
    let mut attributes = ArmAttributes::default();
    while let Some(tag) = reader.read_tag().ok()? {
        let is_text =
            matches!(tag, CPU_RAW_NAME | CPU_NAME) || (tag > COMPATIBILITY && tag % 2 == 1);
        if !is_text {
            let value = reader.read_integer().ok()?;
            match tag {
                CPU_ARCH_PROFILE => attributes.profile = Some(value),
                FP_ARCH | MVE_ARCH => attributes.has_fpu |= value != 0,
                _ => {}
            }
        }
        if is_text || tag == COMPATIBILITY {
            reader.read_string().ok()?;
        }
    }
    Some(attributes)
}

/// Whether the code has `vstmdb rN!, {s16-s31}`, with which a kernel saves the FPU's registers.
fn saves_fpu_registers(file: &File) -> bool {
    const LAST_THREE_BYTES: [u8; 3] = [0xed, 0x10, 0x8a];
    let code = file
        .sections()
        .filter(|section| section.kind() == SectionKind::Text);
    code.filter_map(|section| section.data().ok()).any(|bytes| {
        let mut found = memchr::memmem::find_iter(bytes, &LAST_THREE_BYTES);
        found.any(|offset| offset % 2 == 1 && bytes[offset - 1] >> 4 == 2)
    })
}
