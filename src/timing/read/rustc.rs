//! rustc's `-Z time-passes`, as text or with `-Z time-passes-format=json`.
//!
//! ```text
//! time:   0.190; rss:   40MB ->   50MB (  +10MB)    type_check_crate
//! time: {"pass":"parse_crate","time":0.0020784,"rss_start":34951168,"rss_end":37052416}
//! ```
//!
//! A row has neither depth nor start, so nesting is known only for the passes listed here, and flat time not at all.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::build_log::AnnouncedSources;
use super::cells::parse_seconds;
use crate::input::{Fault, FileLocation, Input, Log, scan};
use crate::timing::report::TimeReport;
use crate::timing::report_kind::{Clock, ReportProducer, ticks};
use crate::timing::tree::TimerNodeId;

const ROW_START: &str = "time: ";

/// The name of a crate's last row.
const TOTAL: &str = "total";

const CAVEAT: &str =
    "rustc prints no nesting. Passes known to contain others are shown so; the rest may overlap.";

/// Passes that run once for a crate, so that a second row is another crate's.
const ONCE_PER_CRATE: [&str; 6] = [
    "parsing",
    "parse_crate",
    "macro_expand_crate",
    "type_check_crate",
    "codegen_crate",
    "link_crate",
];

/// Each pass that is known to contain others, with those others. Outer ones come first.
const NESTED_PASSES: &[(&str, &[&str])] = &[
    (
        "macro_expand_crate",
        &["expand_crate", "check_unused_macros"],
    ),
    (
        "resolve_crate",
        &[
            "finalize_imports",
            "compute_effective_visibilities",
            "finalize_macro_resolutions",
            "late_resolve_crate",
            "resolve_postprocess",
        ],
    ),
    ("type_check_crate", &["coherence_checking"]),
    (
        "misc_checking_3",
        &["lint_checking", "privacy_checking_modules"],
    ),
    ("lint_checking", &["module_lints", "crate_lints"]),
    (
        "codegen_crate",
        &["codegen_to_LLVM_IR", "write_allocator_module"],
    ),
    ("link", &["link_crate"]),
    ("link_crate", &["link_binary"]),
    ("link_binary", &["run_linker", "link_rlib"]),
];

/// A pass with its time in ticks.
struct RustcRow {
    pass: String,
    time: u64,
}

/// A row in JSON, with its time in seconds.
#[derive(Deserialize)]
struct RustcJsonRow {
    pass: String,
    time: f64,
}

/// The time of each pass of one crate.
type CratePasses = BTreeMap<String, u64>;

pub fn probe(input: &Input) -> bool {
    input.has_line(ROW_START, |line| parse_row(line).is_some())
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<TimeReport>, Fault> {
    let mut reports = Vec::new();
    let mut passes = CratePasses::new();
    let mut sources = AnnouncedSources::default();
    let mut first_mixed_line = None;
    for (number, line) in input.lines() {
        sources.read_line(line);
        let Some(row) = parse_row(line) else {
            if resembles_row(line) {
                log.skip(number, "expected seconds and a pass");
            }
            continue;
        };
        log.records += 1;
        if ONCE_PER_CRATE.contains(&row.pass.as_str()) && passes.contains_key(&row.pass) {
            first_mixed_line.get_or_insert(number);
            sources.distrust();
        }
        let is_last = row.pass == TOTAL;
        let sum = passes.entry(row.pass).or_default();
        *sum = sum.saturating_add(row.time);
        if is_last {
            let finished = std::mem::take(&mut passes);
            reports.push(make_report(finished, sources.finish_report()));
        }
    }
    if let Some(line) = first_mixed_line {
        log.warn(
            FileLocation::Line(line),
            "the rows of several crates are mixed; their sums hold, but a unit may have another's passes",
        );
    }
    if !passes.is_empty() {
        log.warn(
            input.end(),
            "the last crate has no `total` row, so the total leaves it out",
        );
        reports.push(make_report(passes, None));
    }
    Ok(reports)
}

fn resembles_row(line: &str) -> bool {
    line.contains(ROW_START) && (line.contains("; rss") || line.contains("time: {"))
}

fn parse_row(line: &str) -> Option<RustcRow> {
    let text = line.trim().strip_prefix(ROW_START)?.trim_start();
    if text.starts_with('{') {
        let RustcJsonRow { pass, time } = serde_json::from_str(text).ok()?;
        let time = ticks(time);
        return Some(RustcRow { pass, time });
    }
    let (seconds, rest) = scan::word(text);
    let pass = if rest.starts_with("rss") {
        after_memory(rest)?.trim()
    } else if text.contains('\t') || is_row_without_tab(text, rest) {
        rest.trim()
    } else {
        return None;
    };
    // Parallel jobs can write two rows into one line.
    if pass.is_empty() || pass.contains(ROW_START) || pass.contains("; rss") {
        return None;
    }
    Some(RustcRow {
        pass: pass.to_owned(),
        time: parse_seconds(seconds.trim_end_matches(';'))?,
    })
}

/// What follows `rss: 40MB`, `rss: 40MB -> 50MB` or `rss: 40MB -> 50MB (+10MB)`. A pass may have parentheses too.
fn after_memory(text: &str) -> Option<&str> {
    if let Some((_memory, pass)) = text.split_once('\t') {
        return Some(pass);
    }
    let (_, mut rest) = text.split_once("MB")?;
    if rest.trim_start().starts_with("->") {
        (_, rest) = rest.split_once("MB")?;
    }
    if rest.trim_start().starts_with('(') {
        (_, rest) = rest.split_once(')')?;
    }
    Some(rest)
}

/// Whether a row without memory is one whose tab a terminal has made blanks, and no prose like `time: 0.25 seconds`.
fn is_row_without_tab(text: &str, pass: &str) -> bool {
    let (seconds, _) = scan::word(text);
    let has_milliseconds = seconds
        .split_once('.')
        .is_some_and(|(_, decimals)| decimals.len() == 3);
    let is_padded = text[seconds.len()..].starts_with("  ");
    has_milliseconds && (is_padded || pass.contains('_') || pass == TOTAL)
}

fn make_report(mut passes: CratePasses, crate_name: Option<String>) -> TimeReport {
    let mut report = TimeReport::new(ReportProducer::new("rustc"), Clock::Wall);
    report.source = crate_name;
    report.total = passes.remove(TOTAL);
    report.has_flat = false;
    report.caveat = Some(CAVEAT);
    for (pass, &time) in &passes {
        // LLVM works on other threads, alongside code generation.
        if pass.starts_with("LLVM_") {
            report.add_overlapping(pass, time);
            continue;
        }
        let mut parent = TimerNodeId::ROOT;
        for ancestor in ancestors(pass, &passes).into_iter().rev() {
            parent = report.tree.named_child(parent, ancestor);
        }
        report.add_below(parent, pass, time);
    }
    report
}

/// The passes of the crate that `pass` is known to run within, the innermost first.
fn ancestors(pass: &str, passes: &CratePasses) -> Vec<&'static str> {
    let parent_of = |pass: &str| {
        let (parent, _) = NESTED_PASSES
            .iter()
            .find(|(parent, children)| children.contains(&pass) && passes.contains_key(*parent))?;
        Some(*parent)
    };
    std::iter::successors(parent_of(pass), |inner| parent_of(inner)).collect()
}
