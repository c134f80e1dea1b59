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

use super::{Commands, seconds};
use crate::input::{Fault, Input, Log, scan};
use crate::timing::report::{Aside, Clock, Report, ticks};
use crate::timing::sums::Sum;
use crate::timing::tree::NodeId;

/// Outer ones first.
const CONTAINS: &[(&str, &[&str])] = &[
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

fn row(line: &str) -> Option<(String, u64)> {
    #[derive(Deserialize)]
    struct Row {
        pass: String,
        time: f64,
    }
    let text = line.trim().strip_prefix("time: ")?.trim_start();
    if text.starts_with('{') {
        return serde_json::from_str(text)
            .ok()
            .map(|row: Row| (row.pass, ticks(row.time)));
    }
    let (time, rest) = scan::word(text);
    let name = if rest.starts_with("rss") {
        rest.rsplit_once(['\t', ')'])
            .or_else(|| rest.split_once("MB"))?
            .1
    } else {
        Some(rest).filter(|_| text.contains('\t'))?
    };
    Some((name.trim().to_owned(), seconds(time.trim_end_matches(';'))?))
        .filter(|row| !row.0.is_empty())
}

pub fn probe(input: &Input) -> bool {
    input.has_line("time: ", |line| row(line).is_some())
}

fn report(mut passes: BTreeMap<String, u64>, unit: Option<String>) -> Report {
    let caveat = "rustc prints no nesting. Passes known to contain others are shown so; the rest may overlap.";
    let mut report = Report {
        unit,
        total: passes.remove("total"),
        has_flat: false,
        caveat,
        ..Report::new("rustc", Clock::Wall)
    };
    let parent_of = |name: &str| {
        CONTAINS
            .iter()
            .find(|(parent, children)| children.contains(&name) && passes.contains_key(*parent))
            .map(|entry| entry.0)
    };
    for (name, &time) in &passes {
        // LLVM works on other threads, alongside code generation.
        if name.starts_with("LLVM_") {
            report.put_aside(
                Aside::Overlapping,
                name,
                Sum {
                    cumulative: Some(time),
                    ..Sum::default()
                },
            );
            continue;
        }
        let ancestors: Vec<&str> =
            std::iter::successors(parent_of(name), |name| parent_of(name)).collect();
        let parent = ancestors.iter().rev().fold(NodeId::ROOT, |parent, name| {
            report.add_below(parent, name, 0)
        });
        report.add_below(parent, name, time);
    }
    report
}

pub fn read(input: &Input, log: &mut Log) -> Result<Vec<Report>, Fault> {
    let (mut reports, mut passes, mut commands) = (
        Vec::new(),
        BTreeMap::<String, u64>::new(),
        Commands::default(),
    );
    for (number, line) in input.lines() {
        commands.see(line);
        match row(line) {
            Some((name, time)) => {
                let (is_last, sum) = (name == "total", passes.entry(name).or_default());
                (*sum, log.records) = (sum.saturating_add(time), log.records + 1);
                reports.extend(
                    is_last.then(|| report(std::mem::take(&mut passes), commands.answer())),
                );
            }
            None if line.starts_with("time: ") && (line.contains("rss") || line.contains('{')) => {
                log.skip(number, "expected seconds and a pass")
            }
            None => {}
        }
    }
    if !passes.is_empty() {
        log.warn(
            input.end(),
            "the last crate has no `total` row, so the total leaves it out",
        );
        reports.push(report(passes, None));
    }
    Ok(reports)
}
