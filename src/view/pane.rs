//! Any subject behind the one interface that a presenter sees.

use std::any::Any;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use super::{
    Aligned, Command, Fact, FileName, FileWriter, Finding, Headline, Mark, Outcome, PaneId, Role,
    Subject, View, ViewInfo, ViewLink,
};
use crate::error::{Error, Result};
use crate::lazy::Lazy;

/// A [`Subject`] with its type hidden and its views kept once built, or such a pane beside its baseline.
///
/// It exists so that presenters can hold all subjects in one list. Most methods are the subject's own, and are
/// described there. A pane never changes: a command makes a new one, and the explorer's history keeps the old.
/// `view`, `apply`, `facts`, `findings`, `headline`, `marks`, `save` and `changes` may be slow, so the explorer calls them only from a task.
pub trait Pane: Send + Sync {
    fn views(&self) -> &[ViewInfo];
    /// The view at this index of `views`. It is built on first use.
    fn view(&self, index: usize) -> Arc<View>;
    /// The index of the view that the pane opens with.
    fn first_view(&self) -> usize;
    fn is_empty(&self) -> bool;
    fn how_to_fill(&self) -> &'static str;
    fn facts(&self) -> Vec<Fact>;
    fn noisy_facts(&self) -> &'static [&'static str];
    fn findings(&self) -> Vec<Finding>;
    fn headline(&self) -> Headline;
    fn marks(&self, file: &FileName) -> Vec<Mark>;
    fn unsaved_work(&self) -> Option<&'static str>;
    fn save(&self) -> Result<Command>;
    fn refusal(&self) -> Option<Error>;
    fn failed_checks(&self) -> Vec<String>;
    fn unchecked_failures(&self) -> Vec<String>;
    /// The names of the subject's own output formats.
    fn exports(&self) -> Vec<&'static str>;
    fn export(&self, name: &str, out: &mut dyn Write) -> io::Result<()>;
    fn after_export(&self, path: &Path) -> Option<Command>;
    fn write_files(&self, writer: &dyn FileWriter) -> Result<()>;
    fn link_to_context(&self, hash: u64) -> Option<ViewLink>;
    fn apply(&self, command: &Command) -> Result<Outcome<Arc<dyn Pane>>>;
    /// The subject itself, for code that knows its type.
    fn subject(&self) -> Arc<dyn Any + Send + Sync>;
    fn beside(&self, older: &[&dyn Pane]) -> Option<Arc<dyn Pane>>;
    fn align(&self, present: &dyn Pane, label: &str) -> Result<Aligned<Arc<dyn Pane>>>;

    /// The Overview's lines on what changed most. Only a pane beside its baseline has any.
    fn changes(&self) -> Vec<Finding> {
        Vec::new()
    }

    /// The headline of the baseline, if the pane is beside one that holds anything.
    fn baseline_headline(&self) -> Option<Headline> {
        None
    }

    fn view_index(&self, name: &str) -> Option<usize> {
        self.views().iter().position(|info| info.name == name)
    }

    /// The indices of the views that have this role.
    fn views_with(&self, role: Role) -> Vec<usize> {
        let views = self.views();
        (0..views.len())
            .filter(|&index| views[index].roles.contains(&role))
            .collect()
    }
}

/// A pane with its name.
#[derive(Clone)]
pub struct NamedPane {
    pub id: PaneId,
    pub pane: Arc<dyn Pane>,
}

impl NamedPane {
    /// The pane of this name among `panes`.
    pub fn find(panes: &[NamedPane], id: PaneId) -> Option<&Arc<dyn Pane>> {
        let named = panes.iter().find(|named| named.id == id)?;
        Some(&named.pane)
    }
}

/// The pane of one build's subject.
struct SubjectPane<S> {
    subject: Arc<S>,
    infos: Vec<ViewInfo>,
    built: Vec<Lazy<Arc<View>>>,
}

/// Wraps a subject in a pane.
pub fn pane<S: Subject>(subject: impl Into<Arc<S>>) -> Arc<dyn Pane> {
    let subject = subject.into();
    let info = |def: &super::ViewDef<S>| ViewInfo {
        offered: (def.offered)(&subject),
        ..def.info
    };
    Arc::new(SubjectPane {
        infos: S::VIEWS.iter().map(info).collect(),
        built: S::VIEWS.iter().map(|_| Lazy::new()).collect(),
        subject,
    })
}

impl<S: Subject> Pane for SubjectPane<S> {
    fn views(&self) -> &[ViewInfo] {
        &self.infos
    }

    fn view(&self, index: usize) -> Arc<View> {
        let build = || Arc::new((S::VIEWS[index].build)(&self.subject));
        self.built[index].get_or_init(build).clone()
    }

    fn first_view(&self) -> usize {
        if let Some(name) = self.subject.opening_view()
            && let Some(index) = self.view_index(name)
        {
            return index;
        }
        self.infos.iter().position(|info| info.offered).unwrap_or(0)
    }

    fn is_empty(&self) -> bool {
        self.subject.is_empty()
    }

    fn how_to_fill(&self) -> &'static str {
        S::HOW_TO_FILL
    }

    fn facts(&self) -> Vec<Fact> {
        self.subject.facts()
    }

    fn noisy_facts(&self) -> &'static [&'static str] {
        S::NOISY_FACTS
    }

    fn findings(&self) -> Vec<Finding> {
        if self.subject.is_empty() {
            return Vec::new();
        }
        self.subject.findings()
    }

    fn headline(&self) -> Headline {
        self.subject.headline().unwrap_or_else(|| {
            let first = self.first_view();
            Headline::counting_rows(&self.view(first), self.infos[first].title)
        })
    }

    fn marks(&self, file: &FileName) -> Vec<Mark> {
        self.subject.marks(file)
    }

    fn unsaved_work(&self) -> Option<&'static str> {
        self.subject.unsaved_work()
    }

    fn save(&self) -> Result<Command> {
        self.subject.save()
    }

    fn refusal(&self) -> Option<Error> {
        self.subject.refusal()
    }

    fn failed_checks(&self) -> Vec<String> {
        self.subject.failed_checks()
    }

    fn unchecked_failures(&self) -> Vec<String> {
        self.subject.unchecked_failures()
    }

    fn exports(&self) -> Vec<&'static str> {
        S::EXPORTS.iter().map(|export| export.name).collect()
    }

    fn export(&self, name: &str, out: &mut dyn Write) -> io::Result<()> {
        match S::EXPORTS
            .iter()
            .chain(S::DRAFTS)
            .find(|export| export.name == name)
        {
            Some(export) => (export.write)(&self.subject, out),
            None => Err(io::ErrorKind::Unsupported.into()),
        }
    }

    fn after_export(&self, path: &Path) -> Option<Command> {
        self.subject.after_export(path)
    }

    fn write_files(&self, writer: &dyn FileWriter) -> Result<()> {
        self.subject.write_files(writer)
    }

    fn link_to_context(&self, hash: u64) -> Option<ViewLink> {
        self.subject.link_to_context(hash)
    }

    fn apply(&self, command: &Command) -> Result<Outcome<Arc<dyn Pane>>> {
        command.apply_to(&*self.subject)
    }

    fn subject(&self) -> Arc<dyn Any + Send + Sync> {
        self.subject.clone()
    }

    fn beside(&self, older: &[&dyn Pane]) -> Option<Arc<dyn Pane>> {
        let older: Vec<Arc<S>> = older
            .iter()
            .filter_map(|pane| pane.subject().downcast().ok())
            .collect();
        self.subject.beside(&older).map(pane::<S>)
    }

    fn align(&self, present: &dyn Pane, label: &str) -> Result<Aligned<Arc<dyn Pane>>> {
        let Ok(present) = present.subject().downcast::<S>() else {
            return Err(Error::new(format!("{label} is of another pane")));
        };
        let aligned = self.subject.align(&present, label)?;
        Ok(Aligned {
            subject: aligned.subject.map(pane::<S>),
            caveat: aligned.caveat,
        })
    }
}
