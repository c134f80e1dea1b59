//! What the user should know before trusting a build's decisions.

use crate::dotnet::Tier;
use crate::inlining::inlines::Inlines;
use crate::inlining::model::{InlineUnit, Stage};
use crate::view::format::counted;

pub fn of(inlines: &Inlines) -> Vec<String> {
    let mut caveats = on_traces(inlines);
    caveats.extend(on_remarks(inlines).into_iter().map(String::from));
    caveats
}

fn on_remarks(inlines: &Inlines) -> Vec<&'static str> {
    let has_misses = |unit: &InlineUnit| unit.decisions.iter().any(|decision| !decision.is_inlined);
    let mut caveats = Vec::new();
    if inlines.has_unit(|unit| unit.is_inferred) {
        caveats.push("The log does not part its translation units, so they are inferred and counts may be off. `make -O` keeps them apart, as does a YAML file for each.");
    }
    if inlines.has_unit(|unit| unit.stage == Stage::Link)
        && inlines.has_unit(InlineUnit::awaits_link)
    {
        caveats.push("There are trees from before and after an LTO link. A miss before it may be inlined by it.");
    }
    // Debug information shows which of the misses were inlined after all, but for those of a link, which have no position.
    if inlines.outputs.has_whole_trees() && !inlines.forest.has_link() {
        return caveats;
    }
    if inlines.has_unit(|unit| unit.lacks_some_inlines && has_misses(unit)) {
        caveats.push("A function that is called once may be inlined although it is listed as missed; -fopt-info-inline-all-internals shows that.");
    }
    if inlines.has_unit(|unit| unit.is_rust() && has_misses(unit)) {
        caveats.push("With several codegen units, rustc may inline a missed call later. With -Ccodegen-units=1 a miss is final.");
    }
    caveats
}

/// What to know before trusting the bytes of inlined code.
pub fn on_code(inlines: &Inlines) -> Vec<String> {
    let outputs = &inlines.outputs;
    let mut caveats = Vec::new();
    if outputs.has_losses {
        caveats.push("Some debug information is damaged or missing, so inlined code is left out. The Overview says which.".into());
    }
    if let Some(name) = outputs.missing_files.first() {
        caveats.push(format!(
            "The debug file {name} was not found. Name it too, or put it beside its program."
        ));
    }
    caveats.extend(outputs.advice.map(String::from));
    if outputs.programs > 1 {
        caveats.push(format!(
            "{} programs and libraries are counted together. Name one to see it alone.",
            outputs.programs
        ));
    }
    caveats
}

/// Says that objects lie beside the programs and count in no sum, if any do.
pub fn on_spare_objects(inlines: &Inlines) -> Option<String> {
    let spare = inlines.outputs.spare_objects;
    (spare > 0 && inlines.options.function.is_none()).then(|| {
        format!(
            "Not counted: {} in no loaded program. Name objects to count them.",
            counted(spare, "object")
        )
    })
}

/// What the traces of the .NET runtime leave open.
fn on_traces(inlines: &Inlines) -> Vec<String> {
    let mut caveats = Vec::from_iter(on_missing_methods(inlines));
    let units = &inlines.forest.units;
    let compilations = || units.iter().flat_map(InlineUnit::compilations);
    if inlines.has_unit(|unit| unit.gaps.lacks_decisions) {
        caveats.push("The trace has no inlining events, so what was inlined is unknown. `passlens flags dotnet` turns them on.".into());
    }
    let flat = compilations()
        .filter(|code| code.is_flat && !code.is_stub)
        .count();
    if flat > 0 {
        caveats.push(format!(
            "Depth is unknown in {}. Trees need DOTNET_RichDebugInfo=1 and .NET 9+.",
            counted(flat, "flat list")
        ));
    }
    let ending_at = |tier| {
        compilations()
            .filter(|code| code.is_final && code.tier == Some(tier))
            .count()
    };
    let unfinished = ending_at(Tier::Tier0) + ending_at(Tier::InstrumentedTier0);
    if unfinished > 0 {
        caveats.push(format!(
            "Tier0 inlines nothing, and {} stayed there. Set DOTNET_TieredCompilation=0.",
            counted(unfinished, "method")
        ));
    }
    let unoptimized = ending_at(Tier::MinOpts);
    if unoptimized > 0 {
        caveats.push(format!(
            "MinOpts inlines nothing, and {} got it, as in a Debug build.",
            counted(unoptimized, "method")
        ));
    }
    caveats
}

/// Says so if a trace is known to lack a part of what the JIT did.
pub fn on_missing_methods(inlines: &Inlines) -> Option<String> {
    let is_incomplete = inlines.has_unit(|unit| unit.gaps.lacks_events);
    is_incomplete
        .then(|| "The trace is cut off or has lost events, so methods may be missing.".into())
}

/// Counts what a trace holds and no tree shows.
pub fn on_left_out_events(inlines: &Inlines) -> Option<String> {
    let gaps = || inlines.forest.units.iter().map(|unit| unit.gaps);
    let partial: usize = gaps().map(|gaps| gaps.partial_compilations).sum();
    let orphaned: usize = gaps().map(|gaps| gaps.orphaned_refusals).sum();
    let mut parts = Vec::new();
    if partial > 0 {
        parts.push(format!(
            "{} without a start or an end",
            counted(partial, "compilation")
        ));
    }
    if orphaned > 0 {
        parts.push(format!(
            "{} within abandoned inlines",
            counted(orphaned, "refusal")
        ));
    }
    (!parts.is_empty()).then(|| format!("Left out: {}.", parts.join(", and ")))
}

/// Warns if only one of two builds was traced with the runtime's trees.
pub fn on_unlike_traces(older: &Inlines, present: &Inlines, label: &str) -> Option<String> {
    let lacks_trees = |inlines: &Inlines| {
        let is_nested = |unit: &InlineUnit| unit.nodes.iter().any(|node| node.size > 0);
        inlines.has_unit(InlineUnit::has_flat_list) && !inlines.has_unit(is_nested)
    };
    (lacks_trees(older) != lacks_trees(present)).then(|| {
        format!("Only one of {label} and this build has flat lists in place of trees, so nested calls seem to have moved.")
    })
}
