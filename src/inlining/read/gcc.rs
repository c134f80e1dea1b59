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
use crate::input::{Fault, Input, Log, scan};
use crate::symbols::Position;

/// `name/12`, and what follows.
fn function(text: &str) -> Option<(&str, &str)> {
    text.match_indices('/')
        .find_map(|(at, _)| Some((text[..at].trim(), scan::number::<u32>(&text[at + 1..])?.1)))
}

/// Callee, caller, success and reason. `considered` is the candidate of the line before.
fn parse<'a>(
    message: &'a str,
    considered: Option<&'a str>,
) -> Option<(&'a str, &'a str, bool, &'a str)> {
    let after = |starts: [&str; 2]| starts.iter().find_map(|start| message.strip_prefix(start));
    if let Some(rest) = after(["Inlining ", "Inlined "]) {
        let (callee, rest) = function(rest)?;
        let (caller, rest) = function(rest.strip_prefix(" into ")?)?;
        let reason = if rest.contains("always_inline") {
            "always_inline"
        } else if rest.contains("which now has") {
            "whole-unit inliner"
        } else {
            "early inliner"
        };
        return Some((callee, caller, true, reason));
    }
    if let Some(reason) = after(["Not inlining: ", "not inlining recursively: "]) {
        let callee = considered?;
        return Some((
            callee,
            if message.contains("recursive") {
                callee
            } else {
                "(caller not named)"
            },
            false,
            reason,
        ));
    }
    let (caller, rest) = function(after(["will not early inline: ", "not inlinable: "])?)?;
    let (callee, rest) = function(rest.trim_start().strip_prefix("->")?)?;
    Some((callee, caller, false, rest.strip_prefix(", ")?))
}

fn split(line: &str) -> Option<(&str, &str)> {
    let (place, message) = ["optimized: ", "missed: "]
        .iter()
        .find_map(|kind| line.split_once(kind))?;
    Some((place.trim().trim_end_matches(':'), message.trim()))
}

pub fn probe(input: &Input) -> bool {
    ["optimized: ", "missed: "].iter().any(|kind| {
        input.has_line(kind, |line| {
            split(line)
                .and_then(|(_, message)| parse(message, None))
                .is_some()
        })
    })
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<InlineUnit>, Fault> {
    let (mut units, mut considered) = (Units::new(input.path, Producer::Gcc), None);
    for (number, line) in input.lines() {
        let Some((place, message)) = split(line) else {
            considered = line
                .split_once("Considering inline candidate ")
                .and_then(|(_, rest)| function(rest))
                .map(|found| found.0)
                .or(considered);
            units.end_unit_at(line);
            continue;
        };
        match parse(message, considered) {
            Some((callee, caller, is_inlined, reason)) => {
                let (callee, caller) = (units.open.function(callee), units.open.function(caller));
                let (reason, position) = (
                    units.open.reasons.intern(reason.trim_end_matches('.')),
                    Some(Position::parse(place)).filter(|at| at.line > 0),
                );
                units.open.add(
                    Decision {
                        callee,
                        caller,
                        is_inlined,
                        reason,
                        position,
                        ..Decision::default()
                    },
                    None,
                );
                log.records += 1;
            }
            None if message.starts_with("Inlin") || message.starts_with("not inlinable") => {
                log.skip(number, "expected two functions, each as NAME/NUMBER")
            }
            None => {}
        }
    }
    Ok(units.finish())
}
