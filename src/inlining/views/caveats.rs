//! What the user should know before trusting a build's decisions.

use crate::inlining::inlines::Inlines;
use crate::inlining::model::{InlineUnit, Stage};
use crate::view::format::counted;

pub fn of(inlines: &Inlines) -> Vec<&'static str> {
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
