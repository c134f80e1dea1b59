//! GCC's messages from `-fopt-info`. They name no pass and no function, and the reason follows the verdict:
//!
//! ```text
//! a.c:27:23: missed: couldn't vectorize loop
//! a.c:27:64: missed: not vectorized, possible dependence between data-refs *_4 and *_7
//! a.c:33:23: optimized: loop vectorized using 16 byte vectors
//! a.c:26:6: note: vectorized 1 loops in function.
//! ```

use super::units::are_other_units;
use crate::input::{Fault, Input, Log, scan};
use crate::llvm::remarks::RemarkKind;
use crate::remarks::join::LoggedRemarks;
use crate::remarks::set::{Copies, Function, LoopKey, RemarkId, RemarkKey, RemarkSet};
use crate::symbols::Position;

/// The word in front of each kind of message.
const KINDS: [(&str, RemarkKind); 3] = [
    ("optimized: ", RemarkKind::Passed),
    ("missed: ", RemarkKind::Missed),
    ("note: ", RemarkKind::Analysis),
];

const NOT_VECTORIZED: &str = "couldn't vectorize loop";
const VECTORIZED: &str = "loop vectorized";
/// It ends the vectorizer's messages on a function, and is at that function's name.
const END_OF_FUNCTION: &str = " loops in function.";

/// A note that starts so is an optimizer's, even right after a warning.
const OPTIMIZER_NOTES: [&str; 4] = [
    "vectorized ",
    "***** ",
    "=== ",
    "Considering inline candidate",
];

/// The name of `-fopt-info`'s group of vectorizing passes, which stands for their own.
pub const VECTORIZER: &str = "vec";
const INLINER: &str = "inline";

/// The groups of `-fopt-info`, each with words of its messages. The first that fits holds.
const GROUPS: [(&str, &[&str]); 3] = [
    (INLINER, &["inlin", "Inlin"]),
    (
        VECTORIZER,
        &[
            "vect",
            "SLP",
            "statement clobbers memory",
            "evolution of ",
            "data-ref",
            "data ref",
        ],
    ),
    ("loop", &["loop", "Loop"]),
];

/// One line of the log.
struct Message<'a> {
    kind: RemarkKind,
    position: Option<Position>,
    text: &'a str,
    step: Step,
    /// Where its function is defined. GCC says that only of loops.
    function: Option<Position>,
}

/// What a message says of a loop.
#[derive(Clone, Copy, PartialEq)]
enum Step {
    Nothing,
    Vectorized,
    NotVectorized,
    /// It adds to the verdict before it.
    Detail,
}

pub fn probe(input: &Input) -> bool {
    let is_message = |line: &str| {
        let message = parse(line);
        // The place is one word: source code and prose have more in front of it.
        let is_placed =
            |message: &Message| message.position.is_some() && !line.starts_with([' ', '\t']);
        message.is_some_and(|message| is_placed(&message) && !line.contains("// "))
    };
    [": optimized: ", ": missed: ", END_OF_FUNCTION]
        .iter()
        .any(|mark| input.has_line(mark, is_message))
}

fn parse(line: &str) -> Option<Message<'_>> {
    let mut rest = line;
    let mut position = None;
    // Only a note is sure to have a position.
    let lacks_position = KINDS
        .iter()
        .any(|&(word, kind)| kind != RemarkKind::Analysis && line.starts_with(word));
    if !lacks_position {
        let (place, after) = scan::split(line, ": ")?;
        let parsed = Position::parse(place.trim_start());
        if parsed.line == 0 {
            return None;
        }
        position = Some(parsed);
        rest = after;
    }
    let (text, kind) = KINDS
        .iter()
        .find_map(|&(word, kind)| Some((rest.strip_prefix(word)?, kind)))?;
    Some(Message {
        kind,
        position,
        text: text.trim(),
        step: Step::Nothing,
        function: None,
    })
}

pub fn read(input: &Input, log: &mut Log) -> Result<LoggedRemarks, Fault> {
    let mut messages = optimizer_messages(input.text);
    mark_loops(&mut messages);
    place_in_functions(&mut messages);

    let mut set = RemarkSet::default();
    let ids: Vec<RemarkId> = messages
        .iter()
        .map(|message| add(&mut set, message))
        .collect();
    let mut latest_loop: Option<LoopKey> = None;
    for (index, message) in messages.iter().enumerate() {
        let copies = match message.step {
            Step::Nothing => continue,
            Step::Vectorized => Copies::VECTORIZED,
            Step::NotVectorized => Copies::SCALAR,
            Step::Detail => Copies::NONE,
        };
        if message.step != Step::Detail {
            let next = messages.get(index + 1);
            if message.step == Step::NotVectorized {
                set.has_mixed_units |= next.is_some_and(|next| is_of_other_compile(next, message));
            }
            let details: &[RemarkId] = match next {
                Some(next) if next.step == Step::Detail => &[ids[index + 1]],
                _ => &[],
            };
            latest_loop = Some(set.loop_key(ids[index], details));
        }
        if let Some(key) = latest_loop {
            set.add_to_loop(key, copies, &[ids[index]]);
        }
    }
    // The Inlines pane counts the inliner's messages as its own records.
    log.records += ids
        .iter()
        .filter(|&&id| set.pass(id) != Some(INLINER))
        .count();
    Ok(LoggedRemarks(set))
}

/// The messages of a log, without the notes that belong to a warning or an error, which look the same.
fn optimizer_messages(text: &str) -> Vec<Message<'_>> {
    let mut messages = Vec::new();
    let mut follows_diagnostic = true;
    for line in scan::lines(text) {
        let Some(message) = parse(line) else {
            let severities = [": warning: ", "error: ", ": remark: "];
            follows_diagnostic |= severities.iter().any(|word| line.contains(word));
            continue;
        };
        let is_surely_optimizers = message.kind != RemarkKind::Analysis
            || OPTIMIZER_NOTES
                .iter()
                .any(|start| message.text.starts_with(start));
        if is_surely_optimizers || !follows_diagnostic {
            follows_diagnostic = false;
            messages.push(message);
        }
    }
    messages
}

fn mark_loops(messages: &mut [Message]) {
    let mut verdict: Option<usize> = None;
    for index in 0..messages.len() {
        let message = &messages[index];
        let step = if verdict.is_some_and(|at| is_detail(message, &messages[at], index - at)) {
            Step::Detail
        } else if message.text == NOT_VECTORIZED {
            Step::NotVectorized
        } else if message.text.starts_with(VECTORIZED) {
            Step::Vectorized
        } else {
            Step::Nothing
        };
        messages[index].step = step;
        if matches!(step, Step::Vectorized | Step::NotVectorized) {
            verdict = Some(index);
        }
    }
}

/// Whether `message` adds to the `verdict` that came `distance` messages before it.
fn is_detail(message: &Message, verdict: &Message, distance: usize) -> bool {
    if verdict.step == Step::NotVectorized {
        let is_reason = message.kind == RemarkKind::Missed && message.text != NOT_VECTORIZED;
        return distance == 1 && is_reason && !is_of_other_compile(message, verdict);
    }
    // The loop's remainder gets narrower vectors, while another copy of the loop gets the same.
    let is_epilogue = message.text.contains(VECTORIZED) && message.text != verdict.text;
    let is_versioning = message.text.contains(" for vectorization ");
    message.position == verdict.position && (is_epilogue || is_versioning)
}

fn is_of_other_compile(one: &Message, other: &Message) -> bool {
    match (&one.position, &other.position) {
        (Some(one), Some(other)) => are_other_units(&one.file, &other.file),
        _ => false,
    }
}

/// Gives the messages on each loop the function whose closing note follows them.
fn place_in_functions(messages: &mut [Message]) {
    let mut closing: Option<usize> = None;
    for index in (0..messages.len()).rev() {
        if messages[index].text.ends_with(END_OF_FUNCTION) {
            closing = Some(index);
        } else if messages[index].step == Step::Nothing {
            continue;
        }
        if let Some(closing) = closing
            && !is_of_other_compile(&messages[index], &messages[closing])
        {
            messages[index].function = messages[closing].position.clone();
        }
    }
}

fn add(set: &mut RemarkSet, message: &Message) -> RemarkId {
    let defined_at = message.function.as_ref().map(|at| set.intern_place(at));
    let key = RemarkKey {
        kind: Some(message.kind),
        pass: group_of(message).map(|group| set.strings.intern(group)),
        reason: set.strings.intern(""),
        function: defined_at.map(|place| set.intern_function(Function::DefinedAt(place))),
        place: message.position.as_ref().map(|at| set.intern_place(at)),
        message: set.strings.intern(message.text),
    };
    set.add(key, 1, None)
}

fn group_of(message: &Message) -> Option<&'static str> {
    if message.step != Step::Nothing {
        return Some(VECTORIZER);
    }
    // What follows a colon is a statement, with the program's own names in it.
    let words = message
        .text
        .split_once(": _")
        .map_or(message.text, |(words, _)| words);
    let (group, _) = GROUPS
        .iter()
        .find(|(_, phrases)| phrases.iter().any(|phrase| words.contains(phrase)))?;
    Some(group)
}
