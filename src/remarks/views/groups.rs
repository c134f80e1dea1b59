//! The views By pass, By function and By file.

use std::sync::Arc;

use super::grouping::{self, Group, GroupRow, Heading};
use super::{cells, details};
use crate::remarks::pane::{LOOPS_VIEW, PANE};
use crate::remarks::subject::{Item, Remarks};
use crate::symbols::{Name, PairingKey, Position};
use crate::view::format::{count, counted};
use crate::view::{Column, Details, Emphasis, Kind, Link, Table, Tone, Value, View};

const ROUTINE_TITLE: &str = "Routine remarks";
const ROUTINE_MEANING: &str = "These passes speak of nearly every function, or have a pane of their own. Their \
    remarks matter in code that is known to be hot.";
const NO_FUNCTION_NOTE: &str =
    "Most remarks in a log name no function; those of -fsave-optimization-record do.";

/// The builder of a grouped view.
type GroupTable = Table<Remarks, GroupRow>;

pub fn by_pass(remarks: &Arc<Remarks>) -> View {
    let passes = grouping::by_pass(remarks);
    let summary = counted(remarks.set.total(), "remark");
    let title = "Pass, reason and remark";
    let lacks_loops = remarks.loops.is_empty();
    table(remarks, passes, title, summary, label_below_reason)
        .column(cells::function_column(), |remarks, row| match row {
            GroupRow::Item(Item::Loop(_)) => None,
            _ => function_words(remarks, row),
        })
        .column(cells::location_column(), location)
        .notes(Tone::Faint, lacks_loops.then_some(cells::NO_LOOPS))
        .is_minor(|_, row| matches!(row, GroupRow::Item(_)))
        .open_levels(1)
        .finish()
}

pub fn by_function(remarks: &Arc<Remarks>) -> View {
    let functions = grouping::by_function(remarks);
    let summary = format!(
        "Remarks on {}",
        counted(remarks.set.functions.len(), "function")
    );
    let lacks_functions = remarks
        .set
        .remarks
        .iter()
        .any(|remark| remark.key.function.is_none());
    table(remarks, functions, "Function and remark", summary, label)
        .column(cells::location_column(), location)
        .notes(Tone::Faint, lacks_functions.then_some(NO_FUNCTION_NOTE))
        .is_minor(is_routine_pass)
        .finish()
}

pub fn by_file(remarks: &Arc<Remarks>) -> View {
    let files = grouping::by_file(remarks);
    let file_count = files.iter().filter(|row| is_file(row)).count();
    let summary = format!("Remarks in {}", counted(file_count, "file"));
    table(remarks, files, "File and remark", summary, label)
        .column(cells::function_column(), function_words)
        .column(cells::location_column(), location)
        .is_indexed(|_, row| is_file(row))
        .is_minor(is_routine_pass)
        .finish()
}

/// What the three views share.
fn table(
    remarks: &Arc<Remarks>,
    top: Vec<GroupRow>,
    title: &'static str,
    summary: String,
    label: fn(&Remarks, &GroupRow) -> String,
) -> GroupTable {
    let table = cells::with_heat(remarks, Table::new(remarks, top), hotness, samples);
    table
        .column(Column::count("count", "Count"), |remarks, row| match row {
            GroupRow::Group(group) => notable_figure(group, group.count),
            GroupRow::Item(item) => remarks.count(*item).into(),
        })
        .column(
            Column::count("missed", "Missed").optional(),
            |_, row| match row {
                GroupRow::Group(group) => notable_figure(group, group.missed),
                GroupRow::Item(_) => Value::Blank,
            },
        )
        .column(
            Column::count("routine", "Routine").optional(),
            |_, row| match row {
                GroupRow::Group(group) if group.counts_routine_apart() => group.routine.into(),
                _ => Value::Blank,
            },
        )
        .column(Column::sign(), |remarks, row| {
            Some(cells::sign(remarks, item(row)?))
        })
        .column(Column::new(Kind::Sentence, "label", title), label)
        .column(cells::symbol_column(), name)
        .column(Column::data("message").filtered(), message)
        .children(|remarks, row| match row {
            GroupRow::Group(group) => group.children(remarks),
            GroupRow::Item(_) => Vec::new(),
        })
        .has_children(|_, row| item(row).is_none())
        .key(key)
        .pairing_key(pairing_key)
        .function(name)
        .position(position)
        .link(link)
        .emphasis(|_, row| match heading(row) {
            Some(Heading::Routine) => Emphasis::Dim,
            _ => Emphasis::Normal,
        })
        .details(|remarks, row| match row {
            GroupRow::Group(group) => group_details(remarks, group, row),
            GroupRow::Item(item) => details::of_item(remarks, *item),
        })
        .summary(summary + cells::order_words(remarks))
        .notes(Tone::Faint, cells::notes(remarks))
}

fn item(row: &GroupRow) -> Option<Item> {
    match row {
        GroupRow::Item(item) => Some(*item),
        GroupRow::Group(_) => None,
    }
}

fn heading(row: &GroupRow) -> Option<&Heading> {
    match row {
        GroupRow::Group(group) => Some(&group.heading),
        GroupRow::Item(_) => None,
    }
}

/// The heading of the routine passes has only the figure of its own column.
fn notable_figure(group: &Group, figure: u64) -> Value {
    match group.heading {
        Heading::Routine => Value::Blank,
        _ => figure.into(),
    }
}

fn is_file(row: &GroupRow) -> bool {
    matches!(heading(row), Some(Heading::File(Some(_))))
}

fn is_routine_pass(_: &Remarks, row: &GroupRow) -> bool {
    matches!(row, GroupRow::Group(group) if group.is_routine && matches!(group.heading, Heading::Pass(_)))
}

fn hotness(remarks: &Remarks, row: &GroupRow) -> Option<u64> {
    match row {
        GroupRow::Group(group) => group.hotness,
        GroupRow::Item(item) => remarks.hotness(*item),
    }
}

fn samples(remarks: &Remarks, row: &GroupRow) -> Option<u64> {
    match row {
        GroupRow::Group(group) => group.samples,
        GroupRow::Item(item) => remarks.samples_in(remarks.function(*item)),
    }
}

fn label(remarks: &Remarks, row: &GroupRow) -> String {
    let group = match row {
        GroupRow::Group(group) => group,
        GroupRow::Item(item) => return cells::sentence(remarks, *item),
    };
    match &group.heading {
        Heading::Routine => ROUTINE_TITLE.to_owned(),
        Heading::Pass(words) | Heading::Reason(words, _) => words.clone(),
        Heading::Function(Some(id)) => cells::function_words(remarks, *id),
        Heading::Function(None) => "(function not named)".to_owned(),
        Heading::File(Some(position)) => position.file.to_string(),
        Heading::File(None) => "(no position)".to_owned(),
    }
}

/// The heading has said why a loop stays scalar, so its row says where it is.
fn label_below_reason(remarks: &Remarks, row: &GroupRow) -> String {
    match item(row) {
        Some(Item::Loop(id)) => format!("in {}", cells::loop_owner(remarks, &remarks.loops[id])),
        _ => label(remarks, row),
    }
}

/// The compiler's own words for a remark, or for the reason of a loop.
fn message(remarks: &Remarks, row: &GroupRow) -> Option<Value> {
    let id = match item(row)? {
        Item::Remark(id) => id,
        Item::Loop(id) => remarks.loops[id].main_remark?,
    };
    Some(Value::text(remarks.set.message(id)))
}

fn name(remarks: &Remarks, row: &GroupRow) -> Option<Name> {
    match heading(row) {
        Some(Heading::Function(id)) => remarks.set.name(*id).cloned(),
        Some(_) => None,
        None => remarks.name(item(row)?).cloned(),
    }
}

fn function_words(remarks: &Remarks, row: &GroupRow) -> Option<String> {
    Some(cells::function_words(
        remarks,
        remarks.function(item(row)?)?,
    ))
}

fn location(remarks: &Remarks, row: &GroupRow) -> Option<Position> {
    remarks.position(item(row)?)
}

fn position(remarks: &Remarks, row: &GroupRow) -> Option<Position> {
    match heading(row) {
        Some(Heading::File(position)) => position.clone(),
        Some(_) => None,
        None => match item(row)? {
            Item::Loop(id) => remarks.loops[id].nearest_position.clone(),
            Item::Remark(id) => remarks.set.position_of(id),
        },
    }
}

fn key(remarks: &Remarks, row: &GroupRow) -> String {
    if let Some(item) = item(row) {
        return cells::key(remarks, item);
    }
    match name(remarks, row) {
        Some(name) => name.symbol().to_owned(),
        None => label(remarks, row),
    }
}

fn pairing_key(remarks: &Remarks, row: &GroupRow) -> PairingKey {
    if let Some(item) = item(row) {
        return cells::pairing_key(remarks, item);
    }
    if let Some(Heading::File(Some(position))) = heading(row) {
        return PairingKey::of_path(&position.file);
    }
    match name(remarks, row) {
        Some(name) => PairingKey::of_name(&name),
        None => PairingKey::of_text(&label(remarks, row)),
    }
}

/// A loop leads to its row among the loops.
fn link(remarks: &Remarks, row: &GroupRow) -> Option<Link> {
    let item = item(row).filter(|item| matches!(item, Item::Loop(_)))?;
    Some(Link::to_row(PANE, LOOPS_VIEW, cells::key(remarks, item)))
}

fn group_details(remarks: &Remarks, group: &Group, row: &GroupRow) -> Details {
    let mut details = match name(remarks, row) {
        Some(name) => Details::of(&name),
        None => Details::titled(&label(remarks, row)),
    };
    match &group.heading {
        Heading::Routine => details.say(Tone::Plain, ROUTINE_MEANING),
        Heading::Reason(_, advice) => details::add_advice(&mut details, *advice, None),
        _ => {}
    }
    if group.count > 0 {
        let (all, missed) = (count(group.count), count(group.missed));
        details.field("Count", format!("{all}, of which {missed} missed"));
    }
    if group.counts_routine_apart() {
        details.field("Routine", count(group.routine));
    }
    details.field_if("Hotness", group.hotness.map(count));
    details.field_if("Samples", group.samples.map(count));
    details.field("For example", cells::sentence(remarks, group.items[0]));
    details
}
