//! A row of any view in one line, where its column headings are out of sight.

use super::mentions::Shelf;
use crate::symbols::Name;
use crate::symbols::signature::brief;
use crate::view::compare::RowStatus;
use crate::view::{Column, Kind, RowId, Value};

const MOST_NAMED: usize = 4;

/// The row's figure, and the rest. `about` is the page's function, if the row is directly of it.
pub fn of(
    Shelf {
        view, page_section, ..
    }: &Shelf,
    row: RowId,
    about: Option<&Name>,
) -> (String, String) {
    let is_told = |(_, column): &(usize, &Column)| {
        !matches!(column.kind, Kind::Id | Kind::Percent | Kind::Drawing)
            && !matches!(column.key, "id" | "node_id" | "evidence")
    };
    let (figure, mut lead, mut parts, mut mark) = (
        view.figure_column(),
        Vec::new(),
        Vec::<String>::new(),
        String::new(),
    );
    for (index, column) in view.visible_columns().filter(is_told) {
        let (text, title) = (view.text(row, index, false), column.title.to_lowercase());
        let part = match view.rows.cell(row, index) {
            Value::Unknown | Value::Position(_) => continue,
            Value::Code(..)
                if matches!(
                    view.rows.status(row),
                    Some(RowStatus::Changed | RowStatus::Same)
                ) =>
            {
                continue;
            }
            _ if text.is_empty() || about.is_some_and(|name| name.readable() == text) => continue,
            // What a call brings along is no measure of the function that is called.
            _ if Some(index) == figure && view.column("into").is_some() => continue,
            _ if Some(index) == figure => {
                // A size or a time has its unit with it.
                let says_more = column.kind == Kind::Count || !matches!(&*title, "bytes" | "time");
                parts.splice(..0, (about.is_some() && says_more).then_some(title));
                lead.push(text);
                continue;
            }
            _ if column.key == "bound" => {
                lead.extend((Some(index) < figure).then(|| "≥".into()));
                parts
                    .last_mut()
                    .filter(|_| Some(index) > figure)
                    .into_iter()
                    .for_each(|last| *last += " or more");
                continue;
            }
            _ if column.key == "mark" => {
                mark = text + " ";
                continue;
            }
            Value::Name(name) if about.is_none() => name.brief(),
            Value::Delta(_) => text,
            _ if column.is_numeric()
                || matches!(column.key, "into" | "caller")
                || (column.key == "matched" && about.is_some()) =>
            {
                format!("{title} {text}")
            }
            _ => text,
        };
        parts.push(std::mem::take(&mut mark) + &part);
    }
    if about.is_some() && page_section.is_open {
        let children = view.rows.children(Some(row));
        let names = children
            .iter()
            .map(|&child| view.rows.cell(child, view.label_column()))
            .filter(|label| !label.words().ends_with('.'));
        let mut names: Vec<_> = names
            .map(|label| brief(label.words()))
            .take(MOST_NAMED + 1)
            .collect();
        names
            .iter_mut()
            .skip(MOST_NAMED)
            .for_each(|name| *name = "…".into());
        let separator = if view.comparing.ordered_from.is_some() {
            " › "
        } else {
            ", "
        };
        parts.extend((!names.is_empty()).then(|| names.join(separator)));
    }
    (lead.join(" "), parts.join(" · "))
}
