//! Builds a view from closures over a subject's own rows.

use std::sync::Arc;

use super::compare::{Comparing, Coverage, RowStatus};
use super::figure::Figure;
use super::rows::Rows;
use super::{Column, Command, Details, Emphasis, Line, Link, RowId, Tone, Value, View};
use crate::lazy::Lazy;
use crate::symbols::{Name, PairingKey, Position};

type Getter<M, R, T> = Box<dyn Fn(&M, &R) -> T + Send + Sync>;

struct Node<R> {
    row: R,
    parent: Option<RowId>,
    children: Lazy<Box<[RowId]>>,
}

/// Builds a [`View`] of rows `R` over a model `M`.
pub struct Table<M, R> {
    rows: Typed<M, R>,
    columns: Vec<Column>,
    commands: Vec<Command>,
    summary: String,
    notes: Vec<Line>,
    empty: String,
    flat: bool,
    open_levels: usize,
    figure: Option<Figure>,
    comparing: Comparing,
}

struct Typed<M, R> {
    model: Arc<M>,
    nodes: boxcar::Vec<Node<R>>,
    roots: Box<[RowId]>,
    cells: Vec<Getter<M, R, Value>>,
    arguments: Vec<Getter<M, R, Option<String>>>,
    children: Option<Getter<M, R, Vec<R>>>,
    has_children: Option<Getter<M, R, bool>>,
    is_walked: Option<Getter<M, R, bool>>,
    is_indexed: Option<Getter<M, R, bool>>,
    is_minor: Option<Getter<M, R, bool>>,
    key: Option<Getter<M, R, String>>,
    pairing_key: Option<Getter<M, R, PairingKey>>,
    status: Option<Getter<M, R, RowStatus>>,
    details: Option<Getter<M, R, Details>>,
    link: Option<Getter<M, R, Option<Link>>>,
    function: Option<Getter<M, R, Option<Name>>>,
    position: Option<Getter<M, R, Option<Position>>>,
    emphasis: Option<Getter<M, R, Emphasis>>,
}

macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident -> $result:ty;)*) => {
        $($(#[$doc])*
        #[allow(clippy::wrong_self_convention, reason = "each is named for the question that it answers")]
        pub fn $name(mut self, get: impl Fn(&M, &R) -> $result + Send + Sync + 'static) -> Self {
            self.rows.$name = Some(Box::new(get));
            self
        })*
    };
}

impl<M: Send + Sync + 'static, R: Send + Sync + 'static> Table<M, R> {
    pub fn new(model: &Arc<M>, roots: impl IntoIterator<Item = R>) -> Self {
        let mut rows = Typed {
            model: model.clone(),
            nodes: boxcar::Vec::new(),
            roots: Box::default(),
            cells: Vec::new(),
            arguments: Vec::new(),
            children: None,
            has_children: None,
            is_walked: None,
            is_indexed: None,
            is_minor: None,
            key: None,
            pairing_key: None,
            status: None,
            details: None,
            link: None,
            function: None,
            position: None,
            emphasis: None,
        };
        rows.roots = rows.add(None, roots);
        Table {
            rows,
            columns: Vec::new(),
            commands: Vec::new(),
            summary: String::new(),
            notes: Vec::new(),
            empty: "Nothing to show in this view.".into(),
            flat: false,
            open_levels: 0,
            figure: None,
            comparing: Comparing::default(),
        }
    }

    pub fn column<V: Into<Value>>(
        mut self,
        column: Column,
        get: impl Fn(&M, &R) -> V + Send + Sync + 'static,
    ) -> Self {
        self.columns.push(column);
        self.rows
            .cells
            .push(Box::new(move |model, row| get(model, row).into()));
        self
    }

    /// `argument` gives what the command acts on in a row, or `None` where it does not apply.
    pub fn command(
        mut self,
        command: Command,
        argument: impl Fn(&M, &R) -> Option<String> + Send + Sync + 'static,
    ) -> Self {
        self.commands.push(command);
        self.rows.arguments.push(Box::new(argument));
        self
    }

    /// Commands that need no row.
    pub fn commands(self, commands: impl IntoIterator<Item = Command>) -> Self {
        commands
            .into_iter()
            .fold(self, |table, command| table.command(command, |_, _| None))
    }

    setters! {
        children -> Vec<R>;
        /// Worth giving where `children` is costly; drawing a row asks for it.
        has_children -> bool;
        is_walked -> bool;
        is_indexed -> bool;
        is_minor -> bool;
        key -> String;
        pairing_key -> PairingKey;
        status -> RowStatus;
        details -> Details;
        link -> Option<Link>;
        function -> Option<Name>;
        position -> Option<Position>;
        emphasis -> Emphasis;
    }

    pub fn summary(self, summary: impl Into<String>) -> Self {
        Table {
            summary: summary.into(),
            ..self
        }
    }

    pub fn notes(mut self, tone: Tone, notes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.notes
            .extend(notes.into_iter().map(|note| Line::new(note, tone)));
        self
    }

    pub fn when_empty(self, empty: impl Into<String>) -> Self {
        Table {
            empty: empty.into(),
            ..self
        }
    }

    pub fn flat_in_data(self) -> Self {
        Table { flat: true, ..self }
    }

    pub fn open_levels(self, open_levels: usize) -> Self {
        Table {
            open_levels,
            ..self
        }
    }

    pub fn figure(self, figure: Figure) -> Self {
        Table {
            figure: Some(figure),
            ..self
        }
    }

    pub fn counts_flips(mut self) -> Self {
        self.comparing.counts_flips = true;
        self
    }

    pub fn coverage(mut self, coverage: Coverage) -> Self {
        self.comparing.coverage = coverage;
        self
    }

    /// Rows from this depth on keep their order in a comparison.
    pub fn ordered_from(mut self, depth: usize) -> Self {
        self.comparing.ordered_from = Some(depth);
        self
    }

    pub fn finish(self) -> View {
        let Table {
            rows,
            columns,
            commands,
            summary,
            notes,
            empty,
            flat,
            open_levels,
            figure,
            comparing,
        } = self;
        View {
            rows: Box::new(rows),
            columns,
            commands,
            summary,
            notes,
            empty,
            flat,
            open_levels,
            figure,
            comparing,
        }
    }
}

impl<M, R> Typed<M, R> {
    fn add(&self, parent: Option<RowId>, rows: impl IntoIterator<Item = R>) -> Box<[RowId]> {
        let add = |row| {
            RowId(self.nodes.push(Node {
                row,
                parent,
                children: Lazy::new(),
            }) as u32)
        };
        rows.into_iter().map(add).collect()
    }

    fn get<T>(&self, getter: &Option<Getter<M, R, T>>, row: RowId) -> Option<T> {
        getter
            .as_ref()
            .map(|get| get(&self.model, &self.nodes[row.index()].row))
    }
}

impl<M: Send + Sync, R: Send + Sync> Rows for Typed<M, R> {
    fn children(&self, parent: Option<RowId>) -> &[RowId] {
        let Some(row) = parent else {
            return &self.roots;
        };
        if self.children.is_none() {
            return &[];
        }
        let make = || self.add(parent, self.get(&self.children, row).unwrap_or_default());
        self.nodes[row.index()].children.get_or_init(make)
    }

    fn is_tree(&self) -> bool {
        self.children.is_some()
    }

    fn has_children(&self, row: RowId) -> bool {
        self.get(&self.has_children, row)
            .unwrap_or_else(|| !Rows::children(self, Some(row)).is_empty())
    }

    fn parent(&self, row: RowId) -> Option<RowId> {
        self.nodes[row.index()].parent
    }

    fn is_walked(&self, row: RowId) -> bool {
        self.get(&self.is_walked, row).unwrap_or(true)
    }

    fn is_indexed(&self, row: RowId) -> bool {
        self.get(&self.is_indexed, row).unwrap_or(true)
    }

    fn cell(&self, row: RowId, column: usize) -> Value {
        self.cells[column](&self.model, &self.nodes[row.index()].row)
    }

    fn key(&self, row: RowId) -> Option<String> {
        self.get(&self.key, row)
    }

    fn is_minor(&self, row: RowId) -> bool {
        self.get(&self.is_minor, row).unwrap_or(false)
    }

    fn pairing_key(&self, row: RowId) -> Option<PairingKey> {
        self.get(&self.pairing_key, row)
    }

    fn status(&self, row: RowId) -> Option<RowStatus> {
        self.get(&self.status, row)
    }

    fn details(&self, row: RowId) -> Option<Details> {
        self.get(&self.details, row)
    }

    fn link(&self, row: RowId) -> Option<Link> {
        self.get(&self.link, row).flatten()
    }

    fn function(&self, row: RowId) -> Option<Name> {
        self.get(&self.function, row).flatten()
    }

    fn position(&self, row: RowId) -> Option<Position> {
        self.get(&self.position, row).flatten()
    }

    fn emphasis(&self, row: RowId) -> Emphasis {
        self.get(&self.emphasis, row).unwrap_or_default()
    }

    fn argument(&self, row: RowId, command: usize) -> Option<String> {
        self.arguments[command](&self.model, &self.nodes[row.index()].row)
    }
}
