//! Which sections of an ELF file are the program's memory, and what its symbols say of the data in them.

use object::{Object, ObjectSection, ObjectSymbol, SectionFlags, SymbolKind, elf};
use rustc_hash::FxHashMap;

use super::image::{Image, Region};
use super::vtables::is_vtable_symbol;

pub fn add_sections(image: &mut Image) {
    /// Room between made-up addresses, so that no section runs into the next.
    const SPACING: u64 = 0x1000;
    let mut free = 0x100 * SPACING;
    for section in image.layout.file.sections() {
        let SectionFlags::Elf { sh_flags, .. } = section.flags() else {
            continue;
        };
        if !sh_flags.contains(elf::SHF_ALLOC) || sh_flags.contains(elf::SHF_TLS) {
            continue;
        }
        let mut start = section.address();
        if image.layout.is_relocatable() {
            start = free;
            image.section_starts.insert(section.index().0, start);
        }
        let end = start.saturating_add(section.size());
        free = free.max(end.saturating_add(2 * SPACING) / SPACING * SPACING);
        let name = section.name().unwrap_or_default();
        let is_array = [".init_array", ".preinit_array", ".fini_array"].contains(&name);
        let is_relro = name.starts_with(".data.rel.ro") || name.starts_with(".got");
        // ESP-IDF links its constructors into this section, which makes it look writable.
        let is_relro = is_relro || name == ".flash.rodata";
        if is_array {
            image.init_arrays.push(start..end);
        }
        image.has_landing_pads |=
            name.starts_with(".gcc_except_table") || name.starts_with(".ARM.extab");
        if let Ok(bytes @ [_, ..]) = section.data() {
            image.regions.push(Region {
                start,
                bytes: bytes.into(),
                name,
                index: section.index(),
                is_code: sh_flags.contains(elf::SHF_EXECINSTR),
                is_constant: !sh_flags.contains(elf::SHF_WRITE) || is_array || is_relro,
            });
        }
    }
    image.regions.sort_by_key(|region| region.start);
    image.externals_start = free;
}

pub fn add_variables(image: &mut Image) {
    let layout = image.layout;
    let global_pointer_name = image.machine.global_pointer.map(|(_, name)| name);
    let mut array_bounds = FxHashMap::default();
    for symbol in layout.file.symbols() {
        if symbol.kind() == SymbolKind::Text {
            continue;
        }
        let name = symbol.name().unwrap_or_default();
        let section_start = image.section_start(symbol.section_index());
        let start = section_start.wrapping_add(symbol.address());
        image.has_landing_pads |= name.starts_with("DW.ref.") || name.starts_with("_ZTI");
        if global_pointer_name == Some(name) && !symbol.is_undefined() {
            image.global_pointer = Some(start);
        } else if symbol.kind() == SymbolKind::Data && symbol.size() > 0 {
            let range = start..start.saturating_add(symbol.size());
            if is_vtable_symbol(name) {
                image.vtables.push(range.clone());
            }
            image.objects.push(range);
        } else if name.contains("_array_") {
            array_bounds.insert(name, start);
        } else if symbol.size() == 0 && !name.is_empty() && !name.starts_with(['$', '.']) {
            image.linker_marks.push(start);
        }
    }
    add_init_arrays(image, &array_bounds);
    let mut functions = layout.functions.iter();
    image.has_landing_pads |= functions.any(|function| function.names[0].contains("_personality"));
    image.objects.sort_by_key(|range| (range.start, range.end));
    image.vtables.sort_by_key(|range| range.start);
    image.linker_marks.sort_unstable();
}

/// Adds the arrays that symbols such as `__init_array_start` mark, and makes every array an object.
fn add_init_arrays(image: &mut Image, bounds: &FxHashMap<&str, u64>) {
    for array in ["preinit", "init", "fini"] {
        let bound = |side: &str| bounds.get(format!("__{array}_array_{side}").as_str());
        if let (Some(&start), Some(&end)) = (bound("start"), bound("end")) {
            image.init_arrays.push(start..end);
        }
    }
    for array in &image.init_arrays {
        if !array.is_empty() {
            image.objects.push(array.clone());
        }
    }
}
