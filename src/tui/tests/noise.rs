//! Tests of what the explorer leaves out, shortens and colours.

use ratatui::style::{Color, Modifier};

use super::support::SmallBuild;
use crate::tui::driver::Explorer;
use crate::tui::theme::ColourDepth;

impl Explorer {
    /// The first cell of the first place where `text` is.
    fn cell_of(&self, text: &str) -> ratatui::buffer::Cell {
        self.buffer()[self.place_of(text)].clone()
    }
}

#[test]
fn one_key_hides_library_code_in_every_pane_and_the_title_says_so() {
    let mut explorer = Explorer::open(&["--demo"], 140, 40);
    explorer
        .keys("5")
        .shows("std::_Rb_tree")
        .keys("2")
        .shows("_Rb_tree<");
    explorer
        .keys(".")
        .shows("library rows hidden")
        .shows("rank_notes")
        .lacks("_Rb_tree<");
    explorer
        .keys("5")
        .shows("library rows hidden")
        .shows("add_note")
        .lacks("std::_Rb_tree");
    explorer
        .keys("6")
        .shows("library code hidden")
        .shows("src/index.h")
        .lacks("/usr/include");
    explorer.keys("v").shows("index.h").lacks("iostream");
    explorer.keys("r2/_Rb_tree\n").shows("0 hits");
    explorer.keys(".").lacks("hidden").shows("_Rb_tree<");
}

#[test]
fn a_library_row_stays_where_it_is_the_way_to_the_project() {
    let build = SmallBuild::new();
    let stacks = "_ZNSt6thread3runEv;_Z6workerv;_ZNSt6vector4growEv 9\n_ZNSt6locale4initEv 1\n";
    std::fs::write(build.path("a.folded"), stacks).unwrap();
    let mut explorer = Explorer::open(&[&build.path("a.folded")], 140, 40);
    explorer
        .keys("6")
        .shows("vector::grow")
        .shows("locale::init");
    explorer.keys(".").shows("thread::run").shows("worker");
    explorer.lacks("vector::grow").lacks("locale::init");
}

#[test]
fn a_link_to_hidden_code_still_arrives() {
    let mut explorer = Explorer::demo();
    explorer
        .keys("2.\x10_M_erase\n")
        .shows("f Function")
        .keys("\n");
    assert!(
        explorer
            .shows("That is library code")
            .selected()
            .1
            .contains("_M_erase")
    );
}

#[test]
fn paths_are_relative_to_the_repository() {
    let build = SmallBuild::new();
    let root = std::fs::canonicalize(build.path("")).unwrap();
    std::fs::create_dir(root.join(".git")).unwrap();
    let frames = format!("{}/src/a.c:2:1:parse\t8\tstatic\n", root.display());
    std::fs::write(root.join("a.su"), frames).unwrap();
    let path = root.join("a.su");
    let path = path.to_str().unwrap();
    Explorer::open(&[path], 200, 40)
        .keys("2")
        .shows("Defined at  src/a.c:2");
    Explorer::open(&[path, "--raw-names"], 200, 40)
        .keys("2")
        .shows("Defined at  /");
}

#[test]
fn paths_are_relative_to_the_project_in_a_build_beside_it() {
    let top = tempfile::tempdir().unwrap();
    let top = top.path().canonicalize().unwrap();
    let (project, build) = (top.join("app"), top.join("build"));
    std::fs::create_dir(&project).unwrap();
    std::fs::create_dir(&build).unwrap();
    let cache = format!("CMAKE_HOME_DIRECTORY:INTERNAL={}\n", project.display());
    std::fs::write(build.join("CMakeCache.txt"), cache).unwrap();
    std::fs::write(build.join("a.su"), "app/./db/a.c:2:1:parse\t8\tstatic\n").unwrap();
    let open = || Explorer::open(&[build.to_str().unwrap()], 200, 40);
    open().keys("2").shows("Defined at  db/a.c:2");
    std::fs::create_dir(project.join("app")).unwrap();
    open().keys("2").shows("Defined at  app/db/a.c:2");
}

#[test]
fn a_minimum_never_looks_exact_for_lack_of_room() {
    for width in (60..=140).step_by(8) {
        for (demo, keys) in [("--demo", "2"), ("--demo", "vv"), ("--demo-baseline", "2")] {
            let screen = Explorer::open(&[demo], width, 24).keys(keys).screen();
            let row = screen.lines().find(|line| line.starts_with("│›")).unwrap();
            let is_marked = row.contains("≥ 4,224") || row.contains("4,224  or more");
            assert!(is_marked || !row.contains("4,224"), "{screen}");
        }
    }
    Explorer::demo().keys("vv").shows("Depth       ≥ 4,224");
}

#[test]
fn a_label_runs_on_into_blank_cells() {
    let screen = Explorer::demo().keys("3").screen();
    let list = screen.split('╰').next().unwrap();
    assert!(
        list.contains("Index::add_note(int, char const*)"),
        "{screen}"
    );
}

#[test]
fn the_details_of_a_timer_list_what_is_within_it() {
    let mut explorer = Explorer::open(&["--demo"], 160, 45);
    explorer
        .keys("6C")
        .shows("Its costliest parts")
        .shows("Backend");
}

#[test]
fn contexts_of_one_function_show_their_callers() {
    Explorer::demo()
        .keys("3")
        .shows("‹archive_note›")
        .shows("‹render›");
}

#[test]
fn opening_a_row_scrolls_its_children_into_view() {
    let mut explorer = Explorer::demo();
    explorer.keys("5/^rank_notes\n\x1bl");
    let outline = &explorer.open_view().outline;
    assert!(
        outline.cursor - outline.scroll <= 2,
        "{}",
        explorer.screen()
    );
}

#[test]
fn a_name_stands_out_from_its_scope_and_source_code_has_colours() {
    let mut explorer = Explorer::open(&["--demo"], 160, 45);
    explorer.keys("2");
    let ink = |text| explorer.cell_of(text).fg;
    assert_eq!(ink("Index::add_note"), ink("(int, char const*)"));
    assert_ne!(ink("Index::add_note"), ink("add_note"));
    explorer.keys("5j");
    let inks = ["void Index", "256]", "word[256]"].map(|text| explorer.cell_of(text).fg);
    assert!(inks[0] != inks[1] && inks[1] != inks[2] && inks[0] != inks[2]);
}

#[test]
fn tiles_have_the_colour_of_their_work_and_differ_from_their_neighbours() {
    let mut explorer = Explorer::open(&["--demo"], 160, 24);
    explorer
        .keys("6v")
        .shows("■ headers ■ parsing ■ templates")
        .lacks("Sourc…");
    let papers = ["▏map", "▏string", "▏vector", "▏Optimizer"].map(|text| explorer.cell_of(text).bg);
    assert!(
        papers.windows(2).all(|pair| pair[0] != pair[1]),
        "{papers:?}"
    );
}

#[test]
fn without_colours_the_selection_and_the_focus_still_show() {
    let mut explorer = Explorer::demo();
    explorer.app.theme.depth = ColourDepth::None;
    for keys in ["", "6v", "2"] {
        let buffer = explorer.keys(keys).shows("┏").buffer();
        let mut colours = buffer.content.iter().flat_map(|cell| [cell.fg, cell.bg]);
        assert!(colours.all(|colour| colour == Color::Reset));
    }
    assert!(
        explorer
            .cell_of("rank_notes")
            .modifier
            .contains(Modifier::REVERSED)
    );
}
