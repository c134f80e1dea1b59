//! The state of the Remarks pane: a build's remarks and loops, and what ranks them.

use std::cmp::Reverse;
use std::sync::Arc;

use super::join::Joined;
use super::loops::Loop;
use super::read::gcc;
use super::set::{FileId, FunctionId, RelatedPlace, RemarkId, RemarkSet};
use crate::id::{IdVec, define_id};
use crate::lazy::Lazy;
use crate::llvm::remarks::RemarkKind;
use crate::symbols::{Name, Position, is_library_function, is_library_path, normalise_path};

define_id! {
    /// A [`Loop`] of the subject. Their order is that of the Loops view.
    pub LoopId
}

/// The passes that speak of nearly every function, or whose remarks another pane shows better.
const ROUTINE_PASSES: [&str; 14] = [
    "gvn",
    "licm",
    "inline",
    "inline-cost",
    "always-inline",
    "asm-printer",
    "size-info",
    "regalloc",
    "prologepilog",
    "prolog-epilog",
    "stack-frame-layout",
    "annotation-remarks",
    "tailcallelim",
    "TTI",
];

/// The subject that shows what the passes said.
#[derive(Clone)]
pub struct Remarks {
    pub set: Arc<RemarkSet>,
    pub loops: IdVec<LoopId, Loop>,
    /// The samples in each function, if a CPU profile of the program is loaded.
    pub samples: Option<IdVec<FunctionId, Option<u64>>>,
    pub has_hotness: bool,
    pub repeated_in_logs: u64,
    pub raw_names: bool,
    pub gate: Gate,
    pub baseline: Baseline,
    is_library_file: IdVec<FileId, bool>,
    /// The set's related places in order, once they are asked for.
    related: Lazy<Vec<RelatedPlace>>,
}

/// Whether `--keep-vectorized` was given.
#[derive(Clone, Copy, PartialEq)]
pub enum Gate {
    Off,
    On,
    /// It was given, and no older build.
    LacksBaseline,
}

/// What the loops have been compared with.
#[derive(Clone, Copy, PartialEq)]
pub enum Baseline {
    None,
    /// A build that says nothing of any loop.
    WithoutLoops,
    /// One of the two builds names the functions of its loops and the other does not, so they cannot be paired.
    NamedUnlike,
    WithLoops,
}

/// What rows are ranked by.
#[derive(Clone, Copy, PartialEq)]
pub enum Ranking {
    Hotness,
    Samples,
    /// Nothing says what is hot.
    Plain,
}

/// What lists hold: a loop with all its remarks, or one remark.
#[derive(Clone, Copy)]
pub enum Item {
    Loop(LoopId),
    Remark(RemarkId),
}

/// How much an item asks for attention, the most first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    Failure,
    MissedLoop,
    VectorizedLoop,
    Missed,
    Other,
    Routine,
}

impl Remarks {
    pub fn new(
        joined: Joined,
        samples: Option<IdVec<FunctionId, Option<u64>>>,
        gate: Gate,
        raw_names: bool,
    ) -> Self {
        let set = joined.set;
        let loops = Loop::all_of(&set);
        let remarks = Remarks {
            loops: IdVec::default(),
            samples,
            has_hotness: set.remarks.iter().any(|remark| remark.hotness.is_some()),
            repeated_in_logs: joined.repeated_in_logs,
            raw_names,
            gate,
            baseline: Baseline::None,
            is_library_file: set.files.iter().map(|path| is_library_path(path)).collect(),
            related: Lazy::new(),
            set: Arc::new(set),
        };
        remarks.with_loops(loops)
    }

    /// The same remarks with these loops, in their order.
    pub fn with_loops(mut self, mut loops: Vec<Loop>) -> Self {
        loops.sort_by_cached_key(|one| {
            let heat = self.heat_of(one.hotness, one.function);
            let place = one
                .position
                .as_ref()
                .map(|at| Position::new(&normalise_path(&at.file), at.line, at.column));
            (
                !one.is_lost,
                Reverse(heat),
                owner_of_loop(one),
                !one.is_missed(),
                place,
            )
        });
        self.loops = loops.into();
        self
    }

    pub fn ranking(&self) -> Ranking {
        if self.has_hotness {
            Ranking::Hotness
        } else if self.samples.is_some() {
            Ranking::Samples
        } else {
            Ranking::Plain
        }
    }

    pub fn samples_in(&self, function: Option<FunctionId>) -> Option<u64> {
        self.samples.as_ref()?[function?]
    }

    fn heat_of(&self, hotness: Option<u64>, function: Option<FunctionId>) -> Option<u64> {
        if self.has_hotness {
            hotness
        } else {
            self.samples_in(function)
        }
    }

    /// Every loop, and every remark that is not part of one, the most important first.
    pub fn items(&self) -> Vec<Item> {
        let remarks = self
            .set
            .remarks
            .entries()
            .filter(|(_, remark)| !remark.is_of_loop);
        let loops = self.loops.ids().map(Item::Loop);
        self.ranked(
            loops
                .chain(remarks.map(|(id, _)| Item::Remark(id)))
                .collect(),
        )
    }

    /// Puts the hottest first, then the project's own, and then the most urgent. Routine remarks go last.
    pub fn ranked(&self, mut items: Vec<Item>) -> Vec<Item> {
        items.sort_by_cached_key(|&item| {
            let urgency = self.urgency(item);
            let heat = self.heat_of(self.hotness(item), self.function(item));
            let place = match item {
                // Loops are in their order already.
                Item::Loop(_) => None,
                Item::Remark(id) => self.set.remarks[id].key.place,
            };
            (
                urgency == Urgency::Routine,
                Reverse(heat),
                self.owner(item),
                urgency,
                place,
            )
        });
        items
    }

    pub fn urgency(&self, item: Item) -> Urgency {
        let id = match item {
            Item::Loop(id) if self.loops[id].is_missed() => return Urgency::MissedLoop,
            Item::Loop(_) => return Urgency::VectorizedLoop,
            Item::Remark(id) => id,
        };
        let remark = &self.set.remarks[id];
        let is_routine = match self.set.pass(id) {
            Some(pass) if ROUTINE_PASSES.contains(&pass) => true,
            // GCC's vectorizer comments on every block of straight code that it tries.
            Some(gcc::VECTORIZER) | None => matches!(
                remark.key.kind,
                Some(RemarkKind::Missed | RemarkKind::Analysis)
            ),
            Some(_) => false,
        };
        match remark.key.kind {
            Some(RemarkKind::Failure) => Urgency::Failure,
            Some(RemarkKind::Passed) if remark.is_of_loop => Urgency::VectorizedLoop,
            _ if remark.is_of_loop => Urgency::MissedLoop,
            _ if is_routine => Urgency::Routine,
            Some(RemarkKind::Missed) => Urgency::Missed,
            _ => Urgency::Other,
        }
    }

    /// A remark goes by its file alone, which spares demangling the names of all functions.
    fn owner(&self, item: Item) -> Owner {
        match item {
            Item::Loop(id) => owner_of_loop(&self.loops[id]),
            Item::Remark(id) => match self.set.remarks[id].key.place {
                Some(place) if !self.is_library_file[place.file] => Owner::Project,
                _ => Owner::Library,
            },
        }
    }

    pub fn is_missed(&self, item: Item) -> bool {
        match item {
            Item::Loop(id) => self.loops[id].is_missed(),
            Item::Remark(id) => matches!(
                self.set.remarks[id].key.kind,
                Some(RemarkKind::Missed | RemarkKind::Failure)
            ),
        }
    }

    /// How often a remark was made, or how many copies a loop has.
    pub fn count(&self, item: Item) -> u64 {
        match item {
            Item::Loop(id) => self.loops[id].copy_count().unwrap_or(1),
            Item::Remark(id) => self.set.remarks[id].count,
        }
    }

    pub fn hotness(&self, item: Item) -> Option<u64> {
        match item {
            Item::Loop(id) => self.loops[id].hotness,
            Item::Remark(id) => self.set.remarks[id].hotness,
        }
    }

    pub fn function(&self, item: Item) -> Option<FunctionId> {
        match item {
            Item::Loop(id) => self.loops[id].function,
            Item::Remark(id) => self.set.remarks[id].key.function,
        }
    }

    pub fn name(&self, item: Item) -> Option<&Name> {
        match item {
            Item::Loop(id) => self.loops[id].name.as_ref(),
            Item::Remark(_) => self.set.name(self.function(item)),
        }
    }

    pub fn position(&self, item: Item) -> Option<Position> {
        match item {
            Item::Loop(id) => self.loops[id].position.clone(),
            Item::Remark(id) => self.set.position_of(id),
        }
    }

    /// The other places that a remark speaks of.
    pub fn related_to(&self, remark: RemarkId) -> &[RelatedPlace] {
        let all = self.related.get_or_init_serially(|| {
            let mut all: Vec<RelatedPlace> = self.set.related.iter().copied().collect();
            all.sort_unstable();
            all
        });
        let start = all.partition_point(|related| related.remark < remark);
        let end = all.partition_point(|related| related.remark <= remark);
        &all[start..end]
    }

    /// The pass as it is shown. The analyses of a loop that a pragma names have none of their own.
    pub fn pass(&self, item: Item) -> Option<&str> {
        let of_remark = |id| self.set.pass(id).filter(|pass| !pass.is_empty());
        match item {
            Item::Loop(id) => self.loops[id].remarks.iter().copied().find_map(of_remark),
            Item::Remark(id) => of_remark(id),
        }
    }
}

/// Whose code an item is about, the nearest to the user first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Owner {
    Project,
    /// A library's loop within one of the project's functions, or around some of its code.
    InlinedLibrary,
    Library,
}

fn owner_of_loop(one: &Loop) -> Owner {
    let is_own = |at: &Option<Position>| at.as_ref().is_some_and(|at| !is_library_path(&at.file));
    let is_in_own_function = || {
        one.name
            .as_ref()
            .is_some_and(|name| !is_library_function(name))
    };
    if is_own(&one.position) {
        Owner::Project
    } else if is_own(&one.nearest_position) || is_in_own_function() {
        Owner::InlinedLibrary
    } else {
        Owner::Library
    }
}
