//! The resolving of each call to a function, as a linker would do it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::globals::GlobalSymbols;
use super::model::{CallTarget, FrameRecord, RecordId, RecordedCall, SymbolBinding};
use super::options::Sizes;
use super::program::{FunctionId, Gap, IndirectCall, Program, ProgramCall, ProgramFunction};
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
    sizes: Sizes,
}

/// Fills in the callees of every function, and the gaps that its calls leave.
pub fn link(program: &mut Program, sizes: Sizes) {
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
    sources.retain(|&part| !is_followed(program, part));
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
        sizes,
    };
    for source in sources {
        linker.resolve_calls(program, source);
    }
    for function in program.functions.iter_mut() {
        function.merge_calls();
        function.indirect_calls.dedup_by(|a, b| {
            // A table's targets share one site. Calls that inlining has copied may differ in depth.
            a.site == b.site && a.in_code.map(|code| code.depth) == b.in_code.map(|code| code.depth)
        });
        if !function.indirect_calls.is_empty() {
            function.gaps.push(Gap::IndirectCall);
        }
    }
}

/// The record that a [`CallTarget::Sibling`] of `record` stands for.
fn sibling(record: RecordId, distance: isize) -> RecordId {
    RecordId::from_index(record.index().wrapping_add_signed(distance))
}

/// Whether the calls of a cold part are already among those of its function.
fn is_followed(program: &Program, part: CallSource) -> bool {
    for &record in &program.functions[part.function].records {
        if let Some(code) = &program.records[record].code {
            let mut followed = code.followed.iter();
            if followed.any(|&distance| sibling(record, distance) == part.record) {
                return true;
            }
        }
    }
    false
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
        // A constructor's cold part is named for one of its two symbols.
        for name in std::iter::once(&record.name).chain(&record.aliases) {
            by_symbol.insert((&*record.source, name.symbol(), file(record)), owners[id]);
        }
    }
    let mut parts = Vec::new();
    for (id, record) in program.records.entries() {
        let Some((symbol, _)) = record.name.symbol().split_once(".cold") else {
            continue;
        };
        // What LLVM splits off under such a name is called, and has a frame of its own.
        if record.code.as_ref().is_some_and(|code| !code.is_fragment) {
            continue;
        }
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
        let is_cold_part = !program.functions[caller].records.contains(&source.record);
        // The calls are lent out, since resolving one may add a function to the program.
        let calls = program.records[source.record].calls.take();
        for call in calls.iter().flatten() {
            // A cold part that is read by itself does not show how deep its function's frame is.
            let in_code = call.in_code.filter(|_| !is_cold_part);
            match self.callees(program, source, call) {
                Some(callees) => {
                    let calls = callees
                        .into_iter()
                        .map(|callee| ProgramCall::new(callee, in_code));
                    program.functions[caller].calls.extend(calls);
                }
                None => program.functions[caller].indirect_calls.push(IndirectCall {
                    site: call.site.clone(),
                    in_code,
                }),
            }
        }
        program.records[source.record].calls = calls;
        if self.sizes != Sizes::Best {
            self.call_followed_code(program, source);
        }
    }

    /// The functions that `call` may reach, or `None` if it goes through a pointer that may hold any.
    fn callees(
        &mut self,
        program: &mut Program,
        source: CallSource,
        call: &RecordedCall,
    ) -> Option<Vec<FunctionId>> {
        // Only `best` follows pointers, so that the other figures can be checked against the tables.
        if self.sizes != Sizes::Best && call.in_code.is_some_and(|code| code.is_through_pointer()) {
            return None;
        }
        match &call.target {
            CallTarget::Sibling(distance) => Some(self.siblings(program, source, *distance)),
            CallTarget::Symbol(name) => {
                let mut callees = self.globals.resolve(program, source.function, name);
                if callees.is_empty() {
                    callees.push(self.unknown_callee(name, Gap::UnknownCallee, program));
                } else if callees.len() > 1 {
                    program.ambiguous_callee.get_or_insert_with(|| name.clone());
                }
                Some(callees)
            }
            CallTarget::Import(name) => Some(vec![self.unknown_callee(name, Gap::Import, program)]),
            // Among objects, another may define it in the host's place.
            CallTarget::SystemCall(name) if program.linked_file(source.function).is_none() => {
                Some(self.globals.resolve(program, source.function, name))
            }
            CallTarget::SystemCall(_) => Some(Vec::new()),
            CallTarget::Indirect => None,
        }
    }

    /// The function that a call within one input reaches, and those that override it if it is weak.
    fn siblings(
        &self,
        program: &mut Program,
        source: CallSource,
        distance: isize,
    ) -> Vec<FunctionId> {
        let caller = source.function;
        let id = sibling(source.record, distance);
        let callee = self.owner_beside(program, caller, id);
        let mut callees = Vec::new();
        // A function and its cold part jump to each other, which is no recursion.
        if callee != caller || id == source.record {
            callees.push(callee);
        }
        let record = &program.records[id];
        if record.binding == SymbolBinding::LocalOrWeak
            && self.globals.is_strong(program, caller, &record.name)
        {
            callees.extend(self.globals.resolve(program, caller, &record.name));
            program.maybe_overridden.push(record.name.clone());
        }
        callees
    }

    /// Counts as called the helpers that were followed as part of a function. Its size in a table leaves theirs out.
    fn call_followed_code(&self, program: &mut Program, source: CallSource) {
        let caller = source.function;
        let code = program.records[source.record].code.iter();
        for &distance in code.flat_map(|code| &code.followed) {
            let callee = self.owner_beside(program, caller, sibling(source.record, distance));
            if callee != caller && program.functions[callee].cost() > 0 {
                program.functions[caller]
                    .calls
                    .push(ProgramCall::new(callee, None));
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

    /// The function that stands for a name without a definition. It is added, with `gap`, when first called.
    fn unknown_callee(&mut self, name: &Name, gap: Gap, program: &mut Program) -> FunctionId {
        *self.unknown_callees.entry(name.clone()).or_insert_with(|| {
            program.functions.push(ProgramFunction {
                gaps: vec![gap],
                ..ProgramFunction::new(name.clone(), Vec::new())
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frames::model::Evidence;

    fn record(symbol: &str, binding: SymbolBinding, targets: Vec<CallTarget>) -> FrameRecord {
        let call = |target| RecordedCall {
            target,
            site: None,
            in_code: None,
        };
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
        let mut program = Program::new(records, functions);
        link(&mut program, Sizes::Best);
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
        assert_eq!(
            functions[0].callees().collect::<Vec<_>>(),
            [FunctionId::from_index(2)]
        );
    }

    #[test]
    fn functions_that_may_be_static_are_not_called_by_name() {
        for binding in [SymbolBinding::Local, SymbolBinding::LocalOrWeak] {
            let functions = main_and_two_of_f(binding, binding);
            assert_eq!(
                functions[0].callees().collect::<Vec<_>>(),
                [FunctionId::from_index(3)]
            );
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
        assert!(functions[0].calls.is_empty());
        assert_eq!(functions[0].gaps, [Gap::IndirectCall]);
        assert!(functions[1].records.is_empty());
    }

    #[test]
    fn a_cold_part_may_be_named_for_an_alias() {
        let mut constructor = record("_ZN1AC1Ev", SymbolBinding::Strong, vec![]);
        constructor.aliases.push(Name::new("_ZN1AC2Ev"));
        let calls = vec![CallTarget::Indirect];
        let part = record("_ZN1AC2Ev.cold", SymbolBinding::Local, calls);
        let functions = linked(vec![constructor, part]);
        assert_eq!(functions[0].gaps, [Gap::IndirectCall]);
        assert!(functions[1].records.is_empty());
    }
}
