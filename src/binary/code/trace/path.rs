//! What a trace knows at one point of one path, and what an operation does to that.

use super::cells::Cells;
use super::value::{Flags, Number, Trust, Value, compute};
use crate::binary::code::image::Image;
use crate::binary::code::machine::Machine;
use crate::binary::code::ops::{
    Access, Location, Op, Operand, Operator, REGISTERS, Register, Registers,
};
use crate::binary::code::results::Site;
use crate::binary::functions::ObjectFunctionId;

/// A stack pointer that is lost starts again this far below the top of its frame, where it meets no known cell.
const LOST_STACK: i64 = 1 << 20;
/// No machine passes more arguments in registers. AArch64 lists a ninth, for the address of a large result.
const MOST_IN_REGISTERS: usize = 8;
/// The most words on the stack that are taken for arguments of an unknown function.
const MOST_ON_STACK: i64 = 8;

/// A function that the path is in.
#[derive(Clone, PartialEq)]
pub struct Activation {
    pub function: ObjectFunctionId,
    /// Its latest call or jump.
    pub site: Site,
    /// `None` for the first function, and for one that was reached by a tail call.
    pub returns_to: Option<Location>,
    /// The stack pointer before it was called.
    pub top: i64,
    /// Other code may have a pointer to this offset, and so may write from there to `top`.
    pub escaped_from: i64,
    /// The caller's values of the registers that it must keep.
    pub kept: Vec<Value>,
    /// The return addresses of the helpers that it is in, whose code runs in its frame.
    pub helpers: Vec<Location>,
}

/// All that is known at one point of a path.
#[derive(Clone, PartialEq)]
pub struct Path {
    registers: [Value; REGISTERS],
    pub flags: Option<Flags>,
    stack: Cells,
    variables: Cells,
    /// The outermost is first, and there is always one.
    pub activations: Vec<Activation>,
}

impl Path {
    pub fn at_entry(image: &Image, function: ObjectFunctionId) -> Self {
        let machine = image.machine;
        let mut path = Path {
            registers: [Value::Unknown; REGISTERS],
            flags: None,
            stack: Cells::default(),
            variables: Cells::default(),
            activations: Vec::new(),
        };
        for &register in machine.arguments {
            path.set(register, Value::FromCaller);
        }
        if let (Some((register, _)), Some(value)) = (machine.global_pointer, image.global_pointer) {
            path.set(register, Value::constant(value));
        }
        path.set(machine.stack_pointer, Value::Stack(0));
        path.activate(machine, function, None);
        path.link(machine, machine.link, Value::ReturnAddress);
        path
    }

    pub fn get(&self, register: Register) -> Value {
        self.registers[usize::from(register.0)]
    }

    pub fn set(&mut self, register: Register, value: Value) {
        self.registers[usize::from(register.0)] = value;
    }

    pub fn read(&self, machine: &Machine, operand: Operand) -> Value {
        match operand {
            Operand::Register(register) => self.get(register),
            Operand::Constant(constant) => Value::constant(machine.wrap(constant)),
            Operand::Unknown => Value::Unknown,
        }
    }

    pub fn innermost(&self) -> &Activation {
        &self.activations[self.activations.len() - 1]
    }

    pub fn innermost_mut(&mut self) -> &mut Activation {
        let last = self.activations.len() - 1;
        &mut self.activations[last]
    }

    pub fn stack_pointer(&self, machine: &Machine) -> i64 {
        match self.get(machine.stack_pointer) {
            Value::Stack(offset) => offset,
            _ => self.innermost().top - LOST_STACK,
        }
    }

    /// An argument of a call, counted from 0. The stack pointer must be where it is before a call.
    pub fn argument(&mut self, image: &Image, index: u8) -> Value {
        let machine = image.machine;
        let in_registers = match machine.quirks.stack_arguments {
            [] => machine.arguments.len().min(MOST_IN_REGISTERS),
            _ => 0,
        };
        let Some(on_stack) = usize::from(index).checked_sub(in_registers) else {
            return self.get(machine.arguments[usize::from(index)]);
        };
        let offset = self.stack_pointer(machine) + on_stack as i64 * i64::from(machine.word);
        self.load(image, Value::Stack(offset), machine.word)
    }

    /// Puts a return address where a call does.
    pub fn link(&mut self, machine: &Machine, link: Option<Register>, address: Value) {
        match link {
            Some(register) => self.set(register, address),
            None => {
                let offset = self.stack_pointer(machine) - i64::from(machine.word);
                self.stack.write(offset, machine.word.into(), address);
                self.set(machine.stack_pointer, Value::Stack(offset));
            }
        }
    }

    /// Takes the return address from where a call put it.
    pub fn unlink(&mut self, machine: &Machine) -> Value {
        if let Some(link) = machine.link {
            return self.get(link);
        }
        let offset = self.stack_pointer(machine);
        let above = offset + i64::from(machine.word);
        self.set(machine.stack_pointer, Value::Stack(above));
        let address = self.stack.read(offset, machine.word);
        address.unwrap_or(Value::Unknown)
    }

    /// Enters a function. The caller's registers are set aside, so that it does not matter what becomes of their copies.
    pub fn activate(
        &mut self,
        machine: &Machine,
        function: ObjectFunctionId,
        returns_to: Option<Location>,
    ) {
        let top = self.stack_pointer(machine);
        let mut kept = Vec::new();
        for register in machine.callee_saved.iter() {
            kept.push(self.get(register));
            self.set(register, Value::Unknown);
        }
        self.activations.push(Activation {
            function,
            site: Site::start_of(function),
            returns_to,
            top,
            escaped_from: top,
            kept,
            helpers: Vec::new(),
        });
    }

    /// Returns from the innermost function, and gives where control goes on. `None` at the end of the trace.
    pub fn deactivate(&mut self, machine: &Machine) -> Option<Location> {
        while self.activations.len() > 1 {
            let left = self.activations.pop()?;
            for (register, value) in machine.callee_saved.iter().zip(left.kept) {
                self.set(register, value);
            }
            // A function that pops its arguments leaves the stack pointer above where it was.
            if !machine.quirks.callee_may_pop || self.stack_pointer(machine) < left.top {
                self.set(machine.stack_pointer, Value::Stack(left.top));
            }
            self.stack.free_below(left.top);
            if left.returns_to.is_some() {
                return left.returns_to;
            }
        }
        None
    }

    pub fn run(&mut self, image: &Image, op: &Op) {
        let machine = image.machine;
        let (to, value) = match *op {
            Op::Copy(to, from) => (to, self.read(machine, from)),
            Op::Compute(to, operator, left, right) => {
                let (left, right) = (self.read(machine, left), self.read(machine, right));
                (to, self.compute(machine, operator, left, right))
            }
            Op::Load(to, access) => {
                let address = self.address(machine, access);
                let bytes = u8::try_from(access.bytes).unwrap_or(0);
                (to, self.load(image, address, bytes))
            }
            Op::Store(access, value) => {
                let address = self.address(machine, access);
                return self.store(image, address, access.bytes, self.read(machine, value));
            }
            Op::Compare(left, right, bytes) => {
                self.flags = Some(Flags {
                    left: self.read(machine, left),
                    right: self.read(machine, right),
                    bytes,
                    is_only_equality: false,
                });
                return;
            }
            Op::ForgetFlags => {
                self.flags = None;
                return;
            }
            Op::Leak(value) => return self.let_escape(self.read(machine, value)),
        };
        self.set(to, value);
        if to == machine.stack_pointer {
            self.set(to, Value::Stack(self.stack_pointer(machine)));
        }
    }

    fn compute(
        &mut self,
        machine: &Machine,
        operator: Operator,
        left: Value,
        right: Value,
    ) -> Value {
        if let Some(value) = compute(machine, operator, left, right) {
            return value;
        }
        for input in [left, right] {
            // An index may be added to the frame pointer before the array's offset is subtracted.
            if let Value::Stack(offset) = input
                && let Some(owner) = self.owner(offset)
            {
                owner.escaped_from = i64::MIN;
            }
        }
        left.lost(right)
    }

    pub fn offset(&mut self, machine: &Machine, pointer: Value, offset: u64) -> Value {
        let offset = Value::constant(machine.wrap(offset));
        self.compute(machine, Operator::Add, pointer, offset)
    }

    fn address(&mut self, machine: &Machine, access: Access) -> Value {
        let base = self.read(machine, access.base);
        self.offset(machine, base, access.offset as u64)
    }

    pub fn load(&self, image: &Image, address: Value, bytes: u8) -> Value {
        if bytes == 0 || bytes > image.machine.word {
            return Value::Unknown;
        }
        match address {
            Value::Stack(offset) => match self.stack.read(offset, bytes) {
                Some(value) if self.has_escaped(offset) => value.doubted(Trust::Stored),
                Some(value) => value,
                None if offset >= 0 => Value::FromCaller,
                None => Value::Unknown,
            },
            Value::Number(address) => self
                .load_from_file(image, address.value, bytes)
                .doubted(address.trust),
            _ => address.lost(Value::Unknown),
        }
    }

    fn load_from_file(&self, image: &Image, address: u64, bytes: u8) -> Value {
        let (value, trust) = if let Some(constant) = image.constant(address, bytes) {
            (constant, Trust::Constant)
        } else if let Some(stored) = self.variables.read(address as i64, bytes) {
            return stored.doubted(Trust::Stored);
        } else if let Some(initial) = image.initial(address, bytes) {
            (initial, Trust::Initial)
        } else {
            return Value::Unknown;
        };
        Value::Number(Number {
            value,
            trust,
            read_at: Some(address),
        })
    }

    pub fn store(&mut self, image: &Image, address: Value, bytes: u16, value: Value) {
        match address {
            Value::Stack(offset) => return self.stack.write(offset, bytes, value),
            Value::Number(address) if address.trust != Trust::Initial => {
                // What is written to a device need not be what is read from it.
                if image.object(address.value).is_some() {
                    self.variables.write(address.value as i64, bytes, value);
                }
            }
            _ => self.forget_shared_memory(),
        }
        self.let_escape(value);
    }

    /// The function in whose frame an offset lies.
    fn owner(&mut self, offset: i64) -> Option<&mut Activation> {
        let mut innermost_first = self.activations.iter_mut().rev();
        innermost_first.find(|activation| offset < activation.top)
    }

    fn has_escaped(&self, offset: i64) -> bool {
        let mut innermost_first = self.activations.iter().rev();
        let owner = innermost_first.find(|activation| offset < activation.top);
        owner.is_some_and(|owner| offset >= owner.escaped_from)
    }

    fn let_escape(&mut self, value: Value) {
        if let Value::Stack(offset) = value
            && let Some(owner) = self.owner(offset)
        {
            owner.escaped_from = owner.escaped_from.min(offset);
        }
    }

    /// Forgets all memory that other code can write.
    fn forget_shared_memory(&mut self) {
        self.variables.clear();
        loop {
            let mut pointers = Vec::new();
            let mut bottom = i64::MIN;
            for activation in self.activations.iter().rev() {
                let start = activation.escaped_from.max(bottom);
                if start < activation.top {
                    pointers.extend(self.stack.forget(start..activation.top));
                }
                bottom = activation.top;
            }
            if pointers.is_empty() {
                return;
            }
            for offset in pointers {
                self.let_escape(Value::Stack(offset));
            }
        }
    }

    /// Forgets what a function that is not followed may write, given the pointers that it may be passed.
    pub fn forget_memory_after_call(&mut self, machine: &Machine) {
        for &register in machine.arguments {
            self.let_escape(self.get(register));
        }
        let bottom = self.stack_pointer(machine);
        for index in 0..MOST_ON_STACK {
            let offset = bottom + index * i64::from(machine.word);
            match self.stack.read(offset, machine.word) {
                Some(value) => self.let_escape(value),
                None => break,
            }
        }
        self.forget_shared_memory();
    }

    /// Forgets the registers that a callee need not keep.
    pub fn forget_registers_after_call(&mut self, machine: &Machine, keeps: Registers) {
        let kept = machine.kept_by_calls().with(keeps);
        for register in machine.all_registers().without(kept).iter() {
            self.set(register, Value::Unknown);
        }
        self.flags = None;
        self.stack.free_below(self.stack_pointer(machine));
    }

    /// About how many instructions take as long as copying or joining it.
    pub fn weight(&self) -> u64 {
        (4 * self.activations.len() + self.stack.len() + self.variables.len()) as u64
    }

    /// A path that covers this one and another, which is at the same place in the same functions.
    pub fn joined(&self, machine: &Machine, other: &Path) -> Path {
        let mut joined = self.clone();
        let mut lost = Vec::new();
        let mut absorb = |ours: &mut [Value], theirs: &[Value]| {
            for (ours, &theirs) in ours.iter_mut().zip(theirs) {
                if *ours != theirs {
                    for value in [*ours, theirs] {
                        if let Value::Stack(offset) = value {
                            lost.push(offset);
                        }
                    }
                    *ours = ours.join(theirs);
                }
            }
        };
        let count = usize::from(machine.registers);
        absorb(&mut joined.registers[..count], &other.registers);
        for (ours, theirs) in joined.activations.iter_mut().zip(&other.activations) {
            absorb(&mut ours.kept, &theirs.kept);
            ours.escaped_from = ours.escaped_from.min(theirs.escaped_from);
        }
        joined.stack.absorb(&other.stack, &mut lost);
        joined.variables.absorb(&other.variables, &mut lost);
        if joined.flags != other.flags {
            joined.flags = None;
        }
        for offset in lost {
            joined.let_escape(Value::Stack(offset));
        }
        let stack_pointer = Value::Stack(joined.stack_pointer(machine));
        joined.set(machine.stack_pointer, stack_pointer);
        joined
    }
}
