//! What the user should know before trusting a build's decisions.

use crate::inlining::inlines::Inlines;
use crate::inlining::model::{InlineUnit, Stage};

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
    if inlines.has_unit(|unit| unit.lacks_some_inlines && has_misses(unit)) {
        caveats.push("A function that is called once may be inlined although it is listed as missed; -fopt-info-inline-all-internals shows that.");
    }
    if inlines.has_unit(|unit| unit.is_rust() && has_misses(unit)) {
        caveats.push("With several codegen units, rustc may inline a missed call later. With -Ccodegen-units=1 a miss is final.");
    }
    caveats
}
