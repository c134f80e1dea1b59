//! The lines of a file for `-cgscc-inline-replay`, and their lookup by call.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::inlining::call_path::CallPath;
use crate::inlining::forest::Forest;
use crate::inlining::site::{join_site, split_site, without_discriminator};

/// A line of a replay file.
#[derive(Clone, Debug, PartialEq)]
pub struct ReplayLine {
    pub callee: String,
    pub caller: String,
    pub site: String,
    pub should_inline: bool,
}

/// What LLVM looks a call up by.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct LineKey {
    pub callee: String,
    pub site: String,
}

impl ReplayLine {
    /// Splits a line as LLVM does. Given a line for which this is `None`, LLVM reports an error and the compile fails.
    pub fn parse(text: &str) -> Option<ReplayLine> {
        let (head, site) = text.split_once(" at callsite ")?;
        let blocked = head.split_once("' will not be inlined into '");
        let (callee, caller) = blocked.or_else(|| head.split_once("' inlined into '"))?;
        let (_, callee) = callee.rsplit_once(": '")?;
        let caller = caller.rsplit_once('\'').map_or(caller, |(name, _)| name);
        let site = site.split(';').next()?;
        if callee.is_empty() || caller.is_empty() || site.is_empty() {
            return None;
        }
        Some(ReplayLine {
            callee: callee.into(),
            caller: caller.into(),
            site: site.into(),
            should_inline: blocked.is_none(),
        })
    }

    /// The line for a call, if its site is known.
    pub fn of(forest: &Forest, path: &CallPath, should_inline: bool) -> Option<ReplayLine> {
        Some(ReplayLine {
            callee: forest.function(path).name.symbol().into(),
            caller: forest.caller(path).name.symbol().into(),
            site: forest.site(path)?,
            should_inline,
        })
    }

    pub fn key(&self, ignores_discriminators: bool) -> LineKey {
        let site = if ignores_discriminators {
            let frames: Vec<&str> = split_site(&self.site)
                .into_iter()
                .map(without_discriminator)
                .collect();
            join_site(&frames).into()
        } else {
            self.site.clone()
        };
        LineKey {
            callee: self.callee.clone(),
            site,
        }
    }
}

/// The lines of a file, in their order.
#[derive(Clone, Default)]
pub struct ReplayLines {
    /// By a number that only grows, so that taking a line out moves no other.
    in_order: BTreeMap<usize, ReplayLine>,
    next_number: usize,
    /// The numbers for each key without discriminators. That serves both formats, since a flip may change the format.
    by_key: FxHashMap<LineKey, Vec<usize>>,
    /// Every callee that has had a line.
    callees: FxHashSet<String>,
}

impl ReplayLines {
    pub fn iter(&self) -> impl Iterator<Item = &ReplayLine> {
        self.in_order.values()
    }

    pub fn len(&self) -> usize {
        self.in_order.len()
    }

    pub fn is_empty(&self) -> bool {
        self.in_order.is_empty()
    }

    pub fn extend(&mut self, lines: impl IntoIterator<Item = ReplayLine>) {
        for line in lines {
            self.by_key
                .entry(line.key(true))
                .or_default()
                .push(self.next_number);
            self.callees.insert(line.callee.clone());
            self.in_order.insert(self.next_number, line);
            self.next_number += 1;
        }
    }

    pub fn may_name(&self, callee: &str) -> bool {
        self.callees.contains(callee)
    }

    /// The last line about the same call as `line`.
    pub fn last_like(
        &self,
        line: &ReplayLine,
        ignores_discriminators: bool,
    ) -> Option<&ReplayLine> {
        let numbers = self.by_key.get(&line.key(true))?;
        numbers
            .iter()
            .map(|number| &self.in_order[number])
            .rfind(|other| ignores_discriminators || other.site == line.site)
    }

    /// Takes out every line about the same call as `line`.
    pub fn remove_like(&mut self, line: &ReplayLine, ignores_discriminators: bool) {
        let Some(numbers) = self.by_key.get_mut(&line.key(true)) else {
            return;
        };
        numbers.retain(|number| {
            let is_same = ignores_discriminators || self.in_order[number].site == line.site;
            if is_same {
                self.in_order.remove(number);
            }
            !is_same
        });
    }
}
