//! The Matches pane.

mod calls;
mod causes;
mod contexts;
mod data;
mod functions;
mod sites;
mod stack;
mod summary;
mod trees;

use std::sync::Arc;

use self::summary::Shares;
use super::explain::Explanation;
use super::hinting::Member;
use super::inputs::MatchInputs;
use super::llvm_output;
use super::matching::{Annotated, Matching};
use super::options::{Options, Temperature};
use super::profile::FrameId;
use crate::error::Error;
use crate::id::IdVec;
use crate::lazy::Lazy;
use crate::memprof::contexts::ProfiledContextId;
use crate::symbols::Name;
use crate::view::legacy::{Argument, OldApply, OldCommand as Command, OldOutcome as Outcome};
use crate::view::{
    Aligned, Export, Finding, IndexColumn, PageSection, Role, RowPosition, Subject, Value, ViewDef,
    format,
};

const fn typed(
    id: &'static str,
    key: char,
    label: &'static str,
    help: &'static str,
    prompt: &'static str,
) -> Command {
    Command {
        id,
        key,
        label,
        help,
        argument: Argument::Typed(prompt),
    }
}

const LIFETIME: Command = typed(
    "lifetime",
    'L',
    "lifetime",
    "set the lifetime that cold needs",
    "Cold needs a mean lifetime of at least (seconds):",
);
const DENSITY: Command = typed(
    "density",
    'D',
    "density",
    "set the access density that cold allows",
    "Cold needs fewer accesses per byte and second than:",
);
const HOT: Command = typed(
    "hot",
    'H',
    "hot",
    "set the access density that hot needs",
    "Hot needs more accesses per byte and second than (or off):",
);
const SALVAGE: Command = Command::new(
    "salvage",
    'R',
    "salvage",
    "turn stale-profile salvage on or off",
    Argument::None,
);
const COMMANDS: [Command; 4] = [SALVAGE, LIFETIME, DENSITY, HOT];

pub struct Matches {
    inputs: Arc<MatchInputs>,
    options: Options,
    matched: Lazy<Matched>,
    explanation: Lazy<Explanation>,
    /// For each frame of the profile, its function, and whether that belongs to the C++ library.
    frame_names: Lazy<IdVec<FrameId, (Name, bool)>>,
}

struct Matched {
    matching: Matching,
    /// For each context, the annotated calls that it matches, each with its place among that call's members.
    members: IdVec<ProfiledContextId, Vec<(usize, usize)>>,
}

impl Matches {
    pub fn new(inputs: Arc<MatchInputs>, options: Options) -> Self {
        Matches {
            inputs,
            options,
            matched: Lazy::new(),
            explanation: Lazy::new(),
            frame_names: Lazy::new(),
        }
    }

    /// The profile and the modules, which Graph builds on.
    pub fn inputs(&self) -> &Arc<MatchInputs> {
        &self.inputs
    }

    fn matched(&self) -> &Matched {
        self.matched.get_or_init(|| {
            let matching = Matching::new(&self.inputs, &self.options);
            let mut members = IdVec::from(vec![Vec::new(); self.inputs.contexts.len()]);
            for (call, annotated) in matching.calls.iter().enumerate() {
                for (index, member) in annotated
                    .hinting
                    .iter()
                    .flat_map(|hinting| &hinting.members)
                    .enumerate()
                {
                    member
                        .merged
                        .iter()
                        .chain([&member.context])
                        .for_each(|&context| members[context].push((call, index)));
                }
            }
            Matched { matching, members }
        })
    }

    fn calls(&self) -> &[Annotated] {
        &self.matched().matching.calls
    }

    fn memberships(&self, context: ProfiledContextId) -> impl Iterator<Item = (usize, &Member)> {
        self.matched().members[context]
            .iter()
            .filter_map(|&(call, index)| {
                Some((call, &self.calls()[call].hinting.as_ref()?.members[index]))
            })
    }

    fn is_matched(&self, context: ProfiledContextId) -> bool {
        !self.matched().members[context].is_empty()
    }

    fn explanation(&self) -> &Explanation {
        self.explanation.get_or_init(|| {
            Explanation::new(
                &self.inputs,
                &self.matched().matching,
                &self.options,
                |context| self.is_matched(context),
            )
        })
    }

    fn frame_name(&self, frame: FrameId) -> &(Name, bool) {
        let name = |frame: &super::profile::ProfileFrame| {
            let name = self.inputs.name_or_guid(frame.site.guid);
            let is_library = stack::is_library(name.symbol());
            (name, is_library)
        };
        &self
            .frame_names
            .get_or_init_serially(|| self.inputs.profile.frames.iter().map(name).collect())[frame]
    }

    fn temperature(&self, context: ProfiledContextId) -> Temperature {
        self.options
            .temperature(&self.inputs.contexts[context].counters)
    }

    fn bytes_of(&self, contexts: impl IntoIterator<Item = ProfiledContextId>) -> u64 {
        contexts.into_iter().fold(0, |sum, context| {
            sum.saturating_add(self.inputs.contexts[context].counters.bytes)
        })
    }

    fn cold_bytes_of(&self, contexts: impl IntoIterator<Item = ProfiledContextId>) -> u64 {
        self.bytes_of(
            contexts
                .into_iter()
                .filter(|&context| self.temperature(context) == Temperature::Cold),
        )
    }

    fn has_ir(&self) -> bool {
        !self.inputs.modules.is_empty()
    }
}

impl Subject for Matches {
    const VIEWS: &'static [ViewDef<Self>] = &[
        ViewDef::new("contexts", "Contexts", contexts::list)
            .roles(&[Role::Reported, Role::IdsIndexed])
            .tracked("Contexts")
            .on_function_page(PageSection::new(
                "matches",
                "Contexts",
                RowPosition::InItsFile,
            )),
        ViewDef::new("causes", "Causes", causes::view).when(Matches::has_ir),
        ViewDef::new("allocations", "Hints", calls::allocations)
            .on_function_page(PageSection::new("matches", "Hints", RowPosition::InItsFile))
            .when(Matches::has_ir),
        ViewDef::new("sites", "Call sites", sites::view)
            .roles(&[Role::IdsIndexed])
            .on_function_page(
                PageSection::new("matches", "Call sites", RowPosition::Unrelated).open(),
            ),
        ViewDef::new("functions", "Functions", functions::view)
            .roles(&[Role::Indexed])
            .on_function_page(
                PageSection::new("matches", "Heap below", RowPosition::Unrelated)
                    .index_columns(&[IndexColumn::largest("allocated_bytes", "Heap", "bytes")]),
            ),
        ViewDef::new("top-down", "Top-down", trees::top_down),
        ViewDef::new("bottom-up", "Bottom-up", trees::bottom_up),
        ViewDef::new("plot", "Plot", contexts::plot),
        ViewDef::new("data", "Data", data::view)
            .roles(&[Role::Indexed])
            .when(|matches| !matches.inputs.profile.data.is_empty()),
        ViewDef::new("calls", "Calls", calls::annotated)
            .roles(&[Role::Reported])
            .when(|_| false),
        ViewDef::new("stacks", "Stacks", stack::view).when(|_| false),
    ];

    const HOW_TO_FILL: &'static str = "\
Matches shows whether a memory profile reaches the code, and if not, why. It needs a MemProf profile, and LLVM IR to \
match it against. With G = -gmlt -fdebug-info-for-profiling:

  profile   clang++ -O2 $G -fmemory-profile -fno-omit-frame-pointer
              -fno-optimize-sibling-calls -Wl,--build-id, then run it;
            open memprof.profraw.* with that binary, or the
            .memprofdata or YAML that llvm-profdata makes of it
  IR        clang++ -O2 $G -Xclang -disable-llvm-passes -S -emit-llvm";

    const EXPORTS: &'static [Export<Self>] = &[Export {
        name: "llvm",
        write: |matches, out| {
            llvm_output::write(
                out,
                &matches.inputs,
                &matches.matched().matching,
                &matches.options,
            )
        },
    }];

    fn is_empty(&self) -> bool {
        self.inputs.profile.format.is_empty()
    }

    fn facts(&self) -> Vec<(&'static str, Value)> {
        Shares::of(self).facts(self.has_ir())
    }

    fn findings(&self) -> Vec<Finding> {
        summary::findings(self)
    }

    fn failed_checks(&self) -> Vec<String> {
        let Some(least) = self.options.min_matched else {
            return Vec::new();
        };
        let shares = Shares::of(self);
        match Value::share(shares.matched, shares.hintable)
            .number()
            .filter(|_| self.has_ir())
        {
            Some(share) if share >= least => Vec::new(),
            Some(share) => vec![format!(
                "{} of the hintable bytes are matched, less than --min-matched {least}",
                format::percent(share)
            )],
            None if least == 0.0 => Vec::new(),
            None => vec![
                "--min-matched needs a profile with hintable bytes, and IR to match it against"
                    .into(),
            ],
        }
    }

    /// Usually only the code is new, or only the profile; the baseline then shares the other.
    fn align(&self, present: &Self, label: &str) -> Result<Aligned<Self>, Error> {
        let aligned = self
            .old_align(present)
            .map_err(|predicate| Error::new(format!("{label} {predicate}")))?;
        Ok(Aligned {
            caveat: aligned
                .caveat
                .map(|predicate| format!("{label} {predicate}.")),
            ..aligned
        })
    }
}

impl Matches {
    fn old_align(&self, present: &Self) -> Result<Aligned<Self>, String> {
        let (inputs, lacking) = match (self.is_empty(), self.has_ir()) {
            (true, true) if !present.is_empty() => (
                MatchInputs::new(
                    vec![present.inputs.profile.clone()],
                    self.inputs.modules.clone(),
                    &[],
                )
                .into(),
                Some("profile"),
            ),
            (false, false) if present.has_ir() => (
                MatchInputs::new(
                    vec![self.inputs.profile.clone()],
                    present.inputs.modules.clone(),
                    &[],
                )
                .into(),
                Some("IR"),
            ),
            (false, true) if !present.has_ir() && !present.is_empty() => (
                MatchInputs::new(vec![self.inputs.profile.clone()], Arc::new([]), &[]).into(),
                None,
            ),
            _ if self.options == present.options => {
                return Ok(Aligned {
                    subject: None,
                    caveat: None,
                });
            }
            _ => (self.inputs.clone(), None),
        };
        let caveat =
            lacking.map(|lacking| format!("has no {lacking}, so this build's stands in for it"));
        Ok(Aligned {
            subject: Some(Matches::new(inputs, present.options)),
            caveat,
        })
    }
}

impl OldApply for Matches {
    fn apply(&self, command: &str, argument: &str) -> Result<Outcome<Self>, String> {
        let mut options = self.options;
        let refusal = |wanted: &str| format!("`{argument}` is not {wanted}.");
        match command {
            _ if command == SALVAGE.id => options.salvage ^= true,
            _ if command == LIFETIME.id => {
                options.cold_lifetime = argument
                    .trim_end_matches(['s', ' '])
                    .parse()
                    .map_err(|_| refusal("a whole number of seconds"))?;
            }
            _ if command == DENSITY.id => {
                options.cold_density = argument
                    .parse()
                    .ok()
                    .filter(|density| *density >= 0.0)
                    .ok_or_else(|| refusal("a density"))?
            }
            _ if command != HOT.id => return Err(format!("`{command}` does not apply here")),
            _ if argument == "off" => options.use_hot_hints = false,
            _ => {
                (options.use_hot_hints, options.hot_density) = (
                    true,
                    argument
                        .parse()
                        .map_err(|_| refusal("a whole number, or off"))?,
                )
            }
        }
        let next = Matches::new(self.inputs.clone(), options);
        let message = summary::change(self, &next);
        Ok(Outcome::setting(next, message))
    }
}
