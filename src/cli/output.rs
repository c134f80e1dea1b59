//! The options that shape a report, and what their values mean.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;

use crate::error::{Error, Result};
use crate::task::Cancel;
use crate::view::compare::Growth;
use crate::view::{Arrangement, Sort, View, write};

/// The options that shape a report. The doc comments within it are the help texts.
#[derive(Args, Default, PartialEq)]
pub struct OutputOptions {
    /// table, json, csv or markdown; also llvm for matches, dot for graph, folded for timing [default: table]
    #[arg(long, help_heading = "Output")]
    format: Option<String>,
    /// Which of the pane's views to print; an unknown name lists them
    #[arg(long, help_heading = "Output")]
    pub view: Option<String>,
    /// Keep the first N rows [default: 50 in a table, else all]
    #[arg(long, value_name = "N", help_heading = "Output")]
    pub top: Option<usize>,
    /// Keep the rows that match, and their ancestors
    #[arg(
        long,
        value_name = "QUERY",
        allow_hyphen_values = true,
        help_heading = "Output"
    )]
    filter: Option<String>,
    /// Sort by this JSON key; add :asc or :desc to choose the direction
    #[arg(long, value_name = "KEY", help_heading = "Output")]
    sort: Option<String>,
    /// Write to FILE in place of standard output
    #[arg(short, long = "output", value_name = "FILE", help_heading = "Output")]
    output: Option<PathBuf>,
    /// Exit 1 if there was a warning
    #[arg(long, help_heading = "Output")]
    pub strict: bool,
    /// Exit 1 if a row grew by more than this, such as 64, 200ms, 10% or depth=10%+64; may be repeated
    #[arg(long, value_name = "[KEY=]LIMIT", help_heading = "Comparing")]
    pub max_growth: Vec<Growth>,
}

/// The form in which a report is written.
#[derive(Clone, Copy, PartialEq)]
pub enum OutputFormat {
    Table,
    Json,
    Csv,
    Markdown,
    /// A format of the subject's own, by its name.
    Export(&'static str),
}

impl OutputOptions {
    /// Whether any of these options was given, which asks for a report in place of the explorer.
    pub fn is_asked_for(&self) -> bool {
        *self != OutputOptions::default()
    }

    /// The file to write to, unless that is standard output by any of its names.
    pub fn file(&self) -> Option<&Path> {
        let path = self.output.as_deref()?;
        let is_stdout = path.as_os_str() == "-" || write::is_standard_output(path);
        (!is_stdout).then_some(path)
    }

    /// The format that was asked for. `exports` are the names of the subject's own.
    pub fn format(&self, exports: &[&'static str]) -> Result<OutputFormat> {
        match self.format.as_deref() {
            None | Some("table") => Ok(OutputFormat::Table),
            Some("json") => Ok(OutputFormat::Json),
            Some("csv") => Ok(OutputFormat::Csv),
            Some("markdown") => Ok(OutputFormat::Markdown),
            Some(name) => find_export(name, exports),
        }
    }

    /// Sorts and filters a report's main view, which must have the sort key.
    pub fn arrange_main(&self, view: Arc<View>) -> Result<Arrangement> {
        let sort = self.sort_of(&view)?;
        Ok(self.arrange(view, sort))
    }

    /// Sorts and filters any other view. It keeps its own order if it lacks the sort key.
    pub fn arrange_other(&self, view: Arc<View>) -> Arrangement {
        let sort = self.sort_of(&view).unwrap_or(None);
        self.arrange(view, sort)
    }

    fn arrange(&self, view: Arc<View>, sort: Option<Sort>) -> Arrangement {
        let query = self.filter.as_deref().unwrap_or_default();
        Arrangement::new(view, sort, query, &Cancel::default())
    }

    fn sort_of(&self, view: &View) -> Result<Option<Sort>> {
        let Some(text) = &self.sort else {
            return Ok(None);
        };
        let (key, direction) = text.split_once(':').unwrap_or((text, ""));
        let column = sort_column(view, key)?;
        let descending = match direction {
            "" => Sort::by(view, column).descending,
            "asc" => false,
            "desc" => true,
            _ => {
                let message = format!("cannot sort `{direction}`; write {key}:asc or {key}:desc");
                return Err(Error::new(message));
            }
        };
        Ok(Some(Sort { column, descending }))
    }
}

fn find_export(name: &str, exports: &[&'static str]) -> Result<OutputFormat> {
    if let Some(export) = exports.iter().find(|&&export| export == name) {
        return Ok(OutputFormat::Export(export));
    }
    let known = [&write::FORMATS[..], exports].concat().join(", ");
    Err(Error::new(format!(
        "no format `{name}` here; choose from {known}"
    )))
}

/// The column with this JSON key. `name` stands for the label, in a view that has no such column.
fn sort_column(view: &View, key: &str) -> Result<usize> {
    let mut columns = view.columns.iter();
    if let Some(index) = columns.position(|column| column.full_key(column.key) == key) {
        return Ok(index);
    }
    if key == "name" {
        return Ok(view.label_column());
    }
    let keys: Vec<String> = view
        .data_columns()
        .map(|(_, column)| column.full_key(column.key))
        .collect();
    Err(Error::new(format!(
        "cannot sort by `{key}`; choose from {}",
        keys.join(", ")
    )))
}
