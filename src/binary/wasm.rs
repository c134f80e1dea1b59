//! The names of a WebAssembly module's functions.

use rustc_hash::FxHashMap;

use crate::input::{Cursor, Fault, Input, Log};

/// By WAMR's number, which counts defined functions only.
pub type Names = FxHashMap<u64, String>;

pub fn probe(input: &Input) -> bool {
    input.bytes.starts_with(b"\0asm")
}

fn string<'a>(cursor: &mut Cursor<'a>) -> Result<&'a [u8], Fault> {
    let length = cursor.uleb128()?;
    cursor.take(length as usize)
}

/// Returns the id of a section, and a cursor at its contents.
fn section<'a>(cursor: &mut Cursor<'a>) -> Result<(u64, Cursor<'a>), Fault> {
    let (id, length) = (cursor.integer(1)?, cursor.uleb128()?);
    let contents = *cursor;
    cursor.take(length as usize).map(|_| (id, contents))
}

pub fn read(input: &Input, log: &mut Log) -> Result<Names, Fault> {
    let (mut cursor, mut imported, mut names) = (
        Cursor::new(input.bytes).at(8, "the first section")?,
        0,
        Vec::new(),
    );
    while cursor.remaining() > 0 {
        let (id, mut contents) = section(&mut cursor)?;
        if id == 2 {
            imported = imported_functions(contents)?;
        }
        let is_names = id == 0 && string(&mut contents)? == b"name";
        while is_names && contents.offset < cursor.offset {
            let (id, mut list) = section(&mut contents)?;
            for _ in 0..if id == 1 { list.uleb128()? } else { 0 } {
                names.push((
                    list.uleb128()?,
                    String::from_utf8_lossy(string(&mut list)?).into_owned(),
                ));
            }
        }
    }
    log.records += names.len();
    Ok(names
        .into_iter()
        .filter_map(|(index, name)| Some((index.checked_sub(imported)?, name)))
        .collect())
}

fn imported_functions(mut cursor: Cursor) -> Result<u64, Fault> {
    let value_type = |cursor: &mut Cursor| {
        if matches!(cursor.integer(1)?, 0x63 | 0x64) {
            cursor.uleb128()
        } else {
            Ok(0)
        }
    };
    let limits =
        |cursor: &mut Cursor| (0..=cursor.integer(1)? & 1).try_fold(0, |_, _| cursor.uleb128());
    let mut functions = 0;
    for _ in 0..cursor.uleb128()? {
        string(&mut cursor).and_then(|_| string(&mut cursor))?;
        match cursor.integer(1)? {
            0 => cursor.uleb128().inspect(|_| functions += 1),
            1 => value_type(&mut cursor).and_then(|_| limits(&mut cursor)),
            2 => limits(&mut cursor),
            3 => value_type(&mut cursor).and_then(|_| cursor.integer(1)),
            4 => cursor.integer(1).and_then(|_| cursor.uleb128()),
            kind => Err(cursor.fault(format!("an import of unknown kind {kind}"))),
        }?;
    }
    Ok(functions)
}
