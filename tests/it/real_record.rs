//! Recordings and trials of real builds.

use serde_json::Value;

use crate::support::{Folder, cells, row};

const TALLY: &str = "_Z5tallyPKii";
const DIGEST: &str = "find . -type f -not -path './rec/*' | sort | xargs sha256sum";

fn project() -> Folder {
    let folder = Folder::new();
    folder.shell("cp -r $DATA/record/tally/* .");
    folder
}

#[track_caller]
fn assert_full_panes(folder: &Folder, function: &str) {
    let page = folder.json(&format!("function {function} rec"));
    for part in ["frames", "inlines"] {
        assert!(!page[part].as_array().unwrap().is_empty(), "{part}");
    }
    assert!(
        !folder.json("timing rec")["roots"]
            .as_array()
            .unwrap()
            .is_empty()
    );
}

/// The id of the first call in `caller` of a function whose name contains `callee`.
fn call_id(folder: &Folder, caller: &str, callee: &str) -> String {
    let trees = folder.json(&format!("inlines rec --function {caller}"));
    let mut calls = trees["functions"][0]["children"].as_array().unwrap().iter();
    let call = calls.find(|call| call["name"].as_str().unwrap().contains(callee));
    call.unwrap()["id"].as_str().unwrap().to_owned()
}

fn growth(function: &Value, key: &str) -> i64 {
    function[key].as_i64().unwrap() - function["baseline"][key].as_i64().unwrap()
}

#[test]
#[ignore = "needs clang 22, g++, CMake, Ninja and ccache"]
fn a_cmake_build_with_ccache_lto_and_a_precompiled_header_stays_as_it_was() {
    for (compiler, linker) in [("clang++-22", "-fuse-ld=lld-22"), ("g++", "")] {
        let folder = project();
        folder.shell(&format!(
            "CCACHE_DIR=$PWD/cache; export CCACHE_DIR
             cmake -B build -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_CXX_COMPILER={compiler} \
               -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DCMAKE_CXX_FLAGS='-O2 -flto -Werror' -DCMAKE_EXE_LINKER_FLAGS={linker}
             ninja -C build"
        ));
        let before = folder.shell(DIGEST).stdout;
        folder
            .run("record build --into rec")
            .exits(0)
            .says("2 units recorded without the build's LTO")
            .says("2 units recorded with the precompiled header read as text");
        assert_eq!(folder.shell(DIGEST).stdout, before);
        assert_full_panes(&folder, "tally");

        // The build's precompiled header is now out of date.
        folder.shell("sed -i 's/return value > 100/volatile char pad[900] = {}; return pad[1] + value > 100/' include/tally.h");
        folder.run("record build --into rec").exits(0);
        let compared = folder.json("functions rec --previous");
        assert!(
            growth(
                row(&compared["functions"], "symbol", "_Z7boundedi"),
                "frame"
            ) > 700
        );
    }
}

#[test]
#[ignore = "needs clang 22, g++ and Meson"]
fn a_meson_build_that_is_only_configured_has_its_precompiled_header_read() {
    for compiler in ["clang++-22", "g++"] {
        let folder = project();
        let build =
            "project('tally', 'cpp')\nexecutable('tally', 'tally.cpp', cpp_pch: 'pch/all.h')\n";
        folder.write("meson.build", build).shell(&format!(
            "mkdir pch; cp include/tally.h pch/all.h; sed 1d src/tally.cpp > tally.cpp
             CXX={compiler} meson setup --buildtype=release build"
        ));
        folder
            .run("record build --into rec")
            .exits(0)
            .says("precompiled header read as text");
        assert_full_panes(&folder, "tally");
    }
}

#[test]
#[ignore = "needs gcc"]
fn a_unit_is_compiled_again_if_the_build_makes_another_object_of_it() {
    let folder = Folder::new();
    let source =
        "#include <size.h>\nvoid use(char *);\nvoid f(void) { char line[SIZE]; use(line); }\n";
    folder
        .write("a.c", source)
        .write("late/size.h", "#define SIZE 8\n");
    let frame = || {
        folder
            .run("record -- gcc -O2 -Iearly -Ilate -c a.c")
            .exits(0);
        folder.json("frames .passlens")["frames"][0]["bytes"]
            .as_u64()
            .unwrap()
    };
    assert!(frame() < 100);
    folder.write("early/size.h", "#define SIZE 4000\n");
    assert!(frame() > 4000);
}

#[test]
#[ignore = "needs make, ccache and arm-none-eabi-gcc"]
fn make_with_a_cross_compiler_makes_the_very_same_files() {
    let folder = Folder::new();
    let makefile = "\
CC = ccache arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb
fw.elf: main.o start.S
\t$(CC) -nostdlib $^ -o $@
main.o: main.c
\techo -Os -Wp,-MMD,main.d -Wa,-a,-ad,-alms=main.lst > flags
\t$(CC) @flags -Wa,--no-warn -c $< -o $@
\trm flags
";
    folder
        .write("Makefile", makefile)
        .write("main.c", "static int get(volatile char *at) { return at[1]; }\nint main(void) { char line[200]; return get(line); }\n")
        .write("start.S", ".syntax unified\n.globl _start\n.type _start, %function\n_start: push {r4, lr}\nbl main\npop {r4, pc}\n.size _start, . - _start\n");
    let build = |command: &str| {
        let script = format!(
            "export CCACHE_DISABLE=1; {command} -B >&2; ls -I rec; sha256sum main.o main.d"
        );
        folder.shell(&script).stdout
    };
    assert_eq!(build("make"), build("passlens record --into rec -- make"));
    assert_full_panes(&folder, "main");
    assert_eq!(
        cells(&folder.json("depth rec")["roots"], "symbol bytes bounded"),
        ["_start 208 true"]
    );
    let id = call_id(&folder, "main", "get");
    folder
        .run(&format!("try rec --block {id}"))
        .exits(2)
        .says("GCC has no inline replay");
    let tried = folder.json("try rec --flags=-O0");
    assert!(growth(row(&tried["functions"], "symbol", "main"), "code_bytes") > 0);
}

#[test]
#[ignore = "needs clang 22"]
fn each_flip_says_whether_clang_obeyed_it() {
    let folder = project();
    folder.shell("passlens record --into rec -- clang++-22 -O2 -Iinclude src/main.cpp src/tally.cpp -o app; ./app");
    let ids = ["weigh", "twice", "operator()"].map(|callee| {
        let caller = if callee == "operator()" {
            "bounded"
        } else {
            "tally"
        };
        call_id(&folder, caller, callee)
    });
    let [weigh, twice, half] = &ids;
    let run = folder.run(&format!(
        "try rec --force {weigh} --block {twice} --block {half} --format json"
    ));
    let tried = run
        .exits(0)
        .says("twice was inlined into tally all the same")
        .json();
    let expected = [
        format!("{weigh} true"),
        format!("{twice} false"),
        format!("{half} true"),
    ];
    assert_eq!(cells(&tried["flips"], "id obeyed"), expected);
    assert!(growth(row(&tried["functions"], "symbol", TALLY), "frame") >= 400);
    // Both units have a copy of `bounded`, and the linker could take either.
    folder.shell("test $(grep -c 'follows_flips\": true' rec/trial/passlens-recording.json) = 2");

    // A later trial starts from the flips that were kept.
    folder.run("try rec --keep").exits(0);
    let tried = folder.json("try rec --flags=-fno-omit-frame-pointer --unit tally.cpp");
    assert!(
        row(&tried["functions"], "symbol", TALLY)["frame"]
            .as_i64()
            .unwrap()
            >= 400
    );
    // The unit that was not compiled has its code in the report, and no times.
    let main = row(&tried["functions"], "symbol", "main");
    assert!(main["code_bytes"].is_u64() && main["depth"].is_u64() && main["time"].is_null());
    let replay = folder.json("inlines rec/trial --view replay");
    assert_eq!(
        cells(&replay["replay"], "action obeyed"),
        ["block no", "block yes", "force yes"]
    );
}

#[test]
#[ignore = "needs clang 22"]
fn a_call_is_forced_where_no_inline_shows_its_frame() {
    let folder = Folder::new();
    let source = "\
[[gnu::noinline]] int weigh(volatile int *at) { return *at; }
int tally(int *one,
          int *other)
{
  return weigh(one) + *other;
}
";
    folder
        .write("a.cpp", source)
        .shell("passlens record --into rec -- clang++-22 -O2 -c a.cpp");
    let id = call_id(&folder, "tally", "weigh");
    assert_eq!(
        folder.json(&format!("try rec --force {id}"))["flips"][0]["obeyed"],
        true
    );
    folder.run("replay rec --lint rec/trial/flips.txt").exits(0);
}

#[test]
#[ignore = "runs cargo"]
fn cargo_is_recorded_in_a_target_folder_of_its_own() {
    let folder = Folder::new();
    let package = |name: &str| {
        format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2021\"\n")
    };
    let manifest = package("app")
        + "[workspace]\n[build-dependencies]\ntool = { path = \"tool\" }\n[profile.release]\ncodegen-units = 1\n";
    let library = "\
#[inline(never)]
fn weigh(at: usize) -> u8 { std::hint::black_box([1u8; 400])[at % 400] }
#[inline(never)]
pub fn tally(at: usize) -> u8 { weigh(at) + 1 }
";
    folder
        .write("Cargo.toml", &manifest)
        .write(
            "build.rs",
            "fn main() { tool::only_in_build(); println!(\"cargo:rerun-if-changed=build.rs\") }",
        )
        .write("tool/Cargo.toml", package("tool"))
        .write("tool/src/lib.rs", "pub fn only_in_build() {}")
        .write("src/lib.rs", library)
        .write(
            "src/main.rs",
            "fn main() { println!(\"{}\", app::tally(std::env::args().count())) }",
        );
    let record = || folder.run("record --into rec -- cargo build --release --offline");
    record().exits(0).says("2 units in rec");
    assert!(!folder.path("target").exists());
    assert_full_panes(&folder, "app::tally");
    record().exits(0).says("all up to date");

    let tally = |report: &Value| row(&report["functions"], "name", "app::tally").clone();
    let id = call_id(&folder, "app::tally", "weigh");
    let tried = folder.json(&format!("try rec --force {id}"));
    assert_eq!(tried["flips"][0]["obeyed"], true);
    assert!(growth(&tally(&tried), "frame") > 250);
    record().exits(0);
    assert_eq!(
        tally(&folder.json("functions rec"))["frame"],
        tally(&tried)["baseline"]["frame"]
    );

    folder
        .run("record --into lib -- cargo build --release --offline --lib")
        .exits(0);
    assert!(
        tally(&folder.json("functions lib"))["code_bytes"]
            .as_u64()
            .unwrap()
            > 0
    );

    // A trial has the recording's RUSTFLAGS, and is refused where it cannot have its environment.
    folder.shell("RUSTFLAGS=-Cforce-frame-pointers passlens record --into rec -- cargo build --release --offline");
    folder
        .run("try rec --flags=-Cdebug-assertions=off")
        .exits(0)
        .prints("No change");
    folder.write(
        "src/main.rs",
        "fn main() { println!(\"{:?} {}\", option_env!(\"MODE\"), app::tally(1)) }",
    );
    folder
        .shell("MODE=fast passlens record --into rec -- cargo run --release --offline")
        .prints("Some(\"fast\") 2");
    folder
        .run("try rec --flags=-Copt-level=s")
        .exits(2)
        .says("would run the program again");
    folder.shell("MODE=fast passlens record --into rec -- cargo build --release --offline");
    folder
        .run("try rec --flags=-Copt-level=s")
        .exits(2)
        .says("the variable MODE differs");

    // cargo still has the first build when a setting is changed back.
    let bytes_with = |setting: &str| {
        folder.write("Cargo.toml", manifest.clone() + setting);
        record().exits(0);
        folder.json("inlines rec --top 1")["total_bytes"].clone()
    };
    let optimized = bytes_with("");
    assert_ne!(bytes_with("opt-level = 0"), optimized);
    assert_eq!(bytes_with(""), optimized);

    folder.write("src/lib.rs", format!("#![feature(never_type)]\n{library}"));
    record().exits(101).says("app was not compiled");
}
