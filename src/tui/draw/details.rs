//! The details of the selected row.

use std::ops::Range;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::border::Border;
use super::styled::StyledText;
use crate::symbols::signature::{keep_start, shorten};
use crate::tui::app::App;
use crate::tui::layout::areas::{Areas, PADDED_BORDER, PADDING};
use crate::tui::layout::details::{self, DetailsRow, link_mark};
use crate::tui::theme::Theme;
use crate::view::format::inert;
use crate::view::{self, Details, Tone};

/// The blanks between a list item and the trail at its right.
const TRAIL_GAP: usize = 2;

pub fn draw(frame: &mut Frame, app: &App, areas: &Areas) {
    let inside = areas.details_text();
    let rows = details::rows(app, inside.width);
    let first = details::first_shown(app, inside);
    let is_focused = app.details_cursor.is_some();
    let rows_below = rows
        .len()
        .saturating_sub(first + usize::from(inside.height));
    let corner = match rows_below {
        0 => String::new(),
        below if is_focused => format!("{below} more"),
        below => format!("Tab: {below} more"),
    };
    let border = Border {
        corner: &corner,
        is_focused,
        ..Border::default()
    };
    border.draw(frame, app.theme, areas.details);
    for (area, (index, row)) in inside.rows().zip(rows.iter().enumerate().skip(first)) {
        draw_row(frame, app.theme, &app.details.lines[row.line], row, area);
        if app.details_cursor == Some(index) {
            let whole_row = area.outer(PADDING);
            frame.render_widget(Span::styled("›", app.theme.key()), whole_row);
            app.theme.select(frame.buffer_mut(), whole_row);
        }
    }
}

/// Draws as much of any details as fits, in a box that cannot have the focus.
pub fn draw_preview(frame: &mut Frame, theme: Theme, preview: &Details, area: Rect) {
    Border::default().draw(frame, theme, area);
    let inside = area.inner(PADDED_BORDER);
    let is_focused = false;
    let rows = details::rows_of(preview, inside.width, is_focused);
    for (area, row) in inside.rows().zip(rows) {
        draw_row(frame, theme, &preview.lines[row.line], &row, area);
    }
}

fn draw_row(frame: &mut Frame, theme: Theme, line: &view::Line, row: &DetailsRow, area: Rect) {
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
        None if line.tokens.is_some() => keep_start(&text, room),
        None if trail.is_empty() => shorten(&text, room),
        None => shorten(&text, room.saturating_sub(trail.width() + TRAIL_GAP)),
    };

    let mut spans = Vec::new();
    if row.start == 0 {
        spans.push(Span::styled(lead, theme.tone(line.lead_tone)));
        spans.push(Span::styled(link_mark(line), theme.accent()));
    } else {
        spans.push(Span::raw(" ".repeat(indent)));
    }
    spans.extend(styled(theme, line, row, &shown).spans());
    frame.render_widget(Line::from(spans), area);

    let trail_tone = match line.lead_tone {
        Tone::Bad | Tone::Warning => line.lead_tone,
        _ => Tone::Faint,
    };
    let trail = Span::styled(trail, theme.tone(trail_tone));
    frame.render_widget(Line::from(trail).right_aligned(), area);
}

fn styled<'a>(theme: Theme, line: &view::Line, row: &DetailsRow, shown: &'a str) -> StyledText<'a> {
    let style = theme.tone(line.tone);
    let in_piece = |bytes: &Range<usize>| {
        bytes.start.saturating_sub(row.start)..bytes.end.saturating_sub(row.start)
    };
    if let Some(tokens) = &line.tokens {
        let mut code = StyledText::new(shown, style);
        for token in tokens {
            code = code.with([in_piece(&token.bytes)], theme.token(token.kind));
        }
        return code;
    }
    if row.piece.is_some() {
        StyledText::new(shown, style).with(row.quiet.iter().map(in_piece), theme.faint())
    } else if line.function.is_some() {
        StyledText::function(shown, style, theme)
    } else {
        StyledText::label(shown, style, theme)
    }
}
