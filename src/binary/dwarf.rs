//! The symbolizer, which finds the chain of inlined functions at an address from DWARF.

use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use addr2line::{LookupContinuation, LookupResult};
use gimli::{
    AttributeValue, ColumnType, DebugInfoOffset, DwoId, EndianSlice, RunTimeEndian, UnitOffset,
    UnitRef,
};
use object::Object as _;
use rustc_hash::FxHashMap;

use super::object_file::{Object, endian};
pub use super::split_dwarf::DwarfError;
use super::split_dwarf::{DwarfBytes, SplitFiles};
use crate::input::Fault;

/// The most references that are followed to find a declaration. Real chains have two links; a damaged file may loop.
const MOST_REFERENCES: usize = 8;

/// The units that have been parsed, by their offsets in `.debug_info`.
type UnitsByOffset<'a> = FxHashMap<usize, gimli::Unit<DwarfBytes<'a>>>;

/// What a program keeps of its split units, by their ids.
type Skeletons<'a> = FxHashMap<DwoId, gimli::Unit<DwarfBytes<'a>>>;

/// The debug sections of a file, uncompressed.
pub struct Sections<'a> {
    sections: gimli::DwarfSections<Cow<'a, [u8]>>,
    endian: RunTimeEndian,
    split_files: SplitFiles,
}

impl<'a> Sections<'a> {
    /// Loads the sections of `object`, or returns `None` if it has no debug information.
    pub fn of(object: &Object<'a>) -> Result<Option<Self>, Fault> {
        let file = &object.file;
        if file.section_by_name(".debug_info").is_none() {
            return Ok(None);
        }
        let sections = gimli::DwarfSections::load(|id| match file.section_by_name(id.name()) {
            Some(section) => object.section_data(&section),
            None => Ok(Cow::default()),
        })?;
        Ok(Some(Sections {
            sections,
            endian: endian(file),
            split_files: SplitFiles::of(object),
        }))
    }

    pub fn symbolizer(&self) -> gimli::Result<Symbolizer<'_>> {
        let dwarf = self
            .sections
            .borrow(|section| EndianSlice::new(section, self.endian));
        let dwarf = Arc::new(dwarf);
        Ok(Symbolizer {
            context: addr2line::Context::from_arc_dwarf(dwarf.clone())?,
            dwarf,
            split_files: &self.split_files,
            skeletons: FxHashMap::default(),
            other_units: FxHashMap::default(),
        })
    }
}

/// An index of debug information by address.
pub struct Symbolizer<'a> {
    context: addr2line::Context<DwarfBytes<'a>>,
    dwarf: Arc<gimli::Dwarf<DwarfBytes<'a>>>,
    split_files: &'a SplitFiles,
    /// The units that have the line tables of the split ones. They are parsed when the first is needed.
    skeletons: Skeletons<'a>,
    /// Under LTO an entry may refer to one in another unit. The offsets of each split file are its own.
    other_units: FxHashMap<Option<DwoId>, UnitsByOffset<'a>>,
}

/// One function of the chain at an address, and the position within it.
pub struct Inlined {
    /// The linkage name, or the plain one where there is none.
    pub name: String,
    pub file: String,
    /// The line that the function is declared on.
    pub first_line: u32,
    pub line: u32,
    pub column: u32,
}

impl<'a> Symbolizer<'a> {
    /// The functions at `address`, innermost first. There are none if any of them is unknown.
    pub fn chain(&mut self, address: u64) -> Result<Vec<Inlined>, DwarfError> {
        let Some(unit) = complete(self.context.find_dwarf_and_unit(address), self.split_files)?
        else {
            return Ok(Vec::new());
        };
        if unit.dwo_id.is_some() && self.skeletons.is_empty() {
            self.skeletons = skeletons(&self.dwarf)?;
        }
        let skeleton = unit.dwo_id.and_then(|id| self.skeletons.get(&id));
        let unit_with_lines = skeleton.unwrap_or(unit.unit);
        let other_units = self.other_units.entry(unit.dwo_id).or_default();
        let mut frames = complete(self.context.find_frames(address), self.split_files)??;
        let mut chain = Vec::new();
        while let Some(frame) = frames.next()? {
            let Some((function, entry)) = frame.function.zip(frame.dw_die_offset) else {
                return Ok(Vec::new());
            };
            let location = frame.location.as_ref();
            let name = function.raw_name()?.into_owned();
            let first_line = declared_line(unit, entry, other_units)?;
            let column = match location.and_then(|location| location.column) {
                Some(column) => column,
                None if chain.is_empty() => column_at(unit_with_lines, address)?,
                None => 0,
            };
            let file = location
                .and_then(|location| location.file)
                .unwrap_or_default();
            let line = location.and_then(|location| location.line).unwrap_or(0);
            chain.push(Inlined {
                name,
                file: file.into(),
                first_line,
                line,
                column,
            });
        }
        Ok(chain)
    }
}

/// Finishes a lookup, and loads the split units that it asks for.
fn complete<'a, L: LookupContinuation<Buf = DwarfBytes<'a>>>(
    mut lookup: LookupResult<L>,
    files: &'a SplitFiles,
) -> Result<L::Output, DwarfError> {
    loop {
        match lookup {
            LookupResult::Output(output) => return Ok(output),
            LookupResult::Load { load, continuation } => {
                lookup = continuation.resume(Some(Arc::new(files.load(&load)?)));
            }
        }
    }
}

fn skeletons<'a>(dwarf: &gimli::Dwarf<DwarfBytes<'a>>) -> gimli::Result<Skeletons<'a>> {
    let mut skeletons = Skeletons::default();
    let mut headers = dwarf.units();
    while let Some(header) = headers.next()? {
        let unit = dwarf.unit(header)?;
        if let Some(id) = unit.dwo_id {
            skeletons.insert(id, unit);
        }
    }
    Ok(skeletons)
}

/// The column at `address`, from the line table itself.
///
/// addr2line withholds the column of a row at line 0. LLVM keeps it, and it is part of the stack id.
fn column_at(unit: &gimli::Unit<DwarfBytes>, address: u64) -> gimli::Result<u32> {
    let Some(mut rows) = unit.line_program.clone().map(|program| program.rows()) else {
        return Ok(0);
    };
    let mut previous: Option<gimli::LineRow> = None;
    while let Some((_, row)) = rows.next_row()? {
        if let Some(previous) = previous
            && !previous.end_sequence()
            && (previous.address()..row.address()).contains(&address)
            && let ColumnType::Column(column) = previous.column()
        {
            return Ok(column.get() as u32);
        }
        previous = Some(*row);
    }
    Ok(0)
}

/// `DW_AT_decl_line`, from the entry or from those that it is an instance or the definition of.
fn declared_line<'a>(
    home: UnitRef<DwarfBytes<'a>>,
    mut offset: UnitOffset,
    others: &mut UnitsByOffset<'a>,
) -> gimli::Result<u32> {
    let mut other_unit = None;
    for _ in 0..MOST_REFERENCES {
        let unit = match other_unit {
            Some(start) => &others[&start],
            None => home.unit,
        };
        let entry = unit.entry(offset)?;
        if let Some(value) = entry.attr_value(gimli::DW_AT_decl_line)
            && let Some(line) = value.udata_value()
        {
            return Ok(line as u32);
        }
        let reference = entry
            .attr_value(gimli::DW_AT_abstract_origin)
            .or_else(|| entry.attr_value(gimli::DW_AT_specification));
        match reference {
            Some(AttributeValue::UnitRef(next)) => offset = next,
            Some(AttributeValue::DebugInfoRef(next)) => {
                let Some(start) = parse_unit_holding(next, home.dwarf, others)? else {
                    break;
                };
                other_unit = Some(start);
                offset = UnitOffset(next.0 - start);
            }
            _ => break,
        }
    }
    Ok(0)
}

/// Makes sure that `units` has the unit that holds `entry`, and returns the offset of that unit.
fn parse_unit_holding<'a>(
    entry: DebugInfoOffset,
    dwarf: &gimli::Dwarf<DwarfBytes<'a>>,
    units: &mut UnitsByOffset<'a>,
) -> gimli::Result<Option<usize>> {
    let mut headers = dwarf.units();
    while let Some(header) = headers.next()? {
        let Some(within) = entry.to_unit_offset(&header) else {
            continue;
        };
        let start = entry.0 - within.0;
        if let Entry::Vacant(unread) = units.entry(start) {
            unread.insert(dwarf.unit(header)?);
        }
        return Ok(Some(start));
    }
    Ok(None)
}
