//! The figure of Inlines on the dashboard.

use crate::inlining::inlines::Inlines;
use crate::view::{Headline, Kind, Tone};

/// How many calls were inlined, beside those that were not.
pub fn headline(inlines: &Inlines) -> Option<Headline> {
    if !inlines.has_trees() {
        return None;
    }
    let mut inlined = 0;
    let mut missed = 0;
    let mut unavailable = 0;
    for decision in inlines
        .decisions()
        .filter_map(|path| inlines.forest.decision(path))
    {
        if decision.is_inlined {
            inlined += 1;
        } else if decision.is_unavailable() {
            unavailable += 1;
        } else {
            missed += 1;
        }
    }
    let headline = Headline::new("inlined", Kind::Count, inlined, "inlined")
        .share("inlined", inlined, Tone::Good)
        .share("missed", missed, Tone::Bad)
        .share("no definition", unavailable, Tone::Faint);
    Some(headline)
}
