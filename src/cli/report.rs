//! Prints one pane.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::Arc;

use super::arguments::{Job, Output};
use crate::task::Cancel;
use crate::view::FileWriter;
use crate::view::{Arrangement, Pane, PaneId, Role, Sort, Value, View, write};
use crate::workspace::OVERVIEW;
use crate::workspace::{FunctionMatch, Workspace};

pub struct Report {
    pane: Option<Arc<dyn Pane>>,
    /// One for a table or CSV, any number for JSON, none for a format of the pane's own.
    views: Vec<(&'static str, Arrangement)>,
    format: String,
    /// The checks that did not pass.
    pub failed: Vec<String>,
    /// Why this is not what was asked for, although there is something to print.
    pub errors: Vec<String>,
}

impl Report {
    /// `None` where the workspace's own errors say all there is to say.
    pub fn new(workspace: &Workspace, job: &Job, output: &Output) -> Result<Option<Self>, String> {
        if workspace.is_useless() && *job != Job::Pane(OVERVIEW, Some("sources")) {
            return Ok(None);
        }
        let (views, failed, errors) = Default::default();
        let mut report = Report {
            pane: None,
            views,
            format: output.format.clone().unwrap_or("table".into()),
            failed,
            errors,
        };
        let pane_of = |id: PaneId| workspace.pane(id).cloned().ok_or("there is no such pane");
        match job {
            Job::Overview => report.choose(pane_of(OVERVIEW)?, None, output)?,
            Job::Pane(id, view) => report.choose(pane_of(*id)?, *view, output)?,
            Job::Search(query) => {
                report.check_options(&[], output)?;
                let view = workspace
                    .search(query, None, &Cancel::default())
                    .into_view();
                report
                    .views
                    .push(("hits", arrange(Arc::new(view), output, true)?));
            }
            Job::Function(name) => {
                match crate::workspace::find_function(workspace.panes(), name, None)
                    .map_err(|e| e.to_string())?
                {
                    FunctionMatch::One(page) if report.format == "json" => {
                        report.check_options(&[], output)?;
                        let section =
                            |(key, view)| Ok((key, arrange(Arc::new(view), output, false)?));
                        report.views = page
                            .data()
                            .into_iter()
                            .map(section)
                            .collect::<Result<_, String>>()?;
                        report.pane = Some(FunctionMatch::One(page).pane());
                    }
                    found => {
                        report.choose(found.pane(), None, output)?;
                        report.errors.extend(ambiguity(name, &found.references()));
                    }
                }
            }
        }
        Ok(Some(report))
    }

    fn check_options(&self, exports: &[&str], output: &Output) -> Result<(), String> {
        let known = [&write::FORMATS[..], exports].concat();
        if !known.contains(&self.format.as_str()) {
            return Err(format!(
                "no format `{}` here; choose from {}",
                self.format,
                known.join(", ")
            ));
        }
        let is_unchecked = self.pane.is_none() && !output.max_growth.is_empty();
        if is_unchecked {
            Err("--max-growth needs the subcommand of a pane, such as frames".into())
        } else {
            Ok(())
        }
    }

    /// `usual` is the subcommand's own view, where that is not the pane's first.
    fn choose(
        &mut self,
        pane: Arc<dyn Pane>,
        usual: Option<&str>,
        output: &Output,
    ) -> Result<(), String> {
        self.pane = Some(pane.clone());
        self.check_options(&pane.exports(), output)?;
        let names = || {
            pane.views()
                .iter()
                .map(|info| info.name)
                .collect::<Vec<_>>()
                .join(", ")
        };
        let index_of = |name| {
            pane.view_index(name)
                .ok_or_else(|| format!("no view `{name}` here; choose from {}", names()))
        };
        let named = output.view.as_deref().or(usual).map(index_of).transpose()?;
        let (main, reported) = (
            named.unwrap_or(pane.first_view()),
            pane.views_with(Role::Reported),
        );
        let chosen = match named {
            _ if pane.exports().contains(&self.format.as_str()) => Vec::new(),
            None if self.format == "json" && !reported.is_empty() => reported,
            _ => vec![main],
        };
        for (rank, index) in chosen.into_iter().enumerate() {
            self.views.push((
                pane.views()[index].name,
                arrange(pane.view(index), output, rank == 0)?,
            ));
        }
        self.failed = pane.failed_checks();
        // The verdict must not depend on the format, so it is always of the view that a table would show.
        for growth in &output.max_growth {
            self.failed.extend(
                growth
                    .check(&arrange(pane.view(main), output, false)?, &pane.facts())
                    .map_err(|e| e.to_string())?,
            );
        }
        Ok(())
    }

    pub fn print(&self, workspace: &Workspace, output: &Output) -> Result<(), String> {
        self.pane
            .iter()
            .try_for_each(|pane| pane.write_files(workspace).map_err(|e| e.to_string()))?;
        let mut options = write::Options {
            top: output.top,
            raw_names: workspace.request.options.raw_names,
            width: None,
        };
        if let Some(path) = &output.output {
            return workspace
                .write_file(path, &|out| self.write(out, options))
                .map_err(|e| e.to_string());
        }
        if io::stdout().is_terminal() {
            options.width = crossterm::terminal::size()
                .ok()
                .map(|(columns, _)| columns.into());
        }
        to_stdout(|out| self.write(out, options))
    }

    fn write(&self, out: &mut dyn Write, options: write::Options) -> io::Result<()> {
        let pane = self.pane.as_ref();
        match (
            self.format.as_str(),
            self.views.first(),
            pane.filter(|pane| pane.is_empty())
                .map(|pane| pane.how_to_fill()),
        ) {
            ("json", ..) => {
                let facts: Vec<(&str, Value)> = pane.map(|pane| pane.facts()).unwrap_or_default();
                write::json(out, &facts, &self.views, options)
            }
            ("csv", Some((_, view)), _) => write::csv(out, view, options),
            ("markdown", _, Some(_)) => writeln!(out, "The inputs hold nothing for this report."),
            ("markdown", Some((_, view)), _) => write::markdown(out, view, &self.failed, options),
            (_, Some(_), Some(advice)) => {
                writeln!(out, "The inputs hold nothing for this report.\n\n{advice}")
            }
            (_, Some((_, view)), _) => write::table(out, view, options),
            (format, None, _) => pane.map_or(Ok(()), |pane| pane.export(format, out)),
        }
    }
}

pub fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), String> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write the output: {error}"))
        }
        _ => Ok(()),
    }
}

fn ambiguity(name: &str, references: &[String]) -> Option<String> {
    const MOST: usize = 12;
    let quoted = |reference: &String| shlex::try_quote(reference).unwrap_or_default().into_owned();
    let listed = references
        .iter()
        .take(MOST)
        .map(quoted)
        .chain((references.len() > MOST).then(|| "…".into()));
    (references.len() > 1).then(|| {
        format!(
            "`{name}` is ambiguous; name one of: {}",
            listed.collect::<Vec<_>>().join(", ")
        )
    })
}

/// Only the main view of a report must have the sort key.
fn arrange(view: Arc<View>, output: &Output, is_main: bool) -> Result<Arrangement, String> {
    let sort = output
        .sort
        .as_deref()
        .map(|sort| parse_sort(&view, sort))
        .transpose();
    let sort = if is_main { sort? } else { sort.unwrap_or(None) };
    Ok(Arrangement::new(
        view,
        sort,
        output.filter.as_deref().unwrap_or_default(),
        &Cancel::default(),
    ))
}

fn parse_sort(view: &View, text: &str) -> Result<Sort, String> {
    let (key, direction) = text.split_once(':').unwrap_or((text, ""));
    let column = view
        .columns
        .iter()
        .position(|column| column.full_key(column.key) == key);
    let column = column.or((key == "name").then(|| view.label_column()));
    let keys = || {
        view.data_columns()
            .map(|(_, column)| column.full_key(column.key))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let column = column.ok_or_else(|| format!("cannot sort by `{key}`; choose from {}", keys()))?;
    match direction {
        "" => Ok(Sort::by(view, column)),
        "asc" | "desc" => Ok(Sort {
            column,
            descending: direction == "desc",
        }),
        _ => Err(format!(
            "cannot sort `{direction}`; write {key}:asc or {key}:desc"
        )),
    }
}
