//! What `--help` shows, and in which order. The man pages and the completions have every option.

use clap::Command;

/// The headings of the options that many subcommands share, in the order in which they follow a subcommand's own.
const SHARED_HEADINGS: [&str; 4] = ["Output", "Inputs", "Comparing", "Limits"];

/// The options that the top level lists, of all that it takes.
const MAIN_OPTIONS: [&str; 5] = ["demo", "baseline", "source_root", "watch", "theme"];

const AFTER_MAIN_OPTIONS: &str = "\
Examples:
  passlens --demo                          look around, with nothing to set up
  passlens record build/                   compile a build again, and explore it
  passlens build/                          explore what the compiler left there
  make 2>&1 | passlens -                   explore a build log
  passlens depth fw.elf --budget main=4K   will the stack overflow?
  passlens new/ --baseline old/            explore what changed

The explorer also takes the options of the panes; see `passlens COMMAND --help`.
Exit status: 0 done, 1 a check failed, 2 wrong usage or an unusable input.";

/// Adds the examples, and puts each subcommand's own options first.
pub fn ordered(command: Command) -> Command {
    command
        .after_help(AFTER_MAIN_OPTIONS)
        .mut_subcommands(|mut subcommand| {
            for heading in SHARED_HEADINGS {
                let options = subcommand.get_arguments();
                let shared = options.filter(|option| option.get_help_heading() == Some(heading));
                let ids: Vec<_> = shared.map(|option| option.get_id().clone()).collect();
                // Headings stand in the order of their first options, and changing an option moves it to the end.
                for id in ids {
                    subcommand = subcommand.mut_arg(id, |option| option);
                }
            }
            subcommand
        })
}

/// Makes the top level's help fit two screens.
pub fn shortened(command: Command) -> Command {
    command.mut_args(|option| {
        let is_listed = option.is_positional() || MAIN_OPTIONS.contains(&option.get_id().as_str());
        // A description of each value would put every option's text on lines of its own.
        let takes_value = option.get_action().takes_values();
        option
            .hide(!is_listed)
            .help_heading(None)
            .hide_possible_values(takes_value)
    })
}
