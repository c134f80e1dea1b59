//! Prints one pane.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::Arc;

use super::arguments::{Job, Output};
use super::{Status, tell};
use crate::view::{Arrangement, Cancel, Pane, PaneId, Role, Sort, Value, View, write};
use crate::workspace::{Progress, Request, Workspace};

pub fn run(request: Arc<Request>, job: &Job, output: &Output) -> Status {
    let workspace = Workspace::load(&request, &Progress::default());
    let (warnings, mut errors) = (workspace.warnings(), workspace.errors());
    warnings.iter().for_each(|warning| tell("warning", warning));
    let mut failed = Vec::new();
    if !workspace.is_useless() || *job == Job::Pane(PaneId::Overview, Some("sources")) {
        match Report::new(&workspace, job, output) {
            Ok(report) => {
                let replay = request.inlining.replay.as_ref().zip(report.pane.as_deref());
                let written =
                    replay.map_or(Ok(()), |(asked, pane)| super::replay::write_files(&workspace, pane, asked));
                errors.extend(written.and_then(|()| report.print(&workspace, output, request.raw_names)).err());
                failed = report.pane.map(|pane| pane.failed_checks()).unwrap_or_default();
            }
            Err(error) => errors.push(error),
        }
    }
    if output.strict && !warnings.is_empty() {
        failed.push("there were warnings, and --strict was given".into());
    }
    failed.iter().for_each(|check| tell("failed", check));
    errors.iter().for_each(|error| tell("error", error));
    // The process is about to end; freeing millions of rows first would only be slower.
    std::mem::forget(workspace);
    match (errors.is_empty(), failed.is_empty()) {
        (false, _) => Status::Unusable,
        (_, false) => Status::CheckFailed,
        _ => Status::Done,
    }
}

struct Report {
    pane: Option<Arc<dyn Pane>>,
    /// One for a table or CSV, any number for JSON, none for a format of the pane's own.
    views: Vec<(&'static str, Arrangement)>,
    format: String,
}

impl Report {
    fn new(workspace: &Workspace, job: &Job, output: &Output) -> Result<Self, String> {
        let format = output.format.clone().unwrap_or("table".into());
        let (id, usual) = match job {
            Job::Search(query) => {
                check_format(&format, &[])?;
                let view = workspace.search(query, None, &Cancel::default()).into_view();
                return Ok(Report {
                    pane: None,
                    views: vec![("hits", arrange(Arc::new(view), output, true)?)],
                    format,
                });
            }
            Job::Overview | Job::Print(_) => (PaneId::Overview, None),
            Job::Pane(id, view) => (*id, *view),
        };
        let pane = workspace.pane(id).ok_or("there is no such pane")?.clone();
        check_format(&format, &pane.exports())?;
        let reported = pane.views_with(Role::Reported);
        let chosen = match output.view.as_deref().or(usual) {
            _ if pane.exports().contains(&format.as_str()) => Vec::new(),
            Some(name) => {
                let names = || pane.views().iter().map(|info| info.name).collect::<Vec<_>>().join(", ");
                vec![pane.view_index(name).ok_or_else(|| format!("no view `{name}` here; choose from {}", names()))?]
            }
            None if format == "json" && !reported.is_empty() => reported,
            None => vec![pane.first_view()],
        };
        let view = |(rank, index): (usize, usize)| {
            Ok((pane.views()[index].name, arrange(pane.view(index), output, rank == 0)?))
        };
        let views = chosen.into_iter().enumerate().map(view).collect::<Result<_, String>>()?;
        Ok(Report { pane: Some(pane), views, format })
    }

    fn print(&self, workspace: &Workspace, output: &Output, raw_names: bool) -> Result<(), String> {
        let mut options = write::Options { top: output.top, raw_names, width: None };
        if let Some(path) = &output.output {
            workspace.may_write(path)?;
            let written = write::atomically(path, |out| self.write(out, options));
            return written.map_err(|error| format!("cannot write {}: {error}", path.display()));
        }
        if io::stdout().is_terminal() {
            options.width = crossterm::terminal::size().ok().map(|(columns, _)| columns.into());
        }
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        match self.write(&mut out, options).and_then(|()| out.flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(format!("cannot write the report: {error}")),
            _ => Ok(()),
        }
    }

    fn write(&self, out: &mut dyn Write, options: write::Options) -> io::Result<()> {
        let pane = self.pane.as_ref();
        match (self.format.as_str(), self.views.first()) {
            ("json", _) => {
                let facts: Vec<(&str, Value)> = pane.map(|pane| pane.facts()).unwrap_or_default();
                write::json(out, &facts, &self.views, options)
            }
            ("csv", Some((_, view))) => write::csv(out, view, options),
            (_, Some((_, view))) => match pane.and_then(|pane| pane.how_to_fill()) {
                Some(advice) => writeln!(out, "The inputs hold nothing for this report.\n\n{advice}"),
                None => write::table(out, view, options),
            },
            (format, None) => pane.map_or(Ok(()), |pane| pane.export(format, out)),
        }
    }
}

fn check_format(format: &str, exports: &[&str]) -> Result<(), String> {
    let known = [&["table", "json", "csv"], exports].concat();
    if known.contains(&format) {
        Ok(())
    } else {
        Err(format!("no format `{format}` here; choose from {}", known.join(", ")))
    }
}

/// Only the main view of a report must have the sort key.
fn arrange(view: Arc<View>, output: &Output, is_main: bool) -> Result<Arrangement, String> {
    let sort = output.sort.as_deref().map(|sort| parse_sort(&view, sort)).transpose();
    let sort = if is_main { sort? } else { sort.unwrap_or(None) };
    Ok(Arrangement::new(view, sort, output.filter.as_deref().unwrap_or_default(), &Cancel::default()))
}

fn parse_sort(view: &View, text: &str) -> Result<Sort, String> {
    let (key, direction) = text.split_once(':').unwrap_or((text, ""));
    let column =
        view.columns.iter().position(|column| column.key == key).or((key == "name").then(|| view.label_column()));
    let keys = || view.columns.iter().map(|column| column.key).collect::<Vec<_>>().join(", ");
    let column = column.ok_or_else(|| format!("cannot sort by `{key}`; choose from {}", keys()))?;
    match direction {
        "" => Ok(Sort::by(view, column)),
        "asc" | "desc" => Ok(Sort { column, descending: direction == "desc" }),
        _ => Err(format!("cannot sort `{direction}`; write {key}:asc or {key}:desc")),
    }
}
