//! The figures of one timer, or of a group of timers.

use std::collections::BTreeMap;

/// Times in ticks, and a count. `None` is what the format cannot say.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TimeSum {
    pub flat: Option<u64>,
    pub cumulative: Option<u64>,
    pub count: Option<u64>,
}

impl TimeSum {
    pub fn only_flat(time: u64) -> Self {
        TimeSum {
            flat: Some(time),
            ..TimeSum::default()
        }
    }

    pub fn only_cumulative(time: u64) -> Self {
        TimeSum {
            cumulative: Some(time),
            ..TimeSum::default()
        }
    }

    /// Adds `other`. A figure that either side lacks becomes unknown.
    pub fn add(&mut self, other: TimeSum) {
        self.flat = add_if_known(self.flat, other.flat);
        self.cumulative = add_if_known(self.cumulative, other.cumulative);
        self.count = add_if_known(self.count, other.count);
    }
}

/// The sum of two figures, which is unknown if either is.
pub fn add_if_known(left: Option<u64>, right: Option<u64>) -> Option<u64> {
    Some(left?.saturating_add(right?))
}

/// Adds `sum` to the one that has this name. The name is copied only if it is new.
pub fn add_named(sums: &mut BTreeMap<String, TimeSum>, name: &str, sum: TimeSum) {
    if let Some(known) = sums.get_mut(name) {
        known.add(sum);
    } else {
        sums.insert(name.into(), sum);
    }
}
