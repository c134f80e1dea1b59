//! Optimization remarks, as YAML from `-fsave-optimization-record` and as text from clang, opt, llc and rustc.
//!
//! ```text
//! --- !Passed                                  a.c:6:40: remark: MESSAGE [-Rpass=inline]
//! Pass:     inline                             remark: a.c:6:40: MESSAGE
//! DebugLoc: { File: a.c, Line: 6, Column: 40 } note: a.rs:6:40 inline (success): MESSAGE
//! Args:
//!   - Callee: square
//!   - String: ' inlined into '
//! ...
//! ```
//!
//! The values of `Args`, joined, are the text form's message, so readers need to understand only that.

use std::borrow::Cow;
use std::sync::Arc;

use memchr::memmem;
use rustc_hash::FxHashSet;

use crate::input::{Input, Log, scan, yaml};
use crate::symbols::Position;

#[derive(Default)]
pub struct Remark<'a> {
    /// Empty where the text form does not say.
    pub pass: &'a str,
    pub function: Cow<'a, str>,
    pub position: Option<Position>,
    pub message: String,
    /// Where the callee and the caller are defined. Only YAML has these.
    pub definitions: [Option<Position>; 2],
}

pub fn is_yaml(input: &Input) -> bool {
    input.has_line("--- !", |line| {
        matches!(
            line.trim(),
            "--- !Passed" | "--- !Missed" | "--- !Analysis" | "--- !Failure"
        )
    })
}

/// Calls `visit` for every remark. Only one whose pass is `wanted` is parsed; of the others just the pass is given.
pub fn read_yaml<'a>(
    input: &Input<'a>,
    log: &mut Log,
    wanted: &[&str],
    mut visit: impl FnMut(Remark<'a>) -> bool,
) {
    let text = input.text;
    let is_start = |&at: &usize| at == 0 || text.as_bytes()[at - 1] == b'\n';
    let mut starts = memmem::find_iter(text.as_bytes(), "--- !")
        .filter(is_start)
        .peekable();
    let mut files = Files::default();
    let mut remarks = std::iter::from_fn(move || {
        let start = starts.next()?;
        let document = &text[start..starts.peek().copied().unwrap_or(text.len())];
        let pass = scan::lines(document)
            .take(8)
            .find_map(|line| line.strip_prefix("Pass:"))
            .map(str::trim_ascii);
        Some((
            start,
            pass.and_then(|pass| {
                if wanted.contains(&pass) {
                    parse(document, pass, &mut files)
                } else {
                    Some(Remark {
                        pass,
                        ..Remark::default()
                    })
                }
            }),
        ))
    });
    let (sender, batches) = std::sync::mpsc::sync_channel(4);
    let mut lines = scan::LineCounter::default();
    // Remarks must be taken in order, but the next can be parsed meanwhile.
    std::thread::scope(|scope| {
        scope.spawn(move || {
            std::iter::repeat_with(|| remarks.by_ref().take(1000).collect::<Vec<_>>())
                .take_while(|batch| !batch.is_empty())
                .try_for_each(|batch| sender.send(batch).ok())
        });
        for (start, remark) in batches.into_iter().flatten() {
            if let Some(problem) = remark
                .map_or(Some("the remark is cut off or damaged"), |remark| {
                    (!visit(remark)).then_some("its message is of no known form")
                })
            {
                log.skip(lines.line_at(text, start), problem);
            }
        }
    });
}

/// Each remark names up to three files, of the same few.
type Files = FxHashSet<Arc<str>>;

fn parse<'a>(document: &'a str, pass: &'a str, files: &mut Files) -> Option<Remark<'a>> {
    let (mut remark, mut rest, mut argument) = (
        Remark {
            pass,
            message: String::with_capacity(document.len() / 2),
            ..Remark::default()
        },
        document,
        None,
    );
    scan::next_line(&mut rest);
    loop {
        let end = rest.bytes().position(|byte| byte == b':' || byte == b'\n');
        let (key, value) = rest.split_at(end.unwrap_or(rest.len()));
        let Some(value) = value.strip_prefix(':') else {
            if key.trim_ascii() == "..." {
                return Some(remark);
            }
            rest = value.get(1..)?;
            continue;
        };
        // A value may run over several lines.
        rest = &value[value.bytes().position(|byte| byte != b' ')?..];
        match key.trim_ascii() {
            "DebugLoc" => {
                let position =
                    Some(position(&mut rest, files)?).filter(|position| position.line > 0);
                match argument {
                    None => remark.position = position,
                    Some("Callee") => remark.definitions[0] = position,
                    Some("Caller") => remark.definitions[1] = position,
                    Some(_) => {}
                }
            }
            "Function" => remark.function = scalar(&mut rest, b'\n')?,
            key if key.starts_with("- ") => {
                argument = Some(&key[2..]);
                remark.message.push_str(&scalar(&mut rest, b'\n')?);
            }
            _ => {}
        }
        scan::next_line(&mut rest);
    }
}

fn position(rest: &mut &str, files: &mut Files) -> Option<Position> {
    *rest = rest
        .strip_prefix('{')?
        .trim_ascii_start()
        .strip_prefix("File:")?
        .trim_ascii_start();
    let file = scalar(rest, b',')?;
    let (numbers, after) = rest.split_once('}')?;
    *rest = after;
    let mut numbers = numbers
        .split(':')
        .skip(1)
        .map(|value| Some(scan::number(value.trim_ascii_start())?.0));
    let file = files.get(&*file).cloned().unwrap_or_else(|| {
        let file = Arc::<str>::from(file);
        files.insert(file.clone());
        file
    });
    Some(Position {
        file,
        line: numbers.next()??,
        column: numbers.next()??,
    })
}

/// A plain scalar ends at `end`.
fn scalar<'a>(rest: &mut &'a str, end: u8) -> Option<Cow<'a, str>> {
    let (text, bytes) = (*rest, rest.as_bytes());
    let Some(&quote @ (b'\'' | b'"')) = bytes.first() else {
        let (value, after) = text.split_at(memchr::memchr(end, bytes)?);
        *rest = after;
        return Some(value.trim_ascii_end().into());
    };
    let mut end = 1;
    while *bytes.get(end)? != quote || (quote == b'\'' && bytes.get(end + 1) == Some(&quote)) {
        end += if bytes[end] == quote || (quote == b'"' && bytes[end] == b'\\') {
            2
        } else {
            1
        };
    }
    *rest = &text[end + 1..];
    match &text[1..end] {
        inner if quote == b'"' && inner.contains('\\') => {
            yaml::parse::<String>(&text[..=end]).ok().map(Into::into)
        }
        inner if quote == b'\'' && inner.contains('\'') => {
            // Of the pieces between quotes, every other one is the empty inside of a doubled quote.
            Some(
                inner
                    .split('\'')
                    .step_by(2)
                    .collect::<Vec<_>>()
                    .join("'")
                    .into(),
            )
        }
        inner => Some(inner.into()),
    }
}

/// The remark on this line of a log, if there is one.
pub fn from_text(line: &str) -> Option<Remark<'_>> {
    let line = line.trim();
    let (place, mut pass, mut message) = if let Some((before, message)) =
        line.split_once("remark: ")
    {
        // opt and llc put the position after the word.
        let leading = message
            .split_once(": ")
            .filter(|(place, _)| Position::parse(place).column > 0 || place.ends_with(":0"));
        let (place, message) = leading.unwrap_or((before.trim_end_matches([':', ' ']), message));
        (place, "", message)
    } else {
        let (head, message) = line.split_once("note: ")?.1.split_once("):")?;
        let (place, pass) = head
            .rsplit_once(" (")
            .filter(|(_, kind)| matches!(*kind, "success" | "missed" | "analysis"))?
            .0
            .rsplit_once(' ')?;
        (place, pass, message.trim_start())
    };
    if let Some((text, flag)) = message
        .rsplit_once(" [-R")
        .filter(|(_, flag)| flag.ends_with(']'))
    {
        (message, pass) = (
            text,
            flag.trim_end_matches(']')
                .split_once('=')
                .map_or("", |(_, pass)| pass),
        );
    }
    Some(Remark {
        pass,
        position: Some(Position::parse(place)).filter(|at| at.line > 0),
        message: message.into(),
        ..Remark::default()
    })
}
