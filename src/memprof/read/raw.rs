//! Raw profiles, versions 3 to 5: the `memprof.profraw.PID` that an instrumented program writes as it exits.
//!
//! They hold addresses, which mean something only with the very binary that ran. Its build id is in the profile.
//! LLVM reads them with `RawMemProfReader`, in `lib/ProfileData/MemProfReader.cpp`.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::packed_counters;
use crate::input::{Cursor, Fault, Input, Log};
use crate::memprof::counters::{COUNTER_FIELDS, Counters};

const MAGIC: u64 = 0xff6d_7072_6f66_7281;
/// The room for a build id, of which a segment says how much it uses.
const BUILD_ID_BYTES: usize = 32;
/// A start, an end, a load bias, the length of the build id, and the room for that.
const SEGMENT_BYTES: usize = 32 + BUILD_ID_BYTES;
/// The counters that every version has. From version 4 those of the access histogram follow.
const COMMON_COUNTERS: usize = 25;
/// The key of a stack, and the common counters.
const LEAST_BLOCK_BYTES: usize = 140;
/// A key and a length.
const LEAST_STACK_BYTES: usize = 16;

/// Executable code that was mapped into the profiled process.
#[derive(PartialEq)]
pub struct MappedSegment {
    pub start: u64,
    pub end: u64,
    pub build_id: Vec<u8>,
}

/// A raw profile as it is in the file, with addresses for frames.
#[derive(Default)]
pub struct RawProfile {
    pub path: String,
    /// The program's own comes first.
    pub segments: Vec<MappedSegment>,
    /// By the key of their stack.
    pub counters: BTreeMap<u64, Counters>,
    /// The addresses of each stack, innermost first, by its key.
    pub stacks: FxHashMap<u64, Vec<u64>>,
}

pub fn probe(input: &Input) -> bool {
    input.bytes.starts_with(&MAGIC.to_le_bytes())
}

/// Reads every dump in the file, since a process may append several.
pub fn read(input: &Input, log: &mut Log) -> Result<RawProfile, Fault> {
    let mut raw = RawProfile {
        path: input.path.into(),
        ..RawProfile::default()
    };
    let mut cursor = Cursor::new(input.bytes);
    while cursor.remaining() > 0 {
        cursor = raw.read_dump(cursor)?;
    }
    log.records += raw.counters.len();
    Ok(raw)
}

impl RawProfile {
    /// Adds the dump at `start`, and returns where it ends.
    fn read_dump<'a>(&mut self, start: Cursor<'a>) -> Result<Cursor<'a>, Fault> {
        let mut header = start;
        if header.u64()? != MAGIC {
            return Err(start.fault("corrupt: what follows a dump is not another"));
        }
        let version = read_version(&mut header)?;
        let end = header.follow(start.offset, "the end")?;
        let mut segments = header.follow(start.offset, "the segments")?;
        let mut counters = header.follow(start.offset, "the counters")?;
        let mut stacks = header.follow(start.offset, "the stacks")?;

        let mapped = read_segments(&mut segments)?;
        if start.offset > 0 && mapped != self.segments {
            return Err(start.fault("this dump is of another process than the first in the file"));
        }
        self.segments = mapped;
        self.read_counters(&mut counters, version)?;
        self.read_stacks(&mut stacks)?;

        let sections = [header, segments, counters, stacks];
        if sections.iter().any(|section| section.offset > end.offset) {
            return Err(start.fault("corrupt: a section reaches beyond the end of its dump"));
        }
        Ok(end)
    }

    fn read_counters(&mut self, section: &mut Cursor, version: u64) -> Result<(), Fault> {
        for _ in 0..section.count(LEAST_BLOCK_BYTES, "counter blocks")? {
            let key = section.u64()?;
            let counters = packed_counters::read(section, &COUNTER_FIELDS[..COMMON_COUNTERS])?;
            self.counters.entry(key).or_default().add(counters);
            if version >= 4 {
                skip_histogram(section, version)?;
            }
        }
        Ok(())
    }

    fn read_stacks(&mut self, section: &mut Cursor) -> Result<(), Fault> {
        for _ in 0..section.count(LEAST_STACK_BYTES, "stacks")? {
            let key = section.u64()?;
            let length = section.count(8, "addresses")?;
            let (words, _) = section.take(8 * length)?.as_chunks();
            let addresses = words.iter().copied().map(u64::from_le_bytes).collect();
            self.stacks.insert(key, addresses);
        }
        Ok(())
    }
}

fn read_version(header: &mut Cursor) -> Result<u64, Fault> {
    let start = *header;
    let version = header.u64()?;
    if !(3..=5).contains(&version) {
        return Err(start.fault(format!(
            "raw MemProf version {version} is unknown; versions 3 to 5 are read"
        )));
    }
    Ok(version)
}

fn read_segments(section: &mut Cursor) -> Result<Vec<MappedSegment>, Fault> {
    let mut segments = Vec::new();
    for _ in 0..section.count(SEGMENT_BYTES, "segments")? {
        let start = section.u64()?;
        let end = section.u64()?;
        let _load_bias = section.u64()?;
        let length = section.u64()?.min(BUILD_ID_BYTES as u64) as usize;
        let build_id = section.take(BUILD_ID_BYTES)?[..length].to_vec();
        segments.push(MappedSegment {
            start,
            end,
            build_id,
        });
    }
    Ok(segments)
}

fn skip_histogram(section: &mut Cursor, version: u64) -> Result<(), Fault> {
    let bins = section.u32()? as usize;
    let _pointer = section.u64()?;
    let bin_bytes = if version == 4 { 8 } else { 2 };
    section.take(bins * bin_bytes)?;
    Ok(())
}
