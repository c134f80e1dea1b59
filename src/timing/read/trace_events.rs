//! The events of a time trace, one at a time.
//!
//! Builds write gigabytes of these, all in one compact layout. That layout is scanned directly; any event that departs
//! from it goes to serde_json.

use std::borrow::Cow;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// The most digits that always fit an `i64`. Longer numbers go to serde_json.
const MOST_DIGITS: usize = 18;

/// An event in Chrome's trace event format.
#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, expecting = "struct Event")]
pub struct TraceEvent<'a> {
    #[serde(deserialize_with = "id")]
    pub pid: i64,
    #[serde(deserialize_with = "id")]
    pub tid: i64,
    /// A letter for the kind of event.
    #[serde(borrow, rename = "ph")]
    pub phase: Cow<'a, str>,
    /// In microseconds.
    #[serde(rename = "ts", deserialize_with = "time")]
    pub timestamp: Option<f64>,
    /// In microseconds.
    #[serde(rename = "dur", deserialize_with = "time")]
    pub duration: Option<f64>,
    #[serde(borrow)]
    pub name: Cow<'a, str>,
    #[serde(borrow)]
    pub args: EventArguments<'a>,
}

/// Reads the id of a process or a thread. Some tools give a name, which only has to differ from the others.
fn id<'de, D: Deserializer<'de>>(deserializer: D) -> Result<i64, D::Error> {
    let value = Value::deserialize(deserializer)?;
    let hash = || FxBuildHasher.hash_one(value.to_string()).cast_signed();
    Ok(value.as_i64().unwrap_or_else(hash))
}

/// Reads a time, which some tools put in quotes.
fn time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    Ok(match Value::deserialize(deserializer)? {
        Value::String(text) => text.parse().ok(),
        value => value.as_f64(),
    })
}

/// The `args` of an event.
#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, expecting = "struct Arguments")]
pub struct EventArguments<'a> {
    /// What a span worked on.
    #[serde(borrow)]
    pub detail: Cow<'a, str>,
    /// The name of the process, in the event that gives it.
    #[serde(borrow)]
    pub name: Cow<'a, str>,
    /// The number of spans, in a `Total` event.
    pub count: Option<u64>,
}

/// The reason why the next event cannot be read.
pub enum EventError {
    CutOff,
    /// It holds serde_json's reason.
    Damaged(String),
}

impl From<serde_json::Error> for EventError {
    fn from(error: serde_json::Error) -> Self {
        if error.is_eof() {
            return EventError::CutOff;
        }
        // The position that serde_json gives is within the event, and would mislead.
        let message = error.to_string();
        let reason = message.split(" at line ").next().unwrap_or_default();
        EventError::Damaged(reason.into())
    }
}

/// A position in a list of events.
pub struct EventScanner<'a> {
    rest: &'a str,
}

impl<'a> EventScanner<'a> {
    /// Starts with the text after the list's `[`.
    pub fn new(text: &'a str) -> Self {
        EventScanner { rest: text }
    }

    /// The text that has not been read.
    pub fn rest(&self) -> &'a str {
        self.rest
    }

    /// Reads the next event, or `None` at the list's closing bracket.
    pub fn next_event(&mut self) -> Result<Option<TraceEvent<'a>>, EventError> {
        self.rest = self.rest.trim_ascii_start();
        if self.eat("]") {
            return Ok(None);
        }
        self.eat(",");
        let mut ahead = EventScanner::new(self.rest);
        if let Some(event) = ahead.compact_event() {
            self.rest = ahead.rest;
            return Ok(Some(event));
        }
        // A tool that writes each event with a comma leaves one after the last.
        if let Some(rest) = self.rest.trim_ascii_start().strip_prefix(']') {
            self.rest = rest;
            return Ok(None);
        }
        let mut stream = serde_json::Deserializer::from_str(self.rest).into_iter();
        let Some(parsed) = stream.next() else {
            return Err(EventError::CutOff);
        };
        let event = parsed?;
        self.rest = &self.rest[stream.byte_offset()..];
        Ok(Some(event))
    }

    /// Reads an event in the layout that LLVM writes. After `None`, the position is of no use.
    fn compact_event(&mut self) -> Option<TraceEvent<'a>> {
        let mut event = TraceEvent::default();
        self.require("{\"pid\":")?;
        event.pid = self.integer()?;
        self.require(",\"tid\":")?;
        event.tid = self.integer()?;
        loop {
            if self.eat(",\"ts\":") {
                event.timestamp = Some(self.integer()? as f64);
            } else if self.eat(",\"ph\":\"X\"") {
                event.phase = "X".into();
            } else if self.eat(",\"dur\":") {
                event.duration = Some(self.integer()? as f64);
            } else if self.eat(",\"name\":\"") {
                event.name = self.plain_string()?;
            } else if self.eat(",\"args\":{\"detail\":\"") {
                event.args.detail = self.plain_string()?;
                self.require("}}")?;
                return Some(event);
            } else if self.eat(",\"ph\":\"") {
                event.phase = self.plain_string()?;
            } else if self.eat(",\"cat\":\"Source\"") || self.eat(",\"id\":0") {
                // The events of an include have these two, which say nothing.
            } else {
                self.require("}")?;
                return Some(event);
            }
        }
    }

    /// Passes over `text` if it comes next, and says whether it did.
    #[inline(always)]
    fn eat(&mut self, text: &str) -> bool {
        self.require(text).is_some()
    }

    /// Passes over `text`, which must come next.
    #[inline(always)]
    fn require(&mut self, text: &str) -> Option<()> {
        self.rest = self.rest.strip_prefix(text)?;
        Some(())
    }

    #[inline(always)]
    fn integer(&mut self) -> Option<i64> {
        let mut value = 0;
        let mut length = 0;
        while let Some(digit) = self.rest.as_bytes().get(length)
            && digit.is_ascii_digit()
            && length < MOST_DIGITS
        {
            value = value * 10 + i64::from(digit - b'0');
            length += 1;
        }
        self.rest = &self.rest[length..];
        (length > 0).then_some(value)
    }

    /// Reads a string that has no escapes, from just after its opening quote.
    #[inline(always)]
    fn plain_string(&mut self) -> Option<Cow<'a, str>> {
        let length = memchr::memchr2(b'"', b'\\', self.rest.as_bytes())?;
        let (text, rest) = self.rest.split_at(length);
        self.rest = rest.strip_prefix('"')?;
        Some(text.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scanner_reads_what_serde_json_reads() {
        for text in [
            r#"{"pid":1,"tid":2,"ts":3,"ph":"X","dur":4,"name":"A","args":{"detail":"é<int>"}}"#,
            r#"{"pid":1,"tid":2,"ph":"X","ts":3,"dur":4,"name":"A"}"#,
            r#"{"pid":1,"tid":2,"ts":3,"cat":"Source","ph":"b","id":0,"name":"Source","args":{"detail":"C:\\a \"b\""}}"#,
            r#"{"pid":1,"tid":2,"ts":3.5,"ph":"X","dur":1e3,"name":"A","args":{"detail":"a","line":3}}"#,
            r#"{"pid":1,"tid":2,"ph":"X","ts":0,"dur":12345678901234567890,"name":"Total A","args":{"count":2,"avg ms":0}}"#,
            r#"{ "name": "A", "pid": -1 }"#,
        ] {
            assert_eq!(
                EventScanner::new(text).next_event().ok().flatten(),
                Some(serde_json::from_str(text).unwrap())
            );
            assert!(matches!(
                EventScanner::new(&text[..text.len() - 1]).next_event(),
                Err(EventError::CutOff)
            ));
        }
    }
}
