//! The source files by the bytes that are inlined at their calls. Each opens to its calls, in the order of their lines.

use std::cmp::Reverse;
use std::sync::Arc;

use super::{caveats, cells, details};
use crate::inlining::inlines::Inlines;
use crate::inlining::source_calls::{SourceCall, SourceFile};
use crate::symbols::{PairingKey, Position};
use crate::view::format::counted;
use crate::view::{Column, Details, Table, Tone, Value, View};

/// A row of the view.
enum FileRow {
    /// A file by its index, with the bytes of all that is inlined at its calls.
    File {
        index: usize,
        bytes: Option<u64>,
    },
    Call(Box<SourceCall>),
}

impl FileRow {
    fn file<'a>(&self, inlines: &'a Inlines) -> Option<&'a SourceFile> {
        match self {
            FileRow::File { index, .. } => inlines.source_calls().files.get(*index),
            FileRow::Call(_) => None,
        }
    }

    fn call(&self) -> Option<&SourceCall> {
        match self {
            FileRow::File { .. } => None,
            FileRow::Call(call) => Some(call),
        }
    }

    fn bytes(&self) -> Option<u64> {
        match self {
            FileRow::File { bytes, .. } => *bytes,
            FileRow::Call(call) => call.bytes,
        }
    }

    fn position(&self, inlines: &Inlines) -> Option<Position> {
        match self.call() {
            Some(call) => Some(call.position.clone()),
            None => Some(Position::new(&self.file(inlines)?.path, 0, 0)),
        }
    }
}

pub fn view(inlines: &Arc<Inlines>) -> View {
    let outputs = &inlines.outputs;
    inlines.trees.prepare(&inlines.chosen);
    let mut rows = Vec::new();
    for (index, file) in inlines.source_calls().files.iter().enumerate() {
        let bytes = outputs
            .has_debug_info
            .then(|| outputs.bytes_once(file.copies.iter().copied()));
        rows.push(FileRow::File { index, bytes });
    }
    rows.sort_by_key(|row| Reverse(row.bytes()));
    let has_debug_info = outputs.has_debug_info;
    Table::new(inlines, rows)
        .summary("The code that is inlined at the calls of each source file")
        .when_empty(cells::why_nothing_is_inlined(inlines))
        .incomplete_if(!outputs.has_whole_trees())
        .notes(Tone::Warning, caveats::on_code(inlines))
        .notes(Tone::Faint, caveats::on_spare_objects(inlines))
        .column(
            Column::size("bytes", "Bytes")
                .bar()
                .hidden_if(!has_debug_info),
            |_, row| row.bytes().map_or(Value::Blank, Value::from),
        )
        .column(
            Column::count("copies", "Copies").hidden_if(!has_debug_info),
            copies,
        )
        .column(
            Column::count("missed", "Missed").hidden_if(!inlines.has_remarks()),
            |_, row| match row.call() {
                Some(call) if call.missed > 0 => call.missed.into(),
                _ => Value::Blank,
            },
        )
        .column(
            Column::label("name", "File, and its calls"),
            |inlines, row| match row.call() {
                Some(call) => Some(Value::from(call.callee.clone())),
                None => Some(Value::text(&row.file(inlines)?.path)),
            },
        )
        .column(Column::text("line", "Line").for_people(), |_, row| {
            let Position { line, column, .. } = row.call()?.position;
            Some(Value::toned(format!("{line}:{column}"), Tone::Faint))
        })
        .column(Column::data("symbol"), |_, row| {
            Some(Value::text(row.call()?.callee.symbol()))
        })
        .column(Column::data("location"), |inlines, row| {
            row.position(inlines)
        })
        .children(calls)
        .has_children(|_, row| row.call().is_none())
        .is_walked(|inlines, _| inlines.options.expand)
        .pairing_key(|inlines, row| match row.call() {
            Some(call) => PairingKey::of_name(&call.callee).at(Some(call.position.clone())),
            None => PairingKey::of_path(row.file(inlines).map_or("", |file| &file.path)),
        })
        .link(|inlines, row| Some(cells::link(inlines, &row.call()?.node)))
        .position(|inlines, row| row.position(inlines))
        .details(row_details)
        .finish()
}

fn calls(inlines: &Inlines, row: &FileRow) -> Vec<FileRow> {
    let Some(file) = row.file(inlines) else {
        return Vec::new();
    };
    let calls = file.calls(&inlines.trees, |node| inlines.is_listed(node));
    let row = |call| FileRow::Call(Box::new(call));
    calls.into_iter().map(row).collect()
}

fn copies(inlines: &Inlines, row: &FileRow) -> Value {
    if let Some(file) = row.file(inlines) {
        return file.copies.len().into();
    }
    match row.call() {
        Some(call) if call.bytes.is_some() => call.copies.into(),
        _ => Value::Blank,
    }
}

fn row_details(inlines: &Inlines, row: &FileRow) -> Details {
    let Some(call) = row.call() else {
        let mut details = Details::titled(row.file(inlines).map_or("", |file| &file.path));
        details.field_if("Code", row.bytes().map(details::bytes));
        return details;
    };
    let mut details = Details::titled(call.callee.readable());
    if call.bytes == Some(0) {
        details.field("Code", details::NO_INSTRUCTION);
    } else if let Some(bytes) = call.bytes {
        details.field(
            "Code",
            format!(
                "{} at {}",
                details::bytes(bytes),
                counted(call.copies, "place")
            ),
        );
    }
    if inlines.has_remarks() {
        details.field(
            "Remarks",
            format!("{} inlined, {} missed", call.inlined, call.missed),
        );
    }
    details.field_if("Why", cells::why(inlines, &call.node));
    details.field("At", &call.position);
    details
}
