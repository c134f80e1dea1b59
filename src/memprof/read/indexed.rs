//! Indexed profiles, versions 0 to 4: the `.memprofdata` that `llvm-profdata merge` writes.
//!
//! Records lie in an on-disk hash table. Up to version 2 frames, and in version 2 stacks, have such tables too. From
//! version 3 frames are an array, and stacks lie in one array of integers where they share their outer ends.

use std::io::Read;

use rustc_hash::FxHashMap;

use crate::input::{Cursor, Fault, Input, Log};
use crate::memprof::profile::{
    AllocSite, CallSite, DataAccess, FIELDS, FrameId, Profile, ProfileFrame, Record, Site, StackId,
};
use crate::symbols::{Name, Position};

const MAGIC: u64 = 0x8169_666f_7270_6cff;
const HAS_MEMPROF: u64 = 1 << 62;
const FRAME_BYTES: usize = 17;

pub fn probe(input: &Input) -> bool {
    let is_counters_only = Cursor::new(input.bytes)
        .at(8, "")
        .and_then(|mut at| at.u64())
        .is_ok_and(|version| version & HAS_MEMPROF == 0);
    input.bytes.starts_with(&MAGIC.to_le_bytes()) && !is_counters_only
}

struct Reader<'a> {
    profile: Profile,
    version: u64,
    schema: Vec<usize>,
    /// By key, or from version 3 by number.
    frames: FxHashMap<u64, FrameId>,
    stacks: FxHashMap<u64, StackId>,
    stack_array: Cursor<'a>,
    /// Offsets can make many entries share the same bytes. This bounds the work by the size of the file.
    budget: usize,
}

pub fn read(input: &Input, log: &mut Log) -> Result<Profile, Fault> {
    let mut header = Cursor::new(input.bytes)
        .at(40, "the end of the header")?
        .follow(0, "the MemProf section")?;
    // Version 0 has no version word, and starts with an offset.
    let version = Some({ header }.u64()?)
        .filter(|&word| word < 24)
        .unwrap_or(0);
    if version > 4 {
        return Err(header.fault(format!(
            "indexed MemProf version {version} is unknown; versions 0 to 4 are read"
        )));
    }
    header.take(if version > 0 { 8 } else { 0 })?;
    let count = [3, 3, 5, 3, 4][version as usize];
    let offsets = (0..count)
        .map(|_| header.follow(0, "a table"))
        .collect::<Result<Vec<_>, _>>()?;
    if version == 4 {
        let summary_words = header.u32()?;
        header.take(8 * summary_words as usize)?;
    }
    let profile = Profile::new(input.path, format!("indexed {version}"));
    let (schema, budget) = (schema(&mut header)?, (1 << 20) + 100 * input.bytes.len());
    let (frames, stacks) = Default::default();
    let mut reader = Reader {
        profile,
        version,
        schema,
        frames,
        stacks,
        stack_array: offsets[0],
        budget,
    };
    if version < 3 {
        for (key, mut data, _) in reader.table(offsets[2], true)? {
            reader.frame(key, &mut data)?;
        }
    } else {
        for number in 0..offsets[0].offset.saturating_sub(header.offset) / FRAME_BYTES {
            reader.frame(number as u64, &mut header)?;
        }
    }
    if version == 2 {
        for (key, mut data, length) in reader.table(offsets[4], false)? {
            let stack = reader.keyed_frames(&mut data, length / 8)?;
            reader.stacks.insert(key, stack);
        }
    }
    for (guid, mut data, _) in reader.table(offsets[if version < 3 { 0 } else { 2 }], true)? {
        let record = reader.record(&mut data)?;
        reader.profile.records.entry(guid).or_insert(record);
    }
    if let Some(&data) = offsets
        .get(3)
        .filter(|data| version == 4 && data.offset > 0)
    {
        reader.profile.data = data_access(data, reader.budget)?;
    }
    log.records += reader.profile.records.len() + reader.profile.data.len();
    Ok(reader.profile)
}

fn schema(cursor: &mut Cursor) -> Result<Vec<usize>, Fault> {
    let mut schema = Vec::new();
    for _ in 0..cursor.count(8, "counters")? {
        let here = *cursor;
        match cursor.u64()? {
            id @ 1..=27 if schema.len() < FIELDS.len() => schema.push(id as usize - 1),
            id => {
                return Err(here.fault(format!(
                    "corrupt: {id} is no counter that this version can have"
                )));
            }
        }
    }
    Ok(schema)
}

impl<'a> Reader<'a> {
    fn spend(&mut self, work: usize, at: &Cursor) -> Result<(), Fault> {
        self.budget = self
            .budget
            .checked_sub(work)
            .ok_or_else(|| at.fault("corrupt: its entries overlap"))?;
        Ok(())
    }

    /// Each item's key, data and length.
    fn table(
        &mut self,
        mut table: Cursor<'a>,
        has_key_length: bool,
    ) -> Result<Vec<(u64, Cursor<'a>, usize)>, Fault> {
        let start = table;
        let (buckets, entries) = (table.count(8, "buckets")?, table.u64()?);
        let mut items = Vec::new();
        for _ in 0..buckets {
            let mut bucket = table.follow(0, "a bucket")?;
            for _ in 0..if bucket.offset == 0 {
                0
            } else {
                bucket.integer(2)?
            } {
                bucket.take(if has_key_length { 16 } else { 8 })?;
                let (length, key) = (bucket.count(1, "bytes")?, bucket.u64()?);
                items.push((key, bucket, length));
                self.spend(64, &bucket)?;
                bucket.take(length)?;
            }
        }
        if items.len() as u64 != entries {
            return Err(start.fault(format!(
                "corrupt: a table should have {entries} entries and has {}",
                items.len()
            )));
        }
        Ok(items)
    }

    fn frame(&mut self, key: u64, data: &mut Cursor) -> Result<(), Fault> {
        let site = Site {
            guid: data.u64()?,
            offset: data.u32()?,
            column: data.u32()?,
        };
        self.frames.insert(
            key,
            self.profile.add_frame(ProfileFrame {
                site,
                is_inline: data.integer(1)? != 0,
            }),
        );
        Ok(())
    }

    fn known_frame(&self, key: u64, at: &Cursor) -> Result<FrameId, Fault> {
        self.frames
            .get(&key)
            .copied()
            .ok_or_else(|| at.fault("corrupt: a stack has a frame that the file does not define"))
    }

    fn keyed_frames(&mut self, data: &mut Cursor, length: usize) -> Result<StackId, Fault> {
        self.spend(4 * length, data)?;
        let frames = (0..length)
            .map(|_| self.known_frame(data.u64()?, data))
            .collect::<Result<Vec<_>, _>>()?;
        Ok(self.profile.add_stack(&frames))
    }

    fn stack(&mut self, data: &mut Cursor) -> Result<StackId, Fault> {
        if self.version < 2 {
            let length = data.count(8, "frames")?;
            return self.keyed_frames(data, length);
        }
        let key = data.integer(if self.version == 2 { 8 } else { 4 })?;
        match self.stacks.get(&key) {
            Some(&known) => return Ok(known),
            None if self.version == 2 => {
                return Err(
                    data.fault("corrupt: a record has a stack that the file does not define")
                );
            }
            None => {}
        }
        let mut array = data.at(self.stack_array.offset as u64 + 4 * key, "a stack")?;
        let length = array.u32()? as usize;
        self.spend(length, &array)?;
        let mut frames = Vec::new();
        for _ in 0..length {
            // A negative element jumps forward, to where another stack goes on the same way.
            let mut number = array.u32()?.cast_signed();
            if number < 0 {
                array.take(4 * (number.unsigned_abs() as usize - 1))?;
                number = array.u32()?.cast_signed();
            }
            frames.push(self.known_frame(number as u64, &array)?);
        }
        Ok(*self
            .stacks
            .entry(key)
            .or_insert(self.profile.add_stack(&frames)))
    }

    fn record(&mut self, data: &mut Cursor) -> Result<Record, Fault> {
        let (mut record, start) = (Record::default(), data.offset);
        for _ in 0..data.count(4, "contexts")? {
            let stack = self.stack(data)?;
            if self.profile.stack(stack).is_empty() {
                return Err(data.fault("corrupt: a context has no frames"));
            }
            record.allocs.push(AllocSite {
                stack,
                counters: super::counters(data, self.schema.iter().copied())?,
            });
        }
        for _ in 0..data.count(4, "call sites")? {
            let stack = self.stack(data)?;
            let count = if self.version == 4 {
                data.count(8, "callees")?
            } else {
                0
            };
            record.calls.push(CallSite {
                stack,
                callees: (0..count).map(|_| data.u64()).collect::<Result<_, _>>()?,
            });
        }
        self.spend(8 * (data.offset - start), data)?;
        Ok(record)
    }
}

fn data_access(mut data: Cursor, budget: usize) -> Result<Vec<DataAccess>, Fault> {
    let (indexed, cold, length) = (
        data.u64()? as usize,
        data.u64()? as usize,
        data.count(1, "bytes")?,
    );
    let (mut blob, mut text) = (data, Vec::new());
    data.take(length.next_multiple_of(8))?;
    if length > 0 {
        match (blob.uleb128()?, blob.uleb128()?) {
            (plain, 0) => text.extend(blob.take(plain as usize)?),
            (plain, packed) => {
                let mut unpacked = flate2::read::ZlibDecoder::new(blob.take(packed as usize)?)
                    .take(plain.min(budget as u64));
                unpacked
                    .read_to_end(&mut text)
                    .map_err(|error| blob.fault(format!("corrupt: the names of data: {error}")))?;
            }
        }
    }
    let text = String::from_utf8_lossy(&text);
    let string = |index: u64, strings: &[Name]| {
        strings
            .get(index as usize)
            .cloned()
            .ok_or_else(|| blob.fault("corrupt: a name of data is missing"))
    };
    let strings: Vec<Name> = text
        .split('\x01')
        .take(indexed.saturating_add(cold).min(budget / 64))
        .map(Name::new)
        .collect();
    let known_cold = |data| DataAccess {
        data,
        count: None,
        locations: Vec::new(),
    };
    let mut records: Vec<_> = strings
        .iter()
        .skip(indexed)
        .map(|name| known_cold(Ok(name.clone())))
        .collect();
    for _ in 0..data.count(8, "hashes")? {
        records.push(known_cold(Err(data.u64()?)));
    }
    let mut sampled = Vec::new();
    let files: Vec<Position> = strings
        .iter()
        .map(|name| Position::new(name.symbol(), 0, 0))
        .collect();
    for _ in 0..data.count(25, "data records")? {
        let (id, is_hash, count) = (data.u64()?, data.integer(1)? != 0, data.u64()?);
        let mut locations = Vec::new();
        for _ in 0..data.count(12, "locations")? {
            let file = data.u64()?;
            string(file, &strings)?;
            locations.push(Position {
                line: data.u32()?,
                ..files[file as usize].clone()
            });
        }
        sampled.push(DataAccess {
            data: if is_hash {
                Err(id)
            } else {
                Ok(string(id, &strings)?)
            },
            count: Some(count),
            locations,
        });
    }
    sampled.extend(records);
    Ok(sampled)
}
