//! One figure over several runs. `None` is a run that lacks the row.

/// A figure that varies by itself must jump by this fraction of itself to have stepped.
const LEAST_STEP: f64 = 0.1;

/// The bars of a sparkline, from the lowest to the highest.
const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// The distance from the least value to the greatest.
pub fn spread(values: &[f64]) -> f64 {
    let least = values.iter().copied().reduce(f64::min).unwrap_or(0.0);
    let greatest = values.iter().copied().reduce(f64::max).unwrap_or(0.0);
    greatest - least
}

/// The greatest value, but always above 0, so that it can be divided by.
pub fn greatest<'a>(values: impl IntoIterator<Item = &'a f64>) -> f64 {
    values
        .into_iter()
        .copied()
        .fold(f64::MIN_POSITIVE, f64::max)
}

/// The run that differs most from the one before it, if any differs.
///
/// `noise` is given for a figure that varies by itself. Such a figure has stepped only if the jump is larger than
/// the spread on either side of it, than `LEAST_STEP` of itself, and than `noise`.
pub fn step(series: &[Option<f64>], noise: Option<f64>) -> Option<usize> {
    let values: Vec<f64> = series.iter().map(|value| value.unwrap_or(0.0)).collect();
    let jump = |run: usize| (values[run] - values[run - 1]).abs();
    let run = (1..values.len()).max_by(|&a, &b| jump(a).total_cmp(&jump(b)))?;
    let floor = match noise {
        None => 0.0,
        // One run shows no level to step from, and a first build is often the slowest.
        Some(_) if run == 1 => return None,
        Some(noise) => {
            let (before, after) = values.split_at(run);
            let least_jump = LEAST_STEP * values[run - 1];
            spread(before).max(spread(after)).max(least_jump).max(noise)
        }
    };
    (jump(run) > floor).then_some(run)
}

/// A bar for each run. The bars start from zero, so that a little noise looks little.
pub fn sparkline(series: &[Option<f64>]) -> String {
    let greatest = greatest(series.iter().flatten());
    let highest_bar = (BARS.len() - 1) as f64;
    let bar = |value: &Option<f64>| match value {
        Some(value) => BARS[(value / greatest * highest_bar).round() as usize],
        None => '·',
    };
    series.iter().map(bar).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_stands_out_of_the_runs_around_it() {
        let noisy = |values: &[f64]| {
            step(
                &values.iter().copied().map(Some).collect::<Vec<_>>(),
                Some(0.1),
            )
        };
        assert_eq!(noisy(&[5.0, 5.4, 9.0, 8.7]), Some(2));
        assert_eq!(noisy(&[5.0, 7.5, 5.0, 7.4]), None);
        assert_eq!(noisy(&[5.0, 5.0, 5.2]), None);
        assert_eq!(noisy(&[7.5, 5.0, 5.2]), None);
        assert_eq!(step(&[Some(8.0), Some(8.0), Some(8.0)], None), None);
        assert_eq!(step(&[None, Some(8.0), Some(9.0)], None), Some(1));
    }

    #[test]
    fn a_sparkline_shows_missing_runs() {
        assert_eq!(sparkline(&[None, Some(0.0), Some(4.0), Some(7.0)]), "·▁▅█");
    }
}
