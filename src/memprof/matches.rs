//! The Matches subject: a profile, the IR and the options, with the analyses that its views share.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

use super::built_hints::{BuiltHints, FrameCause, HintSource};
use super::contexts::ProfiledContextId;
use super::counters::Counters;
use super::explain::{Cause, Explanation, Verdict};
use super::hinting::MatchedContext;
use super::inputs::MatchInputs;
use super::matching::{AnnotatedCall, AnnotatedCallId, Matching};
use super::options::{Options, Temperature};
use super::profile::{FrameId, Site};
use crate::id::IdVec;
use crate::lazy::Lazy;
use crate::symbols::Name;
use crate::view::PaneId;

pub const PANE: PaneId = PaneId::new("matches", "Matches");

/// How the mangled names of the C++ library start: `std` and its abbreviations, `__gnu_cxx`, `new` and `new[]`.
const LIBRARY_PREFIXES: [&str; 7] = ["St", "Sa", "Ss", "Sb", "9__gnu_cxx", "nw", "na"];

/// A profile matched against IR under one set of options. Each analysis is made when a view first needs it.
pub struct Matches {
    pub(super) inputs: Arc<MatchInputs>,
    pub(super) options: Options,
    hint_source: Option<Arc<dyn HintSource>>,
    analyses: Arc<Analyses>,
}

/// What follows from the inputs and the options alone.
#[derive(Default)]
struct Analyses {
    matching: Lazy<IndexedMatching>,
    frame_causes: Lazy<FxHashMap<u64, FrameCause>>,
    ir_has_used_profile: Lazy<bool>,
    explanation: Lazy<Explanation>,
    frame_functions: Lazy<IdVec<FrameId, FrameFunction>>,
}

/// A matching, with the way from each context to the calls that it matches.
struct IndexedMatching {
    matching: Matching,
    by_context: IdVec<ProfiledContextId, Vec<ContextAtCall>>,
}

/// One context of one allocation call.
#[derive(Clone, Copy)]
pub(super) struct ContextAtCall {
    pub call: AnnotatedCallId,
    /// Its position among the call's contexts.
    pub position: usize,
}

/// The function that a frame of the profile is in.
struct FrameFunction {
    name: Name,
    is_library: bool,
}

impl Matches {
    pub fn new(inputs: Arc<MatchInputs>, options: Options) -> Self {
        Matches {
            inputs,
            options,
            hint_source: None,
            analyses: Arc::default(),
        }
    }

    /// The same, with the knowledge of what the build did with each context.
    pub fn with_hint_source(&self, source: Arc<dyn HintSource>) -> Self {
        Matches {
            inputs: self.inputs.clone(),
            options: self.options,
            hint_source: Some(source),
            analyses: self.analyses.clone(),
        }
    }

    /// The same build, matched under other options.
    pub(super) fn with_options(&self, options: Options) -> Self {
        Matches {
            hint_source: self.hint_source.clone(),
            ..Matches::new(self.inputs.clone(), options)
        }
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The hints of the build, which are found in parallel. A view whose cells need them must ask while it is built.
    pub(super) fn built_hints(&self) -> &BuiltHints {
        static NONE: LazyLock<BuiltHints> = LazyLock::new(BuiltHints::default);
        match &self.hint_source {
            Some(source) => source.built_hints(),
            None => &NONE,
        }
    }

    /// By stack id, why frames have no call. It is made in parallel, as the explanation is.
    pub fn frame_causes(&self) -> &FxHashMap<u64, FrameCause> {
        self.analyses.frame_causes.get_or_init(|| {
            let mut causes = FxHashMap::default();
            if !self.has_profile() {
                return causes;
            }
            for (id, frame) in self.inputs.profile.frames.entries() {
                if let Some(cause) = self.explanation().whereabouts(id).cause(frame.site)
                    && cause != Cause::OtherModule
                {
                    causes.insert(frame.site.stack_id(), FrameCause::Unmatched(cause.into()));
                }
            }
            for call in &self.matching().calls {
                if call.hinting.is_some() {
                    let callers = call.stack_ids.iter().skip(1);
                    causes.extend(callers.map(|&id| (id, FrameCause::InlinedAllocation)));
                }
            }
            causes
        })
    }

    /// Whether the IR is that of a build with -fmemory-profile-use, which has `!callsite` on its calls.
    pub(super) fn ir_has_used_profile(&self) -> bool {
        *self.analyses.ir_has_used_profile.get_or_init_serially(|| {
            let mut calls = self.inputs.modules.iter().flat_map(|module| &module.calls);
            calls.any(|call| !call.stack_ids.is_empty())
        })
    }

    /// The profile and the modules, which Graph builds on.
    pub fn inputs(&self) -> &Arc<MatchInputs> {
        &self.inputs
    }

    pub(super) fn has_ir(&self) -> bool {
        !self.inputs.modules.is_empty()
    }

    pub(super) fn has_profile(&self) -> bool {
        !self.inputs.profile.format.is_empty()
    }

    fn indexed_matching(&self) -> &IndexedMatching {
        self.analyses
            .matching
            .get_or_init(|| IndexedMatching::new(&self.inputs, &self.options))
    }

    /// The matching, which is made in parallel. A view whose cells need it must ask for it while it is built.
    pub(super) fn matching(&self) -> &Matching {
        &self.indexed_matching().matching
    }

    /// The explanation, which is made in parallel. A view whose cells need it must ask for it while it is built.
    pub(super) fn explanation(&self) -> &Explanation {
        self.analyses.explanation.get_or_init(|| {
            Explanation::new(&self.inputs, self.matching(), &self.options, |context| {
                self.is_matched(context)
            })
        })
    }

    pub(super) fn call(&self, call: AnnotatedCallId) -> &AnnotatedCall {
        &self.matching().calls[call]
    }

    /// The allocation calls that a context matches.
    pub(super) fn calls_matching(&self, context: ProfiledContextId) -> &[ContextAtCall] {
        &self.indexed_matching().by_context[context]
    }

    pub(super) fn matched_context(&self, at: ContextAtCall) -> &MatchedContext {
        &self.call(at.call).contexts()[at.position]
    }

    pub(super) fn is_matched(&self, context: ProfiledContextId) -> bool {
        !self.calls_matching(context).is_empty()
    }

    pub(super) fn verdict(&self, context: ProfiledContextId) -> Verdict {
        self.explanation().verdicts[context]
    }

    /// The frames of a context, innermost first.
    pub(super) fn frames(&self, context: ProfiledContextId) -> &[FrameId] {
        self.inputs
            .profile
            .stack(self.inputs.contexts[context].stack)
    }

    /// A frame's site as the profile has it.
    pub(super) fn site(&self, frame: FrameId) -> Site {
        self.inputs.profile.frame(frame).site
    }

    pub(super) fn frame_name(&self, frame: FrameId) -> &Name {
        &self.frame_functions()[frame].name
    }

    /// Whether a frame's function belongs to the C++ library.
    pub(super) fn is_in_library(&self, frame: FrameId) -> bool {
        self.frame_functions()[frame].is_library
    }

    fn frame_functions(&self) -> &IdVec<FrameId, FrameFunction> {
        self.analyses.frame_functions.get_or_init_serially(|| {
            let frames = self.inputs.profile.frames.iter();
            frames
                .map(|frame| FrameFunction::new(self.inputs.name_or_guid(frame.site.guid)))
                .collect()
        })
    }

    /// LLVM's hash of a context's stack as the profile has it.
    pub(super) fn profile_id(&self, context: ProfiledContextId) -> u64 {
        self.inputs.contexts[context].full_stack_id
    }

    pub(super) fn counters(&self, context: ProfiledContextId) -> &Counters {
        &self.inputs.contexts[context].counters
    }

    pub(super) fn temperature(&self, context: ProfiledContextId) -> Temperature {
        self.options.temperature(self.counters(context))
    }

    pub(super) fn is_cold(&self, context: ProfiledContextId) -> bool {
        self.temperature(context) == Temperature::Cold
    }

    pub(super) fn bytes(&self, context: ProfiledContextId) -> u64 {
        self.counters(context).bytes
    }

    pub(super) fn total_bytes(&self, contexts: impl Iterator<Item = ProfiledContextId>) -> u64 {
        contexts
            .map(|context| self.bytes(context))
            .fold(0, u64::saturating_add)
    }

    pub(super) fn cold_bytes(&self, contexts: &[ProfiledContextId]) -> u64 {
        self.total_bytes(
            contexts
                .iter()
                .copied()
                .filter(|&context| self.is_cold(context)),
        )
    }
}

impl IndexedMatching {
    fn new(inputs: &MatchInputs, options: &Options) -> Self {
        let matching = Matching::new(inputs, options);
        let mut by_context = IdVec::from(vec![Vec::new(); inputs.contexts.len()]);
        for (call, annotated) in matching.calls.entries() {
            for (position, matched) in annotated.contexts().iter().enumerate() {
                let at = ContextAtCall { call, position };
                for &merged in &matched.merged {
                    by_context[merged].push(at);
                }
                by_context[matched.context].push(at);
            }
        }
        IndexedMatching {
            matching,
            by_context,
        }
    }
}

impl FrameFunction {
    fn new(name: Name) -> Self {
        FrameFunction {
            is_library: is_library(name.symbol()),
            name,
        }
    }
}

fn is_library(symbol: &str) -> bool {
    let Some(mangled) = symbol.strip_prefix("_Z") else {
        return false;
    };
    // These mark a local name, a nested name and a const method, and come before the outermost scope.
    let scope = mangled.trim_start_matches(['Z', 'N', 'K']);
    LIBRARY_PREFIXES
        .iter()
        .any(|prefix| scope.starts_with(prefix))
}
