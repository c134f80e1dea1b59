//! Changes to a settings file that keep the rest of its text, comments and all.

use std::collections::BTreeSet;
use std::ops::Range;

use super::text::{self, WrittenList, key_span, line_end, line_start, next_token};
use super::written::{Key, Section};
use super::{Settings, Version, read_sections, read_text, read_version};
use crate::error::{Error, Result};
use crate::input::Log;

const INDIRECT_CALLS: &str = "indirect_calls";
const INDENT: &str = "  ";

/// A change to one list of `indirect_calls`. It says what differs, so that it also fits a file that has changed since.
#[derive(Clone, Default, PartialEq)]
pub struct ListChange {
    pub added: BTreeSet<String>,
    pub removed: BTreeSet<String>,
    /// If no name is left, the entry says `[]`. Otherwise it goes, since that would claim that nothing is called.
    pub may_be_empty: bool,
}

impl ListChange {
    /// The list after the change. `None` stands for no entry.
    pub fn applied_to(&self, list: Option<&Vec<String>>) -> Option<Vec<String>> {
        let mut list = list.cloned().unwrap_or_default();
        list.retain(|name| !self.removed.contains(name));
        for name in &self.added {
            if !list.contains(name) {
                list.push(name.clone());
            }
        }
        (self.may_be_empty || !list.is_empty()).then_some(list)
    }
}

impl Settings {
    pub fn change_targets(&mut self, function: &str, change: &ListChange) {
        match change.applied_to(self.indirect_calls.get(function)) {
            Some(list) => self.indirect_calls.insert(function.to_owned(), list),
            None => self.indirect_calls.remove(function),
        };
    }
}

/// The text of a settings file, while it is changed.
pub struct Document {
    text: String,
    line_break: &'static str,
}

/// An entry of `indirect_calls` as it is written.
struct WrittenEntry {
    key: Range<usize>,
    list: WrittenList,
    names: Vec<String>,
}

impl Document {
    /// An empty text starts a new file.
    pub fn new(text: &str) -> Self {
        let line_break = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let mut text = text.replace("\r\n", "\n");
        if text.trim().is_empty() {
            text = "version: 2".into();
        }
        if !text.ends_with('\n') {
            text.push('\n');
        }
        Document { text, line_break }
    }

    pub fn into_text(self) -> String {
        self.text.replace('\n', self.line_break)
    }

    pub fn settings(&self) -> Result<Settings> {
        read_text(&self.text, &mut Log::default()).map_err(|fault| Error::new(fault.note.message))
    }

    fn sections(&self) -> Option<Vec<(Key, Section)>> {
        read_sections(&self.text, read_version(&self.text).ok()?).ok()
    }

    fn span(&self, key: &Key) -> Option<Range<usize>> {
        let start = key.offset_in(&self.text)?;
        key_span(&self.text, start..start + key.text.len())
    }

    /// Changes what the file says that `function` calls. It fails unless the file then reads as it should.
    pub fn change_targets(&mut self, function: &str, change: &ListChange) -> Result<()> {
        let mut expected = self.settings()?;
        expected.change_targets(function, change);
        let edited = self.edit_entry(function, change, expected.indirect_calls.get(function));
        let is_as_expected = edited.is_some()
            && self
                .settings()
                .is_ok_and(|read| read.states_same_as(&expected));
        if !is_as_expected {
            return Err(Error::new(format!(
                "the way it is written leaves no safe place for the targets of {function}"
            )));
        }
        Ok(())
    }

    /// Makes the list of `function` the `wanted` one. Returns `None` if the text is in a form that is not understood.
    fn edit_entry(
        &mut self,
        function: &str,
        change: &ListChange,
        wanted: Option<&Vec<String>>,
    ) -> Option<()> {
        // From the end, so that the places of what is before stay right.
        for entry in self.entries(function)?.into_iter().rev() {
            for index in (0..entry.names.len()).rev() {
                if change.removed.contains(&entry.names[index]) {
                    let list = WrittenList::after(&self.text, entry.key.end)?;
                    self.remove_item(&list, index)?;
                }
            }
        }
        let entries = self.entries(function)?;
        let Some(wanted) = wanted else {
            for entry in entries.iter().rev() {
                self.remove_entry(entry);
            }
            return Some(());
        };
        let mut missing = wanted.clone();
        missing.retain(|name| !entries.iter().any(|entry| entry.names.contains(name)));
        match entries.last() {
            Some(entry) => self.add_items(entry, &missing),
            None => self.add_entry(function, wanted)?,
        }
        Some(())
    }

    fn entries(&self, function: &str) -> Option<Vec<WrittenEntry>> {
        let mut found = Vec::new();
        for (_, section) in self.sections()? {
            let Section::IndirectCalls(entries) = section else {
                continue;
            };
            for (key, names) in entries.0 {
                if key.text == function {
                    let key = self.span(&key)?;
                    found.push(WrittenEntry {
                        list: WrittenList::after(&self.text, key.end)?,
                        names: names.0.unwrap_or_default(),
                        key,
                    });
                }
            }
        }
        Some(found)
    }

    fn remove_item(&mut self, list: &WrittenList, index: usize) -> Option<()> {
        let item = list.items.get(index)?.clone();
        if list.brackets.is_none() {
            let dash = self.text[..item.start].rfind('-')?;
            self.cut(dash..item.end);
            return Some(());
        }
        let is_last = !self.cut_comma_after(item.end);
        self.cut(item);
        if is_last && index > 0 {
            self.cut_comma_after(list.items[index - 1].end);
        }
        Some(())
    }

    /// Removes an entry that has no items left.
    fn remove_entry(&mut self, entry: &WrittenEntry) {
        if let Some(brackets) = &entry.list.brackets {
            self.cut_comma_after(brackets.end);
            self.cut(brackets.end - 1..brackets.end);
            self.cut(brackets.start..brackets.start + 1);
        }
        self.cut(entry.key.clone());
    }

    /// Removes the next token if it is a comma, and returns whether it was.
    fn cut_comma_after(&mut self, at: usize) -> bool {
        let next = next_token(&self.text, at);
        let is_comma = self.text[next..].starts_with(',');
        if is_comma {
            self.cut(next..next + 1);
        }
        is_comma
    }

    /// Removes some text with the spaces after it, and its line if nothing else is on that.
    fn cut(&mut self, range: Range<usize>) {
        let rest = self.text[range.end..].trim_start_matches(' ');
        let start = line_start(&self.text, range.start);
        let before = &self.text[start..range.start];
        if before.trim().is_empty() && rest.starts_with('\n') {
            let end = line_end(&self.text, range.end);
            return self.text.replace_range(start..end, "");
        }
        // A comment needs a space before it.
        let needs_space = rest.starts_with('#') && !before.is_empty() && !before.ends_with(' ');
        let end = self.text.len() - rest.len();
        self.text
            .replace_range(range.start..end, if needs_space { " " } else { "" });
    }

    fn add_items(&mut self, entry: &WrittenEntry, names: &[String]) {
        let quoted = names.iter().map(|name| text::quoted(name));
        let (at, added) = match (entry.list.items.last(), &entry.list.brackets) {
            (Some(last), Some(_)) => (last.end, quoted.map(|name| format!(", {name}")).collect()),
            (None, Some(brackets)) => (brackets.start + 1, Vec::from_iter(quoted).join(", ")),
            (Some(last), None) => {
                let dash = &self.text[line_start(&self.text, last.start)..last.start];
                let lines = quoted.map(|name| format!("{dash}{name}\n"));
                (line_end(&self.text, last.end), lines.collect())
            }
            (None, None) => (entry.key.end, format!(" {}", text::list(names))),
        };
        self.text.insert_str(at, &added);
    }

    fn add_entry(&mut self, function: &str, names: &[String]) -> Option<()> {
        let lines = text::entry(function, &text::list(names));
        let Some(value) = self.value_of(INDIRECT_CALLS) else {
            self.text += &format!("{INDIRECT_CALLS}:\n{}", indented(&lines, INDENT));
            return Some(());
        };
        let first = next_token(&self.text, value.start);
        if self.text[first..].starts_with('{') {
            let is_empty = self.text[next_token(&self.text, first + 1)..].starts_with('}');
            let comma = if is_empty { "" } else { ", " };
            self.text
                .insert_str(first + 1, &format!("{}{comma}", lines.join(" ")));
            return Some(());
        }
        // It goes below its own line of `--suggest`, where the comments on it are.
        let suggestion = format!("# {}: [", text::quoted(function));
        let at = match self.text[value.clone()].find(&suggestion) {
            Some(offset) => line_end(&self.text, value.start + offset),
            None => value.end,
        };
        let added = indented(&lines, self.indent_of(&value));
        self.text.insert_str(at, &added);
        Some(())
    }

    /// From the colon of the last top-level key with this name to the end of its last indented line.
    fn value_of(&self, name: &str) -> Option<Range<usize>> {
        let sections = self.sections()?;
        let (key, _) = sections.iter().rfind(|(key, _)| key.text == name)?;
        let start = self.span(key)?.end;
        let mut end = line_end(&self.text, start);
        let mut at = end;
        for line in self.text[at..].split_inclusive('\n') {
            at += line.len();
            if line.starts_with(' ') && !line.trim().is_empty() {
                end = at;
            } else if !line.starts_with('#') && !line.trim().is_empty() {
                break;
            }
        }
        Some(start..end)
    }

    fn indent_of(&self, value: &Range<usize>) -> &str {
        let first = next_token(&self.text, value.start);
        let before = &self.text[line_start(&self.text, first)..first];
        if first < value.end && before.trim().is_empty() {
            before
        } else {
            INDENT
        }
    }

    pub fn has_line(&self, line: &str) -> bool {
        self.text.lines().any(|known| known.trim() == line)
    }

    /// Adds comments at the end of the file.
    pub fn add_paragraph(&mut self, lines: &[String]) {
        self.text += &format!("\n{}", indented(lines, ""));
    }

    /// Adds comments under a top-level key, so that an entry among them only has to lose its `#`.
    pub fn add_comments(&mut self, name: &str, lines: &[String]) {
        if lines.is_empty() {
            return;
        }
        let value = self.value_of(name);
        if let Some(value) = &value
            && !self.text[next_token(&self.text, value.start)..].starts_with(['{', '['])
        {
            let added = indented(lines, self.indent_of(value));
            return self.text.insert_str(value.end, &added);
        }
        // Version 1 warns of a key with nothing under it, and both warn of a repeated key.
        let is_quiet = value.is_none()
            && read_version(&self.text).is_ok_and(|version| version != Version::One);
        let mark = if is_quiet { "" } else { "# " };
        self.text += &format!("\n{mark}{name}:\n{}", indented(lines, INDENT));
    }
}

fn indented(lines: &[String], indent: &str) -> String {
    lines
        .iter()
        .map(|line| format!("{indent}{line}\n"))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The text after `f` has gained and lost these targets.
    fn changed(text: &str, added: &[&str], removed: &[&str]) -> Result<String> {
        let names = |names: &[&str]| names.iter().map(|name| name.to_string()).collect();
        let change = ListChange {
            added: names(added),
            removed: names(removed),
            may_be_empty: false,
        };
        let mut document = Document::new(&format!("version: 1\n{text}"));
        document.change_targets("f", &change)?;
        Ok(document
            .into_text()
            .split_once('\n')
            .expect("a line")
            .1
            .to_owned())
    }

    #[test]
    fn a_target_is_added_in_the_style_of_the_file() {
        for (before, after) in [
            (
                "# why\nsizes: {a: 1}",
                "# why\nsizes: {a: 1}\nindirect_calls:\n  f: [b]\n",
            ),
            (
                "indirect_calls: {g: []} # all\n",
                "indirect_calls: {f: [b], g: []} # all\n",
            ),
            (
                "indirect_calls:\n    g: []\n\n# next\nsizes: {}\n",
                "indirect_calls:\n    g: []\n    f: [b]\n\n# next\nsizes: {}\n",
            ),
            (
                "indirect_calls:\n  'f': [a, # one ]\n    c] # two\n",
                "indirect_calls:\n  'f': [a, # one ]\n    c, b] # two\n",
            ),
            (
                "indirect_calls:\n  f:\n  - a # one\n  g: []\n",
                "indirect_calls:\n  f:\n  - a # one\n  - b\n  g: []\n",
            ),
            (
                "indirect_calls:\r\n  f: # later\r\n",
                "indirect_calls:\r\n  f: [b] # later\r\n",
            ),
            (
                "indirect_calls:\n  # f: [a]\n  # g: []\n",
                "indirect_calls:\n  # f: [a]\n  f: [b]\n  # g: []\n",
            ),
        ] {
            assert_eq!(changed(before, &["b"], &[]).expect(before), after);
        }
    }

    #[test]
    fn a_target_is_removed_and_its_comment_stays() {
        for (before, after) in [
            (
                "indirect_calls:\n  f: [a, b, c]\n",
                "indirect_calls:\n  f: [a, c]\n",
            ),
            (
                "indirect_calls:\n  f: [a, b] # two\n",
                "indirect_calls:\n  f: [a] # two\n",
            ),
            (
                "indirect_calls:\n  f:\n    - b # why\n    - a\n",
                "indirect_calls:\n  f:\n    # why\n    - a\n",
            ),
            (
                "indirect_calls:\n  f: [b] # why\n  g: []\n",
                "indirect_calls:\n  # why\n  g: []\n",
            ),
            (
                "indirect_calls:\n  f: [b]\n  f: [a, b]\n",
                "indirect_calls:\n  f: []\n  f: [a]\n",
            ),
            (
                "indirect_calls: {f: [b], g: []}\n",
                "indirect_calls: {g: []}\n",
            ),
        ] {
            assert_eq!(changed(before, &[], &["b"]).expect(before), after);
        }
    }

    #[test]
    fn a_change_that_would_touch_another_entry_is_refused() {
        assert!(changed("indirect_calls:\n  f: &both [a]\n  g: *both\n", &["b"], &[]).is_err());
    }
}
