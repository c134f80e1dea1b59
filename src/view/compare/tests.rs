//! Tests of which rows of two builds are paired.

use std::sync::Arc;

use super::pairing::{find_counterparts, with_keys};
use crate::symbols::{Name, Position};
use crate::view::{Column, Table, View};

/// A view of functions, each written as `NAME FILE:LINE BYTES`, or with `-` for no position.
fn view(rows: &[&'static str]) -> View {
    let fields = rows.iter().map(|row| row.split(' ').collect::<Vec<_>>());
    Table::new(&Arc::new(()), fields)
        .column(Column::symbol("Function"), |_, row| Name::new(row[0]))
        .column(Column::count("bytes", "Bytes"), |_, row| {
            row[2].parse::<u64>().unwrap()
        })
        .position(|_, row| (row[1] != "-").then(|| Position::parse(row[1])))
        .finish()
}

/// For each present row, the index of its older one.
fn pair(older: &[&'static str], present: &[&'static str]) -> Vec<Option<usize>> {
    let older = view(older);
    let present = view(present);
    let older_rows = with_keys(&older, older.rows.children(None));
    let present_rows = with_keys(&present, present.rows.children(None));
    find_counterparts(&present_rows, &older_rows).of_present
}

#[test]
fn a_function_that_moved_to_another_file_is_paired() {
    let paired = pair(&["f a.c:1 8", "g a.c:9 8"], &["h a.c:1 8", "f b.c:5 16"]);
    assert_eq!(paired, [None, Some(0)]);
}

#[test]
fn namesakes_are_paired_by_the_ends_of_their_paths() {
    let older = ["init /old/net/util.c:1 8", "init /old/disk/util.c:1 16"];
    let present = ["init /new/disk/util.c:1 8", "init /new/net/util.c:1 16"];
    assert_eq!(pair(&older, &present), [Some(1), Some(0)]);
}

#[test]
fn namesakes_in_files_of_different_names_are_not_paired() {
    let paired = pair(
        &["init a.c:1 8", "init b.c:1 8"],
        &["init c.c:1 8", "init a.c:1 8"],
    );
    assert_eq!(paired, [None, Some(0)]);
}

#[test]
fn namesakes_in_one_file_are_paired_in_the_order_of_their_lines() {
    let paired = pair(
        &["f a.c:10 8", "f a.c:20 16"],
        &["f a.c:35 8", "f a.c:25 16"],
    );
    assert_eq!(paired, [Some(1), Some(0)]);
}

#[test]
fn one_added_among_equals_is_the_one_with_new_figures() {
    let older = ["f a.c:10 8", "f a.c:20 16"];
    let present = ["f a.c:10 64", "f a.c:20 8", "f a.c:30 16"];
    assert_eq!(pair(&older, &present), [None, Some(0), Some(1)]);
}

#[test]
fn namesakes_without_positions_are_paired_with_those_that_have_them() {
    let paired = pair(&["f - 16"], &["f a.c:1 8", "f b.c:1 16"]);
    assert_eq!(paired, [None, Some(0)]);
}
