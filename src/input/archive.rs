//! Archives, such as `lib.a` or `libcrate.rlib`, whose members become inputs with names like `lib.a(member.o)`.
//!
//! Only the members' headers are read here. Each member is then opened as any file is, so one that nobody wants
//! costs no more than its head.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use object::archive::{MAGIC, THIN_MAGIC};
use object::read::archive::{ArchiveFile, ArchiveMember};
use object::{ReadCache, ReadRef};
use rustc_hash::FxHashMap;

use super::log::{Fault, FileLocation};
use super::origin::Origin;
use super::stream::InputStream;

/// Only namesakes share a long name, and each of those has a header of its own.
const MOST_NAME_BYTES_FOR_EACH: u64 = 16;

/// Where the bytes of members are read from.
#[derive(Clone)]
enum Storage {
    File(PathBuf),
    /// An archive that was compressed or in a universal file, or came through a pipe.
    Memory(Arc<Vec<u8>>),
}

/// One file in an archive.
pub struct Member {
    /// As `lib.a(member.o)`. A second member of that name is `lib.a(member.o#2)`.
    pub label: String,
    /// The name of the file that was put in, without its folder.
    pub file_name: String,
    /// The archive's file if it has one, or for a thin archive the file that it refers to.
    pub holder: Option<PathBuf>,
    storage: Storage,
    offset: u64,
    pub size: u64,
}

/// An archive whose members have not been listed yet.
pub struct Archive {
    origin: Origin,
    storage: Storage,
}

/// The members of an archive, as far as it is whole.
pub struct Listing {
    pub members: Vec<Arc<Member>>,
    /// What keeps the rest from being listed.
    pub fault: Option<Fault>,
}

pub fn is_archive(head: &[u8]) -> bool {
    head.starts_with(&MAGIC) || head.starts_with(&THIN_MAGIC)
}

impl Archive {
    /// `stream` is that of `origin`, and starts as an archive does.
    pub(super) fn new(origin: &Origin, stream: InputStream) -> Result<Self, Fault> {
        let storage = match origin.file() {
            Some(path) if path.is_file() && stream.is_plain() => Storage::File(path.into()),
            _ => Storage::Memory(Arc::new(stream.read_all()?.bytes)),
        };
        let origin = origin.clone();
        Ok(Archive { origin, storage })
    }

    pub fn list(&self) -> Listing {
        let mut listing = Listing {
            members: Vec::new(),
            fault: None,
        };
        let listed = match &self.storage {
            Storage::Memory(bytes) => self.add_members(&bytes[..], &mut listing.members),
            Storage::File(path) => match File::open(path) {
                Ok(file) => self.add_members(&ReadCache::new(file), &mut listing.members),
                Err(error) => Err(Fault::file(format!("cannot be read: {error}"))),
            },
        };
        listing.fault = listed.err();
        listing
    }

    fn add_members<'a>(
        &self,
        data: impl ReadRef<'a>,
        members: &mut Vec<Arc<Member>>,
    ) -> Result<(), Fault> {
        let length = data.len().unwrap_or(0);
        let damaged = |offset: u64, problem: &dyn std::fmt::Display| {
            let message = format!("the archive is cut off or damaged ({problem})");
            Fault::new(FileLocation::Offset(offset as usize), message).cut_off()
        };
        let mut end = MAGIC.len() as u64;
        let archive = ArchiveFile::parse(data).map_err(|error| damaged(end, &error))?;
        let mut namesakes = FxHashMap::<&[u8], usize>::default();
        let mut name_bytes = 0;
        for stored in archive.members() {
            let stored = stored.map_err(|error| damaged(end, &error))?;
            // Any number of members can refer to one long name.
            name_bytes += stored.name().len() as u64;
            if name_bytes > length * MOST_NAME_BYTES_FOR_EACH {
                return Err(damaged(end, &"its names are far longer than itself"));
            }
            if !stored.is_thin() {
                let (offset, size) = stored.file_range();
                end = offset.saturating_add(size);
                if end > length {
                    return Err(damaged(
                        offset,
                        &"it ends within the member that starts here",
                    ));
                }
            }
            let count = namesakes.entry(stored.name()).or_default();
            *count += 1;
            members.push(Arc::new(self.member(&stored, *count)));
        }
        Ok(())
    }

    /// `count` is 1 for the first member of its name.
    fn member(&self, stored: &ArchiveMember, count: usize) -> Member {
        let name = String::from_utf8_lossy(stored.name());
        let path = Path::new(&*name);
        let archive = self.origin.label();
        let (offset, size) = stored.file_range();
        let mut member = Member {
            label: match count {
                1 => format!("{archive}({name})"),
                _ => format!("{archive}({name}#{count})"),
            },
            file_name: name.rsplit(['/', '\\']).next().unwrap_or_default().into(),
            holder: self.origin.file().map(Into::into),
            storage: self.storage.clone(),
            offset,
            size,
        };
        if stored.is_thin() {
            let archive = self.origin.real_path().unwrap_or_default();
            let file = archive.parent().unwrap_or(&archive).join(path);
            // The file may have been compiled again, and a linker takes it as it is now.
            member.size = file.metadata().map_or(0, |metadata| metadata.len());
            member.offset = 0;
            member.holder = Some(file.clone());
            member.storage = Storage::File(file);
        }
        member
    }
}

impl Member {
    pub(super) fn reader(&self) -> io::Result<Box<dyn Read + '_>> {
        match &self.storage {
            Storage::Memory(bytes) => Ok(Box::new(bytes[self.offset as usize..].take(self.size))),
            // Opening a named pipe would wait for a writer that may never come.
            Storage::File(path) if !path.metadata()?.is_file() => {
                Err(io::Error::other("not a regular file"))
            }
            Storage::File(path) => {
                let mut file = File::open(path)?;
                file.seek(SeekFrom::Start(self.offset))?;
                Ok(Box::new(file.take(self.size)))
            }
        }
    }
}
