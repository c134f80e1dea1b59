//! The marks of the source view: each function's frame, at its definition.

use std::sync::Arc;

use super::details::function_details;
use super::links::link_to;
use crate::frames::budgets::describe_depth;
use crate::frames::program::FunctionId;
use crate::frames::subject::Frames;
use crate::view::format::count;
use crate::view::{Details, FileName, Link, Mark, MarkKind, MarkedRow, Prominence, Tone};

const FRAME: MarkKind = MarkKind::new("frame", Tone::Strong, Prominence::Notable)
    .sign("?")
    .largest()
    .several("copies");

/// A function's row in By size.
struct FrameRow {
    frames: Arc<Frames>,
    id: FunctionId,
}

pub fn of(frames: &Arc<Frames>, file: &FileName) -> Vec<Mark> {
    let program = &frames.program;
    let mut marks = Vec::new();
    for id in program.definitions() {
        let Some(position) = program.position(id).filter(|at| file.holds(at)) else {
            continue;
        };
        let function = frames.function(id);
        if function.folded_under.is_some() || frames.copies.first(id) != id {
            continue;
        }
        let mut records = program.records_of(id);
        let placing = records.find(|record| {
            [&record.position, &record.defined_at].contains(&&Some(position.clone()))
        });
        let row = FrameRow {
            frames: frames.clone(),
            id,
        };
        marks.push(Mark {
            input: placing.map(|record| record.source.clone()),
            amount: function.bytes.map(|bytes| bytes as f64),
            is_minimum: function.is_size_a_minimum(),
            ..Mark::new(&FRAME, position.clone(), row).defining(program.name(id))
        });
    }
    marks
}

impl MarkedRow for FrameRow {
    fn text(&self) -> String {
        let FrameRow { frames, id } = self;
        let function = frames.function(*id);
        let size = match function.bytes {
            Some(bytes) if function.is_size_a_minimum() => {
                format!("at least {} bytes", count(bytes))
            }
            Some(bytes) => format!("{} bytes", count(bytes)),
            None => "size unknown".to_owned(),
        };
        let mut text = format!("{}: {size}", frames.program.name(*id).brief());
        if frames.has_calls() {
            text += &format!(", depth {}", describe_depth(frames, *id));
        }
        text
    }

    fn link(&self) -> Link {
        link_to(&self.frames, "frames", self.id)
    }

    fn details(&self) -> Details {
        function_details(&self.frames, self.id)
    }
}
