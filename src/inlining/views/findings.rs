//! The lines that Inlines gives the Overview. Each prefers the project's code, which the user can change.

use std::cmp::Reverse;

use super::cells::{self, PANE};
use super::groups::{CUT_SHORT, are_costs_cut_short, excess, listed_misses, title};
use crate::inlining::forest::CallPath;
use crate::inlining::inlines::Inlines;
use crate::inlining::model::InlineFunction;
use crate::view::format::counted;
use crate::view::{Finding, Link, Tone};

/// What the paths of the standard libraries' files hold.
const LIBRARY_FOLDERS: [&str; 5] = [
    "/usr/include/",
    "/usr/lib/",
    "/include/c++/",
    "/rustc/",
    "/.cargo/",
];

/// How the names of their functions start.
const LIBRARY_SCOPES: [&str; 5] = ["std::", "__gnu_cxx::", "core::", "alloc::", "System."];

pub fn of(inlines: &Inlines) -> Vec<Finding> {
    let mut findings = Vec::new();
    findings.extend(most_inlined_into(inlines));
    findings.extend(nearest_miss(inlines));
    for warning in &inlines.warnings {
        let link = Link::to_view(PANE, "replay");
        findings.push(Finding::new(Tone::Warning, warning, link));
    }
    findings
}

fn is_library(function: &InlineFunction) -> bool {
    if let Some(position) = &function.position {
        return LIBRARY_FOLDERS
            .iter()
            .any(|folder| position.file.contains(folder));
    }
    let name = function.name.brief();
    LIBRARY_SCOPES.iter().any(|scope| name.starts_with(scope))
}

fn most_inlined_into(inlines: &Inlines) -> Option<Finding> {
    let forest = &inlines.forest;
    let roots = inlines.roots.iter().map(|&root| CallPath::of_root(root));
    let root = roots.max_by_key(|root| {
        let size = forest.size(root);
        let is_preferred = size > 0 && !is_library(forest.caller(root));
        (is_preferred, size, Reverse(root.root))
    })?;
    let name = forest.caller(&root).name.brief();
    let calls = counted(forest.size(&root), "call");
    let text = format!("Most inlined into: {name}, {calls}");
    Some(Finding::new(Tone::Plain, text, cells::link(inlines, &root)))
}

/// The miss that is nearest to its threshold.
fn nearest_miss(inlines: &Inlines) -> Option<Finding> {
    let forest = &inlines.forest;
    if are_costs_cut_short(inlines) {
        return Some(Finding::new(
            Tone::Plain,
            CUT_SHORT,
            Link::to_view(PANE, "misses"),
        ));
    }
    let with_costs = listed_misses(inlines).filter(|path| excess(inlines, path).is_some());
    let path = with_costs.min_by_key(|path| {
        let is_library_caller = is_library(forest.caller(path));
        let is_library_callee = is_library(forest.function(path));
        (is_library_caller, is_library_callee, excess(inlines, path))
    })?;
    let text = format!(
        "Nearest miss: {}, over its threshold by {}",
        title(inlines, path),
        excess(inlines, path)?
    );
    Some(Finding::new(Tone::Plain, text, cells::link(inlines, path)))
}
