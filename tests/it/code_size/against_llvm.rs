//! Programs that are compiled afresh, held against what llvm-symbolizer says of each of their bytes.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::support::Folder;

/// The bytes of an inlined function.
#[derive(Debug, Default, PartialEq)]
struct Bytes {
    anywhere: u64,
    innermost: u64,
}

type BytesBySymbol = BTreeMap<String, Bytes>;

/// The addresses of all functions of `app`.
fn addresses(folder: &Folder) -> BTreeSet<u64> {
    let symbols = folder.shell("llvm-nm-22 -S -t d --defined-only app").stdout;
    let mut addresses = BTreeSet::new();
    for line in symbols.lines() {
        if let [start, size, "t" | "T" | "W", _] = line.split(' ').collect::<Vec<_>>()[..] {
            let start: u64 = start.parse().unwrap();
            addresses.extend(start..start + size.parse::<u64>().unwrap());
        }
    }
    addresses
}

fn by_llvm(folder: &Folder) -> BytesBySymbol {
    let lines = addresses(folder).into_iter().map(|at| format!("{at:#x}\n"));
    let answers = folder
        .write("addresses", lines.collect::<String>())
        .shell("llvm-symbolizer-22 --no-demangle --output-style=JSON --obj app < addresses");
    let mut bytes = BytesBySymbol::new();
    for answer in answers.stdout.lines() {
        let answer: Value = serde_json::from_str(answer).unwrap();
        let (_, inlined) = answer["Symbol"].as_array().unwrap().split_last().unwrap();
        let name = |frame: &Value| frame["FunctionName"].as_str().unwrap().to_owned();
        for name in inlined.iter().map(name).collect::<BTreeSet<_>>() {
            bytes.entry(name).or_default().anywhere += 1;
        }
        if let Some(innermost) = inlined.first() {
            bytes.entry(name(innermost)).or_default().innermost += 1;
        }
    }
    bytes
}

fn by_passlens(folder: &Folder, program: &str) -> BytesBySymbol {
    let report = folder.json(&format!("inlines {program} --view size"));
    let mut bytes = BytesBySymbol::new();
    for row in report["size"].as_array().unwrap() {
        let sums = bytes
            .entry(row["symbol"].as_str().unwrap().into())
            .or_default();
        sums.anywhere += row["bytes"].as_u64().unwrap();
        sums.innermost += row["self_bytes"].as_u64().unwrap();
    }
    bytes
}

/// Compares `program` with LLVM's answer for `app`, which has the same code.
#[track_caller]
fn assert_agreement(folder: &Folder, program: &str, build: &str) {
    let wanted = by_llvm(folder);
    let found = by_passlens(folder, program);
    assert!(wanted.len() >= 3, "{build}");
    assert!(wanted.keys().eq(found.keys()), "{build}");
    for (symbol, bytes) in &wanted {
        assert_eq!(
            found[symbol].innermost, bytes.innermost,
            "{symbol}: {build}"
        );
        // A plain name may be that of several functions, which LLVM's answer does not tell apart.
        if symbol.starts_with("_Z") || symbol.starts_with("_R") {
            assert_eq!(&found[symbol], bytes, "{symbol}: {build}");
        }
    }
}

/// Builds the demo's program as `app`.
fn demo_built_by(compiler: &str) -> Folder {
    let folder = Folder::new();
    folder.shell(&format!(
        "cp $DATA/../../assets/demo/src/* .; {compiler} -std=c++17 -O2 -DRANKED_NOTES=8 *.cpp -o app"
    ));
    folder
}

#[test]
#[ignore = "needs clang 22 and lld"]
fn the_bytes_of_clang_agree() {
    for flags in [
        "-g -gz -ffunction-sections -Wl,--gc-sections",
        "-gdwarf-4 -gsplit-dwarf",
        "-gline-tables-only",
        "-g -flto=thin -fuse-ld=lld -Wl,--icf=all",
    ] {
        assert_agreement(&demo_built_by(&format!("clang++-22 {flags}")), "app", flags);
    }
}

#[test]
#[ignore = "needs g++ and LLVM 22"]
fn the_bytes_of_gcc_agree() {
    for compiler in ["g++ -gdwarf-4 -flto", "aarch64-linux-gnu-g++ -g1"] {
        assert_agreement(&demo_built_by(compiler), "app", compiler);
    }
    let folder = demo_built_by("g++ -g");
    folder.shell(
        "objcopy --only-keep-debug --compress-debug-sections=zlib-gnu app app.debug
         objcopy --strip-all --add-gnu-debuglink=app.debug app stripped
         g++ -g -gsplit-dwarf -std=c++17 -O2 -DRANKED_NOTES=8 *.cpp -o split",
    );
    for program in ["app", "stripped", "split"] {
        assert_agreement(&folder, program, program);
    }
}

#[test]
#[ignore = "needs rustc and LLVM 22"]
fn the_bytes_of_rustc_agree() {
    let program = "fn main() {
        let mut words: Vec<String> = std::env::args().collect();
        words.sort();
        println!(\"{}\", words.join(\" \"));
    }";
    for flags in [
        "-g",
        "-g -Csplit-debuginfo=packed",
        "-Cdebuginfo=line-tables-only",
    ] {
        let folder = Folder::new();
        folder.write("app.rs", program);
        folder.shell(&format!("rustc -O -Cprefer-dynamic {flags} app.rs"));
        assert_agreement(&folder, "app", flags);
    }
}
