//! The whole command line, and what it asks for.

use std::ffi::OsString;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};

use super::common::CommonOptions;
use super::invocation::{Invocation, ReportTopic};
use super::subcommands::CliCommand;
use crate::workspace::SubjectOptions;

const EXAMPLES: &str = "\
Examples:
  passlens --demo                             look around, with nothing to set up
  passlens record build/                      compile a build again with all that fills the panes, and explore it
  passlens build/                             explore whatever the compiler left there
  make 2>&1 | passlens -                      explore a build log
  passlens frames build/ --top 10             the ten largest stack frames
  passlens depth fw.elf --budget main=4K      will the stack overflow?
  passlens matches profile.yaml app.ll        did the memory profile reach the code?
  passlens timing build/ --view flat          where the compile time went
  passlens remarks build/                     why each loop is not vectorized
  passlens function parse build/              all that is known of one function
  passlens new/ --baseline old/               explore what changed
  passlens frames new/ --baseline old/ --max-growth 64 --format markdown
                                              a check and a comment for CI
  passlens search parse build/ --format json  every row about `parse`

Exit status: 0 done, 1 a check that was asked for failed, 2 wrong usage or a named input that cannot be used.";

/// Explore what a compiler did to a program. Without a subcommand, opens the explorer.
#[derive(Parser)]
#[command(name = "passlens", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
#[command(arg_required_else_help = true, max_term_width = 120)]
pub struct Arguments {
    #[command(subcommand)]
    command: Option<CliCommand>,
    #[command(flatten)]
    common: CommonOptions,
    #[command(flatten)]
    options: SubjectOptions,
}

/// Parses a command line, the program's name first. As always in clap, `--help` and `--version` are errors too.
pub fn parse(arguments: impl IntoIterator<Item = OsString>) -> Result<Invocation, clap::Error> {
    let Arguments {
        command,
        common,
        options,
    } = Arguments::try_parse_from(arguments)?;
    let resolved = match command {
        Some(command) => command.resolve(),
        None => common.resolve(ReportTopic::Overview, options),
    };
    resolved.map_err(|error| Arguments::command().error(ErrorKind::MissingRequiredArgument, error))
}
