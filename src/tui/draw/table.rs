//! The tree-table.

use std::ops::Range;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::border::Border;
use super::labels::{self, FittedLabel, WholeLabel};
use super::styled::StyledText;
use super::{charts, text};
use crate::symbols::signature::{keep_start, shorten, shorten_sentence};
use crate::tui::app::App;
use crate::tui::layout::areas::{Areas, PADDING};
use crate::tui::layout::grid::{Grid, PlacedColumn};
use crate::tui::layout::lines::wrap;
use crate::tui::navigation::OpenView;
use crate::tui::outline::Outline;
use crate::tui::theme::Theme;
use crate::view::format;
use crate::view::{Column, Kind, RowId, Spelling, Tone, Value, View};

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
        title: &app.spelling().text(&view.summary),
        badge: &text::library_badge(outline),
        corner: &text::after_hits(open, &position),
        is_focused,
    };
    border.draw(frame, app.theme, areas.list);
    draw_notes(frame, app.theme, view, areas.notes.inner(PADDING));
    if outline.entries.is_empty() {
        let message = if !open.filter.trim().is_empty() {
            "No row matches. Esc clears the filter; ^P looks in every pane."
        } else if view.rows.children(None).is_empty() {
            &view.empty
        } else {
            "Every row is about system or library code. The key . shows them."
        };
        text::paragraph(frame, areas.rows.inner(PADDING), message, Style::new());
        return;
    }
    let painter = TablePainter {
        outline,
        grid: Grid::of(app, outline, areas.rows),
        spelling: app.spelling(),
        theme: app.theme,
        is_focused,
    };
    painter.draw_header(frame, areas.header);
    let in_sight = outline.scroll..rows.min(outline.scroll + usize::from(areas.rows.height));
    let labels = painter.fitted_labels(in_sight.clone(), areas.rows);
    for ((area, index), label) in areas.rows.rows().zip(in_sight).zip(&labels) {
        painter.draw_row(frame, index, label, area);
    }
}

pub fn draw_notes(frame: &mut Frame, theme: Theme, view: &View, area: Rect) {
    let mut rows = area.rows();
    for note in &view.notes {
        for line in wrap(&note.text, area.width.into()) {
            let Some(row) = rows.next() else { return };
            frame.render_widget(Span::styled(line, theme.tone(note.tone)), row);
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
    spelling: Spelling<'a>,
    theme: Theme,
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
                    Line::styled(title, self.theme.key())
                }
                _ => Line::styled(
                    keep_start(column.title, placed.width.into()),
                    self.theme.faint(),
                ),
            };
            frame.render_widget(aligned(title, column), placed.text_area(area));
        }
    }

    fn fitted_labels(&self, indices: Range<usize>, area: Rect) -> Vec<FittedLabel> {
        let view = self.outline.view();
        let mut labels = Vec::new();
        for index in indices {
            let row = self.outline.entries[index].row;
            let room = usize::from(self.grid.label_area(view, row, area).width)
                .saturating_sub(self.indented_marker(index).width());
            let mut label = WholeLabel::of(self.spelling, view, row, room);
            for PlacedColumn { index, .. } in &self.grid.columns {
                if *index != self.grid.label && !view.columns[*index].is_numeric() {
                    label.beside += &view.text(row, *index, false);
                }
            }
            labels.push(label);
        }
        if !view.is_prose() {
            return labels::fit(&labels);
        }
        let sentence = |label: &WholeLabel| FittedLabel {
            text: shorten_sentence(&label.text, label.room).into_owned(),
            difference: String::new(),
        };
        labels.iter().map(sentence).collect()
    }

    fn draw_row(&self, frame: &mut Frame, index: usize, label: &FittedLabel, area: Rect) {
        let row = self.outline.entries[index].row;
        let emphasis = self.theme.emphasis(self.outline.view().rows.emphasis(row));
        frame.buffer_mut().set_style(area, emphasis);
        for placed in &self.grid.columns {
            if placed.index == self.grid.label {
                let area = self.grid.label_area(self.outline.view(), row, area);
                self.draw_label(frame, index, label, area);
            } else {
                self.draw_cell(frame, row, placed, area);
            }
        }
        if index == self.outline.cursor {
            frame.render_widget(Span::styled("›", self.theme.key()), area);
            if self.is_focused {
                self.theme.select(frame.buffer_mut(), area);
            }
        }
        for placed in &self.grid.columns {
            if placed.bar_width > 0 {
                self.draw_bar(frame, row, placed, area);
            }
        }
    }

    fn draw_label(&self, frame: &mut Frame, index: usize, label: &FittedLabel, area: Rect) {
        let row = self.outline.entries[index].row;
        let mut spans = vec![Span::styled(
            self.indented_marker(index),
            self.theme.faint(),
        )];
        spans.extend(self.cell_spans(row, self.grid.label, &label.text));
        spans.push(Span::styled(
            &label.difference,
            self.theme.tone(Tone::Strong),
        ));
        frame.render_widget(Line::from(spans), area);
    }

    fn draw_cell(&self, frame: &mut Frame, row: RowId, placed: &PlacedColumn, area: Rect) {
        let view = self.outline.view();
        let whole = if placed.signs_minimums {
            view.text_with_minimum_sign(row, placed.index)
        } else {
            self.spelling.cell(view, row, placed.index)
        };
        let shown = match view.rows.cell(row, placed.index) {
            Value::Name(_) => shorten(&whole, placed.width.into()),
            _ => shorten_sentence(&whole, placed.width.into()),
        };
        let line = Line::from(self.cell_spans(row, placed.index, &shown));
        frame.render_widget(
            aligned(line, &view.columns[placed.index]),
            placed.text_area(area),
        );
    }

    /// Styles `shown`, which is as much of a cell as fits.
    fn cell_spans(&self, row: RowId, column: usize, shown: &str) -> Vec<Span<'static>> {
        let view = self.outline.view();
        let value = view.rows.cell(row, column);
        let style = if view.columns[column].kind == Kind::Drawing {
            self.theme.bar(value.tone())
        } else {
            self.theme.tone(value.tone())
        };
        let styled = match value {
            Value::Name(_) => StyledText::function(shown, style, self.theme),
            Value::Text(..) if column == self.grid.label || shown.contains("::") => {
                StyledText::label(shown, style, self.theme)
            }
            _ => StyledText::new(shown, style),
        };
        let marks = self.filter_marks(row, &view.columns[column], shown);
        styled.marked(&marks, self.theme).spans()
    }

    fn draw_bar(&self, frame: &mut Frame, row: RowId, placed: &PlacedColumn, area: Rect) {
        let value = self.outline.view().rows.cell(row, placed.index);
        let full_bar = self.outline.full_bars[placed.index];
        if full_bar > 0.0
            && let Some(number) = value.number()
        {
            let area = placed.bar_area(area);
            let style = self.theme.bar(value.tone());
            frame.render_widget(
                charts::bar(number.abs() / full_bar, area.width, style),
                area,
            );
        }
    }

    fn indented_marker(&self, index: usize) -> String {
        let rows = &self.outline.view().rows;
        let entry = self.outline.entries[index];
        let marker = if !rows.is_tree() {
            ""
        } else if self.outline.is_open(index) {
            "▾ "
        } else if rows.has_children(entry.row) {
            "▸ "
        } else {
            "  "
        };
        " ".repeat(self.grid.indent(entry).into()) + marker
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
