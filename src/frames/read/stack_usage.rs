//! `.su` files, from `-fstack-usage` in GCC and clang. Three fields with tabs between them:
//!
//! ```text
//! src/codec.cpp:22:5:int parse(int)    240    static       GCC: a column, and for C++ a signature
//! src/codec.cpp:22:_Z5parsei           216    static       clang: the linker's symbol
//! ```
//!
//! Newer GCC writes the symbol as a field of its own, before the size. ST's GCC adds to the qualifier.

use std::sync::Arc;

use crate::frames::model::{Evidence, FrameRecord, QualifierList};
use crate::input::{Fault, FileLocation, Input, Log, scan};
use crate::symbols::{Name, Position};

pub fn probe(input: &Input) -> bool {
    ["static", "dynamic"]
        .iter()
        .any(|word| input.has_line(word, |line| parse(line).is_some()))
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<FrameRecord>, Fault> {
    let mut records = Vec::new();
    let source = Arc::from(input.path);
    let mut follows_record = false;
    for (number, line) in input.lines() {
        if let Some(fields) = parse(line) {
            if let Some(word) = fields.qualifiers.unknown_word {
                let message =
                    format!("the qualifier `{word}` is unknown; the size is taken as it stands");
                log.warn(FileLocation::Line(number), message);
            }
            records.push(record(fields, &source));
            follows_record = true;
            continue;
        }
        let is_cut_off =
            follows_record && input.ends_within(line) && line.contains(['/', ':', '.']);
        if is_cut_off || is_damaged(line) {
            log.skip(
                number,
                "expected FILE:LINE:NAME, a size, and static, dynamic or dynamic,bounded",
            );
        }
        follows_record = false;
    }
    log.records += records.len();
    Ok(records)
}

/// The fields of a line.
struct UsageFields<'a> {
    /// The position and the name.
    head: &'a str,
    symbol: Option<&'a str>,
    bytes: u64,
    qualifiers: QualifierList<'a>,
}

/// Splits a line at any blanks, since a copy from a terminal has lost its tabs.
fn parse(line: &str) -> Option<UsageFields<'_>> {
    let (rest, qualifier) = line.trim_ascii().rsplit_once(['\t', ' '])?;
    let qualifiers = QualifierList::parse(qualifier)?;
    let (head, bytes) = rest.trim_ascii_end().rsplit_once(['\t', ' '])?;
    let (head, symbol) = split_symbol(head.trim_ascii_end())?;
    let is_head = split_location(head).is_some() || (line.contains('\t') && head.contains(':'));
    is_head.then_some(UsageFields {
        head,
        bytes: bytes.parse().ok()?,
        symbol,
        qualifiers,
    })
}

/// Splits the symbol's own field, if there is one, from the head. Returns `None` if there are yet more fields.
fn split_symbol(fields: &str) -> Option<(&str, Option<&str>)> {
    if let Some((head, symbol)) = fields.split_once('\t') {
        let symbol = symbol.trim_ascii();
        return (!symbol.contains('\t')).then_some((head, Some(symbol)));
    }
    // Without tabs, a symbol shows by being mangled or by repeating the name.
    if let Some((head, last)) = fields.rsplit_once(' ') {
        let head = head.trim_ascii_end();
        let repeats_name = head
            .strip_suffix(last)
            .is_some_and(|rest| rest.ends_with(':'));
        let is_mangled = last.starts_with("_Z") && !last.contains(['(', ':']);
        if repeats_name || is_mangled {
            return Some((head, Some(last)));
        }
    }
    Some((fields, None))
}

/// Whether a line that does not parse starts or ends like a record.
fn is_damaged(line: &str) -> bool {
    let Some((head, rest)) = line.split_once('\t') else {
        return false;
    };
    let has_location =
        split_location(head).is_some_and(|(_, name)| !name.is_empty() && !name.starts_with(' '));
    let has_qualifier = rest
        .rsplit('\t')
        .next()
        .and_then(QualifierList::parse)
        .is_some();
    has_location || (head.contains(':') && has_qualifier)
}

/// Splits the position from the name. Paths and names both hold colons, so the path ends at the first `:digits:`.
fn split_location(head: &str) -> Option<(Position, &str)> {
    fn field(text: &str) -> Option<(u32, &str)> {
        scan::number(text).and_then(|(number, rest)| Some((number, rest.strip_prefix(':')?)))
    }
    let (at, (line, rest)) = head
        .match_indices(':')
        .find_map(|(at, _)| Some((at, field(&head[at + 1..])?)))?;
    let (column, name) = field(rest).unwrap_or((0, rest));
    Some((Position::new(&head[..at], line, column), name))
}

fn record(fields: UsageFields, source: &Arc<str>) -> FrameRecord {
    let head = fields.head;
    let (position, symbol) = split_location(head).unwrap_or_else(|| split_without_line(head));
    // Only GCC gives a column.
    let location = &head[..head.len() - symbol.len()];
    let has_column = location.ends_with(&format!(":{}:{}:", position.line, position.column));
    let evidence = if has_column {
        Evidence::GccStackUsage
    } else {
        Evidence::LlvmStackUsage
    };
    let name = name(fields.symbol.unwrap_or(symbol), &position);
    FrameRecord {
        qualifier: Some(fields.qualifiers.qualifier),
        ignores_assembly: fields.qualifiers.ignores_assembly,
        position: Some(position),
        ..FrameRecord::new(name, fields.bytes, evidence, source)
    }
}

/// Splits `FILE:NAME`, which clang writes for a function without debug information.
fn split_without_line(head: &str) -> (Position, &str) {
    let (file, name) = head.rsplit_once(':').unwrap_or(("", head));
    (Position::new(file, 0, 0), name)
}

/// The name for `symbol`. GCC cuts a C++ name at its last dot, so that `trace(const char*, ...)` comes out as `)`.
fn name(symbol: &str, position: &Position) -> Name {
    if symbol.matches(')').count() > symbol.matches('(').count() {
        return Name::shown_as(
            symbol,
            &format!("function at {} (name cut by GCC)", position.brief()),
        );
    }
    Name::new(symbol)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn heads_of_both_compilers_are_split() {
        let text = "C:\\My Files\\a.hpp:2:53:) [with A = {int}]\t384\tstatic\n\
                    a.cpp:6:33:T n::R<T>::f() [with T = int; char C = ':']\t48\tdynamic,bounded\n\
                    a.cpp:__clang_call_terminate\t8\tstatic\n\
                    a.c:1:broken\tmany\tstatic\n\
                    a.c:9:5: warning: unused\n\
                    a.c:0:f   16   dynamic\n";
        let mut log = Log::default();
        let records = read(&Input::from_text(text), &mut log).unwrap();
        let rows: Vec<_> = records
            .iter()
            .map(|record| {
                (
                    record.position.clone().unwrap().to_string(),
                    record.name.readable(),
                    record.bytes,
                )
            })
            .collect();
        assert_eq!(
            rows,
            [
                (
                    "C:\\My Files\\a.hpp:2:53".into(),
                    "function at a.hpp:2 (name cut by GCC)",
                    Some(384)
                ),
                (
                    "a.cpp:6:33".into(),
                    "T n::R<T>::f() [with T = int; char C = ':']",
                    Some(48)
                ),
                ("a.cpp".into(), "__clang_call_terminate", Some(8)),
                ("a.c".to_owned(), "f", Some(16)),
            ]
        );
        assert_eq!(
            (log.skipped, log.warnings[0].location),
            (1, crate::input::FileLocation::Line(4))
        );
    }
}
