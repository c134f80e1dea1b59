//! The other sites that a missed call may have.
//!
//! A miss gives only a source position. Instances of one generic function share their lines, as all of Rust's
//! `drop_in_place` do, so any of them in the caller's tree may hold the call. LLVM ignores a line that names no call.

use crate::inlining::forest::{CallPath, Forest};
use crate::inlining::model::{Decision, InlineFunction};

/// No more paths than this are looked at, since shared subtrees can stand at billions.
const MOST_SEARCHED: usize = 20_000;

/// The whole sites, besides its own, at which the miss at `path` may be.
pub fn other_sites(forest: &Forest, path: &CallPath) -> Vec<String> {
    let Some(miss) = forest
        .decision(path)
        .filter(|decision| !decision.is_inlined)
    else {
        return Vec::new();
    };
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
