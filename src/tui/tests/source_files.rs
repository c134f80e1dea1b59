//! Tests of which file the source view shows, and of what it says when that file is not as it was compiled.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use tempfile::TempDir;

use crate::tui::driver::Explorer;

const THREE_LINES: &str = "int one() {}\nint two() {}\nint three() {}\n";

/// A folder of sources and dumps.
struct Project(TempDir);

impl Project {
    /// Writes the files, all at one time in the past.
    fn with(files: &[(&str, &str)]) -> Self {
        let project = Project(tempfile::tempdir().unwrap());
        for (name, text) in files {
            let path = project.0.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text.replace("$HERE", &project.path(""))).unwrap();
            project.touch(name, 0);
        }
        project
    }

    fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().to_owned()
    }

    /// Dates a file so many seconds after the others.
    fn touch(&self, name: &str, seconds: u64) {
        let time = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000 + seconds);
        let file = File::options().write(true).open(self.path(name)).unwrap();
        file.set_modified(time).unwrap();
    }

    /// The source view of a function's frame, with the whole folder loaded.
    fn source_of(&self, function: &str) -> Explorer {
        source_of(function, &[&self.path("")])
    }
}

fn source_of(function: &str, arguments: &[&str]) -> Explorer {
    let mut explorer = Explorer::open(arguments, 160, 24);
    explorer.keys(&format!("2/{function}\np"));
    explorer
}

#[test]
fn spellings_of_one_file_are_joined() {
    let project = Project::with(&[
        ("src/a.c", THREE_LINES),
        ("build/one.su", "../src/a.c:1:5:one\t11\tstatic\n"),
        ("build/two.su", "$HERE/src/./a.c:2:5:two\t22\tstatic\n"),
        ("build/three.su", "src/a.c:3:5:three\t33\tstatic\n"),
    ]);
    let mut explorer = source_of("two", &[&project.path("build")]);
    explorer.shows("11 B frame").shows("33 B frame");
    explorer.shows("int three() {}").lacks("newer");
}

#[test]
fn files_of_one_name_are_kept_apart() {
    let project = Project::with(&[
        ("net/util.c", "int send_all() {}\n"),
        ("fs/util.c", "int write_all() {}\n"),
        (
            "all.su",
            "net/util.c:1:5:send_all\t11\tstatic\nfs/util.c:1:5:write_all\t22\tstatic\n",
        ),
    ]);
    let mut explorer = project.source_of("write_all");
    explorer.shows("int write_all").lacks("send_all");
    explorer.lacks("Left out");
}

#[test]
fn a_bare_name_means_the_file_beside_its_dump() {
    let project = Project::with(&[
        ("util.c", "int top() {}\n"),
        ("util.su", "util.c:1:5:top\t33\tstatic\n"),
        ("net/util.c", "int send_all() {}\n"),
        ("net/util.su", "util.c:1:5:send_all\t11\tstatic\n"),
        ("fs/util.c", "int write_all() {}\n"),
        ("fs/util.su", "util.c:1:5:write_all\t22\tstatic\n"),
    ]);
    for (function, tags) in [
        ("top", "33 B frame"),
        ("send_all", "11 B frame"),
        ("write_all", "22 B frame"),
    ] {
        let mut explorer = project.source_of(function);
        explorer.shows(&format!("int {function}()")).lacks("▸");
        assert_eq!(explorer.keys("r").tags(), tags);
    }
}

#[test]
fn a_remark_under_a_bare_name_goes_to_the_file_of_its_function() {
    let remark = |function: &str| {
        format!(
            "--- !Passed\nPass: loop-unroll\nName: FullyUnrolled\n\
             DebugLoc: {{ File: util.c, Line: 2, Column: 3 }}\nFunction: {function}\n\
             Args:\n  - String: 'unrolled in {function}'\n...\n"
        )
    };
    let project = Project::with(&[
        ("net/util.c", "int send_all() {\n  for (;;) send();\n}\n"),
        ("net/util.su", "util.c:1:5:send_all\t11\tstatic\n"),
        ("net/util.opt.yaml", &remark("send_all")),
        ("fs/util.c", "int write_all() {\n  for (;;) write();\n}\n"),
        ("fs/util.su", "util.c:1:5:write_all\t22\tstatic\n"),
        ("fs/util.opt.yaml", &remark("write_all")),
    ]);
    let mut explorer = project.source_of("send_all");
    explorer.shows("unrolled in send_all").lacks("write_all");
    explorer
        .keys(":remarks all\n/write_all\np")
        .shows("write();");
    explorer.shows("unrolled in write_all").lacks("send_all");
}

#[test]
fn a_bare_name_in_a_dump_of_several_folders_is_not_guessed() {
    let project = Project::with(&[
        ("util.c", "int top() {}\n"),
        ("all.su", "util.c:1:5:send_all\t11\tstatic\n"),
        ("net/util.c", "int send_all() {}\n"),
        ("net/other.su", "other.c:1:5:other\t8\tstatic\n"),
    ]);
    let mut explorer = project.source_of("send_all");
    explorer.shows("does not say which file").lacks("int top");
}

#[test]
fn missing_files_of_one_name_are_kept_apart_by_their_dumps() {
    let project = Project::with(&[
        ("net/gone.su", "gone.c:1:5:send_all\t11\tstatic\n"),
        ("fs/gone.su", "gone.c:1:5:write_all\t22\tstatic\n"),
    ]);
    assert_eq!(project.source_of("send_all").tags(), "11 B frame");
}

#[test]
fn a_path_of_another_machine_joins_only_with_a_function_in_common() {
    let missed = |path: &str, callee: &str, line: u32| {
        format!(
            "{path}:{line}:5: remark: '{callee}' not inlined into 'one' because too costly to inline \
             (cost=300, threshold=225) [-Rpass-missed=inline]\n"
        )
    };
    let project = Project::with(&[
        ("src/a.c", THREE_LINES),
        ("build/a.su", "a.c:1:5:one\t11\tstatic\n"),
        ("build/here.log", &missed("a.c", "shared", 2)),
        (
            "build/ci.log",
            &(missed("/ci/src/a.c", "shared", 2) + &missed("/ci/src/a.c", "remote", 3)),
        ),
        ("build/vendor.log", &missed("/ci/vendor/a.c", "foreign", 3)),
    ]);
    let root = project.path("src");
    let mut explorer = source_of("one", &[&project.path("build"), "--source-root", &root]);
    explorer.shows("remote").lacks("foreign");
    explorer.shows("in /ci/vendor/a.c, which may be another file");
}

#[test]
fn a_missing_file_is_explained_and_its_marks_are_listed() {
    let frames = "gone.c:7:5:one\t11\tstatic\ngone.c:90:5:two\t22\tstatic\n";
    let mut explorer = Project::with(&[("a.su", frames)]).source_of("two");
    explorer.shows("not found; --source-root").shows("one: 11");
    assert_eq!(explorer.line(), 90);
    assert_eq!(explorer.keys("n\n").selected().1, "one");
}

#[test]
fn a_file_that_is_newer_than_the_build_is_marked() {
    let project = Project::with(&[
        ("a.c", THREE_LINES),
        ("a.su", "a.c:1:5:one\t11\tstatic\n"),
        ("b.su", "b.c:1:5:other\t11\tstatic\n"),
    ]);
    project.source_of("one").lacks("newer");
    project.touch("a.c", 10);
    project.source_of("one").shows("newer than the build");

    // Building another unit does not bring this one up to date.
    project.touch("b.su", 20);
    project.source_of("one").shows("newer than").shows("a.su");
    project.touch("a.su", 20);
    project.source_of("one").lacks("newer");
}

#[test]
fn a_rebuild_that_is_not_loaded_yet_does_not_hide_the_change() {
    let project = Project::with(&[("a.c", THREE_LINES), ("a.su", "a.c:1:5:one\t11\tstatic\n")]);
    let mut explorer = Explorer::open(&[&project.path("")], 160, 24);
    let far_future = 4_000_000_000;
    project.touch("a.c", 10);
    project.touch("a.su", far_future);
    explorer.keys("2p").shows("r reloads");
}

#[test]
fn a_file_that_is_too_short_is_not_the_compiled_one() {
    let project = Project::with(&[("a.c", THREE_LINES), ("a.su", "a.c:9:5:one\t11\tstatic\n")]);
    let mut explorer = project.source_of("one");
    explorer.shows("it has 3 lines, and a mark on line 9");
    assert_eq!((explorer.line(), &*explorer.tags()), (9, "11 B frame"));
}

#[test]
fn source_text_cannot_act_on_the_terminal() {
    let code =
        "\u{feff}// \x1b]0;title\x07\x1b[2J\r\n\tint one() {} // \u{202e}\u{9b}\x08 größe 你好\r\n";
    let project = Project::with(&[("a.c", code), ("a.su", "a.c:2:5:one\t11\tstatic\n")]);
    let mut explorer = project.source_of("one");
    explorer.shows(r"2 │     int one() {} // \u{202e}\u{9b} größe");
    let screen = explorer.screen().replace('\n', "");
    assert!(!screen.contains(char::is_control));
}

#[test]
fn a_file_that_is_no_text_is_explained() {
    let project = Project::with(&[("a.c", "\0\0\0\0"), ("a.su", "a.c:1:5:one\t11\tstatic\n")]);
    project.source_of("one").shows("is not text");
}
