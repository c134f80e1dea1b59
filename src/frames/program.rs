//! The program: a function for each definition, with its records, its size and its callees.

use std::cmp::Reverse;
use std::sync::Arc;

use super::join;
use super::model::{
    CallInCode, CallSite, CodeFrame, Evidence, FrameRecord, Qualifier, RecordId, WasmOrigin,
};
use super::options::StackKind;
use super::shown_stack::ShownStack;
use crate::binary::code::{CallKind, GapKind};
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
    Import,
    UnknownCalls,
    StackPointer,
    UnknownInstruction,
    UnknownReturn,
    RanOffEnd,
    TooComplex,
}

impl Gap {
    pub fn of_code(kind: GapKind) -> Self {
        match kind {
            GapKind::DynamicAllocation => Gap::DynamicFrame,
            GapKind::StackPointer => Gap::StackPointer,
            GapKind::UnknownInstruction => Gap::UnknownInstruction,
            GapKind::IndirectCall | GapKind::IndirectJump => Gap::IndirectCall,
            GapKind::UnknownReturn => Gap::UnknownReturn,
            GapKind::RanOffEnd => Gap::RanOffEnd,
            GapKind::TooComplex => Gap::TooComplex,
        }
    }

    /// Whether only the function's own size is in doubt, so that a stated size closes the gap.
    pub fn is_of_size(self) -> bool {
        matches!(
            self,
            Gap::DynamicFrame
                | Gap::FramePointer
                | Gap::UnknownSize
                | Gap::UnknownCallee
                | Gap::Import
                | Gap::StackPointer
        )
    }

    /// Whether the code could not be followed past it, so that both the size and the calls are in doubt.
    pub fn hides_code(self) -> bool {
        matches!(
            self,
            Gap::UnknownInstruction | Gap::UnknownReturn | Gap::RanOffEnd | Gap::TooComplex
        )
    }
}

/// A gap in one function, as a reason why a depth is no bound.
#[derive(Clone, Copy)]
pub struct GapReason {
    pub gap: Gap,
    pub function: FunctionId,
}

/// Where the size of a function is taken from.
#[derive(Clone, Copy, Debug)]
pub enum SizeSource {
    Compiler(Evidence),
    UnwindTable,
    Code,
    Settings,
}

impl SizeSource {
    /// Its name in reports.
    pub fn code(self) -> &'static str {
        match self {
            SizeSource::Compiler(evidence) => evidence.code(),
            SizeSource::UnwindTable => "unwind",
            SizeSource::Code => "code",
            SizeSource::Settings => "settings",
        }
    }
}

/// A call whose callee is known.
#[derive(Clone, Copy, Debug)]
pub struct ProgramCall {
    pub callee: FunctionId,
    pub in_code: Option<CallInCode>,
    /// Only the settings file says that it is made.
    pub is_stated: bool,
}

impl ProgramCall {
    pub fn new(callee: FunctionId, in_code: Option<CallInCode>) -> Self {
        ProgramCall {
            callee,
            in_code,
            is_stated: false,
        }
    }
}

/// A call through a pointer, whose targets are not known.
#[derive(Clone, Debug)]
pub struct IndirectCall {
    pub site: Option<CallSite>,
    pub in_code: Option<CallInCode>,
}

/// How much of a function's frame counts under its calls.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CallDepths {
    /// Nothing better is known.
    WholeFrame,
    /// A table says more than the code. Still the code shows what is left when it jumps to another function.
    WholeFrameUnlessLeft,
    AsInCode,
}

/// A function, with all that the inputs and the settings say of it.
#[derive(Clone, Debug)]
pub struct ProgramFunction {
    pub name: Name,
    /// The most exact comes first. A callee that no input defines has none.
    pub records: Vec<RecordId>,
    /// A record that fits it as well as one of its own does, and has a larger size.
    pub rival: Option<RecordId>,
    pub bytes: Option<u64>,
    pub size_source: Option<SizeSource>,
    /// Added to `bytes` on a path: the return address, where that leaves it out.
    pub adjustment: u64,
    /// One for each callee, in their order.
    pub calls: Vec<ProgramCall>,
    pub call_depths: CallDepths,
    pub gaps: Vec<Gap>,
    pub indirect_calls: Vec<IndirectCall>,
    /// Its size is no less than its machine code shows.
    pub is_code_counted: bool,
    /// The linker left it out of the program.
    pub is_dropped: bool,
    /// The settings file changed its size or its calls.
    pub is_stated: bool,
    /// The settings file says that it never runs.
    pub is_never_called: bool,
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
            rival: None,
            bytes: None,
            size_source: None,
            adjustment: 0,
            calls: Vec::new(),
            call_depths: CallDepths::WholeFrame,
            gaps: Vec::new(),
            indirect_calls: Vec::new(),
            is_code_counted: false,
            is_dropped: false,
            is_stated: false,
            is_never_called: false,
            recursion_limit: None,
            folded_under: None,
            is_wrapper: false,
        }
    }

    /// Whether its own frame may be larger than `bytes`.
    pub fn is_size_a_minimum(&self) -> bool {
        self.gaps.iter().any(|&gap| match gap {
            Gap::DynamicFrame | Gap::FramePointer | Gap::StackPointer => true,
            _ => gap.hides_code() && matches!(self.size_source, Some(SizeSource::Code)),
        })
    }

    pub fn callees(&self) -> impl Iterator<Item = FunctionId> {
        self.calls.iter().map(|call| call.callee)
    }

    pub fn call_to(&self, callee: FunctionId) -> Option<&ProgramCall> {
        let index = self.calls.binary_search_by_key(&callee, |call| call.callee);
        Some(&self.calls[index.ok()?])
    }

    /// Its bytes that are on the stack while the callee of `call` runs.
    pub fn bytes_under(&self, call: &ProgramCall) -> u64 {
        match (self.call_depths, call.in_code) {
            (CallDepths::AsInCode, Some(code)) => code.depth,
            _ if self.is_left_for_good(call) => 0,
            _ => self.cost(),
        }
    }

    /// Whether `call` is a jump that leaves nothing of this function on the stack.
    pub fn is_left_for_good(&self, call: &ProgramCall) -> bool {
        let is_jump = |code: CallInCode| code.kind != CallKind::Call && code.depth == 0;
        self.call_depths != CallDepths::WholeFrame && call.in_code.is_some_and(is_jump)
    }

    /// Sorts the calls, and keeps the deepest of those to each callee.
    pub fn merge_calls(&mut self) {
        let mut calls = std::mem::take(&mut self.calls);
        calls.sort_by_key(|call| {
            let bytes = Reverse(self.bytes_under(call));
            (
                call.callee,
                bytes,
                self.is_left_for_good(call),
                call.is_stated,
            )
        });
        calls.dedup_by_key(|call| call.callee);
        calls.shrink_to_fit();
        self.calls = calls;
    }

    /// The most bytes that it adds to a path. An unknown frame adds none.
    pub fn cost(&self) -> u64 {
        self.bytes
            .map_or(0, |bytes| bytes.saturating_add(self.adjustment))
    }
}

/// The records of all inputs, and the functions that they describe.
#[derive(Clone)]
pub struct Program {
    pub records: IdVec<RecordId, FrameRecord>,
    pub functions: IdVec<FunctionId, ProgramFunction>,
    /// The bytes that a call pushes, if the inputs name one target.
    pub return_address: Option<u64>,
    pub has_calls: bool,
    /// Functions that a `.ci` file shows called within their unit, while another unit defines the name too.
    /// Both count as called.
    pub maybe_overridden: Vec<Name>,
    /// The first name that a call finds several definitions of. All of them count as called.
    pub ambiguous_callee: Option<Name>,
    /// `None` unless a WebAssembly module is among the inputs.
    pub stack: Option<ShownStack>,
}

impl Program {
    pub fn new(
        records: IdVec<RecordId, FrameRecord>,
        functions: IdVec<FunctionId, ProgramFunction>,
    ) -> Self {
        Program {
            functions,
            return_address: None,
            has_calls: records.iter().any(|record| record.calls.is_some()),
            maybe_overridden: Vec::new(),
            ambiguous_callee: None,
            stack: None,
            records,
        }
    }

    pub fn name(&self, function: FunctionId) -> &Name {
        &self.functions[function].name
    }

    pub fn records_of(&self, function: FunctionId) -> impl Iterator<Item = &FrameRecord> {
        let records = &self.functions[function].records;
        records.iter().map(|&record| &self.records[record])
    }

    /// The records that tell which names `function` has. A linker may have given an object's aliases to others.
    pub fn naming_records(&self, function: FunctionId) -> impl Iterator<Item = &FrameRecord> {
        let is_linked = self.linked_file(function).is_some();
        self.records_of(function)
            .filter(move |record| !is_linked || record.evidence == Evidence::Linked)
    }

    /// What the machine code of `function` shows.
    pub fn code(&self, function: FunctionId) -> Option<&CodeFrame> {
        self.records_of(function)
            .find_map(|record| record.code.as_ref())
    }

    /// What its WebAssembly module says of `function`, on the shadow stack.
    pub fn wasm_origin(&self, function: FunctionId) -> Option<WasmOrigin> {
        self.records_of(function).find_map(|record| record.wasm)
    }

    /// Which of the two stacks it is of, if a WebAssembly module is loaded and that is certain.
    pub fn stack_kind(&self) -> Option<StackKind> {
        let stack = self.stack.as_ref()?;
        stack.is_certain.then_some(stack.kind)
    }

    pub fn is_of_shadow_stack(&self) -> bool {
        self.stack_kind() == Some(StackKind::Shadow)
    }

    /// The known places of a gap of `function`.
    pub fn sites(&self, GapReason { gap, function }: GapReason) -> Vec<&CallSite> {
        if gap == Gap::IndirectCall {
            let calls = self.functions[function].indirect_calls.iter();
            return calls.filter_map(|call| call.site.as_ref()).collect();
        }
        let gaps = self.code(function).into_iter().flat_map(|code| &code.gaps);
        gaps.filter(|other| Gap::of_code(other.kind) == gap)
            .map(|other| &other.site)
            .collect()
    }

    /// Whether a stack can start at `function`.
    pub fn may_be_root(&self, function: FunctionId) -> bool {
        let is_fragment = self.code(function).is_some_and(|code| code.is_fragment);
        let ProgramFunction {
            is_dropped,
            is_never_called,
            is_wrapper,
            ..
        } = self.functions[function];
        if is_wrapper && self.has_calls {
            return false;
        }
        self.is_defined(function) && !is_fragment && !is_dropped && !is_never_called
    }

    /// Where `function` is defined, from a record with a line if there is one.
    ///
    /// A dump's spelling of the path comes before that of the debug information, which holds the folder of the build.
    pub fn position(&self, function: FunctionId) -> Option<&Position> {
        let records = || self.records_of(function);
        let of_dumps = records().filter_map(|record| record.position.as_ref());
        let of_debug_info = records().filter_map(|record| record.defined_at.as_ref());
        of_dumps
            .chain(of_debug_info)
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
        let mut records = self.records_of(function);
        !self.functions[function].is_code_counted && records.any(|record| record.ignores_assembly)
    }
}
