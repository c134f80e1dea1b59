//! The words for which of WebAssembly's two stacks is shown.

use crate::frames::options::StackKind;
use crate::frames::shown_stack::WamrCalls;
use crate::frames::subject::Frames;

/// The stack in a sentence. It needs no other word unless a module is loaded.
pub fn noun(frames: &Frames) -> &'static str {
    match frames.program.stack_kind() {
        None => "stack",
        Some(StackKind::Native) => "native stack",
        Some(StackKind::Shadow) => "shadow stack",
    }
}

/// Which stack the figures are of, and how to see the other.
pub fn note(frames: &Frames) -> Option<&'static str> {
    let stack = frames.program.stack.as_ref()?;
    Some(match stack.kind {
        StackKind::Native if !stack.has_other => return None,
        StackKind::Native if !stack.is_certain => {
            "These are not the module's frames. For its shadow stack, use --stack shadow."
        }
        StackKind::Native => {
            "The native stack. For WebAssembly's shadow stack, use --stack shadow."
        }
        StackKind::Shadow if stack.has_other => {
            "WebAssembly's shadow stack. For the native one, use --stack native."
        }
        StackKind::Shadow => "WebAssembly's shadow stack. The engine's own stack is not counted.",
    })
}

/// Why WAMR's functions have no calls, although a module is loaded.
pub fn warning(frames: &Frames) -> Option<&'static str> {
    match frames.program.stack.as_ref()?.wamr_calls {
        WamrCalls::NotNeeded | WamrCalls::FromModule => None,
        WamrCalls::SeveralModules => {
            Some("Several modules are loaded, so WAMR's functions have no names or calls.")
        }
        WamrCalls::OtherModule => {
            Some("WAMR's numbers do not fit the module, so its calls are not used.")
        }
    }
}
