//! What even a bounded depth leaves out, so that the user must allow for it.

use super::model::{Evidence, FrameRecord};
use super::program::Program;
use super::roots::StackRoot;
use super::shown_stack::WamrCalls;
use super::subject::Frames;

/// The allowances that apply to the inputs of `frames`, and to the targets that they may be for.
pub fn allowances(frames: &Frames) -> Vec<&'static str> {
    if frames.program.is_of_shadow_stack() {
        return vec!["the engine's own stack, which holds locals and return addresses"];
    }
    let records = without_code(&frames.program);
    let return_address = frames.program.return_address;
    let may_be_x86 = return_address != Some(0);
    let may_be_other = return_address.unwrap_or(0) == 0;
    let sized = || records.iter().filter(|record| record.bytes.is_some());
    let has_gcc_sizes = sized().any(|record| record.evidence.is_from_gcc());
    let has_llvm_sizes = sized().any(|record| !record.evidence.is_from_gcc());
    let lacks_unwind = records.iter().all(|record| record.unwound.is_none());

    let mut allowances = Vec::new();
    if leaves_out_interrupts(frames) {
        allowances
            .push("interrupts (on Cortex-M with FreeRTOS, 68 bytes a task, or 208 with the FPU)");
    }
    if records.is_empty() {
        return allowances;
    }
    if may_be_x86 {
        allowances.push("on x86-64, a leaf's red zone of up to 128 bytes");
    }
    let has_wamr_sizes = sized().any(|record| record.evidence == Evidence::WamrLog);
    if has_wamr_sizes || (has_llvm_sizes && return_address.is_none()) {
        allowances.push("on x86, 8 bytes a frame for the return address");
    }
    if has_llvm_sizes && may_be_x86 {
        allowances.push("on x86-64, over-aligned locals");
        if lacks_unwind {
            allowances.push("on x86-64, pushed arguments");
        }
    }
    if has_gcc_sizes && may_be_other && lacks_unwind {
        allowances.push("on Arm, register arguments spilled on entry");
    }
    if records.iter().any(|record| record.evidence == Evidence::Ir) {
        allowances.push("calls that code generation adds, such as memcpy");
    }
    let stack = frames.program.stack.as_ref();
    if stack.is_some_and(|stack| stack.wamr_calls == WamrCalls::FromModule) {
        allowances.push("arguments on the stack, and calls into WAMR's runtime");
    }
    if !has_wamr_sizes {
        allowances.push("what inline assembly pushes");
    }
    allowances
}

/// Whether some root that can have a verdict is without an allowance for interrupts. With none, all roots are.
fn leaves_out_interrupts(frames: &Frames) -> bool {
    let roots = frames.judged_roots();
    let is_without = |root: &StackRoot| match frames.found.get(root.function) {
        Some(_) => frames.lacks_context(root.function),
        None => !frames.found.overheads.contains_key(&root.function),
    };
    frames.interrupt_overhead == 0 && (roots.is_empty() || roots.iter().any(is_without))
}

/// The records of the functions whose sizes rest on tables alone.
fn without_code(program: &Program) -> Vec<&FrameRecord> {
    let mut records = Vec::new();
    for (id, function) in program.functions.entries() {
        if !function.is_code_counted && !function.is_dropped {
            records.extend(program.records_of(id));
        }
    }
    records
}
