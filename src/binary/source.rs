//! The files and lines of functions and of places in their code, from DWARF.

use std::sync::Arc;

use addr2line::{LookupContinuation, LookupResult};
use gimli::{AttributeValue, EndianSlice};
use object::SectionIndex;

use super::debug_file;
use super::functions::{LAST_DROPPED_ADDRESS, ObjectFunctionId, Site};
use super::inlined::{CodeMap, sections};
use super::layout::Layout;
use super::object_file::{Object, endian};
use super::parameters::{self, Instance};
use super::split_dwarf::{DwarfBytes, SplitFiles};
use crate::symbols::Position;

/// The most entries that describe one function: an instance refers to its definition, and that to its declaration.
pub(super) const MOST_ENTRIES: usize = 3;

/// One function of the chain at a place, and the position within it.
#[derive(Clone, Debug, PartialEq)]
pub struct SourceFrame {
    /// The linkage name, or the plain one where there is none. It is empty for assembly that has only a line table.
    pub function: String,
    pub position: Position,
}

impl SourceFrame {
    /// It is `None` if the frame's file is unknown.
    pub(super) fn of(frame: &addr2line::Frame<impl gimli::Reader>) -> Option<Self> {
        let location = frame.location.as_ref()?;
        let name = frame.function.as_ref().and_then(|one| one.raw_name().ok());
        let line = location.line.unwrap_or(0);
        let column = location.column.unwrap_or(0);
        Some(SourceFrame {
            function: name.unwrap_or_default().into_owned(),
            position: Position::new(location.file?, line, column),
        })
    }
}

/// The functions at a site, innermost first.
#[derive(Default)]
struct Chain {
    frames: Vec<SourceFrame>,
    /// The line that the last of them is declared on.
    declared_line: Option<u32>,
}

/// The debug information of a file, by the places in its code. Only the units that are asked about are parsed.
pub struct SourceLines<'a> {
    layout: &'a Layout<'a>,
    map: &'a CodeMap,
    /// The file that has the debug information.
    holder: &'a Object<'a>,
    strings: &'a [u8],
    index: addr2line::Context<DwarfBytes<'a>>,
    split_files: &'a SplitFiles,
}

/// Calls `ask` with the debug information of a file or of its separate debug file, or with `None` if that cannot be read.
pub fn with_lines<T>(
    object: &Object,
    layout: &Layout,
    ask: impl FnOnce(Option<&SourceLines>) -> T,
) -> T {
    debug_file::with_holder(object, |holder| with_lines_of(holder, object, layout, ask))
}

fn with_lines_of<T>(
    holder: &Object,
    object: &Object,
    layout: &Layout,
    ask: impl FnOnce(Option<&SourceLines>) -> T,
) -> T {
    if !sections::has_debug_info(holder) {
        return ask(None);
    }
    let map = CodeMap::of_sections(&holder.file);
    let Ok(sections) = sections::load(holder, &map) else {
        return ask(None);
    };
    let dwarf = sections.borrow(|bytes| EndianSlice::new(bytes, endian(&holder.file)));
    let strings = gimli::Section::reader(&dwarf.debug_str).slice();
    let Ok(index) = addr2line::Context::from_dwarf(dwarf) else {
        return ask(None);
    };
    ask(Some(&SourceLines {
        layout,
        map: &map,
        holder,
        strings,
        index,
        split_files: &SplitFiles::of(object),
    }))
}

impl<'a> SourceLines<'a> {
    /// Where a function is defined.
    pub fn position(&self, function: ObjectFunctionId) -> Option<Position> {
        let mut chain = self.chain_at(Site::start_of(function))?;
        let position = chain.frames.pop()?.position;
        Some(Position {
            line: chain.declared_line.unwrap_or(position.line),
            column: 0,
            ..position
        })
    }

    /// The functions that are inlined at a site, innermost first, and last the one that holds them.
    ///
    /// There are none if the debug information does not cover the site.
    pub fn chain(&self, site: Site) -> Vec<SourceFrame> {
        self.chain_at(site).unwrap_or_default().frames
    }

    /// Whether a name is among the strings of the debug information, which is quicker to tell than what it names.
    pub fn mentions(&self, name: &str) -> bool {
        memchr::memmem::find(self.strings, format!("{name}\0").as_bytes()).is_some()
    }

    /// See [`parameters::instances`].
    pub fn instances(&self, names: &[&str]) -> Vec<Instance> {
        let Ok(sections) = sections::load_with_locations(self.holder, self.map) else {
            return Vec::new();
        };
        let dwarf = sections.borrow(|bytes| EndianSlice::new(bytes, endian(&self.holder.file)));
        parameters::instances(&dwarf, names)
    }

    /// Whether the unit of a function is written in C++.
    pub fn is_cpp(&self, function: ObjectFunctionId) -> bool {
        let language = || {
            let address = self.address(Site::start_of(function))?;
            let mut frames = self.complete(self.index.find_frames(address)).ok()?;
            frames.next().ok()??.function?.language?.static_string()
        };
        language().is_some_and(|name| name.contains("C_plus_plus"))
    }

    fn address(&self, site: Site) -> Option<u64> {
        let start = self.layout.functions[site.part].start;
        let section = self.map.section_start(SectionIndex(start.space));
        let start = start.offset.checked_add(section.unwrap_or(0))?;
        start.checked_add(site.offset.into())
    }

    /// Finishes a lookup. Where a split unit is missing, its skeleton still has the lines.
    fn complete<L: LookupContinuation<Buf = DwarfBytes<'a>>>(
        &self,
        mut lookup: LookupResult<L>,
    ) -> L::Output {
        loop {
            match lookup {
                LookupResult::Output(output) => return output,
                LookupResult::Load { load, continuation } => {
                    lookup = continuation.resume(self.split_files.load(&load).ok().map(Arc::new));
                }
            }
        }
    }

    fn chain_at(&self, site: Site) -> Option<Chain> {
        let address = self.address(site)?;
        let mut found = self.complete(self.index.find_frames(address)).ok()?;
        let mut chain = Chain::default();
        let mut outermost = None;
        while let Some(frame) = found.next().ok()? {
            chain.frames.push(SourceFrame::of(&frame)?);
            outermost = frame.dw_die_offset;
        }
        let Some(mut offset) = outermost else {
            return Some(chain);
        };
        let unit = self.complete(self.index.find_dwarf_and_unit(address))?;
        // A discarded function's entry stays at address 0, where it may cover real code.
        let mut ranges = unit.die_ranges(&unit.entry(offset).ok()?).ok()?;
        let first_range = ranges.next().ok()?;
        let may_be_dropped = first_range.is_some_and(|range| range.begin <= LAST_DROPPED_ADDRESS);
        let name = chain.frames.last()?.function.as_str();
        let symbols = &self.layout.functions[site.part].names;
        if may_be_dropped && !symbols.iter().any(|symbol| symbol.contains(name)) {
            return None;
        }
        for _ in 0..MOST_ENTRIES {
            let entry = unit.entry(offset).ok()?;
            if let Some(line) = entry.attr_value(gimli::DW_AT_decl_line)
                && let Some(line) = line.udata_value()
            {
                chain.declared_line = Some(line as u32);
                break;
            }
            let origin = entry.attr_value(gimli::DW_AT_abstract_origin);
            match origin.or(entry.attr_value(gimli::DW_AT_specification)) {
                Some(AttributeValue::UnitRef(next)) => offset = next,
                _ => break,
            }
        }
        Some(chain)
    }
}
