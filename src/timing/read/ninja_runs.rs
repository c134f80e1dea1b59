//! Tells which lines of a `.ninja_log` are from Ninja's last run. The log does not mark where a run begins.
//!
//! There are two signs. Lines are appended as their commands end, so within a run the ends never fall; but recompacting
//! shuffles the lines. And a line's file time, less its time within the run, is when its run began; but a command that
//! left its output alone has an older file time, or none.

use rustc_hash::FxHashSet;

/// From this version the file time is that of the command's start, unless its rule has `restat` or `generator`.
const STAMPS_START_FROM: u32 = 6;

/// File times lag by up to a tick of the kernel's clock. This is in milliseconds.
const CLOCK_LAG: i64 = 25;
/// The same, where file times are whole seconds.
const COARSE_CLOCK_LAG: i64 = 2000;

/// Present dates exceed the first in nanoseconds, and the second in the tenths of a microsecond of Ninja on Windows.
const LEAST_NANOSECONDS: i64 = 100_000_000_000_000_000;
const LEAST_WINDOWS_TICKS: i64 = 100_000_000_000_000;

/// One line of the log.
pub struct Entry<'a> {
    pub start: u64,
    pub end: u64,
    pub file_time: i64,
    pub output: &'a str,
    pub command: &'a str,
}

impl Entry<'_> {
    /// The file time in milliseconds. Up to Ninja 1.8 it is written in seconds.
    fn stamp(&self) -> Option<i64> {
        match self.file_time {
            ..=0 => None,
            LEAST_NANOSECONDS.. => Some(self.file_time / 1_000_000),
            LEAST_WINDOWS_TICKS.. => Some(self.file_time / 10_000),
            seconds => Some(seconds * 1000),
        }
    }

    /// When the run began, if the file time was taken so long into the run.
    fn run_start(&self, into_run: u64) -> Option<i64> {
        Some(self.stamp()? - into_run.cast_signed())
    }
}

/// For each entry, whether it is from the last run.
pub fn last_run(entries: &[Entry], version: u32) -> Vec<bool> {
    let tail = ordered_tail(entries);
    let from = |first: usize| (0..entries.len()).map(|index| index >= first).collect();
    let Some(began) = last_run_start(entries, version) else {
        return from(tail);
    };
    let mut stamps = entries.iter().filter_map(Entry::stamp);
    let is_coarse = stamps.all(|stamp| stamp % 1000 == 0);
    let lag = if is_coarse {
        COARSE_CLOCK_LAG
    } else {
        CLOCK_LAG
    };
    let is_recent = |entry: &Entry| {
        // An output is written late in its step. Halfway keeps out a step that ended just before the run began.
        let earliest = if version >= STAMPS_START_FROM {
            entry.start
        } else {
            entry.start.midpoint(entry.end)
        };
        entry.run_start(earliest) >= Some(began - lag)
    };
    let recent: Vec<bool> = entries.iter().map(is_recent).collect();
    let is_shuffled = !is_coarse && recent[..tail].contains(&true);
    match recent[tail..].iter().position(|&is_recent| is_recent) {
        Some(older) if !is_shuffled => from(tail + older),
        _ => recent,
    }
}

/// The index from which the ends never fall and no output comes twice.
fn ordered_tail(entries: &[Entry]) -> usize {
    let mut outputs = FxHashSet::default();
    let mut next_end = u64::MAX;
    for (index, entry) in entries.iter().enumerate().rev() {
        if entry.end > next_end || !outputs.insert(entry.output) {
            return index + 1;
        }
        next_end = entry.end;
    }
    0
}

fn last_run_start(entries: &[Entry], version: u32) -> Option<i64> {
    if version < STAMPS_START_FROM {
        let starts = entries.iter().filter_map(|one| one.run_start(one.end));
        return starts.max();
    }
    // The newest entry may have either kind of file time. It is that of its end if another command agrees with that.
    let newest = entries.iter().max_by_key(|entry| entry.stamp())?;
    let by_end = newest.run_start(newest.end)?;
    let agrees = |entry: &Entry| {
        let starts = [entry.run_start(entry.start), entry.run_start(entry.end)];
        let mut starts = starts.into_iter().flatten();
        entry.command != newest.command && starts.any(|start| (start - by_end).abs() <= CLOCK_LAG)
    };
    if entries.iter().any(agrees) {
        Some(by_end)
    } else {
        newest.run_start(newest.start)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each line is an output, its start, its end, and its file time in milliseconds after some date.
    fn last_outputs(version: u32, lines: &[(&'static str, u64, u64, i64)]) -> String {
        let entry = |&(output, start, end, stamp): &(&'static str, u64, u64, i64)| Entry {
            start,
            end,
            file_time: (1_700_000_000_001 + stamp) * 1_000_000,
            output,
            command: output,
        };
        let entries: Vec<Entry> = lines.iter().map(entry).collect();
        let chosen = entries.iter().zip(last_run(&entries, version));
        let chosen = chosen.filter(|(_, is_in_run)| *is_in_run);
        chosen.map(|(entry, _)| entry.output).collect()
    }

    #[test]
    fn a_run_whose_first_step_outlasts_the_run_before_is_told_by_the_clock() {
        assert_eq!(
            last_outputs(5, &[("a", 0, 300, 300), ("b", 0, 900, 1205)]),
            "b"
        );
        assert_eq!(
            last_outputs(7, &[("a", 0, 300, 0), ("b", 0, 900, 305)]),
            "b"
        );
    }

    #[test]
    fn a_step_that_left_its_output_alone_stays_in_its_run() {
        let lines = [
            ("a", 0, 300, 300),
            ("b", 0, 400, -90_000),
            ("c", 400, 900, 900),
        ];
        assert_eq!(last_outputs(5, &lines), "abc");
    }

    #[test]
    fn a_last_step_with_the_file_time_of_its_end_keeps_the_steps_before_it() {
        assert_eq!(
            last_outputs(7, &[("a", 0, 300, 0), ("b", 300, 900, 900)]),
            "ab"
        );
    }
}
