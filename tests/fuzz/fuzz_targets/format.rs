//! Reads a file of one format, beside the files that its first sample is shown with.
#![no_main]

use std::sync::LazyLock;

use passlens_fuzz::{KIND, data, explore, samples, saved};

static COMPANIONS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let sample = samples::all().find(|sample| sample.format == *KIND);
    let words = sample.expect("a format with a sample").command.split(' ');
    words
        .filter_map(|word| word.strip_prefix('@'))
        .map(data)
        .collect()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut paths = vec![saved("input", bytes)];
    paths.extend_from_slice(&COMPANIONS);
    explore(&paths);
});
