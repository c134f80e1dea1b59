//! Any subject behind the one interface that a presenter sees.
//!
//! Panes never change. A command makes a new one, off the UI thread, and history simply keeps the old.

use std::any::Any;
use std::io::{self, Write};
use std::sync::Arc;

use super::{Aligned, Finding, Outcome, Role, Subject, Value, View, ViewInfo};
use crate::lazy::Lazy;

pub trait Pane: Send + Sync {
    fn views(&self) -> &[ViewInfo];
    /// Built on first use, which may take a while.
    fn view(&self, index: usize) -> Arc<View>;
    /// `Some` when the pane is empty.
    fn how_to_fill(&self) -> Option<&'static str>;
    fn facts(&self) -> Vec<(&'static str, Value)>;
    fn findings(&self) -> Vec<Finding>;
    fn has_unsaved_work(&self) -> bool;
    fn refusal(&self) -> Option<String>;
    fn failed_checks(&self) -> Vec<String>;
    fn exports(&self) -> Vec<&'static str>;
    fn export(&self, name: &str, out: &mut dyn Write) -> io::Result<()>;
    fn apply(&self, command: &str, argument: &str) -> Result<Outcome<Arc<dyn Pane>>, String>;
    fn subject(&self) -> &dyn Any;
    fn against(&self, earlier: &[&dyn Pane]) -> Option<Arc<dyn Pane>>;
    fn align(&self, present: &dyn Pane) -> Result<Aligned<Arc<dyn Pane>>, String>;

    /// In a comparison, what changed most.
    fn changes(&self) -> Vec<Finding> {
        Vec::new()
    }

    fn view_index(&self, name: &str) -> Option<usize> {
        self.views().iter().position(|info| info.name == name)
    }

    /// The view that the pane opens with.
    fn first_view(&self) -> usize;

    fn views_with(&self, role: Role) -> Vec<usize> {
        (0..self.views().len())
            .filter(|&index| self.views()[index].roles.contains(&role))
            .collect()
    }
}

struct Presented<S> {
    subject: Arc<S>,
    infos: Vec<ViewInfo>,
    built: Vec<Lazy<Arc<View>>>,
}

pub fn pane<S: Subject>(subject: impl Into<Arc<S>>) -> Arc<dyn Pane> {
    let subject = subject.into();
    let infos = S::VIEWS
        .iter()
        .map(|def| ViewInfo {
            offered: (def.offered)(&subject),
            ..def.info
        })
        .collect();
    Arc::new(Presented {
        subject,
        infos,
        built: S::VIEWS.iter().map(|_| Lazy::new()).collect(),
    })
}

impl<S: Subject> Pane for Presented<S> {
    fn views(&self) -> &[ViewInfo] {
        &self.infos
    }

    fn view(&self, index: usize) -> Arc<View> {
        self.built[index]
            .get_or_init(|| Arc::new((S::VIEWS[index].build)(&self.subject)))
            .clone()
    }

    fn first_view(&self) -> usize {
        let asked_for = self
            .subject
            .opening_view()
            .and_then(|name| self.view_index(name));
        asked_for
            .or_else(|| self.infos.iter().position(|info| info.offered))
            .unwrap_or(0)
    }

    fn how_to_fill(&self) -> Option<&'static str> {
        self.subject.is_empty().then_some(S::HOW_TO_FILL)
    }

    fn facts(&self) -> Vec<(&'static str, Value)> {
        self.subject.facts()
    }

    fn findings(&self) -> Vec<Finding> {
        if self.subject.is_empty() {
            Vec::new()
        } else {
            self.subject.findings()
        }
    }

    fn has_unsaved_work(&self) -> bool {
        self.subject.has_unsaved_work()
    }

    fn refusal(&self) -> Option<String> {
        self.subject.refusal()
    }

    fn failed_checks(&self) -> Vec<String> {
        self.subject.failed_checks()
    }

    fn exports(&self) -> Vec<&'static str> {
        S::EXPORTS.iter().map(|export| export.name).collect()
    }

    fn export(&self, name: &str, out: &mut dyn Write) -> io::Result<()> {
        let export = S::EXPORTS
            .iter()
            .find(|export| export.name == name)
            .ok_or(io::ErrorKind::Unsupported)?;
        (export.write)(&self.subject, out)
    }

    fn apply(&self, command: &str, argument: &str) -> Result<Outcome<Arc<dyn Pane>>, String> {
        let Outcome {
            pane: subject,
            message,
            view,
            is_move,
        } = self.subject.apply(command, argument)?;
        Ok(Outcome {
            pane: pane::<S>(subject),
            message,
            view,
            is_move,
        })
    }

    fn subject(&self) -> &dyn Any {
        &*self.subject
    }

    fn against(&self, earlier: &[&dyn Pane]) -> Option<Arc<dyn Pane>> {
        let earlier: Vec<&S> = earlier
            .iter()
            .filter_map(|pane| pane.subject().downcast_ref())
            .collect();
        self.subject.against(&earlier).map(pane::<S>)
    }

    fn align(&self, present: &dyn Pane) -> Result<Aligned<Arc<dyn Pane>>, String> {
        let Aligned { subject, caveat } = self.subject.align(
            present
                .subject()
                .downcast_ref()
                .ok_or("is of another pane")?,
        )?;
        Ok(Aligned {
            subject: subject.map(pane::<S>),
            caveat,
        })
    }
}
