//! The translation units of one file of remarks.

use crate::inlining::model::{InlineUnit, Producer};
use crate::inlining::tree_builder::InlineTreeBuilder;

/// The units read so far. A log or a concatenated file holds many, whose trees must not mix.
pub struct Units {
    path: String,
    done: Vec<InlineUnit>,
    pub open: InlineTreeBuilder,
}

impl Units {
    pub fn new(path: &str, producer: Producer) -> Self {
        Units {
            path: path.into(),
            done: Vec::new(),
            open: InlineTreeBuilder::new(path, producer),
        }
    }

    pub fn end_unit(&mut self) {
        if !self.open.unit.decisions.is_empty() {
            let next = InlineTreeBuilder::new(&self.path, self.open.unit.producer);
            self.done
                .push(std::mem::replace(&mut self.open, next).finish());
        }
    }

    /// Ends the unit if this line of a build log is the command that compiles the next file.
    pub fn end_unit_at(&mut self, line: &str) {
        if [" -c ", "] Building ", "   Compiling "]
            .iter()
            .any(|marker| line.contains(marker))
            && !line.contains(" | ")
        {
            self.end_unit();
        }
    }

    pub fn finish(mut self) -> Vec<InlineUnit> {
        self.end_unit();
        for (unit, number) in self.done.iter_mut().zip(1..).skip(1) {
            unit.path = format!("{}#{number}", self.path).into();
        }
        self.done
    }
}
