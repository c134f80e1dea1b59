//! Tests that bitcode gives the model that its text gives, and that damage in it does no harm.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::*;
use crate::input::FileLocation;
use crate::llvm::ir::{self, IrCall, IrCallee};

fn data(name: &str) -> PathBuf {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    root.join("tests/data").join(name)
}

fn read_bytes(bytes: &[u8]) -> Result<Vec<Module>, Fault> {
    let input = Input {
        bytes,
        ..Input::from_text("")
    };
    read(&input, &mut Log::default())
}

fn read_file(path: &Path) -> Vec<Module> {
    let read = read_bytes(&std::fs::read(path).unwrap());
    read.unwrap_or_else(|fault| panic!("{}", fault.note.at(&path.to_string_lossy())))
}

fn sample() -> Vec<u8> {
    std::fs::read(data("bitcode/clang-22.bc")).unwrap()
}

/// A call as `callee via alias at innermost:line:column at ...`.
fn describe_call(module: &Module, call: &IrCall) -> String {
    let mut text = match call.callee {
        IrCallee::Direct(id) => module.functions[id].name.symbol().to_owned(),
        IrCallee::Cast(id) => format!("cast {}", module.functions[id].name.symbol()),
        other => format!("{other:?}"),
    };
    if let Some(alias) = &call.alias {
        write!(text, " via {}", alias.symbol()).unwrap();
    }
    for at in module.inline_chain(call) {
        let function = module.subprogram(at).name.symbol();
        write!(text, " at {function}:{}:{}", at.line, at.column).unwrap();
    }
    text
}

/// All that the model holds, but for intrinsics, whose declarations a newer LLVM rewrites on loading.
fn describe(module: &Module) -> Vec<String> {
    let mut lines = vec![format!("{:?}", (&module.triple, module.is_unoptimized))];
    for function in &module.functions {
        if function.name.symbol().starts_with("llvm.") {
            continue;
        }
        let kind = (function.is_defined, function.linkage, function.subprogram);
        lines.push(format!("{:?}", (&function.name, &function.signature, kind)));
        for call in module.calls_of(function) {
            let mibs = call.mibs.iter();
            let mibs = Vec::from_iter(mibs.map(|mib| (&mib.stack_ids, mib.is_cold, &mib.sizes)));
            let rest = (call.is_tail, &call.stack_ids, mibs);
            lines.push(format!("{} {rest:?}", describe_call(module, call)));
        }
    }
    for one in &module.subprograms {
        let names = (&one.name, &one.short_name, one.has_linkage_name);
        lines.push(format!("{:?}", (names, &one.file, one.line)));
    }
    lines
}

/// Returns how many calls were compared.
fn assert_same_model(bitcode: &Path, text: &Path) -> usize {
    let text = std::fs::read_to_string(text).unwrap();
    let of_text = ir::read(&Input::from_text(&text), &mut Log::default()).unwrap();
    let module = &read_file(bitcode)[0];
    let (ours, expected) = (describe(module), describe(&of_text[0]));
    for (ours, expected) in ours.iter().zip(&expected) {
        assert_eq!(ours, expected, "{}", bitcode.display());
    }
    assert_eq!(ours.len(), expected.len(), "{}", bitcode.display());
    module.calls.len()
}

#[test]
fn bitcode_gives_the_model_of_its_text() {
    for name in ["memprof/module", "graph/module"] {
        let [bitcode, text] = ["bc", "ll"].map(|form| data(name).with_extension(form));
        assert!(assert_same_model(&bitcode, &text) > 10);
    }
}

#[test]
fn every_version_of_clang_gives_the_calls_of_the_source() {
    let expected = [
        "target at named:14:51",
        "split at everything:22:15",
        "print at everything:22:3",
        "Assembly at everything:23:3",
        "Indirect via callback at everything:24:3",
        "cast named via other_name at everything:25:3",
        "make at _ZL7wrappedm:11:10 at everything:26:10",
        "_ZN5GuardD1Ev at everything:27:1",
        "_ZN5GuardD1Ev at everything:27:1",
        "cast chosen at last:31:15",
    ];
    for version in 14..=23 {
        let module = &read_file(&data(&format!("bitcode/clang-{version}.bc")))[0];
        let calls = module.calls.iter();
        let calls = Vec::from_iter(calls.map(|call| describe_call(module, call)));
        assert_eq!(calls, expected, "clang {version}");
        assert_eq!(module.source_name, "calls.cpp");
        let signatures = Vec::from_iter(module.functions.iter().map(|one| &*one.signature));
        for signature in ["ptr(i64)", "i32(ptr,...)", "{ double, double }(float)"] {
            assert!(signatures.contains(&signature), "clang {version}");
        }
    }
}

#[test]
fn a_wrapper_padding_and_a_second_module_are_read() {
    let bare = sample();
    let header = [0x0B17_C0DE, 0, 20, bare.len() as u32, 7];
    let wrapped = [header.map(u32::to_le_bytes).as_flattened(), &bare, b"rest"].concat();
    let padded = [&bare[..], b"\0\0\n\n"].concat();
    let expected = describe(&read_bytes(&bare).unwrap()[0]);
    for (bytes, count) in [(wrapped, 1), (padded, 1), (bare.repeat(2), 2)] {
        let modules = read_bytes(&bytes).unwrap();
        let models = Vec::from_iter(modules.iter().map(describe));
        assert_eq!(models, vec![expected.clone(); count]);
    }
}

#[test]
fn a_cut_anywhere_is_an_error_with_an_offset() {
    let whole = sample();
    for length in 4..whole.len() {
        let fault = read_bytes(&whole[..length]).err().unwrap();
        let is_within = matches!(fault.note.location, FileLocation::Offset(at) if at <= length);
        assert!(is_within && fault.cut_off, "{length}: {fault:?}");
    }
}

#[test]
fn a_damaged_byte_gives_a_module_or_an_offset() {
    let whole = sample();
    let mut refused = 0;
    for index in (4..whole.len()).step_by(3) {
        let mut bytes = whole.clone();
        bytes[index] ^= 0xff >> (index % 8);
        if let Err(fault) = read_bytes(&bytes) {
            assert!(matches!(fault.note.location, FileLocation::Offset(_)));
            refused += 1;
        }
    }
    assert!(refused > 100, "{refused}");
}

#[test]
fn a_count_beyond_the_end_of_its_block_is_refused() {
    let mut bytes = sample();
    // The module now starts with an unabbreviated record that claims about 2^60 fields.
    let module = Container::of(&bytes).unwrap().modules().unwrap()[0]
        .block
        .offset;
    bytes[module..module + 12].copy_from_slice(b"\x0b\xfe\xff\xff\xff\xff\xff\xff\xff\xff\0\0");
    let fault = read_bytes(&bytes).err().unwrap();
    assert_eq!(fault.note.location, FileLocation::Offset(module));
    assert!(fault.note.message.contains("overruns its block"));
}

/// `PASSLENS_BITCODE` may name a folder of more pairs to compare, such as `a.bc` and `a.ll`.
#[test]
#[ignore = "needs LLVM 22"]
fn real_compiles_give_the_model_of_their_text() {
    const FLAGS: [&str; 8] = [
        "calls.cpp -O0",
        "calls.cpp -O2 -g -Xclang -disable-llvm-passes",
        "calls.cpp -O2 -g -flto -ffast-math",
        "calls.cpp -O2 -g --target=x86_64-windows-msvc -Difunc=alias",
        "calls.cpp -Os -gmlt --target=thumbv7em-none-eabi -w -Difunc=alias",
        "calls.cpp -O2 -fsanitize=address,undefined -fno-discard-value-names",
        "../memprof/tiny.cpp -O3 -g -flto=thin",
        "../memprof/tiny.cpp -O0 -g -fmemory-profile",
    ];
    let folder = tempfile::tempdir().unwrap();
    for (index, flags) in FLAGS.iter().enumerate() {
        let script = format!("clang++-22 -c -emit-llvm {flags} -o $0 && llvm-dis-22 $0");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script]).current_dir(data("bitcode"));
        let output = folder.path().join(format!("{index}.bc"));
        assert!(shell.arg(output).status().unwrap().success(), "{flags}");
    }
    let more = std::env::var_os("PASSLENS_BITCODE").map(PathBuf::from);
    let mut calls = 0;
    for folder in more.iter().map(PathBuf::as_path).chain([folder.path()]) {
        for entry in std::fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            if path.extension().is_some_and(|extension| extension == "bc") {
                calls += assert_same_model(&path, &path.with_extension("ll"));
            }
        }
    }
    println!("{calls} calls were compared");
    assert!(calls > 100);
}
