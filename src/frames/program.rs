//! The program: a function for each definition, with its records, its size and its callees.

use super::join;
use super::model::{CallSite, Evidence, FrameRecord, Qualifier, RecordId};
use crate::error::Error;
use crate::id::{Id, IdVec, define_id};
use crate::symbols::{Name, Naming, Position, most_exactly_named, near_names, split_file};

define_id! {
    /// A function of the program.
    pub FunctionId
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
    /// The bytes that a call pushes, if any input names the target.
    pub return_address: Option<u64>,
    pub has_calls: bool,
    /// Functions that a `.ci` file shows called within their unit, while another unit defines the name too.
    pub maybe_overridden: Vec<Name>,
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
            if let Some((folder, dump)) = record.source.rsplit_once('/')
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

    /// The functions that a name given by the user stands for. `file.c:name` picks one of several statics.
    pub fn find(&self, wanted: &str) -> Vec<FunctionId> {
        let (file, name) = split_file(wanted);
        let candidates = self
            .functions
            .ids()
            .filter(|&id| self.can_be_named(id))
            .filter(|&id| file.is_none_or(|file| self.is_in_file(id, file)))
            .map(|id| (id.index(), self.names(id)));
        // A bound must not rest on a `free` of the settings file that was taken for some class's.
        let found = most_exactly_named(candidates, name, Naming::Qualified);
        found.into_iter().map(FunctionId::from_index).collect()
    }

    fn can_be_named(&self, id: FunctionId) -> bool {
        let function = &self.functions[id];
        self.is_defined(id) || function.gaps == [Gap::UnknownCallee] || function.is_stated
    }

    fn is_in_file(&self, function: FunctionId, file: &str) -> bool {
        self.position(function)
            .is_some_and(|position| position.file.ends_with(file))
    }

    fn names(&self, function: FunctionId) -> impl Iterator<Item = &Name> {
        let aliases = self.records_of(function).flat_map(|record| &record.aliases);
        std::iter::once(self.name(function)).chain(aliases)
    }

    /// The error for a name that [`Program::find`] finds nothing for.
    pub fn no_such_function(&self, wanted: &str) -> Error {
        let near = near_names(self.functions.iter().map(|function| &function.name), wanted);
        Error::new(format!(
            "no function is named `{wanted}`; near names: {near}"
        ))
    }
}
