//! The views of Matches, and the rest of what it offers as a subject.

mod allocations;
mod baseline;
mod call_text;
mod calls;
mod cause_groups;
mod causes;
mod cold;
mod commands;
mod context_text;
mod contexts;
mod data;
mod findings;
mod frame_text;
mod functions;
pub(super) mod links;
mod marks;
mod plot;
mod sites;
mod stacks;
mod summary;
mod totals;
mod trees;

use std::io::{self, Write};
use std::sync::Arc;

use self::links::{ALLOCATIONS, CAUSES, COLD, CONTEXTS, PLOT, SITES};
use self::totals::ProfileTotals;
use super::llvm_output;
use super::matches::Matches;
use crate::error::Result;
use crate::view::{
    Aligned, Export, Fact, FileName, Finding, Headline, IndexColumn, Mark, PageSection, Role,
    RowPosition, Subject, ViewDef,
};

impl Subject for Matches {
    const VIEWS: &'static [ViewDef<Self>] = &[
        ViewDef::new(CONTEXTS, "Contexts", contexts::view)
            .roles(&[Role::Reported, Role::IdsIndexed])
            .tracked("Contexts")
            .on_function_page(PageSection::new(
                "matches",
                "Contexts",
                RowPosition::InItsFile,
            )),
        ViewDef::new(CAUSES, "Causes", causes::view).when(Matches::has_ir),
        ViewDef::new(COLD, "Cold", cold::view),
        ViewDef::new(ALLOCATIONS, "Hints", allocations::view)
            .on_function_page(PageSection::new("matches", "Hints", RowPosition::InItsFile))
            .when(Matches::has_ir),
        ViewDef::new(SITES, "Call sites", sites::view)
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
        ViewDef::new(PLOT, "Plot", plot::view),
        ViewDef::new("data", "Data", data::view)
            .roles(&[Role::Indexed])
            .when(|matches| !matches.inputs.profile.data.is_empty()),
        ViewDef::new("calls", "Calls", calls::view)
            .roles(&[Role::Reported])
            .when(|_| false),
        ViewDef::new("stacks", "Stacks", stacks::view).when(|_| false),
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
        write: write_as_llvm,
    }];

    fn is_empty(&self) -> bool {
        !self.has_profile()
    }

    fn facts(&self) -> Vec<Fact> {
        let mut facts = ProfileTotals::of(self).facts();
        facts.push(cold::fact(self));
        facts
    }

    fn marks(self: &Arc<Self>, file: &FileName) -> Vec<Mark> {
        marks::of(self, file)
    }

    fn headline(&self) -> Option<Headline> {
        Some(findings::headline(self))
    }

    fn findings(&self) -> Vec<Finding> {
        findings::all(self)
    }

    fn failed_checks(&self) -> Vec<String> {
        let Some(least) = self.options.min_matched else {
            return Vec::new();
        };
        Vec::from_iter(ProfileTotals::of(self).shortfall(least))
    }

    fn align(&self, present: &Self, label: &str) -> Result<Aligned<Self>> {
        Ok(baseline::align(self, present, label))
    }
}

fn write_as_llvm(matches: &Matches, out: &mut dyn Write) -> io::Result<()> {
    llvm_output::write(out, &matches.inputs, matches.matching(), &matches.options)
}
