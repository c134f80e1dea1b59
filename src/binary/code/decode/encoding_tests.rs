//! Holds decoders against llvm-mc on random encodings: an instruction's length, and that it writes its first register.

use std::io::Write;
use std::process::Command;

use super::{arm::ARM, avr::AVR, xtensa::CALL0};
use crate::binary::code::machine::Machine;
use crate::binary::code::ops::{Flow, Instruction, Location, Register};

const SAMPLES: usize = 60_000;

/// An instruction set, and how LLVM writes it.
struct Syntax {
    machine: &'static Machine,
    options: &'static [&'static str],
    /// The bytes of each sample. An instruction may be shorter.
    bytes: fn(u32) -> Vec<u8>,
    register_prefix: &'static str,
    /// The starts of the mnemonics whose first operand is only read.
    only_read: &'static [&'static str],
}

/// Each line of LLVM's that has an instruction, with its bytes.
fn disassemble(syntax: &Syntax) -> Vec<(String, Vec<u8>)> {
    let mut samples = tempfile::NamedTempFile::new().expect("a file");
    let mut seed = 1_u64;
    for _ in 0..SAMPLES {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let bytes = (syntax.bytes)((seed >> 32) as u32);
        let numbers: Vec<_> = bytes.iter().map(|byte| format!("{byte:#x}")).collect();
        writeln!(samples, "[{}]", numbers.join(" ")).expect("a sample");
    }
    let listing = Command::new("llvm-mc-22")
        .args(["--disassemble", "--show-encoding"])
        .args(syntax.options)
        .arg(samples.path())
        .output()
        .expect("llvm-mc-22");
    let mut instructions = Vec::new();
    for line in String::from_utf8_lossy(&listing.stdout).lines() {
        let Some((text, encoding)) = line.split_once("encoding: [") else {
            continue;
        };
        let numbers = encoding.trim_end_matches(']').split(',');
        let bytes = numbers.map(|number| u8::from_str_radix(number.strip_prefix("0x")?, 16).ok());
        if let Some(bytes) = bytes.collect() {
            instructions.push((text.trim().to_owned(), bytes));
        }
    }
    instructions
}

fn written_register(syntax: &Syntax, text: &str) -> Option<Register> {
    let mut words = text.split([' ', '\t', ',']).filter(|word| !word.is_empty());
    let mnemonic = words.next()?;
    let first = words.next()?;
    let number = first.strip_prefix(syntax.register_prefix)?.parse().ok()?;
    let is_only_read = syntax
        .only_read
        .iter()
        .any(|start| mnemonic.starts_with(start));
    // A move of a register to itself is padding.
    let is_idle = ["mov", "or", "and"].contains(&mnemonic)
        && words.all(|word| !word.starts_with(char::is_alphanumeric) || word == first);
    (!is_only_read && !is_idle).then_some(Register(number))
}

fn compare(syntax: &Syntax) {
    let instructions = disassemble(syntax);
    let mut unknown = 0;
    let mut faults = Vec::new();
    for (text, mut bytes) in instructions.iter().cloned() {
        let length = bytes.len() as u64;
        // An instruction that skips the next one has to see it.
        bytes.extend([0; 4]);
        let mut out = Instruction::default();
        if (syntax.machine.decode)(&bytes, Location::at(0), &mut out).is_none() {
            unknown += 1;
            continue;
        }
        let is_written = written_register(syntax, &text).is_none_or(|to| out.writes(to));
        if out.next.address != length || (out.flow == Flow::Next && !is_written) {
            faults.push(text);
        }
    }
    assert!(
        instructions.len() > SAMPLES / 3,
        "only {}",
        instructions.len()
    );
    assert!(unknown < instructions.len() / 8, "{unknown} are unknown");
    let some = &faults[..faults.len().min(20)];
    assert!(
        faults.is_empty(),
        "{} differ:\n{}",
        faults.len(),
        some.join("\n")
    );
}

#[test]
#[ignore = "needs llvm-mc-22"]
fn a32_writes_what_llvm_says() {
    const ALWAYS: u32 = 0xe000_0000;
    compare(&Syntax {
        machine: &ARM,
        options: &["--triple=armv8a", "--mattr=+neon,+crc"],
        bytes: |random| (random >> 4 | ALWAYS).to_le_bytes().to_vec(),
        register_prefix: "r",
        only_read: &[
            "cmp", "cmn", "tst", "teq", "str", "stm", "stl", "ldm", "vldm", "vstm", "fldm", "fstm",
        ],
    });
}

#[test]
#[ignore = "needs llvm-mc-22"]
fn avr_writes_what_llvm_says() {
    compare(&Syntax {
        machine: &AVR,
        options: &["--triple=avr", "--mcpu=atxmega128a1u"],
        bytes: |random| random.to_le_bytes()[..2].to_vec(),
        register_prefix: "r",
        only_read: &["cp", "push", "mul", "fmul", "bst", "tst"],
    });
}

#[test]
#[ignore = "needs llvm-mc-22"]
fn xtensa_writes_what_llvm_says() {
    compare(&Syntax {
        machine: &CALL0,
        options: &["--triple=xtensa", "--mcpu=esp32"],
        bytes: |random| random.to_le_bytes()[..if random & 8 == 0 { 3 } else { 2 }].to_vec(),
        register_prefix: "a",
        only_read: &[
            "s8i", "s16i", "s32i", "s32ri", "s32e", "wsr", "wur", "wer", "ss", "mul.", "mula.",
            "muls.", "umul.", "loop", "wdtlb", "witlb", "idtlb", "iitlb", "entry",
        ],
    });
}
