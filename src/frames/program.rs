//! All records as one program: a function for each definition, with its size.

use super::model::{Evidence, Qualifier, Record};
use super::{Sizes, join, read};
use crate::binary::wasm;
use crate::llvm::ir::Module;
use crate::symbols::{Name, Naming, Position, most_exactly_named, near_names, split_file};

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
        let (bytes, evidence, callees, gaps, indirect_at, recursion_limit, folded_under) =
            Default::default();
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
        self.bytes
            .map_or(0, |bytes| bytes.saturating_add(self.adjustment))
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
    pub fn new(
        Inputs {
            mut records,
            wasm_names,
        }: Inputs,
        modules: &[Module],
        sizes: Sizes,
    ) -> Self {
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
        let functions = groups
            .into_iter()
            .map(|group| Function::new(records[group[0]].name.clone(), group))
            .collect();
        let has_calls = records.iter().any(|record| record.calls.is_some());
        let mut program = Program {
            records,
            functions,
            return_address,
            has_calls,
            maybe_overridden: Vec::new(),
        };
        (0..program.functions.len()).for_each(|index| program.measure(index, sizes));
        program.link();
        program.fold_wamr(if let [names] = &wasm_names[..] {
            Some(names)
        } else {
            None
        });
        program
    }

    pub fn records_of(&self, function: usize) -> impl Iterator<Item = &Record> {
        self.functions[function]
            .records
            .iter()
            .map(|&index| &self.records[index])
    }

    pub fn position(&self, function: usize) -> Option<&Position> {
        self.records_of(function)
            .filter_map(|record| record.position.as_ref())
            .min_by_key(|position| position.line == 0)
    }

    /// Its file. Recursive make compiles each file by its bare name, and then only the dump's folder tells `net/util.c`
    /// from `fs/util.c`.
    pub fn home(&self, function: usize) -> Option<Position> {
        let at = self.position(function)?;
        let beside = |record: &Record| {
            let (folder, dump) = record.source.rsplit_once('/')?;
            (join::stem(dump) == join::stem(&at.file))
                .then(|| format!("{folder}/{}", at.file).into())
        };
        Some(Position {
            file: self
                .records_of(function)
                .find_map(beside)
                .unwrap_or(at.file.clone()),
            ..*at
        })
    }

    pub fn qualifier(&self, function: usize) -> Option<Qualifier> {
        self.records_of(function)
            .filter_map(|record| record.qualifier)
            .max()
    }

    fn measure(&mut self, index: usize, sizes: Sizes) {
        let pushed = self
            .records_of(index)
            .find_map(|record| record.return_address)
            .or(self.return_address)
            .unwrap_or(0);
        let reported = self
            .records_of(index)
            .find_map(|record| Some((record.bytes?, record.evidence)))
            .filter(|_| sizes != Sizes::Unwind);
        let unwound = self
            .records_of(index)
            .find_map(|record| record.unwound)
            .filter(|_| sizes != Sizes::Reported);
        let adjustment = reported.map_or(
            0,
            |(_, evidence)| if evidence.is_gccs() { 0 } else { pushed },
        );
        let candidates = [
            unwound.map(|unwound| (unwound.bytes.saturating_sub(adjustment), "unwind")),
            reported.map(|(bytes, evidence)| (bytes, evidence.code())),
        ];
        let chosen = candidates
            .into_iter()
            .flatten()
            .max_by_key(|candidate| candidate.0);
        let gap = match (self.qualifier(index), reported, unwound) {
            (Some(Qualifier::Dynamic), ..) => Some(Gap::DynamicFrame),
            (_, None, Some(unwound)) => unwound.is_minimum.then_some(Gap::FramePointer),
            (_, None | Some((_, Evidence::LocalsWarning)), _) => Some(Gap::UnknownSize),
            _ => None,
        };
        let function = &mut self.functions[index];
        (function.bytes, function.evidence, function.adjustment) = (
            chosen.map(|chosen| chosen.0),
            chosen.map(|chosen| chosen.1),
            adjustment,
        );
        function.gaps.extend(gap);
    }

    /// The functions that a name given by the user stands for. `file.c:name` picks one of several statics.
    pub fn find(&self, wanted: &str) -> Vec<usize> {
        let (file, name) = split_file(wanted);
        let is_listed = |&index: &usize| {
            self.is_listed(index)
                || self.functions[index].gaps == [Gap::UnknownCallee]
                || self.functions[index].is_stated
        };
        let is_there = |&index: &usize| {
            file.is_none_or(|file| {
                self.position(index)
                    .is_some_and(|at| at.file.ends_with(file))
            })
        };
        let names = |index: usize| {
            let aliases = self.records_of(index).flat_map(|record| &record.aliases);
            (
                index,
                std::iter::once(&self.functions[index].name).chain(aliases),
            )
        };
        // A bound must not rest on a `free` of the settings file that was taken for some class's.
        most_exactly_named(
            (0..self.functions.len())
                .filter(is_listed)
                .filter(is_there)
                .map(names),
            name,
            Naming::Qualified,
        )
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
