//! The details of the selected row.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::border::Border;
use super::theme;
use crate::symbols::signature::{keep_start, shorten};
use crate::tui::app::App;
use crate::tui::layout::areas::Areas;
use crate::tui::layout::details::{self, DetailsRow, link_mark};
use crate::view::format::inert;
use crate::view::{self, Tone};

/// The blanks between a list item and the trail at its right.
const TRAIL_GAP: usize = 2;

pub fn draw(frame: &mut Frame, app: &App, areas: &Areas) {
    let inside = areas.details_text();
    let rows = details::rows(app, inside.width);
    let first = details::first_shown(app, inside);
    let is_focused = app.details_cursor.is_some();
    let corner = match rows
        .len()
        .saturating_sub(first + usize::from(inside.height))
    {
        0 => String::new(),
        below if is_focused => format!("{below} more"),
        below => format!("Tab: {below} more"),
    };
    let border = Border {
        title: "",
        corner: &corner,
        is_focused,
    };
    border.draw(frame, areas.details);
    for (area, (index, row)) in inside.rows().zip(rows.iter().enumerate().skip(first)) {
        draw_row(frame, &app.details.lines[row.line], row, area);
        if app.details_cursor == Some(index) {
            frame.buffer_mut().set_style(area, theme::SELECTED);
            let x = area.x - 1;
            frame.render_widget(Span::raw("›"), Rect { x, ..area });
        }
    }
}

fn draw_row(frame: &mut Frame, line: &view::Line, row: &DetailsRow, area: Rect) {
    let lead = inert(&line.lead);
    let indent = lead.width() + link_mark(line).width();
    let room = usize::from(area.width).saturating_sub(indent);
    let text = inert(&line.text);

    // The trail gets what the text leaves, and three fifths of the room in any case.
    let left_by_text = room.saturating_sub(text.width() + TRAIL_GAP);
    let trail = inert(line.trail.as_deref().unwrap_or_default());
    let trail = keep_start(&trail, left_by_text.max(room * 3 / 5));
    let shown = match &row.piece {
        Some(piece) => piece.into(),
        None if trail.is_empty() => shorten(&text, room),
        None => shorten(&text, room.saturating_sub(trail.width() + TRAIL_GAP)),
    };

    let mut spans = Vec::new();
    if row.starts_line {
        spans.push(Span::styled(lead, theme::tone(line.lead_tone)));
        spans.push(Span::styled(link_mark(line), theme::ACCENT));
    } else {
        spans.push(Span::raw(" ".repeat(indent)));
    }
    spans.push(Span::styled(shown, theme::tone(line.tone)));
    frame.render_widget(Line::from(spans), area);

    let trail_tone = match line.lead_tone {
        Tone::Bad | Tone::Warning => line.lead_tone,
        _ => Tone::Faint,
    };
    let trail = Span::styled(trail, theme::tone(trail_tone));
    frame.render_widget(Line::from(trail).right_aligned(), area);
}
