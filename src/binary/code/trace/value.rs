//! What a trace knows of one value, and the arithmetic on it.

use crate::binary::code::machine::Machine;
use crate::binary::code::ops::{Condition, Operator, low_bytes, sign_extend};

/// How far a number can be relied on, the most first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trust {
    Constant,
    /// The path has just stored it where other code can write too. That is good for an argument, but decides no branch,
    /// since a loop may be waiting for an interrupt to change it.
    Stored,
    /// A variable has it when the program starts.
    Initial,
}

/// A value that is known as a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    pub value: u64,
    pub trust: Trust,
    /// The address in the file that it was loaded from.
    pub read_at: Option<u64>,
}

/// What is known of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Unknown,
    /// It depends on the arguments of the function that the trace started in, so a trace from a caller may know it.
    FromCaller,
    Number(Number),
    /// A pointer into the stack, by its offset from where the stack pointer was before the first function was called.
    Stack(i64),
    ReturnAddress,
}

impl Value {
    pub fn constant(value: u64) -> Self {
        Value::number(value, Trust::Constant)
    }

    pub fn number(value: u64, trust: Trust) -> Self {
        Value::Number(Number {
            value,
            trust,
            read_at: None,
        })
    }

    /// The number, if it is the same in every run that takes this path.
    pub fn as_constant(self) -> Option<u64> {
        match self {
            Value::Number(number) if number.trust == Trust::Constant => Some(number.value),
            _ => None,
        }
    }

    /// The same value, trusted no further than `trust`.
    pub fn doubted(self, trust: Trust) -> Self {
        match self {
            Value::Number(number) => Value::Number(Number {
                trust: number.trust.max(trust),
                ..number
            }),
            _ => self,
        }
    }

    /// What is left to say of a result that cannot be computed from two inputs.
    pub fn lost(self, other: Value) -> Self {
        if self == Value::FromCaller || other == Value::FromCaller {
            Value::FromCaller
        } else {
            Value::Unknown
        }
    }

    /// A value that covers both.
    pub fn join(self, other: Value) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Value::Number(left), Value::Number(right)) if left.value == right.value => {
                self.doubted(right.trust)
            }
            _ => self.lost(other),
        }
    }
}

/// The result of an operation, if it is known.
pub fn compute(machine: &Machine, operator: Operator, left: Value, right: Value) -> Option<Value> {
    let amount = right.as_constant();
    match (operator, left, right) {
        (Operator::Either, ..) => (left == right).then_some(left),
        (Operator::Add | Operator::Or | Operator::ShiftLeft, ..) if amount == Some(0) => Some(left),
        (Operator::ZeroExtend | Operator::SignExtend, ..)
            if amount >= Some(machine.word.into()) =>
        {
            Some(left)
        }
        (_, Value::Number(left), Value::Number(right)) => {
            let value = machine.wrap(operator.apply(left.value, right.value)?);
            Some(Value::number(value, left.trust.max(right.trust)))
        }
        (Operator::Subtract, Value::Stack(left), Value::Stack(right)) => {
            Some(Value::constant(machine.wrap((left - right) as u64)))
        }
        (_, Value::Stack(offset), _) => on_stack(operator, offset, machine.signed(amount?)),
        (Operator::Add, _, Value::Stack(offset)) => {
            on_stack(operator, offset, machine.signed(left.as_constant()?))
        }
        _ => None,
    }
}

fn on_stack(operator: Operator, offset: i64, amount: i64) -> Option<Value> {
    let offset = match operator {
        Operator::Add => offset.checked_add(amount)?,
        Operator::Subtract => offset.checked_sub(amount)?,
        // Any start of the stack will do for a realignment, since code reaches the rest of its frame by another register.
        Operator::And if amount < 0 => offset & amount,
        _ => return None,
    };
    i32::try_from(offset).ok()?;
    Some(Value::Stack(offset))
}

/// The inputs of the comparison that set the flags.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flags {
    pub left: Value,
    pub right: Value,
    pub bytes: u8,
    /// The flags tell only whether the inputs are equal.
    pub is_only_equality: bool,
}

impl Flags {
    pub fn of_zero_test(value: Value, bytes: u8) -> Self {
        Flags {
            left: value,
            right: Value::constant(0),
            bytes,
            is_only_equality: true,
        }
    }

    /// Whether a condition holds, if that is sure.
    pub fn decide(self, condition: Condition) -> Option<bool> {
        let is_equality = matches!(condition, Condition::Equal | Condition::NotEqual);
        if self.is_only_equality && !is_equality {
            return None;
        }
        let (unsigned, signed) = match (self.left, self.right) {
            (Value::Stack(left), Value::Stack(right)) => (left.cmp(&right), left.cmp(&right)),
            (Value::Stack(_), right) if is_equality && right.as_constant() == Some(0) => {
                return Some(condition == Condition::NotEqual);
            }
            (left, right) => {
                let (left, right) = (left.as_constant()?, right.as_constant()?);
                let bits = 8 * u32::from(self.bytes);
                (
                    low_bytes(left, self.bytes).cmp(&low_bytes(right, self.bytes)),
                    sign_extend(left, bits).cmp(&sign_extend(right, bits)),
                )
            }
        };
        Some(match condition {
            Condition::Equal => unsigned.is_eq(),
            Condition::NotEqual => unsigned.is_ne(),
            Condition::Below => unsigned.is_lt(),
            Condition::BelowOrEqual => unsigned.is_le(),
            Condition::Above => unsigned.is_gt(),
            Condition::AboveOrEqual => unsigned.is_ge(),
            Condition::Less => signed.is_lt(),
            Condition::LessOrEqual => signed.is_le(),
            Condition::Greater => signed.is_gt(),
            Condition::GreaterOrEqual => signed.is_ge(),
            Condition::Other => return None,
        })
    }
}
