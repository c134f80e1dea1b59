//! The debug sections that inline trees and lines are read from, uncompressed and relocated.

use std::borrow::Cow;

use gimli::{DwarfSections, SectionId};
use object::{Object as _, ObjectKind, ObjectSection, SectionIndex};
use rustc_hash::FxHashMap;

use super::code_map::CodeMap;
use super::relocation::{self, SectionPlace};
use crate::binary::object_file::Object;
use crate::input::Fault;

/// The others, such as the lists of variables' locations, are large and say nothing of inlining.
const NEEDED: [SectionId; 9] = [
    SectionId::DebugAbbrev,
    SectionId::DebugAddr,
    SectionId::DebugInfo,
    SectionId::DebugLine,
    SectionId::DebugLineStr,
    SectionId::DebugRanges,
    SectionId::DebugRngLists,
    SectionId::DebugStr,
    SectionId::DebugStrOffsets,
];

/// The sections that say where variables are.
const LOCATIONS: [SectionId; 2] = [SectionId::DebugLoc, SectionId::DebugLocLists];

/// The contents of a file's debug sections.
pub type DebugSections<'a> = DwarfSections<Cow<'a, [u8]>>;

/// One section of the file, and which debug section it is a piece of.
///
/// An object file has several of one name where each type has a unit of its own. They are joined as by a linker.
struct Piece<'a> {
    id: SectionId,
    index: SectionIndex,
    bytes: Cow<'a, [u8]>,
}

/// Whether the file has debug information of its own.
pub fn has_debug_info(object: &Object) -> bool {
    let mut sections = object.file.sections();
    sections
        .any(|section| id_of(&section, &NEEDED) == Some(SectionId::DebugInfo) && section.size() > 0)
}

pub fn load<'a>(object: &Object<'a>, map: &CodeMap) -> Result<DebugSections<'a>, Fault> {
    load_some(object, map, &NEEDED)
}

pub fn load_with_locations<'a>(
    object: &Object<'a>,
    map: &CodeMap,
) -> Result<DebugSections<'a>, Fault> {
    load_some(object, map, &[&NEEDED[..], &LOCATIONS].concat())
}

fn load_some<'a>(
    object: &Object<'a>,
    map: &CodeMap,
    wanted: &[SectionId],
) -> Result<DebugSections<'a>, Fault> {
    let mut pieces = Vec::new();
    for section in object.file.sections() {
        if let Some(id) = id_of(&section, wanted) {
            pieces.push(Piece {
                id,
                index: section.index(),
                bytes: object.section_data(&section)?,
            });
        }
    }
    if object.file.kind() == ObjectKind::Relocatable {
        relocate(object, map, &mut pieces)?;
    }
    DwarfSections::load(|id| {
        let mut own = pieces.extract_if(.., |piece| piece.id == id);
        let mut bytes = own.next().map(|piece| piece.bytes).unwrap_or_default();
        for piece in own {
            bytes.to_mut().extend_from_slice(&piece.bytes);
        }
        Ok(bytes)
    })
}

/// GNU's older compression renames `.debug_info` to `.zdebug_info`. Mach-O has `__debug_info`, and cuts long names short.
fn id_of(section: &object::Section, wanted: &[SectionId]) -> Option<SectionId> {
    let name = section.name().ok()?;
    let prefixes = [".z", ".", "__z", "__"];
    let bare = prefixes
        .iter()
        .find_map(|prefix| name.strip_prefix(prefix))?;
    let name = match bare {
        "debug_str_offs" | "debug_str_off" => "debug_str_offsets",
        name => name,
    };
    wanted
        .iter()
        .copied()
        .find(|id| id.name().strip_prefix('.') == Some(name))
}

fn relocate(object: &Object, map: &CodeMap, pieces: &mut [Piece]) -> Result<(), Fault> {
    let mut starts = FxHashMap::default();
    let mut lengths = FxHashMap::<SectionId, u64>::default();
    for piece in pieces.iter() {
        let length = lengths.entry(piece.id).or_default();
        starts.insert(piece.index, *length);
        *length += piece.bytes.len() as u64;
    }
    let place_of = |section| match (map.section_start(section), starts.get(&section)) {
        (Some(start), _) => SectionPlace::Code(start),
        (None, Some(&start)) => SectionPlace::Debug(start),
        (None, None) => SectionPlace::Other,
    };
    for piece in pieces {
        let section = object
            .file
            .section_by_index(piece.index)
            .map_err(Fault::file)?;
        for (offset, entry) in section.relocations() {
            relocation::apply(&object.file, piece.bytes.to_mut(), offset, &entry, place_of)
                .map_err(|problem| Fault::file(format!("in {}, {problem}", piece.id.name())))?;
        }
    }
    Ok(())
}
