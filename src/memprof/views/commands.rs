//! The commands of Matches, which match the same inputs again under other options, and their keys.

use std::mem::discriminant;

use super::totals::ProfileTotals;
use crate::error::{Error, Result};
use crate::memprof::matches::Matches;
use crate::view::format::{counted, size};
use crate::view::{Outcome, Shortcut, SubjectCommand, Table};

const SALVAGE: Shortcut = Shortcut::new('R', "salvage", "turn stale-profile salvage on or off");
const LIFETIME: Shortcut = Shortcut::new('L', "lifetime", "set the lifetime that cold needs");
const DENSITY: Shortcut = Shortcut::new('D', "density", "set the access density that cold allows");
const HOT: Shortcut = Shortcut::new('H', "hot", "set the access density that hot needs");

/// A new value for one of the options of matching.
#[derive(Clone, Copy, Debug, PartialEq)]
enum MatchesCommand {
    Salvage(bool),
    /// The mean lifetime that a cold context needs, in seconds.
    ColdLifetime(u32),
    /// The accesses per byte and second that a cold context stays below.
    ColdDensity(f32),
    /// The accesses per byte and second that a hot context exceeds. `None` turns hot hints off.
    HotDensity(Option<u32>),
}

impl SubjectCommand for MatchesCommand {
    type Subject = Matches;

    fn apply(&self, matches: &Matches) -> Result<Outcome<Matches>> {
        let mut options = matches.options;
        match *self {
            MatchesCommand::Salvage(is_on) => options.salvage = is_on,
            MatchesCommand::ColdLifetime(seconds) => options.cold_lifetime = seconds,
            MatchesCommand::ColdDensity(density) => options.cold_density = density,
            MatchesCommand::HotDensity(None) => options.use_hot_hints = false,
            MatchesCommand::HotDensity(Some(density)) => {
                options.use_hot_hints = true;
                options.hot_density = density;
            }
        }
        let next = matches.with_options(options);
        let message = self.describe_effect(&ProfileTotals::of(matches), &ProfileTotals::of(&next));
        Ok(Outcome::setting(next).saying(message))
    }

    fn supersedes(&self, older: &Self) -> bool {
        discriminant(self) == discriminant(older)
    }
}

impl MatchesCommand {
    fn describe_effect(self, old: &ProfileTotals, new: &ProfileTotals) -> String {
        if let MatchesCommand::Salvage(is_on) = self {
            return format!(
                "Salvage {}: {} matched (was {}), {} with a stale caller (was {}).",
                if is_on { "on" } else { "off" },
                new.matched.contexts,
                old.matched.contexts,
                new.stale.contexts,
                old.stale.contexts
            );
        }
        format!(
            "{} cold, {} (was {}, {}); {} hot.",
            counted(new.cold.contexts, "context"),
            size(new.cold.bytes),
            old.cold.contexts,
            size(old.cold.bytes),
            new.hot.contexts
        )
    }
}

/// Gives a table the keys that set the options.
pub fn with_option_keys<R: Send + Sync + 'static>(
    table: Table<Matches, R>,
    matches: &Matches,
) -> Table<Matches, R> {
    let options = &matches.options;
    let hot = if options.use_hot_hints {
        options.hot_density.to_string()
    } else {
        "off".to_owned()
    };
    table
        .command(SALVAGE, MatchesCommand::Salvage(!matches.options.salvage))
        .prompted_command(
            LIFETIME,
            format!(
                "Cold needs a mean lifetime of at least (now {} seconds):",
                options.cold_lifetime
            ),
            parse_lifetime,
        )
        .prompted_command(
            DENSITY,
            format!(
                "Cold needs fewer accesses per byte and second than (now {}):",
                options.cold_density
            ),
            parse_cold_density,
        )
        .prompted_command(
            HOT,
            format!("Hot needs more accesses per byte and second than, or off (now {hot}):"),
            parse_hot_density,
        )
}

fn parse_lifetime(answer: &str) -> Result<MatchesCommand> {
    match answer.trim_end_matches(['s', ' ']).parse() {
        Ok(seconds) => Ok(MatchesCommand::ColdLifetime(seconds)),
        Err(_) => Err(Error::new(format!(
            "`{answer}` is not a whole number of seconds"
        ))),
    }
}

fn parse_cold_density(answer: &str) -> Result<MatchesCommand> {
    match answer.parse() {
        Ok(density) if density >= 0.0 => Ok(MatchesCommand::ColdDensity(density)),
        _ => Err(Error::new(format!("`{answer}` is not a density"))),
    }
}

fn parse_hot_density(answer: &str) -> Result<MatchesCommand> {
    if answer == "off" {
        return Ok(MatchesCommand::HotDensity(None));
    }
    match answer.parse() {
        Ok(density) => Ok(MatchesCommand::HotDensity(Some(density))),
        Err(_) => Err(Error::new(format!(
            "`{answer}` is not a whole number, or off"
        ))),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::input::{Input, Log};
    use crate::memprof::inputs::MatchInputs;
    use crate::memprof::options::Options;
    use crate::memprof::read::yaml;
    use crate::view::CommandSource;

    /// A build whose one context lives for 10 seconds.
    fn build(function: &str, salvage: bool) -> Arc<Matches> {
        let text = format!(
            "HeapProfileRecords:
  - GUID: {function}
    AllocSites:
      - Callstack:
          - {{ Function: {function}, LineOffset: 1, Column: 2, IsInlineFrame: false }}
        MemInfoBlock: {{ AllocCount: 1, TotalSize: 64, TotalLifetime: 10000 }}
"
        );
        let profile = yaml::read(&Input::from_text(&text), &mut Log::default()).unwrap();
        let inputs = MatchInputs::new(vec![profile], Arc::new([]), &[]);
        let options = Options {
            salvage,
            ..Options::default()
        };
        Arc::new(Matches::new(Arc::new(inputs), options))
    }

    #[test]
    fn the_salvage_key_of_one_build_has_the_same_result_in_another() {
        let first = build("f", false);
        let view = with_option_keys(Table::new(&first, [()]), &first).finish();
        let CommandSource::Fixed(command) = &view.bindings[0].source else {
            panic!("salvage needs neither a row nor an answer");
        };
        for salvage in [false, true] {
            let rebuilt = crate::view::pane::<Matches>(build("g", salvage));
            let next = rebuilt.apply(command).unwrap().next.subject();
            assert!(next.downcast_ref::<Matches>().unwrap().options.salvage);
        }
    }

    #[test]
    fn a_threshold_applies_to_any_build() {
        let command = parse_lifetime("5 s").unwrap();
        for function in ["f", "g"] {
            let outcome = command.apply(&build(function, false)).unwrap();
            assert_eq!(ProfileTotals::of(&outcome.next).cold.bytes, 64);
        }
    }

    #[test]
    fn a_command_supersedes_only_those_for_the_same_option() {
        let off = parse_hot_density("off").unwrap();
        assert!(off.supersedes(&MatchesCommand::HotDensity(Some(7))));
        assert!(!off.supersedes(&MatchesCommand::ColdDensity(7.0)));
    }

    #[test]
    fn an_answer_that_is_no_threshold_is_refused() {
        assert!(parse_lifetime("1.5").is_err());
        assert!(parse_cold_density("-1").is_err());
        assert!(parse_cold_density("NaN").is_err());
        assert!(parse_hot_density("warm").is_err());
    }
}
