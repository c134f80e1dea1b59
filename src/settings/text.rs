//! The text of a settings file: how names are spelt in it, and where its parts are.
//!
//! No YAML library keeps comments, so a change is made to the text itself. This file knows only as much of YAML as
//! people write here, and `edit.rs` checks each result by reading it.

use std::ops::Range;

/// YAML lets a longer key stand only after `?`.
const LONGEST_KEY: usize = 1000;
/// The words that YAML would not read as text.
const RESERVED: [&str; 9] = ["null", "true", "false", "yes", "no", "on", "off", "y", "n"];

/// A name as YAML, which reads back as the same text whatever it holds.
pub fn quoted(name: &str) -> String {
    let is_word = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && part
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "_.$".contains(c))
    };
    if name.split("::").all(is_word) && !RESERVED.contains(&&*name.to_ascii_lowercase()) {
        return name.to_owned();
    }
    format!(
        "\"{}\"",
        printable(&name.replace('\\', "\\\\").replace('"', "\\\""))
    )
}

/// Text that can stand in a comment or between quotes. It cannot end the line, nor act on a terminal.
pub fn printable(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if character == ' ' || character.is_ascii_graphic() || character.is_alphanumeric() {
            escaped.push(character);
        } else {
            escaped += &format!("\\U{:08x}", u32::from(character));
        }
    }
    escaped
}

pub fn list(names: &[String]) -> String {
    let names: Vec<String> = names.iter().map(|name| quoted(name)).collect();
    format!("[{}]", names.join(", "))
}

/// The lines of one entry of a map, without their indentation.
pub fn entry(key: &str, value: &str) -> Vec<String> {
    let key = quoted(key);
    if key.len() > LONGEST_KEY {
        return vec![format!("? {key}"), format!(": {value}")];
    }
    vec![format!("{key}: {value}")]
}

pub fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |index| index + 1)
}

/// The start of the next line.
pub fn line_end(text: &str, at: usize) -> usize {
    text[at..]
        .find('\n')
        .map_or(text.len(), |index| at + index + 1)
}

/// The first place from `at` on that is no space and no comment.
pub fn next_token(text: &str, mut at: usize) -> usize {
    loop {
        at = text.len() - text[at..].trim_start().len();
        if !text[at..].starts_with('#') {
            return at;
        }
        at = line_end(text, at);
    }
}

/// The end of the name that starts at `start`. Within brackets a comma ends it too.
fn name_end(text: &str, start: usize, is_in_brackets: bool) -> Option<usize> {
    let rest = &text[start..];
    if let Some(quote) = rest.chars().next().filter(|&c| c == '"' || c == '\'') {
        let mut characters = rest.char_indices().skip(1);
        while let Some((index, character)) = characters.next() {
            if (quote == '"' && character == '\\')
                || (quote == '\'' && rest[index..].starts_with("''"))
            {
                characters.next();
            } else if character == quote {
                return Some(start + index + 1);
            }
        }
        return None;
    }
    let ends_name = |&(index, character): &(usize, char)| {
        let starts_comment = character == '#' && rest[..index].ends_with([' ', '\t']);
        character == '\n' || starts_comment || (is_in_brackets && ",]}".contains(character))
    };
    let length = rest
        .char_indices()
        .find(ends_name)
        .map_or(rest.len(), |(index, _)| index);
    let name = rest[..length].trim_end();
    (!name.is_empty()).then_some(start + name.len())
}

/// A key of a map, from its opening quote to its colon.
pub fn key_span(text: &str, name: Range<usize>) -> Option<Range<usize>> {
    let quote = usize::from(text[..name.start].ends_with(['"', '\'']));
    let colon = next_token(text, name.end + quote);
    text[colon..]
        .starts_with(':')
        .then(|| name.start - quote..colon + 1)
}

/// A list of names as it is written. A key without a value has one with no items and no brackets.
pub struct WrittenList {
    pub items: Vec<Range<usize>>,
    pub brackets: Option<Range<usize>>,
}

impl WrittenList {
    /// The list after the colon that ends at `start`.
    pub fn after(text: &str, start: usize) -> Option<Self> {
        let first = next_token(text, start);
        let mut items = Vec::new();
        if !text[first..].starts_with('[') {
            let mut dash = first;
            while text[dash..].starts_with("- ") {
                let item = next_token(text, dash + 1);
                let end = name_end(text, item, false)?;
                items.push(item..end);
                dash = next_token(text, end);
            }
            let brackets = None;
            return Some(WrittenList { items, brackets });
        }
        let mut at = next_token(text, first + 1);
        while !text[at..].starts_with(']') {
            let end = name_end(text, at, true)?;
            items.push(at..end);
            at = next_token(text, end);
            if text[at..].starts_with(',') {
                at = next_token(text, at + 1);
            }
        }
        let brackets = Some(first..at + 1);
        Some(WrittenList { items, brackets })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_reads_back_as_itself() {
        let long = "x".repeat(2000);
        let odd = [
            "null",
            "a\nroots: {b: 1}",
            "*x",
            "a, b]",
            "\"\\",
            "a\u{2028}\u{85}\u{1b}é",
            "1",
            "a::b",
        ];
        for name in odd.into_iter().chain([long.as_str()]) {
            let text = entry(name, &list(&[name.to_owned()])).join("\n");
            let read: serde_yaml::Value = serde_yaml::from_str(&text).expect("YAML");
            assert_eq!(read[name][0], name, "{text}");
        }
    }
}
