//! The line around a box, with its captions.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::{Block, BorderType};

use super::theme;
use crate::symbols::signature::keep_start;
use crate::view::{Tone, format};

/// The two corners of the box, and a blank on each side of a caption.
const AROUND_CAPTION: u16 = 4;

/// The line around a box. The focused box has the heavier line, so that focus shows without colour.
pub struct Border<'a> {
    pub title: &'a str,
    /// The caption at the bottom right.
    pub corner: &'a str,
    pub is_focused: bool,
}

impl<'a> Border<'a> {
    /// A focused border with no caption but its title.
    pub fn titled(title: &'a str) -> Self {
        Border {
            title,
            corner: "",
            is_focused: true,
        }
    }

    pub fn draw(&self, frame: &mut Frame, area: Rect) {
        let block = if self.is_focused {
            let block = Block::bordered().border_type(BorderType::Thick);
            block.border_style(theme::ACCENT)
        } else {
            Block::bordered().border_style(theme::tone(Tone::Faint))
        };
        let block = block
            .title(Line::styled(caption(self.title, area), theme::TITLE))
            .title_bottom(Line::from(caption(self.corner, area)).right_aligned());
        frame.render_widget(block, area);
    }
}

fn caption(text: &str, area: Rect) -> String {
    if text.is_empty() {
        return String::new();
    }
    let room = area.width.saturating_sub(AROUND_CAPTION);
    format!(" {} ", keep_start(&format::inert(text), room.into()))
}
