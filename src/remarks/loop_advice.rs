//! The reasons why LLVM and GCC leave a loop scalar.

use super::advice::Advice;

/// For a loop that has a verdict and no analysis.
pub const NO_REASON: Advice = Advice {
    title: "no reason given",
    phrases: &[],
    meaning: "The inputs have the verdict on this loop, but no analysis of it.",
    remedy: "With a log, add -Rpass-analysis=loop-vectorize or -fopt-info-vec-missed. At -O1 and -Oz, and with \
             -fno-vectorize, clang only tries the loops that a pragma asks for.",
    remedy_in_rust: None,
};

pub const CALL_IN_LOOP: Advice = Advice {
    title: "call in the loop",
    phrases: &[
        "call instruction cannot be vectorized",
        "statement clobbers memory",
        "contains function calls",
    ],
    meaning: "A call, or another opaque statement, has no vector form.",
    remedy: "Move it out of the loop, or let it be inlined. If a container grows, size it first. For a math \
             function, try -ffast-math with a vector library.",
    remedy_in_rust: Some(
        "Move it out of the loop, or let it be inlined with #[inline]. If a collection grows, size it first and \
         write through a slice. A panic is a call too, so check bounds before the loop.",
    ),
};

/// One obstacle draws many analyses, so these are in the order of their causes: a loop's reason is the first it has.
pub const LOOP_ADVICE: &[Advice] = &[
    Advice {
        title: "turned off",
        phrases: &["explicitly disabled", "NoImplicitFloat"],
        meaning: "A pragma or an attribute forbids vectorizing this loop, or an earlier run has done it already.",
        remedy: "Look for #pragma clang loop vectorize(disable), and for -mno-implicit-float.",
        remedy_in_rust: Some(
            "If it is the remainder of a vectorized loop, there is nothing to do. Otherwise look for -Cno-vectorize-loops.",
        ),
    },
    Advice {
        title: "vectorizer is off",
        phrases: &["only vectorizing loops that explicitly request it"],
        meaning: "At -O1 and -Oz, and with -fno-vectorize, clang only tries the loops that a pragma asks for.",
        remedy: "Compile with -O2 or -fvectorize, or put #pragma clang loop vectorize(enable) on the loop.",
        remedy_in_rust: Some("Build with opt-level = 3."),
    },
    Advice {
        title: "sets errno",
        phrases: &["library call cannot be vectorized"],
        meaning: "The loop calls a function of the math library, which must set errno for each element.",
        remedy: "Compile with -fno-math-errno. Functions such as sin also need a vector library: -fveclib=libmvec.",
        remedy_in_rust: Some(
            "Move the call out of the loop, or use a crate that has vector forms of the function.",
        ),
    },
    CALL_IN_LOOP,
    Advice {
        title: "volatile or atomic access",
        phrases: &["atomic ordering or volatile", "volatile type"],
        meaning: "Volatile and atomic accesses must happen one at a time, in order.",
        remedy: "Work on a plain copy within the loop, and make the volatile or atomic access once outside it.",
        remedy_in_rust: None,
    },
    Advice {
        title: "outer loop",
        phrases: &[
            "not the innermost loop",
            "multiple nested loops",
            "two or more consecutive inner loops",
            "outer-loop",
        ],
        meaning: "This loop holds other loops, and vectorizers seldom take any but the innermost.",
        remedy: "Look at the inner loop instead. If that is short, exchange the two, or give it a constant length.",
        remedy_in_rust: None,
    },
    Advice {
        title: "switch or exception",
        phrases: &[
            "unsupported switch",
            "contains a switch",
            "unsupported terminator",
            "can throw an exception",
        ],
        meaning: "The loop holds a switch, a computed jump, or a call that may throw into a handler or a destructor.",
        remedy: "Use a table or conditional expressions in place of the switch. Mark what cannot throw noexcept.",
        remedy_in_rust: Some(
            "Use a table or arithmetic in place of the match. Move calls that may panic out of the loop, or build with \
             panic = \"abort\".",
        ),
    },
    Advice {
        title: "early exit",
        phrases: &[
            "early exit",
            "Early exit",
            "early exiting",
            "potentially faulting",
            "multiple exits",
        ],
        meaning: "The loop can end in the middle, by a break, a return or a failed bounds check. A vector would read \
                  or write elements that the scalar loop never reaches.",
        remedy: "Check bounds once before the loop; in Rust, slice first or use iterators. For a search, test a \
                 whole block of elements without a break, and leave only between blocks.",
        remedy_in_rust: None,
    },
    Advice {
        title: "trip count unknown",
        phrases: &[
            "number of loop iterations",
            "uncountable loop",
            "number of iterations cannot be computed",
            "induction variable could not be identified",
        ],
        meaning: "The number of iterations cannot be worked out before the loop starts. It follows pointers, ends on \
                  a value that it reads, or has a bound that a store in the loop might change.",
        remedy: "Count from a start to an end that are both in local variables, with an index as wide as a pointer.",
        remedy_in_rust: None,
    },
    Advice {
        title: "floating-point order",
        phrases: &[
            "reorder floating-point operations",
            "unsafe fp math",
            "unsafe FP",
            "IEEE 754",
        ],
        meaning: "Vectors would add the numbers in another order, which can change the rounding of the result.",
        remedy: "If that is acceptable, put #pragma clang loop vectorize(enable) or #pragma omp simd reduction on the \
                 loop, or compile with -ffast-math. Otherwise keep several partial sums yourself.",
        remedy_in_rust: Some(
            "If that is acceptable, keep several partial sums yourself, for example over chunks_exact(8).",
        ),
    },
    Advice {
        title: "dependence through memory",
        phrases: &[
            "unsafe dependent memory",
            "dependence between",
            "bad data dependence",
            "dependence distance",
        ],
        meaning: "One iteration may read or write what another writes, so they cannot run side by side.",
        remedy: "Write to another array than the one that is read, or split the loop so that the dependent part \
                 stands alone. If the accesses never overlap, say so with restrict.",
        remedy_in_rust: Some(
            "Write to another slice than the one that is read, or split the loop so that the dependent part stands \
             alone. split_at_mut shows that two parts of a slice do not overlap.",
        ),
    },
    Advice {
        title: "unknown array bounds",
        phrases: &[
            "cannot identify array bounds",
            "possible alias involving gather/scatter",
            "evolution of ",
        ],
        meaning: "An address is no linear function of the loop's counter, as in a[b[i]]. The compiler cannot check \
                  at run time that no two iterations touch the same element.",
        remedy: "If the arrays are distinct, mark the pointers restrict. If the indices never repeat, use #pragma \
                 clang loop vectorize(assume_safety) or #pragma GCC ivdep. A histogram's do repeat, so it stays scalar.",
        remedy_in_rust: Some(
            "Pass distinct slices as arguments of a function, which shows that they do not overlap. If an index can \
             repeat, as a histogram's does, the loop stays scalar.",
        ),
    },
    Advice {
        title: "pointers may overlap",
        phrases: &[
            "reorder memory operations",
            "check memory dependencies at runtime",
            "versioning for alias",
            "run-time tests exceeds",
        ],
        meaning: "Too many checks would be needed at run time to show that the arrays do not overlap.",
        remedy: "Mark the pointers restrict, or split the loop so that each part uses fewer arrays.",
        remedy_in_rust: Some(
            "Pass the slices as arguments of a function, or split the loop so that each part uses fewer of them.",
        ),
    },
    Advice {
        title: "needs -O3",
        phrases: &["would need a runtime ali", "would need to be peeled"],
        meaning: "At -O2, GCC takes no loop that needs a check at run time, and few that need a scalar remainder.",
        remedy: "Compile with -O3 or -fvect-cost-model=dynamic, or mark the pointers restrict.",
        remedy_in_rust: None,
    },
    Advice {
        title: "optimizing for size",
        phrases: &["-Os/-Oz", "optimize for size", "optimizing for size"],
        meaning: "The vector loop would need checks at run time or a scalar remainder, which cost code.",
        remedy: "Compile this function with -O2, or ask for it with #pragma clang loop vectorize(enable).",
        remedy_in_rust: Some("Build this crate with opt-level = 3."),
    },
    Advice {
        title: "branches in the loop",
        phrases: &[
            "control flow",
            "Control flow",
            "conditionally executed prevents",
            "latch block not empty",
        ],
        meaning: "The body branches, and running both sides and choosing afterwards is not safe. GCC also says this \
                  of a break, and of a sqrt that may set errno.",
        remedy: "Load and store unconditionally, and choose with a conditional expression. Targets with masks, such \
                 as -mavx2 and SVE, can do more. For sqrt, add -fno-math-errno.",
        remedy_in_rust: Some(
            "Load and store unconditionally, and choose with an if expression. Targets with masks, such as \
             -Ctarget-feature=+avx2, can do more.",
        ),
    },
    Advice {
        title: "value carried along",
        phrases: &[
            "could not be identified as reduction",
            "Value cannot be used outside",
            "unsupported use in stmt",
            "Unknown def-use cycle",
            "value used after loop",
            "unsupported phi",
        ],
        meaning: "An iteration needs a value from the one before, or leaves one for later, and that is no simple sum, \
                  product, minimum or maximum.",
        remedy: "Compute the value from the counter alone, or move the part that carries it into a loop of its own. \
                 With GCC, a floating-point reduction also needs -ffast-math.",
        remedy_in_rust: Some(
            "Compute the value from the counter alone, or move the part that carries it into a loop of its own.",
        ),
    },
    Advice {
        title: "irregular accesses",
        phrases: &[
            "complicated access pattern",
            "not suitable for gather",
            "not suitable for scatter",
            "not suitable for strided",
            "data ref analysis failed",
            "unsupported unaligned",
        ],
        meaning: "The elements are not next to each other in memory, and the target cannot gather them cheaply. GCC \
                  also says this of a loop around one that it does vectorize.",
        remedy: "Let the innermost loop run along the last index, and keep each field in an array of its own.",
        remedy_in_rust: None,
    },
    Advice {
        title: "unsupported operation",
        phrases: &[
            "cannot be vectorized",
            "stmt not supported",
            "not supported by target",
            "more than one data ref in stmt",
        ],
        meaning: "An operation or a type in the loop has no vector form on this target. LLVM also says this of a \
                  volatile store.",
        remedy: "Look at the line that the analysis names. A newer -march may have the instruction.",
        remedy_in_rust: None,
    },
    Advice {
        title: "every vector size failed",
        phrases: &["no vectype", "unsupported data-type"],
        meaning: "GCC tries several sizes and reports the failure of only one, which may be too small for the type. \
                  At -O2 the real cause is often that the loop would need a scalar remainder.",
        remedy: "Try -O3 or -fvect-cost-model=dynamic, and for floating-point numbers -ffast-math. With \
                 -fopt-info-vec-all-internals, GCC says why each size failed.",
        remedy_in_rust: None,
    },
    Advice {
        title: "too few iterations",
        phrases: &[
            "trip count is below",
            "iteration count smaller",
            "iteration count too small",
            "Single iteration",
        ],
        meaning: "The loop is known or expected to end before it has filled a vector.",
        remedy: "Process more elements in one loop. If it is short by nature, there is nothing to gain.",
        remedy_in_rust: None,
    },
    Advice {
        title: "not worth it",
        phrases: &[
            "vectorization is not beneficial",
            "not profitable",
            "cost model",
            "Loop costings",
        ],
        meaning: "The loop can be vectorized, but the compiler expects that to be no faster on this target.",
        remedy: "Name the real processor with -march, and use narrower types. To measure it, force it with #pragma \
                 clang loop vectorize_width(4), or with GCC's -fvect-cost-model=unlimited.",
        remedy_in_rust: Some("Name the real processor with -Ctarget-cpu, and use narrower types."),
    },
];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::symbols::Position;

    #[test]
    fn a_loop_in_rust_gets_no_advice_for_c() {
        let position = Position::new("main.rs", 1, 1);
        for advice in LOOP_ADVICE {
            let remedy = advice.remedy_at(Some(&position));
            let is_for_c = ["pragma", "noexcept", "-ffast-math"].map(|word| remedy.contains(word));
            let is_only_of_gcc = advice.meaning.starts_with("GCC");
            assert!(is_only_of_gcc || is_for_c == [false; 3], "{remedy}");
        }
    }
}
