//! Bounds held against real runs: generated programs run on painted stacks under qemu-user.

mod program;

use crate::support::{Folder, Random, row};

const LEVELS: [&str; 4] = ["-O0", "-O1 -g", "-O2 -g", "-Os"];
const PROBES: &str = "-fstack-clash-protection";

/// How many roots a program has, and how many of the first must have a bound.
struct Roots {
    all: usize,
    bounded: usize,
}

const GENERATED: Roots = Roots {
    all: program::FUNCTIONS,
    bounded: program::FUNCTIONS,
};
const OBJECTS: Roots = Roots { all: 5, bounded: 5 };
const TABLES: Roots = Roots { all: 9, bounded: 5 };

/// An architecture, with the commands that build and run programs for it.
struct Machine {
    gcc: &'static str,
    clang_flags: &'static str,
    emulator: &'static str,
    /// The flag that makes large frames probe the stack, where both compilers have one.
    probe_flag: &'static str,
}

impl Machine {
    /// The commands that build `program` from a source and the runner, with GCC and with clang, and run it.
    fn scripts(&self, source: &str, flags: &str) -> [String; 2] {
        let Machine {
            gcc,
            clang_flags,
            emulator,
            ..
        } = self;
        let flags = format!(
            "{flags} -ffreestanding -fno-stack-protector {source} $DATA/frames/painted/runner.c"
        );
        [
            format!(
                "{gcc} {flags} -nostdlib -static -lgcc -o program
                 {emulator} ./program"
            ),
            format!(
                "clang-22 {clang_flags} {flags} -c
                 ld.lld-22 *.o $({gcc} -print-libgcc-file-name) -o program
                 {emulator} ./program"
            ),
        ]
    }
}

/// Builds a generated program, `objects.cpp` and `tables.c` at each level with each compiler. `seed` chooses the programs.
fn hold_bounds_against_runs(machine: &Machine, seed: u64) {
    let mut random = Random(seed);
    let mut faults = Vec::new();
    for level in LEVELS {
        for script in machine.scripts("program.c", level) {
            let folder = Folder::new();
            folder.write("program.c", program::generate(&mut random));
            faults.extend(faults_of_bounds(&folder, &script, &GENERATED));
        }
        let flags = format!(
            "{level} -g -fno-rtti -fno-exceptions {}",
            machine.probe_flag
        );
        for script in machine.scripts("$DATA/frames/painted/objects.cpp", &flags) {
            faults.extend(faults_of_bounds(&Folder::new(), &script, &OBJECTS));
        }
        for script in machine.scripts("$DATA/frames/painted/tables.c", level) {
            faults.extend(faults_of_bounds(&Folder::new(), &script, &TABLES));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

/// A message for each root that lacks a bound that it must have, or has one below what it touched.
fn faults_of_bounds(folder: &Folder, script: &str, roots: &Roots) -> Vec<String> {
    let run = folder.shell(script);
    let measured: Vec<u64> = run
        .stdout
        .lines()
        .map(|line| line.parse().unwrap())
        .collect();
    assert_eq!(measured.len(), roots.all);
    let options: Vec<String> = (0..measured.len())
        .map(|number| format!("--root f{number}"))
        .collect();
    let report = folder.json(&format!("depth program {}", options.join(" ")));
    let mut faults = Vec::new();
    for (number, touched) in measured.into_iter().enumerate() {
        let root = row(&report["roots"], "symbol", &format!("f{number}"));
        let bound = root["bytes"].as_u64().unwrap();
        let is_bounded = root["bounded"] == true;
        if !is_bounded && number < roots.bounded {
            faults.push(format!(
                "{script}\nf{number} has no bound: {}",
                root["reasons"][0]["message"]
            ));
        } else if is_bounded && bound < touched {
            faults.push(format!(
                "{script}\nf{number} touched {touched} bytes, and its bound is {bound}"
            ));
        }
    }
    faults
}

#[test]
#[ignore = "needs gcc, clang-22, lld-22 and qemu-user"]
fn no_run_on_x86_64_passes_its_bound() {
    let machine = Machine {
        gcc: "x86_64-linux-gnu-gcc",
        clang_flags: "--target=x86_64-linux-gnu",
        emulator: "qemu-x86_64",
        probe_flag: PROBES,
    };
    hold_bounds_against_runs(&machine, 1);
}

#[test]
#[ignore = "needs arm-none-eabi-gcc, clang-22, lld-22 and qemu-user"]
fn no_run_on_thumb_2_passes_its_bound() {
    let machine = Machine {
        gcc: "arm-none-eabi-gcc -mthumb -mcpu=cortex-m3",
        clang_flags: "--target=thumbv7m-none-eabi",
        emulator: "qemu-arm",
        probe_flag: PROBES,
    };
    hold_bounds_against_runs(&machine, 2);
}

#[test]
#[ignore = "needs arm-none-eabi-gcc, clang-22, lld-22 and qemu-user"]
fn no_run_on_thumb_1_passes_its_bound() {
    let machine = Machine {
        gcc: "arm-none-eabi-gcc -mthumb -mcpu=cortex-m0",
        clang_flags: "--target=thumbv6m-none-eabi",
        emulator: "qemu-arm",
        probe_flag: "",
    };
    hold_bounds_against_runs(&machine, 3);
}

#[test]
#[ignore = "needs aarch64-linux-gnu-gcc, clang-22, lld-22 and qemu-user"]
fn no_run_on_aarch64_passes_its_bound() {
    let machine = Machine {
        gcc: "aarch64-linux-gnu-gcc",
        clang_flags: "--target=aarch64-linux-gnu",
        emulator: "qemu-aarch64",
        probe_flag: PROBES,
    };
    hold_bounds_against_runs(&machine, 4);
}

#[test]
#[ignore = "needs riscv64-unknown-elf-gcc, clang-22, lld-22 and qemu-user"]
fn no_run_on_riscv_passes_its_bound() {
    let machine = Machine {
        gcc: "riscv64-unknown-elf-gcc -march=rv32imac -mabi=ilp32",
        clang_flags: "--target=riscv32-unknown-elf -march=rv32imac",
        emulator: "qemu-riscv32",
        probe_flag: PROBES,
    };
    hold_bounds_against_runs(&machine, 5);
}

#[test]
#[ignore = "needs arm-none-eabi-gcc, clang-22, lld-22 and qemu-user"]
fn no_run_on_a32_with_thumb_libraries_passes_its_bound() {
    let machine = Machine {
        gcc: "arm-none-eabi-gcc -marm -mcpu=cortex-a9",
        clang_flags: "--target=armv7a-none-eabi -mfloat-abi=soft",
        emulator: "qemu-arm",
        probe_flag: "",
    };
    hold_bounds_against_runs(&machine, 6);
}

#[test]
#[ignore = "needs arm-none-eabi-gcc, clang-22, lld-22 and qemu-user"]
fn no_run_on_armv4t_passes_its_bound() {
    let machine = Machine {
        gcc: "arm-none-eabi-gcc -marm -mcpu=arm7tdmi",
        clang_flags: "--target=armv4t-none-eabi",
        emulator: "qemu-arm",
        probe_flag: "",
    };
    hold_bounds_against_runs(&machine, 7);
}

#[test]
#[ignore = "needs gcc, lib32gcc-12-dev, clang-22, lld-22 and qemu-user"]
fn no_run_on_i386_passes_its_bound() {
    let machine = Machine {
        gcc: "x86_64-linux-gnu-gcc -m32 -fno-pie",
        clang_flags: "--target=i686-linux-gnu -fno-pie",
        emulator: "qemu-i386",
        probe_flag: PROBES,
    };
    hold_bounds_against_runs(&machine, 8);
}

#[test]
#[ignore = "needs gcc, lib32gcc-12-dev, clang-22, lld-22 and qemu-user"]
fn no_run_of_position_independent_code_on_i386_passes_its_bound() {
    let machine = Machine {
        gcc: "x86_64-linux-gnu-gcc -m32 -fpie",
        clang_flags: "--target=i686-linux-gnu -fpie",
        emulator: "qemu-i386",
        probe_flag: PROBES,
    };
    hold_bounds_against_runs(&machine, 9);
}
