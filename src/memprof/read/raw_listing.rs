//! What `llvm-profdata show --memory RAW --profiled-binary EXE` prints. LLVM cannot read it back, but it is its only
//! output with function names.
//!
//! ```text
//! MemprofProfile:
//!   Records:
//!   -
//!     FunctionGUID: 9923410462870642311
//!     AllocSites:
//!     -
//!       Callstack:
//!       -
//!         Function: 9923410462870642311
//!         SymbolName: _Z9raw_blockj
//!         LineOffset: 0
//!         Column: 45
//!         Inline: 1
//!       MemInfoBlock:
//!         AllocCount: 1
//! ```
//!
//! Each frame of a call site is listed as if it stood alone; the inline flags tell where a chain ends.

use crate::input::{Fault, Input, Log, scan};
use crate::memprof::counters::{Counters, is_counter};
use crate::memprof::profile::{
    AllocSite, CallSiteEntry, FrameId, Profile, ProfileFrame, Site, StackId,
};

pub fn probe(input: &Input) -> bool {
    input.has_line("MemprofProfile:", |line| line.trim() == "MemprofProfile:")
}

pub fn read(input: &Input, log: &mut Log) -> Result<Profile, Fault> {
    let mut reader = ListingReader {
        profile: Profile::new(input.path, "raw listing"),
        function: None,
        is_in_call_sites: false,
        frames: Vec::new(),
        site: Site {
            guid: 0,
            offset: 0,
            column: 0,
        },
    };
    for (number, line) in input.lines() {
        // A line that the file ends within may lack digits, unless it is a flag.
        if input.ends_within(line) && !line.contains("Inline") {
            continue;
        }
        if let Some((key, value)) = line.trim().split_once(':') {
            reader.read_field(key, value.trim(), number)?;
        }
    }
    let profile = reader.profile;
    if !reader.frames.is_empty() || lacks_stated_functions(input, &profile) {
        log.warn(input.end(), "the listing is cut off here");
    }
    log.records += profile.records.len();
    Ok(profile)
}

/// Whether fewer functions with allocations were read than the listing's summary says it has.
fn lacks_stated_functions(input: &Input, profile: &Profile) -> bool {
    let Some((stated, _)) =
        scan::after(input.text, "NumAllocFunctions: ").and_then(scan::number::<usize>)
    else {
        return false;
    };
    let records = profile.records.values();
    stated > records.filter(|record| !record.allocs.is_empty()).count()
}

/// The profile so far, and where in a record the listing is.
struct ListingReader {
    profile: Profile,
    /// The GUID of the record that is being read.
    function: Option<u64>,
    is_in_call_sites: bool,
    /// The stack that is being read.
    frames: Vec<FrameId>,
    /// The frame that is being read, which its `Inline` field ends.
    site: Site,
}

impl ListingReader {
    fn read_field(&mut self, key: &str, value: &str, line: usize) -> Result<(), Fault> {
        let integer = || {
            value
                .parse::<u64>()
                .map_err(|_| Fault::line(line, format!("`{value}` is not a number")))
        };
        if key == "FunctionGUID" {
            self.function = Some(integer()?);
            return Ok(());
        }
        let Some(function) = self.function else {
            return Ok(());
        };
        match key {
            "AllocSites" => self.is_in_call_sites = false,
            "CallSites" => self.is_in_call_sites = true,
            "Callstack" => self.frames.clear(),
            "Function" => self.site.guid = integer()?,
            "SymbolName" if value != "<None>" => {
                self.profile.add_name(value);
            }
            "LineOffset" => self.site.offset = integer()? as u32,
            "Column" => self.site.column = integer()? as u32,
            "Inline" => self.end_frame(function, integer()? != 0),
            "MemInfoBlock" if !self.frames.is_empty() => {
                let alloc = AllocSite {
                    stack: self.end_stack(),
                    counters: Counters::default(),
                };
                self.profile.record_mut(function).allocs.push(alloc);
            }
            counter if is_counter(counter) => self.set_counter(function, counter, integer()?),
            _ => {}
        }
        Ok(())
    }

    fn end_frame(&mut self, function: u64, is_inline: bool) {
        let frame = ProfileFrame {
            site: self.site,
            is_inline,
        };
        self.frames.push(self.profile.add_frame(frame));
        if self.is_in_call_sites && !is_inline {
            let entry = CallSiteEntry {
                stack: self.end_stack(),
                callees: Vec::new(),
            };
            self.profile.record_mut(function).calls.push(entry);
        }
    }

    fn end_stack(&mut self) -> StackId {
        let stack = self.profile.add_stack(&self.frames);
        self.frames.clear();
        stack
    }

    fn set_counter(&mut self, function: u64, name: &str, value: u64) {
        if let Some(record) = self.profile.records.get_mut(&function)
            && let Some(alloc) = record.allocs.last_mut()
        {
            alloc.counters.set(name, value);
        }
    }
}
