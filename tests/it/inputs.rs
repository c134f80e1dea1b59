//! Files as people save them, and files that are damaged.

use std::io::Write;

use crate::samples::{self, Sample};
use crate::support::{Folder, Random, cells, data, row};

fn as_people_save_it(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let each_line =
        |write: &dyn Fn(&str) -> String| text.lines().map(write).collect::<String>().into_bytes();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(text.as_bytes()).unwrap();
    vec![
        ("CRLF", each_line(&|line| format!("{line}\r\n"))),
        ("CR", each_line(&|line| format!("{line}\r"))),
        ("no-break spaces", text.replace(' ', "\u{a0}").into_bytes()),
        ("a stray NUL", format!("test output: \0\n{text}").into_bytes()),
        ("BOM", format!("\u{feff}{text}").into_bytes()),
        (
            "UTF-16",
            format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect(),
        ),
        ("colour", each_line(&|line| format!("\x1b[1;32m{line}\x1b[0m\x1b[K\n"))),
        ("timestamps", each_line(&|line| format!("2026-03-04T05:06:07.1234567Z {line}\n"))),
        ("blank lines", each_line(&|line| format!("\n{line}\n"))),
        ("trailing blanks", each_line(&|line| format!("{line}  \n"))),
        ("no final newline", text.trim_end().into()),
        (
            "chatter",
            format!("$ make all\nmake: Entering directory 'build'\n{text}\nmake: Leaving directory 'build'\n$ exit\n")
                .into_bytes(),
        ),
        ("gzip", gzip.finish().unwrap()),
        ("zstd", zstd::encode_all(text.as_bytes(), 1).unwrap()),
    ]
}

#[test]
fn each_sample_is_of_the_format_that_it_stands_for() {
    // An archive is listed as its members.
    for Sample { format, file, .. } in samples::all().filter(|sample| sample.format != "archive") {
        let report = Folder::new()
            .run(&format!("sources @{file} --format json"))
            .json();
        let formats = report["sources"][0]["formats"].as_array().unwrap();
        assert!(formats.contains(&format.into()), "{file}: {formats:?}");
    }
}

#[test]
fn ordinary_variants_give_the_clean_files_rows() {
    let folder = Folder::new();
    for Sample {
        file: sample,
        command,
        ..
    } in samples::text()
    {
        let text = std::fs::read_to_string(data(sample)).unwrap();
        let command = format!("{command} --format json --strict");
        let clean = folder.write("input", &text).run(&command).exits(0).stdout;
        assert!(clean.lines().count() > 5, "{sample}");
        for (variant, bytes) in as_people_save_it(&text) {
            let run = folder.write("input", bytes).run(&command);
            // A replay file goes back to LLVM, which stops at other text: that is worth a warning.
            let warns =
                sample.ends_with(".replay") && ["chatter", "a stray NUL"].contains(&variant);
            assert!(
                run.status == i32::from(warns) && run.stdout == clean,
                "{sample} with {variant}: {}",
                run.stderr
            );
        }
    }
}

#[test]
fn damaged_files_never_panic_and_errors_name_them() {
    let (folder, mut random) = (Folder::new(), Random(7));
    let rounds = std::env::var("PASSLENS_MUTATIONS").map_or(12, |rounds| rounds.parse().unwrap());
    for Sample {
        file: sample,
        command,
        ..
    } in samples::all()
    {
        let mut original = std::fs::read(data(sample)).unwrap();
        if sample.ends_with(".zst") {
            original = zstd::decode_all(&*original).unwrap();
        }
        for round in 0..rounds {
            let mut bytes = original.clone();
            for _ in 0..if round % 4 == 0 {
                0
            } else {
                1 + random.below(8)
            } {
                let (at, length) = (random.below(bytes.len()), random.below(40));
                let end = bytes.len().min(at + length);
                match random.below(5) {
                    0 => bytes[at] = random.below(256) as u8,
                    1 => bytes[at..end.min(at + 8)].fill(0xff),
                    2 => drop(bytes.splice(at..at, *b"18446744073709551615")),
                    3 => drop(bytes.splice(
                        at..at,
                        "é<(\"\n".bytes().skip(random.pick(&[0, 2, 3, 4, 5])),
                    )),
                    _ => drop(bytes.drain(at..end.min(at + bytes.len() / 8))),
                }
            }
            bytes.truncate(if round % 4 == 0 {
                random.below(bytes.len())
            } else {
                usize::MAX
            });
            for command in [&format!("{command} --format json"), "input"] {
                let run = folder.write("input", &bytes).run(command);
                let is_sound = run.status == 0 || (run.status == 2 && run.stderr.contains("input"));
                assert!(
                    is_sound && !run.stderr.contains("panicked"),
                    "{sample}, round {round}: {}",
                    run.stderr
                );
            }
        }
    }
}

#[test]
fn an_empty_file_holds_no_records() {
    let folder = Folder::new();
    assert_eq!(
        folder.write("a.su", "").json("frames a.su --strict")["frames"],
        serde_json::json!([])
    );
}

#[test]
fn a_damaged_record_is_skipped_counted_and_located() {
    let folder = Folder::new();
    folder.write("a.su", "a.c:1:1:f\t8\tstatic\na.c:2:1:g\teight\tstatic\n");
    assert_eq!(
        cells(
            &folder.json("sources a.su")["sources"],
            "path formats records skipped"
        ),
        [r#"a.su ["stack-usage"] 1 1"#]
    );
    folder
        .run("frames a.su")
        .exits(0)
        .says("a.su:2: record skipped");
    folder.run("frames a.su --strict").exits(1);
}

#[test]
fn sections_open_as_several_inputs_even_after_a_paste() {
    let [profile, module] = ["memprof/profile.yaml", "memprof/module.ll"]
        .map(|name| std::fs::read_to_string(data(name)).unwrap());
    let page = format!(
        "; RUN: split-file %s %t\n;--- p.yaml\n{profile};--- notes.txt\nhello\n;--- m.ll\n{module}"
    );
    let folder = Folder::new();
    folder.write(
        "page",
        page.lines()
            .map(|line| format!("{}\n", line.trim_start()))
            .collect::<String>(),
    );
    let run = folder
        .shell("passlens matches - --strict --format llvm --memprof-report-hinted-sizes < page");
    assert_eq!(
        run.stdout,
        std::fs::read_to_string(data("memprof/opt-lines.txt")).unwrap()
    );
}

#[test]
fn loops_pipes_and_foreign_files_in_a_directory_are_listed_and_passed_over() {
    let folder = Folder::new();
    folder
        .write("b/a.su", "a.c:1:1:f\t8\tstatic\n")
        .write("b/config.json", "{}")
        .write("b/mac.o", b"\xcf\xfa\xed\xfe\0\0");
    folder.shell("ln -s .. b/loop; ln -s nowhere b/dangling; mkfifo b/pipe");
    let sources = &folder.json("sources . --strict")["sources"];
    for (path, reason) in [
        ("loop", "loop"),
        ("dangling", "No such file"),
        ("pipe", "not a regular file"),
        ("config.json", "JSON"),
        ("mac.o", "Mach-O"),
    ] {
        assert!(
            row(sources, "path", &format!("./b/{path}"))["message"]
                .as_str()
                .unwrap()
                .contains(reason),
            "{path}"
        );
    }
    assert_eq!(
        cells(&folder.json("frames b/a.su . b")["frames"], "name"),
        ["f"],
        "a file reached twice is read once"
    );
}

#[test]
fn limits_refuse_quickly_under_a_memory_cap() {
    let folder = Folder::new();
    folder.write(
        "bomb.zst",
        zstd::encode_all(&vec![b'a'; 1 << 24][..], 1)
            .unwrap()
            .repeat(256),
    );
    folder
        .shell("ulimit -v 1000000; passlens frames bomb.zst --max-size 32M || test $? = 2")
        .says("--max-size");
    folder
        .shell("ulimit -v 1000000; passlens frames bomb.zst || test $? = 2")
        .says("bomb.zst");
    folder
        .run("timing @timing/trace.json --max-line 100")
        .exits(2)
        .says("trace.json:1: a line is longer");
    folder
        .run("timing @timing/trace.json --max-nesting 2")
        .exits(2)
        .says("--max-nesting");
}

#[test]
fn a_file_that_is_read_in_pieces_keeps_its_order() {
    let line = |index: usize| {
        format!(
            "a.c:1:1:f{index}\t{index}\tstatic\n{}\n",
            " ".repeat(999_983)
        )
    };
    let listed = Folder::new()
        .write("a.su", (0..10).map(line).collect::<String>())
        .json("frames a.su --strict");
    assert_eq!(
        cells(&listed["frames"], "name bytes"),
        (0..10)
            .rev()
            .map(|index| format!("f{index} {index}"))
            .collect::<Vec<_>>()
    );
}

#[test]
fn a_build_without_dumps_is_told_how_to_record() {
    let folder = Folder::new();
    folder.write("build/compile_commands.json", "[]");
    folder.write("app/Cargo.toml", "[package]");
    folder
        .run("frames build")
        .exits(2)
        .says("`passlens record build`");
    folder
        .run("frames app")
        .exits(2)
        .says("record -- cargo build");
}
