//! The program: a function for each definition, with its records, its size and its callees.

use std::sync::Arc;

use super::join;
use super::model::{CallSite, Evidence, FrameRecord, Qualifier, RecordId};
use crate::id::{IdVec, define_id};
use crate::symbols::{Name, Position};

define_id! {
    /// A function of the program.
    pub FunctionId
}

/// What keeps a function's own figure, or that of what it calls, from being a bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Gap {
    Recursion,
    IndirectCall,
    DynamicFrame,
    FramePointer,
    UnknownSize,
    UnknownCallee,
    UnknownCalls,
}

/// A gap in one function, as a reason why a depth is no bound.
#[derive(Clone, Copy)]
pub struct GapReason {
    pub gap: Gap,
    pub function: FunctionId,
}

/// Where the size of a function is taken from.
#[derive(Clone, Copy)]
pub enum SizeSource {
    Compiler(Evidence),
    UnwindTable,
    Settings,
}

impl SizeSource {
    /// Its name in reports.
    pub fn code(self) -> &'static str {
        match self {
            SizeSource::Compiler(evidence) => evidence.code(),
            SizeSource::UnwindTable => "unwind",
            SizeSource::Settings => "settings",
        }
    }
}

/// A function, with all that the inputs and the settings say of it.
pub struct ProgramFunction {
    pub name: Name,
    /// The most exact comes first. A callee that no input defines has none.
    pub records: Vec<RecordId>,
    pub bytes: Option<u64>,
    pub size_source: Option<SizeSource>,
    /// Added to `bytes` on a path: the return address, where that leaves it out.
    pub adjustment: u64,
    pub callees: Vec<FunctionId>,
    pub gaps: Vec<Gap>,
    pub first_indirect_call: Option<CallSite>,
    /// The settings file changed its size or its calls.
    pub is_stated: bool,
    /// How often it can be on the stack at once, by the settings file.
    pub recursion_limit: Option<u32>,
    /// The function that a WAMR stub or wrapper belongs to.
    pub folded_under: Option<FunctionId>,
    /// It is an empty function that only makes WAMR's JIT compile the real one.
    pub is_wrapper: bool,
}

impl ProgramFunction {
    pub fn new(name: Name, records: Vec<RecordId>) -> Self {
        ProgramFunction {
            name,
            records,
            bytes: None,
            size_source: None,
            adjustment: 0,
            callees: Vec::new(),
            gaps: Vec::new(),
            first_indirect_call: None,
            is_stated: false,
            recursion_limit: None,
            folded_under: None,
            is_wrapper: false,
        }
    }

    /// Whether its own frame may be larger than `bytes`.
    pub fn is_size_a_minimum(&self) -> bool {
        self.gaps.contains(&Gap::DynamicFrame) || self.gaps.contains(&Gap::FramePointer)
    }

    /// The bytes that it adds to a path. An unknown frame adds none.
    pub fn cost(&self) -> u64 {
        self.bytes
            .map_or(0, |bytes| bytes.saturating_add(self.adjustment))
    }
}

/// The records of all inputs, and the functions that they describe.
pub struct Program {
    pub records: IdVec<RecordId, FrameRecord>,
    pub functions: IdVec<FunctionId, ProgramFunction>,
    /// The bytes that a call pushes, if the inputs name one target.
    pub return_address: Option<u64>,
    pub has_calls: bool,
    /// Functions that a `.ci` file shows called within their unit, while another unit defines the name too.
    pub maybe_overridden: Vec<Name>,
    /// The first name that a call finds several definitions of. All of them count as called.
    pub ambiguous_callee: Option<Name>,
}

impl Program {
    pub fn name(&self, function: FunctionId) -> &Name {
        &self.functions[function].name
    }

    pub fn records_of(&self, function: FunctionId) -> impl Iterator<Item = &FrameRecord> {
        let records = &self.functions[function].records;
        records.iter().map(|&record| &self.records[record])
    }

    /// Where `function` is defined, from a record with a line if there is one.
    pub fn position(&self, function: FunctionId) -> Option<&Position> {
        self.records_of(function)
            .filter_map(|record| record.position.as_ref())
            .min_by_key(|position| position.line == 0)
    }

    /// The position of `function`, with the folder of its dump before the file.
    ///
    /// Recursive make compiles each file by its bare name, and then only that folder tells `net/util.c` from
    /// `fs/util.c`.
    pub fn position_with_folder(&self, function: FunctionId) -> Option<Position> {
        let position = self.position(function)?;
        for record in self.records_of(function) {
            if let Some((folder, dump)) = record.source.rsplit_once(['/', '\\'])
                && join::stem(dump) == join::stem(&position.file)
            {
                let file = format!("{folder}/{}", position.file).into();
                return Some(Position { file, ..*position });
            }
        }
        Some(position.clone())
    }

    /// The least certain qualifier that a record gives `function`.
    pub fn qualifier(&self, function: FunctionId) -> Option<Qualifier> {
        self.records_of(function)
            .filter_map(|record| record.qualifier)
            .max()
    }

    /// Whether `function` is a definition of its own, and not an unknown callee or a cold part.
    pub fn is_defined(&self, function: FunctionId) -> bool {
        !self.functions[function].records.is_empty()
    }

    pub fn definitions(&self) -> impl Iterator<Item = FunctionId> {
        self.functions.ids().filter(|&id| self.is_defined(id))
    }

    /// The program or library that `function` was found in.
    pub fn linked_file(&self, function: FunctionId) -> Option<&Arc<str>> {
        let record = self.records_of(function).next()?;
        (record.evidence == Evidence::Linked).then_some(&record.source)
    }

    /// The linked file of `function`, unless that is a library.
    pub fn executable(&self, function: FunctionId) -> Option<&Arc<str>> {
        let record = self.records_of(function).next()?;
        record.is_in_executable.then_some(&record.source)
    }

    /// Whether the compiler says that the size of `function` leaves out its inline assembly.
    pub fn ignores_assembly(&self, function: FunctionId) -> bool {
        self.records_of(function)
            .any(|record| record.ignores_assembly)
    }
}
