//! The log of the WebAssembly Micro Runtime's LLVM back end, at `-v=4` or more. One of:
//!
//! ```text
//! [09:06:54:218 - 70000A7C1000]: func aot_func#758 stack 104
//! [09:06:54:218 - 70000A7C1000]: func aot_func_internal#3 stack 8 + 104 + 16
//! [09:06:54:218 - 70000A7C1000]: AOT func#3 stack_size 8 + 104 + 16
//! ```
//!
//! Of three numbers the middle one is the frame; the others are WAMR's estimates for the calls into and out of it.

use crate::frames::model::{Evidence, Record};
use crate::input::{Fault, Input, Log};
use crate::symbols::Name;

pub fn probe(input: &Input) -> bool {
    input.has_line(" stack", |line| {
        split(line).is_some_and(|line| sizes(line.sizes).is_some())
    })
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<Record>, Fault> {
    let mut records = Vec::new();
    let unit = std::sync::Arc::<str>::from(input.path);
    for (number, text) in input.lines() {
        let Some(line) = split(text) else { continue };
        let Some((bytes, estimates)) = sizes(line.sizes) else {
            log.skip(
                number,
                "expected `func NAME stack BYTES` or `stack A + B + C`",
            );
            continue;
        };
        let record = Record::new(Name::new(&line.symbol), bytes, Evidence::WamrLog, &unit);
        records.push(Record {
            thread: line.thread.map(Into::into),
            estimates,
            ..record
        });
    }
    log.records += records.len();
    Ok(records)
}

struct Line<'a> {
    thread: Option<&'a str>,
    symbol: String,
    sizes: &'a str,
}

/// People also quote these lines without the prefix.
fn split(line: &str) -> Option<Line<'_>> {
    let (thread, message) = match line.rsplit_once("]: ") {
        Some((prefix, message)) => (prefix.rsplit_once(" - ").map(|(_, thread)| thread), message),
        None => (None, line.trim_start()),
    };
    if let Some(rest) = message.strip_prefix("AOT func#") {
        let (index, sizes) = rest.split_once(" stack_size")?;
        return Some(Line {
            thread,
            symbol: format!("aot_func_internal#{index}"),
            sizes,
        });
    }
    let rest = message.strip_prefix("func ")?;
    let (symbol, sizes) = rest.split_once(' ').unwrap_or((rest, ""));
    let is_ours = symbol.starts_with("aot_func")
        || (sizes.starts_with("stack ") && (thread.is_some() || symbol.contains('#')));
    let is_about_stack = sizes.starts_with("stack") || "stack".starts_with(sizes);
    (is_ours && is_about_stack).then(|| Line {
        thread,
        symbol: symbol.into(),
        sizes: sizes.trim_start_matches("stack"),
    })
}

fn sizes(text: &str) -> Option<(u64, Option<(u64, u64)>)> {
    match text
        .split('+')
        .map(|number| number.trim().parse().ok())
        .collect::<Option<Vec<u64>>>()?[..]
    {
        [frame] => Some((frame, None)),
        [stub, frame, call] => Some((frame, Some((stub, call)))),
        _ => None,
    }
}
