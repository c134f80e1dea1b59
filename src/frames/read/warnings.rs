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

use super::diagnostic::{self, Heading};
use crate::frames::model::{Evidence, FrameRecord, Qualifier};
use crate::input::{Fault, Input, Log, scan};
use crate::symbols::Name;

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
    is_fortran: bool,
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

/// The lines with which gfortran starts a diagnostic: its position, and then the statement there.
#[derive(Default)]
struct FortranExcerpt<'a> {
    position: &'a str,
    procedure: Option<&'a str>,
    lines_since: usize,
}

impl<'a> FortranExcerpt<'a> {
    /// A blank line, the statement and a caret stand between the position and the message.
    const LINES_TO_MESSAGE: usize = 4;

    fn read_line(&mut self, line: &'a str) {
        let line = line.trim_end();
        if line.ends_with(':') && diagnostic::position(line).line > 0 {
            *self = FortranExcerpt {
                position: line,
                ..FortranExcerpt::default()
            };
            return;
        }
        self.lines_since += 1;
        if self.lines_since > Self::LINES_TO_MESSAGE {
            self.position = "";
            self.procedure = None;
        } else if !self.position.is_empty() && self.lines_since < Self::LINES_TO_MESSAGE {
            self.procedure = self.procedure.or_else(|| procedure_named_in(line));
        }
    }
}

/// The name in a Fortran statement that starts or ends a procedure.
fn procedure_named_in(line: &str) -> Option<&str> {
    let statement = line.split('!').next()?;
    let mut words = statement
        .split([' ', '\t', '('])
        .filter(|word| !word.is_empty());
    words.find(|word| {
        ["subroutine", "function", "program"]
            .iter()
            .any(|keyword| word.eq_ignore_ascii_case(keyword))
    })?;
    words
        .next()
        .filter(|name| name.starts_with(char::is_alphabetic))
}

pub fn probe(input: &Input) -> bool {
    let is_warning = |line: &str| parse(line).is_some() || is_in_unknown_style(line);
    [
        "stack usage ",
        "frame size ",
        "stack-usage=]",
        "frame-larger-than=]",
    ]
    .iter()
    .any(|words| input.has_line(words, is_warning))
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<FrameRecord>, Fault> {
    let source = Arc::from(input.path);
    let mut records = Vec::new();
    let mut announced = AnnouncedFunctions::default();
    let mut excerpt = FortranExcerpt::default();
    for (number, line) in input.lines() {
        announced.read_line(line);
        excerpt.read_line(line);
        let Some(warning) = parse(line) else {
            if is_in_unknown_style(line) {
                log.skip(
                    number,
                    "expected a warning about a frame as plain text in English",
                );
            }
            continue;
        };
        let form = warning.form;
        let bytes = scan::number::<u64>(warning.rest).map(|(bytes, _)| bytes);
        if bytes.is_none() && form.qualifier != Some(Qualifier::Dynamic) {
            log.skip(number, "expected a number of bytes");
            continue;
        }
        let follows_excerpt = warning.is_fortran && warning.position.is_empty();
        let position = diagnostic::position(if follows_excerpt {
            excerpt.position
        } else {
            warning.position
        });
        let symbol = match form.evidence {
            Evidence::LlvmWarning => quoted(warning.rest),
            _ if follows_excerpt => excerpt.procedure,
            _ if warning.is_fortran => None,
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

/// The form whose words are in `line`, and where they start.
fn find_form(line: &str) -> Option<(&'static WarningForm, usize)> {
    // Nearly every line of a log fails this one search.
    if !line.contains("stack ") && !line.contains("frame size") {
        return None;
    }
    FORMS
        .iter()
        .find_map(|form| Some((form, line.find(form.start)?)))
}

fn parse(line: &str) -> Option<FrameWarning<'_>> {
    let (form, start) = find_form(line)?;
    let heading = Heading::parse(&line[..start])?;
    let position = if heading.after_severity.is_empty() {
        heading.before_severity
    } else if form.evidence == Evidence::LlvmWarning && !heading.after_severity.contains('"') {
        heading.after_severity
    } else {
        return None;
    };
    Some(FrameWarning {
        position,
        is_fortran: heading.is_fortran,
        form,
        rest: &line[start + form.start.len()..],
    })
}

/// Whether a line that does not parse is such a warning all the same: translated, or in JSON or SARIF.
fn is_in_unknown_style(line: &str) -> bool {
    let flag = line
        .trim_end()
        .strip_suffix(']')
        .and_then(|rest| rest.rsplit_once("[-W"));
    if let Some((_, flag)) = flag {
        return flag.contains("stack-usage") || flag.contains("frame-larger-than");
    }
    find_form(line).is_some_and(|(_, start)| {
        let before = line[..start].trim_end_matches([' ', '"', ':']);
        before.ends_with("\"message") || before.ends_with("\"text")
    })
}

/// The text between the outermost quotes, in any of the styles that GCC's locales give.
fn quoted(text: &str) -> Option<&str> {
    let (_, rest) = text.split_once(['\'', '‘', '`'])?;
    let (quoted, _) = rest.rsplit_once(['\'', '’'])?;
    Some(quoted)
}
