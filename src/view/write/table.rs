//! A text table. The label comes last, so that no name has to be cut to keep columns straight.

use std::io::{Result, Write};

use unicode_width::UnicodeWidthStr;

use super::Options;
use super::excerpt::{Item, choose, why_empty};
use crate::symbols::signature::shorten;
use crate::view::format::{bar, counted, inert};
use crate::view::{Arrangement, RowId};

const BAR: usize = 8;

pub fn table(out: &mut dyn Write, arrangement: &Arrangement, options: Options) -> Result<()> {
    let view = &arrangement.view;
    for line in std::iter::once(&view.summary)
        .chain(view.notes.iter().map(|note| &note.text))
        .filter(|line| !line.is_empty())
    {
        writeln!(out, "{}", inert(line))?;
    }
    let items = choose(arrangement, options.top);
    if !items.iter().any(|(item, _)| matches!(item, Item::Row(_))) {
        return writeln!(out, "{}", why_empty(arrangement));
    }
    let label = view.label_column();
    let columns: Vec<_> = view
        .visible_columns()
        .filter(|&(index, _)| index != label)
        .collect();
    let text =
        |row: RowId, column: usize| inert(&view.text(row, column, options.raw_names)).into_owned();
    let mut lines = vec![String::new(); items.len() + 1];
    for (index, column) in columns {
        let cell = |(item, _): &(Item, usize)| {
            if let Item::Row(row) = item {
                text(*row, index)
            } else {
                String::new()
            }
        };
        let cells: Vec<String> = std::iter::once(column.title.into())
            .chain(items.iter().map(cell))
            .collect();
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
                let value = if let Item::Row(row) = item {
                    view.rows.cell(*row, index).number()
                } else {
                    None
                };
                line.push_str(&(bar(value.unwrap_or(0.0).abs() / full, BAR) + " "));
            }
        }
    }
    writeln!(out, "{}{}", lines[0], view.columns[label].title)?;
    for (line, (item, depth)) in lines[1..].iter().zip(&items) {
        let indent = "  ".repeat((*depth).min(100));
        let room = options.width.map_or(usize::MAX, |width| {
            width.saturating_sub(line.width() + indent.len()).max(40)
        });
        match item {
            Item::Row(row) if view.is_prose() => {
                writeln!(out, "{line}{indent}{}", text(*row, label))?
            }
            Item::Row(row) => writeln!(out, "{line}{indent}{}", shorten(&text(*row, label), room))?,
            Item::More(count) if *depth == 0 => {
                writeln!(out, "… {}; --top N shows more", counted(*count, "more row"))?
            }
            Item::More(count) => writeln!(out, "{line}{indent}… {count} more")?,
        }
    }
    Ok(())
}
