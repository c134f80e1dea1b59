#[unsafe(no_mangle)]
pub fn total(values: &[f32]) -> f32 {
    values.iter().sum()
}

#[unsafe(no_mangle)]
pub fn double(values: &mut [i32]) {
    for value in values {
        *value *= 2;
    }
}

#[unsafe(no_mangle)]
pub fn tally(counts: &mut [i32], keys: &[usize]) {
    for &key in keys {
        counts[key] += 1;
    }
}
