//! The other sites that a missed call may have.
//!
//! A miss gives only a source position. Instances of one generic function share their lines, as all of Rust's
//! `drop_in_place` do, so any of them in the caller's tree may hold the call. And where no inline shows the frame of
//! the function that holds it, neither its spelling nor its first line is certain. LLVM ignores a line that names no call.

use std::collections::BTreeSet;

use crate::inlining::call_path::CallPath;
use crate::inlining::forest::Forest;
use crate::inlining::model::{Decision, InlineFunction};
use crate::inlining::site::{is_mangled, split_frame};

/// No more paths than this are looked at, since shared subtrees can stand at billions.
const MOST_SEARCHED: usize = 20_000;

/// A function's brace is taken to stand at most so many lines below its name.
const MOST_LINES_TO_BRACE: u32 = 4;

/// The whole sites, besides its own, at which the miss at `path` may be.
pub fn other_sites(forest: &Forest, path: &CallPath) -> Vec<String> {
    let Some(miss) = forest
        .decision(path)
        .filter(|decision| !decision.is_inlined)
    else {
        return Vec::new();
    };
    let mut sites = sites_in_twins(forest, path, miss);
    if miss.is_site_inferred && path.steps.len() == 1 {
        sites.extend(sites_in_unknown_frame(forest, path, miss).unwrap_or_default());
    }
    sites
}

/// The sites of a call in a function whose frame no remark shows.
fn sites_in_unknown_frame(
    forest: &Forest,
    path: &CallPath,
    miss: &Decision,
) -> Option<Vec<String>> {
    let unit = forest.unit(path);
    let holder = forest.caller(path);
    let (call, brace) = (miss.position.as_ref()?, holder.position.as_ref()?);
    let own = miss.site.as_deref()?;
    let inferred = split_frame(own)?;
    let mut names = vec![inferred.function];
    let shows_spelling = unit
        .functions
        .iter()
        .any(|function| function.frame.is_some());
    if !shows_spelling && is_mangled(holder.name.symbol()) {
        names.push(holder.name.symbol());
    }
    // rustc places a function at its name, and clang at its brace.
    let reach = if unit.is_rust() {
        0
    } else {
        MOST_LINES_TO_BRACE
    };
    let offsets_of = |line: u32| {
        let least = line.saturating_sub(brace.line);
        least..=least.saturating_add(reach)
    };
    let mut offsets = Vec::from_iter(offsets_of(call.line));
    // A guess must not force a call of the same function on a line nearby.
    for &node in &holder.children {
        let other = unit.decision(node);
        if let Some(at) = &other.position
            && other.callee == miss.callee
            && at.column == call.column
            && at.line != call.line
        {
            offsets.retain(|offset| !offsets_of(at.line).contains(offset));
        }
    }
    offsets.push(inferred.offset);
    let mut sites = BTreeSet::new();
    for name in names {
        for offset in &offsets {
            sites.insert(format!("{name}:{offset}:{}", call.column));
        }
    }
    sites.remove(own);
    Some(Vec::from_iter(sites))
}

/// The sites that the call has if another instance of the generic function holds it.
fn sites_in_twins(forest: &Forest, path: &CallPath, miss: &Decision) -> Vec<String> {
    let unit = forest.unit(path);
    let holder = forest.function(&path.parent());
    let is_twin =
        |function: &InlineFunction| function.name != holder.name && starts_alike(function, holder);
    let Some(start) = &holder.position else {
        return Vec::new();
    };
    let index = forest.index(forest.roots[path.root].unit);
    let mut twins = index.by_start[&(start.file.clone(), start.line)].clone();
    twins.retain(|&function| is_twin(&unit.functions[function]));
    if twins.is_empty() {
        return Vec::new();
    }
    let ancestry = index.ancestry(twins.iter().flat_map(|&twin| &index.inlines[twin]).copied());
    let root = path.ancestor(0);
    let below = forest.descend_within(&root, &ancestry);
    let mut sites = Vec::new();
    for other in std::iter::once(root.clone()).chain(below.take(MOST_SEARCHED)) {
        let has_own_miss = |child: &CallPath| {
            forest
                .decision(child)
                .is_some_and(|call| !call.is_inlined && call.is_same_call(miss))
        };
        if is_twin(forest.function(&other))
            && !forest.children(&other).iter().any(has_own_miss)
            && let Some(site) = site_within(forest, &other, miss)
            && !sites.contains(&site)
        {
            sites.push(site);
        }
    }
    sites
}

fn starts_alike(function: &InlineFunction, other: &InlineFunction) -> bool {
    match (&function.position, &other.position) {
        (Some(start), Some(other)) => start.line == other.line && start.file == other.file,
        _ => false,
    }
}

/// The site that the call has if the function at `holder` holds it.
fn site_within(forest: &Forest, holder: &CallPath, miss: &Decision) -> Option<String> {
    let frame = forest.function(holder).frame.as_ref()?;
    let call = miss.position.as_ref()?;
    let offset = call.line.wrapping_sub(frame.first_line?);
    let own = format!("{}:{offset}:{}", frame.name, call.column);
    if holder.steps.is_empty() {
        return Some(own);
    }
    Some(format!("{own} @ {}", forest.site(holder)?))
}
