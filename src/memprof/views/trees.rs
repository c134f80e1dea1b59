//! The Top-down and Bottom-up views: bytes along call stacks, from `main` down and from the allocations up.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::commands::with_option_keys;
use super::{context_text, frame_text, links};
use crate::memprof::contexts::ProfiledContextId;
use crate::memprof::matches::Matches;
use crate::memprof::profile::FrameId;
use crate::view::format::{counted, size};
use crate::view::{Column, Details, Line, Table, Value, View};

/// The end of the stacks that a tree starts from.
#[derive(Clone, Copy)]
enum StackEnd {
    Outermost,
    Innermost,
}

/// A row of a tree: the contexts that share their first `depth + 1` functions.
struct StackPrefix {
    /// The first context's frame in the last of those functions.
    frame: FrameId,
    depth: usize,
    contexts: Vec<ProfiledContextId>,
    bytes: u64,
}

pub fn top_down(matches: &Arc<Matches>) -> View {
    tree(matches, StackEnd::Outermost)
        .summary("Bytes allocated, from the outermost caller down")
        .open_levels(2)
        .call_tree()
        .finish()
}

pub fn bottom_up(matches: &Arc<Matches>) -> View {
    tree(matches, StackEnd::Innermost)
        .summary("Bytes allocated, from each allocating function up through its callers")
        .call_tree()
        .finish()
}

fn tree(matches: &Arc<Matches>, start: StackEnd) -> Table<Matches, StackPrefix> {
    if matches.has_ir() {
        // Sorting asks for matched shares on many threads, each of which would else work the matching out.
        matches.matching();
    }
    let roots = group_at_depth(matches, matches.inputs.contexts.ids(), 0, start);
    let matched_column = Column::percent("matched_percent", "Matched")
        .optional()
        .hidden_if(!matches.has_ir());
    let table = Table::new(matches, roots)
        .column(Column::size("bytes", "Bytes").bar(), |_, row| row.bytes)
        .column(Column::size("cold_bytes", "Cold"), |matches, row| {
            matches.cold_bytes(&row.contexts)
        })
        .column(matched_column, matched_share)
        .column(Column::symbol("Function"), |matches, row| {
            matches.frame_name(row.frame).clone()
        })
        .children(move |matches, row| {
            group_at_depth(matches, row.contexts.iter().copied(), row.depth + 1, start)
        })
        .position(|matches, row| frame_text::position(matches, row.frame))
        .details(details);
    with_option_keys(table, matches)
}

/// Groups contexts by the function that they have `depth` frames from `start`, the largest group first.
fn group_at_depth(
    matches: &Matches,
    contexts: impl Iterator<Item = ProfiledContextId>,
    depth: usize,
    start: StackEnd,
) -> Vec<StackPrefix> {
    let mut by_guid: FxHashMap<u64, StackPrefix> = FxHashMap::default();
    for context in contexts {
        let frames = matches.frames(context);
        let frame = match start {
            StackEnd::Outermost => frames.iter().nth_back(depth),
            StackEnd::Innermost => frames.get(depth),
        };
        let Some(&frame) = frame else {
            continue;
        };
        let guid = matches.site(frame).guid;
        let row = by_guid.entry(guid).or_insert(StackPrefix {
            frame,
            depth,
            contexts: Vec::new(),
            bytes: 0,
        });
        row.contexts.push(context);
        row.bytes = row.bytes.saturating_add(matches.bytes(context));
    }
    let mut rows: Vec<StackPrefix> = by_guid.into_values().collect();
    rows.sort_by_key(|row| (Reverse(row.bytes), row.contexts[0]));
    rows
}

fn matched_share(matches: &Matches, row: &StackPrefix) -> Option<Value> {
    if !matches.has_ir() {
        return None;
    }
    let matched = row
        .contexts
        .iter()
        .copied()
        .filter(|&context| matches.is_matched(context));
    Some(Value::share(matches.total_bytes(matched), row.bytes))
}

fn details(matches: &Matches, row: &StackPrefix) -> Details {
    let mut details = Details::of(matches.frame_name(row.frame));
    let contexts = counted(row.contexts.len(), "context");
    let lines = row
        .contexts
        .iter()
        .map(|&context| context_line(matches, context));
    details.list(format!("{} in {contexts}", size(row.bytes)), lines);
    details
}

fn context_line(matches: &Matches, context: ProfiledContextId) -> Line {
    let title = context_text::title(matches, context);
    Line::item(title, size(matches.bytes(context))).link(links::to_context(matches, context))
}
