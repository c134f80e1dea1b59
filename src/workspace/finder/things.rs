//! Gathers what can be found. All rows about one function, or with one label, are one thing.

use std::cmp::Reverse;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::candidates::Standing;
use super::{Candidate, Candidates};
use crate::id::{Id, IdVec, define_id};
use crate::symbols::signature::without_arguments;
use crate::symbols::{Name, Position, is_library_function, is_library_name, is_library_path};
use crate::task::Cancel;
use crate::view::{NamedPane, PaneId, Role, RowId, Value, View, ViewInfo, searched_text, walk};
use crate::workspace::OVERVIEW;
use crate::workspace::function::{Catalog, JoinedFunction};

/// The weight of the row with the largest figure of its view. Figures of different views compare only as such shares.
const FULL_WEIGHT: f64 = 1_000_000.0;

/// The choice among namesakes only moves a weight, which is not worth quadratic time.
const MOST_NAMESAKES_TRIED: usize = 64;

define_id! {
    /// The number of a [`Thing`]. The functions come first, in the order of the catalog.
    pub ThingId
}

/// All that can be found.
pub struct Things {
    pub catalog: Catalog,
    pub all: IdVec<ThingId, Thing>,
}

/// A function, or something else that rows are about, such as a header or an allocation context.
pub struct Thing {
    pub name: Value,
    /// The row that stands for it.
    pub main_row: PaneRow,
    /// The panes that know it, that of `main_row` first.
    pub panes: Vec<PaneId>,
    weight: u32,
    /// What its rows are found by besides their labels.
    other_values: Vec<Value>,
    /// It is one of many rows with ids that a function has, so the name is left to the function.
    is_only_found_by_id: bool,
}

/// A view of a pane.
pub struct PaneView {
    pub pane: PaneId,
    pub info: ViewInfo,
    pub view: Arc<View>,
}

/// A row of a pane.
#[derive(Clone)]
pub struct PaneRow {
    pub source: Arc<PaneView>,
    pub row: RowId,
}

/// A row of an indexed view, with the cells that the finder reads.
struct IndexedRow {
    row: RowId,
    label: Value,
    function: Option<Name>,
    other_values: Vec<Value>,
    figure: f64,
}

impl Things {
    pub fn gather(panes: &[NamedPane]) -> Self {
        let catalog = Catalog::new(panes);
        let mut gatherer = Gatherer::new(&catalog);
        // The Overview goes last, so that a file stands for what another pane says of it.
        for pane in panes.iter().skip(1).chain(panes.first()) {
            for source in indexed_views(pane) {
                gatherer.add_view(&Arc::new(source));
            }
        }
        let all = gatherer.things;
        Things { catalog, all }
    }

    /// The function that a thing is, if it is one.
    pub fn function(&self, id: ThingId) -> Option<&JoinedFunction> {
        self.catalog.functions.get(id.index())
    }

    /// Where a function is defined, or else where a thing's row is.
    pub fn position(&self, id: ThingId) -> Option<Position> {
        let Some(function) = self.function(id) else {
            let PaneRow { source, row } = &self.all[id].main_row;
            return source.view.rows.position(*row);
        };
        let sections = &self.catalog.sections;
        let mentions = function.mentions.iter();
        mentions
            .filter(|mention| mention.is_definition(sections))
            .find_map(|mention| mention.position(sections))
    }

    pub fn candidates(&self) -> Candidates {
        // Freeing the strings of all at once would leave the allocator work that delays the first keys.
        const AT_A_TIME: usize = 4096;
        let ids: Vec<ThingId> = self.all.ids().collect();
        let of_some = |ids: &[ThingId]| -> Vec<Candidate> {
            ids.par_iter().map(|&id| self.candidate(id)).collect()
        };
        ids.chunks(AT_A_TIME).flat_map(of_some).collect()
    }

    fn candidate(&self, id: ThingId) -> Candidate {
        let thing = &self.all[id];
        let mut candidate = Candidate::default();
        for value in &thing.other_values {
            add_value(&mut candidate, value);
        }
        if thing.is_only_found_by_id {
            return candidate;
        }
        candidate.label = thing.name.words().to_owned();
        let path = match &thing.name {
            Value::Name(name) => name.brief(),
            _ => without_arguments(&candidate.label),
        };
        let mut spellings = match &thing.name {
            Value::Name(name) => std::slice::from_ref(name),
            _ => &[],
        };
        if let Some(function) = self.function(id) {
            spellings = &function.spellings;
            candidate.also = function.file.as_deref().unwrap_or_default().to_owned();
        }
        for name in spellings {
            if name.symbol() != candidate.label {
                candidate.symbols.push_str(name.symbol());
                candidate.symbols.push(' ');
            }
        }
        let is_library = match &thing.name {
            Value::Name(name) => is_library_function(name),
            _ => is_library_name(&path) || is_library_path(&path),
        };
        let is_input = thing.panes == [OVERVIEW];
        candidate.standing = Standing {
            is_secondary: is_input || is_library || is_library_path(&candidate.also),
            weight: Reverse(thing.weight),
        };
        candidate.path = Some(path.replace("<>", ""));
        candidate
    }
}

/// Lets a candidate be found by the ids and the text of a cell.
fn add_value(candidate: &mut Candidate, value: &Value) {
    match value {
        Value::Id(id) => candidate.ids.push(*id),
        Value::List(items) => items.iter().for_each(|item| add_value(candidate, item)),
        Value::Change(sides) => sides.iter().for_each(|side| add_value(candidate, side)),
        _ => {
            searched_text(value, &mut candidate.also);
            candidate.also.push(' ');
        }
    }
}

fn has_id(value: &Value) -> bool {
    match value {
        Value::Id(_) => true,
        Value::List(items) => items.iter().any(has_id),
        Value::Change(sides) => sides.iter().any(has_id),
        _ => false,
    }
}

/// The things so far, while the rows of the indexed views are added.
struct Gatherer<'a> {
    things: IdVec<ThingId, Thing>,
    /// Namesakes have one symbol.
    functions_by_symbol: FxHashMap<&'a str, Vec<ThingId>>,
    others_by_label: FxHashMap<String, ThingId>,
    catalog: &'a Catalog,
}

impl<'a> Gatherer<'a> {
    /// Starts with a thing for each function.
    fn new(catalog: &'a Catalog) -> Self {
        let mut sources = Vec::new();
        for section in &catalog.sections {
            sources.push(Arc::new(PaneView {
                pane: section.pane,
                info: section.info,
                view: section.view.clone(),
            }));
        }
        let mut things = IdVec::default();
        let mut functions_by_symbol = FxHashMap::<&str, Vec<ThingId>>::default();
        for function in &catalog.functions {
            let id = things.push(function_thing(function, &sources));
            for name in &function.spellings {
                functions_by_symbol
                    .entry(name.symbol())
                    .or_default()
                    .push(id);
            }
        }
        Gatherer {
            things,
            functions_by_symbol,
            others_by_label: FxHashMap::default(),
            catalog,
        }
    }

    fn add_view(&mut self, source: &Arc<PaneView>) {
        let rows = indexed_rows(&source.view);
        let largest = rows.iter().map(|row| row.figure).fold(0.0, f64::max);
        let is_only_for_ids = source.info.roles.contains(&Role::IdsIndexed);
        for row in rows {
            let pane_row = PaneRow {
                source: source.clone(),
                row: row.row,
            };
            // In a view without figures this is not a number, which becomes 0.
            let weight = (row.figure / largest * FULL_WEIGHT) as u32;
            if is_only_for_ids {
                self.add_ids(row, pane_row);
            } else if let Some(function) = self.function_of(&row, &pane_row) {
                self.things[function].add_row(source.pane, weight);
                self.add_ids(row, pane_row);
            } else {
                // Among equal hits a function is likelier to be meant than a file.
                self.add_other(row, pane_row, weight / 2);
            }
        }
    }

    /// The function that a row is about. Of namesakes it is the one in the row's file, or else the first.
    fn function_of(&self, row: &IndexedRow, pane_row: &PaneRow) -> Option<ThingId> {
        let symbol = row
            .function
            .as_ref()
            .map_or(row.label.words(), Name::symbol);
        let namesakes = self.functions_by_symbol.get(symbol)?;
        if let [only] = namesakes[..] {
            return Some(only);
        }
        let file = pane_row
            .source
            .view
            .rows
            .position(row.row)
            .map(|at| at.file);
        let is_in_file = |id: &&ThingId| self.catalog.functions[id.index()].file == file;
        let mut likeliest = namesakes
            .iter()
            .take(MOST_NAMESAKES_TRIED)
            .filter(is_in_file);
        likeliest.next().or(namesakes.first()).copied()
    }

    /// Makes a row a thing that is found by its ids, if it has any.
    fn add_ids(&mut self, mut row: IndexedRow, pane_row: PaneRow) {
        row.other_values.retain(has_id);
        if !row.other_values.is_empty() {
            self.things.push(Thing {
                other_values: row.other_values,
                is_only_found_by_id: true,
                ..Thing::new(row.label, pane_row)
            });
        }
    }

    fn add_other(&mut self, row: IndexedRow, pane_row: PaneRow, weight: u32) {
        let pane = pane_row.source.pane;
        let label = row.label.words().to_owned();
        // An id must lead to its own row, and not to another with that label.
        let is_distinct = row.other_values.iter().any(has_id);
        let id = match self.others_by_label.get(&label) {
            Some(&id) if !is_distinct => id,
            _ => self.things.push(Thing::new(row.label, pane_row)),
        };
        self.others_by_label.entry(label).or_insert(id);
        self.things[id].add_row(pane, weight);
        self.things[id].other_values.extend(row.other_values);
    }
}

impl Thing {
    fn new(name: Value, main_row: PaneRow) -> Self {
        Thing {
            name,
            panes: vec![main_row.source.pane],
            main_row,
            weight: 0,
            other_values: Vec::new(),
            is_only_found_by_id: false,
        }
    }

    fn add_row(&mut self, pane: PaneId, weight: u32) {
        self.weight = self.weight.saturating_add(weight);
        if !self.panes.contains(&pane) {
            self.panes.push(pane);
        }
    }
}

/// `sources` has a view for each section of the catalog.
fn function_thing(function: &JoinedFunction, sources: &[Arc<PaneView>]) -> Thing {
    let mut mentions = function.mentions.clone();
    mentions.sort_by_key(|mention| mention.section);
    let is_indexed = |source: &PaneView| source.info.roles.contains(&Role::Indexed);
    let mut all = mentions.iter();
    let main = all.find(|mention| is_indexed(&sources[mention.section.index()]));
    let main = main.unwrap_or(&mentions[0]);
    let main_row = PaneRow {
        source: sources[main.section.index()].clone(),
        row: main.row,
    };
    let mut thing = Thing::new(function.name().clone().into(), main_row);
    for mention in &mentions {
        thing.add_row(sources[mention.section.index()].pane, 0);
    }
    thing
}

fn indexed_views(NamedPane { id, pane }: &NamedPane) -> Vec<PaneView> {
    let mut views = Vec::new();
    if pane.is_empty() {
        return views;
    }
    for role in [Role::Indexed, Role::IdsIndexed] {
        for index in pane.views_with(role) {
            let info = pane.views()[index];
            if info.offered {
                views.push(PaneView {
                    pane: *id,
                    info,
                    view: pane.view(index),
                });
            }
        }
    }
    views
}

fn indexed_rows(view: &View) -> Vec<IndexedRow> {
    let label_column = view.label_column();
    let figure_column = view.figure_column();
    let mut other_columns: Vec<usize> = (0..view.columns.len()).collect();
    other_columns.retain(|&index| view.columns[index].searched && index != label_column);
    let read = |row: RowId| {
        let cell = |column: usize| view.rows.cell(row, column);
        let label = cell(label_column);
        if label.words().is_empty() {
            return None;
        }
        let figure = figure_column.and_then(|column| cell(column).number());
        Some(IndexedRow {
            row,
            label,
            function: view.function(row),
            other_values: other_columns.iter().copied().map(cell).collect(),
            figure: figure.unwrap_or(0.0).abs(),
        })
    };
    let walked = walk(view, &Cancel::default()).rows.into_par_iter();
    walked
        .filter(|&row| view.rows.is_indexed(row))
        .filter_map(read)
        .collect()
}
