//! Trying flags and flips from the explorer.

use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::record::{Options, record_database};
use crate::task::Task;
use crate::tui::driver::Explorer;
use crate::tui::tasks::TaskKind;

/// A recording of one unit, in `rec`.
struct Recorded(TempDir);

impl Recorded {
    /// `prepare` is a script that makes the sources, with `$DATA` naming the fixtures.
    fn new(prepare: &str, command: &str) -> Self {
        let recorded = Recorded(tempfile::tempdir().unwrap());
        let folder = recorded.0.path();
        let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/record");
        let mut shell = Command::new("sh");
        shell
            .args(["-ec", prepare])
            .env("DATA", data)
            .current_dir(folder);
        assert!(shell.status().unwrap().success());
        let database = format!(r#"[{{"directory": ".", "file": "", "command": "{command}"}}]"#);
        std::fs::write(folder.join("compile_commands.json"), database).unwrap();
        record_database(
            folder,
            &folder.join("rec"),
            &Options::default(),
            &Task::default(),
        )
        .unwrap();
        recorded
    }

    fn with_mock() -> Self {
        let prepare = r"install $DATA/mock-cc cc; printf 'a.c:1:1:alpha\tFRAME\tstatic\n' > a.c";
        Recorded::new(prepare, "./cc -c a.c")
    }

    fn explore(&self) -> Explorer {
        Explorer::open(&[self.0.path().join("rec").to_str().unwrap()], 120, 30)
    }

    fn compiles(&self) -> usize {
        let log = std::fs::read_to_string(self.0.path().join("compiles"));
        log.unwrap().lines().count()
    }
}

#[test]
fn a_command_is_shown_before_it_first_runs() {
    let recorded = Recorded::with_mock();
    let mut explorer = recorded.explore();
    explorer.keys("2F").shows("Flags to try on a.c:");
    explorer
        .keys("-DFRAME=80\n")
        .shows("The trial runs 1 command")
        .shows("-DFRAME=80");
    explorer.keys("\n").shows("Nothing was run.");
    assert_eq!(recorded.compiles(), 1);

    explorer
        .keys("F-DFRAME=80\ny")
        .shows("16 → 80")
        .shows("K keeps the trial");
    explorer.keys("F").shows("a.c: -DFRAME=80");
    explorer.keys("0\n").shows("16 → 800");
    assert_eq!(recorded.compiles(), 3);
    explorer.keys("X").shows("Discarded").lacks("800");
    explorer.keys("X").shows("No trial is open");

    explorer.keys("F-DFRAME=72\n");
    explorer.keys("K").shows("Kept").lacks("→");
    recorded.explore().keys("2").shows("72");
}

#[test]
fn a_trial_that_is_stopped_leaves_the_screen_as_it_was() {
    let recorded = Recorded::with_mock();
    let mut explorer = recorded.explore();
    explorer.keys("2F-DFRAME=80\n").press("y").shows("Trying…");
    assert!(explorer.app.tasks.is_running(TaskKind::Trial));
    explorer.keys("\x07").shows("Stopped.").lacks("→");
    explorer.app.stop_compilers();
}

#[test]
fn only_a_recording_can_be_tried() {
    Explorer::demo()
        .keys("T")
        .shows("`passlens record` makes one");
    Recorded::with_mock()
        .explore()
        .keys("T")
        .shows("Nothing is flipped");
}

#[test]
#[ignore = "needs clang 22"]
fn a_flip_is_tried_with_one_key() {
    let recorded = Recorded::new(
        "cp -r $DATA/tally/* .",
        "clang++-22 -O2 -Iinclude -c src/tally.cpp",
    );
    let mut explorer = recorded.explore();
    explorer.keys("5/weigh\n").shows("weigh");
    while !explorer.selected().1.contains("weigh")
        || explorer.open_view().outline.selected_path().len() < 2
    {
        explorer.keys("n");
    }
    explorer
        .keys(" Ty")
        .shows("The flip was obeyed. The code grew by");
    explorer.keys(":replay\n").shows("Obeyed").shows("yes");
    explorer.keys(" T").shows("nothing to try");
    explorer.keys("X2").lacks("keep");
}
