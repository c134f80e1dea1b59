//! What a user can ask of the Timing pane, and by which keys.

use super::focus::TimerFocus;
use super::options::TimerGrouping;
use super::report_kind::Clock;
use super::subject::Timing;
use super::tree::TimerKey;
use super::unit::UnitChoice;
use super::view_names;
use crate::error::{Error, Result};
use crate::symbols::Name;
use crate::view::{Outcome, Shortcut, SubjectCommand};

pub const DETAILS: Shortcut = Shortcut::new(
    'd',
    "details",
    "tell timers apart by their detail, or merge them",
);
pub const CALLERS: Shortcut = Shortcut::new('c', "callers", "callers and callees of this timer");
pub const ONLY_UNIT: Shortcut = Shortcut::new('o', "only this", "narrow every view to this unit");
pub const ONLY_FUNCTION: Shortcut =
    Shortcut::new('o', "only this", "narrow every view to this function");
pub const WIDEN: Shortcut = Shortcut::new('w', "widen", "show the whole build again");
pub const CLOCK: Shortcut = Shortcut::new('t', "clock", "wall time or CPU time");

/// A command of the Timing pane.
#[derive(Clone)]
pub enum TimingCommand {
    GroupTreesBy(TimerKey),
    GroupListsBy(TimerKey),
    SetClock(Clock),
    ShowCallers(TimerFocus),
    /// Narrows the whole build to a unit.
    OnlyUnit(UnitChoice),
    /// Narrows what is shown, which may be one unit, to a function.
    OnlyFunction(Name),
    Widen,
}

impl SubjectCommand for TimingCommand {
    type Subject = Timing;

    fn apply(&self, timing: &Timing) -> Result<Outcome<Timing>> {
        match self {
            TimingCommand::GroupTreesBy(key) => {
                let mut next = timing.clone();
                next.trees_by = *key;
                Ok(Outcome::setting(next).saying(grouping_message(*key)))
            }
            TimingCommand::GroupListsBy(key) => {
                let mut next = timing.clone();
                next.lists_by = match key {
                    TimerKey::Name => TimerGrouping::Timer,
                    TimerKey::NameAndDetail => TimerGrouping::Detail,
                };
                Ok(Outcome::setting(next).saying(grouping_message(*key)))
            }
            TimingCommand::SetClock(clock) => {
                let message = match clock {
                    Clock::Wall => "Wall time.",
                    Clock::Cpu => "CPU time.",
                };
                Ok(Outcome::setting(timing.with_clock(*clock)).saying(message))
            }
            TimingCommand::ShowCallers(focus) => show_callers(timing, focus),
            TimingCommand::OnlyUnit(choice) => {
                let scope = timing.whole_build.only_chosen_unit(choice)?;
                Ok(Outcome::moved(timing.with_scope(scope)).showing(view_names::TREE))
            }
            TimingCommand::OnlyFunction(name) => {
                let scope = timing.scope.only_function(name)?;
                Ok(Outcome::moved(timing.with_scope(scope)).showing(view_names::PASSES))
            }
            TimingCommand::Widen => {
                let scope = timing.whole_build.clone();
                Ok(Outcome::moved(timing.with_scope(scope)))
            }
        }
    }

    fn supersedes(&self, older: &Self) -> bool {
        use TimingCommand::*;
        match self {
            GroupTreesBy(_) => matches!(older, GroupTreesBy(_)),
            GroupListsBy(_) => matches!(older, GroupListsBy(_)),
            SetClock(_) => matches!(older, SetClock(_)),
            ShowCallers(_) => matches!(older, ShowCallers(_)),
            // Both start again from the whole build.
            OnlyUnit(_) | Widen => matches!(older, OnlyUnit(_) | OnlyFunction(_) | Widen),
            OnlyFunction(_) => false,
        }
    }
}

fn grouping_message(key: TimerKey) -> &'static str {
    match key {
        TimerKey::Name => "Timers of one name are merged.",
        TimerKey::NameAndDetail => "Timers are told apart by their detail.",
    }
}

fn show_callers(timing: &Timing, focus: &TimerFocus) -> Result<Outcome<Timing>> {
    let mut trees = timing.whole_build.reports.iter().map(|report| &report.tree);
    if !trees.any(|tree| tree.timers.ids().any(|timer| focus.matches(tree, timer))) {
        let title = focus.title();
        return Err(Error::new(format!("this build has no timer `{title}`")));
    }
    let mut next = timing.clone();
    next.focus = Some(focus.clone());
    Ok(Outcome::moved(next).showing(view_names::CALLERS))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::timing::build_times::{BuildTimes, InputReports};
    use crate::timing::options::Options;
    use crate::timing::report::TimeReport;
    use crate::timing::report_kind::ReportProducer;
    use crate::timing::tree::{HeaderPaths, TimerNodeId};

    /// A build of one log, with a report for each source file. Its one timer is named after that file.
    fn build(sources: &[&str]) -> Timing {
        let report_of = |source: &&str| {
            let mut report = TimeReport::new(ReportProducer::new("GCC"), Clock::Wall);
            report.source = Some(source.to_string());
            report.add_below(TimerNodeId::ROOT, &format!("parse {source}"), 1);
            report
        };
        let mut build = BuildTimes::new(HeaderPaths::Normalised);
        build.add_input(&InputReports {
            reports: sources.iter().map(report_of).collect(),
            path: "build.log".into(),
            file: None,
        });
        Timing::new(build, &Options::default(), false)
    }

    fn only_last_unit(timing: &Timing) -> TimingCommand {
        let unit = timing.scope.units.last().unwrap();
        TimingCommand::OnlyUnit(timing.whole_build.choice_of(&unit.name))
    }

    fn shown_unit(command: &TimingCommand, timing: &Timing) -> String {
        let next = command.apply(timing).unwrap().next;
        next.scope.narrowings.last().unwrap().brief()
    }

    fn error(command: &TimingCommand, timing: &Timing) -> String {
        command.apply(timing).err().unwrap().to_string()
    }

    #[test]
    fn a_unit_is_found_by_its_source_after_it_has_moved_in_the_log() {
        let command = only_last_unit(&build(&["a.c", "b.c"]));
        let rebuilt = build(&["b.c", "lib.c"]);
        assert_eq!(shown_unit(&command, &rebuilt), "b.c in build.log#1");
    }

    #[test]
    fn a_unit_that_is_gone_or_ambiguous_is_named_in_the_error() {
        let command = only_last_unit(&build(&["a.c", "b.c"]));
        assert_eq!(
            error(&command, &build(&["a.c", "lib.c"])),
            "this build has no unit `b.c`"
        );
        assert_eq!(
            error(&command, &build(&["b.c", "b.c"])),
            "`b.c` could be any of: b.c in build.log#1, b.c in build.log#2"
        );
    }

    #[test]
    fn a_source_that_is_compiled_twice_is_chosen_by_its_label() {
        let timing = build(&["a.c", "a.c"]);
        let command = only_last_unit(&timing);
        assert_eq!(shown_unit(&command, &timing), "a.c in build.log#2");
    }

    #[test]
    fn callers_are_shown_only_of_a_timer_that_the_build_has() {
        let command = TimingCommand::ShowCallers(TimerFocus::Name("parse b.c".into()));
        assert!(command.apply(&build(&["c.c", "b.c"])).unwrap().is_move);
        assert_eq!(
            error(&command, &build(&["a.c"])),
            "this build has no timer `parse b.c`"
        );
    }

    #[test]
    fn a_setting_applied_twice_stays_set() {
        let command = TimingCommand::GroupTreesBy(TimerKey::Name);
        let once = command.apply(&build(&["a.c"])).unwrap();
        let twice = command.apply(&once.next).unwrap();
        assert_eq!(twice.next.trees_by, TimerKey::Name);
        assert!(!twice.is_move);
    }

    #[test]
    fn widening_supersedes_narrowing_but_a_function_keeps_its_unit() {
        let unit = only_last_unit(&build(&["a.c"]));
        let function = TimingCommand::OnlyFunction(Name::new("main"));
        assert!(TimingCommand::Widen.supersedes(&unit));
        assert!(unit.supersedes(&function));
        assert!(!function.supersedes(&unit));
    }
}
