//! A view as a text table. The label comes last, so that no name has to be cut to keep the columns straight.

use std::io::{Result, Write};

use unicode_width::UnicodeWidthStr;

use super::Options;
use super::excerpt::{ExcerptLine, LineContent, excerpt, has_rows, why_empty};
use crate::symbols::signature::shorten;
use crate::view::figure::Figure;
use crate::view::format::{bar, counted, inert};
use crate::view::{Arrangement, Column, RowId, View};

/// The columns that a full bar takes.
const BAR_WIDTH: usize = 8;
/// The columns that a timeline takes.
const TIMELINE_WIDTH: usize = 60;
/// What follows each cell but the label.
const COLUMN_GAP: &str = "  ";
/// The depth past which labels are indented no further, so that a very deep tree does not print mostly blanks.
const DEEPEST_INDENT: usize = 100;
/// The columns that a label keeps even if its line then wraps, since less would not say which function it is.
const NARROWEST_LABEL: usize = 40;

/// Writes a view's summary and notes, and then a table of the rows that matter most.
pub fn table(out: &mut dyn Write, arrangement: &Arrangement, options: Options) -> Result<()> {
    let view = &arrangement.view;
    write_preamble(out, view)?;
    let lines = excerpt(arrangement, options.top);
    if !has_rows(&lines) {
        return writeln!(out, "{}", why_empty(arrangement));
    }

    let mut table = TextTable::new(arrangement, &lines, options);
    for (index, column) in view.visible_columns() {
        if index != table.label_column {
            table.add_column(index, column);
        }
    }
    table.write_with_labels(out)
}

fn write_preamble(out: &mut dyn Write, view: &View) -> Result<()> {
    if !view.summary.is_empty() {
        writeln!(out, "{}", inert(&view.summary))?;
    }
    if let Some(Figure::Timeline(timeline)) = &view.figure {
        writeln!(out, "{}", inert(&timeline.title))?;
        writeln!(out, "{}", timeline.sparkline(TIMELINE_WIDTH))?;
    }
    for note in &view.notes {
        if !note.text.is_empty() {
            writeln!(out, "{}", inert(&note.text))?;
        }
    }
    Ok(())
}

/// A table that is being laid out, column by column from the left.
struct TextTable<'a> {
    arrangement: &'a Arrangement,
    lines: &'a [ExcerptLine],
    options: Options<'a>,
    label_column: usize,
    /// The titles of the columns so far.
    heading: String,
    /// For each of `lines`, its cells in the columns so far.
    line_texts: Vec<String>,
}

impl<'a> TextTable<'a> {
    fn new(arrangement: &'a Arrangement, lines: &'a [ExcerptLine], options: Options<'a>) -> Self {
        TextTable {
            arrangement,
            lines,
            options,
            label_column: arrangement.view.label_column(),
            heading: String::new(),
            line_texts: vec![String::new(); lines.len()],
        }
    }

    /// Appends the view's column number `index`, unless it is empty in every line.
    fn add_column(&mut self, index: usize, column: &Column) {
        let mut cells = Vec::with_capacity(self.lines.len());
        for line in self.lines {
            match line.row() {
                Some(row) => cells.push(self.cell_text(row, index)),
                None => cells.push(String::new()),
            }
        }
        if cells.iter().all(String::is_empty) {
            return;
        }

        let widest_cell = cells.iter().map(|cell| cell.width()).max().unwrap_or(0);
        let width = widest_cell.max(column.title.width());
        push_aligned(&mut self.heading, column.title, column, width);
        for (text, cell) in self.line_texts.iter_mut().zip(&cells) {
            push_aligned(text, cell, column, width);
        }

        let is_for_terminal = self.options.width.is_some();
        if column.bar && is_for_terminal {
            self.add_bars(index);
        }
    }

    /// Appends a bar for each row's number in `column`.
    fn add_bars(&mut self, column: usize) {
        let rows = &self.arrangement.view.rows;
        let full_bar = self.arrangement.full_bar(column);
        self.heading.push_str(&" ".repeat(BAR_WIDTH + 1));
        for (text, line) in self.line_texts.iter_mut().zip(self.lines) {
            let number = line.row().and_then(|row| rows.cell(row, column).number());
            let fraction = number.unwrap_or(0.0).abs() / full_bar;
            text.push_str(&bar(fraction, BAR_WIDTH));
            text.push(' ');
        }
    }

    /// Writes the table, with the label at the end of each line.
    fn write_with_labels(&self, out: &mut dyn Write) -> Result<()> {
        let label_title = self.arrangement.view.columns[self.label_column].title;
        writeln!(out, "{}{label_title}", self.heading)?;
        for (cells, line) in self.line_texts.iter().zip(self.lines) {
            self.write_line(out, line, cells)?;
        }
        Ok(())
    }

    fn write_line(&self, out: &mut dyn Write, line: &ExcerptLine, cells: &str) -> Result<()> {
        let indent = "  ".repeat(line.depth.min(DEEPEST_INDENT));
        match line.content {
            LineContent::Row(row) => {
                let label = self.cell_text(row, self.label_column);
                if let Some(width) = self.options.width
                    && !self.arrangement.view.is_prose()
                {
                    let room = width.saturating_sub(cells.width() + indent.len());
                    let shortened = shorten(&label, room.max(NARROWEST_LABEL));
                    return writeln!(out, "{cells}{indent}{shortened}");
                }
                writeln!(out, "{cells}{indent}{label}")
            }
            LineContent::Omitted(count) if line.depth == 0 => {
                writeln!(out, "… {}; --top N shows more", counted(count, "more row"))
            }
            LineContent::Omitted(count) => writeln!(out, "{cells}{indent}… {count} more"),
        }
    }

    fn cell_text(&self, row: RowId, column: usize) -> String {
        self.options
            .spelling
            .cell(&self.arrangement.view, row, column)
    }
}

/// Appends `cell`, padded to `width`, and the gap after it. Numbers go to the right and text to the left.
fn push_aligned(line: &mut String, cell: &str, column: &Column, width: usize) {
    let padding = " ".repeat(width - cell.width());
    if column.is_numeric() {
        line.push_str(&padding);
        line.push_str(cell);
    } else {
        line.push_str(cell);
        line.push_str(&padding);
    }
    line.push_str(COLUMN_GAP);
}
