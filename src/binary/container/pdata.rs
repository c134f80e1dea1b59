//! Windows' unwind tables. `.pdata` has the bounds of each function that has a frame, and `.xdata` its prologue.
//!
//! The layouts follow Microsoft's pages "x64 exception handling" and "ARM64 exception handling".

use object::{
    Architecture, File, Object, ObjectKind, ObjectSection, ObjectSymbol, RelocationTarget,
};
use rustc_hash::FxHashMap;

use super::symbols::Spans;
use super::{u16_at, u32_at};
use crate::binary::functions::Address;
use crate::binary::unwind::UnwindFrame;

/// An entry for x64 has three words: the start of the code, its end, and the address of its `UNWIND_INFO`.
const X64_ENTRY_BYTES: usize = 12;
/// One for ARM64 has the start, and then either a packed description or the address of one.
const ARM64_ENTRY_BYTES: usize = 8;

/// What the tables say of one run of code.
pub struct Entry {
    pub start: Address,
    pub length: u64,
    pub kind: EntryKind,
    /// `None` if its codes are not understood.
    pub frame: Option<UnwindFrame>,
}

/// What the code of an entry is.
#[derive(Clone, Copy, PartialEq)]
pub enum EntryKind {
    Function,
    /// It has a frame and no prologue, as GCC's `.cold` parts do.
    Part,
    /// It is chained to an earlier entry, in whose frame it goes on.
    Continuation,
}

/// One section of entries.
struct Table<'f, 'a> {
    file: &'f File<'a>,
    spans: &'f Spans<'a>,
    bytes: &'a [u8],
    /// In an object, the symbol that each field counts from, by the field's offset.
    bases: FxHashMap<usize, Address>,
}

/// The entries of a file. A damaged one is left out.
pub fn entries<'a>(file: &File<'a>, spans: &Spans<'a>) -> Vec<Entry> {
    let mut entries = Vec::new();
    for section in file.sections() {
        if !section.name().is_ok_and(|name| name.starts_with(".pdata")) {
            continue;
        }
        let table = Table {
            file,
            spans,
            bytes: section.data().unwrap_or_default(),
            bases: bases(file, &section),
        };
        let offsets = 0..table.bytes.len();
        match file.architecture() {
            Architecture::X86_64 => {
                entries.extend(
                    offsets
                        .step_by(X64_ENTRY_BYTES)
                        .filter_map(|at| table.x64_entry(at)),
                );
            }
            Architecture::Aarch64 => {
                entries.extend(
                    offsets
                        .step_by(ARM64_ENTRY_BYTES)
                        .filter_map(|at| table.arm64_entry(at)),
                );
            }
            _ => {}
        }
    }
    entries
}

fn bases(file: &File, section: &object::Section) -> FxHashMap<usize, Address> {
    let mut bases = FxHashMap::default();
    for (offset, relocation) in section.relocations() {
        if let RelocationTarget::Symbol(index) = relocation.target()
            && let Ok(symbol) = file.symbol_by_index(index)
            && let Some(section) = symbol.section_index()
        {
            let base = Address::in_section(file, section, symbol.address());
            bases.insert(offset as usize, base);
        }
    }
    bases
}

impl Table<'_, '_> {
    /// The address in the field at an offset.
    fn address(&self, offset: usize) -> Option<Address> {
        let base = match self.file.kind() {
            ObjectKind::Relocatable => *self.bases.get(&offset)?,
            _ => Address::linked(self.file.relative_address_base()),
        };
        let stored = u32_at(self.bytes, offset)?;
        Some(base.with_offset(base.offset.wrapping_add(stored.into())))
    }

    fn x64_entry(&self, offset: usize) -> Option<Entry> {
        const CHAINED: u8 = 0x4 << 3;
        let start = self.address(offset)?;
        let length = self.address(offset + 4)?.offset.checked_sub(start.offset)?;
        let info = self.spans.bytes_from(self.address(offset + 8)?);
        let kind = match *info.first_chunk()? {
            [flags, _, _] if flags & CHAINED != 0 => EntryKind::Continuation,
            [_, prologue_bytes, codes] if prologue_bytes == 0 && codes > 0 => EntryKind::Part,
            _ => EntryKind::Function,
        };
        Some(Entry {
            start,
            length,
            kind,
            frame: x64_frame(info),
        })
    }

    /// Only the packed form, which is that of a usual prologue, gives a frame.
    fn arm64_entry(&self, offset: usize) -> Option<Entry> {
        const IN_XDATA: u32 = 0;
        const FRAGMENT: u32 = 2;
        /// The lowest of the kinds of frame that have a frame pointer.
        const CHAINED: u32 = 2;
        let start = self.address(offset)?;
        let packed = u32_at(self.bytes, offset + 4)?;
        if packed & 0b11 == IN_XDATA {
            let header = u32_at(self.spans.bytes_from(self.address(offset + 4)?), 0)?;
            return Some(Entry {
                start,
                length: u64::from(header & 0x3_ffff) * 4,
                kind: EntryKind::Function,
                frame: None,
            });
        }
        Some(Entry {
            start,
            length: u64::from(packed >> 2 & 0x7ff) * 4,
            kind: match packed & 0b11 {
                FRAGMENT => EntryKind::Continuation,
                _ => EntryKind::Function,
            },
            frame: Some(UnwindFrame {
                bytes: u64::from(packed >> 23) * 16,
                is_minimum: packed >> 21 & 0b11 >= CHAINED,
            }),
        })
    }
}

/// The frame that an `UNWIND_INFO` describes, with the return address.
fn x64_frame(info: &[u8]) -> Option<UnwindFrame> {
    const PUSH_NONVOL: u8 = 0;
    const ALLOC_LARGE: u8 = 1;
    const ALLOC_SMALL: u8 = 2;
    const SET_FPREG: u8 = 3;
    const SAVE_NONVOL: u8 = 4;
    const SAVE_NONVOL_FAR: u8 = 5;
    const EPILOG: u8 = 6;
    const SAVE_XMM128: u8 = 8;
    const SAVE_XMM128_FAR: u8 = 9;
    let [version_and_flags, _, slots, _, codes @ ..] = info else {
        return None;
    };
    if !matches!(version_and_flags & 0b111, 1 | 2) {
        return None;
    }
    let mut codes = codes.get(..2 * usize::from(*slots))?;
    let mut frame = UnwindFrame {
        bytes: 8,
        is_minimum: false,
    };
    while let [_, code, operands @ ..] = codes {
        let (bytes, operand_bytes) = match (code & 0xf, code >> 4) {
            (PUSH_NONVOL, _) => (8, 0),
            (ALLOC_LARGE, 0) => (8 * u64::from(u16_at(operands, 0)?), 2),
            (ALLOC_LARGE, _) => (u32_at(operands, 0)?.into(), 4),
            (ALLOC_SMALL, words) => (8 * u64::from(words + 1), 0),
            (SET_FPREG | EPILOG, _) => (0, 0),
            (SAVE_NONVOL | SAVE_XMM128, _) => (0, 2),
            (SAVE_NONVOL_FAR | SAVE_XMM128_FAR, _) => (0, 4),
            _ => return None,
        };
        frame.bytes += bytes;
        frame.is_minimum |= code & 0xf == SET_FPREG;
        codes = operands.get(operand_bytes..)?;
    }
    Some(frame)
}
