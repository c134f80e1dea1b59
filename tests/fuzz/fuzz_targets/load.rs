//! Recognises and loads a file whole: any format, compressed or not, in any encoding, alone or in an archive.
#![no_main]

use passlens_fuzz::{explore, saved};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| explore(&[saved("input", bytes)]));
