//! The details of the selected row.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::{draw_box, overlay, text, theme};
use crate::symbols::signature::{keep_start, shorten};
use crate::tui::app::App;
use crate::tui::layout::Areas;
use crate::view::format::inert;
use crate::view::{self, Tone};

/// Until the details have the focus, a long name may take this many rows, so that what follows stays in sight.
const NAME_ROWS: usize = 3;

/// One row of the screen.
pub struct Row {
    /// The index of the line that it shows, or shows part of.
    pub line: usize,
    /// `None` for a list item, which is shortened only when drawn.
    piece: Option<String>,
    is_first: bool,
}

pub fn wrap(app: &App, width: u16) -> Vec<Row> {
    let mut rows = Vec::new();
    for (index, line) in app.details.lines.iter().enumerate() {
        if line.trail.is_some() {
            rows.push(Row {
                line: index,
                piece: None,
                is_first: true,
            });
            continue;
        }
        let room = usize::from(width)
            .saturating_sub(line.lead.width() + link_mark(line).width())
            .max(8);
        let is_capped = index == 0 && app.details_cursor.is_none();
        let text = if is_capped {
            shorten(&line.text, room * NAME_ROWS)
        } else {
            line.text.as_str().into()
        };
        let pieces = text::wrap(&text, room).into_iter().enumerate();
        rows.extend(pieces.map(|(number, piece)| Row {
            line: index,
            piece: Some(piece),
            is_first: number == 0,
        }));
    }
    rows
}

fn link_mark(line: &view::Line) -> &'static str {
    if line.link.is_some() { "→ " } else { "" }
}

pub fn first_shown(app: &App, area: Rect) -> usize {
    overlay::first_shown(app.details_cursor.unwrap_or(0), area.height)
}

pub fn draw(frame: &mut Frame, app: &App, areas: &Areas) {
    let area = areas.details_text();
    let (rows, first) = (wrap(app, area.width), first_shown(app, area));
    let corner = match (
        rows.len().saturating_sub(first + usize::from(area.height)),
        app.details_cursor,
    ) {
        (0, _) => String::new(),
        (below, None) => format!("Tab: {below} more"),
        (below, Some(_)) => format!("{below} more"),
    };
    draw_box(
        frame,
        areas.details,
        "",
        &corner,
        app.details_cursor.is_some(),
    );
    for (area, (index, row)) in area.rows().zip(rows.iter().enumerate().skip(first)) {
        let line = &app.details.lines[row.line];
        let (lead, mark) = (inert(&line.lead), link_mark(line));
        let room = usize::from(area.width).saturating_sub(lead.width() + mark.width());
        let (text, trail) = (
            inert(&line.text),
            inert(line.trail.as_deref().unwrap_or_default()),
        );
        let trail = keep_start(
            &trail,
            room.saturating_sub(text.width() + 2).max(room * 3 / 5),
        );
        let shortened = || {
            shorten(
                &text,
                room.saturating_sub(if trail.is_empty() {
                    0
                } else {
                    trail.width() + 2
                }),
            )
            .into_owned()
        };
        let mut spans = vec![
            Span::styled(lead.to_string(), theme::tone(line.lead_tone)),
            Span::styled(mark, theme::ACCENT),
        ];
        if !row.is_first {
            spans = vec![Span::raw(" ".repeat(lead.width() + mark.width()))];
        }
        spans.push(Span::styled(
            row.piece.clone().unwrap_or_else(shortened),
            theme::tone(line.tone),
        ));
        frame.render_widget(Line::from(spans), area);
        let trail_tone = if matches!(line.lead_tone, Tone::Bad | Tone::Warning) {
            line.lead_tone
        } else {
            Tone::Faint
        };
        frame.render_widget(
            Line::from(Span::styled(trail.into_owned(), theme::tone(trail_tone))).right_aligned(),
            area,
        );
        if app.details_cursor == Some(index) {
            frame.buffer_mut().set_style(area, theme::SELECTED);
            frame.render_widget(
                Span::raw("›"),
                Rect {
                    x: area.x - 1,
                    ..area
                },
            );
        }
    }
}
