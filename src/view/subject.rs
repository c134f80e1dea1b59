//! What a subject implements: its views, its findings, and how it is set beside a baseline.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use super::{Command, FileName, Headline, Link, Mark, PageSection, Tone, Value, View, ViewLink};
use crate::error::{Error, Result};

/// One thing that a compiler did, such as laying out stack frames or inlining, as one build's inputs tell it.
///
/// This trait is all that the layers above know of a subject. What it declares here is enough for the explorer, every
/// output format, the finder, the function page and comparison, so none of those is written once for each subject.
///
/// A subject promises that it never changes: a command makes a new one. So it can be read from any thread, and `Esc`
/// only has to keep the old one. Making it must be cheap; costly analyses wait in a `Lazy` until a view needs them.
pub trait Subject: Send + Sync + Sized + 'static {
    /// Its views, in the order of their tabs.
    const VIEWS: &'static [ViewDef<Self>];
    /// Shown in place of the views when nothing was loaded: the compiler flags that fill the pane.
    const HOW_TO_FILL: &'static str = "";
    const EXPORTS: &'static [Export<Self>] = &[];
    /// The files that it drafts for the user to edit. Each is asked for by an option of its own, and is no `--format`.
    const DRAFTS: &'static [Export<Self>] = &[];
    /// The keys of the facts that vary between identical builds. Several runs give each a noise floor.
    const NOISY_FACTS: &'static [&'static str] = &[];

    /// Whether the inputs held nothing for it.
    fn is_empty(&self) -> bool {
        false
    }

    /// The view to start with, where the options ask for another than the first.
    fn opening_view(&self) -> Option<&'static str> {
        None
    }

    /// The top-level keys of the subcommand's JSON.
    fn facts(&self) -> Vec<Fact> {
        Vec::new()
    }

    /// The figure and the chart on its card of the dashboard.
    fn headline(&self) -> Option<Headline> {
        None
    }

    /// Its lines on the Overview.
    fn findings(&self) -> Vec<Finding> {
        Vec::new()
    }

    /// What it knows of the lines of every source file with this name, for the margin of the source view.
    fn marks(self: &Arc<Self>, _file: &FileName) -> Vec<Mark> {
        Vec::new()
    }

    /// A sentence on what leaving would lose of the user's work, and on how to keep it.
    fn unsaved_work(&self) -> Option<&'static str> {
        None
    }

    /// Writes the user's work to where it belongs, and returns the command to apply then.
    ///
    /// It is no command itself, since those are applied again after a reload.
    fn save(&self) -> Result<Command> {
        Err(Error::new("there is nothing to save here"))
    }

    /// Why the options cannot be applied to these inputs, such as an id that does not exist.
    fn refusal(&self) -> Option<Error> {
        None
    }

    /// The checks asked for on the command line that did not pass.
    fn failed_checks(&self) -> Vec<String> {
        Vec::new()
    }

    /// What would fail a check that was not asked for, where a reader may take the exit status to cover it.
    fn unchecked_failures(&self) -> Vec<String> {
        Vec::new()
    }

    /// Writes the files that its options ask for, besides the report.
    fn write_files(&self, _writer: &dyn FileWriter) -> Result<()> {
        Ok(())
    }

    /// The command to apply once the explorer has written one of `EXPORTS` to `path`.
    fn after_export(&self, _path: &Path) -> Option<Command> {
        None
    }

    /// Where a [`Link::Context`] leads, if this is the subject that draws contexts.
    fn link_to_context(&self, _hash: u64) -> Option<ViewLink> {
        None
    }

    /// The present build as it should be beside these older ones, if that differs. The baseline is the last.
    fn beside(self: &Arc<Self>, _older: &[Arc<Self>]) -> Option<Self> {
        None
    }

    /// Gives an older build the present one's settings, or says why the two cannot be compared. An error or a caveat
    /// starts with `label`, which names the older build.
    fn align(&self, _present: &Self, _label: &str) -> Result<Aligned<Self>> {
        Ok(Aligned::unchanged())
    }
}

/// A top-level key of a subcommand's JSON, with its value.
pub type Fact = (&'static str, Value);

/// A line of the Overview.
#[derive(Clone)]
pub struct Finding {
    pub tone: Tone,
    pub text: String,
    pub link: Link,
}

impl Finding {
    pub fn new(tone: Tone, text: impl Into<String>, link: Link) -> Self {
        Finding {
            tone,
            text: text.into(),
            link,
        }
    }
}

/// What else a view serves, besides being looked at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// It is in the subcommand's JSON even when no view is asked for.
    Reported,
    /// It is in that JSON only if the pane opens with it.
    ReportedIfFirst,
    /// Its rows can be found with the finder.
    Indexed,
    /// The finder knows its rows by their ids only.
    IdsIndexed,
    /// It is of the present build alone, also in a comparison.
    Uncompared,
}

/// What is known of a view without building it.
#[derive(Clone, Copy, Debug)]
pub struct ViewInfo {
    /// For `--view`, and the JSON key of its rows.
    pub name: &'static str,
    pub title: &'static str,
    pub roles: &'static [Role],
    /// Set if its rows appear on their function's page.
    pub page_section: Option<PageSection>,
    /// Set if the Overview says how its rows changed: what they are called there.
    pub tracked_as: Option<&'static str>,
    /// Whether the loaded inputs give it anything to show. The explorer passes over the others.
    pub offered: bool,
}

/// A line of [`Subject::VIEWS`]: a view, and the function that builds it.
pub struct ViewDef<S> {
    pub(super) info: ViewInfo,
    pub(super) offered: fn(&S) -> bool,
    pub(super) build: fn(&Arc<S>) -> View,
}

impl<S> ViewDef<S> {
    pub const fn new(name: &'static str, title: &'static str, build: fn(&Arc<S>) -> View) -> Self {
        let info = ViewInfo {
            name,
            title,
            roles: &[],
            page_section: None,
            tracked_as: None,
            offered: true,
        };
        ViewDef {
            info,
            offered: |_| true,
            build,
        }
    }

    pub const fn roles(mut self, roles: &'static [Role]) -> Self {
        self.info.roles = roles;
        self
    }

    /// Puts its rows on their function's page.
    pub const fn on_function_page(mut self, section: PageSection) -> Self {
        self.info.page_section = Some(section);
        self
    }

    /// Has the Overview say how its rows changed since the baseline, calling them `rows`.
    pub const fn tracked(mut self, rows: &'static str) -> Self {
        self.info.tracked_as = Some(rows);
        self
    }

    /// Gives it a tab only where `offered` holds. `--view` can ask for it all the same.
    pub const fn when(mut self, offered: fn(&S) -> bool) -> Self {
        self.offered = offered;
        self
    }
}

/// An output format of the subject's own, beside the table, JSON, CSV and Markdown that every view has.
pub struct Export<S> {
    /// For `--format`, and the file extension in the explorer.
    pub name: &'static str,
    pub write: fn(&S, &mut dyn Write) -> io::Result<()>,
}

/// What writes files for a subject. It refuses to overwrite an input, and never leaves half a file.
pub trait FileWriter {
    fn write_file(
        &self,
        path: &Path,
        contents: &dyn Fn(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()>;
}

/// An older build, made ready to be compared with the present one.
pub struct Aligned<S> {
    /// `None` if it needs no change.
    pub subject: Option<S>,
    /// A sentence on what to know before trusting the comparison.
    pub caveat: Option<String>,
}

impl<S> Aligned<S> {
    pub fn unchanged() -> Self {
        Aligned {
            subject: None,
            caveat: None,
        }
    }
}
