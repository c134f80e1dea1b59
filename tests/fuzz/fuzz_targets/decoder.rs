//! Analyses bytes as the code of one instruction set.
#![no_main]

use object::write::{Object, StandardSection, Symbol, SymbolSection};
use object::{Architecture, BinaryFormat, Endianness, SymbolFlags, SymbolKind, SymbolScope, elf};
use passlens_fuzz::KIND;

/// A function starts at every multiple of this.
const FUNCTION_BYTES: usize = 128;
/// AVR's architecture with three bytes in a return address.
const AVR_6: u32 = 6;

fn architecture() -> Architecture {
    match KIND.as_str() {
        "x86-64" => Architecture::X86_64,
        "i386" => Architecture::I386,
        "thumb" | "a32" => Architecture::Arm,
        "aarch64" => Architecture::Aarch64,
        "riscv32" => Architecture::Riscv32,
        "riscv64" => Architecture::Riscv64,
        "avr" => Architecture::Avr,
        // The code itself shows whether it has windows.
        "xtensa" => Architecture::Xtensa,
        other => panic!("no decoder for {other}"),
    }
}

/// A linked file, since only that has its switches and its calls through pointers resolved.
fn program(code: &[u8]) -> Vec<u8> {
    const TYPE_OFFSET: usize = 16;
    const FLAGS_OFFSET_32: usize = 36;
    let mut file = Object::new(BinaryFormat::Elf, architecture(), Endianness::Little);
    let text = file.section_id(StandardSection::Text);
    file.append_section_data(text, code, 4);
    for (index, function) in code.chunks(FUNCTION_BYTES).enumerate() {
        file.add_symbol(Symbol {
            name: format!("f{index}").into(),
            value: (index * FUNCTION_BYTES + usize::from(*KIND == "thumb")) as u64,
            size: function.len() as u64,
            kind: SymbolKind::Text,
            scope: SymbolScope::Linkage,
            weak: false,
            section: SymbolSection::Section(text),
            flags: SymbolFlags::None,
        });
    }
    let mut bytes = file.write().expect("an object file");
    bytes[TYPE_OFFSET..][..2].copy_from_slice(&elf::ET_EXEC.0.to_le_bytes());
    if *KIND == "avr" {
        bytes[FLAGS_OFFSET_32..][..4].copy_from_slice(&AVR_6.to_le_bytes());
    }
    bytes
}

libfuzzer_sys::fuzz_target!(|code: &[u8]| passlens::fuzz::analyse_code(&program(code)));
