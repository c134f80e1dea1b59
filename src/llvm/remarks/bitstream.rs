//! Remarks in a file from `-fsave-optimization-record=bitstream`, as `llvm/Remarks/BitstreamRemarkContainer.h` has it.
//!
//! After the magic `RMRK` come a Meta block and a block for each remark, whose strings are indices into one table. From
//! LLVM 22 on that table is in a second Meta block at the end. Before, it was in the first if the file stood alone, as
//! dsymutil writes it. A compiler put it into the section `__LLVM,__remarks` of its Mach-O object, and for ELF nowhere.

use std::borrow::Cow;
use std::sync::Arc;

use memchr::memmem;

use super::{Argument, Remark, RemarkKind};
use crate::input::{self, Fault, FileLocation, Input, Origin};
use crate::llvm::bitstream::{BLOCKINFO_BLOCK_ID, Bitstream, Block, BlockInfo, Record};
use crate::symbols::Position;

const MAGIC: &[u8] = b"RMRK";
const NEWEST_CONTAINER_VERSION: u64 = 1;
/// The container type of what a compiler puts into an object, to point at the file of remarks.
const POINTS_TO_FILE: u64 = 0;

const META_BLOCK_ID: u64 = 8;
const REMARK_BLOCK_ID: u64 = 9;

const RECORD_META_CONTAINER_INFO: u64 = 1;
const RECORD_META_STRTAB: u64 = 3;
const RECORD_META_EXTERNAL_FILE: u64 = 4;
const RECORD_REMARK_HEADER: u64 = 5;
const RECORD_REMARK_DEBUG_LOC: u64 = 6;
const RECORD_REMARK_HOTNESS: u64 = 7;
const RECORD_REMARK_ARG_WITH_DEBUGLOC: u64 = 8;
const RECORD_REMARK_ARG_WITHOUT_DEBUGLOC: u64 = 9;

/// The kind of each value of `remarks::Type`, whose three sorts of analysis are one here.
const KINDS: [Option<RemarkKind>; 7] = [
    None,
    Some(RemarkKind::Passed),
    Some(RemarkKind::Missed),
    Some(RemarkKind::Analysis),
    Some(RemarkKind::Analysis),
    Some(RemarkKind::Analysis),
    Some(RemarkKind::Failure),
];

/// clang names the remarks of `a.o` so.
const FILE_SUFFIX: &str = ".opt.bitstream";
/// The Meta block follows the BLOCKINFO block, and an object has nothing after them that is part of the stream.
const BLOCKS_IN_OBJECT: usize = 2;

pub fn probe(input: &Input) -> bool {
    input.bytes.starts_with(MAGIC)
}

/// Calls `visit` for every remark in order, with its offset in the file, or with `None` for one that is damaged.
pub fn read(input: &Input, mut visit: impl FnMut(usize, Option<&Remark>)) -> Result<(), Fault> {
    let mut stream = Bitstream::new(input.bytes);
    let mut meta = Meta::default();
    let mut blocks = Vec::new();
    while !stream.rest().is_empty() {
        let at = FileLocation::Offset(stream.offset());
        let damaged = || Fault::new(at, "the bitstream remarks are cut off or damaged").cut_off();
        let block = stream.next_block().ok_or_else(damaged)?;
        meta.add_block(&block).ok_or_else(damaged)?;
        if block.id == REMARK_BLOCK_ID {
            blocks.push(block);
        }
    }
    let table = StringTable::new(strings_of(input, &meta, !blocks.is_empty())?);
    let mut message = String::new();
    for block in &blocks {
        let mut arguments = Vec::new();
        let remark = table.remark(&meta.info, block, &mut arguments);
        message.clear();
        message.extend(arguments.iter().map(|argument| &*argument.value));
        let remark = remark.map(|remark| Remark {
            message: &message,
            arguments: &arguments,
            ..remark
        });
        visit(block.offset, remark.as_ref());
    }
    Ok(())
}

/// What the BLOCKINFO and Meta blocks of a stream say.
#[derive(Default)]
struct Meta<'a> {
    info: BlockInfo,
    version: Option<u64>,
    container_type: Option<u64>,
    strings: Option<&'a [u8]>,
    external_file: &'a [u8],
}

impl<'a> Meta<'a> {
    /// Takes in `block`, if it is one of those. It gives `None` if that is damaged.
    fn add_block(&mut self, block: &Block<'a>) -> Option<()> {
        if block.id == BLOCKINFO_BLOCK_ID {
            self.info = BlockInfo::read(block).ok()?;
        }
        if block.id != META_BLOCK_ID {
            return Some(());
        }
        let mut entries = block.entries(&self.info);
        while entries.next_record().ok()? {
            let record = &entries.record;
            match record.code {
                RECORD_META_CONTAINER_INFO => {
                    self.version = record.fields.first().copied();
                    self.container_type = record.fields.get(1).copied();
                }
                RECORD_META_STRTAB => self.strings = Some(record.blob),
                RECORD_META_EXTERNAL_FILE => self.external_file = record.blob,
                _ => {}
            }
        }
        Some(())
    }
}

/// The strings of a file's remarks, each ended by a NUL.
fn strings_of(input: &Input, meta: &Meta, has_remarks: bool) -> Result<String, Fault> {
    let cut_off = || Fault::file("the bitstream remarks end before their strings").cut_off();
    let version = meta.version.ok_or_else(cut_off)?;
    if version > NEWEST_CONTAINER_VERSION {
        return Err(Fault::file(format!(
            "bitstream remarks of container version {version}, which is newer than passlens knows; \
             compile with -fsave-optimization-record=yaml"
        )));
    }
    if meta.container_type == Some(POINTS_TO_FILE) {
        let file = String::from_utf8_lossy(meta.external_file);
        return Err(Fault::file(format!(
            "this only points at the remarks in {file}"
        )));
    }
    match meta.strings {
        Some(strings) => Ok(String::from_utf8_lossy(strings).into_owned()),
        None if version > 0 => Err(cut_off()),
        None if !has_remarks => Ok(String::new()),
        None => strings_in_object(input).ok_or_else(|| {
            Fault::file(
                "bitstream remarks of LLVM 21 or older keep their strings in the Mach-O object of the same name, \
                 and none beside them has any; compile with -fsave-optimization-record=yaml",
            )
        }),
    }
}

/// The strings in the object that lies beside `input`, and that names it as its file of remarks.
fn strings_in_object(input: &Input) -> Option<String> {
    let (stem, _compression) = input.path.rsplit_once(FILE_SUFFIX)?;
    let own_name = Position::new(&input.path[..stem.len() + FILE_SUFFIX.len()], 0, 0);
    let origin = Origin::File(format!("{stem}.o").into());
    let opened = input::open(&origin, input.limits, |_| true).ok()?;
    let object = opened.whole().bytes;
    // The section is a stream of its own, so it is found by its magic, whatever the object's format.
    memmem::find_iter(object, MAGIC).find_map(|start| {
        let mut stream = Bitstream::new(&object[start..]);
        let mut meta = Meta::default();
        for _ in 0..BLOCKS_IN_OBJECT {
            let block = stream.next_block()?;
            meta.add_block(&block)?;
        }
        let is_ours = meta
            .external_file
            .ends_with(own_name.file_name().as_bytes());
        let strings = meta.strings.filter(|_| is_ours)?;
        Some(String::from_utf8_lossy(strings).into_owned())
    })
}

/// The strings of one file by their indices. Positions share them.
struct StringTable(Vec<Arc<str>>);

impl StringTable {
    fn new(strings: String) -> Self {
        StringTable(strings.split_terminator('\0').map(Arc::from).collect())
    }

    fn get(&self, index: u64) -> Option<&Arc<str>> {
        self.0.get(usize::try_from(index).ok()?)
    }

    /// Sets a position from its three fields. It gives `None` if they are damaged.
    fn set_position(&self, position: &mut Option<Position>, fields: &[u64]) -> Option<()> {
        let &[file, line, column] = fields else {
            return None;
        };
        let known = Position {
            file: self.get(file)?.clone(),
            line: line.try_into().ok()?,
            column: column.try_into().ok()?,
        };
        *position = (known.line > 0).then_some(known);
        Some(())
    }

    /// The remark in `block` without its message, and with its arguments in `arguments`. `None` if it is damaged.
    fn remark<'a>(
        &'a self,
        info: &BlockInfo,
        block: &Block,
        arguments: &mut Vec<Argument<'a>>,
    ) -> Option<Remark<'a>> {
        let mut remark = Remark::default();
        let mut entries = block.entries(info);
        while entries.next_record().ok()? {
            self.add_record(&entries.record, &mut remark, arguments)?;
        }
        remark.kind.is_some().then_some(remark)
    }

    fn add_record<'a>(
        &'a self,
        record: &Record,
        remark: &mut Remark<'a>,
        arguments: &mut Vec<Argument<'a>>,
    ) -> Option<()> {
        match (record.code, &record.fields[..]) {
            (RECORD_REMARK_HEADER, &[kind, name, pass, function]) => {
                remark.kind = *KINDS.get(usize::try_from(kind).ok()?)?;
                remark.name = self.get(name)?;
                remark.pass = self.get(pass)?;
                remark.function = Cow::Borrowed(self.get(function)?);
            }
            (RECORD_REMARK_DEBUG_LOC, fields) => self.set_position(&mut remark.position, fields)?,
            (RECORD_REMARK_HOTNESS, &[hotness]) => remark.hotness = Some(hotness),
            (
                RECORD_REMARK_ARG_WITH_DEBUGLOC | RECORD_REMARK_ARG_WITHOUT_DEBUGLOC,
                &[key, value, ref place @ ..],
            ) => {
                let mut argument = Argument {
                    key: self.get(key)?,
                    value: Cow::Borrowed(self.get(value)?),
                    position: None,
                };
                if !place.is_empty() {
                    self.set_position(&mut argument.position, place)?;
                }
                arguments.push(argument);
            }
            _ => return None,
        }
        Some(())
    }
}
