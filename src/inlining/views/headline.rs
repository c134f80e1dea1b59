//! The figure of Inlines on the dashboard.

use super::cells::VerdictCounts;
use super::code::Totals;
use crate::inlining::inlines::Inlines;
use crate::view::{Headline, Kind, Tone};

pub fn headline(inlines: &Inlines) -> Option<Headline> {
    if inlines.has_decisions() && !inlines.lacks_decisions() {
        Some(of_decisions(inlines))
    } else {
        of_code(inlines)
    }
}

/// How many calls were inlined, beside those that were not.
fn of_decisions(inlines: &Inlines) -> Headline {
    let counts = VerdictCounts::of(inlines);
    Headline::new("inlined", Kind::Count, counts.inlined, "inlined")
        .share("inlined", counts.inlined, Tone::Good)
        .share("missed", counts.missed, Tone::Bad)
        .share("no definition", counts.unavailable, Tone::Faint)
}

/// The bytes of code, and how many of them are inlined.
fn of_code(inlines: &Inlines) -> Option<Headline> {
    let totals = Totals::of(inlines);
    let bytes = totals.bytes?;
    let headline = Headline::new("code", Kind::Size, bytes, "of code").with_rows_of("code");
    let Some(inlined) = totals.inlined else {
        return Some(headline);
    };
    let own = bytes
        .saturating_sub(inlined)
        .saturating_sub(totals.uncovered);
    let with_shares = headline
        .share("inlined", inlined, Tone::Good)
        .share("own", own, Tone::Plain)
        .share("unknown", totals.uncovered, Tone::Faint);
    Some(with_shares)
}
