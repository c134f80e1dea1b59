//! The slots of each frame, drawn to scale.

use std::sync::Arc;

use super::{Frames, sizes, to_scale};
use crate::frames::model::Slot;
use crate::symbols::Position;
use crate::view::format::count;
use crate::view::{Column, Compared, Kind, Line, Table, Tone, Value, View};

#[derive(Clone)]
struct Piece {
    offset: Option<i64>,
    bytes: u64,
    drawing: String,
    label: String,
    position: Option<Position>,
}

/// A name does not say whose size a slot has: an inlined variable that lost its name may be the largest user.
fn label(slot: &Slot, frame: Option<u64>) -> String {
    let users = slot
        .users
        .iter()
        .map(|user| &*user.0)
        .collect::<Vec<_>>()
        .join(", ");
    let what = match (&*slot.kind, slot.users.len()) {
        ("Spill", _) => "saved or spilled register".into(),
        ("Protector", _) => "stack protector".into(),
        ("VariableSized", _) => format!("sized at run time {users}"),
        (_, 0) => "unnamed".into(),
        (_, 1) => format!("used by {users}"),
        _ => format!("shared by {users}"),
    };
    let is_below = frame.is_some_and(|frame| slot.offset.unsigned_abs() > frame);
    let place = if slot.offset >= 0 && slot.size > 0 {
        " (incoming argument, outside the frame)"
    } else if is_below {
        " (in the red zone)"
    } else {
        ""
    };
    format!(
        "{what}{place}{}",
        if slot.is_scalable {
            " (times vscale)"
        } else {
            ""
        }
    )
}

fn pieces(frames: &Frames, function: usize) -> Vec<Piece> {
    let (Some(record), frame) = (
        frames
            .program
            .records_of(function)
            .find(|record| !record.slots.is_empty()),
        frames.program.functions[function].bytes,
    ) else {
        return Vec::new();
    };
    let inside = || record.slots.iter().filter(|slot| slot.offset < 0);
    let whole = inside()
        .map(|slot| slot.offset.unsigned_abs())
        .chain(frame)
        .max()
        .unwrap_or(0);
    let piece = |slot: &Slot| {
        let drawing = to_scale(
            slot.offset.unsigned_abs().saturating_sub(slot.size),
            if slot.offset < 0 { slot.size } else { 0 },
            whole,
        );
        Piece {
            offset: Some(slot.offset),
            bytes: slot.size,
            drawing,
            label: label(slot, frame),
            position: slot.users.first().map(|user| user.1.clone()),
        }
    };
    let rest = inside().fold(frame.unwrap_or(0), |rest, slot| {
        rest.saturating_sub(slot.size)
    });
    let padding = (rest > 0).then(|| Piece {
        offset: None,
        bytes: rest,
        drawing: to_scale(whole - rest, rest, whole),
        label: "padding and outgoing arguments".into(),
        position: None,
    });
    record.slots.iter().map(piece).chain(padding).collect()
}

pub fn lines(frames: &Frames, function: usize) -> Vec<Line> {
    pieces(frames, function)
        .into_iter()
        .map(|piece| {
            Line::item(piece.label, count(piece.bytes))
                .lead(piece.drawing + " ", Tone::Cold)
                .at(piece.position)
        })
        .collect()
}

pub fn view(frames: &Arc<Frames>) -> View {
    let has_slots = |&function: &usize| {
        frames
            .program
            .records_of(function)
            .any(|record| !record.slots.is_empty())
    };
    Table::new(
        frames,
        sizes::functions(frames)
            .into_iter()
            .filter(has_slots)
            .map(|function| (function, None::<Piece>)),
    )
    .summary("Each frame's slots, from the stack pointer at entry down")
    .open_levels(1)
    .ordered_from(1)
    .column(
        Column::count("bytes", "Bytes"),
        |frames, (function, piece)| {
            piece
                .as_ref()
                .map(|piece| piece.bytes)
                .or(frames.program.functions[*function].bytes)
        },
    )
    .column(
        Column::new(Kind::Drawing, "drawing", "").for_people(),
        |_, (_, piece)| {
            piece.as_ref().map_or(Value::Blank, |piece| {
                Value::toned(piece.drawing.clone(), Tone::Cold)
            })
        },
    )
    .column(
        Column::symbol("Function, and its slots"),
        |frames, (function, piece)| {
            piece.as_ref().map_or_else(
                || frames.program.functions[*function].name.clone().into(),
                |piece| Value::text(&piece.label),
            )
        },
    )
    .column(
        Column::count("offset", "Offset")
            .compared(Compared::Not)
            .optional(),
        |_, (_, piece)| {
            piece
                .as_ref()
                .and_then(|piece| piece.offset)
                .map_or(Value::Blank, Value::from)
        },
    )
    .children(|frames, (function, piece)| {
        pieces(frames, *function)
            .into_iter()
            .filter(|_| piece.is_none())
            .map(|piece| (*function, Some(piece)))
            .collect()
    })
    .position(|frames, (function, piece)| {
        piece
            .as_ref()
            .and_then(|piece| piece.position.clone())
            .or_else(|| frames.program.position(*function).cloned())
    })
    .details(|frames, (function, _)| sizes::details(frames, *function))
    .finish()
}
