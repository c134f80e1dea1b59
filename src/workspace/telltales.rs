//! The phrases that betray a format, however the rest of their line is worded.
//!
//! One pass finds them all. They show what else a large document holds, and which lines no reader has claimed, so
//! that a wording that nobody foresaw gives a warning and not silence.

use crate::input::{Phrases, scan};
use crate::lazy::Lazy;

/// A phrase of some compiler's output.
pub struct Telltale {
    phrase: &'static str,
    /// What such a line is, in words for the user.
    pub what: &'static str,
    /// The names of the formats that read such lines.
    pub formats: &'static [&'static str],
    /// Whether the text before the phrase and that after it are a compiler's, and not prose about it.
    fits: fn(&str, &str) -> bool,
    /// Such a line needs no other to be read, so its format's probe can judge it alone.
    pub stands_alone: bool,
}

/// A line with a telltale phrase.
pub struct TelltaleLine<'a> {
    pub telltale: &'static Telltale,
    pub line: &'a str,
    /// Whether it is surely output. Source code and manuals have the phrases too.
    pub is_output: bool,
}

impl Telltale {
    const fn new(phrase: &'static str, kind: LineKind, fits: fn(&str, &str) -> bool) -> Self {
        Telltale {
            phrase,
            what: kind.what,
            formats: kind.formats,
            fits,
            stands_alone: false,
        }
    }

    const fn alone(mut self) -> Self {
        self.stands_alone = true;
        self
    }
}

/// What several phrases are the sign of.
struct LineKind {
    what: &'static str,
    formats: &'static [&'static str],
}

const fn kind(what: &'static str, formats: &'static [&'static str]) -> LineKind {
    LineKind { what, formats }
}

const STACK_USAGE: LineKind = kind("a line of -fstack-usage", &["stack-usage"]);
const FRAME_WARNING: LineKind = kind("a warning about a stack frame", &["frame-warnings"]);
const FRAME_REMARK: LineKind = kind("a remark on a stack frame", &["llvm-frame-remarks"]);
const WAMR: LineKind = kind("WAMR's size of a frame", &["wamr-log"]);
const CALL_GRAPH: LineKind = kind("a call of -fcallgraph-info", &["gcc-call-graph-info"]);
const INLINE_REMARK: LineKind = kind(
    "a remark on inlining",
    &["llvm-inline-remarks", "llvm-inline-replay"],
);
const YAML_REMARK: LineKind = kind("a remark in YAML", &["llvm-remarks-yaml"]);
const GCC_INLINING: LineKind = kind("GCC's note on inlining", &["gcc-opt-info"]);
const LOOP_REMARK: LineKind = kind("a remark on a loop", &["llvm-remarks"]);
const GCC_LOOP: LineKind = kind("GCC's note on a loop", &["gcc-remarks"]);
const CORECLR: LineKind = kind(
    "an inline tree of CoreCLR",
    &["coreclr-text", "coreclr-xml", "coreclr-replay"],
);
const JIT_TIMES: LineKind = kind(
    "the .NET JIT's timers",
    &["jit-time-csv", "jit-time-report"],
);
const HINT: LineKind = kind("a MemProf hint", &["hinted-sizes"]);
const PROFILE: LineKind = kind("a memory profile", &["memprof-yaml", "memprof-raw-listing"]);
const GCC_TIMES: LineKind = kind("GCC's time report", &["gcc-time-report"]);
const TIMERS: LineKind = kind(
    "a table of timers",
    &["llvm-time-report", "mlir-timing", "llvm-time-json"],
);
const RUSTC_TIME: LineKind = kind("a row of rustc's -Z time-passes", &["rustc-time-passes"]);
const SUBZERO: LineKind = kind("Subzero's timing", &["subzero"]);
const TRACE: LineKind = kind("a time trace", &["time-trace"]);
const IR: LineKind = kind("LLVM IR", &["llvm-ir"]);

pub const TELLTALES: &[Telltale] = &[
    Telltale::new("\tstatic", STACK_USAGE, follows_size),
    Telltale::new("\tdynamic", STACK_USAGE, follows_size),
    Telltale::new("[-Wstack-usage=", FRAME_WARNING, ends_diagnostic).alone(),
    Telltale::new("-Wframe-larger-than", FRAME_WARNING, ends_diagnostic).alone(),
    Telltale::new("=stack-usage=", FRAME_WARNING, ends_diagnostic).alone(),
    Telltale::new("=frame-larger-than=", FRAME_WARNING, ends_diagnostic).alone(),
    Telltale::new("stack frame size (", FRAME_WARNING, precedes_number).alone(),
    Telltale::new("stack usage is ", FRAME_WARNING, precedes_number).alone(),
    Telltale::new("stack bytes in function", FRAME_REMARK, follows_number),
    Telltale::new("Offset: [SP", FRAME_REMARK, starts_line),
    Telltale::new("aot_func", WAMR, is_wamr_size),
    Telltale::new("edge: { sourcename: ", CALL_GRAPH, |_, after| {
        after.contains("\" label: \"")
    }),
    Telltale::new("[-Rpass=inline]", INLINE_REMARK, ends_line),
    Telltale::new("[-Rpass-missed=inline]", INLINE_REMARK, ends_line),
    Telltale::new("inlined into '", INLINE_REMARK, |_, after| {
        after.contains("(cost=")
    }),
    Telltale::new("--- !Passed", YAML_REMARK, ends_line),
    Telltale::new("--- !Missed", YAML_REMARK, ends_line),
    Telltale::new("--- !Analysis", YAML_REMARK, ends_line),
    Telltale::new("optimized:  Inlin", GCC_INLINING, follows_position),
    Telltale::new("missed:   not inlinable", GCC_INLINING, follows_position),
    Telltale::new("=loop-vectorize]", LOOP_REMARK, |before, after| {
        before.contains(" [-Rpass") && ends_line(before, after)
    }),
    Telltale::new(" loop-vectorize (", LOOP_REMARK, |before, _| {
        before.contains("note: ")
    }),
    Telltale::new("optimized: loop vectorized", GCC_LOOP, follows_position),
    Telltale::new(
        "missed: couldn't vectorize loop",
        GCC_LOOP,
        follows_position,
    ),
    Telltale::new("Inlines into ", CORECLR, precedes_number),
    Telltale::new("<InlineForest", CORECLR, starts_line),
    Telltale::new("MemProf hinting: ", HINT, |_, after| has_digit(after)),
    Telltale::new("HeapProfileRecords:", PROFILE, ends_line),
    Telltale::new("Time variable ", GCC_TIMES, |_, after| {
        after.contains(" wall")
    }),
    Telltale::new("phase opt and generate ", GCC_TIMES, |_, after| {
        after.contains("%)")
    }),
    Telltale::new("Execution times (seconds)", GCC_TIMES, ends_line),
    Telltale::new("--Wall Time--", TIMERS, |_, after| after.contains("Name")),
    Telltale::new("\"time.", TIMERS, |before, after| {
        before.trim().is_empty() && after.contains(".wall\": ")
    }),
    Telltale::new("; rss: ", RUSTC_TIME, follows_number).alone(),
    Telltale::new("time: {\"pass\"", RUSTC_TIME, starts_line).alone(),
    Telltale::new("Total across all functions", SUBZERO, starts_line),
    Telltale::new("JIT Compilation time report:", JIT_TIMES, ends_line),
    Telltale::new("\"Method Name\",\"Assembly", JIT_TIMES, starts_line),
    Telltale::new("{\"traceEvents\":[", TRACE, starts_line),
    Telltale::new("; ModuleID = '", IR, starts_line),
];

/// A line that starts so is source code or a test's expectation.
const COMMENT_STARTS: [&str; 5] = ["//", "/*", "* ", ";", "# "];

/// The lines of `text` that hold a telltale phrase.
pub fn lines(text: &str) -> impl Iterator<Item = TelltaleLine<'_>> {
    static ALL: Lazy<TelltaleSearch> = Lazy::new();
    ALL.get_or_init_serially(|| TelltaleSearch::among(|_| true))
        .lines(text)
}

/// A search for some of the telltales. One for a few is several times as fast as that for all.
pub struct TelltaleSearch {
    telltales: Vec<&'static Telltale>,
    phrases: Phrases,
}

impl TelltaleSearch {
    pub fn among(is_wanted: impl Fn(&Telltale) -> bool) -> Self {
        let telltales: Vec<_> = TELLTALES.iter().filter(|one| is_wanted(one)).collect();
        let phrases = Phrases::new(telltales.iter().map(|telltale| telltale.phrase));
        TelltaleSearch { telltales, phrases }
    }

    pub fn lines<'a>(&'a self, text: &'a str) -> impl Iterator<Item = TelltaleLine<'a>> {
        self.phrases.in_lines(text).map(|hit| {
            let telltale = self.telltales[hit.phrase];
            let before = &hit.line[..hit.start];
            let after = &hit.line[hit.start + telltale.phrase.len()..];
            TelltaleLine {
                telltale,
                line: hit.line,
                is_output: (telltale.fits)(before, after) && !is_code(before),
            }
        })
    }
}

/// Whether what follows `before` is in a comment or a string.
fn is_code(before: &str) -> bool {
    let start = before.trim_ascii_start();
    let is_comment = COMMENT_STARTS.iter().any(|mark| start.starts_with(mark));
    let is_open = |quote: u8| memchr::memchr_iter(quote, before.as_bytes()).count() % 2 == 1;
    is_comment || is_open(b'"') || is_open(b'`')
}

fn has_digit(text: &str) -> bool {
    text.contains(|character: char| character.is_ascii_digit())
}

fn starts_line(before: &str, _after: &str) -> bool {
    before.trim_ascii().is_empty()
}

fn ends_line(_before: &str, after: &str) -> bool {
    after.trim_ascii().is_empty()
}

fn follows_number(before: &str, _after: &str) -> bool {
    let before = before.trim_ascii_end();
    before.ends_with(|last: char| last.is_ascii_digit())
}

fn precedes_number(_before: &str, after: &str) -> bool {
    after.starts_with(|first: char| first.is_ascii_digit())
}

fn follows_position(before: &str, _after: &str) -> bool {
    before.is_empty() || before.ends_with(": ")
}

/// Whether the phrase is the third field of a line, after a name and a number.
fn follows_size(before: &str, _after: &str) -> bool {
    let Some((head, size)) = before.rsplit_once('\t') else {
        return false;
    };
    head.contains(':') && size.parse::<u64>().is_ok()
}

/// Whether the phrase is in the brackets in which a diagnostic names its option, and not in a command.
fn ends_diagnostic(before: &str, after: &str) -> bool {
    let is_last = after.trim_ascii_end().ends_with(']') && !after.trim_ascii().contains(' ');
    is_last && before.contains(": ") && has_digit(before)
}

fn is_wamr_size(before: &str, after: &str) -> bool {
    let size = scan::split(after, " stack ");
    before.ends_with("func ") && size.is_some_and(|(name, size)| precedes_number(name, size))
}

#[cfg(test)]
mod tests {
    use super::super::subjects::SUBJECTS;
    use super::*;

    #[test]
    fn every_format_that_is_named_exists() {
        let all = SUBJECTS.iter().flat_map(|subject| subject.formats);
        let names: Vec<&str> = all.map(|format| format.name).collect();
        for name in TELLTALES.iter().flat_map(|telltale| telltale.formats) {
            assert!(names.contains(name), "{name}");
        }
    }
}
