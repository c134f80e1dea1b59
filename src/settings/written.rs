//! A settings file as it is written, with the keys that are repeated or unfilled.
//!
//! serde's own maps and structs would drop or refuse a repeated key, and know no lines.

use std::fmt;
use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned, Deserializer, IgnoredAny, MapAccess, Visitor};

use super::StatedBudget;
use super::kernels::Kernel;
use super::whole::Whole;
use crate::error::Error;
use crate::input::parse_size;

/// A number of bytes, which the file may write in any way that [`parse_size`] reads.
#[derive(Clone, Copy, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(try_from = "String")]
pub struct Size(pub u64);

impl TryFrom<String> for Size {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        parse_size(&text).map(Size)
    }
}

/// The value of a root. Only here does `null` state something, so it is told from a blank.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub enum Budget {
    Of(StatedBudget),
    Null,
    Unfilled,
}

impl TryFrom<String> for Budget {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        match text.as_str() {
            "" => Ok(Budget::Unfilled),
            "null" | "Null" | "NULL" | "~" => Ok(Budget::Null),
            _ => text.parse().map(Budget::Of),
        }
    }
}

/// The value of a root in version 1, where a budget is a size.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct BudgetOfVersion1(Budget);

impl TryFrom<String> for BudgetOfVersion1 {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        let budget = Budget::try_from(text.clone())?;
        if let Budget::Of(_) = budget {
            parse_size(&text)?;
        }
        Ok(BudgetOfVersion1(budget))
    }
}

/// A key of a map, and where it stands.
pub struct Key {
    pub text: String,
    /// Its address within the file's text. A key with escapes is a copy, and has none.
    address: Option<usize>,
}

impl Key {
    /// Where the key starts in `file`, the text that it was parsed from.
    pub fn offset_in(&self, file: &str) -> Option<usize> {
        let offset = self.address?.checked_sub(file.as_ptr().addr())?;
        (offset < file.len()).then_some(offset)
    }
}

/// A key, read as a `T` as well. That is done along with the key, so that an error has the key's line.
struct TypedKey<T> {
    key: Key,
    meaning: T,
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for TypedKey<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(KeyVisitor(PhantomData))
    }
}

/// The reader of a [`TypedKey`].
struct KeyVisitor<T>(PhantomData<T>);

impl<'de, T: DeserializeOwned> Visitor<'de> for KeyVisitor<T> {
    type Value = TypedKey<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a name")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(TypedKey {
            meaning: T::deserialize(StrDeserializer::<E>::new(text))?,
            key: Key {
                text: text.into(),
                address: None,
            },
        })
    }

    fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> Result<Self::Value, E> {
        let mut typed = self.visit_str::<E>(text)?;
        typed.key.address = Some(text.as_ptr().addr());
        Ok(typed)
    }
}

/// The value of an entry, whose form may depend on its key.
pub trait EntryValue: Sized {
    type Meaning: DeserializeOwned;

    fn read<'de, A: MapAccess<'de>>(key: Self::Meaning, map: &mut A) -> Result<Self, A::Error>;
}

/// All entries of a map, in the order of the file.
pub struct Entries<V>(pub Vec<(Key, V)>);

impl<'de, V: EntryValue> Deserialize<'de> for Entries<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Entries(Vec::new()))
    }
}

impl<'de, V: EntryValue> Visitor<'de> for Entries<V> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(TypedKey { key, meaning }) = map.next_key()? {
            self.0.push((key, V::read(meaning, &mut map)?));
        }
        Ok(self)
    }
}

/// What is stated of one function.
pub struct Stated<T>(pub T);

impl<T: DeserializeOwned> EntryValue for Stated<T> {
    type Meaning = IgnoredAny;

    fn read<'de, A: MapAccess<'de>>(_: IgnoredAny, map: &mut A) -> Result<Self, A::Error> {
        map.next_value().map(Stated)
    }
}

/// A priority level, with its handlers.
pub struct Level(pub i32, pub Vec<String>);

/// The key of a [`Level`].
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct LevelNumber(i32);

impl TryFrom<String> for LevelNumber {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let number = text.parse().map(LevelNumber);
        number.map_err(|_| "a level is a whole number, as in `5: [UART_IRQHandler]`")
    }
}

impl EntryValue for Level {
    type Meaning = LevelNumber;

    fn read<'de, A: MapAccess<'de>>(level: LevelNumber, map: &mut A) -> Result<Self, A::Error> {
        Ok(Level(level.0, map.next_value()?))
    }
}

/// A top-level value, if it is the version. That is the one key that every version of the file has.
pub struct StatedVersion(pub Option<Whole<0>>);

impl EntryValue for StatedVersion {
    type Meaning = String;

    fn read<'de, A: MapAccess<'de>>(key: String, map: &mut A) -> Result<Self, A::Error> {
        if key == "version" {
            return map.next_value().map(StatedVersion);
        }
        map.next_value::<IgnoredAny>()?;
        Ok(StatedVersion(None))
    }
}

/// The top-level keys.
#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "snake_case")]
pub enum SectionName {
    Version,
    Roots,
    IndirectCalls,
    Recursion,
    Sizes,
    NeverCalls,
    NeverCalled,
    InterruptOverhead,
    Overhead,
    Priorities,
    Creates,
    Kernels,
}

/// One of the top-level keys that version 1 has.
#[derive(Deserialize)]
#[serde(try_from = "SectionName")]
pub struct SectionNameOfVersion1(SectionName);

impl TryFrom<SectionName> for SectionNameOfVersion1 {
    type Error = &'static str;

    fn try_from(name: SectionName) -> Result<Self, Self::Error> {
        use SectionName::*;
        match name {
            Version | Roots | IndirectCalls | Recursion | Sizes | NeverCalls
            | InterruptOverhead => Ok(SectionNameOfVersion1(name)),
            _ => Err("this key is unknown in version 1; it needs `version: 2`"),
        }
    }
}

/// A map from functions to values that may be unfilled.
pub type ByFunction<T> = Entries<Stated<Option<T>>>;

/// A top-level value.
pub enum Section {
    Version,
    Roots(Entries<Stated<Budget>>),
    IndirectCalls(ByFunction<Vec<String>>),
    Recursion(ByFunction<Whole<1>>),
    Sizes(ByFunction<Size>),
    NeverCalls(ByFunction<Vec<String>>),
    NeverCalled(Vec<String>),
    InterruptOverhead(Size),
    Overhead(ByFunction<Size>),
    Priorities(Entries<Level>),
    Creates(ByFunction<Vec<String>>),
    Kernels(Vec<Kernel>),
    /// A map or a list with nothing in it.
    Empty,
    /// A number that is left out.
    Unfilled,
}

impl EntryValue for Section {
    type Meaning = SectionName;

    fn read<'de, A: MapAccess<'de>>(name: SectionName, map: &mut A) -> Result<Self, A::Error> {
        match name {
            SectionName::Version => number(map, |_: Whole<0>| Section::Version),
            SectionName::Roots => section(map, Section::Roots),
            SectionName::IndirectCalls => section(map, Section::IndirectCalls),
            SectionName::Recursion => section(map, Section::Recursion),
            SectionName::Sizes => section(map, Section::Sizes),
            SectionName::NeverCalls => section(map, Section::NeverCalls),
            SectionName::NeverCalled => section(map, Section::NeverCalled),
            SectionName::InterruptOverhead => number(map, Section::InterruptOverhead),
            SectionName::Overhead => section(map, Section::Overhead),
            SectionName::Priorities => section(map, Section::Priorities),
            SectionName::Creates => section(map, Section::Creates),
            SectionName::Kernels => section(map, Section::Kernels),
        }
    }
}

/// A top-level value of a file of version 1.
pub struct SectionOfVersion1(pub Section);

impl EntryValue for SectionOfVersion1 {
    type Meaning = SectionNameOfVersion1;

    fn read<'de, A: MapAccess<'de>>(name: Self::Meaning, map: &mut A) -> Result<Self, A::Error> {
        let section = match name.0 {
            SectionName::Roots => section(map, roots_of_version_1),
            name => Section::read(name, map),
        };
        section.map(SectionOfVersion1)
    }
}

fn roots_of_version_1(roots: Entries<Stated<BudgetOfVersion1>>) -> Section {
    let entries = roots.0.into_iter();
    let entries = entries.map(|(key, Stated(budget))| (key, Stated(budget.0)));
    Section::Roots(Entries(entries.collect()))
}

fn section<'de, A: MapAccess<'de>, T: DeserializeOwned>(
    map: &mut A,
    filled: fn(T) -> Section,
) -> Result<Section, A::Error> {
    let value: Option<T> = map.next_value()?;
    Ok(value.map_or(Section::Empty, filled))
}

fn number<'de, A: MapAccess<'de>, T: DeserializeOwned>(
    map: &mut A,
    filled: fn(T) -> Section,
) -> Result<Section, A::Error> {
    let value: Option<T> = map.next_value()?;
    Ok(value.map_or(Section::Unfilled, filled))
}
