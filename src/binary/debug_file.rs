//! The files that hold a program's debug information in its place, found where GDB looks for them.
//!
//! `objcopy --only-keep-debug` makes a separate debug file, which is known by the program's build id or by the name and
//! checksum in its `.gnu_debuglink`. `dwz` moves what several such files share to a supplement.

use std::path::{Path, PathBuf};

use gimli::{EndianSlice, Reader};
use object::{Object as _, ObjectSection};

use super::container::{Container, dsym};
use super::inlined::sections::has_debug_info;
use super::object_file::{self, Object};
use crate::input::{self, Fault, Opened, Origin};

/// Where distributions install debug files.
const SYSTEM_FOLDER: &str = "/usr/lib/debug";

/// The name of the debug file that the program's debug link gives.
pub fn linked_name(program: &Object) -> Option<String> {
    let (name, _checksum) = program.file.gnu_debuglink().ok()??;
    Some(String::from_utf8_lossy(name).into_owned())
}

/// Opens the program's separate debug file. If only files of no use are found, `problems` says why.
pub fn separate(program: &Object, problems: &mut Vec<String>) -> Option<Opened> {
    if Container::of(&program.file) == Container::MachO {
        return dsym::open(program).unwrap_or_else(|fault| {
            problems.push(fault.note.message);
            None
        });
    }
    let folder = folder_of(program);
    let build_id = program.file.build_id().ok().flatten();
    let mut places = places_by_build_id(&folder, build_id);
    if let Some(name) = linked_name(program) {
        let absolute = folder.canonicalize().unwrap_or_default();
        let mirror = Path::new(SYSTEM_FOLDER).join(absolute.strip_prefix("/").unwrap_or(&absolute));
        places.extend([&folder, &folder.join(".debug"), &mirror].map(|place| place.join(&name)));
    }
    let link = program.file.gnu_debuglink().ok().flatten();
    let checksum = link.map(|(_, checksum)| checksum);
    let fits = |file: &Object| match build_id {
        Some(_) => file.file.build_id().ok().flatten() == build_id,
        None => Some(crc32(file.bytes)) == checksum,
    };
    open_first(program, &places, fits).unwrap_or_else(|fault| {
        problems.push(fault.note.message);
        None
    })
}

/// Calls `read` with the file that holds the debug information of `object`: itself, or its separate debug file.
pub fn with_holder<T>(object: &Object, read: impl FnOnce(&Object) -> T) -> T {
    let mut opened = None;
    if !has_debug_info(object) {
        // The reader of inline trees reports what is wrong with debug information.
        opened = separate(object, &mut Vec::new());
    }
    let separate = opened
        .as_ref()
        .and_then(|file| Object::parse(&file.whole()).ok());
    read(separate.as_ref().unwrap_or(object))
}

/// What a file says of a supplement: of the one that it refers to, or of itself.
struct SupplementLink<'a> {
    name: &'a [u8],
    /// The supplement's build id or checksum.
    id: &'a [u8],
}

/// Opens the supplement that the file's debug information refers to, if it refers to one.
pub fn supplement(object: &Object) -> Result<Option<Opened>, Fault> {
    let link = match object.file.gnu_debugaltlink() {
        Ok(Some((name, id))) => Some(SupplementLink { name, id }),
        _ => standard_link(object),
    };
    let Some(SupplementLink { name, id }) = link else {
        return Ok(None);
    };
    let name = String::from_utf8_lossy(name);
    let folder = folder_of(object);
    let mut places = vec![folder.join(&*name)];
    places.extend(places_by_build_id(&folder, Some(id)));
    let fits = |file: &Object| {
        file.file.build_id().ok().flatten() == Some(id)
            || standard_link(file).is_some_and(|own| own.id == id)
    };
    match open_first(object, &places, fits)? {
        Some(opened) => Ok(Some(opened)),
        None => Err(Fault::file(format!(
            "a part of its debug information is in {name}, which is missing"
        ))),
    }
}

/// Reads `.debug_sup`, which DWARF 5 has in place of GNU's `.gnu_debugaltlink`.
fn standard_link<'a>(object: &Object<'a>) -> Option<SupplementLink<'a>> {
    let section = object.file.section_by_name(".debug_sup")?;
    let mut bytes = EndianSlice::new(section.data().ok()?, object_file::endian(&object.file));
    let _version = bytes.read_u16().ok()?;
    let _is_supplement = bytes.read_u8().ok()?;
    let name = bytes.read_null_terminated_slice().ok()?;
    let length = bytes.read_uleb128().ok()?;
    let id = bytes.split(usize::try_from(length).ok()?).ok()?;
    Some(SupplementLink {
        name: name.slice(),
        id: id.slice(),
    })
}

fn folder_of(object: &Object) -> PathBuf {
    let mut path = PathBuf::from(object.path);
    // The debug file lies beside the program itself, not beside a link to it.
    if path.is_symlink() {
        path = path.canonicalize().unwrap_or(path);
    }
    match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder.into(),
        _ => ".".into(),
    }
}

/// `.build-id/ab/cdef.debug`, beside the program and in the system's folder.
fn places_by_build_id(folder: &Path, build_id: Option<&[u8]>) -> Vec<PathBuf> {
    let Some([first, rest @ ..]) = build_id else {
        return Vec::new();
    };
    let rest: String = rest.iter().map(|byte| format!("{byte:02x}")).collect();
    let name = format!(".build-id/{first:02x}/{rest}.debug");
    vec![folder.join(&name), Path::new(SYSTEM_FOLDER).join(&name)]
}

/// The first of `places` that fits. It is an error if there are files, and none does.
fn open_first(
    owner: &Object,
    places: &[PathBuf],
    fits: impl Fn(&Object) -> bool,
) -> Result<Option<Opened>, Fault> {
    let own_path = Path::new(owner.path).canonicalize().ok();
    let mut problem = None;
    for path in places {
        // A debug link may give the program's own name, for a file in another folder.
        if !path.is_file() || path.canonicalize().ok() == own_path {
            continue;
        }
        let open = || {
            let opened = input::open(&Origin::File(path.clone()), owner.limits, |head| {
                Container::of_head(head).is_some()
            })?;
            if !fits(&Object::parse(&opened.whole())?) {
                return Err(Fault::file("it is of another build"));
            }
            Ok(opened)
        };
        match open() {
            Ok(opened) => return Ok(Some(opened)),
            Err(fault) => {
                let cause = fault.note.message;
                problem = Some(format!(
                    "its debug file {} cannot be used: {cause}",
                    path.display()
                ));
            }
        }
    }
    match problem {
        Some(problem) => Err(Fault::file(problem)),
        None => Ok(None),
    }
}

fn crc32(bytes: &[u8]) -> u32 {
    let mut checksum = flate2::Crc::new();
    checksum.update(bytes);
    checksum.sum()
}
