//! The debug information that `-gsplit-dwarf` leaves out of a program: a `.dwo` file for each unit, or one `.dwp`.
//!
//! The program keeps a skeleton of each unit, with its line table, the name of its file and an id.

use std::path::{Path, PathBuf};

use addr2line::SplitDwarfLoad;
use gimli::{
    Dwarf, DwarfPackageSections, DwarfSections, EndianSlice, RunTimeEndian, Section, SectionId,
};
use object::{Object as _, ObjectSection};

use super::object_file::{self, Object};
use crate::input::{self, Fault, Limits, Origin};

/// The bytes of a debug section, as gimli reads them.
pub type DwarfBytes<'a> = EndianSlice<'a, RunTimeEndian>;

/// The reason why debug information cannot be used.
pub enum DwarfError {
    Damaged(gimli::Error),
    /// A file or a section is missing, out of date or too large.
    Unavailable(Fault),
}

impl From<gimli::Error> for DwarfError {
    fn from(error: gimli::Error) -> Self {
        DwarfError::Damaged(error)
    }
}

impl From<Fault> for DwarfError {
    fn from(fault: Fault) -> Self {
        DwarfError::Unavailable(fault)
    }
}

/// The split files of one program. Each is read when an address first needs it.
pub struct SplitFiles {
    program: PathBuf,
    limits: Limits,
    endian: RunTimeEndian,
    /// `PROGRAM.dwp`, once it is read. These two lists grow while their items are borrowed.
    package: boxcar::Vec<DwarfPackageSections<Vec<u8>>>,
    units: boxcar::Vec<DwarfSections<Vec<u8>>>,
}

impl SplitFiles {
    pub fn of(program: &Object) -> Self {
        SplitFiles {
            program: program.path.into(),
            limits: program.limits,
            endian: object_file::endian(&program.file),
            package: boxcar::Vec::new(),
            units: boxcar::Vec::new(),
        }
    }

    /// The unit that a skeleton stands for. Without it functions would be missing, so that is an error.
    pub fn load<'a>(
        &'a self,
        wanted: &SplitDwarfLoad<DwarfBytes<'a>>,
    ) -> Result<Dwarf<DwarfBytes<'a>>, DwarfError> {
        if let Some(unit) = self.find_in_package(wanted)? {
            return Ok(unit);
        }
        let name = path_of(wanted.path);
        let mut problem = format!("{} is missing", name.display());
        for path in self.places(&path_of(wanted.comp_dir), &name) {
            if !path.is_file() {
                continue;
            }
            if let Some(unit) = self.find_in_file(&path, wanted)? {
                return Ok(unit);
            }
            problem = format!("{} is of another build", path.display());
        }
        let program = self.program.display();
        let message = format!(
            "{program} was built with -gsplit-dwarf, and {problem}; put its .dwo files or {program}.dwp beside it"
        );
        Err(Fault::file(message).into())
    }

    /// Where a `.dwo` file may be: where it was written, or with a program that has been moved.
    fn places(&self, compile_folder: &Path, name: &Path) -> [PathBuf; 4] {
        let folder = self.program.parent().unwrap_or(Path::new(""));
        [
            compile_folder.join(name),
            folder.join(name),
            folder.join(name.file_name().unwrap_or_default()),
            name.into(),
        ]
    }

    fn find_in_package<'a>(
        &'a self,
        wanted: &SplitDwarfLoad<DwarfBytes<'a>>,
    ) -> Result<Option<Dwarf<DwarfBytes<'a>>>, DwarfError> {
        if self.package.is_empty() {
            let path = self.program.with_added_extension("dwp");
            if !path.is_file() {
                return Ok(None);
            }
            let sections = self.read(&path, |file| {
                DwarfPackageSections::load(|id| section(file, id))
            })?;
            self.package.push(sections);
        }
        let empty = EndianSlice::new(&[], self.endian);
        let package =
            self.package[0].borrow(|bytes| EndianSlice::new(bytes, self.endian), empty)?;
        Ok(package.find_cu(wanted.dwo_id, &wanted.parent)?)
    }

    fn find_in_file<'a>(
        &'a self,
        path: &Path,
        wanted: &SplitDwarfLoad<DwarfBytes<'a>>,
    ) -> Result<Option<Dwarf<DwarfBytes<'a>>>, DwarfError> {
        let sections = self.read(path, |file| DwarfSections::load(|id| section(file, id)))?;
        let index = self.units.push(sections);
        let mut dwarf = self.units[index].borrow(|bytes| EndianSlice::new(bytes, self.endian));
        dwarf.make_dwo(&wanted.parent);
        let mut headers = dwarf.units();
        let mut start = 0;
        while let Some(header) = headers.next()? {
            if dwarf.unit(header)?.dwo_id == Some(wanted.dwo_id) {
                // addr2line takes the first unit, and those of types may come before this one.
                dwarf.debug_info = dwarf.debug_info.reader().range_from(start..).into();
                return Ok(Some(dwarf));
            }
            start += header.length_including_self();
        }
        Ok(None)
    }

    /// Opens an ELF file, and gives it to `take`. A fault names that file.
    fn read<T>(
        &self,
        path: &Path,
        take: impl Fn(&Object) -> Result<T, DwarfError>,
    ) -> Result<T, DwarfError> {
        let open_and_take = || {
            let opened = input::open(&Origin::File(path.into()), self.limits, |_| true)?;
            take(&Object::parse(&opened.whole())?)
        };
        open_and_take().map_err(|error| match error {
            DwarfError::Unavailable(fault) => {
                Fault::file(fault.note.at(&path.to_string_lossy())).into()
            }
            damaged => damaged,
        })
    }
}

/// A section of a split file. One that the file lacks is empty, and GCC writes one `.debug_info.dwo` for each type unit.
fn section(object: &Object, id: SectionId) -> Result<Vec<u8>, DwarfError> {
    let mut bytes = Vec::new();
    for section in object.file.sections() {
        if id.dwo_name().is_some_and(|name| section.name() == Ok(name)) {
            bytes.extend_from_slice(&object.section_data(&section)?);
        }
    }
    Ok(bytes)
}

fn path_of(bytes: Option<DwarfBytes>) -> PathBuf {
    match bytes {
        Some(bytes) => bytes.to_string_lossy().into_owned().into(),
        None => PathBuf::new(),
    }
}
