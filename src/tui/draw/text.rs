//! Puts text on the screen: made inert, wrapped, with hits marked.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use tui_input::Input;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::theme;
use crate::view::format::inert;

/// Breaks at blanks where it can, and within a long name where it must.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines = vec![String::new()];
    let mut used = 0;
    for word in inert(text).split_inclusive(' ') {
        let length = word.trim_end().width();
        let moves_down = used + length > width && length <= width;
        for (index, character) in word.chars().enumerate() {
            let columns = character.width().unwrap_or(0);
            if used > 0
                && character != ' '
                && (used + columns > width || (moves_down && index == 0))
            {
                lines.push(String::new());
                used = 0;
            }
            used += columns;
            lines
                .last_mut()
                .into_iter()
                .for_each(|line| line.push(character));
        }
    }
    lines
}

/// For our own text, whose line breaks count.
pub fn paragraph(frame: &mut Frame, area: Rect, text: &str, style: Style) {
    let lines = text.lines().flat_map(|line| wrap(line, area.width.into()));
    for (row, line) in area.rows().zip(lines) {
        frame.render_widget(Span::styled(line, style), row);
    }
}

pub fn marked(text: &str, marks: &[usize], style: Style) -> Vec<Span<'static>> {
    let mut spans: Vec<Span> = Vec::new();
    for (index, character) in text.chars().enumerate() {
        let style = if marks.contains(&index) {
            style.patch(theme::MARKED)
        } else {
            style
        };
        match spans.last_mut() {
            Some(last) if last.style == style => last.content.to_mut().push(character),
            _ => spans.push(Span::styled(character.to_string(), style)),
        }
    }
    spans
}

/// A line being typed, with the terminal's cursor in it.
pub fn input(frame: &mut Frame, area: Rect, prompt: &str, input: &Input) {
    let prompt = format!(" {} ", inert(prompt));
    let room = usize::from(area.width).saturating_sub(prompt.width() + 1);
    let scroll = input.visual_scroll(room);
    let cursor = (prompt.width() + input.visual_cursor().saturating_sub(scroll))
        .min(area.width.into()) as u16;
    let shown: String = inert(input.value()).chars().skip(scroll).collect();
    frame.render_widget(
        Line::from(vec![Span::styled(prompt, theme::KEY), Span::raw(shown)]),
        area,
    );
    frame.set_cursor_position((area.x + cursor, area.y));
}
