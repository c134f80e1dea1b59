//! What readers make of single files, on its way to their subject.

use std::any::Any;

use crate::id::define_id;

define_id! {
    /// An input of the build: a file, or a section of one.
    pub SourceId
}

/// What one reader made of one input. Its type is the subject's own, and is hidden from the workspace.
pub struct Part(Box<dyn Any + Send>);

impl Part {
    pub fn new(value: impl Any + Send) -> Self {
        Part(Box::new(value))
    }

    /// The value if it is a `T`, or else the part itself.
    pub fn downcast<T: Any>(self) -> Result<T, Part> {
        match self.0.downcast() {
            Ok(value) => Ok(*value),
            Err(other) => Err(Part(other)),
        }
    }
}

/// Something that was read, with the input that it came from.
pub struct Sourced<T> {
    pub source: SourceId,
    /// The user named that input; it did not merely lie in a directory.
    pub is_named: bool,
    pub value: T,
}

/// All that one subject's readers made of a build, in the order of the files.
#[derive(Default)]
pub struct Parts(Vec<Sourced<Part>>);

impl Parts {
    pub fn push(&mut self, part: Sourced<Part>) {
        self.0.push(part);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes out the parts of type `T`.
    pub fn take<T: Any>(&mut self) -> Vec<T> {
        let taken = self.take_sourced();
        taken.into_iter().map(|part| part.value).collect()
    }

    /// Takes out the parts that are lists of `T`, as one list.
    pub fn take_flattened<T: Any>(&mut self) -> Vec<T> {
        let lists = self.take::<Vec<T>>();
        let mut all = Vec::with_capacity(lists.iter().map(Vec::len).sum());
        for list in lists {
            all.extend(list);
        }
        all
    }

    /// Takes out the parts of type `T`, each with its input.
    pub fn take_sourced<T: Any>(&mut self) -> Vec<Sourced<T>> {
        let mut taken = Vec::new();
        for part in std::mem::take(&mut self.0) {
            match part.value.downcast() {
                Ok(value) => taken.push(Sourced {
                    source: part.source,
                    is_named: part.is_named,
                    value,
                }),
                Err(value) => self.0.push(Sourced { value, ..part }),
            }
        }
        taken
    }
}
