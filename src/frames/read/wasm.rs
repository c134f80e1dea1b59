//! WebAssembly modules and objects: the frames on the shadow stack, and the calls, from the code.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::binary::code::Found;
use crate::binary::wasm::{
    self, StackPointer, WasmAnalysis, WasmBinding, WasmCall, WasmCallee, WasmCode, WasmFunctionId,
    WasmLines, WasmModule,
};
use crate::frames::model::{
    CallInCode, CallSite, CallTarget, CodeFrame, CodeGap, Evidence, FrameRecord, RecordedCall,
    SymbolBinding, WasmOrigin,
};
use crate::id::{Id, IdVec};
use crate::input::{Fault, FileLocation, Input, Log};
use crate::symbols::Name;
use crate::view::format::counted;

/// What one module or object gives.
pub struct WasmFile {
    pub path: Arc<str>,
    pub is_relocatable: bool,
    /// One for each function that it defines. WAMR numbers them in this order.
    pub records: Vec<FrameRecord>,
    /// The names that the `name` section has, by WAMR's numbers.
    pub names: FxHashMap<u64, String>,
}

pub fn read(input: &Input, log: &mut Log) -> Result<WasmFile, Fault> {
    let module = WasmModule::parse(input.bytes, log)?;
    let analysis = wasm::analyse(&module);
    for warning in warnings(&module, &analysis) {
        log.warn(FileLocation::File, warning);
    }
    let reader = ModuleReader {
        module: &module,
        analysis: &analysis,
        lines: WasmLines::of(&module),
        names: module.functions.ids().map(|id| module.name(id)).collect(),
        path: input.path.into(),
        has_names: module.has_names(),
        stack_bytes: analysis.pointer.stack_bytes(&module),
    };
    let definitions = module.definitions().zip(&analysis.codes);
    let records: Vec<FrameRecord> = definitions
        .map(|((id, _), code)| reader.record(id, code))
        .collect();
    let mut names = FxHashMap::default();
    for &(index, name) in &module.listed_names {
        if let Some(number) = u64::from(index).checked_sub(module.imported_functions as u64) {
            names.insert(number, name.to_owned());
        }
    }
    log.records += records.len().max(names.len());
    Ok(WasmFile {
        path: reader.path,
        is_relocatable: module.is_relocatable,
        records,
        names,
    })
}

fn warnings(module: &WasmModule, analysis: &WasmAnalysis) -> Vec<String> {
    let mut warnings = Vec::new();
    if analysis.codes.is_empty() {
        return warnings;
    }
    match analysis.pointer {
        StackPointer::Inferred(index) => warnings.push(format!(
            "no global is named __stack_pointer; global {index} is taken for it, since it alone is used to make frames"
        )),
        StackPointer::Unknown => warnings.push(
            "no global is named __stack_pointer, and the code does not show which it is; its shadow stack is unknown".into(),
        ),
        StackPointer::Several => warnings.push(
            "several globals are used to make frames, so its shadow stack is unknown; open the modules from before they were merged".into(),
        ),
        StackPointer::Named(_) | StackPointer::Absent => {}
    }
    if !module.has_names() {
        warnings.push(
            "it is stripped, so only its exports have names; link with -g or --no-wasm-opt, and without -s"
                .into(),
        );
    }
    let left_out = analysis.tables.types_left_out();
    if left_out > 0 {
        warnings.push(format!(
            "its table has too many functions of {} to follow, so calls of those are gaps",
            counted(left_out, "type")
        ));
    }
    warnings
}

/// The translator of a module's analysis into records.
struct ModuleReader<'m, 'a> {
    module: &'m WasmModule<'a>,
    analysis: &'m WasmAnalysis<'a>,
    lines: Option<WasmLines<'a>>,
    names: IdVec<WasmFunctionId, Name>,
    path: Arc<str>,
    has_names: bool,
    stack_bytes: Option<u64>,
}

impl ModuleReader<'_, '_> {
    fn record(&self, id: WasmFunctionId, code: &WasmCode) -> FrameRecord {
        let function = &self.module.functions[id];
        let is_linked = !self.module.is_relocatable;
        let evidence = if is_linked {
            Evidence::Linked
        } else {
            Evidence::Object
        };
        let has_frames = !matches!(
            self.analysis.pointer,
            StackPointer::Unknown | StackPointer::Several
        );
        FrameRecord {
            aliases: self.module.aliases(id),
            binding: match function.binding() {
                Some(WasmBinding::Strong) => SymbolBinding::Strong,
                Some(WasmBinding::Weak) => SymbolBinding::Weak,
                Some(WasmBinding::Local) => SymbolBinding::Local,
                None => SymbolBinding::Unknown,
            },
            code_bytes: Some(function.code_bytes()),
            // Without names it cannot show which functions of its objects the linker dropped.
            is_in_executable: is_linked && self.has_names,
            defined_at: self
                .lines
                .as_ref()
                .and_then(|lines| lines.position(function)),
            code: has_frames.then(|| self.frame(id, code)),
            // Only a frame has gaps that can say where the calls are incomplete.
            calls: (has_frames || code.is_whole()).then(|| self.calls(id, code)),
            return_address: Some(0),
            wasm: Some(WasmOrigin {
                is_entry: is_linked && function.is_entry(),
                is_whole: code.is_whole(),
                stack_bytes: self.stack_bytes,
            }),
            ..FrameRecord::new(self.names[id].clone(), None, evidence, &self.path)
        }
    }

    fn frame(&self, id: WasmFunctionId, code: &WasmCode) -> CodeFrame {
        let gaps = code.gaps.iter().map(|gap| CodeGap {
            kind: gap.kind,
            site: self.site(id, gap.offset),
        });
        CodeFrame {
            bytes: code.bytes,
            gaps: gaps.collect(),
            pointer_calls: Vec::new(),
            followed: Vec::new(),
            is_fragment: false,
            is_taken: self.module.functions[id].is_taken,
        }
    }

    /// The deepest call of each callee, and then every call whose targets are not all known.
    fn calls(&self, caller: WasmFunctionId, code: &WasmCode) -> Vec<RecordedCall> {
        let mut deepest = code.calls.clone();
        deepest.sort_by_key(|call| (call.callee, Reverse(call.depth), call.kind));
        deepest.dedup_by_key(|call| call.callee);
        let mut calls = Vec::new();
        for call in &deepest {
            let mut add = |target, found| calls.push(recorded(call, target, found));
            match call.callee {
                WasmCallee::Function(id) => add(self.target(caller, id), Found::Direct),
                WasmCallee::Weak(symbol) => {
                    add(CallTarget::Symbol(Name::new(symbol)), Found::Direct);
                }
                WasmCallee::Table { table, type_index } => {
                    for &id in self.analysis.tables.targets(table, type_index).functions {
                        add(self.target(caller, id), Found::Table);
                    }
                }
                WasmCallee::Reference => {}
            }
        }
        for call in code.calls.iter().filter(|call| self.is_open(call)) {
            calls.push(RecordedCall {
                site: Some(self.site(caller, call.offset)),
                ..recorded(call, CallTarget::Indirect, Found::Unresolved)
            });
        }
        calls
    }

    fn is_open(&self, call: &WasmCall) -> bool {
        match call.callee {
            WasmCallee::Function(_) | WasmCallee::Weak(_) => false,
            WasmCallee::Table { table, type_index } => {
                !self.analysis.tables.targets(table, type_index).is_complete
            }
            WasmCallee::Reference => true,
        }
    }

    fn target(&self, caller: WasmFunctionId, callee: WasmFunctionId) -> CallTarget {
        if callee.index() >= self.module.imported_functions {
            return CallTarget::sibling(caller.index(), callee.index());
        }
        let name = self.names[callee].clone();
        if self.module.functions[callee].is_system_call() {
            CallTarget::SystemCall(name)
        } else if self.module.is_relocatable {
            CallTarget::Symbol(name)
        } else {
            CallTarget::Import(name)
        }
    }

    fn site(&self, id: WasmFunctionId, offset: u32) -> CallSite {
        let function = &self.module.functions[id];
        match self
            .lines
            .as_ref()
            .map(|lines| lines.chain(function, offset))
        {
            Some(chain) if !chain.is_empty() => CallSite::Inlined(chain.into()),
            _ => CallSite::Offset(offset),
        }
    }
}

fn recorded(call: &WasmCall, target: CallTarget, found: Found) -> RecordedCall {
    RecordedCall {
        target,
        site: Some(CallSite::Offset(call.offset)),
        in_code: Some(CallInCode {
            depth: call.depth,
            kind: call.kind,
            found,
        }),
    }
}
