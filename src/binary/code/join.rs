//! Merges the values that reach one point by different paths.

use super::tables::Series;
use super::value::{Choice, Value, Values, gcd};

/// The most functions that a value is known to be one of.
const MOST_CHOICES: usize = 16;

impl Values<'_> {
    /// A value that covers both. Around a loop it `widens` to one that cannot grow for ever, so that the analysis ends.
    pub fn join(&mut self, old: Value, new: Value, widens: bool) -> Value {
        if old == new {
            return old;
        }
        if old.may_be_stack() || new.may_be_stack() {
            return match (old.lowest_offset(), new.lowest_offset()) {
                (Some(old), Some(new)) if new >= old || !widens => Value::StackFrom(old.min(new)),
                _ => Value::MaybeStack,
            };
        }
        if let Some(pointers) = self.join_code_pointers(old, new, widens) {
            return self.choice(Choice::List(pointers));
        }
        if let (Some(old), Some(new)) = (old.series(), new.series())
            && let Some(joined) = self.join_series(old, new, widens)
        {
            return Value::Series(joined);
        }
        Value::Unknown
    }

    fn join_code_pointers(&self, old: Value, new: Value, widens: bool) -> Option<Vec<u64>> {
        let may_be_code = |value| match value {
            Value::Constant(pointer) => {
                pointer == 0 || self.image.is_function(pointer) || self.is_link(pointer)
            }
            Value::Choice(_) => true,
            _ => false,
        };
        if !may_be_code(old) || !may_be_code(new) {
            return None;
        }
        let mut pointers = Vec::new();
        for value in [old, new] {
            match value {
                Value::Constant(pointer) => pointers.push(pointer),
                Value::Choice(id) => pointers.extend(self.pointers(id)?),
                _ => return None,
            }
        }
        pointers.sort_unstable();
        pointers.dedup();
        // Where a Thumb function lies at address 0, the first two values of a counter look like pointers.
        let is_counter = widens && pointers.iter().all(|&pointer| pointer <= 1);
        (pointers.len() <= MOST_CHOICES && !is_counter).then_some(pointers)
    }

    fn join_series(&self, old: Series, new: Series, widens: bool) -> Option<Series> {
        let first = old.first.min(new.first);
        let strides = gcd(old.stride.into(), new.stride.into());
        let step = gcd(strides, old.first.abs_diff(new.first));
        let stride = u32::try_from(step).ok().filter(|&stride| stride > 0)?;
        let was_scattered = old.is_scattered || new.is_scattered;
        if let (Some(old_largest), Some(new_largest)) = (old.largest(), new.largest()) {
            let hull = Series {
                first,
                stride,
                is_scattered: was_scattered
                    || self.image.object(old.first) != self.image.object(new.first),
                ..Series::up_to((old_largest.max(new_largest) - first) / step)
            };
            let is_covered =
                (hull.first, hull.stride, hull.last) == (old.first, old.stride, old.last);
            if hull.is_bounded() && (is_covered || !widens) {
                return Some(hull);
            }
        }
        if was_scattered || (widens && first != old.first) {
            return None;
        }
        // A pointer that rises stays in its object. One that goes to another object is no such pointer.
        let highest_seen = |series: Series| series.largest().unwrap_or(series.first);
        let highest = highest_seen(old).max(highest_seen(new));
        let stays = match self.image.object(first) {
            Some(object) => highest < object.end || (widens && highest == object.end),
            None => self.image.object(highest).is_none(),
        };
        stays.then_some(Series {
            first,
            stride,
            last: old.last.max(new.last).max(Series::RISING),
            is_scattered: false,
        })
    }
}
