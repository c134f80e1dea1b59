//! What is printed without any input: compiler flags, shell completions and the man page.

use std::io::{self, Write};
use std::path::PathBuf;

use crate::record::{CLANG_FLAGS, DOTNET_ENVIRONMENT, GCC_FLAGS, RUSTC_FLAGS};

/// A subcommand that needs no input. The doc comments within it are the help texts.
#[derive(clap::Subcommand)]
pub enum ReferenceCommand {
    /// Print the compiler flags that fill the panes
    #[command(after_help = r#"Example: make CXXFLAGS="$(passlens flags clang)""#)]
    Flags { compiler: Compiler },
    /// Print the completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page, or write all man pages into DIR
    Man { dir: Option<PathBuf> },
}

/// A compiler whose flags can be printed.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Compiler {
    Clang,
    Gcc,
    Rustc,
    /// The runtime's environment, for env $(passlens flags dotnet) dotnet app.dll
    Dotnet,
}

impl Compiler {
    fn flags(self) -> &'static [&'static str] {
        match self {
            Compiler::Clang => CLANG_FLAGS,
            Compiler::Gcc => GCC_FLAGS,
            Compiler::Rustc => RUSTC_FLAGS,
            Compiler::Dotnet => DOTNET_ENVIRONMENT,
        }
    }
}

impl ReferenceCommand {
    /// Writes what was asked for. `command` describes the whole command line.
    pub fn write(&self, mut command: clap::Command, out: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Flags { compiler } => writeln!(out, "{}", compiler.flags().join(" ")),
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
