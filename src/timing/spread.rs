//! Which translation units the time of a header or a template lies in.

use super::report_kind::TICKS_PER_MICROSECOND;
use super::tree::TimerId;
use crate::id::{Id, define_id};

define_id! {
    /// A translation unit of one build, or of the part of it that is shown.
    pub TimedUnitId
}

/// How many units are remembered for a timer. To remember all would make memory grow with the number of traces.
const REMEMBERED_UNITS: usize = 3;

/// The [`Spread`] of each timer that has one.
#[derive(Clone, Default)]
pub struct Spreads {
    by_timer: Vec<Spread>,
}

impl Spreads {
    pub fn get(&self, timer: TimerId) -> Option<&Spread> {
        let spread = self.by_timer.get(timer.index())?;
        (spread.unit_count > 0).then_some(spread)
    }

    /// Records that `timer` took `ticks` in one more unit.
    ///
    /// Units come as threads happen to finish, so `precedes` says whether another that took as long ranks above it.
    pub fn add(
        &mut self,
        timer: TimerId,
        unit: TimedUnitId,
        ticks: u64,
        precedes: impl Fn(TimedUnitId) -> bool,
    ) {
        if self.by_timer.len() <= timer.index() {
            self.by_timer.resize(timer.index() + 1, Spread::EMPTY);
        }
        let microseconds = u32::try_from(ticks / TICKS_PER_MICROSECOND).unwrap_or(u32::MAX);
        self.by_timer[timer.index()].add(UnitCost { microseconds, unit }, precedes);
    }
}

/// How many units a header or template occurs in, and the few where it costs most.
#[derive(Clone, Copy)]
pub struct Spread {
    pub unit_count: u32,
    /// The longest first. Entries beyond `unit_count` mean nothing.
    costliest: [UnitCost; REMEMBERED_UNITS],
}

/// The time of one timer in one unit. It is kept small, since a build has very many timers.
#[derive(Clone, Copy)]
pub struct UnitCost {
    microseconds: u32,
    pub unit: TimedUnitId,
}

impl UnitCost {
    pub fn ticks(&self) -> u64 {
        u64::from(self.microseconds) * TICKS_PER_MICROSECOND
    }
}

impl Spread {
    const EMPTY: Spread = Spread {
        unit_count: 0,
        costliest: [UnitCost {
            microseconds: 0,
            unit: TimedUnitId(0),
        }; REMEMBERED_UNITS],
    };

    /// The units where the timer costs most, the longest first.
    pub fn costliest(&self) -> &[UnitCost] {
        &self.costliest[..REMEMBERED_UNITS.min(self.unit_count as usize)]
    }

    fn add(&mut self, cost: UnitCost, precedes: impl Fn(TimedUnitId) -> bool) {
        let rank = self.costliest().partition_point(|other| {
            other.microseconds > cost.microseconds
                || (other.microseconds == cost.microseconds && precedes(other.unit))
        });
        if rank < REMEMBERED_UNITS {
            self.costliest[rank..].rotate_right(1);
            self.costliest[rank] = cost;
        }
        self.unit_count += 1;
    }
}
