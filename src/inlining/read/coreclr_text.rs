//! CoreCLR's inline trees as text, from `JitDump` and `JitPrintInlinedMethods`. They have no hashes.
//!
//! ```text
//! Inlines into 06000004 [via POLICY] NAME:
//!   [INL01 IL=0005 TR=000008 06000002] [INLINED: callee: REASON] NAME
//!     [0 IL=???? TR=000049 06000080] [FAILED: REASON] NAME
//! ```

use crate::inlining::model::{
    Decision, HEX, HEX_TOKEN_DIGITS, InlineFunctionId, InlineNodeId, InlineUnit, Producer,
};
use crate::inlining::reasons::ReasonTable;
use crate::input::{Fault, FileLocation, Input, Log, scan};
use crate::symbols::Name;

/// A method as a heading or an entry names it.
struct NamedMethod<'a> {
    token: Option<u32>,
    name: &'a str,
}

/// The line of one call.
struct CallLine<'a> {
    callee: NamedMethod<'a>,
    offset: Option<u32>,
    is_inlined: bool,
    reason: &'a str,
}

/// An inline whose children may follow.
struct OpenInline {
    indent: usize,
    node: InlineNodeId,
}

fn parse_token(word: &str) -> Option<u32> {
    if word.len() != HEX_TOKEN_DIGITS {
        return None;
    }
    u32::from_str_radix(word, HEX).ok()
}

/// The inside of a leading `[...]`, and the rest.
fn split_brackets(text: &str) -> Option<(&str, &str)> {
    let (inside, rest) = text.strip_prefix('[')?.split_once(']')?;
    Some((inside, rest.trim_start()))
}

fn parse_heading(line: &str) -> Option<NamedMethod<'_>> {
    let mut rest = line.trim().strip_prefix("Inlines into ")?;
    let (first_word, after_word) = scan::word(rest);
    let token = parse_token(first_word);
    if token.is_some() {
        rest = after_word;
    }
    if let Some((policy, name)) = split_brackets(rest)
        && policy.starts_with("via ")
    {
        rest = name;
    }
    Some(NamedMethod {
        token,
        name: rest.strip_suffix(':').unwrap_or(rest),
    })
}

fn is_call_line(text: &str) -> bool {
    text.starts_with('[')
        && ["IL=", "[INLINED", "[FAILED"]
            .iter()
            .any(|word| text.contains(word))
}

fn parse_call(text: &str) -> Option<CallLine<'_>> {
    let (fields, rest) = match split_brackets(text) {
        Some((fields, rest)) if fields.contains("IL=") => (fields, rest),
        _ => ("", text),
    };
    let (verdict, name) = split_brackets(rest)?;
    if name.is_empty() {
        return None;
    }
    let mut reason = verdict;
    for prefix in ["INLINED: ", "FAILED: ", "callee: ", "call site: "] {
        reason = reason.trim_start_matches(prefix);
    }
    let token = fields.rsplit(' ').next().and_then(parse_token);
    let offset = fields
        .split_once("IL=")
        .and_then(|(_, rest)| scan::number(rest));
    Some(CallLine {
        callee: NamedMethod { token, name },
        offset: offset.map(|(offset, _)| offset),
        is_inlined: !verdict.starts_with("FAILED"),
        reason,
    })
}

fn add_method(unit: &mut InlineUnit, method: &NamedMethod) -> InlineFunctionId {
    let function = unit.add_function(Name::new(method.name));
    unit.functions[function].method.token = method.token;
    function
}

pub fn probe(input: &Input) -> bool {
    input.has_line("Inlines into ", |line| {
        parse_heading(line)
            .is_some_and(|method| method.token.is_some() || method.name.contains(':'))
    })
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<InlineUnit>, Fault> {
    let mut unit = InlineUnit::new(input.path, Producer::CoreClrText);
    let mut reasons = ReasonTable::default();
    let mut method = None;
    let mut ancestors: Vec<OpenInline> = Vec::new();
    for (number, line) in input.lines() {
        if let Some(heading) = parse_heading(line) {
            let function = add_method(&mut unit, &heading);
            unit.functions[function].is_root = true;
            method = Some(function);
            ancestors.clear();
        }
        let Some(caller) = method else {
            continue;
        };
        if !is_call_line(line.trim()) {
            continue;
        }
        let Some(call) = parse_call(line.trim()) else {
            log.skip(number, "expected [REASON] and a method");
            continue;
        };
        let indent = scan::indent(line);
        ancestors.truncate(ancestors.partition_point(|open| open.indent < indent));
        input
            .limits
            .check_nesting(ancestors.len(), FileLocation::Line(number))?;
        let callee = add_method(&mut unit, &call.callee);
        let mut decision =
            Decision::new(callee, caller, call.is_inlined, reasons.intern(call.reason));
        decision.offset = call.offset;
        let node = unit.add_leaf(ancestors.last().map(|parent| parent.node), decision);
        ancestors.push(OpenInline { indent, node });
        log.records += 1;
    }
    unit.count_sizes();
    Ok(vec![unit])
}
