//! The dSYM of a Mach-O program, in which `dsymutil` has gathered its symbols and the DWARF of its objects.
//!
//! A dSYM is a folder with one such file, as in `app.dSYM/Contents/Resources/DWARF/app`. It has the UUID of its program.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use object::macho::MH_DSYM;
use object::{Object as _, ObjectKind};

use super::macho;
use crate::binary::object_file::Object;
use crate::input::{self, Fault, InputFile, Limits, Opened, Origin, Slice};

/// Where a bundle has its file.
const WITHIN_BUNDLE: &str = "Contents/Resources/DWARF";

/// How many folders a program may lie below the bundle that its dSYM is named for, as in `A.app/Contents/MacOS/A`.
const DEEPEST_IN_BUNDLE: usize = 3;

/// Those of a build's inputs that may be dSYMs. Only their contents settle that.
pub fn candidates(files: &[InputFile]) -> Vec<PathBuf> {
    let mut candidates = Vec::new();
    for file in files.iter().filter(|file| file.obstacle.is_none()) {
        let Some(path) = file.origin.file() else {
            continue;
        };
        let is_in_bundle = path
            .parent()
            .is_some_and(|folder| folder.ends_with("DWARF"));
        // `dsymutil --flat` writes this.
        let is_flat = path.extension().is_some_and(|end| end == "dwarf");
        if file.named || is_in_bundle || is_flat {
            candidates.push(path.to_owned());
        }
    }
    candidates
}

/// Opens a program's dSYM, from beside it or from among the inputs. It is an error if only another build's is beside it.
pub fn open(program: &Object) -> Result<Option<Opened>, Fault> {
    let file = &program.file;
    let Ok(Some(uuid)) = file.mach_uuid() else {
        return Ok(None);
    };
    if file.kind() == ObjectKind::Relocatable || macho::is_dsym(file) {
        return Ok(None);
    }
    let limits = Limits {
        slice: Slice::of(file),
        ..program.limits
    };
    let mut problem = None;
    for path in places_beside(Path::new(program.path)) {
        let cause = match open_if_of(&path, uuid, limits) {
            Ok(Some(opened)) => return Ok(Some(opened)),
            Ok(None) => "it is of another build; run dsymutil again".into(),
            Err(fault) => fault.note.message,
        };
        let path = path.display();
        problem = Some(format!("its debug file {path} cannot be used: {cause}"));
    }
    for path in program.debug_files.iter().filter(|path| path.is_file()) {
        if let Ok(Some(opened)) = open_if_of(path, uuid, limits) {
            return Ok(Some(opened));
        }
    }
    match problem {
        Some(problem) => Err(Fault::file(problem)),
        None => Ok(None),
    }
}

/// The UUID is among the first of a dSYM's commands, so of any other file only the head is read.
fn open_if_of(path: &Path, uuid: [u8; 16], limits: Limits) -> Result<Option<Opened>, Fault> {
    let fits = |head: &[u8]| {
        macho::file_type(head) == Some(MH_DSYM) && memchr::memmem::find(head, &uuid).is_some()
    };
    let origin = Origin::File(path.into());
    let stream = input::InputStream::open(&origin, limits)?;
    if !fits(stream.head()) {
        return Ok(None);
    }
    let opened = input::read_whole(stream, |_| true)?;
    let own_uuid = Object::parse(&opened.whole())?.file.mach_uuid();
    Ok((own_uuid == Ok(Some(uuid))).then_some(opened))
}

/// The files of the dSYMs that are named for a program, or for the application or framework that holds it.
fn places_beside(program: &Path) -> Vec<PathBuf> {
    let real = program.canonicalize().unwrap_or_default();
    let bundles = real.ancestors().skip(1).take(DEEPEST_IN_BUNDLE);
    let bundles = bundles.filter(|folder| folder.extension().is_some());
    let mut places = Vec::new();
    for owner in [program, &real] {
        places.push(with_suffix(owner, ".dwarf"));
        // cargo's has the name that the program was linked under.
        let folder = with_suffix(owner, ".dSYM").join(WITHIN_BUNDLE);
        let entries = folder.read_dir().into_iter().flatten().flatten();
        places.extend(entries.map(|entry| entry.path()));
    }
    for bundle in bundles {
        let folder = with_suffix(bundle, ".dSYM").join(WITHIN_BUNDLE);
        places.extend(real.file_name().map(|name| folder.join(name)));
    }
    places.retain(|place| place.is_file());
    // A message names the last, which is then the one as the user spelled it.
    places.reverse();
    places
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = OsString::from(path);
    name.push(suffix);
    name.into()
}

/// The dSYM that has the names which `strip` took from a program. It is empty for any other file.
pub struct LostSymbols(Option<Opened>);

impl LostSymbols {
    pub fn of(program: &Object) -> Self {
        if !macho::is_stripped(&program.file) {
            return LostSymbols(None);
        }
        // The reader of inline trees reports what is wrong with a dSYM.
        LostSymbols(open(program).unwrap_or_default())
    }

    pub fn file(&self) -> Option<object::File<'_>> {
        object::File::parse(self.0.as_ref()?.whole().bytes).ok()
    }
}
