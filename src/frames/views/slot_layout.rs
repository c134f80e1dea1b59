//! The layout of a frame: its slots and its padding, labelled and drawn to scale.

use super::scale::to_scale;
use crate::frames::model::{SlotKind, StackSlot};
use crate::frames::program::FunctionId;
use crate::frames::subject::Frames;
use crate::symbols::Position;
use crate::view::format::count;
use crate::view::{Line, Tone};

/// A slot, or the rest of a frame that no slot accounts for.
pub struct FrameRegion {
    pub offset: Option<i64>,
    pub bytes: u64,
    pub drawing: String,
    pub label: String,
    pub position: Option<Position>,
}

/// The slots of `function`, from the first record that has any.
pub fn slots_of(frames: &Frames, function: FunctionId) -> Option<&[StackSlot]> {
    frames
        .program
        .records_of(function)
        .map(|record| record.slots.as_slice())
        .find(|slots| !slots.is_empty())
}

pub fn regions(frames: &Frames, function: FunctionId) -> Vec<FrameRegion> {
    let Some(slots) = slots_of(frames, function) else {
        return Vec::new();
    };
    let frame_size = frames.function(function).bytes;
    let mut whole = frame_size.unwrap_or(0);
    let mut padding = whole;
    for slot in slots.iter().filter(|slot| slot.offset < 0) {
        whole = whole.max(slot.offset.unsigned_abs());
        padding = padding.saturating_sub(slot.size);
    }
    let mut regions: Vec<_> = slots
        .iter()
        .map(|slot| slot_region(slot, frame_size, whole))
        .collect();
    if padding > 0 {
        regions.push(FrameRegion {
            offset: None,
            bytes: padding,
            drawing: to_scale(whole - padding, padding, whole),
            label: "padding and outgoing arguments".into(),
            position: None,
        });
    }
    regions
}

fn slot_region(slot: &StackSlot, frame_size: Option<u64>, whole: u64) -> FrameRegion {
    let start = slot.offset.unsigned_abs().saturating_sub(slot.size);
    let bytes_in_frame = if slot.offset < 0 { slot.size } else { 0 };
    FrameRegion {
        offset: Some(slot.offset),
        bytes: slot.size,
        drawing: to_scale(start, bytes_in_frame, whole),
        label: label(slot, frame_size),
        position: slot.users.first().map(|user| user.position.clone()),
    }
}

/// What a slot is for.
///
/// It never says whose size a slot has: a variable that lost its name in inlining may be the largest.
fn label(slot: &StackSlot, frame_size: Option<u64>) -> String {
    let names: Vec<&str> = slot.users.iter().map(|user| &*user.name).collect();
    let users = names.join(", ");
    let mut label = match (slot.kind, names.len()) {
        (SlotKind::Spill, _) => "saved or spilled register".into(),
        (SlotKind::Protector, _) => "stack protector".into(),
        (SlotKind::VariableSized, _) => format!("sized at run time {users}"),
        (SlotKind::Other, 0) => "unnamed".into(),
        (SlotKind::Other, 1) => format!("used by {users}"),
        (SlotKind::Other, _) => format!("shared by {users}"),
    };
    if slot.offset >= 0 && slot.size > 0 {
        label.push_str(" (incoming argument, outside the frame)");
    } else if frame_size.is_some_and(|size| slot.offset.unsigned_abs() > size) {
        label.push_str(" (in the red zone)");
    }
    if slot.is_scalable {
        label.push_str(" (times vscale)");
    }
    label
}

pub fn lines(frames: &Frames, function: FunctionId) -> Vec<Line> {
    regions(frames, function).into_iter().map(line).collect()
}

fn line(region: FrameRegion) -> Line {
    Line::item(region.label, count(region.bytes))
        .lead(region.drawing + " ", Tone::Amount)
        .at(region.position)
}
