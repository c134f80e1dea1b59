//! The tree-table.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::border::Border;
use super::{text, theme};
use crate::symbols::signature::{shorten, shorten_sentence};
use crate::tui::app::App;
use crate::tui::layout::areas::{Areas, PADDING};
use crate::tui::layout::grid::{BAR_WIDTH, Grid, PlacedColumn};
use crate::tui::layout::lines::wrap;
use crate::tui::navigation::OpenView;
use crate::tui::outline::Outline;
use crate::view::format::{self, inert};
use crate::view::{Column, RowId, Tone, Value, View};

pub fn draw(frame: &mut Frame, app: &App, open: &OpenView, areas: &Areas) {
    let outline = &open.outline;
    let view = outline.view();
    let is_focused = app.details_cursor.is_none();
    let rows = outline.entries.len();
    let position = format!(
        "{}/{}",
        format::count(rows.min(outline.cursor + 1) as u64),
        format::count(rows as u64)
    );
    let border = Border {
        title: &view.summary,
        corner: &text::after_hits(open, &position),
        is_focused,
    };
    border.draw(frame, areas.list);
    draw_notes(frame, view, areas.notes.inner(PADDING));
    if outline.entries.is_empty() {
        let message = if open.filter.trim().is_empty() {
            &view.empty
        } else {
            "No row matches. Esc clears the filter; ^P looks in every pane."
        };
        text::paragraph(frame, areas.rows.inner(PADDING), message, Style::new());
        return;
    }
    let painter = TablePainter {
        outline,
        grid: Grid::of(app, outline, areas.rows),
        raw_names: app.request.options.raw_names,
        is_focused,
    };
    painter.draw_header(frame, areas.header);
    for (area, index) in areas.rows.rows().zip(outline.scroll..rows) {
        painter.draw_row(frame, index, area);
    }
}

fn draw_notes(frame: &mut Frame, view: &View, area: Rect) {
    let mut rows = area.rows();
    for note in &view.notes {
        for line in wrap(&note.text, area.width.into()) {
            let Some(row) = rows.next() else { return };
            frame.render_widget(Span::styled(line, theme::tone(note.tone)), row);
        }
    }
}

fn aligned<'a>(line: Line<'a>, column: &Column) -> Line<'a> {
    if column.is_numeric() {
        line.right_aligned()
    } else {
        line
    }
}

/// What it takes to draw the header and the rows. Its methods take a row by its index in the outline.
struct TablePainter<'a> {
    outline: &'a Outline,
    grid: Grid,
    raw_names: bool,
    is_focused: bool,
}

impl TablePainter<'_> {
    fn draw_header(&self, frame: &mut Frame, area: Rect) {
        for placed in &self.grid.columns {
            let column = &self.outline.view().columns[placed.index];
            let title = match self.outline.arrangement.sort {
                Some(sort) if sort.column == placed.index => {
                    let arrow = if sort.descending { "▼" } else { "▲" };
                    let title = format!("{}{arrow}", column.title);
                    Line::styled(title, theme::tone(Tone::Strong))
                }
                _ => Line::styled(column.title.to_string(), theme::tone(Tone::Faint)),
            };
            frame.render_widget(aligned(title, column), placed.text_area(area));
        }
    }

    fn draw_row(&self, frame: &mut Frame, index: usize, area: Rect) {
        let row = self.outline.entries[index].row;
        let emphasis = theme::emphasis(self.outline.view().rows.emphasis(row));
        frame.buffer_mut().set_style(area, emphasis);
        for placed in &self.grid.columns {
            self.draw_cell(frame, index, placed, area);
        }
        if index == self.outline.cursor {
            self.draw_cursor(frame, area);
        }
    }

    fn draw_cursor(&self, frame: &mut Frame, area: Rect) {
        frame.render_widget(Span::raw("›"), area);
        let style = if self.is_focused {
            theme::SELECTED
        } else {
            theme::TITLE
        };
        let buffer = frame.buffer_mut();
        buffer.set_style(area, style);
        // Reversed, a bar would show what it is not.
        for placed in self.grid.columns.iter().filter(|placed| placed.has_bar) {
            buffer.set_style(placed.bar_area(area), theme::ACCENT.not_reversed());
        }
    }

    fn draw_cell(&self, frame: &mut Frame, index: usize, placed: &PlacedColumn, area: Rect) {
        let view = self.outline.view();
        let row = self.outline.entries[index].row;
        let column = &view.columns[placed.index];
        let value = view.rows.cell(row, placed.index);
        let is_label = placed.index == self.grid.label;
        let lead = if is_label && view.rows.is_tree() {
            self.indented_marker(index, placed)
        } else {
            String::new()
        };
        let room = usize::from(placed.width).saturating_sub(lead.width());
        let full = format::cell(&value, column.kind, self.raw_names);
        let full = inert(&full);
        let shown = if (is_label && !view.is_prose()) || matches!(value, Value::Name(_)) {
            shorten(&full, room)
        } else {
            shorten_sentence(&full, room)
        };
        let marks = self.filter_marks(row, column, &shown);
        let mut spans = vec![Span::styled(lead, theme::tone(Tone::Faint))];
        spans.extend(text::marked(&shown, &marks, theme::tone(value.tone())));
        frame.render_widget(aligned(Line::from(spans), column), placed.text_area(area));

        let full_bar = self.outline.full_bars[placed.index];
        if placed.has_bar
            && full_bar > 0.0
            && let Some(number) = value.number()
        {
            let bar = format::bar(number.abs() / full_bar, BAR_WIDTH.into());
            frame.render_widget(Span::styled(bar, theme::ACCENT), placed.bar_area(area));
        }
    }

    fn indented_marker(&self, index: usize, placed: &PlacedColumn) -> String {
        let entry = self.outline.entries[index];
        let marker = if self.outline.is_open(index) {
            "▾ "
        } else if self.outline.view().rows.has_children(entry.row) {
            "▸ "
        } else {
            "  "
        };
        " ".repeat(self.grid.indent(entry, placed).into()) + marker
    }

    /// The indices of the characters in a cell's text that the filter matched.
    fn filter_marks(&self, row: RowId, column: &Column, text: &str) -> Vec<usize> {
        let arrangement = &self.outline.arrangement;
        match &arrangement.filtered {
            Some(filter) if column.filtered && arrangement.is_hit(row) => {
                filter.query.marks(text, filter.fuzzy)
            }
            _ => Vec::new(),
        }
    }
}
