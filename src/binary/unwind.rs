//! Frame sizes from unwind tables, which nearly every binary has.

use gimli::{
    BaseAddresses, CfaRule, CieOrFde, DebugFrame, EhFrame, EndianSlice, FrameDescriptionEntry,
    Register, RunTimeEndian, UnwindContext, UnwindSection,
};
use object::{Architecture, Object, ObjectSection, SectionIndex};
use rustc_hash::FxHashMap;

use super::container::symbols::Spans;
use super::container::{Container, pdata};
use super::functions::ObjectFunctionId;
use super::layout::Layout;
use super::object_file::{address_size, endian};

/// In an entry, the function's address follows the length and the reference to the common entry.
const ADDRESS_FIELD_OFFSET: u64 = 8;

/// The bytes of an unwind table, as gimli reads them.
type TableBytes<'a> = EndianSlice<'a, RunTimeEndian>;

/// A function's frame, as its unwind table shows it.
#[derive(Clone, Copy, Debug, Default)]
pub struct UnwindFrame {
    /// The largest distance of the stack pointer from its value at the call. On x86 it holds the return address.
    pub bytes: u64,
    /// The table goes by a frame pointer at some point, and does not see the stack grow after that.
    pub is_minimum: bool,
}

/// One function's entry in an unwind table.
struct UnwindEntry {
    /// Where the entry is in its section.
    offset: u64,
    function_address: u64,
    code_bytes: u64,
    frame: UnwindFrame,
}

/// The frame of each function that has an entry. `.eh_frame` overrides `.debug_frame`.
pub fn frames(layout: &Layout) -> FxHashMap<ObjectFunctionId, UnwindFrame> {
    let file = layout.file;
    let mut frames = FxHashMap::default();
    if let Some(section) = file.section_by_name(".debug_frame") {
        let data = layout.section_data(&section);
        let mut table = DebugFrame::new(&data, endian(file));
        table.set_address_size(address_size(file));
        table.set_vendor(vendor(file));
        for entry in entries(layout, &table, section.address()) {
            if let Some(function) = function_of(layout, section.index(), &entry) {
                // Where two entries claim a function, either may be a discarded one's.
                let known: &mut UnwindFrame = frames.entry(function).or_default();
                known.bytes = known.bytes.max(entry.frame.bytes);
                known.is_minimum |= entry.frame.is_minimum;
            }
        }
    }
    if let Some(section) = file.section_by_name(".eh_frame") {
        let data = layout.section_data(&section);
        let mut table = EhFrame::new(&data, endian(file));
        table.set_address_size(address_size(file));
        table.set_vendor(vendor(file));
        for mut entry in entries(layout, &table, section.address()) {
            // gimli has added the field's own place, and a relocation's addend is what the field itself holds.
            if layout.is_relocatable() {
                let field = section.address() + entry.offset + ADDRESS_FIELD_OFFSET;
                entry.function_address = entry.function_address.wrapping_sub(field);
            }
            if let Some(function) = function_of(layout, section.index(), &entry) {
                frames.insert(function, entry.frame);
            }
        }
    }
    if layout.container == Container::Coff {
        add_windows_frames(layout, &mut frames);
    }
    frames
}

fn add_windows_frames(layout: &Layout, frames: &mut FxHashMap<ObjectFunctionId, UnwindFrame>) {
    for entry in pdata::entries(layout.file, &Spans::of(layout.file)) {
        if entry.kind != pdata::EntryKind::Continuation {
            let function = layout.function_starting_at(entry.start);
            frames.extend(function.zip(entry.frame));
        } else if let Some(function) = layout.function_at(entry.start)
            && let Some(frame) = frames.get_mut(&function)
        {
            // It mostly only saves more registers, in room that the frame has.
            let return_address = address_size(layout.file).into();
            frame.is_minimum |= entry.frame.is_none_or(|more| more.bytes > return_address);
        }
    }
}

fn function_of(
    layout: &Layout,
    section: SectionIndex,
    entry: &UnwindEntry,
) -> Option<ObjectFunctionId> {
    let field = entry.offset + ADDRESS_FIELD_OFFSET;
    let start = layout.pointer(section, field, entry.function_address)?;
    let function = layout.function_starting_at(start)?;
    // A linker leaves the entries of discarded functions at address 0, where a real function may lie.
    let is_discarded = !layout.is_relocatable()
        && start.offset == 0
        && entry.code_bytes != layout.functions[function].size;
    (!is_discarded).then_some(function)
}

/// AArch64 has an opcode of its own, for signed return addresses.
fn vendor(file: &object::File) -> gimli::Vendor {
    match file.architecture() {
        Architecture::Aarch64 => gimli::Vendor::AArch64,
        _ => gimli::Vendor::Default,
    }
}

/// The entries of a table. A damaged one is left out, so that its function's size is unknown.
fn entries<'a, S: UnwindSection<TableBytes<'a>>>(
    layout: &Layout,
    table: &S,
    table_address: u64,
) -> Vec<UnwindEntry> {
    let Some(stack_pointer) = stack_pointer(layout.file.architecture()) else {
        return Vec::new();
    };
    let bases = BaseAddresses::default().set_eh_frame(table_address);
    let mut context = UnwindContext::new();
    let mut found = Vec::new();
    let mut entries = table.entries(&bases);
    while let Ok(Some(entry)) = entries.next() {
        if let CieOrFde::Fde(partial) = entry
            && let Ok(entry) = partial.parse(S::cie_from_offset)
            && let Ok(frame) = measure(&entry, table, &bases, &mut context, stack_pointer)
        {
            found.push(UnwindEntry {
                offset: entry.offset() as u64,
                function_address: entry.initial_address(),
                code_bytes: entry.len(),
                frame,
            });
        }
    }
    found
}

fn measure<'a>(
    entry: &FrameDescriptionEntry<TableBytes<'a>>,
    table: &impl UnwindSection<TableBytes<'a>>,
    bases: &BaseAddresses,
    context: &mut UnwindContext<usize>,
    stack_pointer: Register,
) -> gimli::Result<UnwindFrame> {
    let mut frame = UnwindFrame::default();
    let mut rows = entry.rows(table, bases, context)?;
    while let Some(row) = rows.next_row()? {
        match *row.cfa() {
            CfaRule::RegisterAndOffset { register, offset } if register == stack_pointer => {
                frame.bytes = frame.bytes.max(offset.max(0) as u64);
            }
            _ => frame.is_minimum = true,
        }
    }
    Ok(frame)
}

/// The DWARF number of the stack pointer.
fn stack_pointer(architecture: Architecture) -> Option<Register> {
    Some(match architecture {
        Architecture::X86_64 | Architecture::X86_64_X32 => gimli::X86_64::RSP,
        Architecture::I386 => gimli::X86::ESP,
        Architecture::Arm => gimli::Arm::SP,
        Architecture::Aarch64 => gimli::AArch64::SP,
        Architecture::Riscv32 | Architecture::Riscv64 => gimli::RiscV::SP,
        Architecture::Avr => Register(32),
        Architecture::Xtensa => Register(1),
        Architecture::Mips | Architecture::Mips64 => gimli::MIPS::SP,
        Architecture::PowerPc | Architecture::PowerPc64 => gimli::PowerPc64::R1,
        _ => return None,
    })
}
