//! GCC's `-fopt-info-inline` and `-fopt-info-inline-all`.
//!
//! ```text
//! a.c:6:58: optimized:  Inlining int square(int)/1 into int norm(int, int)/2.
//! a.c:22:19: optimized:  Inlined int f(int)/15 into int top(int)/9 which now has time 76.0 and size 32, net change of +5.
//! a.c:24:14: missed:   not inlinable: int top(int)/9 -> int pinned(int)/5, function not inlinable
//! ```
//!
//! There is no chain of call sites, so nesting is approximate. The numbers are often those of copies; names join.

use super::units::Units;
use crate::inlining::model::{Decision, InlineUnit, Producer};
use crate::inlining::tree_builder::InlineTreeBuilder;
use crate::input::{Fault, Input, Log, scan};
use crate::symbols::Position;

/// What a message says of a call.
struct GccMessage<'a> {
    callee: &'a str,
    caller: &'a str,
    is_inlined: bool,
    reason: &'a str,
}

/// Splits `name/12 rest` into the name and the rest.
fn split_function(text: &str) -> Option<(&str, &str)> {
    text.match_indices('/').find_map(|(at, _)| {
        let (_, rest) = scan::number::<u32>(&text[at + 1..])?;
        Some((text[..at].trim(), rest))
    })
}

/// Reads a message. Some name no callee, and mean `considered`, the candidate of an earlier line.
fn parse<'a>(message: &'a str, considered: Option<&'a str>) -> Option<GccMessage<'a>> {
    let after = |starts: [&str; 2]| starts.iter().find_map(|start| message.strip_prefix(start));
    if let Some(rest) = after(["Inlining ", "Inlined "]) {
        return parse_success(rest);
    }
    if let Some(reason) = after(["Not inlining: ", "not inlining recursively: "]) {
        let callee = considered?;
        let caller = if message.contains("recursive") {
            callee
        } else {
            "(caller not named)"
        };
        return Some(GccMessage {
            callee,
            caller,
            is_inlined: false,
            reason,
        });
    }
    let (caller, rest) = split_function(after(["will not early inline: ", "not inlinable: "])?)?;
    let (callee, rest) = split_function(rest.trim_start().strip_prefix("->")?)?;
    Some(GccMessage {
        callee,
        caller,
        is_inlined: false,
        reason: rest.strip_prefix(", ")?,
    })
}

fn parse_success(text: &str) -> Option<GccMessage<'_>> {
    let (callee, rest) = split_function(text)?;
    let (caller, rest) = split_function(rest.strip_prefix(" into ")?)?;
    let reason = if rest.contains("always_inline") {
        "always_inline"
    } else if rest.contains("which now has") {
        "whole-unit inliner"
    } else {
        "early inliner"
    };
    Some(GccMessage {
        callee,
        caller,
        is_inlined: true,
        reason,
    })
}

/// What stands between a line's position and its message.
const KINDS: [&str; 2] = ["optimized: ", "missed: "];

/// Splits a line into its position and its message.
fn split_line(line: &str) -> Option<(&str, &str)> {
    let (position, message) = KINDS.iter().find_map(|kind| line.split_once(kind))?;
    Some((position.trim().trim_end_matches(':'), message.trim()))
}

pub fn probe(input: &Input) -> bool {
    let is_decision =
        |line: &str| split_line(line).is_some_and(|(_, message)| parse(message, None).is_some());
    KINDS.iter().any(|kind| input.has_line(kind, is_decision))
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<InlineUnit>, Fault> {
    let mut units = Units::new(input.path, Producer::Gcc);
    let mut considered = None;
    for (number, line) in input.lines() {
        let Some((position, message)) = split_line(line) else {
            if let Some((_, rest)) = line.split_once("Considering inline candidate ")
                && let Some((candidate, _)) = split_function(rest)
            {
                considered = Some(candidate);
            }
            units.end_unit_at(line);
            continue;
        };
        if let Some(message) = parse(message, considered) {
            add(&mut units.open, &message, Position::parse(position));
            log.records += 1;
        } else if message.starts_with("Inlin") || message.starts_with("not inlinable") {
            log.skip(number, "expected two functions, each as NAME/NUMBER");
        }
    }
    Ok(units.finish())
}

fn add(builder: &mut InlineTreeBuilder, message: &GccMessage, position: Position) {
    let callee = builder.function(message.callee);
    let caller = builder.function(message.caller);
    let reason = builder.reasons.intern(message.reason.trim_end_matches('.'));
    let mut decision = Decision::new(callee, caller, message.is_inlined, reason);
    if position.line > 0 {
        decision.position = Some(position);
    }
    builder.add(decision, None);
}
