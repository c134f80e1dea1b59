//! The data-access section of an indexed profile of version 4.
//!
//! It holds a list of strings, then the hashes of the known-cold literals, then the sampled records. The strings that
//! the records refer to come first in the list, and the known-cold symbols follow them.

use std::io::Read;

use flate2::read::ZlibDecoder;

use crate::input::{Cursor, Fault};
use crate::memprof::profile::{AccessedData, DataAccess};
use crate::symbols::{Name, Position};

const STRING_SEPARATOR: char = '\x01';
/// What each string takes from the budget, in rough proportion to the memory that it needs.
const STRING_COST: usize = 64;
/// A string's index or a hash, the flag that says which, an access count, and the number of locations.
const LEAST_RECORD_BYTES: usize = 25;
/// The index of a file's name, and a line.
const LOCATION_BYTES: usize = 12;

/// Reads the sampled records, followed by the known-cold data. `budget` bounds what the strings may unpack to.
pub fn read(mut section: Cursor, budget: usize) -> Result<Vec<DataAccess>, Fault> {
    let referenced = section.u64()? as usize;
    let cold = section.u64()? as usize;
    let strings = DataStrings::read(&mut section, referenced.saturating_add(cold), budget)?;

    let mut known_cold = Vec::new();
    for name in strings.names.iter().skip(referenced) {
        known_cold.push(AccessedData::Symbol(name.clone()));
    }
    for _ in 0..section.count(8, "hashes")? {
        known_cold.push(AccessedData::Literal(section.u64()?));
    }
    let mut records = Vec::new();
    for _ in 0..section.count(LEAST_RECORD_BYTES, "data records")? {
        records.push(read_record(&mut section, &strings)?);
    }
    records.extend(known_cold.into_iter().map(DataAccess::known_cold));
    Ok(records)
}

fn read_record(section: &mut Cursor, strings: &DataStrings) -> Result<DataAccess, Fault> {
    let id = section.u64()?;
    let is_hash = section.integer(1)? != 0;
    let count = section.u64()?;
    let mut locations = Vec::new();
    for _ in 0..section.count(LOCATION_BYTES, "locations")? {
        let mut location = strings.files[strings.check(section.u64()?)?].clone();
        location.line = section.u32()?;
        locations.push(location);
    }
    let data = if is_hash {
        AccessedData::Literal(id)
    } else {
        AccessedData::Symbol(strings.names[strings.check(id)?].clone())
    };
    Ok(DataAccess {
        data,
        count: Some(count),
        locations,
    })
}

/// The section's strings, each both as a symbol and as a file, so that all its uses share one copy.
struct DataStrings<'a> {
    names: Vec<Name>,
    files: Vec<Position>,
    /// Where the strings end, for reporting one that is missing.
    end: Cursor<'a>,
}

impl<'a> DataStrings<'a> {
    fn read(section: &mut Cursor<'a>, count: usize, budget: usize) -> Result<Self, Fault> {
        let length = section.count(1, "bytes")?;
        let mut blob = *section;
        section.take(length.next_multiple_of(8))?;
        let bytes = if length > 0 {
            unpack(&mut blob, budget)?
        } else {
            Vec::new()
        };
        let names: Vec<Name> = String::from_utf8_lossy(&bytes)
            .split(STRING_SEPARATOR)
            .take(count.min(budget / STRING_COST))
            .map(Name::new)
            .collect();
        let files = names
            .iter()
            .map(|name| Position::new(name.symbol(), 0, 0))
            .collect();
        Ok(DataStrings {
            names,
            files,
            end: blob,
        })
    }

    /// An index from the file, if there is such a string.
    fn check(&self, index: u64) -> Result<usize, Fault> {
        let index = index as usize;
        if index >= self.names.len() {
            return Err(self.end.fault("corrupt: a name of data is missing"));
        }
        Ok(index)
    }
}

/// Reads a plain length and a packed length, then the bytes. A packed length of 0 means that they are not compressed.
fn unpack(blob: &mut Cursor, budget: usize) -> Result<Vec<u8>, Fault> {
    let plain_length = blob.uleb128()?;
    let packed_length = blob.uleb128()?;
    if packed_length == 0 {
        return Ok(blob.take(plain_length as usize)?.to_vec());
    }
    let packed = blob.take(packed_length as usize)?;
    let mut bytes = Vec::new();
    ZlibDecoder::new(packed)
        .take(plain_length.min(budget as u64))
        .read_to_end(&mut bytes)
        .map_err(|error| blob.fault(format!("corrupt: the names of data: {error}")))?;
    Ok(bytes)
}
