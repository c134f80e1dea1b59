//! LLVM's hinted-size report, one row for each hash however often it is printed.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Graphs, allocations};
use crate::graph::model::Types;
use crate::graph::read::hinted_sizes::HintLine;
use crate::llvm::ir::ContextSize;
use crate::memprof::StackId;
use crate::symbols::PairingKey;
use crate::view::format::{counted, size};
use crate::view::{Column, Compared, Details, Kind, Line, Link, Table, Tone, Value, View};

struct Row {
    hash: u64,
    bytes: u64,
    lines: Vec<HintLine>,
    /// From the profile.
    stack: Option<String>,
}

impl Row {
    fn is_cold(&self) -> bool {
        self.lines.iter().any(|line| line.is_cold)
    }

    /// A hash with duplicate ids can be hinted for some callers and not for others.
    fn outcome(&self) -> (&'static str, Tone) {
        match (
            self.is_cold(),
            self.lines.iter().filter(|line| line.is_hinted_cold).count(),
        ) {
            (true, 0) => ("missed", Tone::Bad),
            (true, hinted) if hinted < self.lines.len() => ("partly-missed", Tone::Warning),
            (true, _) => ("cold", Tone::Cold),
            (false, 0) => ("notcold", Tone::Plain),
            (false, _) => ("wrongly-cold", Tone::Warning),
        }
    }
}

pub fn view(graphs: &Arc<Graphs>) -> View {
    let inputs = &graphs.stages.inputs;
    let stacks: FxHashMap<u64, StackId> = inputs
        .contexts
        .iter()
        .map(|context| (context.full_stack_id, context.stack))
        .collect();
    let mut by_hash = BTreeMap::new();
    for (line, (hash, bytes)) in graphs
        .stages
        .hints
        .iter()
        .filter_map(|line| Some((line, line.hash?)))
    {
        let names = |&stack| {
            inputs
                .profile
                .sites(stack)
                .map(|site| inputs.name_or_guid(site.guid).brief())
                .filter(|name| !name.starts_with("std::"))
                .take(4)
                .collect::<Vec<_>>()
        };
        by_hash
            .entry(hash)
            .or_insert_with(|| Row {
                hash,
                bytes,
                lines: Vec::new(),
                stack: stacks.get(&hash).map(|stack| names(stack).join(" ‹ ")),
            })
            .lines
            .push(line.clone());
    }
    let mut rows: Vec<Row> = by_hash.into_values().collect();
    rows.sort_by_key(|row| std::cmp::Reverse((row.is_cold(), row.bytes)));
    let sum = |keep: &dyn Fn(&Row) -> bool| {
        size(
            rows.iter()
                .filter(|row| keep(row))
                .fold(0u64, |sum, row| sum.saturating_add(row.bytes)),
        )
    };
    let summary = format!(
        "{}: {} cold, {} of it missed",
        counted(rows.len(), "context"),
        sum(&Row::is_cold),
        sum(&|row| row.outcome().0.ends_with("missed"))
    );
    Table::new(graphs, rows)
        .summary(summary)
        .when_empty(
            "The report has no sizes. -memprof-report-hinted-sizes is needed when compiling as well as when linking.",
        )
        .column(Column::size("bytes", "Bytes").bar(), |_, row| row.bytes)
        .column(Column::text("type", "Profile").optional(), |_, row| Types::of(row.is_cold()))
        .column(Column::text("outcome", "Hint").compared(Compared::AsVerdict).filtered(), |_, row| {
            Value::toned(row.outcome().0, row.outcome().1)
        })
        .column(Column::new(Kind::Sentence, "name", "Context"), |_, row| {
            row.stack.clone().unwrap_or_else(|| row.hash.to_string())
        })
        .column(Column::text("decided_by", "Decided by").optional().filtered(), |_, row| {
            row.lines[row.lines.len() - 1].decided_by
        })
        .column(Column::data("hash").searched(), |_, row| Value::Id(row.hash))
        .column(Column::data("context_ids"), |_, row| {
            Value::from_iter(row.lines.iter().filter_map(|line| line.context_id))
        })
        .key(|_, row| row.hash.to_string())
        .pairing_key(|_, row| {
            let exact = row.hash.to_string();
            PairingKey { name: row.stack.clone().unwrap_or(exact.clone()), exact, ..PairingKey::default() }
        })
        .link(|_, row| Some(Link::Context(row.hash)))
        .details(|graphs, row| {
            let mut details = Details::titled(row.stack.as_deref().unwrap_or("A profiled context"));
            details.field("Full hash", row.hash);
            details.field("Reported", format!("{}, counted once", counted(row.lines.len(), "time")));
            details.push(Line::item("In the graph", "").link(Link::Context(row.hash)));
            details.lines.extend(
                allocations::in_matches(graphs, &[ContextSize { full_stack_id: row.hash, bytes: 0 }]).map(|link| Line::item("In Matches", "").link(link)),
            );
            details
        })
        .finish()
}
