//! What keeps depths from being bounds, ranked by how many roots each gap holds up.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Frames, roots};
use crate::frames::program::Gap;
use crate::symbols::{PairingKey, Position};
use crate::view::format::counted;
use crate::view::{Column, Details, Kind, Line, Table, Tone, View};

/// The code, which is part of the command-line contract; what the function does; the settings entry that closes the gap.
fn words(gap: Gap) -> (&'static str, &'static str, &'static str) {
    match gap {
        Gap::Recursion => ("recursion", "is recursive", "recursion: { NAME: TIMES }"),
        Gap::IndirectCall => (
            "indirect-call",
            "calls through a pointer",
            "indirect_calls: { NAME: [TARGETS] }",
        ),
        Gap::DynamicFrame => (
            "dynamic-frame",
            "grows its frame at run time",
            "sizes: { NAME: BYTES }",
        ),
        Gap::FramePointer => (
            "frame-pointer",
            "uses a frame pointer, so its unwind table gives only a minimum",
            "sizes: { NAME: BYTES }",
        ),
        Gap::UnknownSize => (
            "unknown-size",
            "has no known size; it may be assembly, or have a dynamic frame",
            "sizes: { NAME: BYTES }",
        ),
        Gap::UnknownCallee => (
            "unknown-callee",
            "is in none of the inputs",
            "sizes: { NAME: BYTES }",
        ),
        Gap::UnknownCalls => ("unknown-calls", "may call others; no input tells", ""),
    }
}

pub fn code(gap: Gap) -> &'static str {
    words(gap).0
}

pub fn position(frames: &Frames, (gap, function): (Gap, usize)) -> Option<Position> {
    let call = frames.program.functions[function]
        .indirect_at
        .clone()
        .filter(|_| gap == Gap::IndirectCall)
        .and_then(Result::ok);
    call.or_else(|| frames.program.position(function).cloned())
}

pub fn pairing_key(frames: &Frames, (gap, function): (Gap, usize)) -> PairingKey {
    let mut pairing_key = frames.pairing_key(function);
    pairing_key.name.push_str(code(gap));
    pairing_key
}

pub fn message(frames: &Frames, (gap, index): (Gap, usize)) -> String {
    let function = &frames.program.functions[index];
    let place = match (&function.indirect_at, gap) {
        (Some(Err(offset)), Gap::IndirectCall) => Some(format!("at +{offset:#x}")),
        (_, Gap::UnknownCallee) => match frames.depths().callers[index][..] {
            [] => None,
            [only] => Some(format!(
                "called by {}",
                frames.program.functions[only].name.brief()
            )),
            ref callers => Some(counted(callers.len(), "caller")),
        },
        _ => position(frames, (gap, index)).map(|at| at.brief()),
    };
    format!(
        "{} {}{}",
        function.name.brief(),
        words(gap).1,
        place.map_or(String::new(), |place| format!(" ({place})"))
    )
}

struct Row {
    reason: (Gap, usize),
    roots: Vec<usize>,
    /// How many of those have no other gap.
    alone: usize,
}

pub fn view(frames: &Arc<Frames>) -> View {
    let mut rows = BTreeMap::new();
    for (root, _) in roots::all(frames) {
        let reasons = frames.depths().reasons(&frames.program, root);
        for &reason in &reasons {
            let row = rows.entry(frames.depths().identify(reason)).or_insert(Row {
                reason,
                roots: Vec::new(),
                alone: 0,
            });
            row.roots.push(root);
            row.alone += usize::from(reasons.len() == 1);
        }
    }
    let mut rows: Vec<Row> = rows.into_values().collect();
    rows.sort_by_key(|row| Reverse((row.roots.len(), row.alone)));
    Table::new(frames, rows)
        .summary("What keeps the most roots from being bounded")
        .when_empty("Every root is bounded.")
        .column(Column::count("roots", "Roots").bar(), |_, row| {
            row.roots.len()
        })
        .column(
            Column::count("only_gap_of", "Alone").optional(),
            |_, row| row.alone,
        )
        .column(
            Column::new(Kind::Sentence, "message", "Gap"),
            |frames, row| message(frames, row.reason),
        )
        .column(Column::data("code").filtered(), |_, row| code(row.reason.0))
        .column(Column::data("symbol"), |frames, row| {
            frames.program.functions[row.reason.1]
                .name
                .symbol()
                .to_owned()
        })
        .pairing_key(|frames, row| pairing_key(frames, row.reason))
        .function(|frames, row| Some(frames.program.functions[row.reason.1].name.clone()))
        .position(|frames, row| position(frames, row.reason))
        .details(|frames, row| {
            let mut details = Details::titled(&message(frames, row.reason));
            let entry = words(row.reason.0)
                .2
                .replace("NAME", frames.program.functions[row.reason.1].name.symbol());
            details.say(
                Tone::Plain,
                if entry.is_empty() {
                    "Load its ELF file, .ci file or IR.".into()
                } else {
                    format!("To close it, put in passlens.yaml:  {entry}")
                },
            );
            let line = |&root: &usize| {
                Line::function(
                    &frames.program.functions[root].name,
                    roots::spell(frames, root),
                )
                .link(frames.link("roots", root))
            };
            details.list("Roots that reach it", row.roots.iter().map(line));
            details
        })
        .finish()
}
