//! The whole numbers of a settings file.

use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, Unexpected, Visitor};

/// A whole number within limits. An error states them, where serde's own would name a type of Rust's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Whole<const LEAST: u32, const MOST: u32 = { u32::MAX }>(u32);

impl<const LEAST: u32, const MOST: u32> Whole<LEAST, MOST> {
    pub fn get(self) -> u32 {
        self.0
    }
}

impl<const LEAST: u32, const MOST: u32> Default for Whole<LEAST, MOST> {
    fn default() -> Self {
        Whole(LEAST)
    }
}

impl<'de, const LEAST: u32, const MOST: u32> Deserialize<'de> for Whole<LEAST, MOST> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_u32(Self::default())
    }
}

impl<const LEAST: u32, const MOST: u32> Visitor<'_> for Whole<LEAST, MOST> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match MOST {
            u32::MAX => write!(formatter, "a whole number, {LEAST} or more"),
            _ => write!(formatter, "a whole number from {LEAST} to {MOST}"),
        }
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Self, E> {
        match u32::try_from(number) {
            Ok(number) if (LEAST..=MOST).contains(&number) => Ok(Whole(number)),
            Ok(_) => Err(E::invalid_value(Unexpected::Unsigned(number), &self)),
            Err(_) => Err(E::custom(format!("{number} is more than {MOST}"))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::yaml;

    fn read<const LEAST: u32, const MOST: u32>(text: &str) -> Result<u32, String> {
        let number = yaml::parse::<Whole<LEAST, MOST>>(text);
        number.map(Whole::get).map_err(|fault| fault.note.message)
    }

    #[test]
    fn a_number_may_be_written_in_any_base_of_yaml() {
        assert_eq!(read::<1, 255>("1"), Ok(1));
        assert_eq!(read::<1, 255>("0xff"), Ok(255));
    }

    #[test]
    fn an_error_states_the_limits() {
        for text in ["0", "256", "-1", "2.5", "TIMES"] {
            let message = read::<1, 255>(text).unwrap_err();
            assert!(
                message.contains("a whole number from 1 to 255"),
                "{message}"
            );
        }
        let message = read::<1, { u32::MAX }>("0").unwrap_err();
        assert!(message.contains("a whole number, 1 or more"), "{message}");
        let message = read::<1, { u32::MAX }>("4294967296").unwrap_err();
        assert!(message.contains("is more than 4294967295"), "{message}");
    }
}
