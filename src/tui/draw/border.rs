//! The line around a box, with its captions.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType};
use unicode_width::UnicodeWidthStr;

use crate::symbols::signature::keep_start;
use crate::tui::theme::Theme;
use crate::view::{Tone, format};

/// The two corners of the box, and a blank on each side of a caption.
const AROUND_CAPTION: usize = 4;

/// The line around a box.
#[derive(Default)]
pub struct Border<'a> {
    pub title: &'a str,
    /// A warning at the top right. The title gives way to it.
    pub badge: &'a str,
    /// The caption at the bottom right.
    pub corner: &'a str,
    pub is_focused: bool,
}

impl<'a> Border<'a> {
    /// A focused border with no caption but its title.
    pub fn titled(title: &'a str) -> Self {
        Border {
            title,
            is_focused: true,
            ..Border::default()
        }
    }

    pub fn draw(&self, frame: &mut Frame, theme: Theme, area: Rect) {
        let room = usize::from(area.width).saturating_sub(AROUND_CAPTION);
        let badge = caption(self.badge, room);
        let title = caption(self.title, room.saturating_sub(badge.width()));
        let corner = caption(self.corner, room);
        let block = block(theme, self.is_focused)
            .title(Span::styled(title, theme.title()))
            .title(Line::from(Span::styled(badge, theme.tone(Tone::Warning))).right_aligned())
            .title_bottom(Line::from(Span::styled(corner, theme.faint())).right_aligned());
        frame.render_widget(block, area);
    }
}

/// A box without captions. Where there are no colours to show the focus, a heavier line does.
pub fn block(theme: Theme, is_focused: bool) -> Block<'static> {
    let line = if is_focused && !theme.has_colours() {
        BorderType::Thick
    } else {
        BorderType::Rounded
    };
    let style = if is_focused {
        theme.accent()
    } else {
        theme.line()
    };
    Block::bordered().border_type(line).border_style(style)
}

fn caption(text: &str, room: usize) -> String {
    if text.is_empty() {
        return String::new();
    }
    format!(" {} ", keep_start(&format::inert(text), room))
}
