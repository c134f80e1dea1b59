//! Holds each decoder against llvm-objdump on real library code: lengths, branches, and writes of the stack pointer.

use std::process::Command;

use super::{aarch64::AARCH64, arm::ARM, riscv::RISCV64, x86::I386, x86::X86_64};
use crate::binary::code::machine::Machine;
use crate::binary::code::ops::{Flow, Instruction, Location, Operand};

/// Whether a line of the listing writes the stack pointer, by its mnemonic and its operands.
fn writes_stack_pointer(mnemonic: &str, operands: &str) -> bool {
    let is = |starts: &[&str]| starts.iter().any(|start| mnemonic.starts_with(start));
    let only_reads = is(&["cmp", "test", "st", "sd", "ldm", "vst", "vldm", "b"]) && !is(&["bic"]);
    let is_first = (operands.starts_with("sp,")
        || operands.starts_with("rsp,")
        || operands.starts_with("esp,"))
        && !only_reads;
    let writes_back = operands.contains("[sp") && operands.ends_with('!')
        || operands.contains("[sp],")
        || operands.starts_with("sp!");
    let is_in_list = is(&["ldm"]) && operands.contains(" sp,");
    is_first
        || writes_back
        || is_in_list
        || is(&["push", "pop", "vpush", "vpop", "leave"]) && !is(&["popcnt"])
}

/// Whether an instruction is known, and what it does if its condition holds.
fn decode(machine: &Machine, bytes: &[u8], at: Location) -> (bool, Instruction) {
    let mut out = Instruction::default();
    let is_known = (machine.decode)(bytes, at, &mut out).is_some();
    let Flow::Branch(_, if_even) = out.flow else {
        return (is_known, out);
    };
    if out.next.address != at.address {
        return (is_known, out);
    }
    let is_odd = bytes[3] >> 4 & 1 == 1;
    decode(machine, bytes, if is_odd { out.next } else { if_even })
}

fn compare(machine: &Machine, library: &str, options: &[&str]) {
    let listing = Command::new("llvm-objdump-22")
        .args(["-d", library])
        .args(options)
        .output()
        .expect("llvm-objdump-22");
    let mut count = 0;
    let mut faults = Vec::new();
    for line in String::from_utf8_lossy(&listing.stdout).lines() {
        let mut columns = line.split('\t').map(str::trim);
        let (Some((address, encoding)), Some(mnemonic)) = (
            columns.next().and_then(|head| head.split_once(": ")),
            columns.next(),
        ) else {
            continue;
        };
        let operands = columns.next().unwrap_or_default();
        let Ok(address) = u64::from_str_radix(address, 16) else {
            continue;
        };
        // Data, what LLVM does not know, a call of unnamed code, a prefix on its own line, and the registers of iWMMXt.
        if mnemonic.starts_with(['.', '<'])
            || (mnemonic == "call" && operands.starts_with("0x") && !operands.contains('<'))
            || ["lock", "rep"].contains(&mnemonic)
            || operands.starts_with("p0,")
            || operands.starts_with("p1,")
        {
            continue;
        }
        let mut bytes = Vec::new();
        for number in encoding.split_whitespace() {
            bytes.extend(
                &u64::from_str_radix(number, 16)
                    .expect("hexadecimal")
                    .to_le_bytes()[..number.len() / 2],
            );
        }
        count += 1;
        let is_thumb =
            machine.mode_bits != 0 && encoding.split_whitespace().all(|number| number.len() == 4);
        let (is_known, out) = decode(
            machine,
            &bytes,
            machine.location(address | u64::from(is_thumb)),
        );
        let target = match out.flow {
            Flow::Branch(_, location) => Some(location.address),
            Flow::Jump(Operand::Constant(pointer)) | Flow::Call(Operand::Constant(pointer), _) => {
                Some(machine.location(pointer).address)
            }
            _ => None,
        };
        // A branch's last operand is an address with a label, where a comment's comes after a mark.
        let listed = operands
            .split_once(" <")
            .filter(|(before, _)| !before.contains(['@', '#']) || mnemonic.starts_with("tb"));
        let listed = listed
            .and_then(|(before, _)| u64::from_str_radix(before.rsplit_once("0x")?.1, 16).ok());
        let is_data = ["adr", "ldr", "jalr", "jr"]
            .iter()
            .any(|start| mnemonic.starts_with(start));
        let is_return = machine.link.is_none() && matches!(out.flow, Flow::Return(_));
        if !is_known
            || out.next.address != address + bytes.len() as u64
            || target != listed && !is_data
            || out.writes(machine.stack_pointer)
                != (writes_stack_pointer(mnemonic, operands) || is_return)
        {
            faults.push(line.to_owned());
        }
    }
    assert!(count > 1_000, "only {count} instructions in {library}");
    assert!(
        faults.is_empty(),
        "{} differ:\n{}",
        faults.len(),
        faults[..faults.len().min(12)].join("\n")
    );
}

#[test]
#[ignore = "needs llvm-objdump-22 and libstdc++6"]
fn x86_64_agrees_with_llvm() {
    compare(
        &X86_64,
        "/usr/lib/x86_64-linux-gnu/libstdc++.so.6",
        &["-M", "intel"],
    );
}

#[test]
#[ignore = "needs llvm-objdump-22 and libnewlib-arm-none-eabi"]
fn thumb_agrees_with_llvm() {
    for library in [
        "v6-m/nofp/libc.a",
        "v7e-m+dp/hard/libc.a",
        "v8-m.main+dp/hard/libm.a",
    ] {
        compare(
            &ARM,
            &format!("/usr/lib/arm-none-eabi/newlib/thumb/{library}"),
            &[],
        );
    }
}

#[test]
#[ignore = "needs llvm-objdump-22 and libnewlib-arm-none-eabi"]
fn a32_agrees_with_llvm() {
    for library in ["libc.a", "arm/v5te/hard/libm.a"] {
        compare(
            &ARM,
            &format!("/usr/lib/arm-none-eabi/newlib/{library}"),
            &[],
        );
    }
}

#[test]
#[ignore = "needs llvm-objdump-22 and libc6-i386-cross"]
fn i386_agrees_with_llvm() {
    compare(&I386, "/usr/i686-linux-gnu/lib/libm.so.6", &["-M", "intel"]);
}

#[test]
#[ignore = "needs llvm-objdump-22 and libc6-arm64-cross"]
fn aarch64_agrees_with_llvm() {
    compare(&AARCH64, "/usr/aarch64-linux-gnu/lib/libc.so.6", &[]);
}

#[test]
#[ignore = "needs llvm-objdump-22 and libc6-riscv64-cross"]
fn riscv_agrees_with_llvm() {
    compare(&RISCV64, "/usr/riscv64-linux-gnu/lib/libc.so.6", &[]);
}
