//! The rows that are about a function, by how they spell its name.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::symbols::{Name, profile_guid, without_clone_suffix};
use crate::view::NamedPane;
use crate::view::{PageSection, PaneId, RowId, View, ViewInfo};

pub struct Shelf {
    pub pane: PaneId,
    pub info: ViewInfo,
    pub page_section: PageSection,
    pub view: Arc<View>,
}

#[derive(Clone, Copy)]
pub struct Mention {
    pub shelf: usize,
    pub row: RowId,
    /// The row may as well be of another function of this name, or sums up both.
    pub is_shared: bool,
}

pub struct Spelling {
    pub name: Name,
    pub mentions: Vec<Mention>,
}

pub struct Mentions {
    pub shelves: Vec<Shelf>,
    pub spellings: Vec<Spelling>,
}

/// A profile that was loaded without its binary or IR names its functions so.
pub fn guid_in(name: &Name) -> Option<u64> {
    u64::from_str_radix(name.symbol().strip_prefix("0x")?, 16).ok()
}

/// The outermost rows that are about a function.
fn named_rows(view: &View) -> Vec<(RowId, Name)> {
    let below = |&row: &RowId| match view.function(row) {
        Some(name) => vec![(row, name)],
        None => view
            .rows
            .children(Some(row))
            .iter()
            .filter_map(|&child| Some((child, view.function(child)?)))
            .collect(),
    };
    view.rows
        .children(None)
        .par_iter()
        .with_min_len(256)
        .flat_map_iter(below)
        .collect()
}

impl Mentions {
    pub fn collect(panes: &[NamedPane], takes: impl Fn(&PageSection) -> bool) -> Self {
        let mut shelves = Vec::new();
        for NamedPane { id, pane } in panes.iter().filter(|named| !named.pane.is_empty()) {
            for (index, &info) in pane.views().iter().enumerate() {
                let page_section = info.page_section.filter(&takes);
                shelves.extend(page_section.map(|page_section| Shelf {
                    pane: *id,
                    info,
                    page_section,
                    view: pane.view(index),
                }));
            }
        }

        let rows: Vec<_> = shelves
            .iter()
            .map(|shelf| named_rows(&shelf.view))
            .collect();
        let names = || rows.iter().flatten().map(|(_, name)| name);
        let mut by_guid = FxHashMap::default();
        if names().any(|name| guid_in(name).is_some()) {
            for name in names() {
                let symbols = [name.symbol(), without_clone_suffix(name.symbol())];
                by_guid.extend(symbols.map(|symbol| (profile_guid(symbol), name)));
            }
        }
        let (mut spellings, mut places) = (Vec::<Spelling>::new(), FxHashMap::default());
        for (shelf, (row, name)) in rows
            .iter()
            .enumerate()
            .flat_map(|(shelf, rows)| rows.iter().map(move |row| (shelf, row)))
        {
            let name = guid_in(name)
                .and_then(|guid| by_guid.get(&guid).copied())
                .unwrap_or(name);
            let place = *places.entry(name).or_insert_with(|| {
                spellings.push(Spelling {
                    name: name.clone(),
                    mentions: Vec::new(),
                });
                spellings.len() - 1
            });
            spellings[place].mentions.push(Mention {
                shelf,
                row: *row,
                is_shared: false,
            });
        }
        Mentions { shelves, spellings }
    }
}
