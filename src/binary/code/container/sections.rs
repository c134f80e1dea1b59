//! Which sections of a Mach-O, COFF or PE file are the program's memory, and where its variables lie.

use std::ops::Range;

use object::{Object, ObjectSection, SectionFlags, macho, pe};

use crate::binary::code::image::{Image, Region};
use crate::binary::code::vtables::is_vtable_symbol;
use crate::binary::container::symbols::holds_code;
use crate::binary::container::{self, Container};

/// The alignment of made-up addresses, which is that of AArch64's pages.
const PAGE: u64 = 0x1000;
/// The made-up address of an object's first section.
const OBJECT_START: u64 = 0x100 * PAGE;

/// How the names of the sections start that are for the linker, the loader and the unwinder.
const NOT_OF_THE_PROGRAM: [&str; 12] = [
    "__eh_frame",
    "__unwind_info",
    "__gcc_except_tab",
    "__llvm_addrsig",
    ".debug",
    ".eh_fram",
    ".gcc_exc",
    ".pdata",
    ".xdata",
    ".edata",
    ".reloc",
    ".rsrc",
];

/// Parts of the names of the routines that run landing pads, or go on in a function after its handler.
const PERSONALITIES: [&str; 6] = [
    "_personality",
    "CxxFrameHandler",
    "GSHandlerCheck_",
    "C_specific_handler",
    "_except_handler",
    "__ehhandler$",
];

/// What a section is to the program.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Variables,
    Constants,
    /// The addresses of imports, which only the loader writes.
    Slots,
    Constructors,
}

pub fn is_personality(name: &str) -> bool {
    PERSONALITIES.iter().any(|part| name.contains(part))
}

pub fn add_sections(image: &mut Image) {
    let file = image.layout.file;
    let has_separate_sections = container::has_separate_sections(file);
    let mut shift = 0;
    if image.is_relocatable && !has_separate_sections {
        shift = OBJECT_START;
        image.section_starts.insert(0, shift);
    }
    let mut free = OBJECT_START;
    for section in file.sections() {
        let name = section.name().unwrap_or_default();
        image.has_landing_pads |= name == "__gcc_except_tab";
        if has_separate_sections {
            shift = free;
        }
        let start = section.address().saturating_add(shift);
        let end = start.saturating_add(section.size());
        image.section_starts.insert(section.index().0, shift);
        free = free.max(end.saturating_add(2 * PAGE) / PAGE * PAGE);
        let Some(role) = role(&section, name) else {
            continue;
        };
        if role == Role::Constructors {
            image.init_arrays.push(start..end);
        }
        if let Ok(bytes @ [_, ..]) = section.data() {
            image.regions.push(Region {
                start,
                bytes: bytes.into(),
                // The search for pointers knows such a table by its name in ELF.
                name: if role == Role::Slots { ".got" } else { name },
                index: section.index(),
                is_code: holds_code(&section),
                is_constant: role != Role::Variables,
            });
        }
    }
    image.regions.sort_by_key(|region| region.start);
    image.externals_start = free;
}

/// `None` for a section that the program's code does not read.
fn role(section: &object::Section, name: &str) -> Option<Role> {
    if NOT_OF_THE_PROGRAM.iter().any(|own| name.starts_with(own)) {
        return None;
    }
    match section.flags() {
        SectionFlags::MachO { flags, .. } => mach_o_role(section, name, flags),
        SectionFlags::Coff { characteristics } => coff_role(name, characteristics),
        _ => None,
    }
}

fn mach_o_role(section: &object::Section, name: &str, flags: macho::SectionFlags) -> Option<Role> {
    if flags.contains(macho::S_ATTR_DEBUG) {
        return None;
    }
    let segment = section.segment_name().ok()??;
    Some(match flags.typ() {
        macho::S_NON_LAZY_SYMBOL_POINTERS | macho::S_LAZY_SYMBOL_POINTERS => Role::Slots,
        macho::S_MOD_INIT_FUNC_POINTERS | macho::S_MOD_TERM_FUNC_POINTERS => Role::Constructors,
        // Constants with pointers are in `__DATA` until the linker moves them to `__DATA_CONST`.
        _ if name == "__const" || segment == "__TEXT" || segment.ends_with("_CONST") => {
            Role::Constants
        }
        _ => Role::Variables,
    })
}

fn coff_role(name: &str, flags: pe::SectionFlags) -> Option<Role> {
    if flags.intersects(pe::IMAGE_SCN_LNK_REMOVE | pe::IMAGE_SCN_LNK_INFO) {
        return None;
    }
    Some(if name == ".idata" {
        Role::Slots
    } else if [".CRT", ".ctors", ".dtors"]
        .iter()
        .any(|start| name.starts_with(start))
    {
        Role::Constructors
    } else if flags.contains(pe::IMAGE_SCN_MEM_WRITE) {
        Role::Variables
    } else {
        Role::Constants
    })
}

pub fn add_variables(image: &mut Image) {
    let layout = image.layout;
    for variable in &layout.variables {
        let start = image.address(variable.start);
        let range = start..start.saturating_add(variable.size);
        // Of a stripped file not all are known, and a call could reach one of the others.
        if is_vtable_symbol(variable.name) && !layout.is_stripped {
            image.vtables.push(range.clone());
        }
        image.objects.push(range);
    }
    let mut functions = layout.functions.iter();
    image.has_landing_pads |= functions.any(|function| is_personality(function.names[0]));
    // Only the unwind tables name an object's personality, and their relocations are not applied.
    if layout.container == Container::Coff {
        let mut names = layout
            .file
            .symbols()
            .map(|symbol| object::ObjectSymbol::name(&symbol));
        image.has_landing_pads |= names.any(|name| name.is_ok_and(is_personality));
    }
    image.objects.sort_by_key(|range| (range.start, range.end));
    image.vtables.sort_by_key(|range| range.start);
}

/// A variable seems to last until the next symbol, over any strings and tables that have none.
///
/// So a constant is ended after its last pointer to a function. What is cut off could not be called anyway.
pub fn trim_tables(image: &mut Image) {
    let mut objects = std::mem::take(&mut image.objects);
    objects.dedup();
    for object in &mut objects {
        if let Some(end) = end_of_functions(image, object) {
            object.end = end;
        }
    }
    image.objects = objects;
}

fn end_of_functions(image: &Image, object: &Range<u64>) -> Option<u64> {
    let region = image.region(object.start)?;
    if !region.is_constant {
        return None;
    }
    let word = image.machine.word;
    let limit = object.end.min(region.end());
    let mut end = None;
    for address in (object.start..limit).step_by(word.into()) {
        let next = address.saturating_add(word.into());
        if next > limit {
            break;
        }
        let is_kept = match image.initial_in(region, address, word) {
            Some(0) => end == Some(address),
            Some(pointer) => may_be_function(image, pointer),
            None => true,
        };
        if is_kept {
            end = Some(next);
        }
    }
    end
}

/// Code with no symbol may be a function too. A place within a function is a case of a switch.
fn may_be_function(image: &Image, pointer: u64) -> bool {
    image.is_function(pointer)
        || (image.function_at(pointer).is_none() && !image.code(pointer).is_empty())
}
