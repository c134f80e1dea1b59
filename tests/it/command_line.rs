use crate::support::{Folder, cells};

#[test]
fn without_a_terminal_the_overview_is_printed() {
    Folder::new()
        .run("--demo")
        .exits(0)
        .prints("contexts matched")
        .prints("time-trace");
}

#[test]
fn wrong_usage_exits_2_and_lists_the_choices() {
    let folder = Folder::new();
    folder.run("frames").exits(2).says("--demo");
    folder
        .run("frames --demo --view nope")
        .exits(2)
        .says("histogram");
    folder
        .run("frames --demo --format llvm")
        .exits(2)
        .says("table, json, csv");
    folder
        .run("frames --demo --sort nope")
        .exits(2)
        .says("bytes");
}

#[test]
fn a_bad_named_file_exits_2_and_loses_nothing_of_the_others() {
    let folder = Folder::new();
    folder.write("notes.txt", "hello\n");
    folder
        .run("frames missing.su")
        .exits(2)
        .says("missing.su: no such file");
    folder
        .run("frames notes.txt @frames/gcc.su")
        .exits(2)
        .says("notes.txt: no compiler output")
        .prints("parse(double)");
    folder
        .run("frames .")
        .exits(2)
        .says("no compiler output recognised");
}

#[test]
fn top_filter_sort_and_raw_names() {
    let folder = Folder::new();
    let rows = |options: &str| {
        cells(
            &folder.json(&format!("frames @frames/clang.su {options}"))["frames"],
            "name bytes",
        )
    };
    assert_eq!(
        rows("--filter parse"),
        ["parse(double) 248", "parse(int) 216"]
    );
    assert_eq!(
        rows("--filter parse --sort bytes:asc --top 1 --raw-names"),
        ["_Z5parsei 216"]
    );
    folder
        .run("frames @frames/clang.su --top 2")
        .prints("16 more rows");
}

#[test]
fn a_subcommands_name_can_still_be_a_folder() {
    let folder = Folder::new();
    folder
        .write("timing/a.su", "a.c:1:1:f\t8\tstatic\n")
        .run("./timing")
        .exits(0)
        .prints("8 bytes in f");
}

#[test]
fn output_files_never_replace_an_input() {
    let folder = Folder::new();
    folder
        .write("a.su", "a.c:1:1:f\t8\tstatic\n")
        .run("frames . -o a.su")
        .exits(2)
        .says("never overwritten");
    assert_eq!(
        folder
            .run("frames a.su -o out.csv --format csv")
            .exits(0)
            .stdout,
        ""
    );
    assert!(folder.read("out.csv").contains("8,f,f,"));
}

#[test]
fn a_closed_pipe_is_a_quiet_success() {
    let folder = Folder::new();
    folder.write(
        "a.su",
        (0..20_000)
            .map(|n| format!("a.c:{n}:1:f{n}\t8\tstatic\n"))
            .collect::<String>(),
    );
    for format in ["table", "json", "csv", "markdown"] {
        let run = folder.shell(&format!(
            "(passlens frames a.su --top 99999 --format {format}; echo status $? >&2) | head -1"
        ));
        assert_eq!(run.stderr, "status 0\n");
    }
}

#[test]
fn search_finds_names_files_and_ids() {
    let folder = Folder::new();
    let best = |query: &str| {
        cells(
            &folder.json(&format!("search {query} --demo"))["hits"],
            "name pane",
        )
        .remove(0)
    };
    assert_eq!(best("rank_notes"), "rank_notes(Postings const&) frames");
    assert_eq!(
        best("_ZL10rank_notes"),
        "rank_notes(Postings const&) frames"
    );
    assert_eq!(best("profile.yaml"), "demo/build/profile.yaml.zst overview");
    for guid_of_main in [
        "0xdb956436e78dd5fa",
        "15822663052811949562",
        "-2624081020897602054",
    ] {
        assert_eq!(best(guid_of_main), "main matches");
    }
}

#[test]
fn text_from_inputs_stays_text() {
    let folder = Folder::new();
    folder.write(
        "a.su",
        "a.c:1:1:=cmd()\t8\tstatic\na.c:2:1:x\u{9b}2J\u{7}\u{202e}\t4\tstatic\n",
    );
    folder
        .run("frames a.su --format csv")
        .prints("8,'=cmd(),'=cmd(),");
    for format in ["table", "json", "csv", "markdown"] {
        assert!(
            !folder
                .run(&format!("frames a.su --format {format}"))
                .stdout
                .contains(['\u{9b}', '\u{7}', '\u{202e}'])
        );
    }
}

#[test]
fn markdown_keeps_names_within_their_cells() {
    let folder = Folder::new();
    folder.write(
        "a.su",
        "a.c:1:1:bool operator|(`x`, <b>@all</b>)\t8\tstatic\n",
    );
    folder
        .run("frames a.su --format markdown")
        .prints("| 8 | `` bool operator\\|(`x`, <b>@all</b>) `` | `a.c:1` |\n");
}

#[test]
fn completions_and_man_pages_know_the_subcommands() {
    let folder = Folder::new();
    folder.shell(
        "passlens completions bash > passlens.bash; bash -n passlens.bash; passlens man pages",
    );
    assert!(folder.read("passlens.bash").contains("--max-growth"));
    assert!(folder.read("pages/passlens-depth.1").contains("budget"));
    folder
        .run("completions zsh")
        .exits(0)
        .prints("#compdef passlens");
    folder
        .run("man")
        .exits(0)
        .prints(".TH passlens 1")
        .prints("Exit status");
}

#[test]
#[ignore = "needs clang 22, gcc and rustc"]
fn printed_flags_fill_the_panes() {
    let rust = "fn main() { println!(\"{}\", std::env::args().count()) }";
    let c = "static int half(int n) { return n / 2; }\nint main(int n, char **v) { volatile char b[99]; b[n] = 1; return half(n); }";
    for (compiler, command, callee, has_timers) in [
        ("clang", "clang-22 -O2 -c a.c", "half", true),
        ("gcc", "gcc -O2 -c a.c", "half", true),
        ("rustc", "rustc -O --emit=obj a.rs", "drop_in_place", false),
    ] {
        let folder = Folder::new();
        folder.write("a.c", c).write("a.rs", rust).shell(&format!(
            "{command} $(passlens flags {compiler}) > build.log 2>&1; rm a.o"
        ));
        folder.run("frames . --strict").exits(0).prints("main");
        folder
            .run("inlines . --view callees")
            .exits(0)
            .prints(callee);
        assert_eq!(
            folder.json("timing .")["total"].is_number(),
            has_timers,
            "{compiler}"
        );
    }
}

#[test]
fn a_new_column_of_csv_comes_after_the_released_ones() {
    let run = Folder::new().run("inlines --demo --format csv --top 1");
    let headings = run.stdout.lines().next().unwrap();
    assert!(
        headings.contains(",cost,threshold,level,lto,"),
        "{headings}"
    );
}

#[test]
fn the_main_help_fits_two_screens() {
    let help = Folder::new().shell("COLUMNS=80 passlens --help").stdout;
    assert!(help.lines().count() <= 2 * 24, "{help}");
    assert!(
        help.lines().all(|line| line.chars().count() <= 80),
        "{help}"
    );
}

#[test]
fn a_subcommands_help_starts_with_its_own_options() {
    for (subcommand, own) in [
        ("depth", "--budget"),
        ("timing", "--clock"),
        ("replay", "--force"),
    ] {
        let help = Folder::new().run(&format!("{subcommand} --help")).stdout;
        let place = |option: &str| help.find(&format!("  {option}")).unwrap();
        assert!(place(own) < place("--format"), "{help}");
        assert!(place(own) < place("--demo"), "{help}");
    }
}
