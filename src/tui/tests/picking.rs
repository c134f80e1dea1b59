//! Tests of picking the targets of a call, and of saving them.

use super::support::SmallBuild;
use crate::tui::driver::Explorer;

const CALL_GRAPH: &str = r#"graph: { title: "a.c"
node: { title: "task" label: "task\na.c:1:1\n16 bytes (static)" }
node: { title: "big" label: "big\na.c:2:1\n700 bytes (static)" }
node: { title: "small" label: "small\na.c:3:1\n100 bytes (static)" }
edge: { sourcename: "task" targetname: "__indirect_call" }
}
"#;
const SETTINGS: &str = "# The board.\nversion: 1\nroots:\n  task: 1K # from main.c\n";

/// An explorer on the row of `big`, among the targets of `task`.
fn on_big(build: &SmallBuild) -> Explorer {
    std::fs::write(build.path("a.ci"), CALL_GRAPH).unwrap();
    std::fs::write(build.path("passlens.yaml"), SETTINGS).unwrap();
    let arguments = [
        &build.path("a.ci"),
        "--config",
        &build.path("passlens.yaml"),
    ];
    let mut explorer = Explorer::open(&arguments, 140, 40);
    explorer
        .keys("2vvv\n")
        .keys("j")
        .shows("0 of 1 root bounded");
    assert_eq!(explorer.selected().1, "big");
    explorer
}

fn saved(build: &SmallBuild) -> String {
    std::fs::read_to_string(build.path("passlens.yaml")).unwrap()
}

#[test]
fn the_bounds_follow_a_pick_at_once() {
    let build = SmallBuild::new();
    let mut explorer = on_big(&build);
    explorer.keys(" ").shows("1 of 1 root bounded").shows("716");
    explorer.keys("q").shows("have not been saved").keys("n");
    // With no target left, nothing is claimed.
    explorer.keys(" ").shows("0 of 1 root bounded");
    explorer.keys("o").shows("1 of 1 root bounded");
    explorer.keys("u").shows("0 of 1 root bounded");
    assert_eq!(saved(&build), SETTINGS);
}

#[test]
fn saving_keeps_the_comments_and_what_was_added_meanwhile() {
    let build = SmallBuild::new();
    let mut explorer = on_big(&build);
    explorer.keys(" ");
    let edited = format!("{SETTINGS}indirect_calls:\n  task: [small] # by hand\n");
    std::fs::write(build.path("passlens.yaml"), &edited).unwrap();
    explorer.keys("w").shows("Saved to").lacks("to save");
    assert_eq!(saved(&build), edited.replace("small", "small, big"));
    explorer.keys(" w").shows("116");
    assert_eq!(saved(&build), edited);
}

#[test]
fn a_reload_keeps_unsaved_picks_and_does_not_repeat_saved_ones() {
    let build = SmallBuild::new();
    let mut explorer = on_big(&build);
    explorer.keys(" ").keys("r").shows("716").keys("w");
    std::fs::write(build.path("passlens.yaml"), SETTINGS).unwrap();
    explorer.keys("r").shows("0 of 1 root bounded");
    assert_eq!(saved(&build), SETTINGS);
}

#[test]
fn a_file_that_has_become_unreadable_is_left_alone() {
    let build = SmallBuild::new();
    let mut explorer = on_big(&build);
    std::fs::write(build.path("passlens.yaml"), "roots: [").unwrap();
    explorer
        .keys(" w")
        .shows("was left as it is")
        .shows("1 list to save");
    assert_eq!(saved(&build), "roots: [");
}
