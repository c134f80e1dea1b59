//! Tests of the Matches subject, on small modules and profiles that the tests write themselves.

use std::fmt::Write;

use crate::support::{Folder, cells, data, row};

/// A frame: function, line offset, column. A name that ends in `*` is inlined.
pub type Frame<'a> = (&'a str, u32, u32);

/// A builder of small modules, in which every function starts at line 100.
#[derive(Default)]
pub struct Ir {
    body: String,
    metadata: Vec<String>,
    defined: Vec<String>,
    called: Vec<String>,
}

impl Ir {
    fn node(&mut self, text: String) -> usize {
        self.metadata.push(text);
        self.metadata.len() + 9
    }

    fn subprogram(&mut self, name: &str) -> usize {
        let file = self.node(format!(
            "!DIFile(filename: \"{name}.cpp\", directory: \".\")"
        ));
        let names = format!("name: \"short{name}\", linkageName: \"{name}\"");
        self.node(format!(
            "distinct !DISubprogram({names}, file: !{file}, line: 100, type: !3, spFlags: DISPFlagDefinition, unit: !0)"
        ))
    }

    /// Each call is its callee, or `%p`, and its chain from the innermost frame to this function's.
    pub fn define(mut self, name: &str, calls: &[(&str, &[Frame])]) -> Self {
        let own = self.subprogram(name);
        writeln!(
            self.body,
            "define ptr @{name}(i64 %n) !dbg !{own} {{\n  %p = inttoptr i64 %n to ptr"
        )
        .unwrap();
        for (callee, chain) in calls {
            let mut location = None;
            for &(function, offset, column) in chain.iter().rev() {
                let scope = if location.is_none() {
                    own
                } else {
                    self.subprogram(function)
                };
                let inlined_at =
                    location.map_or(String::new(), |outer| format!(", inlinedAt: !{outer}"));
                location = Some(self.node(format!(
                    "!DILocation(line: {}, column: {column}, scope: !{scope}{inlined_at})",
                    100 + offset
                )));
            }
            let target = if *callee == "%p" {
                "%p".into()
            } else {
                format!("@{callee}")
            };
            writeln!(
                self.body,
                "  call ptr {target}(i64 8), !dbg !{}",
                location.unwrap()
            )
            .unwrap();
            self.called
                .extend((*callee != "%p").then(|| callee.to_string()));
        }
        self.body.push_str("  ret ptr null\n}\n");
        self.defined.push(name.into());
        self
    }

    pub fn text(mut self) -> String {
        self.called.sort();
        self.called.dedup();
        let declared = self
            .called
            .iter()
            .filter(|name| !self.defined.contains(name))
            .map(|name| format!("declare ptr @{name}(i64)\n"));
        let metadata = self
            .metadata
            .iter()
            .zip(10..)
            .map(|(node, id)| format!("!{id} = {node}\n"));
        format!(
            "target triple = \"x86_64-unknown-linux-gnu\"\n{}{}!llvm.dbg.cu = !{{!0}}\n!llvm.module.flags = !{{!2}}\n\
             !0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1)\n!1 = !DIFile(filename: \"a.cpp\", directory: \".\")\n\
             !2 = !{{i32 2, !\"Debug Info Version\", i32 3}}\n!3 = !DISubroutineType(types: !{{}})\n{}",
            self.body,
            declared.collect::<String>(),
            metadata.collect::<String>()
        )
    }
}

pub fn frames_yaml(frames: &[Frame]) -> String {
    let line = |&(name, offset, column): &Frame| {
        let (function, inline) = (name.trim_end_matches('*'), name.ends_with('*'));
        format!(
            "          - {{ Function: {function}, LineOffset: {offset}, Column: {column}, IsInlineFrame: {inline} }}\n"
        )
    };
    frames.iter().map(line).collect()
}

/// One cold context of 100 bytes, in the record of each function of its allocating call.
fn profile(frames: &[Frame]) -> String {
    let owners = &frames[..=frames
        .iter()
        .position(|frame| !frame.0.ends_with('*'))
        .unwrap()];
    let counters =
        "        MemInfoBlock: { AllocCount: 1, TotalSize: 100, TotalLifetime: 300000 }\n";
    let record = |owner: &Frame| {
        format!(
            "  - GUID: {}\n    AllocSites:\n      - Callstack:\n{}{counters}",
            owner.0.trim_end_matches('*'),
            frames_yaml(frames)
        )
    };
    format!(
        "HeapProfileRecords:\n{}",
        owners.iter().map(record).collect::<String>()
    )
}

const CONTEXT: &[Frame] = &[("_Z1f", 2, 5), ("main", 1, 3)];

fn program(function: &str, callee: &str, offset: u32, column: u32) -> String {
    Ir::default()
        .define(function, &[(callee, &[(function, offset, column)])])
        .define("main", &[(function, &[("main", 1, 3)])])
        .text()
}

#[track_caller]
fn explain(context: &[Frame], module: &str, expected: &str, message: &str) {
    let folder = Folder::new();
    let report = folder
        .write("p.yaml", profile(context))
        .write("m.ll", module)
        .json("matches p.yaml m.ll --strict");
    assert_eq!(
        cells(&report["contexts"], "matched cause stale"),
        [expected]
    );
    assert!(
        report["contexts"][0]["message"]
            .as_str()
            .unwrap_or_default()
            .contains(message),
        "{report}"
    );
}

#[test]
fn edits_to_the_source_are_named() {
    explain(
        CONTEXT,
        &program("_Z1f", "_Znwm", 2, 5),
        "true null null",
        "",
    );
    explain(
        CONTEXT,
        &program("_Z1f", "_Znwm", 4, 5),
        "false line-drift null",
        "moved 2 lines down",
    );
    explain(
        CONTEXT,
        &program("_Z1f", "_Znwm", 2, 9),
        "false column-drift null",
        "to column 9",
    );
    explain(
        CONTEXT,
        &program("_Z1g", "_Znwm", 2, 5),
        "false renamed null",
        "f is likely g now",
    );
    explain(
        CONTEXT,
        &program("_ZL1f", "_Znwm", 2, 5),
        "false renamed null",
        "made static",
    );
    explain(
        CONTEXT,
        &program("_Z1f", "puts", 30, 1),
        "false call-gone null",
        "no call at +2:5",
    );
}

#[test]
fn what_cannot_be_hinted_is_not_called_stale() {
    explain(
        CONTEXT,
        &program("_Z1f", "malloc", 2, 5),
        "false not-allocation null",
        "f calls malloc",
    );
    explain(
        &[("_Z1f", u32::MAX - 99, 0), ("main", 1, 3)],
        &program("_Z1f", "_Znwm", 2, 5),
        "false line-zero null",
        "line 0",
    );
}

#[test]
fn differences_in_flags_are_named() {
    let module = program("_Z1f", "_Znwm", 2, 5);
    explain(
        &[("short_Z1f", 2, 5), ("main", 1, 3)],
        &module,
        "false no-linkage-names null",
        "-fdebug-info-for-profiling",
    );
    explain(
        CONTEXT,
        &module.replace(", linkageName: \"_Z1f\"", ""),
        "false no-linkage-names null",
        "-fdebug-info-for-profiling",
    );
    explain(
        CONTEXT,
        &program("_Z1f", "_Znwm", 2, 0),
        "false no-columns null",
        "-gno-column-info",
    );
    explain(
        CONTEXT,
        &module.replace("Debug Info Version", "Other"),
        "false no-debug-info null",
        "-gmlt",
    );
    explain(
        CONTEXT,
        &program("_Z1f.__uniq.7", "_Znwm", 2, 5),
        "false unique-names null",
        "-funique",
    );
    explain(
        &[("_Z1f.__uniq.7", 2, 5), ("main", 1, 3)],
        &module,
        "false unique-names null",
        "-funique",
    );
    explain(
        CONTEXT,
        &program("_Z1f.llvm.7", "_Znwm", 2, 5),
        "false symbol-suffix null",
        "ThinLTO",
    );
}

#[test]
fn differences_in_inlining_are_named() {
    let inlined = || Ir::default().define("main", &[("_Znwm", &[("_Z1f", 2, 5), ("main", 1, 3)])]);
    explain(
        CONTEXT,
        &inlined().text(),
        "false inlined-only-here null",
        "does not consult",
    );
    let module = inlined()
        .define("other", &[("_Z1f", &[("other", 4, 4)])])
        .text();
    explain(
        &[("_Z1f*", 2, 5), ("other", 4, 4)],
        &module,
        "false inline-chain null",
        "print-before",
    );
}

#[test]
fn a_match_with_a_lost_caller_is_flagged_until_salvage_finds_it() {
    let context = &[("_Z1f", 2, 5), ("main", 7, 3)];
    let (folder, module) = (Folder::new(), program("_Z1f", "_Znwm", 2, 5));
    explain(
        context,
        &module,
        "true null line-drift",
        "in main moved 6 lines up",
    );
    folder
        .write("p.yaml", profile(context))
        .write("m.ll", module);
    let states = |options: &str| {
        cells(
            &folder.json(&format!("matches . --view stacks {options}"))["stacks"][0]["children"],
            "state",
        )
    };
    assert_eq!(
        [states(""), states("--memprof-salvage-stale-profile")],
        [["found", "moved"], ["found", "salvaged"]]
    );
    let context = &folder.json("matches . --memprof-salvage-stale-profile=true")["contexts"][0];
    assert!(context["stale"].is_null() && context["id"] != context["profile_id"]);
}

#[test]
fn several_modules_match_as_one_build() {
    let caller = Ir::default()
        .define("main", &[("_Z1f", &[("main", 1, 3)])])
        .text();
    explain(
        CONTEXT,
        &caller,
        "false other-module null",
        "f is defined in another module",
    );
    let folder = Folder::new();
    folder
        .write("p.yaml", profile(CONTEXT))
        .write("a.ll", caller)
        .write(
            "b.ll",
            Ir::default()
                .define("_Z1f", &[("_Znwm", &[("_Z1f", 2, 5)])])
                .text(),
        );
    assert_eq!(
        cells(&folder.json("matches .")["contexts"], "matched stale"),
        ["true null"]
    );
}

#[test]
fn a_constructor_at_an_allocations_location_is_a_call_site() {
    let folder = Folder::new();
    let site: &[Frame] = &[("_Z1f", 2, 5)];
    folder.write(
        "p.yaml",
        format!(
            "{}    CallSites:\n      - Frames:\n{}",
            profile(site),
            frames_yaml(site)
        ),
    );
    folder.write(
        "m.ll",
        Ir::default()
            .define("_Z1f", &[("_Znwm", site), ("_ZN1TC1Ev", site)])
            .text(),
    );
    let calls = &folder.json("matches .")["calls"];
    assert_eq!(
        cells(calls, "index callee hint"),
        ["0 _Znwm cold", "1 _ZN1TC1Ev null"]
    );
    assert_eq!(calls[1]["stack_ids"].as_array().unwrap().len(), 1);
}

#[test]
fn every_profile_format_gives_opts_lines() {
    let (folder, expected) = (
        Folder::new(),
        std::fs::read_to_string(data("memprof/opt-lines.txt")).unwrap(),
    );
    let lines = |profile: &str| {
        folder
            .run(&format!("matches @memprof/{profile} @memprof/module.ll --format llvm --memprof-report-hinted-sizes"))
            .exits(0)
            .stdout
    };
    for profile in [
        "profile.yaml",
        "raw-show.txt",
        "profile.v2.memprofdata",
        "profile.v3.memprofdata",
        "profile.v4-full.memprofdata",
    ] {
        assert_eq!(lines(profile), expected, "{profile}");
    }
    // These two are of a run built by LLVM 19.
    assert_eq!(
        lines("profile.v0.memprofdata"),
        lines("profile.v1.memprofdata")
    );
    assert_eq!(
        lines("profile.v0.memprofdata")
            .matches("is matched")
            .count(),
        9
    );
}

#[test]
fn data_access_records_are_read_from_both_forms() {
    for profile in ["data-access.yaml", "data-access.memprofdata"] {
        let rows = &Folder::new().json(&format!("matches @memprof/{profile} --view data"))["data"];
        assert_eq!(
            cells(rows, "symbol count"),
            [
                "hot_table 1000",
                "101010 7",
                "cold_a null",
                "cold_b null",
                "999 null",
                "1001 null"
            ]
        );
        assert_eq!(rows[0]["locations"][0], "table.cpp:12");
    }
}

#[test]
fn runs_add_up_and_conversions_of_one_run_do_not() {
    let folder = Folder::new();
    folder
        .write("a.yaml", profile(CONTEXT))
        .write("b.yaml", profile(CONTEXT))
        .write("c.yaml", profile(&[("g*", 1, 1), ("h", 1, 1)]));
    assert_eq!(
        cells(&folder.json("matches .")["contexts"], "bytes count matched"),
        ["200 2 null", "100 1 null"]
    );
    let both = folder.json("matches @memprof/profile.yaml @memprof/profile.v3.memprofdata");
    assert_eq!(
        both["bytes"],
        folder.json("matches @memprof/profile.yaml")["bytes"]
    );
}

#[test]
fn min_matched_counts_hintable_bytes() {
    let folder = Folder::new();
    folder
        .run("matches @memprof/profile.yaml @memprof/module.ll --min-matched 100")
        .exits(0);
    folder
        .run("matches --demo --min-matched 95")
        .exits(1)
        .says("of the hintable bytes");
    folder
        .run("matches @memprof/profile.yaml --min-matched 50")
        .exits(1)
        .says("needs");
}

#[test]
fn each_context_of_an_allocation_has_a_fate() {
    let report =
        Folder::new().json("matches @memprof/profile.yaml @memprof/module.ll --view allocations");
    let buffer = row(&report["allocations"], "name", "raw_block(unsigned int)");
    let mut fates = cells(&buffer["children"], "fate");
    fates.sort();
    fates.dedup();
    assert_eq!(
        (buffer["hint"].as_str().unwrap(), fates.join(" ").as_str()),
        ("ambiguous", "kept pruned trimmed")
    );
}

#[test]
fn bad_binary_profiles_say_where_and_what() {
    let (folder, mut indexed) = (
        Folder::new(),
        std::fs::read(data("memprof/profile.v3.memprofdata")).unwrap(),
    );
    folder
        .write("cut", &indexed[..indexed.len() - 200])
        .run("matches cut")
        .exits(2)
        .says("cut: at offset");
    let section = u64::from_le_bytes(indexed[40..48].try_into().unwrap()) as usize;
    indexed[section] = 9;
    folder
        .write("new", indexed)
        .run("matches new")
        .exits(2)
        .says("version 9 is unknown");
    let mut raw = std::fs::read(data("memprof/profile.memprofraw")).unwrap();
    folder
        .write("raw", &raw)
        .run("matches raw")
        .exits(2)
        .says("build id 43ab39ac");
    raw[8] = 6;
    folder
        .write("raw", &raw)
        .run("matches raw")
        .exits(2)
        .says("raw: at offset 8: raw MemProf version 6");
    folder
        .write("m.bc", b"BC\xc0\xde\0\0")
        .run("matches m.bc")
        .exits(2)
        .says("m.bc: at offset 6: the bitcode is cut off");
}
