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

use crate::frames::model::{Evidence, FrameRecord, Qualifier};
use crate::input::{Fault, Input, Log, scan};
use crate::symbols::{Name, Position};

/// One wording of a warning, and what it implies.
struct WarningForm {
    start: &'static str,
    evidence: Evidence,
    qualifier: Option<Qualifier>,
}

/// The first form that fits is taken, so a longer start comes before its own prefix.
const FORMS: &[WarningForm] = &[
    WarningForm {
        start: "stack usage is ",
        evidence: Evidence::StackUsageWarning,
        qualifier: Some(Qualifier::Static),
    },
    WarningForm {
        start: "stack usage might be unbounded",
        evidence: Evidence::StackUsageWarning,
        qualifier: Some(Qualifier::Dynamic),
    },
    WarningForm {
        start: "stack usage might be ",
        evidence: Evidence::StackUsageWarning,
        qualifier: Some(Qualifier::Bounded),
    },
    WarningForm {
        start: "the frame size of ",
        evidence: Evidence::LocalsWarning,
        qualifier: None,
    },
    WarningForm {
        start: "stack frame size (",
        evidence: Evidence::LlvmWarning,
        qualifier: None,
    },
    WarningForm {
        start: "stack frame size of ",
        evidence: Evidence::LlvmWarning,
        qualifier: None,
    },
];

/// A line that warns of a frame.
struct FrameWarning<'a> {
    position: &'a str,
    form: &'static WarningForm,
    /// The text after the start that the form gives.
    rest: &'a str,
}

/// The functions that GCC's `In function` lines named. A parallel build mixes those lines, so they are kept by file.
#[derive(Default)]
struct AnnouncedFunctions<'a> {
    by_file: FxHashMap<&'a str, &'a str>,
    latest: Option<&'a str>,
}

impl<'a> AnnouncedFunctions<'a> {
    fn read_line(&mut self, line: &'a str) {
        let Some((file, rest)) = line.split_once(": In ") else {
            return;
        };
        if rest.trim_end().ends_with(':') && !rest.starts_with("instantiation") {
            let name = quoted(rest).unwrap_or("lambda");
            self.by_file.insert(file.trim(), name);
            self.latest = Some(name);
        }
    }

    fn for_file(&self, file: &str) -> Option<&'a str> {
        self.by_file.get(file).copied().or(self.latest)
    }
}

pub fn probe(input: &Input) -> bool {
    ["stack usage ", "frame size "]
        .iter()
        .any(|words| input.has_line(words, |line| parse(line).is_some()))
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<FrameRecord>, Fault> {
    let source = Arc::from(input.path);
    let mut records = Vec::new();
    let mut announced = AnnouncedFunctions::default();
    for (number, line) in input.lines() {
        announced.read_line(line);
        let Some(FrameWarning {
            position,
            form,
            rest,
        }) = parse(line)
        else {
            continue;
        };
        let bytes = scan::number::<u64>(rest).map(|(bytes, _)| bytes);
        if bytes.is_none() && form.qualifier != Some(Qualifier::Dynamic) {
            log.skip(number, "expected a number of bytes");
            continue;
        }
        let position = Position::parse(position);
        let symbol = match form.evidence {
            Evidence::LlvmWarning => quoted(rest),
            _ => announced.for_file(&position.file),
        };
        let name = match symbol {
            Some(symbol) => Name::new(symbol),
            None => Name::new(&format!("function at {}", position.brief())),
        };
        records.push(FrameRecord {
            qualifier: form.qualifier,
            position: (position.line > 0).then_some(position),
            ..FrameRecord::new(name, bytes, form.evidence, &source)
        });
    }
    log.records += records.len();
    Ok(records)
}

fn parse(line: &str) -> Option<FrameWarning<'_>> {
    let (mut position, mut message) = line
        .split_once("warning: ")
        .or_else(|| line.split_once("error: "))?;
    // llc puts the position after the severity.
    if let Some((before, _)) = message.split_once(": stack frame") {
        position = before;
        message = &message[before.len() + ": ".len()..];
    }
    let form = FORMS.iter().find(|form| message.starts_with(form.start))?;
    Some(FrameWarning {
        position: position.trim().trim_end_matches(':'),
        form,
        rest: &message[form.start.len()..],
    })
}

/// The text between the outermost quotes, in any of the styles that GCC's locales give.
fn quoted(text: &str) -> Option<&str> {
    let (_, rest) = text.split_once(['\'', '‘', '`'])?;
    let (quoted, _) = rest.rsplit_once(['\'', '’'])?;
    Some(quoted)
}
