//! Tests of which spellings are joined into one function.

use std::sync::Arc;

use super::join;
use super::joined::JoinedFunction;
use super::mentions::{Mentions, SectionView};
use crate::symbols::{Name, Position, profile_guid};
use crate::view::{Column, PageSection, PaneId, RowPosition, Table, ViewInfo};

/// A section whose rows are each written as `NAME` or `NAME@FILE`.
fn section(row_position: RowPosition, rows: &[&str]) -> SectionView {
    let fields = |row: &&str| row.split('@').map(str::to_owned).collect::<Vec<_>>();
    let view = Table::new(&Arc::new(()), rows.iter().map(fields))
        .column(Column::symbol("Function"), |_, row| Name::new(&row[0]))
        .position(|_, row| Some(Position::new(row.get(1)?, 1, 1)))
        .finish();
    SectionView {
        pane: PaneId::new("test", "Test"),
        info: ViewInfo {
            name: "test",
            title: "Test",
            roles: &[],
            page_section: None,
            tracked_as: None,
            offered: true,
        },
        page_section: PageSection::new("test", "Test", row_position),
        view: Arc::new(view),
    }
}

/// Joins a section of definitions with one of other rows, and gives each function as `REFERENCE ROWS/SHARED`.
fn join(definitions: &[&str], others: &[&str]) -> Vec<String> {
    let sections = vec![
        section(RowPosition::Definition, definitions),
        section(RowPosition::InItsFile, others),
    ];
    let mentions = Mentions::of_sections(sections.into());
    join::functions(&mentions, |_| true)
        .iter()
        .map(describe)
        .collect()
}

fn describe(function: &JoinedFunction) -> String {
    let rows = &function.mentions;
    let shared = rows.iter().filter(|row| row.is_shared).count();
    format!("{} {}/{shared}", function.reference(), rows.len())
}

#[test]
fn a_signature_joins_the_overload_that_it_agrees_with() {
    let joined = join(&["_Z5parsei", "_Z5parsed"], &["parse(double)"]);
    assert_eq!(joined, ["_Z5parsei 1/0", "_Z5parsed 2/0"]);
}

#[test]
fn a_bare_name_is_shared_by_all_overloads() {
    let joined = join(&["_Z5parsei", "_Z5parsed"], &["parse"]);
    assert_eq!(joined, ["_Z5parsei 2/1", "_Z5parsed 2/1"]);
}

#[test]
fn two_definitions_in_one_list_are_two_functions() {
    assert_eq!(
        join(&["parse", "_Z5parsei"], &[]),
        ["_Z5parsei 1/0", "parse 1/0"]
    );
}

#[test]
fn a_clone_joins_its_original() {
    assert_eq!(join(&["parse.part.0", "parse"], &[]), ["parse 2/0"]);
}

#[test]
fn a_guid_joins_the_function_that_has_it() {
    let guid = format!("{:#x}", profile_guid("parse"));
    assert_eq!(join(&["parse"], &[&guid]), ["parse 2/0"]);
}

#[test]
fn statics_are_told_apart_by_their_files() {
    let joined = join(&["init@a.c", "init@b.c"], &["init@/src/b.c", "init"]);
    assert_eq!(joined, ["a.c:init 2/1", "b.c:init 3/1"]);
}
