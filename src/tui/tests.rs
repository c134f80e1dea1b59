//! Tests that drive the explorer with keys, and read its screen. Those here compare whole screens with snapshots.

mod browsing;
mod dashboard;
mod exporting;
mod finding;
mod noise;
mod picking;
mod picture;
mod reloading;
mod source;
mod source_files;
mod support;
mod trials;

use super::driver::Explorer;
use crate::workspace::numbered_panes;

#[test]
fn each_pane_at_two_sizes() {
    for (width, height) in [(80, 24), (140, 40)] {
        let mut explorer = Explorer::open(&["--demo"], width, height);
        for (number, pane) in (1..).zip(numbered_panes()) {
            insta::assert_snapshot!(
                format!("{}-{width}x{height}", pane.key),
                explorer.keys(&number.to_string()).screen()
            );
        }
    }
}

#[test]
fn the_timeline_shows_idle_slots_and_the_selected_step() {
    let mut explorer = Explorer::open(&["tests/data/timing/cargo-timing.html"], 80, 24);
    insta::assert_snapshot!("steps-80x24", explorer.keys("6").screen());
    explorer.keys("v").shows("with 0.1 of 2 slots busy");
}

#[test]
fn a_timeline_with_more_slots_than_lines_has_columns_at_any_size() {
    let folder = tempfile::tempdir().unwrap();
    let mut log = "# ninja log v7\n".to_owned();
    for step in 1..=40 {
        log += &format!("0\t{step}00\t0\t{step}.o\t{step}\n");
    }
    std::fs::write(folder.path().join(".ninja_log"), log).unwrap();
    let path = folder.path().to_str().unwrap();
    Explorer::open(&[path], 80, 24)
        .keys("6")
        .shows("██▇")
        .shows("40 job slots");
    for (width, height) in [(1, 1), (5, 12), (30, 6), (300, 120)] {
        let mut explorer = Explorer::open(&[path], width, height);
        assert_eq!(explorer.keys("6").selected().1, "40.o");
        assert!(explorer.screen().lines().count() <= height.into());
    }
}

#[test]
fn the_function_page_joins_the_panes() {
    let mut explorer = Explorer::demo();
    explorer.keys("2/run_query\nf").shows("Worst path");
    insta::assert_snapshot!("function-80x24", explorer.screen());
    let rows = explorer.keys("E").open_view().outline.entries.len();
    let mut reached = std::collections::HashSet::new();
    for _ in 0..rows {
        let page = explorer.screen();
        reached.insert(explorer.keys("\n").selected().0);
        assert_eq!(
            explorer.app.notice, None,
            "a link leads nowhere from:\n{page}"
        );
        assert_eq!(explorer.keys("\x1b").screen(), page);
        explorer.keys("j");
    }
    assert_eq!(reached, numbered_panes().into_iter().skip(1).collect());
}

#[test]
fn a_loop_names_the_call_that_keeps_it_scalar() {
    Explorer::demo()
        .keys("7/answer_queries\n")
        .shows("call in the loop")
        .shows("Not inlined run_query (definition unavailable)");
}

#[test]
fn the_loops_of_libraries_can_be_hidden() {
    let mut explorer = Explorer::demo();
    explorer.shows("1 of 18 vectorized");
    explorer.keys("7").shows("stl_algo.h");
    explorer.keys(".").shows("query.cpp:32").shows(" 1/9 ");
    assert!(!explorer.screen().contains("stl_algo.h"));
}

#[test]
fn a_comparison_follows_settings_and_narrowing() {
    let mut explorer = Explorer::open(&["--demo-baseline"], 80, 24);
    insta::assert_snapshot!("compared-80x24", explorer.keys("2").screen());
    explorer
        .keys("3")
        .shows("✓ → ✗")
        .keys("L900\n")
        .shows("2 changed")
        .shows("Nothing is cold");
    explorer
        .keys("5")
        .keys("lj")
        .shows("✓ → ✗")
        .keys(" ")
        .shows("will be inlined");
    explorer
        .keys("6vvvv/query\n\n")
        .shows("only query.cpp")
        .shows("1 changed")
        .keys("v")
        .shows("▲");
}

#[test]
fn the_flame_chart_is_walked_zoomed_and_searched() {
    let mut explorer = Explorer::open(
        &[concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/tests/data/timing/trace.json"
        )],
        80,
        24,
    );
    insta::assert_snapshot!("flame", explorer.keys("6vjl").screen());
    explorer.keys("h\n").shows("zoomed");
    assert!(!explorer.screen().contains("InstCo"));
    explorer
        .keys("\x1b/Greedy\nk")
        .shows("*Greedy")
        .shows("▶fib")
        .shows("Frontend");
    assert_eq!(explorer.click_on("Frontend").selected().1, "Frontend");
}
