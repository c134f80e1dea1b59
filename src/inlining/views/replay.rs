//! What a replay file would hold, and what is wrong with an existing one.

use std::sync::Arc;

use super::cells;
use super::shortcuts::{FLIP, flip_command, with_compiler_shortcuts};
use crate::inlining::call_path::CallPath;
use crate::inlining::command::InlinesCommand;
use crate::inlining::inlines::Inlines;
use crate::inlining::replay::llvm_lines::ReplayLine;
use crate::inlining::replay::obedience::{is_obeyed, obeyed_cell};
use crate::symbols::Name;
use crate::view::format::counted;
use crate::view::{Column, Kind, Table, Tone, Value, View};

/// Finding a line's call takes a pass over all decisions, so a longer file goes without links.
const MOST_LINKED_LINES: usize = 200;

const ONLY_FORM_CHECKED: &str = "Only the form is checked. Name the remarks or the dump too, to check that each entry finds its call.";

/// What a replay file does with a call.
#[derive(Clone, Copy)]
enum ReplayAction {
    Force,
    Block,
    Keep,
    Target,
}

impl ReplayAction {
    fn cell(self) -> Value {
        match self {
            ReplayAction::Force => Value::toned("force", Tone::Warning),
            ReplayAction::Block => Value::toned("block", Tone::Warning),
            ReplayAction::Keep => Value::toned("keep", Tone::Plain),
            ReplayAction::Target => Value::toned("target", Tone::Warning),
        }
    }
}

/// A call that the replay file lists.
struct ReplayRow {
    action: ReplayAction,
    callee: Name,
    caller: Name,
    site: Option<String>,
    /// The call in the trees, if it was found there.
    path: Option<CallPath>,
    /// Its line, in a file for LLVM.
    line: Option<ReplayLine>,
}

fn llvm_row(inlines: &Inlines, line: &ReplayLine) -> ReplayRow {
    let forest = &inlines.forest;
    let plan = &inlines.plan.llvm;
    let is_its_call = |path: &&CallPath| {
        forest.function(path).name.symbol() == line.callee
            && forest.site(path).as_ref() == Some(&line.site)
    };
    let mut path = None;
    if plan.lines.len() < MOST_LINKED_LINES {
        path = forest.decisions().iter().find(is_its_call).cloned();
    }
    ReplayRow {
        action: if line.should_inline {
            ReplayAction::Force
        } else {
            ReplayAction::Block
        },
        callee: Name::new(&line.callee),
        caller: Name::new(&line.caller),
        site: Some(line.key(plan.ignores_discriminators).site),
        path,
        line: Some(line.clone()),
    }
}

fn rows(inlines: &Inlines) -> Vec<ReplayRow> {
    let forest = &inlines.forest;
    let mut rows: Vec<ReplayRow> = inlines
        .plan
        .llvm
        .lines
        .iter()
        .map(|line| llvm_row(inlines, line))
        .collect();
    for method in inlines.plan.coreclr.methods.values() {
        let target = method.under_study();
        for path in &method.kept {
            rows.push(ReplayRow {
                action: if Some(path) == target {
                    ReplayAction::Target
                } else {
                    ReplayAction::Keep
                },
                callee: forest.function(path).name.clone(),
                caller: forest.caller(path).name.clone(),
                site: cells::site(inlines, path),
                path: Some(path.clone()),
                line: None,
            });
        }
    }
    rows
}

/// A flip can be undone from its line even when the build does not mention its call.
fn flip_row(inlines: &Inlines, row: &ReplayRow) -> Option<InlinesCommand> {
    if let Some(path) = &row.path {
        return Some(flip_command(inlines, path));
    }
    let flip = inlines.plan.flip_holding(row.line.as_ref()?)?;
    Some(InlinesCommand::Set(flip.reversed()))
}

/// Whether the compiler did as the line says.
fn obeyed(inlines: &Inlines, row: &ReplayRow) -> Value {
    let (Some(followed), Some(line)) = (&inlines.followed, &row.line) else {
        return Value::Blank;
    };
    let ignores_discriminators = followed.ignores_discriminators;
    let given = followed.lines.last_like(line, ignores_discriminators);
    if given.is_none_or(|given| given.should_inline != line.should_inline) {
        return Value::toned("untried", Tone::Faint);
    }
    let lines = std::slice::from_ref(line);
    obeyed_cell(is_obeyed(&inlines.forest, lines, ignores_discriminators))
}

fn summary(inlines: &Inlines) -> String {
    let instruction = inlines.invocation().instruction();
    let files = inlines.series_files();
    let (Some(first), Some(last)) = (files.first(), files.last()) else {
        return instruction;
    };
    format!(
        "The steps are {} to {}; this is the last. {instruction}",
        first.display(),
        last.display()
    )
}

pub fn view(inlines: &Arc<Inlines>) -> View {
    let when_empty = if inlines.options.is_report {
        "The file lists no call."
    } else {
        "Nothing is flipped yet. Space forces or blocks the selected call, and x writes the file."
    };
    let mut table = Table::new(inlines, rows(inlines))
        .summary(summary(inlines))
        .notes(Tone::Warning, inlines.all_warnings())
        .when_empty(when_empty)
        .column(Column::text("action", "Action").filtered(), |_, row| {
            row.action.cell()
        });
    if inlines.followed.is_some() {
        table = table.column(Column::text("obeyed", "Obeyed").appended(), obeyed);
    }
    let table = table
        .column(Column::symbol("Callee"), |_, row| row.callee.clone())
        .column(Column::text("caller", "Into").filtered(), |_, row| {
            row.caller.clone()
        })
        .column(Column::text("site", "Site").optional(), |_, row| {
            row.site.clone()
        })
        .link(|inlines, row| {
            Some(cells::link(
                inlines,
                &inlines.trees.of_call(row.path.as_ref()?),
            ))
        })
        .position(|inlines, row| {
            inlines
                .forest
                .decision(row.path.as_ref()?)?
                .position
                .clone()
        })
        .row_command(FLIP, flip_row);
    with_compiler_shortcuts(inlines, table, |row| row.path.as_ref()).finish()
}

pub fn problems(inlines: &Arc<Inlines>) -> View {
    let problems = inlines.problems.clone().unwrap_or_default();
    let summary = if problems.is_empty() {
        String::new()
    } else {
        counted(problems.len(), "problem")
    };
    Table::new(inlines, problems)
        .summary(summary)
        .notes(
            Tone::Warning,
            inlines.forest.roots.is_empty().then_some(ONLY_FORM_CHECKED),
        )
        .when_empty("No problem found.")
        .column(Column::count("line", "Line"), |_, problem| problem.line)
        .column(Column::text("cause", "Cause"), |_, problem| problem.code)
        .column(
            Column::new(Kind::Sentence, "message", "Problem"),
            |_, problem| problem.message.clone(),
        )
        .finish()
}
