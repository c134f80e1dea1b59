//! The common reasons of the passes other than the loop vectorizer.

use super::advice::Advice;

/// The first that fits a missed remark holds.
pub const PASS_ADVICE: &[Advice] = &[
    Advice {
        title: "load clobbered",
        phrases: &[" not eliminated"],
        meaning: "A value is loaded again, because a store or a call in between may have changed it.",
        remedy: "In hot code, keep the value in a local variable, or mark the pointers restrict. A store through a \
                 char pointer may change anything.",
        remedy_in_rust: None,
    },
    Advice {
        title: "loop may change the value",
        phrases: &["the loop may invalidate its value"],
        meaning: "Every iteration loads from one address, because a store or a call in the loop may write there.",
        remedy: "Copy the value, such as a member or a container's size, into a local variable before the loop.",
        remedy_in_rust: None,
    },
    Advice {
        title: "load is conditional",
        phrases: &["load is conditionally executed"],
        meaning: "The load is not reached in every iteration, and making it before the loop might fault.",
        remedy: "If the address is always valid, load the value before the loop yourself.",
        remedy_in_rust: None,
    },
    Advice {
        title: "definition unavailable",
        phrases: &["definition is unavailable", "function body not available"],
        meaning: "The callee is defined in another unit, so there is no body to inline.",
        remedy: "Move a small callee into a header, or link with -flto.",
        remedy_in_rust: None,
    },
    Advice {
        title: "too costly to inline",
        phrases: &[
            "too costly to inline",
            "limit reached",
            "code would grow",
            "growth ",
        ],
        meaning: "The callee is larger than the inliner allows at this call.",
        remedy: "Move the callee's rare paths into a function of their own, or use a profile. Inlines has the costs.",
        remedy_in_rust: None,
    },
    Advice {
        title: "never inlined",
        phrases: &[
            "should never be inlined",
            "function not inlinable",
            "uninlinable pattern",
        ],
        meaning: "The callee is marked noinline, or does something that forbids inlining, such as calling itself.",
        remedy: "Take the attribute away if it is no longer wanted. At -O0 every function has it.",
        remedy_in_rust: None,
    },
    Advice {
        title: "spills registers",
        phrases: &[" spills ", " reloads "],
        meaning: "More values are alive at once than there are registers, so some go through the stack.",
        remedy: "In a hot loop, unroll or inline less, split the loop, or move calls out of it.",
        remedy_in_rust: None,
    },
    Advice {
        title: "straight code not worth vectorizing",
        phrases: &["possible but not beneficial"],
        meaning: "Some neighbouring operations could be one vector operation, but packing the values costs as much.",
        remedy: "Keep the operands next to each other in memory, or name the real processor with -march.",
        remedy_in_rust: None,
    },
    Advice {
        title: "straight code cannot be vectorized",
        phrases: &["Cannot SLP vectorize list"],
        meaning: "Some operations looked alike, but fit no vector of this target.",
        remedy: "This is said of most code, and needs nothing unless you wrote the lines to become one vector.",
        remedy_in_rust: None,
    },
    Advice {
        title: "no memcpy for the loop",
        phrases: &["will not be hoisted"],
        meaning: "The loop copies memory, but its ranges may overlap or have gaps, so it is not made one memcpy.",
        remedy: "Call memcpy or memmove yourself, or mark the pointers restrict.",
        remedy_in_rust: None,
    },
    Advice {
        title: "pragma not obeyed",
        phrases: &[
            "unable to perform the requested transformation",
            "as directed by unroll",
        ],
        meaning: "A pragma asked for a transformation that the optimizer could not make.",
        remedy: "Remove what is in its way, which the pass's other remarks on this loop name, or remove the pragma.",
        remedy_in_rust: None,
    },
];
