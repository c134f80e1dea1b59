//! Timers and memory profiles in the dialects of real tools.

mod profiles;
mod reports;
mod traces;
