//! The one tree-table, as presenters see it.

use super::compare::BASELINE;
use super::compare::{Comparing, RowStatus};
use super::figure::{Figure, TileFace};
use super::{Binding, Column, Command, Compared, Details, Kind, Line, Link, Value, format};
use crate::symbols::{Name, PairingKey, Position};

/// The number of a row. It is stable for the life of its view, and means nothing in another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RowId(pub(super) u32);

impl RowId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// How much a whole row stands out.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Emphasis {
    #[default]
    Normal,
    Bright,
    Dim,
}

/// The rows of a view, with the subject's own row type hidden. [`Table`](super::Table) makes them.
pub trait Rows: Send + Sync {
    /// The rows below `parent`, in the view's own order. `None` stands for the top level.
    fn children(&self, parent: Option<RowId>) -> &[RowId];
    /// Whether any row can have children.
    fn is_tree(&self) -> bool;
    fn has_children(&self, row: RowId) -> bool;
    fn parent(&self, row: RowId) -> Option<RowId>;
    /// Whether searching, printing and "open all" go below this row. The user can still open it by hand.
    fn is_walked(&self, row: RowId) -> bool;
    /// Whether the finder and the function page list this row. Not so for one that only repeats another.
    fn is_indexed(&self, row: RowId) -> bool;
    /// Whether a printed table may leave the row out unless asked for it.
    fn is_minor(&self, row: RowId) -> bool;
    /// Whether the row is a sentence about its parent, and no part of it.
    fn is_explanation(&self, row: RowId) -> bool;
    fn cell(&self, row: RowId, column: usize) -> Value;
    /// What names the row among its siblings, across reloads. Links find rows by it.
    fn key(&self, row: RowId) -> Option<String>;
    /// What the row is of, where its label and position do not tell that from one build to the next.
    fn pairing_key(&self, row: RowId) -> Option<PairingKey>;
    /// How the row differs from the baseline's. `None` outside a comparison.
    fn status(&self, row: RowId) -> Option<RowStatus>;
    fn details(&self, row: RowId) -> Option<Details>;
    fn link(&self, row: RowId) -> Option<Link>;
    fn function(&self, row: RowId) -> Option<Name>;
    fn position(&self, row: RowId) -> Option<Position>;
    fn emphasis(&self, row: RowId) -> Emphasis;
    fn tile(&self, row: RowId) -> Option<TileFace>;
    /// The command of the view's binding with this index, if it applies to this row.
    fn command(&self, row: RowId, binding: usize) -> Option<Command>;
}

/// A tree of rows with columns: the one shape in which every subject shows what it knows.
///
/// With one shape, drawing, printing, sorting, filtering and comparing are each written once, and a number on the
/// screen comes from the same function as that in a report. Rows come into being when first asked for, so a view may
/// be far larger than memory, or endless. A view promises the same answer each time, from any thread, and reads no
/// file.
pub struct View {
    pub rows: Box<dyn Rows>,
    pub columns: Vec<Column>,
    /// The keys that it adds to the explorer's own.
    pub bindings: Vec<Binding>,
    /// The line above the rows.
    pub summary: String,
    /// What to know before trusting the rows.
    pub notes: Vec<Line>,
    /// Why there are no rows, for when there are none.
    pub empty: String,
    /// Data formats list children beside their parents: the nesting only tidies the screen.
    pub flat: bool,
    /// Its top rows are the way to those below them, and no mere list.
    pub is_call_tree: bool,
    /// The number of levels that start open.
    pub open_levels: usize,
    pub figure: Option<Figure>,
    pub comparing: Comparing,
}

impl View {
    /// The column that carries the tree.
    pub fn label_column(&self) -> usize {
        self.first_visible(Column::is_label).unwrap_or(0)
    }

    /// Whether the labels are sentences, which are cut at the end and not shortened like names.
    pub fn is_prose(&self) -> bool {
        self.columns[self.label_column()].kind == Kind::Sentence
    }

    pub fn is_flame(&self) -> bool {
        matches!(self.figure, Some(Figure::Flame))
    }

    pub fn is_dashboard(&self) -> bool {
        matches!(self.figure, Some(Figure::Dashboard(_)))
    }

    /// The column that is drawn with a bar, and that gives a flame chart its widths.
    pub fn measure_column(&self) -> Option<usize> {
        self.columns.iter().position(|column| column.bar)
    }

    /// The figure that a row is known by where there is room for only one.
    pub fn figure_column(&self) -> Option<usize> {
        self.first_visible(|column| {
            let is_amount = column.is_compared() || column.compared == Compared::Alongside;
            column.is_numeric() && is_amount
        })
    }

    /// The column that shows how much each row changed. `None` outside a comparison.
    pub fn difference_column(&self) -> Option<usize> {
        self.first_visible(|column| column.compared == Compared::Difference)
    }

    fn first_visible(&self, test: impl Fn(&Column) -> bool) -> Option<usize> {
        self.columns
            .iter()
            .position(|column| column.is_visible() && test(column))
    }

    /// The columns that people see, each with its index.
    pub fn visible_columns(&self) -> impl Iterator<Item = (usize, &Column)> {
        let columns = self.columns.iter().enumerate();
        columns.filter(|(_, column)| column.is_visible())
    }

    /// The columns that programs get, each with its index.
    pub fn data_columns(&self) -> impl Iterator<Item = (usize, &Column)> {
        let columns = self.columns.iter().enumerate();
        columns.filter(|(_, column)| column.is_data())
    }

    /// The first column with this key that is in no group.
    pub fn column(&self, key: &str) -> Option<usize> {
        self.column_within(None, key)
    }

    pub fn column_within(&self, group: Option<&str>, key: &str) -> Option<usize> {
        self.columns
            .iter()
            .position(|column| column.key == key && column.group == group)
    }

    /// A cell as people read it.
    pub fn text(&self, row: RowId, column: usize, raw_names: bool) -> String {
        let value = self.rows.cell(row, column);
        format::cell(&value, self.columns[column].kind, raw_names)
    }

    /// Whether the figure in this cell is only a minimum. In a comparison each group of columns has its own flag.
    pub fn is_minimum(&self, row: RowId, column: usize) -> bool {
        let column = &self.columns[column];
        if let Some(key) = column.exact_if
            && let Some(flag) = self.column_within(column.group, key)
        {
            return self.rows.cell(row, flag) == Value::Flag(false);
        }
        false
    }

    /// A figure as people read it, with `≥` where it is only a minimum. It is for where no column says so in words.
    pub fn text_with_minimum_sign(&self, row: RowId, column: usize) -> String {
        let spec = &self.columns[column];
        let signed = |figure: &Value, is_minimum: bool| {
            let text = format::cell(figure, spec.kind, false);
            if is_minimum && figure.number().is_some() {
                format!("≥ {text}")
            } else {
                text
            }
        };
        let old_flag = spec
            .exact_if
            .and_then(|key| self.column_within(Some(BASELINE), key));
        let was_minimum = old_flag.is_some_and(|flag| self.rows.cell(row, flag) == false.into());
        let is_minimum = self.is_minimum(row, column);
        match self.rows.cell(row, column) {
            Value::Change(sides) if was_minimum || is_minimum => {
                let [before, after] = &*sides;
                let before = signed(before, was_minimum);
                format!("{before} → {}", signed(after, is_minimum))
            }
            figure if self.rows.status(row) == Some(RowStatus::Removed) => {
                signed(&figure, was_minimum)
            }
            figure => signed(&figure, is_minimum),
        }
    }

    pub fn label(&self, row: RowId) -> String {
        self.text(row, self.label_column(), false)
    }

    /// The row's own key, or else its label as the producer spelled it.
    pub fn key(&self, row: RowId) -> String {
        match self.rows.key(row) {
            Some(key) => key,
            None => self.text(row, self.label_column(), true),
        }
    }

    /// What a comparison finds this row's counterpart in another build by.
    pub fn pairing_key(&self, row: RowId) -> PairingKey {
        let mut key = match self.rows.pairing_key(row) {
            Some(key) => key,
            None => self.pairing_key_of_label(row),
        };
        for (index, column) in self.columns.iter().enumerate() {
            if column.compared == Compared::AsIdentity {
                let part = PairingKey::of_text(&self.text(row, index, false));
                key.name.push('\t');
                key.name.push_str(&part.name);
            }
        }
        key
    }

    fn pairing_key_of_label(&self, row: RowId) -> PairingKey {
        let label = self.rows.cell(row, self.label_column());
        let position = self.rows.position(row);
        let key = match (&label, &position) {
            (Value::Name(name), _) => PairingKey::of_name(name),
            // A path may hold blanks, so one that is known is taken out whole.
            (_, Some(at)) => PairingKey::of_text(&label.words().replace(&*at.file, at.file_name())),
            (_, None) => PairingKey::of_text(label.words()),
        };
        key.at(position)
    }

    /// The function that the row is about: the one that it states, or else its label if that is a name.
    pub fn function(&self, row: RowId) -> Option<Name> {
        if let Some(name) = self.rows.function(row) {
            return Some(name);
        }
        match self.rows.cell(row, self.label_column()) {
            Value::Name(name) => Some(name),
            _ => None,
        }
    }

    /// The function that the user would say the row is about: as [`View::function`], or else the only function
    /// among its cells.
    pub fn subject_function(&self, row: RowId) -> Option<Name> {
        if let Some(name) = self.function(row) {
            return Some(name);
        }
        let cells = self
            .visible_columns()
            .map(|(index, _)| self.rows.cell(row, index));
        let mut names = cells.filter_map(|cell| match cell {
            Value::Name(name) => Some(name),
            _ => None,
        });
        let first = names.next()?;
        names.all(|other| other == first).then_some(first)
    }

    /// The row and its ancestors, outermost first.
    pub fn path(&self, row: RowId) -> Vec<RowId> {
        let upwards = std::iter::successors(Some(row), |&row| self.rows.parent(row));
        let mut path: Vec<RowId> = upwards.collect();
        path.reverse();
        path
    }

    /// The text beside the selected row. A view that describes none gets its cells as a list.
    pub fn details(&self, row: RowId) -> Details {
        if let Some(details) = self.rows.details(row) {
            return details;
        }
        let mut details = Details::titled(&self.label(row));
        for (index, column) in self.visible_columns() {
            if column.is_label() || column.title.is_empty() {
                continue;
            }
            let text = self.text_with_minimum_sign(row, index);
            if !text.is_empty() {
                details.field(column.title, text);
            }
        }
        details
    }
}
