//! The lines of the details, broken into rows of the screen.

use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use super::lines;
use crate::symbols::signature::shorten;
use crate::tui::app::App;
use crate::view::Line;

/// Until the details have the focus, a long name may take this many rows, so that what follows stays in sight.
const NAME_ROWS: usize = 3;
/// Text is never wrapped narrower than this, however long its lead is.
const NARROWEST_TEXT: usize = 8;

/// One row of the screen in the details.
pub struct DetailsRow {
    /// The index of the line that it shows, or shows part of.
    pub line: usize,
    /// `None` for a list item, which is shortened only when drawn.
    pub piece: Option<String>,
    pub starts_line: bool,
}

pub fn rows(app: &App, width: u16) -> Vec<DetailsRow> {
    let mut rows = Vec::new();
    for (index, line) in app.details.lines.iter().enumerate() {
        if line.trail.is_some() {
            rows.push(DetailsRow {
                line: index,
                piece: None,
                starts_line: true,
            });
            continue;
        }
        let indent = line.lead.width() + link_mark(line).width();
        let room = usize::from(width).saturating_sub(indent);
        let room = room.max(NARROWEST_TEXT);
        let text = if index == 0 && app.details_cursor.is_none() {
            shorten(&line.text, room * NAME_ROWS)
        } else {
            line.text.as_str().into()
        };
        for (number, piece) in lines::wrap(&text, room).into_iter().enumerate() {
            rows.push(DetailsRow {
                line: index,
                piece: Some(piece),
                starts_line: number == 0,
            });
        }
    }
    rows
}

pub fn link_mark(line: &Line) -> &'static str {
    if line.link.is_some() { "→ " } else { "" }
}

/// The index of the row at the top of `area`.
pub fn first_shown(app: &App, area: Rect) -> usize {
    lines::first_shown(app.details_cursor.unwrap_or(0), area.height)
}
