//! Readable C++ and Rust names as text: their parts, and their shorter forms.
//!
//! Nothing here parses either language. Names come from several demanglers and compilers, so the only structure that
//! is relied on is how their brackets nest.

mod brackets;
mod parts;
mod quiet;
mod shorten;

pub use parts::{
    Signature, brief, is_followed_by_annotation, last_part, split_list, tidy, without_arguments,
};
pub use quiet::{distinguishing_word, quiet_parts, quiet_parts_of_function};
pub use shorten::{keep_end, keep_start, shorten, shorten_sentence};
