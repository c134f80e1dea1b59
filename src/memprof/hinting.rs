//! What LLVM attaches to one allocation call, given the contexts that match it.
//!
//! This follows `CallStackTrie::buildAndAttachMIBMetadata`, `buildMIBNodes` and `saveFilteredNewMIBNodes` in LLVM's
//! `lib/Analysis/MemoryProfileInfo.cpp`. LLVM walks a trie of the contexts' stacks. Sorted by stack ids, the contexts
//! below any trie node are one range, so ranges stand in for nodes here.

use std::ops::Range;

use super::contexts::ProfiledContextId;
use super::module_frames::ModuleFrames;
use super::options::{Options, Temperature};
use super::profile::{AllocSite, Profile};
use super::treatment::Treatment;

/// A context that matches an allocation call.
pub struct MatchedContext {
    /// LLVM's hash of the stack, after salvage.
    pub full_stack_id: u64,
    pub context: ProfiledContextId,
    /// Other contexts that salvage gave the same id.
    pub merged: Vec<ProfiledContextId>,
    pub alloc: AllocSite,
    pub temperature: Temperature,
    pub treatment: Treatment,
    /// How many frames of its stack are in the IR.
    pub frames_kept: usize,
}

impl MatchedContext {
    fn is_cold(&self) -> bool {
        self.temperature == Temperature::Cold
    }
}

/// An entry of `!memprof`, which LLVM calls a MIB: the innermost frames that some contexts share.
pub struct MibPrefix {
    /// Its contexts, among those of the [`Hinting`].
    pub contexts: Range<usize>,
    /// The number of frames.
    pub length: usize,
    pub is_cold: bool,
}

/// The hint of one allocation call, and what became of each of its contexts.
pub struct Hinting {
    /// The call's `memprof` attribute. `None` is LLVM's "ambiguous".
    pub attribute: Option<Temperature>,
    /// In the order of their stack ids.
    pub contexts: Vec<MatchedContext>,
    pub mibs: Vec<MibPrefix>,
    /// The positions in `contexts` of those that `-memprof-report-hinted-sizes` prints, in its order.
    pub reported: Vec<usize>,
}

impl Hinting {
    /// Hints a call that these contexts match. There must be at least one.
    pub fn new(
        mut contexts: Vec<MatchedContext>,
        profile: &Profile,
        frames: &ModuleFrames,
        options: &Options,
    ) -> Self {
        let stack_ids =
            |context: &MatchedContext| frames.stack_ids(profile.stack(context.alloc.stack));
        contexts.sort_by(|a, b| stack_ids(a).cmp(stack_ids(b)));

        let bytes = HintedBytes::of(&contexts);
        if bytes.cold < bytes.all && bytes.is_mostly_cold(options.matching_cold_percent) {
            return Hinting::of_whole_call(contexts, Temperature::Cold, Treatment::Dominant);
        }
        let first = contexts[0].temperature;
        if contexts.iter().all(|context| context.temperature == first) {
            return Hinting::of_whole_call(contexts, first, Treatment::Single);
        }
        if !contexts.iter().any(MatchedContext::is_cold) {
            return Hinting::of_whole_call(contexts, Temperature::NotCold, Treatment::Single);
        }
        let hinting = Hinting {
            attribute: None,
            contexts,
            mibs: Vec::new(),
            reported: Vec::new(),
        };
        MibBuilder {
            hinting,
            profile,
            frames,
            options,
        }
        .build()
    }

    /// One hint for every caller. The contexts that agree with it get `treatment`.
    fn of_whole_call(
        mut contexts: Vec<MatchedContext>,
        attribute: Temperature,
        treatment: Treatment,
    ) -> Self {
        for context in &mut contexts {
            context.treatment = if context.temperature == attribute {
                treatment
            } else {
                Treatment::Ignored
            };
        }
        Hinting {
            attribute: Some(attribute),
            reported: (0..contexts.len()).collect(),
            contexts,
            mibs: Vec::new(),
        }
    }

    /// The value of the attribute, as LLVM writes it.
    pub fn word(&self) -> &'static str {
        self.attribute.map_or("ambiguous", Temperature::word)
    }

    pub fn bytes(&self) -> HintedBytes {
        HintedBytes::of(&self.contexts)
    }
}

/// The bytes of some contexts, and of the cold ones among them.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct HintedBytes {
    pub all: u64,
    pub cold: u64,
}

impl HintedBytes {
    fn of(contexts: &[MatchedContext]) -> Self {
        let mut totals = HintedBytes::default();
        for context in contexts {
            let all = context.alloc.counters.bytes;
            let cold = if context.is_cold() { all } else { 0 };
            totals.add(HintedBytes { all, cold });
        }
        totals
    }

    fn add(&mut self, other: HintedBytes) {
        self.all = self.all.saturating_add(other.all);
        self.cold = self.cold.saturating_add(other.cold);
    }

    /// Whether at least `percent` of the bytes are cold. A threshold of 100 turns the test off.
    fn is_mostly_cold(self, percent: u32) -> bool {
        percent < 100 && u128::from(self.cold) * 100 >= u128::from(percent) * u128::from(self.all)
    }

    fn cold_percent(self) -> f32 {
        (self.cold as f64 * 100.0 / self.all as f64) as f32
    }
}

/// A trie node that has both temperatures below it, and whose children are being visited.
struct MixedNode {
    /// The contexts below the children that are still to come.
    unvisited: Range<usize>,
    /// The number of frames from the allocation to this node.
    length: usize,
    /// The first of the MIBs that are made below it.
    first_mib: usize,
    /// The bytes of every MIB made below it, dropped ones too.
    bytes: HintedBytes,
}

/// The walk over the trie that makes the MIBs of an ambiguous call.
struct MibBuilder<'a> {
    hinting: Hinting,
    profile: &'a Profile,
    frames: &'a ModuleFrames,
    options: &'a Options,
}

impl MibBuilder<'_> {
    fn build(mut self) -> Hinting {
        let mut path = vec![self.mixed_node(0..self.hinting.contexts.len(), 1)];
        while let Some(node) = path.last_mut() {
            if !node.unvisited.is_empty() {
                if let Some(child) = self.visit_next_child(node) {
                    path.push(child);
                }
                continue;
            }
            self.drop_needless_mibs(node);
            let bytes = node.bytes;
            path.pop();
            if let Some(parent) = path.last_mut() {
                parent.bytes.add(bytes);
            }
        }
        self.hinting
    }

    fn mixed_node(&self, contexts: Range<usize>, length: usize) -> MixedNode {
        MixedNode {
            unvisited: contexts,
            length,
            first_mib: self.hinting.mibs.len(),
            bytes: HintedBytes::default(),
        }
    }

    fn stack_id_at(&self, context: &MatchedContext, depth: usize) -> Option<u64> {
        let frame = self.profile.stack(context.alloc.stack).get(depth)?;
        Some(self.frames.stack_id(*frame))
    }

    /// Makes a MIB of the node's next child if that has one temperature, and returns the child if it has both.
    fn visit_next_child(&mut self, node: &mut MixedNode) -> Option<MixedNode> {
        let unvisited = &self.hinting.contexts[node.unvisited.clone()];
        let caller = self.stack_id_at(&unvisited[0], node.length);
        let count =
            unvisited.partition_point(|context| self.stack_id_at(context, node.length) == caller);
        let below = &unvisited[..count];
        let range = node.unvisited.start..node.unvisited.start + count;
        node.unvisited.start = range.end;

        // Stacks that end at this node have no child, and stay unlisted.
        caller?;
        let is_cold = below[0].is_cold();
        if below.iter().any(|context| context.is_cold() != is_cold) {
            return Some(self.mixed_node(range, node.length + 1));
        }
        node.bytes.add(HintedBytes::of(below));
        self.add_mib(MibPrefix {
            contexts: range,
            length: node.length + 1,
            is_cold,
        });
        None
    }

    fn add_mib(&mut self, mib: MibPrefix) {
        for context in &mut self.hinting.contexts[mib.contexts.clone()] {
            let is_cut = self.profile.stack(context.alloc.stack).len() > mib.length;
            context.treatment = if is_cut {
                Treatment::Trimmed
            } else {
                Treatment::Kept
            };
            context.frames_kept = mib.length;
        }
        self.hinting.mibs.push(mib);
    }

    /// Drops the not-cold MIBs below `node` that cloning does not need.
    fn drop_needless_mibs(&mut self, node: &MixedNode) {
        let discards_all = node.bytes.cold > 0
            && node
                .bytes
                .is_mostly_cold(self.options.callsite_cold_percent);
        if !discards_all && self.options.keep_all_not_cold {
            return;
        }
        let treatment = if discards_all {
            Treatment::Discarded {
                cold_percent: node.bytes.cold_percent(),
            }
        } else {
            Treatment::Pruned
        };

        // One not-cold MIB is enough to show how deep cloning must go. Those that deeper nodes kept already do so.
        let Hinting {
            mibs,
            contexts,
            reported,
            ..
        } = &mut self.hinting;
        let is_deeper = |mib: &MibPrefix| mib.length > node.length + 1;
        let mut has_kept_one = mibs[node.first_mib..]
            .iter()
            .any(|mib| !mib.is_cold && is_deeper(mib));
        let dropped = mibs.extract_if(node.first_mib.., |mib| {
            let is_kept = mib.is_cold || (!discards_all && (is_deeper(mib) || !has_kept_one));
            has_kept_one |= !mib.is_cold;
            !is_kept
        });
        for position in dropped.flat_map(|mib| mib.contexts) {
            contexts[position].treatment = treatment;
            contexts[position].frames_kept = 0;
            reported.push(position);
        }
    }
}
