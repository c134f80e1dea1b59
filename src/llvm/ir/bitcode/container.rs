//! Finds the bitstream in a file, and the modules in the bitstream.

use object::{BinaryFormat, Object as _, ObjectKind, ObjectSection};

use crate::input::{Fault, FileLocation};
use crate::llvm::bitstream::{Bitstream, Block, BlockInfo, Damage};

const MAGIC: &[u8] = b"BC\xc0\xde";
/// For Apple's targets a header comes first. It has five words: this, a version, an offset, a size and a CPU type.
const WRAPPER_MAGIC: &[u8] = b"\xde\xc0\x17\x0b";
const WRAPPER_OFFSET_WORD: usize = 2;
const WRAPPER_SIZE_WORD: usize = 3;
/// Where `-ffat-lto-objects` puts a module, and where `-fembed-bitcode` and rustc do.
const SECTIONS: [&str; 2] = [".llvm.lto", ".llvmbc"];
/// What archivers and linkers fill up with.
const PADDING: &[u8] = b"\0\n";

const MODULE_BLOCK_ID: u64 = 8;
const IDENTIFICATION_BLOCK_ID: u64 = 13;
const STRTAB_BLOCK_ID: u64 = 23;

const IDENTIFICATION_CODE_STRING: u64 = 1;
const IDENTIFICATION_CODE_EPOCH: u64 = 2;
/// LLVM promises to change this number when it breaks the format.
const EPOCH: u64 = 0;

/// The part of a file that holds bitcode.
pub struct Container<'a> {
    bytes: &'a [u8],
    /// Where `bytes` start in the file.
    offset: usize,
    /// Whether it is a section of an object file.
    pub is_embedded: bool,
}

/// A module that has not been read yet.
pub struct StoredModule<'a> {
    pub block: Block<'a>,
    /// The names of its globals.
    pub string_table: &'a [u8],
    /// Such as `LLVM22.1.0`, or empty.
    pub producer: String,
}

impl<'a> Container<'a> {
    pub fn of(file: &'a [u8]) -> Option<Self> {
        Container::of_bare(file).or_else(|| Container::of_object(file))
    }

    /// The bitcode of a file that holds nothing else.
    pub fn of_bare(file: &'a [u8]) -> Option<Self> {
        let whole = Container {
            bytes: file,
            offset: 0,
            is_embedded: false,
        };
        if file.starts_with(MAGIC) {
            return Some(whole);
        }
        if !file.starts_with(WRAPPER_MAGIC) {
            return None;
        }
        // With a damaged header it is still meant as bitcode, and `modules` says what is wrong.
        Some(Container::within_wrapper(file).unwrap_or(whole))
    }

    fn within_wrapper(file: &'a [u8]) -> Option<Self> {
        let (words, _) = file.as_chunks();
        let offset = u32::from_le_bytes(*words.get(WRAPPER_OFFSET_WORD)?) as usize;
        let size = u32::from_le_bytes(*words.get(WRAPPER_SIZE_WORD)?) as usize;
        let rest = file.get(offset..)?;
        Some(Container {
            bytes: rest.get(..size).unwrap_or(rest),
            offset,
            is_embedded: false,
        })
    }

    /// A linked program is left alone: its section holds the bitcode of whichever libraries happened to carry any.
    fn of_object(file: &'a [u8]) -> Option<Self> {
        let object = object::File::parse(file).ok()?;
        if object.kind() != ObjectKind::Relocatable || object.format() != BinaryFormat::Elf {
            return None;
        }
        let section = SECTIONS
            .iter()
            .find_map(|name| object.section_by_name(name))?;
        let (offset, _) = section.file_range()?;
        let bare = Container::of_bare(section.data().ok()?)?;
        Some(Container {
            offset: offset as usize + bare.offset,
            is_embedded: true,
            ..bare
        })
    }

    /// Lists the modules. A file has several if it was split for LTO, or joined by `llvm-cat`.
    pub fn modules(&self) -> Result<Vec<StoredModule<'a>>, Fault> {
        if !self.bytes.starts_with(MAGIC) {
            let at = FileLocation::Offset(self.offset);
            return Err(Fault::new(at, "the bitcode's header is cut off or damaged"));
        }
        let mut stream = Bitstream::new(self.bytes);
        let mut modules = Vec::new();
        let mut without_names = Vec::new();
        let mut producer = String::new();
        while !stream.rest().iter().all(|byte| PADDING.contains(byte)) {
            if stream.rest().starts_with(MAGIC) {
                stream.skip_magic();
            }
            let block = self.next_block(&mut stream, &producer)?;
            match block.id {
                IDENTIFICATION_BLOCK_ID => {
                    let read = read_identification(&block, &mut producer);
                    read.map_err(|damage| self.fault(&damage, &producer))?;
                }
                MODULE_BLOCK_ID => without_names.push((block, std::mem::take(&mut producer))),
                STRTAB_BLOCK_ID => {
                    let string_table =
                        read_blob(&block).map_err(|damage| self.fault(&damage, ""))?;
                    for (block, producer) in without_names.drain(..) {
                        modules.push(StoredModule {
                            block,
                            string_table,
                            producer,
                        });
                    }
                }
                _ => {}
            }
        }
        if modules.is_empty() || !without_names.is_empty() || !producer.is_empty() {
            return Err(self.cut_off(self.bytes.len(), "it ends before its string table"));
        }
        Ok(modules)
    }

    fn next_block(&self, stream: &mut Bitstream<'a>, producer: &str) -> Result<Block<'a>, Fault> {
        let offset = stream.offset();
        if !stream.is_at_block() {
            let problem = "no block starts here";
            return Err(self.fault(&Damage { offset, problem }, producer));
        }
        let block = stream.next_block();
        block.ok_or_else(|| self.cut_off(offset, "it ends within the block that starts here"))
    }

    fn cut_off(&self, offset: usize, problem: &str) -> Fault {
        let at = FileLocation::Offset(self.offset + offset);
        Fault::new(at, format!("the bitcode is cut off: {problem}")).cut_off()
    }

    /// The error for damage in what `producer` wrote.
    pub fn fault(&self, damage: &Damage, producer: &str) -> Fault {
        let mut message = format!("the bitcode is damaged: {}", damage.problem);
        if !producer.is_empty() {
            message += &format!(" (it is from {producer}; passlens reads that of LLVM 14 to 23)");
        }
        Fault::new(FileLocation::Offset(self.offset + damage.offset), message)
    }
}

fn read_identification(block: &Block, producer: &mut String) -> Result<(), Damage> {
    let info = BlockInfo::default();
    let mut entries = block.entries(&info);
    while entries.next_record()? {
        match entries.record.code {
            IDENTIFICATION_CODE_STRING => *producer = entries.record.text(0),
            IDENTIFICATION_CODE_EPOCH if entries.field(0)? != EPOCH => {
                return Err(entries.damage("its epoch is unknown"));
            }
            _ => {}
        }
    }
    Ok(())
}

fn read_blob<'a>(block: &Block<'a>) -> Result<&'a [u8], Damage> {
    let info = BlockInfo::default();
    let mut entries = block.entries(&info);
    entries.next_record()?;
    Ok(entries.record.blob)
}
