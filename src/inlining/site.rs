//! LLVM's call sites as text, such as `g:0:40.2 @ f:1:11`.
//!
//! A site is a chain of frames, innermost first. A frame is a function's name, a line offset from that name, a column,
//! and perhaps a discriminator.

use crate::symbols::Name;
use crate::symbols::signature::{Signature, last_part};

/// The frames of a site, outermost first. A frame's name may itself hold ` @ `.
pub fn split_site(site: &str) -> Vec<&str> {
    let mut frames = Vec::new();
    let mut start = 0;
    for (at, separator) in site.match_indices(" @ ") {
        if at >= start && site[..at].ends_with(|c: char| c.is_ascii_digit()) {
            frames.push(&site[start..at]);
            start = at + separator.len();
        }
    }
    frames.push(&site[start..]);
    frames.reverse();
    frames
}

/// Makes a site of frames that are given outermost first.
pub fn join_site(frames: &[&str]) -> Box<str> {
    if let [frame] = frames {
        return Box::from(*frame);
    }
    let innermost_first: Vec<&str> = frames.iter().rev().copied().collect();
    innermost_first.join(" @ ").into()
}

pub fn without_discriminator(frame: &str) -> &str {
    match frame.rsplit_once('.') {
        Some((rest, number)) if number.bytes().all(|byte| byte.is_ascii_digit()) => rest,
        _ => frame,
    }
}

/// Where a frame is, without its column.
#[derive(Clone, Copy)]
pub struct FrameLine<'a> {
    pub function: &'a str,
    /// The lines from the function's name down to the call.
    pub offset: u32,
}

pub fn split_frame(frame: &str) -> Option<FrameLine<'_>> {
    let (without_column, _) = frame.rsplit_once(':')?;
    let (function, offset) = without_column.rsplit_once(':')?;
    let offset = offset.parse().ok()?;
    Some(FrameLine { function, offset })
}

/// Whether a name is mangled for C++ or Rust.
pub fn is_mangled(name: &str) -> bool {
    name.starts_with("_Z") || name.starts_with("_R")
}

/// A function's name as debug information gives it: no scope and no parameters.
pub fn short_name(name: &Name) -> String {
    last_part(Signature::of(name.readable()).path).replace("[abi:cxx11]", "")
}
