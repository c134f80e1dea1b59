//! Bytes along call stacks, from `main` down and from the allocations up.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{COMMANDS, Matches, contexts, stack};
use crate::memprof::contexts::ProfiledContextId;
use crate::memprof::profile::FrameId;
use crate::view::format::{counted, size};
use crate::view::{Column, Details, Line, Table, Value, View};

/// The contexts that share their first `depth + 1` functions.
struct Row {
    frame: FrameId,
    depth: usize,
    contexts: Vec<ProfiledContextId>,
    bytes: u64,
}

fn level(
    matches: &Matches,
    contexts: impl Iterator<Item = ProfiledContextId>,
    depth: usize,
    from_root: bool,
) -> Vec<Row> {
    let (profile, mut rows) = (&matches.inputs.profile, FxHashMap::<u64, Row>::default());
    for context in contexts {
        let mut frames = profile.stack(matches.inputs.contexts[context].stack).iter();
        if let Some(&frame) = if from_root {
            frames.nth_back(depth)
        } else {
            frames.nth(depth)
        } {
            let row = rows.entry(profile.frame(frame).site.guid).or_insert(Row {
                frame,
                depth,
                contexts: Vec::new(),
                bytes: 0,
            });
            row.contexts.push(context);
            row.bytes = row.bytes.saturating_add(matches.bytes_of([context]));
        }
    }
    let mut rows: Vec<Row> = rows.into_values().collect();
    rows.sort_by_key(|row| (Reverse(row.bytes), row.contexts[0]));
    rows
}

pub fn top_down(matches: &Arc<Matches>) -> View {
    tree(matches, true)
        .summary("Bytes allocated, from the outermost caller down")
        .open_levels(2)
        .finish()
}

pub fn bottom_up(matches: &Arc<Matches>) -> View {
    tree(matches, false)
        .summary("Bytes allocated, from each allocating function up through its callers")
        .finish()
}

fn tree(matches: &Arc<Matches>, from_root: bool) -> Table<Matches, Row> {
    Table::new(
        matches,
        level(matches, matches.inputs.contexts.ids(), 0, from_root),
    )
    .column(Column::size("bytes", "Bytes").bar(), |_, row| row.bytes)
    .column(Column::size("cold_bytes", "Cold"), |matches, row| {
        matches.cold_bytes_of(row.contexts.iter().copied())
    })
    .column(
        Column::percent("matched_percent", "Matched")
            .optional()
            .hidden_if(!matches.has_ir()),
        |matches, row| {
            let matched = matches.bytes_of(
                row.contexts
                    .iter()
                    .copied()
                    .filter(|&context| matches.is_matched(context)),
            );
            matches.has_ir().then(|| Value::share(matched, row.bytes))
        },
    )
    .column(Column::symbol("Function"), |matches, row| {
        matches.frame_name(row.frame).0.clone()
    })
    .old_commands(COMMANDS)
    .children(move |matches, row| {
        level(
            matches,
            row.contexts.iter().copied(),
            row.depth + 1,
            from_root,
        )
    })
    .position(|matches, row| stack::position(matches, row.frame))
    .details(|matches, row| {
        let mut details = Details::of(&matches.frame_name(row.frame).0);
        let line = |&context: &ProfiledContextId| {
            Line::item(
                contexts::title(matches, context),
                size(matches.bytes_of([context])),
            )
            .link(contexts::link(matches, context))
        };
        details.list(
            format!(
                "{} in {}",
                size(row.bytes),
                counted(row.contexts.len(), "context")
            ),
            row.contexts.iter().map(line),
        );
        details
    })
}
