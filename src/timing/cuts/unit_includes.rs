//! The includes that one unit's trace shows, between files that are known by their ids.

use std::ops::Range;
use std::time::SystemTime;

use rustc_hash::FxHashMap;

use super::conditions::{KnownMacros, Platform};
use super::database::SearchFlags;
use super::files::{FileId, SourceFiles};
use super::locate::UnitPlace;
use super::traced::UnitTrace;
use crate::timing::spread::TimedUnitId;

/// One unit, as far as its trace and its command show it.
pub struct UnitIncludes {
    pub id: TimedUnitId,
    pub source: FileId,
    pub written: Option<SystemTime>,
    pub flags: SearchFlags,
    pub macros: KnownMacros,
    /// The headers of `-include`.
    pub forced: Vec<FileId>,
    /// The source file, and each header of the trace.
    pub traced: FxHashMap<FileId, TracedFile>,
}

/// A file that a unit is known to have read.
#[derive(Default)]
pub struct TracedFile {
    /// The places, in the order of the trace, of its first reading and of all that this included.
    pub places: Range<usize>,
    /// A header without a guard is read each time that it is included.
    pub readings: u64,
    /// The headers that it was seen to include, each with its own time.
    pub included: Vec<(FileId, u64)>,
}

impl UnitIncludes {
    pub fn new(
        id: TimedUnitId,
        trace: &UnitTrace,
        place: UnitPlace,
        files: &mut SourceFiles,
    ) -> Self {
        let directory = &place.directory;
        let source = match place.source {
            Some(source) => source,
            None => files.missing(&format!("the source of {}", trace.label)),
        };
        let headers = trace.headers.iter();
        let ids: Vec<FileId> = headers
            .map(|header| files.named(directory, &header.path))
            .collect();
        // For each header, the index after the last one that it includes, directly or not.
        let mut ends: Vec<usize> = (1..=ids.len()).collect();
        for (index, header) in trace.headers.iter().enumerate().rev() {
            if let Some(includer) = header.includer {
                ends[includer] = ends[includer].max(ends[index]);
            }
        }

        let mut traced = FxHashMap::default();
        let whole = TracedFile {
            places: 0..ids.len(),
            ..TracedFile::default()
        };
        traced.insert(source, whole);
        for (index, header) in trace.headers.iter().enumerate() {
            let file = traced.entry(ids[index]).or_insert_with(|| TracedFile {
                places: index..ends[index],
                ..TracedFile::default()
            });
            file.readings += header.count;
            let includer = header.includer.map_or(source, |includer| ids[includer]);
            let included = &mut traced.entry(includer).or_default().included;
            included.push((ids[index], header.own_time));
        }

        let mut forced = Vec::new();
        for name in &place.flags.forced {
            let mut folders = std::iter::once(directory)
                .chain(&place.flags.quoted)
                .chain(&place.flags.user);
            forced.extend(folders.find_map(|folder| files.find(folder, name)));
        }
        let mut paths = ids.iter().map(|&id| files[id].path.as_str());
        let extension = files[source].path.rsplit('.').next();
        let macros = KnownMacros {
            platform: paths.find_map(Platform::of_header),
            is_cpp: matches!(extension, Some("cc" | "cpp" | "cxx" | "mm")),
            defined: place.defined_macros,
        };
        UnitIncludes {
            id,
            macros,
            source,
            written: trace.written,
            flags: place.flags,
            forced,
            traced,
        }
    }

    /// The headers that the trace shows directly within a file.
    pub fn included_by(&self, file: FileId) -> &[(FileId, u64)] {
        self.traced
            .get(&file)
            .map_or(&[], |traced| &traced.included)
    }

    /// Whether the header was first read only after the includer had ended, and so was not included by it.
    pub fn is_read_after(&self, header: FileId, includer: FileId) -> bool {
        match (self.traced.get(&header), self.traced.get(&includer)) {
            (Some(header), Some(includer)) => header.places.start >= includer.places.end,
            _ => false,
        }
    }
}
