//! Timers and memory profiles in the dialects of real tools.
