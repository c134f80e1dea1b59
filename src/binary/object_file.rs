//! Object files and programs: parsing them, and keeping what a memory profile needs of one in ELF.

use std::borrow::Cow;
use std::path::PathBuf;

use object::{Object as _, ObjectKind, ObjectSection, ObjectSymbol};

use super::container::Container;
use crate::input::{Fault, FileLocation, Input, Limits, Log};

/// What an ELF file starts with.
pub const MAGIC: &[u8] = b"\x7fELF";

pub fn probe(input: &Input) -> bool {
    input.bytes.starts_with(MAGIC)
}

pub fn parse(bytes: &[u8]) -> Result<object::File<'_>, Fault> {
    object::File::parse(bytes).map_err(|error| {
        let container = Container::of_head(bytes).unwrap_or(Container::Elf).name();
        Fault::file(format!(
            "the {container} file is cut off or damaged ({error})"
        ))
    })
}

pub fn endian(file: &object::File) -> gimli::RunTimeEndian {
    if file.is_little_endian() {
        gimli::RunTimeEndian::Little
    } else {
        gimli::RunTimeEndian::Big
    }
}

/// The bytes in one of the file's addresses.
pub fn address_size(file: &object::File) -> u8 {
    if file.is_64() { 8 } else { 4 }
}

/// An object file or a program, parsed once for all the subjects that want it.
pub struct Object<'a> {
    pub path: &'a str,
    pub bytes: &'a [u8],
    pub file: object::File<'a>,
    pub limits: Limits,
    /// See [`Input::debug_files`].
    pub debug_files: &'a [PathBuf],
}

impl<'a> Object<'a> {
    pub fn parse(input: &Input<'a>) -> Result<Self, Fault> {
        Ok(Object {
            path: input.path,
            bytes: input.bytes,
            file: parse(input.bytes)?,
            limits: input.limits,
            debug_files: input.debug_files,
        })
    }

    /// The uncompressed contents of one of its sections, if they are within `--max-size`.
    pub fn section_data(&self, section: &object::Section<'a, '_>) -> Result<Cow<'a, [u8]>, Fault> {
        let name = section.name().unwrap_or_default();
        let damaged = |error| Fault::file(format!("section {name} is damaged ({error})"));
        let data = section.compressed_data().map_err(damaged)?;
        if data.uncompressed_size > self.limits.size {
            return Err(Fault::file(format!(
                "section {name} has {} bytes when decompressed; raise the limit with --max-size",
                data.uncompressed_size
            )));
        }
        data.decompress().map_err(damaged)
    }
}

/// What a memory profile needs of an ELF file: names, and for a program its build id and debug information.
pub struct Image {
    pub path: String,
    pub build_id: Option<Vec<u8>>,
    /// Every string that may be a function's name, each ended by a NUL.
    names: Vec<u8>,
    /// Kept only where a raw profile could refer to the file.
    bytes: Vec<u8>,
    limits: Limits,
}

impl Image {
    pub fn of(object: &Object, log: &mut Log) -> Self {
        let file = &object.file;
        let build_id = file.build_id().ok().flatten().map(<[u8]>::to_vec);
        let is_program = file.kind() != ObjectKind::Relocatable && build_id.is_some();
        Image {
            path: object.path.into(),
            build_id,
            names: possible_names(object, log),
            limits: object.limits,
            bytes: if is_program {
                object.bytes.to_vec()
            } else {
                Vec::new()
            },
        }
    }

    /// Parses a program again.
    pub fn object(&self) -> Result<Object<'_>, Fault> {
        Ok(Object {
            path: &self.path,
            bytes: &self.bytes,
            file: parse(&self.bytes)?,
            limits: self.limits,
            debug_files: &[],
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names
            .split(|&byte| byte == 0)
            .filter_map(|name| std::str::from_utf8(name).ok())
    }
}

fn possible_names(object: &Object, log: &mut Log) -> Vec<u8> {
    let file = &object.file;
    let mut names = Vec::new();
    for symbol in file.symbols().chain(file.dynamic_symbols()) {
        if symbol.kind() == object::SymbolKind::Text {
            names.extend(symbol.name_bytes().unwrap_or_default());
            names.push(0);
        }
    }
    // A function that is always inlined has its name only here.
    for name in [".debug_str", ".debug_str.dwo"] {
        let Some(section) = file.section_by_name(name) else {
            continue;
        };
        match object.section_data(&section) {
            Ok(strings) => names.extend(strings.iter()),
            Err(fault) => log.warn(FileLocation::File, fault.note.message),
        }
    }
    names
}
