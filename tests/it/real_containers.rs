//! Mach-O and PE files that LLVM 22 builds here and now, against its `.su` files and its symbolizer.

use crate::support::{Folder, cells, row};

/// How to build for one system.
struct System {
    target: &'static str,
    /// Links `pump.o` to `app`, and leaves its DWARF in `symbols`.
    link: &'static str,
    return_address: u64,
}

const SYSTEMS: [System; 5] = [
    System {
        target: "arm64-apple-macos13",
        link: "ld64.lld-22 -arch arm64 -platform_version macos 13 13 -dylib -U _report pump.o -o app
               dsymutil-22 app; cp app.dSYM/Contents/Resources/DWARF/app symbols",
        return_address: 0,
    },
    System {
        target: "x86_64-apple-macos13",
        link: "ld64.lld-22 -arch x86_64 -platform_version macos 13 13 -fixup_chains -e _direct -U _report pump.o -o app
               dsymutil-22 app; cp app.dSYM/Contents/Resources/DWARF/app symbols",
        return_address: 8,
    },
    System {
        target: "x86_64-pc-windows-msvc",
        link: "lld-link-22 -dll -noentry -debug:dwarf pump.o $DATA/containers/win-x86_64/system.lib -out:app; cp app symbols",
        return_address: 8,
    },
    System {
        target: "aarch64-pc-windows-msvc",
        link: "lld-link-22 -dll -noentry -debug:dwarf pump.o $DATA/containers/win-aarch64/system.lib -out:app; cp app symbols",
        return_address: 0,
    },
    System {
        target: "aarch64-w64-windows-gnu",
        link: "lld-link-22 -lldmingw -dll -noentry -debug:dwarf pump.o $DATA/containers/win-aarch64/system.lib -out:app; cp app symbols",
        return_address: 0,
    },
];

/// Prints how many bytes of the code have an inlined function in their chain.
const INLINED_BYTES: &str = r#"
    set -- $(llvm-objdump-22 -h app | awk '$2 ~ /^(__|\.)text$/ { print "0x" $4, "0x" $3 }')
    seq $(($1)) $(($1 + $2 - 1)) | llvm-symbolizer-22 --obj symbols --pretty-print | grep -c 'inlined by'"#;

#[test]
#[ignore = "needs LLVM 22"]
fn frames_and_inlined_bytes_are_llvms_at_every_level() {
    for system in SYSTEMS {
        for flags in ["-O0", "-O2 -gdwarf-5", "-Os -ffunction-sections"] {
            let folder = Folder::new();
            let target = system.target;
            folder.shell(&format!(
                "clang-22 --target={target} -gdwarf {flags} -mno-red-zone -fno-stack-protector -fstack-usage -c $DATA/containers/pump.c
                 {}",
                system.link
            ));
            let inlined: u64 = folder.shell(INLINED_BYTES).stdout.trim().parse().unwrap();
            for file in ["pump.o", "app"] {
                let context = format!("{file} for {target} with {flags}");
                let report = folder.json(&format!("frames {file} pump.su --strict"));
                for function in report["frames"].as_array().unwrap() {
                    let reported = function["bytes_reported"].as_u64().unwrap();
                    let bytes = reported + system.return_address;
                    // A leaf may store where the analysis cannot see, and that may be the red zone.
                    let found = function["bytes_in_code"].as_u64().unwrap();
                    let has_red_zone = target == "x86_64-apple-macos13";
                    let is_right = found == bytes || (has_red_zone && found == bytes + 128);
                    assert!(is_right, "{function} in {context}");
                }
                for root in ["through_switch", "through_table", "through_weak"] {
                    let function = row(&report["frames"], "name", root);
                    assert_eq!(function["bounded"], true, "{root} in {context}");
                }
                let code = folder.json(&format!("inlines {file} --view code --strict"));
                assert_eq!(code["total_inlined_bytes"], inlined, "{context}");
            }
        }
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn the_last_function_of_an_object_may_be_outlined_code_that_jumps_to_another_file() {
    let folder = Folder::new();
    folder.write(
        "a.s",
        ".globl _task
         _task: stp x29, x30, [sp, #-16]!
                bl _OUTLINED_FUNCTION_0
                ldp x29, x30, [sp], #16
                ret
         _OUTLINED_FUNCTION_0: b _other\n",
    );
    folder.shell("clang-22 --target=arm64-apple-macos13 -c a.s");
    let report = folder.json("depth a.o --view gaps");
    assert_eq!(
        cells(&report["gaps"], "symbol code"),
        ["other unknown-callee"]
    );
}

/// Apple's clang probes large frames, and LLVM 22 does not. The table's entries are pairs of relocations.
const APPLE_X86_64: &str = "
    .globl _task
    _task:  pushq %rbp
            movl $20000, %eax
            callq ____chkstk_darwin
            subq %rax, %rsp
            andl $1, %edi
            leaq Ltable(%rip), %rcx
            movslq (%rcx,%rdi,4), %rax
            addq %rcx, %rax
            jmpq *%rax
    Lcall:  callq _leaf
    Lend:   addq $20000, %rsp
            popq %rbp
            retq
    _leaf:  retq
    .const
    _other: .long 7
    Ltable: .long Lend - Ltable, Lcall - Ltable
    .subsections_via_symbols
";

const APPLE_ARM64: &str = "
    .globl _task
    _task:  stp x29, x30, [sp, #-16]!
            mov w9, #20000
            adrp x16, ___chkstk_darwin@GOTPAGE
            ldr x16, [x16, ___chkstk_darwin@GOTPAGEOFF]
            blr x16
            sub sp, sp, x9
            and x0, x0, #1
            adrp x8, ltable@PAGE
            add x8, x8, ltable@PAGEOFF
            ldrsw x9, [x8, x0, lsl #2]
            add x8, x8, x9
            br x8
    Lcall:  bl _leaf
    Lend:   mov w9, #20000
            add sp, sp, x9
            ldp x29, x30, [sp], #16
            ret
    _leaf:  str xzr, [sp, #-8]
            ret
    .const
    ltable: .long Lend - ltable, Lcall - ltable
    .subsections_via_symbols
";

#[test]
#[ignore = "needs LLVM 22"]
fn darwins_stack_probe_and_a_table_of_differences_are_followed() {
    for (architecture, source) in [("x86_64", APPLE_X86_64), ("arm64", APPLE_ARM64)] {
        let folder = Folder::new();
        folder.write("a.s", source).shell(&format!(
            "clang-22 --target={architecture}-apple-macos13 -c a.s
             ld64.lld-22 -arch {architecture} -platform_version macos 13 13 -dylib -undefined dynamic_lookup a.o -o a.dylib"
        ));
        for file in ["a.o", "a.dylib"] {
            let roots = folder.json(&format!("depth {file}"));
            let context = format!("{file} for {architecture}");
            assert_eq!(
                cells(&roots["roots"], "name bytes"),
                ["task 20024"],
                "{context}"
            );
            let gaps = folder.json(&format!("depth {file} --view gaps"));
            assert_eq!(
                cells(&gaps["gaps"], "code"),
                ["unknown-callee"],
                "{context}"
            );
        }
    }
}
