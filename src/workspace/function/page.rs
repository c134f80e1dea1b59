//! The page of one function: a section for each view that has rows about it.

use std::sync::Arc;

use super::joined::JoinedFunction;
use super::mentions::{Mention, SectionView, SectionViews};
use crate::symbols::Position;
use crate::view::{Column, NamedPane, PaneId, RowId, RowPosition, Table, View};

/// All that the panes know of one function.
pub struct Page {
    pub(super) function: JoinedFunction,
    sections: Vec<FilledSection>,
    /// Every section that the panes declare, those of empty panes too.
    declared: Vec<DeclaredSection>,
}

/// A view that has rows about the page's function.
pub(super) struct FilledSection {
    pub source: SectionView,
    /// In the view's order. There is at least one.
    pub mentions: Vec<Mention>,
}

/// A section that a page could have.
#[derive(Clone, Copy)]
struct DeclaredSection {
    pane: PaneId,
    key: &'static str,
}

/// A row of the page.
#[derive(Clone, Copy)]
pub(super) struct PageRow {
    /// The index of its section.
    section: usize,
    pub content: RowContent,
}

/// What a row of the page shows.
#[derive(Clone, Copy)]
pub(super) enum RowContent {
    /// The heading of a section with several mentions.
    Heading,
    Mention(Mention),
    /// A row of the section's view that lies somewhere below a mention.
    Below {
        mention: Mention,
        row: RowId,
    },
}

impl PageRow {
    /// The mention that it is, or lies below.
    pub fn mention(&self) -> Option<Mention> {
        match self.content {
            RowContent::Heading => None,
            RowContent::Mention(mention) | RowContent::Below { mention, .. } => Some(mention),
        }
    }

    /// The row of the section's view that it shows.
    fn source_row(&self) -> Option<RowId> {
        match self.content {
            RowContent::Heading => None,
            RowContent::Mention(mention) => Some(mention.row),
            RowContent::Below { row, .. } => Some(row),
        }
    }
}

impl Page {
    pub(super) fn new(panes: &[NamedPane], views: SectionViews, function: JoinedFunction) -> Self {
        let mut sections = Vec::new();
        for (id, source) in views.ids().zip(views) {
            let mut mentions: Vec<Mention> = function.mentions_in(id).copied().collect();
            mentions.sort_by_key(|mention| mention.row);
            if !mentions.is_empty() {
                sections.push(FilledSection { source, mentions });
            }
        }
        Page {
            function,
            sections,
            declared: declared_sections(panes),
        }
    }

    /// Where the function is defined, if any row says on which line.
    pub fn definition(&self) -> Option<Position> {
        let mut positions = Vec::new();
        for FilledSection { source, mentions } in &self.sections {
            if source.page_section.row_position == RowPosition::Definition {
                let own = mentions.iter().filter(|mention| !mention.is_shared);
                positions.extend(own.filter_map(|mention| source.view.rows.position(mention.row)));
            }
        }
        positions.into_iter().min_by_key(|at| at.line == 0)
    }

    /// The JSON keys that have no rows: first those that are named for their panes, and then the others.
    pub(super) fn keys_without_rows(&self) -> Vec<&'static str> {
        let mut declared = self.declared.clone();
        declared.sort_by_key(|section| section.key != section.pane.key);
        let mut keys = Vec::new();
        for DeclaredSection { key, .. } in declared {
            if self.first_section_with(key).is_none() && !keys.contains(&key) {
                keys.push(key);
            }
        }
        keys
    }

    /// The panes that could have rows about the function, and have none.
    pub(super) fn panes_without_rows(&self) -> Vec<PaneId> {
        let mut panes: Vec<PaneId> = self.declared.iter().map(|section| section.pane).collect();
        panes.dedup();
        panes.retain(|&pane| {
            self.sections
                .iter()
                .all(|section| section.source.pane != pane)
        });
        panes
    }

    fn first_section_with(&self, key: &str) -> Option<usize> {
        self.sections
            .iter()
            .position(|section| section.source.page_section.key == key)
    }

    /// The page for programs: each section's JSON key, with a view of its rows. Equal keys stand together.
    pub fn data(self: &Arc<Self>) -> Vec<(&'static str, View)> {
        let mut views = Vec::new();
        for (index, section) in self.sections.iter().enumerate() {
            views.push((section.source.page_section.key, self.data_view(index)));
        }
        views.sort_by_key(|(key, _)| self.first_section_with(key));
        views
    }

    /// The rows of one section, with all the columns of their own view.
    fn data_view(self: &Arc<Self>, section: usize) -> View {
        let source = &self.sections[section].source;
        let view_name = source.info.name;
        let heading = PageRow {
            section,
            content: RowContent::Heading,
        };
        let mut table = Table::new(self, self.children(&heading))
            .column(Column::data("view"), move |_, _| view_name)
            .column(Column::data("shared"), |_, row| {
                row.mention().map(|mention| mention.is_shared)
            });
        for (index, column) in source.view.columns.iter().enumerate() {
            table = table.column(column.clone(), move |page, row| {
                page.of_source_row(row, |view, row| view.rows.cell(row, index))
            });
        }
        if source.view.rows.is_tree() {
            table = table.children(Page::children).is_walked(Page::is_walked);
        }
        table.finish()
    }

    /// A row for each section. A section of one row is that row, so that all of them fit on a small screen.
    pub(super) fn top_rows(&self) -> Vec<PageRow> {
        let mut rows = Vec::new();
        for (section, filled) in self.sections.iter().enumerate() {
            let content = match filled.mentions[..] {
                [only] => RowContent::Mention(only),
                _ => RowContent::Heading,
            };
            rows.push(PageRow { section, content });
        }
        rows
    }

    pub(super) fn children(&self, parent: &PageRow) -> Vec<PageRow> {
        let section = self.section(parent);
        let child = |content| PageRow { content, ..*parent };
        let Some(mention) = parent.mention() else {
            let mentions = section.mentions.iter();
            return mentions
                .map(|&mention| child(RowContent::Mention(mention)))
                .collect();
        };
        let rows = section.source.view.rows.children(parent.source_row());
        rows.iter()
            .map(|&row| child(RowContent::Below { mention, row }))
            .collect()
    }

    pub(super) fn is_walked(&self, row: &PageRow) -> bool {
        let source = &self.section(row).source;
        match row.content {
            RowContent::Heading => true,
            RowContent::Mention(mention) => {
                source.page_section.is_open || source.view.rows.is_walked(mention.row)
            }
            RowContent::Below { row, .. } => source.view.rows.is_walked(row),
        }
    }

    pub(super) fn section(&self, row: &PageRow) -> &FilledSection {
        &self.sections[row.section]
    }

    /// What `get` says of the row in its own view. `None` for a heading.
    pub(super) fn of_source_row<T>(
        &self,
        row: &PageRow,
        get: impl Fn(&View, RowId) -> T,
    ) -> Option<T> {
        Some(get(&self.section(row).source.view, row.source_row()?))
    }

    /// The row of the section's view that stands for this one. For a heading, that is its first mention.
    pub(super) fn nearest_source_row(&self, row: &PageRow) -> RowId {
        row.source_row()
            .unwrap_or(self.section(row).mentions[0].row)
    }
}

fn declared_sections(panes: &[NamedPane]) -> Vec<DeclaredSection> {
    let mut declared = Vec::new();
    for NamedPane { id, pane } in panes {
        for section in pane.views().iter().filter_map(|info| info.page_section) {
            declared.push(DeclaredSection {
                pane: *id,
                key: section.key,
            });
        }
    }
    declared
}
