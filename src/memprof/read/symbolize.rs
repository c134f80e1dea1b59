//! The turning of a raw profile's addresses into frames and records, with the binary's debug information.
//!
//! This follows `RawMemProfReader::mapRawProfileToRecords` in LLVM's `lib/ProfileData/MemProfReader.cpp`.

use std::collections::hash_map::Entry;

use object::{Object, ObjectSegment};
use rustc_hash::{FxHashMap, FxHashSet};

use super::raw::{MappedSegment, RawProfile};
use crate::binary::dwarf::{DwarfError, Sections, Symbolizer};
use crate::binary::object_file::Image;
use crate::input::Fault;
use crate::memprof::counters::Counters;
use crate::memprof::profile::{
    AllocSite, CallSiteEntry, FrameId, Profile, ProfileFrame, Site, StackId,
};

/// The source files of the profiler's own runtime, whose frames are dropped.
const RUNTIME_FILES: [&str; 3] = [
    "memprof_malloc_linux.cpp",
    "memprof_interceptors.cpp",
    "memprof_new_delete.cpp",
];
/// How many binaries with the wrong build id a message names.
const MAX_NAMED_BINARIES: usize = 3;

/// Makes a profile of `raw`, with the one of `images` that wrote it.
pub fn symbolize(raw: &RawProfile, images: &[Image]) -> Result<Profile, Fault> {
    for segment in &raw.segments {
        // A stripped program and its debug file have one build id.
        let copies: Vec<&Image> = images
            .iter()
            .filter(|image| image.build_id.as_ref() == Some(&segment.build_id))
            .collect();
        for image in &copies {
            if let Some(profile) = symbolize_with(raw, segment, image)? {
                return Ok(profile);
            }
        }
        if let Some(stripped) = copies.first() {
            return Err(Fault::file(format!(
                "{} has no debug information; compile with -gmlt -fdebug-info-for-profiling, and do not strip it",
                stripped.path
            )));
        }
    }
    Err(missing_binary(raw, images))
}

/// The profile, or `None` if the image has no debug information.
fn symbolize_with(
    raw: &RawProfile,
    segment: &MappedSegment,
    image: &Image,
) -> Result<Option<Profile>, Fault> {
    let object = image.object()?;
    let sections =
        Sections::of(&object).map_err(|fault| Fault::file(fault.note.at(&image.path)))?;
    let Some(sections) = sections else {
        return Ok(None);
    };
    let code = object
        .file
        .segments()
        .find(|segment| segment.permissions().executable());
    let linked_at = code.map_or(0, |segment| segment.address());
    let symbolizer = sections
        .symbolizer()
        .map_err(|error| unusable(image, error.into()))?;
    let profile = build_profile(raw, segment, linked_at, symbolizer)
        .map_err(|error| unusable(image, error))?;
    if profile.records.is_empty() && !raw.counters.is_empty() {
        return Err(Fault::file(format!(
            "none of its addresses has a function in {}; compile with -gmlt -fdebug-info-for-profiling",
            image.path
        )));
    }
    Ok(Some(profile))
}

fn unusable(image: &Image, error: DwarfError) -> Fault {
    match error {
        DwarfError::Damaged(error) => Fault::file(format!(
            "the debug information of {} is damaged: {error}",
            image.path
        )),
        DwarfError::Unavailable(fault) => fault,
    }
}

fn missing_binary(raw: &RawProfile, images: &[Image]) -> Fault {
    let wanted = match raw.segments.first() {
        Some(program) if !program.build_id.is_empty() => hex(&program.build_id),
        _ => {
            return Fault::file(
                "the profiled binary had no build id; link it with -Wl,--build-id and run it again",
            );
        }
    };
    if images.is_empty() {
        return Fault::file(format!(
            "a raw profile needs the binary that wrote it, with build id {wanted}; name that file too"
        ));
    }
    let mut offered = Vec::new();
    for image in images.iter().take(MAX_NAMED_BINARIES) {
        offered.push(match image.build_id.as_deref() {
            None | Some([]) => format!("{} has none", image.path),
            Some(build_id) => format!("{} has {}", image.path, hex(build_id)),
        });
    }
    Fault::file(format!(
        "it was written by a binary with build id {wanted}, but {}",
        offered.join(", ")
    ))
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The frames at one address.
struct AddressChain {
    stack: StackId,
    /// It is a call-site entry in the record of every one of its functions.
    is_fully_filed: bool,
}

/// Symbolizes every stack. `linked_at` is the address that the linker gave to `segment`.
fn build_profile(
    raw: &RawProfile,
    segment: &MappedSegment,
    linked_at: u64,
    mut symbolizer: Symbolizer,
) -> Result<Profile, DwarfError> {
    let mut builder = RecordBuilder {
        profile: Profile::new(&raw.path, "raw"),
        filed: FxHashSet::default(),
        frames: Vec::new(),
    };
    let mut chains: FxHashMap<u64, Option<AddressChain>> = FxHashMap::default();
    for (key, &counters) in &raw.counters {
        for &address in raw.stacks.get(key).into_iter().flatten() {
            if address <= segment.start || address > segment.end {
                continue;
            }
            let chain = match chains.entry(address) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    let linked = (address - segment.start).wrapping_add(linked_at);
                    new.insert(chain_at(&mut builder.profile, &mut symbolizer, linked)?)
                }
            };
            if let Some(chain) = chain {
                builder.add_call(address, chain);
            }
        }
        builder.end_context(counters);
    }
    Ok(builder.profile)
}

/// The profile so far, and the context that is being put together.
struct RecordBuilder {
    profile: Profile,
    /// The GUID of the record and the address of each call-site entry so far.
    filed: FxHashSet<(u64, u64)>,
    frames: Vec<FrameId>,
}

impl RecordBuilder {
    /// Extends the context outwards by one call, and files that as a call site of its functions.
    fn add_call(&mut self, address: u64, chain: &mut AddressChain) {
        if !chain.is_fully_filed {
            // The allocating call is no call site of the function that makes it.
            let is_allocation = self.frames.is_empty();
            let functions: Vec<u64> = self
                .profile
                .sites(chain.stack)
                .skip(usize::from(is_allocation))
                .map(|site| site.guid)
                .collect();
            for guid in functions {
                if self.filed.insert((guid, address)) {
                    let entry = CallSiteEntry {
                        stack: chain.stack,
                        callees: Vec::new(),
                    };
                    self.profile.record_mut(guid).calls.push(entry);
                }
            }
            chain.is_fully_filed = !is_allocation;
        }
        self.frames.extend(self.profile.stack(chain.stack));
    }

    /// Files the context in the record of each function of its allocating call.
    fn end_context(&mut self, counters: Counters) {
        let profile = &mut self.profile;
        let stack = profile.add_stack(&self.frames);
        self.frames.clear();
        let owners: Vec<u64> = profile
            .leaf_frames(stack)
            .iter()
            .map(|&frame| profile.frame(frame).site.guid)
            .collect();
        for guid in owners {
            profile
                .record_mut(guid)
                .allocs
                .push(AllocSite { stack, counters });
        }
    }
}

/// The frames at an address of the binary. One in no function, or in the profiler's own runtime, has none.
fn chain_at(
    profile: &mut Profile,
    symbolizer: &mut Symbolizer,
    address: u64,
) -> Result<Option<AddressChain>, DwarfError> {
    let chain = symbolizer.chain(address)?;
    let Some(innermost) = chain.first() else {
        return Ok(None);
    };
    let file_name = innermost.file.rsplit('/').next().unwrap_or_default();
    if RUNTIME_FILES.contains(&file_name) {
        return Ok(None);
    }
    let mut frames = Vec::new();
    for (index, function) in chain.iter().enumerate() {
        let site = Site {
            guid: profile.add_name(&function.name),
            offset: function.line.wrapping_sub(function.first_line),
            column: function.column,
        };
        let is_inline = index + 1 < chain.len();
        frames.push(profile.add_frame(ProfileFrame { site, is_inline }));
    }
    Ok(Some(AddressChain {
        stack: profile.add_stack(&frames),
        is_fully_filed: false,
    }))
}
