//! Finds the remarks of a log that the records of the same build have too.
//!
//! The two spell one remark differently. A log has a path as the command line gave it, and a record without the folders
//! that it shares with the build's. clang prints a column of 0 as 1, and a remark without a position at its function's.
//! Either message may go on after the other ends.

use rustc_hash::FxHashSet;

use super::set::{RemarkId, RemarkSet};
use crate::symbols::{Position, is_same_file};

/// The remarks of a build's records, in the order of their lines and messages.
pub struct Recorded(Vec<RemarkId>);

impl Recorded {
    pub fn new(records: &RemarkSet) -> Self {
        let mut ids: Vec<RemarkId> = records.remarks.ids().collect();
        ids.sort_unstable_by_key(|&id| line_and_message(records, id));
        Recorded(ids)
    }

    /// The remarks of `log` that are recorded. `records` may have grown since.
    pub fn repeats_in(&self, records: &RemarkSet, log: &RemarkSet) -> FxHashSet<RemarkId> {
        let has_unplaced = |id| self.has(records, None, log.message(id));
        let mut repeats = FxHashSet::default();
        for (id, remark) in log.remarks.entries() {
            if self.has(records, log.position_of(id), log.message(id))
                || (!remark.is_of_loop && has_unplaced(id))
            {
                repeats.insert(id);
            }
        }
        // A loop that only the log has keeps all its analyses, though some record may have the same words.
        for one in &log.loops {
            if one.remarks.iter().any(|id| repeats.contains(id)) {
                repeats.extend(one.remarks.iter().filter(|&&id| has_unplaced(id)));
            }
        }
        repeats
    }

    fn has(&self, records: &RemarkSet, position: Option<Position>, message: &str) -> bool {
        let wanted_line = position.as_ref().map(|at| at.line);
        let wanted = message.trim();
        let key = |id: RemarkId| line_and_message(records, id);
        let middle = self
            .0
            .partition_point(|&id| key(id) < (wanted_line, wanted));
        let (before, after) = self.0.split_at(middle);
        let shorter = before.iter().rev().take_while(|&&id| {
            let (line, message) = key(id);
            line == wanted_line && wanted.starts_with(message)
        });
        let longer = after.iter().take_while(|&&id| {
            let (line, message) = key(id);
            line == wanted_line && message.starts_with(wanted)
        });
        longer
            .chain(shorter)
            .any(|&id| match (&position, records.position_of(id)) {
                (Some(logged), Some(recorded)) => is_same_file(&logged.file, &recorded.file),
                _ => true,
            })
    }
}

fn line_and_message(set: &RemarkSet, id: RemarkId) -> (Option<u32>, &str) {
    let line = set.remarks[id].key.place.map(|place| place.line);
    (line, set.message(id).trim())
}
