//! Chooses the views of a report, runs its checks, and prints it.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;

use super::console::{ExitStatus, conclude, print_message, write_to_stdout};
use super::invocation::ReportTopic;
use super::output::{OutputFormat, OutputOptions};
use crate::error::{Error, Result};
use crate::task::Cancel;
use crate::view::{Arrangement, FileWriter, Pane, PaneId, Role, View, write};
use crate::workspace::{
    FINDINGS_VIEW, FUNCTIONS_VIEW, FunctionMatch, OVERVIEW, SOURCES_VIEW, Workspace, find_function,
};

/// So many of the functions that an ambiguous name may mean are named in the error.
const MOST_CANDIDATES: usize = 12;

const NOTHING_TO_REPORT: &str = "The inputs hold nothing for this report.";

/// A report whose views are built and whose checks have run, so that it only needs printing.
pub struct PreparedReport {
    /// `None` for a search, whose rows are of all panes.
    pane: Option<Arc<dyn Pane>>,
    /// The views under their JSON keys: any number for JSON, none for a subject's own format, and else one.
    views: Vec<(&'static str, Arrangement)>,
    /// A short table that stands above the main one, under its JSON key. CSV has no room for it.
    lead: Option<(&'static str, Arrangement)>,
    format: OutputFormat,
    pub warnings: Vec<String>,
    pub failed_checks: Vec<String>,
    /// Warnings that never change the exit status, not even under `--strict`.
    unchecked_failures: Vec<String>,
    /// Why this is not what was asked for, although there is something to print.
    pub error: Option<Error>,
}

impl PreparedReport {
    /// Prepares the report on `topic`. There is none where the workspace's own errors say all there is to say.
    pub fn new(
        workspace: &Workspace,
        topic: &ReportTopic,
        output: &OutputOptions,
    ) -> Result<Option<Self>> {
        if workspace.is_useless() && !topic.explains_useless_inputs() {
            return Ok(None);
        }
        let of_pane = |id, view| match workspace.pane(id) {
            Some(pane) => Self::of_pane(pane.clone(), view, output),
            None => Err(Error::new("there is no such pane")),
        };
        let mut report = match topic {
            ReportTopic::Overview => of_pane(OVERVIEW, Some(FINDINGS_VIEW))?,
            ReportTopic::Sources => of_pane(OVERVIEW, Some(SOURCES_VIEW))?,
            ReportTopic::Functions => of_pane(OVERVIEW, Some(FUNCTIONS_VIEW))?,
            ReportTopic::Subject { pane, view } => of_pane(*pane, *view)?,
            // A draft is about the gaps that fail the checks, so they do not count against it.
            ReportTopic::Draft { pane, name } => {
                return Self::of_draft(workspace, *pane, name, output).map(Some);
            }
            ReportTopic::Search(query) => Self::of_search(workspace, query, output)?,
            ReportTopic::Function(name) => Self::of_function(workspace, name, output)?,
        };
        // A check that was asked for counts, whichever pane is printed.
        let panes = workspace.panes().iter();
        let of_panes = panes.flat_map(|named| named.pane.failed_checks());
        report.failed_checks.splice(..0, of_panes);
        for named in workspace.panes() {
            report
                .unchecked_failures
                .extend(named.pane.unchecked_failures());
        }
        if workspace.has_checks() || !output.max_growth.is_empty() {
            for doubt in &workspace.doubts {
                report
                    .failed_checks
                    .push(format!("{doubt}, so the check cannot pass"));
            }
        }
        Ok(Some(report))
    }

    fn without_views(pane: Option<Arc<dyn Pane>>, format: OutputFormat) -> Self {
        PreparedReport {
            pane,
            views: Vec::new(),
            lead: None,
            format,
            warnings: Vec::new(),
            failed_checks: Vec::new(),
            unchecked_failures: Vec::new(),
            error: None,
        }
    }

    /// The report of a pane. `usual_view` is the subcommand's own view, where that is not the pane's first.
    fn of_pane(
        pane: Arc<dyn Pane>,
        usual_view: Option<&str>,
        output: &OutputOptions,
    ) -> Result<Self> {
        let format = output.format(&pane.exports())?;
        let named = match output.view.as_deref().or(usual_view) {
            Some(name) => Some(find_view(&*pane, name)?),
            None => None,
        };
        let main = named.unwrap_or(pane.first_view());
        let mut reported = pane.views_with(Role::Reported);
        if pane.views_with(Role::ReportedIfFirst).contains(&main) {
            reported.insert(0, main);
        }
        let printed = match format {
            OutputFormat::Export(_) => Vec::new(),
            OutputFormat::Json if named.is_none() && !reported.is_empty() => reported,
            _ => vec![main],
        };

        let mut report = Self::without_views(Some(pane.clone()), format);
        for index in printed {
            let arranged = if report.views.is_empty() {
                output.arrange_main(pane.view(index))?
            } else {
                output.arrange_other(pane.view(index))
            };
            report.views.push((pane.views()[index].name, arranged));
        }
        // The verdict must not depend on the format, so it is always of the view that a table would show.
        for growth in &output.max_growth {
            let checked = output.arrange_other(pane.view(main));
            report
                .failed_checks
                .extend(growth.check(&checked, &pane.facts())?);
        }
        Ok(report)
    }

    fn of_draft(
        workspace: &Workspace,
        id: PaneId,
        name: &'static str,
        output: &OutputOptions,
    ) -> Result<Self> {
        if let Some(path) = output.file()
            && path
                .metadata()
                .is_ok_and(|file| file.is_file() && file.len() > 0)
        {
            return Err(Error::new(format!(
                "{} exists, and may hold what you wrote; name a new file with -o",
                path.display()
            )));
        }
        // A draft is made of the settings that were read, so it would lack those that could not be.
        if !workspace.errors().is_empty() {
            return Err(Error::new(
                "nothing was written, since an input could not be read",
            ));
        }
        match workspace.pane(id).filter(|pane| !pane.is_empty()) {
            Some(pane) => Ok(Self::without_views(
                Some(pane.clone()),
                OutputFormat::Export(name),
            )),
            None => Err(Error::new("the inputs hold nothing for this report")),
        }
    }

    fn of_search(workspace: &Workspace, query: &str, output: &OutputOptions) -> Result<Self> {
        let mut report = Self::without_views(None, output.format(&[])?);
        refuse_growth_limits(output)?;
        let hits = workspace.search(query, None, &Cancel::default());
        let arranged = output.arrange_main(Arc::new(hits.into_view()))?;
        report.views.push(("hits", arranged));
        Ok(report)
    }

    fn of_function(workspace: &Workspace, name: &str, output: &OutputOptions) -> Result<Self> {
        let found = find_function(workspace.panes(), name, None)?;
        match &found {
            // Programs get each row with the keys of its own view, in place of the page's lines.
            FunctionMatch::One(page) if output.format(&[])? == OutputFormat::Json => {
                refuse_growth_limits(output)?;
                let mut report = Self::without_views(Some(found.pane()), OutputFormat::Json);
                for (key, view) in page.data() {
                    report
                        .views
                        .push((key, output.arrange_other(Arc::new(view))));
                }
                Ok(report)
            }
            FunctionMatch::One(_) => Self::of_pane(found.pane(), None, output),
            FunctionMatch::Several(_) => {
                let mut report = Self::of_pane(found.pane(), None, output)?;
                report.error = Some(ambiguous_name(name, &found.references()));
                Ok(report)
            }
        }
    }

    pub fn lead_with(&mut self, key: &'static str, view: View) {
        let arranged = Arrangement::new(Arc::new(view), None, "", &Cancel::default());
        self.lead = Some((key, arranged));
    }

    /// Writes the files that the subject's options ask for, and then the report.
    pub fn print(&self, workspace: &Workspace, output: &OutputOptions) -> Result<()> {
        if let Some(pane) = &self.pane {
            pane.write_files(workspace)?;
        }
        let mut options = write::Options {
            top: output.top,
            spelling: workspace.spelling(),
            width: None,
        };
        if let Some(path) = output.file() {
            return workspace.write_file(path, &|out| self.write(out, options));
        }
        if io::stdout().is_terminal()
            && let Ok((columns, _rows)) = crossterm::terminal::size()
        {
            options.width = Some(columns.into());
        }
        write_to_stdout(|out| self.write(out, options))
    }

    fn write_lead(&self, out: &mut dyn Write, options: write::Options) -> io::Result<()> {
        let Some((_, lead)) = &self.lead else {
            return Ok(());
        };
        match self.format {
            _ if lead.view.rows.children(None).is_empty() => return Ok(()),
            OutputFormat::Table => write::table(out, lead, options)?,
            OutputFormat::Markdown => write::markdown(out, lead, &[], options)?,
            OutputFormat::Json | OutputFormat::Csv | OutputFormat::Export(_) => return Ok(()),
        }
        writeln!(out)
    }

    fn write(&self, out: &mut dyn Write, options: write::Options) -> io::Result<()> {
        let pane = self.pane.as_deref();
        let empty_pane = pane.filter(|pane| pane.is_empty());
        self.write_lead(out, options)?;
        match (self.format, &self.views[..]) {
            (OutputFormat::Json, views) => {
                let views: Vec<_> = self.lead.iter().chain(views).cloned().collect();
                let facts = pane.map(Pane::facts).unwrap_or_default();
                write::json(out, &facts, &views, options)
            }
            (OutputFormat::Export(name), _) => pane.map_or(Ok(()), |pane| pane.export(name, out)),
            (_, []) => Ok(()),
            (OutputFormat::Csv, [(_, view), ..]) => write::csv(out, view, options),
            (OutputFormat::Markdown, [(_, view), ..]) => match empty_pane {
                Some(_) => writeln!(out, "{NOTHING_TO_REPORT}"),
                None => write::markdown(out, view, &self.failed_checks, options),
            },
            (OutputFormat::Table, [(_, view), ..]) => match empty_pane {
                Some(pane) => writeln!(out, "{NOTHING_TO_REPORT}\n\n{}", pane.how_to_fill()),
                None => write::table(out, view, options),
            },
        }
    }
}

/// Prints the warnings, the report if there is one, and then what failed.
pub fn print_report(
    workspace: &Workspace,
    report: Result<Option<PreparedReport>>,
    output: &OutputOptions,
) -> ExitStatus {
    let mut warnings = workspace.warnings();
    if let Ok(Some(report)) = &report {
        warnings.extend(report.warnings.iter().cloned());
    }
    for warning in &warnings {
        print_message("warning", warning);
    }
    let mut errors = workspace.errors();
    let mut failed_checks = Vec::new();
    match report {
        Ok(Some(report)) => {
            if let Err(error) = report.print(workspace, output) {
                errors.push(error);
            }
            for failure in &report.unchecked_failures {
                print_message("warning", failure);
            }
            errors.extend(report.error);
            failed_checks = report.failed_checks;
        }
        Ok(None) => {}
        Err(error) => errors.push(error),
    }
    if output.strict && !warnings.is_empty() {
        failed_checks.push("there were warnings, and --strict was given".into());
    }
    conclude(&errors, &failed_checks)
}

fn find_view(pane: &dyn Pane, name: &str) -> Result<usize> {
    if let Some(index) = pane.view_index(name) {
        return Ok(index);
    }
    let names: Vec<&str> = pane.views().iter().map(|info| info.name).collect();
    Err(Error::new(format!(
        "no view `{name}` here; choose from {}",
        names.join(", ")
    )))
}

/// Fails if `--max-growth` was given, for a report that could not check it.
fn refuse_growth_limits(output: &OutputOptions) -> Result<()> {
    if output.max_growth.is_empty() {
        return Ok(());
    }
    Err(Error::new(
        "--max-growth needs the subcommand of a pane, such as frames",
    ))
}

/// The error that lists a name for each function, quoted for the shell.
fn ambiguous_name(name: &str, references: &[String]) -> Error {
    let mut listed: Vec<_> = references
        .iter()
        .take(MOST_CANDIDATES)
        .map(|reference| shlex::try_quote(reference).unwrap_or_default())
        .collect();
    if references.len() > MOST_CANDIDATES {
        listed.push("…".into());
    }
    Error::new(format!(
        "`{name}` is ambiguous; name one of: {}",
        listed.join(", ")
    ))
}
