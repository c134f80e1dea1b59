//! The reasons why a context does not match, in plain words and each with its remedy.

use super::{Explanation, Whereabouts};
use crate::llvm::ir::{IrCallId, ModuleId};
use crate::memprof::inputs::MatchInputs;
use crate::memprof::profile::{FrameId, Site, StackId};

macro_rules! causes {
    ($($name:ident, $code:literal, $title:literal, $meaning:literal, $remedy:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Cause {
            $($name,)*
        }

        impl Cause {
            /// Part of the command-line contract.
            pub fn code(self) -> &'static str {
                [$($code),*][self as usize]
            }

            pub fn title(self) -> &'static str {
                [$($title),*][self as usize]
            }

            pub fn meaning(self) -> &'static str {
                [$($meaning),*][self as usize]
            }

            pub fn remedy(self) -> &'static str {
                [$($remedy),*][self as usize]
            }
        }
    };
}

causes! {
    OtherModule, "other-module", "other module",
    "None of the loaded modules holds this code.",
    "Load the IR of the module that defines it. If the whole build is loaded, the code was removed.";
    Renamed, "renamed", "renamed",
    "The function has another symbol now: it was renamed or made static, its signature changed, or a lambda was renumbered.",
    "Collect a new profile. Salvage does not follow a change of name.";
    LineDrift, "line-drift", "line moved",
    "The call is no longer the same number of lines below the start of its function.",
    "Collect a new profile, or add -mllvm -memprof-salvage-stale-profile.";
    ColumnDrift, "column-drift", "column moved",
    "The call has moved within its line.",
    "Collect a new profile, or add -mllvm -memprof-salvage-stale-profile.";
    CallGone, "call-gone", "call gone",
    "The function is there, but no longer makes this call.",
    "Collect a new profile.";
    NotAllocation, "not-allocation", "cannot be hinted",
    "The call is not one of operator new, which is all that LLVM hints. The profile is not stale.",
    "Allocate with new to get a hint. For a new that already has one, add -memprof-match-hot-cold-new.";
    InlineChain, "inline-chain", "inline chain differs",
    "The allocation is inlined here along other calls than this context took.",
    "Load the IR that the pass really sees, of every module: -mllvm -print-before=memprof-use -mllvm -print-module-scope.";
    InlinedOnlyHere, "inlined-only-here", "inlined only here",
    "The allocation is inlined here but was not in the profiled binary, so it is in a record that LLVM does not consult.",
    "Profile a binary built with the same optimization flags, and load IR from before the main inliner.";
    LineZero, "line-zero", "no line",
    "The profile has the call at line 0, at column 0 or above its function, as happens when the optimizer merges calls. That never matches.",
    "Profile a build that merges fewer calls, for instance with -mllvm -enable-tail-merge=false.";
    NoLinkageNames, "no-linkage-names", "no linkage names",
    "One of the two builds knows its functions by short names only, so their GUIDs differ.",
    "Add -fdebug-info-for-profiling to both builds.";
    NoColumns, "no-columns", "no columns in IR",
    "The profile has columns and the IR has none.",
    "Drop -gno-column-info from the build that uses the profile.";
    NoDebugInfo, "no-debug-info", "no debug info",
    "The function's calls have no debug locations in the IR, or the module lacks its Debug Info Version flag.",
    "Compile with -gmlt -fdebug-info-for-profiling.";
    UniqueNames, "unique-names", "unique names differ",
    "The name has a .__uniq. suffix in one build, and none or another in the other.",
    "Use -funique-internal-linkage-names in both builds or in neither, with the same source paths.";
    SymbolSuffix, "symbol-suffix", "symbol has a suffix",
    "The definition's symbol ends in .llvm.N or .part.N, under which the profile has no record.",
    "Match IR from before ThinLTO promotion and function splitting.";
}

impl Cause {
    /// The source has changed since the profile was taken.
    pub fn is_staleness(self) -> bool {
        matches!(
            self,
            Cause::Renamed | Cause::LineDrift | Cause::ColumnDrift | Cause::CallGone
        )
    }

    pub fn of(whereabouts: Whereabouts, profiled: Site) -> Option<Cause> {
        Some(match whereabouts {
            Whereabouts::Found | Whereabouts::Salvaged(_) => return None,
            Whereabouts::Moved(to) if to.offset == profiled.offset => Cause::ColumnDrift,
            Whereabouts::Moved(_) => Cause::LineDrift,
            Whereabouts::Gone => Cause::CallGone,
            Whereabouts::Renamed(_) => Cause::Renamed,
            Whereabouts::Outside => Cause::OtherModule,
            Whereabouts::Unusable(cause) => cause,
        })
    }
}

/// Follows the context outwards as far as any allocation call in the IR does, and blames the frame where that ends.
pub fn of_miss(
    inputs: &MatchInputs,
    explanation: &Explanation,
    stack: StackId,
) -> (Cause, FrameId) {
    let (profile, code) = (&inputs.profile, &explanation.code);
    let frames = profile.stack(stack);
    let today = |frame: FrameId| {
        explanation
            .whereabouts(frame)
            .site(profile.frame(frame).site)
    };
    let fault = |&frame: &FrameId| {
        Some((
            Cause::of(explanation.whereabouts(frame), profile.frame(frame).site)?,
            frame,
        ))
    };
    let places = today(frames[0]).map_or(&[][..], |site| code.places_at(site));
    if !places.is_empty() && places.iter().all(|place| place.allocations.is_empty()) {
        return (Cause::NotAllocation, frames[0]);
    }
    // How many frames agree with a call's chain, and whether that is all of the chain.
    let agreement = |&(number, call, depth): &(ModuleId, IrCallId, usize)| {
        let module = &inputs.modules[number];
        let chain = || module.inline_chain(&module.calls[call]).skip(depth);
        let agrees = |&(location, &frame): &(crate::llvm::ir::DebugLocation, &FrameId)| {
            let call = Site::at(
                module,
                location,
                inputs.subprogram_guid(number, location.subprogram),
            );
            today(frame).is_some_and(|site| site == call || site == Site { column: 0, ..call })
        };
        let length = chain().zip(frames).take_while(agrees).count();
        (length == chain().count(), length)
    };
    let (fits, length) = places
        .iter()
        .flat_map(|place| &place.allocations)
        .map(agreement)
        .max()
        .unwrap_or((false, 0));
    let compared = &frames[..frames.len().min(length + usize::from(!fits))];
    let in_owner = || {
        profile
            .leaf_frames(stack)
            .iter()
            .filter_map(fault)
            .find(|(cause, _)| !cause.is_staleness() && *cause != Cause::LineZero)
    };
    let otherwise = (
        if fits {
            Cause::InlinedOnlyHere
        } else {
            Cause::InlineChain
        },
        compared[compared.len() - 1],
    );
    match compared
        .iter()
        .find_map(fault)
        .or_else(in_owner)
        .unwrap_or(otherwise)
    {
        // A function that nothing declares any more is not elsewhere: it went with the call to it, or with a flag.
        (Cause::OtherModule, frame) if !code.declared.contains(&profile.frame(frame).site.guid) => {
            let mut callers = frames
                .iter()
                .skip_while(|&&other| other != frame)
                .map(fault);
            let first_known = callers
                .find(|fault| !matches!(fault, Some((Cause::OtherModule, _))))
                .flatten();
            let explains = |(cause, _): &(Cause, FrameId)| {
                matches!(
                    cause,
                    Cause::CallGone | Cause::NoLinkageNames | Cause::NoDebugInfo
                )
            };
            first_known
                .filter(explains)
                .unwrap_or((Cause::OtherModule, frame))
        }
        blamed => blamed,
    }
}
