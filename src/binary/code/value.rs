//! What the analysis can know of the value in a register or a stack slot.
//!
//! `arithmetic.rs` computes with such values, and `join.rs` merges them where paths meet.

use super::image::Image;
use super::limits::LowBytes;
use super::ops::Register;
use super::tables::{self, Series, Table};
use crate::id::{IdVec, define_id};

/// What an offset in the frame counts from. Only places of one base compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StackBase(u32);

impl StackBase {
    /// The stack pointer of the caller, before the call.
    pub const CALLER: StackBase = StackBase(0);

    /// The base that holds from an instruction after which the true offset is unknown.
    pub fn after(address: u64) -> Self {
        StackBase((address as u32) << 1 | 1)
    }
}

/// A pointer into the frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StackPlace {
    /// From the caller's stack pointer. After a realignment it is the lowest that is possible.
    pub offset: i32,
    pub base: StackBase,
}

impl StackPlace {
    /// Where the stack pointer is before the call, and must be after it.
    pub const CALLER: StackPlace = StackPlace {
        offset: 0,
        base: StackBase::CALLER,
    };
    /// A place that equals no other.
    pub const NOWHERE: StackPlace = StackPlace {
        offset: 0,
        base: StackBase(2),
    };

    pub fn moved(self, bytes: i32) -> Self {
        StackPlace {
            offset: self.offset + bytes,
            ..self
        }
    }
}

define_id! {
    /// A [`Choice`] of one function.
    pub ChoiceId
}

/// A value that is one of several.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Choice {
    Table(Table),
    /// Pointers to code, or null.
    List(Vec<u64>),
}

/// What is known of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Unknown,
    Constant(u64),
    Series(Series),
    Low(LowBytes),
    Choice(ChoiceId),
    ReturnAddress,
    /// What the register held when the function was entered.
    Entry(Register),
    /// The word at an offset from what the register held when the function was entered.
    Member(Register, i32),
    Stack(StackPlace),
    /// A pointer into the frame, shifted right. Shifting it back aligns it.
    ShiftedStack {
        offset: i32,
        bits: u8,
    },
    /// A pointer into the frame, at this offset or above.
    StackFrom(i32),
    /// It may point anywhere into the frame.
    MaybeStack,
}

impl Value {
    pub fn may_be_stack(self) -> bool {
        matches!(
            self,
            Value::Stack(_) | Value::ShiftedStack { .. } | Value::StackFrom(_) | Value::MaybeStack
        )
    }

    /// Whether nothing is known of it as a number.
    pub fn is_opaque(self) -> bool {
        matches!(self, Value::Unknown | Value::Entry(_) | Value::Member(..))
    }

    /// The lowest offset that a pointer into the frame may have.
    pub fn lowest_offset(self) -> Option<i32> {
        match self {
            Value::Stack(StackPlace { offset, .. }) | Value::StackFrom(offset) => Some(offset),
            _ => None,
        }
    }

    pub fn series(self) -> Option<Series> {
        match self {
            Value::Constant(first) => Some(Series {
                first,
                stride: 0,
                last: 0,
                is_scattered: false,
            }),
            Value::Series(series) => Some(series),
            _ => None,
        }
    }

    /// The largest number that it may be, if that is known.
    pub fn largest(self) -> Option<u64> {
        self.series()?.largest()
    }
}

pub fn gcd(mut left: u64, mut right: u64) -> u64 {
    while right != 0 {
        (left, right) = (right, left % right);
    }
    left
}

/// What the values of one function refer to.
pub struct Values<'i> {
    pub image: &'i Image<'i, 'i>,
    pub choices: IdVec<ChoiceId, Choice>,
    /// The return addresses of the calls whose code is followed, in order.
    links: Vec<u64>,
}

impl<'i> Values<'i> {
    pub fn new(image: &'i Image<'i, 'i>) -> Self {
        Values {
            image,
            choices: IdVec::default(),
            links: Vec::new(),
        }
    }

    /// Equal choices become equal values.
    pub fn choice(&mut self, choice: Choice) -> Value {
        let known = self.choices.entries().rfind(|(_, known)| **known == choice);
        match known {
            Some((id, _)) => Value::Choice(id),
            None => Value::Choice(self.choices.push(choice)),
        }
    }

    pub fn table(&self, value: Value) -> Option<Table> {
        let Value::Choice(id) = value else {
            return None;
        };
        match self.choices[id] {
            Choice::Table(table) => Some(table),
            Choice::List(_) => None,
        }
    }

    /// The pointers to code that a choice is among.
    pub fn pointers(&self, id: ChoiceId) -> Option<Vec<u64>> {
        match &self.choices[id] {
            Choice::List(list) => Some(list.clone()),
            Choice::Table(table) => tables::functions(self.image, table),
        }
    }

    pub fn add_link(&mut self, pointer: u64) {
        if let Err(index) = self.links.binary_search(&pointer) {
            self.links.insert(index, pointer);
        }
    }

    /// Whether a pointer is the return address of a call whose code is followed.
    pub fn is_link(&self, pointer: u64) -> bool {
        self.links.binary_search(&pointer).is_ok()
    }
}
