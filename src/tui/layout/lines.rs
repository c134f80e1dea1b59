//! The breaking of text into lines, and the choice of the lines in sight.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::view::format::inert;

/// Makes `text` inert, and breaks it at blanks where it can, then at the slashes of a long path, and else anywhere.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines = Vec::new();
    let mut line = String::new();
    let mut used = 0;
    let text = inert(text);
    let in_pieces =
        |word| str::split_inclusive(word, move |it| it == '/' && str::width(word) > width);
    for word in text.split_inclusive(' ').flat_map(in_pieces) {
        let length = word.trim_end().width();
        let starts_next_line = used + length > width && length <= width;
        for (index, character) in word.chars().enumerate() {
            let columns = character.width().unwrap_or(0);
            let breaks = used + columns > width || (starts_next_line && index == 0);
            if breaks && used > 0 && character != ' ' {
                lines.push(std::mem::take(&mut line));
                used = 0;
            }
            used += columns;
            line.push(character);
        }
    }
    lines.push(line);
    lines
}

/// The first row to draw of a list that scrolls only to keep its cursor in sight.
pub fn first_shown(cursor: usize, height: u16) -> usize {
    (cursor + 1).saturating_sub(usize::from(height).max(1))
}
