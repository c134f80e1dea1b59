//! The compilers' reasons for their decisions: what follows from each, and a sentence that explains it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

/// The reason given to LLVM's remark that a callee has no definition.
pub const UNAVAILABLE: &str = "definition unavailable";

/// A compiler's reason, classified once when it is read. It is cheap to clone.
#[derive(Clone)]
pub struct Reason {
    text: Arc<str>,
    kind: ReasonKind,
}

/// The reasons that change how a call is treated.
#[derive(Clone, Copy, PartialEq)]
enum ReasonKind {
    Unavailable,
    AlwaysInline,
    Varargs,
    Other,
}

impl Reason {
    pub fn new(text: &str) -> Self {
        let kind = if matches!(text, UNAVAILABLE | "function body not available") {
            ReasonKind::Unavailable
        } else if text.starts_with("always") || text.contains("alwaysinline") {
            ReasonKind::AlwaysInline
        } else if text.to_lowercase().contains("vararg") {
            ReasonKind::Varargs
        } else {
            ReasonKind::Other
        };
        Reason {
            text: text.into(),
            kind,
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_unavailable(&self) -> bool {
        self.kind == ReasonKind::Unavailable
    }

    pub fn is_always(&self) -> bool {
        self.kind == ReasonKind::AlwaysInline
    }

    pub fn is_varargs(&self) -> bool {
        self.kind == ReasonKind::Varargs
    }
}

/// The reasons read so far. A large build has a few dozen among millions of decisions.
#[derive(Default)]
pub struct ReasonTable {
    known: FxHashMap<Arc<str>, Reason>,
}

impl ReasonTable {
    pub fn intern(&mut self, text: &str) -> Reason {
        if let Some(reason) = self.known.get(text) {
            return reason.clone();
        }
        let reason = Reason::new(text);
        self.known.insert(reason.text.clone(), reason.clone());
        reason
    }
}

/// The first entry whose words occur in the reason applies.
#[rustfmt::skip]
const MEANINGS: &[(&str, &str)] = &[
    ("previously inlined", "A replay file asked for this inline."),
    ("log replay", "A replay file decided this. The JIT inlines nothing that the file does not list."),
    ("noinline per IL/cached result", "The callee is marked NoInlining, or an earlier attempt at another call found that it can never be inlined."),
    ("noinline per VM", "The runtime forbids it, as it does for synchronized methods, for some stubs and under a debugger."),
    ("implicit recursive tail call", "The method calls itself as its last act, which the JIT would rather turn into a loop."),
    ("cheap enough", "Its estimated cost was below the threshold for this call."),
    ("too costly", "Its estimated cost reached the threshold. A smaller callee, constant arguments or a hot profile would help."),
    ("deferred", "Inlining it would have made the caller too large to be inlined itself, which was judged worth more."),
    ("always inline", "The callee is marked always_inline, so cost is not considered."),
    ("always_inline", "The callee is marked always_inline, so cost is not considered."),
    ("unavailable", "Only a declaration is in this unit. Define it in a header, or use LTO."),
    ("body not available", "Only a declaration is in this unit. Define it in a header, or use LTO."),
    ("noinline call site", "This call is marked noinline, as calls on exception paths sometimes are."),
    ("noinline", "The callee is marked as never to be inlined, or an earlier attempt showed that it cannot be."),
    ("optnone", "The caller is not optimized."),
    ("recursive", "The callee calls itself, so inlining would not end."),
    ("varargs", "The callee uses va_start, which needs a frame of its own."),
    ("interposable", "The linker or loader may replace the callee. Make it hidden or static, or use -fno-semantic-interposition."),
    ("conflicting attributes", "Caller and callee were compiled for different target features or sanitizers."),
    ("dynamic alloca", "The callee allocates a varying amount of stack, which would pile up in a caller's loop."),
    ("returns twice", "The callee uses setjmp or the like."),
    ("indirect branch", "The callee uses a computed goto."),
    ("blockaddress", "The callee takes the address of one of its labels."),
    ("ALWAYS_INLINE size", "The callee is so small that it is taken without weighing."),
    ("aggressive inline", "The callee is marked AggressiveInlining."),
    ("unprofitable", "The JIT judged the growth in code to outweigh the gain."),
    ("profitable", "The JIT judged the gain to outweigh the growth in code."),
    ("too many il bytes", "The callee's IL is over the size limit. AggressiveInlining lifts it."),
    ("target not direct", "It is a virtual, interface or delegate call that was not devirtualized."),
    ("does not return", "The callee only throws, and such calls are kept out of line on purpose."),
    ("exception handling", "The callee has a try block."),
    ("cannot get method info", "The callee has no IL to inline, as with a native or a runtime-provided method."),
    ("has no body", "The callee has no IL to inline."),
    ("is virtual", "It is a virtual or interface call whose target is not known. A sealed class or dynamic PGO may settle it."),
    ("virtual call", "It is a virtual or interface call whose target is not known. A sealed class or dynamic PGO may settle it."),
    ("delegate invoke", "It calls a delegate, whose target only dynamic PGO can guess."),
    ("too many basic blocks", "The callee has too many branches. AggressiveInlining lifts the limit."),
    ("too many local", "The callee, or the method with it, has more local variables than the JIT allows."),
    ("too many arguments", "The callee has more parameters than the JIT inlines."),
    ("maxstack too big", "The callee's IL needs too deep an evaluation stack."),
    ("localloc", "The callee uses stackalloc, which is inlined only for a small constant size and outside loops."),
    ("within catch", "The call is in a catch block, which is taken to be cold."),
    ("within filter", "The call is in an exception filter, where nothing is inlined."),
    ("rarely called", "The call is on a cold path, where only the smallest callees are inlined."),
    ("runtime dictionary lookup", "The callee is generic code that reference types share, and needs its exact type at run time."),
    ("fld needs helper", "A field of the callee can be reached only through the runtime."),
    ("class init", "The callee's class needs its static constructor run first, which cannot be checked here."),
    ("explicit tail prefix", "An explicit tail call needs a frame of its own to replace."),
    ("synchronized", "The callee holds a lock for all of its body, which needs a frame of its own."),
    ("StackCrawlMark", "The callee looks for its caller on the stack, so it needs a frame of its own."),
    ("stack crawl mark", "The callee looks for its caller on the stack, so it needs a frame of its own."),
    ("NextCallReturnAddress", "The method needs the return address of this call, so the call has to stay."),
    ("PInvoke", "A call into native code needs a frame that cannot be set up at this place."),
    ("unmanaged calling convention", "It is a call into native code."),
    ("unsupported opcode", "The callee has an IL instruction that the JIT never inlines, such as a jump to another method."),
    ("ldsfld of value class", "The callee reads a static field of a struct type, which the JIT cannot inline here."),
    ("debug codegen", "The code is compiled for debugging. Use a Release build."),
    ("throw with invalid stack", "The callee throws with values left on its evaluation stack."),
    ("compilation error", "The JIT began to inline the callee, and met something in it that it cannot inline."),
    ("too deep", "The inline tree has reached its depth limit here."),
    ("budget", "The method has used up its allowance of JIT time for inlining."),
    ("early inliner", "GCC's early inliner takes calls that do not grow the code much."),
    ("whole-unit inliner", "GCC's whole-unit inliner judged it worth the growth."),
    ("called once", "GCC inlines a local function that has one call, or whose removal pays for its copies."),
    ("hot in the profile", "The sample profile shows this call as inlined and hot."),
    ("partly inlined", "Only the callee's early exit was inlined; the rest is still called."),
    ("--param", "One of GCC's size limits was reached; the named --param raises it. In a recording, F tries that."),
    ("call is unlikely", "The call is on a cold path, where GCC inlines only what makes the code smaller."),
    ("call is cold", "The call is on a cold path, where GCC inlines only what makes the code smaller."),
    ("not inlinable", "The callee is marked noinline, or uses something that GCC cannot inline."),
];

/// A sentence that explains a compiler's reason.
pub fn meaning(reason: &str) -> &'static str {
    match MEANINGS.iter().find(|(words, _)| reason.contains(words)) {
        Some((_, meaning)) => meaning,
        None => "The compiler gives no more than these words.",
    }
}

/// Replaces each number with `N`. GCC puts amounts into its reasons; without them, like reasons group together.
pub fn without_numbers(reason: &str) -> String {
    reason
        .split(' ')
        .map(|word| {
            if word.parse::<i64>().is_ok() {
                "N"
            } else {
                word
            }
        })
        .collect::<Vec<_>>()
        .join(" ")
}
