//! The result of a search, as the explorer lists it and as the `search` subcommand prints it.

use std::sync::Arc;

use super::pattern::Pattern;
use super::things::{PaneRow, Thing, ThingId, Things};
use crate::symbols::Position;
use crate::view::compare::{BASELINE, RowStatus};
use crate::view::{Column, Details, Link, Pane, PaneId, Table, Value, View, ViewInfo};

/// A thing that was found.
#[derive(Clone)]
pub struct Hit {
    things: Arc<Things>,
    id: ThingId,
}

impl Hit {
    pub(super) fn new(things: &Arc<Things>, id: ThingId) -> Self {
        let things = things.clone();
        Hit { things, id }
    }

    fn thing(&self) -> &Thing {
        &self.things.all[self.id]
    }

    pub fn name(&self) -> &Value {
        &self.thing().name
    }

    pub fn is_function(&self) -> bool {
        self.things.function(self.id).is_some()
    }

    /// The panes that know it. There is at least one, and the first is that of its main row.
    pub fn panes(&self) -> &[PaneId] {
        &self.thing().panes
    }

    /// The view of its main row.
    pub fn view(&self) -> ViewInfo {
        self.thing().main_row.source.info
    }

    /// Who knows it, in words: the panes of a function, and the pane and the view of anything else.
    pub fn known_to(&self) -> String {
        let titles: Vec<&str> = self.panes().iter().map(|pane| pane.title).collect();
        match titles[..] {
            [only] if !self.is_function() => format!("{only} › {}", self.view().title),
            _ => titles.join(", "),
        }
    }

    /// Where a function is defined, or where another thing is.
    pub fn position(&self) -> Option<Position> {
        self.things.position(self.id)
    }

    /// The figure of its main row as people read it, or nothing.
    pub fn measure(&self) -> String {
        let PaneRow { source, row } = &self.thing().main_row;
        match source.view.figure_column() {
            Some(column) => source.view.text(*row, column, false),
            None => String::new(),
        }
    }

    /// Leads to a function's page, or to the row of anything else.
    pub fn link(&self) -> Link {
        if let Some(function) = self.things.function(self.id) {
            return Link::Function(function.reference());
        }
        let PaneRow { source, row } = &self.thing().main_row;
        Link::to_row(source.pane, source.info.name, source.view.key(*row))
    }

    /// The page of a function, for a preview. It is made from views that are built already.
    pub fn page(&self) -> Option<Arc<dyn Pane>> {
        let function = self.things.function(self.id)?;
        Some(self.things.catalog.page(function))
    }

    /// The details of its main row, for a preview of what has no page.
    pub fn details(&self) -> Details {
        let PaneRow { source, row } = &self.thing().main_row;
        source.view.details(*row)
    }

    fn status(&self) -> Option<RowStatus> {
        let PaneRow { source, row } = &self.thing().main_row;
        source.view.rows.status(*row)
    }

    /// The figure of its main row for programs: the present one, or that within `group`.
    fn figure(&self, group: Option<&str>) -> Option<Value> {
        let PaneRow { source, row } = &self.thing().main_row;
        let view = &source.view;
        let key = view.columns[view.figure_column()?].key;
        Some(view.rows.cell(*row, view.column_within(group, key)?))
    }
}

/// The result of a search.
#[derive(Default)]
pub struct Hits {
    pub query: Pattern,
    /// As many as were asked for, the best first.
    pub best: Vec<Hit>,
    /// The number of all things that match.
    pub count: usize,
}

impl Hits {
    pub fn into_view(self) -> View {
        let is_compared = self.best.iter().any(|hit| hit.status().is_some());
        let known_to = Column::text("known_to", "Known to").for_people();
        let mut table = Table::new(&Arc::new(()), self.best)
            .when_empty("Nothing matches.")
            .column(Column::data("pane"), |_, hit| hit.panes()[0].key)
            .column(Column::data("view"), |_, hit| hit.view().name)
            .column(Column::count("value", "Value").for_people(), |_, hit| {
                hit.measure()
            })
            .column(Column::symbol("Name"), |_, hit| hit.name().clone())
            .column(Column::data("value"), |_, hit| hit.figure(None))
            .column(known_to, |_, hit| hit.known_to())
            .column(Column::data("panes").appended(), |_, hit| {
                Value::from_iter(hit.panes().iter().map(|pane| pane.key))
            })
            .column(
                Column::text("location", "Where").optional().appended(),
                |_, hit| hit.position().map_or(Value::Blank, Value::from),
            );
        if is_compared {
            table = table
                .column(Column::text("status", "Status"), |_, hit| hit.status())
                .column(Column::data("value").within(BASELINE), |_, hit| {
                    hit.figure(Some(BASELINE))
                });
        }
        table.finish()
    }
}
