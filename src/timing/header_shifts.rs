//! Tells the time that left a header for another from the time that left the build.
//!
//! A header is charged to the file that first includes it. If that include is removed and a later one takes over, one
//! row shrinks and another grows, and nothing is saved. How often each header was read tells the two apart, since
//! unlike times that does not vary between identical builds.

use rustc_hash::FxHashMap;

use super::scope::last_component;
use super::timer_names::is_header;
use super::tree::{TimerId, TimerNodeId, TimerTree};
use crate::id::{Id, IdVec, define_id};
use crate::symbols::path_from_end;

define_id! {
    /// A header of either build.
    HeaderId
}

define_id! {
    /// A chain of includes of either build.
    ChainId
}

/// What became of the time within one header, or within all. It is in ticks.
#[derive(Clone, Copy, Default)]
pub struct Shift {
    /// That of headers that are read less often now.
    pub went: u64,
    /// That of headers that are read more often now.
    pub came: u64,
    /// That of headers that are still read, but through other files.
    pub moved_away: u64,
    /// That of headers that were read before too, but through other files.
    pub moved_here: u64,
}

/// The shifts between a baseline's trace and the present one.
pub struct HeaderShifts {
    pub total: Shift,
    /// By the path that a header has in either build.
    by_path: FxHashMap<String, Shift>,
}

/// How often a header was read in the baseline and in the present build.
#[derive(Clone, Copy, Default)]
struct Counts {
    before: u64,
    now: u64,
}

/// A header's readings in one build, with their time less that of the headers within.
#[derive(Clone, Copy, Default)]
struct Readings {
    count: u64,
    time: u64,
}

/// A header, as it is reached through certain others.
struct Chain {
    outer: Option<ChainId>,
    header: HeaderId,
    /// In the baseline, and in the present build.
    readings: [Readings; 2],
}

impl HeaderShifts {
    pub fn between(baseline: &TimerTree, present: &TimerTree) -> Self {
        let ids = pair_headers(baseline, present);
        let chains = chains([baseline, present], &ids);
        let header_count = ids
            .iter()
            .flat_map(|ids| ids.values())
            .map(|id| id.index() + 1)
            .max();
        let mut totals: IdVec<HeaderId, [Readings; 2]> =
            vec![Default::default(); header_count.unwrap_or(0)].into();
        // By the outer header and the inner one, which may be the same.
        let mut within = FxHashMap::<(HeaderId, HeaderId), Counts>::default();
        let mut dropped: IdVec<HeaderId, u64> = vec![0; totals.len()].into();
        for (id, chain) in chains.entries() {
            for (total, readings) in totals[chain.header].iter_mut().zip(chain.readings) {
                total.count += readings.count;
                total.time = total.time.saturating_add(readings.time);
            }
            let [before, now] = chain.readings.map(|readings| readings.count);
            dropped[chain.header] += before.saturating_sub(now);
            for outer in std::iter::successors(Some(id), |&id| chains[id].outer) {
                let counts = within
                    .entry((chains[outer].header, chain.header))
                    .or_default();
                counts.before += before;
                counts.now += now;
            }
        }

        let mut total = Shift::default();
        for (header, &[before, now]) in totals.entries() {
            let went = before.count.saturating_sub(now.count);
            let moved = before.time_of(dropped[header] - went);
            total.went = total.went.saturating_add(before.time_of(went));
            total.came = total
                .came
                .saturating_add(now.time_of(now.count.saturating_sub(before.count)));
            total.moved_away = total.moved_away.saturating_add(moved);
        }
        let mut shifts: IdVec<HeaderId, Shift> = vec![Shift::default(); totals.len()].into();
        for ((outer, inner), counts) in within {
            shifts[outer].add(counts, totals[inner]);
        }
        let mut by_path = FxHashMap::default();
        for (tree, ids) in [baseline, present].into_iter().zip(ids) {
            by_path.extend(
                ids.into_iter()
                    .map(|(timer, id)| (tree.detail(timer).to_owned(), shifts[id])),
            );
        }
        HeaderShifts { total, by_path }
    }

    pub fn of(&self, path: &str) -> Option<Shift> {
        self.by_path.get(path).copied()
    }
}

impl Shift {
    /// Adds a header that was read so often within this one, and so often in all.
    fn add(&mut self, within: Counts, [before, now]: [Readings; 2]) {
        let lost = within.before.saturating_sub(within.now);
        let went = lost.min(before.count.saturating_sub(now.count));
        let gained = within.now.saturating_sub(within.before);
        let came = gained.min(now.count.saturating_sub(before.count));
        self.went = self.went.saturating_add(before.time_of(went));
        self.moved_away = self.moved_away.saturating_add(before.time_of(lost - went));
        self.came = self.came.saturating_add(now.time_of(came));
        self.moved_here = self.moved_here.saturating_add(now.time_of(gained - came));
    }
}

impl Readings {
    /// The time of so many average readings.
    fn time_of(self, count: u64) -> u64 {
        (self.time as f64 * count as f64 / self.count.max(1) as f64) as u64
    }
}

fn headers(tree: &TimerTree) -> impl Iterator<Item = TimerId> {
    tree.timers
        .ids()
        .filter(|&timer| is_header(tree.name(timer)))
}

/// Gives the headers of the baseline and of the present build their ids. The builds may lie in different folders, so
/// namesakes are paired by how alike their paths end.
fn pair_headers(baseline: &TimerTree, present: &TimerTree) -> [FxHashMap<TimerId, HeaderId>; 2] {
    let name_of = |tree: &TimerTree, timer| last_component(tree.detail(timer)).to_ascii_lowercase();
    let mut present_ids = FxHashMap::default();
    let mut by_name = FxHashMap::<String, Vec<TimerId>>::default();
    for timer in headers(present) {
        present_ids.insert(timer, HeaderId::from_index(present_ids.len()));
        by_name
            .entry(name_of(present, timer))
            .or_default()
            .push(timer);
    }
    let mut pairs = Vec::new();
    for old in headers(baseline) {
        for &new in by_name.get(&name_of(baseline, old)).into_iter().flatten() {
            let (old_path, new_path) = (baseline.detail(old), present.detail(new));
            let parts = path_from_end(old_path).zip(path_from_end(new_path));
            let shared = parts
                .take_while(|(one, other)| one.eq_ignore_ascii_case(other))
                .count();
            pairs.push(((old_path == new_path, shared, old_path, new_path), old, new));
        }
    }
    pairs.sort_unstable();
    let mut baseline_ids = FxHashMap::default();
    let mut unpaired = present_ids.clone();
    for &(_, old, new) in pairs.iter().rev() {
        if !baseline_ids.contains_key(&old)
            && let Some(id) = unpaired.remove(&new)
        {
            baseline_ids.insert(old, id);
        }
    }
    for (index, old) in headers(baseline).enumerate() {
        baseline_ids
            .entry(old)
            .or_insert(HeaderId::from_index(present_ids.len() + index));
    }
    [baseline_ids, present_ids]
}

fn chains(
    trees: [&TimerTree; 2],
    ids: &[FxHashMap<TimerId, HeaderId>; 2],
) -> IdVec<ChainId, Chain> {
    let mut chains = IdVec::<ChainId, Chain>::default();
    let mut known = FxHashMap::default();
    for (side, tree) in trees.into_iter().enumerate() {
        let mut innermost: IdVec<TimerNodeId, Option<ChainId>> = vec![None].into();
        for id in tree.ids() {
            let node = &tree[id];
            let mut chain = innermost[node.parent];
            if let Some(&header) = ids[side].get(&node.timer) {
                let own = *known.entry((chain, header)).or_insert_with(|| {
                    chains.push(Chain {
                        outer: chain,
                        header,
                        readings: Default::default(),
                    })
                });
                chains[own].readings[side].count += node.count;
                chain = Some(own);
            }
            if let Some(chain) = chain {
                let time = &mut chains[chain].readings[side].time;
                *time = time.saturating_add(node.flat);
            }
            innermost.push(chain);
        }
    }
    chains
}
