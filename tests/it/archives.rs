//! Archives and bitcode among the inputs, and units that are there twice.

use crate::support::{Folder, cells, row};

/// A folder with `a.o` and `b.o`, which define `first` and `second`, and each a static `helper`.
fn two_objects() -> Folder {
    let folder = Folder::new();
    for (file, function) in [("a.c", "first"), ("b.c", "second")] {
        let helper = "static int helper(int x) { volatile char pad[SIZE]; return pad[x]; }";
        let caller = format!("int {function}(int x) {{ return helper(x); }}");
        folder.write(file, format!("{helper}\n{caller}\n"));
    }
    folder.shell("cc -g -DSIZE=1000 -c a.c b.c");
    folder
}

fn frames(folder: &Folder, inputs: &str) -> Vec<String> {
    cells(
        &folder.json(&format!("frames {inputs}"))["frames"],
        "symbol bytes",
    )
}

fn message(folder: &Folder, inputs: &str, path: &str) -> String {
    let sources = &folder.json(&format!("sources {inputs}"))["sources"];
    row(sources, "path", path)["message"].to_string()
}

/// An archive in BSD's form, in which a member's name stands before its bytes.
fn bsd_archive(name: &str, bytes: &[u8]) -> Vec<u8> {
    let size = name.len() + bytes.len();
    let header = format!(
        "#1/{:<13}{:<12}{:<6}{:<6}{:<8}{size:<10}`\n",
        name.len(),
        0,
        0,
        0,
        644
    );
    [b"!<arch>\n", header.as_bytes(), name.as_bytes(), bytes].concat()
}

#[test]
fn an_archive_of_any_form_gives_what_its_members_give() {
    let folder = two_objects();
    folder.shell(
        "mkdir lib; ar rc lib/all.a a.o b.o a.c; ar rcT thin.a a.o b.o; gzip < lib/all.a > all.gz",
    );
    let expected = frames(&folder, "a.o b.o");
    assert_eq!(expected.len(), 4);
    for inputs in ["lib/all.a", "lib", "thin.a", "all.gz"] {
        assert_eq!(
            frames(&folder, &format!("{inputs} --strict")),
            expected,
            "{inputs}"
        );
    }
    folder
        .shell("passlens sources - < lib/all.a")
        .prints("<stdin>(b.o)");
    let object = std::fs::read(folder.path("a.o")).unwrap();
    folder.write("bsd.a", bsd_archive("a-name-of-over-16-bytes.o", &object));
    assert_eq!(frames(&folder, "bsd.a"), frames(&folder, "a.o"));
    folder
        .run("sources bsd.a")
        .prints("bsd.a(a-name-of-over-16-bytes.o)");
}

#[test]
fn an_object_and_its_copy_in_an_archive_count_once() {
    let folder = two_objects();
    folder.shell("ar rc all.a a.o b.o; ar rcT thin.a a.o b.o");
    for command in ["frames", "depth", "functions", "inlines"] {
        let alone = folder.json(&format!("{command} a.o b.o")).to_string();
        for inputs in [".", "all.a a.o b.o thin.a"] {
            let beside = folder.json(&format!("{command} {inputs}")).to_string();
            assert_eq!(beside.replace("\"./", "\""), alone, "{command} {inputs}");
        }
    }
    assert!(message(&folder, "all.a a.o", "all.a(a.o)").contains("a duplicate of a.o"));
    assert!(message(&folder, ".", "./all.a").contains("name it to have it read"));
}

#[test]
fn of_an_object_and_its_stale_copy_the_newer_counts() {
    let folder = two_objects();
    folder.shell("ar rc old.a a.o; touch -t 202001010000 old.a; cc -DSIZE=5000 -c a.c");
    assert_eq!(frames(&folder, "old.a a.o"), frames(&folder, "a.o"));
    folder
        .run("frames old.a a.o")
        .says("old.a(a.o): left out, since a.o has");
    folder.shell("touch -t 201901010000 a.o");
    assert_eq!(frames(&folder, "old.a a.o"), frames(&folder, "old.a"));
}

#[test]
fn members_of_one_name_and_different_code_both_count() {
    let folder = two_objects();
    let expected = frames(&folder, "a.o b.o");
    folder.shell("mkdir x; mv b.o x/a.o; ar qc all.a a.o x/a.o");
    assert_eq!(frames(&folder, "all.a --strict"), expected);
    folder.run("sources all.a").prints("all.a(a.o#2)");
}

#[test]
fn a_damaged_archive_keeps_its_whole_members_and_says_what_is_lost() {
    let folder = two_objects();
    folder.shell("ar rc all.a a.o b.o; ar rcT thin.a a.o b.o; ar rc text.a a.c; rm b.o");
    let whole = std::fs::read(folder.path("all.a")).unwrap();
    folder.write("cut.a", &whole[..whole.len() - 100]);
    assert_eq!(frames(&folder, "cut.a"), frames(&folder, "a.o"));
    folder
        .run("frames cut.a --strict")
        .exits(1)
        .says("cut.a: at offset");
    folder
        .run("frames thin.a")
        .exits(2)
        .says("thin.a(b.o): no such file");
    folder
        .run("frames text.a")
        .exits(2)
        .says("an archive with nothing in it");
}

#[test]
fn an_archive_is_never_overwritten() {
    let folder = two_objects();
    folder.shell("ar rc all.a a.o; ar rcT thin.a a.o; gzip < all.a > all.gz");
    for archive in ["all.a", "thin.a", "all.gz"] {
        let run = folder.run(&format!("frames {archive} -o {archive}"));
        run.exits(2).says("never overwritten");
    }
}

#[test]
fn bitcode_in_an_archive_gives_what_its_text_gives() {
    let folder = Folder::new();
    folder.shell("cp $DATA/memprof/module.bc m.o; ar rcS lib.a m.o");
    let lines = |module: &str| {
        let command = format!("matches @memprof/profile.yaml {module} --format llvm --strict");
        folder.run(&command).exits(0).stdout
    };
    assert!(lines("m.o").contains("MemProf"));
    for inputs in ["m.o", "lib.a", "."] {
        assert_eq!(lines(inputs), lines("@memprof/module.ll"), "{inputs}");
    }
}

#[test]
fn of_bitcode_and_its_text_the_newer_counts() {
    let folder = Folder::new();
    // In the text, every call has moved.
    folder.shell(
        "cp $DATA/memprof/module.bc m.o
         sed 's/column: /column: 1/' $DATA/memprof/module.ll > m.ll; touch -t 202001010000 m.ll",
    );
    let matched = |inputs: &str| {
        let report = folder.json(&format!("matches @memprof/profile.yaml {inputs}"));
        cells(&report["contexts"], "matched")
    };
    assert_ne!(matched("m.o"), matched("m.ll"));
    assert_eq!(matched("."), matched("m.o"));
    folder
        .run("matches .")
        .says("m.ll: left out, since ./m.o has the same module and is newer");
    folder.shell("touch -t 201901010000 m.o");
    assert_eq!(matched("."), matched("m.ll"));
}

#[test]
fn sources_of_one_name_that_define_other_functions_both_count() {
    let folder = Folder::new();
    for (file, function) in [("a/util.ll", "first"), ("b/util.ll", "second")] {
        let shared = "define linkonce_odr void @inline() {\n}\n";
        let own = format!("define void @{function}() {{\n}}\n");
        folder.write(file, format!("source_filename = \"util.c\"\n{shared}{own}"));
    }
    let sources = &folder.json("sources . --strict")["sources"];
    assert_eq!(cells(sources, "records"), ["2", "2"]);
}

#[test]
#[ignore = "needs LLVM 22"]
fn bitcode_is_found_wherever_a_compiler_puts_it() {
    let folder = Folder::new();
    folder.write("a.c", "int g(void);\nint f(void) { return g() + 1; }\n");
    folder.write(
        "a.cpp",
        "struct A { virtual int f(); };\nint A::f() { return 1; }\n",
    );
    folder.write(
        "a.rs",
        "#[inline(never)]\npub fn f(x: u32) -> u32 { x / 3 }\n",
    );
    for (script, file) in [
        (
            "clang-22 -c -flto --target=arm64-apple-macos a.c -o apple.o",
            "apple.o",
        ),
        ("llvm-ar-22 rc --format=darwin apple.a apple.o", "apple.a"),
        (
            "clang-22 -c -flto=thin -ffat-lto-objects a.c -o fat.o",
            "fat.o",
        ),
        (
            "clang-22 -c -fembed-bitcode a.c -o embedded.o",
            "embedded.o",
        ),
        (
            "clang-22 -O2 -c -flto=thin -fwhole-program-vtables a.cpp -o split.o",
            "split.o",
        ),
        (
            "rustc -O --crate-type rlib a.rs -o plain.rlib",
            "plain.rlib",
        ),
        (
            "rustc -O --crate-type rlib -Clinker-plugin-lto a.rs -o lto.rlib",
            "lto.rlib",
        ),
    ] {
        folder.shell(script);
        let sources = &folder.json(&format!("sources {file} --strict"))["sources"];
        let rows = cells(sources, "formats records");
        let has_code = |row: &String| row.contains("llvm-bitcode") && !row.ends_with(" 0");
        assert!(rows.iter().any(has_code), "{script}: {sources}");
    }
}
