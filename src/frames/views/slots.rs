//! The Slots view: the layout of each frame.

use std::sync::Arc;

use super::details::function_details;
use super::slot_layout::{FrameRegion, regions, slots_of};
use crate::frames::program::FunctionId;
use crate::frames::subject::Frames;
use crate::view::{Column, Compared, Kind, Table, Tone, Value, View};

/// A function, or a region of its frame.
struct SlotRow {
    function: FunctionId,
    region: Option<FrameRegion>,
}

pub fn view(frames: &Arc<Frames>) -> View {
    let rows = frames
        .functions_by_size()
        .into_iter()
        .filter(|&function| slots_of(frames, function).is_some())
        .map(|function| SlotRow {
            function,
            region: None,
        });
    let offset = Column::count("offset", "Offset")
        .compared(Compared::Not)
        .optional();
    Table::new(frames, rows)
        .summary("Each frame's slots, from the stack pointer at entry down")
        .open_levels(1)
        .ordered_from(1)
        .column(Column::count("bytes", "Bytes"), |frames, row| {
            match &row.region {
                Some(region) => Some(region.bytes),
                None => frames.function(row.function).bytes,
            }
        })
        .column(
            Column::new(Kind::Drawing, "drawing", "").for_people(),
            |_, row| match &row.region {
                Some(region) => Value::toned(region.drawing.clone(), Tone::Amount),
                None => Value::Blank,
            },
        )
        .column(
            Column::symbol("Function, and its slots"),
            |frames, row| match &row.region {
                Some(region) => Value::text(&region.label),
                None => frames.program.name(row.function).clone().into(),
            },
        )
        .column(offset, |_, row| {
            let offset = row.region.as_ref().and_then(|region| region.offset);
            offset.map_or(Value::Blank, Value::from)
        })
        .children(children)
        .position(|frames, row| {
            let own = row
                .region
                .as_ref()
                .and_then(|region| region.position.clone());
            own.or_else(|| frames.position(row.function))
        })
        .details(|frames, row| function_details(frames, row.function))
        .finish()
}

fn children(frames: &Frames, row: &SlotRow) -> Vec<SlotRow> {
    if row.region.is_some() {
        return Vec::new();
    }
    regions(frames, row.function)
        .into_iter()
        .map(|region| SlotRow {
            function: row.function,
            region: Some(region),
        })
        .collect()
}
