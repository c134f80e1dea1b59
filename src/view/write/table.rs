//! A text table. The label comes last, so that no name has to be cut to keep columns straight.

use std::io::{Result, Write};

use unicode_width::UnicodeWidthStr;

use super::Options;
use crate::symbols::signature::shorten;
use crate::view::format::{bar, counted, inert};
use crate::view::{Arrangement, RowId};

const DEFAULT_TOP: usize = 50;
const BAR: usize = 8;
/// Below the top level, an unfiltered tree leaves out rows under this fraction of the largest, unless `--top` is given.
const NEGLIGIBLE: f64 = 0.01;

enum Item {
    Row(RowId),
    More(usize),
}

pub fn table(out: &mut dyn Write, arrangement: &Arrangement, options: Options) -> Result<()> {
    let view = &arrangement.view;
    for line in
        std::iter::once(&view.summary).chain(view.notes.iter().map(|note| &note.text)).filter(|line| !line.is_empty())
    {
        writeln!(out, "{}", inert(line))?;
    }
    let items = choose(arrangement, options.top);
    if items.is_empty() {
        return writeln!(
            out,
            "{}",
            if arrangement.filtered.is_some() { "No row matches the filter." } else { &view.empty }
        );
    }
    let label = view.label_column();
    let columns: Vec<_> = view.visible_columns().filter(|&(index, _)| index != label).collect();
    let text = |row: RowId, column: usize| inert(&view.text(row, column, options.raw_names)).into_owned();
    let mut lines = vec![String::new(); items.len() + 1];
    for (index, column) in columns {
        let cell =
            |(item, _): &(Item, usize)| if let Item::Row(row) = item { text(*row, index) } else { String::new() };
        let cells: Vec<String> = std::iter::once(column.title.into()).chain(items.iter().map(cell)).collect();
        if cells[1..].iter().all(String::is_empty) {
            continue;
        }
        let width = cells.iter().map(|cell| cell.width()).max().unwrap_or(0);
        for (line, cell) in lines.iter_mut().zip(&cells) {
            let padding = " ".repeat(width - cell.width());
            line.push_str(&if column.is_numeric() {
                format!("{padding}{cell}  ")
            } else {
                format!("{cell}{padding}  ")
            });
        }
        if column.bar && options.width.is_some() {
            let full = arrangement.full_bar(index);
            lines[0].push_str(&" ".repeat(BAR + 1));
            for (line, (item, _)) in lines[1..].iter_mut().zip(&items) {
                let value = if let Item::Row(row) = item { view.rows.cell(*row, index).number() } else { None };
                line.push_str(&(bar(value.unwrap_or(0.0).abs() / full, BAR) + " "));
            }
        }
    }
    writeln!(out, "{}{}", lines[0], view.columns[label].title)?;
    for (line, (item, depth)) in lines[1..].iter().zip(&items) {
        let indent = "  ".repeat((*depth).min(100));
        let room = options.width.map_or(usize::MAX, |width| width.saturating_sub(line.width() + indent.len()).max(40));
        match item {
            Item::Row(row) if view.is_prose() => writeln!(out, "{line}{indent}{}", text(*row, label))?,
            Item::Row(row) => writeln!(out, "{line}{indent}{}", shorten(&text(*row, label), room))?,
            Item::More(count) if *depth == 0 => writeln!(out, "… {}; --top N shows more", counted(*count, "more row"))?,
            Item::More(count) => writeln!(out, "{line}{indent}… {count} more")?,
        }
    }
    Ok(())
}

fn choose(arrangement: &Arrangement, top: Option<usize>) -> Vec<(Item, usize)> {
    let view = &arrangement.view;
    let measure = view.measure_column().filter(|_| top.is_none() && arrangement.filtered.is_none() && !view.flat);
    let floor = measure.map(|column| (column, arrangement.full_bar(column) * NEGLIGIBLE));
    let matters = |row: RowId| {
        floor
            .is_none_or(|(column, floor)| view.rows.cell(row, column).number().is_none_or(|value| value.abs() >= floor))
    };
    let level = |parent: Option<RowId>, depth: usize| {
        let mut rows = arrangement.children(parent);
        let count = rows.len();
        rows.retain(|&row| depth == 0 || matters(row));
        rows.truncate(top.unwrap_or(DEFAULT_TOP));
        let more = (rows.len() < count && (depth == 0 || !rows.is_empty())).then_some(Item::More(count - rows.len()));
        rows.into_iter().map(Item::Row).chain(more).rev().map(move |item| (item, depth))
    };
    let mut pending: Vec<_> = level(None, 0).collect();
    let mut items = Vec::new();
    while let Some((item, depth)) = pending.pop() {
        if let Item::Row(row) = item
            && view.rows.is_walked(row)
            && items.len() < super::MOST_PRINTED
        {
            pending.extend(level(Some(row), depth + 1));
        }
        items.push((item, depth));
    }
    items
}
