//! One figure over several runs. `None` is a run that lacks the row.

const LEAST_STEP: f64 = 0.1;

/// From the least to the greatest.
pub fn spread(values: &[f64]) -> f64 {
    let extreme = |pick: fn(f64, f64) -> f64| values.iter().copied().reduce(pick).unwrap_or(0.0);
    extreme(f64::max) - extreme(f64::min)
}

/// Never 0, so that it can be divided by.
pub fn greatest<'a>(values: impl IntoIterator<Item = &'a f64>) -> f64 {
    values
        .into_iter()
        .fold(f64::MIN_POSITIVE, |most, &value| most.max(value))
}

/// The run that differs most from the one before it. A figure that varies by itself has stepped only if that jump is
/// larger than the spread on either side of it, than `LEAST_STEP` of itself, and than `noise`.
pub fn step(series: &[Option<f64>], noise: Option<f64>) -> Option<usize> {
    let values: Vec<f64> = series.iter().map(|value| value.unwrap_or(0.0)).collect();
    let jump = |run: usize| (values[run] - values[run - 1]).abs();
    let run = (1..values.len()).max_by(|&a, &b| jump(a).total_cmp(&jump(b)))?;
    let floor = noise.map_or(0.0, |noise| {
        spread(&values[..run])
            .max(spread(&values[run..]))
            .max(LEAST_STEP * values[run - 1])
            .max(noise)
    });
    // One run shows no level to step from, and a first build is often the slowest.
    (jump(run) > floor && (noise.is_none() || run > 1)).then_some(run)
}

/// Drawn from zero, so that a little noise looks little.
pub fn sparkline(series: &[Option<f64>]) -> String {
    const LEVELS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let greatest = greatest(series.iter().flatten());
    series
        .iter()
        .map(|value| {
            value.map_or('·', |value| {
                LEVELS[(value / greatest * 7.0).round() as usize]
            })
        })
        .collect()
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
