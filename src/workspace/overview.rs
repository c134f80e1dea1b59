//! The first pane: what was found, what was loaded, and what was not.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::function;
use super::source::{LoadState, Source};
use crate::error::Error;
use crate::input::FileLocation;
use crate::symbols::{PairingKey, Position};
use crate::view::NamedPane;
use crate::view::format::counted;
use crate::view::{
    self, Column, Compared, Details, Finding, Kind, Link, Pane, PaneId, Role, Subject, Table, Tone,
    Value, View, ViewDef,
};

pub const OVERVIEW: PaneId = PaneId::new("overview", "Overview");

/// A pane that could not be set beside its baseline.
pub struct Uncompared {
    pub pane: PaneId,
    pub reason: Error,
}

struct Overview {
    sources: Arc<Vec<Source>>,
    panes: Vec<NamedPane>,
    /// The same beside their baselines, and why some are not.
    compared: Vec<NamedPane>,
    uncompared: Vec<Uncompared>,
}

pub fn pane(
    sources: &Arc<Vec<Source>>,
    panes: &[NamedPane],
    compared: &[NamedPane],
    uncompared: Vec<Uncompared>,
) -> Arc<dyn Pane> {
    view::pane::<Overview>(Overview {
        sources: sources.clone(),
        panes: panes.to_vec(),
        compared: compared.to_vec(),
        uncompared,
    })
}

impl Subject for Overview {
    const VIEWS: &'static [ViewDef<Self>] = &[
        ViewDef::new("findings", "Findings", findings).roles(&[Role::Uncompared]),
        ViewDef::new("functions", "Functions", |overview| {
            function::index(&overview.panes)
        }),
        ViewDef::new("sources", "Sources", sources).roles(&[Role::Indexed]),
    ];
}

fn source_link(source: &Source) -> Link {
    Link::to_row(OVERVIEW, "sources", &source.path)
}

fn findings(overview: &Arc<Overview>) -> View {
    const MOST_PROBLEMS: usize = 5;
    let sources = &overview.sources;
    let problem = |source: &Source| {
        let tone = if source.is_error() {
            Tone::Bad
        } else {
            Tone::Warning
        };
        // The whole path is a step away, and would push the message out of sight.
        let folder = source.path.rfind('/').map_or(0, |slash| slash + 1);
        Some((
            "Warning",
            Finding::new(
                tone,
                &source.warnings().pop()?[folder..],
                source_link(source),
            ),
        ))
    };
    let mut problems: Vec<_> = sources.iter().filter_map(problem).collect();
    problems.sort_by_key(|(_, finding)| finding.tone != Tone::Bad);
    if let Some((_, finding)) = problems.get(MOST_PROBLEMS).cloned() {
        let text = format!(
            "and {} with problems",
            counted(problems.len() - MOST_PROBLEMS, "more file")
        );
        problems.splice(MOST_PROBLEMS.., [("Warning", Finding { text, ..finding })]);
    }
    let mut rows = problems;
    rows.extend(
        overview
            .compared
            .iter()
            .flat_map(|named| named.pane.changes())
            .map(|finding| ("Change", finding)),
    );
    rows.extend(overview.uncompared.iter().map(|one| {
        (
            one.pane.title,
            Finding::new(
                Tone::Warning,
                format!("Not compared: {}", one.reason),
                Link::to_pane(one.pane),
            ),
        )
    }));
    for NamedPane { id, pane } in &overview.panes {
        rows.extend(
            pane.findings()
                .into_iter()
                .map(|finding| (id.title, finding)),
        );
    }
    let mut by_format: BTreeMap<String, Vec<&Source>> = BTreeMap::new();
    for source in sources.iter().filter(|source| source.is_loaded()) {
        by_format
            .entry(if source.formats.is_empty() {
                "empty".into()
            } else {
                source.format_names().join(" + ")
            })
            .or_default()
            .push(source);
    }
    for (format, group) in by_format {
        let files = if let [only] = group[..] {
            only.path.rsplit('/').next().unwrap_or_default().into()
        } else {
            counted(group.len(), "file")
        };
        let records = counted(
            group.iter().map(|source| source.log.records).sum::<usize>(),
            "record",
        );
        rows.push((
            "Loaded",
            Finding::new(
                Tone::Plain,
                format!("{format}: {records} from {files}"),
                source_link(group[0]),
            ),
        ));
    }
    let passed: Vec<_> = sources
        .iter()
        .filter(|source| matches!(source.state, LoadState::PassedOver(_)) && !source.named)
        .collect();
    if let Some(first) = passed.first() {
        let text = format!(
            "{} with no compiler output, such as {}",
            counted(passed.len(), "file"),
            first.path
        );
        rows.push((
            "Skipped",
            Finding::new(Tone::Faint, text, source_link(first)),
        ));
    }
    Table::new(overview, rows)
        .summary("What stands out")
        .column(Column::text("level", "").for_people(), |_, (_, finding)| {
            Value::toned(mark(finding.tone), finding.tone)
        })
        .column(Column::text("subject", "About").searched(), |_, row| row.0)
        .column(
            Column::new(Kind::Sentence, "finding", "Finding"),
            |_, (_, finding)| finding.text.clone(),
        )
        .link(|_, (_, finding)| Some(finding.link.clone()))
        .details(|_, (_, finding)| {
            let mut details = Details::titled(match &finding.link {
                Link::View(link) => link.pane.title,
                _ => "",
            });
            details.say(Tone::Plain, &finding.text);
            details.push(
                view::Line::new("Enter goes there; Esc comes back.", Tone::Faint)
                    .link(finding.link.clone()),
            );
            details
        })
        .finish()
}

fn mark(tone: Tone) -> &'static str {
    match tone {
        Tone::Bad => "✗",
        Tone::Warning => "!",
        Tone::Good => "✓",
        _ => "",
    }
}

fn sources(overview: &Arc<Overview>) -> View {
    let all = &overview.sources;
    let mut order: Vec<usize> = (0..all.len()).collect();
    order.sort_by_key(|&index| {
        matches!(all[index].state, LoadState::PassedOver(_)) && !all[index].named
    });
    let reason = |source: &Source| match &source.state {
        LoadState::Loaded => None,
        LoadState::PassedOver(reason) => Some(reason.to_string()),
        LoadState::Failed(fault) => Some(fault.note.message.clone()),
    };
    Table::new(all, order)
        .summary(format!(
            "{} of {} loaded",
            all.iter().filter(|source| source.is_loaded()).count(),
            counted(all.len(), "file")
        ))
        .column(
            Column::text("state", "State").compared(Compared::AsVerdict),
            |all, &index| match all[index].state {
                LoadState::Loaded => Value::toned(
                    "loaded",
                    if all[index].log.warnings.is_empty() {
                        Tone::Good
                    } else {
                        Tone::Warning
                    },
                ),
                LoadState::PassedOver(_) => Value::toned("passed-over", Tone::Faint),
                LoadState::Failed(_) => Value::toned("failed", Tone::Bad),
            },
        )
        .column(Column::count("records", "Records"), |all, &index| {
            all[index].log.records
        })
        .column(
            Column::count("skipped", "Skipped").optional(),
            |all, &index| all[index].log.skipped,
        )
        .column(Column::label("path", "Path"), |all, &index| {
            all[index].path.clone()
        })
        .column(
            Column::text("formats", "Formats").searched(),
            |all, &index| Value::from_iter(all[index].format_names()),
        )
        .column(
            Column::text("message", "Why not").optional(),
            move |all, &index| reason(&all[index]),
        )
        .column(Column::data("warnings"), |all, &index| {
            Value::from_iter(all[index].warnings())
        })
        .pairing_key(|all, &index| PairingKey::of_path(&all[index].path))
        .link(|all, &index| {
            all[index]
                .pane
                .filter(|_| all[index].is_loaded())
                .map(Link::to_pane)
        })
        .position(|all, &index| {
            let line = all[index].log.warnings.iter().find_map(|note| {
                if let FileLocation::Line(line) = note.location {
                    Some(line as u32)
                } else {
                    None
                }
            });
            Some(Position::new(
                all[index].file.as_ref()?.to_str()?,
                line.unwrap_or(0),
                0,
            ))
        })
        .details(move |all, &index| {
            let source = &all[index];
            let mut details = Details::titled(&source.path);
            details.field_if(
                "Formats",
                Some(source.format_names().join(", ")).filter(|formats| !formats.is_empty()),
            );
            details.field(
                "Records",
                format!(
                    "{} read, {} skipped",
                    source.log.records, source.log.skipped
                ),
            );
            details.field_if("Not loaded", reason(source));
            details.list(
                "Warnings",
                source
                    .warnings()
                    .into_iter()
                    .map(|warning| view::Line::new(warning, Tone::Warning)),
            );
            details
        })
        .finish()
}
