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

/// The environment in which the shipping .NET runtime writes a trace of its JIT, and the JIT's phase timers.
pub const DOTNET_ENVIRONMENT: &[&str] = &[
    // With tiers, a short run ends before anything is inlined.
    "DOTNET_TieredCompilation=0",
    "DOTNET_EnableEventPipe=1",
    // The keywords Jit and JitTracing, and the private one for the inline trees.
    "DOTNET_EventPipeConfig=Microsoft-Windows-DotNETRuntime:0x1010:5,Microsoft-Windows-DotNETRuntimePrivate:0x40000:5",
    "DOTNET_RichDebugInfo=1",
    "DOTNET_EventPipeRundown=0",
    "DOTNET_EventPipeEnableStackwalk=0",
    "DOTNET_EventPipeOutputPath=jit.nettrace",
    "DOTNET_JitTimeLogCsv=jit-time.csv",
    "DOTNET_JitTimeLogFile=jit-time.txt",
];
