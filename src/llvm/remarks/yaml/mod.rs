//! Remarks in a file from `-fsave-optimization-record`, one YAML document each:
//!
//! ```text
//! --- !Passed
//! Pass:     inline
//! Name:     Inlined
//! DebugLoc: { File: a.c, Line: 6, Column: 40 }
//! Function: main
//! Args:
//!   - Callee: square
//!     DebugLoc: { File: a.c, Line: 2, Column: 0 }
//!   - String: ' inlined into '
//! ...
//! ```
//!
//! LLVM always writes this one layout, and such files reach gigabytes, so they are scanned without a YAML parser.

mod values;

use std::borrow::Cow;
use std::ops::Range;

use memchr::memmem;

use self::values::{FileNames, take_position, take_scalar};
use super::{Argument, Remark, RemarkKind};
use crate::input::{Input, scan};
use crate::relay::Relay;

pub const DOCUMENT_START: &str = "--- !";
/// `Pass` is the first key. This leaves room for blank lines before it.
const LINES_SEARCHED_FOR_PASS: usize = 8;
/// The bytes whose remarks make a batch: enough that taking turns costs little, and few enough to stay in the cache.
const PIECE_LENGTH: usize = 256 << 10;

pub fn probe(input: &Input) -> bool {
    input.has_line(DOCUMENT_START, |line| kind_of(line.trim()).is_some())
}

/// Calls `visit` for every document in order, with its offset in `text` and its remark, or `None` if it is cut off or
/// damaged. Only a `wanted` remark is parsed; of the others just the pass is given.
pub fn read(text: &str, wanted: &Wanted, visit: impl FnMut(usize, Option<&Remark>) + Send) {
    let starts = (0..text.len()).step_by(PIECE_LENGTH);
    let piece_count = starts.len();
    Relay::new(starts, visit).run(piece_count, |relay| {
        let mut parser = Parser::new(wanted);
        while let Some((start, turn)) = relay.next(Iterator::next) {
            let mut batch = parser.parse(text, start..start + PIECE_LENGTH);
            turn.take(|visit| batch.visit(text, visit));
        }
    });
}

/// The remarks that are worth parsing.
#[derive(Clone, Default)]
pub struct Wanted {
    pub is_every_pass: bool,
    /// Besides those of these passes, every verdict that names a callee is wanted.
    pub passes: Vec<&'static str>,
}

/// What one thread parses the pieces of a file with.
pub struct Parser<'w> {
    wanted: &'w Wanted,
    callee_key: memmem::Finder<'static>,
    files: FileNames,
    /// The room that the last batch needed, which the next gets from the start.
    room: BatchRoom,
}

/// The capacities of a [`Batch`].
#[derive(Default)]
struct BatchRoom {
    documents: usize,
    messages: usize,
    arguments: usize,
}

impl<'w> Parser<'w> {
    pub fn new(wanted: &'w Wanted) -> Self {
        Parser {
            wanted,
            callee_key: memmem::Finder::new("Callee:"),
            files: FileNames::default(),
            room: BatchRoom::default(),
        }
    }

    /// Parses the documents of `text` that start in `piece`.
    pub fn parse<'a>(&mut self, text: &'a str, piece: Range<usize>) -> Batch<'a> {
        let mut batch = Batch {
            documents: Vec::with_capacity(self.room.documents),
            messages: String::with_capacity(self.room.messages),
            arguments: Vec::with_capacity(self.room.arguments),
        };
        for document in documents(text, piece) {
            batch.add(document, self);
        }
        self.room = BatchRoom {
            documents: batch.documents.capacity(),
            messages: batch.messages.capacity(),
            arguments: batch.arguments.capacity(),
        };
        batch
    }

    /// Inliners go by many names, so a remark of any pass may be one's.
    fn wants(&self, pass: &str, document: &str) -> bool {
        self.wanted.is_every_pass
            || self.wanted.passes.contains(&pass)
            || (!document.starts_with("--- !Analysis")
                && self.callee_key.find(document.as_bytes()).is_some())
    }
}

/// Each document that starts in `piece`, from its `--- !` up to the next one's.
fn documents(text: &str, piece: Range<usize>) -> impl Iterator<Item = &str> {
    let searched_end = text.len().min(piece.end + DOCUMENT_START.len() - 1);
    let mut starts = document_starts(text, piece.start..searched_end).peekable();
    std::iter::from_fn(move || {
        let start = starts.next()?;
        let end = match starts.peek() {
            Some(&next) => Some(next),
            None => document_starts(text, start + 1..text.len()).next(),
        };
        Some(&text[start..end.unwrap_or(text.len())])
    })
}

fn document_starts(text: &str, within: Range<usize>) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    memmem::find_iter(&bytes[within.clone()], DOCUMENT_START)
        .map(move |offset| within.start + offset)
        .filter(|&at| at == 0 || bytes[at - 1] == b'\n')
}

/// Some parsed documents. Their messages and arguments lie end to end, which saves two allocations for each.
pub struct Batch<'a> {
    documents: Vec<ParsedDocument<'a>>,
    messages: String,
    arguments: Vec<Argument<'a>>,
}

/// A remark without its message and arguments, and where its batch has those.
struct ParsedDocument<'a> {
    source: &'a str,
    /// `None` if the document is cut off or damaged.
    remark: Option<Remark<'a>>,
    message: Range<usize>,
    arguments: Range<usize>,
}

impl<'a> Batch<'a> {
    /// Calls `visit` for each document, as [`read`] does. `text` is what the batch was parsed from.
    ///
    /// The batch is only borrowed, so that its arguments are not freed while others wait for their turns.
    pub fn visit(&mut self, text: &str, visit: &mut impl FnMut(usize, Option<&Remark>)) {
        for document in self.documents.drain(..) {
            let remark = document.remark.map(|remark| Remark {
                message: &self.messages[document.message],
                arguments: &self.arguments[document.arguments],
                ..remark
            });
            visit(scan::offset_in(text, document.source), remark.as_ref());
        }
    }

    fn add(&mut self, source: &'a str, parser: &mut Parser) {
        let message_start = self.messages.len();
        let arguments_start = self.arguments.len();
        let remark = match pass_of(source) {
            Some(pass) if parser.wants(pass, source) => self.parse(source, pass, &mut parser.files),
            Some(pass) => Some(Remark {
                pass,
                source,
                ..Remark::default()
            }),
            None => None,
        };
        self.documents.push(ParsedDocument {
            source,
            remark,
            message: message_start..self.messages.len(),
            arguments: arguments_start..self.arguments.len(),
        });
    }

    /// Reads one document, and appends its message and its arguments to the batch.
    fn parse(
        &mut self,
        source: &'a str,
        pass: &'a str,
        files: &mut FileNames,
    ) -> Option<Remark<'a>> {
        let mut rest = source;
        let mut remark = Remark {
            kind: kind_of(scan::next_line(&mut rest)?),
            pass,
            source,
            ..Remark::default()
        };
        let first_argument = self.arguments.len();
        loop {
            let end = rest.bytes().position(|byte| byte == b':' || byte == b'\n');
            let (key, after_key) = rest.split_at(end.unwrap_or(rest.len()));
            let key = key.trim_ascii();
            let Some(value) = after_key.strip_prefix(':') else {
                if key == "..." {
                    return Some(remark);
                }
                rest = after_key.strip_prefix('\n')?;
                continue;
            };
            // A value may run over several lines, so it is taken from the rest of the document.
            rest = after_padding(value)?;
            if let Some(key) = key.strip_prefix("- ") {
                self.add_argument(key, take_scalar(&mut rest, b'\n')?);
            } else if key == "DebugLoc" {
                let position = Some(take_position(&mut rest, files)?).filter(|at| at.line > 0);
                match self.arguments[first_argument..].last_mut() {
                    Some(argument) => argument.position = position,
                    None => remark.position = position,
                }
            } else if key == "Function" {
                remark.function = take_scalar(&mut rest, b'\n')?;
            } else if key == "Hotness" {
                remark.hotness = scan::number(rest).map(|(count, _)| count);
            }
            let rest_of_line = scan::next_line(&mut rest);
            if key == "Name" {
                remark.name = unquoted(rest_of_line?);
            }
        }
    }

    fn add_argument(&mut self, key: &'a str, value: Cow<'a, str>) {
        self.messages.push_str(&value);
        self.arguments.push(Argument {
            key,
            value,
            position: None,
        });
    }
}

/// The text after the blanks that align a value. They are a fifth of a file, so the first 16 are tested at once.
fn after_padding(mut text: &str) -> Option<&str> {
    const BLANKS: u128 = u128::from_le_bytes([b' '; 16]);
    if let Some(&head) = text.as_bytes().first_chunk() {
        let blanks = (u128::from_le_bytes(head) ^ BLANKS).trailing_zeros() / u8::BITS;
        text = &text[blanks as usize..];
    }
    Some(&text[text.bytes().position(|byte| byte != b' ')?..])
}

fn pass_of(document: &str) -> Option<&str> {
    let mut lines = scan::lines(document).take(LINES_SEARCHED_FOR_PASS);
    let pass = lines.find_map(|line| line.strip_prefix("Pass:"))?;
    Some(unquoted(pass))
}

/// The name of a pass or a remark, which is in quotes if it is empty or has a blank.
fn unquoted(name: &str) -> &str {
    name.trim_ascii().trim_matches('\'')
}

fn kind_of(first_line: &str) -> Option<RemarkKind> {
    match first_line.strip_prefix(DOCUMENT_START)?.trim_ascii_end() {
        "Passed" => Some(RemarkKind::Passed),
        "Missed" => Some(RemarkKind::Missed),
        "Analysis" | "AnalysisFPCommute" | "AnalysisAliasing" => Some(RemarkKind::Analysis),
        "Failure" => Some(RemarkKind::Failure),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::symbols::Position;

    const INLINED: &str = "\
--- !Passed
Pass:            inline
Name:            Inlined
DebugLoc:        { File: 'a, b.c', Line: 6,
                   Column: 40 }
Function:        main
Hotness:         300
Args:
  - String:          ''''
  - Callee:          square
    DebugLoc:        { File: a.h, Line: 2, Column: 0 }
  - String:          ''' inlined into '''
  - Caller:          main
  - String:          \"'\\tit's\"
  - Reason:          ' isn''t big'
...
";

    fn inliner() -> Wanted {
        Wanted {
            is_every_pass: false,
            passes: vec!["inline"],
        }
    }

    #[test]
    fn a_remark_keeps_its_kind_name_hotness_and_arguments() {
        let mut count = 0;
        read(INLINED, &inliner(), |_, remark| {
            let remark = remark.unwrap();
            assert_eq!(remark.kind, Some(RemarkKind::Passed));
            assert_eq!((remark.pass, remark.name), ("inline", "Inlined"));
            assert_eq!((&*remark.function, remark.hotness), ("main", Some(300)));
            assert_eq!(remark.position, Some(Position::new("a, b.c", 6, 40)));
            assert_eq!(
                remark.message,
                "'square' inlined into 'main'\tit's isn't big"
            );
            let callee = remark.argument("Callee").unwrap();
            assert_eq!(callee.value, "square");
            assert_eq!(callee.position, Some(Position::new("a.h", 2, 0)));
            assert_eq!(remark.argument("Caller").unwrap().position, None);
            count += 1;
        });
        assert_eq!(count, 1);
    }

    #[test]
    fn remarks_come_in_order_and_damage_stays_within_its_document() {
        let cut = &INLINED[..INLINED.find("  - Caller").unwrap()];
        let other = INLINED.replace("Pass:            inline", "Pass: licm");
        let other = other.replace("Callee:", "Inst:");
        // So many that each parser gets several pieces.
        let times = 4 * PIECE_LENGTH / INLINED.len();
        let text = [INLINED, cut, &other].concat().repeat(times);
        let mut seen = Vec::new();
        read(&text, &inliner(), |_, remark| {
            seen.push(remark.map(|remark| (remark.pass == "inline", remark.arguments.len())));
        });
        assert_eq!(
            seen,
            [Some((true, 6)), None, Some((false, 0))].repeat(times)
        );
    }

    #[test]
    fn a_document_belongs_to_one_piece_wherever_that_ends() {
        let text = INLINED.repeat(2);
        for end in 0..=text.len() {
            let before = documents(&text, 0..end);
            let all: Vec<_> = before.chain(documents(&text, end..text.len())).collect();
            assert_eq!(all, [INLINED, INLINED], "at {end}");
        }
    }
}
