//! Resolves the calls that only the whole program can: through a constant argument, and through a vtable.

use object::{Object, ObjectSymbol};
use rustc_hash::{FxHashMap, FxHashSet};

use super::image::Image;
use super::ops::Register;
use super::results::{Call, Found, GapKind, Site, Target};
use super::tables::functions_within;
use super::value::Value;
use super::walk::{Findings, Pending, keep_deepest_calls, sort_and_dedup};
use crate::binary::functions::ElfFunctionId;
use crate::binary::source;
use crate::id::IdVec;

/// The most targets of one call, and the most functions that an argument is traced through.
const MOST_TARGETS: usize = 256;

/// A visit of a call: the caller, and what it passes.
type Visit<'f> = (ElfFunctionId, &'f [(u8, Value)]);

/// What all functions together say of each other.
struct Program<'f> {
    image: &'f Image<'f, 'f>,
    visits: FxHashMap<ElfFunctionId, Vec<Visit<'f>>>,
    /// The addresses that are in data, or that code stores. A function among them has unknown callers.
    taken: FxHashSet<u64>,
    /// A function's address may be in writable memory, so a table that looks like a vtable may be filled at run time.
    may_fill_tables: bool,
}

pub fn resolve(image: &Image, all: &mut IdVec<ElfFunctionId, Findings>) {
    if all.iter().all(|findings| findings.pending.is_empty()) {
        return;
    }
    let program = Program::new(image, all);
    let is_virtual = |(_, pending): &(Call, Pending)| matches!(pending, Pending::Virtual(_));
    let virtual_callers: Vec<_> = all
        .ids()
        .filter(|&id| all[id].pending.iter().any(is_virtual))
        .collect();
    let in_cpp = source::written_in_cpp(image.layout, &virtual_callers);
    let mut resolved = Vec::new();
    for (id, findings) in all.entries() {
        let mut sites: FxHashMap<Site, Option<Vec<Call>>> = FxHashMap::default();
        for &(call, pending) in &findings.pending {
            let (pointers, found) = match pending {
                Pending::Argument(value) => (program.pointers(id, value), Found::Argument),
                Pending::Virtual(offset) if in_cpp.contains(&id) => {
                    (program.methods(offset), Found::Vtable)
                }
                Pending::Virtual(_) => (None, Found::Vtable),
            };
            let calls = sites.entry(call.site).or_insert(Some(Vec::new()));
            match (
                calls.as_mut(),
                pointers.and_then(|pointers| program.functions(&pointers, all)),
            ) {
                (Some(calls), Some(callees)) => {
                    calls.extend(callees.into_iter().map(|callee| Call {
                        target: Target::Function(callee),
                        found,
                        ..call
                    }));
                }
                _ => *calls = None,
            }
        }
        resolved.extend(
            sites
                .into_iter()
                .filter_map(|(site, calls)| Some((id, site, calls?))),
        );
    }
    for (id, site, calls) in resolved {
        let code = &mut all[id].code;
        code.gaps.retain(|gap| {
            gap.site != site || !matches!(gap.kind, GapKind::IndirectCall | GapKind::IndirectJump)
        });
        code.calls
            .retain(|call| call.site != site || call.target != Target::Unknown);
        code.calls.extend(calls);
        keep_deepest_calls(&mut code.calls);
    }
}

impl<'f> Program<'f> {
    fn new(image: &'f Image<'f, 'f>, all: &'f IdVec<ElfFunctionId, Findings>) -> Self {
        let mut visits: FxHashMap<_, Vec<Visit>> = FxHashMap::default();
        let mut taken = FxHashSet::default();
        for (caller, findings) in all.entries() {
            taken.extend(&findings.stored);
            for (callee, passed) in &findings.passed {
                visits.entry(*callee).or_default().push((caller, passed));
            }
        }
        let mut may_fill_tables = taken.iter().any(|&address| image.is_function(address));
        let exported = image
            .layout
            .file
            .dynamic_symbols()
            .filter(|symbol| symbol.is_definition());
        taken.extend(exported.map(|symbol| symbol.address()));
        let word = image.machine.word;
        for object in &image.objects {
            let addresses = object
                .clone()
                .step_by(word.into())
                .take_while(|&address| image.region(address).is_some());
            let is_writable = image
                .region(object.start)
                .is_some_and(|region| !region.is_constant);
            for pointer in addresses.filter_map(|address| image.initial(address, word)) {
                if image.region(pointer).is_some() {
                    taken.insert(pointer);
                    may_fill_tables |= is_writable && image.is_function(pointer);
                }
            }
        }
        // A function that is passed on may be called with anything. One that is only in the register of a long call is not.
        for (callee, passed) in all.iter().flat_map(|findings| &findings.passed) {
            for (_, value) in passed {
                if let Value::Constant(pointer) = *value
                    && image.is_function(pointer)
                    && image.machine.location(pointer) != image.extents[*callee].entry
                {
                    taken.insert(pointer);
                    may_fill_tables = true;
                }
            }
        }
        Program {
            image,
            visits,
            taken,
            may_fill_tables,
        }
    }

    /// The functions that some pointers lead to, if each is null or an ordinary function's start.
    fn functions(
        &self,
        pointers: &[u64],
        all: &IdVec<ElfFunctionId, Findings>,
    ) -> Option<Vec<ElfFunctionId>> {
        let mut functions = Vec::new();
        for &pointer in pointers
            .iter()
            .filter(|&&pointer| pointer != 0 || self.image.is_function(0))
        {
            let id = self
                .image
                .function_starting_at(self.image.machine.location(pointer).address)?;
            functions.push(Some(id).filter(|&id| !all[id].summary.is_helper)?);
        }
        sort_and_dedup(&mut functions);
        (1..=MOST_TARGETS)
            .contains(&functions.len())
            .then_some(functions)
    }

    fn pointers(&self, function: ElfFunctionId, value: Value) -> Option<Vec<u64>> {
        match value {
            Value::Entry(register) => self.constants(function, register),
            Value::Member(register, offset) => {
                let member = |object: u64| {
                    self.image.constant(
                        object.wrapping_add_signed(offset.into()),
                        self.image.machine.word,
                    )
                };
                self.constants(function, register)?
                    .into_iter()
                    .map(member)
                    .collect()
            }
            _ => None,
        }
    }

    /// What a function is passed in a register, if all its callers are known and pass constants.
    fn constants(&self, function: ElfFunctionId, register: Register) -> Option<Vec<u64>> {
        let image = self.image;
        let mut constants = Vec::new();
        let mut traced = vec![(function, register)];
        let mut next = 0;
        while let Some(&(function, register)) = traced.get(next) {
            next += 1;
            let position = image
                .machine
                .arguments
                .iter()
                .position(|&argument| argument == register)?;
            let is_exported =
                image.layout.is_relocatable() && !image.layout.functions[function].is_local;
            if is_exported
                || next > MOST_TARGETS
                || self
                    .taken
                    .contains(&image.machine.pointer(image.extents[function].entry))
            {
                return None;
            }
            for &(caller, passed) in self.visits.get(&function)? {
                match passed
                    .iter()
                    .find(|argument| usize::from(argument.0) == position)?
                    .1
                {
                    Value::Constant(constant) => constants.push(constant),
                    Value::Entry(from) if traced.contains(&(caller, from)) => {}
                    Value::Entry(from) => traced.push((caller, from)),
                    _ => return None,
                }
            }
        }
        Some(constants)
    }

    /// The functions at an offset of every vtable, and of every struct that may stand in for one, as in C.
    fn methods(&self, offset: i64) -> Option<Vec<u64>> {
        if self.may_fill_tables {
            return None;
        }
        let image = self.image;
        let word = u64::from(image.machine.word);
        let is_function = |address| {
            image
                .initial(address, word as u8)
                .is_some_and(|pointer| image.is_function(pointer))
        };
        let mut pointers = Vec::new();
        let mut add = |start: u64, end: u64| {
            let slot = start.wrapping_add_signed(offset);
            if (start..end).contains(&slot) {
                pointers.extend(functions_within(image, slot..slot + 1));
            }
        };
        for vtable in &image.vtables {
            // Each of its tables starts after an offset and a type's description, which are no functions.
            let starts = (vtable.start.saturating_add(2 * word)..vtable.end).step_by(word as usize);
            for start in starts
                .take(1 << 12)
                .filter(|start| !is_function(start - word) && !is_function(start - 2 * word))
            {
                add(start, vtable.end);
            }
        }
        for object in image
            .objects
            .iter()
            .filter(|object| object.start != 0 && self.taken.contains(&object.start))
        {
            add(object.start, object.end);
        }
        Some(pointers)
    }
}
