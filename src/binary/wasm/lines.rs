//! The files and lines of functions and of places in their code, from the DWARF in a module's custom sections.
//!
//! An address there is an offset in the code section. In an object the relocated values are in place already.

use gimli::{AttributeValue, EndianSlice, LittleEndian, UnitOffset};

use super::module::{WasmFunction, WasmModule};
use crate::binary::source::{MOST_ENTRIES, SourceFrame};
use crate::symbols::Position;

/// The debug information of a module.
pub struct WasmLines<'a> {
    code_start: u64,
    index: addr2line::Context<EndianSlice<'a, LittleEndian>>,
}

/// The functions that are inlined at a place, and the entry of the one that holds them.
struct Chain {
    frames: Vec<SourceFrame>,
    outermost: Option<UnitOffset>,
}

impl<'a> WasmLines<'a> {
    /// `None` if the module has none that can be read.
    pub fn of(module: &WasmModule<'a>) -> Option<Self> {
        let section = |name: &str| {
            let mut sections = module.custom_sections.iter();
            Some(sections.find(|section| section.name() == name)?.data())
        };
        section(".debug_info")?;
        let dwarf = gimli::Dwarf::load(|id| {
            let bytes = section(id.name()).unwrap_or_default();
            gimli::Result::Ok(EndianSlice::new(bytes, LittleEndian))
        });
        Some(WasmLines {
            code_start: module.code_start,
            index: addr2line::Context::from_dwarf(dwarf.ok()?).ok()?,
        })
    }

    /// Where a function is defined.
    pub fn position(&self, function: &WasmFunction) -> Option<Position> {
        let body = function.body.as_ref()?.range();
        // The lines of a function without a prologue start only after its locals.
        self.position_at(body.start - self.code_start)
            .or_else(|| self.position_at(body.end - 1 - self.code_start))
    }

    fn position_at(&self, address: u64) -> Option<Position> {
        let mut chain = self.chain_at(address)?;
        let position = chain.frames.pop()?.position;
        let declared = chain
            .outermost
            .and_then(|entry| self.declared_line(address, entry));
        Some(Position {
            line: declared.unwrap_or(position.line),
            column: 0,
            ..position
        })
    }

    /// The functions that are inlined at an offset in `function`, innermost first, and last the one that holds them.
    pub fn chain(&self, function: &WasmFunction, offset: u32) -> Vec<SourceFrame> {
        let address = function.range.start - self.code_start + u64::from(offset);
        self.chain_at(address)
            .map_or_else(Vec::new, |chain| chain.frames)
    }

    fn chain_at(&self, address: u64) -> Option<Chain> {
        let mut frames = self.index.find_frames(address).skip_all_loads().ok()?;
        let mut chain = Chain {
            frames: Vec::new(),
            outermost: None,
        };
        while let Some(frame) = frames.next().ok()? {
            chain.frames.push(SourceFrame::of(&frame)?);
            chain.outermost = frame.dw_die_offset;
        }
        Some(chain)
    }

    fn declared_line(&self, address: u64, mut offset: UnitOffset) -> Option<u32> {
        let unit = self.index.find_dwarf_and_unit(address).skip_all_loads()?;
        for _ in 0..MOST_ENTRIES {
            let entry = unit.entry(offset).ok()?;
            if let Some(line) = entry.attr_value(gimli::DW_AT_decl_line) {
                return line.udata_value()?.try_into().ok();
            }
            let origin = entry.attr_value(gimli::DW_AT_abstract_origin);
            match origin.or(entry.attr_value(gimli::DW_AT_specification))? {
                AttributeValue::UnitRef(next) => offset = next,
                _ => return None,
            }
        }
        None
    }
}
