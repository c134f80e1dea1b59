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
use super::machine::Machine;
use super::ops::{Op, Operand, Operator, Register, Registers};

/// What a probe does.
#[derive(Clone, Copy, PartialEq)]
pub enum Probe {
    OnlyTouches,
    /// It also moves the stack pointer down by `eax`, as most of those of 32-bit Windows do.
    Allocates,
}

impl Probe {
    pub fn named(name: &str, machine: &Machine) -> Option<Self> {
        match name.strip_prefix('_')?.trim_start_matches('_') {
            "chkstk" | "alloca" | "alloca_probe" if machine.word == 4 => Some(Probe::Allocates),
            "chkstk" | "chkstk_ms" | "chkstk_darwin" | "alloca_probe" | "rust_probestack" => {
                Some(Probe::OnlyTouches)
            }
            _ => None,
        }
    }
}

/// What a call of `address` does, if a probe is there.
pub fn summary(image: &Image, address: u64) -> Option<Summary> {
    if !image.stack_probes.contains_key(&address) {
        return None;
    }
    let machine = image.machine;
    let link = machine.link.map(Registers::from).unwrap_or_default();
    Some(Summary {
        returns: Returns::Yes,
        keeps: machine.all_registers().without(link),
        ..Summary::default()
    })
}

/// What a call through `operand` leaves done, if it is of a probe that makes the frame itself.
pub fn allocation(image: &Image, operand: Operand) -> Option<Op> {
    const EAX: Register = Register(0);
    let address = match operand {
        Operand::Constant(address) if !image.stack_probes.is_empty() => address,
        _ => return None,
    };
    let address = image.beyond_stub(address);
    let top = image.machine.stack_pointer;
    (image.stack_probes.get(&address) == Some(&Probe::Allocates))
        .then(|| Op::Compute(top, Operator::Subtract, top.into(), EAX.into()))
}
