//! The names of a WebAssembly module's functions, from its `name` section.

use rustc_hash::FxHashMap;

use crate::input::{Cursor, Fault, Input, Log};

/// The magic number and the version.
const HEADER_BYTES: u64 = 8;

const CUSTOM_SECTION: u64 = 0;
const IMPORT_SECTION: u64 = 2;
const FUNCTION_NAMES_SUBSECTION: u64 = 1;

const FUNCTION_IMPORT: u64 = 0;
const TABLE_IMPORT: u64 = 1;
const MEMORY_IMPORT: u64 = 2;
const GLOBAL_IMPORT: u64 = 3;
const TAG_IMPORT: u64 = 4;

/// The two value types that a heap type follows.
const NULLABLE_REFERENCE: u64 = 0x63;
const REFERENCE: u64 = 0x64;

/// The flag of a table's or a memory's limits that says a maximum follows the minimum.
const HAS_MAXIMUM: u64 = 1;

/// The names of functions by WAMR's number, which counts defined functions only.
pub type WasmNames = FxHashMap<u64, String>;

/// A section of a module, or a subsection of its names.
struct WasmSection<'a> {
    id: u64,
    contents: Cursor<'a>,
}

pub fn probe(input: &Input) -> bool {
    input.bytes.starts_with(b"\0asm")
}

pub fn read(input: &Input, log: &mut Log) -> Result<WasmNames, Fault> {
    let mut cursor = Cursor::new(input.bytes).at(HEADER_BYTES, "the first section")?;
    let mut imported = 0;
    let mut names = Vec::new();
    while cursor.remaining() > 0 {
        let WasmSection { id, mut contents } = section(&mut cursor)?;
        if id == IMPORT_SECTION {
            imported = count_imported_functions(contents)?;
        } else if id == CUSTOM_SECTION && string(&mut contents)? == b"name" {
            while contents.offset < cursor.offset {
                let subsection = section(&mut contents)?;
                if subsection.id == FUNCTION_NAMES_SUBSECTION {
                    names.extend(function_names(subsection.contents)?);
                }
            }
        }
    }
    log.records += names.len();
    let defined = names
        .into_iter()
        .filter_map(|(index, name)| Some((index.checked_sub(imported)?, name)));
    Ok(defined.collect())
}

fn section<'a>(cursor: &mut Cursor<'a>) -> Result<WasmSection<'a>, Fault> {
    let id = cursor.integer(1)?;
    let length = cursor.uleb128()?;
    let contents = *cursor;
    cursor.take(length as usize)?;
    Ok(WasmSection { id, contents })
}

fn string<'a>(cursor: &mut Cursor<'a>) -> Result<&'a [u8], Fault> {
    let length = cursor.uleb128()?;
    cursor.take(length as usize)
}

/// Each function's index, which counts imports too, with its name.
fn function_names(mut cursor: Cursor) -> Result<Vec<(u64, String)>, Fault> {
    let mut names = Vec::new();
    for _ in 0..cursor.uleb128()? {
        let index = cursor.uleb128()?;
        let name = String::from_utf8_lossy(string(&mut cursor)?);
        names.push((index, name.into_owned()));
    }
    Ok(names)
}

fn count_imported_functions(mut cursor: Cursor) -> Result<u64, Fault> {
    let mut functions = 0;
    for _ in 0..cursor.uleb128()? {
        let _module = string(&mut cursor)?;
        let _name = string(&mut cursor)?;
        match cursor.integer(1)? {
            FUNCTION_IMPORT => {
                let _type_index = cursor.uleb128()?;
                functions += 1;
            }
            TABLE_IMPORT => {
                skip_value_type(&mut cursor)?;
                skip_limits(&mut cursor)?;
            }
            MEMORY_IMPORT => skip_limits(&mut cursor)?,
            GLOBAL_IMPORT => {
                skip_value_type(&mut cursor)?;
                let _mutability = cursor.integer(1)?;
            }
            TAG_IMPORT => {
                let _attribute = cursor.integer(1)?;
                let _type_index = cursor.uleb128()?;
            }
            kind => return Err(cursor.fault(format!("an import of unknown kind {kind}"))),
        }
    }
    Ok(functions)
}

fn skip_value_type(cursor: &mut Cursor) -> Result<(), Fault> {
    if matches!(cursor.integer(1)?, NULLABLE_REFERENCE | REFERENCE) {
        let _heap_type = cursor.uleb128()?;
    }
    Ok(())
}

fn skip_limits(cursor: &mut Cursor) -> Result<(), Fault> {
    let flags = cursor.integer(1)?;
    let _minimum = cursor.uleb128()?;
    if flags & HAS_MAXIMUM != 0 {
        let _maximum = cursor.uleb128()?;
    }
    Ok(())
}
