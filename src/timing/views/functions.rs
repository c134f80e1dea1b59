//! The Functions view: compile time by function, and within one by pass.

use std::sync::Arc;

use super::amounts::{amount, amount_text, share_of, time_column};
use super::list_rows::list_total;
use super::shared::with_heading_and_keys;
use crate::timing::commands::{ONLY_FUNCTION, TimingCommand};
use crate::timing::functions::{FunctionTime, PassTime, function_times};
use crate::timing::options::TimerGrouping;
use crate::timing::report::TimeReport;
use crate::timing::report_kind::TimeUnit;
use crate::timing::subject::{RootId, Timing};
use crate::view::{Column, Compared, Details, Kind, Line, Shown, Table, Value, View, format};

/// A function, or one of the passes that ran on it.
struct FunctionTimeRow {
    root: RootId,
    function: Arc<FunctionTime>,
    pass: Option<PassTime>,
    /// What its share is of.
    whole: Option<u64>,
}

impl FunctionTimeRow {
    fn time(&self) -> Option<u64> {
        match self.pass {
            Some(pass) => Some(pass.flat),
            None => self.function.sum.flat,
        }
    }
}

pub fn view(timing: &Arc<Timing>) -> View {
    let mut rows = Vec::new();
    for (root, report) in timing.roots.entries() {
        let whole = whole_time(report);
        for function in function_times(report) {
            rows.push(FunctionTimeRow {
                root,
                function: Arc::new(function),
                pass: None,
                whole,
            });
        }
    }
    let lacks_stages = rows.iter().all(|row| row.function.optimizer.is_none());
    let has_cycles = timing
        .roots
        .iter()
        .any(|root| root.kind.unit == TimeUnit::Cycles);
    let stage_column = |key, title| {
        let column = time_column(timing, key, title);
        column.optional().hidden_if(lacks_stages)
    };
    let table = Table::new(timing, rows)
        .column(time_column(timing, "time", "Time").bar(), |timing, row| {
            amount(timing, row.root, row.time())
        })
        .column(
            Column::text("unit", "").for_people().hidden_if(!has_cycles),
            |timing, row| {
                let unit = timing.roots[row.root].kind.unit;
                (unit == TimeUnit::Cycles).then_some(unit.name())
            },
        )
        .column(Column::percent("percent", "Share"), |_, row| {
            share_of(row.time(), row.whole)
        })
        .column(stage_column("optimizer", "Optimizer"), |timing, row| {
            stage_cell(timing, row, row.function.optimizer)
        })
        .column(stage_column("code_generator", "Codegen"), |timing, row| {
            stage_cell(timing, row, row.function.code_generator)
        })
        .column(Column::symbol("Function"), |timing, row| match row.pass {
            Some(pass) => Value::text(timing.tree(row.root).pass_name(pass.timer)),
            None => row.function.name.clone().into(),
        })
        .column(
            unit_column(TimeUnit::Seconds, Kind::Seconds),
            |timing, row| amount_in(timing, row, TimeUnit::Seconds),
        )
        .column(unit_column(TimeUnit::Cycles, Kind::Real), |timing, row| {
            amount_in(timing, row, TimeUnit::Cycles)
        })
        .row_command(ONLY_FUNCTION, |_, row| {
            Some(TimingCommand::OnlyFunction(row.function.name.clone()))
        })
        .children(|_, row| pass_rows(row))
        .is_walked(|_, _| false)
        .function(|_, row| Some(row.function.name.clone()))
        .details(details);
    with_heading_and_keys(timing, table, |row| row.root).finish()
}

/// A column from which the list of all functions takes one unit's figures, since it must not add seconds to cycles.
fn unit_column(unit: TimeUnit, kind: Kind) -> Column {
    Column {
        shown: Shown::Nowhere,
        ..Column::new(kind, unit.name(), "").compared(Compared::Not)
    }
}

fn amount_in(timing: &Timing, row: &FunctionTimeRow, unit: TimeUnit) -> Value {
    if timing.roots[row.root].kind.unit != unit {
        return Value::Blank;
    }
    amount(timing, row.root, row.time())
}

/// What the shares of a report's functions are of. Subzero times them with other timers than the rest, so their sum
/// may exceed its total.
fn whole_time(report: &TimeReport) -> Option<u64> {
    if report.functions.is_empty() {
        report.total
    } else {
        list_total(report, TimerGrouping::Function)
    }
}

/// A cell with the optimizer's or the code generator's time, which the row of a pass does not have.
fn stage_cell(timing: &Timing, row: &FunctionTimeRow, time: Option<u64>) -> Value {
    if row.pass.is_some() {
        return Value::Blank;
    }
    amount(timing, row.root, time)
}

fn pass_rows(row: &FunctionTimeRow) -> Vec<FunctionTimeRow> {
    if row.pass.is_some() {
        return Vec::new();
    }
    let row_of = |&pass| FunctionTimeRow {
        root: row.root,
        function: row.function.clone(),
        pass: Some(pass),
        whole: row.whole,
    };
    row.function.passes.iter().map(row_of).collect()
}

fn details(timing: &Timing, row: &FunctionTimeRow) -> Details {
    let function = &row.function;
    let tree = timing.tree(row.root);
    let text = |time| amount_text(timing, row.root, Some(time));
    let mut details = Details::of(&function.name);
    let mut time = amount_text(timing, row.root, function.sum.flat);
    if let Value::Real(share) = share_of(function.sum.flat, row.whole) {
        time += &format!(", {} of the total", format::percent(share));
    }
    details.field("Time", time);
    details.field_if("Optimizer", function.optimizer.map(text));
    details.field_if("Codegen", function.code_generator.map(text));
    let line_of = |pass: &PassTime| Line::item(tree.pass_name(pass.timer), text(pass.flat));
    details.list("By pass", function.passes.iter().map(line_of));
    details
}
