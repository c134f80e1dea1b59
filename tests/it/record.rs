//! Recordings and trials, with a mock compiler.

use std::process::{Command, Stdio};
use std::time::Duration;

use crate::support::{BINARY, Folder, cells, row};

/// A project of two units, whose compiler is `bin/cc`.
fn project() -> Folder {
    let folder = Folder::new();
    let database = r#"[
        {"directory": ".", "file": "a.c", "command": "ccache bin/cc -DFRAME=32 -MD -MF a.d -c a.c -o a.o"},
        {"directory": ".", "file": "b c.c", "arguments": ["bin/cc", "@flags", "-c", "b c.c", "-o", "b.o"]},
        {"directory": ".", "file": "a.c", "command": "touch generated a.c", "output": "generated"}
    ]"#;
    folder
        .write("compile_commands.json", database)
        .write("flags", "'-DFRAME=48' -DTEXT=$(touch${IFS}pwned)")
        .write("all.h", "")
        .write("a.c", "a.c:1:1:alpha\tFRAME\tstatic\n")
        .write("b c.c", "b c.c:1:1:beta\tFRAME\tstatic\n")
        .shell("mkdir bin; install $DATA/record/mock-cc bin/cc");
    folder
}

fn frames(folder: &Folder, arguments: &str) -> Vec<String> {
    cells(
        &folder.json(&format!("frames {arguments}"))["frames"],
        "symbol bytes",
    )
}

/// The sources that were compiled since this was last asked.
fn compiles(folder: &Folder) -> String {
    folder
        .shell("touch compiles; sort compiles; rm compiles")
        .stdout
}

#[test]
fn a_database_is_compiled_with_the_flags_that_its_compiler_takes_and_nothing_else_is_run() {
    let folder = project();
    folder.run("record .").exits(0).says("2 units in .passlens");
    assert_eq!(frames(&folder, ".passlens"), ["beta 48", "alpha 32"]);
    let arguments = folder.read(".passlens/current/a.c/a.c.o");
    assert!(arguments.contains("-ftime-report") && !arguments.contains("-fcallgraph-info"));
    let files = folder.shell("ls").stdout.replace('\n', ",");
    assert_eq!(
        files,
        "a.c,all.h,b c.c,bin,compile_commands.json,compiles,flags,"
    );
}

#[test]
fn a_second_recording_compiles_what_changed_and_keeps_the_first() {
    let folder = project();
    folder.run("record .").exits(0);
    folder
        .run("frames .passlens --previous")
        .exits(2)
        .says("no earlier recording");
    compiles(&folder);
    folder.write("a.c", "a.c:1:1:alpha\t9FRAME\tstatic\n");
    folder
        .run("record .")
        .exits(0)
        .says("of which 1 had changed");
    assert_eq!(compiles(&folder), "a.c\n");
    folder.run("record .").exits(0).says("all up to date");
    assert_eq!(compiles(&folder), "");
    let compared = folder.json("frames .passlens --previous");
    assert_eq!(row(&compared["frames"], "symbol", "alpha")["change"], 900);

    folder.write("flags", "-DFRAME=64").run("record .").exits(0);
    assert_eq!(compiles(&folder), "b c.c\n");
    folder
        .write("all.h", "// edited")
        .run("record . --unit a.c")
        .says("1 unit changed since being recorded");
    assert_eq!(compiles(&folder), "a.c\n");
    folder
        .run("depth .passlens --budget alpha=4K")
        .exits(1)
        .says("does not hold the code that the build makes");
}

#[test]
fn a_unit_that_fails_is_listed_and_fails_every_check() {
    let folder = project();
    folder.write("a.c", "broken");
    let error = "a.c:1:1: error: it is broken";
    folder.run("record . --into rec").exits(1).says(error);
    folder.run("frames rec").exits(0).says(error).prints("beta");
    folder
        .run("frames rec --baseline rec --max-growth 0")
        .exits(1)
        .says("cannot pass");
}

#[test]
fn the_usual_folder_is_read_only_if_it_is_named_and_no_other_folder_is_taken_over() {
    let folder = project();
    folder.run("record .").exits(0);
    folder
        .run("frames .")
        .exits(2)
        .says("`passlens ./.passlens` opens the recording");
    folder.write("a.su", "a.c:1:1:alpha\t8\tstatic\n");
    assert_eq!(frames(&folder, "."), ["alpha 8"]);
    folder
        .run("record . --into bin")
        .exits(2)
        .says("holds other files");
    folder.run("record bin").exits(2).says("record -- make");
}

#[test]
fn a_build_makes_what_it_would_have_and_keeps_its_status() {
    let folder = project();
    let record = |script: &str| {
        let line =
            format!("PATH=$PWD/bin:$PATH; passlens record -- sh -c '{script}' || echo status $?");
        folder.shell(&line)
    };
    record("true").says("no compile was seen");
    record("cc -c a.c -o a.o; exit 7").prints("status 7");
    assert_eq!(folder.read("a.o"), "-c a.c -o a.o\n");
    assert!(!folder.path("a.su").exists());
    folder.run("frames .passlens").says("the build failed");

    record("cp a.c conftest.c; cc -c conftest.c -o conftest.o; cc -c \"b c.c\" -o b.o")
        .says("did not compile 1 unit");
    assert_eq!(
        frames(&folder, ".passlens --sort name"),
        ["alpha 16", "beta 16"]
    );
    record("rm a.o");
    assert_eq!(frames(&folder, ".passlens"), ["beta 16"]);

    // An object that is renamed is not one that was deleted.
    record("cc -c a.c -o a.o.tmp; mv a.o.tmp a.o");
    folder.write("old.o", "");
    record("cc a.o b.o old.o -o app").says("lacks 1 object that the build linked");
    assert_eq!(frames(&folder, ".passlens").len(), 2);
    record("cp a.c made.c; cc -c made.c -o made.o; rm made.c").says("made.c is not there");
}

#[test]
fn an_interrupt_leaves_no_compiler_running_and_the_recording_whole() {
    for build in [
        &["."][..],
        &["--", "sh", "-c", "bin/cc -c a.c -o a.o; true"],
    ] {
        let folder = project();
        folder.run("record .").exits(0);
        folder.write("a.c", "hang");
        let mut command = Command::new(BINARY);
        command
            .arg("record")
            .args(build)
            .current_dir(folder.path(""));
        let mut recorder = command
            .stdin(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        while !folder.path("hanging").exists() {
            assert!(recorder.try_wait().unwrap().is_none());
            std::thread::sleep(Duration::from_millis(5));
        }
        folder.run("record .").exits(2).says("another passlens");
        folder.shell(&format!("kill -INT {}", recorder.id()));
        assert_eq!(recorder.wait().unwrap().code(), None);
        // A process that nobody has collected is listed as a zombie.
        let state = folder
            .shell("cut -d ' ' -f 3 /proc/$(cat hanging)/stat || true")
            .stdout;
        assert!(["", "Z"].contains(&state.trim()), "{state}");
        assert_eq!(frames(&folder, ".passlens"), ["beta 48", "alpha 32"]);
    }
}

#[test]
fn a_trial_is_kept_or_discarded_and_never_mixed_with_an_edit() {
    let folder = project();
    folder.run("record .").exits(0);
    compiles(&folder);
    let tried = folder.json("try --flags=-DFRAME=100 --unit a.c");
    assert_eq!(
        cells(&tried["functions"], "symbol frame change"),
        ["alpha 100 68", "beta 48 0"]
    );
    assert_eq!(tried["flips"], serde_json::json!([]));
    assert_eq!(compiles(&folder), "a.c\n");
    assert_eq!(frames(&folder, ".passlens"), ["beta 48", "alpha 32"]);

    folder.run("try --keep").exits(0);
    assert_eq!(frames(&folder, ".passlens"), ["alpha 100", "beta 48"]);
    folder.run("try --flags=-O1").exits(0);
    folder.run("try --discard").exits(0);
    folder.run("try --keep").exits(2).says("no trial to keep");
    folder
        .run("record .")
        .says("only in the previous recording");
    assert_eq!(frames(&folder, ".passlens"), ["beta 48", "alpha 32"]);

    folder.write("all.h", "// edited");
    folder
        .run("try --flags=-O1")
        .exits(2)
        .says("has changed since it was recorded");
}

#[test]
fn a_recording_of_version_1_opens_whole() {
    let folder = Folder::new();
    assert_eq!(frames(&folder, "@record/version-1"), ["alpha 100"]);
    folder
        .run("frames @record/version-1")
        .says("1 unit recorded without the build's LTO")
        .says("b.c:1:1: error: it is broken");
    let compared = folder.json("frames @record/version-1 --previous");
    assert_eq!(compared["frames"][0]["change"], 68);
}

#[test]
fn a_later_version_and_a_name_that_leads_outside_are_refused() {
    let folder = Folder::new();
    let manifest = "rec/current/passlens-recording.json";
    folder.shell("cp -r $DATA/record/version-1 rec");
    let text = folder.read(manifest);
    folder.write(manifest, text.replace("\"version\": 1", "\"version\": 2"));
    folder
        .run("frames rec")
        .exits(2)
        .says("version 2")
        .prints("alpha");
    folder.write(
        manifest,
        text.replace("\"name\": \"a.c\"", "\"name\": \"../../a.c\""),
    );
    folder
        .run("try rec --flags=-O1")
        .exits(2)
        .says("lies outside");
}
