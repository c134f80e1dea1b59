//! The columns of the tree-table: which of them fit, and where each lies.

use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use super::areas::part_of;
use crate::tui::app::App;
use crate::tui::outline::{Outline, OutlineRow};
use crate::view::{Compared, InSentence, Kind, Need, RowId, Spelling, View};

const BAR_WIDTH: u16 = 6;
const WIDEST_BAR: u16 = 24;
const COLUMN_GAP: u16 = 2;
/// The column at the left for the `›` of the selected row, and a blank.
const CURSOR_WIDTH: u16 = 2;
const WIDEST_CELL: usize = 36;
/// Optional columns give way until the label has this much room.
const AMPLE_LABEL: usize = 38;
/// Bars give way if the label has less room than this.
const NARROW_LABEL: usize = 26;
/// Columns that are wanted if there is room give way until the label has this much.
const NARROWEST_LABEL: usize = 22;
/// The top rows hold the widest numbers; measuring them too keeps columns still while scrolling.
const TOP_ROWS_MEASURED: usize = 30;
const INDENT_PER_LEVEL: u32 = 2;
/// Indentation beyond this many levels claims no room from other columns.
const MOST_LEVELS_MEASURED: u32 = 5;
/// The width of `▸ `.
const MARKER_WIDTH: usize = 2;

/// A column of the view, with its place on the screen.
pub struct PlacedColumn {
    /// The index among the view's columns.
    pub index: usize,
    x: u16,
    pub width: u16,
    /// It is 0 for a column without a bar.
    pub bar_width: u16,
    /// The column that says "or more" beside it did not fit, so its figures carry a sign instead.
    pub signs_minimums: bool,
}

impl PlacedColumn {
    pub fn text_area(&self, row: Rect) -> Rect {
        part_of(row, self.x, self.width)
    }

    pub fn bar_area(&self, row: Rect) -> Rect {
        part_of(row, self.x + self.width + 1, self.bar_width)
    }

    /// The distance to the next column.
    fn span(&self) -> u16 {
        self.width + self.bar_width + COLUMN_GAP
    }
}

/// The columns that fit, and how deep rows are indented.
pub struct Grid {
    pub columns: Vec<PlacedColumn>,
    /// The index of the view's label column, which takes the room that the others leave.
    pub label: usize,
    area: Rect,
    /// Levels of indentation left out, so that deep rows keep room for their names.
    hidden_levels: u32,
}

impl Grid {
    pub fn of(app: &App, outline: &Outline, area: Rect) -> Self {
        let sample = RowSample {
            outline,
            area,
            spelling: app.spelling(),
        };
        let mut grid = Grid {
            columns: sample.filled_columns(),
            label: outline.view().label_column(),
            area,
            hidden_levels: 0,
        };
        let wanted = sample.text_width(grid.label) + sample.deepest_indent();
        grid.make_room_for_label(&sample, wanted.min(AMPLE_LABEL));
        // In a longer list the widest label changes with scrolling, and the columns would shift.
        if outline.entries.len() <= TOP_ROWS_MEASURED {
            grid.widen_bar(wanted.max(AMPLE_LABEL));
        }
        grid.place_columns();
        grid.hidden_levels = hidden_levels(outline, grid.label_room());
        grid
    }

    fn label_room(&self) -> u16 {
        let others = self
            .columns
            .iter()
            .filter(|column| column.index != self.label);
        let taken: u16 = others.map(PlacedColumn::span).sum();
        self.area.width.saturating_sub(taken + CURSOR_WIDTH)
    }

    fn make_room_for_label(&mut self, sample: &RowSample, wanted: usize) {
        let outline = sample.outline;
        loop {
            let room = usize::from(self.label_room());
            if room >= wanted {
                return;
            }
            if let Some(position) = self.first_to_give_way(outline, Need::Optional) {
                self.leave_out(sample, position);
            } else if room < NARROW_LABEL && self.columns.iter().any(|column| column.bar_width > 0)
            {
                for column in &mut self.columns {
                    column.bar_width = 0;
                }
            } else if room < NARROWEST_LABEL
                && let Some(position) = self.first_to_give_way(outline, Need::IfRoom)
            {
                self.leave_out(sample, position);
            } else {
                return;
            }
        }
    }

    /// Takes a column away. A minimum must not look exact for that.
    fn leave_out(&mut self, sample: &RowSample, position: usize) {
        let specs = &sample.outline.view().columns;
        let gone = self.columns.remove(position);
        if specs[gone.index].in_sentence != InSentence::MinimumMark {
            return;
        }
        let neighbours = self.columns.iter_mut().skip(position.saturating_sub(1));
        for column in neighbours.take(2) {
            if specs[column.index].exact_if.is_some() {
                column.signs_minimums = true;
                column.width = column.width.max(sample.signed_width(column.index) as u16);
            }
        }
    }

    /// Gives the first bar the room that the label can spare.
    fn widen_bar(&mut self, label_width: usize) {
        let spare = usize::from(self.label_room()).saturating_sub(label_width + 1) as u16;
        if let Some(column) = self.columns.iter_mut().find(|column| column.bar_width > 0) {
            column.bar_width = (column.bar_width + spare).min(WIDEST_BAR);
        }
    }

    /// The position of the last column with this need. The column that the rows are sorted by always stays.
    fn first_to_give_way(&self, outline: &Outline, need: Need) -> Option<usize> {
        let spec = |position: usize| &outline.view().columns[self.columns[position].index];
        let spare = (0..self.columns.len()).filter(|&position| {
            spec(position).need == need && !outline.is_sorted_by(self.columns[position].index)
        });
        // Of those that are wanted, what only describes a row goes before what shows its change.
        spare.max_by_key(|&position| {
            let spec = spec(position);
            need == Need::IfRoom
                && matches!(spec.compared, Compared::Not | Compared::Renumbered)
                && !spec.title.is_empty()
        })
    }

    fn place_columns(&mut self) {
        let mut label_width = self.label_room();
        let last = self.columns.last();
        if last.is_none_or(|column| column.index != self.label) {
            label_width = label_width.saturating_sub(1);
        }
        let mut x = self.area.x + CURSOR_WIDTH;
        for column in &mut self.columns {
            if column.index == self.label {
                column.width = label_width;
            }
            column.x = x;
            x = x.saturating_add(column.span());
        }
    }

    /// The index of the view's column that lies at `x`.
    pub fn column_at(&self, x: u16) -> Option<usize> {
        let column = self.columns.iter().rfind(|column| column.x <= x)?;
        Some(column.index)
    }

    fn label_column(&self) -> Option<&PlacedColumn> {
        self.columns
            .iter()
            .find(|column| column.index == self.label)
    }

    fn label_width(&self) -> u16 {
        self.label_column().map_or(0, |label| label.width)
    }

    /// The part of `area` for this row's label. As in a spreadsheet, it runs on into blank cells of text to its right.
    pub fn label_area(&self, view: &View, row: RowId, area: Rect) -> Rect {
        let mut columns = self
            .columns
            .iter()
            .skip_while(|column| column.index != self.label);
        let mut room = columns.next().map_or(area, |label| label.text_area(area));
        for column in columns {
            let is_text = !view.columns[column.index].is_numeric();
            if !is_text || !view.text(row, column.index, false).is_empty() {
                break;
            }
            room = room.union(column.text_area(area));
        }
        room
    }

    /// The blanks before a row's marker. They take at most two thirds of the column.
    pub fn indent(&self, entry: OutlineRow) -> u16 {
        let levels = entry.depth.saturating_sub(self.hidden_levels);
        (INDENT_PER_LEVEL * levels).min(u32::from(self.label_width()) * 2 / 3) as u16
    }

    /// Whether `x` is on or beside the marker that folds this row.
    pub fn is_on_marker(&self, entry: OutlineRow, x: u16) -> bool {
        let label = self.label_column();
        label.is_some_and(|label| x.abs_diff(label.x + self.indent(entry)) <= 1)
    }
}

/// Levels are hidden several at a time, so that the rows do not shift with every move of the cursor.
fn hidden_levels(outline: &Outline, label_width: u16) -> u32 {
    let selected = outline.entries.get(outline.cursor);
    let deepest = selected.map_or(0, |entry| entry.depth + 1);
    // Two steps stay in sight, which is two fifths of the label's width.
    let step = u32::from(label_width / 10).max(1);
    deepest.saturating_sub(2 * step).div_ceil(step) * step
}

/// The rows that columns are measured by: those on top, and those in sight.
struct RowSample<'a> {
    outline: &'a Outline,
    area: Rect,
    spelling: Spelling<'a>,
}

impl RowSample<'_> {
    fn entries(&self) -> impl Iterator<Item = &OutlineRow> {
        let entries = &self.outline.entries;
        let from_scroll = entries.iter().skip(self.outline.scroll);
        let in_sight = from_scroll.take(self.area.height.into());
        entries.iter().take(TOP_ROWS_MEASURED).chain(in_sight)
    }

    fn text_width(&self, column: usize) -> usize {
        let view = self.outline.view();
        let width = |entry: &OutlineRow| self.spelling.cell(view, entry.row, column).width();
        self.entries().map(width).max().unwrap_or(0)
    }

    fn signed_width(&self, column: usize) -> usize {
        let view = self.outline.view();
        let width = |entry: &OutlineRow| view.text_with_minimum_sign(entry.row, column).width();
        self.entries().map(width).max().unwrap_or(0)
    }

    fn deepest_indent(&self) -> usize {
        let indent = |entry: &OutlineRow| {
            (INDENT_PER_LEVEL * entry.depth.min(MOST_LEVELS_MEASURED)) as usize + MARKER_WIDTH
        };
        self.entries().map(indent).max().unwrap_or(0)
    }

    /// The label, and the other columns that hold anything, each as wide as its text. They have no place yet.
    fn filled_columns(&self) -> Vec<PlacedColumn> {
        let view = self.outline.view();
        let mut columns = Vec::new();
        for (index, spec) in view.visible_columns() {
            let mut width = 0;
            if index != view.label_column() {
                let widest = match spec.kind {
                    Kind::Drawing => usize::from(self.area.width / 2),
                    _ => WIDEST_CELL,
                };
                width = self.text_width(index).min(widest);
                if width == 0 {
                    continue;
                }
            }
            let arrow_width = usize::from(self.outline.is_sorted_by(index));
            columns.push(PlacedColumn {
                index,
                x: 0,
                width: width.max(spec.title.width() + arrow_width) as u16,
                bar_width: if spec.bar { BAR_WIDTH } else { 0 },
                signs_minimums: false,
            });
        }
        columns
    }
}
