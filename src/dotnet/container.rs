//! The `.nettrace` container in format 4, which .NET Core 3.1 to .NET 10 write.
//!
//! After the magic come objects, each with a type's name and a body. The first is `Trace`, and the others are blocks.
//! A `MetadataBlock` defines kinds of events, an `EventBlock` holds events, and an `SPBlock` says how many events each
//! thread has written. Only one block is in memory at a time.

use std::io::{self, Read};

use rustc_hash::FxHashMap;

use super::events::{EventKind, utf16_text};
use crate::input::{Cursor, Fault, FileLocation};

pub const MAGIC: &[u8] = b"Nettrace";
const SERIALIZER: &[u8] = b"!FastSerialization.1";
/// The version of the `Trace` object, and with it of the format.
const TRACE_VERSION: u32 = 4;
const BLOCK_VERSION: u32 = 2;

const END_OF_FILE: u8 = 1;
const BEGIN_OBJECT: u8 = 5;
/// What follows an object's first tag: the start of its type, which has no type itself.
const BEGIN_TYPE: [u8; 2] = [BEGIN_OBJECT, 1];
const END_OBJECT: u8 = 6;

const LONGEST_TYPE_NAME: u32 = 256;
/// The runtime's blocks have about 100 KiB.
const LARGEST_BLOCK: u32 = 16 << 20;
const BLOCK_ALIGNMENT: usize = 4;
/// The flag of a block whose rows leave out what they share with the row before.
const COMPACT_ROWS: u64 = 1;

// The flags of a row, each of which says that a field is present.
const HAS_KIND: u64 = 1;
const HAS_SEQUENCE: u64 = 2;
const HAS_THREAD: u64 = 4;
const HAS_STACK: u64 = 8;
const HAS_ACTIVITY: u64 = 16;
const HAS_RELATED_ACTIVITY: u64 = 32;
const HAS_SIZE: u64 = 128;
const GUID_SIZE: usize = 16;

/// What the `Trace` object says of the process.
#[derive(Clone, Copy, Default)]
pub struct Header {
    pub ticks_per_second: u64,
    pub pointer_size: usize,
}

/// What the container hands on.
pub enum Item<'a> {
    Event(Event<'a>),
    /// The runtime dropped this many events of a thread at this point.
    Lost {
        thread: u64,
        count: u64,
    },
}

/// An event of the JIT, not yet decoded.
pub struct Event<'a> {
    pub kind: EventKind,
    pub thread: u64,
    pub ticks: u64,
    pub payload: &'a [u8],
    /// That of its block in the file.
    pub offset: usize,
}

/// How the reading of a trace ended.
pub enum Ending {
    Whole,
    Early(Fault),
}

/// A trace whose header has been read.
pub struct Container<R> {
    pub header: Header,
    stream: Stream<R>,
    /// The kinds of events that are the JIT's, by their ids in this file.
    kinds: FxHashMap<u64, EventKind>,
    /// The number of each thread's last event.
    sequences: FxHashMap<u64, u32>,
}

/// The bytes of the file, and how far they have been read.
struct Stream<R> {
    reader: R,
    offset: usize,
}

/// The start of an object.
struct ObjectType {
    name: Vec<u8>,
    version: u32,
    oldest_reader: u32,
}

/// The fields of a row. One that a row leaves out keeps its value from the row before.
#[derive(Default)]
struct Row {
    kind: u64,
    sequence: u32,
    thread: u64,
    ticks: u64,
    size: usize,
}

impl<R: Read> Container<R> {
    pub fn open(reader: R) -> Result<Self, Fault> {
        let mut stream = Stream { reader, offset: 0 };
        stream.expect(MAGIC)?;
        let serializer_length = stream.u32()?;
        if serializer_length == 0 {
            // From format 6 on, a reserved zero and the version stand here.
            return Err(unknown_version(stream.u32()?));
        }
        stream.expect(SERIALIZER)?;
        let Some(object) = stream.object_type()?.filter(|first| first.name == b"Trace") else {
            return Err(stream.corrupt("the first object is not `Trace`"));
        };
        if object.version < TRACE_VERSION || object.oldest_reader > TRACE_VERSION {
            return Err(unknown_version(object.version));
        }
        let _date_and_first_tick: [u8; 24] = stream.array()?;
        let header = Header {
            ticks_per_second: u64::from_le_bytes(stream.array()?),
            pointer_size: stream.u32()? as usize,
        };
        if header.ticks_per_second == 0 || ![4, 8].contains(&header.pointer_size) {
            return Err(stream.corrupt("the clock's rate or the size of a pointer cannot be right"));
        }
        let _process_and_processors: [u8; 12] = stream.array()?;
        stream.expect(&[END_OBJECT])?;
        Ok(Container {
            header,
            stream,
            kinds: FxHashMap::default(),
            sequences: FxHashMap::default(),
        })
    }

    /// Hands on the JIT's events and every loss, in the order of the file.
    pub fn read_events(&mut self, take: &mut dyn FnMut(Item)) -> Ending {
        match self.read_blocks(take) {
            Ok(()) => Ending::Whole,
            Err(fault) => Ending::Early(fault),
        }
    }

    fn read_blocks(&mut self, take: &mut dyn FnMut(Item)) -> Result<(), Fault> {
        let mut block = Vec::new();
        while let Some(object) = self.stream.object_type()? {
            let offset = self.stream.read_block(&mut block)?;
            let in_file = |message| Fault::new(FileLocation::Offset(offset), message);
            if object.oldest_reader > BLOCK_VERSION {
                return Err(in_file(format!(
                    "a block has version {}, and only version {BLOCK_VERSION} is read",
                    object.version
                )));
            }
            let outcome = match object.name.as_slice() {
                b"MetadataBlock" => self.read_metadata(&block),
                b"EventBlock" => self.read_event_block(&block, offset, take),
                b"SPBlock" => self.read_sequence_point(&block, take),
                _ => Ok(()),
            };
            outcome.map_err(|fault| in_file(format!("in this block, {}", fault.note.message)))?;
        }
        if self.stream.array::<1>().is_ok() {
            return Err(self
                .stream
                .corrupt("data follows the mark that ends the trace"));
        }
        Ok(())
    }

    fn read_metadata(&mut self, block: &[u8]) -> Result<(), Fault> {
        let mut rows = first_row(block)?;
        let mut row = Row::default();
        while rows.remaining() > 0 {
            let mut payload = Cursor::new(row.read_next(&mut rows)?);
            let id = payload.u32()?;
            let provider = utf16_text(&mut payload)?;
            match EventKind::of(&provider, payload.u32()?) {
                Some(kind) => self.kinds.insert(id.into(), kind),
                None => self.kinds.remove(&id.into()),
            };
        }
        Ok(())
    }

    fn read_event_block(
        &mut self,
        block: &[u8],
        offset: usize,
        take: &mut dyn FnMut(Item),
    ) -> Result<(), Fault> {
        let mut rows = first_row(block)?;
        let mut row = Row::default();
        while rows.remaining() > 0 {
            let payload = row.read_next(&mut rows)?;
            self.catch_up(row.thread, row.sequence.wrapping_sub(1), take);
            self.sequences.insert(row.thread, row.sequence);
            if let Some(&kind) = self.kinds.get(&row.kind) {
                take(Item::Event(Event {
                    kind,
                    thread: row.thread,
                    ticks: row.ticks,
                    payload,
                    offset,
                }));
            }
        }
        Ok(())
    }

    fn read_sequence_point(
        &mut self,
        block: &[u8],
        take: &mut dyn FnMut(Item),
    ) -> Result<(), Fault> {
        let mut fields = Cursor::new(block);
        let _ticks = fields.u64()?;
        for _ in 0..fields.u32()? {
            let thread = fields.u64()?;
            self.catch_up(thread, fields.u32()?, take);
        }
        Ok(())
    }

    /// Reports a loss if a thread is known to have `written` more events than were seen.
    fn catch_up(&mut self, thread: u64, written: u32, take: &mut dyn FnMut(Item)) {
        let seen = self.sequences.entry(thread).or_default();
        // The numbers wrap. They go back where a new thread has the id of one that has ended.
        let missing = written.wrapping_sub(*seen) as i32;
        if missing > 0 {
            *seen = written;
            let count = missing as u64;
            take(Item::Lost { thread, count });
        }
    }
}

fn unknown_version(version: u32) -> Fault {
    Fault::file(format!(
        "a .NET trace in format {version}, and only format {TRACE_VERSION} is read"
    ))
}

/// A cursor behind the header of a block of rows.
fn first_row(block: &[u8]) -> Result<Cursor<'_>, Fault> {
    let mut header = Cursor::new(block);
    let header_size = header.integer(2)?;
    if header.integer(2)? & COMPACT_ROWS == 0 {
        return Err(header.fault("the rows are not in the compact form, which alone is read"));
    }
    header.at(header_size, "the first row")
}

impl Row {
    /// Becomes the next row, and returns that row's payload.
    fn read_next<'a>(&mut self, rows: &mut Cursor<'a>) -> Result<&'a [u8], Fault> {
        let flags = rows.integer(1)?;
        if flags & HAS_KIND != 0 {
            self.kind = rows.uleb128()?;
        }
        if flags & HAS_SEQUENCE != 0 {
            self.sequence = self.sequence.wrapping_add(rows.uleb128()? as u32);
            self.thread = rows.uleb128()?;
            let _processor = rows.uleb128()?;
        }
        if self.kind != 0 {
            self.sequence = self.sequence.wrapping_add(1);
        }
        if flags & HAS_THREAD != 0 {
            // It differs from the writing thread only in a profiler's samples.
            let _described_thread = rows.uleb128()?;
        }
        if flags & HAS_STACK != 0 {
            let _stack = rows.uleb128()?;
        }
        self.ticks = self.ticks.wrapping_add(rows.uleb128()?);
        for activity in [HAS_ACTIVITY, HAS_RELATED_ACTIVITY] {
            if flags & activity != 0 {
                rows.take(GUID_SIZE)?;
            }
        }
        if flags & HAS_SIZE != 0 {
            self.size = rows.uleb128()? as usize;
        }
        rows.take(self.size)
    }
}

impl<R: Read> Stream<R> {
    fn corrupt(&self, problem: &str) -> Fault {
        Fault::new(
            FileLocation::Offset(self.offset),
            format!("corrupt: {problem}"),
        )
    }

    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), Fault> {
        let location = FileLocation::Offset(self.offset);
        match self.reader.read_exact(bytes) {
            Ok(()) => {
                self.offset += bytes.len();
                Ok(())
            }
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                let message = "the trace ends early, as that of a running or killed process does";
                Err(Fault::new(location, message).cut_off())
            }
            Err(error) => Err(Fault::new(location, error.to_string())),
        }
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], Fault> {
        let mut bytes = [0; N];
        self.fill(&mut bytes)?;
        Ok(bytes)
    }

    fn u32(&mut self) -> Result<u32, Fault> {
        Ok(u32::from_le_bytes(self.array()?))
    }

    fn expect(&mut self, expected: &[u8]) -> Result<(), Fault> {
        let mut found = vec![0; expected.len()];
        self.fill(&mut found)?;
        if found != expected {
            return Err(self.corrupt("a tag of the format is missing"));
        }
        Ok(())
    }

    /// Reads the start of the next object. It is `None` at the mark that ends the file.
    fn object_type(&mut self) -> Result<Option<ObjectType>, Fault> {
        match self.array()? {
            [END_OF_FILE] => return Ok(None),
            [BEGIN_OBJECT] => self.expect(&BEGIN_TYPE)?,
            _ => return Err(self.corrupt("no object starts here")),
        }
        let version = self.u32()?;
        let oldest_reader = self.u32()?;
        let length = self.u32()?;
        if length > LONGEST_TYPE_NAME {
            return Err(self.corrupt(&format!("a type's name is said to have {length} bytes")));
        }
        let mut name = vec![0; length as usize];
        self.fill(&mut name)?;
        self.expect(&[END_OBJECT])?;
        Ok(Some(ObjectType {
            name,
            version,
            oldest_reader,
        }))
    }

    /// Reads the body of a block into `block`, and returns its offset.
    fn read_block(&mut self, block: &mut Vec<u8>) -> Result<usize, Fault> {
        let size = self.u32()?;
        if size > LARGEST_BLOCK {
            return Err(self.corrupt(&format!("a block is said to have {size} bytes")));
        }
        let start = self.offset.next_multiple_of(BLOCK_ALIGNMENT);
        let padding = start - self.offset;
        self.fill(&mut [0; BLOCK_ALIGNMENT][..padding])?;
        block.resize(size as usize, 0);
        self.fill(block)?;
        self.expect(&[END_OBJECT])?;
        Ok(start)
    }
}
