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

use crate::input::{Fault, Input, Log};
use crate::memprof::profile::{AllocSite, CallSite, Counters, Profile, ProfileFrame, Site};

pub fn probe(input: &Input) -> bool {
    input.has_line("MemprofProfile:", |line| line.trim() == "MemprofProfile:")
}

pub fn read(input: &Input, log: &mut Log) -> Result<Profile, Fault> {
    let mut profile = Profile::new(input.path, "raw listing");
    let (mut function, mut in_call_sites, mut frames) = (None, false, Vec::new());
    let mut site = Site {
        guid: 0,
        offset: 0,
        column: 0,
    };
    for (number, line) in input.lines() {
        let Some((key, value)) = line
            .trim()
            .split_once(':')
            .filter(|_| !input.ends_within(line) || line.contains("Inline"))
        else {
            continue;
        };
        let value = value.trim();
        let integer = || {
            value
                .parse::<u64>()
                .map_err(|_| Fault::line(number, format!("`{value}` is not a number")))
        };
        match (key, function) {
            ("FunctionGUID", _) => function = Some(integer()?),
            (_, None) => {}
            ("AllocSites" | "CallSites", _) => in_call_sites = key == "CallSites",
            ("Callstack", _) => frames.clear(),
            ("Function", _) => site.guid = integer()?,
            ("SymbolName", _) if value != "<None>" => drop(profile.add_name(value)),
            ("LineOffset", _) => site.offset = integer()? as u32,
            ("Column", _) => site.column = integer()? as u32,
            ("Inline", Some(guid)) => {
                let is_inline = integer()? != 0;
                frames.push(profile.add_frame(ProfileFrame { site, is_inline }));
                if in_call_sites && !is_inline {
                    let stack = profile.add_stack(&std::mem::take(&mut frames));
                    profile
                        .records
                        .entry(guid)
                        .or_default()
                        .calls
                        .push(CallSite {
                            stack,
                            callees: Vec::new(),
                        });
                }
            }
            ("MemInfoBlock", Some(guid)) if !frames.is_empty() => {
                let stack = profile.add_stack(&std::mem::take(&mut frames));
                profile
                    .records
                    .entry(guid)
                    .or_default()
                    .allocs
                    .push(AllocSite {
                        stack,
                        counters: Counters::default(),
                    });
            }
            (_, Some(guid)) if Counters::default().set(key, 0) => {
                let value = integer()?;
                profile
                    .records
                    .get_mut(&guid)
                    .and_then(|record| record.allocs.last_mut())
                    .map(|alloc| alloc.counters.set(key, value));
            }
            _ => {}
        }
    }
    let stated = crate::input::scan::after(input.text, "NumAllocFunctions: ")
        .and_then(crate::input::scan::number::<usize>);
    if !frames.is_empty()
        || stated.is_some_and(|(count, _)| {
            count
                > profile
                    .records
                    .values()
                    .filter(|record| !record.allocs.is_empty())
                    .count()
        })
    {
        log.warn(input.end(), "the listing is cut off here");
    }
    log.records += profile.records.len();
    Ok(profile)
}
