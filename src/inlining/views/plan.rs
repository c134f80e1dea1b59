//! What a replay file would hold, and what is wrong with an existing one.

use std::sync::Arc;

use super::{Inlines, trees};
use crate::inlining::forest::CallPath;
use crate::symbols::Name;
use crate::view::format::counted;
use crate::view::{Column, Kind, Table, Tone, Value, View};

struct Row {
    action: &'static str,
    callee: Name,
    caller: Name,
    site: Option<String>,
    place: Option<CallPath>,
}

pub fn view(inlines: &Arc<Inlines>) -> View {
    let forest = &inlines.forest;
    let mut rows: Vec<Row> = Vec::new();
    for line in &inlines.llvm.lines {
        let key = line.key(inlines.llvm.ignores_discriminators);
        let is_it = |place: &&CallPath| {
            forest.function(place).name.symbol() == line.callee
                && forest.site(place).as_ref() == Some(&line.site)
        };
        let place = forest
            .decisions()
            .iter()
            .filter(|_| inlines.llvm.lines.len() < 200)
            .find(is_it)
            .cloned();
        rows.push(Row {
            action: if line.inlines { "force" } else { "block" },
            callee: Name::new(&key.0),
            caller: Name::new(&line.caller),
            site: Some(key.1),
            place,
        });
    }
    for choice in inlines.coreclr.0.values() {
        let target = choice.under_study();
        rows.extend(choice.kept.iter().map(|place| Row {
            action: if Some(place) == target {
                "target"
            } else {
                "keep"
            },
            callee: forest.function(place).name.clone(),
            caller: forest.caller(place).name.clone(),
            site: trees::site(inlines, place),
            place: Some(place.clone()),
        }));
    }
    let written = inlines
        .options
        .replay
        .as_ref()
        .and_then(|asked| asked.write.as_ref());
    let table = Table::new(inlines, rows)
        .summary(inlines.instruction(&written.map_or("FILE".into(), |path| path.display().to_string())))
        .notes(Tone::Warning, inlines.all_warnings())
        .when_empty(if inlines.options.is_report {
            "The file lists no call."
        } else {
            "Nothing is flipped yet. Space forces or blocks the selected call, and x writes the file."
        })
        .column(Column::text("action", "Action").filtered(), |_, row| {
            Value::toned(row.action, if row.action == "keep" { Tone::Plain } else { Tone::Warning })
        })
        .column(Column::symbol("Callee"), |_, row| row.callee.clone())
        .column(Column::text("caller", "Into").filtered(), |_, row| row.caller.clone())
        .column(Column::text("site", "Site").optional(), |_, row| row.site.clone())
        .link(|inlines, row| row.place.as_ref().map(|place| trees::link(inlines, place)));
    inlines
        .with_commands(table, |row| row.place.as_ref())
        .finish()
}

pub fn problems(inlines: &Arc<Inlines>) -> View {
    let problems = inlines.problems.clone().unwrap_or_default();
    let summary = if problems.is_empty() {
        String::new()
    } else {
        counted(problems.len(), "problem")
    };
    Table::new(inlines, problems)
        .summary(summary)
        .notes(
            Tone::Warning,
            inlines.forest.roots.is_empty().then_some(
                "Only the form is checked. Name the remarks or the dump too, to check that each entry finds its call.",
            ),
        )
        .when_empty("No problem found.")
        .column(Column::count("line", "Line"), |_, problem| problem.line)
        .column(Column::text("cause", "Cause"), |_, problem| problem.code)
        .column(Column::new(Kind::Sentence, "message", "Problem"), |_, problem| problem.message.clone())
        .finish()
}
