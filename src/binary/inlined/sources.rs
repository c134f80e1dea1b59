//! The functions and the files that a unit's entries refer to.
//!
//! An inlined call names no function itself. It refers to an abstract entry, that to a declaration, and under LTO or
//! `dwz` either may lie in another unit or another file.

use std::sync::{Arc, Mutex, PoisonError};

use gimli::{AttributeValue, DwLang, Unit, UnitOffset, UnitRef};
use rustc_hash::{FxHashMap, FxHashSet};

use super::model::{DebugUnit, SourceFileId, SourceFunction, SourceFunctionId};
use super::units::Units;
use crate::binary::split_dwarf::DwarfBytes;
use crate::symbols::{Name, Position, normalise_path};

/// The most references that are followed to find a name. Real chains have three links; a damaged file may loop.
const MOST_REFERENCES: usize = 8;

/// Why a unit cannot be used.
pub struct Damage(pub String);

impl From<gimli::Error> for Damage {
    fn from(error: gimli::Error) -> Self {
        Damage(error.to_string())
    }
}

/// What all units of one file share while they are read.
pub struct SharedSources<'a> {
    pub units: &'a Units<'a>,
    /// The units of the file that `dwz` has moved common entries to.
    pub supplement: Option<&'a Units<'a>>,
    /// Every unit that includes a header has the names of its functions, which are kept once.
    pub names: Mutex<FxHashSet<Name>>,
}

/// A unit to read.
#[derive(Clone, Copy)]
pub struct OpenUnit<'a> {
    pub entries: UnitRef<'a, DwarfBytes<'a>>,
    /// The unit that has its line table: its skeleton if it is split, and else itself.
    pub lines: UnitRef<'a, DwarfBytes<'a>>,
    /// The units that it can refer to. A split unit stands alone.
    pub neighbours: Option<&'a Units<'a>>,
}

/// An entry of some unit.
#[derive(Clone, Copy)]
pub struct EntryPlace<'a> {
    pub unit: OpenUnit<'a>,
    pub offset: UnitOffset,
}

/// A unit's address in memory, which tells it from those of all files.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct UnitKey(usize);

/// What the entries along a chain of references have said of a function so far.
#[derive(Default)]
struct Declaration<'a> {
    linkage_name: Option<DwarfBytes<'a>>,
    name: Option<DwarfBytes<'a>>,
    file: Option<SourceFileId>,
    line: Option<u64>,
}

/// The tables of one unit, while they are filled.
pub struct SourceTables<'a> {
    shared: &'a SharedSources<'a>,
    pub unit: DebugUnit,
    functions: FxHashMap<(UnitKey, UnitOffset), SourceFunctionId>,
    files: FxHashMap<(UnitKey, u64), Option<SourceFileId>>,
    languages: FxHashMap<UnitKey, Option<DwLang>>,
}

impl<'a> OpenUnit<'a> {
    /// A unit that is not split.
    pub fn among(units: &'a Units<'a>, unit: &'a Unit<DwarfBytes<'a>>) -> Self {
        let entries = unit.unit_ref(&units.dwarf);
        OpenUnit {
            entries,
            lines: entries,
            neighbours: Some(units),
        }
    }

    fn key(&self) -> UnitKey {
        UnitKey(std::ptr::from_ref(self.entries.unit).addr())
    }

    /// Its main source file.
    pub fn name(&self) -> Option<Arc<str>> {
        let name = self.entries.name.or(self.lines.name)?.to_string_lossy();
        // rustc appends the codegen unit, as in `src/main.rs/@/app.1f2e-cgu.0`.
        let name = name.split("/@/").next().unwrap_or_default();
        Some(self.path_in(None, name))
    }

    fn path_in(&self, folder: Option<DwarfBytes>, name: &str) -> Arc<str> {
        let mut path = name.to_owned();
        for outer in [folder, self.lines.comp_dir].into_iter().flatten() {
            if !is_absolute(&path) && !outer.is_empty() {
                path = format!("{}/{path}", outer.to_string_lossy());
            }
        }
        normalise_path(&path).into()
    }

    fn file_path(&self, index: u64) -> Option<Arc<str>> {
        let header = self.lines.line_program.as_ref()?.header();
        // Before DWARF 5, file 0 stands for none.
        let file = header
            .file(index)
            .filter(|_| index > 0 || header.version() >= 5)?;
        let name = self.lines.attr_string(file.path_name()).ok()?;
        // Folder 0 is that of the compilation, which is put in front anyway.
        let folder = file
            .directory(header)
            .filter(|_| file.directory_index() > 0);
        let folder = folder.and_then(|folder| self.lines.attr_string(folder).ok());
        Some(self.path_in(folder, &name.to_string_lossy()))
    }
}

fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || path.get(1..2) == Some(":")
}

impl<'a> SourceTables<'a> {
    pub fn new(shared: &'a SharedSources<'a>, unit: OpenUnit<'a>) -> Self {
        SourceTables {
            shared,
            unit: DebugUnit {
                name: unit.name(),
                ..DebugUnit::default()
            },
            functions: FxHashMap::default(),
            files: FxHashMap::default(),
            languages: FxHashMap::default(),
        }
    }

    /// The file with this index in a unit's line table.
    pub fn file(&mut self, unit: OpenUnit<'a>, index: u64) -> Option<SourceFileId> {
        let add = || Some(self.unit.files.push(unit.file_path(index)?));
        *self.files.entry((unit.key(), index)).or_insert_with(add)
    }

    /// The entry that an attribute of one in `unit` refers to.
    pub fn follow(
        &self,
        unit: OpenUnit<'a>,
        reference: AttributeValue<DwarfBytes<'a>>,
    ) -> Result<EntryPlace<'a>, Damage> {
        let (units, offset) = match reference {
            AttributeValue::UnitRef(offset) => return Ok(EntryPlace { unit, offset }),
            AttributeValue::DebugInfoRef(offset) => (unit.neighbours, offset),
            AttributeValue::DebugInfoRefSup(offset) => (self.shared.supplement, offset),
            _ => return Err(Damage("a reference has an unknown form".into())),
        };
        let place = || {
            let units = units?;
            let unit = &units.whole[units.holding(offset)?];
            Some(EntryPlace {
                unit: OpenUnit::among(units, unit),
                offset: offset.to_unit_offset(&unit.header)?,
            })
        };
        place().ok_or_else(|| Damage("it refers to a unit that is missing".into()))
    }

    /// The function that an entry is, or is an instance or the definition of.
    pub fn function(&mut self, start: EntryPlace<'a>) -> Result<SourceFunctionId, Damage> {
        let key = (start.unit.key(), start.offset);
        if let Some(&known) = self.functions.get(&key) {
            return Ok(known);
        }
        let mut declaration = Declaration::default();
        let mut place = start;
        for _ in 0..MOST_REFERENCES {
            match self.read_entry(place, &mut declaration)? {
                Some(next) => place = next,
                None => break,
            }
        }
        let is_plain = declaration.linkage_name.is_none();
        let name = declaration.linkage_name.or(declaration.name);
        let position = declaration.file.map(|file| Position {
            file: self.unit.files[file].clone(),
            line: declaration.line.unwrap_or(0) as u32,
            column: 0,
        });
        let function = SourceFunction {
            name: self.name(&name.map_or("(unnamed)".into(), |name| name.to_string_lossy())),
            is_ambiguous: is_plain && !self.is_c(place.unit) && !self.is_c(start.unit),
            position,
        };
        let id = self.unit.functions.push(function);
        self.functions.insert(key, id);
        Ok(id)
    }

    /// Adds what one entry says to `known`, and returns the entry that it refers to.
    fn read_entry(
        &mut self,
        place: EntryPlace<'a>,
        known: &mut Declaration<'a>,
    ) -> Result<Option<EntryPlace<'a>>, Damage> {
        let unit = place.unit;
        let mut entries = unit.entries.unit.entries_raw(Some(place.offset))?;
        let abbreviation = entries.read_abbreviation()?;
        let Some(abbreviation) = abbreviation.filter(|it| is_function(it.tag())) else {
            return Err(Damage(
                "a call refers to something that is no function".into(),
            ));
        };
        let mut next = None;
        for &specification in abbreviation.attributes() {
            let attribute = entries.read_attribute(specification)?;
            match attribute.name() {
                gimli::DW_AT_linkage_name | gimli::DW_AT_MIPS_linkage_name
                    if known.linkage_name.is_none() =>
                {
                    known.linkage_name = Some(unit.entries.attr_string(attribute.value())?);
                }
                gimli::DW_AT_name if known.name.is_none() => {
                    known.name = Some(unit.entries.attr_string(attribute.value())?);
                }
                gimli::DW_AT_decl_file if known.file.is_none() => {
                    known.file = attribute
                        .udata_value()
                        .and_then(|index| self.file(unit, index));
                }
                gimli::DW_AT_decl_line if known.line.is_none() => {
                    known.line = attribute.udata_value()
                }
                gimli::DW_AT_abstract_origin | gimli::DW_AT_specification => {
                    next = Some(self.follow(unit, attribute.value())?);
                }
                _ => {}
            }
        }
        Ok(next)
    }

    fn name(&self, symbol: &str) -> Name {
        let mut names = self
            .shared
            .names
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = names.get(symbol) {
            return known.clone();
        }
        let name = Name::new(symbol);
        names.insert(name.clone());
        name
    }

    /// Whether a unit is written in C, where a function's plain name is its symbol.
    fn is_c(&mut self, unit: OpenUnit<'a>) -> bool {
        let language = self.languages.entry(unit.key()).or_insert_with(|| {
            let root = unit.entries.entry(unit.entries.header.root_offset()).ok()?;
            match root.attr_value(gimli::DW_AT_language)? {
                AttributeValue::Language(language) => Some(language),
                _ => None,
            }
        });
        matches!(
            *language,
            Some(
                gimli::DW_LANG_C
                    | gimli::DW_LANG_C89
                    | gimli::DW_LANG_C99
                    | gimli::DW_LANG_C11
                    | gimli::DW_LANG_C17
            )
        )
    }
}

fn is_function(tag: gimli::DwTag) -> bool {
    matches!(
        tag,
        gimli::DW_TAG_subprogram | gimli::DW_TAG_inlined_subroutine
    )
}
