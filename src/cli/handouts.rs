//! What is printed without any input: compiler flags, shell completions and the man page.

use std::io::{self, Write};
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub enum Handout {
    /// Print the compiler flags that fill the panes, for CXXFLAGS="$(passlens flags clang)"
    Flags { compiler: Compiler },
    /// Print the completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page, or write it and one for each subcommand into DIR
    Man { dir: Option<PathBuf> },
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Compiler {
    Clang,
    Gcc,
    Rustc,
}

impl Compiler {
    /// None holds a character that a shell or make would act on.
    fn flags(self) -> &'static str {
        match self {
            // The remarks hold inlining decisions and frame layouts; MemProf needs the second flag in both builds.
            // A bare `-mllvm` would be an unused argument when linking, which `-Werror` refuses.
            Compiler::Clang => {
                "-g -fdebug-info-for-profiling -fstack-usage -fsave-optimization-record -ftime-trace \
                 -Xclang -mllvm -Xclang -inline-cost-full"
            }
            Compiler::Gcc => {
                "-g -fstack-usage -fcallgraph-info=su -fopt-info-inline-all -ftime-report"
            }
            Compiler::Rustc => "-Cdebuginfo=1 -Cremark=inline -Cremark=prologepilog",
        }
    }
}

impl Handout {
    pub fn write(&self, mut command: clap::Command, out: &mut dyn Write) -> io::Result<()> {
        match self {
            Handout::Flags { compiler } => writeln!(out, "{}", compiler.flags()),
            Handout::Completions { shell } => {
                // The generator would panic on a closed pipe.
                let mut script = Vec::new();
                clap_complete::generate(*shell, &mut command, "passlens", &mut script);
                out.write_all(&script)
            }
            Handout::Man { dir: None } => clap_mangen::Man::new(command).render(out),
            Handout::Man { dir: Some(dir) } => {
                std::fs::create_dir_all(dir).and_then(|()| clap_mangen::generate_to(command, dir))
            }
        }
    }
}
