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
use crate::input::{Fault, Input, Log, scan};
use crate::timing::report::TimeReport;
use crate::timing::report_kind::{Clock, ReportProducer, ticks};
use crate::timing::tree::TimerNodeId;

const ROW_START: &str = "time: ";

/// The name of a crate's last row.
const TOTAL: &str = "total";

const CAVEAT: &str =
    "rustc prints no nesting. Passes known to contain others are shown so; the rest may overlap.";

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
    for (number, line) in input.lines() {
        sources.read_line(line);
        let Some(row) = parse_row(line) else {
            if line.starts_with(ROW_START) && (line.contains("rss") || line.contains('{')) {
                log.skip(number, "expected seconds and a pass");
            }
            continue;
        };
        log.records += 1;
        let is_last = row.pass == TOTAL;
        let sum = passes.entry(row.pass).or_default();
        *sum = sum.saturating_add(row.time);
        if is_last {
            let finished = std::mem::take(&mut passes);
            reports.push(make_report(finished, sources.finish_report()));
        }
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

fn parse_row(line: &str) -> Option<RustcRow> {
    let text = line.trim().strip_prefix(ROW_START)?.trim_start();
    if text.starts_with('{') {
        let RustcJsonRow { pass, time } = serde_json::from_str(text).ok()?;
        let time = ticks(time);
        return Some(RustcRow { pass, time });
    }
    let (seconds, rest) = scan::word(text);
    let pass = if rest.starts_with("rss") {
        let (_memory, pass) = rest
            .rsplit_once(['\t', ')'])
            .or_else(|| rest.split_once("MB"))?;
        pass.trim()
    } else if text.contains('\t') {
        rest.trim()
    } else {
        return None;
    };
    if pass.is_empty() {
        return None;
    }
    Some(RustcRow {
        pass: pass.to_owned(),
        time: parse_seconds(seconds.trim_end_matches(';'))?,
    })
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
