//! Traces an argument back through a function's callers, to the constants that it can be.

use super::findings::{Argument, Passed};
use super::image::Image;
use super::open_calls::AllFindings;
use super::ops::{Register, Registers};
use super::taken::Taken;
use crate::binary::functions::ObjectFunctionId;
use crate::id::IdVec;

/// The most functions that an argument is traced through.
const MOST_TRACED: usize = 256;

/// What the calls of one function pass.
#[derive(Clone, Default)]
struct Callers<'f> {
    /// Each function that calls it, with what that passes to it.
    passing: Vec<(ObjectFunctionId, &'f [Argument])>,
    untraced: Registers,
}

/// A register at the entry of a function.
#[derive(Clone, Copy, PartialEq)]
struct Parameter {
    function: ObjectFunctionId,
    register: Register,
}

/// The arguments of all calls of a program.
pub struct Arguments<'f> {
    image: &'f Image<'f, 'f>,
    taken: &'f Taken,
    callers: IdVec<ObjectFunctionId, Callers<'f>>,
}

impl<'f> Arguments<'f> {
    pub fn new(image: &'f Image<'f, 'f>, all: &'f AllFindings, taken: &'f Taken) -> Self {
        let mut callers: IdVec<ObjectFunctionId, Callers> =
            vec![Callers::default(); all.len()].into();
        for (caller, findings) in all.entries() {
            for untraced in &findings.untraced {
                let known = &mut callers[untraced.callee].untraced;
                *known = known.with(untraced.registers);
            }
            for passed in findings
                .arguments
                .chunk_by(|left, right| left.callee == right.callee)
            {
                callers[passed[0].callee].passing.push((caller, passed));
            }
        }
        Arguments {
            image,
            taken,
            callers,
        }
    }

    /// What a function is passed in a register, if all its callers are known and pass constants.
    pub fn constants(&self, function: ObjectFunctionId, register: Register) -> Option<Vec<u64>> {
        let mut constants = Vec::new();
        let mut traced = vec![Parameter { function, register }];
        let mut next = 0;
        while let Some(&parameter) = traced.get(next) {
            next += 1;
            if next > MOST_TRACED || !self.is_traceable(parameter) {
                return None;
            }
            for &(function, arguments) in &self.callers[parameter.function].passing {
                for argument in arguments {
                    match argument.passed {
                        _ if argument.register != parameter.register => {}
                        Passed::Constant(constant) => constants.push(constant),
                        Passed::Forwarded(register) => {
                            let source = Parameter { function, register };
                            if !traced.contains(&source) {
                                traced.push(source);
                            }
                        }
                    }
                }
                if traced.len() > MOST_TRACED {
                    return None;
                }
            }
        }
        Some(constants)
    }

    /// The words at an offset of the read-only objects that a function is passed.
    pub fn members(
        &self,
        function: ObjectFunctionId,
        register: Register,
        offset: i32,
    ) -> Option<Vec<u64>> {
        let mut members = Vec::new();
        for object in self.constants(function, register)? {
            let address = object.wrapping_add_signed(offset.into());
            members.push(self.image.constant(address, self.image.machine.word)?);
        }
        Some(members)
    }

    fn is_traceable(&self, Parameter { function, register }: Parameter) -> bool {
        let image = self.image;
        let callers = &self.callers[function];
        let is_exported =
            image.layout.is_relocatable() && !image.layout.functions[function].is_local;
        let pointer = image.machine.pointer(image.extents[function].entry);
        image.machine.is_argument(register)
            && !callers.passing.is_empty()
            && !callers.untraced.contains(register)
            && !is_exported
            && !self.taken.has(pointer)
    }
}
