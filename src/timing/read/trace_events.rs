//! The events of a time trace, one at a time.
//!
//! Builds write gigabytes of these, all in one compact layout. That layout is scanned directly; any event that departs
//! from it goes to serde_json.

use std::borrow::Cow;

use serde::Deserialize;

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default)]
pub struct Event<'a> {
    pub pid: i64,
    pub tid: i64,
    #[serde(borrow)]
    pub ph: Cow<'a, str>,
    /// In microseconds.
    pub ts: Option<f64>,
    pub dur: Option<f64>,
    #[serde(borrow)]
    pub name: Cow<'a, str>,
    #[serde(borrow)]
    pub args: Arguments<'a>,
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default)]
pub struct Arguments<'a> {
    #[serde(borrow)]
    pub detail: Cow<'a, str>,
    #[serde(borrow)]
    pub name: Cow<'a, str>,
    pub count: Option<u64>,
}

pub enum Break {
    CutOff,
    Damaged(String),
}

/// The text after the `[` of a list of events, or what is left of it.
pub struct Events<'a>(pub &'a str);

impl<'a> Events<'a> {
    /// `None` at the closing bracket.
    pub fn next_event(&mut self) -> Result<Option<Event<'a>>, Break> {
        self.0 = self.0.trim_ascii_start();
        if self.eat("]") {
            return Ok(None);
        }
        self.eat(",");
        let mut ahead = Events(self.0);
        if let Some(event) = ahead.compact() {
            self.0 = ahead.0;
            return Ok(Some(event));
        }
        let mut stream = serde_json::Deserializer::from_str(self.0).into_iter();
        match stream.next() {
            Some(Err(error)) if !error.is_eof() => Err(Break::Damaged(
                error
                    .to_string()
                    .split(" at line ")
                    .next()
                    .unwrap_or_default()
                    .into(),
            )),
            Some(Ok(event)) => {
                self.0 = &self.0[stream.byte_offset()..];
                Ok(Some(event))
            }
            _ => Err(Break::CutOff),
        }
    }

    #[inline(always)]
    fn eat(&mut self, text: &str) -> bool {
        self.0
            .strip_prefix(text)
            .map(|rest| self.0 = rest)
            .is_some()
    }

    #[inline(always)]
    fn integer(&mut self) -> Option<i64> {
        let (mut value, mut length) = (0, 0);
        while let Some(digit) = self
            .0
            .as_bytes()
            .get(length)
            .filter(|byte| byte.is_ascii_digit() && length < 18)
        {
            (value, length) = (value * 10 + i64::from(digit - b'0'), length + 1);
        }
        self.0 = &self.0[length..];
        (length > 0).then_some(value)
    }

    /// Takes the text after the opening quote.
    #[inline(always)]
    fn plain_string(&mut self) -> Option<Cow<'a, str>> {
        let (text, rest) = self
            .0
            .split_at(memchr::memchr2(b'"', b'\\', self.0.as_bytes())?);
        self.0 = rest.strip_prefix('"')?;
        Some(text.into())
    }

    fn compact(&mut self) -> Option<Event<'a>> {
        let mut event = Event::default();
        self.eat("{\"pid\":").then_some(())?;
        event.pid = self.integer()?;
        self.eat(",\"tid\":").then_some(())?;
        event.tid = self.integer()?;
        loop {
            if self.eat(",\"ts\":") {
                event.ts = Some(self.integer()? as f64);
            } else if self.eat(",\"ph\":\"X\"") {
                event.ph = "X".into();
            } else if self.eat(",\"dur\":") {
                event.dur = Some(self.integer()? as f64);
            } else if self.eat(",\"name\":\"") {
                event.name = self.plain_string()?;
            } else if self.eat(",\"args\":{\"detail\":\"") {
                event.args.detail = self.plain_string()?;
                return self.eat("}}").then_some(event);
            } else if self.eat(",\"ph\":\"") {
                event.ph = self.plain_string()?;
            } else if !self.eat(",\"cat\":\"Source\"") && !self.eat(",\"id\":0") {
                return self.eat("}").then_some(event);
            }
        }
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
                Events(text).next_event().ok().flatten(),
                Some(serde_json::from_str(text).unwrap())
            );
            assert!(matches!(
                Events(&text[..text.len() - 1]).next_event(),
                Err(Break::CutOff)
            ));
        }
    }
}
