//! Tests of keys and clicks within one load.

use crossterm::event::{Event, KeyCode};
use ratatui::style::Modifier;

use super::support::SmallBuild;
use crate::tui::driver::Explorer;
use crate::tui::effects::Effect;
use crate::tui::keys;
use crate::tui::tasks::TaskKind;
use crate::workspace::numbered_panes;

#[test]
fn every_view_takes_every_key_at_any_size() {
    press_every_key(Explorer::demo());
    press_every_key(Explorer::open(&["--demo-baseline"], 80, 24));
}

fn press_every_key(mut explorer: Explorer) {
    for number in 1..=numbered_panes().len() {
        let views = explorer
            .keys(&number.to_string())
            .open_view()
            .tab
            .pane
            .views()
            .len();
        for _ in 0..views {
            for keys in [
                "jl",
                "G\t\x04\x1b",
                "sS*",
                "Eg",
                "C/e\nn\x1b",
                "?",
                "\x1b",
                "\x10a",
                "\x1b",
                ":o",
                "\x1b.",
                ".",
            ] {
                for (width, height) in [(200, 60), (20, 6), (1, 1), (0, 0), (80, 24)] {
                    explorer.send(vec![Event::Resize(width, height)]).buffer();
                }
                explorer.keys(keys);
            }
            assert_eq!(explorer.open_view().tab.id(), numbered_panes()[number - 1]);
            explorer.keys("v");
        }
    }
}

#[test]
fn the_filter_keeps_ancestors_and_falls_back_to_fuzzy() {
    let mut explorer = Explorer::demo();
    explorer
        .keys("6/OptFunction scan_block\n")
        .shows("▾ ExecuteCompiler")
        .shows("1 hit");
    assert_eq!(explorer.selected().1, "OptFunction scan_block");
    explorer.keys("\x1b");
    assert_eq!(
        explorer.selected().1,
        "OptFunction scan_block",
        "clearing the filter keeps the row"
    );
    explorer
        .keys("2/rnknts\n")
        .shows("1 fuzzy hit")
        .shows("rank_notes");
    explorer.keys("/zzz").shows("No row matches");
}

#[test]
fn the_finder_marks_letters_and_escape_comes_back() {
    let mut explorer = Explorer::demo();
    let before = explorer.keys("2\x04\x04\x04jk").screen();
    explorer.keys("\x10rsrvjrnl");
    let buffer = explorer.buffer();
    let marked = buffer.content[320..400]
        .iter()
        .filter(|cell| cell.modifier.contains(Modifier::UNDERLINED));
    assert_eq!(
        marked.map(|cell| cell.symbol()).collect::<String>(),
        "rsrvjrnl"
    );
    explorer
        .keys("\n")
        .shows("f Function")
        .shows("reserve_journal()");
    assert_eq!(
        explorer.keys("\x1b").screen().replace("Esc back", ""),
        before
    );
}

#[test]
fn findings_are_links() {
    let mut explorer = Explorer::demo();
    assert_eq!(
        explorer.keys("/Largest miss\n\n").selected(),
        (crate::memprof::PANE, "line moved".into())
    );
    assert_eq!(
        explorer.keys("\x1b").selected().0,
        crate::workspace::OVERVIEW
    );
}

#[test]
fn the_page_and_its_links_see_past_a_scope() {
    let mut explorer = Explorer::demo();
    explorer
        .keys("4ljc")
        .shows("scope context")
        .keys("2/run_query\nf/graph nodes\n\n")
        .shows("scope all");
    assert_eq!(
        explorer.selected(),
        (crate::graph::PANE, "run_query → new_block".into())
    );
}

#[test]
fn the_index_sorts_by_each_subject_and_opens_a_page() {
    let mut explorer = Explorer::open(&["--demo"], 140, 40);
    assert_eq!(
        explorer.keys("vv").selected().1,
        "rank_notes(Postings const&)"
    );
    assert_eq!(explorer.click_on("Heap").selected().1, "main");
    explorer.keys("\n").shows("Worst path");
}

#[test]
fn a_context_opens_in_the_graph_and_back_in_matches() {
    let mut explorer = Explorer::demo();
    explorer
        .keys("3j\n")
        .shows("[Diagram]")
        .shows("scope context")
        .shows("Snapshot::render → new_block");
    explorer
        .keys("Ga")
        .shows("scope alloc")
        .keys("m")
        .shows("highlighted")
        .keys("\x1b\x1b")
        .shows("scope context");
    assert_eq!(
        explorer.keys("i/context Snapshot\n\n").selected().0,
        crate::memprof::PANE
    );
    explorer
        .shows("2/10")
        .keys("G\n")
        .shows("not LLVM's")
        .keys("t")
        .shows("postbuild")
        .keys("t")
        .shows("cloned");
}

#[test]
fn quitting_with_unexported_flips_asks_first() {
    let (folder, mut explorer) = (tempfile::tempdir().unwrap(), Explorer::demo());
    explorer
        .keys("5/^main$\nlj ")
        .shows("will")
        .keys("q")
        .shows("Quit anyway?")
        .keys("n");
    assert_eq!(explorer.app.effects, []);
    explorer
        .keys(&format!("x\x15{}/a.replay\n", folder.path().display()))
        .shows("-cgscc-inline-replay=")
        .keys("q");
    assert_eq!(explorer.app.effects, [Effect::Quit]);
}

#[test]
fn timing_narrows_to_a_unit_and_a_function_and_widens_again() {
    let mut explorer = Explorer::demo();
    let whole = explorer.keys("6").screen();
    explorer.keys("vvvv/query\n\n").shows("only query.cpp");
    explorer
        .keys("/OptFunction edit_distance\no")
        .shows("only edit_distance")
        .shows("[Passes]")
        .keys("c")
        .shows("Callers of");
    assert_eq!(
        explorer.keys("w").screen().lines().nth(2),
        whole.lines().nth(2)
    );
}

#[test]
fn the_mouse_switches_selects_and_sorts() {
    let mut explorer = Explorer::demo();
    explorer.click_on("2 Frames").click_on("import_notes");
    assert_eq!(
        explorer.selected(),
        (crate::frames::PANE, "import_notes(Index&, int)".into())
    );
    explorer
        .click_on("Bytes")
        .shows("Bytes▼")
        .click_on("Bytes")
        .shows("Bytes▲")
        .click_on("Histogram")
        .shows("[Histogram]");
}

#[test]
fn thresholds_and_salvage_change_at_once_and_outlast_going_back_and_reloading() {
    let mut explorer = Explorer::demo();
    explorer
        .keys("3")
        .shows("7 of 10")
        .keys("\x10new_block\n3R")
        .shows("(was 7)");
    explorer
        .keys("\x1b")
        .shows("salvage on")
        .keys("r")
        .shows("salvage on");
    explorer
        .keys("L900\n")
        .shows("0 contexts cold")
        .shows("Nothing is cold")
        .keys("Lsoon\n")
        .shows("not a whole number");
}

#[test]
fn a_gap_is_copied_as_its_line_of_settings() {
    let mut explorer = Explorer::open(&["tests/data/frames/logger/logger.ci"], 80, 24);
    explorer.keys("2vvv/recursive\ny");
    let line = "recursion: { walk: TIMES }";
    assert_eq!(explorer.app.effects, [Effect::Copy(line.into())]);
}

#[test]
fn copy_edit_and_export() {
    let folder = tempfile::tempdir().unwrap();
    let (input, source, export) = (
        folder.path().join("a.su"),
        folder.path().join("a.c"),
        folder.path().join("out.csv"),
    );
    std::fs::write(&input, "a.c:7:1:evil\u{9b}2J\t16\tstatic\n").unwrap();
    std::fs::write(&source, "").unwrap();
    let mut explorer = Explorer::open(&[input.to_str().unwrap()], 80, 24);
    explorer.keys("2").shows("evil\\u{9b}2J").keys("ye");
    assert_eq!(
        explorer.app.effects,
        [
            Effect::Copy("evil\\u{9b}2J".into()),
            Effect::Edit {
                path: source,
                line: 7
            }
        ]
    );
    explorer
        .keys(&format!("x\x15{}\n", export.display()))
        .shows("Wrote");
    assert!(
        std::fs::read_to_string(&export)
            .unwrap()
            .starts_with("bytes,symbol,name,")
    );
    explorer
        .keys(&format!("x\x15{}\n", export.display()))
        .shows("Replace it?");
    explorer
        .keys(&format!("\x1bx\x15{}\n", input.display()))
        .shows("never overwritten");
    explorer.keys("3").shows("-fmemory-profile");
}

#[test]
fn no_command_is_hidden_by_a_common_key() {
    let explorer = Explorer::demo();
    for tab in explorer.app.tabs.iter() {
        for view in (0..tab.pane.views().len()).map(|index| tab.pane.view(index)) {
            for (index, command) in view.bindings.iter().enumerate() {
                assert_eq!(
                    keys::action(KeyCode::Char(command.shortcut.key).into(), &view.bindings),
                    Some(keys::Action::Command(index))
                );
            }
        }
    }
}

#[test]
fn details_quote_the_source_found_below_a_root() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    std::fs::write(
        path("a.su"),
        "/on/another/machine/a.c:2:5:parse\t16\tstatic\n",
    )
    .unwrap();
    std::fs::write(path("a.c"), "// above\n\tint parse() {}\n").unwrap();
    Explorer::open(&[&path("a.su"), "--source-root", &path("")], 140, 40)
        .keys("2")
        .shows(">    2     int parse() {}")
        .shows("1 // above");
    assert!(
        !Explorer::open(&[&path("a.su")], 140, 40)
            .keys("2")
            .screen()
            .contains("// above")
    );
    Explorer::open(&["--demo"], 140, 40)
        .keys("4")
        .shows("char[size]");
}

#[test]
fn the_details_show_before_their_source_lines_and_gain_them_later() {
    let build = SmallBuild::new();
    let mut explorer = build.explore();
    explorer.press("j").shows("500 bytes").lacks("char buffer");
    explorer
        .finish(TaskKind::Quote)
        .shows("500 bytes")
        .shows(">    2 char buffer[500];");
}

#[test]
fn the_source_lines_of_a_row_that_was_left_are_not_shown() {
    let build = SmallBuild::new();
    let mut explorer = build.explore();
    explorer.press("j").press("j");
    explorer.finish(TaskKind::Quote).lacks("char buffer");
    explorer.finish(TaskKind::Quote).shows(">    3 // main");
}
