//! The Targets view: each function that calls through a pointer, above the candidates that can be picked for it.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::links::row_key;
use super::reasons::describe_site;
use super::{gaps, taken};
use crate::frames::candidates::{self, Candidate, Candidates, Fit};
use crate::frames::inlined::IndirectCallId;
use crate::frames::picking::{PickCommand, describe_bounds};
use crate::frames::pointers::Taken;
use crate::frames::program::FunctionId;
use crate::frames::subject::Frames;
use crate::symbols::Name;
use crate::view::format::counted;
use crate::view::{Column, Details, Line, Shortcut, Table, Tone, Value, View};

const PICK: Shortcut = Shortcut::new(' ', "pick", "pick this target; again to drop it");
const ALL: Shortcut = Shortcut::new('a', "all", "pick all candidates of this function");
const NONE: Shortcut = Shortcut::new('o', "none", "state that this function has no targets");
const UNDO: Shortcut = Shortcut::new('u', "undo", "return to this function's saved targets");
const SAVE: Shortcut = Shortcut::new('w', "save", "save the picks to the settings file");

/// With more functions whose addresses are taken, open rows would bury the callers.
const MOST_TAKEN_TO_OPEN: usize = 200;

/// A function that calls through pointers.
struct Caller {
    function: FunctionId,
    /// Its key under `indirect_calls`.
    key: String,
    calls: Vec<IndirectCallId>,
    stated: Vec<StatedTarget>,
    finder: Arc<Candidates>,
}

/// A name in a caller's list, and the functions that it stands for.
struct StatedTarget {
    name: String,
    functions: Vec<FunctionId>,
}

/// A row, with the function whose targets it is about.
struct Row {
    caller: Arc<Caller>,
    kind: RowKind,
}

/// What a row shows: the caller itself, or something that it may call.
#[derive(Clone, Copy)]
enum RowKind {
    Caller,
    Candidate(Candidate),
    /// A function whose address is not known to be taken.
    Plain(FunctionId),
    /// The parent of the functions that are not offered.
    Others,
}

pub fn view(frames: &Arc<Frames>) -> View {
    let unsaved = frames.picks.changes.len();
    let mut summary = describe_bounds(frames);
    if unsaved > 0 {
        summary += &format!(" · {} to save", counted(unsaved, "list"));
    }
    Table::new(frames, rows(frames))
        .summary(summary)
        .note(
            Tone::Plain,
            "These are offers, and may be incomplete. Bounds rest only on those with ✓.",
        )
        .notes(Tone::Warning, taken::caveats(frames))
        .when_empty("No root reaches a call whose targets are unknown.")
        .column(Column::sign(), sign)
        .column(Column::minimum_mark(), |frames, row| {
            taken::minimum_mark(frames, function(frames, row))
        })
        .column(
            Column::count("depth", "Depth").exact_if("bounded"),
            |frames, row| match row.kind {
                RowKind::Others => Value::Blank,
                _ => function(frames, row).map(|id| frames.depth(id)).into(),
            },
        )
        .column(Column::label("name", "Caller and candidates"), label)
        .column(Column::text("why", "Why").filtered().for_people(), why)
        .column(Column::data("symbol"), |frames, row| {
            name(frames, row).map(|name| name.symbol().to_owned())
        })
        .column(Column::data("fit"), |_, row| match row.kind {
            RowKind::Candidate(candidate) => Some(candidate.fit.code()),
            _ => None,
        })
        .column(Column::data("stated"), is_stated)
        .column(Column::data("bounded"), |frames, row| {
            function(frames, row).map(|id| frames.is_bounded(id))
        })
        .children(children)
        .has_children(|_, row| matches!(row.kind, RowKind::Caller | RowKind::Others))
        .is_walked(|_, row| !matches!(row.kind, RowKind::Others))
        .open_levels(usize::from(
            frames.pointers().taken.len() <= MOST_TAKEN_TO_OPEN,
        ))
        .key(key)
        .function(|frames, row| name(frames, row).cloned())
        .position(|frames, row| match row.kind {
            RowKind::Caller => {
                let site = candidates::site(frames, *row.caller.calls.first()?);
                site?.position().cloned()
            }
            _ => frames.position(function(frames, row)?),
        })
        .details(details)
        .row_command(PICK, pick)
        .row_command(ALL, |frames, row| Some(pick_all(frames, &row.caller)))
        .saving(SAVE)
        .row_command(NONE, |_, row| {
            let function = row.caller.key.clone();
            Some(PickCommand::NoTargets { function })
        })
        .row_command(UNDO, |_, row| {
            let function = row.caller.key.clone();
            Some(PickCommand::Undo { function })
        })
        .finish()
}

/// The rows are in order of their names, which no pick changes.
fn rows(frames: &Frames) -> Vec<Row> {
    let finder = Arc::new(Candidates::new(frames));
    let roots = frames.roots_by_depth().into_iter();
    let mut functions = frames.reached_from(roots.map(|root| root.function));
    functions.retain(|&id| frames.unstated_calls(id).next().is_some());
    functions.sort_by_key(|&id| (frames.program.name(id).readable(), id));
    let row = |function| {
        let key = finder.key(frames, function);
        let mut stated = Vec::new();
        if let Some(names) = frames.settings.indirect_calls.get(&key) {
            for name in names {
                stated.push(StatedTarget {
                    name: name.clone(),
                    functions: finder.find(frames, name),
                });
            }
        }
        let caller = Caller {
            function,
            calls: finder.calls_of(frames, function),
            stated,
            finder: finder.clone(),
            key,
        };
        Row {
            caller: Arc::new(caller),
            kind: RowKind::Caller,
        }
    };
    functions.into_iter().map(row).collect()
}

/// What is offered or stated stands under the function, and the rest under [`RowKind::Others`].
fn children(frames: &Frames, row: &Row) -> Vec<Row> {
    let caller = &row.caller;
    let child = |kind| Row {
        caller: caller.clone(),
        kind,
    };
    let all = candidates::of_calls(frames, &caller.calls).into_iter();
    let mut rows: Vec<Row> = all
        .map(|candidate| child(RowKind::Candidate(candidate)))
        .collect();
    let mut listed: FxHashSet<_> = rows
        .iter()
        .filter_map(|row| function(frames, row))
        .collect();
    let mut plain: Vec<_> = caller
        .stated
        .iter()
        .flat_map(|stated| &stated.functions)
        .copied()
        .collect();
    if !frames.pointers().are_known {
        // Without machine code, the best sign of a callback is that the compiler saw no call of it.
        let program = &frames.program;
        let callers = &frames.depths().callers;
        let is_uncalled = |&id: &FunctionId| {
            let mut calls = callers[id]
                .iter()
                .filter_map(|&from| program.functions[from].call_to(id));
            program.may_be_root(id) && calls.all(|call| call.is_stated)
        };
        plain.extend(program.functions.ids().filter(is_uncalled));
    }
    plain.sort_by_key(|&id| frames.program.name(id).readable());
    plain.retain(|&id| listed.insert(id));
    rows.extend(plain.into_iter().map(|id| child(RowKind::Plain(id))));

    let is_prominent = |row: &Row| match row.kind {
        RowKind::Candidate(candidate) => candidate.fit.is_offered() || is_stated(frames, row),
        _ => true,
    };
    let (mut prominent, others): (Vec<_>, Vec<_>) = rows.into_iter().partition(is_prominent);
    match row.kind {
        RowKind::Caller => {
            if !others.is_empty() {
                prominent.push(child(RowKind::Others));
            }
            prominent
        }
        RowKind::Others => others,
        RowKind::Candidate(_) | RowKind::Plain(_) => Vec::new(),
    }
}

fn taken_of(frames: &Frames, candidate: Candidate) -> &Taken {
    &frames.pointers().taken[candidate.taken]
}

fn function(frames: &Frames, row: &Row) -> Option<FunctionId> {
    match row.kind {
        RowKind::Caller => Some(row.caller.function),
        RowKind::Candidate(candidate) => taken_of(frames, candidate).function,
        RowKind::Plain(function) => Some(function),
        RowKind::Others => None,
    }
}

fn name<'f>(frames: &'f Frames, row: &Row) -> Option<&'f Name> {
    match row.kind {
        RowKind::Candidate(candidate) => Some(&taken_of(frames, candidate).name),
        _ => Some(frames.program.name(function(frames, row)?)),
    }
}

fn label(frames: &Frames, row: &Row) -> Value {
    name(frames, row).map_or("(others)".into(), |name| name.clone().into())
}

fn key(frames: &Frames, row: &Row) -> String {
    let caller = row_key(frames, row.caller.function);
    match (row.kind, function(frames, row)) {
        (RowKind::Caller, _) => caller,
        (_, Some(function)) => format!("{caller}/{}", row_key(frames, function)),
        (_, None) => format!("{caller}/{}", name(frames, row).map_or("", Name::symbol)),
    }
}

/// The names in the caller's own list that stand for the row's function.
fn stating_names<'r>(frames: &Frames, row: &'r Row) -> impl Iterator<Item = &'r StatedTarget> {
    let function = function(frames, row);
    let symbol = name(frames, row).map(|name| name.symbol().to_owned());
    row.caller
        .stated
        .iter()
        .filter(move |stated| match function {
            Some(function) => stated.functions.contains(&function),
            None => Some(&stated.name) == symbol.as_ref(),
        })
}

fn is_stated(frames: &Frames, row: &Row) -> bool {
    let caller = row.caller.function;
    if let RowKind::Caller = row.kind {
        return !candidates::has_open_calls(frames, caller);
    }
    let call = function(frames, row).and_then(|id| frames.function(caller).call_to(id));
    stating_names(frames, row).next().is_some() || call.is_some_and(|call| call.is_stated)
}

fn sign(frames: &Frames, row: &Row) -> &'static str {
    match (row.kind, is_stated(frames, row)) {
        (_, true) => "✓",
        (RowKind::Caller, false) => "?",
        _ => "",
    }
}

/// How many of a caller's candidates its stated targets lack.
fn left_out(frames: &Frames, row: &Row) -> usize {
    if !is_stated(frames, row) {
        return 0;
    }
    let caller = frames.function(row.caller.function);
    let mut offered = candidates::offered(frames, &row.caller.calls);
    offered.retain(|&candidate| {
        taken_of(frames, candidate)
            .function
            .is_none_or(|id| caller.call_to(id).is_none())
    });
    offered.len()
}

fn why(frames: &Frames, row: &Row) -> String {
    let holders = candidates::holders(frames, &row.caller.calls);
    match row.kind {
        RowKind::Caller if let left @ 1.. = left_out(frames, row) => {
            format!("leaves out {}", counted(left, "candidate"))
        }
        RowKind::Caller if holders.is_empty() => "calls an unknown pointer".into(),
        RowKind::Caller => format!("calls {}", taken::list(holders)),
        RowKind::Candidate(candidate) => {
            let own = &taken_of(frames, candidate).holders;
            match candidate.fit {
                Fit::Stored => format!(
                    "in {}",
                    taken::list(own.iter().filter(|own| holders.contains(own)))
                ),
                fit => taken::describe_fit(fit).into(),
            }
        }
        RowKind::Plain(_) if is_stated(frames, row) => "stated".into(),
        RowKind::Plain(_) => "nothing calls it".into(),
        RowKind::Others => "taken, but not offered".into(),
    }
}

fn details(frames: &Frames, row: &Row) -> Details {
    if let RowKind::Candidate(candidate) = row.kind {
        return taken::details(frames, taken_of(frames, candidate));
    }
    let Some(name) = name(frames, row) else {
        let mut details = Details::titled("The other functions whose addresses are taken");
        details.say(Tone::Plain, "Their types, or the places where they are stored, do not fit. They can be picked all the same.");
        return details;
    };
    let mut details = Details::of(name);
    if let RowKind::Caller = row.kind {
        let line = |&call: &IndirectCallId| {
            let site = candidates::site(frames, call);
            let place = site.map_or_else(|| "somewhere".into(), describe_site);
            let holders = taken::list(candidates::holders(frames, &[call]));
            Line::item(place, holders).at(site.and_then(|site| site.position().cloned()))
        };
        details.list("Calls", row.caller.calls.iter().map(line));
    }
    gaps::add_roots(frames, row.caller.function, &mut details);
    details
}

fn pick(frames: &Frames, row: &Row) -> Option<PickCommand> {
    let caller = &row.caller;
    let target = match row.kind {
        RowKind::Caller | RowKind::Others => return None,
        RowKind::Candidate(candidate) => caller
            .finder
            .target_name(frames, taken_of(frames, candidate)),
        RowKind::Plain(function) => caller.finder.key(frames, function),
    };
    let function = caller.key.clone();
    if !is_stated(frames, row) {
        let targets = vec![target];
        return Some(PickCommand::Add { function, targets });
    }
    let names: Vec<_> = stating_names(frames, row).collect();
    let is_glob = |stated: &&StatedTarget| {
        stated.functions.len() > 1 && frames.settings.version.is_glob(&stated.name)
    };
    if names.is_empty() || names.iter().any(is_glob) {
        return Some(PickCommand::Refuse(format!(
            "A glob or another function's entry states {target}, so it can be dropped only in the file."
        )));
    }
    let targets = names
        .into_iter()
        .map(|stated| stated.name.clone())
        .collect();
    Some(PickCommand::Remove { function, targets })
}

fn pick_all(frames: &Frames, caller: &Caller) -> PickCommand {
    let offered = candidates::offered(frames, &caller.calls);
    if offered.is_empty() {
        return PickCommand::Refuse(
            "Nothing is offered here. If the pointer is never set, o states that.".into(),
        );
    }
    let is_listed = |function: FunctionId| {
        let mut list = caller.stated.iter();
        list.any(|stated| stated.functions.contains(&function))
    };
    let mut targets = Vec::new();
    for candidate in offered {
        let taken = taken_of(frames, candidate);
        if !taken.function.is_some_and(is_listed) {
            targets.push(caller.finder.target_name(frames, taken));
        }
    }
    let function = caller.key.clone();
    PickCommand::Add { function, targets }
}
