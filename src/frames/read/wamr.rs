//! The log of the WebAssembly Micro Runtime's LLVM back end, at `-v=4` or more. One of:
//!
//! ```text
//! [09:06:54:218 - 70000A7C1000]: func aot_func#758 stack 104
//! [09:06:54:218 - 70000A7C1000]: func aot_func_internal#3 stack 8 + 104 + 16
//! [09:06:54:218 - 70000A7C1000]: AOT func#3 stack_size 8 + 104 + 16
//! ```
//!
//! Of three numbers the middle one is the frame; the others are WAMR's estimates for the calls into and out of it.

use std::sync::Arc;

use crate::frames::model::{CallEstimates, Evidence, FrameRecord};
use crate::input::{Fault, Input, Log};
use crate::symbols::Name;

pub fn probe(input: &Input) -> bool {
    input.has_line(" stack", |line| {
        split(line).is_some_and(|line| parse_sizes(line.sizes).is_some())
    })
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<FrameRecord>, Fault> {
    let mut records = Vec::new();
    let source = Arc::<str>::from(input.path);
    for (number, text) in input.lines() {
        let Some(line) = split(text) else { continue };
        let Some(LoggedSizes { bytes, estimates }) = parse_sizes(line.sizes) else {
            log.skip(
                number,
                "expected `func NAME stack BYTES` or `stack A + B + C`",
            );
            continue;
        };
        let record = FrameRecord::new(Name::new(&line.symbol), bytes, Evidence::WamrLog, &source);
        records.push(FrameRecord {
            thread: line.thread.map(Into::into),
            estimates,
            ..record
        });
    }
    log.records += records.len();
    Ok(records)
}

/// A line about a function's stack, with its sizes still as text.
struct StackLine<'a> {
    thread: Option<&'a str>,
    symbol: String,
    sizes: &'a str,
}

/// Splits a line about a stack. The prefix is optional, since people also quote these lines without it.
fn split(line: &str) -> Option<StackLine<'_>> {
    let (thread, message) = match line.rsplit_once("]: ") {
        Some((prefix, message)) => (prefix.rsplit_once(" - ").map(|(_, thread)| thread), message),
        None => (None, line.trim_start()),
    };
    if let Some(rest) = message.strip_prefix("AOT func#") {
        let (index, sizes) = rest.split_once(" stack_size")?;
        return Some(StackLine {
            thread,
            symbol: format!("aot_func_internal#{index}"),
            sizes,
        });
    }
    let rest = message.strip_prefix("func ")?;
    let (symbol, sizes) = rest.split_once(' ').unwrap_or((rest, ""));
    let is_from_wamr = symbol.starts_with("aot_func")
        || (sizes.starts_with("stack ") && (thread.is_some() || symbol.contains('#')));
    // A log that is cut off may end within the word.
    let is_about_stack = sizes.starts_with("stack") || "stack".starts_with(sizes);
    (is_from_wamr && is_about_stack).then(|| StackLine {
        thread,
        symbol: symbol.into(),
        sizes: sizes.trim_start_matches("stack"),
    })
}

/// The numbers at the end of a line.
struct LoggedSizes {
    bytes: u64,
    estimates: Option<CallEstimates>,
}

fn parse_sizes(text: &str) -> Option<LoggedSizes> {
    let numbers: Option<Vec<u64>> = text
        .split('+')
        .map(|number| number.trim().parse().ok())
        .collect();
    match numbers?[..] {
        [bytes] => Some(LoggedSizes {
            bytes,
            estimates: None,
        }),
        [incoming, bytes, outgoing] => Some(LoggedSizes {
            bytes,
            estimates: Some(CallEstimates { incoming, outgoing }),
        }),
        _ => None,
    }
}
