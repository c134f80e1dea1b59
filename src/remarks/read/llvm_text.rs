//! LLVM's remarks of every pass in a log, from `-Rpass`, `-pass-remarks`, a linker or rustc's `-Cremark`.
//!
//! A message may go on for several lines. clang's ends with its flag, and rustc indents the rest of its own:
//!
//! ```text
//! a.c:14:10: remark: loop not vectorized: unsafe dependent memory operations in loop. [...]
//! Backward loop carried data dependence. [...] [-Rpass-analysis=loop-vectorize]
//! a.c:18:3: warning: loop not vectorized: the optimizer was unable to [...] [-Wpass-failed=transform-warning]
//! ```

use super::llvm_loops::LoopCollector;
use super::wordings;
use crate::input::{Input, Log, scan};
use crate::llvm::remarks::{Remark, RemarkKind, text};
use crate::loading::{Part, RemarkReader, UnknownForm};
use crate::remarks::join::LoggedRemarks;
use crate::remarks::pane::PASSES_OF_OTHER_PANES;
use crate::remarks::set::{Function, RemarkKey, RemarkSet};
use crate::symbols::{Name, Position};

/// How rustc indents the further lines of a note.
const RUSTC_INDENT: &str = "      ";

/// The words by which a linker's line is known as the vectorizer's.
const LINKER_WORDS: [&str; 4] = [
    "loop not vectorized",
    "vectorized loop (",
    "interleaved loop (",
    "the cost-model indicates ",
];

/// A message names the function that it is about after one of these, and before a quote.
const BEFORE_FUNCTION: [&str; 2] = [" inlined into '", " in function '"];

pub fn probe(input: &Input) -> bool {
    let is_remark = |line: &str| {
        let remark = text::parse(line).or_else(|| parse_other_line(line));
        remark.is_some_and(|remark| is_compilers(&remark))
    };
    let marks = [
        "remark: ",
        "(success): ",
        "(missed): ",
        "(analysis): ",
        "vectoriz",
        "[-Wpass-failed",
    ];
    marks.iter().any(|mark| input.has_line(mark, is_remark))
}

/// Whether the line is surely a compiler's. The word `remark` is in prose and source code too.
fn is_compilers(remark: &Remark) -> bool {
    (is_placed(remark) || remark.kind.is_some()) && !is_quoted(remark)
}

fn is_placed(remark: &Remark) -> bool {
    remark.position.is_some() || remark.source.contains("<unknown>:0:0")
}

/// Whether the line is a comment or a string of source code.
fn is_quoted(remark: &Remark) -> bool {
    let line = remark.source.trim_start();
    let position = remark.position.as_ref();
    line.starts_with(['/', ';', '#', '*', '"']) && position.is_none_or(|at| at.file.contains(' '))
}

/// A remark that only this subject wants, on a line that the shared parser passes over.
fn parse_other_line(line: &str) -> Option<Remark<'_>> {
    text::parse_failure(line).or_else(|| text::parse_linker_line(line, &LINKER_WORDS))
}

pub fn start(_path: &str) -> Box<dyn RemarkReader> {
    Box::new(TextReader::default())
}

/// The reader of one log.
#[derive(Default)]
struct TextReader {
    set: RemarkSet,
    loops: LoopCollector,
    /// The latest remark, whose message may go on.
    open: Option<OpenRemark>,
    records: usize,
}

/// A remark whose last line may be still to come.
struct OpenRemark {
    kind: Option<RemarkKind>,
    pass: String,
    position: Option<Position>,
    hotness: Option<u64>,
    message: String,
    /// The lines since, which are part of it only if clang's flag ends them.
    further_lines: String,
    /// If not, only a kind on its first or last line shows that it is a compiler's.
    is_placed: bool,
    is_from_rustc: bool,
}

impl RemarkReader for TextReader {
    fn read_remark(&mut self, remark: &Remark) -> Result<(), UnknownForm> {
        self.close();
        if is_quoted(remark) {
            return Ok(());
        }
        self.loops.is_of_link = remark.is_from_linker;
        self.open = Some(OpenRemark {
            kind: remark.kind,
            pass: remark.pass.to_owned(),
            position: remark.position.clone(),
            hotness: remark.hotness,
            message: remark.message.to_owned(),
            further_lines: String::new(),
            is_placed: is_placed(remark),
            is_from_rustc: remark.kind.is_some() && !remark.source.trim_end().ends_with(']'),
        });
        Ok(())
    }

    fn read_other_line(&mut self, line: &str) {
        if let Some(remark) = parse_other_line(line) {
            // This reader refuses no remark.
            let _ = self.read_remark(&remark);
            return;
        }
        if let Some(open) = &mut self.open
            && !line.trim().is_empty()
            && !open.continues_with(line)
        {
            self.close();
        }
    }

    fn finish(mut self: Box<Self>, log: &mut Log) -> Part {
        self.close();
        self.loops.end_function(&mut self.set);
        log.records += self.records;
        Part::new(LoggedRemarks(self.set))
    }
}

impl OpenRemark {
    /// Takes a line that may be part of the message, and says whether another may follow.
    fn continues_with(&mut self, line: &str) -> bool {
        if self.is_from_rustc {
            let Some(rest) = line.strip_prefix(RUSTC_INDENT) else {
                return false;
            };
            self.message.push('\n');
            self.message.push_str(rest.trim_end());
            return true;
        }
        if self.kind.is_some() {
            return false;
        }
        let last = text::parse_last_line(line);
        self.further_lines.push('\n');
        self.further_lines.push_str(last.message);
        if last.kind.is_some() {
            self.message.push_str(&self.further_lines);
            self.kind = last.kind;
            self.pass = last.pass.to_owned();
            self.hotness = last.hotness;
        }
        last.kind.is_none()
    }
}

impl TextReader {
    fn close(&mut self) {
        let Some(open) = self.open.take() else { return };
        if !open.is_placed && open.kind.is_none() {
            return;
        }
        let message = text::without_hotness(&open.message);
        let mut kind = open.kind;
        let mut pass = Some(open.pass.as_str());
        if open.pass.is_empty() {
            let known = wordings::of(message);
            pass = known.map(|wording| wording.pass);
            kind = kind.or(known.and_then(|wording| wording.kind));
        }
        let set = &mut self.set;
        let function = function_in(message).map(|symbol| Function::Named(Name::new(symbol)));
        let key = RemarkKey {
            kind,
            pass: pass.map(|pass| set.strings.intern(pass)),
            reason: set.strings.intern(""),
            function: function.map(|function| set.intern_function(function)),
            place: open.position.map(|at| set.intern_place(&at)),
            message: set.strings.intern(message),
        };
        let id = set.add(key, 1, open.hotness);
        self.loops.add(set, id);
        if pass.is_none_or(|pass| !PASSES_OF_OTHER_PANES.contains(&pass)) {
            self.records += 1;
        }
    }
}

/// The symbol of the function that a message says it is about.
fn function_in(message: &str) -> Option<&str> {
    let rest = BEFORE_FUNCTION
        .iter()
        .find_map(|words| scan::after(message, words))?;
    let (symbol, _) = rest.split_once('\'')?;
    (!symbol.is_empty()).then_some(symbol)
}
