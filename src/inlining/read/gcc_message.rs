//! The lines in which GCC speaks of inlining, from `-fopt-info-inline-all-internals` and `-Winline`.
//!
//! ```text
//! a.c:6:58: optimized:  Inlining int square(int)/1 into int norm(int, int)/2.
//! a.c:22:19: optimized:  Inlined int f(int)/15 into int top(int)/9 which now has time 76.0 and size 32, net change of +5.
//! a.c:24:14: missed:   not inlinable: int top(int)/9 -> int pinned(int)/5, function not inlinable
//! a.c:7:25: note: Inlining once/0 to top/1 with frequency 1.00
//! a.c: In function 'top':
//! a.c:3:19: warning: inlining failed in call to 'big': function not inlinable [-Winline]
//! a.c:5:28: note: called from here
//! ```

use super::logged::DecisionLog;
use crate::input::{Input, Log, scan};

const UNNAMED_CALLER: &str = "(caller not named)";
const FAILED: &str = "inlining failed in call to ";
const QUOTES: [char; 4] = ['‘', '’', '\'', '`'];

/// A node of GCC's call graph. Its number is often that of a copy, and a warning gives none.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct GccNode<'a> {
    pub name: &'a str,
    pub number: Option<u32>,
}

/// The sorts of message, in the order in which a compile prints them.
#[derive(Clone, Copy, PartialEq)]
pub enum MessageKind {
    EarlyInline,
    /// The whole-unit inliner will look at the call again.
    EarlyMiss,
    Inline,
    Miss,
    /// A body was really copied. Nothing else reports the inlining of a function that is called once.
    Copied,
    Warning,
}

/// What a message says of a call.
#[derive(Clone, Copy)]
pub struct GccMessage<'a> {
    pub kind: MessageKind,
    /// The call's position, as text.
    pub place: &'a str,
    pub callee: GccNode<'a>,
    pub caller: GccNode<'a>,
    pub reason: &'a str,
    /// A command, or the end of another unit's messages, came before it.
    pub follows_boundary: bool,
    /// Callee and caller are from different units.
    pub is_cross_module: bool,
    pub is_from_link: bool,
    /// GCC's own count of inlined calls, if its summary follows this message.
    pub stated_inlines: usize,
}

impl MessageKind {
    pub fn is_early(self) -> bool {
        matches!(self, MessageKind::EarlyInline | MessageKind::EarlyMiss)
    }
}

impl<'a> GccNode<'a> {
    fn named(name: &'a str) -> Self {
        GccNode { name, number: None }
    }
}

impl<'a> GccMessage<'a> {
    fn new(kind: MessageKind, callee: GccNode<'a>, caller: GccNode<'a>, reason: &'a str) -> Self {
        GccMessage {
            kind,
            place: "",
            callee,
            caller,
            reason: reason.trim_end_matches('.'),
            follows_boundary: false,
            is_cross_module: false,
            is_from_link: false,
            stated_inlines: 0,
        }
    }
}

/// Splits `name/12 rest` into the node and the rest.
fn split_node(text: &str) -> Option<(GccNode<'_>, &str)> {
    text.match_indices('/').find_map(|(at, _)| {
        let (number, rest) = scan::number(&text[at + 1..])?;
        let name = symbol_of_part(text[..at].trim());
        Some((
            GccNode {
                name,
                number: Some(number),
            },
            rest,
        ))
    })
}

/// GCC writes a part that it split off a method as `int A::_ZN1A1fEv.part.0(int)`. The symbol alone can be demangled.
fn symbol_of_part(name: &str) -> &str {
    let Some(part) = name.find(".part.") else {
        return name;
    };
    let start = name[..part]
        .rfind([' ', ':', '*', '&'])
        .map_or(0, |at| at + 1);
    let symbol = name[start..].split('(').next().unwrap_or_default();
    if symbol.starts_with("_Z") {
        symbol
    } else {
        name
    }
}

/// Reads a message. Some name no callee, and mean `considered`, the candidate of an earlier line.
fn parse<'a>(message: &'a str, considered: Option<GccNode<'a>>) -> Option<GccMessage<'a>> {
    let after = |starts: [&str; 2]| starts.iter().find_map(|start| message.strip_prefix(start));
    if let Some(rest) = after(["Inlining ", "Inlined "]) {
        return parse_success(rest);
    }
    let is_early = message.starts_with("Not inlining") || message.starts_with("will not early");
    let kind = if is_early {
        MessageKind::EarlyMiss
    } else {
        MessageKind::Miss
    };
    if let Some(reason) = after(["Not inlining: ", "not inlining recursively: "]) {
        let callee = GccNode::named(considered?.name);
        let caller = if message.contains("recursive") {
            callee
        } else {
            GccNode::named(UNNAMED_CALLER)
        };
        return Some(GccMessage::new(kind, callee, caller, reason));
    }
    let (caller, rest) = split_node(after(["will not early inline: ", "not inlinable: "])?)?;
    let (callee, rest) = split_node(rest.trim_start().strip_prefix("->")?)?;
    Some(GccMessage::new(
        kind,
        callee,
        caller,
        rest.strip_prefix(", ")?,
    ))
}

fn parse_success(text: &str) -> Option<GccMessage<'_>> {
    let (callee, rest) = split_node(text)?;
    let (caller, rest) = split_node(rest.strip_prefix(" into ").or(rest.strip_prefix(" to "))?)?;
    let (kind, reason) = if rest.contains("always_inline") {
        (MessageKind::EarlyInline, "always_inline")
    } else if rest.contains("which now has") {
        (MessageKind::Inline, "whole-unit inliner")
    } else if rest.contains("with frequency") {
        (MessageKind::Copied, "called once")
    } else {
        (MessageKind::EarlyInline, "early inliner")
    };
    Some(GccMessage {
        is_cross_module: rest.contains("(cross module)"),
        ..GccMessage::new(kind, callee, caller, reason)
    })
}

/// Splits a line into its position and its message.
fn split_line(line: &str) -> Option<(&str, &str)> {
    let (place, message) = ["optimized: ", "missed: ", "note: "]
        .iter()
        .find_map(|kind| scan::split(line, kind))?;
    Some((place.trim().trim_end_matches(':'), message.trim()))
}

/// Reads what follows `FAILED`, such as `'big': function not inlinable [-Winline]`.
fn parse_warning<'a>(text: &'a str, caller: &'a str) -> Option<GccMessage<'a>> {
    let text = text.rsplit_once(" [-W").map_or(text, |(before, _)| before);
    let (quoted, reason) = text.split_once("’: ").or(text.split_once("': "))?;
    let quoted = quoted
        .split_once("always_inline")
        .map_or(quoted, |(_, name)| name);
    let callee = quoted.trim_start_matches(|c| c == ' ' || QUOTES.contains(&c));
    let [callee, caller] = [callee, caller].map(GccNode::named);
    Some(GccMessage::new(
        MessageKind::Warning,
        callee,
        caller,
        reason,
    ))
}

/// The function that a line such as `In member function 'f':` or `inlined from 'f' at a.c:3:4:` names.
fn enclosing_function(line: &str) -> Option<&str> {
    let (before, rest) = line.split_once(QUOTES)?;
    let (name, _) = rest.rsplit_once(QUOTES)?;
    let is_heading = before.starts_with("In ") || before.contains(": In ");
    (is_heading || before.ends_with("inlined from ")).then_some(name)
}

pub fn probe(input: &Input) -> bool {
    let is_decision =
        |line: &str| split_line(line).is_some_and(|(_, message)| parse(message, None).is_some());
    input.has_line("optimized: ", is_decision)
        || input.has_line("missed: ", is_decision)
        || input.has_line(FAILED, |line| {
            line.contains("warning: ") || line.contains("error: ")
        })
}

pub fn read<'a>(input: &Input<'a>, log: &mut Log) -> Vec<GccMessage<'a>> {
    let mut reader = MessageReader::default();
    for (number, line) in (1..).zip(scan::lines(input.text)) {
        if let Err(problem) = reader.read_line(line) {
            log.skip(number, problem);
        }
    }
    reader.messages
}

/// The state of reading one log.
#[derive(Default)]
struct MessageReader<'a> {
    messages: Vec<GccMessage<'a>>,
    considered: Option<GccNode<'a>>,
    /// The function that warnings are about.
    function: Option<&'a str>,
    /// The latest message is a warning, whose call a later line will place.
    awaits_call: bool,
    has_inliner_ended: bool,
    follows_command: bool,
}

impl<'a> MessageReader<'a> {
    fn read_line(&mut self, line: &'a str) -> Result<(), &'static str> {
        if let Some((_, rest)) = scan::split(line, FAILED) {
            let caller = self.function.unwrap_or(UNNAMED_CALLER);
            self.add(parse_warning(rest, caller).ok_or("expected 'CALLEE': REASON")?);
        } else if let Some((before, _)) = scan::split(line, ": called from here") {
            if std::mem::take(&mut self.awaits_call)
                && let Some(warning) = self.messages.last_mut()
                && let Some((place, _)) = before.rsplit_once(": ")
            {
                warning.place = place.trim();
            }
        } else if let Some((place, text)) = split_line(line) {
            return self.read_message(place, text);
        } else if let Some(count) = stated_inlines(line) {
            if let Some(latest) = self.messages.last_mut() {
                latest.stated_inlines = latest.stated_inlines.saturating_add(count);
            }
            self.has_inliner_ended = true;
        } else if let Some(function) = enclosing_function(line) {
            self.function = Some(function);
        } else if DecisionLog::is_command(line) {
            self.follows_command = true;
        }
        Ok(())
    }

    fn read_message(&mut self, place: &'a str, text: &'a str) -> Result<(), &'static str> {
        if let Some(rest) = text.strip_prefix("Considering inline candidate ") {
            self.considered = split_node(rest).map(|(node, _)| node);
        } else if let Some(message) = parse(text, self.considered) {
            self.add(GccMessage { place, ..message });
        } else if ["Inlin", "not inlinable", "will not early"]
            .iter()
            .any(|start| text.starts_with(start))
        {
            return Err("expected two functions, each as NAME/NUMBER");
        }
        Ok(())
    }

    fn add(&mut self, mut message: GccMessage<'a>) {
        message.follows_boundary = std::mem::take(&mut self.follows_command);
        // These two still follow the inliner's summary.
        if !matches!(message.kind, MessageKind::Copied | MessageKind::Warning) {
            message.follows_boundary |= std::mem::take(&mut self.has_inliner_ended);
        }
        self.awaits_call = message.kind == MessageKind::Warning;
        self.messages.push(message);
    }
}

/// The first number of `Inlined 17 calls, eliminated 3 functions`.
fn stated_inlines(line: &str) -> Option<usize> {
    let (_, rest) = scan::split(line, "Inlined ")?;
    let (count, rest) = scan::number(rest)?;
    rest.starts_with(" calls, eliminated ").then_some(count)
}
