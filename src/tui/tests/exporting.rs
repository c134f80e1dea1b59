//! Tests of an export that runs beside keys.

use std::path::Path;

use super::support::SmallBuild;
use crate::tui::driver::Explorer;
use crate::tui::effects::Effect;
use crate::tui::tasks::TaskKind;

fn start_export(explorer: &mut Explorer, path: &str) {
    explorer.press(&format!("x\x15{path}\n"));
    // This task checks the path.
    explorer.finish(TaskKind::Key);
}

#[test]
fn quitting_waits_for_an_export() {
    let build = SmallBuild::new();
    let mut explorer = build.explore();
    start_export(&mut explorer, &build.path("out.csv"));
    assert_eq!(explorer.press("j").selected().1, "parse_body");
    assert_eq!(explorer.press("q").app.effects, []);
    assert_eq!(
        explorer.finish(TaskKind::Export).app.effects,
        [Effect::Quit]
    );
    assert!(Path::new(&build.path("out.csv")).exists());
}

#[test]
fn a_failed_export_keeps_the_explorer_open_to_say_so() {
    let build = SmallBuild::new();
    let mut explorer = build.explore();
    start_export(&mut explorer, &build.path("missing/out.csv"));
    explorer
        .press("q")
        .finish(TaskKind::Export)
        .shows("cannot write");
    assert_eq!(explorer.app.effects, []);
}

#[test]
fn escape_stops_a_reload_but_not_an_export() {
    let build = SmallBuild::new();
    let mut explorer = build.explore();
    start_export(&mut explorer, &build.path("out.csv"));
    explorer.press("r\x1b").shows("Stopped.");
    explorer.settle().shows("Wrote");
}
