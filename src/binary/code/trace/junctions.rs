//! The paths that wait to be followed, and those that have already been at each place.

use std::collections::{BTreeMap, BTreeSet};

use super::path::Path;
use crate::binary::code::image::Image;
use crate::binary::code::ops::Location;

/// The latest probe that a path has passed, and how often. Paths that differ in it are never joined, which keeps apart
/// the rounds of a loop over a table.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Round {
    pub place: usize,
    pub count: u16,
}

/// A path, with the instruction that it runs next.
#[derive(Clone)]
pub struct Runner {
    pub path: Path,
    pub at: Location,
    pub round: Round,
    /// How often it has passed each place of a probe.
    pub passes: Vec<u16>,
}

/// The calls that lead to an instruction and last the instruction, with the round.
type Junction = (Vec<Location>, Round);

/// The work list of one trace. Lower addresses go first, so that most paths have met before what follows is run.
pub struct Junctions<'i> {
    image: &'i Image<'i, 'i>,
    /// With this many paths at a junction, further ones are joined into the last.
    most_paths: usize,
    arrived: BTreeMap<Junction, Vec<Runner>>,
    waiting: BTreeSet<(Junction, usize)>,
    /// What the joins so far have cost, in about the time that one instruction takes.
    pub work: u64,
}

impl<'i> Junctions<'i> {
    pub fn new(image: &'i Image<'i, 'i>, most_paths: usize) -> Self {
        Junctions {
            image,
            most_paths,
            arrived: BTreeMap::new(),
            waiting: BTreeSet::new(),
            work: 0,
        }
    }

    /// Queues a path, unless one that covers it has been there.
    pub fn push(&mut self, runner: Runner) {
        let mut places = Vec::new();
        for activation in &runner.path.activations {
            let part = &self.image.extents[activation.site.part];
            places.push(part.entry.moved(activation.site.offset.into()));
            places.extend(&activation.helpers);
        }
        let innermost = runner.path.innermost();
        let own_code = &self.image.extents[innermost.function].range;
        if innermost.helpers.is_empty() && own_code.contains(&runner.at.address) {
            places.pop();
        }
        places.push(runner.at);
        let junction = (places, runner.round);
        let known = self.arrived.entry(junction.clone()).or_default();
        self.work += (known.len() as u64 + 1) * runner.path.weight();
        let mut joined = None;
        for earlier in known.iter() {
            let both = earlier.path.joined(self.image.machine, &runner.path);
            if both == earlier.path {
                return;
            }
            joined = Some(both);
        }
        let is_full = known.len() >= self.most_paths;
        match (known.last_mut(), joined) {
            (Some(last), Some(both)) if is_full => last.path = both,
            _ => known.push(runner),
        }
        self.waiting.insert((junction, known.len() - 1));
    }

    pub fn pop(&mut self) -> Option<Runner> {
        let (junction, index) = self.waiting.pop_first()?;
        Some(self.arrived[&junction][index].clone())
    }
}
