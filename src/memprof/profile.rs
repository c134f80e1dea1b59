//! A heap profile, whichever format it came in. Frames and stacks are held once each.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::counters::Counters;
use crate::id::{Id, IdVec, define_id};
use crate::llvm::ir::{DebugLocation, Module};
use crate::symbols::{Name, Position, canonical, profile_guid};

/// The largest line offset that LLVM can compute from IR, where it keeps 16 bits.
const MAX_IR_OFFSET: u32 = 0xffff;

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

    /// Whether the offset has wrapped. The IR side keeps 16 bits of it and the profile side does not, so such a frame
    /// can never match.
    pub fn lacks_line(self) -> bool {
        self.offset > MAX_IR_OFFSET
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

/// An allocation entry of a record: a context with its counters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AllocSite {
    pub stack: StackId,
    pub counters: Counters,
}

/// A call-site entry of a record: one machine call on the way to an allocation.
#[derive(Clone, Debug, PartialEq)]
pub struct CallSiteEntry {
    /// The call's inline chain.
    pub stack: StackId,
    /// The GUIDs of the functions that it was seen to call, if the format has them.
    pub callees: Vec<u64>,
}

/// One function's share of a profile.
///
/// A context is repeated in the record of each function up to its first frame that is not inlined.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FunctionRecord {
    pub allocs: Vec<AllocSite>,
    pub calls: Vec<CallSiteEntry>,
}

/// What a data-access record is about.
#[derive(Clone, Debug, PartialEq)]
pub enum AccessedData {
    Symbol(Name),
    /// A string literal, which is known only by its hash.
    Literal(u64),
}

/// A global or a string literal, and how often it was touched.
#[derive(Clone, Debug, PartialEq)]
pub struct DataAccess {
    pub data: AccessedData,
    /// `None` for data listed as known to be cold.
    pub count: Option<u64>,
    pub locations: Vec<Position>,
}

impl DataAccess {
    pub fn known_cold(data: AccessedData) -> Self {
        DataAccess {
            data,
            count: None,
            locations: Vec::new(),
        }
    }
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
    pub records: BTreeMap<u64, FunctionRecord>,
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
            .or_insert_with(|| Name::new(canonical(symbol)));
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

    /// The record of a function, which is added if it has none.
    pub fn record_mut(&mut self, guid: u64) -> &mut FunctionRecord {
        self.records.entry(guid).or_default()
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
        match stack.iter().position(|&frame| !self.frame(frame).is_inline) {
            Some(last) => &stack[..=last],
            None => stack,
        }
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
