//! A line of text whose parts have styles of their own.

use std::ops::Range;

use ratatui::style::Style;
use ratatui::text::Span;

use crate::symbols::signature::{quiet_parts, quiet_parts_of_function};
use crate::tui::theme::Theme;

/// A text, with styles that are laid over one another in the order in which they were given.
pub struct StyledText<'a> {
    text: &'a str,
    layers: Vec<Layer>,
}

/// A style for some bytes of a text.
struct Layer {
    bytes: Range<usize>,
    style: Style,
}

impl<'a> StyledText<'a> {
    pub fn new(text: &'a str, style: Style) -> Self {
        let layers = Vec::new();
        StyledText { text, layers }.with(std::iter::once(0..text.len()), style)
    }

    /// A label in which scopes, folders and arguments are quiet.
    pub fn label(text: &'a str, style: Style, theme: Theme) -> Self {
        StyledText::new(text, style).with(quiet_parts(text), theme.faint())
    }

    /// A function, of which all but its own name is quiet.
    pub fn function(text: &'a str, style: Style, theme: Theme) -> Self {
        StyledText::new(text, style).with(quiet_parts_of_function(text), theme.faint())
    }

    pub fn with(mut self, parts: impl IntoIterator<Item = Range<usize>>, style: Style) -> Self {
        self.layers
            .extend(parts.into_iter().map(|bytes| Layer { bytes, style }));
        self
    }

    /// Highlights what a search has matched. `marks` counts characters.
    pub fn marked(self, marks: &[usize], theme: Theme) -> Self {
        let characters = self.text.char_indices().enumerate();
        let marked = characters.filter(|(index, _)| marks.contains(index));
        self.with(
            marked.map(|(_, (offset, _))| offset..offset + 1),
            theme.matched(),
        )
    }

    pub fn spans(&self) -> Vec<Span<'static>> {
        let mut spans: Vec<Span> = Vec::new();
        for (offset, character) in self.text.char_indices() {
            let layers = self
                .layers
                .iter()
                .filter(|layer| layer.bytes.contains(&offset));
            let style = layers.fold(Style::new(), |style, layer| style.patch(layer.style));
            match spans.last_mut() {
                Some(last) if last.style == style => last.content.to_mut().push(character),
                _ => spans.push(Span::styled(character.to_string(), style)),
            }
        }
        spans
    }
}
