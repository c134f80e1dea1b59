//! Objects and programs in ELF, Mach-O or COFF: sizes from `.stack_sizes` and the unwind tables, sizes and calls from the code.
//!
//! `.stack_sizes` is packed pairs of an address and a ULEB128 size. A function with a dynamic frame has no pair.

use std::sync::Arc;

use object::{Object, ObjectKind, ObjectSection};

use super::object_code;
use crate::binary::container::dsym::LostSymbols;
use crate::binary::container::{Container, macho};
use crate::binary::functions::{ObjectFunction, ObjectFunctionId};
use crate::binary::layout::Layout;
use crate::binary::{code, object_file, source, unwind};
use crate::frames::model::{Evidence, FrameRecord, SymbolBinding};
use crate::id::IdVec;
use crate::input::{Cursor, Fault, FileLocation, Log};
use crate::loading::Part;
use crate::settings::Settings;
use crate::symbols::{Name, Position};

pub fn read(
    object: &object_file::Object,
    settings: &Settings,
    log: &mut Log,
) -> Result<Part, Fault> {
    let file = &object.file;
    // It has no code. Its program finds it, and takes the names and the lines.
    if macho::is_dsym(file) {
        return Ok(Part::new(Vec::<FrameRecord>::new()));
    }
    let lost_symbols = LostSymbols::of(object);
    let mut layout = Layout::with_symbols(file, &lost_symbols);
    layout.max_section_bytes = object.limits.size;
    if let Some(section) = file.sections().find(|section| layout.is_too_large(section))
        && let Err(fault) = object.section_data(&section)
    {
        log.warn(fault.note.location, fault.note.message);
    }
    check_symbols(&layout, log)?;
    let source = Arc::from(object.path);
    let mut records: IdVec<ObjectFunctionId, _> = layout
        .functions
        .ids()
        .map(|id| record(&layout, id, &source))
        .collect();
    if is_executable(&layout) {
        for record in records.iter_mut() {
            record.is_in_executable = true;
        }
    }
    source::with_lines(object, &layout, |lines| {
        object_code::add(&layout, lines, settings, &mut records);
    });
    for (id, frame) in unwind::frames(&layout) {
        records[id].unwound = Some(frame);
    }
    for section in file.sections() {
        if section.name() == Ok(".stack_sizes")
            && read_stack_sizes(&layout, &section, &mut records).is_err()
        {
            log.warn(
                FileLocation::File,
                "its .stack_sizes section ends within a record",
            );
        }
    }
    if !records.is_empty() && records.iter().all(|record| record.calls.is_none()) {
        let message = format!(
            "its code ({:?}) cannot be decoded, so its calls are unknown; x86, Arm, AArch64, RISC-V, AVR and Xtensa can",
            file.architecture()
        );
        log.warn(FileLocation::File, message);
    }
    log.records += records.len();
    Ok(Part::new(Vec::from_iter(records)))
}

/// Whether the file is a program. A position-independent one has the type of a library, and shows by its start.
fn is_executable(layout: &Layout) -> bool {
    let is_start = |function: &ObjectFunction| {
        function.names.contains(&"main") || function.names.contains(&"_start")
    };
    match layout.file.kind() {
        ObjectKind::Executable => true,
        ObjectKind::Dynamic if layout.container == Container::Elf => {
            layout.functions.iter().any(is_start)
        }
        _ => false,
    }
}

/// Refuses a linked file that is stripped of all functions, and warns of one that keeps only its exports.
fn check_symbols(layout: &Layout, log: &mut Log) -> Result<(), Fault> {
    if layout.is_relocatable() {
        return Ok(());
    }
    if layout.functions.is_empty() {
        return Err(Fault::file(
            "it is stripped, and has no function symbols; give the file from before `strip`, or link without -s",
        ));
    }
    if layout.is_stripped {
        let warning = match layout.container {
            Container::MachO => {
                "it is stripped, so only its exported functions have names; name its dSYM too, or give the file from before `strip`"
            }
            _ => {
                "it is stripped, so only its exported functions are known; give the file from before `strip`"
            }
        };
        log.warn(FileLocation::File, warning);
    }
    Ok(())
}

/// The record of a function, as yet without sizes or calls.
fn record(layout: &Layout, id: ObjectFunctionId, source: &Arc<str>) -> FrameRecord {
    let function = &layout.functions[id];
    let evidence = if layout.is_relocatable() {
        Evidence::Object
    } else {
        Evidence::Linked
    };
    FrameRecord {
        aliases: function.names[1..]
            .iter()
            .map(|name| Name::new(name))
            .collect(),
        binding: binding(function),
        position: function.source_file().map(|file| Position::new(file, 0, 0)),
        code_bytes: Some(function.size),
        return_address: Some(code::return_address_bytes(layout.file)),
        ..FrameRecord::new(Name::new(function.names[0]), None, evidence, source)
    }
}

fn binding(function: &ObjectFunction) -> SymbolBinding {
    if function.is_local {
        SymbolBinding::Local
    } else if function.is_weak {
        SymbolBinding::Weak
    } else {
        SymbolBinding::Strong
    }
}

fn read_stack_sizes(
    layout: &Layout,
    section: &object::Section,
    records: &mut IdVec<ObjectFunctionId, FrameRecord>,
) -> Result<(), Fault> {
    let width = object_file::address_size(layout.file);
    let mut cursor = Cursor::new(section.data().unwrap_or_default());
    while cursor.remaining() > 0 {
        let offset = cursor.offset as u64;
        let mut stored = cursor.integer(width.into())?;
        if !layout.file.is_little_endian() {
            stored = stored.swap_bytes() >> (64 - 8 * width);
        }
        let bytes = cursor.uleb128()?;
        if let Some(address) = layout.pointer(section.index(), offset, stored)
            && let Some(function) = layout.function_starting_at(address)
        {
            records[function].bytes = Some(bytes);
        }
    }
    Ok(())
}
