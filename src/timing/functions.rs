//! Charges the time of the optimizer and the code generator to the functions that they worked on.

use rustc_hash::FxHashMap;

use super::report::Report;
use super::sums::{self, Sum};
use super::tree::{NodeId, TimerId, Tree};
use crate::symbols::Name;

pub struct Function {
    pub name: Name,
    pub sum: Sum,
    pub optimizer: Option<u64>,
    pub code_generator: Option<u64>,
    /// Flat time by pass, the longest first.
    pub passes: Vec<(TimerId, u64)>,
}

/// The code generator's passes have their name as the detail; the optimizer's have the function there.
pub fn is_code_generator_pass(name: &str) -> bool {
    matches!(name, "RunPass" | "RunLoopPass")
}

pub fn is_optimizer_pass(name: &str) -> bool {
    !is_code_generator_pass(name)
        && !name.ends_with("Passes")
        && ["Pass", "Adaptor", "Analysis", "AA"]
            .iter()
            .any(|word| name.contains(word))
}

pub fn pass_name(tree: &Tree, timer: TimerId) -> &str {
    if is_code_generator_pass(tree.name(timer)) {
        tree.detail(timer)
    } else {
        tree.name(timer)
    }
}

/// The symbol that a timer names as its subject.
pub fn subject(tree: &Tree, timer: TimerId) -> Option<&str> {
    let (name, detail) = (tree.name(timer), tree.detail(timer));
    if detail.is_empty()
        || detail == "[module]"
        || !(name == "OptFunction" || is_optimizer_pass(name))
    {
        return None;
    }
    let function = detail
        .rsplit_once(" in function ")
        .map_or(detail, |(_, function)| function);
    // A call-graph component is `(f)`; one of several functions belongs to none of them.
    let function = function
        .strip_prefix('(')
        .and_then(|inner| inner.strip_suffix(')'))
        .unwrap_or(function);
    (!function.contains([' ', '<'])).then_some(function)
}

/// The symbols, and for each node the index of the innermost function open on its path.
pub fn owners(tree: &Tree) -> (Vec<&str>, Vec<Option<u32>>) {
    let (mut symbols, mut indices) = (Vec::new(), FxHashMap::default());
    let index_of = |timer: u32| {
        let symbol = subject(tree, TimerId(timer))?;
        Some(*indices.entry(symbol).or_insert_with(|| {
            symbols.push(symbol);
            symbols.len() as u32 - 1
        }))
    };
    let named: Vec<Option<u32>> = (0..tree.timers.len() as u32).map(index_of).collect();
    let mut owners = vec![None];
    for node in &tree.nodes[1..] {
        owners.push(named[node.timer.0 as usize].or(owners[node.parent.0 as usize]));
    }
    (symbols, owners)
}

/// The part of a trace that is spent on the functions that `is_wanted` accepts, below the same outer timers.
pub fn only(report: &Report, is_wanted: impl Fn(&str) -> bool) -> Option<Report> {
    let (tree, (symbols, owners)) = (&report.tree, owners(&report.tree));
    let is_wanted: Vec<bool> = symbols.into_iter().map(is_wanted).collect();
    let is_own = |id: NodeId| owners[id.0 as usize].is_some_and(|owner| is_wanted[owner as usize]);
    let mut times = vec![None; tree.nodes.len()];
    for id in tree.ids().rev() {
        if let Some(time) = [times[id.0 as usize], is_own(id).then_some(tree[id].flat)]
            .into_iter()
            .flatten()
            .reduce(u64::saturating_add)
        {
            let parent = &mut times[tree[id].parent.0 as usize];
            *parent = Some(time.saturating_add(parent.unwrap_or(0)));
            times[id.0 as usize] = Some(time);
        }
    }
    let (mut part, mut copies) = (
        Report {
            total: Some(times[0]?),
            ..report.blank()
        },
        vec![NodeId::ROOT; tree.nodes.len()],
    );
    for (id, time) in tree
        .ids()
        .filter_map(|id| Some((id, times[id.0 as usize]?)))
    {
        let timer = part
            .tree
            .timer(tree.name(tree[id].timer), tree.detail(tree[id].timer));
        copies[id.0 as usize] = part.tree.child(copies[tree[id].parent.0 as usize], timer);
        part.tree.add(
            copies[id.0 as usize],
            time,
            if is_own(id) { tree[id].flat } else { 0 },
            tree[id].count,
        );
    }
    Some(part)
}

/// The costliest first.
pub fn functions(report: &Report) -> Vec<Function> {
    let listed = |(name, &sum): (&String, &Sum)| Function {
        name: Name::new(name),
        sum,
        optimizer: None,
        code_generator: None,
        passes: Vec::new(),
    };
    let mut functions: Vec<Function> = report.functions.iter().map(listed).collect();
    let tree = &report.tree;
    let (symbols, owners) = owners(tree);
    let mut in_code_generator = vec![false];
    let mut by_pass = vec![(FxHashMap::<&str, (TimerId, u64)>::default(), 0u64); symbols.len()];
    for (node, owner) in tree.nodes.iter().zip(&owners).skip(1) {
        let is_generating =
            in_code_generator[node.parent.0 as usize] || tree.name(node.timer) == "OptFunction";
        in_code_generator.push(is_generating);
        if let Some((passes, generating)) = owner.map(|owner| &mut by_pass[owner as usize]) {
            let time = &mut passes
                .entry(pass_name(tree, node.timer))
                .or_insert((node.timer, 0))
                .1;
            *time = time.saturating_add(node.flat);
            *generating = generating.saturating_add(if is_generating { node.flat } else { 0 });
        }
    }
    for (index, sum) in sums::from_tree(report, symbols.len(), |node| {
        owners[node.0 as usize].map(|owner| owner as usize)
    }) {
        let (passes, generating) = std::mem::take(&mut by_pass[index]);
        let mut passes: Vec<_> = passes.into_values().collect();
        passes.sort_by_key(|&(timer, time)| (std::cmp::Reverse(time), pass_name(tree, timer)));
        let (name, optimizer) = (
            Name::new(symbols[index]),
            sum.flat.map(|flat| flat.saturating_sub(generating)),
        );
        functions.push(Function {
            name,
            sum: Sum { count: None, ..sum },
            optimizer,
            code_generator: Some(generating),
            passes,
        });
    }
    functions.sort_by(|a, b| {
        b.sum
            .flat
            .cmp(&a.sum.flat)
            .then_with(|| a.name.symbol().cmp(b.name.symbol()))
    });
    functions
}
