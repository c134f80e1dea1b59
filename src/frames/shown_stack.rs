//! What is known of the stack that a pane shows, for a WebAssembly build.

use super::options::StackKind;

/// Which stack a pane shows, where a WebAssembly module is among its inputs.
#[derive(Clone)]
pub struct ShownStack {
    pub kind: StackKind,
    /// It is known to be that one. Dumps that are not of the module may still be of another build for WebAssembly.
    pub is_certain: bool,
    /// Other inputs describe the other one.
    pub has_other: bool,
    pub wamr_calls: WamrCalls,
}

/// Whether WAMR's functions have the calls of the module.
#[derive(Clone, Copy, PartialEq)]
pub enum WamrCalls {
    /// There are no such functions, or their own code or IR shows their calls.
    NotNeeded,
    FromModule,
    /// It is not known which module WAMR's numbers refer to.
    SeveralModules,
    /// WAMR's numbers do not fit the module.
    OtherModule,
}
