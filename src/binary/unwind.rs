//! Frame sizes from unwind tables, which nearly every binary has.

use gimli::{
    BaseAddresses, CfaRule, CieOrFde, DebugFrame, EhFrame, EndianSlice, RunTimeEndian,
    UnwindContext, UnwindOffset, UnwindSection,
};
use object::{Architecture, Object, ObjectSection};
use rustc_hash::FxHashMap;

use super::functions::Layout;

#[derive(Clone, Copy, Debug, Default)]
pub struct Unwound {
    /// The largest distance of the stack pointer from its value at the call. On x86 it holds the return address.
    pub bytes: u64,
    /// The table goes by a frame pointer at some point, and does not see the stack grow after that.
    pub is_minimum: bool,
}

fn stack_pointer(architecture: Architecture) -> Option<u16> {
    Some(match architecture {
        Architecture::X86_64 | Architecture::X86_64_X32 => 7,
        Architecture::I386 => 4,
        Architecture::Arm => 13,
        Architecture::Aarch64 => 31,
        Architecture::Riscv32 | Architecture::Riscv64 => 2,
        Architecture::Mips | Architecture::Mips64 => 29,
        Architecture::PowerPc | Architecture::PowerPc64 => 1,
        _ => return None,
    })
}

/// By the index of the function.
pub fn frames(layout: &Layout) -> FxHashMap<usize, Unwound> {
    let (file, mut frames) = (layout.file, FxHashMap::default());
    let (endian, address_size) = (super::elf::endian(file), if file.is_64() { 8 } else { 4 });
    for name in [".debug_frame", ".eh_frame"] {
        let Some(section) = file.section_by_name(name) else {
            continue;
        };
        let data = section.uncompressed_data().unwrap_or_default();
        let (bases, mut debug, mut exceptions) = (
            BaseAddresses::default().set_eh_frame(section.address()),
            DebugFrame::new(&data, endian),
            EhFrame::new(&data, endian),
        );
        debug.set_address_size(address_size);
        exceptions.set_address_size(address_size);
        let found = if name == ".eh_frame" {
            entries(layout, &exceptions, &bases)
        } else {
            entries(layout, &debug, &bases)
        };
        for (offset, start, unwound) in found {
            // The address follows the length and the reference to the common entry.
            let function = layout.pointer(
                section.index(),
                offset + 8,
                if layout.is_relocatable() && name == ".eh_frame" {
                    0
                } else {
                    start
                },
            );
            frames.extend(
                function
                    .and_then(|address| layout.function_starting_at(address))
                    .map(|index| (index, unwound)),
            );
        }
    }
    frames
}

/// Each entry's offset, its first address and its frame. A damaged entry leaves its function's size unknown.
fn entries<'a, S: UnwindSection<EndianSlice<'a, RunTimeEndian>>>(
    layout: &Layout,
    section: &S,
    bases: &BaseAddresses,
) -> Vec<(u64, u64, Unwound)>
where
    S::Offset: UnwindOffset,
{
    let (mut found, mut entries, mut context) =
        (Vec::new(), section.entries(bases), UnwindContext::new());
    let Some(stack_pointer) = stack_pointer(layout.file.architecture()) else {
        return found;
    };
    while let Ok(Some(entry)) = entries.next() {
        let CieOrFde::Fde(partial) = entry else {
            continue;
        };
        let mut measure = || -> gimli::Result<_> {
            let (entry, mut unwound) = (partial.parse(S::cie_from_offset)?, Unwound::default());
            let mut rows = entry.rows(section, bases, &mut context)?;
            while let Some(row) = rows.next_row()? {
                match *row.cfa() {
                    CfaRule::RegisterAndOffset { register, offset }
                        if register.0 == stack_pointer =>
                    {
                        unwound.bytes = unwound.bytes.max(offset.max(0) as u64)
                    }
                    _ => unwound.is_minimum = true,
                }
            }
            Ok((entry.offset() as u64, entry.initial_address(), unwound))
        };
        found.extend(measure());
    }
    found
}
