//! The units of `.debug_info`. Damage in one must not hide those after it.

use gimli::{DebugInfoOffset, Dwarf, Section, Unit, UnitHeader};
use rayon::prelude::*;

use crate::binary::split_dwarf::DwarfBytes;

/// The bytes of a unit's length, which padding between units leaves at 0.
const LENGTH_BYTES: usize = 4;

/// The units of one file's debug information, ready to be read.
pub struct Units<'a> {
    pub dwarf: Dwarf<DwarfBytes<'a>>,
    /// In the order of their offsets.
    pub whole: Vec<Unit<DwarfBytes<'a>>>,
    /// The offsets of the units that cannot even be opened.
    pub damaged: Vec<usize>,
}

impl<'a> Units<'a> {
    pub fn of(mut dwarf: Dwarf<DwarfBytes<'a>>) -> Self {
        // Under LTO all units share one table, which would otherwise be parsed and kept for each.
        dwarf.populate_abbreviations_cache(gimli::AbbreviationsCacheStrategy::Duplicates);
        let mut damaged = Vec::new();
        let headers = headers(&dwarf, &mut damaged);
        let opened: Vec<_> = headers
            .into_par_iter()
            .map(|header| dwarf.unit(header).map_err(|_| offset_of(&header)))
            .collect();
        let mut whole = Vec::new();
        for unit in opened {
            match unit {
                Ok(unit) => whole.push(unit),
                Err(offset) => damaged.push(offset),
            }
        }
        damaged.sort_unstable();
        Units {
            dwarf,
            whole,
            damaged,
        }
    }

    /// The index of the unit that an entry lies in.
    pub fn holding(&self, entry: DebugInfoOffset) -> Option<usize> {
        let after = self
            .whole
            .partition_point(|unit| offset_of(&unit.header) <= entry.0);
        after.checked_sub(1)
    }
}

pub fn offset_of(header: &UnitHeader<DwarfBytes>) -> usize {
    header.offset().0
}

/// Follows the units' lengths. Where one leads nowhere, the next unit is searched for byte by byte.
fn headers<'a>(
    dwarf: &Dwarf<DwarfBytes<'a>>,
    damaged: &mut Vec<usize>,
) -> Vec<UnitHeader<DwarfBytes<'a>>> {
    let bytes = dwarf.debug_info.reader().slice();
    let mut headers: Vec<UnitHeader<DwarfBytes>> = Vec::new();
    let mut offset = 0;
    // A search starts within the last unit, since the damage may be in its length.
    let mut search_start = 1;
    while offset < bytes.len() {
        if let Ok(header) = dwarf.unit_header(DebugInfoOffset(offset)) {
            search_start = offset + 1;
            offset += header.length_including_self();
            headers.push(header);
            continue;
        }
        let padding = bytes[offset..]
            .iter()
            .take_while(|&&byte| byte == 0)
            .count();
        if offset + padding == bytes.len() && padding < LENGTH_BYTES * 2 {
            break;
        }
        let next = (search_start..bytes.len()).find(|&start| starts_unit(dwarf, start));
        let next = next.unwrap_or(bytes.len());
        match headers.pop_if(|_| next < offset) {
            Some(overlong) => damaged.push(offset_of(&overlong)),
            None => damaged.push(offset),
        }
        offset = next;
    }
    headers
}

/// Whether a compile unit with a name starts at `offset`, which other bytes hardly ever seem to do.
fn starts_unit(dwarf: &Dwarf<DwarfBytes>, offset: usize) -> bool {
    let Ok(header) = dwarf.unit_header(DebugInfoOffset(offset)) else {
        return false;
    };
    let Ok(unit) = dwarf.unit(header) else {
        return false;
    };
    let is_named = unit.name.is_some() || unit.dwo_id.is_some();
    is_named && unit.line_program.is_some()
}
