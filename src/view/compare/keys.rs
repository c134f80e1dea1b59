//! The JSON keys that a comparison adds, and that `--max-growth` reads back.

/// The object that holds the baseline's values.
pub const BASELINE: &str = "baseline";

/// The object that holds the noise floor of each figure that varies by itself.
pub const NOISE: &str = "noise";

/// The number of verdicts that flipped. It is a change already, so the baseline has no value for it.
pub const FLIPS: &str = "flips";
