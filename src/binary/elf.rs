//! ELF files: parsing them, and keeping what a memory profile needs of one.

use object::{Object as _, ObjectKind, ObjectSection, ObjectSymbol};

use crate::input::{Fault, Input};

pub fn probe(input: &Input) -> bool {
    input.bytes.starts_with(b"\x7fELF")
}

pub fn parse(bytes: &[u8]) -> Result<object::File<'_>, Fault> {
    object::File::parse(bytes)
        .map_err(|error| Fault::file(format!("the ELF file is cut off or damaged ({error})")))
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
}

impl<'a> Object<'a> {
    pub fn parse(input: &Input<'a>) -> Result<Self, Fault> {
        Ok(Object {
            path: input.path,
            bytes: input.bytes,
            file: parse(input.bytes)?,
        })
    }
}

/// What a memory profile needs of an ELF file: names, and for a program its build id and debug information.
pub struct Image {
    pub path: String,
    pub build_id: Option<Vec<u8>>,
    /// Every string that may be a function's name, each ended by a NUL.
    names: Vec<u8>,
    /// Kept only where a raw profile could refer to the file.
    pub bytes: Vec<u8>,
}

impl Image {
    pub fn of(object: &Object) -> Self {
        let file = &object.file;
        let build_id = file.build_id().ok().flatten().map(<[u8]>::to_vec);
        let is_program = file.kind() != ObjectKind::Relocatable && build_id.is_some();
        Image {
            path: object.path.into(),
            build_id,
            names: possible_names(file),
            bytes: if is_program {
                object.bytes.to_vec()
            } else {
                Vec::new()
            },
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names
            .split(|&byte| byte == 0)
            .filter_map(|name| std::str::from_utf8(name).ok())
    }
}

fn possible_names(file: &object::File) -> Vec<u8> {
    let mut names = Vec::new();
    for symbol in file.symbols().chain(file.dynamic_symbols()) {
        if symbol.kind() == object::SymbolKind::Text {
            names.extend(symbol.name_bytes().unwrap_or_default());
            names.push(0);
        }
    }
    // A function that is always inlined has its name only here.
    if let Some(section) = file.section_by_name(".debug_str")
        && let Ok(strings) = section.uncompressed_data()
    {
        names.extend(strings.iter());
    }
    names
}
