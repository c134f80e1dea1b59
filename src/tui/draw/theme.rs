//! The explorer's styles.
//!
//! Only the terminal's own palette is used, and never as a background, so light and dark themes both work.
//! Under `NO_COLOR` crossterm drops the colours; bold, dim, underline and reverse carry the rest.

use ratatui::style::{Color, Modifier, Style};

use crate::view::{Emphasis, Tone};

pub const ACCENT: Style = Style::new().fg(Color::Blue);
pub const TITLE: Style = Style::new()
    .fg(Color::Reset)
    .add_modifier(Modifier::BOLD)
    .remove_modifier(Modifier::DIM);
pub const KEY: Style = ACCENT.add_modifier(Modifier::BOLD);
pub const SELECTED: Style = Style::new()
    .fg(Color::Reset)
    .add_modifier(Modifier::REVERSED)
    .remove_modifier(Modifier::DIM);
pub const MARKED: Style = Style::new()
    .fg(Color::Magenta)
    .add_modifier(Modifier::BOLD.union(Modifier::UNDERLINED))
    .remove_modifier(Modifier::DIM);

pub fn tone(tone: Tone) -> Style {
    match tone {
        Tone::Plain => Style::new(),
        Tone::Strong => Style::new().bold(),
        Tone::Faint => Style::new().dim(),
        Tone::Good => Style::new().green(),
        // Yellow cannot be read on white.
        Tone::Warning => Style::new().magenta(),
        Tone::Bad | Tone::Hot => Style::new().red(),
        Tone::Cold => Style::new().cyan(),
    }
}

pub fn emphasis(emphasis: Emphasis) -> Style {
    match emphasis {
        Emphasis::Normal => Style::new(),
        Emphasis::Bright => Style::new().bold(),
        Emphasis::Dim => Style::new().dim(),
    }
}
