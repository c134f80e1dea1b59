//! The page of one function: a section for each view that has rows about it.

use std::sync::Arc;

use super::join::Function;
use super::mentions::{Mention, Shelf};
use super::sentence;
use crate::view::format::count;
use crate::view::{Column, Kind, Line, Link, RowId, Subject, Table, Tone, Value, View, ViewDef};

pub struct Page {
    pub(super) function: Function,
    sections: Vec<(Shelf, Vec<Mention>)>,
}

#[derive(Clone, Copy)]
struct Row {
    section: usize,
    /// The outermost row that it is, or is below. `None` for the heading of a section with several.
    mention: Option<Mention>,
    row: Option<RowId>,
}

impl Subject for Page {
    const VIEWS: &'static [ViewDef<Self>] =
        &[ViewDef::new("function", "Everything about it", view)];

    fn facts(&self) -> Vec<(&'static str, Value)> {
        let Function {
            spellings, file, ..
        } = &self.function;
        let mut facts = vec![
            ("symbol", Value::text(self.function.name().symbol())),
            ("name", self.function.name().clone().into()),
            ("file", file.as_deref().map(Value::text).into()),
            (
                "symbols",
                spellings
                    .iter()
                    .map(|name| Value::text(name.symbol()))
                    .collect(),
            ),
        ];
        let panes = crate::workspace::numbered_panes().split_off(1);
        let subjects =
            panes
                .iter()
                .map(|pane| pane.key)
                .chain(["depth", "slots", "instantiations"]);
        let silent = subjects.filter(|key| {
            !self
                .sections
                .iter()
                .any(|(shelf, _)| shelf.page_section.key == *key)
        });
        facts.extend(silent.map(|key| (key, Value::List(Vec::new()))));
        facts
    }
}

impl Page {
    pub(super) fn new(shelves: Vec<Shelf>, function: Function) -> Self {
        let section = |(index, shelf): (usize, Shelf)| {
            let mut own: Vec<_> = function
                .mentions
                .iter()
                .copied()
                .filter(|mention| mention.shelf == index)
                .collect();
            own.sort_by_key(|mention| mention.row);
            (!own.is_empty()).then_some((shelf, own))
        };
        Page {
            sections: shelves
                .into_iter()
                .enumerate()
                .filter_map(section)
                .collect(),
            function,
        }
    }

    /// For programs: the rows of each section with all their keys, under the section's own.
    pub fn data(self: &Arc<Self>) -> Vec<(&'static str, View)> {
        let section = |(section, (shelf, _)): (usize, &(Shelf, _))| {
            let (name, rows) = (
                shelf.info.name,
                self.children(&Row {
                    section,
                    mention: None,
                    row: None,
                }),
            );
            let mut table = Table::new(self, rows)
                .column(Column::data("view"), move |_, _| name)
                .column(Column::data("shared"), |_, row| {
                    row.mention.map(|mention| mention.is_shared)
                });
            for (index, column) in shelf.view.columns.iter().enumerate() {
                table = table.column(column.clone(), move |page, row| {
                    page.get(row, |view, row| Some(view.rows.cell(row, index)))
                });
            }
            let tree = if shelf.view.rows.is_tree() {
                table.children(Page::children).is_walked(Page::is_walked)
            } else {
                table
            };
            (shelf.page_section.key, tree.finish())
        };
        let mut data: Vec<_> = self.sections.iter().enumerate().map(section).collect();
        data.sort_by_key(|&(key, _)| {
            self.sections
                .iter()
                .position(|(shelf, _)| shelf.page_section.key == key)
        });
        data
    }

    fn get<T>(&self, row: &Row, get: impl Fn(&View, RowId) -> Option<T>) -> Option<T> {
        get(&self.sections[row.section].0.view, row.row?)
    }

    fn children(&self, parent: &Row) -> Vec<Row> {
        let (shelf, mentions) = &self.sections[parent.section];
        match parent.row {
            None => mentions
                .iter()
                .map(|&mention| Row {
                    mention: Some(mention),
                    row: Some(mention.row),
                    ..*parent
                })
                .collect(),
            Some(row) => shelf
                .view
                .rows
                .children(Some(row))
                .iter()
                .map(|&row| Row {
                    row: Some(row),
                    ..*parent
                })
                .collect(),
        }
    }

    fn is_walked(&self, row: &Row) -> bool {
        let is_opened = row.is_outermost() && self.sections[row.section].0.page_section.is_open;
        is_opened
            || self
                .get(row, |view, row| Some(view.rows.is_walked(row)))
                .unwrap_or(true)
    }

    /// A heading stands for its first row.
    fn nearest(&self, row: &Row) -> (&Shelf, RowId) {
        let (shelf, mentions) = &self.sections[row.section];
        (shelf, row.row.unwrap_or(mentions[0].row))
    }

    fn link(&self, row: &Row) -> Option<Link> {
        let (
            Shelf {
                pane, info, view, ..
            },
            own,
        ) = self.nearest(row);
        if !info.offered {
            return view.rows.link(own);
        }
        // A link can only find a row that has a key of its own.
        let target = if view.rows.key(own).is_some() {
            own
        } else {
            row.mention.map_or(own, |mention| mention.row)
        };
        Some(Link::to_row(*pane, info.name, view.key(target)))
    }
}

impl Row {
    fn is_outermost(&self) -> bool {
        self.mention
            .is_some_and(|mention| Some(mention.row) == self.row)
    }
}

/// A section of one row is that row, so that all of them fit on a small screen.
fn view(page: &Arc<Page>) -> View {
    let file = page
        .function
        .file
        .as_ref()
        .filter(|_| page.function.has_namesakes);
    let panes = crate::workspace::numbered_panes().split_off(1);
    let silent = panes
        .iter()
        .filter(|&&pane| !page.sections.iter().any(|(shelf, _)| shelf.pane == pane));
    let silent: Vec<_> = silent.map(|pane| pane.title).collect();
    let top = |section: usize| {
        let only =
            Some(page.sections[section].1[0]).filter(|_| page.sections[section].1.len() == 1);
        Row {
            section,
            mention: only,
            row: only.map(|mention| mention.row),
        }
    };
    let is_top = |page: &Page, row: &Row| {
        row.row.is_none() || (row.is_outermost() && page.sections[row.section].1.len() == 1)
    };
    let tell = |page: &Page, row: &Row| {
        let (shelf, own) = page.nearest(row);
        let (figure, rest) = sentence::of(
            shelf,
            own,
            (row.row.is_none() || row.is_outermost()).then(|| page.function.name()),
        );
        match row.mention {
            None => (
                format!("{} rows", count(page.sections[row.section].1.len() as u64)),
                format!("first: {figure} {rest}"),
            ),
            Some(mention) if mention.is_shared && row.is_outermost() => {
                (figure, format!("shared with a namesake · {rest}"))
            }
            Some(_) => (figure, rest),
        }
    };
    Table::new(page, (0..page.sections.len()).map(top))
        .summary(page.function.name().readable().to_owned() + &file.map_or(String::new(), |file| format!(" in {file}")))
        .notes(Tone::Faint, (!silent.is_empty()).then(|| format!("Nothing about it in {}.", silent.join(", "))))
        .column(Column::data("pane"), |page, row| page.nearest(row).0.pane.key)
        .column(Column::text("section", "").filtered(), move |page, row| {
            is_top(page, row).then(|| Value::toned(page.nearest(row).0.page_section.title, Tone::Strong))
        })
        .column(Column::count("figure", ""), move |page, row| tell(page, row).0)
        .column(Column::new(Kind::Sentence, "about", "What is known"), move |page, row| tell(page, row).1)
        .column(Column::data("location"), |page, row| page.get(row, |view, row| view.rows.position(row)))
        .children(Page::children)
        .is_walked(Page::is_walked)
        .is_minor(|page, row| {
            let (shelf, own) = page.nearest(row);
            row.row.is_some()
                && !row.is_outermost()
                && !(shelf.page_section.is_open && shelf.view.rows.parent(own) == row.mention.map(|it| it.row))
        })
        .key(|page, row| {
            format!(
                "{} {}",
                page.nearest(row).0.info.name,
                page.get(row, |view, row| Some(view.key(row))).unwrap_or_default()
            )
        })
        .link(Page::link)
        .details(|page, row| {
            let (shelf, own) = page.nearest(row);
            let mut details = shelf.view.details(own);
            let warning =
                "This input does not tell functions of one name apart, so the row may be another's, or of both.";
            let at = details.lines.len().min(1);
            details.lines.splice(
                at..at,
                row.mention.filter(|mention| mention.is_shared).map(|_| Line::new(warning, Tone::Warning)),
            );
            details
        })
        .function(|page, row| page.get(row, View::function))
        .position(|page, row| page.get(row, |view, row| view.rows.position(row)))
        .finish()
}
