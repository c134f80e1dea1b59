//! The flags that fill the panes. None holds a character that a shell or make would act on.
//!
//! Each entry is one flag with its arguments, so that a compiler that refuses one still gets the others.

pub const CLANG_FLAGS: &[&str] = &[
    "-g",
    // MemProf needs this in both builds, and a replay file tells calls on one line apart by it.
    "-fdebug-info-for-profiling",
    "-fstack-usage",
    // The remarks are of every pass, and hold the frames' layouts too.
    "-fsave-optimization-record",
    "-ftime-trace",
    // A bare `-mllvm` would be an unused argument when linking, which `-Werror` refuses.
    "-Xclang -mllvm -Xclang -inline-cost-full",
];

pub const GCC_FLAGS: &[&str] = &[
    "-g",
    "-fstack-usage",
    "-fcallgraph-info=su",
    // Only `-internals` reports the inlining of a function that is called once.
    "-fopt-info-inline-all-internals",
    "-fopt-info-vec-all",
    "-ftime-report",
];

pub const RUSTC_FLAGS: &[&str] = &[
    "-Cdebuginfo=1",
    "-Cremark=inline",
    // LLVM 23 renamed the pass that reports frames, and rustc ignores a name that it does not know.
    "-Cremark=prologepilog",
    "-Cremark=prolog-epilog",
    "-Cremark=loop-vectorize",
    "-Cremark=slp-vectorizer",
    "-Cremark=loop-unroll",
];

/// What to try in place of a flag that an older compiler refuses.
pub fn older_spelling(flag: &str) -> Option<&'static str> {
    (flag == "-fopt-info-inline-all-internals").then_some("-fopt-info-inline-all")
}
