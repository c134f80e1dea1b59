//! The analysis of small programs, written as bytes.

use object::elf;

use super::{FunctionCode, GapKind, Target, analyse};
use crate::binary::layout::Layout;

const START: u64 = 0x1000;
const X86_64: u16 = elf::EM_X86_64.0;
const THUMB: u16 = elf::EM_ARM.0;
const AARCH64: u16 = elf::EM_AARCH64.0;
const RISCV: u16 = elf::EM_RISCV.0;

/// Appends numbers, each with its count of bytes.
fn put(file: &mut Vec<u8>, fields: &[(u64, usize)]) {
    for &(value, bytes) in fields {
        file.extend(&value.to_le_bytes()[..bytes]);
    }
}

/// A linked file with functions that lie one after the other. Each is hexadecimal numbers, stored low byte first.
fn program(machine: u16, functions: &[&str]) -> Vec<u8> {
    const HEADER: u64 = 64;
    const GLOBAL_FUNCTION: u64 = 0x12;
    let mut code = Vec::new();
    let mut symbols = vec![0; 24];
    for function in functions {
        let start = code.len() as u64;
        for number in function.split(' ') {
            put(
                &mut code,
                &[(
                    u64::from_str_radix(number, 16).expect("hexadecimal"),
                    number.len() / 2,
                )],
            );
        }
        let address = START + start + u64::from(machine == THUMB);
        put(
            &mut symbols,
            &[
                (1, 4),
                (GLOBAL_FUNCTION, 2),
                (1, 2),
                (address, 8),
                (code.len() as u64 - start, 8),
            ],
        );
    }
    code.resize(code.len().next_multiple_of(8), 0);
    let names = b"\0f\0\0\0\0\0\0".to_vec();
    let table = HEADER + (code.len() + symbols.len() + names.len()) as u64;
    let mut file = b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0".to_vec();
    put(
        &mut file,
        &[
            (2, 2),
            (machine.into(), 2),
            (1, 4),
            (START, 8),
            (0, 8),
            (table, 8),
            (0, 4),
        ],
    );
    put(
        &mut file,
        &[(HEADER, 2), (0, 2), (0, 2), (64, 2), (4, 2), (3, 2)],
    );
    let mut headers = vec![0; 64];
    for (kind, flags, address, bytes) in [(1, 6, START, code), (2, 0, 0, symbols), (3, 0, 0, names)]
    {
        put(
            &mut headers,
            &[
                (0, 4),
                (kind, 4),
                (flags, 8),
                (address, 8),
                (file.len() as u64, 8),
            ],
        );
        put(
            &mut headers,
            &[(bytes.len() as u64, 8), (3, 4), (1, 4), (8, 8), (24, 8)],
        );
        file.extend(bytes);
    }
    file.extend(headers);
    file
}

/// The depth of the first function, or its first gap.
fn depth(machine: u16, functions: &[&str]) -> Result<u64, GapKind> {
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
    let bytes = program(machine, functions);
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
fn a_helper_that_saves_registers_is_followed() {
    // jal t0, save; addi sp, sp, 16; ret. save: addi sp, sp, -16; jr t0
    assert_eq!(depth(RISCV, &["008002ef 0141 8082", "1141 8282"]), Ok(16));
}

#[test]
fn random_bytes_never_panic() {
    let mut seed = 1_u64;
    for machine in [X86_64, THUMB, AARCH64, RISCV] {
        let mut number = || {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            format!("{:08x}", seed >> 32)
        };
        let functions: Vec<String> = (0..3000)
            .map(|_| [number(), number(), number()].join(" "))
            .collect();
        let bytes = program(
            machine,
            &functions.iter().map(String::as_str).collect::<Vec<_>>(),
        );
        let file = object::File::parse(&*bytes).expect("an ELF file");
        assert!(analyse(&Layout::new(&file), None, &[]).is_some());
    }
}
