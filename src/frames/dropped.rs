//! The functions that the compiler made and the linker left out.

use super::model::Evidence;
use super::program::Program;

/// Marks the functions that are in no linked file, if a program that was linked from these inputs is among them.
///
/// A library shows nothing, since the other inputs may be those of its user.
pub fn mark(program: &mut Program) {
    let is_linked_from_inputs = program.functions.ids().any(|id| {
        let mut records = program.records_of(id);
        program.executable(id).is_some()
            && records.any(|record| record.evidence != Evidence::Linked)
    });
    if !is_linked_from_inputs {
        return;
    }
    for id in program.functions.ids() {
        program.functions[id].is_dropped =
            program.is_defined(id) && program.linked_file(id).is_none();
    }
}
