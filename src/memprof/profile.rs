//! A heap profile, whichever format it came in. Frames and stacks are held once each.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::id::{Id, IdVec, define_id};
use crate::llvm::ir::{DebugLocation, Module};
use crate::symbols::{Name, profile_guid};

/// The position of a call as a profile gives it: a function, and a line and column in that function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Site {
    /// The hash of the function's name.
    pub guid: u64,
    /// Lines below the function's first. It wraps for a call above that, or at line 0.
    pub offset: u32,
    pub column: u32,
}

impl Site {
    /// A location of the IR, in the function with this GUID.
    pub fn at(module: &Module, location: DebugLocation, guid: u64) -> Self {
        Site {
            guid,
            offset: module.line_offset(location),
            column: location.column,
        }
    }

    /// LLVM's hash of this one frame, which `!callsite` and `!memprof` list.
    pub fn stack_id(self) -> u64 {
        full_stack_id([self])
    }

    /// The IR side keeps 16 bits of the offset and the profile side does not, so such a frame can never match.
    pub fn lacks_line(self) -> bool {
        self.offset > 0xffff
    }
}

impl std::fmt::Display for Site {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{:+}:{}", self.offset.cast_signed(), self.column)
    }
}

/// LLVM's hash of a whole stack, innermost frame first: the first 8 bytes of the BLAKE3 hash of its sites.
pub fn full_stack_id(sites: impl IntoIterator<Item = Site>) -> u64 {
    let encoded: Vec<_> = sites.into_iter().map(encode_for_hash).collect();
    let hash = blake3::hash(encoded.as_flattened());
    u64::from_le_bytes(std::array::from_fn(|index| hash.as_bytes()[index]))
}

/// A site's GUID, line offset and column, one after the other and each little-endian.
fn encode_for_hash(site: Site) -> [u8; 16] {
    let mut bytes = [0; 16];
    bytes[..8].copy_from_slice(&site.guid.to_le_bytes());
    bytes[8..12].copy_from_slice(&site.offset.to_le_bytes());
    bytes[12..].copy_from_slice(&site.column.to_le_bytes());
    bytes
}

/// One frame of a profiled call stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ProfileFrame {
    pub site: Site,
    /// This function was inlined into that of the next frame.
    pub is_inline: bool,
}

define_id! {
    /// A frame of one profile.
    pub FrameId
}

define_id! {
    /// A stack of one profile. It is an index, unlike the hashes that LLVM calls stack ids.
    pub StackId
}

/// The counters that decide a temperature.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Counters {
    pub count: u32,
    pub bytes: u64,
    pub total_lifetime: u64,
    pub total_density: u64,
}

/// Every counter's name and width in bytes, in the order of their ids, which start at 1.
#[rustfmt::skip]
pub const FIELDS: [(&str, usize); 27] = [
    ("AllocCount", 4), ("TotalAccessCount", 8), ("MinAccessCount", 8), ("MaxAccessCount", 8), ("TotalSize", 8),
    ("MinSize", 4), ("MaxSize", 4), ("AllocTimestamp", 4), ("DeallocTimestamp", 4), ("TotalLifetime", 8),
    ("MinLifetime", 4), ("MaxLifetime", 4), ("AllocCpuId", 4), ("DeallocCpuId", 4), ("NumMigratedCpu", 4),
    ("NumLifetimeOverlaps", 4), ("NumSameAllocCpu", 4), ("NumSameDeallocCpu", 4), ("DataTypeId", 8),
    ("TotalAccessDensity", 8), ("MinAccessDensity", 4), ("MaxAccessDensity", 4), ("TotalLifetimeAccessDensity", 8),
    ("MinLifetimeAccessDensity", 4), ("MaxLifetimeAccessDensity", 4), ("AccessHistogramSize", 4), ("AccessHistogram", 8),
];

impl Counters {
    /// False if there is no counter of that name.
    pub fn set(&mut self, name: &str, value: u64) -> bool {
        match name {
            "AllocCount" => self.count = value as u32,
            "TotalSize" => self.bytes = value,
            "TotalLifetime" => self.total_lifetime = value,
            "TotalLifetimeAccessDensity" => self.total_density = value,
            _ => return FIELDS.iter().any(|(known, _)| *known == name),
        }
        true
    }

    pub fn add(&mut self, other: Counters) {
        self.count = self.count.saturating_add(other.count);
        self.bytes = self.bytes.saturating_add(other.bytes);
        self.total_lifetime = self.total_lifetime.saturating_add(other.total_lifetime);
        self.total_density = self.total_density.saturating_add(other.total_density);
    }

    /// Mean accesses per byte and second of lifetime.
    pub fn density(&self) -> f32 {
        self.total_density as f32 / self.count as f32 / 100.0
    }

    pub fn lifetime_ms(&self) -> f32 {
        self.total_lifetime as f32 / self.count as f32
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AllocSite {
    pub stack: StackId,
    pub counters: Counters,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CallSite {
    pub stack: StackId,
    pub callees: Vec<u64>,
}

/// One function's share. A context is repeated in the record of each function up to its first frame that is not inlined.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    pub allocs: Vec<AllocSite>,
    pub calls: Vec<CallSite>,
}

/// A global or a string literal, and how often it was touched.
#[derive(Clone, Debug, PartialEq)]
pub struct DataAccess {
    /// A symbol, or the hash of a literal.
    pub data: Result<Name, u64>,
    /// `None` for data listed as known to be cold.
    pub count: Option<u64>,
    pub locations: Vec<crate::symbols::Position>,
}

/// A heap profile: a record for each function, and the frames and stacks that the records refer to.
#[derive(Clone, Default)]
pub struct Profile {
    pub path: String,
    /// Format and version, by which a conversion is told from a second run.
    pub format: String,
    /// Every distinct frame.
    pub frames: IdVec<FrameId, ProfileFrame>,
    frame_ids: FxHashMap<ProfileFrame, FrameId>,
    /// All stacks end to end, innermost frame first.
    stack_frames: Vec<FrameId>,
    /// Where each stack ends in `stack_frames`.
    stack_ends: IdVec<StackId, usize>,
    /// Finds a stack by its frames, without holding them a second time.
    stack_lookup: HashTable<StackId>,
    /// The record of each function, by its GUID.
    pub records: std::collections::BTreeMap<u64, Record>,
    /// Names that the file itself gave.
    pub names: FxHashMap<u64, Name>,
    pub data: Vec<DataAccess>,
}

impl Profile {
    pub fn new(path: &str, format: impl Into<String>) -> Self {
        Profile {
            path: path.into(),
            format: format.into(),
            ..Profile::default()
        }
    }

    /// Remembers a function's name, and returns its GUID.
    pub fn add_name(&mut self, symbol: &str) -> u64 {
        let guid = profile_guid(symbol);
        self.names
            .entry(guid)
            .or_insert_with(|| Name::new(crate::symbols::canonical(symbol)));
        guid
    }

    /// The id of a frame, which is added if it is new.
    pub fn add_frame(&mut self, frame: ProfileFrame) -> FrameId {
        *self
            .frame_ids
            .entry(frame)
            .or_insert_with(|| self.frames.push(frame))
    }

    /// The id of a stack, which is added if it is new. The innermost frame comes first.
    pub fn add_stack(&mut self, frames: &[FrameId]) -> StackId {
        let hash = FxBuildHasher.hash_one(frames);
        if let Some(&known) = self.stack_lookup.find(hash, |&id| self.stack(id) == frames) {
            return known;
        }
        self.stack_frames.extend(frames);
        let id = self.stack_ends.push(self.stack_frames.len());
        // The table is taken out meanwhile, because to grow it must read the stacks in `self`.
        let mut lookup = std::mem::take(&mut self.stack_lookup);
        lookup.insert_unique(hash, id, |&id| FxBuildHasher.hash_one(self.stack(id)));
        self.stack_lookup = lookup;
        id
    }

    pub fn frame(&self, id: FrameId) -> ProfileFrame {
        self.frames[id]
    }

    /// The frames of a stack, innermost first.
    pub fn stack(&self, id: StackId) -> &[FrameId] {
        let start = match id.index().checked_sub(1) {
            Some(previous) => self.stack_ends[StackId::from_index(previous)],
            None => 0,
        };
        &self.stack_frames[start..self.stack_ends[id]]
    }

    /// The id of every stack, in order.
    pub fn all_stacks(&self) -> impl ExactSizeIterator<Item = StackId> + use<> {
        self.stack_ends.ids()
    }

    /// The sites of a stack's frames, innermost first.
    pub fn sites(&self, id: StackId) -> impl ExactSizeIterator<Item = Site> + Clone + use<'_> {
        self.stack(id).iter().map(|&frame| self.frame(frame).site)
    }

    /// The frames of the machine call that allocates: up to and including the first that is not inlined.
    pub fn leaf_frames(&self, id: StackId) -> &[FrameId] {
        let stack = self.stack(id);
        &stack[..stack
            .iter()
            .position(|&frame| !self.frame(frame).is_inline)
            .map_or(stack.len(), |last| last + 1)]
    }

    /// The stacks of allocation contexts, each once.
    pub fn context_stacks(&self) -> Vec<StackId> {
        let mut stacks: Vec<_> = self
            .records
            .values()
            .flat_map(|record| &record.allocs)
            .map(|alloc| alloc.stack)
            .collect();
        stacks.sort_unstable();
        stacks.dedup();
        stacks
    }
}
