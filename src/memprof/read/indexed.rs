//! Indexed profiles, versions 0 to 4: the `.memprofdata` that `llvm-profdata merge` writes.
//!
//! Records lie in an on-disk hash table. Up to version 2 frames, and in version 2 stacks, have such tables too. From
//! version 3 frames are an array, and stacks lie in one array of integers where they share their outer ends.
//!
//! LLVM reads them in `IndexedMemProfReader::deserialize`, in `lib/ProfileData/IndexedMemProfData.cpp`.

use rustc_hash::FxHashMap;

use super::{data_access, packed_counters};
use crate::input::{Cursor, Fault, Input, Log};
use crate::memprof::counters::{COUNTER_FIELDS, CounterField};
use crate::memprof::profile::{
    AllocSite, CallSiteEntry, FrameId, FunctionRecord, Profile, ProfileFrame, Site, StackId,
};

const MAGIC: u64 = 0x8169_666f_7270_6cff;
/// Where the file's header has the container's version and flags.
const FLAGS_AT: u64 = 8;
const HAS_MEMPROF: u64 = 1 << 62;
/// Where the file's header has the offset of the MemProf section.
const SECTION_OFFSET_AT: u64 = 40;
/// Version 0 has no version word. It starts with three offsets, which point past themselves.
const LEAST_VERSION_0_OFFSET: u64 = 24;
const LATEST_VERSION: u64 = 4;
/// A GUID, a line offset, a column and the inline flag.
const FRAME_BYTES: usize = 17;

/// The work that any file may cause, and what each of its bytes adds. A unit is about one frame of a stack.
const BASE_BUDGET: usize = 1 << 20;
const BUDGET_PER_BYTE: usize = 100;
/// What each thing that is read takes from the budget, in rough proportion to the memory that it needs.
const TABLE_ITEM_COST: usize = 64;
const KEYED_FRAME_COST: usize = 4;
const RECORD_BYTE_COST: usize = 8;

pub fn probe(input: &Input) -> bool {
    if !input.bytes.starts_with(&MAGIC.to_le_bytes()) {
        return false;
    }
    // The same container holds ordinary PGO counters. One that ends before its flags is read, to report the damage.
    let flags = Cursor::new(input.bytes)
        .at(FLAGS_AT, "")
        .and_then(|mut cursor| cursor.u64());
    match flags {
        Ok(flags) => flags & HAS_MEMPROF != 0,
        Err(_) => true,
    }
}

pub fn read(input: &Input, log: &mut Log) -> Result<Profile, Fault> {
    let mut header = Cursor::new(input.bytes)
        .at(SECTION_OFFSET_AT, "the end of the header")?
        .follow(0, "the MemProf section")?;
    let version = read_version(&mut header)?;
    let layout = SectionLayout::read(&mut header, version)?;
    let mut reader = IndexedReader {
        profile: Profile::new(input.path, format!("indexed {version}")),
        schema: read_schema(&mut header)?,
        storage: layout.stacks,
        has_callees: version >= 4,
        frames: FxHashMap::default(),
        stacks: FxHashMap::default(),
        budget: BASE_BUDGET + BUDGET_PER_BYTE * input.bytes.len(),
    };
    reader.read_frames_and_stacks(header)?;
    for mut item in reader.read_table(layout.records, ItemHeader::WithKeyLength)? {
        let record = reader.read_record(&mut item.data)?;
        reader.profile.records.entry(item.key).or_insert(record);
    }
    let mut profile = reader.profile;
    if let Some(section) = layout.data_access {
        profile.data = data_access::read(section, reader.budget)?;
    }
    log.records += profile.records.len() + profile.data.len();
    Ok(profile)
}

fn read_version(header: &mut Cursor) -> Result<u64, Fault> {
    let mut after_word = *header;
    let version = after_word.u64()?;
    if version == 0 || version >= LEAST_VERSION_0_OFFSET {
        return Ok(0);
    }
    if version > LATEST_VERSION {
        return Err(header.fault(format!(
            "indexed MemProf version {version} is unknown; versions 0 to {LATEST_VERSION} are read"
        )));
    }
    *header = after_word;
    Ok(version)
}

fn read_schema(cursor: &mut Cursor) -> Result<Vec<CounterField>, Fault> {
    let known_ids = 1..=COUNTER_FIELDS.len() as u64;
    let mut schema = Vec::new();
    for _ in 0..cursor.count(8, "counters")? {
        let start = *cursor;
        let id = cursor.u64()?;
        if !known_ids.contains(&id) || schema.len() == COUNTER_FIELDS.len() {
            return Err(start.fault(format!(
                "corrupt: {id} is no counter that this version can have"
            )));
        }
        schema.push(COUNTER_FIELDS[id as usize - 1]);
    }
    Ok(schema)
}

/// Where the parts of the MemProf section are.
struct SectionLayout<'a> {
    records: Cursor<'a>,
    stacks: StackStorage<'a>,
    data_access: Option<Cursor<'a>>,
}

/// How a version stores stacks and their frames.
#[derive(Clone, Copy)]
enum StackStorage<'a> {
    /// In versions 0 and 1, a record lists the keys of each stack's frames.
    Embedded { frame_table: Cursor<'a> },
    /// In version 2, a record has keys into a table of such lists.
    Table {
        frame_table: Cursor<'a>,
        stack_table: Cursor<'a>,
    },
    /// From version 3, a record has positions in an array of frame numbers.
    Array { stack_array: Cursor<'a> },
}

impl<'a> SectionLayout<'a> {
    /// Reads what stands between the version and the schema.
    fn read(header: &mut Cursor<'a>, version: u64) -> Result<Self, Fault> {
        let mut next = || header.follow(0, "a table");
        if version < 3 {
            let records = next()?;
            let _frame_payload = next()?;
            let frame_table = next()?;
            let stacks = if version == 2 {
                let _stack_payload = next()?;
                StackStorage::Table {
                    frame_table,
                    stack_table: next()?,
                }
            } else {
                StackStorage::Embedded { frame_table }
            };
            return Ok(SectionLayout {
                records,
                stacks,
                data_access: None,
            });
        }
        let stack_array = next()?;
        let _record_payload = next()?;
        let records = next()?;
        let mut data_access = None;
        if version == 4 {
            let section = next()?;
            if section.offset > 0 {
                data_access = Some(section);
            }
            let summary_words = header.u32()?;
            header.take(8 * summary_words as usize)?;
        }
        Ok(SectionLayout {
            records,
            stacks: StackStorage::Array { stack_array },
            data_access,
        })
    }
}

/// What an item of a hash table has before the length of its data.
#[derive(Clone, Copy)]
enum ItemHeader {
    HashOnly,
    WithKeyLength,
}

impl ItemHeader {
    fn bytes(self) -> usize {
        match self {
            ItemHeader::HashOnly => 8,
            ItemHeader::WithKeyLength => 16,
        }
    }
}

/// An item of an on-disk hash table.
struct TableItem<'a> {
    key: u64,
    data: Cursor<'a>,
    /// The length of the data, in bytes.
    length: usize,
}

/// The profile so far, and the file's own keys for its frames and stacks.
struct IndexedReader<'a> {
    profile: Profile,
    schema: Vec<CounterField>,
    storage: StackStorage<'a>,
    /// Call-site entries list their callees.
    has_callees: bool,
    /// By key, or from version 3 by number.
    frames: FxHashMap<u64, FrameId>,
    stacks: FxHashMap<u64, StackId>,
    /// Offsets can make many entries share the same bytes. This bounds the work by the size of the file.
    budget: usize,
}

impl<'a> IndexedReader<'a> {
    fn spend(&mut self, work: usize, at: &Cursor) -> Result<(), Fault> {
        let Some(left) = self.budget.checked_sub(work) else {
            return Err(at.fault("corrupt: its entries overlap"));
        };
        self.budget = left;
        Ok(())
    }

    fn read_table(
        &mut self,
        start: Cursor<'a>,
        header: ItemHeader,
    ) -> Result<Vec<TableItem<'a>>, Fault> {
        let mut table = start;
        let buckets = table.count(8, "buckets")?;
        let entries = table.u64()?;
        let mut items = Vec::new();
        for _ in 0..buckets {
            let mut bucket = table.follow(0, "a bucket")?;
            let is_empty = bucket.offset == 0;
            if is_empty {
                continue;
            }
            for _ in 0..bucket.integer(2)? {
                bucket.take(header.bytes())?;
                let length = bucket.count(1, "bytes")?;
                let key = bucket.u64()?;
                items.push(TableItem {
                    key,
                    data: bucket,
                    length,
                });
                self.spend(TABLE_ITEM_COST, &bucket)?;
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

    /// Reads all frames, and the stacks if they have a table. Other stacks are read as records refer to them.
    fn read_frames_and_stacks(&mut self, mut after_schema: Cursor<'a>) -> Result<(), Fault> {
        match self.storage {
            StackStorage::Embedded { frame_table } => self.read_frame_table(frame_table)?,
            StackStorage::Table {
                frame_table,
                stack_table,
            } => {
                self.read_frame_table(frame_table)?;
                for mut item in self.read_table(stack_table, ItemHeader::HashOnly)? {
                    let stack = self.read_frame_keys(&mut item.data, item.length / 8)?;
                    self.stacks.insert(item.key, stack);
                }
            }
            StackStorage::Array { stack_array } => {
                let count = stack_array.offset.saturating_sub(after_schema.offset) / FRAME_BYTES;
                for number in 0..count {
                    self.read_frame(number as u64, &mut after_schema)?;
                }
            }
        }
        Ok(())
    }

    fn read_frame_table(&mut self, table: Cursor<'a>) -> Result<(), Fault> {
        for mut item in self.read_table(table, ItemHeader::WithKeyLength)? {
            self.read_frame(item.key, &mut item.data)?;
        }
        Ok(())
    }

    fn read_frame(&mut self, key: u64, data: &mut Cursor) -> Result<(), Fault> {
        let site = Site {
            guid: data.u64()?,
            offset: data.u32()?,
            column: data.u32()?,
        };
        let is_inline = data.integer(1)? != 0;
        let frame = self.profile.add_frame(ProfileFrame { site, is_inline });
        self.frames.insert(key, frame);
        Ok(())
    }

    fn known_frame(&self, key: u64, at: &Cursor) -> Result<FrameId, Fault> {
        match self.frames.get(&key) {
            Some(&frame) => Ok(frame),
            None => Err(at.fault("corrupt: a stack has a frame that the file does not define")),
        }
    }

    /// Reads a stack that is given as `length` keys of frames.
    fn read_frame_keys(&mut self, data: &mut Cursor, length: usize) -> Result<StackId, Fault> {
        self.spend(KEYED_FRAME_COST * length, data)?;
        let mut frames = Vec::new();
        for _ in 0..length {
            frames.push(self.known_frame(data.u64()?, data)?);
        }
        Ok(self.profile.add_stack(&frames))
    }

    /// Reads a record's reference to a stack.
    fn read_stack(&mut self, data: &mut Cursor) -> Result<StackId, Fault> {
        match self.storage {
            StackStorage::Embedded { .. } => {
                let length = data.count(8, "frames")?;
                self.read_frame_keys(data, length)
            }
            StackStorage::Table { .. } => match self.stacks.get(&data.u64()?) {
                Some(&stack) => Ok(stack),
                None => {
                    Err(data.fault("corrupt: a record has a stack that the file does not define"))
                }
            },
            StackStorage::Array { stack_array } => {
                let position = u64::from(data.u32()?);
                if let Some(&known) = self.stacks.get(&position) {
                    return Ok(known);
                }
                let start = data.at(stack_array.offset as u64 + 4 * position, "a stack")?;
                let stack = self.read_array_stack(start)?;
                self.stacks.insert(position, stack);
                Ok(stack)
            }
        }
    }

    fn read_array_stack(&mut self, mut array: Cursor) -> Result<StackId, Fault> {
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
        Ok(self.profile.add_stack(&frames))
    }

    fn read_record(&mut self, data: &mut Cursor) -> Result<FunctionRecord, Fault> {
        let start = data.offset;
        let mut record = FunctionRecord::default();
        for _ in 0..data.count(4, "contexts")? {
            let stack = self.read_stack(data)?;
            if self.profile.stack(stack).is_empty() {
                return Err(data.fault("corrupt: a context has no frames"));
            }
            let counters = packed_counters::read(data, &self.schema)?;
            record.allocs.push(AllocSite { stack, counters });
        }
        for _ in 0..data.count(4, "call sites")? {
            let stack = self.read_stack(data)?;
            let mut callees = Vec::new();
            if self.has_callees {
                for _ in 0..data.count(8, "callees")? {
                    callees.push(data.u64()?);
                }
            }
            record.calls.push(CallSiteEntry { stack, callees });
        }
        self.spend(RECORD_BYTE_COST * (data.offset - start), data)?;
        Ok(record)
    }
}
