//! The calls of the IR that the profile reaches, and the hints that they get.

use std::cmp::Reverse;
use std::sync::Arc;

use super::{COMMANDS, Matches, contexts, summary};
use crate::id::Id;
use crate::llvm::ir::{IrCall, Module};
use crate::memprof::hinting::{Hinting, Member};
use crate::symbols::{Name, PairingKey, Position};
use crate::view::format::{counted, size};
use crate::view::{Column, Compared, Details, Kind, Line, Link, Table, Tone, Value, View};

pub fn instruction(matches: &Matches, call: usize) -> (&Module, &IrCall) {
    let annotated = &matches.calls()[call];
    let module = &matches.inputs.modules[annotated.module];
    (
        module,
        &module.calls_of(&module.functions[annotated.function])[annotated.index],
    )
}

pub fn function(matches: &Matches, call: usize) -> &Name {
    &instruction(matches, call).0.functions[matches.calls()[call].function].name
}

/// In the function that makes the call, not in one inlined into it.
pub fn position(matches: &Matches, call: usize) -> Option<Position> {
    let (module, call) = instruction(matches, call);
    module.position_in_caller(call)
}

pub fn key(matches: &Matches, call: usize) -> String {
    let annotated = &matches.calls()[call];
    format!(
        "{} #{} in {}",
        function(matches, call).symbol(),
        annotated.index,
        annotated.module.index()
    )
}

pub fn hint(hinting: &Hinting) -> Value {
    hinting
        .attribute
        .map_or(Value::toned(hinting.word(), Tone::Warning), Value::from)
}

pub fn fate_line(matches: &Matches, call: usize, member: &Member) -> Line {
    let word = matches.calls()[call]
        .hinting
        .as_ref()
        .map_or("", Hinting::word);
    let link = Link::to_row(crate::memprof::PANE, "allocations", key(matches, call));
    Line::function(
        function(matches, call),
        format!("{word}, {}", member.fate.code()),
    )
    .at(position(matches, call))
    .link(link)
}

pub fn details(matches: &Matches, call: usize) -> Details {
    let (annotated, (module, instruction)) = (&matches.calls()[call], instruction(matches, call));
    let mut details = Details::titled(function(matches, call).readable());
    details.field(
        "Calls",
        module
            .callee_name(instruction)
            .map_or("through a pointer", Name::readable),
    );
    match &annotated.hinting {
        Some(hinting) if hinting.attribute.is_some() => {
            details.field("Hint", format!("{}, for every caller", hinting.word()))
        }
        Some(hinting) => details.field(
            "Hint",
            format!(
                "ambiguous: it depends on the caller, and cloning at link time decides; {} in !memprof",
                counted(hinting.mibs.len(), "stack")
            ),
        ),
        None => details.field("Matched as", "a call site, on the way to some allocation"),
    }
    details.field_if(
        "Bytes",
        annotated
            .hinting
            .as_ref()
            .map(Hinting::bytes)
            .map(|(all, cold)| format!("{}, {} cold", size(all), size(cold))),
    );
    details.field_if(
        "Module",
        (matches.inputs.modules.len() > 1).then_some(&module.path),
    );
    let frame = |(location, id): (crate::llvm::ir::DebugLocation, &u64)| {
        let (name, at) = (&module.subprogram(location).name, module.position(location));
        [
            Line::function(name, at.brief()).at(Some(at)),
            Line::new(format!("  {id}"), Tone::Faint),
        ]
    };
    details.heading("Stack ids");
    details.lines.extend(
        module
            .inline_chain(instruction)
            .skip(annotated.dropped)
            .zip(&annotated.stack_ids)
            .flat_map(frame),
    );
    details.list(
        "Seen to call",
        annotated
            .targets
            .iter()
            .map(|&guid| Line::function(&matches.inputs.name_or_guid(guid), "")),
    );
    details
}

/// For programs: every annotated call, as LLVM would write it into the IR.
pub fn annotated(matches: &Arc<Matches>) -> View {
    let mibs = |matches: &Matches, &call: &usize| {
        let (annotated, profile) = (&matches.calls()[call], &matches.inputs.profile);
        let spelling = matches.matched().matching.spelling(annotated.module);
        let mibs = annotated.hinting.iter().flat_map(|hinting| {
            hinting
                .mibs
                .iter()
                .map(move |mib| (&hinting.members[mib.members.start], mib))
        });
        Value::from_iter(mibs.map(|(member, mib)| {
            let ids = profile.stack(member.alloc.stack)[..mib.length]
                .iter()
                .map(|&frame| Value::Id(spelling.id(frame)));
            Value::Record(vec![
                ("type", if mib.is_cold { "cold" } else { "notcold" }.into()),
                ("stack_ids", ids.collect()),
            ])
        }))
    };
    Table::new(matches, 0..matches.calls().len())
        .column(Column::label("function", "Function"), |matches, &call| {
            Value::text(function(matches, call).symbol())
        })
        .column(Column::data("name").searched(), |matches, &call| {
            function(matches, call).clone()
        })
        .column(
            Column::count("index", "Index").compared(Compared::Not),
            |matches, &call| matches.calls()[call].index,
        )
        .column(
            Column::data("callee").compared(Compared::AsIdentity),
            |matches, &call| {
                let (module, call) = instruction(matches, call);
                module
                    .callee_name(call)
                    .map(|name| Value::text(name.symbol()))
            },
        )
        .column(
            Column::text("hint", "Hint").compared(Compared::AsVerdict),
            |matches, &call| matches.calls()[call].hinting.as_ref().map(hint),
        )
        .column(
            Column::new(Kind::Id, "stack_ids", "Stack ids"),
            |matches, &call| {
                // A call with a definite hint needs no cloning, and gets no `!callsite`.
                let annotated = &matches.calls()[call];
                Value::ids(
                    if annotated
                        .hinting
                        .as_ref()
                        .is_some_and(|hinting| hinting.attribute.is_some())
                    {
                        &[]
                    } else {
                        &annotated.stack_ids
                    },
                )
            },
        )
        .column(Column::data("mibs"), mibs)
        .column(Column::data("targets"), |matches, &call| {
            Value::ids(&matches.calls()[call].targets)
        })
        .column(Column::text("location", "Where"), |matches, &call| {
            position(matches, call)
        })
        .column(Column::data("module"), |matches, &call| {
            Value::text(&instruction(matches, call).0.path)
        })
        .position(|matches, &call| position(matches, call))
        .finish()
}

/// Each allocation with its hint, and below it what became of each context.
pub fn allocations(matches: &Arc<Matches>) -> View {
    type Row = (usize, Option<usize>);
    fn member<'a>(matches: &'a Matches, &(call, member): &Row) -> Option<&'a Member> {
        Some(&matches.calls()[call].hinting.as_ref()?.members[member?])
    }
    let bytes =
        |matches: &Matches, call: usize| matches.calls()[call].hinting.as_ref().map(Hinting::bytes);
    let mut calls: Vec<usize> = (0..matches.calls().len())
        .filter(|&call| matches.calls()[call].hinting.is_some())
        .collect();
    calls.sort_by_cached_key(|&call| Reverse(bytes(matches, call)));
    Table::new(matches, calls.iter().map(|&call| (call, None)))
        .summary(format!(
            "{} with a hint",
            counted(calls.len(), "allocation")
        ))
        .notes(Tone::Warning, summary::too_short(matches))
        .when_empty("No allocation is matched. The Causes view says why.")
        .column(
            Column::size("bytes", "Bytes").bar(),
            move |matches, row: &Row| {
                member(matches, row)
                    .map(|member| member.alloc.counters.bytes)
                    .or_else(|| bytes(matches, row.0).map(|(all, _)| all))
            },
        )
        .column(
            Column::text("hint", "Hint")
                .filtered()
                .compared(Compared::AsVerdict),
            |matches, row| {
                member(matches, row)
                    .map(|member| member.temperature.into())
                    .or_else(|| matches.calls()[row.0].hinting.as_ref().map(hint))
            },
        )
        .column(
            Column::symbol("Allocation and its contexts"),
            |matches, row| {
                member(matches, row).map_or_else(
                    || function(matches, row.0).clone().into(),
                    |member| Value::from(contexts::title(matches, member.context)),
                )
            },
        )
        .column(
            Column::text("fate", "Fate")
                .compared(Compared::Exactly)
                .filtered(),
            |matches, row| member(matches, row).map(|member| member.fate.code()),
        )
        .column(
            Column::text("location", "Where").optional(),
            |matches, row| position(matches, row.0).filter(|_| row.1.is_none()),
        )
        .column(Column::data("id").searched(), |matches, row| {
            member(matches, row).map(|member| Value::Id(member.id))
        })
        .old_commands(COMMANDS)
        .children(|matches, &(call, member)| {
            let members = matches.calls()[call]
                .hinting
                .as_ref()
                .filter(|_| member.is_none())
                .map_or(&[][..], |hinting| &hinting.members);
            let mut order: Vec<usize> = (0..members.len()).collect();
            order.sort_by_key(|&index| members[index].context);
            order.into_iter().map(|index| (call, Some(index))).collect()
        })
        .key(|matches, row| {
            member(matches, row).map_or_else(|| key(matches, row.0), |member| member.id.to_string())
        })
        .pairing_key(|matches, row| match member(matches, row) {
            Some(member) => contexts::pairing_key(matches, member.context),
            None => PairingKey::of_name(function(matches, row.0)).at(position(matches, row.0)),
        })
        .link(|matches, row| {
            member(matches, row).map(|member| contexts::link(matches, member.context))
        })
        .position(|matches, row| position(matches, row.0))
        .details(|matches, row| {
            let Some(member) = member(matches, row) else {
                return details(matches, row.0);
            };
            let mut details = contexts::details(matches, member.context);
            let kept = Some(member.frames_kept)
                .filter(|&frames| frames > 0)
                .map_or(String::new(), |frames| {
                    format!(" ({})", counted(frames, "frame"))
                });
            details.lines.insert(
                1,
                Line::new(
                    format!("{}: {}{kept}.", member.fate.code(), member.fate.meaning()),
                    Tone::Plain,
                ),
            );
            details
        })
        .finish()
}
