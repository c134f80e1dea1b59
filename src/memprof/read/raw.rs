//! Raw profiles, versions 3 to 5: the `memprof.profraw.PID` that an instrumented program writes as it exits.
//!
//! They hold addresses, which mean something only with the very binary that ran. Its build id is in the profile.

use std::collections::BTreeMap;

use object::{Object, ObjectSegment};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::binary::dwarf::{Sections, Symbolizer};
use crate::binary::elf::{self, Image};
use crate::input::{Cursor, Fault, Input, Log};
use crate::memprof::profile::{
    AllocSite, CallSite, Counters, FrameId, Profile, ProfileFrame, Site, StackId,
};

const MAGIC: u64 = 0xff6d_7072_6f66_7281;
const RUNTIME_FILES: [&str; 3] = [
    "memprof_malloc_linux.cpp",
    "memprof_interceptors.cpp",
    "memprof_new_delete.cpp",
];

#[derive(PartialEq)]
struct Segment {
    start: u64,
    end: u64,
    build_id: Vec<u8>,
}

#[derive(Default)]
pub struct Raw {
    pub path: String,
    /// The program's own comes first.
    segments: Vec<Segment>,
    counters: BTreeMap<u64, Counters>,
    stacks: FxHashMap<u64, Vec<u64>>,
}

pub fn probe(input: &Input) -> bool {
    input.bytes.starts_with(&MAGIC.to_le_bytes())
}

/// A process may append several dumps to one file.
pub fn read(input: &Input, log: &mut Log) -> Result<Raw, Fault> {
    let (mut raw, mut cursor) = (
        Raw {
            path: input.path.into(),
            ..Raw::default()
        },
        Cursor::new(input.bytes),
    );
    while cursor.remaining() > 0 {
        cursor = raw.read_dump(cursor)?;
    }
    log.records += raw.counters.len();
    Ok(raw)
}

fn hex(bytes: &[u8]) -> String {
    if bytes.is_empty() {
        "none".into()
    } else {
        bytes.iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

impl Raw {
    /// Returns the end of the dump.
    fn read_dump<'a>(&mut self, start: Cursor<'a>) -> Result<Cursor<'a>, Fault> {
        let mut header = start;
        if header.u64()? != MAGIC {
            return Err(start.fault("corrupt: what follows a dump is not another"));
        }
        let version = { header }.u64().and_then(|version| match version {
            3..=5 => header.u64(),
            _ => Err(header.fault(format!(
                "raw MemProf version {version} is unknown; versions 3 to 5 are read"
            ))),
        })?;
        let mut section = |what| header.follow(start.offset, what);
        let (end, mut segments, mut counters, mut stacks) = (
            section("the end")?,
            section("the segments")?,
            section("the counters")?,
            section("the stacks")?,
        );

        let mut mapped = Vec::new();
        for _ in 0..segments.count(64, "segments")? {
            let (start, end, _bias, length) = (
                segments.u64()?,
                segments.u64()?,
                segments.u64()?,
                segments.u64()?,
            );
            mapped.push(Segment {
                start,
                end,
                build_id: segments.take(32)?[..length.min(32) as usize].to_vec(),
            });
        }
        if start.offset > 0 && mapped != self.segments {
            return Err(start.fault("this dump is of another process than the first in the file"));
        }
        self.segments = mapped;
        for _ in 0..counters.count(140, "counter blocks")? {
            let key = counters.u64()?;
            self.counters
                .entry(key)
                .or_default()
                .add(super::counters(&mut counters, 0..25)?);
            if version > 3 {
                let (bins, _pointer) = (counters.u32()?, counters.u64()?);
                counters.take(bins as usize * if version == 4 { 8 } else { 2 })?;
            }
        }
        for _ in 0..stacks.count(16, "stacks")? {
            let (key, length) = (stacks.u64()?, stacks.count(8, "addresses")?);
            self.stacks.insert(
                key,
                stacks
                    .take(8 * length)?
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&address| u64::from_le_bytes(address))
                    .collect(),
            );
        }
        if [header, segments, counters, stacks]
            .iter()
            .any(|section| section.offset > end.offset)
        {
            return Err(start.fault("corrupt: a section reaches beyond the end of its dump"));
        }
        Ok(end)
    }

    fn binary<'a>(&self, images: &'a [Image]) -> Result<(&Segment, Vec<&'a Image>), Fault> {
        let copies_of = |segment: &Segment| {
            images
                .iter()
                .filter(|image| image.build_id.as_ref() == Some(&segment.build_id))
                .collect::<Vec<_>>()
        };
        if let Some(found) = self
            .segments
            .iter()
            .map(|segment| (segment, copies_of(segment)))
            .find(|(_, copies)| !copies.is_empty())
        {
            return Ok(found);
        }
        let wanted = hex(self
            .segments
            .first()
            .map_or(&[], |segment| &segment.build_id));
        let offered: Vec<_> = images
            .iter()
            .take(3)
            .map(|image| {
                format!(
                    "{} has {}",
                    image.path,
                    hex(image.build_id.as_deref().unwrap_or_default())
                )
            })
            .collect();
        Err(Fault::file(match offered.is_empty() {
            _ if wanted == "none" => {
                "the profiled binary had no build id; link it with -Wl,--build-id and run it again"
                    .into()
            }
            true => format!(
                "a raw profile needs the binary that wrote it, with build id {wanted}; name that file too"
            ),
            false => format!(
                "it was written by a binary with build id {wanted}, but {}",
                offered.join(", ")
            ),
        }))
    }

    pub fn symbolize(self, images: &[Image]) -> Result<Profile, Fault> {
        let (segment, copies) = self.binary(images)?;
        // A stripped program and its debug file have one build id.
        for image in &copies {
            let file = elf::parse(&image.bytes)?;
            let damaged = |error: &dyn std::fmt::Display| {
                Fault::file(format!(
                    "the debug information of {} is damaged: {error}",
                    image.path
                ))
            };
            let Some(sections) = Sections::of(&file).map_err(|error| damaged(&error))? else {
                continue;
            };
            let code = file
                .segments()
                .find(|segment| segment.permissions().executable())
                .map_or(0, |segment| segment.address());
            let symbolizer = sections.symbolizer().map_err(|error| damaged(&error))?;
            return self.profile(segment, code, symbolizer).map_err(|error| damaged(&error)).and_then(|profile| {
                let is_useless = profile.records.is_empty() && !self.counters.is_empty();
                let message = format!(
                    "none of its addresses has a function in {}; compile with -gmlt -fdebug-info-for-profiling",
                    image.path
                );
                if is_useless { Err(Fault::file(message)) } else { Ok(profile) }
            });
        }
        Err(Fault::file(format!(
            "{} has no debug information; compile with -gmlt -fdebug-info-for-profiling, and do not strip it",
            copies[0].path
        )))
    }

    /// `code` is the address that the linker gave to `segment`.
    fn profile(
        &self,
        segment: &Segment,
        code: u64,
        mut symbolizer: Symbolizer,
    ) -> gimli::Result<Profile> {
        let mut profile = Profile::new(&self.path, "raw");
        // For each address its frames, and whether they have been filed as a call site in full.
        let mut chains: FxHashMap<u64, Option<(StackId, bool)>> = FxHashMap::default();
        let (mut filed, mut frames) = (FxHashSet::default(), Vec::<FrameId>::new());
        for (key, &counters) in &self.counters {
            frames.clear();
            for &address in self
                .stacks
                .get(key)
                .into_iter()
                .flatten()
                .filter(|&&address| segment.start < address && address <= segment.end)
            {
                let known = match chains.entry(address) {
                    std::collections::hash_map::Entry::Occupied(known) => known.into_mut(),
                    std::collections::hash_map::Entry::Vacant(new) => new.insert(
                        chain(
                            &mut profile,
                            &mut symbolizer,
                            (address - segment.start).wrapping_add(code),
                        )?
                        .map(|stack| (stack, false)),
                    ),
                };
                let Some((stack, is_filed)) = known else {
                    continue;
                };
                if !*is_filed {
                    // The allocating call is no call site of the function that makes it.
                    *is_filed = !frames.is_empty();
                    let functions: Vec<u64> = profile
                        .sites(*stack)
                        .skip(usize::from(frames.is_empty()))
                        .map(|site| site.guid)
                        .collect();
                    for guid in functions
                        .into_iter()
                        .filter(|&guid| filed.insert((guid, address)))
                    {
                        profile
                            .records
                            .entry(guid)
                            .or_default()
                            .calls
                            .push(CallSite {
                                stack: *stack,
                                callees: Vec::new(),
                            });
                    }
                }
                frames.extend(profile.stack(*stack));
            }
            let stack = profile.add_stack(&frames);
            let owners: Vec<u64> = profile
                .leaf_frames(stack)
                .iter()
                .map(|&frame| profile.frame(frame).site.guid)
                .collect();
            owners.into_iter().for_each(|guid| {
                profile
                    .records
                    .entry(guid)
                    .or_default()
                    .allocs
                    .push(AllocSite { stack, counters })
            });
        }
        Ok(profile)
    }
}

/// `None` for an address in no function, or in the profiler's own runtime.
fn chain(
    profile: &mut Profile,
    symbolizer: &mut Symbolizer,
    address: u64,
) -> gimli::Result<Option<StackId>> {
    let chain = symbolizer.chain(address)?;
    if chain.first().is_none_or(|innermost| {
        RUNTIME_FILES.contains(&innermost.file.rsplit('/').next().unwrap_or_default())
    }) {
        return Ok(None);
    }
    let mut frames = Vec::new();
    for (index, function) in chain.iter().enumerate() {
        let site = Site {
            guid: profile.add_name(&function.name),
            offset: function.line.wrapping_sub(function.first_line),
            column: function.column,
        };
        frames.push(profile.add_frame(ProfileFrame {
            site,
            is_inline: index + 1 < chain.len(),
        }));
    }
    Ok(Some(profile.add_stack(&frames)))
}
