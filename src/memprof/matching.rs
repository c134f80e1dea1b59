//! LLVM's `memprof-use` pass: which calls of a module the profile reaches. Each module is matched on its own.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::allocator::is_allocation;
use super::contexts::replaces;
use super::hinting::{Hinting, Member, hint};
use super::inputs::MatchInputs;
use super::options::Options;
use super::profile::{AllocSite, CallSite, FrameId, Record, Site, StackId, full_stack_id};
use super::salvage;
use crate::id::{Id, IdVec};
use crate::llvm::ir::{IrCallee, IrFunctionId, Module, ModuleId, module_entries};
use crate::symbols::md5_id;

/// A call that LLVM annotates.
pub struct Annotated {
    pub module: ModuleId,
    pub function: IrFunctionId,
    /// Among the function's calls, from 0, not counting intrinsics.
    pub index: usize,
    /// The call's own inline chain, innermost first.
    pub stack_ids: Vec<u64>,
    /// How many inlined frames inside that the profile does not know.
    pub dropped: usize,
    /// `None` for a call site.
    pub hinting: Option<Hinting>,
    /// The profile's call-site entries that fit.
    pub entries: Vec<StackId>,
    /// What an indirect call was seen to call.
    pub targets: Vec<u64>,
}

pub struct Matching {
    /// In module order.
    pub calls: Vec<Annotated>,
    /// For each module, each profile frame after salvage.
    pub spellings: Vec<Spelling>,
}

/// The profile's frames as one module sees them.
#[derive(Clone)]
pub struct Spelling {
    pub sites: IdVec<FrameId, Site>,
    pub ids: IdVec<FrameId, u64>,
}

impl Spelling {
    pub fn id(&self, frame: FrameId) -> u64 {
        self.ids[frame]
    }
}

impl Matching {
    pub fn new(inputs: &MatchInputs, options: &Options) -> Self {
        let sites: IdVec<FrameId, Site> = inputs
            .profile
            .frames
            .iter()
            .map(|frame| frame.site)
            .collect();
        let plain = Spelling {
            ids: sites.iter().map(|site| site.stack_id()).collect(),
            sites,
        };
        let spellings: Vec<Spelling> = if options.salvage {
            let anchors = salvage::profile_anchors(&inputs.profile);
            let respell = |module: &Module| {
                let (moves, mut spelling) = (
                    salvage::moves(&anchors, module, options.match_hot_cold_new),
                    plain.clone(),
                );
                for (site, id) in spelling.sites.iter_mut().zip(spelling.ids.iter_mut()) {
                    if let Some(&moved) = moves.get(site) {
                        (*site, *id) = (moved, moved.stack_id());
                    }
                }
                spelling
            };
            inputs.modules.par_iter().map(respell).collect()
        } else {
            vec![plain]
        };
        let mut matching = Matching {
            calls: Vec::new(),
            spellings,
        };
        let functions = module_entries(&inputs.modules).flat_map(|(index, module)| {
            module
                .definitions()
                .map(move |(function, _)| (index, function))
        });
        let annotate = |(module, function): (ModuleId, IrFunctionId)| {
            Matcher {
                inputs,
                options,
                spelling: matching.spelling(module),
                module,
            }
            .function(function)
        };
        matching.calls = functions
            .collect::<Vec<_>>()
            .into_par_iter()
            .flat_map_iter(annotate)
            .collect();
        matching
    }

    /// Without salvage all modules share one.
    pub fn spelling(&self, module: ModuleId) -> &Spelling {
        &self.spellings[module.index().min(self.spellings.len() - 1)]
    }
}

struct Matcher<'a> {
    inputs: &'a MatchInputs,
    options: &'a Options,
    spelling: &'a Spelling,
    module: ModuleId,
}

/// One function's record, by the stack id that a call must start with.
#[derive(Default)]
struct Index<'a> {
    allocs: FxHashMap<u64, Vec<&'a AllocSite>>,
    /// Each entry with the frame at which the key stands.
    calls: FxHashMap<u64, Vec<(&'a CallSite, usize)>>,
    has_columns: bool,
}

impl Matcher<'_> {
    fn index<'a>(&self, guid: u64, record: &'a Record) -> Index<'a> {
        let (profile, mut index) = (&self.inputs.profile, Index::default());
        let site = |frame: FrameId| self.spelling.sites[frame];
        for alloc in &record.allocs {
            if let Some(&leaf) = profile.stack(alloc.stack).first() {
                index
                    .allocs
                    .entry(self.spelling.id(leaf))
                    .or_default()
                    .push(alloc);
                index.has_columns |= site(leaf).column != 0;
            }
        }
        for call in &record.calls {
            for (start, &frame) in profile.stack(call.stack).iter().enumerate() {
                index
                    .calls
                    .entry(self.spelling.id(frame))
                    .or_default()
                    .push((call, start));
                index.has_columns |= site(frame).column != 0;
                if site(frame).guid == guid {
                    break;
                }
            }
        }
        index
    }

    fn function(&self, function: IrFunctionId) -> Vec<Annotated> {
        let (module, profile) = (&self.inputs.modules[self.module], &self.inputs.profile);
        let guid = md5_id(module.functions[function].name.symbol());
        let Some(record) = profile.records.get(&guid) else {
            return Vec::new();
        };
        let known = self.index(guid, record);
        let mut annotated = Vec::new();
        for (index, call) in module
            .calls_of(&module.functions[function])
            .iter()
            .enumerate()
        {
            let stack_id = |location: crate::llvm::ir::DebugLocation| {
                let site = Site::at(
                    module,
                    location,
                    self.inputs
                        .subprogram_guid(self.module, location.subprogram),
                );
                Site {
                    column: if known.has_columns { site.column } else { 0 },
                    ..site
                }
                .stack_id()
            };
            let mut stack_ids: Vec<u64> = module.inline_chain(call).map(stack_id).collect();
            let Some(dropped) = stack_ids
                .iter()
                .position(|id| known.allocs.contains_key(id) || known.calls.contains_key(id))
            else {
                continue;
            };
            stack_ids.drain(..dropped);
            // Frames beyond the call's own chain are never compared with the IR.
            let fits = |frames: &[FrameId]| {
                frames.len() >= stack_ids.len()
                    && frames
                        .iter()
                        .zip(&stack_ids)
                        .all(|(&frame, &id)| self.spelling.id(frame) == id)
            };
            let (mut hinting, mut entries, mut targets) = (None, Vec::new(), Vec::new());
            match known
                .allocs
                .get(&stack_ids[0])
                .filter(|_| is_allocation(module, call, self.options.match_hot_cold_new))
            {
                Some(allocs) => {
                    let members = self.members(
                        allocs
                            .iter()
                            .copied()
                            .filter(|alloc| fits(profile.stack(alloc.stack))),
                    );
                    hinting = (!members.is_empty())
                        .then(|| hint(members, profile, self.spelling, self.options));
                }
                None => {
                    for &(entry, start) in known.calls.get(&stack_ids[0]).into_iter().flatten() {
                        let frames = profile.stack(entry.stack);
                        if fits(&frames[start..]) {
                            entries.push(entry.stack);
                            targets.extend(
                                start.checked_sub(1).map_or(entry.callees.clone(), |inner| {
                                    vec![profile.frame(frames[inner]).site.guid]
                                }),
                            );
                        }
                    }
                }
            }
            targets.retain(|_| !matches!(call.callee, IrCallee::Direct(_)));
            if hinting.is_some() || !entries.is_empty() {
                annotated.push(Annotated {
                    module: self.module,
                    function,
                    index,
                    stack_ids,
                    dropped,
                    hinting,
                    entries,
                    targets,
                });
            }
        }
        annotated
    }

    /// One for each full stack id.
    fn members<'a>(&self, allocs: impl Iterator<Item = &'a AllocSite>) -> Vec<Member> {
        let (profile, mut members) = (&self.inputs.profile, Vec::<Member>::new());
        let mut places = FxHashMap::default();
        for alloc in allocs {
            let context = self.inputs.context_of(alloc);
            let salvaged = profile
                .stack(alloc.stack)
                .iter()
                .map(|&frame| self.spelling.sites[frame]);
            let is_moved = self.options.salvage && !salvaged.clone().eq(profile.sites(alloc.stack));
            let id = if is_moved {
                full_stack_id(salvaged)
            } else {
                self.inputs.contexts[context].full_stack_id
            };
            let member = Member::new(
                id,
                context,
                *alloc,
                self.options.temperature(&alloc.counters),
            );
            let place = *places.entry(id).or_insert(members.len());
            match members.get_mut(place) {
                None => members.push(member),
                Some(kept) => {
                    let mut merged = std::mem::take(&mut kept.merged);
                    merged.extend((kept.context != context).then_some(context));
                    if replaces(&alloc.counters, &kept.alloc.counters, self.options) {
                        merged.push(kept.context);
                        *kept = member;
                    }
                    merged.retain(|&other| other != kept.context);
                    kept.merged = merged;
                }
            }
        }
        members
    }
}
