//! Tells the time that left a header for another from the time that left the build.
//!
//! A header is charged to the file that first includes it. If that include is removed and a later one takes over, one
//! row shrinks and another grows, and nothing is saved. How often each header was read tells the two apart, since
//! that varies much less than times do between identical builds.

use rustc_hash::{FxHashMap, FxHashSet};

use super::report_kind::TICKS_PER_MICROSECOND;
use super::timer_names::is_header;
use super::tree::{TimerId, TimerNodeId, TimerTree};
use crate::id::{Id, IdVec, define_id};
use crate::symbols::{file_name, path_from_end};

define_id! {
    /// A header of either build.
    HeaderId
}

define_id! {
    /// A chain of includes of either build.
    ChainId
}

/// A trace drops spans under 500 µs, so a header that is read in less than this comes and goes between identical
/// builds. Its time counts as its includer's.
const SHORTEST_HEADER: u64 = 2000 * TICKS_PER_MICROSECOND;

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

/// The readings of a header that some chains lost since the baseline, and those that others gained.
#[derive(Clone, Copy, Default)]
struct Turnover {
    lost: Readings,
    gained: Readings,
}

/// How often a header was read in one build, and for how long.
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
        let mut ids = pair_headers(baseline, present);
        drop_short_headers([baseline, present], &mut ids);
        let chains = chains([baseline, present], &ids);
        let mut overall = FxHashMap::<HeaderId, Turnover>::default();
        // By the outer header and the inner one, which may be the same.
        let mut within = FxHashMap::<(HeaderId, HeaderId), Turnover>::default();
        for (id, chain) in chains.entries() {
            overall.entry(chain.header).or_default().add(chain);
            for outer in std::iter::successors(Some(id), |&id| chains[id].outer) {
                within
                    .entry((chains[outer].header, chain.header))
                    .or_default()
                    .add(chain);
            }
        }

        let mut total = Shift::default();
        for &turnover in overall.values() {
            total.add(turnover, turnover);
        }
        let mut shifts = FxHashMap::<HeaderId, Shift>::default();
        for ((outer, inner), turnover) in within {
            shifts
                .entry(outer)
                .or_default()
                .add(turnover.net(), overall[&inner]);
        }
        let mut by_path = FxHashMap::default();
        for (tree, ids) in [baseline, present].into_iter().zip(ids) {
            for (timer, id) in ids {
                let shift = shifts.get(&id).copied().unwrap_or_default();
                by_path.insert(tree.detail(timer).to_owned(), shift);
            }
        }
        HeaderShifts { total, by_path }
    }

    pub fn of(&self, path: &str) -> Option<Shift> {
        self.by_path.get(path).copied()
    }
}

impl Shift {
    /// Adds what one header lost and gained here. As many of those readings went or came as did overall.
    fn add(&mut self, here: Turnover, overall: Turnover) {
        let Turnover { lost, gained } = here;
        let went = lost.count.min(overall.net().lost.count);
        let came = gained.count.min(overall.net().gained.count);
        self.went = self.went.saturating_add(lost.time_of(went));
        self.moved_away = self
            .moved_away
            .saturating_add(lost.time_of(lost.count - went));
        self.came = self.came.saturating_add(gained.time_of(came));
        self.moved_here = self
            .moved_here
            .saturating_add(gained.time_of(gained.count - came));
    }
}

impl Turnover {
    fn add(&mut self, chain: &Chain) {
        let [lost, gained] = chain.readings;
        let change = Turnover { lost, gained }.net();
        self.lost.add(change.lost);
        self.gained.add(change.gained);
    }

    /// What is left once losses and gains have cancelled each other.
    fn net(self) -> Turnover {
        let beyond = |own: Readings, other: Readings| {
            let count = own.count.saturating_sub(other.count);
            Readings {
                count,
                time: own.time_of(count),
            }
        };
        Turnover {
            lost: beyond(self.lost, self.gained),
            gained: beyond(self.gained, self.lost),
        }
    }
}

impl Readings {
    fn add(&mut self, other: Readings) {
        self.count += other.count;
        self.time = self.time.saturating_add(other.time);
    }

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
    let name_of = |tree: &TimerTree, timer| file_name(tree.detail(timer)).to_ascii_lowercase();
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

/// Keeps the headers whose average reading is long enough in every build that has them.
fn drop_short_headers(trees: [&TimerTree; 2], ids: &mut [FxHashMap<TimerId, HeaderId>; 2]) {
    let mut short = FxHashSet::default();
    for (tree, ids) in trees.into_iter().zip(ids.iter()) {
        let mut sums = FxHashMap::<HeaderId, Readings>::default();
        for node in tree.nodes.iter() {
            if let Some(&header) = ids.get(&node.timer) {
                sums.entry(header).or_default().add(Readings {
                    count: node.count,
                    time: node.time,
                });
            }
        }
        sums.retain(|_, sum| sum.time_of(1) < SHORTEST_HEADER);
        short.extend(sums.into_keys());
    }
    for ids in ids {
        ids.retain(|_, header| !short.contains(header));
    }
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
