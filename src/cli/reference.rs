//! What is printed without any input: compiler flags, shell completions and the man page.

use std::io::{self, Write};
use std::path::PathBuf;

/// A subcommand that needs no input. The doc comments within it are the help texts.
#[derive(clap::Subcommand)]
pub enum ReferenceCommand {
    /// Print the compiler flags that fill the panes, for CXXFLAGS="$(passlens flags clang)"
    Flags { compiler: Compiler },
    /// Print the completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page, or write it and one for each subcommand into DIR
    Man { dir: Option<PathBuf> },
}

/// A compiler whose flags can be printed.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Compiler {
    Clang,
    Gcc,
    Rustc,
}

impl Compiler {
    /// The flags that fill the panes. None holds a character that a shell or make would act on.
    fn flags(self) -> &'static str {
        match self {
            // The remarks are of every pass, and hold the frames' layouts too.
            // MemProf needs the second flag in both builds.
            // A bare `-mllvm` would be an unused argument when linking, which `-Werror` refuses.
            Compiler::Clang => {
                "-g -fdebug-info-for-profiling -fstack-usage -fsave-optimization-record -ftime-trace \
                 -Xclang -mllvm -Xclang -inline-cost-full"
            }
            // Only `-internals` reports the inlining of a function that is called once.
            Compiler::Gcc => {
                "-g -fstack-usage -fcallgraph-info=su -fopt-info-inline-all-internals -fopt-info-vec-all \
                 -ftime-report"
            }
            // LLVM 23 renamed the pass that reports frames, and rustc ignores a name that it does not know.
            Compiler::Rustc => {
                "-Cdebuginfo=1 -Cremark=inline -Cremark=prologepilog -Cremark=prolog-epilog \
                 -Cremark=loop-vectorize -Cremark=slp-vectorizer -Cremark=loop-unroll"
            }
        }
    }
}

impl ReferenceCommand {
    /// Writes what was asked for. `command` describes the whole command line.
    pub fn write(&self, mut command: clap::Command, out: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Flags { compiler } => writeln!(out, "{}", compiler.flags()),
            Self::Completions { shell } => {
                // The generator would panic on a closed pipe.
                let mut script = Vec::new();
                clap_complete::generate(*shell, &mut command, "passlens", &mut script);
                out.write_all(&script)
            }
            Self::Man { dir: None } => clap_mangen::Man::new(command).render(out),
            Self::Man { dir: Some(dir) } => {
                std::fs::create_dir_all(dir)?;
                clap_mangen::generate_to(command, dir)
            }
        }
    }
}
