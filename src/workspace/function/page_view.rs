//! The function page as a pane, with a line for each row.

use std::sync::Arc;

use super::page::{Page, PageRow, RowContent};
use super::sentence::{self, RowLine};
use crate::view::format::count;
use crate::view::{
    Column, Details, Fact, Kind, Line, Link, PaneId, SYMBOL_KEY, Subject, Table, Tone, Value, View,
    ViewDef,
};

pub const FUNCTION: PaneId = PaneId::new("function", "Function");

const SHARED_ROW_WARNING: &str = "This input does not tell functions of one name apart, so the row may be another's, or of both.";

impl Subject for Page {
    const VIEWS: &'static [ViewDef<Self>] =
        &[ViewDef::new("function", "Everything about it", view)];

    fn facts(&self) -> Vec<Fact> {
        let function = &self.function;
        let symbols = function
            .spellings
            .iter()
            .map(|name| Value::text(name.symbol()));
        let mut facts = vec![
            (SYMBOL_KEY, Value::text(function.name().symbol())),
            ("name", function.name().clone().into()),
            ("file", function.file.as_deref().map(Value::text).into()),
            ("symbols", symbols.collect()),
        ];
        // Programs can rely on every section's key, whatever was loaded.
        for key in self.keys_without_rows() {
            facts.push((key, Value::List(Vec::new())));
        }
        facts
    }
}

fn view(page: &Arc<Page>) -> View {
    let mut table = Table::new(page, page.top_rows()).summary(summary(page));
    let without_rows: Vec<&str> = page
        .panes_without_rows()
        .iter()
        .map(|pane| pane.title)
        .collect();
    if !without_rows.is_empty() {
        let note = format!("Nothing about it in {}.", without_rows.join(", "));
        table = table.note(Tone::Faint, note);
    }
    let about = Column::new(Kind::Sentence, "about", "What is known");
    let position = |page: &Page, row: &PageRow| {
        page.of_source_row(row, |view, row| view.rows.position(row))?
    };
    table
        .column(Column::data("pane"), |page, row| {
            page.section(row).source.pane.key
        })
        .column(Column::text("section", "").filtered(), section_title)
        .column(Column::count("figure", ""), |page, row| {
            line(page, row).figure
        })
        .column(about, |page, row| line(page, row).text)
        .column(Column::data("location"), position)
        .children(Page::children)
        .is_walked(Page::is_walked)
        .is_minor(is_minor)
        .key(key)
        .link(link)
        .details(details)
        .function(|page, row| page.of_source_row(row, View::function)?)
        .position(position)
        .finish()
}

fn summary(page: &Page) -> String {
    let name = page.function.name().readable();
    match page.function.distinguishing_file() {
        Some(file) => format!("{name} in {file}"),
        None => name.to_owned(),
    }
}

/// The title of the row's section, if the row is at the top level.
fn section_title(page: &Page, row: &PageRow) -> Option<Value> {
    let section = page.section(row);
    let is_top = match row.content {
        RowContent::Heading => true,
        RowContent::Mention(_) => section.mentions.len() == 1,
        RowContent::Below { .. } => false,
    };
    is_top.then(|| Value::toned(section.source.page_section.title, Tone::Strong))
}

fn line(page: &Page, row: &PageRow) -> RowLine {
    let section = page.section(row);
    let about = match row.content {
        RowContent::Heading | RowContent::Mention(_) => Some(page.function.name()),
        RowContent::Below { .. } => None,
    };
    let line = sentence::of(&section.source, page.nearest_source_row(row), about);
    match row.content {
        RowContent::Heading => RowLine {
            figure: format!("{} rows", count(section.mentions.len() as u64)),
            text: format!(
                "the first: {}",
                format!("{} {}", line.figure, line.text).trim_start()
            ),
        },
        RowContent::Mention(mention) if mention.is_shared => RowLine {
            text: format!("shared with a namesake · {}", line.text),
            figure: line.figure,
        },
        _ => line,
    }
}

/// A row below a mention is minor, unless it is the mention's own child in an open section. So is one of several
/// mentions that its own view calls minor, except in a comparison, where that only means unchanged.
fn is_minor(page: &Page, row: &PageRow) -> bool {
    let section = page.section(row);
    let rows = &section.source.view.rows;
    match row.content {
        RowContent::Heading => false,
        RowContent::Mention(mention) => {
            let has_heading = section.mentions.len() > 1;
            has_heading && rows.is_minor(mention.row) && rows.status(mention.row).is_none()
        }
        RowContent::Below { mention, row } => {
            let is_child = rows.parent(row) == Some(mention.row);
            !(is_child && section.source.page_section.is_open)
        }
    }
}

fn key(page: &Page, row: &PageRow) -> String {
    let view_name = page.section(row).source.info.name;
    let row_key = page.of_source_row(row, View::key).unwrap_or_default();
    format!("{view_name} {row_key}")
}

/// Leads to the row in its own view. If that view has no tab, it leads where the row does there.
fn link(page: &Page, row: &PageRow) -> Option<Link> {
    let source = &page.section(row).source;
    let mut target = page.nearest_source_row(row);
    if !source.info.offered {
        return source.view.rows.link(target);
    }
    // A link can only find a row that has a key of its own.
    if source.view.rows.key(target).is_none()
        && let Some(mention) = row.mention()
    {
        target = mention.row;
    }
    Some(Link::to_row(
        source.pane,
        source.info.name,
        source.view.key(target),
    ))
}

fn details(page: &Page, row: &PageRow) -> Details {
    let view = &page.section(row).source.view;
    let mut details = view.details(page.nearest_source_row(row));
    if row.mention().is_some_and(|mention| mention.is_shared) {
        details.insert_below_title([Line::new(SHARED_ROW_WARNING, Tone::Warning)]);
    }
    details
}
