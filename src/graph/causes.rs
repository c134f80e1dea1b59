//! The words that explain why a cold context gets no hint.

use super::missed::CloningResult;
use super::model::{Blocker, ContextNode, Graph};
use super::stages::Stages;
use crate::memprof::{FrameCause, LossCause};

/// The cause of a miss that only LLVM's report shows.
pub const ONLY_REPORTED: LossCause = LossCause {
    code: "unknown",
    title: "unknown",
    meaning: "LLVM reports that it gets no cold hint, and does not say why.",
    remedy: "Load the objects of the link too.",
};

const LEFT_OVER: LossCause = LossCause {
    code: "left-over",
    title: "left over by inlining",
    meaning: "The allocation was inlined at this frame, and the context runs through that copy. LLVM still lists it on the original.",
    remedy: "Nothing is lost here. Matches has the hint of the inlined copy.",
};

const INSEPARABLE: LossCause = LossCause {
    code: "inseparable",
    title: "not separated",
    meaning: "No node lacks its call, but cloning cannot part it from not-cold contexts, as happens in recursion.",
    remedy: "If most bytes are cold, -memprof-cloning-cold-threshold hints the whole allocation.",
};

/// Why a context with this result gets no hint, or `None` if it gets one.
pub fn of_result(stages: &Stages, graph: &Graph, result: CloningResult) -> Option<LossCause> {
    match result {
        CloningResult::Hinted => None,
        CloningResult::Blocked(node) => of_node(stages, &graph.nodes[node]),
        CloningResult::Inseparable => Some(INSEPARABLE),
    }
}

/// Why a node has no call. Where its frame is not found and Matches knows why, that is the cause.
pub fn of_node(stages: &Stages, node: &ContextNode) -> Option<LossCause> {
    match frame_cause(stages, node) {
        Some(FrameCause::Unmatched(cause)) => Some(cause),
        Some(FrameCause::InlinedAllocation) => Some(LEFT_OVER),
        None => node.blocker.as_ref().map(of_blocker),
    }
}

/// Whether a context is blocked only on a copy of its allocation that it no longer runs through.
pub fn is_left_over(stages: &Stages, graph: &Graph, result: CloningResult) -> bool {
    let CloningResult::Blocked(node) = result else {
        return false;
    };
    matches!(
        frame_cause(stages, &graph.nodes[node]),
        Some(FrameCause::InlinedAllocation)
    )
}

fn frame_cause(stages: &Stages, node: &ContextNode) -> Option<FrameCause> {
    if !node.is_not_found() {
        return None;
    }
    stages.matches.frame_causes().get(&node.orig_id).copied()
}

fn of_blocker(blocker: &Blocker) -> LossCause {
    match blocker {
        Blocker::Indirect { .. } => LossCause {
            code: "indirect-call",
            title: "indirect call",
            meaning: "A virtual call, or one through a pointer: LLVM cannot point it at a clone.",
            remedy: "Devirtualize it, or use ThinLTO with a PGO profile, which lets MemProf promote the call.",
        },
        Blocker::Outside => LossCause {
            code: "outside-module",
            title: "outside the module",
            meaning: "No call here has this frame's stack id: it lies outside the module, did not match the profile, or lost its !callsite when it was optimized.",
            remedy: "Compile that code with the profile and link it with LTO. If it is here, match the IR from before optimization.",
        },
        Blocker::AmbiguousTailCall { .. } => LossCause {
            code: "ambiguous-tail-call",
            title: "ambiguous tail call",
            meaning: "Tail calls hid frames from the profile, and several chains of them lead to the profiled callee.",
            remedy: "Profile a binary built with -fno-optimize-sibling-calls.",
        },
        Blocker::OtherCallee { .. } => LossCause {
            code: "other-callee",
            title: "other callee",
            meaning: "The call goes to another function than the profile saw, and no single chain of tail calls links the two.",
            remedy: "Profile a binary built with -fno-optimize-sibling-calls, from the same source.",
        },
        Blocker::OtherChain => LossCause {
            code: "inline-chain",
            title: "inline chain differs",
            meaning: "This frame is in the module, but only inlined along other calls than this context took.",
            remedy: "Link the module that has the other copy of this function.",
        },
        Blocker::Recursive => LossCause {
            code: "recursive",
            title: "recursive",
            meaning: "The frame occurs twice in one stack.",
            remedy: "Leave -memprof-allow-recursive-callsites on.",
        },
        Blocker::Unexplained => LossCause {
            code: "unknown",
            title: "unknown",
            meaning: "LLVM found no call for this frame, and a DOT does not say why. The call may be indirect, or outside the link.",
            remedy: "Load the objects of the link too.",
        },
    }
}
