//! The words for what is added to a root's path, and for how the root was found.

use super::reasons::describe_site;
use super::scale::to_scale;
use crate::frames::additions::{Addition, AdditionKind};
use crate::frames::found::RootKind;
use crate::frames::model::CallSite;
use crate::frames::program::FunctionId;
use crate::frames::startup::{CodePlace, Creation, Doubt, DoubtKind, StackSize};
use crate::frames::subject::Frames;
use crate::symbols::{Name, Position};
use crate::view::format::{count, counted};
use crate::view::{Details, Line, Tone, Value};

/// An addition, with the bytes of all that comes before it on the stack.
#[derive(Clone, Copy)]
pub struct AddedStep {
    pub addition: Addition,
    offset: u64,
}

pub fn steps(frames: &Frames, root: FunctionId) -> Vec<AddedStep> {
    let mut steps = Vec::new();
    let mut offset = frames.depth(root);
    for addition in frames.additions(root) {
        steps.push(AddedStep { addition, offset });
        offset = offset.saturating_add(addition.bytes);
    }
    steps
}

impl AddedStep {
    pub fn function(self) -> Option<FunctionId> {
        self.addition.kind.function()
    }

    pub fn name(self, frames: &Frames) -> Name {
        Name::new(match self.addition.kind {
            AdditionKind::Stated => "(interrupt overhead)",
            AdditionKind::SavedContext => "(saved context)",
            AdditionKind::ExceptionFrames(_) => "(exception frames)",
            AdditionKind::Caller(function) | AdditionKind::Handler { function, .. } => {
                return frames.program.name(function).clone();
            }
        })
    }

    /// What tells it from the other rows of its root.
    pub fn key(self, frames: &Frames) -> String {
        let name = self.name(frames);
        match self.addition.kind {
            AdditionKind::Handler {
                level: Some(level), ..
            } => format!("{} at {level}", name.symbol()),
            AdditionKind::Handler { .. } | AdditionKind::Caller(_) => {
                format!("{} besides", name.symbol())
            }
            _ => name.symbol().into(),
        }
    }

    pub fn remark(self) -> Option<String> {
        Some(match self.addition.kind {
            AdditionKind::Stated | AdditionKind::SavedContext => return None,
            AdditionKind::Caller(_) => "calls the task".into(),
            AdditionKind::Handler {
                level: Some(level), ..
            } => format!("level {level}"),
            AdditionKind::Handler { times: 1, .. } => "nests".into(),
            AdditionKind::Handler { times, .. } => format!("nests {} deep", count(times)),
            AdditionKind::ExceptionFrames(frames) => {
                format!("{frames} × {}", self.addition.bytes / frames)
            }
        })
    }

    pub fn drawing(self, whole: u64) -> String {
        to_scale(self.offset, self.addition.bytes, whole)
    }

    pub fn line(self, frames: &Frames, whole: u64) -> Line {
        let mut figure = count(self.addition.bytes);
        if let Some(remark) = self.remark() {
            figure = format!("{remark}  {figure}");
        }
        Line::function(&self.name(frames), figure)
            .lead(self.drawing(whole) + " ", Tone::Amount)
            .at(self
                .function()
                .and_then(|function| frames.position(function)))
    }

    /// Its entry in a root's `path`.
    pub fn data(self, frames: &Frames) -> Value {
        let (reached_by, found) = match self.addition.kind {
            AdditionKind::Stated => ("interrupt", "settings"),
            AdditionKind::SavedContext => ("interrupt", "kernel"),
            AdditionKind::Caller(_) => ("call", "kernel"),
            AdditionKind::Handler { .. } | AdditionKind::ExceptionFrames(_) => {
                ("interrupt", "vectors")
            }
        };
        let name = self.name(frames);
        Value::Record(vec![
            ("symbol", Value::text(name.symbol())),
            ("name", name.into()),
            ("bytes", self.addition.bytes.into()),
            ("cost", self.addition.bytes.into()),
            ("reached_by", reached_by.into()),
            ("found", found.into()),
        ])
    }
}

/// Adds the kind of a root, and where its stack is from.
pub fn add_origin(details: &mut Details, frames: &Frames, function: FunctionId) {
    let Some(root) = frames.found.get(function) else {
        return;
    };
    let system = frames.found.system(root);
    match root.kind {
        RootKind::Task => {
            for creation in &root.creations {
                let line = Line::field("Task", describe_creation(frames, creation));
                details.push(line.at(creation.place.as_ref().and_then(position)));
            }
            if root.creations.is_empty() {
                details.field("Task", "by the settings file");
            }
        }
        _ => {
            let budget = system
                .main_stack
                .as_ref()
                .and_then(|main| main.budget.as_ref());
            let text = match (root.stack_bytes, budget) {
                (Some(bytes), Some(budget)) => format!("{} by {budget}", counted(bytes, "byte")),
                _ => "no symbol gives its size".into(),
            };
            details.field("Main stack", text);
        }
    }
}

fn describe_creation(frames: &Frames, creation: &Creation<FunctionId>) -> String {
    let size = match creation.size {
        StackSize::Bytes(bytes) => counted(bytes, "byte"),
        StackSize::Default => "the default size".into(),
        StackSize::Variable(bytes) => format!(
            "a size from a variable that starts at {}",
            counted(bytes, "byte")
        ),
        StackSize::Unknown => "a size that is not known".into(),
    };
    match &creation.place {
        Some(place) => format!(
            "{}, {size}, from {}",
            creation.kernel,
            describe_place(frames, place)
        ),
        None => format!("{}, {size}", creation.kernel),
    }
}

fn describe_place(frames: &Frames, place: &CodePlace<FunctionId>) -> String {
    let name = frames.program.name(place.function).brief();
    match &place.site {
        Some(site) => format!("{name} ({})", describe_site(site)),
        None => name,
    }
}

pub fn position(place: &CodePlace<FunctionId>) -> Option<Position> {
    place.site.as_ref().and_then(CallSite::position).cloned()
}

/// A doubt in words, without a full stop.
pub fn doubt_message(frames: &Frames, doubt: &Doubt<FunctionId>) -> String {
    let place = describe_place(frames, &doubt.place);
    match doubt.kind {
        DoubtKind::UnknownTask => format!(
            "{place} creates a task whose function is not constant; list it under `creates`"
        ),
        DoubtKind::CreatorTaken => format!(
            "{place} has its address taken, so tasks may be missing; list them under `creates`"
        ),
        DoubtKind::Optimized => format!(
            "Tasks may be missing, since the optimizer may have inlined their creation ({place}); build with -g"
        ),
        DoubtKind::UnnamedHandler(number) => format!(
            "Vector {number} leads to code without a function's symbol, so the main stack has no bound"
        ),
    }
}

/// Every doubt, for JSON.
pub fn doubts_data(frames: &Frames) -> Value {
    let record = |doubt: &Doubt<FunctionId>| {
        let code = match doubt.kind {
            DoubtKind::UnknownTask => "unknown-task",
            DoubtKind::CreatorTaken => "creator-taken",
            DoubtKind::Optimized => "inlined-creator",
            DoubtKind::UnnamedHandler(_) => "unnamed-handler",
        };
        Value::Record(vec![
            ("code", code.into()),
            (
                "symbol",
                Value::text(frames.program.name(doubt.place.function).symbol()),
            ),
            ("location", position(&doubt.place).into()),
            ("message", doubt_message(frames, doubt).into()),
        ])
    };
    frames.found.doubts.iter().map(record).collect()
}
