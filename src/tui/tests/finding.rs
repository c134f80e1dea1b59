//! Tests of the finder, the palette, and stepping from view to view.

use crate::tui::driver::Explorer;
use crate::tui::tasks::TaskKind;
use crate::workspace::numbered_panes;

#[test]
fn a_hit_has_its_panes_and_a_preview_of_its_page() {
    let mut explorer = Explorer::open(&["--demo"], 160, 45);
    explorer
        .keys("\x10add_note")
        .shows("1 hit")
        .shows("Fr Ma ·· In Ti");
    explorer
        .shows("376 bytes")
        .shows("void Index::add_note(int id");
    explorer
        .keys("\x15rank_notes")
        .shows("4,152 bytes")
        .lacks("376 bytes");
    explorer
        .keys("\x15qqqq")
        .shows("Nothing matches")
        .lacks("4,152 bytes");
}

#[test]
fn the_palette_leads_to_every_view() {
    let mut explorer = Explorer::demo();
    for pane in numbered_panes() {
        let views = explorer.app.tabs.get(pane).unwrap().pane.views().to_vec();
        for (index, info) in views.iter().enumerate().filter(|(_, info)| info.offered) {
            let query = format!("{} {}", pane.title, info.title).to_lowercase();
            let open = explorer.keys(&format!(":{query}\n")).open_view();
            assert_eq!((open.tab.id(), open.view), (pane, index), "{query}");
        }
    }
}

#[test]
fn the_palette_gives_commands_and_forgives_a_slip() {
    let mut explorer = Explorer::demo();
    explorer.keys(":falme\n").shows("[Flame]");
    explorer.keys("3:salvage\n").shows("Salvage on");
    explorer.keys(":lifetime\n").shows("(now 200 seconds)");
    explorer.keys("900\nL").shows("(now 900 seconds)");
}

#[test]
fn stepping_past_a_view_does_not_wait_for_it() {
    let mut explorer = Explorer::demo();
    // No result is delivered, so every view on the way is as slow as can be.
    explorer.press("6vv").shows("[Flat]");
    assert!(explorer.app.typed_ahead.is_empty());
    explorer
        .press("j")
        .finish(TaskKind::Key)
        .shows("[Flat]")
        .shows("2/");
    explorer.press("vV").settle().shows("[Flat]").shows("2/");
}

#[test]
fn the_function_page_opens_from_a_finding_and_from_a_part_of_a_function() {
    let page = "╭ rank_notes(Postings const&) ─";
    let mut explorer = Explorer::demo();
    explorer.keys("v/Largest of 40\nf").shows(page);
    explorer.keys("\x1b").shows("[Findings]");
    explorer.keys(":slots\njf").shows(page);
    explorer.keys(":findings\n/Costliest pass\nf");
    explorer.shows("not about one function");
}
