//! All records as one program: a function for each definition, with its size and its calls resolved as a linker would.

use rustc_hash::FxHashMap;

use super::model::{Binding, Evidence, Qualifier, Record, Target};
use super::{Sizes, join, read};
use crate::binary::wasm;
use crate::llvm::ir::Module;
use crate::symbols::{Name, Position, near_names, split_file};

#[derive(Default)]
pub struct Inputs {
    pub records: Vec<Record>,
    pub wasm_names: Vec<wasm::Names>,
}

/// What keeps a function's own figure, or that of what it calls, from being a bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    Recursion,
    IndirectCall,
    DynamicFrame,
    FramePointer,
    UnknownSize,
    UnknownCallee,
    UnknownCalls,
}

pub struct Function {
    pub name: Name,
    /// Indices of its records, the most exact first. None for a callee that no input defines.
    pub records: Vec<usize>,
    pub bytes: Option<u64>,
    /// The code of the source that `bytes` is from.
    pub evidence: Option<&'static str>,
    /// Added to `bytes` on a path: the return address, where that leaves it out.
    pub adjustment: u64,
    pub callees: Vec<usize>,
    pub gaps: Vec<Gap>,
    /// Where its first indirect call is.
    pub indirect_at: Option<Result<Position, u64>>,
    /// The settings file changed its size or its calls.
    pub is_stated: bool,
    /// How often it can be on the stack at once, by the settings file.
    pub recursion_limit: Option<u32>,
    /// The function that a WAMR stub or wrapper belongs to.
    pub folded_under: Option<usize>,
}

impl Function {
    pub fn new(name: Name, records: Vec<usize>) -> Self {
        let (bytes, evidence, callees, gaps, indirect_at, recursion_limit, folded_under) = Default::default();
        Function {
            name,
            records,
            bytes,
            evidence,
            adjustment: 0,
            callees,
            gaps,
            indirect_at,
            is_stated: false,
            recursion_limit,
            folded_under,
        }
    }

    pub fn cost(&self) -> u64 {
        self.bytes.map_or(0, |bytes| bytes.saturating_add(self.adjustment))
    }
}

pub struct Program {
    pub records: Vec<Record>,
    pub functions: Vec<Function>,
    /// The bytes that a call pushes, if any input names the target.
    pub return_address: Option<u64>,
    pub has_calls: bool,
    /// Functions that a `.ci` file shows called within their unit, while another unit defines the name too.
    pub maybe_overridden: Vec<Name>,
}

impl Program {
    pub fn new(Inputs { mut records, wasm_names }: Inputs, modules: &[Module], sizes: Sizes) -> Self {
        // IR has no sizes, so alone it would give only rows of unknowns. Nor is IR from before inlining the call graph.
        let is_optimized = |module: &&Module| !module.is_unoptimized;
        records.extend(
            modules
                .iter()
                .filter(|_| !records.is_empty())
                .filter(is_optimized)
                .flat_map(read::ir::records)
                .collect::<Vec<_>>(),
        );
        let return_address = records.iter().find_map(|record| record.return_address);
        let groups = join::group(&records);
        let functions = groups.into_iter().map(|group| Function::new(records[group[0]].name.clone(), group)).collect();
        let has_calls = records.iter().any(|record| record.calls.is_some());
        let mut program = Program { records, functions, return_address, has_calls, maybe_overridden: Vec::new() };
        (0..program.functions.len()).for_each(|index| program.measure(index, sizes));
        program.link();
        program.fold_wamr(if let [names] = &wasm_names[..] { Some(names) } else { None });
        program
    }

    pub fn records_of(&self, function: usize) -> impl Iterator<Item = &Record> {
        self.functions[function].records.iter().map(|&index| &self.records[index])
    }

    pub fn position(&self, function: usize) -> Option<&Position> {
        self.records_of(function)
            .filter_map(|record| record.position.as_ref())
            .min_by_key(|position| position.line == 0)
    }

    pub fn qualifier(&self, function: usize) -> Option<Qualifier> {
        self.records_of(function).filter_map(|record| record.qualifier).max()
    }

    fn measure(&mut self, index: usize, sizes: Sizes) {
        let pushed =
            self.records_of(index).find_map(|record| record.return_address).or(self.return_address).unwrap_or(0);
        let reported = self
            .records_of(index)
            .find_map(|record| Some((record.bytes?, record.evidence)))
            .filter(|_| sizes != Sizes::Unwind);
        let unwound = self.records_of(index).find_map(|record| record.unwound).filter(|_| sizes != Sizes::Reported);
        let adjustment = reported.map_or(0, |(_, evidence)| if evidence.is_gccs() { 0 } else { pushed });
        let candidates = [
            unwound.map(|unwound| (unwound.bytes.saturating_sub(adjustment), "unwind")),
            reported.map(|(bytes, evidence)| (bytes, evidence.code())),
        ];
        let chosen = candidates.into_iter().flatten().max_by_key(|candidate| candidate.0);
        let gap = match (self.qualifier(index), reported, unwound) {
            (Some(Qualifier::Dynamic), ..) => Some(Gap::DynamicFrame),
            (_, None, Some(unwound)) => unwound.is_minimum.then_some(Gap::FramePointer),
            (_, None | Some((_, Evidence::LocalsWarning)), _) => Some(Gap::UnknownSize),
            _ => None,
        };
        let function = &mut self.functions[index];
        (function.bytes, function.evidence, function.adjustment) =
            (chosen.map(|chosen| chosen.0), chosen.map(|chosen| chosen.1), adjustment);
        function.gaps.extend(gap);
    }

    fn link(&mut self) {
        let mut owners = vec![0; self.records.len()];
        self.functions
            .iter()
            .enumerate()
            .for_each(|(index, function)| function.records.iter().for_each(|&record| owners[record] = index));
        // `f.cold` runs in the frame of `f`, so it is part of it.
        let by_symbol: FxHashMap<_, _> = self
            .records
            .iter()
            .zip(&owners)
            .filter(|_| self.has_calls)
            .map(|(record, &owner)| {
                ((&*record.source, record.name.symbol(), record.position.as_ref().map(|at| &at.file)), owner)
            })
            .collect();
        let whole = |record: &Record| {
            let (symbol, file) =
                (record.name.symbol().split_once(".cold")?.0, record.position.as_ref().map(|at| &at.file));
            [file, None].into_iter().find_map(|file| by_symbol.get(&(&*record.source, symbol, file)).copied())
        };
        let cold_parts: Vec<(usize, usize)> =
            self.records.iter().enumerate().filter_map(|(index, record)| Some((index, whole(record)?))).collect();
        let mut globals: FxHashMap<Box<str>, (Binding, usize)> = FxHashMap::default();
        for (record, &owner) in
            self.records.iter().zip(&owners).filter(|(record, _)| self.has_calls && record.binding != Binding::Local)
        {
            for name in [&record.name].into_iter().chain(&record.aliases) {
                let known = globals.entry(name.symbol().into()).or_insert((record.binding, owner));
                // Of two functions that may each be static, neither is known to be the one meant.
                let is_doubtful = known.0 == record.binding
                    && record.binding == Binding::LocalOrWeak
                    && known.1 != owner
                    && !name.symbol().starts_with("_Z");
                *known = if is_doubtful {
                    (known.0, usize::MAX)
                } else if record.binding < known.0 {
                    (record.binding, owner)
                } else {
                    *known
                };
            }
        }
        let mut sources: Vec<(usize, usize)> = Vec::new();
        for &(record, whole) in &cold_parts {
            self.functions[std::mem::replace(&mut owners[record], whole)].records.clear();
            sources.push((record, whole));
        }
        for (index, function) in self.functions.iter_mut().enumerate() {
            let source = function.records.iter().copied().find(|&record| self.records[record].calls.is_some());
            function.gaps.extend(source.is_none().then_some(Gap::UnknownCalls));
            sources.extend(source.map(|record| (record, index)));
        }
        for (record, caller) in sources {
            for call in self.records[record].calls.iter().flatten() {
                let callee = match &call.target {
                    Target::Sibling(distance) => {
                        let other = record.wrapping_add_signed(*distance);
                        let (name, is_unsure) =
                            (&self.records[other].name, self.records[other].binding == Binding::LocalOrWeak);
                        self.maybe_overridden.extend(
                            (is_unsure && globals.get(name.symbol()).is_some_and(|known| known.0 == Binding::Strong))
                                .then(|| name.clone()),
                        );
                        // A function and its cold part jump to each other, which is no recursion.
                        Some(owners[other]).filter(|&callee| callee != caller || other == record)
                    }
                    Target::Symbol(name) => {
                        let known = globals.entry(name.symbol().into()).or_insert((Binding::Unknown, usize::MAX));
                        if known.1 == usize::MAX {
                            known.1 = self.functions.len();
                            self.functions.push(Function {
                                gaps: vec![Gap::UnknownCallee],
                                ..Function::new(name.clone(), Vec::new())
                            });
                        }
                        Some(known.1)
                    }
                    Target::Indirect => {
                        let function = &mut self.functions[caller];
                        function.indirect_at = function.indirect_at.take().or(call.at.clone());
                        function.gaps.push(Gap::IndirectCall);
                        None
                    }
                };
                self.functions[caller].callees.extend(callee);
            }
        }
        for function in &mut self.functions {
            function.callees.sort_unstable();
            function.callees.dedup();
            function.gaps.dedup();
        }
    }

    /// `aot_func#N` is the body, unless there is an `aot_func_internal#N`; then it is a stub that checks the stack.
    fn fold_wamr(&mut self, names: Option<&wasm::Names>) {
        let source = |program: &Program, index: usize| {
            program.records_of(index).find(|record| record.bytes.is_some()).map(|record| record.source.clone())
        };
        let mut families = std::collections::BTreeMap::<_, [Option<usize>; 3]>::new();
        for (index, function) in self.functions.iter().enumerate() {
            let Some((prefix, rest)) = function.name.symbol().split_once('#') else { continue };
            let role = if rest.ends_with("_wrapper") { 2 } else { usize::from(!prefix.ends_with("_internal")) };
            if let Ok(number) = rest.trim_end_matches("_wrapper").parse::<u64>() {
                let member = &mut families.entry((source(self, index), number)).or_default()[role];
                *member = member.or(Some(index));
            }
        }
        for ((_, number), members) in families {
            let body = members[0].or(members[1]);
            for (member, role) in
                members.into_iter().zip(["", "stub", "wrapper"]).filter_map(|(member, role)| Some((member?, role)))
            {
                let function = &mut self.functions[member];
                function.folded_under = body.filter(|&body| body != member);
                if let Some(name) = names.and_then(|names| names.get(&number)).map(|name| Name::new(name)) {
                    let readable = if body == Some(member) {
                        name.readable().to_owned()
                    } else {
                        format!("{} ({role})", name.readable())
                    };
                    function.name = Name::shown_as(function.name.symbol(), &readable);
                }
            }
        }
    }

    /// The functions that a name given by the user stands for. `file.c:name` picks one of several statics.
    pub fn find(&self, wanted: &str) -> Vec<usize> {
        let (file, name) = split_file(wanted);
        let is_listed = |&index: &usize| {
            self.is_listed(index)
                || self.functions[index].gaps == [Gap::UnknownCallee]
                || self.functions[index].is_stated
        };
        let is_there =
            |&index: &usize| file.is_none_or(|file| self.position(index).is_some_and(|at| at.file.ends_with(file)));
        let tests: [&dyn Fn(&Name) -> bool; 3] =
            [&|known| known.symbol() == name, &|known| known.readable() == name, &|known| {
                known.brief() == name || crate::symbols::without_clone_suffix(known.symbol()) == name
            }];
        let named = |test: &&dyn Fn(&Name) -> bool| {
            let has_name = |&index: &usize| {
                test(&self.functions[index].name)
                    || self.records_of(index).any(|record| record.aliases.iter().any(test))
            };
            (0..self.functions.len()).filter(is_listed).filter(has_name).filter(is_there).collect::<Vec<_>>()
        };
        tests.iter().map(named).find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// Whether it is a definition of its own.
    pub fn is_listed(&self, function: usize) -> bool {
        !self.functions[function].records.is_empty()
    }

    pub fn no_such(&self, wanted: &str) -> String {
        let near = near_names(self.functions.iter().map(|function| &function.name), wanted);
        format!("no function is named `{wanted}`; near names: {near}")
    }
}
