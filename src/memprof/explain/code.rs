//! The loaded modules as one build, indexed the way a profile refers to code.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::id::IdVec;
use crate::llvm::ir::{IrCallId, IrFunctionId, ModuleId, module_entries};
use crate::memprof::allocator::is_allocation;
use crate::memprof::inputs::MatchInputs;
use crate::memprof::options::Options;
use crate::memprof::profile::Site;
use crate::symbols::{Name, Position, canonical, profile_guid};

/// A call in the source, made or inlined.
pub struct Place {
    pub site: Site,
    pub position: Position,
    /// `None` for an indirect call.
    pub callee: Option<(u64, Name)>,
    /// The allocation calls that are made here or were inlined from here: module, call, and depth in its chain.
    pub allocations: Vec<(ModuleId, IrCallId, usize)>,
}

impl Place {
    /// Whether the profile can have seen this call lead to `callee`, where 0 stands for the allocator.
    pub fn leads_to(&self, callee: u64) -> bool {
        self.callee
            .as_ref()
            .is_some_and(|(guid, _)| *guid == callee)
            || (callee == 0 && !self.allocations.is_empty())
    }
}

#[derive(Default)]
pub struct Function {
    /// False if it is only seen inlined, where some of its calls may have been optimized away.
    pub is_defined: bool,
    pub position: Option<Position>,
    /// In order of position.
    pub places: Vec<Place>,
    /// Its definition has a flaw that no frame of it survives.
    pub flaw: Option<super::Cause>,
}

#[derive(Default)]
pub struct Code {
    pub functions: FxHashMap<u64, Function>,
    pub declared: FxHashSet<u64>,
    /// GUIDs that a function here would have had with other flags, with the cause of the difference.
    pub misspelled: FxHashMap<u64, super::Cause>,
}

impl Code {
    pub fn new(inputs: &MatchInputs, options: &Options) -> Self {
        use super::Cause;
        let mut code = Code::default();
        let mut indices: FxHashMap<(Site, Option<u64>), usize> = FxHashMap::default();
        for (number, module) in module_entries(&inputs.modules) {
            for (id, sub) in module.subprograms.entries() {
                let guid = inputs.subprogram_guid(number, id);
                code.functions
                    .entry(guid)
                    .or_default()
                    .position
                    .get_or_insert(sub.position());
                if sub.has_linkage_name {
                    code.misspelled
                        .insert(profile_guid(&sub.short_name), Cause::NoLinkageNames);
                }
                code.misspelled.extend(
                    sub.name
                        .symbol()
                        .split_once(".__uniq.")
                        .map(|(stem, _)| (profile_guid(stem), Cause::UniqueNames)),
                );
            }
            let symbols: IdVec<IrFunctionId, u64> = module
                .functions
                .iter()
                .map(|function| profile_guid(function.name.symbol()))
                .collect();
            code.declared.extend(&symbols);

            for (index, definition) in module.definitions() {
                let sub = definition.subprogram.map(|sub| &module.subprograms[sub]);
                let is_located = module
                    .calls_of(definition)
                    .iter()
                    .any(|call| call.location.is_some());
                let function = code.functions.entry(symbols[index]).or_default();
                let flaw = match sub {
                    None if !is_located => Some(Cause::NoDebugInfo),
                    Some(sub)
                        if !sub.has_linkage_name
                            && definition.name.symbol().starts_with('_')
                            && sub.name != definition.name =>
                    {
                        Some(Cause::NoLinkageNames)
                    }
                    _ => (canonical(definition.name.symbol()) != definition.name.symbol())
                        .then_some(Cause::SymbolSuffix),
                };
                // One sound definition is enough.
                function.flaw = flaw.filter(|_| !function.is_defined || function.flaw.is_some());
                function.is_defined = true;
            }
            for (index, call) in module.calls.entries() {
                let mut callee = call
                    .callee
                    .function()
                    .map(|function| (symbols[function], &module.functions[function].name));
                let allocates = is_allocation(module, call, options.match_hot_cold_new);
                for (depth, location) in module.inline_chain(call).enumerate() {
                    let site = Site::at(
                        module,
                        location,
                        inputs.subprogram_guid(number, location.subprogram),
                    );
                    let places = &mut code.functions.entry(site.guid).or_default().places;
                    let place = *indices
                        .entry((site, callee.map(|(guid, _)| guid)))
                        .or_insert(places.len());
                    if place == places.len() {
                        let callee = callee.map(|(guid, name)| (guid, name.clone()));
                        places.push(Place {
                            site,
                            position: module.position(location),
                            callee,
                            allocations: Vec::new(),
                        });
                    }
                    places[place]
                        .allocations
                        .extend(allocates.then_some((number, index, depth)));
                    callee = Some((site.guid, &module.subprogram(location).name));
                }
            }
        }
        code.functions
            .values_mut()
            .for_each(|function| function.places.sort_by_key(|place| place.site));
        code
    }

    /// The calls at a profile's site. One without a column stands for its whole line.
    pub fn places_at(&self, site: Site) -> &[Place] {
        let places = self
            .functions
            .get(&site.guid)
            .map_or(&[][..], |function| &function.places);
        let last = Site {
            column: if site.column == 0 {
                u32::MAX
            } else {
                site.column
            },
            ..site
        };
        &places[places.partition_point(|place| place.site < site)
            ..places.partition_point(|place| place.site <= last)]
    }
}
