//! LLVM's `memprof-use` pass: which calls of a module the profile reaches. Each module is matched on its own.
//!
//! This follows `readMemprof` in LLVM's `lib/Transforms/Instrumentation/MemProfUse.cpp`.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::allocator::is_allocation;
use super::contexts::replaces;
use super::hinting::{Hinting, MatchedContext};
use super::inputs::MatchInputs;
use super::module_frames::ModuleFrames;
use super::options::Options;
use super::profile::{
    AllocSite, CallSiteEntry, FrameId, FunctionRecord, Profile, StackId, full_stack_id,
};
use super::salvage;
use super::treatment::Treatment;
use crate::id::{Id, IdVec, define_id};
use crate::llvm::ir::{DebugLocation, IrCall, IrCallee, IrFunctionId, ModuleId, module_entries};
use crate::symbols::md5_id;

define_id! {
    /// An annotated call of one [`Matching`].
    pub AnnotatedCallId
}

/// A call that LLVM annotates.
pub struct AnnotatedCall {
    pub module: ModuleId,
    pub function: IrFunctionId,
    /// Its position among the function's calls, from 0, not counting intrinsics.
    pub index: usize,
    /// The call's own inline chain, innermost first.
    pub stack_ids: Vec<u64>,
    /// How many inlined frames lie inside `stack_ids`, and were left out because the profile does not know them.
    pub dropped_frames: usize,
    /// The hint of an allocation call. Other calls have none.
    pub hinting: Option<Hinting>,
    /// The profile's call-site entries that fit.
    pub entries: Vec<StackId>,
    /// The GUIDs of what an indirect call was seen to call.
    pub targets: Vec<u64>,
}

impl AnnotatedCall {
    /// The contexts that match it, if it is an allocation call.
    pub fn contexts(&self) -> &[MatchedContext] {
        match &self.hinting {
            Some(hinting) => &hinting.contexts,
            None => &[],
        }
    }
}

/// The result of matching the profile against every module.
pub struct Matching {
    /// In the order of the modules, and of the calls in each.
    pub calls: IdVec<AnnotatedCallId, AnnotatedCall>,
    /// One for each module with salvage, and else one for all.
    module_frames: Vec<ModuleFrames>,
}

impl Matching {
    pub fn new(inputs: &MatchInputs, options: &Options) -> Self {
        let mut matching = Matching {
            calls: IdVec::default(),
            module_frames: frames_of_modules(inputs, options),
        };
        let mut functions = Vec::new();
        for (module_id, module) in module_entries(&inputs.modules) {
            functions.extend(
                module
                    .definitions()
                    .map(|(function, _)| (module_id, function)),
            );
        }
        let calls: Vec<AnnotatedCall> = functions
            .into_par_iter()
            .filter_map(|(module, function)| {
                FunctionMatcher::new(
                    inputs,
                    options,
                    matching.frames_in(module),
                    module,
                    function,
                )
            })
            .flat_map_iter(|matcher| matcher.annotate_calls())
            .collect();
        matching.calls = calls.into();
        matching
    }

    /// The profile's frames as this module sees them.
    pub fn frames_in(&self, module: ModuleId) -> &ModuleFrames {
        &self.module_frames[module.index().min(self.module_frames.len() - 1)]
    }

    /// Every way in which some module sees the profile's frames.
    pub fn all_module_frames(&self) -> &[ModuleFrames] {
        &self.module_frames
    }
}

fn frames_of_modules(inputs: &MatchInputs, options: &Options) -> Vec<ModuleFrames> {
    let unmoved = ModuleFrames::unmoved(&inputs.profile);
    if !options.salvage {
        return vec![unmoved];
    }
    let anchors = salvage::profile_anchors(&inputs.profile);
    inputs
        .modules
        .par_iter()
        .map(|module| unmoved.moved(&salvage::moves(&anchors, module, options)))
        .collect()
}

/// A call-site entry from one of its frames outwards.
struct EntrySuffix<'a> {
    entry: &'a CallSiteEntry,
    start: usize,
}

/// One function's record, by the stack id that a call must start with.
#[derive(Default)]
struct RecordIndex<'a> {
    allocs: FxHashMap<u64, Vec<&'a AllocSite>>,
    calls: FxHashMap<u64, Vec<EntrySuffix<'a>>>,
    /// If the record has no columns, those of the IR are ignored.
    has_columns: bool,
}

impl<'a> RecordIndex<'a> {
    fn new(
        guid: u64,
        record: &'a FunctionRecord,
        profile: &Profile,
        frames: &ModuleFrames,
    ) -> Self {
        let mut index = RecordIndex::default();
        for alloc in &record.allocs {
            if let Some(&leaf) = profile.stack(alloc.stack).first() {
                index
                    .allocs
                    .entry(frames.stack_id(leaf))
                    .or_default()
                    .push(alloc);
                index.has_columns |= frames.site(leaf).column != 0;
            }
        }
        for entry in &record.calls {
            for (start, &frame) in profile.stack(entry.stack).iter().enumerate() {
                let suffixes = index.calls.entry(frames.stack_id(frame)).or_default();
                suffixes.push(EntrySuffix { entry, start });
                let site = frames.site(frame);
                index.has_columns |= site.column != 0;
                if site.guid == guid {
                    break;
                }
            }
        }
        index
    }

    fn contains(&self, stack_id: u64) -> bool {
        self.allocs.contains_key(&stack_id) || self.calls.contains_key(&stack_id)
    }
}

/// One function of the IR with its record, ready to be matched.
struct FunctionMatcher<'a> {
    inputs: &'a MatchInputs,
    options: &'a Options,
    frames: &'a ModuleFrames,
    module: ModuleId,
    function: IrFunctionId,
    record: RecordIndex<'a>,
}

impl<'a> FunctionMatcher<'a> {
    /// A matcher for the function, if the profile has a record for it.
    fn new(
        inputs: &'a MatchInputs,
        options: &'a Options,
        frames: &'a ModuleFrames,
        module: ModuleId,
        function: IrFunctionId,
    ) -> Option<Self> {
        let guid = md5_id(inputs.modules[module].functions[function].name.symbol());
        let record = inputs.profile.records.get(&guid)?;
        Some(FunctionMatcher {
            inputs,
            options,
            frames,
            module,
            function,
            record: RecordIndex::new(guid, record, &inputs.profile, frames),
        })
    }

    fn annotate_calls(&self) -> Vec<AnnotatedCall> {
        let module = &self.inputs.modules[self.module];
        let calls = module.calls_of(&module.functions[self.function]);
        calls
            .iter()
            .enumerate()
            .filter_map(|(index, call)| self.annotate(index, call))
            .collect()
    }

    fn annotate(&self, index: usize, call: &IrCall) -> Option<AnnotatedCall> {
        let module = &self.inputs.modules[self.module];
        let mut stack_ids: Vec<u64> = module
            .inline_chain(call)
            .map(|location| self.stack_id(location))
            .collect();
        let dropped_frames = stack_ids.iter().position(|&id| self.record.contains(id))?;
        stack_ids.drain(..dropped_frames);

        let mut annotated = AnnotatedCall {
            module: self.module,
            function: self.function,
            index,
            stack_ids,
            dropped_frames,
            hinting: None,
            entries: Vec::new(),
            targets: Vec::new(),
        };
        if let Some(allocs) = self.record.allocs.get(&annotated.stack_ids[0])
            && is_allocation(module, call, self.options)
        {
            let contexts = self.matching_contexts(allocs, &annotated.stack_ids);
            if contexts.is_empty() {
                return None;
            }
            annotated.hinting = Some(Hinting::new(
                contexts,
                &self.inputs.profile,
                self.frames,
                self.options,
            ));
        } else {
            self.add_call_site_entries(&mut annotated, call);
            if annotated.entries.is_empty() {
                return None;
            }
        }
        Some(annotated)
    }

    fn stack_id(&self, location: DebugLocation) -> u64 {
        let mut site = self.inputs.site_of(self.module, location);
        if !self.record.has_columns {
            site.column = 0;
        }
        site.stack_id()
    }

    /// Whether a stack of the profile starts with a call's inline chain, as in LLVM's
    /// `stackFrameIncludesInlinedCallStack`. Frames beyond that chain are never compared with the IR.
    fn starts_with(&self, stack: &[FrameId], chain: &[u64]) -> bool {
        stack.len() >= chain.len()
            && self
                .frames
                .stack_ids(stack)
                .zip(chain)
                .all(|(profiled, &id)| profiled == id)
    }

    fn add_call_site_entries(&self, annotated: &mut AnnotatedCall, call: &IrCall) {
        let profile = &self.inputs.profile;
        let Some(suffixes) = self.record.calls.get(&annotated.stack_ids[0]) else {
            return;
        };
        for &EntrySuffix { entry, start } in suffixes {
            let stack = profile.stack(entry.stack);
            if !self.starts_with(&stack[start..], &annotated.stack_ids) {
                continue;
            }
            annotated.entries.push(entry.stack);
            if matches!(call.callee, IrCallee::Direct(_)) {
                continue;
            }
            match stack[..start].last() {
                // The profiled binary had the target inlined at this call.
                Some(&inlined) => annotated.targets.push(profile.frame(inlined).site.guid),
                None => annotated.targets.extend(&entry.callees),
            }
        }
    }

    /// The contexts among `allocs` that start with `chain`, one for each full stack id.
    fn matching_contexts(&self, allocs: &[&AllocSite], chain: &[u64]) -> Vec<MatchedContext> {
        let mut contexts: Vec<MatchedContext> = Vec::new();
        let mut positions = FxHashMap::default();
        for alloc in allocs {
            if !self.starts_with(self.inputs.profile.stack(alloc.stack), chain) {
                continue;
            }
            let matched = self.matched_context(alloc);
            let position = *positions
                .entry(matched.full_stack_id)
                .or_insert(contexts.len());
            match contexts.get_mut(position) {
                Some(kept) => self.merge_duplicate(kept, matched),
                None => contexts.push(matched),
            }
        }
        contexts
    }

    fn matched_context(&self, alloc: &AllocSite) -> MatchedContext {
        let profile = &self.inputs.profile;
        let context = self.inputs.context_of(alloc);
        let salvaged = profile
            .stack(alloc.stack)
            .iter()
            .map(|&frame| self.frames.site(frame));
        let is_moved = self.options.salvage && !salvaged.clone().eq(profile.sites(alloc.stack));
        let full_stack_id = if is_moved {
            full_stack_id(salvaged)
        } else {
            self.inputs.contexts[context].full_stack_id
        };
        MatchedContext {
            full_stack_id,
            context,
            merged: Vec::new(),
            alloc: *alloc,
            temperature: self.options.temperature(&alloc.counters),
            treatment: Treatment::Unlisted,
            frames_kept: 0,
        }
    }

    /// Leaves in `kept` the one of two contexts with equal ids that LLVM keeps, and notes the other as merged into it.
    fn merge_duplicate(&self, kept: &mut MatchedContext, later: MatchedContext) {
        let mut merged = std::mem::take(&mut kept.merged);
        if later.context != kept.context {
            merged.push(later.context);
        }
        if replaces(&later.alloc.counters, &kept.alloc.counters, self.options) {
            merged.push(kept.context);
            *kept = later;
        }
        merged.retain(|&other| other != kept.context);
        kept.merged = merged;
    }
}
