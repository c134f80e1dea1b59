//! Tests of the source view's marks and keys.

use std::collections::HashSet;

use crossterm::event::Event;

use super::support::SmallBuild;
use crate::tui::driver::Explorer;
use crate::tui::effects::Effect;
use crate::workspace::{FUNCTION, SOURCE};

const ESC: &str = "\x1b";

impl Explorer {
    /// The number of the selected line of the source view.
    pub(super) fn line(&self) -> u32 {
        let outline = &self.open_view().outline;
        let listing = outline.view().listing().expect("this is no source view");
        let row = listing.row(outline.view(), outline.selected().unwrap());
        row.line.number
    }

    /// All tags of the selected line, also those that the margin has no room for.
    pub(super) fn tags(&self) -> String {
        let outline = &self.open_view().outline;
        let column = outline.view().column("marks").unwrap();
        outline
            .view()
            .text(outline.selected().unwrap(), column, false)
    }
}

/// The demo's `query.cpp`, at the definition of `rank_notes`.
fn at_rank_notes() -> Explorer {
    let mut explorer = Explorer::demo();
    explorer.keys("2p");
    explorer
}

#[test]
fn the_source_view_at_two_sizes() {
    for (width, height) in [(80, 24), (160, 45)] {
        let mut explorer = Explorer::open(&["--demo"], width, height);
        insta::with_settings!({snapshot_path => "../snapshots"}, {
            insta::assert_snapshot!(format!("{width}x{height}"), explorer.keys("2p").screen());
        });
    }
}

#[test]
fn a_line_has_the_figures_of_every_pane() {
    let mut explorer = at_rank_notes();
    assert_eq!(explorer.line(), 30);
    assert!(explorer.tags().starts_with("4.1 KiB frame, 405 B code"));
    assert!(explorer.keys("jjjj").tags().contains("262 B inlined"));
    explorer
        .keys("j")
        .shows("capped: cost 490 ≥ 225 · its code has 248 B");
    let tags = explorer.keys("3p").tags();
    assert!(tags.starts_with("1.7 MiB cold, 0 B frame, 212 KiB notcold"));
}

#[test]
fn every_mark_leads_to_its_row_and_back() {
    for demo in ["--demo", "--demo-baseline"] {
        let mut explorer = Explorer::open(&[demo], 80, 24);
        let mut reached = HashSet::new();
        let start = explorer
            .keys("2/rank_notes\npEn")
            .open_view()
            .outline
            .cursor;
        loop {
            let before = explorer.screen();
            reached.insert(explorer.keys("\n").selected().0.title);
            explorer.lacks("no row for that");
            assert_eq!(explorer.keys(ESC).keys("??").screen(), before);
            if explorer.keys("n").open_view().outline.cursor == start {
                break;
            }
        }
        let expected = HashSet::from(["Frames", "Matches", "Inlines", "Timing", "Remarks"]);
        assert_eq!(reached, expected);
    }
}

#[test]
fn a_loop_has_its_verdict_and_leads_to_its_row() {
    let mut explorer = Explorer::demo();
    explorer
        .keys("7/answer_queries\np")
        .shows("call in the loop");
    assert!(explorer.tags().contains("✗ scalar"));
    explorer.keys("/scalar\n\n").shows("[Loops]");
    assert!(explorer.selected().1.contains("answer_queries"));
}

#[test]
fn an_allocation_leads_to_the_graph_too() {
    let mut explorer = Explorer::demo();
    explorer
        .keys("4p/alloc graph\n")
        .shows("1.7 MiB of 1.9 MiB cold");
    explorer.keys("\n").shows("[Allocations]").lacks("no row");
}

#[test]
fn it_takes_every_key_at_any_size() {
    let mut explorer = at_rank_notes();
    for keys in ["jl", "G\t\x04\x1b", "*N", "Eg", "C/e\nn\x1b", "vy", "?\x1b"] {
        for (width, height) in [(200, 60), (20, 6), (1, 1), (0, 0)] {
            explorer.send(vec![Event::Resize(width, height)]).buffer();
            assert_eq!(explorer.keys(keys).selected().0, SOURCE);
        }
    }
}

#[test]
fn keys_step_over_lines_without_marks_and_go_round() {
    let mut explorer = at_rank_notes();
    assert_eq!(explorer.keys("N").line(), 27);
    assert_eq!(explorer.keys("n").line(), 30);
    let first = explorer.keys("gn").line();
    assert_eq!(explorer.keys("Gjn").line(), first);
    assert_eq!(explorer.keys(ESC).selected().0.title, "Frames");
}

#[test]
fn a_search_keeps_every_line_and_starts_at_the_cursor() {
    let mut explorer = at_rank_notes();
    explorer.keys("/capped(\n").shows("std::sort(scores");
    assert_eq!(explorer.line(), 35);
    assert_eq!(explorer.keys("n").line(), 8);
    assert_eq!(explorer.keys(ESC).line(), 8);
    assert_eq!(
        explorer.keys("/49\n").line(),
        27,
        "a cost of 490 comes first"
    );
    explorer.keys(ESC).keys("/cold !notcold\n");
    assert_eq!(explorer.tags(), "500 KiB ↳cold");
}

#[test]
fn a_line_is_of_the_function_around_it_and_a_call_of_its_callee() {
    let mut explorer = at_rank_notes();
    assert_eq!(explorer.keys("jjjjjf").selected().0, FUNCTION);
    explorer.shows("╭ rank_notes(Postings const&) ─");
    explorer.keys(ESC).keys("ljf").shows("╭ capped(int, int) ─");
    assert_eq!(explorer.keys(ESC).keys("p").line(), 8);
    explorer.keys(ESC).keys("hhjjf");
    assert_eq!(explorer.line(), 37);
    explorer.shows("not about one function");
}

#[test]
fn a_row_without_a_line_opens_its_function_or_its_finding() {
    let mut explorer = Explorer::demo();
    assert_eq!(explorer.keys("v/Largest of 40\np").line(), 30);
    assert_eq!(explorer.keys(":timing functions\n/run_query\np").line(), 38);
    explorer.keys(":passes\np").shows("No input says where");
}

#[test]
fn a_line_of_the_details_opens_its_own_place() {
    let mut explorer = Explorer::demo();
    explorer.keys("3\tjjjjp").shows("╭ src/main.cpp ─");
    assert_eq!(explorer.line(), 15);
}

#[test]
fn the_marks_follow_the_settings_of_their_panes() {
    let mut explorer = Explorer::demo();
    let tags = explorer.keys("3L900\np").tags();
    assert!(tags.contains("1.9 MiB notcold") && !tags.contains(" cold"));
}

#[test]
fn hiding_library_code_and_sorting_leave_the_lines_alone() {
    let mut explorer = at_rank_notes();
    let before = explorer.screen();
    explorer.keys(".s").shows("Lines keep their order.");
    assert_eq!(explorer.keys("??").screen(), before);
}

#[test]
fn a_click_selects_a_line_and_one_in_the_margin_unfolds_it() {
    let mut explorer = at_rank_notes();
    assert_eq!(explorer.click_on("std::sort(").line(), 34);
    explorer
        .click_on("4.1 KiB frame")
        .shows("└ rank_notes: 405");
    explorer.click_on("└ rank_notes: 405");
    explorer.click_on("└ rank_notes: 405").shows("[Code]");
}

#[test]
fn a_reload_reads_the_file_again_and_keeps_the_line() {
    let build = SmallBuild::new();
    let mut explorer = build.explore();
    explorer.keys("jp").shows("char buffer[500];");
    build.rebuild(777);
    explorer.keys("r").shows("char buffer[777];");
    assert_eq!((explorer.line(), &*explorer.tags()), (2, "777 B frame"));

    // So does going back to it after a reload.
    explorer.keys("\n");
    build.rebuild(600);
    explorer.keys("r").keys(ESC).shows("char buffer[600];");
    assert_eq!(explorer.selected().0, SOURCE);
}

#[test]
fn the_editor_gets_the_selected_line_and_its_changes_are_shown() {
    let build = SmallBuild::new();
    let mut explorer = build.explore();
    explorer.keys("pjje");
    let path = std::fs::canonicalize(build.path("a.c")).unwrap();
    std::fs::write(&path, "// head\n// edited\n// main\n").unwrap();
    assert_eq!(explorer.app.effects, [Effect::Edit { path, line: 3 }]);
    explorer.app.reread_source();
    assert_eq!(explorer.settle().shows("// edited").line(), 3);
}
