//! Tells a function's instructions from the padding and the tables that lie between it and the next.

use std::ops::Range;

use iced_x86::{Decoder, DecoderOptions, Instruction, Mnemonic};
use object::Architecture;

use super::u32_at;

const AARCH64_NOP: [u8; 4] = 0xd503_201f_u32.to_le_bytes();
const INT3: u8 = 0xcc;

/// Where a function's instructions end.
#[derive(Debug, Default, PartialEq)]
pub struct CodeEnd {
    /// The offset after the last instruction that does something.
    pub length: usize,
    /// The offset of the tables of its switches, if they follow it unmarked.
    pub tables: Option<usize>,
}

/// Finds the end of the function that starts `bytes`. `tables` are the data that is marked in them, in order.
pub fn code_end(architecture: Architecture, bytes: &[u8], tables: &[Range<usize>]) -> CodeEnd {
    let mut found = CodeEnd::default();
    let mut start = 0;
    let end = bytes.len()..bytes.len();
    for table in tables.iter().chain([&end]) {
        let run = bytes.get(start..table.start).unwrap_or_default();
        let used = match architecture {
            Architecture::X86_64 => x86_end(64, run),
            Architecture::I386 => x86_end(32, run),
            _ => aarch64_end(run),
        };
        if used.length > 0 {
            found.length = start + used.length;
            found.tables = used.tables.map(|offset| start + offset);
        }
        start = start.max(table.end);
    }
    found
}

fn aarch64_end(code: &[u8]) -> CodeEnd {
    let is_used = |word: &[u8]| word != AARCH64_NOP && word != [0; 4];
    let last = code.chunks_exact(4).rposition(is_used);
    CodeEnd {
        length: last.map_or(0, |last| 4 * (last + 1)),
        tables: None,
    }
}

/// The last bytes of an instruction may look like padding, so the code is read from its start.
fn x86_end(bits: u32, code: &[u8]) -> CodeEnd {
    let is_used = |&byte: &u8| byte != 0 && byte != INT3;
    let before_fill = code.iter().rposition(is_used).map_or(0, |last| last + 1);
    let mut decoder = Decoder::new(bits, code, DecoderOptions::NONE);
    let mut instruction = Instruction::default();
    let mut end = CodeEnd::default();
    while decoder.position() < end.tables.unwrap_or(before_fill) {
        decoder.decode_out(&mut instruction);
        if !is_x86_padding(&instruction) {
            end.length = decoder.position();
        }
        if let Some(table) = table_of_switch(&instruction, code) {
            end.tables = Some(end.tables.map_or(table, |first| first.min(table)));
        }
    }
    end
}

/// The offset that a `lea` gives, if a table lies there whose first entry leads back into the code.
///
/// LLVM puts such tables behind their function, and Apple's newer linker drops the marks that say so.
fn table_of_switch(instruction: &Instruction, code: &[u8]) -> Option<usize> {
    if instruction.mnemonic() != Mnemonic::Lea || !instruction.is_ip_rel_memory_operand() {
        return None;
    }
    let table = instruction.ip_rel_memory_address();
    let entry = u32_at(code, usize::try_from(table).ok()?)? as i32;
    let leads_back = entry < 0 && u64::from(entry.unsigned_abs()) < table;
    (table > instruction.next_ip() && leads_back).then_some(table as usize)
}

/// GNU's assembler pads 32-bit code with `lea esi, [esi]`.
fn is_x86_padding(instruction: &Instruction) -> bool {
    match instruction.mnemonic() {
        Mnemonic::Nop | Mnemonic::Int3 => true,
        Mnemonic::Lea => {
            instruction.op0_register() == instruction.memory_base()
                && instruction.memory_index() == iced_x86::Register::None
                && instruction.memory_displacement64() == 0
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_operand_of_a_last_jump_is_no_padding() {
        for operand in [[0x90; 4], [0; 4], [INT3; 4]] {
            let code = [&[0xe9], &operand[..], &[0x0f, 0x1f, 0x00, 0x90]].concat();
            assert_eq!(code_end(Architecture::X86_64, &code, &[]).length, 5);
        }
    }

    #[test]
    fn a_table_counts_only_with_code_behind_it() {
        let code = [0xc3, 0x90, 0xf0, 0xff, 0xff, 0xff, 0xc3];
        let tables = [2..4, 4..6];
        assert_eq!(
            code_end(Architecture::X86_64, &code[..6], &tables).length,
            1
        );
        assert_eq!(code_end(Architecture::X86_64, &code, &tables).length, 7);
    }

    #[test]
    fn an_unmarked_table_is_found_by_the_instruction_that_takes_its_address() {
        let lea_rax = [0x48, 0x8d, 0x05, 5, 0, 0, 0];
        let jump_return_pad = [0xff, 0xe0, 0xc3, 0x66, 0x90];
        let code = [&lea_rax[..], &jump_return_pad, &(-3_i32).to_le_bytes()].concat();
        let end = CodeEnd {
            length: 10,
            tables: Some(12),
        };
        assert_eq!(code_end(Architecture::X86_64, &code, &[]), end);
    }
}
