//! The resolving of each call to a function, as a linker would do it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::globals::GlobalSymbols;
use super::model::{CallTarget, FrameRecord, RecordId, SymbolBinding};
use super::program::{FunctionId, Gap, Program, ProgramFunction};
use crate::id::{Id, IdVec};
use crate::symbols::Name;

/// The function that each record is of.
type RecordOwners = IdVec<RecordId, FunctionId>;

/// A record whose calls count as those of `function`.
#[derive(Clone, Copy)]
struct CallSource {
    record: RecordId,
    function: FunctionId,
}

/// What calls are resolved with.
struct Linker {
    owners: RecordOwners,
    /// The owner of a record within one linked file, where several files share the record.
    owners_by_file: FxHashMap<(RecordId, Arc<str>), FunctionId>,
    globals: GlobalSymbols,
    unknown_callees: FxHashMap<Name, FunctionId>,
}

/// Fills in the callees of every function, and the gaps that its calls leave.
pub fn link(program: &mut Program) {
    if !program.has_calls {
        for function in program.functions.iter_mut() {
            function.gaps.push(Gap::UnknownCalls);
        }
        return;
    }
    let mut owners = record_owners(program);
    let owners_by_file = owners_by_file(program, &owners);
    let globals = GlobalSymbols::of(program);
    let mut sources = cold_parts(program, &owners);
    for part in &sources {
        program.functions[owners[part.record]].records.clear();
        owners[part.record] = part.function;
    }
    for id in program.functions.ids() {
        let function = &mut program.functions[id];
        let has_calls = |&&record: &&RecordId| program.records[record].calls.is_some();
        match function.records.iter().find(has_calls) {
            Some(&record) => sources.push(CallSource {
                record,
                function: id,
            }),
            None => function.gaps.push(Gap::UnknownCalls),
        }
    }
    let mut linker = Linker {
        owners,
        owners_by_file,
        globals,
        unknown_callees: FxHashMap::default(),
    };
    for source in sources {
        linker.resolve_calls(program, source);
    }
    for function in program.functions.iter_mut() {
        function.callees.sort_unstable();
        function.callees.dedup();
        function.gaps.dedup();
    }
}

fn record_owners(program: &Program) -> RecordOwners {
    let mut owners = RecordOwners::from(vec![FunctionId::from_index(0); program.records.len()]);
    for (id, function) in program.functions.entries() {
        for &record in &function.records {
            owners[record] = id;
        }
    }
    owners
}

fn owners_by_file(
    program: &Program,
    owners: &RecordOwners,
) -> FxHashMap<(RecordId, Arc<str>), FunctionId> {
    let mut by_file = FxHashMap::default();
    for (id, function) in program.functions.entries() {
        for &record in &function.records {
            if owners[record] != id
                && let Some(file) = program.linked_file(id)
            {
                by_file.insert((record, file.clone()), id);
            }
        }
    }
    by_file
}

/// The record of each `f.cold`, with its `f`. It runs in the frame of `f`, so it is part of it.
fn cold_parts(program: &Program, owners: &RecordOwners) -> Vec<CallSource> {
    fn file(record: &FrameRecord) -> Option<&str> {
        record.position.as_ref().map(|position| &*position.file)
    }
    let mut by_symbol = FxHashMap::default();
    for (id, record) in program.records.entries() {
        by_symbol.insert(
            (&*record.source, record.name.symbol(), file(record)),
            owners[id],
        );
    }
    let mut parts = Vec::new();
    for (id, record) in program.records.entries() {
        let Some((symbol, _)) = record.name.symbol().split_once(".cold") else {
            continue;
        };
        let in_file = |file| by_symbol.get(&(&*record.source, symbol, file));
        if let Some(&function) = in_file(file(record)).or_else(|| in_file(None)) {
            parts.push(CallSource {
                record: id,
                function,
            });
        }
    }
    parts
}

impl Linker {
    fn resolve_calls(&mut self, program: &mut Program, source: CallSource) {
        let caller = source.function;
        for call in program.records[source.record].calls.iter().flatten() {
            match &call.target {
                CallTarget::Sibling(distance) => {
                    let id =
                        RecordId::from_index(source.record.index().wrapping_add_signed(*distance));
                    let sibling = &program.records[id];
                    if sibling.binding == SymbolBinding::LocalOrWeak
                        && self.globals.is_strong(program, caller, &sibling.name)
                    {
                        program.maybe_overridden.push(sibling.name.clone());
                    }
                    let callee = self.owner_beside(program, caller, id);
                    // A function and its cold part jump to each other, which is no recursion.
                    if callee != caller || id == source.record {
                        program.functions[caller].callees.push(callee);
                    }
                }
                CallTarget::Symbol(name) => {
                    let mut callees = self.globals.resolve(program, caller, name);
                    if callees.is_empty() {
                        callees.push(self.unknown_callee(name, &mut program.functions));
                    } else if callees.len() > 1 {
                        program.ambiguous_callee.get_or_insert_with(|| name.clone());
                    }
                    program.functions[caller].callees.extend(callees);
                }
                CallTarget::Indirect => {
                    let function = &mut program.functions[caller];
                    if function.first_indirect_call.is_none() {
                        function.first_indirect_call = call.site.clone();
                    }
                    function.gaps.push(Gap::IndirectCall);
                }
            }
        }
    }

    /// The function that `record` is of, in the linked file that `caller` is in.
    fn owner_beside(&self, program: &Program, caller: FunctionId, record: RecordId) -> FunctionId {
        if !self.owners_by_file.is_empty()
            && let Some(file) = program.linked_file(caller)
            && let Some(&owner) = self.owners_by_file.get(&(record, file.clone()))
        {
            return owner;
        }
        self.owners[record]
    }

    /// The function that stands for a name without a definition. It is added to `functions` when first called.
    fn unknown_callee(
        &mut self,
        name: &Name,
        functions: &mut IdVec<FunctionId, ProgramFunction>,
    ) -> FunctionId {
        *self.unknown_callees.entry(name.clone()).or_insert_with(|| {
            functions.push(ProgramFunction {
                gaps: vec![Gap::UnknownCallee],
                ..ProgramFunction::new(name.clone(), Vec::new())
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frames::model::{Evidence, RecordedCall};

    fn record(symbol: &str, binding: SymbolBinding, targets: Vec<CallTarget>) -> FrameRecord {
        let call = |target| RecordedCall { target, site: None };
        FrameRecord {
            binding,
            calls: Some(targets.into_iter().map(call).collect()),
            ..FrameRecord::new(Name::new(symbol), 16, Evidence::Object, &"a.o".into())
        }
    }

    fn linked(records: Vec<FrameRecord>) -> Vec<ProgramFunction> {
        let records = IdVec::<RecordId, _>::from(records);
        let functions = records
            .entries()
            .map(|(id, record)| ProgramFunction::new(record.name.clone(), vec![id]))
            .collect();
        let mut program = Program {
            records,
            functions,
            return_address: None,
            has_calls: true,
            maybe_overridden: Vec::new(),
            ambiguous_callee: None,
        };
        link(&mut program);
        program.functions.into_iter().collect()
    }

    fn main_and_two_of_f(first: SymbolBinding, second: SymbolBinding) -> Vec<ProgramFunction> {
        let call = CallTarget::Symbol(Name::new("f"));
        linked(vec![
            record("main", SymbolBinding::Strong, vec![call]),
            record("f", first, vec![]),
            record("f", second, vec![]),
        ])
    }

    #[test]
    fn a_strong_definition_overrides_a_weak_one() {
        let functions = main_and_two_of_f(SymbolBinding::Weak, SymbolBinding::Strong);
        assert_eq!(functions[0].callees, [FunctionId::from_index(2)]);
    }

    #[test]
    fn functions_that_may_be_static_are_not_called_by_name() {
        for binding in [SymbolBinding::Local, SymbolBinding::LocalOrWeak] {
            let functions = main_and_two_of_f(binding, binding);
            assert_eq!(functions[0].callees, [FunctionId::from_index(3)]);
            assert_eq!(functions[3].gaps, [Gap::UnknownCallee]);
        }
    }

    #[test]
    fn a_cold_part_gives_its_calls_to_its_function_and_is_no_recursion() {
        let functions = linked(vec![
            record("f", SymbolBinding::Strong, vec![CallTarget::Sibling(1)]),
            record(
                "f.cold",
                SymbolBinding::Local,
                vec![CallTarget::Sibling(-1), CallTarget::Indirect],
            ),
        ]);
        assert!(functions[0].callees.is_empty());
        assert_eq!(functions[0].gaps, [Gap::IndirectCall]);
        assert!(functions[1].records.is_empty());
    }
}
