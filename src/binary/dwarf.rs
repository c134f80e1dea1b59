//! From an address to the chain of inlined functions there.

use std::borrow::Cow;

use gimli::{AttributeValue, EndianSlice, RunTimeEndian, UnitOffset, UnitRef};
use object::{Object, ObjectSection};
use rustc_hash::FxHashMap;

type Reader<'a> = EndianSlice<'a, RunTimeEndian>;

pub struct Sections<'a> {
    sections: gimli::DwarfSections<Cow<'a, [u8]>>,
    endian: RunTimeEndian,
}

impl<'a> Sections<'a> {
    /// `None` if the file has no debug information.
    pub fn of(file: &object::File<'a>) -> object::Result<Option<Self>> {
        let load = |id: gimli::SectionId| {
            file.section_by_name(id.name())
                .map_or(Ok(Cow::default()), |section| section.uncompressed_data())
        };
        let endian = super::elf::endian(file);
        file.section_by_name(".debug_info")
            .map(|_| {
                Ok(Sections {
                    sections: gimli::DwarfSections::load(load)?,
                    endian,
                })
            })
            .transpose()
    }

    pub fn symbolizer(&self) -> gimli::Result<Symbolizer<'_>> {
        let dwarf = self
            .sections
            .borrow(|section| EndianSlice::new(section, self.endian));
        Ok(Symbolizer {
            context: addr2line::Context::from_dwarf(dwarf)?,
            other_units: FxHashMap::default(),
        })
    }
}

pub struct Symbolizer<'a> {
    context: addr2line::Context<Reader<'a>>,
    /// Under LTO an entry may refer to one in another unit.
    other_units: FxHashMap<usize, gimli::Unit<Reader<'a>>>,
}

pub struct Inlined {
    /// The linkage name, or the plain one where there is none.
    pub name: String,
    pub file: String,
    pub first_line: u32,
    pub line: u32,
    pub column: u32,
}

impl<'a> Symbolizer<'a> {
    /// Innermost first. Empty where no function is known.
    pub fn chain(&mut self, address: u64) -> gimli::Result<Vec<Inlined>> {
        let Some(unit) = self.context.find_dwarf_and_unit(address).skip_all_loads() else {
            return Ok(Vec::new());
        };
        let (mut frames, mut chain) = (
            self.context.find_frames(address).skip_all_loads()?,
            Vec::new(),
        );
        while let Some(frame) = frames.next()? {
            let Some((function, entry)) = frame.function.zip(frame.dw_die_offset) else {
                return Ok(Vec::new());
            };
            let at = frame.location.as_ref();
            chain.push(Inlined {
                name: function.raw_name()?.into_owned(),
                file: at.and_then(|at| at.file).unwrap_or_default().into(),
                first_line: declared_line(unit, entry, &mut self.other_units)?,
                line: at.and_then(|at| at.line).unwrap_or(0),
                column: match at.and_then(|at| at.column) {
                    None if chain.is_empty() => column_at(unit, address)?,
                    column => column.unwrap_or(0),
                },
            });
        }
        Ok(chain)
    }
}

/// addr2line withholds the column of a row at line 0. LLVM keeps it, and it is part of the stack id.
fn column_at(unit: UnitRef<Reader>, address: u64) -> gimli::Result<u32> {
    let Some(mut rows) = unit.line_program.clone().map(|program| program.rows()) else {
        return Ok(0);
    };
    let mut before = None;
    while let Some((_, row)) = rows.next_row()? {
        if let Some((_, gimli::ColumnType::Column(column))) =
            before.filter(|&(start, _)| (start..row.address()).contains(&address))
        {
            return Ok(column.get() as u32);
        }
        before = (!row.end_sequence()).then(|| (row.address(), row.column()));
    }
    Ok(0)
}

/// `DW_AT_decl_line`, from the entry or from those that it is an instance or the definition of.
fn declared_line<'a>(
    home: UnitRef<Reader<'a>>,
    mut offset: UnitOffset,
    others: &mut FxHashMap<usize, gimli::Unit<Reader<'a>>>,
) -> gimli::Result<u32> {
    let mut elsewhere = None;
    // Real chains have two links; a damaged file may loop.
    for _ in 0..8 {
        let entry = elsewhere
            .map_or(home.unit, |start| &others[&start])
            .entry(offset)?;
        if let Some(line) = entry
            .attr_value(gimli::DW_AT_decl_line)
            .and_then(|line| line.udata_value())
        {
            return Ok(line as u32);
        }
        match entry
            .attr_value(gimli::DW_AT_abstract_origin)
            .or_else(|| entry.attr_value(gimli::DW_AT_specification))
        {
            Some(AttributeValue::UnitRef(next)) => offset = next,
            Some(AttributeValue::DebugInfoRef(next)) => {
                let mut headers = home.dwarf.units();
                while let Some(header) = headers.next()? {
                    let Some(within) = next.to_unit_offset(&header) else {
                        continue;
                    };
                    let start = next.0 - within.0;
                    if let std::collections::hash_map::Entry::Vacant(unread) = others.entry(start) {
                        unread.insert(home.dwarf.unit(header)?);
                    }
                    (elsewhere, offset) = (Some(start), within);
                    break;
                }
            }
            _ => break,
        }
    }
    Ok(0)
}
