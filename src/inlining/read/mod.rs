pub mod coreclr_replay;
pub mod coreclr_text;
pub mod coreclr_xml;
pub mod gcc;
mod llvm_message;
pub mod llvm_replay;
pub mod llvm_text;
pub mod llvm_yaml;

use super::grow::Grower;
use super::model::{Producer, Unit};

/// A log or a concatenated file holds many translation units, whose trees must not mix.
struct Units {
    path: String,
    done: Vec<Unit>,
    open: Grower,
}

impl Units {
    fn new(path: &str, producer: Producer) -> Self {
        Units {
            path: path.into(),
            done: Vec::new(),
            open: Grower::new(path, producer),
        }
    }

    fn end_unit(&mut self) {
        if !self.open.unit.decisions.is_empty() {
            let next = Grower::new(&self.path, self.open.unit.producer);
            self.done
                .push(std::mem::replace(&mut self.open, next).finish());
        }
    }

    /// In a build log, the command that compiles the next file.
    fn end_unit_at(&mut self, line: &str) {
        if [" -c ", "] Building ", "   Compiling "]
            .iter()
            .any(|marker| line.contains(marker))
            && !line.contains(" | ")
        {
            self.end_unit();
        }
    }

    fn finish(mut self) -> Vec<Unit> {
        self.end_unit();
        for (unit, number) in self.done.iter_mut().zip(1..).skip(1) {
            unit.path = format!("{}#{number}", self.path).into();
        }
        self.done
    }
}
