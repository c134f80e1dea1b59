//! The functions that a call through a pointer may reach. They are offers to the user, and no bound rests on them.

use rustc_hash::FxHashSet;

use super::inlined::{IndirectCallId, InlinedCalls};
use super::lookup::NameIndex;
use super::model::CallSite;
use super::pointers::{Pointers, Taken};
use super::program::{FunctionId, Gap};
use super::subject::Frames;
use crate::binary::code::flow::{Holder, PointerCall};

/// How well a function fits a call, the best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// Its address gets to where the call reads its pointer.
    Stored,
    /// It has the pointer's type, and its address or the pointer cannot be followed all the way.
    SameType,
    /// One of them cannot be followed all the way, and one has no known type.
    Untyped,
    /// It has the pointer's type, but is only seen to be stored elsewhere.
    StoredElsewhere,
    None,
}

impl Fit {
    pub fn is_offered(self) -> bool {
        self <= Fit::Untyped
    }

    /// Its name in reports.
    pub fn code(self) -> &'static str {
        match self {
            Fit::Stored => "stored",
            Fit::SameType => "same-type",
            Fit::Untyped => "untyped",
            Fit::StoredElsewhere => "stored-elsewhere",
            Fit::None => "none",
        }
    }

    /// `call` is `None` if nothing is known of it.
    fn of(taken: &Taken, call: Option<&PointerCall>) -> Self {
        let holders = call.map_or(&[][..], |call| &call.holders);
        if holders.iter().any(|holder| taken.holders.contains(holder)) {
            return Fit::Stored;
        }
        let is_open = call.is_none_or(|call| call.is_open) || holders.is_empty();
        let is_virtual = !is_open && are_vtables(holders);
        let is_plain = call.is_some_and(|call| call.signature.is_some());
        let is_only_virtual = !taken.is_lost && are_vtables(&taken.holders);
        if is_virtual || (is_plain && is_only_virtual) || taken.is_only_for_system {
            return Fit::None;
        }
        let may_meet = is_open || taken.is_lost;
        match (
            &taken.signature,
            call.and_then(|call| call.signature.as_ref()),
        ) {
            (Some(own), Some(wanted)) if !own.fits(wanted) => Fit::None,
            (Some(_), Some(_)) if may_meet => Fit::SameType,
            (Some(own), Some(wanted)) if own == wanted => Fit::StoredElsewhere,
            _ if may_meet => Fit::Untyped,
            _ => Fit::None,
        }
    }
}

fn are_vtables(holders: &[Holder]) -> bool {
    let is_vtable = |holder: &Holder| matches!(holder, Holder::Vtable { .. });
    !holders.is_empty() && holders.iter().all(is_vtable)
}

/// A function whose address is taken, with how it fits some calls.
#[derive(Clone, Copy)]
pub struct Candidate {
    /// Its index in [`Pointers::taken`].
    pub taken: usize,
    pub fit: Fit,
}

/// The finder of candidates, with the indexes that it needs.
pub struct Candidates {
    names: NameIndex,
    /// Of the program as it was before the settings closed any call.
    inlined: InlinedCalls,
}

impl Candidates {
    /// This is slow, since it has the object files searched. Its other methods are quick.
    pub fn new(frames: &Frames) -> Self {
        frames.pointers();
        Candidates {
            names: NameIndex::new(),
            inlined: InlinedCalls::of(frames.unstated_functions()),
        }
    }

    /// The functions that a name of the settings stands for.
    pub fn find(&self, frames: &Frames, name: &str) -> Vec<FunctionId> {
        self.names
            .find_stated(&frames.program, name, frames.settings.version)
    }

    /// The name under which the settings speak of a function.
    ///
    /// A key is a symbol, since a readable name would also cover the overloads that are inlined elsewhere.
    pub fn key(&self, frames: &Frames, function: FunctionId) -> String {
        let symbol = frames.program.name(function).symbol();
        let is_unique = self.find(frames, symbol).len() <= 1;
        if !is_unique && let Some(position) = frames.program.position(function) {
            let in_file = format!("{}:{symbol}", position.file_name());
            if self.find(frames, &in_file).contains(&function) {
                return in_file;
            }
        }
        symbol.to_owned()
    }

    /// The shortest name that stands for a function alone, for a list of targets.
    pub fn target_name(&self, frames: &Frames, taken: &Taken) -> String {
        let Some(function) = taken.function else {
            return taken.name.symbol().to_owned();
        };
        let brief = taken.name.brief();
        if self.find(frames, &brief) == [function] {
            return brief;
        }
        self.key(frames, function)
    }

    /// All calls that an entry of `indirect_calls` for `function` would close, its inlined copies' too.
    pub fn calls_of(&self, frames: &Frames, function: FunctionId) -> Vec<IndirectCallId> {
        let key = self.key(frames, function);
        let mut calls = Vec::new();
        for function in self.find(frames, &key) {
            calls.extend(frames.unstated_calls(function));
        }
        let own: FxHashSet<_> = calls.iter().copied().collect();
        let mut copies = self.inlined.written_in(&key);
        copies.retain(|call| !own.contains(call));
        copies.dedup();
        calls.extend(copies);
        calls
    }
}

/// Where a call is in the source, or in the code.
pub fn site(frames: &Frames, call: IndirectCallId) -> Option<&CallSite> {
    frames.unstated_functions()[call.function].indirect_calls[call.index]
        .site
        .as_ref()
}

/// What is known of each instruction that makes a call. There is at least one, which may be unknown.
fn instructions(frames: &Frames, call: IndirectCallId) -> Vec<Option<&PointerCall>> {
    let mut found = Vec::new();
    let mut records = frames.program.records_of(call.function);
    if let Some(record) = records.find(|record| record.code.is_some())
        && let Some(code) = &record.code
    {
        for (instruction, place) in &code.pointer_calls {
            if Some(place) == site(frames, call) {
                found.push(frames.pointers().call(&record.source, *instruction));
            }
        }
    }
    if found.is_empty() {
        found.push(None);
    }
    found
}

/// Where some calls read their pointers from.
pub fn holders<'f>(frames: &'f Frames, calls: &[IndirectCallId]) -> Vec<&'f Holder> {
    let mut holders = Vec::new();
    for &call in calls {
        for instruction in instructions(frames, call).into_iter().flatten() {
            for holder in &instruction.holders {
                if !holders.contains(&holder) {
                    holders.push(holder);
                }
            }
        }
    }
    holders
}

/// Every function whose address is taken, with its best fit to any of `calls`. The best come first.
pub fn of_calls(frames: &Frames, calls: &[IndirectCallId]) -> Vec<Candidate> {
    let Pointers { taken, .. } = frames.pointers();
    let mut fits = vec![Fit::None; taken.len()];
    let mut seen = FxHashSet::default();
    for &call in calls {
        let program = frames.program.executable(call.function);
        for instruction in instructions(frames, call) {
            // Many calls read the same member, and so have the same candidates.
            let kind = instruction.map(|call| (&call.holders, &call.signature, call.is_open));
            if !seen.insert((program, kind)) {
                continue;
            }
            for (taken, best) in taken.iter().zip(&mut fits) {
                let fit = Fit::of(taken, instruction);
                if fit >= *best {
                    continue;
                }
                if let Some(function) = taken.function {
                    let other = frames.program.executable(function);
                    let is_in_other_program =
                        program.is_some() && other.is_some() && program != other;
                    let is_started = fit != Fit::Stored && frames.is_started_by_system(function);
                    if is_in_other_program
                        || is_started
                        || frames.function(function).is_never_called
                    {
                        continue;
                    }
                }
                *best = fit;
            }
        }
    }
    let mut candidates: Vec<_> = (0..)
        .zip(fits)
        .map(|(taken, fit)| Candidate { taken, fit })
        .collect();
    candidates.sort_by_key(|candidate| candidate.fit);
    candidates
}

/// Those of [`of_calls`] that are offered.
pub fn offered(frames: &Frames, calls: &[IndirectCallId]) -> Vec<Candidate> {
    let mut candidates = of_calls(frames, calls);
    candidates.retain(|candidate| candidate.fit.is_offered());
    candidates
}

pub fn has_open_calls(frames: &Frames, function: FunctionId) -> bool {
    frames.function(function).gaps.contains(&Gap::IndirectCall)
}
