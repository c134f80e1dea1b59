//! The Overview's list of inputs, with what became of each.

use std::sync::Arc;

use super::source::{LoadState, Source};
use crate::input::FileLocation;
use crate::symbols::{PairingKey, Position};
use crate::view::format::counted;
use crate::view::{Column, Compared, Details, Line, Link, Table, Tone, Value, View};

/// Whether the input merely lay in a directory, and is not for us.
pub fn is_skipped(source: &Source) -> bool {
    source.is_passed_over() && !source.named
}

pub fn view(all: &Arc<Vec<Source>>) -> View {
    let mut order: Vec<usize> = (0..all.len()).collect();
    order.sort_by_key(|&index| is_skipped(&all[index]));
    let loaded = all.iter().filter(|source| source.is_loaded()).count();
    let state = Column::text("state", "State").compared(Compared::AsVerdict);
    let skipped = Column::count("skipped", "Skipped").optional();
    let formats = Column::text("formats", "Formats").searched();
    let message = Column::text("message", "Why not").optional();
    Table::new(all, order)
        .summary(format!("{loaded} of {} loaded", counted(all.len(), "file")))
        .column(state, |all, &index| state_cell(&all[index]))
        .column(Column::count("records", "Records"), |all, &index| {
            all[index].log.records
        })
        .column(skipped, |all, &index| all[index].log.skipped)
        .column(Column::label("path", "Path"), |all, &index| {
            all[index].path.clone()
        })
        .column(formats, |all, &index| {
            Value::from_iter(all[index].format_names())
        })
        .column(message, |all, &index| why_not_loaded(&all[index]))
        .column(Column::data("warnings"), |all, &index| {
            Value::from_iter(all[index].warnings())
        })
        .pairing_key(|all, &index| PairingKey::of_path(&all[index].path))
        .link(|all, &index| link_to_its_pane(&all[index]))
        .position(|all, &index| source_position(&all[index]))
        .details(|all, &index| source_details(&all[index]))
        .finish()
}

fn state_cell(source: &Source) -> Value {
    match source.state {
        LoadState::Loaded if source.log.warnings.is_empty() => Value::toned("loaded", Tone::Good),
        LoadState::Loaded => Value::toned("loaded", Tone::Warning),
        LoadState::PassedOver(_) => Value::toned("passed-over", Tone::Faint),
        LoadState::Failed(_) => Value::toned("failed", Tone::Bad),
    }
}

fn why_not_loaded(source: &Source) -> Option<String> {
    match &source.state {
        LoadState::Loaded => None,
        LoadState::PassedOver(reason) => Some(reason.to_string()),
        LoadState::Failed(fault) => Some(fault.note.message.clone()),
    }
}

fn link_to_its_pane(source: &Source) -> Option<Link> {
    if !source.is_loaded() {
        return None;
    }
    source.pane.map(Link::to_pane)
}

/// The input's own file, at the first line with a warning.
fn source_position(source: &Source) -> Option<Position> {
    let file = source.file.as_ref()?.to_str()?;
    for note in &source.log.warnings {
        if let FileLocation::Line(line) = note.location {
            return Some(Position::new(file, line as u32, 0));
        }
    }
    Some(Position::new(file, 0, 0))
}

fn source_details(source: &Source) -> Details {
    let mut details = Details::titled(&source.path);
    if !source.formats.is_empty() {
        details.field("Formats", source.format_names().join(", "));
    }
    let log = &source.log;
    details.field(
        "Records",
        format!("{} read, {} skipped", log.records, log.skipped),
    );
    details.field_if("Not loaded", why_not_loaded(source));
    let warnings = source.warnings().into_iter();
    details.list(
        "Warnings",
        warnings.map(|warning| Line::new(warning, Tone::Warning)),
    );
    details
}
