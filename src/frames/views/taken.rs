//! The view of the functions whose addresses are taken, with those that no call reaches first.

use std::sync::Arc;

use super::links::row_key;
use crate::binary::code::flow::Holder;
use crate::frames::budgets::describe_depth;
use crate::frames::candidates::{Candidates, Fit};
use crate::frames::pointers::Taken;
use crate::frames::program::FunctionId;
use crate::frames::subject::Frames;
use crate::frames::unreached::{self, Reach};
use crate::symbols::Name;
use crate::view::format::counted;
use crate::view::{Column, Details, Line, Table, Tone, Value, View};

/// A function whose address is taken.
struct TakenRow {
    index: usize,
    reach: Reach,
}

impl TakenRow {
    fn taken<'f>(&self, frames: &'f Frames) -> &'f Taken {
        &frames.pointers().taken[self.index]
    }
}

pub fn view(frames: &Arc<Frames>) -> View {
    let reaches = unreached::reaches(frames, &Candidates::new(frames));
    let mut rows: Vec<_> = (0..)
        .zip(reaches)
        .map(|(index, reach)| TakenRow { index, reach })
        .collect();
    rows.sort_by_key(|row| row.reach);
    let unreached = rows
        .iter()
        .filter(|row| row.reach == Reach::Unreached)
        .count();
    let summary = format!(
        "{} whose address is taken, {unreached} reached by no known call",
        counted(rows.len(), "function")
    );
    Table::new(frames, rows)
        .summary(summary)
        .notes(Tone::Warning, caveats(frames))
        .when_empty("No function is known to have its address taken.")
        .column(Column::text("reach", "Reach").filtered(), |_, row| {
            row.reach.code()
        })
        .column(Column::minimum_mark(), |frames, row| {
            minimum_mark(frames, row.taken(frames).function)
        })
        .column(
            Column::count("depth", "Depth").exact_if("bounded"),
            |frames, row| row.taken(frames).function.map(|id| frames.depth(id)),
        )
        .column(Column::symbol("Function"), |frames, row| {
            row.taken(frames).name.clone()
        })
        .column(
            Column::text("where", "Stored in").filtered().for_people(),
            |frames, row| list(storage(row.taken(frames))),
        )
        .column(Column::data("bounded"), |frames, row| {
            row.taken(frames).function.map(|id| frames.is_bounded(id))
        })
        .column(Column::data("stored_in"), |frames, row| {
            storage(row.taken(frames))
                .map(Holder::to_string)
                .collect::<Value>()
        })
        .column(Column::data("taken_by"), |frames, row| {
            let takers = row.taken(frames).takers.iter();
            takers
                .map(|name| name.symbol().to_owned())
                .collect::<Value>()
        })
        .key(|frames, row| match row.taken(frames).function {
            Some(function) => row_key(frames, function),
            None => row.taken(frames).name.symbol().to_owned(),
        })
        .function(|frames, row| Some(row.taken(frames).name.clone()))
        .position(|frames, row| frames.position(row.taken(frames).function?))
        .details(|frames, row| details(frames, row.taken(frames)))
        .finish()
}

/// The sign beside a depth that is no bound.
pub fn minimum_mark(frames: &Frames, function: Option<FunctionId>) -> &'static str {
    if function.is_some_and(|id| !frames.is_bounded(id)) {
        "≥"
    } else {
        ""
    }
}

/// Why the list of functions may be incomplete.
pub fn caveats(frames: &Frames) -> Vec<String> {
    if frames.program.is_of_shadow_stack() {
        return vec![
            "A call in a linked module already counts the table's functions of its type.".into(),
        ];
    }
    let pointers = frames.pointers();
    if !pointers.are_known && pointers.problems.is_empty() {
        return vec!["Only machine code shows whose address is taken; load the program.".into()];
    }
    pointers.problems.clone()
}

fn storage(taken: &Taken) -> impl Iterator<Item = &Holder> {
    // A slot that has a name is there without it too.
    let has_name = |holder: &Holder| matches!(holder, Holder::Vtable { name: Some(_), .. });
    let is_named = taken.holders.iter().any(has_name);
    taken.holders.iter().filter(move |holder| {
        holder.is_storage() && !(is_named && matches!(holder, Holder::Vtable { name: None, .. }))
    })
}

pub fn describe_fit(fit: Fit) -> &'static str {
    match fit {
        Fit::Stored => "stored there",
        Fit::SameType => "of that type",
        Fit::Untyped => "not ruled out",
        Fit::StoredElsewhere => "of that type, stored elsewhere",
        Fit::None => "does not fit",
    }
}

/// Some holders in words.
pub fn list<'h>(holders: impl IntoIterator<Item = &'h Holder>) -> String {
    let mut names: Vec<String> = holders.into_iter().map(Holder::to_string).collect();
    names.dedup();
    names.join(", ")
}

pub fn details(frames: &Frames, taken: &Taken) -> Details {
    let mut details = Details::of(&taken.name);
    match taken.function {
        Some(function) => details.field("Depth", describe_depth(frames, function)),
        None => details.say(
            Tone::Warning,
            "It is in none of the inputs. As a target it needs an entry in `sizes`.",
        ),
    }
    if taken.is_only_for_system {
        details.say(
            Tone::Plain,
            "It is in the table of interrupt vectors, or an array of constructors or destructors.",
        );
    }
    if taken.is_lost {
        details.say(
            Tone::Plain,
            "Its address also goes where it cannot be followed.",
        );
    }
    let holders: Vec<_> = storage(taken)
        .map(|holder| Line::new(holder.to_string(), Tone::Plain))
        .collect();
    details.list("Stored in", holders.into_iter());
    let taker = |name: &Name| Line::item(name.readable(), "");
    details.list("Taken by", taken.takers.iter().map(taker));
    details
}
