//! Remarks among the lines of a log. clang, then opt and llc, then rustc, then lld write them so:
//!
//! ```text
//! a.c:6:40: remark: MESSAGE [-Rpass=inline]
//! remark: a.c:6:40: MESSAGE
//! note: a.rs:6:40 inline (success): MESSAGE
//! a.c:6:40: MESSAGE
//! ```

use super::{Remark, RemarkKind};
use crate::input::scan;
use crate::symbols::Position;

/// The remark on this line of a log, if there is one.
pub fn parse(line: &str) -> Option<Remark<'_>> {
    // A message that starts on the next line, as a frame's layout does, leaves nothing after the word.
    let without_message = || Some((line.trim().strip_suffix(" remark:")?, ""));
    let mut remark = match line.trim().split_once("remark: ").or_else(without_message) {
        Some((before, after)) => from_llvm(before, after),
        None => from_rustc(line.trim()).or_else(|| parse_linker_line(line, &LINKER_WORDS))?,
    };
    take_clang_flag(&mut remark);
    remark.hotness = hotness(remark.message);
    remark.source = line;
    Some(remark)
}

/// `before` and `after` are the two sides of the word `remark`.
fn from_llvm<'a>(before: &'a str, after: &'a str) -> Remark<'a> {
    let (place, message) = match after.split_once(": ") {
        // opt and llc put the position after the word. An unknown one is `<unknown>:0:0`.
        Some((place, message)) if Position::parse(place).column > 0 || place.ends_with(":0") => {
            (place, message)
        }
        _ => (before.trim_end_matches([':', ' ']), after),
    };
    Remark {
        position: known_position(place),
        message,
        ..Remark::default()
    }
}

fn from_rustc(line: &str) -> Option<Remark<'_>> {
    let (_, note) = line.split_once("note: ")?;
    let (head, message) = note.split_once("):")?;
    let (place_and_pass, kind) = head.rsplit_once(" (")?;
    let kind = match kind {
        "success" => RemarkKind::Passed,
        "missed" => RemarkKind::Missed,
        "analysis" => RemarkKind::Analysis,
        _ => return None,
    };
    let (place, pass) = place_and_pass.rsplit_once(' ')?;
    Some(Remark {
        kind: Some(kind),
        pass,
        position: known_position(place),
        message: message.trim_start(),
        ..Remark::default()
    })
}

/// Nothing marks lld's line as a remark, so only a message with some of these words is taken for one.
const LINKER_WORDS: [&str; 3] = [
    " inlined into ",
    " stack bytes in function",
    " increases the cost of inlining ",
];

/// The remark on a linker's line, if its message has any of `words`.
pub fn parse_linker_line<'a>(line: &'a str, words: &[&str]) -> Option<Remark<'a>> {
    let line = line.trim();
    let (start, _) = words.iter().find_map(|words| scan::split(line, words))?;
    let (before, _) = start.rsplit_once(": ")?;
    // The linker may put its own name first.
    let place = before.rsplit(": ").next()?;
    let (file_and_line, column) = place.rsplit_once(':')?;
    if column.parse::<u32>().is_err() || !file_and_line.ends_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    Some(Remark {
        position: known_position(place),
        message: &line[before.len() + ": ".len()..],
        is_from_linker: true,
        hotness: hotness(line),
        source: line,
        ..Remark::default()
    })
}

/// The remark in clang's warning that a pragma could not be obeyed.
pub fn parse_failure(line: &str) -> Option<Remark<'_>> {
    let (rest, flag) = line.trim().strip_suffix(']')?.rsplit_once(" [-W")?;
    // With `-Werror`, that flag stands in front.
    let (_, pass) = flag.split_once("pass-failed")?;
    let (place, message) = rest
        .split_once("warning: ")
        .or(rest.split_once("error: "))?;
    Some(Remark {
        kind: Some(RemarkKind::Failure),
        pass: pass.trim_start_matches('='),
        position: known_position(place.trim_end_matches([':', ' '])),
        message,
        hotness: hotness(message),
        source: line,
        ..Remark::default()
    })
}

/// A further line of one of clang's messages. If it is the last, it has the remark's kind, pass and hotness.
pub fn parse_last_line(line: &str) -> Remark<'_> {
    let mut remark = Remark {
        message: line.trim_end(),
        ..Remark::default()
    };
    take_clang_flag(&mut remark);
    remark.hotness = hotness(remark.message);
    remark
}

/// A message without its closing `(hotness: 300)`.
pub fn without_hotness(message: &str) -> &str {
    match message.rsplit_once(" (hotness: ") {
        Some((words, _)) if hotness(message).is_some() => words,
        _ => message,
    }
}

/// Takes the kind and the pass from the flag that clang names at the end, such as `[-Rpass-missed=inline]`.
fn take_clang_flag(remark: &mut Remark) {
    let Some((message, flag)) = remark.message.rsplit_once(" [-R") else {
        return;
    };
    let Some(flag) = flag.strip_suffix(']') else {
        return;
    };
    let (option, pass) = flag.split_once('=').unwrap_or((flag, ""));
    remark.message = message;
    remark.pass = pass;
    remark.kind = match option {
        "pass" => Some(RemarkKind::Passed),
        "pass-missed" => Some(RemarkKind::Missed),
        "pass-analysis" => Some(RemarkKind::Analysis),
        _ => None,
    };
}

/// The number in a closing `(hotness: 300)`.
fn hotness(message: &str) -> Option<u64> {
    let (_, rest) = message.strip_suffix(')')?.rsplit_once('(')?;
    let (count, _) = scan::number(rest.strip_prefix("hotness: ")?)?;
    Some(count)
}

fn known_position(place: &str) -> Option<Position> {
    // clang-cl writes `a.c(6,40)`.
    if let Some((file, numbers)) = place
        .strip_suffix(')')
        .and_then(|rest| rest.rsplit_once('('))
    {
        let (line, column) = numbers.split_once(',').unwrap_or((numbers, "0"));
        return Some(Position::new(
            file,
            line.parse().ok()?,
            column.parse().ok()?,
        ));
    }
    Some(Position::parse(place)).filter(|position| position.line > 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clang_gives_the_kind_and_the_pass_in_its_flag() {
        let line =
            "a.c:6:40: remark: 'g' not inlined into 'f' (hotness: 30) [-Rpass-missed=inline]";
        let remark = parse(line).unwrap();
        assert_eq!(remark.kind, Some(RemarkKind::Missed));
        assert_eq!(remark.pass, "inline");
        assert_eq!(remark.hotness, Some(30));
        assert_eq!(remark.position, Some(Position::new("a.c", 6, 40)));
        assert_eq!(remark.message, "'g' not inlined into 'f' (hotness: 30)");
    }

    #[test]
    fn opt_puts_the_position_after_the_word() {
        let remark = parse("remark: a.c:6:40: never: at all").unwrap();
        assert_eq!(remark.kind, None);
        assert_eq!(remark.position, Some(Position::new("a.c", 6, 40)));
        assert_eq!(remark.message, "never: at all");
        assert_eq!(parse("remark: <unknown>:0:0: x").unwrap().position, None);
    }

    #[test]
    fn lld_leaves_out_the_word() {
        let remark = parse("h.c:1:0: 8 stack bytes in function 'f'").unwrap();
        assert!(remark.is_from_linker);
        assert_eq!(remark.position, Some(Position::new("h.c", 1, 0)));
        assert_eq!(remark.message, "8 stack bytes in function 'f'");
        assert!(parse("h.c:1:2: warning: g is not inlined into f").is_none());
    }

    #[test]
    fn only_some_notes_of_rustc_are_remarks() {
        let remark = parse("note: a.rs:6:40 inline (success): done").unwrap();
        assert_eq!(remark.kind, Some(RemarkKind::Passed));
        assert_eq!((remark.pass, remark.message), ("inline", "done"));
        assert!(parse("note: required by a bound (here): T").is_none());
    }
}
