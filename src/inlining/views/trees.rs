//! Each function's inline tree, with failed attempts in place.

use std::cmp::Reverse;
use std::sync::Arc;

use super::{Inlines, details};
use crate::inlining::forest::CallPath;
use crate::inlining::model::{Producer, Unit};
use crate::symbols::PairingKey;
use crate::view::format::{count, counted};
use crate::view::{Column, Compared, Emphasis, Link, Table, Tone, Value, View};

pub fn link(inlines: &Inlines, place: &CallPath) -> Link {
    Link::to_row(crate::inlining::PANE, "functions", inlines.forest.id(place))
}

pub fn unavailable(inlines: &Inlines) -> usize {
    inlines
        .decisions()
        .filter(|place| {
            inlines
                .forest
                .decision(place)
                .is_some_and(|decision| decision.is_unavailable())
        })
        .count()
}

pub fn size(inlines: &Inlines, place: &CallPath) -> u64 {
    inlines
        .forest
        .unit(place)
        .size_of(inlines.forest.child_nodes(place))
}

/// What happened to the call, or what the replay plan makes of it.
pub fn mark(inlines: &Inlines, place: &CallPath) -> Value {
    let Some(decision) = inlines.forest.decision(place) else {
        return "".into();
    };
    let is_target = inlines
        .coreclr
        .0
        .get(&place.root)
        .is_some_and(|choice| choice.under_study() == Some(place));
    match (decision.is_inlined, inlines.planned(place)) {
        _ if is_target => Value::toned("target", Tone::Warning),
        (true, Some(false)) => Value::toned("block", Tone::Warning),
        (false, Some(true)) => Value::toned("force", Tone::Warning),
        (true, _) if inlines.forest.is_inherited(place) => Value::toned("↳", Tone::Faint),
        (true, _) => Value::toned("✓", Tone::Good),
        (false, _) => Value::toned("✗", Tone::Bad),
    }
}

/// A flip that is only planned is no change since the baseline, so the mark just follows `inlined`.
pub fn mark_column() -> Column {
    Column::sign().compared(Compared::Alongside)
}

/// Adds why each call was decided as it was, for programs.
pub fn with_reasons<R: Send + Sync + 'static>(
    table: Table<Inlines, R>,
    place: fn(&R) -> Option<&CallPath>,
) -> Table<Inlines, R> {
    table
        .column(Column::data("reason"), move |inlines, row| {
            inlines
                .forest
                .decision(place(row)?)
                .map(|decision| Value::text(&decision.reason))
        })
        .column(Column::data("cost"), move |inlines, row| {
            inlines
                .forest
                .decision(place(row)?)?
                .cost
                .map(|cost| cost.0)
        })
        .column(Column::data("threshold"), move |inlines, row| {
            inlines
                .forest
                .decision(place(row)?)?
                .cost
                .map(|cost| cost.1)
        })
}

/// `495/337` where cost decided, else the reason.
pub fn why(inlines: &Inlines, place: &CallPath) -> Option<String> {
    let decision = inlines.forest.decision(place)?;
    let by_cost = decision.cost.map(|(cost, threshold)| {
        format!(
            "{cost} {} {threshold}",
            if cost < threshold { '<' } else { '≥' }
        )
    });
    Some(by_cost.unwrap_or_else(|| decision.reason.trim_end_matches(" attribute").into()))
}

pub fn site(inlines: &Inlines, place: &CallPath) -> Option<String> {
    let decision = inlines.forest.decision(place)?;
    decision
        .site
        .as_deref()
        .map(Into::into)
        .or_else(|| decision.offset.map(|offset| format!("IL {offset}")))
}

/// A method's inline is numbered from 1 in the order that the JIT works, and in the order that steps add it.
pub fn numbers(inlines: &Inlines, place: &CallPath) -> Option<(usize, usize)> {
    let choice = inlines
        .forest
        .unit(place)
        .is_coreclr()
        .then(|| inlines.choice(place.root))?;
    Some((
        choice.kept.iter().position(|other| other == place)? + 1,
        choice
            .breadth_first()
            .iter()
            .position(|other| *other == place)?
            + 1,
    ))
}

pub fn summary(inlines: &Inlines) -> String {
    let inlined = inlines
        .decisions()
        .filter(|place| inlines.forest.is_inlined(place))
        .count();
    let unavailable = unavailable(inlines);
    let hidden = if inlines.options.unavailable || unavailable == 0 {
        String::new()
    } else {
        format!("; hidden: {} with no definition", count(unavailable as u64))
    };
    let missed = inlines.decisions().count()
        - inlined
        - if inlines.options.unavailable {
            0
        } else {
            unavailable
        };
    format!(
        "{}, {} missed{hidden}",
        counted(inlined, "inline"),
        count(missed as u64)
    )
}

fn children(inlines: &Inlines, place: &CallPath) -> Vec<CallPath> {
    let lists_inherited = inlines.options.expand || !inlines.options.is_report;
    let mut children = inlines.forest.children(place);
    children.retain(|child| {
        inlines.is_listed(child) && (lists_inherited || inlines.forest.leads_to_own(child))
    });
    children
}

pub fn view(inlines: &Arc<Inlines>) -> View {
    let forest = &inlines.forest;
    let mut roots: Vec<CallPath> = inlines
        .roots
        .iter()
        .map(|&root| CallPath::of_root(root))
        .collect();
    roots.retain(|root| forest.caller(root).is_root || !children(inlines, root).is_empty());
    roots.sort_by_cached_key(|root| Reverse(size(inlines, root)));
    let (is_single, lacks_coreclr) = (roots.len() == 1, !inlines.has(Unit::is_coreclr));
    let hex = |number: Option<u32>| number.map(|number| format!("{number:08x}"));
    let table = Table::new(inlines, roots)
        .summary(summary(inlines))
        .notes(
            Tone::Faint,
            inlines
                .has(|unit| unit.producer == Producer::Gcc)
                .then_some("GCC gives no chain of call sites, so its nesting is approximate."),
        )
        .open_levels(usize::from(is_single))
        .column(
            Column::count("size", "Inlines").bar().for_people(),
            |inlines, place| match size(inlines, place) {
                size if place.steps.is_empty() => Value::from(size),
                size => Value::toned(
                    if size > 0 {
                        format!("+{}", count(size))
                    } else {
                        String::new()
                    },
                    Tone::Faint,
                ),
            },
        )
        .column(mark_column(), mark)
        .column(Column::symbol("Function"), |inlines, place| {
            inlines.forest.function(place).name.clone()
        })
        .column(
            Column::text("why", "Cost or reason")
                .for_people()
                .filtered(),
            why,
        )
        .column(
            Column::count("depth_first", "DFS")
                .compared(Compared::Not)
                .hidden_if(lacks_coreclr),
            |inlines, place| {
                numbers(inlines, place).map_or(Value::Blank, |numbers| numbers.0.into())
            },
        )
        .column(
            Column::count("breadth_first", "BFS")
                .compared(Compared::Not)
                .hidden_if(lacks_coreclr),
            |inlines, place| {
                numbers(inlines, place).map_or(Value::Blank, |numbers| numbers.1.into())
            },
        )
        .column(
            Column::renumbered_id()
                .optional()
                .filtered()
                .hidden_if(!inlines.options.is_report),
            |inlines, place| inlines.forest.id(place),
        )
        .column(
            Column::text("where", "Where").for_people().optional(),
            |inlines, place| {
                details::position(inlines, place)
                    .map(Value::from)
                    .or_else(|| site(inlines, place).map(Value::from))
            },
        )
        .column(Column::data("location"), details::position)
        .column(Column::data("site"), |inlines, place| {
            inlines
                .forest
                .decision(place)?
                .site
                .as_deref()
                .map(Value::text)
        })
        .column(Column::data("site_inferred"), |inlines, place| {
            inlines
                .forest
                .decision(place)
                .map(|decision| decision.is_site_inferred)
        })
        .column(Column::data("offset"), |inlines, place| {
            inlines.forest.decision(place)?.offset
        })
        .column(Column::data("token"), move |inlines, place| {
            hex(inlines.forest.function(place).method.token)
        })
        .column(Column::data("hash"), move |inlines, place| {
            hex(inlines.forest.function(place).method.hash)
        })
        .column(
            Column::data("inlined").compared(Compared::AsVerdict),
            |inlines, place| {
                inlines
                    .forest
                    .decision(place)
                    .map(|decision| decision.is_inlined)
            },
        )
        .column(Column::data("inherited"), |inlines, place| {
            place.node().map(|_| inlines.forest.is_inherited(place))
        })
        .column(Column::count("inlines", "Inlines").hidden_if(true), size)
        .column(Column::data("data"), |inlines, place| {
            let value = |(name, value, change): details::Datum| {
                Value::Record(vec![
                    ("name", name.into()),
                    ("value", value.into()),
                    ("change", change.into()),
                ])
            };
            details::data(inlines, place).map(|data| Value::from_iter(data.into_iter().map(value)))
        })
        .column(Column::data("unit"), |inlines, place| {
            place
                .steps
                .is_empty()
                .then(|| Value::text(&inlines.forest.unit(place).path))
        })
        .children(children)
        .is_walked(|inlines, place| inlines.options.expand || inlines.forest.leads_to_own(place))
        .is_indexed(|_, place| place.steps.is_empty())
        .key(|inlines, place| inlines.forest.id(place))
        .counts_flips()
        .pairing_key(|inlines, place| {
            let mut pairing_key = PairingKey::of_name(&inlines.forest.function(place).name)
                .at(details::position(inlines, place));
            pairing_key.order.extend(
                inlines
                    .forest
                    .decision(place)
                    .and_then(|decision| decision.offset),
            );
            pairing_key
        })
        .emphasis(|inlines, place| {
            if inlines.forest.is_inherited(place) {
                Emphasis::Dim
            } else {
                Emphasis::Normal
            }
        })
        .position(details::position)
        .details(details::of);
    inlines
        .with_commands(with_reasons(table, |place| Some(place)), |place| {
            Some(place)
        })
        .finish()
}
