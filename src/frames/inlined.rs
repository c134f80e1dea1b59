//! The calls through pointers, by the functions of the source that they are written in.

use rustc_hash::FxHashMap;

use super::lookup;
use super::model::CallSite;
use super::program::{FunctionId, Program};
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
}

impl InlinedCalls {
    pub fn of(program: &Program) -> Self {
        let mut by_name = FxHashMap::<String, Vec<_>>::default();
        for function in program.functions.ids() {
            let calls = &program.functions[function].indirect_calls;
            for (index, call) in calls.iter().enumerate() {
                let Some(CallSite::Inlined(chain)) = &call.site else {
                    continue;
                };
                for frame in chain.iter() {
                    for spelling in spellings(&Name::new(&frame.function)) {
                        let call = IndirectCallId { function, index };
                        let calls = by_name.entry(spelling).or_default();
                        calls.push((call, frame.position.clone()));
                    }
                }
            }
        }
        InlinedCalls { by_name }
    }

    /// The calls in the source of the function that the user names, wherever that was inlined.
    pub fn written_in(&self, wanted: &str) -> Vec<IndirectCallId> {
        let (file, name) = lookup::file_and_name(wanted);
        let calls = self.by_name.get(name).into_iter().flatten();
        calls
            .filter(|(_, position)| file.is_none_or(|file| lookup::is_path_of(position, file)))
            .map(|&(call, _)| call)
            .collect()
    }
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
