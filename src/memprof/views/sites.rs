//! Each function's calls that the profile reaches, and its call sites in the profile that reach none.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::{details, function, hint, instruction, key, position};
use super::{COMMANDS, Matches, contexts, stack};
use crate::memprof::profile::{Site, StackId};
use crate::symbols::{Name, PairingKey, md5_id};
use crate::view::format::counted;
use crate::view::{Column, Compared, Details, Kind, Table, Tone, Value, View};

#[derive(Clone)]
enum Row {
    Function(Name, Vec<Row>),
    Call(usize),
    /// A call-site entry of the profile that no call fits.
    Entry(StackId),
}

pub fn view(matches: &Arc<Matches>) -> View {
    let profile = &matches.inputs.profile;
    let mut by_function: FxHashMap<u64, Vec<Row>> = FxHashMap::default();
    for call in 0..matches.calls().len() {
        by_function
            .entry(md5_id(function(matches, call).symbol()))
            .or_default()
            .push(Row::Call(call));
    }
    let fitted: FxHashSet<StackId> = matches
        .calls()
        .iter()
        .flat_map(|call| call.entries.iter().copied())
        .collect();
    for (&guid, record) in &profile.records {
        // An entry is in the record of every function of its chain; it is listed once, under the outermost.
        let is_listed = |stack: &StackId| {
            !fitted.contains(stack)
                && profile.sites(*stack).last().is_some_and(|site| {
                    site.guid == guid || !profile.records.contains_key(&site.guid)
                })
        };
        let mut entries: Vec<StackId> = record
            .calls
            .iter()
            .map(|call| call.stack)
            .filter(is_listed)
            .collect();
        entries.sort_by_key(|&stack| profile.sites(stack).last());
        by_function
            .entry(guid)
            .or_default()
            .extend(entries.into_iter().map(Row::Entry));
    }
    let tally = |rows: &[Row]| {
        (
            rows.iter()
                .filter(|row| matches!(row, Row::Call(_)))
                .count(),
            rows.len(),
        )
    };
    let mut functions: Vec<_> = by_function
        .into_iter()
        .filter(|(_, rows)| !rows.is_empty())
        .map(|(guid, rows)| (matches.inputs.name_or_guid(guid), rows))
        .collect();
    functions.sort_by_cached_key(|(name, rows)| (Reverse(tally(rows)), name.symbol().to_owned()));
    let outermost =
        |matches: &Matches, stack: StackId| matches.inputs.profile.stack(stack).last().copied();
    Table::new(
        matches,
        functions
            .into_iter()
            .map(|(name, rows)| Row::Function(name, rows)),
    )
    .summary(format!(
        "{} of the IR annotated",
        counted(matches.calls().len(), "call")
    ))
    .when_empty("The profile has no call sites, and no allocation is matched.")
    .column(
        Column::text("matched", "Matched")
            .in_sentence(crate::view::InSentence::TitledInTopRow)
            .compared(Compared::Exactly)
            .filtered()
            .hidden_if(!matches.has_ir()),
        move |matches, row| match row {
            _ if !matches.has_ir() => Value::Unknown,
            Row::Function(_, rows) => format!("{} of {}", tally(rows).0, rows.len()).into(),
            Row::Call(call) => matches.calls()[*call]
                .hinting
                .as_ref()
                .map_or(Value::toned("✓ call", Tone::Good), hint),
            Row::Entry(_) => Value::toned("✗ no", Tone::Bad),
        },
    )
    .column(
        Column::symbol("Function and its calls"),
        |matches, row| match row {
            Row::Function(name, _) => Value::from(name.clone()),
            Row::Call(call) => {
                let (module, call) = instruction(matches, *call);
                let site = module
                    .inline_chain(call)
                    .last()
                    .map(|at| Site::at(module, at, 0));
                format!(
                    "{} {}",
                    site.map(|site| site.to_string()).unwrap_or_default(),
                    module
                        .callee_name(call)
                        .map_or("(indirect)".into(), Name::brief)
                )
                .into()
            }
            Row::Entry(stack) => {
                let sites: Vec<Site> = matches.inputs.profile.sites(*stack).collect();
                let inlined = sites
                    .iter()
                    .nth_back(1)
                    .map(|site| format!(" {}", matches.inputs.name_or_guid(site.guid).brief()));
                sites
                    .last()
                    .map(|site| format!("{site}{}", inlined.unwrap_or_default()))
                    .into()
            }
        },
    )
    .column(
        Column::new(Kind::Id, "stack_ids", "Stack ids").optional(),
        |matches, row| match row {
            Row::Function(..) => Value::Unknown,
            Row::Call(call) => Value::ids(&matches.calls()[*call].stack_ids),
            Row::Entry(stack) => matches
                .inputs
                .profile
                .sites(*stack)
                .map(|site| Value::Id(site.stack_id()))
                .collect(),
        },
    )
    .old_commands(COMMANDS)
    .children(|_, row| {
        if let Row::Function(_, rows) = row {
            rows.clone()
        } else {
            Vec::new()
        }
    })
    .key(|matches, row| match row {
        Row::Function(name, _) => name.symbol().into(),
        Row::Call(call) => key(matches, *call),
        Row::Entry(stack) => {
            crate::memprof::profile::full_stack_id(matches.inputs.profile.sites(*stack)).to_string()
        }
    })
    .pairing_key(|matches, row| match row {
        Row::Function(name, _) => PairingKey::of_name(name),
        Row::Call(call) => {
            let (module, instruction) = instruction(matches, *call);
            module
                .callee_name(instruction)
                .map(PairingKey::of_name)
                .unwrap_or_default()
                .at(position(matches, *call))
        }
        Row::Entry(stack) => contexts::lineage_of_stack(matches, *stack),
    })
    .function(|matches, row| {
        if let Row::Call(call) = row {
            Some(function(matches, *call).clone())
        } else {
            None
        }
    })
    .position(move |matches, row| match row {
        Row::Function(name, _) => matches
            .explanation()
            .code
            .functions
            .get(&md5_id(name.symbol()))?
            .position
            .clone(),
        Row::Call(call) => position(matches, *call),
        Row::Entry(entry) => stack::position(matches, outermost(matches, *entry)?),
    })
    .details(move |matches, row| match row {
        Row::Function(name, rows) => {
            let mut details = Details::of(name);
            details.say(
                Tone::Plain,
                format!(
                    "{} matched; {} of the profile fit no call.",
                    counted(tally(rows).0, "call"),
                    counted(rows.len() - tally(rows).0, "call site")
                ),
            );
            details
        }
        Row::Call(call) => details(matches, *call),
        Row::Entry(entry) => {
            let mut details = Details::titled(if matches.has_ir() {
                "A call site of the profile that no call fits"
            } else {
                "A call site of the profile"
            });
            for &frame in matches.inputs.profile.stack(*entry) {
                details.push(stack::line(matches, frame));
                details.say(
                    Tone::Faint,
                    format!("  {}", matches.inputs.profile.frame(frame).site.stack_id()),
                );
            }
            details
        }
    })
    .finish()
}
