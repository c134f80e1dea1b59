//! Universal files, in which `lipo` has put a Mach-O file or an archive for each of several architectures.
//!
//! The slices are different code under the same names. So only one is read, as if it were the whole file.

use std::io::{self, Read};
use std::ops::Range;

use object::read::macho::{FatArch, MachOFatFile};
use object::{Architecture, Object, SubArchitecture, macho};

/// Java's class files start alike, and have a version of 45 or more in place of the number of slices.
const MOST_SLICES: usize = 16;

/// An architecture whose slice can be read, by Apple's name for it. The first that a file has is read unasked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Slice {
    Arm64,
    Arm64e,
    #[value(name = "x86_64")]
    X86_64,
}

/// The slice of a universal file that is to be read.
pub struct Chosen {
    pub bytes: Range<u64>,
    /// A warning for the user, if there was a choice and it was not theirs.
    pub warning: Option<String>,
}

impl Slice {
    /// The slice that a Mach-O file would be.
    pub fn of(file: &object::File) -> Option<Self> {
        match (file.architecture(), file.sub_architecture()) {
            (Architecture::Aarch64, Some(SubArchitecture::Arm64E)) => Some(Slice::Arm64e),
            (Architecture::Aarch64, _) => Some(Slice::Arm64),
            (Architecture::X86_64, _) => Some(Slice::X86_64),
            _ => None,
        }
    }

    fn of_entry(entry: &impl FatArch) -> Option<Self> {
        match entry.cputype() {
            macho::CPU_TYPE_ARM64 if entry.cpusubtype().id() == macho::CPU_SUBTYPE_ARM64E => {
                Some(Slice::Arm64e)
            }
            macho::CPU_TYPE_ARM64 => Some(Slice::Arm64),
            macho::CPU_TYPE_X86_64 => Some(Slice::X86_64),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Slice::Arm64 => "arm64",
            Slice::Arm64e => "arm64e",
            Slice::X86_64 => "x86_64",
        }
    }
}

/// The slice to read of a file that starts with `head`. `None` if it is not universal, or has no such slice.
pub fn choose(head: &[u8], wanted: Option<Slice>) -> Option<Chosen> {
    let mut slices =
        slices::<macho::FatArch32>(head).or_else(|| slices::<macho::FatArch64>(head))?;
    slices.retain(|(slice, _)| wanted.is_none_or(|wanted| wanted == *slice));
    slices.sort_by_key(|(slice, _)| *slice);
    slices.dedup_by_key(|(slice, _)| *slice);
    let ((first, bytes), others) = slices.split_first()?;
    let warning = others.last().map(|(other, _)| {
        format!(
            "it is universal, and only its {} code is read; choose with --arch {0} or --arch {}",
            first.name(),
            other.name()
        )
    });
    Some(Chosen {
        bytes: bytes.clone(),
        warning,
    })
}

fn slices<Entry: FatArch>(head: &[u8]) -> Option<Vec<(Slice, Range<u64>)>> {
    let entries = MachOFatFile::<Entry>::parse(head).ok()?.arches();
    if entries.len() > MOST_SLICES {
        return None;
    }
    let slice = |entry: &Entry| {
        let (offset, size) = entry.file_range();
        Some((Slice::of_entry(entry)?, offset..offset.checked_add(size)?))
    };
    Some(entries.iter().filter_map(slice).collect())
}

/// Narrows the reader of a whole file to some of its bytes. The file may be a pipe, so those before them are read too.
pub fn narrow<R: Read>(mut whole: R, bytes: &Range<u64>) -> io::Result<io::Take<R>> {
    let skipped = io::copy(&mut whole.by_ref().take(bytes.start), &mut io::sink())?;
    if skipped < bytes.start {
        return Err(io::Error::other("the universal file is cut off"));
    }
    Ok(whole.take(bytes.end - bytes.start))
}
