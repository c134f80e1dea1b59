//! The Remarks pane, on the compilers' output for `tests/data/remarks/kernels.c` and on model-written logs.

use serde_json::Value;

use crate::support::{Folder, cells, data, row};

fn loops(folder: &Folder, arguments: &str, keys: &str) -> Vec<String> {
    let report = folder.json(&format!("remarks {arguments} --view loops --strict"));
    cells(&report["loops"], keys)
}

fn text(name: &str) -> String {
    std::fs::read_to_string(data(&format!("remarks/{name}"))).unwrap()
}

const LOOPS_OF_CLANG: [&str; 6] = [
    "kernels.c:11:3 not-vectorized floating-point order",
    "kernels.c:23:3 not-vectorized dependence through memory",
    "kernels.c:29:3 not-vectorized call in the loop",
    "kernels.c:34:3 not-vectorized unknown array bounds",
    "kernels.c:41:3 not-vectorized not worth it",
    "kernels.c:5:3 vectorized width 4, interleaved 2",
];

#[test]
fn a_loop_is_one_row_with_its_reason_in_every_form_of_llvms() {
    for file in ["kernels.opt.yaml", "kernels.opt.bitstream", "clang.log"] {
        let rows = loops(
            &Folder::new(),
            &format!("@remarks/{file}"),
            "location verdict outcome",
        );
        assert_eq!(rows, LOOPS_OF_CLANG, "{file}");
    }
}

#[test]
fn every_remark_is_listed_and_equal_ones_are_counted() {
    let (folder, yaml) = (Folder::new(), text("kernels.opt.yaml"));
    folder.write("a.opt.yaml", &yaml).write("b.opt.yaml", &yaml);
    let report = folder.json("remarks .");
    let rows = report["remarks"].as_array().unwrap();
    let counted: u64 = rows.iter().map(|row| row["count"].as_u64().unwrap()).sum();
    assert_eq!(counted, 2 * yaml.matches("--- !").count() as u64);
    assert_eq!(report["total"], counted);
    let bounds = Value::from(vec![
        row(&report["remarks"], "reason", "CantIdentifyArrayBounds").clone(),
    ]);
    assert_eq!(
        cells(&bounds, "pass kind symbol location count"),
        ["loop-vectorize analysis histogram kernels.c:35:5 2"]
    );
    assert_eq!(
        row(&report["remarks"], "kind", "failure")["pass"],
        "transform-warning"
    );
}

#[test]
fn a_bitstream_gives_every_pane_what_yaml_gives() {
    let folder = Folder::new();
    for (subcommand, key, keys) in [
        (
            "remarks",
            "remarks",
            "pass kind reason symbol location message count",
        ),
        ("inlines --view calls", "calls", "symbol location"),
        ("frames", "frames", "symbol bytes"),
    ] {
        let rows = |file| {
            cells(
                &folder.json(&format!("{subcommand} @remarks/{file}"))[key],
                keys,
            )
        };
        assert!(!rows("kernels.opt.yaml").is_empty());
        assert_eq!(rows("kernels.opt.bitstream"), rows("kernels.opt.yaml"));
    }
}

#[test]
fn an_older_bitstream_takes_its_strings_from_its_object() {
    let folder = Folder::new();
    let report = folder.json("remarks @remarks/old.opt.bitstream");
    assert_eq!(
        cells(&report["remarks"], "symbol pass")[0],
        "next prologepilog"
    );
    folder
        .write(
            "old.opt.bitstream",
            std::fs::read(data("remarks/old.opt.bitstream")).unwrap(),
        )
        .run("remarks old.opt.bitstream")
        .exits(2)
        .says("keep their strings in the Mach-O object");
}

#[test]
fn a_bitstream_that_is_cut_off_says_so() {
    let bytes = std::fs::read(data("remarks/kernels.opt.bitstream")).unwrap();
    Folder::new()
        .write("cut", &bytes[..bytes.len() - 40])
        .run("remarks cut")
        .exits(2)
        .says("cut off or damaged");
}

#[test]
fn a_message_of_several_lines_is_one_remark() {
    let report = Folder::new().json("remarks @remarks/clang.log");
    let rows = report["remarks"].as_array().unwrap();
    let has_line = |row: &&Value| {
        row["message"]
            .as_str()
            .unwrap()
            .contains("\nBackward loop carried")
    };
    assert_eq!(rows.iter().find(has_line).unwrap()["kind"], "analysis");
    let log = text("clang.log");
    assert_eq!(
        report["total"],
        log.matches(": remark:").count() + log.matches("[-Wpass-failed").count()
    );
}

#[test]
fn a_log_beside_its_record_adds_no_loop() {
    let both = "@remarks/kernels.opt.yaml @remarks/clang.log";
    assert_eq!(
        loops(&Folder::new(), both, "location verdict outcome"),
        LOOPS_OF_CLANG
    );
}

#[test]
fn a_log_and_its_record_may_spell_a_path_differently() {
    let folder = Folder::new();
    let log = text("clang.log");
    folder
        .write("a.opt.yaml", text("kernels.opt.yaml"))
        .write("same.log", log.replace("kernels.c:", "/src/kernels.c:"))
        .write("other.log", log.replace("kernels.c:", "/src/kernels2.c:"));
    assert_eq!(loops(&folder, "a.opt.yaml same.log", "outcome").len(), 6);
    assert_eq!(loops(&folder, "a.opt.yaml other.log", "outcome").len(), 12);
}

#[test]
fn a_record_may_say_more_of_a_remark_than_its_log() {
    let folder = Folder::new();
    folder
        .write(
            "a.opt.yaml",
            "--- !Missed\nPass: gvn\nName: LoadClobbered\nDebugLoc: { File: a.c, Line: 4, Column: 9 }\n\
             Function: f\nArgs:\n  - String: load of type i8 not eliminated because it is clobbered by store\n...\n",
        )
        .write(
            "log",
            "a.c:4:9: remark: load of type i8 not eliminated [-Rpass-missed=gvn]\n\
             a.c:5:9: remark: load of type i8 not eliminated [-Rpass-missed=gvn]\n",
        );
    let report = folder.json("remarks .");
    assert_eq!(
        cells(&report["remarks"], "location count"),
        ["a.c:4:9 1", "a.c:5:9 1"]
    );
}

#[test]
fn a_message_of_several_lines_needs_no_position() {
    let folder = Folder::new();
    folder.write(
        "log",
        "a.c:1:1: remark: 5 instructions in function [-Rpass-analysis=asm-printer]\n\
         remark: BasicBlock: \nRET64: 1\n [-Rpass-analysis=asm-printer]\n\
         a last remark: all went well\n",
    );
    assert_eq!(folder.json("remarks log")["total"], 2);
}

#[test]
fn a_reason_may_be_in_another_source_file_than_its_loop() {
    let call = "loop not vectorized: call instruction cannot be vectorized";
    let count = "loop not vectorized: could not determine number of loop iterations";
    let unity_build = format!(
        "b.c:2:5: remark: {call} [-Rpass-analysis=loop-vectorize]\n\
         a.c:7:3: remark: loop not vectorized [-Rpass-missed=loop-vectorize]\n\
         b.c:9:3: remark: {count} [-Rpass-analysis=loop-vectorize]\n\
         b.c:9:3: remark: loop not vectorized [-Rpass-missed=loop-vectorize]\n"
    );
    let link = format!(
        "b.c:2:5: {call}\na.c:7:3: {count}\na.c:7:3: loop not vectorized\n\
         b.c:9:3: {count}\nb.c:9:3: loop not vectorized\n"
    );
    for log in [unity_build, link] {
        let folder = Folder::new();
        folder.write("log", log);
        assert_eq!(
            loops(&folder, "log", "location outcome"),
            ["a.c:7:3 call in the loop", "b.c:9:3 trip count unknown"]
        );
        folder
            .run("remarks log")
            .prints("may be missing or another");
    }
}

#[test]
fn gccs_loops_get_their_functions_from_stack_usage() {
    let folder = Folder::new();
    assert_eq!(
        loops(
            &folder,
            "@remarks/gcc.log @remarks/kernels.su",
            "symbol verdict count outcome"
        ),
        [
            "shift not-vectorized 1 dependence through memory",
            "apply not-vectorized 1 call in the loop",
            "histogram not-vectorized 1 unknown array bounds",
            "divide not-vectorized 1 every vector size failed",
            "scale vectorized 1 16 byte vectors",
            "total vectorized 1 16 byte vectors",
        ]
    );
    assert_eq!(loops(&folder, "@remarks/gcc.log", "symbol"), ["null"; 6]);
}

#[test]
fn the_note_of_a_warning_is_no_remark() {
    let folder = Folder::new();
    folder.write(
        "log",
        "a.c:3:5: optimized: loop vectorized using 16 byte vectors\n\
         b.c:2:1: warning: unused variable 'x' [-Wunused-variable]\n\
         b.c:1:9: note: in expansion of macro 'DECLARE'\n",
    );
    assert_eq!(
        cells(&folder.json("remarks log")["remarks"], "kind pass"),
        ["passed vec"]
    );
}

#[test]
fn a_log_of_one_kind_says_that_loops_may_be_missing() {
    Folder::new()
        .write(
            "good",
            "a.c:3:3: optimized: loop vectorized using 16 byte vectors\n",
        )
        .run("remarks good")
        .prints("scalar loops may be missing");
    Folder::new()
        .write("bad", "a.c:3:3: missed: couldn't vectorize loop\n")
        .run("remarks bad")
        .prints("vectorized loops may be missing");
}

#[test]
fn rustcs_loops_are_read() {
    assert_eq!(
        loops(&Folder::new(), "@remarks/rustc.log", "outcome"),
        [
            "early exit",
            "floating-point order",
            "width 4, interleaved 2"
        ]
    );
}

#[test]
fn an_analysis_stays_with_its_own_compile() {
    let folder = Folder::new();
    folder.write(
        "log",
        "remark: a.c:4:9: loop not vectorized: cannot identify array bounds\n\
         remark: b.c:7:3: loop not vectorized: could not determine number of loop iterations\n\
         remark: b.c:7:3: loop not vectorized\n\
         remark: a.c:3:3: loop not vectorized\n\
         remark: a.c:9:5: loop not vectorized: call instruction cannot be vectorized\n\
         remark: a.c:12:3: vectorized loop (vectorization width: 2, interleaved count: 1)\n",
    );
    assert_eq!(
        loops(&folder, "log", "location count outcome"),
        [
            "a.c:3:3 1 unknown array bounds",
            "a.c:9:5 null call in the loop",
            "b.c:7:3 1 trip count unknown",
            "a.c:12:3 1 width 2, interleaved 1",
        ]
    );
}

#[test]
fn routine_passes_come_last_under_one_heading() {
    let report = Folder::new().json("remarks @remarks/kernels.opt.yaml --view passes");
    let passes = report["passes"].as_array().unwrap();
    assert_eq!(passes[0]["label"], "loop-vectorize");
    let routine = passes.last().unwrap();
    assert_eq!(routine["label"], "Routine remarks");
    assert_eq!(
        row(&routine["children"], "label", "prologepilog")["count"],
        6
    );
}

#[test]
fn samples_rank_loops_and_hotness_goes_before_them() {
    let folder = Folder::new();
    folder
        .write(
            "cpu.folded",
            "main;scale 30\nmain;histogram;tally_[i] 50\nmain;app`histogram+0x1c 5\nmain 9\n",
        )
        .write("a.opt.yaml", text("kernels.opt.yaml"));
    assert_eq!(
        loops(&folder, ".", "symbol samples")[..3],
        ["histogram 55", "scale 30", "total 0"]
    );

    let hot = text("kernels.opt.yaml").replace(
        "Function:        divide\n",
        "Function: divide\nHotness: 7\n",
    );
    folder.write("a.opt.yaml", hot);
    assert_eq!(loops(&folder, ".", "symbol hotness")[0], "divide 7");
}

#[test]
fn a_profile_of_another_program_ranks_nothing() {
    let folder = Folder::new();
    folder.write("cpu.folded", "cc1;parse 30\n");
    let report = folder.json("remarks cpu.folded @remarks/kernels.opt.yaml");
    assert_eq!(report["ranked_by"], Value::Null);
    assert_eq!(report["remarks"][0]["samples"], Value::Null);
}

#[test]
fn a_lost_loop_comes_first_and_fails_the_gate() {
    let folder = Folder::new();
    let worse = "@remarks/kernels.opt.yaml --baseline @remarks/before.opt.yaml";
    assert_eq!(
        loops(&folder, worse, "symbol lost status")[0],
        "shift 1 changed"
    );
    folder
        .run(&format!("remarks {worse} --keep-vectorized"))
        .exits(1)
        .says("kernels.c:23:3 in shift is no longer vectorized: dependence through memory");
    folder
        .run("remarks @remarks/before.opt.yaml --baseline @remarks/kernels.opt.yaml --keep-vectorized")
        .exits(0);
    folder
        .run("remarks @remarks/before.opt.yaml --keep-vectorized")
        .exits(2)
        .says("needs an earlier build");
}

#[test]
fn a_log_and_a_record_are_not_compared_by_guessing() {
    let run = Folder::new()
        .run("remarks @remarks/clang.log --baseline @remarks/kernels.opt.yaml --keep-vectorized")
        .exits(1)
        .says("only one build names its loops' functions");
    assert!(!run.stdout.contains("lost"), "{}", run.stdout);
}

#[test]
fn a_low_level_of_optimization_is_not_blamed_on_the_loop() {
    let folder = Folder::new();
    folder.write(
        "log",
        "a.c:5:3: remark: loop not vectorized: only vectorizing loops that explicitly request it \
           [-Rpass-missed=loop-vectorize]\n\
         b.c:5:23: missed: couldn't vectorize loop\n\
         b.c:6:17: missed: not vectorized: no vectype for stmt: _4 = *_3;\n",
    );
    assert_eq!(
        loops(&folder, "log", "count outcome"),
        ["1 vectorizer is off", "1 every vector size failed"]
    );
}

#[test]
fn the_gate_follows_moved_lines_and_never_passes_on_silence() {
    let vectorized =
        |line: u32| format!("a.c:{line}:3: optimized: loop vectorized using 16 byte vectors\n");
    let missed = |line: u32| format!("a.c:{line}:3: missed: couldn't vectorize loop\n");
    let inlined = "a.c:1:1: optimized:  Inlining f/1 into g/2.\n".to_owned();
    for (before, now, status) in [
        (vectorized(3) + &missed(9), vectorized(9) + &missed(15), 0),
        (vectorized(3) + &missed(9), missed(9), 0),
        (vectorized(3) + &missed(9), missed(5) + &missed(11), 1),
        // Either a scalar loop was added, or a vectorized one in front of one that is lost.
        (vectorized(3), vectorized(3) + &missed(4), 1),
        (missed(3), missed(3) + &missed(4), 0),
        // A log of successes alone does not show whether the loop is gone or scalar.
        (vectorized(3) + &vectorized(9), vectorized(3), 1),
        (vectorized(3), inlined.clone(), 1),
        (vectorized(3), String::new(), 1),
        (inlined, missed(3), 1),
    ] {
        let folder = Folder::new();
        folder.write("before", &before).write("now", &now);
        let run = folder.run("remarks now --baseline before --keep-vectorized");
        assert_eq!(run.status, status, "{before}→\n{now}{}", run.stderr);
    }
}

#[test]
fn the_gate_knows_that_rustc_prints_equal_notes_once() {
    let before = "note: /rustc/59807616/library/core/src/slice/iter/macros.rs:180:28 loop-vectorize (success): \
                  vectorized loop (vectorization width: 4, interleaved count: 2)\n";
    let reason = "note: src/lib.rs:21:70 loop-vectorize (analysis): loop not vectorized: \
                  cannot prove it is safe to reorder floating-point operations\n";
    let folder = Folder::new();
    folder
        .write("before", before)
        .write("now", format!("{before}{reason}"));
    folder
        .run("remarks now --baseline before --keep-vectorized")
        .exits(1)
        .says("lib.rs:21:70 is scalar, and may be one that the baseline vectorized");
}

#[test]
fn the_remainder_of_a_vectorized_loop_is_no_loop_of_its_own_at_the_link() {
    let again = |place: &str| {
        format!(
            "a.c:{place}: remark: loop not vectorized: vectorization and interleaving are explicitly disabled, \
             or the loop has already been vectorized [-Rpass-analysis=loop-vectorize]\n"
        )
    };
    let first = "a.c:10:3: remark: vectorized loop (vectorization width: 4, interleaved count: 2) \
                 [-Rpass=loop-vectorize]\n";
    let folder = Folder::new();
    folder.write("log", [first, &again("10:13"), &again("20:3")].concat());
    assert_eq!(
        loops(&folder, "log", "location verdict"),
        ["a.c:20:3 not-vectorized", "a.c:10:3 vectorized"]
    );
}

/// A large file is read in runs if it is plain, and else whole.
#[test]
fn a_large_file_gives_the_same_whether_it_is_plain_or_not() {
    let yaml = text("kernels.opt.yaml");
    let copies = (9 << 20) / yaml.len() + 1;
    let large = yaml.repeat(copies);
    let folder = Folder::new();
    folder
        .write("plain", &large)
        .write("late-crlf", large.clone() + &yaml.replace('\n', "\r\n"))
        .write("late-log", large.clone() + "a.c:3:5:parse\t48\tstatic\n")
        .write(
            "cut",
            large.clone() + "--- !Missed\nPass: gvn\nDebugLoc: { File",
        );
    let count = |file: &str| {
        let report = folder.json(&format!("remarks {file}"));
        let counts = report["remarks"].as_array().unwrap().iter();
        counts
            .map(|remark| remark["count"].as_u64().unwrap() as usize)
            .sum::<usize>()
    };
    let per_copy = yaml.matches("--- !").count();
    assert_eq!(count("plain"), copies * per_copy);
    assert_eq!(count("late-crlf"), (copies + 1) * per_copy);
    folder.run("frames late-log --filter parse").prints("48");
    let line = large.lines().count() + 1;
    folder
        .run("remarks cut --strict")
        .exits(1)
        .says(&format!("cut:{line}:"));
}

#[test]
fn a_functions_page_has_its_loops_and_remarks() {
    let page = Folder::new().json("function histogram @remarks/kernels.opt.yaml");
    assert_eq!(cells(&page["loops"], "outcome"), ["unknown array bounds"]);
    let reason = row(&page["remarks"], "reason", "CantIdentifyArrayBounds");
    assert_eq!(reason["location"], "kernels.c:35:5");
}

#[test]
fn other_subcommands_do_not_parse_the_other_passes() {
    let folder = Folder::new();
    let damaged = "--- !Missed\nPass: gvn\nName: LoadClobbered\nDebugLoc: { File\n";
    folder.write("a.opt.yaml", text("kernels.opt.yaml") + damaged);
    for subcommand in ["inlines", "frames", "functions"] {
        folder
            .run(&format!("{subcommand} a.opt.yaml --strict"))
            .exits(0);
    }
    folder
        .run("remarks a.opt.yaml --strict")
        .exits(1)
        .says("cut off or damaged");
}

/// Model-written after rustc's records: a loop over a slice for each reason, and a vectorized one for an empty reason.
fn rust_loops(reasons: &[(&str, u32)]) -> String {
    let record = |kind: &str, place: &str, message: &str| {
        format!(
            "--- !{kind}\nPass: loop-vectorize\nName: N\nDebugLoc: {{ File: {place}, Column: 9 }}\n\
            Function: stats\nArgs:\n  - String: '{message}'\n...\n"
        )
    };
    let shared = "library/core/src/slice/iter/macros.rs, Line: 180";
    let mut text = String::new();
    for &(reason, line) in reasons {
        if reason.is_empty() {
            text += &record("Passed", shared, "vectorized loop (vectorization width: 4)");
            continue;
        }
        let own = format!("src/main.rs, Line: {line}");
        let place = if line > 0 { &own } else { shared };
        text += &record("Analysis", place, &format!("loop not vectorized: {reason}"));
        text += &record("Missed", shared, "loop not vectorized");
    }
    text
}

#[test]
fn rusts_loops_at_one_line_of_its_library_stay_apart_and_a_lost_one_has_its_own_reason() {
    let floats = (
        "cannot prove it is safe to reorder floating-point operations",
        38,
    );
    let carried = (
        "value that could not be identified as reduction is used outside the loop",
        0,
    );
    let folder = Folder::new();
    folder
        .write("old.yaml", rust_loops(&[floats, ("", 0)]))
        .write("new.yaml", rust_loops(&[carried, floats]))
        .write("twins.yaml", rust_loops(&[floats, floats]));
    assert_eq!(
        loops(&folder, "old.yaml", "verdict outcome"),
        ["not-vectorized floating-point order", "vectorized width 4"]
    );
    assert!(!loops(&folder, "old.yaml", "advice")[0].contains("pragma"));
    folder.run("remarks old.yaml").prints("main.rs:38");
    folder
        .run("remarks new.yaml --baseline old.yaml --keep-vectorized")
        .exits(1)
        .says("is no longer vectorized: value carried along");
    folder
        .run("remarks twins.yaml --baseline old.yaml --keep-vectorized")
        .exits(1);
}
