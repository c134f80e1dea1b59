//! The decoder of calls and jumps in x86-64 code.

use iced_x86::{Decoder, DecoderOptions, FlowControl, Instruction, Mnemonic, OpKind, Register};

use super::branch::{Branch, Goal};

pub fn decode(code: &[u8], at: u64, branches: &mut Vec<Branch>) -> Option<()> {
    let mut previous = Instruction::default();
    for instruction in Decoder::with_ip(64, code, at, DecoderOptions::NONE) {
        let flow = (!instruction.is_invalid()).then(|| instruction.flow_control())?;
        let is_call = matches!(flow, FlowControl::Call | FlowControl::IndirectCall);
        let goal = match (flow, instruction.op0_kind()) {
            (
                FlowControl::Call
                | FlowControl::UnconditionalBranch
                | FlowControl::ConditionalBranch,
                OpKind::NearBranch64,
            ) => Some(Goal::Address(instruction.near_branch_target())),
            (FlowControl::IndirectCall | FlowControl::IndirectBranch, kind) => match kind {
                OpKind::Memory if instruction.is_ip_rel_memory_operand() => {
                    Some(Goal::Slot(instruction.ip_rel_memory_address()))
                }
                OpKind::Memory if !is_call && instruction.memory_base() == Register::None => {
                    Some(Goal::Table(instruction.memory_displacement64()))
                }
                // A position-independent switch adds an offset from its table to the table's address.
                OpKind::Register
                    if !is_call
                        && previous.mnemonic() == Mnemonic::Add
                        && previous.op1_kind() == OpKind::Register
                        && previous.op0_register() == instruction.op0_register() =>
                {
                    None
                }
                _ => Some(Goal::Register),
            },
            _ => None,
        };
        branches.extend(goal.map(|goal| Branch {
            at: instruction.ip(),
            length: instruction.len() as u64,
            is_call,
            goal,
        }));
        previous = instruction;
    }
    Some(())
}

/// The slot that a PLT entry jumps through.
pub fn stub_slot(code: &[u8], at: u64) -> Option<u64> {
    let jump = Decoder::with_ip(64, code, at, DecoderOptions::NONE)
        .into_iter()
        .take(2)
        .find(|instruction| instruction.is_ip_rel_memory_operand());
    jump.map(|instruction| instruction.ip_rel_memory_address())
}
