//! The readers of MemProf profiles, one for each format.

mod data_access;
pub mod indexed;
mod packed_counters;
pub mod raw;
pub mod raw_listing;
pub mod symbolize;
pub mod yaml;
