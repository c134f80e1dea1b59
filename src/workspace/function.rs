//! One function's rows from every pane. It needs nothing from a subject but views with the `Joined` role.

use std::sync::Arc;

use super::Panes;
use crate::symbols::{Identity, Name};
use crate::view::{
    self, Cancel, Column, Kind, Link, Pane, PaneId, Role, RowId, Subject, Table, Tone, Value, View, ViewDef, ViewInfo,
    walk,
};

struct Section {
    pane: PaneId,
    info: ViewInfo,
    view: Arc<View>,
    rows: Vec<RowId>,
}

struct Page {
    name: Name,
    sections: Vec<Section>,
}

pub fn page(name: &Name, panes: &Panes) -> Arc<dyn Pane> {
    let identity = Identity::of(name);
    let mut sections = Vec::new();
    for (id, pane) in panes.iter().filter(|(_, pane)| pane.how_to_fill().is_none()) {
        for index in pane.views_with(Role::Joined).into_iter().filter(|&index| pane.views()[index].offered) {
            let view = pane.view(index);
            let is_about = |row: RowId| view.function(row).is_some_and(|other| identity.may_be(&other));
            let mut rows = walk(&view, &Cancel::default()).0;
            rows.retain(|&row| {
                view.rows.is_indexed(row) && is_about(row) && !view.rows.parent(row).is_some_and(is_about)
            });
            if !rows.is_empty() {
                sections.push(Section { pane: *id, info: pane.views()[index], view, rows });
            }
        }
    }
    sections.sort_by_key(|section| section.pane);
    view::pane::<Page>(Page { name: name.clone(), sections })
}

impl Subject for Page {
    const VIEWS: &'static [ViewDef<Self>] = &[ViewDef::new("function", "Everything about it", rows)];
}

#[derive(Clone, Copy)]
struct Row {
    section: usize,
    /// `None` for the section's heading.
    row: Option<RowId>,
}

impl Row {
    fn get<T>(&self, page: &Page, get: impl Fn(&View, RowId) -> Option<T>) -> Option<T> {
        get(&page.sections[self.section].view, self.row?)
    }
}

/// The row's cells in one line, with its label left out where that only repeats the page's title.
fn describe(view: &View, row: RowId, name: &Name) -> String {
    let cell = |(index, column): (usize, &Column)| {
        let text = view.text(row, index, false);
        match (view.rows.cell(row, index), column.kind) {
            _ if text.is_empty() || text == name.readable() || column.kind == Kind::Id => None,
            (Value::Unknown, _) => None,
            (Value::Name(other), _) => Some(other.brief()),
            _ if column.is_numeric() => Some(format!("{} {text}", column.title.to_lowercase())),
            _ => Some(text),
        }
    };
    view.visible_columns().filter_map(cell).collect::<Vec<_>>().join(" · ")
}

fn rows(page: &Arc<Page>) -> View {
    let headings = (0..page.sections.len()).map(|section| Row { section, row: None });
    Table::new(page, headings)
        .summary(page.name.readable())
        .when_empty("No pane has a row about this function.")
        .open_levels(1)
        .column(Column::new(Kind::Sentence, "about", "What each pane knows"), |page, row| {
            let section = &page.sections[row.section];
            match row.row {
                Some(row) => describe(&section.view, row, &page.name).into(),
                None => Value::toned(format!("{} › {}", section.pane.title(), section.info.title), Tone::Strong),
            }
        })
        .children(|page, &Row { section, row }| {
            let Section { view, rows, .. } = &page.sections[section];
            row.map_or(&rows[..], |row| view.rows.children(Some(row)))
                .iter()
                .map(|&row| Row { section, row: Some(row) })
                .collect()
        })
        .is_walked(|page, row| row.get(page, |view, row| Some(view.rows.is_walked(row))).unwrap_or(true))
        .link(|page, row| {
            let section = &page.sections[row.section];
            Some(Link::to(section.pane, section.info.name).row(section.view.key(row.row.unwrap_or(section.rows[0]))))
        })
        .details(|page, row| {
            let section = &page.sections[row.section];
            section.view.details(row.row.unwrap_or(section.rows[0]))
        })
        .function(|page, row| row.get(page, View::function))
        .position(|page, row| row.get(page, |view, row| view.rows.position(row)))
        .finish()
}
