//! Views as text: a table and Markdown for people, JSON and CSV for programs.

mod csv;
mod excerpt;
mod json;
mod markdown;
mod table;

use std::io::Write;

pub use self::csv::csv;
pub use json::json;
pub use markdown::markdown;
pub use table::table;

use super::{Arrangement, Kind, RowId, View};

/// What every view can be written as.
pub const FORMATS: [&str; 4] = ["table", "json", "csv", "markdown"];

/// Printing stops here, since shared subtrees can expand to more rows than a disk holds.
const MOST_PRINTED: usize = 5_000_000;

#[derive(Clone, Copy, Default)]
pub struct Options {
    /// How many top-level rows to keep.
    pub top: Option<usize>,
    pub raw_names: bool,
    /// The terminal's columns, if a table goes to one. Only then are names shortened.
    pub width: Option<usize>,
}

/// Writes the file beside its destination and then renames it, so that no reader ever sees half of it.
pub fn atomically(
    path: &std::path::Path,
    write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>,
) -> std::io::Result<()> {
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        // A device or a pipe, such as /dev/stdout, must not be replaced.
        return write(&mut std::fs::File::create(path)?);
    }
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = path
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(".".as_ref());
    let mut file =
        tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    let mut buffered = std::io::BufWriter::new(file.as_file_mut());
    write(&mut buffered)?;
    buffered.flush()?;
    drop(buffered);
    file.persist(path).map(drop).map_err(|error| error.error)
}

/// The rows to print, parents first, each with its depth.
fn preorder(arrangement: &Arrangement, top: Option<usize>) -> std::io::Result<Vec<(RowId, usize)>> {
    let mut roots = arrangement.children(None);
    roots.truncate(top.unwrap_or(usize::MAX));
    let mut pending: Vec<_> = roots.into_iter().rev().map(|row| (row, 0)).collect();
    let mut rows = Vec::new();
    while let Some((row, depth)) = pending.pop() {
        rows.push((row, depth));
        if arrangement.view.rows.is_walked(row) {
            pending.extend(
                arrangement
                    .children(Some(row))
                    .into_iter()
                    .rev()
                    .map(|child| (child, depth + 1)),
            );
        }
        if depth > 0 && rows.len() > MOST_PRINTED {
            return Err(std::io::Error::other(format!(
                "more than {MOST_PRINTED} rows; choose some with --top or --filter"
            )));
        }
    }
    Ok(rows)
}

/// The keys that programs see, each with its column, and whether it wants a name's raw spelling.
fn data_keys(view: &View, raw_names: bool) -> Vec<(&'static str, usize, bool)> {
    let mut keys = Vec::new();
    for (index, column) in view.data_columns() {
        match column.kind {
            Kind::Symbol => keys.extend([(column.key, index, true), ("name", index, raw_names)]),
            _ => keys.push((column.key, index, raw_names)),
        }
    }
    keys
}
