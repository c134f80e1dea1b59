//! The words that explain why a cold context gets no hint.

use crate::graph::missed::CloningResult;
use crate::graph::model::{Blocker, Graph};

/// One reason for a missed hint, in words for programs and for people.
pub struct MissCause {
    /// Part of the command-line contract.
    pub code: &'static str,
    pub title: &'static str,
    pub meaning: &'static str,
    pub remedy: &'static str,
}

const INSEPARABLE: MissCause = MissCause {
    code: "inseparable",
    title: "not separated",
    meaning: "No node lacks its call, but cloning cannot part it from not-cold contexts, as happens in recursion.",
    remedy: "If most bytes are cold, -memprof-cloning-cold-threshold hints the whole allocation.",
};

/// Why a context with this result gets no hint, or `None` if it gets one.
pub fn of_result(graph: &Graph, result: CloningResult) -> Option<MissCause> {
    match result {
        CloningResult::Hinted => None,
        CloningResult::Blocked(node) => graph.nodes[node].blocker.as_ref().map(of_blocker),
        CloningResult::Inseparable => Some(INSEPARABLE),
    }
}

pub fn of_blocker(blocker: &Blocker) -> MissCause {
    match blocker {
        Blocker::Indirect { .. } => MissCause {
            code: "indirect-call",
            title: "indirect call",
            meaning: "A virtual call, or one through a pointer: LLVM cannot point it at a clone.",
            remedy: "Devirtualize it, or use ThinLTO with a PGO profile, which lets MemProf promote the call.",
        },
        Blocker::Outside => MissCause {
            code: "outside-module",
            title: "outside the module",
            meaning: "No call here has this frame's stack id: it lies outside the module, did not match the profile, or lost its !callsite when it was optimized.",
            remedy: "Compile that code with the profile and link it with LTO. If it is here, match the IR from before optimization.",
        },
        Blocker::AmbiguousTailCall { .. } => MissCause {
            code: "ambiguous-tail-call",
            title: "ambiguous tail call",
            meaning: "Tail calls hid frames from the profile, and several chains of them lead to the profiled callee.",
            remedy: "Profile a binary built with -fno-optimize-sibling-calls.",
        },
        Blocker::OtherCallee { .. } => MissCause {
            code: "other-callee",
            title: "other callee",
            meaning: "The call goes to another function than the profile saw, and no single chain of tail calls links the two.",
            remedy: "Profile a binary built with -fno-optimize-sibling-calls, from the same source.",
        },
        Blocker::OtherChain => MissCause {
            code: "inline-chain",
            title: "inline chain differs",
            meaning: "This frame is in the module, but only inlined along other calls than this context took.",
            remedy: "Link the module that has the other copy of this function.",
        },
        Blocker::Recursive => MissCause {
            code: "recursive",
            title: "recursive",
            meaning: "The frame occurs twice in one stack.",
            remedy: "Leave -memprof-allow-recursive-callsites on.",
        },
        Blocker::Unexplained => MissCause {
            code: "unknown",
            title: "unknown",
            meaning: "LLVM found no call for this frame, and a DOT does not say why. The call may be indirect, or outside the link.",
            remedy: "Load the objects of the link too.",
        },
    }
}
