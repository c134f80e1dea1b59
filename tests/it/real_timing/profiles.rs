//! Memory profiles, and the programs and IR that come with them.

use crate::support::{Folder, cells};

/// A profile of `load`, which allocates on each of these lines.
fn profile(offsets: impl Iterator<Item = usize>) -> String {
    let mut text = "HeapProfileRecords:\n  - GUID: load\n    AllocSites:\n".to_owned();
    for offset in offsets {
        text += &format!(
            "      - Callstack:\n          - {}\n        MemInfoBlock:\n          TotalSize: 64\n",
            frame(offset)
        );
    }
    text
}

fn frame(offset: usize) -> String {
    format!("{{ Function: load, LineOffset: {offset}, Column: 3, IsInlineFrame: false }}")
}

/// The IR of `load`, which calls `new[]` with these parameters on each of these lines.
fn module(parameters: &str, offsets: impl Iterator<Item = usize>) -> String {
    let arguments = parameters.replace("i64", "i64 8");
    let mut calls = String::new();
    let mut locations = String::new();
    for offset in offsets {
        let id = offset + 10;
        calls += &format!("  call ptr @_Znam({arguments}), !dbg !{id}\n");
        locations += &format!(
            "!{id} = !DILocation(line: {}, column: 3, scope: !3)\n",
            offset + 1
        );
    }
    format!(
        r#"declare ptr @_Znam({parameters})
define void @load() !dbg !3 {{
{calls}}}
!llvm.module.flags = !{{!2}}
!1 = !DIFile(filename: "a.cpp", directory: ".")
!2 = !{{i32 2, !"Debug Info Version", i32 3}}
!3 = distinct !DISubprogram(name: "load", file: !1, line: 1, spFlags: DISPFlagDefinition)
{locations}"#
    )
}

#[test]
fn a_comment_in_a_profile_may_start_with_a_tab() {
    let commented = profile(1..2).replace("        MemInfo", "\t# kept [\n\t\n        MemInfo");
    let folder = Folder::new();
    folder.write("p.yaml", commented + "    CallSites: []\n");
    assert_eq!(
        cells(&folder.json("matches p.yaml")["contexts"], "bytes"),
        ["64"]
    );
}

#[test]
fn a_wrongly_declared_new_is_named_and_its_call_site_match_shown() {
    let folder = Folder::new();
    let call_sites = format!(
        "    CallSites:\n      - Frames:\n          - {}\n",
        frame(1)
    );
    folder
        .write("p.yaml", profile(1..2) + &call_sites)
        .write("m.ll", module("", 1..2));
    folder.run("p.yaml m.ll").prints("1 call site matched");
    folder
        .run("matches p.yaml m.ll --format json")
        .prints("with the wrong type");
}

#[test]
fn each_of_very_many_moved_calls_is_followed_to_its_own_line() {
    let folder = Folder::new();
    folder
        .write("p.yaml", profile((0..300).map(|call| 2 * call + 1)))
        .write("m.ll", module("i64", (0..300).map(|call| 2 * call + 202)));
    let messages = cells(&folder.json("matches p.yaml m.ll")["contexts"], "message");
    assert_eq!(messages.len(), 300);
    assert!(
        messages.iter().all(|message| message.contains("201 lines")),
        "{}",
        messages[0]
    );
}

#[test]
fn a_compressed_section_is_held_to_the_size_limit() {
    let folder = Folder::new();
    folder.write("big.s", ".section .debug_str\n.zero 2000000\n");
    folder.shell("cc -c big.s -Wa,--compress-debug-sections=zlib");
    folder
        .run("big.o --max-size 1M")
        .says(".debug_str has 2000000 bytes")
        .says("--max-size");
}

#[test]
#[ignore = "needs clang 22 and llvm-dwp"]
fn split_dwarf_gives_the_same_profile_or_an_error() {
    let folder = Folder::new();
    folder.write(
        "app.cpp",
        "static char *inner() { return new char[100]; }
        __attribute__((noinline)) char *make() { return inner(); }
        int main() { char *volatile p = make(); delete[] p; }",
    );
    let build = |flags: &str| {
        folder.shell(&format!(
            "rm -f memprof.* *.dwo *.dwp
            clang++-22 -O2 {flags} -fdebug-info-for-profiling -fmemory-profile -fno-omit-frame-pointer -c app.cpp
            clang++-22 -fmemory-profile -Wl,--build-id app.o -o app
            ./app
            mv memprof.profraw.* raw"
        ));
    };
    let ids = || cells(&folder.json("matches raw app")["contexts"], "bytes id");
    build("-g");
    let whole = ids();
    for flags in ["-gdwarf-5", "-gdwarf-4", "-gdwarf-5 -fdebug-types-section"] {
        build(&format!("{flags} -gsplit-dwarf"));
        assert_eq!(ids(), whole);
        folder.shell("llvm-dwp-22 -e app -o package; rm app.dwo");
        folder
            .run("matches raw app")
            .exits(2)
            .says("app.dwo is missing");
        folder.shell("mv package app.dwp");
        assert_eq!(ids(), whole);
    }
}

/// Rewrites a raw profile without histograms as version 3, whose counter blocks are 12 bytes shorter.
fn as_version_3(raw: &[u8]) -> Vec<u8> {
    let word =
        |offset: usize| u64::from_le_bytes(raw[offset..offset + 8].try_into().unwrap()) as usize;
    let [counters, stacks] = [word(32), word(40)];
    let mut old = raw[..counters + 8].to_vec();
    for block in raw[counters + 8..].chunks(152).take(word(counters)) {
        old.extend(&block[..140]);
    }
    old.resize(old.len().next_multiple_of(8), 0);
    let new_stacks = old.len();
    old.extend(&raw[stacks..]);
    for (offset, value) in [(8, 3), (16, old.len()), (40, new_stacks)] {
        old[offset..offset + 8].copy_from_slice(&(value as u64).to_le_bytes());
    }
    old
}

#[test]
#[ignore = "needs clang 22 and llvm-profdata"]
fn version_3_and_several_dumps_are_read_as_llvm_reads_them() {
    let folder = Folder::new();
    folder.shell(
        "cp $DATA/memprof/tiny.cpp .
        clang++-22 -O2 -gmlt -fdebug-info-for-profiling -fmemory-profile -no-pie -Wl,--build-id tiny.cpp -o tiny
        ./tiny
        mv memprof.profraw.* one",
    );
    let one = std::fs::read(folder.path("one")).unwrap();
    let bytes = folder.json("matches one tiny")["bytes"].as_u64().unwrap();
    for (raw, dumps) in [(as_version_3(&one), 1), (one.repeat(2), 2)] {
        folder.write("raw", raw);
        folder.shell("llvm-profdata-22 merge raw --profiled-binary tiny -o indexed");
        let [ours, llvms] =
            ["raw", "indexed"].map(|profile| folder.json(&format!("matches {profile} tiny")));
        let keys = "id bytes count lifetime density";
        assert_eq!(
            cells(&ours["contexts"], keys),
            cells(&llvms["contexts"], keys)
        );
        assert_eq!(ours["bytes"], dumps * bytes);
    }
}
