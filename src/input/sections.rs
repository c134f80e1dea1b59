//! The sections of a test file in the format of LLVM's `split-file`, which holds several files in one.
//!
//! ```text
//! Commentary, which belongs to no section.
//! ;--- profile.yaml
//! ...
//! ;--- module.ll
//! ...
//! ```

use super::scan;

/// How the line that starts a section begins, in the comment syntax of each language.
const MARKERS: [&str; 3] = [";--- ", "#--- ", "//--- "];
/// The part that all markers have in common, which is what is searched for.
const MARKER_DASHES: &str = "--- ";
/// How many bytes are searched for a first marker. Commentary is short, and this spares large dumps a whole pass.
const PROBED_LENGTH: usize = 1 << 20;

/// One of the files within a test file.
pub struct Section<'a> {
    pub name: &'a str,
    pub text: &'a str,
    /// How many lines of the whole file precede `text`, so that messages can give the whole file's line numbers.
    pub lines_before: usize,
}

/// The sections of `text`, of which there are none unless it has `;--- NAME` lines.
pub fn split_sections(text: &str) -> Vec<Section<'_>> {
    if !has_sections(text) {
        return Vec::new();
    }
    let mut sections: Vec<Section> = Vec::new();
    let mut section_start = 0;
    let mut lines_before = 0;
    for line in scan::lines_with(text, MARKER_DASHES) {
        let Some(name) = section_name(line) else {
            continue;
        };
        let marker_start = scan::offset_in(text, line);
        let preceding = &text[section_start..marker_start];
        if let Some(previous) = sections.last_mut() {
            previous.text = preceding;
        }
        lines_before += scan::count_lines(preceding) + 1;
        section_start = text.len().min(marker_start + line.len() + 1);
        // The section runs to the end of the file, unless another marker cuts it short.
        sections.push(Section {
            name,
            text: &text[section_start..],
            lines_before,
        });
    }
    sections
}

/// The text above the first marker. It is empty in a test, whose commentary quotes the output that it expects.
pub fn text_above_sections(text: &str) -> &str {
    let mut markers = scan::lines_with(text, MARKER_DASHES);
    let Some(first) = markers.find(|line| section_name(line).is_some()) else {
        return text;
    };
    let above = &text[..scan::offset_in(text, first)];
    let is_comment =
        |line: &str| line.is_empty() || line.starts_with([';', '#']) || line.starts_with("//");
    if above.contains(" RUN: ") || scan::lines(above).map(str::trim).all(is_comment) {
        return "";
    }
    above
}

fn has_sections(text: &str) -> bool {
    let start = &text[..text.floor_char_boundary(PROBED_LENGTH)];
    scan::lines_with(start, MARKER_DASHES).any(|line| section_name(line).is_some())
}

/// The name of the section that `line` starts, if it starts one.
fn section_name(line: &str) -> Option<&str> {
    let rest = MARKERS
        .iter()
        .find_map(|marker| line.strip_prefix(marker))?;
    let name = rest.trim();
    if name.is_empty() || name.contains(' ') {
        return None;
    }
    Some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sections_know_their_first_line() {
        let found = split_sections("about\n;--- a.yaml\none\ntwo\n;--- b.ll\nthree");
        let found: Vec<_> = found
            .iter()
            .map(|section| (section.name, section.text, section.lines_before))
            .collect();
        assert_eq!(found, [("a.yaml", "one\ntwo\n", 2), ("b.ll", "three", 5)]);
    }
}
