//! Counts the lines that look like a compiler's output, and that no reader took.

use super::formats::{self, Recognised};
use super::subjects::SUBJECTS;
use super::telltales::{self, Telltale, TelltaleLine};
use crate::input::{Input, Log, scan};
use crate::view::PaneId;

/// Notes each such line in `log` as skipped. `found` are the formats of the input, and `only` the one pane in use.
pub fn count_unread(input: &Input, found: &[Recognised], only: Option<PaneId>, log: &mut Log) {
    // What a reader has skipped itself must not be counted again.
    let has_skips = log.skipped > 0;
    let mut counter = scan::LineCounter::default();
    for TelltaleLine {
        telltale,
        line,
        is_output,
    } in telltales::lines(input.text)
    {
        if !is_output {
            continue;
        }
        let mut claimants = found.iter().filter(|found| found.reads(telltale));
        let is_read = if telltale.stands_alone && !has_skips {
            let alone = Input {
                text: line,
                ..*input
            };
            claimants.any(|found| (found.format.probe)(&alone))
        } else {
            claimants.next().is_some()
        };
        if !is_read && is_wanted(telltale, only) {
            let number = counter.line_at(input.text, scan::offset_in(input.text, line));
            let what = telltale.what;
            log.skip(
                number,
                format_args!("it looks like {what}, in a form that passlens does not read"),
            );
        }
    }
}

fn is_wanted(telltale: &Telltale, only: Option<PaneId>) -> bool {
    formats::all().any(|one| one.reads(telltale) && SUBJECTS[one.subject].is_needed_for(only))
}
