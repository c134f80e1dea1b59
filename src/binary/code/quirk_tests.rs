//! The analysis of small programs for A32, i386, AVR and Xtensa, written as bytes.

use super::GapKind;
use super::tests::{A32, AVR, I386, XTENSA, depth};

/// `sub sp, sp, #64; add sp, sp, #64; bx lr`.
const A32_LEAF: &str = "e24dd040 e28dd040 e12fff1e";

#[test]
fn a32_instructions_with_one_condition_run_together() {
    // push {r4, lr}; cmp r0, #0; popeq {r4, lr}; mov r1, #1; beq leaf; pop {r4, pc}
    let code = "e92d4010 e3500000 08bd4010 e3a01001 0a000000 e8bd8010";
    assert_eq!(depth(A32, &[code, A32_LEAF]), Ok(64));
}

#[test]
fn a_new_comparison_ends_what_an_a32_path_knows_of_the_flags() {
    // cmp r0, #0; subeq sp, sp, #8; cmp r1, #0; addeq sp, sp, #8; bx lr
    let code = "e3500000 024dd008 e3510000 028dd008 e12fff1e";
    assert_eq!(depth(A32, &[code]), Err(GapKind::StackPointer));
}

#[test]
fn a_jump_after_setting_the_link_register_is_a_call() {
    // push {r4, lr}; adr r3, leaf; mov lr, pc; bx r3; pop {r4, pc}
    let code = "e92d4010 e28f3008 e1a0e00f e12fff13 e8bd8010";
    assert_eq!(depth(A32, &[code, A32_LEAF]), Ok(72));
}

#[test]
fn masking_interrupts_keeps_the_stack_and_changing_the_mode_does_not() {
    // mrs r0, cpsr; orr r0, r0, #0xc0 (or #0x1f); msr cpsr_c, r0; bx lr
    assert_eq!(depth(A32, &["e10f0000 e38000c0 e121f000 e12fff1e"]), Ok(0));
    assert_eq!(
        depth(A32, &["e10f0000 e380001f e121f000 e12fff1e"]),
        Err(GapKind::StackPointer)
    );
}

#[test]
fn an_i386_callee_may_pop_its_argument() {
    // push eax; call make; push eax; call make; ret. make: ret 4
    let code = "50 e8 00000007 50 e8 00000001 c3";
    assert_eq!(depth(I386, &[code, "c2 0004"]), Ok(12));
    // test eax, eax; je other; ret 4; other: ret
    assert_eq!(
        depth(I386, &["85 c0 74 03 c2 0004 c3"]),
        Err(GapKind::StackPointer)
    );
}

#[test]
fn an_argument_on_the_stack_is_traced_to_its_function() {
    // push leaf; call apply; pop eax; ret. apply: call [esp + 4]; ret. leaf: push eax; pop eax; ret
    let functions = [
        "68 00001011 e8 00000002 58 c3",
        "ff 54 24 04 c3",
        "50 58 c3",
    ];
    assert_eq!(depth(I386, &functions), Ok(20));
}

#[test]
fn an_avr_frame_is_made_of_two_bytes() {
    // in r24, SPL; in r25, SPH; subi r24, 0x2c; sbci r25, 1; out SPH, r25; out SPL, r24; and back; ret
    let code = "b78d b79e 528c 4091 bf9e bf8d 5d84 4f9e bf9e bf8d 9508";
    assert_eq!(depth(AVR, &[code]), Ok(302));
    // in r24, SPL; in r25, SPH; sub r24, r22; sbc r25, r23; out SPH, r25; out SPL, r24; ret
    let dynamic = "b78d b79e 1b86 0b97 bf9e bf8d 9508";
    assert_eq!(depth(AVR, &[dynamic]), Err(GapKind::DynamicAllocation));
}

#[test]
fn an_avr_call_of_the_next_instruction_only_makes_room() {
    // rcall .+0; pop r0; pop r0; ret
    assert_eq!(depth(AVR, &["d000 900f 900f 9508"]), Ok(4));
}

#[test]
fn a_stack_pointer_of_one_byte_wraps_around() {
    // in r24, SPL; subi r24, 200; out SPL, r24; subi r24, -200; out SPL, r24; ret
    assert_eq!(depth(AVR, &["b78d 5c88 bf8d 5388 bf8d 9508"]), Ok(202));
}

#[test]
fn windows_add_up_with_one_save_area_below_the_last() {
    // entry a1, 32; call8 leaf; retw.n. leaf: entry a1, 48; retw.n
    let functions = ["004136 000065 f01d", "006136 f01d"];
    assert_eq!(depth(XTENSA, &functions), Ok(96));
}

#[test]
fn the_body_of_a_hardware_loop_is_repeated() {
    // loop a2, end; addi a1, a1, -16; end: addi a1, a1, 16; ret.n
    let code = "028276 f0c112 10c112 f00d";
    assert_eq!(depth(XTENSA, &[code]), Err(GapKind::DynamicAllocation));
}

#[test]
fn a_return_that_restores_the_status_comes_back() {
    // push {r4, lr}; bl old; bl leaf; pop {r4, pc}. old: movs pc, lr
    let code = "e92d4010 eb000001 eb000001 e8bd8010";
    assert_eq!(depth(A32, &[code, "e1b0f00e", A32_LEAF]), Ok(72));
    // sub lr, lr, #4; push {r0, lr}; ldm sp!, {r0, pc}^
    assert_eq!(depth(A32, &["e24ee004 e92d4001 e8fd8001"]), Ok(8));
}

#[test]
fn one_instruction_may_load_the_stack_pointer_and_return() {
    // mov ip, sp; push {fp, ip, lr, pc}; ldm sp, {fp, sp, pc}
    assert_eq!(depth(A32, &["e1a0c00d e92dd800 e89da800"]), Ok(16));
}

#[test]
fn an_avr_frame_of_whole_pages_changes_only_the_high_byte() {
    // in r24, SPL; in r25, SPH; subi r25, 2; out SPH; sei; out SPL; inc r25; inc r25; out SPH; out SPL; ret
    let code = "b78d b79e 5092 bf9e 9478 bf8d 9593 9593 bf9e bf8d 9508";
    assert_eq!(depth(AVR, &[code]), Ok(514));
}

#[test]
fn a_frame_that_fills_the_only_page_is_not_taken_for_a_small_one() {
    // in r24, SPL; subi r24, 255; out SPL, r24; subi r24, 1; out SPL, r24; ret
    assert_eq!(depth(AVR, &["b78d 5f8f bf8d 5081 bf8d 9508"]), Ok(257));
}

#[test]
fn an_avr_store_to_the_stack_pointer_is_a_gap() {
    // ldi r30, 0x5d; ldi r31, 0; st Z, r24; ret
    assert_eq!(
        depth(AVR, &["e5ed e0f0 8380 9508"]),
        Err(GapKind::StackPointer)
    );
}
