//! What a call does with pointers: its arguments move to the callee, and its result moves back.

use super::step::Stepper;
use super::value::{Node, State, Value};
use crate::binary::code::image::never_returns;
use crate::binary::code::machine::Machine;
use crate::binary::code::results::Target;
use crate::binary::functions::ObjectFunctionId;
use crate::binary::variables::TypeId;

/// The most words above the stack pointer that are taken for arguments.
const MOST_STACK_ARGUMENTS: usize = 16;

impl Stepper<'_, '_> {
    fn machine(&self) -> &'static Machine {
        self.context.image.machine
    }

    /// Passes the arguments, which start `pushed` bytes above the stack pointer. `None` if the callee never returns.
    pub fn call(&mut self, target: Value, pushed: i64, state: &mut State) -> Option<()> {
        let context = self.context;
        let callee = target
            .number()
            .and_then(|pointer| context.function(pointer));
        self.note_used(target);
        self.note_call(target, callee.is_some());
        let mut result = Value::Unknown;
        if let Some(Target::Function(callee)) = callee {
            self.pass_arguments(callee, target, pushed, state);
            result = Value::held(Node::Result(callee));
            let types = &context.variables.types;
            let described = context.described(callee);
            if let Some(of_type) = described.and_then(|function| types.result(function.of_type)) {
                result = self.typed(result, types.pointee(of_type));
            }
        } else {
            self.lose_arguments(target, state);
        }
        let kept = self.machine().kept_by_calls();
        for register in self.machine().all_registers().without(kept).iter() {
            state.set(register, Value::Unknown);
        }
        state.set(context.result, result);
        match callee {
            Some(Target::Function(id)) if context.image.extents[id].never_returns => None,
            Some(Target::Symbol(name)) if never_returns(name) => None,
            _ => Some(()),
        }
    }

    fn note_call(&mut self, target: Value, is_known: bool) {
        let site = self.site;
        if let Some(of_type) = target.function_type() {
            self.facts.call_types.push((site, of_type));
        }
        // Data that is called has a wrong type.
        let is_followed = matches!(target, Value::Held { .. } | Value::Number(_)) || is_known;
        let source = if is_followed { target } else { Value::Unknown };
        self.note_move(source, Node::Call(site));
    }

    /// How many words of arguments a function may take. The other registers hold only what was left in them.
    fn argument_words(&self, of_type: Option<TypeId>) -> usize {
        let types = &self.context.variables.types;
        let words = of_type.and_then(|id| types.argument_words(id));
        words.unwrap_or(self.machine().arguments.len() + MOST_STACK_ARGUMENTS)
    }

    fn pass_arguments(
        &mut self,
        callee: ObjectFunctionId,
        target: Value,
        pushed: i64,
        state: &State,
    ) {
        // A clone may take the members of a struct in place of the pointer to it.
        let is_clone = self.context.image.layout.functions[callee].names[0].contains('.');
        let described = self.context.described(callee).filter(|_| !is_clone);
        let words = self.argument_words(described.map(|function| function.of_type));
        for &register in self.machine().arguments.iter().take(words) {
            // A long call may go through a register that could also pass an argument.
            if !state.get(register).is_copy_of(target) {
                let parameter = Node::Parameter(callee, register);
                self.note_move(state.get(register), parameter);
            }
        }
        let Some(top) = self.stack_pointer(state) else {
            return;
        };
        // Not every register that can pass something is used before the stack is.
        let on_stack = words.min(MOST_STACK_ARGUMENTS);
        let start = top.saturating_add(pushed);
        let end = start.saturating_add(on_stack as i64 * i64::from(self.machine().word));
        for (offset, &value) in state.slots.range(start..end) {
            let parameter = Node::StackParameter(callee, offset - start);
            self.note_move(value, parameter);
        }
    }

    fn lose_arguments(&mut self, target: Value, state: &State) {
        let words = self.argument_words(target.function_type());
        for &register in self.machine().arguments.iter().take(words) {
            if !state.get(register).is_copy_of(target) {
                self.note_move(state.get(register), Node::Unknown);
            }
        }
    }
}
