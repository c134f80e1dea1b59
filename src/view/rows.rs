//! The one tree-table, as presenters see it. Rows come into being when first asked for, so a view may be far larger
//! than memory, or endless.

use super::compare::{Comparing, RowStatus};
use super::figure::Figure;
use super::{Column, Command, Compared, Details, Kind, Line, Link, Shown, Value, format};
use crate::symbols::{Name, PairingKey, Position};

/// Stable for the life of its view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RowId(pub(super) u32);

impl RowId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Emphasis {
    #[default]
    Normal,
    Bright,
    Dim,
}

pub trait Rows: Send + Sync {
    /// In the view's own order. `None` stands for the top level.
    fn children(&self, parent: Option<RowId>) -> &[RowId];
    fn is_tree(&self) -> bool;
    fn has_children(&self, row: RowId) -> bool;
    fn parent(&self, row: RowId) -> Option<RowId>;
    /// Whether searching, printing and "open all" go below this row. The user can still open it by hand.
    fn is_walked(&self, row: RowId) -> bool;
    /// Whether the finder and the function page list this row. Not so for one that only repeats another.
    fn is_indexed(&self, row: RowId) -> bool;
    fn cell(&self, row: RowId, column: usize) -> Value;
    /// Whether a printed table may leave the row out unless asked for it.
    fn is_minor(&self, row: RowId) -> bool;
    /// Names the row among its siblings, across reloads. Links find rows by it.
    fn key(&self, row: RowId) -> Option<String>;
    /// What the row is of, where its label and position do not tell that from one build to the next.
    fn pairing_key(&self, row: RowId) -> Option<PairingKey>;
    /// In a comparison.
    fn status(&self, row: RowId) -> Option<RowStatus>;
    fn details(&self, row: RowId) -> Option<Details>;
    fn link(&self, row: RowId) -> Option<Link>;
    fn function(&self, row: RowId) -> Option<Name>;
    fn position(&self, row: RowId) -> Option<Position>;
    fn emphasis(&self, row: RowId) -> Emphasis;
    /// What the view's `command`-th command would act on, if it applies to this row.
    fn argument(&self, row: RowId, command: usize) -> Option<String>;
}

pub struct View {
    pub rows: Box<dyn Rows>,
    pub columns: Vec<Column>,
    pub commands: Vec<Command>,
    pub summary: String,
    /// What to know before trusting the rows.
    pub notes: Vec<Line>,
    /// Why there are no rows.
    pub empty: String,
    /// Data formats list children beside their parents: the nesting only tidies the screen.
    pub flat: bool,
    /// Levels that start open.
    pub open_levels: usize,
    pub figure: Option<Figure>,
    pub comparing: Comparing,
}

impl View {
    /// The column that carries the tree.
    pub fn label_column(&self) -> usize {
        self.visible_columns()
            .find(|(_, column)| column.is_label())
            .map_or(0, |(index, _)| index)
    }

    /// Whether the labels are sentences, which are cut at the end and not shortened like names.
    pub fn is_prose(&self) -> bool {
        self.columns[self.label_column()].kind == Kind::Sentence
    }

    pub fn is_flame(&self) -> bool {
        matches!(self.figure, Some(Figure::Flame))
    }

    pub fn measure_column(&self) -> Option<usize> {
        self.columns.iter().position(|column| column.bar)
    }

    /// The figure that a row is known by where there is room for only one.
    pub fn figure_column(&self) -> Option<usize> {
        let is_own = |column: &Column| column.is_numeric() && column.compared != Compared::Not;
        self.visible_columns()
            .find(|(_, column)| is_own(column))
            .map(|(index, _)| index)
    }

    pub fn visible_columns(&self) -> impl Iterator<Item = (usize, &Column)> {
        self.columns
            .iter()
            .enumerate()
            .filter(|(_, column)| column.is_visible())
    }

    pub fn data_columns(&self) -> impl Iterator<Item = (usize, &Column)> {
        self.columns
            .iter()
            .enumerate()
            .filter(|(_, column)| matches!(column.shown, Shown::Everywhere | Shown::ToPrograms))
    }

    pub fn column(&self, key: &str) -> Option<usize> {
        self.column_within(None, key)
    }

    pub fn column_within(&self, group: Option<&str>, key: &str) -> Option<usize> {
        self.columns
            .iter()
            .position(|column| column.key == key && column.group == group)
    }

    pub fn text(&self, row: RowId, column: usize, raw_names: bool) -> String {
        format::cell(
            &self.rows.cell(row, column),
            self.columns[column].kind,
            raw_names,
        )
    }

    /// Whether the figure in this cell is only a minimum. In a comparison each group of columns has its own flag.
    pub fn is_minimum(&self, row: RowId, column: usize) -> bool {
        let Column {
            exact_if, group, ..
        } = self.columns[column];
        let flag = exact_if.and_then(|key| self.column_within(group, key));
        flag.is_some_and(|flag| self.rows.cell(row, flag) == Value::Flag(false))
    }

    pub fn label(&self, row: RowId) -> String {
        self.text(row, self.label_column(), false)
    }

    pub fn key(&self, row: RowId) -> String {
        self.rows
            .key(row)
            .unwrap_or_else(|| self.text(row, self.label_column(), true))
    }

    pub fn pairing_key(&self, row: RowId) -> PairingKey {
        let mut pairing_key = self.rows.pairing_key(row).unwrap_or_else(|| {
            let (label, position) = (
                self.rows.cell(row, self.label_column()),
                self.rows.position(row),
            );
            match (&label, &position) {
                (Value::Name(name), _) => PairingKey::of_name(name),
                // A path may hold blanks, so one that is known is taken out whole.
                (_, Some(at)) => {
                    PairingKey::of_text(&label.words().replace(&*at.file, at.file_name()))
                }
                _ => PairingKey::of_text(label.words()),
            }
            .at(position)
        });
        for column in (0..self.columns.len())
            .filter(|&column| self.columns[column].compared == Compared::AsIdentity)
        {
            pairing_key.name.extend([
                "\t",
                &PairingKey::of_text(&self.text(row, column, false)).name,
            ]);
        }
        pairing_key
    }

    pub fn function(&self, row: RowId) -> Option<Name> {
        self.rows
            .function(row)
            .or_else(|| match self.rows.cell(row, self.label_column()) {
                Value::Name(name) => Some(name),
                _ => None,
            })
    }

    /// The row and its ancestors, outermost first.
    pub fn path(&self, row: RowId) -> Vec<RowId> {
        let mut path: Vec<_> =
            std::iter::successors(Some(row), |&row| self.rows.parent(row)).collect();
        path.reverse();
        path
    }

    /// A view that describes no details gets its cells as a list.
    pub fn details(&self, row: RowId) -> Details {
        self.rows.details(row).unwrap_or_else(|| {
            let mut details = Details::titled(&self.label(row));
            for (index, column) in self
                .visible_columns()
                .filter(|(_, column)| !column.is_label())
            {
                let text = Some(self.text(row, index, false)).filter(|text| !text.is_empty());
                details.field_if(column.title, text.filter(|_| !column.title.is_empty()));
            }
            details
        })
    }
}
