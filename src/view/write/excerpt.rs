//! The rows that people are shown in print, where they cannot scroll.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use super::MOST_PRINTED;
use crate::view::{Arrangement, RowId, View};

/// How many rows of each level are shown unless `--top` is given.
const DEFAULT_TOP: usize = 50;
/// The fraction of the largest row under which a row below the top level of a tree is not worth a line.
const NEGLIGIBLE_FRACTION: f64 = 0.01;

/// One line of a printed table.
#[derive(Clone, Copy)]
pub struct ExcerptLine {
    pub content: LineContent,
    /// The number of rows above it in the tree, so 0 at the top level.
    pub depth: usize,
}

/// What a line of a printed table stands for.
#[derive(Clone, Copy)]
pub enum LineContent {
    Row(RowId),
    /// This many more rows of the same level, which are left out.
    Omitted(usize),
}

impl ExcerptLine {
    /// The row that the line shows, if it shows one.
    pub fn row(&self) -> Option<RowId> {
        match self.content {
            LineContent::Row(row) => Some(row),
            LineContent::Omitted(_) => None,
        }
    }
}

/// The lines to print, parents first, with `top` rows in all, or else a number of rows of each level.
///
/// If the user has chosen rows with neither `--top` nor a filter, minor and negligible rows are left out too.
pub fn excerpt(arrangement: &Arrangement, top: Option<usize>) -> Vec<ExcerptLine> {
    let chooser = RowChooser::new(arrangement, top);
    let mut pending = Vec::new();
    chooser.push_children(&mut pending, None, 0);
    let mut lines = Vec::new();
    while let Some(line) = pending.pop() {
        if let Some(row) = line.row()
            && arrangement.view.rows.is_walked(row)
            && lines.len() < MOST_PRINTED
        {
            chooser.push_children(&mut pending, Some(row), line.depth + 1);
        }
        lines.push(line);
    }
    lines
}

/// Whether any of `lines` shows a row.
pub fn has_rows(lines: &[ExcerptLine]) -> bool {
    lines.iter().any(|line| line.row().is_some())
}

/// The sentence that is printed in place of an excerpt without rows.
pub fn why_empty(arrangement: &Arrangement) -> &str {
    if arrangement.filtered.is_some() {
        return "No row matches the filter.";
    }
    let view = &arrangement.view;
    let Some(&first) = view.rows.children(None).first() else {
        return &view.empty;
    };
    if view.rows.is_minor(first) {
        return "Every row is as it was; --top N lists them.";
    }
    // The user asked for no rows, with `--top 0`.
    ""
}

/// The rules by which the rows of each level are chosen.
struct RowChooser<'a> {
    arrangement: &'a Arrangement,
    most_rows: usize,
    omits_minor_rows: bool,
    /// It is `None` if no row counts as negligible.
    floor: Option<MeasureFloor>,
    /// The rows that `--top` leaves, if it was given.
    top_rows: Option<FxHashSet<RowId>>,
}

/// The least magnitude that a row must have in the view's measure to be worth a line.
struct MeasureFloor {
    column: usize,
    least: f64,
}

impl<'a> RowChooser<'a> {
    fn new(arrangement: &'a Arrangement, top: Option<usize>) -> Self {
        let view = &arrangement.view;
        let user_chose_rows = top.is_some() || arrangement.filtered.is_some();
        // A flat view's rows are not parts of their parents, and a flipped verdict matters however small its row is.
        let small_rows_matter = user_chose_rows || view.flat || view.comparing.counts_flips;
        let mut floor = None;
        if !small_rows_matter && let Some(column) = view.measure_column() {
            let least = arrangement.full_bar(column) * NEGLIGIBLE_FRACTION;
            floor = Some(MeasureFloor { column, least });
        }
        RowChooser {
            arrangement,
            most_rows: if top.is_some() {
                usize::MAX
            } else {
                DEFAULT_TOP
            },
            omits_minor_rows: !user_chose_rows,
            floor,
            top_rows: top.map(|top| top_rows(arrangement, top)),
        }
    }

    /// Pushes the lines for the children of `parent`, which lie at `depth`, so that the first comes off `stack` first.
    fn push_children(&self, stack: &mut Vec<ExcerptLine>, parent: Option<RowId>, depth: usize) {
        let mut rows = self.arrangement.children(parent);
        let row_count = rows.len();
        rows.retain(|&row| self.is_worth_a_line(row, depth));
        rows.truncate(self.most_rows);

        let omitted = row_count - rows.len();
        // A row none of whose children are shown is printed like a leaf.
        let is_level_shown = depth == 0 || !rows.is_empty();
        if omitted > 0 && is_level_shown {
            let content = LineContent::Omitted(omitted);
            stack.push(ExcerptLine { content, depth });
        }
        for row in rows.into_iter().rev() {
            let content = LineContent::Row(row);
            stack.push(ExcerptLine { content, depth });
        }
    }

    fn is_worth_a_line(&self, row: RowId, depth: usize) -> bool {
        if let Some(top_rows) = &self.top_rows {
            return top_rows.contains(&row);
        }
        if depth > 0 && !self.reaches_floor(row) {
            return false;
        }
        !(self.omits_minor_rows && self.arrangement.view.rows.is_minor(row))
    }

    /// Whether `row` is too large to be negligible. A row without a number is never negligible.
    fn reaches_floor(&self, row: RowId) -> bool {
        let Some(floor) = &self.floor else {
            return true;
        };
        match self.arrangement.view.rows.cell(row, floor.column).number() {
            Some(measure) => measure.abs() >= floor.least,
            None => true,
        }
    }
}

/// The first `top` rows of the top level. If there are fewer, the heaviest rows below them make up the number.
///
/// A row is taken only after its parent and its siblings before it, so each level keeps its order and has no holes.
/// A sentence that explains its parent is not counted.
fn top_rows(arrangement: &Arrangement, top: usize) -> FxHashSet<RowId> {
    let view = &arrangement.view;
    let mut taken = FxHashSet::default();
    let mut candidates = BinaryHeap::new();
    let top_level = arrangement.children(None);
    candidates.extend(NextSibling::of(view, top_level.into_iter(), 0));
    let mut count = 0;
    while let Some(NextSibling {
        mut rest, depth, ..
    }) = candidates.pop()
    {
        let Some(row) = rest.next() else { continue };
        let is_counted = depth == 0 || !view.rows.is_explanation(row);
        if is_counted && count == top {
            continue;
        }
        count += usize::from(is_counted);
        taken.insert(row);
        candidates.extend(NextSibling::of(view, rest, depth));
        if view.rows.is_walked(row) {
            let children = arrangement.children(Some(row));
            candidates.extend(NextSibling::of(view, children.into_iter(), depth + 1));
        }
    }
    taken
}

/// The rows of one level that are not taken yet. The greatest is the one whose first row is to be taken next.
struct NextSibling {
    rest: std::vec::IntoIter<RowId>,
    depth: usize,
    /// The measure of the first of them. A row without one goes before all others.
    weight: f64,
}

impl NextSibling {
    fn of(view: &View, rest: std::vec::IntoIter<RowId>, depth: usize) -> Option<Self> {
        let &first = rest.as_slice().first()?;
        let mut weight = f64::INFINITY;
        if depth > 0
            && let Some(column) = view.difference_column().or(view.measure_column())
            && let Some(measure) = view.rows.cell(first, column).number()
        {
            weight = measure.abs();
        }
        Some(NextSibling {
            rest,
            depth,
            weight,
        })
    }
}

impl Ord for NextSibling {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_weight = self.weight.total_cmp(&other.weight);
        by_weight.then(other.depth.cmp(&self.depth))
    }
}

impl PartialOrd for NextSibling {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for NextSibling {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for NextSibling {}
