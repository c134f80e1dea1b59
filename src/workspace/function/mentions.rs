//! The rows that are about a function, grouped by the name that they give it.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::id::{IdVec, define_id};
use crate::symbols::{Name, Position, profile_guid, without_clone_suffix};
use crate::view::{NamedPane, PageSection, PaneId, RowId, RowPosition, View, ViewInfo};

/// Fewer rows than this are not worth handing to another thread.
const ROWS_PER_JOB: usize = 256;

define_id! {
    /// The number of a [`SectionView`].
    pub SectionId
}

/// A view that has a section on the function page.
pub struct SectionView {
    pub pane: PaneId,
    pub info: ViewInfo,
    pub page_section: PageSection,
    pub view: Arc<View>,
}

/// All views that have a section, in the order of their panes.
pub type SectionViews = IdVec<SectionId, SectionView>;

/// A row that is about a function.
#[derive(Clone, Copy)]
pub struct Mention {
    pub section: SectionId,
    pub row: RowId,
    /// The row may as well be of another function of this name, or sums up both.
    pub is_shared: bool,
}

impl Mention {
    /// Whether the row is the definition of its function, and of no other.
    pub fn is_definition(&self, sections: &SectionViews) -> bool {
        !self.is_shared
            && sections[self.section].page_section.row_position == RowPosition::Definition
    }

    /// Whether the row's position is where its function starts.
    pub fn is_at_start(&self, sections: &SectionViews) -> bool {
        let row_position = sections[self.section].page_section.row_position;
        self.is_definition(sections) || row_position == RowPosition::Start
    }

    pub fn position(&self, sections: &SectionViews) -> Option<Position> {
        sections[self.section].view.rows.position(self.row)
    }
}

/// One way to write a function's name, with the rows that write it so.
pub struct Spelling {
    pub name: Name,
    pub mentions: Vec<Mention>,
}

/// Every row about a function in some views.
pub struct Mentions {
    pub sections: SectionViews,
    /// In the order in which they first occur.
    pub spellings: Vec<Spelling>,
}

/// A row, with the name of the function that it is about.
struct NamedRow {
    row: RowId,
    name: Name,
}

impl Mentions {
    /// Builds the views whose sections are wanted, and gathers their rows.
    pub fn collect(panes: &[NamedPane], is_wanted: impl Fn(&PageSection) -> bool) -> Self {
        let mut sections = SectionViews::default();
        for NamedPane { id, pane } in panes {
            if pane.is_empty() {
                continue;
            }
            for (index, &info) in pane.views().iter().enumerate() {
                if let Some(page_section) = info.page_section
                    && is_wanted(&page_section)
                {
                    sections.push(SectionView {
                        pane: *id,
                        info,
                        page_section,
                        view: pane.view(index),
                    });
                }
            }
        }
        Mentions::of_sections(sections)
    }

    pub fn of_sections(sections: SectionViews) -> Self {
        let rows: Vec<Vec<NamedRow>> = sections
            .iter()
            .map(|section| named_rows(&section.view))
            .collect();
        let by_guid = names_by_guid(&rows);
        let mut spellings = Vec::<Spelling>::new();
        let mut index_of_name = FxHashMap::default();
        index_of_name.reserve(rows.iter().map(Vec::len).max().unwrap_or(0));
        for (section, rows) in sections.ids().zip(&rows) {
            for NamedRow { row, name } in rows {
                let real_name = guid_in(name).and_then(|guid| by_guid.get(&guid).copied());
                let name = real_name.unwrap_or(name);
                let index = *index_of_name
                    .entry(name.symbol())
                    .or_insert(spellings.len());
                if index == spellings.len() {
                    spellings.push(Spelling {
                        name: name.clone(),
                        mentions: Vec::new(),
                    });
                }
                spellings[index].mentions.push(Mention {
                    section,
                    row: *row,
                    is_shared: false,
                });
            }
        }
        Mentions {
            sections,
            spellings,
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.spellings.iter().map(|spelling| &spelling.name)
    }
}

/// The GUID in a name such as `0x1f2e`. A profile that was loaded without its binary or IR names its functions so.
pub fn guid_in(name: &Name) -> Option<u64> {
    u64::from_str_radix(name.symbol().strip_prefix("0x")?, 16).ok()
}

/// Every name by its GUID. It is empty if no row needs it, which saves hashing them all.
fn names_by_guid(rows: &[Vec<NamedRow>]) -> FxHashMap<u64, &Name> {
    let names = rows.iter().flatten().map(|named| &named.name);
    let mut by_guid = FxHashMap::default();
    if names.clone().any(|name| guid_in(name).is_some()) {
        for name in names {
            by_guid.insert(profile_guid(name.symbol()), name);
            by_guid.insert(profile_guid(without_clone_suffix(name.symbol())), name);
        }
    }
    by_guid
}

/// The outermost rows that are about a function.
fn named_rows(view: &View) -> Vec<NamedRow> {
    let top = view.rows.children(None);
    top.par_iter()
        .with_min_len(ROWS_PER_JOB)
        .flat_map_iter(|&row| row_or_its_children(view, row))
        .collect()
}

/// The row if it is about a function, and does not just repeat another. If it is about none, it is a heading, and its children may be.
fn row_or_its_children(view: &View, row: RowId) -> Vec<NamedRow> {
    let named = |row: RowId| {
        Some(NamedRow {
            row,
            name: view.function(row)?,
        })
    };
    if let Some(own) = named(row) {
        if !view.rows.is_indexed(row) {
            return Vec::new();
        }
        return vec![own];
    }
    let children = view.rows.children(Some(row));
    children.iter().copied().filter_map(named).collect()
}
