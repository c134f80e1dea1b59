//! Tells a function's instructions from the padding and the tables that lie between it and the next.

use std::ops::Range;

use iced_x86::{Decoder, DecoderOptions, Instruction, Mnemonic};
use object::Architecture;

const AARCH64_NOP: [u8; 4] = 0xd503_201f_u32.to_le_bytes();
const INT3: u8 = 0xcc;

/// The offset after the last instruction in `bytes` that does something. `tables` are the data in them, in order.
pub fn code_length(architecture: Architecture, bytes: &[u8], tables: &[Range<usize>]) -> usize {
    let mut length = 0;
    let mut start = 0;
    let end = bytes.len()..bytes.len();
    for table in tables.iter().chain([&end]) {
        let run = bytes.get(start..table.start).unwrap_or_default();
        let used = match architecture {
            Architecture::X86_64 => x86_length(64, run),
            Architecture::I386 => x86_length(32, run),
            _ => aarch64_length(run),
        };
        if used > 0 {
            length = start + used;
        }
        start = start.max(table.end);
    }
    length
}

fn aarch64_length(code: &[u8]) -> usize {
    let is_used = |word: &[u8]| word != AARCH64_NOP && word != [0; 4];
    let last = code.chunks_exact(4).rposition(is_used);
    last.map_or(0, |last| 4 * (last + 1))
}

/// The last bytes of an instruction may look like padding, so the code is read from its start.
fn x86_length(bits: u32, code: &[u8]) -> usize {
    let is_used = |&byte: &u8| byte != 0 && byte != INT3;
    let before_fill = code.iter().rposition(is_used).map_or(0, |last| last + 1);
    let mut decoder = Decoder::new(bits, code, DecoderOptions::NONE);
    let mut instruction = Instruction::default();
    let mut length = 0;
    while decoder.position() < before_fill {
        decoder.decode_out(&mut instruction);
        if !is_x86_padding(&instruction) {
            length = decoder.position();
        }
    }
    length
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
            assert_eq!(code_length(Architecture::X86_64, &code, &[]), 5);
        }
    }

    #[test]
    fn a_table_counts_only_with_code_behind_it() {
        let code = [0xc3, 0x90, 0xf0, 0xff, 0xff, 0xff, 0xc3];
        let tables = [2..4, 4..6];
        assert_eq!(code_length(Architecture::X86_64, &code[..6], &tables), 1);
        assert_eq!(code_length(Architecture::X86_64, &code, &tables), 7);
    }
}
