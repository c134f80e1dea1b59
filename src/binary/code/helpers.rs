//! The routines that compilers use as pieces of a function, known by their names. Their callers follow their code.

/// AVR's routines that make and free a frame. Code comes and goes by jumps.
const FOR_FRAMES: [&str; 2] = ["__prologue_saves__", "__epilogue_restores__"];
const FOR_SWITCHES: [&str; 3] = ["__tablejump__", "__tablejump2__", "__tablejump_elpm__"];
/// The machine outliner's sequences, and the thunks that give code on i386 its own address.
const STARTS: [&str; 3] = [
    "OUTLINED_FUNCTION_",
    "__x86.get_pc_thunk.",
    "__i686.get_pc_thunk.",
];

pub fn moves_stack_pointer(name: &str) -> bool {
    FOR_FRAMES.contains(&name)
}

pub fn is_known(name: &str) -> bool {
    moves_stack_pointer(name)
        || FOR_SWITCHES.contains(&name)
        || STARTS.iter().any(|start| name.starts_with(start))
}
