//! The state of the whole profile, in numbers.

use crate::memprof::explain::{Cause, Verdict};
use crate::memprof::matches::Matches;
use crate::memprof::options::Temperature;
use crate::view::format::percent;
use crate::view::{Fact, Value};

/// A number of contexts, and their bytes.
#[derive(Default)]
pub struct ContextTally {
    pub contexts: usize,
    pub bytes: u64,
}

impl ContextTally {
    fn add(&mut self, bytes: u64) {
        self.contexts += 1;
        self.bytes = self.bytes.saturating_add(bytes);
    }
}

/// The profile's contexts by kind, each distinct context counted once.
#[derive(Default)]
pub struct ProfileTotals {
    pub all: ContextTally,
    pub matched: ContextTally,
    /// All but those known to come from something other than `operator new`.
    pub hintable: ContextTally,
    pub cold: ContextTally,
    pub hot: ContextTally,
    pub matched_cold: ContextTally,
    /// Those that are matched although a caller is not where it was.
    pub stale: ContextTally,
    has_ir: bool,
}

impl ProfileTotals {
    pub fn of(matches: &Matches) -> Self {
        let mut totals = ProfileTotals {
            has_ir: matches.has_ir(),
            ..ProfileTotals::default()
        };
        for (context, &verdict) in matches.explanation().verdicts.entries() {
            let bytes = matches.bytes(context);
            let temperature = matches.temperature(context);
            totals.all.add(bytes);
            match temperature {
                Temperature::Cold => totals.cold.add(bytes),
                Temperature::Hot => totals.hot.add(bytes),
                Temperature::NotCold => {}
            }
            if matches.is_matched(context) {
                totals.matched.add(bytes);
                if temperature == Temperature::Cold {
                    totals.matched_cold.add(bytes);
                }
            }
            if !matches!(verdict, Verdict::Unmatched(Cause::NotAllocation, _)) {
                totals.hintable.add(bytes);
            }
            if matches!(verdict, Verdict::Stale(..)) {
                totals.stale.add(bytes);
            }
        }
        totals
    }

    pub fn facts(&self) -> Vec<Fact> {
        let if_tried = |value: Value| if self.has_ir { value } else { Value::Unknown };
        let bytes = |tally: &ContextTally| if_tried(tally.bytes.into());
        let share = |part: &ContextTally, whole: &ContextTally| {
            if_tried(Value::share(part.bytes, whole.bytes))
        };
        vec![
            ("bytes", self.all.bytes.into()),
            ("cold_bytes", self.cold.bytes.into()),
            ("hintable_bytes", bytes(&self.hintable)),
            ("matched_bytes", bytes(&self.matched)),
            ("matched_cold_bytes", bytes(&self.matched_cold)),
            ("stale_bytes", bytes(&self.stale)),
            ("matched_percent", share(&self.matched, &self.all)),
            (
                "matched_cold_percent",
                share(&self.matched_cold, &self.cold),
            ),
            (
                "matched_hintable_percent",
                share(&self.matched, &self.hintable),
            ),
        ]
    }

    /// Why `--min-matched` fails with this percentage, if it does.
    pub fn shortfall(&self, least: f64) -> Option<String> {
        if least == 0.0 {
            return None;
        }
        let share = Value::share(self.matched.bytes, self.hintable.bytes).number();
        let (Some(share), true) = (share, self.has_ir) else {
            return Some(
                "--min-matched needs a profile with hintable bytes, and IR to match it against"
                    .into(),
            );
        };
        if share >= least {
            return None;
        }
        Some(format!(
            "{} of the hintable bytes are matched, less than --min-matched {least}",
            percent(share)
        ))
    }
}
