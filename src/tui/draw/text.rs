//! Pieces of text that several parts of the screen draw.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use tui_input::Input;
use unicode_width::UnicodeWidthStr;

use crate::tui::layout::lines::wrap;
use crate::tui::navigation::OpenView;
use crate::tui::outline::Outline;
use crate::tui::theme::Theme;
use crate::view::format::{counted, inert};

/// A caption that starts with the filter, if there is one: `/parse · 3 hits · rest`.
pub fn after_hits(open: &OpenView, rest: &str) -> String {
    let Some(filtered) = &open.outline.arrangement.filtered else {
        return rest.to_owned();
    };
    let is_fuzzy = filtered.fuzzy && filtered.hits > 0;
    let hits = counted(filtered.hits, if is_fuzzy { "fuzzy hit" } else { "hit" });
    let bound = if filtered.complete { "" } else { "at least " };
    format!("/{} · {bound}{hits} · {rest}", open.filter)
}

/// Draws and wraps text of our own, whose line breaks count.
pub fn paragraph(frame: &mut Frame, area: Rect, text: &str, style: Style) {
    let lines = text.lines().flat_map(|line| wrap(line, area.width.into()));
    for (row, line) in area.rows().zip(lines) {
        frame.render_widget(Span::styled(line, style), row);
    }
}

/// What the title of a view says while library code is hidden in it.
pub fn library_badge(outline: &Outline) -> String {
    let Some(hidden) = &outline.arrangement.hidden else {
        return String::new();
    };
    match hidden.count_on_top() {
        0 => "library code hidden".to_owned(),
        rows => format!("{} hidden", counted(rows, "library row")),
    }
}

/// A line being typed, with the terminal's cursor in it.
pub fn input(frame: &mut Frame, theme: Theme, area: Rect, prompt: &str, input: &Input) {
    let prompt = format!(" {} ", inert(prompt));
    let room = usize::from(area.width).saturating_sub(prompt.width() + 1);
    let scroll = input.visual_scroll(room);
    let cursor = (prompt.width() + input.visual_cursor().saturating_sub(scroll))
        .min(area.width.into()) as u16;
    let shown: String = inert(input.value()).chars().skip(scroll).collect();
    frame.render_widget(
        Line::from(vec![Span::styled(prompt, theme.key()), Span::raw(shown)]),
        area,
    );
    frame.set_cursor_position((area.x + cursor, area.y));
}
