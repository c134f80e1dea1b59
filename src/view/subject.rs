//! What a wing implements: its views, its findings, and how it takes commands and baselines.

use std::io::{self, Write};
use std::sync::Arc;

use super::{Link, Outcome, PageSection, Tone, Value, View};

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
    /// In the subcommand's JSON even when no view is asked for.
    Reported,
    /// Its rows can be found with the finder.
    Indexed,
    /// The finder knows its rows by their ids only.
    IdsIndexed,
    /// It is of the present build alone, also in a comparison.
    Uncompared,
}

#[derive(Clone, Copy, Debug)]
pub struct ViewInfo {
    /// For `--view`, and the JSON key of its rows.
    pub name: &'static str,
    pub title: &'static str,
    pub roles: &'static [Role],
    /// Set if its rows appear on their function's page.
    pub page_section: Option<PageSection>,
    /// What its rows are, if the Overview is to tell how they changed.
    pub subject: &'static str,
    /// Whether the loaded inputs give it anything to show. The explorer passes over the others.
    pub offered: bool,
}

pub struct ViewDef<S> {
    pub(super) info: ViewInfo,
    pub(super) offered: fn(&S) -> bool,
    pub(super) build: fn(&Arc<S>) -> View,
}

impl<S> ViewDef<S> {
    pub const fn new(name: &'static str, title: &'static str, build: fn(&Arc<S>) -> View) -> Self {
        ViewDef {
            info: ViewInfo {
                name,
                title,
                roles: &[],
                page_section: None,
                subject: "",
                offered: true,
            },
            offered: |_| true,
            build,
        }
    }

    pub const fn roles(mut self, roles: &'static [Role]) -> Self {
        self.info.roles = roles;
        self
    }

    pub const fn on_function_page(mut self, page_section: PageSection) -> Self {
        self.info.page_section = Some(page_section);
        self
    }

    pub const fn tracked(mut self, subject: &'static str) -> Self {
        self.info.subject = subject;
        self
    }

    pub const fn when(mut self, offered: fn(&S) -> bool) -> Self {
        self.offered = offered;
        self
    }
}

/// A format of the subject's own, beside the table, JSON and CSV that every view has.
pub struct Export<S> {
    /// For `--format`, and the file extension in the explorer.
    pub name: &'static str,
    pub write: fn(&S, &mut dyn Write) -> io::Result<()>,
}

/// An earlier build, made ready to be compared with the present one.
pub struct Aligned<S> {
    /// `None` if it needs no change.
    pub subject: Option<S>,
    /// What to know of it, as a predicate: "has no calls".
    pub caveat: Option<String>,
}

pub trait Subject: Send + Sync + Sized + 'static {
    const VIEWS: &'static [ViewDef<Self>];
    /// Shown in place of the views when nothing was loaded: the compiler flags that fill the pane.
    const HOW_TO_FILL: &'static str = "";
    const EXPORTS: &'static [Export<Self>] = &[];

    fn is_empty(&self) -> bool {
        false
    }

    /// The view to start with, where the options ask for another than the first.
    fn opening_view(&self) -> Option<&'static str> {
        None
    }

    /// The top-level keys of the subcommand's JSON.
    fn facts(&self) -> Vec<(&'static str, Value)> {
        Vec::new()
    }

    fn findings(&self) -> Vec<Finding> {
        Vec::new()
    }

    /// Whether leaving would lose what the user has done.
    fn has_unsaved_work(&self) -> bool {
        false
    }

    /// Why the options cannot be applied to these inputs, such as an id that does not exist.
    fn refusal(&self) -> Option<String> {
        None
    }

    /// The checks asked for on the command line that did not pass.
    fn failed_checks(&self) -> Vec<String> {
        Vec::new()
    }

    fn apply(&self, command: &str, _argument: &str) -> Result<Outcome<Self>, String> {
        Err(format!("`{command}` does not apply here"))
    }

    /// The present build with other settings, where a comparison with these is better served by them.
    fn against(&self, _earlier: &[&Self]) -> Option<Self> {
        None
    }

    /// Gives an earlier build the present one's settings. The error is a predicate that says why they cannot be compared.
    fn align(&self, _present: &Self) -> Result<Aligned<Self>, String> {
        Ok(Aligned {
            subject: None,
            caveat: None,
        })
    }
}
