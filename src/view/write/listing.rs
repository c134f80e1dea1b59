//! The rows and fields that programs are given, the same in JSON and in CSV.

use std::io::{Error, Result};

use super::MOST_PRINTED;
use crate::view::{Arrangement, Kind, RowId, View};

/// A row of a listing, with its place in the tree.
#[derive(Clone, Copy)]
pub struct ListedRow {
    pub row: RowId,
    /// The number of rows above it in the tree, so 0 at the top level.
    pub depth: usize,
}

/// One value that each row has for programs: a member of a JSON object, or a column of a CSV file.
pub struct DataField {
    pub key: &'static str,
    /// The JSON object that it is nested in, if any.
    pub group: Option<&'static str>,
    /// The column of the view that holds the value.
    pub column: usize,
    /// Whether a function is written as its symbol, and not by its readable name.
    pub raw_names: bool,
}

/// Whether programs are told how the view's rows nest.
pub fn is_nested(view: &View) -> bool {
    view.rows.is_tree() && !view.flat
}

/// The fields of each row of `view`, in order.
pub fn data_fields(view: &View, raw_names: bool) -> Vec<DataField> {
    let mut fields = Vec::new();
    for (index, column) in view.data_columns() {
        let field = DataField {
            key: column.key,
            group: column.group,
            column: index,
            raw_names,
        };
        if column.kind == Kind::Symbol {
            // A function is given twice: always by its symbol, and then by its name.
            fields.push(DataField {
                raw_names: true,
                ..field
            });
            fields.push(DataField {
                key: "name",
                ..field
            });
        } else {
            fields.push(field);
        }
    }
    fields
}

/// The first `top` rows of the top level, or all of them, each followed by all that lies below it.
pub fn list_rows(arrangement: &Arrangement, top: Option<usize>) -> Result<Vec<ListedRow>> {
    let mut roots = arrangement.children(None);
    if let Some(top) = top {
        roots.truncate(top);
    }
    let mut pending = Vec::new();
    push_reversed(&mut pending, roots, 0);
    let mut listed = Vec::new();
    while let Some(ListedRow { row, depth }) = pending.pop() {
        listed.push(ListedRow { row, depth });
        if arrangement.view.rows.is_walked(row) {
            push_reversed(&mut pending, arrangement.children(Some(row)), depth + 1);
        }
        // The top level is in memory already, so only the rows below it can be without end.
        if depth > 0 && listed.len() > MOST_PRINTED {
            return Err(Error::other(format!(
                "more than {MOST_PRINTED} rows; choose some with --top or --filter"
            )));
        }
    }
    Ok(listed)
}

/// Pushes siblings onto a stack so that the first of them comes off first.
fn push_reversed(stack: &mut Vec<ListedRow>, siblings: Vec<RowId>, depth: usize) {
    for row in siblings.into_iter().rev() {
        stack.push(ListedRow { row, depth });
    }
}
