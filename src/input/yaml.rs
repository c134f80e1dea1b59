//! The only use of serde_yaml, which is unmaintained and so is kept easy to replace.

use serde::de::DeserializeOwned;

use super::log::Fault;

/// Parses one YAML document.
///
/// Never hand it several: after a syntax error, serde_yaml's iterator over documents does not end.
pub fn parse<T: DeserializeOwned>(document: &str) -> Result<T, Fault> {
    serde_yaml::from_str(document).map_err(yaml_fault)
}

fn yaml_fault(error: serde_yaml::Error) -> Fault {
    let line = error.location().map_or(1, |location| location.line());
    // The position is cut from the message. The fault gives it once, and the caller may shift it there.
    let with_position = error.to_string();
    let message = with_position.split(" at line ").next().unwrap_or_default();
    Fault::line(line, message)
}
