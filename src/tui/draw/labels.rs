//! The labels of the rows in sight. Rows that would look equal once shortened show what tells them apart.

use unicode_width::UnicodeWidthStr;

use crate::symbols::signature::{distinguishing_word, keep_start, shorten, tidy};
use crate::view::{Need, RowId, Spelling, Value, View};

/// A label with the room that it has.
pub struct WholeLabel {
    pub text: String,
    /// The label, and whatever else is known of its row that might differ from another's.
    pub identity: String,
    /// The words that stand beside it in its row. Where these differ, the rows do not look equal.
    pub beside: String,
    pub room: usize,
}

impl WholeLabel {
    /// The label of a row, with nothing beside it.
    pub fn of(spelling: Spelling, view: &View, row: RowId, room: usize) -> Self {
        let text = tidy(&spelling.cell(view, row, view.label_column()));
        let mut identity = text.clone();
        if let Some(function) = view.rows.function(row) {
            identity += &format!(" {}", spelling.text(function.readable()));
        }
        // A caller or a place may be in a column for which there is no room.
        for (column, spec) in view.visible_columns() {
            if spec.need != Need::Always && !spec.is_numeric() {
                identity += &format!(" {}", spelling.cell(view, row, column));
            }
        }
        // Copies of one inline function differ only in the file that they were read from.
        for (column, _) in view.data_columns() {
            if let Value::Text(text, _) = view.rows.cell(row, column)
                && text.contains('/')
            {
                identity += &format!(" {}", spelling.text(&text));
            }
        }
        WholeLabel {
            text,
            identity,
            beside: String::new(),
            room,
        }
    }
}

/// A label that fits its room.
#[derive(Debug, PartialEq)]
pub struct FittedLabel {
    pub text: String,
    /// It follows the text, as in ` ‹Posting›`. It is empty unless another row has the same text.
    pub difference: String,
}

pub fn fit(labels: &[WholeLabel]) -> Vec<FittedLabel> {
    let shortened: Vec<_> = labels
        .iter()
        .map(|label| shorten(&label.text, label.room))
        .collect();
    let identities: Vec<String> = labels.iter().map(|label| tidy(&label.identity)).collect();
    let mut fitted = Vec::new();
    for (index, label) in labels.iter().enumerate() {
        let twins = (0..labels.len()).filter(|&other| {
            shortened[other] == shortened[index] && labels[other].beside == label.beside
        });
        let twins: Vec<&str> = twins.map(|other| identities[other].as_str()).collect();
        let difference = match distinguishing_word(&identities[index], &twins) {
            Some(line)
                if line.parse::<u32>().is_ok() && label.identity.contains(&format!(":{line}")) =>
            {
                format!(" ‹:{line}›")
            }
            Some(word) => format!(" ‹{}›", keep_start(word, label.room / 2)),
            None => String::new(),
        };
        let room = label.room.saturating_sub(difference.width());
        fitted.push(FittedLabel {
            text: shorten(&label.text, room).into_owned(),
            difference,
        });
    }
    fitted
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_rows_that_would_look_equal_get_a_difference() {
        let label = |text: &str| WholeLabel {
            text: text.into(),
            identity: text.into(),
            beside: String::new(),
            room: 32,
        };
        let labels = [
            label("std::vector<Posting, std::allocator<Posting>, Extra>::grow_by(long)"),
            label("std::vector<Snapshot, std::allocator<Snapshot>, Extra>::grow_by(long)"),
            label("main"),
        ];
        let shown: Vec<String> = fit(&labels)
            .into_iter()
            .map(|it| it.text + &it.difference)
            .collect();
        let expected = [
            "…::grow_by(…) ‹Posting›",
            "…::grow_by(…) ‹Snapshot›",
            "main",
        ];
        assert_eq!(shown, expected);
    }
}
