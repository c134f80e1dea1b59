//! Tests of a reload that runs beside keys. Each delivers the results of tasks in an order of its own choosing.

use std::sync::Arc;

use super::support::SmallBuild;
use crate::tui::driver::Explorer;
use crate::tui::tasks::TaskKind;

const STOP: &str = "\x07";

#[test]
fn keys_work_on_the_old_build_during_a_reload() {
    let build = SmallBuild::new();
    let mut explorer = build.explore();
    build.rebuild(777);
    explorer.press("rj").shows("500 bytes");
    explorer.settle().shows("Reloaded.").shows("777 bytes");
    assert_eq!(explorer.selected().1, "parse_body");
}

#[test]
fn a_key_typed_during_the_switch_acts_on_the_new_build() {
    let build = SmallBuild::new();
    let mut explorer = build.explore();
    build.rebuild(777);
    explorer.press("r").finish(TaskKind::Load).press("j");
    assert_eq!(explorer.selected().1, "parse_head");
    explorer.finish(TaskKind::Switch).shows("777 bytes");
}

#[test]
fn a_setting_changed_during_a_reload_is_carried_over() {
    let mut explorer = Explorer::demo();
    explorer.keys("3").lacks("salvage on");
    // The load ends first, and its result must wait for the key's.
    explorer.press("rR").finish(TaskKind::Load);
    explorer.finish(TaskKind::Key).shows("salvage on");
    explorer.settle().shows("Reloaded.").shows("salvage on");
}

#[test]
fn stopping_a_reload_at_any_stage_leaves_the_old_build_whole() {
    let stages: [fn(&mut Explorer) -> &mut Explorer; 3] = [
        |loading| loading.press("r"),
        |switching| switching.press("r").finish(TaskKind::Load),
        |behind_a_key| behind_a_key.press("rs").finish(TaskKind::Load),
    ];
    for reach_stage in stages {
        let build = SmallBuild::new();
        let mut explorer = build.explore();
        let before = explorer.keys("j").screen();
        build.rebuild(777);
        reach_stage(&mut explorer).keys(STOP).shows("Stopped.");
        // Opening and closing the help clears the message.
        assert_eq!(explorer.keys("??").screen(), before);
        explorer.keys("r").shows("777 bytes");
    }
}

#[test]
fn a_reload_reports_a_command_that_no_longer_applies() {
    let folder = tempfile::tempdir().unwrap();
    let trace = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/timing/trace.json");
    for name in ["kept.json", "deleted.json"] {
        std::fs::copy(trace, folder.path().join(name)).unwrap();
    }
    let mut explorer = Explorer::open(&[folder.path().to_str().unwrap()], 140, 40);
    explorer.keys("6").click_on(" Units ");
    explorer.keys("/deleted\n\n").shows("only deleted.json");
    std::fs::remove_file(folder.path().join("deleted.json")).unwrap();

    // A key that was typed before the message must not clear it.
    explorer.press("r").finish(TaskKind::Load).press("j");
    explorer
        .settle()
        .shows("Not carried over")
        .lacks("only deleted.json");
    explorer.keys("j").lacks("Not carried over");
}

#[test]
fn a_reload_lets_go_of_the_old_build_and_escape_still_leads_back() {
    let mut explorer = Explorer::demo();
    let row = explorer.keys("3R4ljc6v2jjj").selected();
    let left_view = Arc::downgrade(explorer.open_view().outline.view());
    explorer.keys("f").shows("f Function");
    let open_view = Arc::downgrade(explorer.open_view().outline.view());
    let workspace = explorer.app.workspace.as_ref().unwrap();
    let loaded = workspace.panes().iter().map(|named| &named.pane);
    let shown = explorer.app.tabs.iter().map(|tab| &tab.pane);
    let panes: Vec<_> = loaded.chain(shown).map(Arc::downgrade).collect();
    let workspace = Arc::downgrade(workspace);

    explorer.keys("r").shows("Reloaded.");
    assert_eq!(workspace.strong_count(), 0);
    assert_eq!(left_view.strong_count(), 0);
    assert_eq!(open_view.strong_count(), 0);
    assert!(panes.iter().all(|pane| pane.strong_count() == 0));
    assert_eq!(explorer.keys("\x1b").selected(), row);
}

#[test]
fn stopping_the_way_back_keeps_it() {
    let build = SmallBuild::new();
    let mut explorer = build.explore();
    let row = explorer.keys("j").selected();
    explorer
        .keys("fr")
        .press("\x1b")
        .keys(STOP)
        .shows("f Function");
    assert_eq!(explorer.keys("\x1b").selected(), row);
}

#[test]
fn source_lines_read_before_a_reload_are_not_shown_after_it() {
    let build = SmallBuild::new();
    let mut explorer = build.explore();
    let old_quote = explorer.press("j").result_of(TaskKind::Quote);
    build.rebuild(777);
    explorer
        .press("r")
        .finish(TaskKind::Load)
        .finish(TaskKind::Switch);
    explorer.app.receive(old_quote);
    explorer
        .settle()
        .shows("char buffer[777]")
        .lacks("char buffer[500]");
}

#[test]
fn a_prompt_that_is_open_during_a_reload_acts_on_the_new_build() {
    let mut explorer = Explorer::demo();
    explorer.keys("3").press("rL9").settle();
    explorer.keys("00\n").shows("Nothing is cold");
}

#[test]
fn the_finder_holds_no_hit_of_the_old_build() {
    let build = SmallBuild::new();
    let mut explorer = build.explore();
    build.rebuild(777);
    explorer
        .press("r\x10parse_body")
        .finish(TaskKind::Key)
        .finish(TaskKind::Preview)
        .shows("500");
    explorer
        .finish(TaskKind::Load)
        .finish(TaskKind::Switch)
        .lacks("500");
    explorer.keys("\n").shows("parse_body").lacks("500");
}

#[test]
fn stopping_when_nothing_runs_loses_no_key() {
    let build = SmallBuild::new();
    let mut explorer = build.explore();
    assert_eq!(
        explorer.keys(&format!("j{STOP}")).selected().1,
        "parse_body"
    );
}
