//! Warnings about large frames, in a build log. Only offenders are listed.
//!
//! ```text
//! a.c: In function ‘task’:
//! a.c:22:6: warning: stack usage is 832 bytes [-Wstack-usage=]
//! a.c:34:1: warning: the frame size of 816 bytes is larger than 400 bytes [-Wframe-larger-than=]
//! a.c:4:14: warning: stack frame size (520) exceeds limit (400) in 'task' [-Wframe-larger-than]
//! ```

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::frames::model::{Evidence, Qualifier, Record};
use crate::input::{Fault, Input, Log, scan};
use crate::symbols::{Name, Position};

const FORMS: [(&str, Evidence, Option<Qualifier>); 6] = [
    (
        "stack usage is ",
        Evidence::StackUsageWarning,
        Some(Qualifier::Static),
    ),
    (
        "stack usage might be unbounded",
        Evidence::StackUsageWarning,
        Some(Qualifier::Dynamic),
    ),
    (
        "stack usage might be ",
        Evidence::StackUsageWarning,
        Some(Qualifier::Bounded),
    ),
    ("the frame size of ", Evidence::LocalsWarning, None),
    ("stack frame size (", Evidence::LlvmWarning, None),
    ("stack frame size of ", Evidence::LlvmWarning, None),
];

/// The place, the form, and the text after the form's words.
fn split(line: &str) -> Option<(&str, usize, &str)> {
    let (place, message) = ["warning: ", "error: "]
        .iter()
        .find_map(|severity| line.split_once(severity))?;
    // llc puts the position after the severity.
    let (place, message) = message
        .split_once(": stack frame")
        .map_or((place, message), |(place, _)| {
            (place, &message[place.len() + 2..])
        });
    FORMS.iter().enumerate().find_map(|(form, known)| {
        Some((
            place.trim().trim_end_matches(':'),
            form,
            message.strip_prefix(known.0)?,
        ))
    })
}

pub fn probe(input: &Input) -> bool {
    ["stack usage ", "frame size "]
        .iter()
        .any(|words| input.has_line(words, |line| split(line).is_some()))
}

fn quoted(text: &str) -> Option<&str> {
    let (_, rest) = text.split_once(['\'', '‘', '`'])?;
    Some(rest.rsplit_once(['\'', '’'])?.0)
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<Record>, Fault> {
    let (source, mut records) = (Arc::from(input.path), Vec::new());
    // GCC names the function on an earlier line. A parallel build mixes those lines, so they are paired by file.
    let (mut by_file, mut latest) = (FxHashMap::default(), None);
    for (number, line) in input.lines() {
        if let Some((file, rest)) = line.split_once(": In ").filter(|(_, rest)| {
            rest.trim_end().ends_with(':') && !rest.starts_with("instantiation")
        }) {
            latest = quoted(rest).or(Some("lambda"));
            by_file.insert(file.trim(), latest);
        }
        let Some((place, form, rest)) = split(line) else {
            continue;
        };
        let ((_, evidence, qualifier), position) = (FORMS[form], Position::parse(place));
        let name = if evidence == Evidence::LlvmWarning {
            quoted(rest)
        } else {
            by_file.get(&*position.file).copied().unwrap_or(latest)
        };
        match (scan::number::<u64>(rest).map(|(bytes, _)| bytes), name) {
            (None, _) if qualifier != Some(Qualifier::Dynamic) => {
                log.skip(number, "expected a number of bytes")
            }
            (bytes, name) => {
                let name = Name::new(
                    &name.map_or_else(|| format!("function at {}", position.brief()), Into::into),
                );
                records.push(Record {
                    qualifier,
                    position: Some(position).filter(|at| at.line > 0),
                    ..Record::new(name, bytes, evidence, &source)
                });
            }
        }
    }
    log.records += records.len();
    Ok(records)
}
