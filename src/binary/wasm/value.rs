//! What the walk knows of an integer, and the arithmetic on that.
//!
//! A function that calls others writes its frame's address to the stack pointer, and only that write counts. A small leaf
//! just subtracts, and so does the code of one that wasm-opt has inlined. There a subtraction must be told from arithmetic on
//! a pointer into the frame, which is what a [`Role`] is for.

/// LLVM keeps the stack pointer aligned to this, so every allocation is a multiple of it.
pub const STACK_ALIGNMENT: i64 = 16;

/// A realignment counts its worst case from a word, since assembly may leave the stack pointer at one.
const LEAST_ALIGNMENT: i64 = 4;

/// A value on the operand stack, in a local or in the stack pointer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Unknown,
    Constant(i64),
    /// What the function was passed first. In arithmetic it is as unknown as anything else.
    FirstArgument,
    /// A [`Role::Bottom`] plus a computed amount. That is an element of an array, unless the amount is a negated size.
    Indexed,
    Address(Address),
}

/// An address on the shadow stack, by how far it is below the stack pointer at the function's start.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Address {
    pub least: i64,
    pub most: i64,
    /// It may be any distance below `most`.
    pub is_unbounded: bool,
    pub role: Role,
}

/// What an [`Address`] is to a frame that is not written to the stack pointer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// The stack pointer as it is now. All below it is new.
    Pointer,
    /// The lowest address of such a frame.
    Bottom,
    /// A pointer into a frame that is counted already.
    Plain,
}

/// The result of an operation, and whether it is the address of newly taken stack.
pub struct Computed {
    pub value: Value,
    pub is_allocation: bool,
}

impl Address {
    pub const AT_START: Address = Address {
        least: 0,
        most: 0,
        is_unbounded: false,
        role: Role::Plain,
    };

    fn is_at_edge(self) -> bool {
        matches!(self.role, Role::Pointer | Role::Bottom)
    }

    fn lowered(self, least: i64, most: i64, is_allocation: bool) -> Computed {
        let address = Address {
            least: self.least.saturating_add(least),
            most: self.most.saturating_add(most),
            is_unbounded: self.is_unbounded,
            role: if is_allocation {
                Role::Bottom
            } else {
                Role::Plain
            },
        };
        Computed {
            value: Value::Address(address),
            is_allocation,
        }
    }

    /// It, lowered by a computed amount.
    fn unbounded(self) -> Computed {
        let address = Address {
            is_unbounded: true,
            ..self
        };
        address.lowered(0, 0, self.is_at_edge())
    }

    fn minus(self, bytes: i64) -> Computed {
        match self.role {
            _ if bytes == 0 => Computed::plain(Value::Address(self)),
            Role::Pointer => self.lowered(bytes, bytes, bytes > 0),
            Role::Bottom => self.lowered(bytes, bytes, bytes > 0 && bytes % STACK_ALIGNMENT == 0),
            Role::Plain => self.lowered(bytes, bytes, false),
        }
    }
}

impl Computed {
    fn plain(value: Value) -> Self {
        Computed {
            value,
            is_allocation: false,
        }
    }
}

impl Value {
    pub fn in_role(self, role: Role) -> Value {
        match self {
            Value::Address(address) => Value::Address(Address { role, ..address }),
            other => other,
        }
    }

    pub fn sum(a: Value, b: Value) -> Computed {
        match (a, b) {
            (Value::Address(address), Value::Constant(bytes))
            | (Value::Constant(bytes), Value::Address(address)) => {
                address.minus(bytes.saturating_neg())
            }
            (Value::Address(address), Value::Unknown)
            | (Value::Unknown, Value::Address(address)) => match address.role {
                // Nothing of the function's lies above it, so this subtracts a negated size.
                Role::Pointer => address.unbounded(),
                Role::Bottom => Computed::plain(Value::Indexed),
                Role::Plain => Computed::plain(Value::Unknown),
            },
            _ => Computed::plain(Value::Unknown),
        }
    }

    pub fn difference(a: Value, b: Value) -> Computed {
        match (a, b) {
            (Value::Address(address), Value::Constant(bytes)) => address.minus(bytes),
            (Value::Address(address), Value::Unknown) => address.unbounded(),
            _ => Computed::plain(Value::Unknown),
        }
    }

    pub fn masked(a: Value, b: Value) -> Computed {
        match (a, b) {
            (Value::Address(address), Value::Constant(mask))
            | (Value::Constant(mask), Value::Address(address))
                if mask.unsigned_abs().is_power_of_two() && mask < 0 =>
            {
                let alignment = mask.saturating_neg();
                let known = if address.most % LEAST_ALIGNMENT == 0 {
                    LEAST_ALIGNMENT.min(alignment)
                } else {
                    1
                };
                // A smaller mask is a program's own test of a pointer.
                let is_allocation = address.is_at_edge() && alignment > STACK_ALIGNMENT;
                address.lowered(0, alignment - known, is_allocation)
            }
            _ => Computed::plain(Value::Unknown),
        }
    }

    /// What is known where either may arrive.
    pub fn joined(self, other: Value) -> Value {
        let (a, b) = match (self, other) {
            _ if self == other => return self,
            (Value::Address(a), Value::Address(b)) => (a, b),
            _ => return Value::Unknown,
        };
        let role = match (a.role, b.role) {
            _ if a.role == b.role => a.role,
            (Role::Plain, _) | (_, Role::Plain) => Role::Plain,
            _ => Role::Bottom,
        };
        Value::Address(Address {
            least: a.least.min(b.least),
            most: a.most.max(b.most),
            is_unbounded: a.is_unbounded || b.is_unbounded,
            role,
        })
    }

    /// As [`Value::joined`], at the head of a loop. An address that one round has moved, more rounds may move any distance.
    pub fn widened(self, other: Value) -> Value {
        match (self, self.joined(other)) {
            (Value::Address(old), Value::Address(new)) if new.least < old.least => Value::Unknown,
            (Value::Address(old), Value::Address(new)) if new.most > old.most => {
                Value::Address(Address {
                    most: old.most,
                    is_unbounded: true,
                    ..new
                })
            }
            (_, joined) => joined,
        }
    }
}
