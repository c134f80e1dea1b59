//! The routines that compilers use as pieces of a function, known by their names. Their callers follow their code.

/// AVR's routines for prologues, epilogues and switches, which come and go by jumps.
const OF_AVR: [&str; 5] = [
    "__prologue_saves__",
    "__epilogue_restores__",
    "__tablejump__",
    "__tablejump2__",
    "__tablejump_elpm__",
];
/// The machine outliner's sequences, and the thunks that give code on i386 its own address.
const STARTS: [&str; 3] = [
    "OUTLINED_FUNCTION_",
    "__x86.get_pc_thunk.",
    "__i686.get_pc_thunk.",
];

pub fn is_known(name: &str) -> bool {
    OF_AVR.contains(&name) || STARTS.iter().any(|start| name.starts_with(start))
}
