//! The command-line options of the Graph pane.

use super::scope::GraphScope;

/// Which graph to show, how much of it, and how to build and write it.
#[derive(clap::Args, Clone, Default)]
#[group(id = "graph")]
pub struct Options {
    #[command(flatten)]
    pub scope: GraphScope,
    /// Which of LLVM's stages to show, such as `cloned`, or `profile` [default: postbuild]
    #[arg(long, value_name = "NAME", help_heading = "Graph")]
    pub stage: Option<String>,
    /// Add demangled names, positions and sizes to the labels of --format dot
    #[arg(long, help_heading = "Graph")]
    pub readable: bool,
    /// LLVM's option of that name, for a graph built from IR [default: true]
    #[arg(
        long = "memprof-allow-recursive-callsites",
        value_name = "BOOL",
        help_heading = "Graph",
        hide_possible_values = true
    )]
    pub allows_recursion: Option<bool>,
}
