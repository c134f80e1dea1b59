//! Builds a view from closures over a subject's own rows.

use std::sync::Arc;

use super::compare::{Comparing, Coverage, RowStatus};
use super::figure::{Figure, TileFace};
use super::rows::Rows;
use super::{
    Binding, Column, Command, CommandSource, Details, Emphasis, Line, Link, RowId, Shortcut,
    SubjectCommand, Tone, Value, View,
};
use crate::error::Result;
use crate::lazy::Lazy;
use crate::symbols::{Name, PairingKey, Position};

/// The builder of a [`View`] whose rows are of type `R` and are read from a model of type `M`.
///
/// A subject gives the top rows, and a closure for each column and for whatever else a row has. It keeps its own types
/// that way, and the view holds no copy of the model. A table promises to call a closure only when that cell is
/// drawn, printed, sorted or searched, and to ask for a row's children only when they are needed. The closures may
/// run on any thread, the explorer's own included, so costly work belongs in the function that builds the table.
pub struct Table<M, R> {
    rows: TypedRows<M, R>,
    columns: Vec<Column>,
    bindings: Vec<Binding>,
    summary: String,
    notes: Vec<Line>,
    empty: String,
    flat: bool,
    is_call_tree: bool,
    open_levels: usize,
    figure: Option<Figure>,
    comparing: Comparing,
}

/// A closure that gives something of one row.
type Getter<M, R, T> = Box<dyn Fn(&M, &R) -> T + Send + Sync>;

/// A row that has come into being, with its place in the tree.
struct RowNode<R> {
    row: R,
    parent: Option<RowId>,
    children: Lazy<Box<[RowId]>>,
}

/// The rows of a table, and the closures that answer the questions of [`Rows`].
struct TypedRows<M, R> {
    model: Arc<M>,
    /// Indexed by `RowId`. It grows while other threads read it.
    nodes: boxcar::Vec<RowNode<R>>,
    roots: Box<[RowId]>,
    /// One for each column.
    cells: Vec<Getter<M, R, Value>>,
    /// One for each binding.
    commands: Vec<Getter<M, R, Option<Command>>>,
    children: Option<Getter<M, R, Vec<R>>>,
    has_children: Option<Getter<M, R, bool>>,
    is_walked: Option<Getter<M, R, bool>>,
    is_indexed: Option<Getter<M, R, bool>>,
    is_minor: Option<Getter<M, R, bool>>,
    is_explanation: Option<Getter<M, R, bool>>,
    key: Option<Getter<M, R, String>>,
    pairing_key: Option<Getter<M, R, PairingKey>>,
    status: Option<Getter<M, R, RowStatus>>,
    details: Option<Getter<M, R, Details>>,
    link: Option<Getter<M, R, Option<Link>>>,
    function: Option<Getter<M, R, Option<Name>>>,
    position: Option<Getter<M, R, Option<Position>>>,
    emphasis: Option<Getter<M, R, Emphasis>>,
    tile: Option<Getter<M, R, Option<TileFace>>>,
}

/// Declares, for each name, a method of `Table` that stores the closure of that name.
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
    /// Starts a table with these top rows. Their ids count from 0, in this order.
    pub fn new(model: &Arc<M>, roots: impl IntoIterator<Item = R>) -> Self {
        let mut rows = TypedRows {
            model: model.clone(),
            nodes: boxcar::Vec::new(),
            roots: Box::default(),
            cells: Vec::new(),
            commands: Vec::new(),
            children: None,
            has_children: None,
            is_walked: None,
            is_indexed: None,
            is_minor: None,
            is_explanation: None,
            key: None,
            pairing_key: None,
            status: None,
            details: None,
            link: None,
            function: None,
            position: None,
            emphasis: None,
            tile: None,
        };
        rows.roots = rows.add(None, roots);
        Table {
            rows,
            columns: Vec::new(),
            bindings: Vec::new(),
            summary: String::new(),
            notes: Vec::new(),
            empty: "Nothing to show in this view.".into(),
            flat: false,
            is_call_tree: false,
            open_levels: 0,
            figure: None,
            comparing: Comparing::default(),
        }
    }

    /// Adds a column, with the closure that gives its cells.
    pub fn column<V: Into<Value>>(
        mut self,
        column: Column,
        get: impl Fn(&M, &R) -> V + Send + Sync + 'static,
    ) -> Self {
        self.columns.push(column);
        let cell = move |model: &M, row: &R| get(model, row).into();
        self.rows.cells.push(Box::new(cell));
        self
    }

    /// Adds a key whose command needs no row.
    pub fn command(self, shortcut: Shortcut, command: impl SubjectCommand<Subject = M>) -> Self {
        let source = CommandSource::Fixed(Command::new(command));
        self.bind(Binding { shortcut, source }, |_, _| None)
    }

    /// Adds a key whose command comes from the selected row. `get` gives `None` where it does not apply.
    pub fn row_command<C: SubjectCommand<Subject = M>>(
        self,
        shortcut: Shortcut,
        get: impl Fn(&M, &R) -> Option<C> + Send + Sync + 'static,
    ) -> Self {
        let source = CommandSource::Row;
        self.bind(Binding { shortcut, source }, move |model, row| {
            get(model, row).map(Command::new)
        })
    }

    /// Adds a key that asks a question, and whose command `parse` makes from the answer. A question that
    /// asks for a new value says what the present one is.
    pub fn prompted_command<C: SubjectCommand<Subject = M>>(
        self,
        shortcut: Shortcut,
        question: impl Into<String>,
        parse: fn(&str) -> Result<C>,
    ) -> Self {
        let parse = Arc::new(move |answer: &str| parse(answer).map(Command::new));
        let question = question.into();
        let source = CommandSource::Prompt { question, parse };
        self.bind(Binding { shortcut, source }, |_, _| None)
    }

    /// Adds a key that has the subject save the user's work.
    pub fn saving(self, shortcut: Shortcut) -> Self {
        let source = CommandSource::Save;
        self.bind(Binding { shortcut, source }, |_, _| None)
    }

    /// Adds a key of any kind. A comparison takes over another view's keys with this.
    pub(super) fn bind(
        mut self,
        binding: Binding,
        of_row: impl Fn(&M, &R) -> Option<Command> + Send + Sync + 'static,
    ) -> Self {
        self.bindings.push(binding);
        self.rows.commands.push(Box::new(of_row));
        self
    }

    // Each of these answers the method of `Rows` that has its name.
    setters! {
        children -> Vec<R>;
        /// Worth giving where `children` is costly; drawing a row asks for it.
        has_children -> bool;
        is_walked -> bool;
        is_indexed -> bool;
        is_minor -> bool;
        is_explanation -> bool;
        key -> String;
        pairing_key -> PairingKey;
        status -> RowStatus;
        details -> Details;
        link -> Option<Link>;
        function -> Option<Name>;
        position -> Option<Position>;
        emphasis -> Emphasis;
        tile -> Option<TileFace>;
    }

    pub fn summary(mut self, summary: impl Into<String>) -> Self {
        self.summary = summary.into();
        self
    }

    pub fn note(mut self, tone: Tone, note: impl Into<String>) -> Self {
        self.notes.push(Line::new(note, tone));
        self
    }

    pub fn notes(mut self, tone: Tone, notes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        for note in notes {
            self = self.note(tone, note);
        }
        self
    }

    /// Sets what is shown in place of the rows when there are none.
    pub fn when_empty(mut self, empty: impl Into<String>) -> Self {
        self.empty = empty.into();
        self
    }

    /// Has JSON and CSV list children beside their parents.
    pub fn flat_in_data(mut self) -> Self {
        self.flat = true;
        self
    }

    /// Says that the top rows are the way to those below, so that hiding library code must not cut that way off.
    pub fn call_tree(mut self) -> Self {
        self.is_call_tree = true;
        self
    }

    pub fn open_levels(mut self, open_levels: usize) -> Self {
        self.open_levels = open_levels;
        self
    }

    pub fn figure(mut self, figure: Figure) -> Self {
        self.figure = Some(figure);
        self
    }

    /// Has a comparison rank the rows by the verdicts that flipped at and below them.
    pub fn counts_flips(mut self) -> Self {
        self.comparing.counts_flips = true;
        self
    }

    /// See [`Comparing::is_incomplete`].
    pub fn incomplete_if(mut self, is_incomplete: bool) -> Self {
        self.comparing.is_incomplete = is_incomplete;
        self
    }

    pub fn coverage(mut self, coverage: Coverage) -> Self {
        self.comparing.coverage = coverage;
        self
    }

    /// Has rows from this depth on keep their order in a comparison.
    pub fn ordered_from(mut self, depth: usize) -> Self {
        self.comparing.ordered_from = Some(depth);
        self
    }

    pub fn finish(self) -> View {
        View {
            rows: Box::new(self.rows),
            columns: self.columns,
            bindings: self.bindings,
            summary: self.summary,
            notes: self.notes,
            empty: self.empty,
            flat: self.flat,
            is_call_tree: self.is_call_tree,
            open_levels: self.open_levels,
            figure: self.figure,
            comparing: self.comparing,
        }
    }
}

impl<M, R> TypedRows<M, R> {
    fn add(&self, parent: Option<RowId>, rows: impl IntoIterator<Item = R>) -> Box<[RowId]> {
        let add_one = |row| {
            let index = self.nodes.push(RowNode {
                row,
                parent,
                children: Lazy::new(),
            });
            RowId(index as u32)
        };
        rows.into_iter().map(add_one).collect()
    }

    /// What `getter` says of the row, if the table has such a closure.
    fn get<T>(&self, getter: &Option<Getter<M, R, T>>, row: RowId) -> Option<T> {
        let get = getter.as_ref()?;
        Some(get(&self.model, &self.nodes[row.index()].row))
    }
}

impl<M: Send + Sync, R: Send + Sync> Rows for TypedRows<M, R> {
    fn children(&self, parent: Option<RowId>) -> &[RowId] {
        let Some(row) = parent else {
            return &self.roots;
        };
        let Some(children_of) = &self.children else {
            return &[];
        };
        let node = &self.nodes[row.index()];
        node.children
            .get_or_init(|| self.add(parent, children_of(&self.model, &node.row)))
    }

    fn is_tree(&self) -> bool {
        self.children.is_some()
    }

    fn has_children(&self, row: RowId) -> bool {
        match self.get(&self.has_children, row) {
            Some(answer) => answer,
            None => !Rows::children(self, Some(row)).is_empty(),
        }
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

    fn is_minor(&self, row: RowId) -> bool {
        self.get(&self.is_minor, row).unwrap_or(false)
    }

    fn is_explanation(&self, row: RowId) -> bool {
        self.get(&self.is_explanation, row).unwrap_or(false)
    }

    fn cell(&self, row: RowId, column: usize) -> Value {
        self.cells[column](&self.model, &self.nodes[row.index()].row)
    }

    fn key(&self, row: RowId) -> Option<String> {
        self.get(&self.key, row)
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

    fn tile(&self, row: RowId) -> Option<TileFace> {
        self.get(&self.tile, row).flatten()
    }

    fn command(&self, row: RowId, binding: usize) -> Option<Command> {
        self.commands[binding](&self.model, &self.nodes[row.index()].row)
    }
}
