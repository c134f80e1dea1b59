//! A table in GitHub's Markdown, for a comment on a pull request.

use std::io::{Result, Write};

use super::Options;
use super::excerpt::{Item, choose, why_empty};
use crate::symbols::signature::{keep_start, shorten};
use crate::view::format::{counted, inert};
use crate::view::{Arrangement, Column, RowId, Value};

/// A comment may hold 65,536 characters, so without `--top` the table ends before that.
const MOST_CHARACTERS: usize = 60_000;
const WIDEST_NAME: usize = 100;

/// `failures` are the checks that did not pass, which a reader should see first.
pub fn markdown(
    out: &mut dyn Write,
    arrangement: &Arrangement,
    failures: &[String],
    options: Options,
) -> Result<()> {
    let view = &arrangement.view;
    let heading = Some(&view.summary)
        .filter(|summary| !summary.is_empty())
        .map(|summary| format!("**{}**", prose(summary.trim())));
    let failures = failures
        .iter()
        .map(|failure| format!("- **Failed:** {}", code(&keep_start(failure, 400))));
    let notes = view
        .notes
        .iter()
        .map(|note| format!("> {}", prose(&note.text)));
    let mut text: String = heading
        .into_iter()
        .chain(failures)
        .chain(notes)
        .map(|block| block + "\n\n")
        .collect();
    let items = choose(arrangement, options.top);
    let rows = || {
        items.iter().filter_map(|(item, _)| {
            if let Item::Row(row) = item {
                Some(*row)
            } else {
                None
            }
        })
    };
    if rows().next().is_none() {
        return writeln!(out, "{text}{}", prose(why_empty(arrangement)));
    }
    let label = view.label_column();
    let is_used =
        |&(index, _): &(usize, &Column)| rows().any(|row| !view.text(row, index, false).is_empty());
    let columns: Vec<_> = view.visible_columns().filter(is_used).collect();
    let cell = |row: RowId, index: usize, column: &Column| {
        let text = view.text(row, index, options.raw_names);
        match view.rows.cell(row, index) {
            _ if text.trim().is_empty() => String::new(),
            Value::Code(..) => text,
            _ if column.is_numeric() => prose(&text),
            _ if index == label && !view.is_prose() => code(&shorten(&text, WIDEST_NAME)),
            _ => code(&keep_start(&text, 3 * WIDEST_NAME)),
        }
    };
    // A table is cut into cells before anything else is read, so a bar is escaped even within code.
    let line = |cells: Vec<String>| {
        format!(
            "| {} |\n",
            cells
                .iter()
                .map(|cell| cell.replace('|', "\\|"))
                .collect::<Vec<_>>()
                .join(" | ")
        )
    };
    text += &line(
        columns
            .iter()
            .map(|(_, column)| prose(column.title))
            .collect(),
    );
    text += &line(
        columns
            .iter()
            .map(|(_, column)| if column.is_numeric() { "--:" } else { ":--" }.into())
            .collect(),
    );
    for (item, depth) in &items {
        if text.len() > MOST_CHARACTERS && options.top.is_none() {
            return writeln!(
                out,
                "{text}\nThe table is cut here; `--top N` or `--filter` chooses its rows."
            );
        }
        let indented = |index: usize, text: String| {
            if index == label {
                "&emsp;".repeat((*depth).min(20)) + &text
            } else {
                text
            }
        };
        let fill = |&(index, column): &(usize, &Column)| match *item {
            Item::Row(row) => indented(index, cell(row, index, column)),
            Item::More(count) if index == label => {
                indented(index, format!("… {}", counted(count, "more row")))
            }
            Item::More(_) => String::new(),
        };
        text += &line(columns.iter().map(fill).collect());
    }
    out.write_all(text.as_bytes())
}

/// Within a code span nothing is markup, a link or a mention.
fn code(text: &str) -> String {
    let text = inert(text);
    let fence = "`".repeat(
        text.split(|character| character != '`')
            .map(str::len)
            .max()
            .unwrap_or(0)
            + 1,
    );
    let padding = if text.contains('`') { " " } else { "" };
    // A backslash before a bar would undo the bar's own.
    format!(
        "{fence}{padding}{}{padding}{fence}",
        text.replace("\\|", "\\\u{2060}|")
    )
}

fn prose(text: &str) -> String {
    let escape = |character: char| match character {
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '~' | '!' | '$' => {
            format!("\\{character}")
        }
        // Mentions, references and addresses are found after escapes are undone; a word joiner breaks them up unseen.
        '@' | '#' => format!("{character}\u{2060}"),
        _ => character.into(),
    };
    inert(text)
        .chars()
        .map(escape)
        .collect::<String>()
        .replace("://", ":\u{2060}//")
        .replace("www.", "www\u{2060}.")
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
