//! The lines that Inlines gives the Overview. Each prefers the project's code, which the user can change.

use std::cmp::Reverse;

use super::cells::{self, PANE};
use super::code::{self, Totals};
use super::groups::{CUT_SHORT, are_costs_cut_short, excess, listed_misses, title};
use super::size;
use crate::inlining::inlined_functions::InlinedFunction;
use crate::inlining::inlines::Inlines;
use crate::inlining::joined::TreeNode;
use crate::inlining::model::InlineFunction;
use crate::inlining::outputs::{CodePlace, OutputFunctionId};
use crate::symbols::is_library_code;
use crate::view::format::{count, counted, size};
use crate::view::{Finding, Link, Tone};

pub fn of(inlines: &Inlines) -> Vec<Finding> {
    let mut findings = Vec::new();
    findings.extend(most_inlined_into(inlines));
    findings.extend(nearest_miss(inlines));
    findings.extend(largest_function(inlines));
    findings.extend(most_copied(inlines));
    for warning in &inlines.warnings {
        let link = Link::to_view(PANE, "replay");
        findings.push(Finding::new(Tone::Warning, warning, link));
    }
    findings
}

/// The first of `ranked` that is the project's own, or else the first.
fn preferred<T>(ranked: &[T], is_library: impl Fn(&T) -> bool) -> Option<&T> {
    ranked
        .iter()
        .find(|item| !is_library(item))
        .or(ranked.first())
}

fn is_library_root(inlines: &Inlines, root: &TreeNode) -> bool {
    is_library_code(
        inlines.trees.name(root),
        inlines.trees.position(root).as_ref(),
    )
}

fn most_inlined_into(inlines: &Inlines) -> Option<Finding> {
    let trees = &inlines.trees;
    trees.prepare(&inlines.chosen);
    let shown = inlines
        .chosen
        .iter()
        .filter(|&&tree| !inlines.hides(tree) && !trees.is_spare(tree));
    let mut roots: Vec<TreeNode> = shown.map(|&tree| trees.root(tree)).collect();
    roots.retain(|root| trees.size(root) > 0);
    roots.sort_by_cached_key(|root| Reverse(trees.size(root)));
    let root = preferred(&roots, |root| is_library_root(inlines, root))?;
    let name = trees.name(root).brief();
    let calls = counted(trees.size(root), "call");
    let text = format!("Most inlined into: {name}, {calls}");
    Some(Finding::new(Tone::Plain, text, cells::link(inlines, root)))
}

fn largest_function(inlines: &Inlines) -> Option<Finding> {
    let bytes = |&id: &OutputFunctionId| inlines.outputs.bytes(CodePlace::root(id));
    let mut functions = inlines.output_functions();
    functions.sort_by_key(|id| Reverse(bytes(id)));
    let root = |&id: &OutputFunctionId| inlines.trees.at(CodePlace::root(id));
    let id = preferred(&functions, |id| is_library_root(inlines, &root(id)))?;
    let text = format!(
        "Most code: {}, {} of {}",
        inlines.trees.name(&root(id)).brief(),
        size(bytes(id)?),
        size(Totals::of(inlines).bytes?)
    );
    Some(Finding::new(
        Tone::Plain,
        text,
        Link::to_row(PANE, "code", code::key(inlines, id)),
    ))
}

/// The function whose copies take most. One with a single copy costs no more inlined than it would on its own.
fn most_copied(inlines: &Inlines) -> Option<Finding> {
    let mut functions: Vec<&InlinedFunction> = inlines.inlined_functions().iter().collect();
    functions.retain(|function| {
        function.copies.len() > 1 && !(function.is_ambiguous && function.definitions.is_empty())
    });
    let function = preferred(&functions, |function| {
        is_library_code(&function.name, function.definitions.first())
    })?;
    let text = format!(
        "Costliest to inline: {}, {} in {} copies",
        function.name.brief(),
        size(function.bytes),
        count(function.copies.len() as u64)
    );
    Some(Finding::new(
        Tone::Plain,
        text,
        Link::to_row(PANE, "size", size::key(function)),
    ))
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
    let with_costs = listed_misses(inlines).filter(|node| excess(inlines, node).is_some());
    let node = with_costs.min_by_key(|node| {
        let is_library =
            |function: &InlineFunction| is_library_code(&function.name, function.position.as_ref());
        let libraries = node
            .call
            .as_ref()
            .map(|path| [forest.caller(path), forest.function(path)].map(is_library));
        (libraries, excess(inlines, node))
    })?;
    let text = format!(
        "Nearest miss: {}, over its threshold by {}",
        title(inlines, &node),
        excess(inlines, &node)?
    );
    Some(Finding::new(Tone::Plain, text, cells::link(inlines, &node)))
}
