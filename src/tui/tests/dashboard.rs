//! Tests of the dashboard.

use super::support::SmallBuild;
use crate::tui::driver::Explorer;
use crate::workspace::{OVERVIEW, numbered_panes};

#[test]
fn every_loaded_pane_has_a_card_with_a_row_on_a_small_screen() {
    let mut explorer = Explorer::demo();
    for (number, pane) in (1..).zip(numbered_panes()).skip(1) {
        explorer.shows(&format!("╭ {number} {} ─", pane.title));
    }
    explorer
        .shows("≥ 4,528 bytes of stack")
        .shows("rank_notes")
        .shows("87.1% of bytes matched");
    explorer.shows("src/query.cpp").shows("Loaded 10 files");
    SmallBuild::new()
        .explore()
        .keys("1")
        .shows("╭›2 Frames")
        .lacks("3 Matches ─")
        .lacks("problem");
}

#[test]
fn every_line_in_sight_is_a_link_that_leads_to_its_row() {
    for demo in ["--demo", "--demo-baseline"] {
        let mut explorer = Explorer::open(&[demo], 160, 45);
        let mut reached = std::collections::HashSet::new();
        for card in 0..=numbered_panes().len() {
            for line in 0..14 {
                explorer.keys(&format!("g{}{}\n", "l".repeat(card), "j".repeat(line)));
                assert_eq!(explorer.app.notice, None, "line {line} of card {card}");
                reached.insert(explorer.open_view().tab.id());
                explorer.keys("\x1b").shows("[Dashboard]");
            }
        }
        assert_eq!(reached, numbered_panes().into_iter().collect());
    }
}

#[test]
fn the_arrows_and_the_mouse_walk_the_cards() {
    let mut explorer = Explorer::demo();
    assert_eq!(
        explorer.keys("lj").selected().1,
        "rank_notes(Postings const&)"
    );
    assert!(
        explorer.keys("jj").selected().1.starts_with("Graph"),
        "the card below"
    );
    assert!(explorer.keys("h").selected().1.starts_with("Matches"));
    assert_eq!(explorer.click_on("import_notes").selected().0, OVERVIEW);
    explorer.keys("f").shows("Worst path").keys("\x1b");
    let opened = explorer.click_on("import_notes").selected();
    assert_eq!(
        opened,
        (crate::frames::PANE, "import_notes(Index&, int)".into())
    );
}

#[test]
fn problems_come_first_and_those_that_do_not_fit_are_counted() {
    let build = SmallBuild::new();
    for number in 0..30 {
        let frames = format!("b.c:1:1:f{number}\t8\tstatic\nb.c:2:1:g{number}\tmany\tstatic\n");
        std::fs::write(build.path(&format!("b{number}.su")), frames).unwrap();
    }
    let screen = Explorer::open(&[&build.path("")], 80, 24).screen();
    assert!(
        screen.lines().nth(2).unwrap().contains("30 problems"),
        "{screen}"
    );
    let listed = screen.lines().filter(|line| line.contains(".su:2")).count();
    assert!(
        screen.contains(&format!("and {} more", 30 - listed)),
        "{screen}"
    );
}

#[test]
fn against_a_baseline_a_card_shows_before_and_after() {
    let mut explorer = Explorer::open(&["--demo-baseline"], 80, 24);
    explorer
        .shows("95.7% → 87.1%")
        .shows("+3,072")
        .shows("✓ → ✗");
    let mut explorer = Explorer::open(&["--demo-baseline"], 160, 45);
    explorer
        .shows("was 95.7% -8.6 points")
        .shows("before 95.7%")
        .shows("after  87.1%");
    // The difference of two minima is not known.
    explorer.shows("was ≥ 1,936  ");
}

#[test]
fn cards_and_findings_prefer_the_code_of_the_project() {
    let build = SmallBuild::new();
    let library = "/usr/include/c++/12/regex:9:1:_ZNSt5regex7compileEv\t9000\tstatic\n";
    std::fs::write(build.path("b.su"), library).unwrap();
    let mut explorer = Explorer::open(&[&build.path("")], 140, 40);
    explorer
        .shows("without library code")
        .shows("9,000 bytes in std::regex::compile");
    explorer.shows("Largest frame of the project: 900 bytes in parse_head");
    assert_eq!(explorer.keys("j").selected().1, "parse_head");
    Explorer::demo()
        .keys("v")
        .shows("38 of 39 call sites matched");
}

#[test]
fn a_shared_prologue_is_no_frame_that_grows() {
    let program = "tests/data/frames/targets/atmega2560-prologues.elf";
    Explorer::open(&[program], 160, 45)
        .keys("1")
        .shows("[Dashboard]")
        .lacks("can grow at run time");
}
