//! The whole command line, and what it asks for.

use std::ffi::OsString;

use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches, Parser};

use super::common::CommonOptions;
use super::help;
use super::invocation::{Invocation, ReportTopic};
use super::subcommands::CliCommand;
use crate::workspace::SubjectOptions;

/// Shows what a compiler did to a program. With no command, opens the explorer.
#[derive(Parser)]
#[command(name = "passlens", version, args_conflicts_with_subcommands = true)]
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
    let described = help::shortened(help::ordered(Arguments::command()));
    let matches = described.try_get_matches_from(arguments)?;
    let Arguments {
        command,
        common,
        options,
    } = Arguments::from_arg_matches(&matches)?;
    let resolved = match command {
        Some(command) => command.resolve(),
        None => common.resolve(ReportTopic::Overview, options),
    };
    resolved.map_err(|error| Arguments::command().error(ErrorKind::MissingRequiredArgument, error))
}
