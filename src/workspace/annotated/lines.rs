//! Makes the lines of a listing from a file's text and its marks.

use std::collections::BTreeMap;

use crate::view::Mark;
use crate::view::format::inert;
use crate::view::listing::ListedLine;
use crate::view::syntax::Highlighter;

/// A line is cut after so many bytes, since generated code can have a whole table on one.
const LONGEST_LINE: usize = 1000;

/// A tab in a file that is indented with tabs alone. Any width will do there, and a small one saves room.
const NARROW_TAB: usize = 4;
/// A tab in a file that is also indented with blanks, as GNU's are. Only the terminal's own width lines those up.
const WIDE_TAB: usize = 8;

/// Every line of `text`, and after those the lines that only the marks know of.
pub fn listed(file_name: &str, text: &str, marks: Vec<Mark>) -> Vec<ListedLine> {
    let mut by_line = BTreeMap::<u32, Vec<Mark>>::new();
    for mark in marks {
        by_line.entry(mark.position.line).or_default().push(mark);
    }
    let mut highlighter = Highlighter::for_file(file_name);
    let tab = if text.contains("\n    ") {
        WIDE_TAB
    } else {
        NARROW_TAB
    };
    let mut lines = Vec::new();
    for (number, code) in (1..).zip(text.lines()) {
        lines.push(ListedLine {
            number,
            code: harmless(code, tab),
            highlighter: highlighter.clone(),
            marks: merged(by_line.remove(&number).unwrap_or_default()),
        });
        highlighter.skip(code);
    }
    for (number, marks) in by_line {
        lines.push(ListedLine {
            number,
            code: String::new(),
            highlighter: highlighter.clone(),
            marks: merged(marks),
        });
    }
    lines
}

fn harmless(code: &str, tab: usize) -> String {
    let kept = &code[..code.floor_char_boundary(LONGEST_LINE)];
    let mut expanded = String::new();
    let mut column = 0;
    for character in kept.trim_end().chars() {
        if character == '\t' {
            let blanks = tab - column % tab;
            expanded.push_str(&" ".repeat(blanks));
            column += blanks;
        } else {
            expanded.push(character);
            column += 1;
        }
    }
    if kept.len() < code.len() {
        expanded.push('…');
    }
    inert(&expanded).into_owned()
}

/// Makes one mark of each set of equal ones, and puts the most prominent first.
fn merged(mut marks: Vec<Mark>) -> Vec<Mark> {
    // The largest of each set comes first, and stands for it.
    marks.sort_by(|one, other| {
        let by_identity = identity(one).cmp(&identity(other));
        by_identity.then_with(|| larger_first(one, other))
    });
    let mut merged: Vec<Mark> = Vec::new();
    for mark in marks {
        match merged.last_mut() {
            Some(first) if identity(first) == identity(&mark) => absorb(first, &mark),
            _ => merged.push(mark),
        }
    }
    let rank = |mark: &Mark| (mark.kind.prominence, mark.kind.word);
    merged.sort_by(|one, other| {
        let by_rank = rank(one).cmp(&rank(other));
        by_rank.then_with(|| larger_first(one, other))
    });
    merged
}

fn identity(mark: &Mark) -> (&str, u32, &str) {
    // One input may give a definition's column, and another only its line.
    let column = if mark.is_definition {
        0
    } else {
        mark.position.column
    };
    (mark.kind.word, column, &mark.about)
}

fn larger_first(one: &Mark, other: &Mark) -> std::cmp::Ordering {
    let amount = |mark: &Mark| mark.amount.unwrap_or(f64::NEG_INFINITY);
    amount(other).total_cmp(&amount(one))
}

fn absorb(first: &mut Mark, other: &Mark) {
    first.is_minimum |= other.is_minimum;
    match (&mut first.amount, other.amount) {
        (Some(total), Some(amount)) if first.kind.is_added => {
            *total += amount;
            first.overlap += other.overlap;
        }
        // The count says what the amount is made of.
        (Some(_), None) => return,
        _ => {}
    }
    first.count = first.count.saturating_add(other.count);
}
