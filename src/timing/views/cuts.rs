//! The Cuts view: each `#include` of the project's own files, by the time that would be saved without it.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::shared::link_to_unit;
use super::shifts::{shifts, ticks_text, total_text};
use crate::input::Origin;
use crate::symbols::{Position, file_name};
use crate::timing::commands::{TimingCommand, WIDEN};
use crate::timing::cuts::{Cut, Cuts, SourceState};
use crate::timing::report_kind::seconds;
use crate::timing::subject::Timing;
use crate::timing::timer_names::is_header;
use crate::timing::unit::{StoredReport, TimedUnit};
use crate::view::format::counted;
use crate::view::{Column, Details, Kind, Line, Table, Tone, Value, View};

const ESTIMATE: &str = "These are estimates, and do not add up. A file may still need its header.";

/// An index into the cuts.
struct CutRow(usize);

/// The sources of a trace that is no file, such as the sample's, are not on this machine.
pub fn is_offered(timing: &Timing) -> bool {
    let is_on_disk = |unit: &TimedUnit| match &unit.report {
        StoredReport::InFile(file) => matches!(file.origin, Origin::File(_)),
        StoredReport::InMemory(_) => false,
    };
    timing.scope.units.iter().any(is_on_disk) && timing.has_traced_name(is_header)
}

fn estimate(timing: &Timing) -> &Cuts {
    let scope = &timing.scope;
    scope
        .cuts
        .get_or_init(|| Cuts::estimate(&scope.units, &timing.source_roots))
}

impl CutRow {
    fn cut<'a>(&self, timing: &'a Timing) -> &'a Cut {
        &estimate(timing).cuts[self.0]
    }

    fn includer<'a>(&self, timing: &'a Timing) -> &'a str {
        &estimate(timing).paths[self.cut(timing).includer]
    }

    fn header<'a>(&self, timing: &'a Timing) -> &'a str {
        &estimate(timing).paths[self.cut(timing).header]
    }

    /// Words such as `db/builder.h:8 → vector`.
    fn label(&self, timing: &Timing) -> String {
        let header = file_name(self.header(timing));
        match self.cut(timing).lines.first() {
            Some(line) => format!("{}:{line} → {header}", self.includer(timing)),
            None => format!("{} → {header}", self.includer(timing)),
        }
    }
}

pub fn view(timing: &Arc<Timing>) -> View {
    let cuts = estimate(timing);
    let are_all_read = cuts.cuts.iter().all(|cut| cut.sources == SourceState::Read);
    let saves_column = Column::new(Kind::Seconds, "saves", "Saves").bar();
    let most_column = Column::new(Kind::Seconds, "saves_at_most", "At most").optional();
    let sources_column = Column::text("sources", "Sources").hidden_if(are_all_read);
    let mut table = Table::new(timing, (0..cuts.cuts.len()).map(CutRow))
        .summary(summary(timing, cuts))
        .when_empty(match cuts.unit_count {
            0 => "Cuts are worked out from the traces of clang's -ftime-trace, and there are none here.",
            _ => "No file of the project's own includes a header.",
        })
        .notes(Tone::Warning, warnings(cuts))
        .note(Tone::Faint, ESTIMATE)
        .notes(Tone::Plain, shifts(timing).map(|shifts| total_text(shifts.total)))
        .column(saves_column, |timing, row| seconds(row.cut(timing).saves))
        .column(most_column, |timing, row| seconds(row.cut(timing).saves_at_most))
        .column(Column::count("units", "Units"), |timing, row| row.cut(timing).freed_units.len())
        .column(Column::count("units_keeping", "Keep it").optional(), |timing, row| row.cut(timing).kept_units)
        .column(sources_column, |timing, row| sources_cell(row.cut(timing).sources))
        .column(Column::label("include", "Include").for_people(), |timing, row| row.label(timing))
        .column(Column::data("includer"), |timing, row| Value::text(row.includer(timing)))
        .column(Column::data("units_at_most"), |timing, row| row.cut(timing).freed_at_most)
        .column(Column::data("line"), |timing, row| row.cut(timing).lines.first().copied())
        .column(Column::data("header").filtered(), |timing, row| Value::text(row.header(timing)))
        .key(|timing, row| format!("{} {}", row.includer(timing), row.header(timing)))
        .position(|timing, row| Some(position(estimate(timing), row.cut(timing))))
        .details(details);
    if !timing.scope.narrowings.is_empty() {
        table = table.command(WIDEN, TimingCommand::Widen);
    }
    table.finish()
}

fn position(cuts: &Cuts, cut: &Cut) -> Position {
    let line = cut.lines.first().copied();
    Position::new(&cuts.paths[cut.includer], line.unwrap_or(0), 0)
}

fn summary(timing: &Timing, cuts: &Cuts) -> String {
    let narrowings = timing.scope.narrowings.iter();
    let mut parts: Vec<String> = narrowings
        .map(|narrowing| format!("only {}", narrowing.brief()))
        .collect();
    parts.push(format!(
        "{} in {}, by the time saved if one went",
        counted(cuts.cuts.len(), "include"),
        counted(cuts.unit_count, "unit")
    ));
    parts.join(" · ")
}

fn sources_cell(sources: SourceState) -> Value {
    match sources {
        SourceState::Read => Value::Code("read", "", Tone::Plain),
        SourceState::Newer => Value::Code("newer", "newer", Tone::Warning),
        SourceState::Missing => Value::Code("missing", "missing", Tone::Warning),
    }
}

fn warnings(cuts: &Cuts) -> Vec<String> {
    let mut warnings = Vec::new();
    if let Some(files) = first_and_count(&cuts.missing) {
        warnings.push(format!(
            "Not found: {files}. Savings may be too high; --source-root or a compile_commands.json may help."
        ));
    }
    if let Some(files) = first_and_count(&cuts.newer) {
        warnings.push(format!(
            "Newer than the traces: {files}. Build again to be sure."
        ));
    }
    if let Some(failures) = first_and_count(&cuts.failures) {
        warnings.push(format!("Left out: {failures}."));
    }
    warnings
}

fn first_and_count(items: &BTreeSet<String>) -> Option<String> {
    let first = items.first()?;
    Some(match items.len() - 1 {
        0 => first.clone(),
        more => format!("{first} and {more} more"),
    })
}

fn details(timing: &Timing, row: &CutRow) -> Details {
    let cut = row.cut(timing);
    let paths = &estimate(timing).paths;
    let mut details = Details::titled(&row.label(timing));
    details.field("Header", row.header(timing));
    details.field(
        "Saves",
        format!("about {} of parsing, over all units", ticks_text(cut.saves)),
    );
    let verb = if cut.freed_at_most > cut.freed_units.len() {
        "might"
    } else {
        "would"
    };
    let freed = counted(cut.freed_units.len(), "unit");
    details.field(
        "Units",
        format!(
            "{freed} would no longer read it, and {} still {verb}",
            cut.kept_units
        ),
    );
    if cut.saves_at_most > cut.saves || cut.freed_at_most > cut.freed_units.len() {
        let most = ticks_text(cut.saves_at_most);
        let units = counted(cut.freed_at_most, "unit");
        details.field(
            "At most",
            format!("{most} and {units}, if the includes under an undecided #if are not read"),
        );
    }
    if cut.lines.len() > 1 {
        let lines = Vec::from_iter(cut.lines.iter().map(u32::to_string));
        details.field("Lines", format!("{}, which must all go", lines.join(", ")));
    }
    match cut.sources {
        SourceState::Read => {}
        SourceState::Newer => details.say(
            Tone::Warning,
            "A file of these units is newer than their traces.",
        ),
        SourceState::Missing => details.say(
            Tone::Warning,
            "A file of these units was not found, and may include the header too.",
        ),
    }

    let mut others = Vec::from_iter(&estimate(timing).cuts);
    others.retain(|other| other.header == cut.header && other.includer != cut.includer);
    let unit_count = |cut: &Cut| cut.freed_units.len() + cut.kept_units;
    others.sort_by_key(|other| Reverse(unit_count(other)));
    let lines = others.into_iter().map(|other| {
        let at = position(estimate(timing), other);
        Line::item(&paths[other.includer], counted(unit_count(other), "unit")).at(Some(at))
    });
    details.list("The project also includes it in", lines);
    let mut freed = cut.freed_units.clone();
    freed.sort_by_key(|&(_, time)| Reverse(time));
    let lines = freed.into_iter().map(|(id, time)| {
        let unit = &timing.scope.units[id];
        Line::item(unit.name.shown(), ticks_text(time)).link(link_to_unit(timing, unit))
    });
    details.list("Would no longer read it", lines);
    details
}
