//! The Roots view: each root with its worst path drawn to scale, and the reasons why that is no bound.

use std::sync::Arc;

use super::added::{self, AddedStep};
use super::comparing::coverage;
use super::details::{function_details, root_details};
use super::links::{link_to, pairing_key, row_key};
use super::root_data::{
    lists_all_reasons, overhead_data, path_data, reasons_data, unlisted_reasons,
};
use super::root_notes::with_notes;
use super::scale::to_scale;
use super::worst_path::{self, PathStep};
use super::{programs, reasons};
use crate::frames::budgets::{BudgetVerdict, Limit, describe_fits};
use crate::frames::found::RootKind;
use crate::frames::program::{FunctionId, GapReason};
use crate::frames::reach::MOST_REASONS;
use crate::frames::roots::StackRoot;
use crate::frames::subject::Frames;
use crate::symbols::PairingKey;
use crate::view::format::counted;
use crate::view::{Column, Compared, Kind, Table, Tone, Value, View};

/// Up to this many roots start with their paths open.
const FEW_ROOTS: usize = 3;
/// The function page has room for only the nearest reasons.
const REASONS_ON_PAGE: usize = 3;

/// A root, or a row under it.
struct RootRow {
    root: StackRoot,
    kind: RootRowKind,
}

/// What a row shows of its root.
#[derive(Clone, Copy)]
enum RootRowKind {
    Total,
    Step(PathStep),
    /// Saved context, or a handler on the main stack.
    Added(AddedStep),
    GapReason(GapReason),
    /// How many reasons are not listed.
    MoreReasons(usize),
}

/// How many of a root's reasons get rows.
#[derive(Clone, Copy)]
enum ReasonRows {
    /// All of a root that was named or found. Any other has its nearest, and a count of the rest.
    InFull,
    /// Only the few that the function page has room for.
    Sample,
}

/// The table of both views, while it is built.
type RootTable = Table<Frames, RootRow>;

impl RootRow {
    fn function(&self) -> FunctionId {
        match self.kind {
            RootRowKind::Total | RootRowKind::MoreReasons(_) => self.root.function,
            RootRowKind::Added(step) => step.function().unwrap_or(self.root.function),
            RootRowKind::Step(step) => step.function,
            RootRowKind::GapReason(reason) => reason.function,
        }
    }

    /// A cell that only the root's own row fills.
    fn of_root<V: Into<Value>>(&self, get: impl FnOnce(FunctionId) -> V) -> Value {
        match self.kind {
            RootRowKind::Total => get(self.root.function).into(),
            _ => Value::Blank,
        }
    }
}

pub fn view(frames: &Arc<Frames>) -> View {
    let roots = frames.roots_by_depth();
    let are_few = roots.len() <= FEW_ROOTS;
    table(frames, &roots, ReasonRows::InFull)
        .open_levels(usize::from(are_few))
        .is_walked(move |frames, _| are_few || !frames.roots.list.is_empty())
        .finish()
}

/// The same view with every function as a root, for the function page.
pub fn of_every_function(frames: &Arc<Frames>) -> View {
    let mut roots = Vec::new();
    if frames.has_calls() {
        for function in frames.without_equal_copies(frames.program.definitions().collect()) {
            let budget = frames.roots.get(function).and_then(|root| root.budget);
            roots.push(StackRoot { function, budget });
        }
    }
    table(frames, &roots, ReasonRows::Sample)
        .is_walked(|_, _| false)
        .link(|frames, row| {
            let function = if frames.program.is_defined(row.function()) {
                row.function()
            } else {
                row.root.function
            };
            Some(link_to(frames, "calls", function))
        })
        .finish()
}

fn table(frames: &Arc<Frames>, roots: &[StackRoot], reason_rows: ReasonRows) -> RootTable {
    let bounded = roots
        .iter()
        .filter(|root| frames.is_root_bounded(root.function))
        .count();
    let has_budgets = roots.iter().any(|&root| scale(frames, root).is_some());
    let deepest = roots
        .iter()
        .map(|root| frames.depth_with_interrupts(root.function))
        .max()
        .unwrap_or(0);
    let rows = roots.iter().map(|&root| RootRow {
        root,
        kind: RootRowKind::Total,
    });
    let mut summary = format!("{}, {bounded} bounded", counted(roots.len(), "root"));
    if let Some(fits) = describe_fits(frames, roots) {
        summary = format!("{fits} · {summary}");
    }
    let table = Table::new(frames, rows).summary(summary);
    let table = with_notes(table, frames, has_budgets);
    let table = with_visible_columns(table, has_budgets, deepest);
    let table = with_data_columns(table).column(programs::column(frames), program_cell);
    with_found_columns(table, frames)
        .ordered_from(1)
        .is_explanation(|_, row| {
            matches!(
                row.kind,
                RootRowKind::GapReason(_) | RootRowKind::MoreReasons(_)
            )
        })
        .coverage(coverage(frames))
        .children(move |frames, row| children(frames, row, reason_rows))
        .has_children(|_, row| matches!(row.kind, RootRowKind::Total))
        .key(|frames, row| match row.kind {
            RootRowKind::GapReason(reason) => {
                row_key(frames, reason.function) + reasons::code(reason.gap)
            }
            RootRowKind::MoreReasons(_) => row_key(frames, row.function()) + " more",
            RootRowKind::Added(step) => row_key(frames, row.function()) + &step.key(frames),
            _ => row_key(frames, row.function()),
        })
        .pairing_key(|frames, row| match row.kind {
            RootRowKind::GapReason(reason) => reasons::pairing_key(frames, reason),
            RootRowKind::MoreReasons(_) => PairingKey::of_text("more reasons"),
            RootRowKind::Added(step) => PairingKey::of_text(&step.key(frames)),
            _ => pairing_key(frames, row.function()),
        })
        .function(|frames, row| Some(frames.program.name(row.function()).clone()))
        .position(|frames, row| match row.kind {
            RootRowKind::GapReason(reason) => reasons::position(frames, reason),
            _ => frames.position(row.function()),
        })
        .details(|frames, row| match row.kind {
            RootRowKind::Total => root_details(frames, row.root),
            RootRowKind::Added(step) if step.function().is_none() => root_details(frames, row.root),
            RootRowKind::GapReason(reason) => reasons::details(frames, reason),
            _ => function_details(frames, row.function()),
        })
}

fn with_visible_columns(table: RootTable, has_budgets: bool, deepest: u64) -> RootTable {
    let gauge_title = if has_budgets { "Of its budget" } else { "" };
    let verdict = Column::text("verdict", "Verdict")
        .compared(Compared::AsVerdict)
        .filtered();
    let budget = Column::count("budget", "Budget")
        .compared(Compared::Not)
        .optional()
        .hidden_if(!has_budgets);
    table
        .column(Column::minimum_mark(), |frames, row| {
            row.of_root(|root| {
                if frames.is_root_bounded(root) {
                    ""
                } else {
                    "at least"
                }
            })
        })
        .column(
            Column::count("bytes", "Bytes").exact_if("bounded"),
            bytes_cell,
        )
        .column(
            Column::new(Kind::Drawing, "gauge", gauge_title).for_people(),
            move |frames, row| gauge_cell(frames, row, has_budgets, deepest),
        )
        .column(Column::symbol("Root, and its worst path"), label_cell)
        .column(verdict, |frames, row| {
            row.of_root(|_| verdict_cell(frames, row.root))
        })
        .column(budget, |frames, row| {
            row.of_root(|_| {
                Limit::of(frames, row.root).map_or(Value::Blank, |limit| limit.bytes.into())
            })
        })
        .column(
            Column::text("given", "").for_people().optional(),
            given_cell,
        )
}

fn with_data_columns(table: RootTable) -> RootTable {
    table
        .column(
            Column::data("bounded").compared(Compared::Exactly),
            |frames, row| row.of_root(|root| frames.is_root_bounded(root)),
        )
        .column(Column::data("rests_on_settings"), |frames, row| {
            row.of_root(|root| frames.rests_on_settings(root))
        })
        .column(
            Column::data("path").compared(Compared::Exactly),
            |frames, row| row.of_root(|root| path_data(frames, root)),
        )
        .column(Column::data("reasons"), |frames, row| {
            row.of_root(|root| reasons_data(frames, root))
        })
        .column(
            Column::data("more_reasons")
                .appended()
                .compared(Compared::Not),
            |frames, row| row.of_root(|root| unlisted_reasons(frames, root)),
        )
}

fn with_found_columns(table: RootTable, frames: &Frames) -> RootTable {
    let mut kind = Column::text("kind", "Kind");
    if frames.found.is_empty() {
        kind = Column::data("kind");
    }
    let kind = kind.appended().filtered().compared(Compared::Not);
    table
        .column(kind, |frames, row| {
            row.of_root(|root| frames.kind(root).code())
        })
        .column(
            Column::data("stack_bytes")
                .appended()
                .compared(Compared::Not),
            |frames, row| row.of_root(|root| frames.stack_bytes(root)),
        )
        .column(
            Column::data("overhead").appended().compared(Compared::Not),
            |frames, row| row.of_root(|root| overhead_data(frames, root)),
        )
}

fn program_cell(frames: &Frames, row: &RootRow) -> Value {
    row.of_root(|root| {
        if frames.roots.get(root).is_some() || frames.found.get(root).is_some() {
            frames.programs_of([root])
        } else {
            frames.programs_of(frames.equal_copies(root))
        }
    })
}

fn bytes_cell(frames: &Frames, row: &RootRow) -> Value {
    match row.kind {
        RootRowKind::Step(step) => step.known_bytes(frames).into(),
        RootRowKind::Added(step) => step.addition.bytes.into(),
        _ => row.of_root(|root| frames.depth_with_interrupts(root)),
    }
}

/// The bytes that a root's gauge stands for. For a handler those are the main stack's.
fn scale(frames: &Frames, root: StackRoot) -> Option<u64> {
    match Limit::of(frames, root) {
        Some(limit) => Some(limit.bytes),
        None if frames.kind(root.function) == RootKind::Interrupt => {
            frames.found.get(root.function)?.stack_bytes
        }
        None => None,
    }
}

/// A row's bytes to the scale of its root's budget, or of the `deepest` root if none has a budget.
fn gauge_cell(frames: &Frames, row: &RootRow, has_budgets: bool, deepest: u64) -> Value {
    let depth = frames.depth_with_interrupts(row.root.function);
    let scale = scale(frames, row.root);
    let whole = match scale {
        Some(budget) => budget.max(depth),
        None if has_budgets => depth,
        None => deepest,
    };
    match row.kind {
        RootRowKind::Total if has_budgets && scale.is_none() => Value::Blank,
        RootRowKind::Total => {
            let tone = BudgetVerdict::of(frames, row.root).map_or(Tone::Plain, BudgetVerdict::tone);
            Value::toned(to_scale(0, depth, whole), tone)
        }
        RootRowKind::Step(step) => Value::toned(step.drawing(whole), Tone::Amount),
        RootRowKind::Added(step) => Value::toned(step.drawing(whole), Tone::Amount),
        RootRowKind::GapReason(_) | RootRowKind::MoreReasons(_) => Value::Blank,
    }
}

fn label_cell(frames: &Frames, row: &RootRow) -> Value {
    match row.kind {
        RootRowKind::GapReason(reason) => {
            Value::toned(reasons::message(frames, reason) + ".", Tone::Warning)
        }
        RootRowKind::MoreReasons(more) => {
            let text = format!(
                "{} besides the {MOST_REASONS} nearest; --root lists them all.",
                counted(more, "more reason")
            );
            Value::toned(text, Tone::Warning)
        }
        RootRowKind::Added(step) if step.function().is_none() => {
            Value::toned(step.name(frames).symbol().to_owned(), Tone::Faint)
        }
        _ => frames.program.name(row.function()).clone().into(),
    }
}

fn verdict_cell(frames: &Frames, root: StackRoot) -> Value {
    match BudgetVerdict::of(frames, root) {
        Some(verdict) => Value::toned(verdict.word(), verdict.tone()),
        None => Value::Blank,
    }
}

fn given_cell(frames: &Frames, row: &RootRow) -> Value {
    match row.kind {
        RootRowKind::Step(step) => step.remark().into(),
        RootRowKind::Added(step) => step.remark().map_or(Value::Blank, Value::from),
        _ => row.of_root(|root| frames.rests_on_settings(root).then_some("by settings")),
    }
}

fn children(frames: &Frames, row: &RootRow, reason_rows: ReasonRows) -> Vec<RootRow> {
    if !matches!(row.kind, RootRowKind::Total) {
        return Vec::new();
    }
    let root = row.root;
    let mut rows = Vec::new();
    let mut add = |kind| rows.push(RootRow { root, kind });
    for step in worst_path::steps(frames, root.function) {
        add(RootRowKind::Step(step));
    }
    for step in added::steps(frames, root.function) {
        add(RootRowKind::Added(step));
    }
    let mut reasons = frames.root_reasons(root.function);
    match reason_rows {
        ReasonRows::Sample => reasons.truncate(REASONS_ON_PAGE),
        ReasonRows::InFull => {
            if reasons.len() > MOST_REASONS && !lists_all_reasons(frames, root.function) {
                // The count comes first, since a report cuts long lists short.
                add(RootRowKind::MoreReasons(reasons.len() - MOST_REASONS));
                reasons.truncate(MOST_REASONS);
            }
        }
    }
    for reason in reasons {
        add(RootRowKind::GapReason(reason));
    }
    rows
}
