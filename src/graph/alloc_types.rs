//! The temperatures of the contexts on a node or an edge.

use std::ops::BitOrAssign;

use crate::view::{Tone, Value};

/// A set drawn from not cold and cold. It is LLVM's `AllocTypes`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
pub enum AllocTypes {
    #[default]
    None,
    NotCold,
    Cold,
    Both,
}

impl AllocTypes {
    pub fn of(is_cold: bool) -> Self {
        if is_cold {
            AllocTypes::Cold
        } else {
            AllocTypes::NotCold
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            AllocTypes::None => "none",
            AllocTypes::NotCold => "notcold",
            AllocTypes::Cold => "cold",
            AllocTypes::Both => "mixed",
        }
    }

    pub fn is_single(self) -> bool {
        matches!(self, AllocTypes::NotCold | AllocTypes::Cold)
    }

    /// The hint that contexts of these types get if they stay together. It is LLVM's `allocTypeToUse`.
    pub fn hint(self) -> Self {
        match self {
            AllocTypes::Both => AllocTypes::NotCold,
            other => other,
        }
    }

    fn union(self, other: AllocTypes) -> Self {
        if self == AllocTypes::None {
            other
        } else if other == AllocTypes::None || other == self {
            self
        } else {
            AllocTypes::Both
        }
    }
}

impl BitOrAssign for AllocTypes {
    fn bitor_assign(&mut self, other: AllocTypes) {
        *self = self.union(other);
    }
}

impl FromIterator<AllocTypes> for AllocTypes {
    fn from_iter<I: IntoIterator<Item = AllocTypes>>(all: I) -> Self {
        let mut union = AllocTypes::None;
        for types in all {
            union |= types;
            if union == AllocTypes::Both {
                break;
            }
        }
        union
    }
}

impl From<AllocTypes> for Value {
    fn from(types: AllocTypes) -> Self {
        let tone = match types {
            AllocTypes::None => Tone::Faint,
            AllocTypes::NotCold => Tone::Plain,
            AllocTypes::Cold => Tone::Cold,
            AllocTypes::Both => Tone::Warning,
        };
        Value::toned(types.word(), tone)
    }
}
