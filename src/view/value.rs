//! The contents of a cell, before they are formatted for people or for programs.

use std::borrow::Cow;
use std::cmp::Ordering;

use crate::symbols::{Name, Position};

/// What a piece of text means. The theme picks its colour; the text must say the same without one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tone {
    #[default]
    Plain,
    Strong,
    Faint,
    Good,
    Warning,
    Bad,
    Cold,
    Hot,
    /// A bar of a plain amount.
    Amount,
}

impl Tone {
    /// The sign in front of a sentence in this tone, or nothing.
    pub fn mark(self) -> &'static str {
        match self {
            Tone::Bad => "✗",
            Tone::Warning => "!",
            Tone::Good => "✓",
            _ => "",
        }
    }
}

/// One cell.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Not zero: the inputs do not say.
    Unknown,
    /// The column does not apply to this row.
    Blank,
    Flag(bool),
    Int(i128),
    Real(f64),
    /// A 64-bit hash. JSON numbers cannot hold one, so it is written as a string.
    Id(u64),
    Text(Cow<'static, str>, Tone),
    /// A code for programs, and the words for people.
    Code(&'static str, &'static str, Tone),
    Name(Name),
    Position(Position),
    List(Vec<Value>),
    Record(Vec<(&'static str, Value)>),
    /// A difference, shown with its sign.
    Delta(Box<Value>),
    /// The baseline's value and the present one. It sorts as the present one.
    Change(Box<[Value; 2]>),
}

impl Value {
    pub fn toned(text: impl Into<Cow<'static, str>>, tone: Tone) -> Self {
        Value::Text(text.into(), tone)
    }

    pub fn text(text: &str) -> Self {
        text.to_owned().into()
    }

    pub fn ids(ids: &[u64]) -> Self {
        Value::List(ids.iter().copied().map(Value::Id).collect())
    }

    /// `part` as a percentage of `whole`.
    pub fn share(part: u64, whole: u64) -> Self {
        if whole == 0 {
            Value::Unknown
        } else {
            Value::Real(part as f64 * 100.0 / whole as f64)
        }
    }

    /// The cell as a number, if it is one. Of a change, that is the present value.
    pub fn number(&self) -> Option<f64> {
        match self {
            Value::Int(number) => Some(*number as f64),
            Value::Real(number) => Some(*number),
            Value::Delta(delta) => delta.number(),
            Value::Change(change) => present(change).number(),
            _ => None,
        }
    }

    /// Ascending order within one column.
    pub fn compare(&self, other: &Value) -> Ordering {
        match (self, other) {
            (Value::Int(a), Value::Int(b)) => a.cmp(b),
            (Value::Id(a), Value::Id(b)) => a.cmp(b),
            (Value::Flag(a), Value::Flag(b)) => a.cmp(b),
            (Value::Position(a), Value::Position(b)) => a.cmp(b),
            (Value::List(a), Value::List(b)) => a.len().cmp(&b.len()),
            _ => self.compare_numbers_or_words(other),
        }
    }

    /// The order of values of any kinds. Those without a number come first.
    fn compare_numbers_or_words(&self, other: &Value) -> Ordering {
        match (self.number(), other.number()) {
            (Some(a), Some(b)) => a.total_cmp(&b),
            (Some(_), None) => Ordering::Greater,
            (None, Some(_)) => Ordering::Less,
            (None, None) => self.words().cmp(other.words()),
        }
    }

    /// The text of a name or a text cell, else nothing.
    pub fn words(&self) -> &str {
        match self {
            Value::Text(text, _) => text,
            Value::Code(_, words, _) => words,
            Value::Name(name) => name.readable(),
            Value::Change(change) => present(change).words(),
            _ => "",
        }
    }

    pub fn tone(&self) -> Tone {
        match self {
            Value::Text(_, tone) | Value::Code(.., tone) => *tone,
            Value::Unknown | Value::Position(_) => Tone::Faint,
            Value::Delta(delta) if delta.number() > Some(0.0) => Tone::Hot,
            Value::Delta(_) => Tone::Cold,
            Value::Change(change) => present(change).tone(),
            _ => Tone::Plain,
        }
    }
}

/// The present value of a [`Value::Change`].
fn present([_baseline, present]: &[Value; 2]) -> &Value {
    present
}

/// Implements `From` for each type, with the function that converts it.
macro_rules! value_from {
    ($($source:ty => $convert:expr),* $(,)?) => {
        $(impl From<$source> for Value {
            fn from(source: $source) -> Self {
                $convert(source)
            }
        })*
    };
}

value_from! {
    bool => Value::Flag,
    u32 => |number: u32| Value::Int(number.into()),
    u64 => |number: u64| Value::Int(number.into()),
    i64 => |number: i64| Value::Int(number.into()),
    usize => |number: usize| Value::Int(number as i128),
    &'static str => |text: &'static str| Value::toned(text, Tone::Plain),
    String => |text: String| Value::toned(text, Tone::Plain),
    Name => Value::Name,
    Position => Value::Position,
}

impl From<f64> for Value {
    /// JSON has no infinity and no NaN, so they are unknown.
    fn from(number: f64) -> Self {
        if number.is_finite() {
            Value::Real(number)
        } else {
            Value::Unknown
        }
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Value::Unknown, Into::into)
    }
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Value::List(items.into_iter().map(Into::into).collect())
    }
}
