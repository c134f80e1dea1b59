//! The reasons why a context does not match, in plain words and each with its remedy.

/// A reason why a frame of the profile is not found in the IR. [`Cause::meaning`] describes each case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Cause {
    OtherModule,
    Renamed,
    LineDrift,
    ColumnDrift,
    CallGone,
    NotAllocation,
    InlineChain,
    InlinedOnlyHere,
    LineZero,
    NoLinkageNames,
    NoColumns,
    NoDebugInfo,
    UniqueNames,
    SymbolSuffix,
}

impl Cause {
    /// Whether it means that the source has changed since the profile was taken.
    pub fn is_staleness(self) -> bool {
        matches!(
            self,
            Cause::Renamed | Cause::LineDrift | Cause::ColumnDrift | Cause::CallGone
        )
    }

    /// Its name for programs, which is part of the command-line contract.
    pub fn code(self) -> &'static str {
        match self {
            Cause::OtherModule => "other-module",
            Cause::Renamed => "renamed",
            Cause::LineDrift => "line-drift",
            Cause::ColumnDrift => "column-drift",
            Cause::CallGone => "call-gone",
            Cause::NotAllocation => "not-allocation",
            Cause::InlineChain => "inline-chain",
            Cause::InlinedOnlyHere => "inlined-only-here",
            Cause::LineZero => "line-zero",
            Cause::NoLinkageNames => "no-linkage-names",
            Cause::NoColumns => "no-columns",
            Cause::NoDebugInfo => "no-debug-info",
            Cause::UniqueNames => "unique-names",
            Cause::SymbolSuffix => "symbol-suffix",
        }
    }

    /// A few words for a table cell.
    pub fn title(self) -> &'static str {
        match self {
            Cause::OtherModule => "other module",
            Cause::Renamed => "renamed",
            Cause::LineDrift => "line moved",
            Cause::ColumnDrift => "column moved",
            Cause::CallGone => "call gone",
            Cause::NotAllocation => "cannot be hinted",
            Cause::InlineChain => "inline chain differs",
            Cause::InlinedOnlyHere => "inlined only here",
            Cause::LineZero => "no line",
            Cause::NoLinkageNames => "no linkage names",
            Cause::NoColumns => "no columns in IR",
            Cause::NoDebugInfo => "no debug info",
            Cause::UniqueNames => "unique names differ",
            Cause::SymbolSuffix => "symbol has a suffix",
        }
    }

    /// What has happened, in whole sentences.
    pub fn meaning(self) -> &'static str {
        match self {
            Cause::OtherModule => "None of the loaded modules holds this code.",
            Cause::Renamed => {
                "The function has another symbol now: it was renamed or made static, its signature changed, or a lambda was renumbered."
            }
            Cause::LineDrift => {
                "The call is no longer the same number of lines below the start of its function."
            }
            Cause::ColumnDrift => "The call has moved within its line.",
            Cause::CallGone => "The function is there, but no longer makes this call.",
            Cause::NotAllocation => {
                "The call is not one of operator new, which is all that LLVM hints. The profile is not stale."
            }
            Cause::InlineChain => {
                "The allocation is inlined here along other calls than this context took."
            }
            Cause::InlinedOnlyHere => {
                "The allocation is inlined here but was not in the profiled binary, so it is in a record that LLVM does not consult."
            }
            Cause::LineZero => {
                "The profile has the call at line 0, at column 0 or above its function, as happens when the optimizer merges calls. That never matches."
            }
            Cause::NoLinkageNames => {
                "One of the two builds knows its functions by short names only, so their GUIDs differ."
            }
            Cause::NoColumns => "The profile has columns and the IR has none.",
            Cause::NoDebugInfo => {
                "The function's calls have no debug locations in the IR, or the module lacks its Debug Info Version flag."
            }
            Cause::UniqueNames => {
                "The name has a .__uniq. suffix in one build, and none or another in the other."
            }
            Cause::SymbolSuffix => {
                "The definition's symbol ends in .llvm.N or .part.N, under which the profile has no record."
            }
        }
    }

    /// What the user can do about it.
    pub fn remedy(self) -> &'static str {
        match self {
            Cause::OtherModule => {
                "Load the IR of the module that defines it. If the whole build is loaded, the code was removed."
            }
            Cause::Renamed => "Collect a new profile. Salvage does not follow a change of name.",
            Cause::LineDrift => {
                "Collect a new profile, or add -mllvm -memprof-salvage-stale-profile."
            }
            Cause::ColumnDrift => {
                "Collect a new profile, or add -mllvm -memprof-salvage-stale-profile."
            }
            Cause::CallGone => "Collect a new profile.",
            Cause::NotAllocation => {
                "Allocate with new to get a hint. For a new that already has one, add -memprof-match-hot-cold-new."
            }
            Cause::InlineChain => {
                "Load the IR that the pass really sees, of every module: -mllvm -print-before=memprof-use -mllvm -print-module-scope."
            }
            Cause::InlinedOnlyHere => {
                "Profile a binary built with the same optimization flags, and load IR from before the main inliner."
            }
            Cause::LineZero => {
                "Profile a build that merges fewer calls, for instance with -mllvm -enable-tail-merge=false."
            }
            Cause::NoLinkageNames => "Add -fdebug-info-for-profiling to both builds.",
            Cause::NoColumns => "Drop -gno-column-info from the build that uses the profile.",
            Cause::NoDebugInfo => "Compile with -gmlt -fdebug-info-for-profiling.",
            Cause::UniqueNames => {
                "Use -funique-internal-linkage-names in both builds or in neither, with the same source paths."
            }
            Cause::SymbolSuffix => "Match IR from before ThinLTO promotion and function splitting.",
        }
    }
}
