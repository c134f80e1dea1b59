//! The prefixes that containers, CI systems, build tools and IDEs put in front of a compiler's lines.
//!
//! ```text
//! #8 1.820 src/grid.cpp:9:5: warning: stack usage is 2064 bytes
//! web-1  | Time variable                  usr           sys          wall
//! 2>  note: a.rs:6:40 inline (success): 'g' inlined into 'f'
//! ```
//!
//! No vendor is known here. Some lines show by their own shape where the compiler's text starts, and what stands
//! before that is a prefix. Its pattern is then taken off every line that has it.

use super::phrases::{PhraseHit, Phrases};
use super::prefix_pattern::PrefixPattern;
use super::scan;
use super::timestamps::after_timestamp;
use crate::lazy::Lazy;

/// What compilers write at the very start of a line.
const LINE_STARTS: &[&str] = &[
    "Time variable ",
    "Execution times (seconds)",
    "===----------",
    "time: {\"pass\"",
    "Total across all functions",
    "Cumulative function times:",
    "{\"user\": {\"duration\"",
    "{\"wall\": {\"duration\"",
    "--- !Passed",
    "--- !Missed",
    "--- !Analysis",
    "; ModuleID = '",
    "graph: { title: \"",
    "digraph \"",
    "HeapProfileRecords:",
    "MemprofProfile:",
    "MemProf hinting: ",
    "Inlines into ",
    "<InlineForest",
    "JIT Compilation time report:",
    "\"Method Name\",\"Assembly",
    "{\"traceEvents\"",
    "# ninja log v",
    "const UNIT_DATA = [",
    "{\"reason\":\"compiler-",
    "{\"$message_type\"",
];

/// What compilers write further on in a line, and how such a line starts.
const LANDMARKS: &[(&str, LineStart)] = &[
    (": warning: ", LineStart::Position),
    (": error: ", LineStart::Position),
    (": remark: ", LineStart::Position),
    (": optimized: ", LineStart::Position),
    (": missed: ", LineStart::Position),
    ("\tstatic", LineStart::Position),
    ("\tdynamic", LineStart::Position),
    (" static\n", LineStart::Position),
    ("; rss: ", LineStart::Words("time: ")),
    (" (success): ", LineStart::Words("note: ")),
    (" (missed): ", LineStart::Words("note: ")),
    (" (analysis): ", LineStart::Words("note: ")),
    (" inlined into ", LineStart::Words("remark: ")),
];

/// The characters with which a prefix is set off from the text, and which hardly end a word of a path.
const SEPARATORS: [char; 4] = ['|', '>', ']', ':'];
/// A line that starts so is source code or a test's expectation, which only quotes a compiler.
const COMMENT_STARTS: [&str; 7] = ["//", "/*", "* ", ";", "# ", "-- ", "'"];

/// The most bytes that a prefix may have.
const LONGEST_PREFIX: usize = 256;
/// Every pattern is tried on every line, so no more than this many are learnt.
const MOST_PATTERNS: usize = 256;
/// How many lines on either side may bear out a doubtful prefix.
const NEIGHBOURS: usize = 4;

/// How a line that holds a landmark starts.
#[derive(Clone, Copy)]
enum LineStart {
    /// With `FILE:LINE:`.
    Position,
    Words(&'static str),
}

/// The patterns of the prefixes in one text.
#[derive(Default)]
pub struct Prefixes(Vec<PrefixPattern>);

impl Prefixes {
    pub fn learn(text: &str) -> Self {
        static PHRASES: Lazy<Phrases> = Lazy::new();
        let phrases = PHRASES.get_or_init_serially(|| {
            let landmarks = LANDMARKS.iter().map(|(phrase, _)| *phrase);
            Phrases::new(LINE_STARTS.iter().copied().chain(landmarks))
        });
        let mut prefixes = Prefixes::default();
        for hit in phrases.in_lines(text) {
            if let Some(prefix) = prefix_of(text, &hit) {
                prefixes.add(PrefixPattern::of(prefix));
            }
        }
        prefixes
    }

    fn add(&mut self, pattern: PrefixPattern) {
        if let Some(known) = self.0.iter_mut().find(|old| old.has_fields_of(&pattern)) {
            known.closing_blanks = known.closing_blanks.min(pattern.closing_blanks);
        } else if self.0.len() < MOST_PATTERNS {
            self.0.push(pattern);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The line without the longest prefix that it has.
    pub fn strip<'a>(&self, line: &'a str) -> &'a str {
        let rests = self.0.iter().filter_map(|pattern| pattern.strip(line));
        rests.min_by_key(|rest| rest.len()).unwrap_or(line)
    }
}

fn prefix_of<'a>(text: &str, hit: &PhraseHit<'a>) -> Option<&'a str> {
    let before = &hit.line[..hit.start];
    let Some(landmark) = hit.phrase.checked_sub(LINE_STARTS.len()) else {
        return is_prefix_of_words(text, hit.line, before).then_some(before);
    };
    match LANDMARKS[landmark].1 {
        LineStart::Words(words) => {
            let (prefix, _) = scan::split(before, words)?;
            is_prefix_of_words(text, hit.line, prefix).then_some(prefix)
        }
        LineStart::Position => prefix_before_path(text, hit.line, before),
    }
}

/// Before a compiler's own words, a stamp cannot be the start of a folder's name.
fn is_prefix_of_words(text: &str, line: &str, start: &str) -> bool {
    let is_one_stamp = start
        .strip_suffix(' ')
        .is_some_and(|word| is_stamp(word) && !word.contains(' '));
    is_one_stamp || is_prefix(text, line, start)
}

/// Whether a word is more than a small number, as `1.510` and `00O` are.
fn is_stamp(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_digit()) && word.parse::<u16>().is_err()
}

/// The prefix of a line that goes on with `FILE:LINE:`. A path may hold blanks, so each word may be its first.
fn prefix_before_path<'a>(text: &str, line: &str, head: &'a str) -> Option<&'a str> {
    let path_end = end_of_path(head)?;
    let bytes = &head.as_bytes()[..path_end];
    for end in (1..path_end).rev() {
        let is_word_start = match bytes[end - 1] {
            b' ' | b'\t' | b'>' | b'|' => !bytes[end].is_ascii_whitespace(),
            _ => false,
        };
        if is_word_start && is_prefix(text, line, &head[..end]) {
            return Some(&head[..end]);
        }
    }
    None
}

/// Where the path of the first `FILE:LINE` or `FILE(LINE` ends. Times and `[util.py:446]` are no such thing.
fn end_of_path(head: &str) -> Option<usize> {
    let head = &head[..head.floor_char_boundary(2 * LONGEST_PREFIX)];
    for at in memchr::memchr2_iter(b':', b'(', head.as_bytes()) {
        let Some((_, rest)) = scan::number::<u32>(&head[at + 1..]) else {
            continue;
        };
        let follows_digit = head[..at].ends_with(|last: char| last.is_ascii_digit());
        // The extension of a Fortran file ends in a digit too.
        let is_time = follows_digit && !is_fortran(&head[..at]);
        let goes_on = rest.is_empty() || rest.starts_with([':', ',', ')']);
        if !is_time && goes_on && !rest.starts_with(": ") {
            return Some(at);
        }
    }
    None
}

/// Fortran's extensions, such as `.f90` and `.F03`, end in digits as the hour of a time does.
fn is_fortran(path: &str) -> bool {
    let before_year = path.trim_end_matches(|last: char| last.is_ascii_digit());
    before_year.ends_with(".f") || before_year.ends_with(".F")
}

/// Whether `start`, with which `line` of `text` begins, is a prefix and not the line's own text.
fn is_prefix(text: &str, line: &str, start: &str) -> bool {
    let fields = start.trim_ascii();
    if fields.is_empty() || start.len() > LONGEST_PREFIX || is_code(start) {
        return false;
    }
    if fields.ends_with(SEPARATORS) {
        // `<stdin>`, `</Method>` and `/home/[old] copy/` are the text's own.
        return !fields.starts_with(['<', '/', '.']);
    }
    if start.ends_with('\t') || ends_with_stamp(fields) {
        return true;
    }
    start.ends_with([' ', '+']) && is_borne_out(text, line, start)
}

fn is_code(start: &str) -> bool {
    let first = start.trim_ascii_start();
    let is_comment = COMMENT_STARTS.iter().any(|mark| first.starts_with(mark));
    let is_in_string = start.matches('"').count() % 2 == 1;
    // The lines of source that a diagnostic quotes stand behind an indented `12 | `.
    let is_quoted_source = start.starts_with(' ') && first.contains("| ");
    is_comment || is_in_string || is_quoted_source || start.contains(['{', '`'])
}

/// Whether the last word is a time, or a number that follows other fields than the words of a folder's name.
fn ends_with_stamp(fields: &str) -> bool {
    let Some((earlier, last)) = fields.rsplit_once([' ', '\t']) else {
        return false;
    };
    let is_number = |word: &str| word.starts_with(|first: char| first.is_ascii_digit());
    let has_time = |word: &str| after_timestamp(word).is_some();
    let is_tagged = earlier.starts_with(['#', '[']) || earlier.ends_with(SEPARATORS);
    is_number(last) && (is_tagged || fields.split_ascii_whitespace().any(has_time))
}

/// Whether a line nearby has the same prefix before something that is not the rest of a path.
///
/// In a clean file, lines that start with `My Project/` or `2024 build/` all go on with a position.
fn is_borne_out(text: &str, line: &str, start: &str) -> bool {
    let pattern = PrefixPattern::of(start);
    let last_word = start.split_ascii_whitespace().next_back().unwrap_or("");
    let is_stamp = is_stamp(last_word) && !start.contains(['/', '\\']);
    let folder = |rest: &str| rest.split(['/', ':']).next().map(str::to_owned);
    let bears_out = |neighbour: &str| {
        let Some(rest) = pattern.strip(neighbour) else {
            return false;
        };
        if rest.is_empty() || rest.starts_with(' ') {
            return true;
        }
        // One folder's name does not change from line to line.
        let changes =
            || !neighbour.starts_with(start) && folder(rest) == folder(&line[start.len()..]);
        is_stamp && (!rest.contains(':') || changes())
    };
    let (above, below) = text.split_at(scan::offset_in(text, line));
    let mut neighbours = above.rsplit('\n').take(NEIGHBOURS + 1);
    neighbours.any(bears_out) || scan::lines(below).take(NEIGHBOURS + 1).any(bears_out)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stripped(text: &str) -> Vec<&str> {
        let prefixes = Prefixes::learn(text);
        text.lines().map(|line| prefixes.strip(line)).collect()
    }

    #[test]
    fn prefixes_of_any_width_go_and_indentation_stays() {
        let lines = ["My Files/a.c:9:5: warning: big", "    9 | int f() {"];
        for [first, second] in [
            ["#8 9.510 ", "#8 10.12 "],
            ["| ", "| "],
            ["web-1  | ", "web-12 | "],
            ["9>", "10>"],
            ["1>  ", "1>  "],
            ["[   9s] ", "[1000s] "],
            ["00O ", "01E "],
            ["1.510 ", "12.00 "],
            ["DEBUG util.py:446:  ", "DEBUG util.py:446:  "],
            ["Step #0 - \"build\": ", "Step #0 - \"build\": "],
            [
                "linux\tRun make\t2026-01-02T03:04:05.67Z ",
                "linux\tRun make\t2026-01-02T03:04:06.12Z ",
            ],
        ] {
            let text = format!("NOTE: start\n{first}{}\n{second}{}\n", lines[0], lines[1]);
            assert_eq!(stripped(&text), ["NOTE: start", lines[0], lines[1]]);
        }
    }

    #[test]
    fn a_fortran_file_is_no_time_of_day() {
        for file in ["a.f90", "a.F90", "a.f03"] {
            let line = format!("{file}:9:5: warning: big");
            assert_eq!(stripped(&format!("web-1 | {line}\n")), [line]);
        }
    }

    #[test]
    fn a_clean_file_stays_as_it_is() {
        for text in [
            "My Project/a.c:1:1:f\t8\tstatic\nMy Project/a.c:2:1:g\t8\tstatic\n",
            "01 intro/a.c:1:1: warning: x\n2 warnings generated.\n",
            "1.2.3 final/a.c:1:1: remark: x\n1.2.3 final/b.c:1:1: remark: x\n",
            "/home/[old] copy/a.c:1:1:A<B> f(int)\t8\tstatic\n",
            "a.cpp:_Z1fv\t8\tstatic\n",
            "; CHECK: a.c:1:1: remark: x\n// Time variable usr\n",
            "[09:06:54:689 - 70000A7C1000]: func f stack 0\n",
        ] {
            assert!(Prefixes::learn(text).is_empty(), "{text}");
        }
    }
}
