//! Every function of the profile and the IR, with the bytes allocated in and below it.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{COMMANDS, Matches, contexts};
use crate::id::IdVec;
use crate::memprof::contexts::ProfiledContextId;
use crate::memprof::explain::Whereabouts;
use crate::memprof::profile::FrameId;
use crate::symbols::{Name, profile_guid};
use crate::view::format::{counted, size};
use crate::view::{Column, Compared, Details, Kind, Line, Table, Tone, Value, View};

struct Row {
    guid: u64,
    name: Name,
    frame: Option<FrameId>,
    /// Those that it is on the stack of, largest first.
    contexts: Vec<ProfiledContextId>,
}

impl Row {
    fn contexts(&self) -> impl ExactSizeIterator<Item = ProfiledContextId> {
        self.contexts.iter().copied()
    }

    fn state(&self, matches: &Matches) -> Value {
        let is_profiled =
            self.frame.is_some() || matches.inputs.profile.records.contains_key(&self.guid);
        match (
            self.frame
                .map(|frame| matches.explanation().whereabouts(frame)),
            matches.explanation().code.functions.get(&self.guid),
        ) {
            _ if !matches.has_ir() => Value::Unknown,
            _ if !is_profiled => Value::toned("not profiled", Tone::Faint),
            (Some(Whereabouts::Renamed(new)), _) => Value::toned(
                format!("now {}?", matches.inputs.name_or_guid(new).brief()),
                Tone::Bad,
            ),
            (_, Some(function)) => if function.is_defined {
                "defined"
            } else {
                "inlined"
            }
            .into(),
            (Some(Whereabouts::Unusable(cause)), None) => Value::toned(cause.title(), Tone::Bad),
            _ => Value::toned("not loaded", Tone::Faint),
        }
    }
}

pub fn view(matches: &Arc<Matches>) -> View {
    let (inputs, mut rows, mut indices) =
        (&matches.inputs, Vec::<Row>::new(), FxHashMap::default());
    let mut index_of = |guid: u64, frame: Option<FrameId>| {
        *indices.entry(guid).or_insert_with(|| {
            rows.push(Row {
                guid,
                name: inputs.name_or_guid(guid),
                frame,
                contexts: Vec::new(),
            });
            rows.len() - 1
        })
    };
    let by_frame: IdVec<FrameId, usize> = inputs
        .profile
        .frames
        .entries()
        .map(|(id, frame)| index_of(frame.site.guid, Some(id)))
        .collect();
    let defined = inputs
        .modules
        .iter()
        .flat_map(|module| module.definitions())
        .map(|(_, function)| profile_guid(function.name.symbol()));
    for guid in inputs.profile.records.keys().copied().chain(defined) {
        index_of(guid, None);
    }
    for (index, context) in inputs.contexts.entries() {
        for &frame in inputs.profile.stack(context.stack) {
            let contexts = &mut rows[by_frame[frame]].contexts;
            contexts.extend(Some(index).filter(|index| contexts.last() != Some(index)));
        }
    }
    rows.sort_by_cached_key(|row| {
        (
            Reverse(matches.bytes_of(row.contexts())),
            row.name.symbol().to_owned(),
        )
    });
    let summary = format!(
        "{}, by the bytes allocated in and below them",
        counted(rows.len(), "function")
    );
    Table::new(matches, rows)
        .summary(summary)
        .column(Column::size("bytes", "Bytes").bar(), |matches, row| {
            matches.bytes_of(row.contexts())
        })
        .column(
            Column::size("cold_bytes", "Cold").optional(),
            |matches, row| matches.cold_bytes_of(row.contexts()),
        )
        .column(
            Column::count("contexts", "Contexts").optional(),
            |_, row| row.contexts.len(),
        )
        .column(Column::symbol("Function"), |_, row| row.name.clone())
        .column(
            Column::text("state", "In the IR")
                .compared(Compared::Exactly)
                .filtered(),
            |matches, row| row.state(matches),
        )
        .column(
            Column::new(Kind::Id, "guid", "GUID").hidden_if(true),
            |_, row| Value::Id(row.guid),
        )
        .old_commands(COMMANDS)
        .position(|matches, row| {
            matches
                .explanation()
                .code
                .functions
                .get(&row.guid)?
                .position
                .clone()
        })
        .details(|matches, row| {
            let mut details = Details::of(&row.name);
            details.field("GUID", format!("{0} = {0:#x}", row.guid));
            details.field_if(
                "In the IR",
                Some(row.state(matches).words()).filter(|words| !words.is_empty()),
            );
            let line = |context: ProfiledContextId| {
                let (mark, tone) = contexts::mark(matches.explanation().verdicts[context]);
                let trail = format!(
                    "{} {}",
                    matches.temperature(context).word(),
                    size(matches.bytes_of([context]))
                );
                Line::item(contexts::title(matches, context), trail)
                    .lead(format!("{mark:1} "), tone)
                    .link(contexts::link(matches, context))
            };
            details.list("Contexts through it", row.contexts().map(line));
            details
        })
        .finish()
}
