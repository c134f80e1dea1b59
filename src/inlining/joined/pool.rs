//! The calls that remarks list under one parent, while the copies in the code take those that explain them.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::names::{Agreement, agreement, stem};
use crate::binary::inlined::{CodeNodeId, CodeTree};
use crate::inlining::call_path::CallPath;
use crate::inlining::forest::Forest;
use crate::inlining::model::{Decision, InlineUnit, Producer};
use crate::inlining::site::{split_site, without_discriminator};

/// So many calls of one line are compared with a copy. A macro may put thousands there.
const MOST_COMPARED: usize = 200;

/// The calls directly under one parent.
#[derive(Default)]
pub struct Pool {
    calls: Vec<CallPath>,
    is_taken: Vec<bool>,
    /// Indices into `calls`.
    groups: FxHashMap<GroupKey, Group>,
    has_unplaced_calls: bool,
}

/// What a copy and its call surely share.
#[derive(PartialEq, Eq, Hash)]
enum GroupKey {
    Line(u32),
    /// For a call without a position, as all those of GCC's link are.
    Stem(String),
}

/// The calls that share a key, in order.
#[derive(Default)]
struct Group {
    members: Vec<usize>,
    /// All members before this one are taken.
    first_free: usize,
}

/// An inlined copy, and the node above it whose calls are searched.
#[derive(Clone, Copy)]
pub struct WantedCopy<'a> {
    pub tree: &'a CodeTree,
    pub node: CodeNodeId,
    pub holder: CodeNodeId,
    /// Whether to look among the inlines, or among the misses that a later step may have overruled.
    pub wants_inline: bool,
}

/// What speaks for a call as the one that a copy came from, the weightiest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    /// A call that is taken already still explains a duplicate of its copy.
    is_free: bool,
    names: Agreement,
    index: Reverse<usize>,
}

impl Pool {
    pub fn new(forest: &Forest, calls: Vec<CallPath>) -> Self {
        let mut pool = Pool {
            is_taken: vec![false; calls.len()],
            ..Pool::default()
        };
        for (index, call) in calls.iter().enumerate() {
            let position = forest
                .decision(call)
                .and_then(|decision| decision.position.as_ref());
            let key = match position.filter(|position| position.line > 0) {
                Some(position) => GroupKey::Line(position.line),
                None => {
                    pool.has_unplaced_calls = true;
                    GroupKey::Stem(stem(&forest.function(call).name))
                }
            };
            pool.groups.entry(key).or_default().members.push(index);
        }
        pool.calls = calls;
        pool
    }

    /// Takes the call that fits a copy best, if any does.
    pub fn take(&mut self, forest: &Forest, copy: WantedCopy) -> Option<CallPath> {
        let line = GroupKey::Line(copy.tree.nodes[copy.node].line);
        let mut found = self.best_in(&line, forest, copy);
        if found.is_none() && self.has_unplaced_calls {
            let stem = GroupKey::Stem(stem(&copy.tree.function(copy.node).name));
            found = self.best_in(&stem, forest, copy);
        }
        let index = found?;
        self.is_taken[index] = true;
        Some(self.calls[index].clone())
    }

    fn best_in(&mut self, key: &GroupKey, forest: &Forest, copy: WantedCopy) -> Option<usize> {
        let group = self.groups.get_mut(key)?;
        while let Some(&index) = group.members.get(group.first_free)
            && self.is_taken[index]
        {
            group.first_free += 1;
        }
        let start = group.first_free.saturating_sub(MOST_COMPARED / 2);
        let fit = |&index: &usize| {
            let call = &self.calls[index];
            let decision = forest
                .decision(call)
                .filter(|decision| copy.may_stand_at(decision))?;
            let is_wanted = if copy.wants_inline {
                decision.is_inlined
            } else {
                may_be_overruled(forest.unit(call), decision)
            };
            if !is_wanted {
                return None;
            }
            let names = agreement(
                &forest.function(call).name,
                &copy.tree.function(copy.node).name,
            );
            (names != Agreement::Different).then_some(Fit {
                is_free: !self.is_taken[index],
                names,
                index: Reverse(index),
            })
        };
        let best = group.members[start..]
            .iter()
            .take(MOST_COMPARED)
            .filter_map(fit)
            .max()?;
        Some(best.index.0)
    }

    /// The calls that no copy has taken.
    pub fn into_rest(self) -> impl Iterator<Item = CallPath> {
        let calls = self.calls.into_iter().zip(self.is_taken);
        calls
            .filter(|(_, is_taken)| !is_taken)
            .map(|(call, _)| call)
    }
}

impl WantedCopy<'_> {
    /// Whether a decision's file, column and site fit the copy, as far as both have them.
    fn may_stand_at(&self, decision: &Decision) -> bool {
        if let Some(call) = decision.position.as_ref().filter(|call| call.line > 0)
            && let Some(own) = self.tree.position(self.node)
            && (call.file_name() != own.file_name() || !may_be_equal(call.column, own.column))
        {
            return false;
        }
        // The site of a miss is inferred, and may lack frames.
        match decision.site.as_deref() {
            Some(site) if decision.is_inlined => self.has_frames(site),
            _ => true,
        }
    }

    /// Whether a site has a frame for each call from the holder down to the copy.
    ///
    /// It has several where the calls between were inlined without a remark, by rustc's own inliner or before a link.
    fn has_frames(&self, site: &str) -> bool {
        let chain = std::iter::once(self.node).chain(self.tree.ancestors(self.node));
        let mut calls = chain.take_while(|&node| node != self.holder);
        if !site.contains(" @ ") {
            return calls.nth(1).is_none();
        }
        let mut frames = split_site(site).into_iter().rev();
        let are_alike =
            frames.all(|frame| calls.next().is_some_and(|call| self.has_frame(call, frame)));
        are_alike && calls.next().is_none()
    }

    fn has_frame(&self, call: CodeNodeId, frame: &str) -> bool {
        let mut numbers = without_discriminator(frame)
            .rsplit(':')
            .map(str::parse::<u32>);
        let (Some(Ok(column)), Some(Ok(offset))) = (numbers.next(), numbers.next()) else {
            return true;
        };
        let call = &self.tree.nodes[call];
        let holder = self.tree.function(call.parent);
        let start = holder
            .position
            .as_ref()
            .filter(|_| self.tree.unit.has_declarations);
        may_be_equal(column, call.column)
            && start.is_none_or(|start| start.line.wrapping_add(offset) == call.line)
    }
}

/// Whether a decision is a miss that something may have inlined after all, and that has a position to know it by.
///
/// GCC does not report all its inlines, and rustc goes on after its remarks. Otherwise only a link can follow LLVM.
fn may_be_overruled(unit: &InlineUnit, decision: &Decision) -> bool {
    let may_go_on = unit.producer == Producer::Gcc || unit.awaits_link() || unit.is_rust();
    !decision.is_inlined && decision.position.is_some() && may_go_on
}

/// A column of 0 is one that the producer did not give.
fn may_be_equal(column: u32, other: u32) -> bool {
    column == other || column == 0 || other == 0
}
