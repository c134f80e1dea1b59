//! The values in a YAML remark: positions, numbers, and scalars with or without quotes.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::input::{self, scan};
use crate::symbols::Position;

/// The file names met so far. Each remark names up to three files, of the same few, so each is stored once.
#[derive(Default)]
pub struct FileNames(FxHashSet<Arc<str>>);

impl FileNames {
    fn intern(&mut self, name: &str) -> Arc<str> {
        if let Some(known) = self.0.get(name) {
            return known.clone();
        }
        let name = Arc::<str>::from(name);
        self.0.insert(name.clone());
        name
    }
}

/// Takes `{ File: a.c, Line: 6, Column: 40 }` off the start of `rest`.
pub fn take_position(rest: &mut &str, files: &mut FileNames) -> Option<Position> {
    let inside = rest.strip_prefix('{')?.trim_ascii_start();
    *rest = inside.strip_prefix("File:")?.trim_ascii_start();
    let file = take_scalar(rest, b',')?;
    let line = take_number(rest, "Line:")?;
    let column = take_number(rest, "Column:")?;
    *rest = rest.trim_ascii_start().strip_prefix('}')?;
    Some(Position {
        file: files.intern(&file),
        line,
        column,
    })
}

/// Takes a comma, `key` and its number off the start of `rest`.
fn take_number(rest: &mut &str, key: &str) -> Option<u32> {
    let field = rest.trim_ascii_start().strip_prefix(',')?;
    let value = field.trim_ascii_start().strip_prefix(key)?;
    let (number, after) = scan::number(value.trim_ascii_start())?;
    *rest = after;
    Some(number)
}

/// Takes a YAML scalar off the start of `rest`. One without quotes ends before the byte `end`.
pub fn take_scalar<'a>(rest: &mut &'a str, end: u8) -> Option<Cow<'a, str>> {
    match rest.as_bytes().first() {
        Some(b'\'') => take_single_quoted(rest),
        Some(b'"') => take_double_quoted(rest),
        _ => {
            let (value, after) = rest.split_at(memchr::memchr(end, rest.as_bytes())?);
            *rest = after;
            Some(value.trim_ascii_end().into())
        }
    }
}

/// Within single quotes, a doubled quote stands for one.
fn take_single_quoted<'a>(rest: &mut &'a str) -> Option<Cow<'a, str>> {
    let bytes = rest.as_bytes();
    let mut end = 1;
    let mut has_doubled_quote = false;
    loop {
        if *bytes.get(end)? != b'\'' {
            end += 1;
        } else if bytes.get(end + 1) == Some(&b'\'') {
            has_doubled_quote = true;
            end += 2;
        } else {
            break;
        }
    }
    let inside = &rest[1..end];
    *rest = &rest[end + 1..];
    if !has_doubled_quote {
        return Some(inside.into());
    }
    Some(undouble_quotes(inside))
}

/// The inliner quotes each name, so its remarks are full of pieces such as `' inlined into '`. Where the quotes are
/// only at the ends, the result is a slice and needs no copy.
fn undouble_quotes(inside: &str) -> Cow<'_, str> {
    if inside == "''" {
        return "'".into();
    }
    let (start, middle) = match inside.strip_prefix("''") {
        Some(middle) => (1, middle),
        None => (0, inside),
    };
    let (end, middle) = match middle.strip_suffix("''") {
        Some(middle) => (inside.len() - 1, middle),
        None => (inside.len(), middle),
    };
    if middle.contains('\'') {
        return inside.replace("''", "'").into();
    }
    inside[start..end].into()
}

/// Within double quotes, a backslash starts an escape.
fn take_double_quoted<'a>(rest: &mut &'a str) -> Option<Cow<'a, str>> {
    let bytes = rest.as_bytes();
    let mut end = 1;
    while *bytes.get(end)? != b'"' {
        end += if bytes[end] == b'\\' { 2 } else { 1 };
    }
    let (quoted, after) = rest.split_at(end + 1);
    *rest = after;
    // `asm-printer` writes this for every opcode of every block, and the parser would take a tenth of the time.
    if quoted == r#""\n""# {
        return Some("\n".into());
    }
    if quoted.contains('\\') {
        return input::yaml::parse::<String>(quoted).ok().map(Into::into);
    }
    Some(quoted[1..end].into())
}
