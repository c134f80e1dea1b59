//! The loaded modules as one build, indexed the way a profile refers to code.

use rustc_hash::{FxHashMap, FxHashSet};

use super::cause::Cause;
use crate::id::IdVec;
use crate::llvm::ir::{IrCallId, IrFunction, IrFunctionId, Module, ModuleId, module_entries};
use crate::memprof::allocator::is_allocation;
use crate::memprof::inputs::{MatchInputs, without_unique_suffix};
use crate::memprof::options::Options;
use crate::memprof::profile::Site;
use crate::memprof::salvage::ALLOCATOR;
use crate::symbols::{Name, Position, canonical, profile_guid};

/// A call in the source, made or inlined.
pub struct SourceCall {
    pub site: Site,
    pub position: Position,
    /// An indirect call has none.
    pub callee: Option<SourceCallee>,
    /// The allocation calls that are made here or were inlined from here.
    pub allocations: Vec<AllocationCall>,
}

/// The function that a [`SourceCall`] calls.
pub struct SourceCallee {
    pub guid: u64,
    pub name: Name,
}

/// An allocation call of the IR that has a [`SourceCall`] in its inline chain.
pub struct AllocationCall {
    pub module: ModuleId,
    pub call: IrCallId,
    /// Where the source call is in the chain, counted from the innermost frame.
    pub depth: usize,
}

impl SourceCall {
    pub fn callee_guid(&self) -> Option<u64> {
        self.callee.as_ref().map(|callee| callee.guid)
    }

    /// Whether the profile can have seen this call lead to `callee`, which may be [`ALLOCATOR`].
    pub fn leads_to(&self, callee: u64) -> bool {
        self.callee_guid() == Some(callee) || (callee == ALLOCATOR && !self.allocations.is_empty())
    }
}

/// A function of the source, as all its definitions and inlined copies show it.
#[derive(Default)]
pub struct SourceFunction {
    /// False if it is only seen inlined, where some of its calls may have been optimized away.
    pub is_defined: bool,
    pub position: Option<Position>,
    /// In order of position.
    pub calls: Vec<SourceCall>,
    /// Whether any of its calls has a column.
    pub has_columns: bool,
    /// A flaw of its definition that no frame of it survives.
    pub flaw: Option<Cause>,
}

/// The functions and calls of all modules, by GUID.
#[derive(Default)]
pub struct CodeIndex {
    pub functions: FxHashMap<u64, SourceFunction>,
    /// Every function that a module declares or defines.
    pub declared: FxHashSet<u64>,
    /// GUIDs that a function here would have had with other flags, with the cause of the difference.
    pub variant_guids: FxHashMap<u64, Cause>,
}

/// Where each call is in its function's list, by its site and its callee's GUID.
type CallPositions = FxHashMap<(Site, Option<u64>), usize>;

impl CodeIndex {
    pub fn new(inputs: &MatchInputs, options: &Options) -> Self {
        let mut code = CodeIndex::default();
        let mut positions = CallPositions::default();
        for (id, module) in module_entries(&inputs.modules) {
            let guids: IdVec<IrFunctionId, u64> = module
                .functions
                .iter()
                .map(|function| profile_guid(function.name.symbol()))
                .collect();
            code.add_subprograms(inputs, id);
            code.declared.extend(&guids);
            for (function, definition) in module.definitions() {
                code.add_definition(guids[function], flaw_of(module, definition));
            }
            code.add_calls(inputs, options, id, &guids, &mut positions);
        }
        for function in code.functions.values_mut() {
            function.calls.sort_by_key(|call| call.site);
            function.has_columns = function.calls.iter().any(|call| call.site.column != 0);
        }
        code
    }

    fn add_subprograms(&mut self, inputs: &MatchInputs, module: ModuleId) {
        for (id, subprogram) in inputs.modules[module].subprograms.entries() {
            let guid = inputs.subprogram_guid(module, id);
            let function = self.functions.entry(guid).or_default();
            function.position.get_or_insert(subprogram.position());
            if subprogram.has_linkage_name {
                self.variant_guids
                    .insert(profile_guid(&subprogram.short_name), Cause::NoLinkageNames);
            }
            let symbol = subprogram.name.symbol();
            let stem = without_unique_suffix(symbol);
            if stem != symbol {
                self.variant_guids
                    .insert(profile_guid(stem), Cause::UniqueNames);
            }
        }
    }

    fn add_definition(&mut self, guid: u64, flaw: Option<Cause>) {
        let function = self.functions.entry(guid).or_default();
        let has_sound_definition = function.is_defined && function.flaw.is_none();
        if !has_sound_definition {
            function.flaw = flaw;
        }
        function.is_defined = true;
    }

    fn add_calls(
        &mut self,
        inputs: &MatchInputs,
        options: &Options,
        module_id: ModuleId,
        guids: &IdVec<IrFunctionId, u64>,
        positions: &mut CallPositions,
    ) {
        let module = &inputs.modules[module_id];
        for (call_id, call) in module.calls.entries() {
            let allocates = is_allocation(module, call, options);
            let mut callee = call
                .callee
                .function()
                .map(|function| (guids[function], &module.functions[function].name));
            for (depth, location) in module.inline_chain(call).enumerate() {
                let site = inputs.site_of(module_id, location);
                let calls = &mut self.functions.entry(site.guid).or_default().calls;
                let key = (site, callee.map(|(guid, _)| guid));
                let position = *positions.entry(key).or_insert(calls.len());
                if position == calls.len() {
                    calls.push(SourceCall {
                        site,
                        position: module.position(location),
                        callee: callee.map(|(guid, name)| SourceCallee {
                            guid,
                            name: name.clone(),
                        }),
                        allocations: Vec::new(),
                    });
                }
                if allocates {
                    calls[position].allocations.push(AllocationCall {
                        module: module_id,
                        call: call_id,
                        depth,
                    });
                }
                callee = Some((site.guid, &module.subprogram(location).name));
            }
        }
    }

    /// The calls at a profile's site. One without a column stands for its whole line.
    pub fn calls_at(&self, site: Site) -> &[SourceCall] {
        let Some(function) = self.functions.get(&site.guid) else {
            return &[];
        };
        let mut last = site;
        if site.column == 0 {
            last.column = u32::MAX;
        }
        let start = function.calls.partition_point(|call| call.site < site);
        let end = function.calls.partition_point(|call| call.site <= last);
        &function.calls[start..end]
    }

    /// Where the function with this GUID starts in the source.
    pub fn function_position(&self, guid: u64) -> Option<Position> {
        self.functions.get(&guid)?.position.clone()
    }

    /// Whether no module defines, inlines or declares this function.
    pub fn lacks(&self, guid: u64) -> bool {
        !self.functions.contains_key(&guid) && !self.declared.contains(&guid)
    }
}

/// What keeps every frame of a definition from matching, if anything does.
fn flaw_of(module: &Module, definition: &IrFunction) -> Option<Cause> {
    let symbol = definition.name.symbol();
    if let Some(id) = definition.subprogram {
        let subprogram = &module.subprograms[id];
        if !subprogram.has_linkage_name
            && symbol.starts_with('_')
            && subprogram.name != definition.name
        {
            return Some(Cause::NoLinkageNames);
        }
    } else if module
        .calls_of(definition)
        .iter()
        .all(|call| call.location.is_none())
    {
        return Some(Cause::NoDebugInfo);
    }
    if canonical(symbol) != symbol {
        return Some(Cause::SymbolSuffix);
    }
    None
}
