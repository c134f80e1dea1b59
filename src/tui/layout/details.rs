//! The lines of the details, broken into rows of the screen.

use std::ops::Range;

use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use super::lines;
use crate::symbols::signature::{quiet_parts, shorten, tidy};
use crate::tui::app::App;
use crate::view::format::inert;
use crate::view::{Details, Line, Tone};

/// Until the details have the focus, a long name may take this many rows, so that what follows stays in sight.
const NAME_ROWS: usize = 3;
/// Text is never wrapped narrower than this, however long its lead is.
const NARROWEST_TEXT: usize = 8;

/// One row of the screen in the details.
pub struct DetailsRow {
    /// The index of the line that it shows, or shows part of.
    pub line: usize,
    /// `None` for a list item or nearby source code, which are cut only when drawn.
    pub piece: Option<String>,
    /// The bytes of the line that may be skipped in reading. Only a title has any.
    pub quiet: Vec<Range<usize>>,
    /// The offset of the piece in its line.
    pub start: usize,
}

/// The rows of the selected row's details.
pub fn rows(app: &App, width: u16) -> Vec<DetailsRow> {
    rows_of(&app.details, width, app.details_cursor.is_some())
}

pub fn rows_of(details: &Details, width: u16, is_focused: bool) -> Vec<DetailsRow> {
    let mut rows = Vec::new();
    for (index, line) in details.lines.iter().enumerate() {
        // Of source code, only the line that the row is about is worth several rows.
        let is_nearby_code = line.tokens.is_some() && line.tone != Tone::Strong;
        if line.trail.is_some() || is_nearby_code {
            rows.push(DetailsRow {
                line: index,
                piece: None,
                quiet: Vec::new(),
                start: 0,
            });
            continue;
        }
        let indent = line.lead.width() + link_mark(line).width();
        let room = usize::from(width).saturating_sub(indent);
        let room = room.max(NARROWEST_TEXT);
        let is_title = index == 0;
        let whole = inert(&line.text);
        let text = if is_title && !is_focused {
            shorten(&tidy(&whole), room * NAME_ROWS).into_owned()
        } else {
            whole.into_owned()
        };
        let quiet = if is_title {
            quiet_parts(&text)
        } else {
            Vec::new()
        };
        let mut start = 0;
        for piece in lines::wrap(&text, room) {
            let length = piece.len();
            rows.push(DetailsRow {
                line: index,
                piece: Some(piece),
                quiet: quiet.clone(),
                start,
            });
            start += length;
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
