//! LLVM's bitstream container: nested blocks of records, whose fields are packed as abbreviations say.
//!
//! It follows `llvm/Bitstream/BitstreamReader.h`. The crate llvm-bitcode is not used, since it allocates and recurses
//! as much as a damaged file tells it to. Here a block is handed out unread, so that it can be skipped or read on
//! another thread, and no count is believed unless its block has the bits for it.

use rustc_hash::FxHashMap;

use super::bits::Bits;

const END_BLOCK: u64 = 0;
const ENTER_SUBBLOCK: u64 = 1;
const DEFINE_ABBREV: u64 = 2;
const UNABBREV_RECORD: u64 = 3;
const FIRST_APPLICATION_ABBREV: u64 = 4;

pub const BLOCKINFO_BLOCK_ID: u64 = 0;
const BLOCKINFO_CODE_SETBID: u64 = 1;

const ENCODING_FIXED: u64 = 1;
const ENCODING_VBR: u64 = 2;
const ENCODING_ARRAY: u64 = 3;
const ENCODING_CHAR6: u64 = 4;
const ENCODING_BLOB: u64 = 5;

const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

pub const MAGIC_BYTES: usize = 4;
const TOP_LEVEL_ID_WIDTH: u32 = 2;

// The widths of the fields of a block's header, of an abbreviation and of a record, in bits.
const BLOCK_ID_WIDTH: u32 = 8;
const CODE_LENGTH_WIDTH: u32 = 4;
const BLOCK_SIZE_WIDTH: u32 = 32;
const OPERAND_COUNT_WIDTH: u32 = 5;
const LITERAL_WIDTH: u32 = 8;
const ENCODING_WIDTH: u32 = 3;
const ENCODING_DATA_WIDTH: u32 = 5;
const UNABBREVIATED_WIDTH: u32 = 6;
const LENGTH_WIDTH: u32 = 6;
const CHAR6_WIDTH: u32 = 6;

/// `MaxChunkSize`: no field is read in larger pieces.
const WIDEST_CHUNK: u64 = 32;
/// A literal field takes no bits, so without a limit a small file could hold endless records.
const MOST_ABBREVIATED_FIELDS: u64 = 64;

/// The place where a stream stops making sense.
#[derive(Debug)]
pub struct Damage {
    /// In bytes from the start of the stream.
    pub offset: usize,
    pub problem: &'static str,
}

/// A block whose records have not been read yet.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub id: u64,
    /// Where its body starts in the stream, in bytes.
    pub offset: usize,
    id_width: u32,
    body: &'a [u8],
}

/// One record of a block.
#[derive(Default)]
pub struct Record<'a> {
    pub code: u64,
    pub fields: Vec<u64>,
    pub blob: &'a [u8],
}

impl Record<'_> {
    /// The fields from `first` on, as the characters of a string.
    pub fn text(&self, first: usize) -> String {
        let characters = self.fields.iter().skip(first);
        let bytes: Vec<u8> = characters.map(|&character| character as u8).collect();
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

/// What comes next in a block.
pub enum Entry<'a> {
    /// A record, which is now in [`Entries::record`].
    Record,
    Block(Block<'a>),
}

/// How the fields of a record are packed. The first is its code.
type Abbreviation = Vec<Operand>;

/// How one field is packed.
#[derive(Clone, Copy)]
enum Operand {
    Literal(u64),
    Fixed(u32),
    Vbr(u32),
    Char6,
    /// Any number of fields, each packed as the next operand says.
    Array,
    Blob,
}

/// The top level of a stream, while its blocks are read in order.
pub struct Bitstream<'a> {
    bits: Bits<'a>,
}

impl<'a> Bitstream<'a> {
    /// `bytes` start with the stream's magic number.
    pub fn new(bytes: &'a [u8]) -> Self {
        let mut bits = Bits::new(bytes);
        bits.take_bytes(MAGIC_BYTES as u64);
        Bitstream { bits }
    }

    /// The bytes that have not been read.
    pub fn rest(&self) -> &'a [u8] {
        self.bits.rest()
    }

    /// How many bytes have been read.
    pub fn offset(&self) -> usize {
        self.bits.offset()
    }

    /// Passes over the magic number of another stream that was appended to this one.
    pub fn skip_magic(&mut self) {
        self.bits.take_bytes(MAGIC_BYTES as u64);
    }

    /// Whether a block starts here, be it whole or not.
    pub fn is_at_block(&self) -> bool {
        self.bits.clone().fixed(TOP_LEVEL_ID_WIDTH) == ENTER_SUBBLOCK
    }

    /// The next block, or `None` if the stream is cut off or damaged there.
    pub fn next_block(&mut self) -> Option<Block<'a>> {
        if self.bits.fixed(TOP_LEVEL_ID_WIDTH) != ENTER_SUBBLOCK {
            return None;
        }
        read_block(&mut self.bits, 0)
    }
}

/// The abbreviations that a BLOCKINFO block defines for each kind of block.
#[derive(Default)]
pub struct BlockInfo {
    abbreviations: FxHashMap<u64, Vec<Abbreviation>>,
}

impl BlockInfo {
    pub fn read(block: &Block) -> Result<Self, Damage> {
        let mut info = BlockInfo::default();
        let mut entries = block.entries_with(&[]);
        let mut described = None;
        loop {
            let has_record = entries.next_record()?;
            // The abbreviations before a record are for the block that was named before them.
            if let Some(id) = described {
                let of_block = info.abbreviations.entry(id).or_default();
                of_block.append(&mut entries.own);
            }
            if !has_record {
                return Ok(info);
            }
            if entries.record.code == BLOCKINFO_CODE_SETBID {
                described = Some(entries.field(0)?);
            }
        }
    }
}

impl<'a> Block<'a> {
    /// Starts to read the block.
    pub fn entries<'i>(&self, info: &'i BlockInfo) -> Entries<'a, 'i> {
        let shared = info.abbreviations.get(&self.id);
        self.entries_with(shared.map_or(&[], Vec::as_slice))
    }

    fn entries_with<'i>(&self, shared: &'i [Abbreviation]) -> Entries<'a, 'i> {
        Entries {
            record: Record::default(),
            bits: Bits::new(self.body),
            id_width: self.id_width,
            block_offset: self.offset,
            entry_offset: 0,
            shared,
            own: Vec::new(),
        }
    }

    pub fn damage(&self, problem: &'static str) -> Damage {
        Damage {
            offset: self.offset,
            problem,
        }
    }
}

/// A block, while its entries are read in order.
pub struct Entries<'a, 'i> {
    /// The latest record.
    pub record: Record<'a>,
    bits: Bits<'a>,
    id_width: u32,
    block_offset: usize,
    /// Where the latest entry starts in the block.
    entry_offset: usize,
    shared: &'i [Abbreviation],
    own: Vec<Abbreviation>,
}

impl<'a> Entries<'a, '_> {
    /// The next entry, or `None` at the end of the block.
    pub fn next_entry(&mut self) -> Result<Option<Entry<'a>>, Damage> {
        loop {
            self.entry_offset = self.bits.offset();
            let read = match self.bits.fixed(self.id_width) {
                END_BLOCK => return self.end().map(|()| None),
                ENTER_SUBBLOCK => {
                    let block = read_block(&mut self.bits, self.block_offset);
                    let block = block.ok_or(self.damage("a block overruns the one around it"))?;
                    return Ok(Some(Entry::Block(block)));
                }
                DEFINE_ABBREV => {
                    let abbreviation = read_abbreviation(&mut self.bits);
                    let invalid = self.damage("an abbreviation is not valid");
                    self.own.push(abbreviation.ok_or(invalid)?);
                    continue;
                }
                UNABBREV_RECORD => read_unabbreviated(&mut self.bits, &mut self.record),
                id => {
                    let index = (id - FIRST_APPLICATION_ABBREV) as usize;
                    let own = || self.own.get(index - self.shared.len());
                    let Some(operands) = self.shared.get(index).or_else(own) else {
                        return Err(self.damage("a record uses an undefined abbreviation"));
                    };
                    read_abbreviated(&mut self.bits, operands, &mut self.record)
                }
            };
            if read.is_none() || self.bits.has_overrun() {
                return Err(self.damage("a record overruns its block"));
            }
            return Ok(Some(Entry::Record));
        }
    }

    /// Reads the next record, passing over any blocks. Returns whether there was one.
    pub fn next_record(&mut self) -> Result<bool, Damage> {
        while let Some(entry) = self.next_entry()? {
            if matches!(entry, Entry::Record) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A block ends just where its header says, which is what gives most damage away.
    fn end(&mut self) -> Result<(), Damage> {
        self.bits.align();
        if self.bits.has_overrun() || !self.bits.rest().is_empty() {
            return Err(self.damage("a block does not end where it should"));
        }
        Ok(())
    }

    /// A field that the latest record must have.
    pub fn field(&self, index: usize) -> Result<u64, Damage> {
        let field = self.record.fields.get(index).copied();
        field.ok_or_else(|| self.damage("a record has too few fields"))
    }

    /// Damage in the latest entry.
    pub fn damage(&self, problem: &'static str) -> Damage {
        Damage {
            offset: self.block_offset + self.entry_offset,
            problem,
        }
    }
}

/// Reads a block's header, and passes over its body. `bits` start at `base` in the stream.
fn read_block<'a>(bits: &mut Bits<'a>, base: usize) -> Option<Block<'a>> {
    let id = bits.vbr(BLOCK_ID_WIDTH);
    let id_width = bits.vbr(CODE_LENGTH_WIDTH);
    bits.align();
    let words = bits.fixed(BLOCK_SIZE_WIDTH);
    if !(2..=WIDEST_CHUNK).contains(&id_width) {
        return None;
    }
    Some(Block {
        id,
        offset: base + bits.offset(),
        id_width: id_width as u32,
        body: bits.take_bytes(words * 4)?,
    })
}

fn read_abbreviation(bits: &mut Bits) -> Option<Abbreviation> {
    let count = bits.vbr(OPERAND_COUNT_WIDTH);
    if count > MOST_ABBREVIATED_FIELDS {
        return None;
    }
    (0..count).map(|_| read_operand(bits)).collect()
}

fn read_operand(bits: &mut Bits) -> Option<Operand> {
    let is_literal = bits.fixed(1) == 1;
    if is_literal {
        return Some(Operand::Literal(bits.vbr(LITERAL_WIDTH)));
    }
    match bits.fixed(ENCODING_WIDTH) {
        encoding @ (ENCODING_FIXED | ENCODING_VBR) => match bits.vbr(ENCODING_DATA_WIDTH) {
            0 => Some(Operand::Literal(0)),
            width if width > WIDEST_CHUNK => None,
            width if encoding == ENCODING_FIXED => Some(Operand::Fixed(width as u32)),
            width => Some(Operand::Vbr(width as u32)),
        },
        ENCODING_ARRAY => Some(Operand::Array),
        ENCODING_CHAR6 => Some(Operand::Char6),
        ENCODING_BLOB => Some(Operand::Blob),
        _ => None,
    }
}

fn read_unabbreviated<'a>(bits: &mut Bits<'a>, record: &mut Record<'a>) -> Option<()> {
    record.fields.clear();
    record.blob = &[];
    record.code = bits.vbr(UNABBREVIATED_WIDTH);
    let count = bits.vbr(UNABBREVIATED_WIDTH);
    if !bits.has_room_for(count, UNABBREVIATED_WIDTH) {
        return None;
    }
    record
        .fields
        .extend((0..count).map(|_| bits.vbr(UNABBREVIATED_WIDTH)));
    Some(())
}

fn read_abbreviated<'a>(
    bits: &mut Bits<'a>,
    operands: &[Operand],
    record: &mut Record<'a>,
) -> Option<()> {
    record.fields.clear();
    record.blob = &[];
    let mut operands = operands.iter().copied();
    record.code = read_scalar(bits, operands.next()?)?;
    while let Some(operand) = operands.next() {
        match operand {
            Operand::Array => read_array(bits, operands.next()?, &mut record.fields)?,
            Operand::Blob => {
                let length = bits.vbr(LENGTH_WIDTH);
                bits.align();
                record.blob = bits.take_bytes(length)?;
                bits.align();
            }
            scalar => record.fields.push(read_scalar(bits, scalar)?),
        }
    }
    Some(())
}

fn read_array(bits: &mut Bits, element: Operand, fields: &mut Vec<u64>) -> Option<()> {
    let width = match element {
        Operand::Fixed(width) | Operand::Vbr(width) => width,
        Operand::Char6 => CHAR6_WIDTH,
        Operand::Literal(_) | Operand::Array | Operand::Blob => return None,
    };
    let count = bits.vbr(LENGTH_WIDTH);
    if !bits.has_room_for(count, width) {
        return None;
    }
    for _ in 0..count {
        fields.push(read_scalar(bits, element)?);
    }
    Some(())
}

#[inline]
fn read_scalar(bits: &mut Bits, operand: Operand) -> Option<u64> {
    match operand {
        Operand::Literal(value) => Some(value),
        Operand::Fixed(width) => Some(bits.fixed(width)),
        Operand::Vbr(width) => Some(bits.vbr(width)),
        Operand::Char6 => Some(CHAR6[bits.fixed(CHAR6_WIDTH) as usize].into()),
        Operand::Array | Operand::Blob => None,
    }
}
