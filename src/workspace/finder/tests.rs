//! The order of plain names, and searches of the demo.

use std::cmp::Reverse;
use std::sync::Arc;

use super::candidates::{Candidate, Candidates, Standing};
use super::hits::Hit;
use super::pattern::Pattern;
use crate::symbols::signature::brief;
use crate::task::{Cancel, Task};
use crate::view::Link;
use crate::workspace::{Request, Workspace};

/// The names that match, in order. A later name weighs more.
fn ranked<'a>(query: &str, names: &[&'a str]) -> Vec<&'a str> {
    let candidate = |(index, name): (usize, &&str)| Candidate {
        label: (*name).to_owned(),
        path: Some(brief(name).replace("<>", "")),
        standing: Standing {
            is_secondary: false,
            weight: Reverse(index as u32),
        },
        ..Candidate::default()
    };
    let candidates: Candidates = names.iter().enumerate().map(candidate).collect();
    let ranked = candidates.rank(&Pattern::parse(query), usize::MAX, &Cancel::default());
    ranked.best.iter().map(|&index| names[index]).collect()
}

#[test]
fn the_own_name_goes_before_the_scope_and_the_parameters() {
    let names = [
        "a::note()",
        "a::notes()",
        "a::add_note()",
        "a::denote()",
        "Note::size()",
        "a::keep(Note)",
    ];
    assert_eq!(ranked("note", &names), names);
}

#[test]
fn weight_decides_among_equals() {
    assert_eq!(
        ranked("get", &["a::get()", "b::get()"]),
        ["b::get()", "a::get()"]
    );
}

#[test]
fn words_come_in_any_order() {
    let names = [
        "Index::add_note()",
        "Index::add_note_later()",
        "Store::add_note()",
    ];
    assert_eq!(ranked("note index add", &names), names[..2]);
}

#[test]
fn every_kind_of_slip_is_forgiven() {
    let names = ["rank_notes()", "rank_nothing_else()", "run_query()"];
    for query in [
        "rank_ntoes",
        "rank_nutes",
        "rnak_notes",
        "ank_notees",
        "RankNotes",
    ] {
        assert_eq!(ranked(query, &names)[0], "rank_notes()", "{query}");
    }
    assert_eq!(ranked("qeury", &names), ["run_query()"]);
    assert!(ranked("'rank_ntoes", &names).is_empty());
}

#[test]
fn scattered_letters_count_only_when_nothing_better_matches() {
    let scattered = "f(ratio, unit, queue, array)";
    assert_eq!(
        ranked("rnqry", &["rnqry()", "run_query()", scattered]),
        ["rnqry()"]
    );
    assert_eq!(
        ranked("rnqry", &["run_query()", scattered]),
        ["run_query()"]
    );
    assert_eq!(ranked("rnqry", &[scattered]), [scattered]);
}

#[test]
fn initials_fall_on_the_starts_of_words() {
    let names = ["get_node_id()", "gunnied()"];
    assert_eq!(ranked("gni", &names), names);
}

#[test]
fn operators_apply_to_the_own_name_too() {
    let names = ["Index::add_note(int)", "Index::pad(int)"];
    assert_eq!(ranked("^add", &names), names[..1]);
    assert_eq!(ranked("ad !note", &names), names[1..]);
    assert_eq!(ranked("ad$", &names), names[1..]);
}

#[test]
fn marks_count_characters_and_cover_a_misspelt_word() {
    assert_eq!(Pattern::parse("e(").marks("größe(int)"), [4, 5]);
    assert_eq!(Pattern::parse("ntoes").marks("ö_notes"), [2, 3, 4, 5, 6]);
    assert_eq!(Pattern::parse("gn").marks("GetNode"), [0, 3]);
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn a_name_finds_itself_and_no_query_panics(name in "[aBé_:/ß1]{1,12}", query in "[aBé_:/ß1^$!' .]{0,12}") {
        ranked(&query, &[&name]);
        Pattern::parse(&query).marks(&name);
        assert_eq!(ranked(&name, &[&name]), [&name]);
    }
}

#[test]
fn the_demo_has_one_hit_for_a_function_by_name_and_by_line() {
    let request = Request {
        origins: Request::demo(),
        ..Request::default()
    };
    let workspace = Workspace::load(&Arc::new(request), &Task::default());
    let search = |query: &str| workspace.search(query, None, &Cancel::default()).best;
    let is_add_note = |hit: &Hit| hit.name().words().starts_with("Index::add_note(");

    let hits = search("add_note");
    assert!(is_add_note(&hits[0]));
    assert_eq!(hits.iter().filter(|hit| is_add_note(hit)).count(), 1);
    let panes: Vec<&str> = hits[0].panes().iter().map(|pane| pane.key).collect();
    assert_eq!(panes[..3], ["frames", "matches", "inlines"]);
    assert!(matches!(hits[0].link(), Link::Function(_)));
    let page = hits[0].page().unwrap().view(0);
    assert!(page.summary.starts_with("Index::add_note("));

    let line = hits[0].position().unwrap().line;
    for query in [
        format!("index.cpp:{line}"),
        format!("src/index.cpp:{}:7:", line + 2),
    ] {
        assert!(is_add_note(&search(&query)[0]), "{query}");
    }
    assert!(is_add_note(&search("index.cpp:add_note")[0]));

    let header = &search("index.h")[0];
    assert_eq!(header.known_to(), "Timing, Remarks");
    assert_eq!(search("iostream")[0].view().name, "headers");
    assert_eq!(search("instcombine")[0].known_to(), "Timing › Cumulative");
    assert!(header.page().is_none());
    assert!(header.details().lines[0].text.ends_with("index.h"));
}
