//! The analysis of small programs, written as bytes.

use object::elf;

use super::{FunctionCode, GapKind, Target, analyse, flow};
use crate::binary::layout::Layout;
use crate::binary::object_file::Object;
use crate::input::{Input, Limits};

const START: u64 = 0x1000;

/// An instruction set, as an ELF file names it.
#[derive(Clone, Copy)]
pub struct Isa {
    machine: elf::Machine,
    word: usize,
    flags: u64,
    is_thumb: bool,
}

const fn isa(machine: elf::Machine, word: usize) -> Isa {
    Isa {
        machine,
        word,
        flags: 0,
        is_thumb: false,
    }
}

const X86_64: Isa = isa(elf::EM_X86_64, 8);
const THUMB: Isa = Isa {
    is_thumb: true,
    ..A32
};
const AARCH64: Isa = isa(elf::EM_AARCH64, 8);
const RISCV: Isa = isa(elf::EM_RISCV, 8);
pub const A32: Isa = isa(elf::EM_ARM, 4);
pub const I386: Isa = isa(elf::EM_386, 4);
pub const XTENSA: Isa = isa(elf::EM_XTENSA, 4);
pub const AVR: Isa = Isa {
    flags: 5,
    ..isa(elf::EM_AVR, 4)
};

/// Appends numbers, each with its count of bytes.
fn put(file: &mut Vec<u8>, fields: &[(u64, usize)]) {
    for &(value, bytes) in fields {
        file.extend(&value.to_le_bytes()[..bytes]);
    }
}

/// A linked file with functions that lie one after the other. Each is hexadecimal numbers, stored low byte first.
fn program(isa: Isa, functions: &[&str]) -> Vec<u8> {
    let word = isa.word;
    let mut code = Vec::new();
    let mut symbols = vec![0; symbol(word, 0, 0).len()];
    for function in functions {
        let start = code.len() as u64;
        for number in function.split(' ') {
            let value = u64::from_str_radix(number, 16).expect("hexadecimal");
            put(&mut code, &[(value, number.len() / 2)]);
        }
        let address = START + start + u64::from(isa.is_thumb);
        symbols.extend(symbol(word, address, code.len() as u64 - start));
    }
    code.resize(code.len().next_multiple_of(8), 0);
    let names = b"\0f\0\0\0\0\0\0".to_vec();
    let header_bytes = 40 + 3 * word as u64;
    let section_bytes = 16 + 6 * word;
    let symbol_bytes = symbol(word, 0, 0).len() as u64;
    let table = header_bytes + (code.len() + symbols.len() + names.len()) as u64;
    let mut file = b"\x7fELF".to_vec();
    put(&mut file, &[(word as u64 / 4, 1), (1, 1), (1, 2), (0, 8)]);
    put(&mut file, &[(2, 2), (isa.machine.0.into(), 2), (1, 4)]);
    put(&mut file, &[(START, word), (0, word), (table, word)]);
    put(&mut file, &[(isa.flags, 4), (header_bytes, 2), (0, 4)]);
    put(&mut file, &[(section_bytes as u64, 2), (4, 2), (3, 2)]);
    let mut headers = vec![0; section_bytes];
    for (kind, flags, address, bytes) in [(1, 6, START, code), (2, 0, 0, symbols), (3, 0, 0, names)]
    {
        let (offset, size) = (file.len() as u64, bytes.len() as u64);
        put(&mut headers, &[(0, 4), (kind, 4), (flags, word)]);
        put(
            &mut headers,
            &[(address, word), (offset, word), (size, word)],
        );
        put(
            &mut headers,
            &[(3, 4), (1, 4), (8, word), (symbol_bytes, word)],
        );
        file.extend(bytes);
    }
    file.extend(headers);
    file
}

fn symbol(word: usize, address: u64, size: u64) -> Vec<u8> {
    const GLOBAL_FUNCTION: u64 = 0x12;
    let kind = [(GLOBAL_FUNCTION, 2), (1, 2)];
    let place = [(address, word), (size, word)];
    let mut symbol = vec![1, 0, 0, 0];
    let parts = if word == 8 {
        [kind, place]
    } else {
        [place, kind]
    };
    put(&mut symbol, parts.as_flattened());
    symbol
}

/// The depth of the first function, or its first gap.
pub fn depth(isa: Isa, functions: &[&str]) -> Result<u64, GapKind> {
    fn depth_of(all: &[FunctionCode], index: usize) -> Result<u64, GapKind> {
        if let Some(gap) = all[index].gaps.first() {
            return Err(gap.kind);
        }
        let mut deepest = all[index].bytes;
        for call in &all[index].calls {
            let Target::Function(callee) = call.target else {
                panic!("a call of {:?}", call.target);
            };
            deepest = deepest.max(call.depth + depth_of(all, crate::id::Id::index(callee))?);
        }
        Ok(deepest)
    }
    let bytes = program(isa, functions);
    let file = object::File::parse(&*bytes).expect("an ELF file");
    let layout = Layout::new(&file);
    depth_of(
        &analyse(&layout, None, &[]).expect("a decoder").functions,
        0,
    )
}

/// `sub sp, #64; add sp, #64; bx lr`.
const THUMB_LEAF: &str = "b090 b010 4770";

#[test]
fn a_call_counts_the_depth_at_its_site() {
    // push {r4, lr}; bl leaf; pop {r4, pc}
    assert_eq!(depth(THUMB, &["b510 f000 f801 bd10", THUMB_LEAF]), Ok(72));
}

#[test]
fn a_tail_call_does_not_count_the_freed_frame() {
    // sub sp, #8; add sp, #8; b leaf
    assert_eq!(depth(THUMB, &["b082 b002 e7ff", THUMB_LEAF]), Ok(64));
}

#[test]
fn code_falls_into_the_next_function() {
    assert_eq!(depth(THUMB, &["2001", THUMB_LEAF]), Ok(64));
}

#[test]
fn the_instructions_of_an_it_block_run_together() {
    // push {lr}; sub sp, #8; itt eq; addeq sp, #8; popeq {pc}; add sp, #8; pop {pc}
    assert_eq!(
        depth(THUMB, &["b500 b082 bf04 b002 bd00 b002 bd00"]),
        Ok(12)
    );
}

#[test]
fn a_switch_reaches_all_its_cases() {
    // cmp r0, #1; bhi out; tbb [pc, r0]; .byte 1, 2; out: bx lr; and the leaf's code
    assert_eq!(
        depth(THUMB, &["2801 d802 e8df f000 0201 4770 b090 b010 4770"]),
        Ok(64)
    );
}

#[test]
fn what_is_not_understood_is_a_gap() {
    // mov sp, r0; bx lr
    assert_eq!(depth(THUMB, &["4685 4770"]), Err(GapKind::StackPointer));
    // ldr r0, [r0]; bx r0
    assert_eq!(depth(THUMB, &["6800 4700"]), Err(GapKind::IndirectJump));
    // pop {pc}
    assert_eq!(depth(THUMB, &["bd00"]), Err(GapKind::UnknownReturn));
    assert_eq!(depth(THUMB, &["b800"]), Err(GapKind::UnknownInstruction));
    // sub rsp, rdi; ret
    assert_eq!(
        depth(X86_64, &["48 29 fc c3"]),
        Err(GapKind::DynamicAllocation)
    );
    // again: push rax; jmp again
    assert_eq!(
        depth(X86_64, &["50 eb fd"]),
        Err(GapKind::DynamicAllocation)
    );
}

#[test]
fn the_red_zone_and_the_return_address_count() {
    // mov byte [rsp - 100], 0; ret
    assert_eq!(depth(X86_64, &["c6 44 24 9c 00 c3"]), Ok(108));
}

#[test]
fn a_realignment_counts_its_worst_case() {
    // push rbp; mov rbp, rsp; and rsp, -64; leave; ret
    assert_eq!(depth(X86_64, &["55 48 89 e5 48 83 e4 c0 c9 c3"]), Ok(72));
}

#[test]
fn a_probe_loop_has_a_fixed_size() {
    // lea r11, [rsp - 0x8000]; again: sub rsp, 0x1000; cmp rsp, r11; jne again; add rsp, 0x8000; ret
    let code = "4c 8d 9c 24 ffff8000 48 81 ec 00001000 4c 39 dc 75 f4 48 81 c4 00008000 c3";
    assert_eq!(depth(X86_64, &[code]), Ok(0x8008));
}

#[test]
fn a_signed_return_address_is_still_the_return_address() {
    // paciasp; stp x29, x30, [sp, #-32]!; ldp x29, x30, [sp], #32; retaa
    assert_eq!(
        depth(AARCH64, &["d503233f a9be7bfd a8c27bfd d65f0bff"]),
        Ok(32)
    );
}

#[test]
fn a_mask_of_32_bits_limits_an_index() {
    // and w8, w0, #1; adr x9, first; add x9, x9, x8, lsl #2; br x9; first: ret; sub sp, sp, #64; add sp, sp, #64; ret
    let code = "12000008 10000069 8b080929 d61f0120 d65f03c0 d10103ff 910103ff d65f03c0";
    assert_eq!(depth(AARCH64, &[code]), Ok(64));
}

#[test]
fn a_helper_that_saves_registers_is_followed() {
    // jal t0, save; addi sp, sp, 16; ret. save: addi sp, sp, -16; jr t0
    assert_eq!(depth(RISCV, &["008002ef 0141 8082", "1141 8282"]), Ok(16));
}

#[test]
fn a_comparison_of_a_moved_return_address_tells_nothing() {
    // mov rax, [rsp]; sub rax, 1; cmp rax, 5; jb next; next: ret
    let code = "48 8b 04 24 48 83 e8 01 48 83 f8 05 72 00 c3";
    assert_eq!(depth(X86_64, &[code]), Ok(8));
}

#[test]
fn the_search_for_pointers_ends_where_code_falls_into_the_middle_of_a_function() {
    // The second function jumps back to a `mov al`, which takes its first byte.
    let bytes = program(X86_64, &["90 b0", "90 eb fc"]);
    let input = Input {
        path: "program",
        text: "",
        bytes: &bytes,
        limits: Limits::default(),
        debug_files: &[],
        fragments: None,
    };
    let object = Object::parse(&input).expect("an ELF file");
    let flow = flow::analyse(&object, &Layout::new(&object.file));
    assert_eq!(flow.expect("a decoder").taken.len(), 0);
}

#[test]
fn random_bytes_never_panic() {
    let mut seed = 1_u64;
    for isa in [X86_64, THUMB, AARCH64, RISCV, A32, I386, XTENSA, AVR] {
        let mut number = || {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            format!("{:08x}", seed >> 32)
        };
        let functions: Vec<String> = (0..3000)
            .map(|_| [number(), number(), number()].join(" "))
            .collect();
        let bytes = program(
            isa,
            &functions.iter().map(String::as_str).collect::<Vec<_>>(),
        );
        let file = object::File::parse(&*bytes).expect("an ELF file");
        assert!(analyse(&Layout::new(&file), None, &[]).is_some());
    }
}
