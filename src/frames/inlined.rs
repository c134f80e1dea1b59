//! The calls through pointers, by the functions of the source that they are written in.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use wildmatch::WildMatch;

use super::lookup;
use super::model::CallSite;
use super::program::{FunctionId, ProgramFunction};
use crate::id::IdVec;
use crate::symbols::{Name, Position};

/// One of the `indirect_calls` of a function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct IndirectCallId {
    pub function: FunctionId,
    pub index: usize,
}

/// An index of the calls whose chain of inlined functions is known.
pub struct InlinedCalls {
    /// By each spelling of each function of the chain, with the position in that function.
    by_name: FxHashMap<String, Vec<(IndirectCallId, Position)>>,
    /// The keys of `by_name` that globs are matched against.
    glob_spellings: BTreeSet<String>,
}

impl InlinedCalls {
    pub fn of(functions: &IdVec<FunctionId, ProgramFunction>) -> Self {
        let mut by_name = FxHashMap::<String, Vec<_>>::default();
        let mut glob_spellings = BTreeSet::new();
        for function in functions.ids() {
            let calls = &functions[function].indirect_calls;
            for (index, call) in calls.iter().enumerate() {
                let Some(CallSite::Inlined(chain)) = &call.site else {
                    continue;
                };
                for frame in chain.iter() {
                    let name = Name::new(&frame.function);
                    glob_spellings.insert(lookup::glob_spelling(&name));
                    for spelling in spellings(&name) {
                        let call = IndirectCallId { function, index };
                        let calls = by_name.entry(spelling).or_default();
                        calls.push((call, frame.position.clone()));
                    }
                }
            }
        }
        InlinedCalls {
            by_name,
            glob_spellings,
        }
    }

    /// The calls in the source of the function that the user names, wherever that was inlined.
    pub fn written_in(&self, wanted: &str) -> Vec<IndirectCallId> {
        let (file, name) = lookup::file_and_name(wanted);
        within(file, self.by_name.get(name).into_iter().flatten())
    }

    /// The calls in the source of all functions that a glob matches.
    pub fn written_in_any(&self, glob: &str) -> Vec<IndirectCallId> {
        let (file, glob) = lookup::file_and_name(glob);
        let glob = WildMatch::new(glob);
        let matching = self.glob_spellings.iter().filter(|name| glob.matches(name));
        within(
            file,
            matching.filter_map(|name| self.by_name.get(name)).flatten(),
        )
    }
}

fn within<'c>(
    file: Option<&str>,
    calls: impl Iterator<Item = &'c (IndirectCallId, Position)>,
) -> Vec<IndirectCallId> {
    calls
        .filter(|(_, position)| file.is_none_or(|file| lookup::is_path_of(position, file)))
        .map(|&(call, _)| call)
        .collect()
}

fn spellings(name: &Name) -> Vec<String> {
    let brief = name.brief();
    let mut spellings = vec![
        name.symbol().to_owned(),
        name.readable().to_owned(),
        brief.replace("<>", ""),
        brief,
    ];
    spellings.sort_unstable();
    spellings.dedup();
    spellings
}
