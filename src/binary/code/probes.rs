//! The routines that touch each page of a large frame before it is made, as Windows and Darwin require.
//!
//! ```text
//! mov eax, 20040
//! call __chkstk
//! sub rsp, rax
//! ```
//!
//! They keep the registers that other functions may change, and the size of the frame rests on that.

use super::findings::{Returns, Summary};
use super::image::Image;
use super::ops::Registers;

/// The probes' names, without the underscores in front.
const NAMES: [&str; 5] = [
    "chkstk",
    "chkstk_ms",
    "chkstk_darwin",
    "alloca_probe",
    "rust_probestack",
];

pub fn is_probe(name: &str) -> bool {
    name.starts_with('_') && NAMES.contains(&name.trim_start_matches('_'))
}

/// What a call of `address` does, if a probe is there.
pub fn summary(image: &Image, address: u64) -> Option<Summary> {
    if !image.stack_probes.contains(&address) {
        return None;
    }
    let machine = image.machine;
    let link = machine.link.map(Registers::from).unwrap_or_default();
    Some(Summary {
        returns: Returns::Yes,
        keeps: machine.all_registers().without(link),
        is_helper: false,
    })
}
