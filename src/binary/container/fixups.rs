//! The stubs of a linked Mach-O file, and the pointers that dyld fills in.
//!
//! Older files list their binds as opcodes, and hold their own addresses as they are. With chained fixups, every pointer
//! is a link in a chain until dyld rewrites it.

use object::macho::{self, DyldInfoCommand, LinkeditDataCommand};
use object::read::macho::{Fixup, MachOFile64, Section as _};
use object::{
    Endianness, File, Object, ObjectKind, ObjectSection, ObjectSegment, ObjectSymbol, SymbolIndex,
};
use rustc_hash::FxHashMap;

use super::links::{Links, Stub, Word};
use super::macho::{base_address, commands, table_command};
use super::source_name;

const POINTER_BYTES: u8 = 8;

/// The reader of one file's fixups.
struct Reader<'f, 'a> {
    file: &'f File<'a>,
    native: &'f MachOFile64<'a>,
    /// The weak definitions that are bound by name, and that no library can replace since they are the program's.
    own: FxHashMap<&'a [u8], u64>,
    links: Links<'a>,
}

pub fn links<'a>(file: &File<'a>, native: &MachOFile64<'a>) -> Links<'a> {
    let mut reader = Reader {
        file,
        native,
        own: FxHashMap::default(),
        links: Links::default(),
    };
    if file.kind() == ObjectKind::Executable {
        for symbol in file.symbols() {
            if symbol.is_definition() && symbol.is_global() && symbol.is_weak() {
                let name = symbol.name_bytes().unwrap_or_default();
                reader.own.insert(name, symbol.address());
            }
        }
    }
    reader.add_stubs();
    let mut is_whole = true;
    if let Some(info) = commands(native).find_map(|command| command.dyld_info().ok()?) {
        is_whole &= reader.add_binds(info).is_some();
    }
    if let Some(command) = table_command(native, macho::LC_DYLD_CHAINED_FIXUPS) {
        is_whole &= reader.add_chains(command).is_some();
    }
    reader.links.is_incomplete = !is_whole;
    reader.links
}

impl<'a> Reader<'_, 'a> {
    /// The indirect symbol table has an entry for each stub.
    fn add_stubs(&mut self) -> Option<()> {
        let native = self.native;
        let endian = native.endian();
        let table = commands(native).find_map(|command| command.dysymtab().ok()?)?;
        let all = table.indirect_symbols(endian, native.data()).ok()?;
        for section in native.sections() {
            let header = section.macho_section();
            let size = u64::from(header.symbol_stub_size(endian));
            if size == 0 {
                continue;
            }
            let mut address = section.address();
            for entry in header.indirect_symbols(endian, all).ok()? {
                // Sections of a damaged file may all claim the same entries.
                if self.links.stubs.len() == all.len() {
                    return None;
                }
                if let Some(index) = entry.get(endian).index()
                    && let Ok(symbol) = self.file.symbol_by_index(SymbolIndex(index as usize))
                    && let Ok(name) = symbol.name()
                {
                    let name = source_name(self.file, name);
                    self.links.stubs.push(Stub { address, name });
                }
                address = address.wrapping_add(size);
            }
        }
        Some(())
    }

    fn add_binds(&mut self, info: &DyldInfoCommand<Endianness>) -> Option<()> {
        let endian = self.native.endian();
        let data = self.native.data();
        let segments = self.native.segments();
        let starts: Vec<u64> = segments.map(|segment| segment.address()).collect();
        let binds = info.binds(endian, data, POINTER_BYTES).ok()?;
        let lazy = info.lazy_binds(endian, data, POINTER_BYTES).ok()?;
        let weak = info.weak_binds(endian, data, POINTER_BYTES).ok()?;
        for bind in binds.chain(lazy).chain(weak) {
            let bind = bind.ok()?;
            let start = starts.get(usize::from(bind.segment_index))?;
            let word = self.bound(bind.symbol, bind.addend);
            self.add_word(start.wrapping_add(bind.segment_offset), word)?;
        }
        Some(())
    }

    fn add_chains(&mut self, command: &LinkeditDataCommand<Endianness>) -> Option<()> {
        let native = self.native;
        let endian = native.endian();
        let base = base_address(native);
        let chains = command.chained_fixups(endian, native.data()).ok()?;
        let imports: Result<Vec<_>, _> = chains.imports(endian).ok()?.collect();
        let imports = imports.ok()?;
        let segments: Vec<_> = native.segments().collect();
        for chain in chains.segments(endian).ok()? {
            let chain = chain.ok()?;
            let segment = segments.get(chain.index() as usize)?;
            for fixup in chain.fixups(endian, base, segment.data().ok()?) {
                let (offset, fixup) = fixup.ok()?;
                let word = match fixup {
                    Fixup::Rebase(rebase) => Word::Address(base.wrapping_add(rebase.target_offset)),
                    Fixup::Bind(bind) => {
                        let import = imports.get(bind.ordinal as usize)?;
                        self.bound(import.name, import.addend.wrapping_add(bind.addend.into()))
                    }
                    _ => Word::Unknown,
                };
                self.add_word(segment.address().wrapping_add(offset), word)?;
            }
        }
        Some(())
    }

    fn bound(&self, symbol: &'a [u8], addend: i64) -> Word<'a> {
        if let Some(address) = self.own.get(symbol) {
            return Word::Address(address.wrapping_add_signed(addend));
        }
        match str::from_utf8(symbol) {
            Ok(name) if addend == 0 => Word::Symbol(source_name(self.file, name)),
            _ => Word::Unknown,
        }
    }

    /// Fails once there are more words than the file could hold, since one opcode can repeat a bind for ever.
    fn add_word(&mut self, address: u64, word: Word<'a>) -> Option<()> {
        self.links.words.push((address, word));
        let most = self.native.data().len() / usize::from(POINTER_BYTES);
        (self.links.words.len() <= most).then_some(())
    }
}
