//! The view of LLVM's hinted-size report, with one row for each hash however often it is printed.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::links;
use crate::graph::alloc_types::AllocTypes;
use crate::graph::read::hinted_sizes::HintLine;
use crate::graph::subject::Graphs;
use crate::memprof::{MatchInputs, StackId};
use crate::symbols::PairingKey;
use crate::view::format::{counted, size};
use crate::view::{Column, Compared, Details, Kind, Line, Link, Table, Tone, Value, View};

/// How many functions of a context's stack its title names.
const FUNCTIONS_IN_TITLE: usize = 4;

const WHY_EMPTY: &str = "The report has no sizes. -memprof-report-hinted-sizes is needed when compiling as well as when linking.";

/// A profiled context, with every line that the report has for it.
struct ReportedContext {
    hash: u64,
    bytes: u64,
    /// It is never empty.
    lines: Vec<HintLine>,
    /// The start of its stack, if the profile is loaded.
    stack_title: Option<String>,
}

/// How the hint that a context got compares with its temperature in the profile.
#[derive(Clone, Copy)]
enum HintVerdict {
    Cold,
    NotCold,
    Missed,
    /// A hash with duplicate ids can be hinted for some callers and not for others.
    PartlyMissed,
    WronglyCold,
}

impl From<HintVerdict> for Value {
    fn from(verdict: HintVerdict) -> Self {
        match verdict {
            HintVerdict::Cold => Value::toned("cold", Tone::Cold),
            HintVerdict::NotCold => Value::toned("notcold", Tone::Plain),
            HintVerdict::Missed => Value::toned("missed", Tone::Bad),
            HintVerdict::PartlyMissed => Value::toned("partly-missed", Tone::Warning),
            HintVerdict::WronglyCold => Value::toned("wrongly-cold", Tone::Warning),
        }
    }
}

impl ReportedContext {
    fn is_cold(&self) -> bool {
        self.lines.iter().any(|line| line.is_cold)
    }

    fn is_missed(&self) -> bool {
        matches!(
            self.verdict(),
            HintVerdict::Missed | HintVerdict::PartlyMissed
        )
    }

    fn verdict(&self) -> HintVerdict {
        let hinted_cold = self.lines.iter().filter(|line| line.is_hinted_cold).count();
        match (self.is_cold(), hinted_cold) {
            (true, 0) => HintVerdict::Missed,
            (true, _) if hinted_cold < self.lines.len() => HintVerdict::PartlyMissed,
            (true, _) => HintVerdict::Cold,
            (false, 0) => HintVerdict::NotCold,
            (false, _) => HintVerdict::WronglyCold,
        }
    }

    fn title(&self) -> String {
        self.stack_title
            .clone()
            .unwrap_or_else(|| self.hash.to_string())
    }
}

pub fn view(graphs: &Arc<Graphs>) -> View {
    let rows = rows(graphs);
    let summary = format!(
        "{}: {} cold, {} of it missed",
        counted(rows.len(), "context"),
        size(total_bytes(&rows, ReportedContext::is_cold)),
        size(total_bytes(&rows, ReportedContext::is_missed))
    );
    let verdict = Column::text("outcome", "Hint")
        .compared(Compared::AsVerdict)
        .filtered();
    let decided_by = Column::text("decided_by", "Decided by")
        .optional()
        .filtered();
    Table::new(graphs, rows)
        .summary(summary)
        .when_empty(WHY_EMPTY)
        .column(Column::size("bytes", "Bytes").bar(), |_, row| row.bytes)
        .column(Column::text("type", "Profile").optional(), |_, row| {
            AllocTypes::of(row.is_cold())
        })
        .column(verdict, |_, row| row.verdict())
        .column(Column::new(Kind::Sentence, "name", "Context"), |_, row| {
            row.title()
        })
        .column(decided_by, |_, row| {
            row.lines.last().map(|line| line.decided_by.word())
        })
        .column(Column::data("hash").searched(), |_, row| {
            Value::Id(row.hash)
        })
        .column(Column::data("context_ids"), |_, row| {
            Value::from_iter(row.lines.iter().filter_map(|line| line.context_id))
        })
        .key(|_, row| row.hash.to_string())
        .pairing_key(|_, row| PairingKey {
            name: row.title(),
            exact: row.hash.to_string(),
            ..PairingKey::default()
        })
        .link(|_, row| Some(Link::Context(row.hash)))
        .details(details)
        .finish()
}

/// The reported contexts, the cold ones first and then by size.
fn rows(graphs: &Graphs) -> Vec<ReportedContext> {
    let inputs = &graphs.stages.inputs;
    let stacks: FxHashMap<u64, StackId> = inputs
        .contexts
        .iter()
        .map(|context| (context.full_stack_id, context.stack))
        .collect();
    let mut by_hash = BTreeMap::new();
    for line in &graphs.stages.hints {
        let Some(size) = line.size else {
            continue;
        };
        let hash = size.full_stack_id;
        let row = by_hash.entry(hash).or_insert_with(|| ReportedContext {
            hash,
            bytes: size.bytes,
            lines: Vec::new(),
            stack_title: stacks.get(&hash).map(|&stack| stack_title(inputs, stack)),
        });
        row.lines.push(line.clone());
    }
    let mut rows: Vec<ReportedContext> = by_hash.into_values().collect();
    rows.sort_by_key(|row| Reverse((row.is_cold(), row.bytes)));
    rows
}

/// The innermost functions of a stack that are not the standard library's.
fn stack_title(inputs: &MatchInputs, stack: StackId) -> String {
    let names: Vec<String> = inputs
        .profile
        .sites(stack)
        .map(|site| inputs.name_or_guid(site.guid).brief())
        .filter(|name| !name.starts_with("std::"))
        .take(FUNCTIONS_IN_TITLE)
        .collect();
    names.join(" ‹ ")
}

fn total_bytes(rows: &[ReportedContext], counts: fn(&ReportedContext) -> bool) -> u64 {
    rows.iter()
        .filter(|row| counts(row))
        .map(|row| row.bytes)
        .fold(0, u64::saturating_add)
}

fn details(graphs: &Graphs, row: &ReportedContext) -> Details {
    let mut details = Details::titled(row.stack_title.as_deref().unwrap_or("A profiled context"));
    details.field("Full hash", row.hash);
    details.field(
        "Reported",
        format!("{}, counted once", counted(row.lines.len(), "time")),
    );
    details.push(Line::item("In the graph", "").link(Link::Context(row.hash)));
    if let Some(link) = links::to_matches(graphs, row.hash) {
        details.push(Line::item("In Matches", "").link(link));
    }
    details
}
