//! The compiler flags that fill the panes. None holds a character that a shell or make would act on.

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Compiler {
    Clang,
    Gcc,
    Rustc,
}

impl Compiler {
    pub fn flags(self) -> &'static str {
        match self {
            // The remarks hold inlining decisions and frame layouts; MemProf needs the second flag in both builds.
            Compiler::Clang => "-g -fdebug-info-for-profiling -fstack-usage -fsave-optimization-record -ftime-trace",
            Compiler::Gcc => "-g -fstack-usage -fcallgraph-info=su -fopt-info-inline-all -ftime-report",
            Compiler::Rustc => "-Cdebuginfo=1 -Cremark=inline -Cremark=prologepilog",
        }
    }
}
