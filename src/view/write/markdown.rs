//! A view as a table in GitHub's Markdown, for a comment on a pull request.

use std::io::{Result, Write};

use super::Options;
use super::excerpt::{ExcerptLine, LineContent, excerpt, has_rows, why_empty};
use crate::symbols::signature::{keep_start, shorten};
use crate::view::format::{counted, inert};
use crate::view::{Arrangement, RowId, Value, View};

/// The length after which the table ends unless `--top` is given, since a comment may hold 65,536 characters.
const MOST_BYTES: usize = 60_000;

// These bounds keep any one line from using up much of the comment.
const WIDEST_NAME: usize = 100;
const WIDEST_TEXT: usize = 300;
const WIDEST_FAILURE: usize = 400;
const DEEPEST_INDENT: usize = 20;

/// A character that is not seen, and so can break up text that would otherwise be taken for markup.
const WORD_JOINER: char = '\u{2060}';

/// Writes a view's summary and notes, and then a table of the rows that matter most.
///
/// `failures` are the checks that did not pass, which a reader should see first.
pub fn markdown(
    out: &mut dyn Write,
    arrangement: &Arrangement,
    failures: &[String],
    options: Options,
) -> Result<()> {
    let view = &arrangement.view;
    let mut text = preamble(view, failures);
    let lines = excerpt(arrangement, options.top);
    if !has_rows(&lines) {
        return writeln!(out, "{text}{}", prose(why_empty(arrangement)));
    }

    let table = MarkdownTable::new(view, &lines, options);
    text += &table.heading();
    for line in &lines {
        if text.len() > MOST_BYTES && options.top.is_none() {
            text += "\nThe table is cut here; `--top N` or `--filter` chooses its rows.\n";
            break;
        }
        text += &table.line(line);
    }
    out.write_all(text.as_bytes())
}

/// The paragraphs above the table: the summary, the failures and the notes.
fn preamble(view: &View, failures: &[String]) -> String {
    let mut text = String::new();
    if !view.summary.is_empty() {
        text += &format!("**{}**\n\n", prose(view.summary.trim()));
    }
    for failure in failures {
        let failure = keep_start(failure, WIDEST_FAILURE);
        text += &format!("- **Failed:** {}\n\n", code(&failure));
    }
    for note in &view.notes {
        text += &format!("> {}\n\n", prose(&note.text));
    }
    text
}

/// The layout of a view's table, which turns the lines of an excerpt into lines of Markdown.
struct MarkdownTable<'a> {
    view: &'a View,
    options: Options<'a>,
    /// The view's visible columns that have text in at least one of the printed rows.
    columns: Vec<usize>,
    label_column: usize,
}

impl<'a> MarkdownTable<'a> {
    fn new(view: &'a View, lines: &[ExcerptLine], options: Options<'a>) -> Self {
        let raw_names = false;
        let mut columns = Vec::new();
        for (column, _) in view.visible_columns() {
            let mut rows = lines.iter().filter_map(ExcerptLine::row);
            if rows.any(|row| !view.text(row, column, raw_names).is_empty()) {
                columns.push(column);
            }
        }
        MarkdownTable {
            view,
            options,
            columns,
            label_column: view.label_column(),
        }
    }

    /// The line of titles, and the line below it that says how each column is aligned.
    fn heading(&self) -> String {
        let mut titles = Vec::new();
        let mut alignments = Vec::new();
        for &index in &self.columns {
            let column = &self.view.columns[index];
            let alignment = if column.is_numeric() { "--:" } else { ":--" };
            titles.push(prose(column.title));
            alignments.push(alignment.to_owned());
        }
        table_line(&titles) + &table_line(&alignments)
    }

    fn line(&self, line: &ExcerptLine) -> String {
        let mut cells = Vec::new();
        for &column in &self.columns {
            let is_label = column == self.label_column;
            let mut cell = match line.content {
                LineContent::Row(row) => self.cell(row, column),
                LineContent::Omitted(count) if is_label => {
                    format!("… {}", counted(count, "more row"))
                }
                LineContent::Omitted(_) => String::new(),
            };
            if is_label {
                // Markdown drops ordinary blanks from the start of a cell.
                let indent = "&emsp;".repeat(line.depth.min(DEEPEST_INDENT));
                cell.insert_str(0, &indent);
            }
            cells.push(cell);
        }
        table_line(&cells)
    }

    /// One cell as Markdown. Text that may come from an input is set as code.
    fn cell(&self, row: RowId, column: usize) -> String {
        let text = self.view.text(row, column, self.options.spelling.raw_names);
        let text = self.options.spelling.with_short_paths(&text).into_owned();
        if text.trim().is_empty() {
            return String::new();
        }
        let is_our_own_text = matches!(self.view.rows.cell(row, column), Value::Code(..));
        if is_our_own_text {
            return text;
        }
        if self.view.columns[column].is_numeric() {
            return prose(&text);
        }
        if column == self.label_column && !self.view.is_prose() {
            return code(&shorten(&text, WIDEST_NAME));
        }
        code(&keep_start(&text, WIDEST_TEXT))
    }
}

/// One line of a table, from cells that are already Markdown.
fn table_line(cells: &[String]) -> String {
    // A table is cut into cells before anything else is read, so a bar is escaped even within code.
    let escaped: Vec<String> = cells.iter().map(|cell| cell.replace('|', "\\|")).collect();
    format!("| {} |\n", escaped.join(" | "))
}

/// `text` as a code span, within which nothing is markup, a link or a mention.
fn code(text: &str) -> String {
    // A backslash before a bar would undo the one with which the table escapes that bar.
    let text = inert(text).replace("\\|", &format!("\\{WORD_JOINER}|"));
    // The fence must be longer than any run of backticks within it, and must not touch one.
    let backtick_runs = text.split(|character| character != '`');
    let longest_run = backtick_runs.map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let padding = if longest_run > 0 { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// `text` as ordinary words, escaped so that nothing in it is markup, a link or a mention.
///
/// Mentions, references and addresses are found after escapes are undone, so a word joiner breaks those up instead.
fn prose(text: &str) -> String {
    let mut escaped = String::new();
    for character in inert(text).chars() {
        match character {
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '~' | '!' | '$' => {
                escaped.push('\\');
                escaped.push(character);
            }
            '@' | '#' => {
                escaped.push(character);
                escaped.push(WORD_JOINER);
            }
            _ => escaped.push(character),
        }
    }
    escaped
        .replace("://", &format!(":{WORD_JOINER}//"))
        .replace("www.", &format!("www{WORD_JOINER}."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_in_a_name_stays_text() {
        assert_eq!(code("`vftable'``"), "``` `vftable'`` ```");
        assert_eq!(prose("<b>[x](y)_@all"), "\\<b\\>\\[x\\](y)\\_@\u{2060}all");
    }
}
