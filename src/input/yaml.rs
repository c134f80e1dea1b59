//! The one door to serde_yaml, which is unmaintained.

use serde::de::DeserializeOwned;

use super::Fault;

/// Parses one document. Never hand it several: after a syntax error serde_yaml's document iterator does not end.
pub fn parse<T: DeserializeOwned>(document: &str) -> Result<T, Fault> {
    serde_yaml::from_str(document).map_err(|error| {
        let message = error.to_string();
        // The position is given once, by the fault, and may be shifted by the caller.
        let message = message.split(" at line ").next().unwrap_or_default();
        Fault::line(
            error.location().map_or(1, |location| location.line()),
            message,
        )
    })
}
