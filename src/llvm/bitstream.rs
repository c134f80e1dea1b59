//! LLVM's bitstream container: blocks of records, whose fields are packed as abbreviations say.
//!
//! It follows `llvm/Bitstream/BitstreamReader.h`, for streams whose blocks do not nest. The crate llvm-bitcode is not
//! used, since it allocates and recurses as much as a damaged file tells it to.

use rustc_hash::FxHashMap;

const END_BLOCK: u64 = 0;
const ENTER_SUBBLOCK: u64 = 1;
const DEFINE_ABBREV: u64 = 2;
const UNABBREV_RECORD: u64 = 3;
const FIRST_APPLICATION_ABBREV: u64 = 4;

const BLOCKINFO_BLOCK_ID: u64 = 0;
const BLOCKINFO_CODE_SETBID: u64 = 1;

const ENCODING_FIXED: u64 = 1;
const ENCODING_VBR: u64 = 2;
const ENCODING_BLOB: u64 = 5;

const MAGIC_BYTES: usize = 4;
const TOP_LEVEL_ID_WIDTH: u64 = 2;
/// `MaxChunkSize`: no field is read in larger pieces.
const WIDEST_CHUNK: u64 = 32;
/// A literal field takes no bits, so without a limit a small file could hold endless records.
const MOST_ABBREVIATED_FIELDS: u64 = 64;

/// A stream, while its blocks are read in order.
pub struct Bitstream<'a> {
    bits: Bits<'a>,
    /// What the BLOCKINFO block defines for each kind of block.
    abbreviations: FxHashMap<u64, Vec<Abbreviation>>,
}

/// A block whose records have not been read yet.
pub struct Block<'a> {
    pub id: u64,
    /// Where its body starts in the stream, in bytes.
    pub offset: usize,
    id_width: u64,
    body: &'a [u8],
}

/// One record of a block.
#[derive(Default)]
pub struct Record<'a> {
    pub code: u64,
    pub fields: Vec<u64>,
    pub blob: &'a [u8],
}

/// How the fields of a record are packed. The first is its code.
type Abbreviation = Vec<Operand>;

/// How one field is packed.
#[derive(Clone, Copy)]
enum Operand {
    Literal(u64),
    Fixed(u64),
    Vbr(u64),
    Blob,
}

impl<'a> Bitstream<'a> {
    /// `bytes` start with the stream's magic number.
    pub fn new(bytes: &'a [u8]) -> Self {
        Bitstream {
            bits: Bits {
                bytes,
                position: MAGIC_BYTES * 8,
            },
            abbreviations: FxHashMap::default(),
        }
    }

    pub fn is_at_end(&self) -> bool {
        self.offset() >= self.bits.bytes.len()
    }

    /// How many bytes have been read.
    pub fn offset(&self) -> usize {
        self.bits.position / 8
    }

    /// The next block, or `None` if the stream is cut off or damaged there.
    pub fn next_block(&mut self) -> Option<Block<'a>> {
        let bits = &mut self.bits;
        if bits.fixed(TOP_LEVEL_ID_WIDTH)? != ENTER_SUBBLOCK {
            return None;
        }
        let id = bits.vbr(8)?;
        let id_width = bits.vbr(4)?;
        bits.align();
        let words = bits.fixed(32)?;
        let block = Block {
            id,
            offset: bits.position / 8,
            id_width,
            body: bits.take_bytes(words * 4)?,
        };
        if id == BLOCKINFO_BLOCK_ID {
            self.read_block_info(&block)?;
        }
        Some(block)
    }

    fn read_block_info(&mut self, block: &Block<'a>) -> Option<()> {
        let mut bits = block.bits();
        let mut record = Record::default();
        let mut described = None;
        loop {
            match bits.fixed(block.id_width)? {
                END_BLOCK => return Some(()),
                DEFINE_ABBREV => {
                    let of_block = self.abbreviations.entry(described?).or_default();
                    of_block.push(bits.abbreviation()?);
                }
                UNABBREV_RECORD => {
                    bits.unabbreviated_record(&mut record)?;
                    if record.code == BLOCKINFO_CODE_SETBID {
                        described = record.fields.first().copied();
                    }
                }
                _ => return None,
            }
        }
    }

    /// Hands each record of `block` to `visit`. It gives `None` if the block is damaged, or if `visit` does.
    pub fn read_records(
        &self,
        block: &Block<'a>,
        mut visit: impl FnMut(&Record<'a>) -> Option<()>,
    ) -> Option<()> {
        let shared = self.abbreviations.get(&block.id);
        let shared = shared.map_or(&[][..], Vec::as_slice);
        let mut own = Vec::new();
        let mut bits = block.bits();
        let mut record = Record::default();
        loop {
            match bits.fixed(block.id_width)? {
                END_BLOCK => return Some(()),
                ENTER_SUBBLOCK => return None,
                DEFINE_ABBREV => {
                    own.push(bits.abbreviation()?);
                    continue;
                }
                UNABBREV_RECORD => bits.unabbreviated_record(&mut record)?,
                id => {
                    let index = (id - FIRST_APPLICATION_ABBREV) as usize;
                    let abbreviation = shared.iter().chain(&own).nth(index)?;
                    bits.abbreviated_record(abbreviation, &mut record)?;
                }
            }
            visit(&record)?;
        }
    }
}

impl<'a> Block<'a> {
    fn bits(&self) -> Bits<'a> {
        Bits {
            bytes: self.body,
            position: 0,
        }
    }
}

/// Bytes that are read bit by bit, the lowest bit first.
struct Bits<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Bits<'a> {
    fn fixed(&mut self, width: u64) -> Option<u64> {
        if !(1..=WIDEST_CHUNK).contains(&width) {
            return None;
        }
        let end = self.position + width as usize;
        let bytes = self.bytes.get(self.position / 8..end.div_ceil(8))?;
        let mut word = [0; 8];
        word[..bytes.len()].copy_from_slice(bytes);
        let value = u64::from_le_bytes(word) >> (self.position % 8);
        self.position = end;
        Some(value & ((1 << width) - 1))
    }

    /// A number in chunks of `width` bits, of which the highest says that another follows.
    fn vbr(&mut self, width: u64) -> Option<u64> {
        let mut value = 0;
        let mut shift = 0;
        loop {
            let chunk = self.fixed(width)?;
            let continues = 1 << (width - 1);
            value |= (chunk & !continues).checked_shl(shift)?;
            if chunk & continues == 0 {
                return Some(value);
            }
            shift += width as u32 - 1;
        }
    }

    fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }

    fn take_bytes(&mut self, count: u64) -> Option<&'a [u8]> {
        let rest = self.bytes.get(self.position / 8..)?;
        let bytes = rest.get(..usize::try_from(count).ok()?)?;
        self.position += bytes.len() * 8;
        Some(bytes)
    }

    /// Arrays and six-bit characters are refused, since remarks have none.
    fn abbreviation(&mut self) -> Option<Abbreviation> {
        let count = self.vbr(5)?;
        if count > MOST_ABBREVIATED_FIELDS {
            return None;
        }
        let mut operands = Vec::new();
        for _ in 0..count {
            let is_literal = self.fixed(1)? == 1;
            if is_literal {
                operands.push(Operand::Literal(self.vbr(8)?));
                continue;
            }
            operands.push(match self.fixed(3)? {
                ENCODING_FIXED => Operand::Fixed(self.vbr(5)?),
                ENCODING_VBR => Operand::Vbr(self.vbr(5)?),
                ENCODING_BLOB => Operand::Blob,
                _ => return None,
            });
        }
        Some(operands)
    }

    fn unabbreviated_record(&mut self, record: &mut Record<'a>) -> Option<()> {
        record.fields.clear();
        record.blob = &[];
        record.code = self.vbr(6)?;
        for _ in 0..self.vbr(6)? {
            record.fields.push(self.vbr(6)?);
        }
        Some(())
    }

    fn abbreviated_record(&mut self, operands: &[Operand], record: &mut Record<'a>) -> Option<()> {
        record.fields.clear();
        record.blob = &[];
        for &operand in operands {
            match operand {
                Operand::Literal(value) => record.fields.push(value),
                Operand::Fixed(width) => record.fields.push(self.fixed(width)?),
                Operand::Vbr(width) => record.fields.push(self.vbr(width)?),
                Operand::Blob => {
                    let length = self.vbr(6)?;
                    self.align();
                    record.blob = self.take_bytes(length)?;
                    self.align();
                }
            }
        }
        record.code = *record.fields.first()?;
        record.fields.remove(0);
        Some(())
    }
}
