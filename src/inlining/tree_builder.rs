//! Rebuilds trees from a bottom-up inliner's decisions, which say only what is new.
//!
//! Each success gets the callee's tree as it is at that moment. A failure is inherited too, but out of sight: when the
//! call comes up again in the outer function, it marks the place for the new remark, which has no site of its own.

use rustc_hash::{FxHashMap, FxHashSet};

use super::model::{
    Decision, InlineFunction, InlineNode, InlineUnit, Producer, SiteFrame, split_frame, split_site,
};
use super::reasons::ReasonTable;
use crate::symbols::signature::{Signature, last_part};
use crate::symbols::{Name, Position};

/// A search for a failure's place gives up after this many nodes, and puts it directly under the caller.
const MOST_SEARCHED: usize = 5000;

pub struct InlineTreeBuilder {
    pub unit: InlineUnit,
    pub reasons: ReasonTable,
    indices: FxHashMap<Box<str>, usize>,
    failed_at: FxHashSet<(usize, Position)>,
    /// Each failure, with the function whose source holds the call.
    failures: Vec<(usize, usize)>,
    epochs: u32,
}

/// Places in lists of children, from a function down.
type Route = Vec<usize>;

impl InlineTreeBuilder {
    pub fn new(path: &str, producer: Producer) -> Self {
        InlineTreeBuilder {
            unit: InlineUnit::new(path, producer),
            reasons: ReasonTable::default(),
            indices: FxHashMap::default(),
            failed_at: FxHashSet::default(),
            failures: Vec::new(),
            epochs: 0,
        }
    }

    pub fn function(&mut self, symbol: &str) -> usize {
        self.indices.get(symbol).copied().unwrap_or_else(|| {
            let index = self.unit.add_function(Name::new(symbol));
            self.indices.insert(symbol.into(), index);
            self.share(index);
            index
        })
    }

    fn share(&mut self, function: usize) {
        self.epochs += 1;
        self.unit.functions[function].epoch = self.epochs;
    }

    /// `site` is the whole chain, where the producer gives one.
    pub fn add(&mut self, mut decision: Decision, site: Option<&str>) {
        let (route, container) = match site.map(split_site) {
            Some(frames) => {
                let (route, container) = self.follow(decision.caller, &frames);
                decision.site = Some(
                    frames[route.len()..]
                        .iter()
                        .rev()
                        .copied()
                        .collect::<Vec<_>>()
                        .join(" @ ")
                        .into(),
                );
                if let Some((name, offset)) =
                    split_frame(frames[route.len()]).filter(|_| route.len() + 1 == frames.len())
                {
                    let function = &mut self.unit.functions[container];
                    let start = || {
                        let at = decision.position.as_ref()?;
                        Some(Position {
                            line: at.line.wrapping_sub(offset),
                            column: 0,
                            ..at.clone()
                        })
                    };
                    function.frame.get_or_insert_with(|| SiteFrame {
                        name: name.into(),
                        first_line: start().map(|at| at.line),
                    });
                    function.position = function.position.take().or_else(start);
                }
                (route, container)
            }
            None => self.place(&decision),
        };
        if !decision.is_inlined {
            self.failed_at
                .extend(decision.position.clone().map(|at| (decision.callee, at)));
            self.failures.push((self.unit.decisions.len(), container));
        }
        self.insert(&route, decision);
    }

    fn children(&self, function: usize, parent: Option<u32>) -> &[u32] {
        parent.map_or(&self.unit.functions[function].children, |parent| {
            &self.unit.node(parent).children
        })
    }

    /// Follows all frames but the last. Returns how far that went, and the function reached.
    fn follow(&self, caller: usize, frames: &[&str]) -> (Route, usize) {
        let (mut route, mut parent) = (Route::new(), None);
        for pair in frames.windows(2) {
            let fits = |&(_, &node): &(usize, &u32)| {
                let (callee, name) = (
                    self.unit.callee(node),
                    split_frame(pair[1]).map_or("", |frame| frame.0),
                );
                let short = name.split('<').next().unwrap_or(name);
                callee.frame.as_ref().map_or_else(
                    || {
                        callee.name.symbol() == name
                            || short_name(&callee.name).split('<').next() == Some(short)
                    },
                    |known| *known.name == *name,
                )
            };
            let is_there = |&(_, &node): &(usize, &u32)| {
                self.unit.decision(node).is_inlined
                    && self.unit.decision(node).site.as_deref() == Some(pair[0])
            };
            let equal: Vec<_> = self
                .children(caller, parent)
                .iter()
                .enumerate()
                .rev()
                .filter(is_there)
                .collect();
            let Some((place, &node)) = equal
                .iter()
                .copied()
                .find(|sibling| equal.len() > 1 && fits(sibling))
                .or(equal.first().copied())
            else {
                break;
            };
            route.push(place);
            parent = Some(node);
        }
        (
            route,
            parent.map_or(caller, |node| self.unit.decision(node).callee),
        )
    }

    /// For a decision without a site.
    fn place(&self, decision: &Decision) -> (Route, usize) {
        let (unit, caller) = (&self.unit, decision.caller);
        let Some(at) = &decision.position else {
            return (Route::new(), caller);
        };
        let starts_before = |function: usize| {
            unit.functions[function]
                .position
                .as_ref()
                .filter(|start| start.file == at.file && start.line <= at.line)
                .map(|start| start.line)
        };
        let has_failed = self.failed_at.contains(&(decision.callee, at.clone()));
        // Best first: a failure that is inherited, one that is being tried again, the nearest function above the line.
        let mut best = ((0, starts_before(caller)), Route::new(), caller);
        let (mut route, mut path, mut seen) = (
            Route::new(),
            vec![(
                self.children(caller, None).iter().enumerate().rev(),
                0,
                caller,
            )],
            FxHashSet::default(),
        );
        while let Some((children, barrier, container)) = path
            .last_mut()
            .filter(|_| seen.len() < MOST_SEARCHED && best.0.0 < 2)
        {
            let (barrier, container) = (*barrier, *container);
            let Some((place, &id)) = children.next() else {
                path.pop();
                route.pop();
                continue;
            };
            let (node, other) = (unit.node(id), unit.decision(id));
            if !other.is_inlined {
                let rank = (if node.decision < barrier { 2 } else { 1 }, None);
                if other.callee == decision.callee
                    && other.position == decision.position
                    && rank > best.0
                {
                    best = (rank, route.clone(), container);
                }
                continue;
            }
            // Any other callee would have tried the call itself first. And a lambda lies within its caller's lines.
            let could_hold = other.is_always() || starts_before(caller).is_none();
            if (has_failed || could_hold) && seen.insert(id) {
                route.push(place);
                if could_hold && (0, starts_before(other.callee)) > best.0 {
                    best = (
                        (0, starts_before(other.callee)),
                        route.clone(),
                        other.callee,
                    );
                }
                path.push((
                    node.children.iter().enumerate().rev(),
                    barrier.max(node.decision),
                    other.callee,
                ));
            }
        }
        (best.1, best.2)
    }

    /// Copies the shared nodes on the way, so that no earlier snapshot changes.
    fn insert(&mut self, route: &[usize], decision: Decision) {
        let (number, caller) = (self.unit.decisions.len() as u32, decision.caller);
        let inherited = if decision.is_inlined {
            self.unit.functions[decision.callee].children.clone()
        } else {
            Vec::new()
        };
        if decision.is_inlined {
            self.share(decision.callee);
        }
        let unit = &mut self.unit;
        let (size, epoch) = (unit.size_of(&inherited), unit.functions[caller].epoch);
        let (mut siblings, mut above) = (
            std::mem::take(&mut unit.functions[caller].children),
            Vec::new(),
        );
        for &place in route {
            if unit.node(siblings[place]).epoch != epoch {
                unit.nodes.push(InlineNode {
                    epoch,
                    ..unit.node(siblings[place]).clone()
                });
                siblings[place] = unit.nodes.len() as u32 - 1;
            }
            let id = siblings[place];
            let node = &mut unit.nodes[id as usize];
            (node.newest, node.size) = (
                number,
                node.size
                    .saturating_add(size)
                    .saturating_add(decision.is_inlined.into()),
            );
            above.push((
                id,
                std::mem::replace(&mut siblings, std::mem::take(&mut node.children)),
            ));
        }
        let is_superseded = |&node: &u32| {
            let other = unit.decision(node);
            !other.is_inlined
                && other.callee == decision.callee
                && other.position == decision.position
        };
        let has_failed = decision
            .position
            .clone()
            .is_some_and(|at| self.failed_at.contains(&(decision.callee, at)));
        if let Some(place) = has_failed
            .then(|| siblings.iter().rposition(is_superseded))
            .flatten()
        {
            siblings.remove(place);
        }
        siblings.push(unit.nodes.len() as u32);
        unit.nodes.push(InlineNode {
            decision: number,
            children: inherited,
            size,
            newest: number,
            epoch,
        });
        unit.decisions.push(decision);
        for (id, outer) in above.into_iter().rev() {
            unit.nodes[id as usize].children = std::mem::replace(&mut siblings, outer);
        }
        unit.functions[caller].children = siblings;
    }

    /// Works out the sites of failures, now that every function's frame name and first line are known.
    pub fn finish(mut self) -> InlineUnit {
        let is_mangled = |name: &str| name.starts_with("_Z") || name.starts_with("_R");
        let has_linkage_names = self
            .unit
            .functions
            .iter()
            .filter_map(|function| function.frame.as_ref())
            .any(|frame| is_mangled(&frame.name));
        let brace_lines = usual_brace_lines(&self.unit.functions);
        for (index, container) in self
            .failures
            .into_iter()
            .filter(|_| self.unit.producer == Producer::Llvm)
        {
            let (function, decision) = (
                &self.unit.functions[container],
                &mut self.unit.decisions[index],
            );
            if let Some((at, start)) = decision.position.as_ref().zip(function.position.as_ref()) {
                let derived = || {
                    if has_linkage_names {
                        function.name.symbol().into()
                    } else {
                        short_name(&function.name)
                    }
                };
                let name = function
                    .frame
                    .as_ref()
                    .map_or_else(derived, |frame| frame.name.to_string());
                let usual = || {
                    start
                        .line
                        .saturating_sub(brace_lines.get(&*start.file).copied().unwrap_or(0))
                };
                let first_line = function
                    .frame
                    .as_ref()
                    .and_then(|frame| frame.first_line)
                    .unwrap_or_else(usual);
                decision.site = Some(
                    format!("{name}:{}:{}", at.line.wrapping_sub(first_line), at.column).into(),
                );
                decision.is_site_inferred = function.frame.is_none();
            }
        }
        self.unit
    }
}

/// For each file, how many lines below a function's name its brace stands, in the median of those that show it.
fn usual_brace_lines(functions: &[InlineFunction]) -> FxHashMap<&str, u32> {
    let mut seen = FxHashMap::<&str, Vec<u32>>::default();
    for function in functions {
        if let Some((brace, first_line)) = function
            .position
            .as_ref()
            .zip(function.frame.as_ref().and_then(|it| it.first_line))
        {
            seen.entry(&brace.file)
                .or_default()
                .push(brace.line.saturating_sub(first_line));
        }
    }
    let median = |mut lines: Vec<u32>| {
        let middle = (lines.len() - 1) / 2;
        *lines.select_nth_unstable(middle).1
    };
    seen.into_iter()
        .map(|(file, lines)| (file, median(lines)))
        .collect()
}

/// As debug information names a function: no scope and no parameters.
fn short_name(name: &Name) -> String {
    last_part(Signature::of(name.readable()).path).replace("[abi:cxx11]", "")
}
