//! CoreCLR's inline trees as text, from `JitDump` and `JitPrintInlinedMethods`. They have no hashes.
//!
//! ```text
//! Inlines into 06000004 [via POLICY] NAME:
//!   [INL01 IL=0005 TR=000008 06000002] [INLINED: callee: REASON] NAME
//!     [0 IL=???? TR=000049 06000080] [FAILED: REASON] NAME
//! ```

use crate::inlining::model::{Decision, InlineUnit, Producer};
use crate::inlining::reasons::Reason;
use crate::input::{Fault, Input, Log, scan};
use crate::symbols::Name;

fn token(word: &str) -> Option<u32> {
    u32::from_str_radix(word, 16)
        .ok()
        .filter(|_| word.len() == 8)
}

/// The inside of a leading `[...]`, and the rest.
fn group(text: &str) -> Option<(&str, &str)> {
    text.strip_prefix('[')?
        .split_once(']')
        .map(|(inside, rest)| (inside, rest.trim_start()))
}

fn heading(line: &str) -> Option<(Option<u32>, &str)> {
    let rest = line.trim().strip_prefix("Inlines into ")?;
    let token = token(scan::word(rest).0);
    let rest = if token.is_some() {
        scan::word(rest).1
    } else {
        rest
    };
    let name = group(rest)
        .filter(|(inside, _)| inside.starts_with("via "))
        .map_or(rest, |(_, name)| name);
    Some((token, name.strip_suffix(':').unwrap_or(name)))
}

pub fn probe(input: &Input) -> bool {
    input.has_line("Inlines into ", |line| {
        heading(line).is_some_and(|(token, name)| token.is_some() || name.contains(':'))
    })
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<InlineUnit>, Fault> {
    let (mut unit, mut method) = (InlineUnit::new(input.path, Producer::CoreClrText), None);
    // The open ancestors, each with its indentation.
    let mut path: Vec<(usize, u32)> = Vec::new();
    for (number, line) in input.lines() {
        if let Some((token, name)) = heading(line) {
            let function = unit.add_function(Name::new(name));
            (
                unit.functions[function].method.token,
                unit.functions[function].is_root,
            ) = (token, true);
            (method, path) = (Some(function), Vec::new());
        }
        let (Some(caller), text) = (method, line.trim()) else {
            continue;
        };
        let is_entry = text.starts_with('[')
            && ["IL=", "[INLINED", "[FAILED"]
                .iter()
                .any(|word| text.contains(word));
        let (fields, rest) = group(text)
            .filter(|(inside, _)| inside.contains("IL="))
            .unwrap_or(("", text));
        let Some((verdict, name)) = group(rest).filter(|(_, name)| is_entry && !name.is_empty())
        else {
            if is_entry {
                log.skip(number, "expected [REASON] and a method");
            }
            continue;
        };
        let callee = unit.add_function(Name::new(name));
        unit.functions[callee].method.token = fields.rsplit(' ').next().and_then(token);
        let reason = ["INLINED: ", "FAILED: ", "callee: ", "call site: "]
            .iter()
            .fold(verdict, |reason, prefix| reason.trim_start_matches(prefix));
        let offset = fields
            .split_once("IL=")
            .and_then(|(_, rest)| scan::number(rest))
            .map(|(offset, _)| offset);
        path.truncate(path.partition_point(|&(indent, _)| indent < scan::indent(line)));
        input
            .limits
            .check_nesting(path.len())
            .map_err(|message| Fault::line(number, message))?;
        let decision = Decision {
            callee,
            caller,
            is_inlined: !verdict.starts_with("FAILED"),
            reason: Reason::new(reason),
            offset,
            ..Decision::default()
        };
        path.push((
            scan::indent(line),
            unit.add_leaf(path.last().map(|parent| parent.1), decision),
        ));
        log.records += 1;
    }
    unit.count_sizes();
    Ok(vec![unit])
}
